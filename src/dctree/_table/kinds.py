"""What a column holds, whatever type stores it."""

from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api import types

from dctree._arrays import Longs

type Column = pd.Series[Any]
Kind = Literal["number", "boolean", "time", "category", "text", "vector", "empty", "other"]

_BY_CODE: dict[str, Kind] = {"i": "number", "u": "number", "f": "number", "b": "boolean"}
_BY_CODE |= {"m": "time", "M": "time", "c": "other", "U": "text"}
_BY_OBJECTS: dict[str, Kind] = {
    **dict.fromkeys(
        ["integer", "floating", "mixed-integer-float", "integer-na", "decimal"], "number"
    ),
    **dict.fromkeys(
        ["date", "datetime", "datetime64", "timedelta", "timedelta64", "period"], "time"
    ),
    **dict.fromkeys(["bytes", "interval", "categorical"], "category"),
    "boolean": "boolean",
    "string": "text",
}


def kind_of(column: Column) -> Kind:
    """Return the kind of ``column``. One of numbers is "number" even if all are missing."""
    stored = column.dtype
    if isinstance(stored, pd.CategoricalDtype) or str(stored).startswith("dictionary<"):
        return "category" if column.notna().any() else "empty"
    if (kind := _BY_CODE.get(stored.kind)) in ("number", "boolean"):
        return kind
    if types.is_numeric_dtype(stored) and kind is None:
        return "number"
    if not len(present := column.dropna()):
        return "empty"
    if kind or (kind := _BY_OBJECTS.get(types.infer_dtype(present))):
        return kind
    classes = set(map(type, present.to_numpy(object)))
    if any(issubclass(it, list | tuple | np.ndarray) for it in classes):
        return "vector"
    return "text" if all(issubclass(it, str | Real) for it in classes) else "other"


def holds_numbers(column: Column) -> bool:
    """Tell whether ``column`` is of integers or reals."""
    return not isinstance(column.dtype, pd.StringDtype) and kind_of(column) == "number"


def holds_flags(column: Column) -> bool:
    """Tell whether ``column`` is of booleans, or of zeros and ones."""
    if not holds_numbers(column):
        return not isinstance(column.dtype, pd.StringDtype) and kind_of(column) == "boolean"
    values = column.to_numpy(np.float64, na_value=np.nan)
    return all(((it == 0) | (it == 1) | np.isnan(it)).all() for it in (values[:9], values))


def holds_coordinates(column: Column) -> bool:
    """Tell whether ``column`` has vectors of numbers, all of one length, as embeddings are."""
    lengths = set(map(len, column.dropna().to_numpy(object))) if begin_with_numbers(column) else {0}
    return len(lengths) == 1 and min(lengths) > 1


def begin_with_numbers(column: Column) -> bool:
    """Tell whether every cell of ``column`` is a list that is empty or begins with a number."""
    return all(
        isinstance(cell, list | tuple | np.ndarray) and (not len(cell) or isinstance(cell[0], Real))
        for cell in column.dropna().to_numpy(object)
    )


def categories_of(column: Column) -> tuple[Longs, "pd.Index[Any]"]:
    """Return each cell's place among the values that occur, or -1 for a gap, and those values."""
    codes, values = pd.factorize(column)
    # Of an Arrow dictionary, pandas also lists the values of rows that were filtered out.
    occurs = np.bincount(codes + 1, minlength=len(values) + 1)[1:] > 0
    return np.append(np.cumsum(occurs) - 1, -1)[codes], values[occurs]


def times(column: Column) -> Column:
    """Return a column of dates or durations in one of pandas' own types for them."""
    if isinstance(column.dtype, pd.ArrowDtype) or column.dtype == object:
        column = pd.Series(column.tolist(), name=column.name)
    if isinstance(column.dtype, pd.PeriodDtype):
        return pd.Series(column.dt.to_timestamp())
    if column.dtype.kind in "mM":
        return column
    has_zones = all(getattr(cell, "tzinfo", None) for cell in column.dropna())
    return pd.to_datetime(column, utc=has_zones)
