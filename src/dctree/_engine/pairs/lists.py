"""Lists of the cheapest points so far."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Ints
from dctree._engine.index import Edges
from dctree._runtime.jit import helper, kernel


class Lists(NamedTuple):
    """They go by cost and then by point. Until ``sort``, each is a heap with the dearest first."""

    cost: Floats  # (queries, k)
    point: Ints  # the largest number where nothing is listed yet
    limit: Floats  # each list's greatest cost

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
        costs, points, is_listed = lists.cost[query], lists.point[query], False
        for place in range(len(points)):
            is_listed |= points[place] == point
        if not is_listed and _is_dearer(costs[0], points[0], cost, point):
            _replace_dearest(costs, points, len(costs), cost, point)
            lists.limit[query] = costs[0]


@kernel
def sort(lists: Lists, first: int, last: int) -> None:
    """Make the lists from ``first`` to ``last`` rise."""
    for query in range(first, last):
        costs, points = lists.cost[query], lists.point[query]
        for size in range(len(costs) - 1, 0, -1):
            cost, point = costs[size], points[size]
            costs[size], points[size] = costs[0], points[0]
            _replace_dearest(costs, points, size, cost, point)


@helper
def _replace_dearest(costs: Floats, points: Ints, size: int, cost: float, point: int) -> None:
    place = 0
    while 2 * place + 1 < size:
        left, right = 2 * place + 1, min(2 * place + 2, size - 1)
        child = left + _is_dearer(costs[right], points[right], costs[left], points[left])
        if not _is_dearer(costs[child], points[child], cost, point):
            break
        costs[place], points[place], place = costs[child], points[child], child
    costs[place], points[place] = cost, point


@helper
def _is_dearer(cost: float, point: int, other_cost: float, other: int) -> bool:
    return (cost > other_cost) | (cost == other_cost) & (point > other)
