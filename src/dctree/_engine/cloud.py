"""The engine's front door. Outside it a row goes by its rank, and distances are real ones."""

import math
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Ints, Longs, Mask, Sizes, Values, inverse
from dctree._engine import lists, paths
from dctree._engine.costs import heights
from dctree._engine.embedded import Coordinates, Embedded, some
from dctree._engine.graph import Graph, graph_of, with_copies
from dctree._engine.index import (
    RANK_BITS,
    Edges,
    Index,
    Lengths,
    Nearest,
    Neighbors,
    settle,
)
from dctree._engine.order import distinct
from dctree._engine.scan import Scan
from dctree._engine.sets import FOLDS, to_sets
from dctree._engine.space import Space
from dctree._runtime.workers import SERIAL, Workers


class Density(NamedTuple):
    """What makes rows dense."""

    min_points: int = 1
    alpha: float = 1.0
    weights: Sizes | None = None
    is_exact: bool = True  # or else a search may miss some neighbours


class Attachment(NamedTuple):
    """How new rows would join the tree."""

    twin: Ints  # a row at distance zero, or -1
    core: Floats
    border: Floats  # the least max(core[j], d(x, j) / alpha), or the twin's core distance
    anchor: Ints  # that j, or the twin


class Cloud:
    """The rows of a table as distinct weighted points in canonical order."""

    def __init__(
        self, rows: Values, space: Space, density: Density, workers: Workers = SERIAL
    ) -> None:
        self.space, (self.min_points, self.alpha, weights, self.is_exact) = space, density
        workers.limit_threads(rows.size)
        is_wide = space.norm is not None and rows.shape[1] > paths.NARROW
        every = Embedded(space, rows, np.arange(len(rows))) if is_wide else space.embed(rows)
        self.order, self._first = distinct(every, workers)
        self._is_distinct = len(self._first) == len(self.order)
        which = self.order if self._is_distinct else self.order.take(self._first)
        lean = Embedded(space, rows, which)
        self._points: Coordinates = lean if is_wide else workers.take(every[:], which)
        # An index has a copy of its own, and then these will do for the few that are asked for.
        self._lean = self._points if space.norm is None else lean
        self.weights = None if weights is None else workers.take(weights, self.order)  # by rank
        self._is_light = weights is not None and bool(weights.min() < 1)
        self._index: Index | None = None
        self._scanned_edges: Edges | None = None

    @property
    def _copies(self) -> Longs:
        return np.diff(self._first, append=len(self.order))

    @property
    def _weight(self) -> Floats:
        """The weight of each point."""
        if self.weights is None and self._is_distinct:
            return np.broadcast_to(1.0, len(self._first))
        if self.weights is None:
            return self._copies.astype(np.float64)
        sums = self.weights if self._is_distinct else np.add.reduceat(self.weights, self._first)
        return sums.astype(np.float64, copy=False)

    def connect(self, workers: Workers) -> Graph:
        """Find the core distances, the border rule's anchors and a minimum spanning tree."""
        graph = self._connect(self._indexed(workers), workers)
        if isinstance(self._index, Scan):
            self._scanned_edges = graph.edges
        return graph

    def spanning_tree(self, graph: Graph, workers: Workers) -> Edges:
        """Return the edges of ``graph``, or ones as good that depend on the rows alone."""
        if self.space.norm is None or not paths.is_small(self._points):
            return graph.edges
        # Paths settle tied edges differently, and a small table takes whichever is at hand.
        if self._scanned_edges is None:
            scan = Scan(self.space, self._points[:], self._weight)
            self._scanned_edges = self._connect(scan, workers).edges
        return self._scanned_edges

    def _connect(self, index: Index, workers: Workers) -> Graph:
        workers.stage = "neighbours"
        first = index.rank if self._is_distinct else workers.take(self._first, index.rank)
        graph = graph_of(
            index,
            self._neighbors(index, index.points, self.min_points, workers),
            first,
            self.space,
            self.alpha,
            workers,
        )
        return graph if self._is_distinct else with_copies(graph, self._first, self._copies)

    def _neighbors(
        self, index: Index, queries: Coordinates, rows: int, workers: Workers
    ) -> Neighbors:
        """Find the nearest points, and the distance that takes in a weight of ``rows``."""

        def search(short: Longs, count: int) -> Floats:
            return index.neighbors(some(queries, short), rows, count, workers).core

        near = index.neighbors(queries, rows, count := self._count(rows), workers)
        settle(near.core, search, count, len(self._first) * self._is_light)
        return near

    def _count(self, rows: int) -> int:
        """Return how many points take in a weight of ``rows``: usually, if some weigh under 1."""
        if self.weights is None or not self._is_light:
            return rows
        usual = float(np.minimum(self.weights, rows).mean())
        return min(max(math.ceil(rows / usual), rows), len(self._first))

    def arrange(self, rows: Floats, workers: Workers) -> tuple[Floats, Indices]:
        """Return the coordinates of new ``rows`` in an order that is quick to search, and that."""
        queries = self.space.embed(rows)
        order = self._indexed(workers).arrange(queries, workers)
        return workers.take(queries, order), order

    def attach(self, queries: Floats, graph: Graph, workers: Workers) -> Attachment:
        """Find where each of some arranged ``queries`` would join."""
        index = self._indexed(workers)
        first = self._first[index.rank]
        near = self._neighbors(index, queries, max(self.min_points - 1, 1), workers)
        reduced_core = graph.reduced_core[first]
        copied = near.distance[:, 0] == 0
        twin = near.point[:, 0].copy()
        # Squares that underflow can put several points at distance zero. The lowest rank wins.
        if len(tied := np.flatnonzero(near.distance[:, 1:2] == 0)):
            twin[tied] = index.cheapest(queries[tied], np.zeros(len(first)), workers).point
        candidates = lists.to_candidates(
            near, Lengths(near.distance), reduced_core, index.rank, False, workers
        )
        limit = np.where(copied, 0, np.inf)
        best = lists.confirm(candidates, index, queries, reduced_core, limit, workers)
        copies = np.flatnonzero(copied)
        best.cost[copies], best.point[copies] = reduced_core[twin[copies]], twin[copies]
        return Attachment(
            np.where(copied, first[twin], -1),
            self.space.distance(near.core) * (self.min_points > 1),
            heights(self.space, self.alpha, reduced_core, graph.core[first])(best.cost),
            first[best.point],
        )

    def first_copies(self) -> Ints:
        """Return for each rank the lowest rank of a row that is equal to it."""
        return self._first if self._is_distinct else np.repeat(self._first, self._copies)

    def coordinates(self, ranks: Ints) -> Coordinates | None:
        """Return where some rising first copies lie, if the space has directions."""
        return None if self.space.norm is None else self._among(ranks)

    def _among(self, ranks: Ints) -> Coordinates:
        is_all = len(ranks) == len(self._first)
        return self._points if is_all else self._of_ranks(ranks)

    def neighbors_among(self, ranks: Ints, k: int, workers: Workers) -> Nearest:
        """Find the ``k`` nearest others among some rising first copies, numbered as those are."""
        if len(ranks) == len(self._first):
            index = self._indexed(workers)
        else:
            points, weight = self._among(ranks), np.ones(len(ranks))
            index = paths.index_for(self.space, points, weight, self.is_exact, workers)
        keys = index.nearest(index.points, min(k + 1, len(ranks)), workers)
        return self._real(keys, index.rank, workers, skipped=1)

    def neighbors_of(self, queries: Floats, k: int, workers: Workers) -> Nearest:
        """Find the ``k`` nearest distinct rows to each of some arranged ``queries``."""
        keys = self._indexed(workers).nearest(queries, min(k, len(self._first)), workers)
        distance, point = self._real(keys, np.arange(len(keys)), workers)
        return Nearest(distance, point if self._is_distinct else self._first[point])

    def _real(self, keys: Longs, order: Indices, workers: Workers, skipped: int = 0) -> Nearest:
        """Return keys that were found in some ``order`` in their own, as real distances."""
        shape, places = (keys.shape[1] - skipped, len(keys)), inverse(order)
        found = Nearest(np.empty(shape), np.empty(shape, np.int32))

        def move(chunk: slice) -> None:
            own = keys.take(places[chunk], axis=0).T[skipped:].copy()
            found.rank[:, chunk] = own & RANK_BITS
            found.distance[:, chunk] = self.space.distance((own & ~RANK_BITS).view(np.float64))

        workers.chunks(move, len(order), 2**13)
        return found

    def nearest(self, rows: Floats, among: Mask, workers: Workers) -> Ints:
        """Return the nearest of the ranks marked in ``among`` to each of the new ``rows``."""
        return self._nearest(self.space.embed(rows), among, workers)

    def nearest_to_own(self, ranks: Indices, among: Mask, workers: Workers) -> Ints:
        """Return the nearest of the ranks marked in ``among`` to each of ``ranks``."""
        return self._nearest(self.own_points(ranks), among, workers)

    def own_points(self, ranks: Indices) -> Floats:
        """Return the coordinates of some ranks."""
        return self._of_ranks(ranks)[:]

    def _of_ranks(self, ranks: Indices) -> Coordinates:
        point = (
            ranks if self._is_distinct else np.searchsorted(self._first, ranks, side="right") - 1
        )
        return some(self._points, point)

    def to_sets(self, queries: Floats, sets: list[Ints], workers: Workers) -> Floats:
        """Return the reduced distance (sets, queries) from coordinates to the near side of sets."""
        folds = [it[fold % len(it) :: FOLDS] for it in sets for fold in range(FOLDS)]
        bounds = np.cumsum([0, *map(len, folds)])
        return to_sets(self.space, queries, self.own_points(np.concatenate(folds)), bounds, workers)

    def _nearest(self, queries: Floats, among: Mask, workers: Workers) -> Ints:
        index = self._indexed(workers)
        n = len(among)
        marked = np.where(among, np.arange(n, dtype=np.int32), n)
        if len(self._first) < n:
            marked = np.minimum.reduceat(marked, self._first)
        marked = marked[index.rank]
        order = index.arrange(queries, workers)
        reduced_core = np.where(marked < n, 0.0, np.inf)
        found = np.empty(len(queries), np.int32)
        found[order] = marked[
            index.cheapest(queries.take(order, axis=0), reduced_core, workers).point
        ]
        return found

    def _indexed(self, workers: Workers) -> Index:
        if self._index is None:
            self._index = paths.index_for(
                self.space, self._points, self._weight, self.is_exact, workers
            )
            self._points = self._lean
        return self._index
