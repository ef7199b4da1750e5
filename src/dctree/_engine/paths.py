"""Chooses the search structure. The choice changes the time that a job takes, and no result.

Only which of several tied edges a search returns depends on it: see ``Cloud.spanning_tree``.
"""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from dctree._arrays import Floats
from dctree._engine.index import Index
from dctree._engine.scan import Scan
from dctree._engine.sketch import MAX_COLUMNS
from dctree._engine.space import Norm, Space
from dctree._runtime import jit
from dctree._runtime.workers import Workers

if TYPE_CHECKING:
    from dctree._engine.kd.index import KDIndex


def is_small(points: Floats) -> bool:
    """Tell whether comparing all pairs ends sooner than compiled kernels would load."""
    n, p = map(int, points.shape)
    return n * n * (p + 30) <= 2**29


def choose(norm: Norm, points: Floats, fraction_visited: Callable[[], float]) -> str:
    """Name the quickest path. ``fraction_visited`` says how much of a k-d tree a search sees."""
    n, p = points.shape
    if is_small(points):
        return "kd" if n > 200 and _kd_is_loaded(norm) else "scan"
    if p > MAX_COLUMNS or jit.is_disabled():
        return "scan"
    # The more columns, the more a matrix product gains on the tree for each pair.
    wide = norm is Norm.sqeuclidean and p > 17
    return "products" if wide and fraction_visited() > 0.05 + 17 / p else "kd"


def _kd_is_loaded(norm: Norm) -> bool:
    """Tell whether a k-d tree could be searched with no wait for the compiler."""
    if not jit.is_started():
        return False
    from dctree._engine.kd.index import is_loaded

    return is_loaded(norm)


def index_for(space: Space, points: Floats, weight: Floats, workers: Workers) -> Index:
    """Return the quickest index of ``points``."""
    if space.norm is None:
        return Scan(space, points, weight)
    norm = space.norm

    @cache
    def kd_index() -> "KDIndex":
        from dctree._engine.kd.index import KDIndex
        from dctree._engine.kd.tree import build_tree

        return KDIndex(norm, build_tree(points, workers), weight)

    path = choose(norm, points, lambda: kd_index().fraction_visited())
    if path == "scan":
        return Scan(space, points, weight)
    if path == "products" and norm is Norm.sqeuclidean:
        from dctree._engine.products.index import ProductIndex

        return ProductIndex(kd_index().tree, weight)
    return kd_index()
