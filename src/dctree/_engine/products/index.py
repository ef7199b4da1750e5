"""The index for points with so many dimensions that no tree prunes: all pairs, tile by tile."""

import math
import threading
from contextlib import ExitStack

import numpy as np

from dctree._arrays import Floats, Indices, Ints, Longs
from dctree._engine import boruvka
from dctree._engine.index import Candidates, Cheapest, Edges, Neighbors, cores_of, keyed
from dctree._engine.kd.tree import KDTree, build_tree
from dctree._engine.products import tiles
from dctree._engine.products.tiles import Block, Lists
from dctree._engine.sketch import scale_for
from dctree._runtime.blas import one_blas_thread
from dctree._runtime.workers import Workers

_SPARE = 3  # neighbours listed beyond min_points, which settle most edges without a search
_MOST_LISTED = 128
_FEW_LISTED = 8
_KEPT = 13  # the points' own lists are this long at least, so that ``nearest`` needs no second pass
_LIST_ENTRIES = 2**22  # held at a time where min_points is beyond _MOST_LISTED


class ProductIndex:
    """An ``Index`` for the Euclidean norm, in quadratic time and linear memory.

    It keeps the points in a k-d tree's order, so that a block's members lie close together.
    """

    def __init__(self, tree: KDTree, weight: Floats) -> None:
        self.points, self.rank, self._weight = tree.points, tree.order, weight[tree.order]
        n, p = self.points.shape
        self._scale = scale_for(tree.extent)
        self._side = 1024 if p >= 128 and n > 2**14 else 512
        self._blocks = [slice(at, at + self._side) for at in range(0, n, self._side)]
        self._own = _unfilled(np.zeros(n), 0)

    def arrange(self, queries: Floats, workers: Workers) -> Indices:
        return build_tree(queries, workers).order

    def neighbors(self, queries: Floats, rows: float, count: int, workers: Workers) -> Neighbors:
        k = min(count + _SPARE, len(self.points))
        near = Neighbors.empty(len(queries), k if k <= _MOST_LISTED else _FEW_LISTED)
        points = self._all(np.zeros(len(self.points)), np.zeros(len(self.points), np.int32))

        def record(chunk: slice, lists: Lists) -> None:
            near.core[chunk] = cores_of(lists.cost, self._weight[lists.point], rows)
            near.distance[chunk], near.point[chunk] = (it[:, : near.point.shape[1]] for it in lists)

        def search(chunk: slice) -> None:
            limit = np.full(chunk.stop - chunk.start, np.inf)
            record(chunk, self._sweep(_as_queries(queries[chunk]), points, limit, k, workers))

        with one_blas_thread():
            if queries is self.points and k <= _MOST_LISTED:
                record(slice(None), self._own_lists(k, workers))
            else:
                workers.chunks(search, len(queries), self._batch(len(queries), k))
        return near

    def nearest(self, queries: Floats, k: int, workers: Workers) -> Longs:
        if queries is self.points:
            distance, point = self._own_lists(k, workers)
        else:
            _, distance, point = self.neighbors(queries, k, k, workers)
        return np.sort(keyed(distance[:, :k], self.rank[point[:, :k]]), axis=1)

    def cheapest(self, queries: Floats, core: Floats, workers: Workers) -> Cheapest:
        points = self._all(core, np.zeros(len(core), np.int32))
        return self._cheapest(_as_queries(queries), points, np.full(len(queries), np.inf), workers)

    def spanning_tree(self, core: Floats, candidates: Candidates, workers: Workers) -> Edges:
        forest, n = boruvka.Forest(core, candidates, workers), len(core)
        points = self._all(core, forest.points.component)

        def search(which: Ints, limit: Floats) -> Cheapest:
            queries = _some(points, which)._replace(core=np.zeros(len(which)))
            return self._cheapest(queries, points, limit, workers)

        while len(forest) > 1:
            if forest.join_settled():
                continue
            unresolved = forest.unresolved()
            if len(unresolved) > n / 8 and len(forest) < 3 * math.sqrt(n):
                # One pass over half of the pairs is less work than the rounds that remain.
                forest.finish(self._bridges(points, len(forest), workers))
            else:
                forest.join_all(unresolved, search)
        return forest.edges

    def _own_lists(self, k: int, workers: Workers) -> Lists:
        """Return every point's nearest, ``k`` or more of them."""
        own, n = self._own, len(self.points)
        if own.point.shape[1] < k:
            points = self._all(np.zeros(n), np.zeros(n, np.int32))
            with one_blas_thread():
                own = self._sweep_pairs(points, max(k, min(_KEPT, n)), workers)
            self._own = Lists(own.cost[:, :_KEPT].copy(), own.point[:, :_KEPT].copy())
        return own

    def _all(self, core: Floats, component: Ints) -> Block:
        return Block(self.points, np.arange(len(core), dtype=np.int32), core, component)

    def _batch(self, queries: int, k: int) -> int:
        """Return how many queries sweep together."""
        return min(self._side, _LIST_ENTRIES // k, max(queries // 4, 64))

    def _cheapest(self, queries: Block, points: Block, limit: Floats, workers: Workers) -> Cheapest:
        best = Cheapest(limit, np.empty(len(limit), np.int32))

        def search(chunk: slice) -> None:
            lists = self._sweep(_some(queries, chunk), points, limit[chunk], 1, workers)
            best.cost[chunk], best.point[chunk] = lists.cost[:, 0], lists.point[:, 0]

        with one_blas_thread():
            workers.chunks(search, len(limit), self._batch(len(limit), 1))
        return best

    @one_blas_thread()
    def _sweep(
        self, queries: Block, points: Block, limit: Floats, k: int, workers: Workers
    ) -> Lists:
        """Find the k cheapest points below ``limit`` for one block of queries."""
        lists = _unfilled(limit, k)
        for block in self._blocks:
            workers.check()
            tile = tiles.tile(queries, _some(points, block), self._scale)
            tiles.update_lists(tile, self.rank, lists, lists, False)
        return lists

    def _sweep_pairs(self, points: Block, k: int, workers: Workers) -> Lists:
        """Find every point's k nearest, with one product for both directions of a pair.

        Ties go by rank, so the order in which threads reach a list does not matter.
        """
        lists = _unfilled(np.full(len(self.points), np.inf), k)
        locks = [threading.Lock() for _ in self._blocks]

        @one_blas_thread()
        def visit(pair: tuple[int, int]) -> None:
            a, b = (self._blocks[at] for at in pair)
            tile = tiles.tile(_as_queries(self.points[a], a.start), _some(points, b), self._scale)
            with ExitStack() as held:
                for at in sorted(set(pair)):
                    held.enter_context(locks[at])
                both = (Lists(lists.cost[chunk], lists.point[chunk]) for chunk in (a, b))
                tiles.update_lists(tile, self.rank, next(both), next(both), a != b)

        count = len(self._blocks)
        workers.each(visit, [(at, at + gap) for gap in range(count) for at in range(count - gap)])
        return lists

    def _bridges(self, points: Block, components: int, workers: Workers) -> Edges:
        """Return edges among which is the cheapest between every two components."""
        points = _some(points, np.argsort(points.component, kind="stable"))

        @one_blas_thread()
        def search(at: int) -> Edges:
            rows = _some(points, self._blocks[at])
            best = Edges.blank((rows.component[-1] - rows.component[0] + 1) * components)
            for block in self._blocks[at:]:
                workers.check()
                if points.component[block][-1] > rows.component[0]:
                    tile = tiles.tile(rows, _some(points, block), self._scale)
                    tiles.bridge(tile, components, best)
            return best.take(best.weight < np.inf)

        with one_blas_thread():
            return Edges.chained(workers.map(search, range(len(self._blocks))))


def _some(block: Block, which: slice | Indices) -> Block:
    coordinates, point, core, component = block
    return Block(coordinates[which], point[which], core[which], component[which])


def _as_queries(queries: Floats, first: int = 0) -> Block:
    """Return ``queries`` as a block with core distances of 0, in a component of their own."""
    n = len(queries)
    point = np.arange(first, first + n, dtype=np.int32)
    return Block(queries, point, np.zeros(n), np.full(n, -1, np.int32))


def _unfilled(limit: Floats, k: int) -> Lists:
    return Lists(np.repeat(limit[:, None], k, axis=1), np.full((len(limit), k), -1, np.int32))
