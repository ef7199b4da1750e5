"""A spanning tree that starts from the neighbour lists, and improves until no pair can.

A pair can improve a tree only if it costs no more than the dc-distance of its ends in that tree.
"""

import threading

import numpy as np
from pandas import factorize

from dctree._arrays import Floats, inverse
from dctree._engine.boruvka import kruskal
from dctree._engine.index import Candidates, Edges
from dctree._engine.pairs.cells import Cells
from dctree._engine.pairs.formula import measured
from dctree._engine.pairs.search import Placed
from dctree._engine.pairs.shards import OwnSweep
from dctree._engine.pairs.tiles import Side
from dctree._hierarchy.build import build
from dctree._hierarchy.distances import Distances, gaps
from dctree._runtime.workers import SERIAL, Workers

_HELD = 4  # new edges for each point, past which they are cut down to a forest


class Spanning:
    """The best tree so far. Infinite edges join what nothing else does yet."""

    def __init__(self, sweep: OwnSweep, points: Placed, core: Floats, listed: Candidates) -> None:
        self._sweep, self._points, self._core = sweep, points, core
        self._floor = np.maximum(core, listed.radius)  # no unlisted pair of a point costs less
        self._cells = Cells.of(np.argsort(self._floor, kind="stable"), points.homes[:, :1])
        own = np.arange(len(core), dtype=np.int32)
        self.edges = Edges(own[:-1], own[1:], np.full(len(core) - 1, np.inf))
        for start in range(0, listed.point.shape[1], _HELD):
            point = listed.point[:, (some := slice(start, start + _HELD))]
            distance = listed.lengths.stored[:, some].ravel()
            pairs = Edges(np.repeat(own, point.shape[1]), point.ravel(), distance)
            self._take_in([self._improving(pairs) if start else self._costed(pairs)])
        # A *part* is a run of slots that the lists join tightly.
        floors = self._floor[inverse(self._slot)]
        is_apart = self._distances.gaps > np.minimum(floors[1:], floors[:-1])
        self._part = np.append(0, np.cumsum(is_apart))[self._slot]

    def improve(self, rounds: range, is_thorough: bool, workers: Workers) -> None:
        """Try the pairs of some rounds. Unless thorough, just the nearest between two parts."""
        (coordinates, sketch, homes), cells = self._points, self._cells
        # A dc-distance is at most the largest of those on a way through one point of each cell.
        # That of the lowest slot lies in the largest branch, so the way is seldom a detour.
        hubs = np.minimum.reduceat(slots := self._slot[cells.member], cells.bounds[:-1])
        limit = self._distances.between(np.repeat(hubs, np.diff(cells.bounds)), slots)
        side = Side(sketch, cells, self._floor, limit[inverse(cells.member)])

        limits = self._distances.matrix(hubs, hubs, SERIAL)
        found, held, lock = list[Edges](), 0, threading.Lock()

        def take(pairs: Edges) -> None:
            nonlocal held
            pairs = self._improving(pairs if is_thorough else self._nearest_of_parts(pairs))
            distance = measured(coordinates, pairs.a, coordinates, pairs.b)
            if len((pairs := self._improving(pairs._replace(weight=distance))).a):
                with lock:
                    found.append(pairs)
                    if (held := held + len(pairs.a)) > _HELD * len(homes):
                        found[:], held = [kruskal(Edges.chained(found), len(homes))], 0

        self._sweep.run(side, rounds, take, workers, limits)
        if found:
            self._take_in(found)

    def _take_in(self, found: list[Edges]) -> None:
        self.edges = kruskal(Edges.chained([self.edges, *found]), len(self._core))
        tree, points = build(*self.edges, self._core)
        self._distances, self._slot = Distances(gaps(tree)), inverse(points)

    def _costed(self, pairs: Edges) -> Edges:
        a, b, distance = pairs
        return Edges(a, b, np.maximum(distance, np.maximum(self._core[a], self._core[b])))

    def _improving(self, pairs: Edges) -> Edges:
        """Turn distances into costs, and keep the pairs that are cheap enough."""
        edges = self._costed(pairs)
        return edges.take(
            edges.weight <= self._distances.between(self._slot[pairs.a], self._slot[pairs.b])
        )

    def _nearest_of_parts(self, pairs: Edges) -> Edges:
        ends, keys = factorize(self._part[pairs.a] << 32 | self._part[pairs.b])
        np.minimum.at(least := np.full(len(keys), np.inf), ends, pairs.weight)
        return pairs.take(pairs.weight == least[ends])
