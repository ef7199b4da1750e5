"""Makes one cluster of some branches, and finds those that lie mostly among some rows."""

from dataclasses import replace

import numpy as np

from dctree._arrays import Floats, Longs
from dctree._hierarchy.condense import Condensed, outweighing
from dctree._hierarchy.nodes import overlapping, topmost
from dctree._model import edits
from dctree._model.labelling import Labelling
from dctree._model.selection import Group, Selection


def enclosed(found: Labelling, branches: Condensed, votes: Floats) -> Longs:
    """Return the disjoint branches with the greatest sum of ``votes``, which go by slot.

    A row votes for its branches if it is inside, and against them if not. So each that is returned
    lies mostly inside, and a parent does not bring in a child that lies outside. A selected node
    stands for its branch, with all the rows that go with it.
    """
    rows, order = found.model.rows, np.argsort(found.nodes)
    own = np.bincount(found.parts + 1, votes, len(found.nodes) + 1)[1:]
    # The fringe of a node that is mostly inside votes with that node, and not where it lies.
    is_moved = np.append(own > 0, False)[found.parts] & ~found.core()
    moved = np.bincount(found.parts[is_moved], votes[is_moved], len(own))
    nodes, start = branches.top.copy(), rows.start[branches.top]
    ends, before = start + rows.count[nodes], np.append(0, np.cumsum(votes * ~is_moved))
    first = np.searchsorted(found.nodes[order], nodes)
    last = np.maximum(np.searchsorted(rows.start[found.nodes[order]], ends), first)
    brought = np.append(0, np.cumsum(moved[order]))
    worth = before[ends] - before[start] + brought[last] - brought[first]
    hosts = branches.holding(found.nodes)
    nodes[hosts[hosts >= 0]], worth[hosts[hosts >= 0]] = found.nodes[hosts >= 0], own[hosts >= 0]
    best = nodes[outweighing(branches, worth, worth > 0)]
    every = np.union1d(best, found.nodes[(hosts < 0) & (own > 0)])
    return every[topmost(found.model.hierarchy, every)]


def gather(old: Labelling, branches: Condensed, nodes: Longs) -> Selection:
    """Make one cluster of the disjoint ``nodes``, with the name of the largest that it takes whole.

    A cluster that held some of them keeps its name and colour, on the rest of its branches.
    """
    labels = np.unique(old.owner[np.isin(old.nodes, nodes)]).tolist()
    if len(labels) > 1 and np.array_equal(np.sort(old.nodes_of(labels)), np.sort(nodes)):
        name = next(filter(None, (old.given[it] for it in labels)), None)
        return edits.group(old, [(name, nodes)])  # whole clusters, which an ungroup gives back
    hierarchy, start = old.model.hierarchy, old.model.rows.start
    touched = old.nodes[overlapping(hierarchy, old.nodes, nodes)]
    carved = holding(old, nodes)
    rests = {node: _rest(old, branches, node, nodes) for node in carved.tolist()}
    beside = np.concatenate([np.setdiff1d(old.nodes, touched), *rests.values()])
    new = edits.pick(old, np.r_[beside, nodes])

    def heirs(some: frozenset[int]) -> frozenset[int]:
        own = (rests[it].tolist() if it in rests else [it] for it in some)
        return frozenset().union(*own) & staying

    staying, was = frozenset(beside.tolist()), old.selection
    parted = (Group(was.names.get(node), frozenset([node])) for node in rests)
    groups = [Group(it.name, heirs(it.nodes)) for it in (*parted, *was.groups)]
    groups = [it for it in groups if it.nodes]
    left = old.owner[np.isin(old.nodes, [*staying, *(it for it in rests if len(rests[it]))])]
    whole = np.setdiff1d(old.owner[np.isin(old.nodes, touched)], left).tolist()
    donor = min(whole, key=lambda label: old.given[label] is None, default=None)
    made = Group(None if donor is None else old.given[donor], frozenset(nodes.tolist()))

    colours = {at: it for at, it in new.colours.items() if at not in start[nodes]}
    if donor is not None:
        colours |= dict.fromkeys(start[nodes].tolist(), int(old.colours[donor]))
    for node, label in zip(old.nodes.tolist(), old.owner, strict=True):
        if node in rests:
            colours |= dict.fromkeys(start[rests[node]].tolist(), int(old.colours[label]))
    kept_names = {it.name for it in groups}  # which stay with the rest of a group
    names = {at: it for at, it in new.names.items() if at in staying or it not in kept_names}
    new = with_groups(replace(new, names=names, colours=colours), [*groups, made])
    return edits.checked_names(edits.with_regions(hierarchy, new, np.r_[new.regions, carved]))


def holding(found: Labelling, nodes: Longs) -> Longs:
    """Return the selected nodes that lie above any of the disjoint ``nodes``."""
    hierarchy = found.model.hierarchy
    every = np.union1d(found.nodes[overlapping(hierarchy, found.nodes, nodes)], nodes)
    return np.setdiff1d(every[topmost(hierarchy, every)], nodes)


def with_groups(selection: Selection, groups: list[Group]) -> Selection:
    """Return ``selection`` with ``groups``. A lone node is no group, and takes the name itself."""
    lone = {min(nodes): name for name, nodes in groups if len(nodes) == 1 and name}
    several = tuple(it for it in groups if len(it.nodes) > 1)
    return replace(selection, names={**selection.names, **lone}, groups=several)


def _rest(old: Labelling, branches: Condensed, node: int, taken: Longs) -> Longs:
    """Return the largest branches under ``node`` that have no row of the nodes ``taken``."""
    hierarchy, top = old.model.hierarchy, branches.top
    is_under = overlapping(hierarchy, top, np.array([node])) & (top > node)
    free = top[is_under & ~overlapping(hierarchy, top, taken)]
    return free[topmost(hierarchy, free)]
