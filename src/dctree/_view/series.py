"""What a clustering says about each row, its own or a new one, as pandas objects."""

from typing import Any

import numpy as np
import pandas as pd

from dctree._arrays import Indices, Mask
from dctree._checks import matrix_fits
from dctree._hierarchy.scores import Hooks
from dctree._model import membership as soft
from dctree._model.distance_model import need_distances
from dctree._model.labelling import NOISE, Labelling
from dctree._model.predict import all_labels, predict, predict_details, row_strengths
from dctree._runtime.workers import SERIAL
from dctree._table.columns import LABELS
from dctree._table.counters import Counter
from dctree._table.snapping import Groups
from dctree._table.spreading import by_row, series_by_row
from dctree._table.table import NewRows, label_series


def labels(found: Labelling) -> "pd.Series[int]":
    by_position, has_label = all_labels(found)
    return by_row(table := found.model.table, label_series(table.index, has_label, by_position))


def names(found: Labelling) -> "pd.Series[Any]":
    table, named = found.model.table, _names(found, *all_labels(found))
    return by_row(table, pd.Series(named, table.index.copy(), name=LABELS))


def point_types(found: Labelling) -> "pd.Series[Any]":
    by_position, has_label = all_labels(found)
    is_core = np.append(found.core(), False)[found.model.rows.slot]
    codes = np.where(has_label, np.where(by_position < 0, 2, ~is_core), -1)
    types = pd.Categorical.from_codes(codes, pd.Index(["core", "border", "noise"]))
    table = found.model.table
    return by_row(table, pd.Series(types, table.index.copy(), name="point_type"))


def probabilities(found: Labelling) -> "pd.Series[float]":
    model = need_distances(found.model, "probabilities")
    strength = row_strengths(model, found, found.parts, Hooks.own(len(found.parts)))
    return series_by_row(model.table, model.rows.position, strength, "probability")


def predicted(found: Labelling, new: NewRows) -> "pd.Series[int]":
    if (table := found.model.table).snap is None:
        labels = predict(found, new.points)
    else:  # once for each cell
        groups = Groups.of(Counter.of(table).cells(new.values[new.kept]), SERIAL)
        labels = predict(found, new.points.take(groups.leaders(), axis=0)).take(groups.numbers())
    return label_series(new.labels, new.kept, _among(new.kept, labels, -1))


def details(found: Labelling, new: NewRows) -> pd.DataFrame:
    """Return the label, name, probability and outlier score of each new row."""
    model = need_distances(found.model, "details=True")
    label, strength, oddness = predict_details(model, found, new.points)
    label = _among(new.kept, label, -1)
    columns = {
        LABELS: label_series(new.labels, new.kept, label).array,
        "name": _names(found, label, new.kept),
        "probability": _among(new.kept, strength, np.nan),
        "outlier_score": _among(new.kept, oddness, np.nan),
    }
    return pd.DataFrame(columns, new.labels.copy(), copy=False)


def membership(found: Labelling, new: NewRows | None) -> pd.DataFrame:
    """Return each cluster's share of some new rows, or of the table's own."""
    table = found.model.table
    index = table.index if new is None else new.labels
    matrix_fits(len(index), found.n_clusters, "Pass fewer rows at a time, or keep fewer clusters.")
    if new is None:
        by_position, kept = all_labels(found)
        points = table.points if kept.all() else np.nan_to_num(table.points[kept])
        own = points if table.metric.has_coordinates else None
        shares = soft.membership(found, own, by_position[kept])
    else:
        kept, shares = new.kept, soft.membership(found, new.points, predict(found, new.points))
    header = pd.RangeIndex(found.n_clusters, name=LABELS)
    frame = pd.DataFrame(_among(kept, shares, np.nan).T, index.copy(), header, copy=False)
    return by_row(table, frame) if new is None else frame


def _names(found: Labelling, labels: Indices, has_label: Mask) -> Any:
    codes = np.where(has_label, np.where(labels < 0, found.n_clusters, labels), -1)
    return pd.Categorical.from_codes(codes, pd.Index([*found.names, NOISE]))


def _among(kept: Mask, values: Any, blank: float) -> Any:
    """Spread the last axis of ``values`` over the ``kept`` rows."""
    if kept.all():
        return values
    full = np.full((*values.shape[:-1], len(kept)), blank, values.dtype)
    full[..., kept] = values
    return full
