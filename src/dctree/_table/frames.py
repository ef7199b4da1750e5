"""Turns whatever holds the data into a DataFrame."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from dctree._arrays import Floats, Values
from dctree._runtime.cluster import is_lazy
from dctree._table.columns import listing
from dctree._table.fields import Field, Vector, float_type, is_number
from dctree._table.kinds import holds_numbers

# Containers that do not hold plain rows in memory, by the method that gets the rows.
_NOT_LOADED = ("compute", "collect", "toarray")
_EXACT = 2.0**53  # a float holds every integer up to here
_BLUR = 1e-6  # the share of a column's range that rounding may take


def is_sparse(data: Any) -> bool:
    """Tell whether ``data`` is one of SciPy's sparse matrices, without importing those."""
    return hasattr(data, "tocsr")


def as_frame(data: Any) -> pd.DataFrame:
    """Return ``data`` as a DataFrame, which may share memory with it."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        return data.to_frame()
    if hasattr(data, "to_pandas"):
        return pd.DataFrame(data.to_pandas())
    for method in _NOT_LOADED:
        if hasattr(data, method):
            graph = "A graph of distances needs metric='precomputed'. For rows of features: "
            raise TypeError(
                graph * is_sparse(data)
                + f"Call .{method}() on this {type(data).__name__} and pass the result."
                + " To cluster it where it is, give DCTree a resolution." * is_lazy(data)
            )
    if isinstance(data, list | tuple):
        lengths = {len(row) for row in data if isinstance(row, list | tuple | np.ndarray)}
        if len(lengths) > 1:
            raise ValueError(f"The rows differ in length, from {min(lengths)} to {max(lengths)}.")
        return pd.DataFrame(list(data))
    if isinstance(data, Mapping):
        return pd.DataFrame(dict(data))
    array = np.asanyarray(data)
    if array.ndim not in (1, 2):
        found = f"an array of shape {array.shape}" if array.ndim else f"a {type(data).__name__}"
        raise TypeError(f"Expected a DataFrame, an array or a list of rows, not {found}.")
    if array.dtype == bool:
        array = array.astype(np.uint8)
    elif not array.dtype.isnative:  # as from a FITS or NetCDF file, which pandas cannot index
        array = array.astype(array.dtype.newbyteorder("="))
    return pd.DataFrame(array, copy=False)


def as_rows(data: Any, fields: list[Field]) -> tuple[pd.DataFrame, bool]:
    """Return one new row or several as a DataFrame, and whether its columns go by name.

    If not, it has a column for each field, or for each number of the fields.
    """
    width = sum(field.width for field in fields)
    if isinstance(data, Mapping | pd.Series) and _is_one_row(data, fields):
        is_series = isinstance(data, pd.Series)
        data = data.to_frame().T.infer_objects() if is_series else [data]  # type: ignore[union-attr]
    elif isinstance(data, pd.Series) and data.name not in [field.name for field in fields]:
        data = data.rename(None)
    frame = as_frame(data)
    if hasattr(data, "columns") or not frame.columns.equals(pd.RangeIndex(frame.shape[1])):
        return frame, True
    if not len(frame):
        frame = pd.DataFrame(np.empty((0, width)))
    elif frame.shape in ((width, 1), (len(fields), 1)) and _is_flat(frame, data):
        frame = frame.T.infer_objects()
    if frame.shape[1] not in (width, len(fields)):
        raise ValueError(
            f"The rows have {frame.shape[1]} columns, and the tree was built on {width}: "
            f"{listing(field.name for field in fields)}."
        )
    return frame, False


def _is_one_row(data: Any, fields: list[Field]) -> bool:
    """Tell the cells of one row from whole columns."""
    first = fields[0]
    if isinstance(data, pd.Series):
        return len(fields) > 1 or (
            isinstance(first.name, str) and data.name != first.name and first.name in data.index
        )
    cell = data.get(first.name, next(iter(data.values()), None))
    if isinstance(first, Vector) and types.is_list_like(cell):
        cell = next(iter(cell), [])
    return not types.is_list_like(cell)


def _is_flat(frame: pd.DataFrame, data: Any) -> bool:
    """Tell whether ``data`` is a list of single values."""
    return not types.is_list_like(frame.iat[0, 0]) and not types.is_list_like(next(iter(data)))


def as_values(frame: pd.DataFrame, fields: list[Field], keeps_singles: bool = False) -> Values:
    """Return the numbers of ``fields`` as an owned, C-ordered array, with NaN for gaps.

    It is of float64, unless it ``keeps_singles`` and there are only those.
    """
    stored = set(frame.dtypes)
    is_plain = all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in stored)
    if is_plain and all(map(is_number, fields)):
        return np.array(frame.to_numpy(), float_type(stored, keeps_singles), order="C")
    if frame.shape[1] == len(fields):
        columns = [column for _, column in frame.items()]
    else:  # each vector is spread over columns
        blocks = np.split(frame.to_numpy(), np.cumsum([it.width for it in fields])[:-1], axis=1)
        columns = [
            pd.Series(list(block) if isinstance(field, Vector) else block[:, 0]).infer_objects()
            for field, block in zip(fields, blocks, strict=True)
        ]
    parts = [field.read(column) for field, column in zip(fields, columns, strict=True)]
    values = parts[0] if len(parts) == 1 and parts[0].flags.owndata else np.hstack(parts)
    return values.astype(float_type([values.dtype], keeps_singles), copy=False)


def refuse_rounding(frame: pd.DataFrame, values: Floats) -> None:
    """Refuse integers so large and so close together that ``values``, as floats, blur them."""
    if max(np.fmax.reduce(values, None), -np.fmin.reduce(values, None)) <= _EXACT:
        return
    for _, column in frame.items():
        if column.dtype.kind == "f" or not holds_numbers(column) or column.isna().all():
            continue
        low, high = column.dropna().min(), column.dropna().max()
        step = np.spacing(size := float(max(-float(low), high)))
        if size > _EXACT and np.isfinite(step) and 0 < int(high) - int(low) < step / _BLUR:
            raise ValueError(
                f"Column {column.name!r} has values near {float(high):.3g}, which a float rounds "
                f"to steps of {step:g}. Subtract its minimum first, or leave it out."
            )
