"""The trees that a widget goes through, and how each follows from the one that it was given."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dctree._arrays import Longs, Mask
from dctree._hierarchy.condense import Condensed
from dctree._model import edits
from dctree._model.distance_model import need_distances
from dctree._model.labelling import Labelling
from dctree._model.model import Model
from dctree._model.plan import Plan, plan_of
from dctree._model.predict import all_labels
from dctree._model.selection import Selection
from dctree._public import inner
from dctree._table.scales import plain_name
from dctree._table.spreading import marked
from dctree._view.branches import condense_within
from dctree._view.scatter import Scatter
from dctree._view.tint import Tints
from dctree._widget.former import Former
from dctree._widget.kinds import kind_of

if TYPE_CHECKING:
    from dctree._tree import Tree

MAX_BRANCHES = 20_000  # keeps the synced state small

Changes = dict[str, Any]  # arguments of ``rebuild``


class Step(NamedTuple):
    """All that undo restores. It holds no labels, which would take megabytes a step."""

    build: Build
    selection: Selection
    origin: str  # "hand", "cut", "code" or the name of a method of the menu
    min_size: int  # of the branches that are drawn
    number: int = 0  # by which a page knows it again


State = tuple[Step, Labelling]


class Outer:
    """The clustering that a closer look was taken from, and the cluster that it is at."""

    def __init__(self, step: Step, found: Labelling, label: int) -> None:
        self.step, self.found, self.label = step, found, label
        self.name = found.names[label]

    @cached_property
    def rows(self) -> Mask:
        labels, has_label = all_labels(self.found)
        return np.asarray(has_label & (labels == self.label))

    @cached_property
    def key(self) -> str:
        """A hash of the tree and of those rows, in any order."""
        return f"{zlib.crc32((self.found.labels == self.label).data, self.step.build.key):08x}"

    @cached_property
    def plan(self) -> Plan:
        """It names that cluster in any case, as only a name outlasts a change of the table."""
        names = {int(self.found.leads[self.label]): self.name}
        return plan_of(replace(self.found, selection=edits.rename(self.found.selection, names)))


class Build:
    """A tree, and what the widget holds for it.

    The *base* is the tree that the notebook's code gave. Any other is a rebuild of that, or of one
    cluster's rows in an ``outer`` clustering.
    """

    def __init__(
        self,
        tree: "Tree[Any]",
        base: Build | None = None,
        outer: Outer | None = None,
        is_assigned: bool = False,
    ) -> None:
        self.is_assigned = is_assigned  # a base that has replaced the widget's first
        self.looks: dict[str, Any] = base.looks if base else {}  # those left, by ``Outer.key``
        self.tree, self.base, self.outer = tree, base or self, outer
        self.model: Model = inner(tree)
        self.kind, self.former = kind_of(self.model), Former()
        self._condense = lru_cache(1)(partial(condense_within, self.model))
        self._scatter: Scatter | None = None

    @cached_property
    def key(self) -> int:
        """A hash of the tree, by which an edit tells which one it was made on."""
        hierarchy = self.model.hierarchy
        return zlib.crc32(hierarchy.height.data, zlib.crc32(hierarchy.parent.data))

    @cached_property
    def changes(self) -> Changes:
        """The options in which it differs from the outer tree, or else from the base."""
        source = self.outer.step.build if self.outer else self.base
        return {} if source is self else _differences(source.model, self.model)

    @cached_property
    def tints(self) -> Tints:
        return Tints(self.model)

    @property
    def outers(self) -> list[Outer]:
        """The clusterings that lead to it, the outermost first."""
        return [*self.outer.step.build.outers, self.outer] if self.outer else []

    @property
    def chain(self) -> list[Build]:
        """Itself, and then the builds of those clusterings, the outermost last."""
        return [self, *(it.step.build for it in reversed(self.outers))]

    def branches(self, min_size: int) -> tuple[Condensed, int]:
        """Return those that are drawn, and their minimum size: a larger one if they are many."""
        return self._condense(min_size, MAX_BRANCHES)

    def scatter(self, clusters: Longs) -> Scatter:
        """Return its scatter, whose sample favours the first ``clusters`` that it is given."""
        self._scatter = self._scatter or Scatter(self.model, clusters)
        return self._scatter

    def rebuilt(self, changes: Changes) -> Build:
        """Return the build of the same rows with some options changed."""
        return Build(_rebuild(self.tree, changes), self.base, self.outer)

    def derived(self, changes: Changes, outer: Outer | None) -> Build:
        """Return the build with ``changes`` and ``outer``, on a tree of the chain if one fits."""
        source, rows = (outer.step.build, outer.rows) if outer else (self.base, None)
        if not outer and not changes:
            return self.base
        for known in self.chain:
            if known.changes == changes and _same(known.outer and known.outer.rows, rows):
                return known if known.outer is outer else Build(known.tree, self.base, outer)
        wanted = changes | ({"rows": marked(source.model.table, outer.rows)} if outer else {})
        return Build(_rebuild(source.tree, wanted), self.base, outer)


def build_of(tree: "Tree[Any]", step: Step, found: Labelling) -> Build:
    """Return a build for a tree from Python. One that no gesture could give is a new base."""
    present, subset = step.build, inner(tree).table.source.subset
    if known := next((it for it in (*present.chain, present.base) if it.tree is tree), None):
        return known
    if is_rebuilt(inner(tree), present.model):
        for level in present.chain:
            if _same(level.model.table.source.subset, subset):
                return Build(tree, present.base, level.outer)
        for state in levels(step, found) if subset is not None else ():
            label = int(all_labels(state[1])[0][subset.argmax()])
            if label >= 0 and _same((outer := Outer(*state, label)).rows, subset):
                return Build(tree, present.base, outer)
    return Build(tree, is_assigned=True)


def levels(step: Step, found: Labelling) -> list[State]:
    """Return a state, and then those that it is a closer look into, the outermost last."""
    return [(step, found), *((it.step, it.found) for it in reversed(step.build.outers))]


def forerunner(step: Step, found: Labelling, build: Build) -> State | None:
    """Return the one of ``levels`` that ``build`` replaces, unless it is a new closer look."""
    return next((it for it in levels(step, found) if _is_beside(it[0].build, build)), None)


def _is_beside(one: Build, other: Build) -> bool:
    return (one.outer and one.outer.key) == (other.outer and other.outer.key)


def is_rebuilt(new: Model, old: Model) -> bool:
    """Tell whether two trees of one frame differ only in what plain data can say."""
    ours, theirs = new.table, old.table
    return (
        ours.source.frame_id is theirs.source.frame_id
        and _same(ours.source.weights, theirs.source.weights)
        and (isinstance(ours.metric.given, str) or ours.metric.given is theirs.metric.given)
    )


def as_data(changes: Changes) -> Changes:
    """Return ``changes`` for JSON, with each column's name as text."""
    data = dict(changes)
    if "columns" in data:
        data["columns"] = list(map(str, data["columns"]))
    if isinstance(data.get("scale"), Mapping):
        data["scale"] = {str(name): it for name, it in data["scale"].items()}
    return data


