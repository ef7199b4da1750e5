"""What each point's nearest neighbours say of its density, and the basin that it climbs to.

A *point* stands for all its copies, and weighs as much. Points are numbered in canonical order,
which settles every tie.
"""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Longs
from dctree._runtime.union_find import roots
from dctree._runtime.workers import Workers

NEIGHBORS = 12  # fewer leave chance gaps in a line; more cost time and blur small groups
NEAR = 6  # a point's radius is its mean distance to this many
TIE = 1.001  # lengths within this factor are equal but for rounding
CHUNK = 2**13  # points at a time, whose lists stay in the cache
_CLIMB = 3  # a point climbs to one of this many nearest, so that a basin seldom spans a valley
_APART = 8.0  # neighbours this many times farther than the fourth are another group's
_DIMENSIONS = 1.0, 25.0  # the range in which a dozen neighbours can tell one
_RANGE = 2.0**100  # lengths are kept within this factor of the unit, so that sums stay finite


class Points(NamedTuple):
    """Lengths are in a unit of the table's own, so that its scale cannot matter."""

    length: Floats  # (points, listed) to the nearest others, rising
    neighbor: Ints  # (points, listed)
    weight: Floats
    radius: Floats
    growth: Floats  # how fast the lengths grow: 1 / dimension on average (Levina and Bickel)
    scatter: (
        Floats  # the same from the first and last alone, which is less if rows are evenly spaced
    )

    @property
    def dimension(self) -> float:
        """The intrinsic dimension of the whole table."""
        return float(dimension_of(self.growth.mean()))


def listed_for(n: int) -> int:
    """Return how many neighbours each of ``n`` points lists: in a toy table, just a third."""
    return max(min(NEIGHBORS, n // 3), 1)


def dimension_of(growth: Floats | np.floating) -> Floats:
    return np.asarray(1 / np.clip(growth, 1 / _DIMENSIONS[1], 1 / _DIMENSIONS[0]))


def in_unit(lengths: Floats, unit: float) -> Floats:
    with np.errstate(over="ignore", under="ignore"):
        return np.clip(lengths / unit, 1 / _RANGE, _RANGE)


def radii(length: Floats) -> Floats:
    """Return the radius of each point with these rising lengths to its neighbours."""
    near = length[:, :NEAR]
    return np.asarray(np.minimum(near.mean(axis=1), _APART * near[:, :4][:, -1]))


def measure(
    length: Floats, neighbor: Ints, weight: Floats, unit: float, workers: Workers
) -> Points:
    """Put ``length`` in a ``unit``, in place, and find each point's radius, growth and scatter."""
    points = Points(length, neighbor, weight, *np.empty((3, len(weight))))

    harmonic = max((1 / np.arange(1, length.shape[1])).sum(), 1)

    def some(at: slice) -> None:
        length[at] = in_unit(length[at], unit)
        points.radius[at] = radii(length[at])
        # A near copy, or a far group among the neighbours, must not pass for a dimension of 0.
        shares = np.maximum(length[at] / length[at, -1:], _APART**-2)
        points.growth[at] = -np.log(shares.prod(axis=1)) / max(length.shape[1] - 1, 1)
        points.scatter[at] = -np.log(shares[:, 0]) / harmonic

    workers.chunks(some, len(weight), CHUNK)
    return points


def climb(points: Points, workers: Workers) -> tuple[Ints, Longs]:
    """Lead each point to the nearest denser one, and so on. Return its basin, and each peak."""
    length, neighbor, weight = points[:3]
    density, above = weight / points.radius, np.arange(len(weight), dtype=np.int32)

    def some(at: slice) -> None:
        best, rows = above[at], np.arange(at.start, at.stop)
        is_valley = np.zeros(len(best), bool)
        open_ = np.arange(len(best))
        for place in range(length.shape[1]):
            own = rows[open_]
            if place:  # all that are equally near compete, as on a lattice
                tied = length[own, place] <= length[own, place - 1] * TIE
                goes_on = (best[open_] == own) & ~is_valley[open_] & (place < _CLIMB)
                open_, own = open_[tied | goes_on], own[tied | goes_on]
            other, held = neighbor[own, place], best[open_]
            is_valley[open_] |= weight[other] < weight[own]  # a heap passes no lighter one
            gain = density[other] - density[held]
            best[open_] = np.where((gain > 0) | (gain == 0) & (other < held), other, held)

    workers.chunks(some, len(weight), 8 * CHUNK)
    # A heap far from all else, such as a code for a missing value, is a basin of its own.
    heaps = np.flatnonzero(weight > 1)
    far = heaps[length[heaps, 0] > _APART * points.radius[neighbor[heaps, 0]]]
    above[far] = far
    is_peak = above == np.arange(len(above), dtype=np.int32)
    return (np.cumsum(is_peak, dtype=np.int32) - 1)[roots(above)], np.flatnonzero(is_peak)
