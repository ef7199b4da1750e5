"""Boruvka's algorithm, seeded from the neighbour lists.

Each round joins components by their cheapest edges. A point keeps its best known edge while that
edge leaves its component, and a bound below which no unknown edge can lie. Only points whose bound
is below their component's best edge search, and the largest component need not.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Mask
from dctree._engine.index import GIVEN_UP, Candidates, Cheapest, Edges
from dctree._engine.lists import cost_of
from dctree._runtime.jit import WIDTH, kernel, unsigned, unsigned32
from dctree._runtime.sorting import argsort, sort_keys
from dctree._runtime.union_find import find
from dctree._runtime.workers import SERIAL, Workers

# Takes points and a limit for each. Gives the cheapest point of another component. Where that is
# not below the limit, it may give -1 instead, with a cost that no such point is below.
Search = Callable[[Ints, Floats], Cheapest]

_PILOT_STRIDE = 16  # one packet in this many searches first, to tighten the limits of the others
_FEW_PILOTS = 16
_CHUNK = 2**16  # points at a time, in a quick pass


class Points(NamedTuple):
    """What is known of the edges that leave each point's component from it. All are (n,)."""

    component: Ints
    target: Ints  # the far end of the best known edge, or -1
    cost: Floats  # of that edge
    bound: Floats  # no unknown edge is cheaper


class Components(NamedTuple):
    """The same for whole components, which are numbered from 0."""

    best: Edges  # the cheapest known edge out of each component
    bound: Floats  # no point of the component has a lower one
    size: Ints


class Forest:
    """A minimum spanning tree in the making. It works in the arrays of its candidates."""

    def __init__(self, core: Floats, candidates: Candidates, workers: Workers) -> None:
        n, (cost, target), bound = len(core), candidates.best, candidates.radius
        self._core, self._candidates, self._workers = core, candidates, workers.for_passes(n)
        self.edges = Edges(np.empty(n - 1, np.int32), np.empty(n - 1, np.int32), np.empty(n - 1))
        self._workers.each(lambda it: np.maximum(core, it, out=it), [cost, bound])
        own = np.arange(n, dtype=np.int32)
        self.points = Points(own, target, cost, bound)
        self.components = Components(Edges(own, target, cost), bound, np.ones(n, np.int32))

    def __len__(self) -> int:
        return len(self.components.size)

    def join_settled(self) -> bool:
        """Run a round that needs no search, if that would be worth its while."""
        settled = self.components.best.weight <= self.components.bound
        if worthwhile := 2 * np.count_nonzero(settled) >= len(self):
            self._join(settled)
        return bool(worthwhile)

    def all_but_largest(self) -> Mask:
        return np.asarray(np.arange(len(self)) != self.components.size.argmax())

    def _unresolved(self, chosen: Mask) -> Ints:
        """Return the points that must search before the ``chosen`` components can join."""
        limit = np.where(chosen, self.components.best.weight, 0.0)
        component, bound = self.points.component, self.points.bound

        def some(first: int) -> Ints:
            at = slice(first, first + _CHUNK)
            is_open = bound[at] < limit.take(component[at], mode="clip")
            return (np.flatnonzero(is_open) + first).astype(np.int32)

        return np.concatenate(self._workers.map(some, range(0, len(bound), _CHUNK)))

    def join(self, chosen: Mask, search: Search) -> None:
        """Run a round in which the ``chosen`` components search. One that gives up is unmarked."""
        best = self.components.best
        for batch in _pilots_first(self._unresolved(chosen)):
            found = search(batch, best.weight.take(self.points.component.take(batch)))
            _record(self.points, best, self._core, batch, found)
            chosen[self.points.component[batch[found.point == GIVEN_UP]]] = False
        self._join(chosen)

    def _join(self, chosen: Mask) -> None:
        points, before, n = self.points, self.components, len(self._core)
        link = np.full(len(self), -1, np.int32)
        size = _link(before.best, chosen, points.component, link, self.edges, n - len(self))
        after = Components(Edges.blank(size), np.full(size, np.inf), np.zeros(size, np.int32))
        self.components = after
        if size == 1:
            return

        def renumber(at: slice) -> None:
            points.component[at] = link.take(points.component[at], mode="clip")

        def renew(at: slice) -> None:
            _renew(points, self._core, self._candidates, at.start, at.stop)

        def add_up() -> None:
            np.minimum.at(after.bound, link, before.bound)
            np.add.at(after.size, link, before.size)

        self._workers.chunks(renumber, n, _CHUNK)
        self._workers.spread(renew, n, 2**14, 2**17)
        self._workers.both(add_up, partial(_gather, points, after.best))


