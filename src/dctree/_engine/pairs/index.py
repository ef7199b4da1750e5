"""The index for points with so many dimensions that no tree prunes: all pairs, tile by tile."""

import numpy as np

from dctree._arrays import Floats, Indices, Longs
from dctree._engine.embedded import Coordinates, some
from dctree._engine.index import (
    KEPT,
    Candidates,
    Cheapest,
    Edges,
    Neighbors,
    cores_of,
    first_keys,
    keyed,
)
from dctree._engine.pairs.cells import ROUNDS, Centers
from dctree._engine.pairs.frame import Frame
from dctree._engine.pairs.lists import Lists
from dctree._engine.pairs.search import Placed, Search
from dctree._engine.pairs.shards import OwnSweep
from dctree._engine.pairs.spanning import Spanning
from dctree._engine.pairs.sweep import Sweep
from dctree._runtime.workers import Workers

_SPARE = 3  # neighbours listed beyond min_points, which settle most edges without a search
_MOST_LISTED = 128
_FEW_LISTED = 8
_LIST_ENTRIES = 2**22  # held at a time where min_points is beyond _MOST_LISTED
_PROBES = 16  # the centres whose cells a query meets in an approximate search
_JOINING_ROUNDS = 3  # in which the parts that the lists leave find each other


class PairIndex:
    """An ``Index`` for the Euclidean norm, in linear memory and at most quadratic time.

    Unless it ``is_exact``, a query meets only the points of the centres that are nearest to it.
    """

    def __init__(
        self, points: Coordinates, weight: Floats, is_exact: bool, workers: Workers
    ) -> None:
        self.points, self._weight, self._is_exact = points, weight, is_exact
        self.rank = np.arange(len(points), dtype=np.int32)
        self._frame, self._probes = Frame.fitted(points), 1 if is_exact else _PROBES
        sketch = self._frame.sketch(points, workers)
        self._centers, homes = Centers.fitted(sketch.rows, self._probes, workers)
        self._own = Placed(points, sketch, homes)
        self._sweep = OwnSweep(Sweep(self._centers, self._frame.scale), homes[:, 0])
        self._kept: Lists | None = None

    def arrange(self, queries: Floats, workers: Workers) -> Indices:
        return np.arange(len(queries))

    def neighbors(
        self, queries: Coordinates, rows: float, count: int, workers: Workers
    ) -> Neighbors:
        k = min(count + _SPARE, len(self.points))
        if queries is self.points and k <= _MOST_LISTED:
            cost, point, _ = self._own_lists(k, workers)
            return Neighbors(cores_of(cost, self._weight[point], rows), cost, point)
        near = Neighbors.empty(len(queries), listed := k if k <= _MOST_LISTED else _FEW_LISTED)
        for start in range(0, len(queries), size := max(_LIST_ENTRIES // k, 1)):
            chunk = slice(start, start + size)
            cost, point, _ = self._lists(some(queries, chunk), k, None, workers)
            near.core[chunk] = cores_of(cost, self._weight[point], rows)
            near.distance[chunk], near.point[chunk] = cost[:, :listed], point[:, :listed]
        return near

    def nearest(self, queries: Coordinates, k: int, workers: Workers) -> Longs:
        if queries is not self.points or k >= KEPT:
            return keyed(*self._lists(queries, k, None, workers, as_keys=True)[:2])
        distance, point, _ = self._own_lists(k, workers)
        return first_keys(
            distance, point, k, lambda tied: self.nearest(some(queries, tied), k, workers)
        )

    def cheapest(self, queries: Coordinates, core: Floats, workers: Workers) -> Cheapest:
        cost, point, _ = self._lists(queries, 1, core, workers)
        return Cheapest(cost[:, 0], point[:, 0])

    def spanning_tree(self, core: Floats, candidates: Candidates, workers: Workers) -> Edges:
        if len(core) == 1:
            return Edges.blank(0)
        tree = Spanning(self._sweep, self._own, core, candidates)
        for turn in range(_JOINING_ROUNDS):
            tree.improve(range(turn, turn + 1), False, workers)
        if self._is_exact:
            tree.improve(range(ROUNDS), True, workers)
        return tree.edges

    def _own_lists(self, k: int, workers: Workers) -> Lists:
        """Return every point's nearest, ``k`` or more of them."""
        if k <= KEPT and self._kept is not None:
            return self._kept
        own = self._lists(self.points, max(k, min(KEPT, len(self.points))), None, workers)
        if k <= KEPT or self._is_exact:  # longer approximate lists may begin differently
            cost = np.ascontiguousarray(own.cost[:, :KEPT])
            self._kept = Lists(cost, np.ascontiguousarray(own.point[:, :KEPT]), cost[:, -1])
        return own

    def _lists(
        self,
        queries: Coordinates,
        k: int,
        core: Floats | None,
        workers: Workers,
        as_keys: bool = False,
    ) -> Lists:
        """Find the ``k`` cheapest points. A query that probes too few searches them all."""
        is_own = queries is self.points and core is None
        placed = self._own if is_own else self._placed(queries, self._probes, workers)
        core = np.zeros(len(self.points)) if core is None else core
        search = Search(self._sweep, self._own, core, placed, self._is_exact, workers, as_keys)
        lists = search.lists(k)
        if not self._is_exact and len(short := np.flatnonzero(lists.limit == np.inf)):
            placed = self._placed(some(queries, short), 1, workers)
            lists.put(short, search._replace(queries=placed, is_exact=True).lists(k))
        return lists

    def _placed(self, queries: Coordinates, probes: int, workers: Workers) -> Placed:
        sketch = self._frame.sketch(queries, workers)
        return Placed(queries, sketch, self._centers.homes(sketch.rows, probes, workers))
