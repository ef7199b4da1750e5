"""The present state of a widget, and those that undo and redo lead to."""

from collections import deque
from functools import cache, partial
from itertools import count
from typing import Any

import numpy as np

from dctree._hierarchy.condense import Condensed
from dctree._model.labelling import Labelling, label_rows
from dctree._model.model import Model
from dctree._model.plan import Plan, plan_of
from dctree._model.selection import Selection
from dctree._select.default import default
from dctree._widget.builds import Build, State, Step, forerunner
from dctree._widget.former import listing, remark
from dctree._widget.kinds import Kind
from dctree._widget.steps import remember

_UNDO_STEPS = 200
_UNDO_VALUES = 2**24  # in the tables of the earlier trees that undo holds, beyond the last one
_TREELESS = "undo", "redo", "restore", "settle", "cancel"  # the edits that suit any tree


class History:
    """Steps, each on its own tree."""

    def __init__(self, step: Step, found: Labelling) -> None:
        self.past: deque[Step] = deque(maxlen=_UNDO_STEPS)
        self.future: list[Step] = []
        self.remark = ""  # on the names that the last edit moved or dropped
        self.made: int | None = None  # a node of the cluster that it made, if that was not foreseen
        self.step, self.found, self._numbers = step, found, count(1)
        self._plan = cache(partial(plan_of, found))

    @property
    def build(self) -> Build:
        return self.step.build

    @property
    def model(self) -> Model:
        return self.build.model

    @property
    def kind(self) -> Kind:
        return self.build.kind

    @property
    def origin(self) -> str:
        return self.step.origin

    @property
    def min_size(self) -> int:
        return self.step.min_size

    @property
    def branches(self) -> tuple[Condensed, int]:
        return self.build.branches(self.min_size)

    @property
    def plan(self) -> Plan:
        return self._plan()

    @property
    def selected(self) -> list[int]:
        """The id of each cluster's largest node, by label, and then of the others in groups."""
        return list(self.model.ids(self.found.nodes).tolist())

    @property
    def cut_height(self) -> float | None:
        """The height of the cut, while the clusters are just what it gives."""
        return self.found.selection.rule.height if self.origin == "cut" else None

    def check_tree(self, message: dict[str, Any]) -> None:
        """Refuse an edit that a page has made on another tree than the present one."""
        if message["kind"] not in _TREELESS and message.get("tree") not in (None, self.build.key):
            raise ValueError("An edit was not made, as the tree had changed before it arrived.")

    def take(self, step: Step, found: Labelling | None = None) -> None:
        """Go on to a step, on any tree."""
        found = found or label_rows(step.build.model, step.selection)
        was, before = self.build, forerunner(self.step, self.found, step.build)
        words = remark(before[1], found) if before else ""
        is_within = any(it.step is self.step for it in step.build.outers)
        names = [] if is_within or (before and before[0] is self.step) else self.found.given
        if any(names):
            words += f" Look closer again to have {listing(filter(None, names))} back."
        self.past.append(self.step)
        self.future.clear()
        self._show(step._replace(number=next(self._numbers)), found, words.strip())
        if step.build is not was:
            self._forget_old_trees()

    def back(self) -> None:
        """End a closer look, and take up the clustering that it was taken from."""
        if (outer := self.build.outer) is None:
            raise ValueError("This is no closer look, so there is nothing to go back to.")
        self.take(outer.step, outer.found)

    def undo(self) -> None:
        """Go back one edit, if there is one."""
        if self.past:
            self.future.append(self._return_to(self.past[-1]))
            self.past.pop()

    def redo(self) -> None:
        """Repeat the edit that was last undone, if there is one."""
        if self.future:
            self.past.append(self._return_to(self.future[-1]))
            self.future.pop()

    def _enter(self, found: Labelling, origin: str, min_size: int | None = None) -> None:
        self.take(Step(self.build, found.selection, origin, min_size or self.min_size), found)

    def _return_to(self, step: Step) -> Step:
        """Make ``step`` the present, and return the step that was."""
        left = self.step
        self._show(step, label_rows(step.build.model, step.selection), "")
        return left

    def _show(self, step: Step, found: Labelling, words: str) -> None:
        if step.build.outer is not self.build.outer:
            remember(self.step)
        if step.build is self.build:
            self.build.former.note(self.found, found, by_click=step.origin == "hand")
        self.step, self.found, self.remark, self.made = step, found, words, None
        self._plan = cache(partial(plan_of, found))

    def _forget_old_trees(self) -> None:
        def older() -> set[Model]:
            return {it.build.model for it in self.past} - {self.past[-1].build.model}

        while sum(model.table.points.size for model in older()) > _UNDO_VALUES:
            self.past.popleft()


def opening(build: Build, found: Labelling | None = None) -> State:
    """Return the first state on a tree: its default clustering, unless another is given."""
    origin = next(iter(build.kind.methods)) if found is None else origin_of(found.selection)
    found = found or label_rows(build.model, default(build.model))
    return Step(build, found.selection, origin, max(found.min_size, build.kind.least_size)), found


def origin_of(selection: Selection) -> str:
    if selection.recipe is None:
        return "hand"
    return "code" if selection.cut in (None, np.inf, -np.inf) else "cut"
