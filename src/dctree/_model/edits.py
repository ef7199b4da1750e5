"""Edits of a clustering, for ``Clustering`` and the widget alike. Each gives a new selection."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from dctree._arrays import Indices, Longs
from dctree._checks import whole
from dctree._hierarchy.nodes import Hierarchy, holders, overlapping, topmost
from dctree._model.colours import N_COLOURS
from dctree._model.labelling import NOISE, Labelling
from dctree._model.selection import Group, Selection


def pick(old: Labelling, nodes: Indices) -> Selection:
    """Select the disjoint ``nodes``. Those that stay keep their names, colours and groups."""
    hierarchy, regions = old.model.hierarchy, old.selection.regions
    was_dropped = ~overlapping(hierarchy, regions, old.nodes)
    regions = regions[~(was_dropped & overlapping(hierarchy, regions, nodes))]
    by_hand = replace(old.selection, nodes=nodes.astype(np.int64), recipe=None, cost=None)
    return _inheriting(old, with_regions(hierarchy, by_hand, regions), old.n_clusters)


def with_regions(hierarchy: Hierarchy, selection: Selection, regions: Indices) -> Selection:
    """Return ``selection`` with those of ``regions`` that lie in no cluster."""
    nodes, regions = np.sort(selection.nodes), np.unique(regions).astype(np.int64)
    before = np.searchsorted(nodes, regions, side="right")
    ends = np.append(0, hierarchy.start[nodes] + hierarchy.span[nodes])
    return replace(selection, regions=regions[hierarchy.start[regions] >= ends[before]])


def succeed(old: Labelling, new: Selection) -> Selection:
    """Return ``new``, which a method chose afresh, with the names of the nodes that stay."""
    is_same = np.array_equal(np.sort(old.nodes), np.sort(new.nodes))
    # Of clusters that are all replaced only the first few, whose colours differ, pass them on.
    return _inheriting(old, new, old.n_clusters if is_same else N_COLOURS)


def add(old: Labelling, nodes: Indices, donors: list[int] | None = None) -> Selection:
    """Add the disjoint ``nodes``, and release those above and below them.

    A single node succeeds the first named of the clusters ``donors`` below it, or else the first,
    and takes its name and colour. By default they are all that it releases, from the largest down.
    """
    released = overlapping(old.model.hierarchy, old.nodes, nodes)
    new = pick(old, np.r_[old.nodes[~released], nodes])
    if donors is None:
        donors = np.setdiff1d(old.owner[released], old.owner[~released]).tolist()
    donor = min(donors, key=lambda label: old.given[label] is None, default=None)
    if len(nodes) != 1 or donor is None or old.leads[donor] < nodes[0]:
        return new
    was, now = old.model.rows.start[[old.leads[donor], nodes[0]]].tolist()
    colours = {
        now if at == was else at: it for at, it in new.colours.items() if at == was or at != now
    }
    named = {int(nodes[0]): name} if (name := old.given[donor]) else {}
    return replace(new, names={**new.names, **named}, colours=colours)


def drop(old: Labelling, nodes: Indices) -> Selection:
    """Release some selected ``nodes``. Their rows become noise, and no other row changes."""
    hierarchy, rule = old.model.hierarchy, old.selection.rule
    new = pick(old, old.nodes[~np.isin(old.nodes, nodes)])
    regions = new.regions
    if rule.filled and not rule.spares:  # what was dropped before has been given away
        regions = regions[overlapping(hierarchy, regions, old.nodes)]
    regions = np.union1d(regions, nodes)
    if not rule.fringe and not rule.filled:  # then only a split cluster would take their rows
        outer = regions[topmost(hierarchy, regions)]
        in_use = outer[overlapping(hierarchy, outer, new.nodes)]
        regions = regions[overlapping(hierarchy, regions, in_use)]
    return replace(new, regions=regions, rule=rule._replace(spares=rule.filled))


def merge(old: Labelling, labels: list[int]) -> Selection:
    """Replace some clusters with their lowest common ancestor."""
    hierarchy = old.model.hierarchy
    first = hierarchy.start[old.nodes_of(labels)]
    return add(old, holders(hierarchy, int(first.min()), int(first.max()))[-1:], sorted(labels))


def group(old: Labelling, groups: Iterable[tuple[str | None, Longs]]) -> Selection:
    """Make one cluster of each set of nodes, which are those of whole clusters."""
    made = tuple(Group(name, frozenset(nodes.tolist())) for name, nodes in groups)
    new = _inheriting(old, old.selection, old.n_clusters)
    return checked_names(replace(new, groups=new.groups + made, cost=None))


def ungroup(old: Labelling, places: Iterable[int]) -> Selection:
    """Undo the groups at some places among the selection's."""
    new, undone = _inheriting(old, old.selection, old.n_clusters), set(places)
    return replace(new, groups=tuple(it for at, it in enumerate(new.groups) if at not in undone))


