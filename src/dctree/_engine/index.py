"""What every search structure provides, and the words that the searches share.

Every distance is a reduced one (see ``space``), and ``core`` is a reduced core distance. The
*cost* of point j to a query x is max(core[j], d(x, j)). A *component* is a set of points that the
spanning tree has joined so far.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from dctree._arrays import Floats, Indices, Ints, Longs, Mask
from dctree._runtime.workers import Workers

RANK_BITS = 2**31 - 1  # of a key
KEPT = 14  # an index may keep lists this long of its own points, to spare ``nearest`` a search
GIVEN_UP = -2  # in place of a point, from a search that took too long


class Neighbors(NamedTuple):
    """The surroundings of each query. No unlisted point is nearer than its last distance."""

    core: Floats  # (queries,) the distance within which the wanted weight lies
    distance: Floats  # (queries, listed) rising; for a k-d tree's own points just the last column
    point: Ints  # (queries, listed)

    @staticmethod
    def empty(queries: int, listed: int) -> Neighbors:
        lists = np.empty((queries, listed)), np.empty((queries, listed), np.int32)
        return Neighbors(np.empty(queries), *lists)


class Nearest(NamedTuple):
    """The k nearest points of each query, nearest first. Distances keep 22 significant bits."""

    distance: Floats  # (k, queries)
    rank: Ints  # (k, queries)


def keyed(distance: Floats, rank: Ints) -> Longs:
    """Return *keys*: distances that end in their points' ranks. So the lowest rank wins a tie."""
    return np.asarray(distance.view(np.int64) & ~RANK_BITS | rank)


def first_keys(distance: Floats, rank: Ints, k: int, search: Callable[[Longs], Longs]) -> Longs:
    """Return the ``k`` least keys, given longer lists. Where they end in a tie, ``search``."""
    keys = np.sort(keyed(distance, rank), axis=1)
    if len(tied := np.flatnonzero(keys[:, k - 1] | RANK_BITS >= keys[:, -1])):
        keys[tied, :k] = search(tied)
    return keys[:, :k]


class Cheapest(NamedTuple):
    """For each query x, the point j with the least max(core[j], d(x, j)), and that cost."""

    cost: Floats
    point: Ints


class Lengths(NamedTuple):
    """The distances in some lists: stored, or else to be measured again, which takes no memory."""

    stored: Floats
    norm: int = 0
    points: Floats = np.empty((0, 0))  # which are then the queries too


class Candidates(NamedTuple):
    """Candidate edges: neighbour lists, with the cheapest point of each."""

    point: Ints  # (queries, listed)
    lengths: Lengths
    radius: Floats  # no unlisted point is nearer
    best: Cheapest  # among those listed


class Edges(NamedTuple):
    """Weighted pairs of points."""

    a: Ints
    b: Ints
    weight: Floats

    @staticmethod
    def blank(size: int) -> Edges:
        """Return edges that any real one is cheaper than."""
        return Edges(np.empty(size, np.int32), np.empty(size, np.int32), np.full(size, np.inf))

    @staticmethod
    def chained(lists: list[Edges]) -> Edges:
        return Edges(*(np.concatenate(column) for column in zip(*lists, strict=True)))

    def take(self, which: Indices | Mask | slice) -> Edges:
        return Edges(self.a[which], self.b[which], self.weight[which])


def cores_of(distance: Floats, weight: Floats, rows: float) -> Floats:
    """Return the distance at which each rising list takes in a weight of ``rows``, or infinity."""
    short = np.sum(np.cumsum(weight, axis=1) < rows, axis=1)
    reached = distance[np.arange(len(short)), np.minimum(short, weight.shape[1] - 1)]
    return np.where(short < weight.shape[1], reached, np.inf)


def settle(core: Floats, search: Callable[[Longs, int], Floats], count: int, most: int) -> None:
    """Search again with ever more points, up to ``most``, wherever ``count`` weighed too little."""
    while count < most and len(short := np.flatnonzero(np.isinf(core))):
        core[short] = search(short, count := min(2 * count, most))


class Index(Protocol):
    """Distinct weighted points, stored and numbered in an order that suits the search."""

    points: Any  # ``Coordinates``. Queries are some of these, in the same form, or an array
    rank: Ints  # each point's place in the canonical order; the lowest wins a tie

    def arrange(self, queries: Floats, workers: Workers) -> Indices:
        """Return an order of ``queries`` in which they are quick to answer."""

    def neighbors(self, queries: Any, rows: float, count: int, workers: Workers) -> Neighbors:
        """Find the nearest points, and the distance that takes in a weight of ``rows``.

        That may be left infinite where the ``count`` nearest weigh less.
        """

    def nearest(self, queries: Any, k: int, workers: Workers) -> Longs:
        """Return the keys (queries, k) of the ``k`` nearest points, rising."""

    def cheapest(self, queries: Any, core: Floats, workers: Workers) -> Cheapest:
        """Find the cheapest point. An infinite ``core`` rules a point out."""

    def spanning_tree(self, core: Floats, candidates: Candidates, workers: Workers) -> Edges:
        """Find a minimum spanning tree under max(core[i], core[j], d(i, j)).

        It may overwrite ``candidates``.
        """
