"""A tree's own snapshot of its input."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dctree._arrays import Floats, Indices, Mask
from dctree._checks import choice, warn
from dctree._metrics import Metric
from dctree._table import columns as column_rules
from dctree._table import misread, scaling
from dctree._table.columns import LABELS, listing
from dctree._table.frames import as_floats, as_frame, as_rows, refuse_rounding
from dctree._table.units import units_differ


@dataclass(frozen=True)
class NewRows:
    """New rows, in the terms of a table."""

    index: "pd.Index[Any]"
    kept: Mask
    points: Floats  # of the kept rows alone


class Table:
    """The used columns as float64, the rows that are kept, and the other columns.

    ``constant`` marks the columns that a scale leaves out; by default, those that do not vary.
    """

    def __init__(
        self,
        values: Floats,
        index: "pd.Index[Any]",
        columns: list[Hashable],
        scale: str | None,
        metric: Metric,
        others: pd.DataFrame | None = None,
        constant: Mask | None = None,
    ) -> None:
        self.values, self.index, self.columns = values, index, columns
        self.metric, self._others = metric, others
        finite = _finite_rows(values)
        if not finite.any():
            raise ValueError(_no_usable_row(values, columns))
        rows = values if scale is None else _subset(values, finite)
        if scale == "auto":
            scale = "standard" if metric.adds_columns and units_differ(rows) else None
        self.scale, self.scaling = scale, None
        if scale is not None:
            constant = scaling.constant_columns(rows) if constant is None else constant
            self.scaling = scaling.fit(rows, scale, constant)
        self.points, self.kept = self._prepare(values, finite)

    @classmethod
    def read(cls, data: Any, columns: Any, scale: str | None, metric: Metric) -> "Table":
        """Check and copy ``data``, with one warning for the rows that are left out."""
        choice("scale", scale, scaling.SCALES)
        if scale not in (None, "auto") and metric.has_own_units:
            raise ValueError(f"metric={metric.name!r} has its own units. Leave scale as None.")
        frame = as_frame(data)
        if not len(frame):
            raise ValueError("The table has no rows.")
        places = column_rules.choose(frame, columns)
        if metric.is_geographic:
            places = column_rules.latitude_longitude(frame, places, columns is not None)
        rest = sorted(set(range(frame.shape[1])) - set(places))
        used = frame if places == list(range(frame.shape[1])) else frame.iloc[:, places]
        values = as_floats(used)
        refuse_rounding(used, values)
        metric.check_table(values)
        misread.refuse_totals(frame, values)
        others = frame.iloc[:, rest].copy() if rest else None
        table = cls(values, frame.index.copy(deep=True), list(used.columns), scale, metric, others)
        table.report(values, table.kept)
        return table

    def need_coordinates(self, feature: str) -> None:
        """Refuse ``feature`` where the table is a matrix of distances."""
        if not self.metric.has_coordinates:
            raise ValueError(f"{feature} needs coordinates, and a precomputed tree has none.")

    @property
    def kept_points(self) -> Floats:
        return _subset(self.points, self.kept)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The used columns and then the others, on a plain range index."""
        used = pd.DataFrame(self.values, copy=False)
        used.columns = pd.Index(self.columns, dtype=object, tupleize_cols=False)
        if self._others is None:
            return used
        others = self._others.reset_index(drop=True)
        return pd.concat([used, others.set_axis(others.columns.to_flat_index(), axis=1)], axis=1)

    def match(self, data: Any) -> NewRows:
        """Match new rows to the columns by name, or by position where they have no names."""
        frame, names = as_rows(data, self.columns)
        values = as_floats(frame.iloc[:, column_rules.match(frame, names)])
        points, kept = self._prepare(values, _finite_rows(values))
        self.report(values, kept)
        # Scaling may take a distant row past the largest float.
        return NewRows(frame.index, kept, np.nan_to_num(_subset(points, kept), copy=False))

    def beside(self, facts: pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
        """Return ``facts`` and then a value for each used column, under names that do not clash."""
        taken = {*facts.columns, *self.columns}

        def free(name: Hashable) -> Hashable:
            return free(f"{name}_column") if name in taken else name

        names = [free(name) if name in set(facts.columns) else name for name in self.columns]
        header = pd.Index([*facts.columns, *names], tupleize_cols=False)
        return pd.concat([facts, values], axis=1, ignore_index=True).set_axis(header, axis=1)

    def series(self, positions: Indices, values: Floats, name: str) -> "pd.Series[float]":
        """Return ``values`` of the rows at ``positions`` on the index, and NaN for the others."""
        full = np.full(len(self.index), np.nan)
        full[positions] = values
        return pd.Series(full, self.index.copy(), name=name, copy=False)

    def _prepare(self, values: Floats, finite: Mask) -> tuple[Floats, Mask]:
        points = values if self.scaling is None else self.scaling.apply(values)
        return points, self.metric.usable(points, finite, self.columns)

    def report(self, values: Floats, kept: Mask) -> None:
        """Warn of the rows of ``values`` that are not ``kept``."""
        if kept.all():
            return
        gaps = ~np.isfinite(values[~kept])
        names = [self.columns[at] for at in np.flatnonzero(gaps.any(axis=0))]
        causes = [f"a missing or infinite value in {listing(names)}"] if names else []
        if not gaps.any(axis=1).all():
            causes.append(self.metric.unusable)
        warn(f"Left out {len(gaps):,} of {len(kept):,} rows with {', or '.join(causes)}.")


def label_series(index: "pd.Index[Any]", kept: Mask, labels: Indices) -> "pd.Series[int]":
    """Return ``labels`` on ``index``, with <NA> for the rows that are not ``kept``."""
    array = pd.arrays.IntegerArray(labels.astype(np.int64), ~kept)
    return pd.Series(array, index.copy(), name=LABELS, copy=False)


def _finite_rows(values: Floats) -> Mask:
    finite = np.isfinite(values)
    return np.ones(len(values), bool) if finite.all() else np.asarray(finite.all(axis=1))


def _subset(values: Floats, kept: Mask) -> Floats:
    return values if kept.all() else values.compress(kept, axis=0)


def _no_usable_row(values: Floats, columns: list[Hashable]) -> str:
    gaps = ~np.isfinite(values)
    empty = gaps.all(axis=0)
    names = listing(
        columns[at] for at in np.flatnonzero(empty if empty.any() else gaps.any(axis=0))
    )
    cause = "All values are missing or infinite in" if empty.any() else "Every row lacks one of"
    return f"{cause} {names}. Fill the gaps, or name the columns to use with columns=[...]."
