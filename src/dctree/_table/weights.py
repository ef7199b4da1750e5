"""Reads ``weights`` and ``rows``, which each say something of every row."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from dctree import _checks
from dctree._arrays import Floats, Mask, Sizes
from dctree._table import columns
from dctree._table.kinds import Column, kind_of

_BITS = 52  # a float64 adds whole numbers exactly below two to this power


def read_weights(
    frame: pd.DataFrame, given: Any, by_label: bool
) -> tuple[Sizes | None, int | None]:
    """Return the weight of each row, and the place of the column that has them if one does."""
    if given is None:
        return None, None
    if isinstance(given, Hashable) and (not types.is_list_like(given) or given in frame.columns):
        place, *more = columns.named(frame, [given])
        if more:
            raise ValueError(f"weights={given!r} names {len(more) + 1} columns. Rename one.")
        return _checked(frame.iloc[:, place], f"Column {given!r}, the weights,"), place
    column = _aligned("weights", given, frame.index, by_label)
    same = (at for at, name in enumerate(frame.columns) if name == column.name)
    own = next((at for at in same if np.array_equal(frame.iloc[:, at], column)), None)
    return _checked(column, "weights"), own


def read_rows(given: Any, index: "pd.Index[Any]", by_label: bool) -> Mask:
    """Mark the rows that a mask, positions or index labels pick."""
    if types.is_list_like(given) and not isinstance(given, pd.Index):
        column = given if isinstance(given, pd.Series) else pd.Series(_listed(given))
        kind = kind_of(column)
        is_flags = kind == "number" and len(column) == len(index) > 2 and column.isin([0, 1]).all()
        if kind == "boolean" or is_flags:
            return _aligned("rows", given, index, by_label).to_numpy(bool, na_value=False).copy()
        if kind not in ("number", "empty"):
            given = pd.Index(column.tolist())
    if isinstance(given, pd.Index):
        if len(unknown := given[~given.isin(index)]):
            raise ValueError(f"No row has the index label {unknown[0]!r}.")
        return np.array(index.isin(given))
    marked = np.zeros(len(index), bool)
    marked[_checks.positions(_listed(given), len(index))] = True
    return marked


def _listed(given: Any) -> Any:
    return list(given) if isinstance(given, set | frozenset) else given


def _aligned(what: str, given: Any, index: "pd.Index[Any]", by_label: bool) -> Column:
    """Return a value for each row. A Series goes ``by_label`` if the table came with an index."""
    if by_label and isinstance(given, pd.Series) and not given.index.equals(index):
        if not (given.index.is_unique and index.isin(given.index).all()):
            raise ValueError(
                f"The index of {what} lacks rows of the table. Mend it, or go by position with "
                ".to_numpy()."
            )
        return given.reindex(index)
    if not isinstance(given, pd.Series):
        name = getattr(given, "name", None)  # of a Polars series
        given = np.asarray(given)
        given = pd.Series(given, name=name, copy=False) if given.ndim == 1 else given
    if given.shape != index.shape:
        raise ValueError(
            f"{what} must have one value for each of the {len(index):,} rows, not the shape "
            f"{given.shape}."
        )
    return given  # type: ignore[no-any-return]


def _checked(column: Column, what: str) -> Sizes:
    return exact(valid(column, what), what)


def valid(column: Column, what: str) -> Floats:
    """Return some weights as floats, or refuse them."""
    if kind_of(column) not in ("number", "boolean"):
        raise ValueError(f"{what} must be numbers, not {column.dtype}.")
    weights = column.to_numpy(np.float64, na_value=np.nan)
    if not 0 <= weights.min() <= weights.max() < np.inf:
        at = int(np.argmin((weights >= 0) & (weights < np.inf)))
        fault = (
            "missing" if np.isnan(weights[at]) else "negative" if weights[at] < 0 else "infinite"
        )
        raise ValueError(
            f"{what} must be finite and at least 0, but the one at position {at} is {fault}. "
            "Drop such rows, or give them the weight 0."
        )
    return weights


def exact(weights: Floats, what: str) -> Sizes:
    """Round ``weights`` up to a common step, so that no order of rows can change a sum."""
    if (most := weights.max()) == 0:
        raise ValueError(f"{what} must not all be zero.")
    total = rounded(weights, most * len(weights)).sum() if most < 2.0**_BITS else np.inf
    if total >= 2.0**_BITS:
        raise ValueError(f"{what} must add up to less than 2**{_BITS}. Use a larger unit.")
    whole = weights.astype(np.int64)
    return whole if np.array_equal(whole, weights) else rounded(weights, total)


def rounded(weights: Sizes, total: float) -> Sizes:
    step = 2.0 ** max(int(np.frexp(total)[1]) - _BITS, -1000)
    return np.asarray(np.ceil(weights / step) * step)
