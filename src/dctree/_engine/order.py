"""The canonical order of rows, which makes every later step independent of the input's order."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Longs, inverse
from dctree._engine.embedded import Coordinates, Embedded
from dctree._runtime.sorting import argsort, sort_keys
from dctree._runtime.workers import Workers

_SHARE = 16  # of a wide table, one coordinate in this many is worked out at a time


class Distinct(NamedTuple):
    """Rows ranked by their coordinates, with equal rows gathered into one point."""

    order: Ints  # (rows,) the row at each rank
    first: Ints  # (points,) the rank of each point's first copy


def distinct(rows: Coordinates, workers: Workers) -> Distinct:
    """Sort ``rows`` lexicographically, equal ones by position, and find the runs of copies."""
    columns = _Columns(rows, workers)
    order, leading = argsort(sort_keys(columns.pop(None)), workers)
    opens = np.r_[True, leading[1:] != leading[:-1], True]  # a run of equal rows opens here
    tied = np.flatnonzero(~(opens[:-1] & opens[1:]))
    while len(tied) and columns:
        # One key holds a row's run and as many of its next columns as fit.
        members, opening = order.take(tied), opens.take(tied)
        keys = runs = np.cumsum(opening)
        while columns and (keys is runs or keys.max() < 2**31):
            values = columns.pop(members)
            if ((values[1:] != values[:-1]) & ~opening[1:]).any():
                codes = _codes(values, workers)
                keys = keys << int(codes.max()).bit_length() | codes
        if keys is not runs:
            moves, keys = argsort(keys, workers)
            order[tied], opens[tied[1:]] = members.take(moves), keys[1:] != keys[:-1]
            tied = tied[~(opens.take(tied) & opens[1:].take(tied))]
    first = np.flatnonzero(opens).astype(np.int32)
    return Distinct(order, first[:-1])


class _Columns:
    """Gives the columns in turn, each for some of the rows that the last was given for."""

    def __init__(self, rows: Coordinates, workers: Workers) -> None:
        self._rows, self._workers, self._left = rows, workers, int(rows.shape[1])
        self._ready: list[Floats] = [] if isinstance(rows, Embedded) else list(rows.T[::-1])
        self._place: Ints | None = None  # of each row in the columns that are ready

    def __len__(self) -> int:
        return self._left

    def pop(self, members: Ints | None) -> Floats:
        if not self._ready and isinstance(rows := self._rows, Embedded):
            (n, p), some = rows.shape, np.arange(len(rows)) if members is None else members
            wanted = slice(p - self._left, p - self._left + n * p // (_SHARE * len(some)) + 1)
            self._ready = list(rows.columns(some, wanted, self._workers)[::-1])
            self._place = inverse(some, n)
        column, self._left = self._ready.pop(), self._left - 1
        if members is None:
            return column
        places = members if self._place is None else self._place.take(members)
        return self._workers.take(np.ascontiguousarray(column), places)


def _codes(values: Floats, workers: Workers) -> Longs:
    """Return small integers that compare as ``values`` do. Values on a lattice need no sort."""
    step = 2.0 ** max(int(np.frexp(max(values.max(), -values.min()))[1]) - 30, -1000)
    codes = (values / step).astype(np.int64)
    if np.array_equal(codes * step, values):
        codes -= codes.min()
        used = int(np.bitwise_or.reduce(codes))
        return codes >> (used & -used).bit_length() - 1
    order, rising = argsort(sort_keys(values), workers)
    codes[order] = np.cumsum(np.r_[False, rising[1:] != rising[:-1]])
    return codes
