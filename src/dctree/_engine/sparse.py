"""A graph of given distances in place of coordinates. An absent edge is infinitely long."""

from typing import Any, NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Ints, Mask, inverse
from dctree._engine.boruvka import Forest
from dctree._engine.cloud import Cloud, Density
from dctree._engine.graph import Graph
from dctree._engine.index import (
    Candidates,
    Cheapest,
    Edges,
    Lengths,
    Nearest,
    Neighbors,
    cores_of,
    settle,
)
from dctree._engine.links import Links
from dctree._engine.space import Space
from dctree._runtime.jit import linear
from dctree._runtime.workers import SERIAL, Workers

_FAR = float(np.finfo(float).max)  # an infinite cost, which for Boruvka's algorithm is no edge
_SHORT = 0.1  # the share of the rows whose neighbour lists may end early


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

    def __init__(self, links: Links, density: Density, workers: Workers) -> None:
        rows = np.empty((links.size, 1))
        super().__init__(rows, LinkSpace(links), density, workers)
        self._links, self._rank = links, inverse(self.order)

    def connect(self, workers: Workers) -> Graph:
        links, rank = self._links, self._rank
        weight = None if self.weights is None else self.weights.take(rank)
        workers.limit_threads(len(links.other))
        workers.stage = "neighbours"

        def search(rows: Indices, count: int) -> Floats:
            found = np.empty(len(rows))

            def some(at: slice) -> None:
                near = _nearest(links, rank, rows[at], count, SERIAL)
                weights = np.ones(near.point.shape) if weight is None else weight.take(near.point)
                found[at] = cores_of(near.distance, weights, self.min_points)

            workers.chunks(some, len(rows), 2**16 // count)
            return found

        def search_on(rows: Indices, count: int) -> Floats:
            """Only rows with more edges than were listed can gain, so memory stays linear."""
            found, is_open = np.full(len(rows), np.inf), degrees[rows] >= count // 2
            found[is_open] = search(rows[is_open], count)
            return found

        every, degrees = np.arange(links.size), np.diff(links.bounds)
        core = search(every, count := min(self._count(self.min_points), int(degrees.mean()) + 2))
        settle(core, search_on, count, int(degrees.max()) + 1)
        if np.isinf(core).all():
            raise ValueError(
                f"min_points is {self.min_points}, but no row has that many within reach, itself "
                "counted. Lower it, or give the graph more edges."
            )
        workers.stage = "spanning tree"
        costs = _Costs(links, np.minimum(core, _FAR), rank, self.alpha)
        own = every.astype(np.int32)
        best = _cheapest(costs, own, own, workers)
        is_sooner = best.cost < costs.core
        border, anchor = np.where(is_sooner, best.cost, core), np.where(is_sooner, best.point, own)
        a, b, weights = _spanning_tree(costs, best, workers)
        core, order = core.take(self.order), self.order
        edges = Edges(rank.take(a), rank.take(b), np.where(weights < _FAR, weights, np.inf))
        return Graph(core, core, border.take(order), rank.take(anchor.take(order)), edges)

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
        found = self._paths(self.order[among], return_predecessors=True)[-1][self.order[ranks]]
        return np.where(found < 0, ranks, self._rank.take(found, mode="clip")).astype(np.int32)

    def paths_from(self, sets: list[Ints], limits: Floats) -> Floats:
        """Return the length (sets, ranks) of the shortest path from each set, up to its limit."""
        lengths = (
            self._paths(self.order[it], limit=most) for it, most in zip(sets, limits, strict=True)
        )
        return np.array([it[self.order] for it in lengths])

    def _paths(self, sources: Ints, **options: Any) -> Any:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        (bounds, other, length), n = self._links, self._links.size
        graph = csr_array((length, other, bounds.astype(np.int32)), (n, n))
        return dijkstra(graph, indices=sources, min_only=True, **options)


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


class _Costs(NamedTuple):
    """What the cost of a row to its neighbour, max(core, length / alpha), is made of."""

    links: Links
    core: Floats
    rank: Ints
    alpha: float


def _spanning_tree(costs: _Costs, best: Cheapest, workers: Workers) -> Edges:
    """Run Boruvka's algorithm from each row's ``best`` edge."""
    listed = best.point[:, None].copy(), Lengths(best.cost[:, None].copy())
    forest = Forest(costs.core, Candidates(*listed, best.cost.copy(), best), workers)
    component = forest.points.component
    while len(forest) > 1:
        if not forest.join_settled():
            forest.join(
                forest.all_but_largest(), lambda rows, _: _cheapest(costs, rows, component, workers)
            )
    return forest.edges


def _cheapest(costs: _Costs, rows: Ints, component: Ints, workers: Workers) -> Cheapest:
    """Find each row's cheapest neighbour in another component, or else any such row, far away."""
    elsewhere = np.int32(np.argmax(component != component[0]))
    point = (component.take(rows) == component[0]) * elsewhere
    best = Cheapest(np.full(len(rows), _FAR), point)
    workers.chunks(
        lambda at: _lower(costs, rows, component, best, at.start, at.stop), len(rows), 2**14
    )
    return best


@linear
def _lower(
    costs: _Costs, rows: Ints, component: Ints, best: Cheapest, first: int, last: int
) -> None:
    """Lower ``best`` for some of ``rows``. A tie goes to the lowest rank."""
    links, core, rank, alpha = costs
    for at in range(first, last):
        row, least, choice = rows[at], best.cost[at], best.point[at]
        for edge in range(links.bounds[row], links.bounds[row + 1]):
            other, length = links.other[edge], links.length[edge] / alpha
            if length <= least and component[other] != component[row]:
                cost = max(core[other], length)
                if cost < least or (cost == least and rank[other] < rank[choice]):
                    least, choice = cost, other
        best.cost[at], best.point[at] = least, choice
