"""Passes over rows that lie in memory or in Dask's partitions. Both give the same summaries."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dctree._arrays import Floats, Ints, Mask
from dctree._metrics import Metric
from dctree._runtime import cluster
from dctree._runtime.workers import SERIAL, Workers
from dctree._table import columns, weights
from dctree._table.fields import Field
from dctree._table.frames import as_frame, as_values
from dctree._table.scaling import Scaling
from dctree._table.snapping import Groups, Snap, wrapped
from dctree._table.source import RowCells
from dctree._table.summaries import Counts, Histogram
from dctree._table.table import Table, finite_rows

MOST_CELLS = 5_000_000  # from Dask. Two such sets still merge on a worker of 2 GB


class Counter(NamedTuple):
    """Finds the cells of rows."""

    fields: list[Field]
    scaling: Scaling
    snap: Snap
    metric: Metric

    @staticmethod
    def of(table: Table) -> Counter:
        assert table.snap is not None
        return Counter(table.fields, table.scaling, table.snap, table.metric)

    def read(self, frame: pd.DataFrame) -> tuple[Floats, Mask]:
        """Return the values of the finite rows, and mark those."""
        values, finite = _finite_values(frame, self.fields)
        if self.metric.is_geographic:
            self.metric.usable(values, finite[finite], [it.name for it in self.fields])
            values[:, 1] = wrapped(values[:, 1])
        return values, finite

    def cells(self, values: Floats) -> Floats:
        return self.snap.cells(self.scaling.apply(values))

    def counts(
        self, frame: pd.DataFrame, weight: Floats, workers: Workers
    ) -> tuple[Counts, Groups, Mask]:
        values, finite = self.read(frame)
        groups = Groups.of(self.cells(values), workers)
        each = Counts(weight[finite], values, values, len(frame) - len(values), len(frame))
        return each.gathered(groups), groups, finite


class InMemory:
    def __init__(self, data: Any, given_weights: Any, workers: Workers) -> None:
        self.header, self._workers = as_frame(data), workers
        has_index = isinstance(data, pd.DataFrame | pd.Series)
        if not len(self.header):
            raise ValueError("The table has no rows.")
        weight, self.weights_place = weights.read_weights(self.header, given_weights, has_index)
        self._weight = np.ones(len(self.header)) if weight is None else weight.astype(float)

    def histograms(self, fields: list[Field]) -> list[Histogram]:
        return _histograms(fields, self.header, self._weight)

    def counts(self, counter: Counter) -> tuple[Counts, RowCells]:
        counts, groups, finite = counter.counts(self.header, self._weight, self._workers)
        cell: Ints = np.full(len(finite), -1, np.int32)
        cell[finite] = groups.numbers()
        return counts, RowCells(self.header.index.copy(deep=True), cell)


class Partitions:
    def __init__(self, data: Any, given_weights: Any, workers: Workers) -> None:
        self._frame = data.to_frame() if data.ndim == 1 else data.copy()
        self.header, self._workers = cluster.header(self._frame), workers
        self.weights_place, self._weights = None, list[Any]()
        self._weigh: Callable[[pd.DataFrame], Floats] = lambda frame: np.ones(len(frame))
        if given_weights is not None:
            if cluster.is_lazy(given_weights) or np.ndim(given_weights):
                raise TypeError(
                    "With a Dask frame, weights must be the name of one of its columns."
                )
            self.weights_place = columns.named(self.header, [given_weights])[0]
            self._weights = [given_weights]
            self._weigh = self._exact_weights(given_weights)

    def histograms(self, fields: list[Field]) -> list[Histogram]:
        weigh = self._weigh
        return self._reduced(
            fields,
            lambda frame: _histograms(fields, frame, weigh(frame)),
            lambda a, b: list(map(Histogram.merged, a, b, strict=True)),
        )

    def counts(self, counter: Counter) -> tuple[Counts, Any]:
        weigh, check = self._weigh, partial(_few_enough, counter, self._frame.npartitions)

        def merge(a: Counts, b: Counts) -> Counts:
            both = a.beside(b)
            return check(both.gathered(Groups.of(counter.cells(both.low), SERIAL)))

        counts = self._reduced(
            counter.fields, lambda it: check(counter.counts(it, weigh(it), SERIAL)[0]), merge
        )
        return counts, self._frame[list(dict.fromkeys(it.name for it in counter.fields))]

    def _exact_weights(self, name: Any) -> Callable[[pd.DataFrame], Floats]:
        """Return what reads a partition's weights, rounded as those of the whole would be."""
        what, self._workers.stage = f"Column {name!r}, the weights,", "weights"

        def read(frame: pd.DataFrame) -> Floats:
            return weights.valid(frame[name], what) if len(frame) else np.empty(0)

        def extremes(frame: pd.DataFrame) -> tuple[float, bool, int]:
            return (given := read(frame)).max(initial=0), bool((given % 1).any()), len(given)

        most, has_fractions, n = self._reduced(
            [], extremes, lambda a, b: (max(a[0], b[0]), a[1] or b[1], a[2] + b[2])
        )
        if not has_fractions:
            return read
        total = self._reduced([], lambda it: weights.rounded(read(it), most * n).sum(), np.add)
        return lambda frame: weights.rounded(read(frame), total)

    def _reduced[T](
        self, fields: list[Field], read: Callable[[pd.DataFrame], T], merge: Callable[[T, T], T]
    ) -> T:
        names = dict.fromkeys([*(it.name for it in fields), *self._weights])
        return cluster.reduced(self._frame[list(names)], read, merge, self._workers)


def _finite_values(frame: pd.DataFrame, fields: list[Field]) -> tuple[Floats, Mask]:
    values = as_values(frame.iloc[:, columns.match(frame, [it.name for it in fields])], fields)
    finite = finite_rows(values)
    return values if finite.all() else values.compress(finite, axis=0), finite


def _histograms(fields: list[Field], frame: pd.DataFrame, weight: Floats) -> list[Histogram]:
    values, finite = _finite_values(frame, fields)
    counted = (weight := weight[finite]) > 0
    return [Histogram.of(column[counted], weight[counted]) for column in values.T]


def _few_enough(counter: Counter, partitions: int, counts: Counts) -> Counts:
    """Refuse too many cells, with a side at which the other partitions could not add too many."""
    if len(counts.weight) <= MOST_CELLS:
        return counts
    points, (side, degrees, _) = counter.scaling.apply(counts.low), counter.snap
    wider = 10.0 ** math.floor(math.log10(side))
    while len(points) > max(MOST_CELLS * counts.partitions / partitions, 2 ** points.shape[1]):
        wider *= 2.5 if f"{wider:e}"[0] == "2" else 2  # 1, 2, 5, 10 and so on
        if wider > side:
            snap = Snap(wider, degrees * wider / side)
            points = points.take(Groups.of(snap.cells(points), SERIAL).leaders(), axis=0)
    raise ValueError(
        f"At resolution={side:g} the rows fill over {MOST_CELLS:,} cells, which is too many to "
        f"gather. Try resolution={wider:g}."
    )
