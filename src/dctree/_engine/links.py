"""The edges of a sparse graph, and how they come to be listed from both ends."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Longs, Mask
from dctree._runtime.jit import helper, linear, prefetch, unsigned
from dctree._runtime.workers import Workers

SCANNED = 128  # a row with more edges must have them sorted by their other end

_ROWS = 2**12  # at a time
_AHEAD = 16  # how many edges early the loop asks for the rows that it will read


class Links(NamedTuple):
    """Compressed sparse rows. After ``mirrored``, each edge is listed from both ends."""

    bounds: Longs
    other: Ints
    length: Floats

    @property
    def size(self) -> int:
        return len(self.bounds) - 1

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


class Conflict(ValueError):
    """Two entries for one edge. If they face each other, it has their ends and lengths."""


def mirrored(given: Links, rounding: float, workers: Workers) -> Links:
    """List each edge from both ends, without loops and infinite ones. ``given.length`` may change.

    Of two lengths that differ by ``rounding`` the greater holds. More, or a repeat, is a conflict.
    """
    bounds, other, length = given
    stays, is_mutual = np.zeros((2, len(other)), bool)
    counts = np.empty(given.size, np.int64)

    def pair_up(rows: slice) -> None:
        """Find the twins of the edges that lead to a later row. No other task touches either."""
        room = bounds[rows.stop] - bounds[rows.start]
        pairs = _Pairs(np.empty(room, np.int32), *np.empty((2, room), np.int64))
        if (found := _forward(given, rows.start, rows.stop, stays, counts, pairs)) < 0:
            raise Conflict
        _find_twins(given, pairs, found)
        has_twin = np.flatnonzero(pairs.twin[:found] >= 0)
        edge, twin = pairs.edge.take(has_twin), pairs.twin.take(has_twin)
        there, back = length.take(edge), length.take(twin)
        is_mutual[edge] = is_mutual[twin] = back < np.inf
        if len(at := np.flatnonzero((there != back) & (back < np.inf))):
            longer = np.maximum(there[at], back[at])
            if (is_far := np.abs(there[at] - back[at]) > 1e-5 * longer + rounding).any():
                one = at[is_far.argmax()]
                raise Conflict(other[twin[one]], other[edge[one]], there[one], back[one])
            length[edge[at]] = length[twin[at]] = longer

    workers.chunks(pair_up, given.size, _ROWS)
    one_way = np.flatnonzero(stays > is_mutual)
    arrival = other.take(one_way)
    new = np.append(0, np.cumsum(counts + np.bincount(arrival, minlength=given.size)))
    links = Links(new, np.empty(new[-1], np.int32), np.empty(new[-1]))
    workers.chunks(lambda at: _copy(given, at.start, at.stop, stays, links), given.size, 8 * _ROWS)
    _copy_back(given, one_way, arrival, new[1:].copy(), links)
    return links


class _Pairs(NamedTuple):
    row: Ints
    edge: Longs  # from that row
    twin: Longs  # the edge back, or -1


@linear
def _forward(given: Links, first: int, last: int, stays: Mask, counts: Longs, pairs: _Pairs) -> int:
    """Mark and count the edges that stay, and list those to a later row. Return -1 for a repeat."""
    found = 0
    for row in range(first, last):
        seen = count = 0  # a bit for each class of rows, which spares most edges a search
        for edge in range(given.bounds[row], given.bounds[row + 1]):
            other = given.other[edge]
            if seen >> (other & 63) & 1 and _edge_between(given, row, other) != edge:
                return -1
            seen |= 1 << (other & 63)
            stays[edge] = is_real = (other != row) & (given.length[edge] < np.inf)
            pairs.row[found], pairs.edge[found] = row, edge
            found += is_real & (row < other)
            count += is_real
        counts[row] = count
    return found


@linear
def _find_twins(given: Links, pairs: _Pairs, count: int) -> None:
    bounds, other, _ = given
    for at in range(count):
        if at + 2 * _AHEAD < count:
            prefetch(bounds, other[pairs.edge[at + 2 * _AHEAD]])
            soon = other[pairs.edge[at + _AHEAD]]
            prefetch(other, bounds[soon])
            prefetch(other, bounds[soon + 1] - 1)
        pairs.twin[at] = _edge_between(given, other[pairs.edge[at]], pairs.row[at])


@helper
def _edge_between(given: Links, row: int, other: int) -> int:
    """Return the first edge from ``row`` to ``other``, or -1."""
    low, high = given.bounds[row], given.bounds[row + 1]
    while high - low > SCANNED:
        middle = (low + high) // 2
        low, high = (middle, high) if given.other[middle] <= other else (low, middle)
    found = -1
    for edge in range(high - 1, low - 1, -1):
        found = edge if given.other[unsigned(edge)] == other else found
    return found


@linear
def _copy(given: Links, first: int, last: int, stays: Mask, links: Links) -> None:
    """Put each row's own edges at its start."""
    for row in range(first, last):
        at = links.bounds[row]
        for edge in range(given.bounds[row], given.bounds[row + 1]):
            if stays[edge]:
                links.other[at], links.length[at] = given.other[edge], _length(given, edge)
                at += 1


@linear
def _copy_back(given: Links, edges: Longs, arrival: Ints, ends: Longs, links: Links) -> None:
    """Put each of the rising ``edges`` at the end of the row that it arrives at."""
    row = 0
    for at, edge in enumerate(edges):
        if at + 2 * _AHEAD < len(edges):
            prefetch(ends, arrival[at + 2 * _AHEAD])
            prefetch(links.other, ends[arrival[at + _AHEAD]] - 1)
            prefetch(links.length, ends[arrival[at + _AHEAD]] - 1)
        while given.bounds[row + 1] <= edge:
            row += 1
        ends[arrival[at]] = place = ends[arrival[at]] - 1
        links.other[place], links.length[place] = row, _length(given, edge)


@helper
def _length(given: Links, edge: int) -> float:
    """Rounding may have left a length just below zero."""
    return given.length[edge] if given.length[edge] > 0 else 0.0
