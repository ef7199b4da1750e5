"""Boruvka's algorithm, seeded from the neighbour lists.

Each round joins parts by their cheapest edges. A point keeps its best known edge while that
edge leaves its part, and a bound below which no unknown edge can lie. Only points whose bound is
below their part's best edge search, and the largest part never does.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Longs, Mask
from dctree._engine.index import Cheapest, Edges, Offers
from dctree._engine.lists import INFINITY
from dctree._runtime.jit import kernel, signed, unsigned, unsigned32
from dctree._runtime.lanes import WIDTH
from dctree._runtime.union_find import find
from dctree._runtime.workers import Workers

# Takes points and a limit for each. Gives the cheapest point of another part. Where that is not
# below the limit, it may give -1 instead, with a cost that no such point is below.
Search = Callable[[Ints, Floats], Cheapest]

_SCOUTS = 16  # one packet in this many searches first, to tighten the limits of the others


class Points(NamedTuple):
    part: Ints
    target: Ints  # the far end of the best known edge, or -1
    cost: Floats  # of that edge
    bound: Floats


class Parts(NamedTuple):
    best: Edges  # the cheapest known edge out of each part
    bound: Floats  # no point of the part has a lower one
    size: Ints


class Forest:
    """A minimum spanning tree in the making."""

    def __init__(self, floor: Floats, offers: Offers, workers: Workers) -> None:
        n = len(floor)
        self._floor, self._offers, self._workers = floor, offers, workers
        self.edges = Edges.blank(n - 1)
        own = np.arange(n, dtype=np.int32)
        cost, bound = np.maximum(floor, offers.best.cost), np.maximum(floor, offers.radius)
        target = offers.best.point.copy()
        self.points = Points(own, target, cost, bound)
        self.parts = Parts(Edges(own.copy(), target, cost), bound, np.ones(n, np.int32))

    def __len__(self) -> int:
        return len(self.parts.size)

    def join_settled(self) -> bool:
        """Run a round that needs no search, if that would be worth its while."""
        settled = self.parts.best.weight <= self.parts.bound
        if worthwhile := 2 * np.count_nonzero(settled) >= len(self):
            self._join(self.parts.best, settled)
        return bool(worthwhile)

    def doubtful(self) -> Ints:
        """Return the points that must search before the next round."""
        limit = self.parts.best.weight.copy()
        limit[self.parts.size.argmax()] = 0.0
        found = np.empty(len(self._floor), np.int32)
        return found[: _doubtful(self.points, limit, found)]

    def join_all(self, doubtful: Ints, search: Search) -> None:
        """Run a round in which every part but the largest finds its cheapest edge."""
        scouts = np.resize(np.arange(WIDTH * _SCOUTS) < WIDTH, len(doubtful))
        for wave in filter(len, [doubtful[scouts], doubtful[~scouts]]):
            found = search(wave, self.parts.best.weight.take(self.points.part.take(wave)))
            _record(self.points, self.parts.best, self._floor, wave, found)
        self._join(self.parts.best, np.arange(len(self)) != self.parts.size.argmax())

    def finish(self, bridges: Edges) -> None:
        """Join all parts by Kruskal's algorithm, given the cheapest edge between every two."""
        rising = np.argsort(bridges.weight, kind="stable")
        self._join(bridges.take(rising), np.ones(len(rising), bool))

    def _join(self, candidates: Edges, chosen: Mask) -> None:
        points, parts, n = self.points, self.parts, len(self._floor)
        link = np.full(len(self), -1, np.int32)
        size = _link(candidates, chosen, points.part, link, self.edges, n - len(self))
        self.parts = Parts(Edges.blank(size), np.full(size, np.inf), np.zeros(size, np.int32))
        if size == 1:
            return
        np.minimum.at(self.parts.bound, link, parts.bound)
        np.add.at(self.parts.size, link, parts.size)
        points.part[:] = self._workers.take(link, points.part)
        renew = partial(_renew, points, points.cost.view(np.int64), self._floor, self._offers)
        self._workers.spread(lambda some: renew(some.start, some.stop), n, 2**14, 2**17)
        _gather(points, self.parts.best)


@kernel
def _doubtful(points: Points, limit: Floats, found: Ints) -> int:
    size = 0
    for point in range(len(points.part)):
        found[unsigned(size)] = point
        size += points.bound[point] < limit[unsigned32(points.part[point])]
    return size


@kernel
def _record(points: Points, best: Edges, floor: Floats, wave: Ints, found: Cheapest) -> None:
    for query in range(len(wave)):
        point, target = unsigned32(wave[query]), found.point[query]
        cost, part = max(found.cost[query], floor[point]), unsigned32(points.part[point])
        points.bound[point] = max(points.bound[point], cost)
        if target >= 0:
            if cost < best.weight[part]:
                best.a[part], best.b[part], best.weight[part] = point, target, cost
            points.target[point], points.cost[point] = target, cost


@kernel
def _link(candidates: Edges, chosen: Mask, part: Ints, link: Ints, edges: Edges, edge: int) -> int:
    """Add the chosen edges that close no cycle. Leave each part's new number in ``link``.

    The parts' cheapest edges close a cycle only where all on it weigh the same, so any can go.
    """
    for at in range(len(chosen)):
        if chosen[at]:
            source, target = unsigned32(candidates.a[at]), unsigned32(candidates.b[at])
            a, b = find(link, part[source]), find(link, part[target])
            if a != b:
                link[max(a, b)] = min(a, b)
                edges.a[edge], edges.b[edge] = source, target
                edges.weight[edge] = candidates.weight[at]
                edge += 1
    total = 0
    for at in range(len(link)):  # A link points to a lower part, which has its number already.
        root = link[at] < 0
        link[at] = total if root else link[link[at]]
        total += root
    return total


@kernel
def _renew(
    points: Points, bits: Longs, floor: Floats, offers: Offers, first: int, last: int
) -> None:
    """Replace each edge that no longer leaves its part with the best listed one that does."""
    for point in range(unsigned(first), unsigned(last)):
        part, target = points.part[point], points.target[point]
        if target < 0 or points.part[unsigned32(target)] != part:
            continue
        best, target = INFINITY, np.int32(-1)
        for place in range(offers.point.shape[1]):
            other = offers.point[point, place]
            inside = points.part[unsigned32(other)] == part
            cost = offers.cost[point, place] | -signed(inside) & INFINITY
            target = other if cost < best else target
            best = min(best, cost)
        points.target[point], bits[point] = target, best
        points.cost[point] = max(points.cost[point], floor[point])


@kernel
def _gather(points: Points, best: Edges) -> None:
    for point in range(len(points.part)):
        part, cost = unsigned32(points.part[point]), points.cost[point]
        if cost < best.weight[part]:
            best.a[part], best.b[part], best.weight[part] = point, points.target[point], cost
