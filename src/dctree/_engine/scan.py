"""The search that compares every pair: for small tables and for metrics with no geometry."""

from collections.abc import Callable

import numpy as np

from dctree._arrays import Floats, Indices, Ints, Longs, inverse
from dctree._engine.index import Candidates, Cheapest, Edges, Neighbors, cores_of, keyed
from dctree._engine.space import Space
from dctree._runtime.workers import Workers

_BLOCK = 2**15  # distances computed at a time
_PASSES = 8  # up to this many passes for a minimum are quicker than a partition
_KEPT = 2**22  # the points' own matrix is kept up to this size


class Scan:
    """An ``Index`` in NumPy and SciPy alone: quadratic time, linear memory, nothing to compile."""

    def __init__(self, space: Space, points: Floats, weight: Floats) -> None:
        self.space, self.points, self.weight = space, points, weight
        self.rank = np.arange(len(points), dtype=np.int32)
        self._matrix: Floats | None = None

    def arrange(self, queries: Floats, workers: Workers) -> Indices:
        return np.arange(len(queries))

    def neighbors(self, queries: Floats, rows: float, count: int, workers: Workers) -> Neighbors:
        n = len(queries)
        near = Neighbors.empty(n, 1)
        is_whole = not (self.weight % 1).any()  # then the points can simply be repeated
        copies = np.repeat(self.rank, np.minimum(self.weight, rows).astype(int) if is_whole else 1)
        matrix = np.empty((n, n)) if queries is self.points and n * n <= _KEPT else None

        def search(chunk: slice) -> None:
            distances = self.space.pairwise(queries[chunk], self.points)
            if matrix is not None:
                matrix[chunk] = distances
            near.distance[chunk, 0], near.point[chunk, 0] = _least(distances)
            if len(copies) > len(self.points):
                distances = distances.take(copies, axis=1)
            if is_whole:
                near.core[chunk] = _kth(distances, int(rows))
            else:
                near.core[chunk] = _weighted_kth(
                    distances, self.weight, rows, min(count, len(self.points))
                )

        workers.chunks(search, n, _BLOCK // len(copies))
        self._matrix = matrix
        return near

    def nearest(self, queries: Floats, k: int, workers: Workers) -> Longs:
        found = np.empty((len(queries), k), np.int64)

        def search(chunk: slice) -> None:
            keys = keyed(self.space.pairwise(queries[chunk], self.points), self.rank)
            keys.partition(k - 1, axis=1)
            found[chunk] = np.sort(keys[:, :k], axis=1)

        workers.chunks(search, len(queries), _BLOCK // len(self.points))
        return found

    def cheapest(self, queries: Floats, core: Floats, workers: Workers) -> Cheapest:
        best = Cheapest(np.empty(len(queries)), np.empty(len(queries), np.int32))
        matrix = self._matrix if queries is self.points else None

        def search(chunk: slice) -> None:
            if matrix is None:
                distances = self.space.pairwise(queries[chunk], self.points)
            else:
                distances = matrix[chunk]
            best.cost[chunk], best.point[chunk] = _least(np.maximum(distances, core))

        workers.chunks(search, len(queries), _BLOCK // len(self.points))
        return best

    def spanning_tree(self, core: Floats, candidates: Candidates, workers: Workers) -> Edges:
        n = len(self.points)
        matrix, self._matrix = self._matrix, None
        if matrix is not None:
            np.maximum(np.maximum(matrix, core, out=matrix), core[:, None], out=matrix)
            joined, weight = _prim(np.full(n, np.inf), matrix.__getitem__)
            # A point hangs on the first to have joined of those that are its weight away.
            order = np.append(np.int32(0), joined)
            fits = matrix == np.append(0, weight)[inverse(order), None]
            return Edges(order[fits.take(order, axis=1).argmax(axis=1)[joined]], joined, weight)
        cost, source, steps = np.full(n, np.inf), np.zeros(n, np.int32), iter(range(n))

        def measure(point: int) -> Floats:
            workers.report(next(steps), n)
            row = self.space.pairwise(self.points[point : point + 1], self.points)[0]
            np.maximum(np.maximum(row, core, out=row), core[point], out=row)
            source[row < cost] = point
            return np.asarray(row)

        joined, weight = _prim(cost, measure)
        return Edges(source[joined], joined, weight)


def _prim(cost: Floats, costs_from: Callable[[int], Floats]) -> tuple[Ints, Floats]:
    """Grow a tree from point 0. Return the other points as they join it, and at what cost."""
    bits, point, joined, weights = cost.view(np.int64), 0, [], []
    for _ in range(len(cost) - 1):
        cost[point] = np.nan  # which np.minimum keeps, and whose bits sort last
        np.minimum(cost, costs_from(point), out=cost)
        joined.append(point := int(bits.argmin()))
        weights.append(cost[point])
    return np.array(joined, np.int32), np.array(weights)


def _kth(costs: Floats, k: int) -> Floats:
    """Return each row's k-th least value, leaving ``costs`` in disorder."""
    if k > _PASSES:
        costs.view(np.int64).partition(k - 1, axis=1)
        return costs[:, k - 1]
    for _ in range(k - 1):
        costs[np.arange(len(costs)), costs.argmin(axis=1)] = np.inf
    return _least(costs)[0]


def _weighted_kth(costs: Floats, weight: Floats, rows: float, count: int) -> Floats:
    """Return the least value that takes in the weight ``rows`` among each row's ``count`` least."""
    points = costs.argpartition(count - 1, axis=1)[:, :count]
    costs = np.take_along_axis(costs, points, 1)
    points = np.take_along_axis(points, costs.argsort(axis=1), 1)
    return cores_of(np.sort(costs, axis=1), weight[points], rows)


def _least(costs: Floats) -> tuple[Floats, Longs]:
    """Return each row's least value and its first place."""
    places = costs.argmin(axis=1)
    return costs[np.arange(len(costs)), places], places