def from_data(data: Changes, model: Model) -> Changes:
    """Return the changes that ``as_data`` wrote, for a tree of the frame of ``model``."""
    if unknown := data.keys() - {"min_points", "columns", "scale", "metric", "alpha", "exact"}:
        raise ValueError(f"A rebuild has no option {min(unknown)!r}.")
    changes, names = dict(data), {str(it): it for it in model.table.original(slice(0)).columns}
    if "columns" in data:
        changes["columns"] = [names.get(it, it) for it in data["columns"]]
    if isinstance(data.get("scale"), Mapping):
        entries = ((names.get(name, name), it) for name, it in data["scale"].items())
        changes["scale"] = {name: tuple(it) if isinstance(it, list) else it for name, it in entries}
    return changes


def _rebuild(tree: Any, changes: Changes) -> Any:
    need_distances(inner(tree), "A rebuild")
    return tree.rebuild(**changes)


def _differences(source: Model, model: Model) -> Changes:
    old, new = (
        {
            "min_points": it.cloud.min_points,
            "columns": list(map(plain_name, it.table.columns)),
            "scale": it.table.given_scale,
            "metric": it.table.metric.name,
            "alpha": it.cloud.alpha,
            "exact": it.cloud.is_exact,
        }
        for it in (need_distances(source, "A rebuild"), need_distances(model, "A rebuild"))
    )
    changed = {name for name in new if new[name] != old[name]}
    # Where columns are not named, this metric has its own choice of them.
    if source.table.metric.is_geographic != model.table.metric.is_geographic:
        changed.add("columns")
    return {name: it for name, it in new.items() if name in changed}


def _same(a: Any, b: Any) -> bool:
    return a is b or (a is not None and b is not None and np.array_equal(a, b))
