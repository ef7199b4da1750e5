"""What each point's nearest neighbours say of its density, and the basin that it climbs to.

A *point* stands for all its copies, and weighs as much. Points are numbered in canonical order,
which settles every tie.
"""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Longs
from dctree._basins.heaps import telling
from dctree._runtime.union_find import roots
from dctree._runtime.workers import Workers

NEIGHBORS = 12  # fewer leave chance gaps in a line; more cost time and blur small groups
TIE = 1.001  # lengths within this factor are equal but for rounding
CHUNK = 2**14  # points at a time, whose lists stay in the cache
_CLIMB = 3  # a point climbs to one of this many nearest, so that a basin seldom spans a valley
_APART = 8.0  # neighbours this many times farther than the fourth are another group's
_DIMENSIONS = 1.0, 25.0  # the range in which a dozen neighbours can tell one
_RANGE = 2.0**100  # lengths are kept within this factor of the unit, so that sums stay finite


class Points(NamedTuple):
    """Lengths are in a unit of the table's own, so that its scale cannot matter."""

    length: Floats  # (listed, points) to the nearest others, rising
    neighbor: Ints  # (listed, points)
    rows: Floats  # that each point stands for
    weight: Floats  # in the density
    radius: Floats
    growth: Floats  # how fast the lengths grow: 1 / dimension on average (Levina and Bickel)
    scatter: Floats  # the same from the first and last alone: less if rows are evenly spaced

    @property
    def dimension(self) -> float:
        """The intrinsic dimension of the whole table."""
        return float(dimension_of(self.growth.mean()))


def listed_for(rows: float) -> int:
    """Return how many neighbours a point lists: in a toy table, just a third of the rows."""
    return max(min(NEIGHBORS, int(rows // 3)), 1)


def nearer_half(listed: int) -> int:
    """Return how many of a point's neighbours its radius is the mean distance to."""
    return (listed + 1) // 2


def dimension_of(growth: Floats | np.floating) -> Floats:
    return np.asarray(1 / np.clip(growth, 1 / _DIMENSIONS[1], 1 / _DIMENSIONS[0]))


def in_unit(lengths: Floats, unit: float) -> Floats:
    with np.errstate(over="ignore", under="ignore"):
        return np.clip(lengths / unit, 1 / _RANGE, _RANGE)


def radii(near: Floats) -> Floats:
    """Return the radius of each point with these rising lengths to its nearer neighbours."""
    return np.asarray(np.minimum(near.mean(axis=0), _APART * near[:4][-1]))


def measure(length: Floats, neighbor: Ints, rows: Floats, unit: float, workers: Workers) -> Points:
    """Put ``length`` in a ``unit``, in place, and find each point's radius, growth and scatter."""
    weight = telling(rows, length, neighbor)
    points = Points(length, neighbor, rows, weight, *np.empty((3, len(weight))))
    harmonic = max((1 / np.arange(1, len(length))).sum(), 1)

    def some(at: slice) -> None:
        length[:, at] = scaled = in_unit(length[:, at], unit)
        points.radius[at] = radii(scaled[: nearer_half(len(scaled))])
        # A near copy, or a far group among the neighbours, must not pass for a dimension of 0.
        shares = np.maximum(scaled * (1 / scaled[-1]), _APART**-2)
        points.growth[at] = -np.log(shares.prod(axis=0)) / max(len(length) - 1, 1)
        points.scatter[at] = -np.log(shares[0]) / harmonic

    workers.chunks(some, len(weight), CHUNK)
    if weight is not rows and len(far := heaps_apart(points, 2.0)):  # no mean speaks for these
        weight[far] = rows[far] / np.median(rows)
    return points


def heaps_apart(points: Points, factor: float = _APART) -> Longs:
    """Return the heaps that lie over ``factor`` times their nearest neighbour's radius from it."""
    heaps = np.flatnonzero(points.rows > 1)
    return heaps.compress(
        points.length[0, heaps] > factor * points.radius[points.neighbor[0, heaps]]
    )


def climb(points: Points, workers: Workers) -> tuple[Ints, Longs]:
    """Lead each point to the nearest denser one, and so on. Return its basin, and each peak."""
    length, neighbor, _, weight = points[:4]
    density, above = weight / points.radius, np.arange(len(weight), dtype=np.int32)

    def some(at: slice) -> None:
        own = best = above[at].copy()
        most, is_valley = density[at], np.zeros(len(own), bool)
        for place in range(len(length)):
            other = neighbor[place].take(own)
            theirs, is_valley = (
                density.take(other),
                is_valley | (weight.take(other) < weight.take(own)),
            )
            wins = (theirs > most) | (theirs == most) & (other < best)
            above[own] = best = best + wins * (other - best)
            if place + 1 == len(length):
                break
            # All that are equally near compete, as on a lattice. A heap passes no lighter one.
            goes_on = length[place + 1].take(own) <= length[place].take(own) * TIE
            goes_on |= (best == own) & ~is_valley & (place + 1 < _CLIMB)
            if not len(left := np.flatnonzero(goes_on)):
                break
            most = np.maximum(most, theirs).take(left)
            own, best, is_valley = own.take(left), best.take(left), is_valley.take(left)

    workers.chunks(some, len(weight), 2 * CHUNK)
    # A heap far from all else, such as a code for a missing value, is a basin of its own.
    far = heaps_apart(points)
    above[far] = far
    is_peak = above == np.arange(len(above), dtype=np.int32)
    basin = (np.cumsum(is_peak, dtype=np.int32) - 1).take(roots(above | -is_peak.astype(np.int32)))
    return basin, np.flatnonzero(is_peak)