def _pilots_first(points: Ints) -> Iterator[Ints]:
    """Yield ever more of the packets of ``points``. Each batch tightens the limits of the next."""
    whole = len(points) // (group := WIDTH * _PILOT_STRIDE) * group
    if whole < _FEW_PILOTS * group:
        yield from filter(len, [points])
    else:
        groups = points[:whole].reshape(-1, group)
        yield from _pilots_first(groups[:, :WIDTH].ravel())
        yield np.append(groups[:, WIDTH:], points[whole:])


def kruskal(edges: Edges, n: int) -> Edges:
    """Return the minimum spanning forest of ``n`` points. Their numbers settle ties."""
    a, b = np.minimum(edges.a, edges.b), np.maximum(edges.a, edges.b)
    order = argsort(a.astype(np.int64) * n + b, SERIAL)[0]
    order = order[argsort(sort_keys(edges.weight[order]), SERIAL)[0]]
    rising, every = Edges(a, b, edges.weight).take(order), np.ones(len(order), bool)
    forest, link = Edges.blank(n - 1), np.full(n, -1, np.int32)
    parts = _link(rising, every, np.arange(n, dtype=np.int32), link, forest, 0)
    return forest.take(slice(n - parts))


@kernel
def _record(points: Points, best: Edges, core: Floats, batch: Ints, found: Cheapest) -> None:
    """Take in what the points of ``batch`` found. Bounds only rise, and ``best`` only falls."""
    for query in range(len(batch)):
        point, target = unsigned32(batch[query]), found.point[query]
        cost, component = max(found.cost[query], core[point]), unsigned32(points.component[point])
        points.bound[point] = max(points.bound[point], cost)
        if target >= 0:
            if cost < best.weight[component]:
                best.a[component], best.b[component], best.weight[component] = point, target, cost
            points.target[point], points.cost[point] = target, cost


@kernel
def _link(
    outgoing: Edges, chosen: Mask, component: Ints, link: Ints, edges: Edges, edge: int
) -> int:
    """Add the chosen edges that close no cycle. Leave each component's new number in ``link``.

    ``link`` (components,) comes in as -1, and ``edges`` is filled from ``edge`` on. The components'
    cheapest edges close a cycle only where all on it weigh the same, so any can go.
    """
    for at in range(len(chosen)):
        if chosen[at]:
            source, target = unsigned32(outgoing.a[at]), unsigned32(outgoing.b[at])
            a, b = find(link, component[source]), find(link, component[target])
            if a != b:
                link[max(a, b)] = min(a, b)
                edges.a[edge], edges.b[edge] = source, target
                edges.weight[edge] = outgoing.weight[at]
                edge += 1
    total = 0
    for at in range(len(link)):  # A link points to a lower component, which has its number already.
        root = link[at] < 0
        link[at] = total if root else link[link[at]]
        total += root
    return total


@kernel
def _renew(points: Points, core: Floats, listed: Candidates, first: int, last: int) -> None:
    """Replace each edge that no longer leaves its component with the best listed one that does.

    Only the points from ``first`` to ``last`` change.
    """
    for point in range(unsigned(first), unsigned(last)):
        component, target = points.component[point], points.target[point]
        if target < 0 or points.component[unsigned32(target)] != component:
            continue
        best, target = np.inf, np.int32(-1)
        for place in range(listed.point.shape[1]):
            other = listed.point[point, place]
            if points.component[unsigned32(other)] != component:
                cost = cost_of(listed, core, point, place)
                target, best = other if cost < best else target, min(best, cost)
        points.target[point], points.cost[point] = target, max(best, core[point])


@kernel
def _gather(points: Points, best: Edges) -> None:
    """Lower each component's ``best`` edge to the cheapest that its points know."""
    for point in range(len(points.component)):
        component, cost = unsigned32(points.component[point]), points.cost[point]
        if cost < best.weight[component]:
            best.a[component], best.b[component] = point, points.target[point]
            best.weight[component] = cost
