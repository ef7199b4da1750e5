"""A table's basins, found once: the default groups, and which rows are outliers."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Mask
from dctree._basins.borders import borders
from dctree._basins.evidence import find_groups
from dctree._basins.heaps import FEW_POINTS
from dctree._basins.merges import Chain, Merges, merge
from dctree._basins.needles import without_needle_cuts
from dctree._basins.points import CHUNK, TIE, Points, climb, measure
from dctree._engine.embedded import Coordinates
from dctree._hierarchy.floor import GAP
from dctree._runtime.workers import Workers

_FENCE = 3.0  # Tukey's "far out", in interquartile ranges of the log radius
_THINNER = 16  # and an outlier is at least this many times as sparse as the upper quartile


class Basins(NamedTuple):
    """All that is kept of the neighbour graph. It does not depend on any selection."""

    basin: Ints  # of each slot; -1 for an outlier
    fence: Floats  # of each slot: the greatest radius of a row beside it that is no outlier
    peak: Ints  # the slot of each basin's densest point
    group: Ints  # each basin's cluster in the default clustering
    joins: Ints  # (basins - 1, 2) touching basins, with the best places to cut last
    listed: int  # the neighbours that a radius was taken from


class Neighborhood(NamedTuple):
    """The distinct points of a table and their nearest others."""

    point: Ints  # in each slot
    weight: Floats  # of each point
    length: Floats  # (listed, points) rising; it is overwritten
    neighbor: Ints  # (listed, points)
    gaps: Floats  # the heights between slots
    coordinates: Coordinates | None  # of each point, where the metric has directions


def find_basins(
    graph: Neighborhood, floor: float, smallest: int, finest: bool, workers: Workers
) -> Basins:
    """Find the basins and the default groups, none of fewer than ``smallest`` rows.

    For the ``finest`` basins no point climbs and none is an outlier, so that any number of clusters
    can be had.
    """
    point, weight, length, neighbor, gaps, coordinates = graph
    slot = np.empty(len(weight), np.int32)
    slot[point[::-1]] = np.arange(len(point) - 1, -1, -1, dtype=np.int32)
    if _are_categories(length, weight, floor, smallest):
        return _categories(point, slot, (weight >= min(smallest, weight.max())) | finest, floor)

    farthest = length[-1, :: len(weight) // 1000 + 1]
    farthest = farthest[(farthest > 0) & (farthest < np.inf)]
    unit = float(np.median(farthest)) if len(farthest) else floor
    points = measure(length, neighbor, weight, unit, workers)
    own = np.arange(len(weight))
    basin, peak = (own.astype(np.int32), own) if finest else climb(points, workers)
    merges = merge(
        points, basin, borders(points, basin, workers), Chain(point, gaps, unit), workers
    )
    group, joins, touching = find_groups(merges, smallest)

    if not finest:
        if coordinates is not None:
            group = without_needle_cuts(group, touching, basin, points.weight, coordinates)
        basin = _voted(points, basin, group, workers)
        basin[peak] = np.arange(len(peak))  # a peak stays in its own basin
    fence = _fences(points, group[basin], _distances_apart(merges, group))
    basin[(points.radius > fence) & (weight < smallest) & (not finest)] = -1
    listed = len(length)
    # In many dimensions all radii are alike, and no row at all would lie past such a fence.
    sparsest = points.radius.max(where=(basin >= 0) & (points.radius < fence), initial=0)
    np.minimum(fence, sparsest * 2 ** (1 / points.dimension) or np.inf, out=fence)
    by_slot = workers.take(basin, point), workers.take(fence * unit, point)
    return Basins(*by_slot, slot[peak], group, joins, listed)


def _voted(points: Points, basin: Ints, group: Ints, workers: Workers) -> Ints:
    """Move each lone row whose neighbours are mostly in one other group to a basin of theirs."""
    own, moved, listed = group[basin], basin.copy(), len(points.neighbor)

    def some(at: slice) -> None:
        against = (own.take(points.neighbor[:, at]) != own[at]).sum(axis=0, dtype=np.uint8)
        rows = at.start + np.flatnonzero((2 * against > listed + 1) & (points.weight[at] < 2))
        votes = own[points.neighbor[:, rows]]
        wins = votes == np.sort(votes, axis=0)[listed // 2]  # a majority holds the middle
        voter = points.neighbor[wins.argmax(axis=0), rows]
        moved[rows] = basin[np.where(2 * wins.sum(axis=0) > listed + 1, voter, rows)]

    if group.any():
        workers.chunks(some, len(basin), CHUNK)
    return moved


def _distances_apart(merges: Merges, group: Ints) -> Floats:
    """Return the length of each group's shortest border; 0 for a group that is alone."""
    ends = group[merges.joins]
    between = ends[:, 0] != ends[:, 1]
    apart = np.full(group.max() + 1, np.inf if between.any() else 0.0)
    np.minimum.at(apart, ends[between], merges.length[between, None])
    return apart


def _fences(points: Points, group: Ints, apart: Floats) -> Floats:
    """Return for each point the radius past which the rows of its group are outliers."""
    # Positive floats sort as their bits do, so one sort orders the groups and each one's radii.
    bits = points.radius.astype(np.float32).view(np.int32)
    rising = np.sort(group.astype(np.int64) << 32 | bits).astype(np.int32).view(np.float32)
    size = np.bincount(group)
    lower, upper = rising[np.cumsum(size) - size + [size // 4, 3 * (size - 1) // 4]].astype(float)
    least = max(_THINNER ** (1 / points.dimension), 2)  # radii vary little in many dimensions
    fence = upper * np.maximum((upper / lower) ** _FENCE, least)
    # Background bridges groups, so around one that stands apart a thin row is just its edge.
    return np.asarray(np.maximum(fence, np.sqrt(upper * apart)))[group]


def _are_categories(length: Floats, weight: Floats, floor: float, smallest: int) -> bool:
    """Tell whether the points are unrelated values that recur, and no sample of a density."""
    if len(weight) == 1 or np.median(weight) < smallest:
        return len(weight) == 1
    shortest = length.min()
    if length.max() <= shortest * TIE:
        return True  # all are equally far apart, as one-hot rows are
    on_lattice = np.count_nonzero(length <= shortest * TIE) > 2
    return bool(len(weight) <= FEW_POINTS and not on_lattice and shortest > GAP * floor)


def _categories(point: Ints, slot: Ints, common: Mask, floor: float) -> Basins:
    """Make each ``common`` point a group."""
    numbers = np.arange(np.count_nonzero(common), dtype=np.int32)
    basin = np.where(common, np.cumsum(common, dtype=np.int32) - 1, np.int32(-1))
    joins = np.column_stack([numbers[:-1], numbers[1:]])
    fence = np.full(len(point), floor)
    return Basins(basin[point], fence, slot[common], numbers, joins, 1)
