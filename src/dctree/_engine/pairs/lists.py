"""Lists of the cheapest points so far."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Ints
from dctree._engine.index import Edges
from dctree._runtime.jit import kernel


class Lists(NamedTuple):
    """They go by cost and then by point."""

    cost: Floats  # (queries, k)
    point: Ints  # the largest number where nothing is listed yet
    limit: Floats  # each list's last cost

    @staticmethod
    def below(limit: Floats, k: int) -> Lists:
        """Return empty lists that take no cost above ``limit``."""
        nobody = np.full((len(limit), k), np.iinfo(np.int32).max, np.int32)
        return Lists(np.repeat(limit[:, None], k, axis=1), nobody, limit.copy())

    def put(self, queries: Indices, lists: Lists) -> None:
        self.cost[queries], self.point[queries], self.limit[queries] = lists


@kernel
def insert(lists: Lists, pairs: Edges) -> None:
    """Put each pair's ``b`` in the list of its ``a``, if it belongs there and is new."""
    for pair in range(len(pairs.a)):
        query, point, cost = pairs.a[pair], pairs.b[pair], pairs.weight[pair]
        if cost > lists.limit[query]:
            continue
        costs, points = lists.cost[query], lists.point[query]
        place = 0
        for held in costs:
            place += held < cost
        while place < len(costs) and costs[place] == cost and points[place] < point:
            place += 1
        if place < len(costs) and points[place] != point:
            for later in range(len(costs) - 1, place, -1):
                costs[later], points[later] = costs[later - 1], points[later - 1]
            costs[place], points[place] = cost, point
            lists.limit[query] = costs[-1]
