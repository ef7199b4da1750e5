"""Between basins and the tree: a node for each group, and the fringe of any nodes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Ints, Longs, Mask, Sizes, totals
from dctree._basins.basins import Basins
from dctree._basins.joins import brought, parts, spread
from dctree._basins.points import radii
from dctree._hierarchy.nodes import Hierarchy, children, is_weighted, leaves, standing_mass
from dctree._runtime.jit import linear

_STRAY = 9  # a cluster's node takes in a row that is not its own only for this many that are


def nodes_of(tree: Hierarchy, basins: Basins, group: Ints) -> Longs:
    """Return a node for each group of basins: one that holds much of it, and no other's peak."""
    n, peaks = len(basins.basin), group[np.argsort(basins.peak)]
    run = np.cumsum(np.append(0, peaks[1:] != peaks[:-1]))
    own = np.append(group, np.int32(-1)).take(basins.basin)
    slots = _Slots(own, _peaks_before(basins), np.zeros(n + 1))
    best, most = np.full(len(group), -1), np.full(len(group), -np.inf)
    mass, weight = tree.mass, np.ones(n, np.int32)
    if is_weighted(tree):
        mass, weight = standing_mass(tree, np.arange(len(mass))), mass[leaves(tree)]
    _best_nodes(tree._replace(mass=mass), weight, slots, peaks, run, most, best)
    return best[best >= 0]


class _Slots(NamedTuple):
    group: Ints
    before: Ints  # how many peaks lie before each
    strays: Floats  # rises by the weight of each row that is not of its node's group


@linear
def _best_nodes(
    tree: Hierarchy,
    weight: Sizes,
    slots: _Slots,
    peaks: Ints,
    run: Longs,
    most: Floats,
    best: Longs,
) -> None:
    """Find for each group the first node of most worth among those that hold only its peaks.

    ``peaks`` has their groups in slot order, and ``run`` numbers the runs of one group.
    """
    strays, counted = slots.strays, 0
    for node in range(int(tree.height[0] == np.inf), len(tree.start)):  # a forest has no one root
        start, stop = tree.start[node], tree.start[node] + tree.span[node]
        first, last = slots.before[start], slots.before[stop] - 1
        if first <= last and run[first] == run[last]:
            owner = peaks[first]
            for slot in range(max(start, counted), stop):
                strays[slot + 1] = strays[slot] + (slots.group[slot] != owner) * weight[slot]
            counted = max(counted, stop)
            worth = tree.mass[node] - (_STRAY + 1) * (strays[stop] - strays[start])
            if worth > most[owner]:
                most[owner], best[owner] = worth, node


def with_fringe(tree: Hierarchy, basins: Basins, owners: Ints, everywhere: bool) -> Ints:
    """Extend the labels of the slots in some nodes to the basins that lead to those nodes.

    Unless ``everywhere``, no label passes from one default group into another, or between
    parts that never join.
    """
    claimed = spread(owners[basins.peak], _open_joins(basins, everywhere))
    labels = np.where(owners < 0, np.append(claimed, np.int32(-1))[basins.basin], owners)
    if tree.height[0] == np.inf and not everywhere:
        tops = children(tree, 0)
        part, home = np.repeat(tops, tree.span[tops]), np.zeros(owners.max() + 2, int)
        home[owners] = part
        labels[(owners < 0) & (part != home[labels])] = -1
    return labels


def side_nodes(
    tree: Hierarchy, basins: Basins, weight: Floats, sizes: tuple[float, float], everywhere: bool
) -> Iterator[int]:
    """Yield nodes that would each take a side of one fringe, the best parted first.

    ``weight`` is that of each slot in the fringe and 0 elsewhere. A side weighs between ``sizes``.
    """
    joins, count = _open_joins(basins, everywhere), len(basins.peak)
    mass = totals(basins.basin + 1, weight, count + 1)[1:]
    gain, side = brought(weight[basins.peak] == 0, mass, joins)
    peaks, start, stop = _peaks_before(basins), tree.start, tree.start + tree.span
    for pair in np.flatnonzero((sizes[0] <= gain) & (gain <= sizes[1]))[::-1]:
        part = parts(count, joins[:pair])
        is_in = np.append(part == part[side[pair]], False)[basins.basin] & (weight > 0)
        strays = np.append(0, np.cumsum(~is_in))
        fits = (strays[start] == strays[stop]) & (peaks[start] < peaks[stop])
        yield int(np.argmax(fits * tree.mass))


def _peaks_before(basins: Basins) -> Ints:
    """Return how many peaks lie before each slot, and then before the end."""
    before = np.zeros(len(basins.basin) + 1, np.int32)
    before[basins.peak + 1] = 1
    return np.cumsum(before, out=before)


def _open_joins(basins: Basins, everywhere: bool) -> Ints:
    a, b = basins.group[basins.joins.T]
    return basins.joins.compress((a == b) | everywhere, axis=0)


def are_inliers(basins: Basins, length: Floats, nearest: Indices) -> Mask:
    """Mark the new rows that are no outliers, given their neighbours and the nearest slot."""
    return np.asarray((radii(length) <= basins.fence[nearest]) | (length[0] == 0))
