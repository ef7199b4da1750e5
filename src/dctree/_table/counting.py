"""From rows, in memory or in Dask's partitions, to the ``Table`` of their occupied cells."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dctree import _checks
from dctree._metrics import Metric, metric_for
from dctree._runtime import cluster
from dctree._runtime.workers import Workers
from dctree._table import columns, ids, kinds, scales, weights
from dctree._table.counters import Counter, InMemory, Partitions
from dctree._table.fields import Field, Time
from dctree._table.reading import Options, in_order
from dctree._table.source import CELL, Choice, Gridded, Source
from dctree._table.spreading import cells_of_rows
from dctree._table.table import Table


def count(data: Any, options: Options, resolution: float, workers: Workers) -> Table:
    """Return the table with a weighted row for each cell of side ``resolution``."""
    if not 0 < (resolution := _checks.number("resolution", resolution)) < math.inf:
        raise ValueError(f"resolution must be positive and finite, not {resolution!r}.")
    metric, scale = metric_for(options.metric), scales.plain(options.scale)
    if not metric.adds_columns and not metric.is_geographic:
        raise ValueError(
            "resolution needs the metric 'euclidean', 'manhattan', 'chebyshev' or 'haversine', "
            f"not {metric.name!r}."
        )
    scale = None if scale == "auto" else scale  # which would change the unit of the resolution
    rows = (Partitions if cluster.is_lazy(data) else InMemory)(data, options.weights, workers)
    source, grid = _blank(rows.header, options, rows.weights_place, metric), Gridded(resolution)
    is_fitted = any(it.name in scales.FITTED for it in scales.ways(scale, source.fields, metric))
    if is_fitted or any(isinstance(it, Time) for it in source.fields):
        workers.stage = "scale"
        histograms = rows.histograms(source.fields)
        _need_rows(source, histograms[0].weights)
        grid = grid._replace(tallies=[it.tally() for it in histograms])
    workers.stage = "cells"
    counts, origin = rows.counts(Counter.of(Table(replace(source, grid=grid), scale, metric)))
    _need_rows(source, counts.weight)
    if counts.left_out:
        share = f"{counts.left_out:,} of {counts.rows:,} rows"
        _checks.warn(f"Left out {share} with a missing or infinite value.")
    source = replace(
        source,
        index=pd.RangeIndex(len(counts.weight), name=CELL),
        values=counts.middles(),
        weights=weights.exact(counts.weight, "weights"),
        grid=grid._replace(rows=origin),
    )
    return Table(source, scale, metric, None, workers)


def count_again(table: Table, changes: Mapping[str, Any], workers: Workers) -> Table:
    """Return the table of the same cells, or of those of some ``rows``."""
    if fixed := sorted(changes.keys() - {"rows"}):
        raise ValueError(
            f"The rows were counted into cells, so a rebuild cannot change {fixed[0]}. Build a new "
            "tree from the frame."
        )
    if not changes:
        return table
    subset = None if changes["rows"] is None else cells_of_rows(table, changes["rows"], workers)
    return Table(replace(table.source, subset=subset), table.scale, metric_for(table.metric.given))


def _blank(header: pd.DataFrame, options: Options, skipped: int | None, metric: Metric) -> Source:
    """Return a source of one row of zeros. Only names and types choose its columns."""
    left_out: list[int] = []
    if are_named := options.columns is not None:
        chosen = columns.named(header, options.columns)
    else:
        chosen = [at for at in columns.of_numbers(header) if at != skipped]
        left_out = [at for at in chosen if ids.is_id_by_name(header.iloc[:, at])]
        chosen = [at for at in chosen if at not in left_out]
    if not chosen:
        raise ValueError("There is no numeric column to cluster on. Name some with columns=[...].")
    weighed_by = None if skipped is None else header.columns[skipped]
    choice = Choice(are_named=are_named, ids=tuple(header.columns[left_out]), weights=weighed_by)
    places, choice = in_order(header, chosen, choice, skipped, metric)
    fields = [_field(header.iloc[:, at]) for at in places]
    return Source(pd.RangeIndex(1), fields, np.zeros((1, len(fields))), choice=choice)


def _field(column: "pd.Series[Any]") -> Field:
    """Return a field that follows from the type alone, and so is the same for every partition."""
    if column.dtype.kind in "biuf" or (kind := kinds.kind_of(column)) in ("number", "boolean"):
        return Field(column.name)
    stored: Any = kinds.times(column.dropna().head(1)).dtype if kind == "time" else column.dtype
    if stored.kind == "m":
        return Time(column.name, pd.Timedelta(0).as_unit("us"))
    if stored.kind == "M":
        zone = getattr(getattr(stored, "pyarrow_dtype", stored), "tz", None)
        return Time(column.name, pd.Timestamp(0, tz=zone).as_unit("us"))
    raise ValueError(
        f"resolution takes columns of numbers and times, and {column.name!r} holds {column.dtype}. "
        "Convert it, or build a tree for each of its values."
    )


def _need_rows(source: Source, weight: Any) -> None:
    if not weight.any():
        names = columns.listing(it.name for it in source.fields)
        raise ValueError(f"No row has a weight and a finite value in each of {names}.")
