"""A clustering under edit: each gesture, with undo and redo. It knows nothing of widgets."""

from collections import deque
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import count
from typing import Any, Self

import numpy as np

from dctree._arrays import Longs
from dctree._checks import choice, whole
from dctree._hierarchy.condense import Condensed
from dctree._hierarchy.nodes import overlapping
from dctree._model import edits
from dctree._model.labelling import Labelling, label_rows
from dctree._model.model import Model
from dctree._model.plan import Plan, plan_of
from dctree._model.selection import Rule, Selection
from dctree._select.by_hand import by_hand
from dctree._select.default import default
from dctree._view.branches import condense_within
from dctree._widget import steps
from dctree._widget.former import Former, remark
from dctree._widget.kinds import kind_of
from dctree._widget.steps import Step

MAX_BRANCHES = 20_000  # keeps the synced state small

_UNDO_STEPS = 200


class Editor:
    """The present clustering of a tree. An edit that raises changes nothing."""

    def __init__(self, model: Model, found: Labelling | None = None) -> None:
        self.model, self.kind = model, kind_of(model)
        self.past: deque[Step] = deque(maxlen=_UNDO_STEPS)
        self.future: list[Step] = []
        self.remark = ""  # on the names that the last edit moved or dropped
        self._former, self._numbers = Former(), count(1)
        self._condense = lru_cache(1)(partial(condense_within, model))
        self.found = found or label_rows(model, default(model))
        origin = next(iter(self.kind.methods)) if found is None else _origin(found.selection)
        size = max(self.found.min_size, self.kind.least_size)
        self.step = Step(self.found.selection, origin, size)
        self._plan = cache(partial(plan_of, self.found))

    @classmethod
    def at(cls, model: Model, step: Step) -> Self:
        """Return an editor that starts from a step."""
        editor = cls(model, label_rows(model, step.selection))
        editor.step = step
        return editor

    @property
    def origin(self) -> str:
        return self.step.origin

    @property
    def min_size(self) -> int:
        return self.step.min_size

    @property
    def branches(self) -> tuple[Condensed, int]:
        """Those that are drawn, and their minimum size: a larger one if they would be too many."""
        return self._condense(self.min_size, MAX_BRANCHES)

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

    def apply(self, edit: dict[str, Any]) -> None:
        """Carry out an edit from the page. ``Edit`` in ``js/src/protocol.ts`` lists them."""
        match edit:
            case {"kind": "select", "nodes": ids}:
                self.select(ids)
            case {"kind": "deselect", "node": node}:
                self.deselect(node)
            case {"kind": "clear"}:
                self.clear()
            case {"kind": "restore", "step": text}:
                self.restore(steps.from_text(text))
            case {"kind": "cut", "height": height}:
                self.cut(height)
            case {"kind": "method", "name": name, "k": k}:
                self.follow(name, k)
            case {"kind": "resize", "size": size}:
                self.resize(size)
            case {"kind": "fill", "on": on}:
                self._commit(edits.fill(self.found.selection, bool(on)), self.origin)
            case {"kind": "rename", "node": node, "name": name}:
                self.rename(node, name)
            case {"kind": "undo"}:
                self.undo()
            case {"kind": "redo"}:
                self.redo()
            case _:
                raise ValueError(f"There is no such edit as {edit!r}.")

    def adopt(
        self, found: Labelling, min_size: int | None = None, origin: str | None = None
    ) -> None:
        """Take a clustering as it is, colours included."""
        old, new = self.found.selection, found.selection
        is_same = (new.rule, new.min_size, new.recipe) == (old.rule, old.min_size, old.recipe)
        # A renaming, say, leaves the menu and the detail alone.
        if not min_size and is_same and np.array_equal(np.sort(old.nodes), np.sort(new.nodes)):
            self._enter(found, self.origin)
        else:
            size = max(min_size or new.min_size or self.min_size, self.kind.least_size)
            self._enter(found, origin or _origin(new), size)

    def restore(self, stored: dict[str, Any]) -> None:
        """Take a step that was stored."""
        selection, origin, size, _ = steps.loaded(self.model, stored)
        self._enter(label_rows(self.model, selection), origin, size)

    def select(self, ids: list[int]) -> None:
        """Add some branches, and release the clusters above and below them."""
        nodes = self._former.on_branches(self.found, self.branches[0], self._disjoint(ids))
        self._by_hand(self._former.regrouped(edits.add(self.found, nodes)))

    def replace(self, ids: list[int]) -> None:
        """Select just these nodes, with no cut."""
        nodes, old = self._disjoint(ids), self.found
        if np.isin(nodes, old.nodes).all():
            picked = self._released(np.setdiff1d(old.nodes, nodes))
        else:
            picked = replace(edits.pick(old, nodes), regions=nodes[:0])
        self._by_hand(replace(picked, rule=picked.rule._replace(height=None, border=False)))

    def deselect(self, node_id: int) -> None:
        """Release the clusters at and below a node."""
        self._by_hand(self._released(self._at(node_id)))

    def clear(self) -> None:
        """Release every cluster, and with them any cut and fill."""
        self._by_hand(
            Selection(self.found.nodes[:0], Rule(fringe=self.found.selection.rule.fringe))
        )

    def cut(self, height: float | None) -> None:
        """Cut the tree, or with ``None`` keep the clusters and drop the cut."""
        if height is None:
            self._enter(self.found, "hand")
        else:
            cut = self.kind.cut(float(height), self.min_size)
            self._commit(edits.succeed(self.found, cut), "cut")

    def follow(self, name: str, k: int) -> None:
        """Select by a method of the menu."""
        choice("method", name, self.kind.methods)
        method = self.kind.methods[name]
        chosen = method.select(k if method.takes_k else self.min_size)
        self._commit(edits.succeed(self.found, chosen), name)

    def resize(self, min_size: int) -> None:
        """Change the detail. A cut or a method that goes by the minimum size is applied again."""
        min_size = whole("min_cluster_size", min_size, self.kind.least_size)
        method, old = self.kind.methods.get(self.origin), self.found.selection
        if self.cut_height is not None:
            new = edits.succeed(self.found, self.kind.cut(self.cut_height, min_size))
        elif method is not None and not method.takes_k:
            new = edits.succeed(self.found, method.select(min_size))
        else:
            new = replace(old, min_size=min_size) if self.origin == "hand" else old
        new = new if new.rule.filled == old.rule.filled else edits.fill(new, old.rule.filled)
        self._commit(new, self.origin, min_size)

    def rename(self, node_id: int, name: str) -> None:
        """Name the cluster at a node, or with an empty name give it back its number."""
        if len(there := self._at(node_id).tolist()) != 1:
            raise ValueError("The cluster to rename is no longer selected.")
        names = {there[0]: None if name == "" else edits.as_name(name)}
        self._commit(edits.rename(self.found.selection, names), self.origin)
        self.remark = ""  # the old name was not lost by accident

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

    def _at(self, node_id: int) -> Longs:
        """Return the selected nodes above, at and below a node."""
        nodes = self.found.nodes
        return nodes[overlapping(self.model.hierarchy, nodes, self.model.nodes(node_id))]

    def _released(self, nodes: Longs) -> Selection:
        """Drop some nodes. While the noise is being filled, their rows are filled too."""
        new = edits.drop(self.found, nodes)
        return replace(new, rule=self.found.selection.rule)

    def _disjoint(self, ids: list[int]) -> Longs:
        return by_hand(self.model, self.model.nodes(ids), Rule()).nodes

    def _by_hand(self, selection: Selection) -> None:
        self._commit(replace(selection, min_size=self.min_size), "hand")

    def _commit(self, selection: Selection, origin: str, min_size: int | None = None) -> None:
        selection = self._former.recalled(self.found, selection)
        self._enter(label_rows(self.model, selection), origin, min_size)

    def _enter(self, found: Labelling, origin: str, min_size: int | None = None) -> None:
        self.past.append(self.step)
        self.future.clear()
        step = Step(found.selection, origin, min_size or self.min_size, next(self._numbers))
        self._show(step, found, remark(self.found, found))

    def _return_to(self, step: Step) -> Step:
        """Make ``step`` the present, and return the step that was."""
        left = self.step
        self._show(step, label_rows(self.model, step.selection), "")
        return left

    def _show(self, step: Step, found: Labelling, words: str) -> None:
        self._former.note(self.found, found, by_click=step.origin == "hand")
        self.step, self.found, self.remark = step, found, words
        self._plan = cache(partial(plan_of, found))


def _origin(selection: Selection) -> str:
    if selection.recipe is None:
        return "hand"
    return "code" if selection.cut in (None, np.inf, -np.inf) else "cut"
