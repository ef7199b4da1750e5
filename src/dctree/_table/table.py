"""A tree's own snapshot of its input."""

import re
from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dctree._arrays import Floats, Indices, Mask, Sizes
from dctree._checks import warn
from dctree._metrics import LogVolumes, Metric
from dctree._runtime.workers import SERIAL, Workers
from dctree._table import columns as column_rules
from dctree._table import kinds, scales, scaling
from dctree._table.columns import LABELS, listing
from dctree._table.fields import Category, Field, Time, Vector, is_number
from dctree._table.frames import as_rows, as_values
from dctree._table.scales import Scale, Way
from dctree._table.snapping import Snap
from dctree._table.source import Source
from dctree._table.units import units_differ

_ALL = slice(None)
_FEW_COLUMNS = 31  # as numbered questions or days may be, each of which still says something


class NewRows(NamedTuple):
    """New rows, in the terms of a table."""

    labels: "pd.Index[Any]"
    values: Floats
    kept: Mask
    points: Floats  # of the kept rows alone


class Table:
    """The points of a source under a scale and a metric, and the rows that are kept.

    ``constant`` marks the values that a fitted scale leaves out; by default the unvarying ones.
    """

    def __init__(
        self,
        source: Source,
        scale: Scale,
        metric: Metric,
        constant: Mask | None = None,
        workers: Workers = SERIAL,
    ) -> None:
        self.source, self.given_scale = source, scale
        self.index, self.fields, self.values = source.index, source.fields, source.values
        self.columns = [one.name for one in source.fields]
        finite = finite_rows(self.values)
        wanted = finite if source.subset is None else finite & source.subset
        counted = wanted if source.weights is None else wanted & (source.weights > 0)
        if not counted.any():
            raise ValueError(self._no_usable_row(finite))
        rows = _subset(self.values, counted) if scale or not self.is_plain else self.values
        weights = None if source.weights is None else _subset(source.weights, counted)
        self.scale = self._automatic(rows, weights, metric, workers) if scale == "auto" else scale
        ways = scales.ways(self.scale, self.fields, metric)
        if metric.is_geographic:
            metric, ways[:2] = metric.on_globe(ways[0].amount, len(ways) > 2), [Way(), Way()]
        by_value = [it for it in zip(self.fields, ways, strict=True) for _ in range(it[0].width)]
        if constant is None:
            is_fitted = any(way.name in scales.FITTED for way in ways)
            constant = scaling.constant_columns(rows) if is_fitted else np.zeros(0, bool)
        self.metric, self.constant, self.ways = metric, constant, ways
        self.snap: Snap | None = None
        if (grid := source.grid) is None:
            self.scaling = scaling.fit(rows, weights, by_value, constant, metric.apart, workers)
        else:
            self.scaling = scaling.fit_to_tallies(grid.tallies, by_value)
        self.points = self.scaling.apply(self.values, workers)
        if grid is not None:
            self.snap = Snap(grid.resolution, grid.resolution * metric.degrees).evenly(self.points)
            self.points = self.snap.centers(self.points)
        self.usable = metric.usable(self.points, wanted, self.columns)
        self.kept = self.usable & counted  # a usable row of no weight is labelled as a new one is

    @property
    def is_plain(self) -> bool:
        """Whether each used column is one of numbers."""
        return all(map(is_number, self.fields))

    @cached_property
    def is_nameless(self) -> bool:
        """Whether the used columns are many and only numbered, as those of an embedding are."""
        stems = {re.sub(r"\d+", "", str(name)) for name in self.columns}
        return len(self.columns) > _FEW_COLUMNS and len(stems) == 1

    @property
    def kept_points(self) -> Floats:
        return _subset(self.points, self.kept)

    @property
    def kept_weights(self) -> Sizes | None:
        return None if self.source.weights is None else _subset(self.source.weights, self.kept)

    @property
    def log_volumes(self) -> LogVolumes | None:
        """The volumes of balls among the points, where they are known."""
        has_categories = any(isinstance(it, Category) for it in self.fields)
        return None if has_categories else self.metric.log_volumes(self.points.shape[1])

    @cached_property
    def unit(self) -> float:
        """One unit of distance in the columns' own, on average. It undoes a scale fitted anew."""
        fitted = (it.spread for it in self.scaling.steps if not it.categories)
        spreads = [spread for spread in fitted if spread < np.inf and self.metric.adds_columns]
        return float(np.exp(np.log(spreads).mean())) if spreads else 1.0

    def owners(self) -> list[Hashable]:
        """Return the column that each coordinate of the points comes from."""
        plain = [
            it.name for it in self.fields if not isinstance(it, Category) for _ in range(it.width)
        ]
        categories = (it for it in self.fields if isinstance(it, Category))
        return plain + [it.name for it in categories for _ in range(len(it.categories) + 1)]

    def need_coordinates(self, feature: str) -> None:
        """Refuse ``feature`` where the table is a matrix of distances."""
        if not self.metric.has_coordinates:
            raise ValueError(f"{feature} needs coordinates, and a precomputed tree has none.")

    @cached_property
    def shown(self) -> list[tuple[Field, Floats]]:
        """The fields that people read, with their values: all but vectors and distances."""
        parts = self.source.parts() if self.metric.has_coordinates else ()
        shown = ((one, values) for one, values in parts if not isinstance(one, Vector))
        return [(one, values.astype(np.float64, copy=False)) for one, values in shown]

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The shown columns and then the unused ones, on a plain range index."""
        frame = self._with_others(self.shown, _ALL, np.float64)
        for at, stored in enumerate(frame.dtypes):
            is_loose = stored == np.dtype(object) or isinstance(stored, pd.PeriodDtype)
            if is_loose and kinds.kind_of(frame.iloc[:, at]) == "time":  # such as datetime.date
                with suppress(TypeError, ValueError):
                    frame.isetitem(at, kinds.times(frame.iloc[:, at]).array)
        return frame

    def original(self, rows: Indices | slice = _ALL) -> pd.DataFrame:
        """Return ``rows`` of the frame that was read, or after unpickling of its used columns."""
        frame, places = self._with_others(list(self.source.parts()), rows), self.source.places
        if places is not None:
            rest = sorted(set(range(frame.shape[1])) - set(places))
            frame = frame.iloc[:, np.argsort(places + rest)]
        return frame.set_axis(self.index[rows])

    def as_given(self, rows: Indices) -> pd.DataFrame:
        """Return a few ``rows`` as ``original`` does, but in the types that the columns had."""
        frame, source = self.original(rows), self.source
        for at, stored in zip(source.places or (), source.types, strict=False):
            with suppress(TypeError, ValueError):
                frame.isetitem(at, frame.iloc[:, at].astype(stored).array)
        return frame

    def match(self, data: Any) -> NewRows:
        """Read new rows, and warn of those that are left out."""
        rows = self.read(data)
        self.report(rows.values, rows.kept)
        return rows

    def read(self, data: Any) -> NewRows:
        """Match new rows to the columns by name, or by position where they have no names."""
        frame, by_name = as_rows(data, self.fields)
        if not by_name and len(frame) and self.source.choice.are_reordered:
            raise ValueError(
                f"The tree takes {listing(self.columns)} in another order than its table had them, "
                "so new rows need those names. Pass a DataFrame or a dict."
            )
        used = frame.iloc[:, column_rules.match(frame, self.columns)] if by_name else frame
        values = as_values(used, self.fields)
        points = self.scaling.apply(values)
        points = points if self.snap is None else self.snap.centers(points)
        kept = self.metric.usable(points, finite_rows(values), self.columns)
        # Scaling may take a distant row past the largest float.
        points = _subset(points, kept)
        points = points if np.isfinite(points).all() else np.nan_to_num(points)
        return NewRows(frame.index, values, kept, points)

    def beside(
        self, facts: pd.DataFrame, values: pd.DataFrame, names: list[Hashable] | None = None
    ) -> pd.DataFrame:
        """Return ``facts`` and then some columns, by default the shown, with no clash of names."""
        names = [it.name for it, _ in self.shown] if names is None else names
        taken, clashing = {*facts.columns, *self.columns, *names}, set(facts.columns)

        def free(name: Hashable) -> Hashable:
            return free(f"{name}_column") if name in taken else name

        names = [free(name) if name in clashing else name for name in names]
        header = pd.Index([*facts.columns, *names], tupleize_cols=False)
        return pd.concat([facts, values], axis=1, ignore_index=True).set_axis(header, axis=1)

    def report(self, values: Floats, usable: Mask) -> None:
        """Warn of the rows of ``values`` that are not ``usable``."""
        if usable.all():
            return
        gaps = ~np.isfinite(values[~usable])
        names = self._names(gaps.any(axis=0))
        causes = [f"a missing or infinite value in {names}"] if names else []
        if not gaps.any(axis=1).all():
            causes.append(self.metric.unusable)
        warn(f"Left out {len(gaps):,} of {len(usable):,} rows with {', or '.join(causes)}.")

    def _automatic(
        self, rows: Floats, weights: Sizes | None, metric: Metric, workers: Workers
    ) -> Scale:
        """Standardise where units differ. They do wherever a number stands beside another kind."""
        scalable = [it for it in self.fields if is_number(it) or isinstance(it, Time)]
        if metric.is_geographic and len(self.fields) > 2:
            place = dict.fromkeys(self.columns[:2], scaling.spread_on_earth(rows, weights))
            return place | {it.name: "standard" for it in scalable[2:]}
        if not metric.adds_columns or not scalable:
            return None
        if any(isinstance(it, Vector) for it in self.fields):
            return dict.fromkeys((it.name for it in scalable), "standard")
        return "standard" if not self.is_plain or units_differ(rows, weights, workers) else None

    def _with_others(
        self, parts: list[tuple[Field, Floats]], rows: Indices | slice, stored: type | None = None
    ) -> pd.DataFrame:
        if parts and self.is_plain:
            used = pd.DataFrame(np.asarray(self.values[rows], stored), copy=False)
        else:
            cells = {at: one.cells(values[rows]) for at, (one, values) in enumerate(parts)}
            used = pd.DataFrame(cells, pd.RangeIndex(len(self.index[rows])))
        used.columns = pd.Index([one.name for one, _ in parts], dtype=object, tupleize_cols=False)
        if self.source.others is None:
            return used
        others = self.source.others.iloc[rows].reset_index(drop=True)
        return pd.concat([used, others.set_axis(others.columns.to_flat_index(), axis=1)], axis=1)

    def _names(self, marked: Any) -> str:
        """List the fields that have any of the ``marked`` values."""
        owner = np.repeat(np.arange(len(self.fields)), [it.width for it in self.fields])
        return listing(self.columns[at] for at in np.unique(owner[marked]))

    def _no_usable_row(self, finite: Mask) -> str:
        if finite.any():
            return "No row is left: each is outside rows=, has no weight or lacks a value."
        gaps = ~np.isfinite(self.values)
        empty = gaps.all(axis=0)
        names = self._names(empty if empty.any() else gaps.any(axis=0))
        cause = "All values are missing or infinite in" if empty.any() else "Every row lacks one of"
        return f"{cause} {names}. Fill the gaps, or name the columns to use with columns=[...]."


def label_series(index: "pd.Index[Any]", kept: Mask, labels: Indices) -> "pd.Series[int]":
    """Return ``labels`` on ``index``, with <NA> for the rows that are not ``kept``."""
    array = pd.arrays.IntegerArray(labels.astype(np.int64), ~kept)
    return pd.Series(array, index.copy(), name=LABELS, copy=False)


def finite_rows(values: Floats) -> Mask:
    finite = np.isfinite(values)
    return np.ones(len(values), bool) if finite.all() else np.asarray(finite.all(axis=1))


def _subset(values: Sizes, kept: Mask) -> Sizes:
    return values if kept.all() else values.compress(kept, axis=0)
