"""Between basins and the tree: a node for each group, and the fringe of any nodes."""

import numpy as np

from dctree._arrays import Floats, Indices, Ints, Longs, Mask
from dctree._basins.basins import Basins
from dctree._basins.joins import spread
from dctree._basins.points import radii
from dctree._hierarchy.nodes import Hierarchy, paint, topmost

_STRAY = 9  # a cluster's node takes in a row that is not its own only for this many that are


def nodes_of(tree: Hierarchy, basins: Basins, group: Ints) -> Longs:
    """Return a node for each group of basins: one that holds much of it, and no other's peak."""
    n, peaks = len(basins.basin), group[np.argsort(basins.peak)]
    run = np.cumsum(np.append(0, peaks[1:] != peaks[:-1]))
    before = np.zeros(n + 1, np.int32)  # how many peaks lie before each slot
    before[basins.peak + 1] = 1
    before = np.cumsum(before, dtype=np.int32)
    first, stop = before[tree.start], before[tree.start + tree.span]
    nodes = np.flatnonzero(stop > first)
    nodes = nodes[run[first[nodes]] == run[stop[nodes] - 1]]
    owner, start, span = peaks[first[nodes]], tree.start[nodes], tree.span[nodes]
    top = topmost(tree, nodes)
    expected = owner[top][paint(start[top], span[top], n)]
    strays = np.append(0, np.cumsum(np.append(group, -1)[basins.basin] != expected, dtype=np.int32))
    worth = span - (_STRAY + 1) * (strays[start + span] - strays[start]).astype(np.int64)
    most = np.full(len(group), np.iinfo(np.int64).min)
    np.maximum.at(most, owner, worth)
    best = np.flatnonzero(worth == most[owner])
    return np.asarray(nodes[best[np.unique(owner[best], return_index=True)[1]]])


def with_fringe(basins: Basins, owners: Ints, everywhere: bool) -> Ints:
    """Extend the labels of the slots in some nodes to the basins that lead to those nodes.

    Unless ``everywhere``, no label passes from one default group into another.
    """
    a, b = basins.group[basins.joins.T]
    claimed = spread(owners[basins.peak], basins.joins[(a == b) | everywhere])
    return np.where(owners < 0, np.append(claimed, np.int32(-1))[basins.basin], owners)


def are_inliers(basins: Basins, length: Floats, nearest: Indices) -> Mask:
    """Mark the new rows that are no outliers, given their neighbours and the nearest slot."""
    return np.asarray((radii(length) <= basins.fence[nearest]) | (length[:, 0] == 0))
