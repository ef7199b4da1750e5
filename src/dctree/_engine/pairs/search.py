"""The cheapest points to some queries: listed by their sketches, and then measured."""

import threading
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Ints
from dctree._engine.embedded import Coordinates
from dctree._engine.index import RANK_BITS, Edges
from dctree._engine.pairs.cells import ROUNDS, Cells
from dctree._engine.pairs.formula import measured
from dctree._engine.pairs.frame import Sketch
from dctree._engine.pairs.lists import Lists, insert, sort
from dctree._engine.pairs.shards import OwnSweep
from dctree._engine.pairs.tiles import Side
from dctree._runtime.blas import one_blas_thread
from dctree._runtime.workers import Workers

_DOUBTFUL = 2  # more points are listed than wanted, since sketches may have the last out of order
_MEASURED = 2**13  # pairs at a time
_GENEROUS = 2**-8  # a guess is raised by this share


class Placed(NamedTuple):
    """Points or queries."""

    coordinates: Coordinates
    sketch: Sketch
    homes: Ints  # (n, probes) the nearest centres


class Search(NamedTuple):
    """Unless it ``is_exact``, a query meets only the cells of its homes."""

    own: OwnSweep
    points: Placed
    core: Floats
    queries: Placed  # if these are the points, their cores are 0
    is_exact: bool
    workers: Workers
    as_keys: bool = False  # round costs up, to the bits that a key keeps

    def lists(self, k: int) -> Lists:
        """Find the ``k`` cheapest points to each query."""
        n, longer = len(self.queries.homes), k + _DOUBTFUL
        cells = Cells.of(np.arange(n), self.queries.homes[:, :1])
        rough = Lists.below(self._guesses(cells, longer), longer)
        self._fill(rough, np.arange(n), is_rough=True)
        lists = Lists.below(np.full(n, np.inf), k)

        def measure(chunk: slice) -> None:
            a, b = np.repeat(cells.member[chunk], longer), rough.point[cells.member[chunk]].ravel()
            insert(lists, self._costed(Edges(a, b, np.empty(len(a))).take(b < len(self.core))))

        self.workers.chunks(measure, n, _MEASURED // longer)
        # No point that was met and not listed costs less than the rough limit.
        if len(doubtful := np.flatnonzero((rough.limit <= lists.limit) & (rough.limit < np.inf))):
            self._fill(lists, doubtful, is_rough=False)
        self.workers.chunks(lambda at: sort(lists, at.start, at.stop), n, 2**16 // k)
        return lists

    def _cells(self) -> Cells:
        return Cells.of(np.flatnonzero(self.core < np.inf), self.points.homes[:, :1])

    def _guesses(self, cells: Cells, k: int) -> Floats:
        """Return a little over each query's k-th cost in its own cell, to begin with."""
        guesses, others = np.full(len(cells.member), np.inf), self._cells()
        scale = self.own.sweep.scale

        @one_blas_thread()
        def guess(cell: int) -> None:
            other = min(int(others.home.searchsorted(cells.home[cell])), len(others.home) - 1)
            queries, points = cells.members(cell), others.members(other)
            if len(points) < k or others.home[other] != cells.home[cell]:
                return
            origin, is_same = self.points.sketch.rows[points[0]], self.queries is self.points
            a = self.queries.sketch.rows[queries] - origin
            b = a if is_same and other == cell else self.points.sketch.rows[points] - origin
            own, costs = np.vecdot(a, a), a @ b.T
            costs *= -2
            costs += np.vecdot(b, b)
            costs += own[:, None]
            with np.errstate(over="ignore"):
                np.maximum(costs, (self.core[points] * scale**2).astype(np.float32), out=costs)
                costs.partition(k - 1)
                guesses[queries] = (costs[:, k - 1] + own * _GENEROUS**2) / np.float64(scale**2)

        with one_blas_thread():
            self.workers.each(guess, range(len(cells.home)))
        return np.asarray(guesses * (1 + _GENEROUS))

    def _fill(self, lists: Lists, which: Indices, is_rough: bool) -> None:
        """List points for some queries: by their costs, or if rough by lower bounds on those."""
        queries, zeros, lock = self.queries, np.zeros(len(self.core)), threading.Lock()
        is_mutual = is_rough and queries is self.points  # a pair serves both of its ends
        limit = lists.limit if is_mutual else zeros
        points = Side(self.points.sketch, self._cells(), self.core, limit)

        def side(homes: Ints) -> Side:
            return Side(queries.sketch, Cells.of(which, homes), np.zeros(len(homes)), lists.limit)

        def take(pairs: Edges) -> None:
            if not is_rough:
                pairs = self._costed(pairs)
            elif not is_mutual:
                np.maximum(pairs.weight, self.core[pairs.b], out=pairs.weight)
            with lock:
                insert(lists, pairs)
                if is_mutual:
                    insert(lists, Edges(pairs.b, pairs.a, pairs.weight))

        first, *later = np.hsplit(queries.homes, [1, 4])
        rounds = range(ROUNDS if self.is_exact else 1)
        if is_mutual:
            insert(lists, Edges(own := which.astype(np.int32), own, zeros))
            self.own.run(points, rounds, take, self.workers)
        for homes in filter(np.size, later if is_mutual else [first, *later]):
            self.own.sweep.run(side(homes), points, rounds, take, self.workers)

    def _costed(self, pairs: Edges) -> Edges:
        distance = measured(self.queries.coordinates, pairs.a, self.points.coordinates, pairs.b)
        if self.as_keys:
            distance = (distance.view(np.int64) | RANK_BITS).view(np.float64)
        return pairs._replace(weight=np.maximum(distance, self.core[pairs.b]))
