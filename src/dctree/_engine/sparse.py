"""A graph of given distances in place of coordinates. An absent edge is infinitely long."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Ints, Longs, Mask, Sizes, inverse
from dctree._engine.cloud import Cloud, Graph
from dctree._engine.index import Edges, Nearest, Neighbors, cores_of, settle
from dctree._engine.space import Space
from dctree._runtime.jit import linear
from dctree._runtime.sorting import argsort
from dctree._runtime.union_find import find
from dctree._runtime.workers import Workers

_SHORT = 0.1  # the share of the rows whose neighbour lists may end early


class Links(NamedTuple):
    """Compressed sparse rows. Each edge is listed from both ends, and none is a loop."""

    bounds: Longs
    other: Ints
    length: Floats

    @property
    def size(self) -> int:
        return len(self.bounds) - 1

    def sources(self) -> Ints:
        return np.repeat(np.arange(self.size, dtype=np.int32), np.diff(self.bounds))

    def among(self, kept: Mask) -> "Links":
        """Return the graph of the ``kept`` rows, numbered afresh."""
        if kept.all():
            return self
        stays = np.repeat(kept, np.diff(self.bounds)) & kept.take(self.other)
        bounds = np.append(0, np.cumsum(stays)).take(self.bounds[np.append(kept, True)])
        number = np.cumsum(kept, dtype=np.int32) - 1
        return Links(bounds, number.take(self.other[stays]), self.length[stays])

    def longest(self) -> Floats:
        """Return the length of each row's longest edge, which is infinite if it has none."""
        found, has_edges = np.full(self.size, np.inf), np.diff(self.bounds) > 0
        found[has_edges] = np.maximum.reduceat(self.length, self.bounds[:-1][has_edges])
        return found


class LinkSpace(Space):
    """A row's coordinates settle ties: its longest edge, its number of edges and its position."""

    def __init__(self, links: Links) -> None:
        self.links = links

    def embed(self, rows: Floats) -> Floats:
        links = self.links
        return np.column_stack([links.longest(), np.diff(links.bounds), np.arange(links.size)])

    def pairwise(self, a: Floats, b: Floats) -> Floats:
        found, (bounds, other, length) = np.full((len(a), self.links.size), np.inf), self.links
        for distances, row in zip(found, a[:, -1].astype(int), strict=True):
            edges = slice(bounds[row], bounds[row + 1])
            distances[other[edges]], distances[row] = length[edges], 0.0
        return found[:, b[:, -1].astype(int)]


