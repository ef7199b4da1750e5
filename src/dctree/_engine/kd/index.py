"""The index for points with few effective dimensions."""

import numpy as np

from dctree._arrays import Floats, Indices, Ints
from dctree._engine import boruvka
from dctree._engine.index import Cheapest, Edges, Neighbors, Offers
from dctree._engine.kd import cheapest as kd_cheapest
from dctree._engine.kd import tree as kd_tree
from dctree._engine.kd.nearest import nearest
from dctree._engine.kd.tree import KDTree
from dctree._engine.kd.walk import Prices, survey
from dctree._engine.space import Norm
from dctree._runtime.lanes import WIDTH
from dctree._runtime.workers import Workers

_SPARE = 3  # neighbours listed beyond min_points, which settle most edges without a search
_MOST_LISTED = 24
_FEW_LISTED = 6
_PROBES = 12


class KDIndex:
    """An ``Index`` on a k-d tree."""

    def __init__(self, norm: Norm, tree: KDTree, weight: Ints) -> None:
        self.tree, self.points, self.rank = tree, tree.points, tree.order
        self._terrain, self._weight = survey(tree, norm), weight.take(tree.order)
        self._chunk = WIDTH * max(2, 1024 // self.points.shape[1] ** 2)

    def share_tried(self) -> float:
        """Return the share of the points that a search for neighbours tries, from a sample."""
        n = len(self.points)
        starts = np.linspace(0, n - WIDTH, 2 * _PROBES + 1)[1::2].astype(np.int32)
        which = np.add.outer(starts, np.arange(WIDTH)).astype(np.int32).ravel()
        near = Neighbors.empty(len(which), 5 + _SPARE)
        return nearest(self._terrain, self._weight, 5, self.points, which, near) / _PROBES / n

    def arrange(self, queries: Floats, workers: Workers) -> Indices:
        return kd_tree.build(queries, workers).order

    def neighbors(self, queries: Floats, rows: int, workers: Workers) -> Neighbors:
        listed = rows + _SPARE if rows + _SPARE <= _MOST_LISTED else _FEW_LISTED
        near = Neighbors.empty(len(queries), min(listed, len(self.points)))

        def search(part: slice) -> None:
            which = np.arange(part.start, part.stop, dtype=np.int32)
            share = Neighbors(near.core[part], near.distance[part], near.point[part])
            nearest(self._terrain, self._weight, rows, queries, which, share)

        workers.spread(search, len(queries), self._chunk, 4 * self._chunk)
        return near

    def cheapest(self, queries: Floats, floor: Floats, workers: Workers) -> Cheapest:
        n = len(queries)
        prices = kd_cheapest.priced(self._terrain, floor, np.zeros(len(floor), np.int32))
        which, apart = np.arange(n, dtype=np.int32), np.ones(n, np.int32)
        return self._cheapest(prices, queries, which, apart, np.full(n, np.inf), workers)

    def span(self, floor: Floats, offers: Offers, workers: Workers) -> Edges:
        forest = boruvka.Forest(floor, offers, workers)
        while len(forest) > 1:
            if not forest.join_settled():
                self._search_round(forest, floor, workers)
        return forest.edges

    def _search_round(self, forest: boruvka.Forest, floor: Floats, workers: Workers) -> None:
        part = forest.points.part
        doubtful, prices = workers.both(
            forest.doubtful, lambda: kd_cheapest.priced(self._terrain, floor, part)
        )

        def search(which: Ints, limit: Floats) -> Cheapest:
            return self._cheapest(prices, self.points, which, part.take(which), limit, workers)

        forest.join_all(doubtful, search)

    def _cheapest(
        self,
        prices: Prices,
        rows: Floats,
        which: Ints,
        group: Ints,
        limit: Floats,
        workers: Workers,
    ) -> Cheapest:
        best = Cheapest(limit, np.empty(len(which), np.int32))

        def search(part: slice) -> None:
            share = Cheapest(best.cost[part], best.point[part])
            kd_cheapest.cheapest(self._terrain, prices, rows, which[part], group[part], share)

        workers.spread(search, len(which), self._chunk, 4 * self._chunk)
        return best
