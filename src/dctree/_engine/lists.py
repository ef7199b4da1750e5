"""What the neighbour lists tell without a search."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Longs
from dctree._engine.embedded import Coordinates, some
from dctree._engine.index import Candidates, Cheapest, Index, Neighbors
from dctree._runtime.jit import kernel, signed, unsigned32
from dctree._runtime.workers import Workers

# Floats that are not negative compare as their bits do, and integers compare with no branch.
INFINITY = int(np.float64(np.inf).view(np.int64))


def to_candidates(
    near: Neighbors, core: Floats, rank: Ints, own: bool, workers: Workers
) -> Candidates:
    """Turn the distances of ``near`` into costs, in place, and find each query's cheapest.

    With ``own``, the queries are the points themselves, and none may choose itself.
    """
    n, listed = near.point.shape
    if listed == 1:  # a scan lists no more, and compiles nothing
        point, radius = near.point[:, 0], near.distance[:, 0].copy()
        near.distance[:, 0] = np.inf if own else np.maximum(radius, core[point])
        best = Cheapest(near.distance[:, 0], point)
        return Candidates(near.distance.view(np.int64), near.point, radius, best)
    best = Cheapest(np.empty(n), np.empty(n, np.int32))
    candidates = Candidates(near.distance.view(np.int64), near.point, np.empty(n), best)
    bits = _Bits(core.view(np.int64), candidates.radius.view(np.int64), best.cost.view(np.int64))
    workers.spread(
        lambda at: _to_costs(candidates, bits, rank, own, at.start, at.stop), n, 2**13, 2**16
    )
    return candidates


class _Bits(NamedTuple):
    core: Longs
    radius: Longs
    best: Longs


@kernel
def _to_costs(
    candidates: Candidates, bits: _Bits, rank: Ints, own: bool, first: int, last: int
) -> None:
    """Do ``to_candidates`` for the queries from ``first`` to ``last``, on the bits of floats."""
    listed = candidates.point.shape[1]
    for query in range(first, last):
        costs, points = candidates.cost[query], candidates.point[query]
        bits.radius[query] = costs[listed - 1]
        least, choice = INFINITY, 2**63 - 1
        for place in range(listed):
            point = unsigned32(points[place])
            cost = max(costs[place], bits.core[point])
            costs[place] = cost = INFINITY if own & (point == query) else cost
            least = min(least, cost)
        for place in range(listed):  # the lowest rank among the cheapest
            point = unsigned32(points[place])
            choice = min(
                choice, signed(costs[place] != least) << 62 | signed(rank[point]) << 31 | point
            )
        bits.best[query], candidates.best.point[query] = least, choice & 2**31 - 1


def confirm(
    candidates: Candidates,
    index: Index,
    queries: Coordinates,
    core: Floats,
    limit: Floats,
    workers: Workers,
) -> Cheapest:
    """Search wherever an unlisted point may be as cheap as the best listed, and below ``limit``."""
    unsure = np.flatnonzero(
        (candidates.radius < limit) & (candidates.radius <= candidates.best.cost)
    )
    if not len(unsure):
        return candidates.best
    if len(unsure) == len(queries):
        return index.cheapest(queries, core, workers)
    best = Cheapest(candidates.best.cost.copy(), candidates.best.point.copy())
    best.cost[unsure], best.point[unsure] = index.cheapest(some(queries, unsure), core, workers)
    return best
