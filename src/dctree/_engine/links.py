"""The edges of a sparse graph, and how they come to be listed from both ends."""

import operator
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Longs, Mask
from dctree._runtime.jit import helper, linear, prefetch, unsigned
from dctree._runtime.workers import Workers

SCANNED = 128  # a row with more edges must have them sorted by their other end

_ROWS, _EDGES = 2**12, 2**18  # at a time
_AHEAD = 16  # how many edges early the loop asks for the rows that it will read


class Links(NamedTuple):
    """Compressed sparse rows. After ``mirrored``, each edge is listed from both ends."""

    bounds: Longs
    other: Ints
    length: Floats

    @property
    def size(self) -> int:
        return len(self.bounds) - 1

    def among(self, kept: Mask) -> Links:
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


def mirrored(given: Links, rounding: Callable[[], float], workers: Workers) -> Links:
    """List each edge from both ends, without loops and infinite ones.

    Of two lengths within ``rounding()`` the greater holds. More, or a repeat, is a conflict.
    """
    stays, is_mutual = np.zeros((2, len(given.other)), bool)
    marks = _Marks(stays, is_mutual, np.empty(given.size, np.int64))
    firsts = range(0, given.size, _ROWS)
    unequal = np.hstack(workers.map(partial(_pair_up, given, marks), firsts))
    if unequal.size:
        given = _evened(given, unequal, rounding())

    def one_way(start: int) -> Longs:
        some = slice(start, start + _EDGES)
        return start + np.flatnonzero(stays[some] > is_mutual[some])

    edges = np.concatenate(workers.map(one_way, range(0, len(given.other) + 1, _EDGES)))
    arrival = workers.take(given.other, edges)
    bounds = np.append(0, np.cumsum(marks.staying + np.bincount(arrival, minlength=given.size)))
    links = Links(bounds, np.empty(bounds[-1], np.int32), np.empty(bounds[-1]))
    back = partial(_copy_back, given, edges, arrival, bounds[1:].copy(), links)
    own = [partial(_copy, given, first, stays, links) for first in firsts]
    workers.each(operator.call, [back, *own])
    return links


class _Marks(NamedTuple):
    stays: Mask  # of each edge
    is_mutual: Mask
    staying: Longs  # the number of such edges in each row


def _pair_up(given: Links, marks: _Marks, first: int) -> Longs:
    """Mark the edges of some rows, and the twins of those that lead to a later row.

    Return the pairs (2, any) that differ in length.
    """
    last = min(first + _ROWS, given.size)
    room = given.bounds[last] - given.bounds[first]
    pairs = _Pairs(np.empty(room, np.int32), *np.empty((2, room), np.int64))
    if (found := _forward(given, first, last, marks.stays, marks.staying, pairs)) < 0:
        raise Conflict
    _find_twins(given, pairs, found)
    unequal = _mark_twins(given.length, pairs, found, marks.is_mutual)
    return np.array([pairs.edge[:unequal], pairs.twin[:unequal]])


def _evened(given: Links, pairs: Longs, rounding: float) -> Links:
    there, back = given.length.take(pairs)
    length, longer = given.length.copy(), np.maximum(there, back)
    if (is_far := np.abs(there - back) > 1e-5 * longer + rounding).any():
        at = is_far.argmax()
        raise Conflict(*given.other[pairs[::-1, at]], there[at], back[at])
    length[pairs] = longer
    return given._replace(length=length)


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


@linear
def _mark_twins(length: Floats, pairs: _Pairs, count: int, is_mutual: Mask) -> int:
    """Move the pairs that differ in length to the front, and return their number."""
    unequal = 0
    for at in range(count):
        if at + 2 * _AHEAD < count:
            prefetch(length, pairs.twin[at + 2 * _AHEAD])
            prefetch(is_mutual, pairs.twin[at + 2 * _AHEAD])
        edge, twin = pairs.edge[at], pairs.twin[at]
        if twin >= 0 and length[twin] < np.inf:
            is_mutual[edge] = is_mutual[twin] = True
            pairs.edge[unequal], pairs.twin[unequal] = edge, twin
            unequal += length[edge] != length[twin]
    return unequal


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
def _copy(given: Links, first: int, stays: Mask, links: Links) -> None:
    """Put each row's own edges at its start."""
    for row in range(first, min(first + _ROWS, len(given.bounds) - 1)):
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