def rename(old: Selection, names: Mapping[int, str | None]) -> Selection:
    """Name the clusters at some nodes, or with ``None`` give them back their numbers."""
    outer, groups, by_node = old.outer_groups(), list(old.groups), dict(old.names)
    for node, name in names.items():
        if node in outer:
            groups[outer[node]] = groups[outer[node]]._replace(name=name)
        elif name is None:
            by_node.pop(node, None)
        else:
            by_node[node] = name
    return checked_names(replace(old, names=by_node, groups=tuple(groups)))


def recolour(old: Labelling, colours: Iterable[tuple[int, object]]) -> Selection:
    """Give some labels places in the palette, and colour the other clusters afresh."""
    by_slot: dict[int, int] = {}
    for label, colour in colours:
        if (place := whole("A colour", colour, 0)) >= N_COLOURS:
            raise ValueError(f"The colours run from 0 to {N_COLOURS - 1}, and {place} is not one.")
        by_slot.setdefault(int(old.model.rows.start[old.leads[label]]), place)
    return replace(old.selection, colours=by_slot)


def as_name(name: object) -> str:
    """Return what a user gave as a cluster's name."""
    if not isinstance(name, str) or not name.strip():
        raise ValueError(f"A cluster's name must be text that is not blank, not {name!r}.")
    return str.__str__(name)


def checked_names(selection: Selection) -> Selection:
    """Refuse a name that is given twice, unless to a group and to a part of it."""
    singles = (Group(name, frozenset([node])) for node, name in selection.names.items())
    taken: dict[str | None, frozenset[int]] = {NOISE: frozenset([-1])}
    for name, nodes in (*singles, *selection.groups):
        if name is not None and not taken.get(name, nodes) <= nodes:
            hidden = ", even within a group" * bool(selection.groups)
            raise ValueError(f"The name {name!r} is taken. Give each cluster its own{hidden}.")
        taken[name] = nodes
    return selection


def fill(old: Selection, on: bool) -> Selection:
    """Give the noise to the nearest clusters, or take it back."""
    recipe = old.recipe
    if recipe is not None and recipe.fills and not on:
        recipe = recipe._replace(arguments={**recipe.arguments, "fill": False}, fills=False)
    return replace(old, rule=old.rule._replace(filled=on, spares=False), recipe=recipe)


def _inheriting(old: Labelling, new: Selection, donors: int) -> Selection:
    """Return ``new`` with its nodes' names and groups, and colours from the largest ``donors``."""
    start, was, nodes = old.model.rows.start, old.selection, set(new.nodes.tolist())
    groups = tuple(it._replace(nodes=it.nodes & nodes) for it in was.groups if it.nodes & nodes)
    colours = dict(zip(start[old.leads[:donors]].tolist(), old.colours.tolist(), strict=False))
    parts = start[old.nodes[old.n_clusters :]].tolist()  # which keep theirs for an ungroup
    colours |= {at: was.colours[at] for at in parts if at in was.colours}
    names = {node: name for node, name in was.names.items() if node in nodes}
    return replace(new, names=names, colours=colours, groups=groups)