class SparseCloud(Cloud):
    """The searches of a ``Cloud``, along edges. Inside it a row goes by its place in the graph."""

    def __init__(
        self, links: Links, min_points: int, alpha: float, weights: Sizes | None, workers: Workers
    ) -> None:
        rows = np.empty((links.size, 1))
        super().__init__(rows, LinkSpace(links), min_points, alpha, weights, workers)
        self._links, self._rank = links, inverse(self.order)

    def connect(self, workers: Workers) -> Graph:
        links, rank, weight = self._links, self._rank, self._weight.take(self._rank)
        workers.limit_threads(len(links.other))
        workers.stage = "neighbours"

        def search(rows: Indices, count: int) -> Floats:
            near = _nearest(links, rank, rows, count, workers)
            return cores_of(near.distance, weight.take(near.point), self.min_points)

        every, most = np.arange(links.size), int(np.diff(links.bounds).max()) + 1
        core = search(every, count := min(self._count(self.min_points), most))
        settle(core, search, count, most if self._is_light else 0)
        if np.isinf(core).all():
            raise ValueError(
                f"min_points is {self.min_points}, but no row has that many within reach, itself "
                "counted. Lower it, or give the graph more edges."
            )
        workers.stage = "spanning tree"
        border, anchor = core.copy(), every.astype(np.int32)
        costs = Edges.blank(len(links.other) // 2)
        _weigh(links, core, rank, self.alpha, border, anchor, costs)
        a, b, weights = _spanning_tree(costs, links.size, workers)
        core, order = core.take(self.order), self.order
        return Graph(
            core, core, border[order], rank[anchor[order]], Edges(rank[a], rank[b], weights)
        )

    def neighbors_among(self, ranks: Ints, k: int, workers: Workers) -> Nearest:
        kept = np.zeros(self._links.size, bool)
        kept[self.order[ranks]] = True
        links, rows = self._links.among(kept), (np.cumsum(kept) - 1)[self.order[ranks]]
        degrees = np.diff(links.bounds)
        usual = np.quantile(degrees[degrees > 0], _SHORT) if degrees.any() else 1
        number = inverse(rows)
        near = _nearest(links, number, rows, min(k, max(int(usual), self.min_points)) + 1, workers)
        return Nearest(near.distance.T[1:].copy(), number.take(near.point.T[1:]))

    def nearest_to_own(self, ranks: Indices, among: Mask, workers: Workers) -> Ints:
        """Go by the shortest path. A row with none is its own nearest."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        bounds, other, length = self._links
        graph = csr_array((length, other, bounds.astype(np.int32)), (len(among), len(among)))
        source = dijkstra(graph, indices=self.order[among], min_only=True, return_predecessors=True)
        found = source[-1][self.order[ranks]]
        return np.where(found < 0, ranks, self._rank.take(found, mode="clip")).astype(np.int32)


def _nearest(links: Links, rank: Ints, rows: Indices, k: int, workers: Workers) -> Neighbors:
    """List each of ``rows`` and its nearest. With too few, it fills its list from infinity."""
    near, rows = Neighbors.empty(len(rows), k), rows.astype(np.int32)

    def search(at: slice) -> None:
        near.distance[at], near.point[at] = np.inf, rows[at, None]
        near.distance[at, 0] = 0.0
        _insert_edges(links, rank, rows[at], near.distance[at], near.point[at])

    workers.chunks(search, len(rows), 2**14)
    return near


@linear
def _insert_edges(links: Links, rank: Ints, rows: Ints, distance: Floats, point: Ints) -> None:
    """Keep each list (rows, k) sorted by distance and then by rank, after its first entry."""
    k = point.shape[1]
    for at, row in enumerate(rows):
        for edge in range(links.bounds[row], links.bounds[row + 1]):
            length, other = links.length[edge], links.other[edge]
            for place in range(min(k - 1, edge - links.bounds[row] + 1), 0, -1):
                held = distance[at, place]
                if length > held or (length == held and rank[other] > rank[point[at, place]]):
                    break
                if place + 1 < k:
                    distance[at, place + 1], point[at, place + 1] = held, point[at, place]
                distance[at, place], point[at, place] = length, other


@linear
def _weigh(
    links: Links, core: Floats, rank: Ints, alpha: float, border: Floats, anchor: Ints, costs: Edges
) -> None:
    """List each edge once with its mutual reachability, and lower each row's ``border``."""
    done = 0
    for row in range(len(core)):
        for edge in range(links.bounds[row], links.bounds[row + 1]):
            other = links.other[edge]
            cost = max(core[other], links.length[edge] / alpha)
            is_tie = cost == border[row] < core[row] and rank[other] < rank[anchor[row]]
            if cost < border[row] or is_tie:
                border[row], anchor[row] = cost, other
            if row < other:
                costs.a[done], costs.b[done], costs.weight[done] = row, other, max(cost, core[row])
                done += 1


def _spanning_tree(edges: Edges, n: int, workers: Workers) -> Edges:
    """Return a minimum spanning forest, whose trees are chained by infinite edges."""
    rising = argsort(edges.weight.view(np.int64), workers)[0]
    link, is_taken = np.full(n, -1, np.int32), np.zeros(len(rising), bool)
    _kruskal(workers.take(edges.a, rising), workers.take(edges.b, rising), link, is_taken)
    roots = np.flatnonzero(link < 0).astype(np.int32)
    chain = Edges(roots[:-1], roots[1:], np.full(len(roots) - 1, np.inf))
    return Edges.chained([edges.take(rising[is_taken]), chain])


@linear
def _kruskal(a: Ints, b: Ints, link: Ints, is_taken: Mask) -> None:
    for edge in range(len(a)):
        one, two = find(link, a[edge]), find(link, b[edge])
        if one != two:
            link[max(one, two)], is_taken[edge] = min(one, two), True
