"""From what a user passes to a ``Table``."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dctree._engine.paths import NARROW
from dctree._metrics import Metric, MetricLike, SparseGraph, metric_for
from dctree._metrics.matrix import checked_matrix, links_of
from dctree._runtime.workers import SERIAL, Workers
from dctree._table import columns, misread, scales
from dctree._table.fields import Category, Field, field_for, is_number
from dctree._table.frames import as_frame, as_values, is_sparse, refuse_rounding
from dctree._table.source import Choice, Source
from dctree._table.table import Table
from dctree._table.weights import read_rows, read_weights


class Options(NamedTuple):
    """All that says how a table is to be read, as users give it."""

    columns: Any = None
    scale: Any = None
    metric: MetricLike = "euclidean"
    weights: Any = None
    rows: Any = None
    has_index: bool | None = None  # by default, if the data is pandas'
    frame_id: object = None  # of the source that is read again


def read(data: Any, options: Options, workers: Workers = SERIAL) -> Table:
    """Check and copy ``data``, with one warning for the rows that are left out."""
    if options.has_index is None:
        options = options._replace(has_index=isinstance(data, pd.DataFrame | pd.Series))
    scale, metric = scales.plain(options.scale), metric_for(options.metric)
    if is_sparse(data) and not metric.has_coordinates:
        blank = pd.DataFrame(index=pd.RangeIndex(data.shape[0]))
        return _graph(blank, options, SparseGraph(links_of(data, workers)))
    frame = as_frame(data)
    if not len(frame):
        raise ValueError("The table has no rows.")
    source = _source(frame, options, metric)
    if not metric.has_coordinates and (links := checked_matrix(source.values)) is not None:
        others = frame.iloc[:, :0] if source.others is None else source.others
        return _graph(others, options._replace(columns=None), SparseGraph(links))
    workers.limit_threads(source.values.size)
    table = Table(source, scale, metric, None, workers)
    asked = slice(None) if source.subset is None else source.subset
    table.report(source.values[asked], table.usable[asked])
    return table


def read_again(table: Table, changes: Mapping[str, Any], workers: Workers) -> Table:
    """Return the table of the same frame, with some of its ``Options`` changed."""
    source, frame = table.source, table.original()
    weights: Any = source.weights
    if source.choice.weights is not None and source.others is not None:
        weights = source.choice.weights
    named = table.columns if source.choice.are_named else None
    options = Options(named, table.given_scale, table.metric.given, weights, source.subset)
    options = options._replace(
        has_index=source.choice.has_index, frame_id=source.frame_id, **changes
    )
    if not table.metric.has_coordinates and {"columns", "metric"} & changes.keys():
        raise ValueError("A precomputed tree has no other columns or metric to rebuild with.")
    if isinstance(table.metric, SparseGraph):
        return _graph(frame, options._replace(columns=None), table.metric)
    if (
        isinstance(options.scale, Mapping)
        and "scale" not in changes
        and options.columns is not None
    ):
        names = set(frame.columns[columns.named(frame, options.columns)])
        options = options._replace(scale={k: v for k, v in options.scale.items() if k in names})
    return read(frame, options, workers)


def _source(frame: pd.DataFrame, options: Options, metric: Metric) -> Source:
    source, weights_place = _rows(frame, options)
    are_named, ids = options.columns is not None, list[int]()
    if are_named:
        chosen = columns.named(frame, options.columns)
    elif metric.has_coordinates:
        chosen, ids = columns.usual(frame, weights_place)
    else:
        chosen = columns.numeric(frame, weights_place)
    choice = source.choice._replace(are_named=are_named, ids=tuple(frame.columns[ids]))
    places, choice = in_order(frame, chosen, choice, weights_place, metric)
    used = frame if places == list(range(frame.shape[1])) else frame.iloc[:, places]
    fields = [
        Field(name) if kind.kind in "biuf" else field_for(used.iloc[:, at])
        for at, (name, kind) in enumerate(used.dtypes.items())
    ]
    _refuse_kinds(fields, metric)
    is_wide = sum(it.width for it in fields) > NARROW
    values = as_values(used, fields, is_wide and metric.reads_singles)
    refuse_rounding(used, values)
    if metric.has_coordinates and all(map(is_number, fields)):
        misread.refuse_totals(frame, values)
    rest = sorted(set(range(frame.shape[1])) - set(places))
    others = frame.iloc[:, rest].copy() if rest else None
    return replace(
        source,
        fields=fields,
        values=values,
        choice=choice,
        others=others,
        places=places,
        types=tuple(used.dtypes),
    )


def in_order(
    frame: pd.DataFrame, chosen: list[int], choice: Choice, weights: int | None, metric: Metric
) -> tuple[list[int], Choice]:
    """Return the places of the ``chosen`` columns as ``metric`` takes them."""
    if weights in chosen:
        raise ValueError(
            f"Column {choice.weights!r} has the weights, so it is no coordinate. Take it out of "
            "columns."
        )
    if not metric.is_geographic:
        return chosen, choice
    places = columns.latitude_longitude(frame, chosen, choice.are_named)
    in_turn = [at for at in chosen if at in places]
    return places, choice._replace(are_reordered=not sorted(places) == places == in_turn)


def _rows(frame: pd.DataFrame, options: Options) -> tuple[Source, int | None]:
    """Return a source with no field yet, and the place of the column of weights."""
    weights, place = read_weights(frame, options.weights, by_label := bool(options.has_index))
    subset = None if options.rows is None else read_rows(options.rows, frame.index, by_label)
    choice = Choice(by_label, weights=None if place is None else frame.columns[place])
    values = np.empty((len(frame), 0))
    source = Source(frame.index.copy(deep=True), [], values, weights, subset, choice)
    return replace(source, frame_id=options.frame_id or source.frame_id), place


def _graph(others: pd.DataFrame, options: Options, metric: SparseGraph) -> Table:
    if options.columns is not None:
        raise ValueError("A sparse graph has no columns to choose from. Leave columns as None.")
    source = replace(_rows(others, options)[0], others=others if others.shape[1] else None)
    return Table(source, scales.plain(options.scale), metric)


def _refuse_kinds(fields: list[Field], metric: Metric) -> None:
    """Refuse a field that ``metric`` has no use for."""
    numeric = 2 if metric.is_geographic else 0 if metric.has_coordinates else len(fields)
    for at, field in enumerate(fields):
        if at < numeric and not is_number(field):
            raise ValueError(
                f"Under metric={metric.name!r}, column {field.name!r} must hold numbers."
            )
        if isinstance(field, Category) and not metric.apart:
            raise ValueError(
                f"Column {field.name!r} holds categories, for which metric={metric.name!r} has no "
                "distance. Use 'euclidean', 'manhattan' or 'chebyshev', or encode it with "
                "pd.get_dummies."
            )
