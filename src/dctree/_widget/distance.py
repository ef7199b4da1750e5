"""The options of a tree as the form that the header opens, and each column's share."""

from collections.abc import Hashable
from contextlib import suppress
from contextvars import copy_context
from typing import Any

import numpy as np
import pandas as pd

from dctree._checks import WARNINGS, whole
from dctree._metrics.spaces import EARTH_RADIUS_KM, on_sphere
from dctree._model.distance_model import DistanceModel
from dctree._table.columns import is_labels, place_columns
from dctree._table.fields import Category
from dctree._table.kinds import Column, holds_coordinates, kind_of
from dctree._table.reading import Options, read
from dctree._table.scales import FITTED, Scale
from dctree._table.table import Table
from dctree._table.words import is_free_text
from dctree._view.scatter import title
from dctree._widget.builds import Changes

Form = dict[str, Any]  # ``Form`` in ``js/src/protocol.ts``

_METRICS = "euclidean", "manhattan", "chebyshev", "cosine", "haversine"
_KINDS = {"boolean": "number", "text": "category"}
_SAMPLE_CELLS = 200_000


def describe(model: DistanceModel) -> dict[str, Any]:
    """Return the form as it stands, and what may be chosen in it."""
    table, sample = model.table, _sample(model)
    has_columns = _is_open(table)
    place = place_columns(sample) if has_columns else []
    metrics = [it for it in _METRICS if it != "haversine" or place] if has_columns else []
    kinds = {at: _kind(table, sample.iloc[:, at]) for at in range(sample.shape[1] * has_columns)}
    return {
        "form": _form(model),
        "metrics": list(dict.fromkeys([*metrics, table.metric.name])),
        "place": place,
        "columns": [
            {"at": at, "title": title(sample.columns[at]), "kind": kind}
            for at, kind in kinds.items()
            if kind
        ],
    }


def changes_for(model: DistanceModel, form: Form) -> Changes:
    """Return the arguments of ``rebuild`` for a form."""
    present = _form(model)
    changes: Changes = {"min_points": whole("min_points", form["minPoints"])}
    if (form["used"], form["metric"]) == (present["used"], present["metric"]):
        return changes
    if not form["used"]:
        raise ValueError("Choose at least one column.")
    sample = _sample(model)
    entries = {sample.columns[it["at"]]: _entry(it["way"], it["amount"]) for it in form["used"]}
    kinds = {sample.columns[it["at"]]: kind_of(sample.iloc[:, it["at"]]) for it in form["used"]}
    fixed = {name for name, kind in kinds.items() if kind in ("text", "category")}
    if form["metric"] == "haversine":
        fixed |= set(sample.columns[place_columns(sample)])
    if form["metric"] != present["metric"]:
        changes["metric"] = form["metric"]
    return changes | {"columns": list(entries), "scale": _shortest(entries, fixed)}


def preview(model: DistanceModel, form: Form) -> list[float]:
    """Return the share of each column that a form uses, by a sample of the rows."""
    table, sample = model.table, _sample(model)
    if not _is_open(table):
        return []
    changes = changes_for(model, form)
    del changes["min_points"]
    options = Options(table.columns, table.scale, table.metric.given)._replace(**changes)
    quietly = copy_context()
    quietly.run(WARNINGS.set, [])
    found = shares(quietly.run(read, sample, options))
    return [found.get(sample.columns[it["at"]], 0.0) for it in form["used"]]


def shares(table: Table) -> dict[Hashable, float]:
    """Return each column's share of the mean squared distance, or under Manhattan of the mean."""
    kept = np.flatnonzero(table.kept)
    step = len(kept) // max(1000, _SAMPLE_CELLS // table.points.shape[1]) + 1
    points, owners = table.metric.drawn(table.points[kept[::step]]), table.owners()
    if table.metric.is_geographic:  # latitude and longitude share the chord alike
        scale = table.scale if isinstance(table.scale, dict) else {}
        radius = EARTH_RADIUS_KM / (scale.get(owners[0]) or 1)
        chord = on_sphere(*points.T[:2]) * radius / np.sqrt(2)
        points, owners = (
            np.c_[chord, chord, points[:, 2:]],
            [*owners[:1] * 3, *owners[1:2] * 3, *owners[2:]],
        )
    points = points / (np.abs(points).max() or 1)
    power = 1 if table.metric.name in ("manhattan", "cityblock", "l1") else 2
    spreads = (np.abs(points - points.mean(axis=0)) ** power).mean(axis=0)
    found = dict.fromkeys(table.columns, 0.0)
    for owner, spread in zip(owners, spreads / (spreads.sum() or 1), strict=True):
        found[owner] += float(spread)
    return found


def _is_open(table: Table) -> bool:
    """Tell whether a rebuild can change the columns, the scale and the metric."""
    return table.metric.has_coordinates and table.source.grid is None


def _sample(model: DistanceModel) -> pd.DataFrame:
    positions = model.rows.position
    most = max(2000, _SAMPLE_CELLS // max(model.table.points.shape[1], 10))
    is_matrix = not model.table.metric.has_coordinates
    return model.table.original(positions[: 0 if is_matrix else None : len(positions) // most + 1])


def _kind(table: Table, column: Column) -> str | None:
    """Return how a column can be scaled, if it can be part of a distance."""
    kind = kind_of(column)
    is_unfit = (
        kind in ("empty", "other")
        or is_labels(column.name)
        or column.name == table.source.choice.weights
        or is_free_text(column)
        or (kind == "vector" and not holds_coordinates(column))
    )
    return None if is_unfit and column.name not in table.columns else _KINDS.get(kind, kind)


def _form(model: DistanceModel) -> Form:
    table, used = model.table, []
    places = table.source.places or range(len(table.fields))
    for number, (at, field) in enumerate(zip(places, table.fields, strict=True)):
        is_fixed = isinstance(field, Category) or (table.metric.is_geographic and number < 2)
        scale: Any = table.scale
        entry = scale.get(field.name) if isinstance(scale, dict) else None if is_fixed else scale
        if entry is None or entry in FITTED:
            used.append({"at": at, "way": entry or "none", "amount": ""})
        else:
            way, amount = entry if isinstance(entry, tuple) else ("per", entry)
            used.append({"at": at, "way": way, "amount": str(amount)})
    used = used if _is_open(table) else []
    return {"metric": table.metric.name, "minPoints": model.cloud.min_points, "used": used}


def _entry(way: str, amount: Any) -> Any:
    with suppress(ValueError):  # or else it is a duration
        amount = int(amount) if amount.isdecimal() else float(amount)
    return {"none": None, "per": amount, "asinh": ("asinh", amount)}.get(way, way)


def _shortest(entries: dict[Hashable, Any], fixed: set[Hashable]) -> Scale:
    """Return one name for all columns where that says the same. It leaves the ``fixed`` alone."""
    given = {name: it for name, it in entries.items() if it is not None}
    ways = set(given.values())
    if len(ways) == 1 and ways <= set(FITTED) and given.keys() == entries.keys() - fixed:
        return str(ways.pop())
    return given or None
