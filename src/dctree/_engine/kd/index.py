"""The index for points with few effective dimensions."""

import numpy as np

from dctree._arrays import Floats, Indices, Ints, Longs
from dctree._engine import boruvka
from dctree._engine.index import KEPT, Candidates, Cheapest, Edges, Neighbors, first_keys
from dctree._engine.kd.cheapest import (
    attributes_of,
    blank_attributes,
    cheapest,
    cheapest_kernel,
    summarize,
)
from dctree._engine.kd.nearest import AS_KEYS, nearest, nearest_kernel
from dctree._engine.kd.tree import KDTree, build_tree
from dctree._engine.kd.walk import Attributes, sketch_tree
from dctree._engine.space import Norm
from dctree._runtime.lanes import WIDTH
from dctree._runtime.workers import Workers

_SPARE = 3  # neighbours listed beyond min_points, which settle most edges without a search
_MOST_LISTED = 24
_FEW_LISTED = 6
_FEW_COLUMNS = 6  # with more, longer lists cost little beside a second search
_PROBES = 12  # packets of queries in a sample
_PATIENCE = 64  # a search across a gap may try this many times as many points as one for neighbours


def is_loaded(norm: Norm) -> bool:
    """Tell whether both searches have machine code for ``norm`` in memory."""
    return all(
        any(len(kd[kd.fields.index("norm")]) == norm for kd, *_ in search.signatures)
        for search in (nearest_kernel, cheapest_kernel)
    )


class KDIndex:
    """An ``Index`` on a k-d tree."""

    def __init__(self, norm: Norm, tree: KDTree, weight: Floats) -> None:
        self.tree, self.points, self.rank = tree, tree.points, tree.order
        self._kd = sketch_tree(tree, norm)
        self._weight = weight[:1].copy() if weight.strides == (0,) else weight.take(tree.order)
        self._chunk = WIDTH * max(2, 1024 // self.points.shape[1] ** 2)
        self._kept: Neighbors | None = None

    def visited(self) -> float:
        """Return how many points a neighbour search visits, from a sample."""
        n = len(self.points)
        starts = np.linspace(0, n - WIDTH, 2 * _PROBES + 1)[1::2].astype(np.int32)
        which = np.add.outer(starts, np.arange(WIDTH)).astype(np.int32).ravel()
        near = Neighbors.empty(len(which), 5 + _SPARE)
        return nearest(self._kd, self._weight, 5, 0, self.points, which, near) / _PROBES

    def arrange(self, queries: Floats, workers: Workers) -> Indices:
        return build_tree(queries, workers).order

    def neighbors(self, queries: Floats, rows: float, count: int, workers: Workers) -> Neighbors:
        n, p = self.points.shape
        if queries is self.points and p > _FEW_COLUMNS and count + _SPARE < KEPT <= n:
            self._kept = self._search(queries, rows, Neighbors.empty(n, KEPT), 0, workers)
            return self._kept
        if count + _SPARE <= _MOST_LISTED:
            return self._search(queries, rows, self._room(queries, count + _SPARE), 0, workers)
        # An exact selection leaves less than ``rows`` in weight for each lane, so there is room.
        logged = int(min(WIDTH * rows / min(self._weight.min(), 1), n))
        return self._search(queries, rows, self._room(queries, _FEW_LISTED), logged, workers)

    def nearest(self, queries: Floats, k: int, workers: Workers) -> Longs:
        if queries is not self.points or self._kept is None or k >= KEPT:
            near = self._search(queries, AS_KEYS, Neighbors.empty(len(queries), k), 0, workers)
            return near.distance.view(np.int64)
        return first_keys(
            self._kept.distance,
            self.rank.take(self._kept.point),
            k,
            lambda tied: self.nearest(queries.take(tied, axis=0), k, workers),
        )

    def _room(self, queries: Floats, listed: int) -> Neighbors:
        near = Neighbors.empty(len(queries), min(listed, len(self.points)))
        is_own = queries is self.points
        return near._replace(distance=np.empty((len(queries), 1))) if is_own else near

    def _search(
        self, queries: Floats, rows: float, near: Neighbors, logged: int, workers: Workers
    ) -> Neighbors:
        def search(chunk: slice) -> None:
            which = np.arange(chunk.start, chunk.stop, dtype=np.int32)
            found = Neighbors(near.core[chunk], near.distance[chunk], near.point[chunk])
            nearest(self._kd, self._weight, rows, logged, queries, which, found)

        workers.spread(search, len(queries), self._chunk, 4 * self._chunk)
        return near

    def cheapest(self, queries: Floats, core: Floats, workers: Workers) -> Cheapest:
        n = len(queries)
        attributes = attributes_of(self._kd, core, np.zeros(len(core), np.int32))
        which, apart = np.arange(n, dtype=np.int32), np.ones(n, np.int32)
        return self._cheapest(attributes, queries, which, apart, np.full(n, np.inf), workers)

    def spanning_tree(self, core: Floats, candidates: Candidates, workers: Workers) -> Edges:
        """A gap may be far quicker to search from one side: from a ring than from its centre.

        So a component gives up when it runs out of patience, and then the largest has a turn.
        """
        forest, is_stuck = boruvka.Forest(core, candidates, workers), False
        patience = _PATIENCE * (self.visited() if len(core) > _PATIENCE * WIDTH else 2.0 * WIDTH)
        attributes = blank_attributes(self._kd, core, forest.points.component)

        def search(which: Ints, limit: Floats) -> Cheapest:
            own = attributes.component.take(which)
            return self._cheapest(attributes, self.points, which, own, limit, workers, patience)

        while (before := len(forest)) > 1:
            if not forest.join_settled():
                summarize(self.tree.nodes, attributes)
                forest.join(forest.all_but_largest() | is_stuck, search)
                was_stuck, is_stuck = is_stuck, 4 * len(forest) > 3 * before
                patience *= 4 if was_stuck and is_stuck else 1
        return forest.edges

    def _cheapest(
        self,
        attributes: Attributes,
        rows: Floats,
        which: Ints,
        component: Ints,
        limit: Floats,
        workers: Workers,
        patience: float = np.inf,
    ) -> Cheapest:
        best = Cheapest(limit, np.empty(len(which), np.int32))

        def search(chunk: slice) -> None:
            found = Cheapest(best.cost[chunk], best.point[chunk])
            cheapest(self._kd, attributes, rows, which[chunk], component[chunk], found, patience)

        workers.spread(search, len(which), self._chunk // 2, 4 * self._chunk)
        return best
