"""What the neighbour lists tell without a search."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Longs
from dctree._engine.index import Cheapest, Index, Neighbors, Offers
from dctree._runtime.jit import kernel, signed, unsigned32
from dctree._runtime.workers import Workers

# Floats that are not negative compare as their bits do, and integers compare with no branch.
INFINITY = int(np.float64(np.inf).view(np.int64))


def price(near: Neighbors, floor: Floats, rank: Ints, own: bool, workers: Workers) -> Offers:
    """Turn the distances of ``near`` into costs, in place, and find each query's cheapest.

    With ``own``, the queries are the points themselves, and none may choose itself.
    """
    n, listed = near.point.shape
    if listed == 1:  # a scan lists no more, and compiles nothing
        point, radius = near.point[:, 0], near.distance[:, 0].copy()
        near.distance[:, 0] = np.inf if own else np.maximum(radius, floor[point])
        best = Cheapest(near.distance[:, 0], point)
        return Offers(near.distance.view(np.int64), near.point, radius, best)
    best = Cheapest(np.empty(n), np.empty(n, np.int32))
    offers = Offers(near.distance.view(np.int64), near.point, np.empty(n), best)
    bits = _Bits(floor.view(np.int64), offers.radius.view(np.int64), best.cost.view(np.int64))
    workers.spread(lambda at: _price(offers, bits, rank, own, at.start, at.stop), n, 2**13, 2**16)
    return offers


class _Bits(NamedTuple):
    floor: Longs
    radius: Longs
    best: Longs


@kernel
def _price(offers: Offers, bits: _Bits, rank: Ints, own: bool, first: int, last: int) -> None:
    listed = offers.point.shape[1]
    for query in range(first, last):
        costs, points = offers.cost[query], offers.point[query]
        bits.radius[query] = costs[listed - 1]
        least, choice = INFINITY, 2**63 - 1
        for place in range(listed):
            point = unsigned32(points[place])
            cost = max(costs[place], bits.floor[point])
            costs[place] = cost = INFINITY if own & (point == query) else cost
            least = min(least, cost)
        for place in range(listed):  # the lowest rank among the cheapest
            point = unsigned32(points[place])
            choice = min(
                choice, signed(costs[place] != least) << 62 | signed(rank[point]) << 31 | point
            )
        bits.best[query], offers.best.point[query] = least, choice & 2**31 - 1


def confirm(
    offers: Offers, index: Index, queries: Floats, floor: Floats, limit: Floats, workers: Workers
) -> Cheapest:
    """Search wherever an unlisted point may be as cheap as the best listed, and below ``limit``."""
    unsure = np.flatnonzero((offers.radius < limit) & (offers.radius <= offers.best.cost))
    if not len(unsure):
        return offers.best
    if len(unsure) == len(queries):
        return index.cheapest(queries, floor, workers)
    best = Cheapest(offers.best.cost.copy(), offers.best.point.copy())
    best.cost[unsure], best.point[unsure] = index.cheapest(queries[unsure], floor, workers)
    return best
