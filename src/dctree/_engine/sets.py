"""The distance from many rows to each of some small sets of points."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Longs
from dctree._engine.space import Norm, Space
from dctree._runtime.jit import is_disabled, kernel
from dctree._runtime.workers import Workers

FOLDS = 4  # so that one stray point does not decide a distance
_BLOCK = 256  # rows at a time, whose sums stay in the nearest cache
_COMPILED_FROM = 2**27  # differences, which take as long as it does to load a kernel
_SQUARES, _LARGEST = int(Norm.sqeuclidean), int(Norm.chebyshev)


def to_sets(
    space: Space, queries: Floats, points: Floats, bounds: Longs, workers: Workers
) -> Floats:
    """Return reduced distances (sets, queries): the mean of the least to each fold of a set.

    Fold f is the points from ``bounds[f]`` up to the next, and a set is ``FOLDS`` of them in a row.
    """
    found, norm = np.zeros((len(bounds) // FOLDS, len(queries))), space.norm
    is_long = len(queries) * points.size >= _COMPILED_FROM and not is_disabled()

    def some(at: slice) -> None:
        if norm is None or not is_long:
            pairs = space.pairwise(queries[at], points)
            least = np.minimum.reduceat(pairs, bounds[:-1], axis=1).T
            found[:, at] = sum(least[fold::FOLDS] / FOLDS for fold in range(FOLDS))
            return
        for first in range(at.start, at.stop, _BLOCK):
            columns = queries[first : min(first + _BLOCK, at.stop)].T.copy()
            total, least = np.zeros((2, columns.shape[1]))
            _least(int(norm), columns, _Sets(points, bounds), total, least, found, first)

    workers.chunks(some, len(queries), max(2**22 // points.size, _BLOCK))
    return found


class _Sets(NamedTuple):
    points: Floats
    bounds: Longs


@kernel
def _least(
    norm: int, columns: Floats, sets: _Sets, total: Floats, least: Floats, found: Floats, first: int
) -> None:
    """Fill ``found`` from ``first`` on for ``columns`` (p, rows), by the one formula."""
    (width, rows), (points, bounds) = columns.shape, sets
    for which in range(len(bounds) - 1):
        least.fill(np.inf)
        for point in points[bounds[which] : bounds[which + 1]]:
            for at in range(width):
                column, value = columns[at], point[at]
                if norm == _SQUARES:
                    for row in range(rows):
                        total[row] += (column[row] - value) * (column[row] - value)
                elif norm == _LARGEST:
                    for row in range(rows):
                        total[row] = max(total[row], abs(column[row] - value))
                else:
                    for row in range(rows):
                        total[row] += abs(column[row] - value)
            for row in range(rows):
                least[row], total[row] = min(least[row], total[row]), 0.0
        for row in range(rows):
            found[which // FOLDS, first + row] += least[row] / FOLDS
