"""The dc-distance of two slots is the largest of the gaps between them."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Ints, Longs, inverse
from dctree._hierarchy.merges import ABOVE, COUNT, merge
from dctree._hierarchy.nodes import Hierarchy, leaves
from dctree._runtime.jit import linear
from dctree._runtime.sorting import argsort, sort_keys
from dctree._runtime.workers import Workers

_BLOCK = 32


def gaps(tree: Hierarchy) -> Floats:
    """Return the dc-distance from each slot to the next."""
    after_leaf = leaves(tree)[:-1] + 1
    return tree.height[tree.parent[after_leaf]]


class Distances:
    """Range maxima in constant time and linear memory: a sparse table over blocks of gaps."""

    def __init__(self, gaps: Floats) -> None:
        self.gaps = gaps
        blocks = np.maximum.reduceat(gaps, np.arange(0, len(gaps), _BLOCK))
        self._table = np.tile(blocks, (max(len(blocks).bit_length(), 1), 1))
        for level in range(1, len(self._table)):
            below, half = self._table[level - 1], 1 << level - 1
            np.maximum(below[:-half], below[half:], out=self._table[level, :-half])

    def between(self, a: Indices, b: Indices) -> Floats:
        """Return the distance of each pair of slots."""
        found = np.empty(len(a))
        _between(self.gaps, self._table, a.astype(np.int64), b.astype(np.int64), found)
        return found

    def matrix(self, rows: Indices, columns: Indices, workers: Workers) -> Floats:
        """Return the distance from each slot of ``rows`` to each of ``columns``; NaN for -1."""
        found = np.empty((len(rows), len(columns)))
        if not found.size:
            return found
        row_slots, column_slots = np.maximum(rows, 0), np.maximum(columns, 0)
        down, across = np.argsort(row_slots), np.argsort(column_slots)
        row_slots, column_slots = row_slots[down], column_slots[across]
        split = np.searchsorted(column_slots, row_slots)
        beside = np.r_[0, column_slots, 0]
        sweep = _Sweep(
            down,
            self.between(np.roll(row_slots, 1), row_slots),
            split,
            self.between(beside[split], row_slots),
            self.between(row_slots, beside[split + 1]),
            across,
            self.between(column_slots, beside[2:]),
        )
        size = max(2**22 // len(columns), 16)
        workers.chunks(lambda part: _fill(sweep, part.start, part.stop, found), len(rows), size)
        found[rows < 0], found[:, columns < 0] = np.nan, np.nan
        return found


class _Sweep(NamedTuple):
    """The rows and the columns of a matrix, each in slot order."""

    row: Longs
    moved: Floats  # the distance from the row before
    split: Longs  # how many columns come before the row
    left: Floats  # the distance to the last of those
    right: Floats  # and to the next one
    column: Longs
    step: Floats  # the distance to the next column


@linear
def _between(gaps: Floats, table: Floats, a: Longs, b: Longs, found: Floats) -> None:
    for pair in range(len(found)):
        low, high = min(a[pair], b[pair]), max(a[pair], b[pair])
        first, last = -(-low // _BLOCK), high // _BLOCK
        largest = 0.0
        if first < last:
            level = 0
            while 2 << level <= last - first:
                level += 1
            largest = max(table[level, first], table[level, last - (1 << level)])
            for gap in range(last * _BLOCK, high):
                largest = max(largest, gaps[gap])
            high = first * _BLOCK
        for gap in range(low, high):
            largest = max(largest, gaps[gap])
        found[pair] = largest


@linear
def _fill(sweep: _Sweep, first: int, last: int, found: Floats) -> None:
    """Copy each row from the one before: they differ only at columns nearer than they are apart."""
    for at in range(first, last):
        row, moved = sweep.row[at], sweep.moved[at] if at > first else np.inf
        before = sweep.row[max(at - 1, first)]
        for column in range(len(sweep.column)):
            distance = found[before, column]
            found[row, column] = distance if distance > moved else moved
        place, distance = sweep.split[at] - 1, sweep.left[at]
        while place >= 0 and distance < moved:
            found[row, sweep.column[place]] = distance
            place -= 1
            distance = max(distance, sweep.step[place])
        place, distance = sweep.split[at], sweep.right[at]
        while place < len(sweep.column) and distance < moved:
            found[row, sweep.column[place]] = distance
            distance = max(distance, sweep.step[place])
            place += 1


def linkage(gaps: Floats, numbers: Ints, workers: Workers) -> Floats:
    """Return SciPy's linkage matrix, where ``numbers`` has the number of each slot."""
    rising, _ = argsort(sort_keys(gaps), workers)
    heights = gaps.take(rising)
    leaf_above, merges = merge(rising, rising + 1, heights)
    above = np.r_[leaf_above[inverse(numbers)], merges[:, ABOVE]][:-1]
    pairs = argsort(above.astype(np.int64), workers)[0].reshape(-1, 2)
    return np.column_stack([pairs, heights, merges[:, COUNT]])
