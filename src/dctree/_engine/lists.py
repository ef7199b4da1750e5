"""What the neighbour lists tell without a search."""

import numpy as np

from dctree._arrays import Floats, Ints
from dctree._engine.embedded import Coordinates, some
from dctree._engine.index import Candidates, Cheapest, Index, Lengths, Neighbors
from dctree._engine.space import Norm
from dctree._runtime.jit import helper, kernel, signed, unsigned, unsigned32
from dctree._runtime.workers import Workers

_SQUARES, _LARGEST = int(Norm.sqeuclidean), int(Norm.chebyshev)


def to_candidates(
    near: Neighbors, lengths: Lengths, core: Floats, rank: Ints, own: bool, workers: Workers
) -> Candidates:
    """Find the cheapest point in each list of ``near``.

    With ``own``, the queries are the points themselves, and none may choose itself.
    """
    (n, listed), radius = near.point.shape, np.ascontiguousarray(near.distance[:, -1])
    if listed == 1:  # a scan lists no more, and compiles nothing
        point = near.point[:, 0].copy()
        cost = np.full(n, np.inf) if own else np.maximum(radius, core[point])
        return Candidates(near.point, lengths, radius, Cheapest(cost, point))
    found = Candidates(near.point, lengths, radius, Cheapest(np.empty(n), np.empty(n, np.int32)))
    workers.spread(lambda at: _choose(found, core, rank, own, at.start, at.stop), n, 2**13, 2**16)
    return found


@kernel
def _choose(listed: Candidates, core: Floats, rank: Ints, own: bool, first: int, last: int) -> None:
    """Fill ``listed.best`` from ``first`` to ``last``. A tie goes to the lowest rank."""
    for query in range(unsigned(first), unsigned(last)):
        least, choice = np.inf, 2**63 - 1  # a rank and then its point, chosen with no branch
        for place in range(listed.point.shape[1]):
            point = unsigned32(listed.point[query, place])
            if own and point == query:
                continue
            cost = cost_of(listed, core, query, place)
            offer = signed(cost > least) << 62 | signed(rank[point]) << 31 | point
            least, choice = min(least, cost), min(choice | signed(cost < least) << 62, offer)
        listed.best.cost[query], listed.best.point[query] = least, choice & 2**31 - 1


@helper
def cost_of(listed: Candidates, core: Floats, query: int, place: int) -> float:
    """Return the cost of one entry of a list."""
    point, (stored, norm, points) = unsigned32(listed.point[query, place]), listed.lengths
    length = stored[query, place] if len(stored) else between(norm, points, query, point)
    return max(length, core[point])


@helper
def between(norm: int, points: Floats, a: int, b: int) -> float:
    """Return the reduced distance of two points, by the steps of ``space.formula``."""
    total = 0.0
    for column in range(points.shape[1]):
        size = abs(points[a, column] - points[b, column])
        if norm == _SQUARES:
            total += size * size
        else:
            total = max(total, size) if norm == _LARGEST else total + size
    return total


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
