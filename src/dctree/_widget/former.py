"""What became of the clusters that an edit released, so that they can come back as they were."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dctree._arrays import Longs
from dctree._hierarchy.condense import Condensed
from dctree._hierarchy.nodes import overlapping
from dctree._model.labelling import Labelling
from dctree._model.model import Model
from dctree._model.selection import Group, Selection

_QUOTED = 3


class Released(NamedTuple):
    name: str | None
    group: Group | None  # the outermost that it was in
    colour: int


class Former:
    """Nodes that are no longer selected.

    Those with no name and no group count only if clicks released them, and until a cut or a method
    replaces the clusters.
    """

    def __init__(self) -> None:
        self._nodes: dict[int, Released] = {}

    def note(self, old: Labelling, new: Labelling, by_click: bool) -> None:
        """Take in a change of the clustering."""
        was, outer = old.selection, old.selection.outer_groups()
        is_gone = ~np.isin(old.nodes, new.nodes)
        if not by_click:
            self._nodes = {node: it for node, it in self._nodes.items() if it.name or it.group}
            is_gone &= np.isin(old.nodes, [*was.names, *outer])
        for node, _ in self._back_in(new.selection):
            del self._nodes[node]
        earlier = {it.group.nodes for it in self._nodes.values() if it.group}
        for node, label in zip(old.nodes[is_gone].tolist(), old.owner[is_gone], strict=True):
            group = was.groups[outer[node]] if node in outer else None
            if group is not None:  # with the parts that left it before
                group = Group(group.name, group.nodes.union(*(it for it in earlier if node in it)))
            self._nodes[node] = Released(was.names.get(node), group, int(old.colours[label]))

    def on_branches(self, found: Labelling, branches: Condensed, nodes: Longs) -> Longs:
        """Return ``nodes``, with the top of a branch replaced by the cluster last released on it.

        A cut or the default selects a node part of the way down a branch, where no click can.
        """
        former, hierarchy = np.array(list(self._nodes), np.int64), found.model.hierarchy
        hosts = branches.holding(former)
        by_top = dict(zip(branches.top[hosts[hosts >= 0]], former[hosts >= 0], strict=True))
        lower = np.array([by_top.get(node, node) for node in nodes], np.int64)
        wanted, released = (overlapping(hierarchy, found.nodes, it) for it in (nodes, lower))
        return lower if np.array_equal(wanted, released) else nodes

    def recalled(self, old: Labelling, new: Selection) -> Selection:
        """Give the nodes that come back their colours, and any of their names that are free."""
        names, colours = dict(new.names), dict(new.colours)
        taken = {*names.values(), *(it.name for it in new.groups)}
        for node, (name, _, colour) in self._back_in(new):
            colours[int(old.model.rows.start[node])] = colour
            if name is not None and name not in taken:
                names[node] = name
                taken.add(name)
        return replace(new, names=names, colours=colours)

    def regrouped(self, new: Selection) -> Selection:
        """Put the nodes that come back into their groups. Only a click does, as it moves labels."""
        groups, outer = list(new.groups), new.outer_groups()
        for node, (_, group, _) in self._back_in(new):
            if group is None:
                continue
            if mates := group.nodes & outer.keys():
                at = outer[node] = outer[min(mates)]
                groups[at] = groups[at]._replace(nodes=groups[at].nodes | {node})
            else:
                is_taken = group.name in {*new.names.values(), *(it.name for it in groups)}
                outer[node] = len(groups)
                groups.append(Group(None if is_taken else group.name, frozenset([node])))
        return replace(new, groups=tuple(groups))

    def _back_in(self, new: Selection) -> list[tuple[int, Released]]:
        return [
            (it, self._nodes[it]) for it in np.intersect1d(list(self._nodes), new.nodes).tolist()
        ]


def remark(old: Labelling, new: Labelling) -> str:
    """Say which names an edit has moved or dropped, or which a rebuild could not carry over."""
    before, after = (
        {name: label for label, name in enumerate(it.given) if name} for it in (old, new)
    )
    lost = [name for name in before if name not in after]
    if new.model is not old.model:
        return f"This tree has no cluster for {listing(lost)}. Undo goes back." * bool(lost)
    moved = [
        name
        for name, label in before.items()
        if name in after
        and not _stays(old.model, old.nodes_of([label]), new.nodes_of([after[name]]))
    ]
    words = [f"{listing(moved)} now name other clusters."] * bool(moved)
    if len(moved) == 1:
        size = new.model.amount(new.sizes[after[moved[0]]])
        words = [f"{listing(moved)} now names another cluster, of {size}."]
    if lost:
        words.append(f"Released {listing(lost)}. A name comes back with its cluster, or by undo.")
    return " ".join(words)


def _stays(model: Model, old: Longs, new: Longs) -> bool:
    """Tell whether a cluster keeps a node, or has only branches of its former ones."""
    is_within = overlapping(model.hierarchy, new, old).all() and new.min() > old.min()
    return bool(is_within or np.isin(new, old).any())


def listing(names: Iterable[str]) -> str:
    quoted = [f"“{name}”" for name in names]
    if len(quoted) > _QUOTED + 1:
        quoted[_QUOTED:] = [f"{len(quoted) - _QUOTED:,} more names"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))
