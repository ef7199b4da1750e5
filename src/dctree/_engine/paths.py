"""Chooses the search structure. The choice changes the time that a job takes, and no result.

Only which of several tied edges a search returns depends on it: see ``Cloud.spanning_tree``.
"""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from dctree._arrays import Floats
from dctree._engine.embedded import Coordinates
from dctree._engine.index import Index
from dctree._engine.principal import bulk_of
from dctree._engine.scan import Scan
from dctree._engine.sketch import MAX_COLUMNS
from dctree._engine.space import Norm, Space
from dctree._runtime import jit
from dctree._runtime.workers import Workers

if TYPE_CHECKING:
    from dctree._engine.kd.index import KDIndex

NARROW = 40  # up to this many columns a k-d tree is as quick, even where it prunes nothing
_WIDEST = 128  # with more, it gains little even where it prunes well, and takes far more memory
_PROBED = 2**20  # about the coordinates in the sample that it is tried on
_LEAST_SAMPLE = 64
_MOST_TERMS = 2**18  # for each query, past which the search of all pairs is quicker
_FINEST = 2.0**-8  # of neighbours, as a share of the table's radius


def is_small(points: Coordinates) -> bool:
    """Tell whether comparing all pairs ends sooner than compiled kernels would load."""
    n, p = map(int, points.shape)
    return n * n * (p + 30) <= 2**29


def choose(norm: Norm, points: Coordinates, prunes: Callable[[], bool]) -> str:
    """Name the quickest path. ``prunes`` tells whether a k-d tree would do well enough."""
    n, p = points.shape
    if is_small(points):
        return "kd" if n > 200 and _kd_is_loaded(norm) else "scan"
    if p > MAX_COLUMNS or jit.is_disabled():
        return "scan"
    return "pairs" if norm is Norm.sqeuclidean and p > NARROW and not prunes() else "kd"


def _prunes(points: Coordinates, workers: Workers) -> bool:
    """Tell from a sample whether a k-d tree is the quicker way."""
    n, p = points.shape
    if n < 2 * _LEAST_SAMPLE:
        return True
    sample = points[:: max(n // max(_PROBED // (p + 100), _LEAST_SAMPLE), 1)]
    if _is_fine(sample):
        return True
    if p > _WIDEST:
        return False
    # Search two samples, and go by how the work grows from one to the other.
    visited, fewer = (
        _kd_index(Norm.sqeuclidean, it, np.ones(len(it)), workers).visited()
        for it in (sample, sample[::4])
    )
    visited *= (n / len(sample)) ** min(max(math.log(visited / fewer, 4), 0), 1)
    return bool(visited * p < _MOST_TERMS)


def _is_fine(sample: Floats) -> bool:
    """Tell whether many rows have neighbours that the search of all pairs would round away."""

    def squares(center: Floats) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", offsets := sample - center, offsets))

    reaches = [np.partition(squares(it), 4)[4] for it in sample[:: len(sample) // 16]]
    return bool(np.quantile(reaches, 0.25) < (_FINEST * bulk_of(sample)[1]) ** 2)


def _kd_is_loaded(norm: Norm) -> bool:
    """Tell whether a k-d tree could be searched with no wait for the compiler."""
    if not jit.is_started():
        return False
    from dctree._engine.kd.index import is_loaded

    return is_loaded(norm)


def index_for(
    space: Space, points: Coordinates, weight: Floats, is_exact: bool, workers: Workers
) -> Index:
    """Return the quickest index of ``points``. Only that of all pairs gains by not being exact."""
    if (norm := space.norm) is None:
        return Scan(space, points[:], weight)
    path = choose(norm, points, lambda: _prunes(points, workers))
    if path == "scan":
        return Scan(space, points[:], weight)
    if path == "pairs" and norm is Norm.sqeuclidean:
        from dctree._engine.pairs.index import PairIndex

        return PairIndex(points, weight, is_exact, workers)
    return _kd_index(norm, points, weight, workers)


def _kd_index(norm: Norm, points: Coordinates, weight: Floats, workers: Workers) -> "KDIndex":
    from dctree._engine.kd.index import KDIndex
    from dctree._engine.kd.tree import build_tree

    return KDIndex(norm, build_tree(points, workers), weight)
