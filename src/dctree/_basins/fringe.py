"""Between basins and the tree: a node for each group, and the fringe of any nodes."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Ints, Longs, Mask
from dctree._basins.basins import Basins
from dctree._basins.joins import spread
from dctree._basins.points import radii
from dctree._hierarchy.nodes import Hierarchy
from dctree._runtime.jit import linear

_STRAY = 9  # a cluster's node takes in a row that is not its own only for this many that are


def nodes_of(tree: Hierarchy, basins: Basins, group: Ints) -> Longs:
    """Return a node for each group of basins: one that holds much of it, and no other's peak."""
    n, peaks = len(basins.basin), group[np.argsort(basins.peak)]
    before = np.zeros(n + 1, np.int32)
    before[basins.peak + 1] = 1
    run = np.cumsum(np.append(0, peaks[1:] != peaks[:-1]))
    slots = _Slots(np.append(group, np.int32(-1)).take(basins.basin), np.cumsum(before, out=before))
    best, worth = np.full((2, len(group)), -_STRAY * n - 1)
    _best_nodes(tree, slots, peaks, run, np.zeros(n + 1, np.int32), worth, best)
    return np.asarray(best[best >= 0])


class _Slots(NamedTuple):
    group: Ints
    before: Ints  # how many peaks lie before each


@linear
def _best_nodes(
    tree: Hierarchy, slots: _Slots, peaks: Ints, run: Longs, strays: Ints, most: Longs, best: Longs
) -> None:
    """Find for each group the first node of most worth among those that hold only its peaks.

    ``peaks`` has their groups in slot order, and ``run`` numbers the runs of one group.
    """
    counted = 0  # up to this slot, ``strays`` rises at each row that is not of its node's group
    for node in range(len(tree.start)):
        start, stop = tree.start[node], tree.start[node] + tree.span[node]
        first, last = slots.before[start], slots.before[stop] - 1
        if first <= last and run[first] == run[last]:
            owner = peaks[first]
            for slot in range(max(start, counted), stop):
                strays[slot + 1] = strays[slot] + (slots.group[slot] != owner)
            counted = max(counted, stop)
            worth = stop - start - (_STRAY + 1) * (strays[stop] - strays[start])
            if worth > most[owner]:
                most[owner], best[owner] = worth, node


def with_fringe(basins: Basins, owners: Ints, everywhere: bool) -> Ints:
    """Extend the labels of the slots in some nodes to the basins that lead to those nodes.

    Unless ``everywhere``, no label passes from one default group into another.
    """
    a, b = basins.group[basins.joins.T]
    claimed = spread(owners[basins.peak], basins.joins[(a == b) | everywhere])
    return np.where(owners < 0, np.append(claimed, np.int32(-1))[basins.basin], owners)


def are_inliers(basins: Basins, length: Floats, nearest: Indices) -> Mask:
    """Mark the new rows that are no outliers, given their neighbours and the nearest slot."""
    return np.asarray((radii(length) <= basins.fence[nearest]) | (length[0] == 0))
