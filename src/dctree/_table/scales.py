"""Reads ``scale``: which way each field is to be scaled."""

import datetime
import math
import numbers
from collections.abc import Hashable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dctree._metrics import Metric
from dctree._table.columns import listing
from dctree._table.fields import Category, Field, Time

FITTED = ("standard", "robust", "minmax", "log", "quantile")
CURVED = ("log", "quantile", "asinh")

Scale = str | Mapping[Any, Any] | None


class Way(NamedTuple):
    """One of ``FITTED``, or else "unit" or "asinh" with the amount that values are divided by."""

    name: str = "unit"
    amount: float = 1.0


def plain(scale: Any) -> Scale:
    """Check the form of ``scale``, and return a copy of it in Python's own types."""
    if isinstance(scale, Mapping):
        return {plain_name(name): _plain(entry) for name, entry in scale.items()}
    if not isinstance(scale, str | None) or scale not in (None, *FITTED, "auto"):
        raise ValueError(
            f"scale must be one of {listing([None, *FITTED, 'auto'])}, or a dict by column such "
            f"as {{'income': 'log', 'km': 5}}, not {scale!r}."
        )
    return scale


def ways(scale: Scale, fields: list[Field], metric: Metric) -> list[Way]:
    """Return the way of each field. A name for all leaves categories and places on Earth alone."""
    fixed = 2 if metric.is_geographic else 0 if metric.has_coordinates else len(fields)
    if scale and len(fields) == fixed and (isinstance(scale, str) or not metric.is_geographic):
        raise ValueError(f"metric={metric.name!r} has its own units. Leave scale as None.")
    if not isinstance(scale, Mapping):
        entries = [None if isinstance(field, Category) else scale for field in fields]
        entries[:fixed] = [None] * fixed
    elif unknown := scale.keys() - {field.name for field in fields}:
        raise ValueError(
            f"scale names {listing(sorted(unknown, key=str))}, but the columns in use are "
            f"{listing(field.name for field in fields)}. Name all that you want in columns=[...]."
        )
    else:
        entries = [scale.get(field.name) for field in fields]
    found = [_way(entry, field) for entry, field in zip(entries, fields, strict=True)]
    if metric.is_geographic and (found[0] != found[1] or found[0].name != "unit"):
        raise ValueError(
            f"Under haversine, give {fields[0].name!r} and {fields[1].name!r} the same scale: the "
            "kilometres in one unit of distance."
        )
    return found


def words(scale: Scale) -> list[str]:
    """Return a few words on ``scale``, if there is any."""
    if not isinstance(scale, Mapping):
        return [f"{scale} scale"] * bool(scale)
    parts = [f"{name} {_entry_words(it)}" for name, it in scale.items() if it is not None]
    return [f"scale: {', '.join(parts)}" if len(parts) <= 3 else "scaled by column"] * bool(parts)


def _entry_words(entry: Any) -> str:
    if isinstance(entry, tuple):
        return f"asinh {entry[1]:g}"
    return entry if entry in FITTED else f"per {entry}"


def plain_name(name: Hashable) -> Hashable:
    """Return a column's name in Python's own type."""
    return name.item() if isinstance(name, np.number | np.str_) else name


def _plain(entry: Any) -> Any:
    if isinstance(entry, datetime.timedelta | np.timedelta64):
        return str(pd.Timedelta(entry)).removesuffix(" 00:00:00")
    if isinstance(entry, list | tuple):
        return tuple(map(_plain, entry))
    return entry.item() if isinstance(entry, np.generic) else entry


def _way(entry: Any, field: Field) -> Way:
    name: Hashable = field.name
    if isinstance(field, Category):
        if entry is None or _is_positive(entry):
            return Way(amount=entry or 1.0)
        choices = "a positive number, which divides the distance of 1 between its values"
    elif isinstance(entry, str) and entry in FITTED:
        return Way(entry)
    elif isinstance(field, Time):
        with suppress(ValueError, OverflowError):
            has_unit = isinstance(entry, str) and any(map(str.isalpha, entry))
            if has_unit and (nanoseconds := pd.Timedelta(entry).value) > 0:
                return Way(amount=nanoseconds)
        choices = f"the duration that is one unit of distance, as in {{{name!r}: '7D'}}, or one of "
        choices += listing(FITTED)
    elif entry is None or _is_positive(entry):
        return Way(amount=entry or 1.0)
    elif isinstance(entry, tuple) and entry[:-1] == ("asinh",) and _is_positive(entry[-1]):
        return Way(*entry)
    else:
        choices = (
            f"a positive number, ('asinh', a positive number), None or one of {listing(FITTED)}"
        )
    raise ValueError(f"The scale of column {name!r} must be {choices}, not {entry!r}.")


def _is_positive(entry: Any) -> bool:
    is_real = isinstance(entry, numbers.Real) and not isinstance(entry, bool)
    return is_real and 0 < entry < math.inf
