"""The edges of a sparse graph, and how they come to be listed from both ends."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dctree._arrays import Floats, Ints, Longs, Mask
from dctree._runtime.jit import helper, linear, prefetch, unsigned
from dctree._runtime.workers import Workers

SCANNED = 128  # a row with more edges must have them sorted by their other end

_DROPPED, _MUTUAL, _ONE_WAY = range(3)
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
    """Two entries for one edge. The arguments are its ends and both lengths."""


def mirrored(given: Links, rounding: float, workers: Workers) -> Links:
    """List each edge from both ends, without loops and infinite ones. ``given`` may be changed.

    Of two lengths that differ by ``rounding`` the greater holds. More, or a repeat, is a conflict.
    """
    kinds, counts = np.empty(len(given.other), np.uint8), np.zeros(given.size, np.int64)

    def sort_out(rows: slice) -> None:
        row, edge, twin = _sort_out(given, rounding, rows.start, rows.stop, kinds, counts)
        if row >= 0:
            raise Conflict(row, int(given.other[edge]), given.length[edge], given.length[twin])

    workers.chunks(sort_out, given.size, 2**14)
    counts += np.bincount(given.other.compress(kinds == _ONE_WAY), minlength=given.size)
    bounds = np.append(0, np.cumsum(counts))
    links = Links(bounds, np.empty(bounds[-1], np.int32), np.empty(bounds[-1]))
    workers.both(
        lambda: _copy_own(given, kinds, links),
        lambda: _copy_back(given, kinds, bounds[1:].copy(), links),
    )
    return links


@linear
def _sort_out(
    given: Links, rounding: float, first: int, last: int, kinds: NDArray[np.uint8], counts: Longs
) -> tuple[int, int, int]:
    """Give each edge of some rows its kind, and count those that stay. Return a conflict, or -1.

    Only the lesser of two lengths is written, after its own test, so threads cannot hide one.
    """
    bounds, other, length = given
    for row in range(first, last):
        for edge in range(bounds[row], bounds[row + 1]):
            if edge + 2 * _AHEAD < len(other):
                prefetch(bounds, other[edge + 2 * _AHEAD])
                soon = bounds[other[edge + _AHEAD]]
                for offset in 0, 7, 14:
                    prefetch(other, soon + offset)
                    prefetch(length, soon + offset)
            kinds[edge] = _DROPPED
            if other[edge] == row or length[edge] == np.inf:
                continue
            twin = _edge_between(given, row, other[edge])
            if twin != edge:
                return row, edge, twin
            twin = _edge_between(given, other[edge], row)
            is_mutual = twin >= 0 and length[twin] < np.inf
            kinds[edge] = _MUTUAL if is_mutual else _ONE_WAY
            counts[row] += 1
            if is_mutual and length[twin] > length[edge]:
                if length[twin] * (1 - 1e-5) > length[edge] + rounding:
                    return row, edge, twin
                length[edge] = length[twin]
    return -1, -1, -1


@helper
def _edge_between(given: Links, row: int, other: int) -> int:
    """Return the last edge from ``row`` to ``other``, or -1."""
    low, high, found = given.bounds[row], given.bounds[row + 1], -1
    while high - low > SCANNED:
        middle = (low + high) // 2
        low, high = (middle, high) if given.other[middle] <= other else (low, middle)
    for edge in range(low, high):
        found = edge if given.other[unsigned(edge)] == other else found
    return found


@helper
def _length(given: Links, edge: int) -> float:
    """Rounding may have left a length just below zero."""
    return given.length[edge] if given.length[edge] > 0 else 0.0


@linear
def _copy_own(given: Links, kinds: NDArray[np.uint8], links: Links) -> None:
    """Put each row's own edges at its start."""
    for row in range(len(given.bounds) - 1):
        at = links.bounds[row]
        for edge in range(given.bounds[row], given.bounds[row + 1]):
            if kinds[edge] != _DROPPED:
                links.other[at], links.length[at] = given.other[edge], _length(given, edge)
                at += 1


@linear
def _copy_back(given: Links, kinds: NDArray[np.uint8], ends: Longs, links: Links) -> None:
    """Put the edges that only arrive at a row at its end."""
    for row in range(len(ends)):
        for edge in range(given.bounds[row], given.bounds[row + 1]):
            if kinds[edge] == _ONE_WAY:
                ends[given.other[edge]] = at = ends[given.other[edge]] - 1
                links.other[at], links.length[at] = row, _length(given, edge)
