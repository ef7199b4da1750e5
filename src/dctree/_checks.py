"""Checks of arguments, with errors that say what to change."""

import inspect
import math
import numbers
import os
import warnings
from collections.abc import Collection, Iterator, Set
from contextvars import ContextVar
from typing import Any

import numpy as np
from pandas.api.types import is_list_like

from dctree._arrays import Longs

MAX_MATRIX_BYTES = 16 * 2**30

# Where set, it gathers the warnings, as those of a background thread would land in any cell.
WARNINGS = ContextVar[list[str] | None]("warnings", default=None)


def whole(name: str, value: Any, least: int = 1) -> int:
    """Return ``value`` as an int of at least ``least``."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def part_count(name: str, value: Any, n: int) -> int:
    """Return ``value`` as a number of parts that ``n`` rows can form."""
    if whole(name, value) > n:
        raise ValueError(f"{name} is {value:,}, but the tree has only {n:,} rows.")
    return int(value)


def optional_whole(name: str, value: Any, least: int = 1) -> int | None:
    """Return ``None``, or ``value`` as an int of at least ``least``."""
    return None if value is None else whole(name, value, least)


def number(name: str, value: Any, least: float = 0.0, most: float = math.inf) -> float:
    """Return ``value`` as a float from ``least`` to ``most``."""
    real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not real or not least <= float(value) <= most:
        span = f"of at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
        raise ValueError(f"{name} must be a number {span}, not {value!r}.")
    return float(value)


def listed(value: Any) -> list[Any]:
    """Return the items of a collection, or a list of the one thing that is none."""
    return list(value) if is_list_like(value) else [value]


def choice(name: str, value: Any, options: Collection[str | None]) -> None:
    """Refuse a ``value`` that is not among ``options``."""
    if not isinstance(value, str | None) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")


def positions(indices: Any, n: int) -> Longs:
    """Return the row positions that ``indices`` picks among ``n``, as NumPy would."""
    if isinstance(indices, slice):
        return np.arange(*indices.indices(n))
    picked = np.asarray(indices)
    if picked.dtype == bool:
        if picked.shape != (n,):
            raise IndexError(f"A boolean mask needs one entry for each of the {n} rows.")
        return np.flatnonzero(picked)
    if picked.size and picked.dtype.kind not in "iu":
        raise IndexError(f"Rows are picked by integer position or boolean mask, not {indices!r}.")
    outside = (picked < -n) | (picked >= n)
    if outside.any():
        raise IndexError(f"Position {picked[outside][0]} is out of bounds for {n} rows.")
    return np.asarray(picked.astype(np.int64) % n)


def node_ids(ids: Any, count: int) -> Longs:
    """Return one id or several as a flat array, each of them below ``count``."""
    given = np.asarray(list(ids) if isinstance(ids, Set | Iterator) else ids).ravel()
    if given.size and given.dtype.kind not in "iu":
        raise IndexError(f"A node's id is a whole number, not {ids!r}.")
    outside = (given < 0) | (given >= count)
    if outside.any():
        raise IndexError(f"There is no node {given[outside][0]}. Ids run from 0 to {count - 1}.")
    return given.astype(np.int64)


def matrix_fits(rows: int, columns: int, way_out: str) -> None:
    """Refuse a float64 matrix that is too large to hold."""
    size = 8 * rows * columns
    if size > MAX_MATRIX_BYTES:
        raise MemoryError(
            f"A {rows:,} x {columns:,} matrix takes {size / 2**30:,.0f} GiB, and the limit is "
            f"{MAX_MATRIX_BYTES // 2**30} GiB. {way_out}"
        )


def amount(size: float) -> str:
    """Return a number of rows, or their weight, as text."""
    return f"{size:,.0f}" if size >= 100 or size == int(size) else f"{size:.3g}"


def warn(message: str) -> None:
    """Warn at the line of the caller's own code."""
    if (gathered := WARNINGS.get()) is not None:
        gathered.append(message)
        return
    package = os.path.dirname(__file__) + os.sep
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, UserWarning, stacklevel=level)
