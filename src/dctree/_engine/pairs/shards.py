"""The far rounds of a sweep on a cluster. A task takes two *shards* of the points."""

import math
import operator
from collections.abc import Callable
from contextlib import closing
from itertools import chain, combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Longs, inverse
from dctree._engine.index import Edges
from dctree._engine.pairs.cells import Cells
from dctree._engine.pairs.frame import Sketch
from dctree._engine.pairs.sweep import Sweep
from dctree._engine.pairs.tiles import Side
from dctree._runtime import cluster
from dctree._runtime.workers import SERIAL, Workers

_NEAR_ROUNDS = 3  # stay with the client: they are little work, and set the limits of the others
_MOST_COORDINATES = 2**23  # in a shard, about
_TASKS_PER_THREAD = 12
_MOST_PAIRS = 2**22  # in a task's result


class _Part(NamedTuple):
    """The share of a side that lies in one shard, less the sketch."""

    cells: Cells
    floor: Floats
    limit: Floats


class _Flood(Exception):
    """More pairs than are worth sending, as where very many distances tie."""


class OwnSweep:
    """Sweeps an index's points with themselves: on the workers' cluster, if they have one."""

    def __init__(self, sweep: Sweep, home: Ints) -> None:
        self.sweep, self._home = sweep, home
        self._points: list[Ints] = []  # of each shard
        self._futures: list[Any] = []  # the sweep, and then the sketch of each shard

    def run(
        self,
        side: Side,
        rounds: range,
        take: Callable[[Edges], None],
        workers: Workers,
        limits: Floats | None = None,
    ) -> None:
        """Do as ``Sweep.run`` does."""
        if workers.client is None or len(rounds) <= _NEAR_ROUNDS:
            self.sweep.run(side, side, rounds, take, workers, limits)
            return
        if not self._futures:
            self._send(side.sketch, workers)
        self.sweep.run(side, side, rounds[:_NEAR_ROUNDS], take, workers, limits)
        cells, parents = zip(*(_cells_among(side.cells, it) for it in self._points), strict=True)
        sweep, *sketches = self._futures

        def task(pair: tuple[int, ...]) -> _Task:
            shards = {at: self._points[at] for at in pair}
            parts = [_Part(cells[at], side.floor[it], side.limit[it]) for at, it in shards.items()]
            among = None if limits is None else limits[np.ix_(*(parents[at] for at in pair))]
            return _Task(parts, rounds[_NEAR_ROUNDS:], among)

        def arguments(pair: tuple[int, ...]) -> list[Any]:
            return [task(pair).collected, sweep, *(sketches[at] for at in pair)]

        # The smaller tasks, of a shard with itself, go last.
        pairs = [*combinations_with_replacement(range(len(cells)), 2)]
        pairs.sort(key=lambda pair: pair[0] == pair[1])
        with closing(cluster.results(operator.call, pairs, arguments, workers)) as results:
            for pair, found in results:
                a, b = (self._points[at] for at in pair)

                def take_own(edges: Edges, a: Ints = a, b: Ints = b) -> None:
                    take(Edges(a[edges.a], b[edges.b], edges.weight))

                if found is None:
                    own = [side.sketch.take(it) for it in (a, b)]
                    task(pair).run(self.sweep, own, take_own, workers)
                else:
                    take_own(found)

    def _send(self, sketch: Sketch, workers: Workers) -> None:
        """Put the points on the cluster until the job ends, those of one home together."""
        tasks = _TASKS_PER_THREAD * sum(workers.client.nthreads().values())
        count = max(math.isqrt(2 * tasks), sketch.rows.size // _MOST_COORDINATES) + 1
        order = np.argsort(self._home, kind="stable").astype(np.int32)
        self._points = np.array_split(order, min(max(count, 4), len(order)))
        values = chain([self.sweep], map(sketch.take, self._points))
        workers.cleanup.callback(setattr, self, "_futures", [])
        self._futures = workers.cleanup.enter_context(cluster.placed(values, workers))


class _Task(NamedTuple):
    parts: list[_Part]  # one, if a shard meets itself
    rounds: range
    limits: Floats | None

    def run(
        self, sweep: Sweep, sketches: list[Sketch], take: Callable[[Edges], None], workers: Workers
    ) -> None:
        sides = [Side(sketch, *part) for sketch, part in zip(sketches, self.parts, strict=False)]
        sweep.run(sides[0], sides[-1], self.rounds, take, workers, self.limits)

    def collected(self, sweep: Sweep, *sketches: Sketch) -> Edges | None:
        """Return the pairs that may be wanted, or nothing if they are too many."""
        found = [Edges.blank(0)]

        def take(edges: Edges) -> None:
            found.append(edges.take(np.arange(len(edges.a))))
            if sum(len(it.a) for it in found) > _MOST_PAIRS:
                raise _Flood

        try:
            self.run(sweep, list(sketches), take, SERIAL)
        except _Flood:
            return None
        return Edges.chained(found)


def _cells_among(cells: Cells, points: Ints) -> tuple[Cells, Longs]:
    """Return the cells of some ``points`` alone, numbered afresh, and the cell that each was."""
    member = inverse(points, len(cells.member))[cells.member]
    parent = np.repeat(np.arange(len(cells.home)), np.diff(cells.bounds))[member >= 0]
    parents, starts = np.unique(parent, return_index=True)
    return Cells(member[member >= 0], np.append(starts, len(points)), cells.home[parents]), parents
