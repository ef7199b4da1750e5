"""DISCO: the silhouette under the dc-distance, with a score for noise, and no matrix."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Longs, totals
from dctree._hierarchy.distances import Distances, gaps
from dctree._hierarchy.nodes import Hierarchy, bounded, leaves
from dctree._runtime.jit import helper, linear

_AS_INFINITE = 2.0**60  # beside a height this many times as great, another is lost in rounding


def disco(tree: Hierarchy, labels: Ints) -> float:
    """Return the mean score of the rows, whose ``labels`` are in slot order and go by size."""
    noise, clusters = labels < 0, labels.max() + 1
    if clusters == 0:
        return -1.0
    if clusters == 1 and not noise.any():
        return 0.0
    leaf, tree = leaves(tree), bounded(tree, _AS_INFINITE)
    groups = np.where(noise, np.cumsum(noise), 0) if clusters == 1 else labels.astype(np.int64)
    scores = _silhouettes(tree, Distances(gaps(tree)), leaf, groups)
    if noise.any():
        core = tree.height[leaf]
        sparsest = np.zeros(clusters)
        np.maximum.at(sparsest, labels[~noise], core[~noise])
        inside = np.full(len(tree.parent), -1.0)
        inside[leaf[~noise]] = sparsest[labels[~noise]]
        apart = np.ones(len(tree.parent))
        _separations(tree, inside, apart)
        scores[noise] = np.minimum(_relative(core[noise], sparsest.max()), apart[leaf[noise]])
    return float(np.average(scores, weights=tree.mass[leaf]))


def _relative(x: Floats, y: Floats | float) -> Floats:
    return np.asarray((x - y) / np.where(x == y, 1.0, np.maximum(x, y)))


@linear
def _separations(tree: Hierarchy, inside: Floats, apart: Floats) -> None:
    """Over each node's ancestors, find the least relative gap from a height to a cluster in it.

    ``inside`` comes in with each clustered leaf's largest core distance in its cluster.
    """
    for node in range(len(inside) - 1, 0, -1):
        inside[tree.parent[node]] = max(inside[tree.parent[node]], inside[node])
    for node in range(len(inside)):
        height, sparsest = tree.height[node], inside[node]
        if node:
            apart[node] = apart[tree.parent[node]]
        if sparsest >= 0:
            gap = 0.0 if height == sparsest else (height - sparsest) / max(height, sparsest)
            apart[node] = min(apart[node], gap)


class _Members(NamedTuple):
    """The clustered rows, cluster by cluster from the smallest, each in slot order."""

    slot: Longs
    leaf: Longs
    group: Longs
    before: Floats  # the weight of the members before it, and at the end of all
    size: Floats  # of the row's cluster
    total: Floats  # the sum of its distances to that cluster's other rows


class _Nearest(NamedTuple):
    """For each node, the two clusters with the least mean distance from a row just under it."""

    first: Floats
    group: Longs  # the cluster of ``first``
    second: Floats


def _silhouettes(tree: Hierarchy, distances: Distances, leaf: Longs, groups: Longs) -> Floats:
    slot = np.argsort(-groups, kind="stable")[: np.sum(groups >= 0)]
    group = groups[slot]
    weight = tree.mass[leaf[slot]].astype(np.float64)
    size, before = totals(group, weight)[group], np.append(0, np.cumsum(weight))
    steps = np.where(group[1:] == group[:-1], distances.between(slot[:-1], slot[1:]), -1.0)
    total = _running_totals(steps, before)
    total += _running_totals(steps[::-1].copy(), -before[::-1])[::-1]
    n = len(tree.parent)
    nearest = _Nearest(np.full(n, np.inf), np.full(n, -1), np.full(n, np.inf))
    _nearest_clusters(tree, _Members(slot, leaf[slot], group, before, size, total), nearest)
    own = nearest.group[leaf[slot]] == group
    other = np.where(own, nearest.second[leaf[slot]], nearest.first[leaf[slot]])
    scores = np.zeros(len(groups))
    mates = size - np.minimum(weight, 1)
    total += np.maximum(weight - 1, 0) * tree.height[leaf[slot]]  # to the row's own copies
    scores[slot] = _relative(other, total / np.where(mates > 0, mates, 1)) * (mates > 0)
    return scores


def _running_totals(steps: Floats, before: Floats) -> Floats:
    """Sum each member's distances to the earlier ones. A negative step starts a new cluster."""
    sums = np.zeros(len(steps) + 1)
    _accumulate(steps, before, np.empty(len(steps), np.int64), sums)
    return sums


@linear
def _accumulate(steps: Floats, before: Floats, higher: Longs, sums: Floats) -> None:
    for step in range(len(steps)):
        # Members since the last higher step are this far away, and the others as far as before.
        last = step - 1
        while last >= 0 and 0 <= steps[last] <= steps[step]:
            last = higher[last]
        higher[step] = last
        if steps[step] >= 0:
            sums[step + 1] = sums[last + 1] + (before[step + 1] - before[last + 1]) * steps[step]


@linear
def _nearest_clusters(tree: Hierarchy, members: _Members, nearest: _Nearest) -> None:
    """Offer each cluster's mean distance to the nodes above its rows, then pass offers down.

    No mean is below a node's height, so a climb ends at a node that has two such offers.
    """
    for member in range(len(members.slot)):
        group, size = members.group[member], members.size[member]
        earlier = members.slot[member - 1] if member and members.group[member - 1] == group else -1
        node, height = tree.parent[members.leaf[member]], 0.0
        total, held = members.total[member], 1
        while node >= 0 and tree.start[node] > earlier and nearest.second[node] > tree.height[node]:
            total += (members.before[member + held] - members.before[member]) * (
                tree.height[node] - height
            )
            height, end = tree.height[node], tree.start[node] + tree.span[node]
            while member + held < len(members.slot):
                if members.group[member + held] != group or members.slot[member + held] >= end:
                    break
                held += 1
            is_all = members.before[member + held] - members.before[member] == size
            _offer(nearest, node, group, height if is_all else total / size)
            node = tree.parent[node]
    for node in range(1, len(tree.parent)):
        parent = tree.parent[node]
        _offer(nearest, node, nearest.group[parent], nearest.first[parent])
        nearest.second[node] = min(nearest.second[node], nearest.second[parent])


@helper
def _offer(nearest: _Nearest, node: int, group: int, mean: float) -> None:
    if group != nearest.group[node]:
        nearest.second[node] = min(nearest.second[node], max(mean, nearest.first[node]))
    if mean < nearest.first[node]:
        nearest.first[node], nearest.group[node] = mean, group
