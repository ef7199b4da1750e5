"""What is kept of some rows. Two summaries merge exactly, so no partition changes a result."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Longs
from dctree._runtime.sorting import argsort, sort_keys, values_of
from dctree._runtime.tally import Tally
from dctree._runtime.workers import SERIAL
from dctree._table.snapping import Groups

BINS = 2**17


class Histogram(NamedTuple):
    """A column's distinct values, less the fewest last bits that leave up to ``BINS`` of them."""

    keys: Longs  # rising
    weights: Floats
    dropped: int

    @staticmethod
    def of(values: Floats, weights: Floats) -> Histogram:
        return Histogram(sort_keys(values), weights, 0).gathered()

    def merged(self, other: Histogram) -> Histogram:
        dropped = max(self.dropped, other.dropped)
        keys = np.concatenate([it.keys >> dropped - it.dropped for it in (self, other)])
        return Histogram(keys, np.append(self.weights, other.weights), dropped).gathered()

    def gathered(self) -> Histogram:
        if not len(self.keys):
            return self
        order, keys = argsort(self.keys, SERIAL)
        # Two neighbours stay apart until the highest bit in which they differ is dropped.
        changes = (keys[1:] ^ keys[:-1]).view(np.uint64)
        more = int(np.partition(changes, -BINS)[-BINS]).bit_length() if len(keys) > BINS else 0
        starts = np.append(0, np.flatnonzero(changes >> np.uint64(more)) + 1)
        weights = np.add.reduceat(self.weights.take(order), starts)
        return Histogram(keys[starts] >> more, weights, self.dropped + more)

    def tally(self) -> Tally:
        """Return the middle of each bin, with its weight."""
        keys = self.keys << self.dropped | (1 << self.dropped) >> 1
        return Tally(values_of(keys), self.weights.cumsum())


class Counts(NamedTuple):
    """The weight in each occupied cell, and the box of the values in it."""

    weight: Floats
    low: Floats  # (cells, columns)
    high: Floats
    left_out: int
    rows: int
    partitions: int = 1

    def gathered(self, groups: Groups) -> Counts:
        """Add up the entries that lie in one cell."""
        order, first = groups
        if not len(order):
            return self
        low = self.low.take(order, axis=0)
        high = low if self.high is self.low else self.high.take(order, axis=0)
        return self._replace(
            weight=np.add.reduceat(self.weight.take(order), first),
            low=np.column_stack([np.minimum.reduceat(it, first) for it in low.T]),
            high=np.column_stack([np.maximum.reduceat(it, first) for it in high.T]),
        )

    def beside(self, other: Counts) -> Counts:
        return Counts(
            np.append(self.weight, other.weight),
            np.vstack([self.low, other.low]),
            np.vstack([self.high, other.high]),
            self.left_out + other.left_out,
            self.rows + other.rows,
            self.partitions + other.partitions,
        )

    def middles(self) -> Floats:
        """Return a place within each cell. That of a lone row is the row."""
        return np.asarray(np.clip(self.low / 2 + self.high / 2, self.low, self.high) + 0.0)
