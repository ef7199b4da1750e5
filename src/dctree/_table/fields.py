"""A *field* is a used column: how its cells become numbers, and those numbers cells again."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from dctree._arrays import Floats, Values
from dctree._table import kinds, text
from dctree._table.kinds import Column

MOST_CATEGORIES = 1000
_MOST_CELLS = 2**27  # in the coordinates of one column of categories, which take 1 GiB


@dataclass(frozen=True, eq=False)
class Field:
    """A column of numbers, booleans among them. The subclasses are the other kinds."""

    name: Hashable

    @property
    def width(self) -> int:
        """How many numbers stand for a cell."""
        return 1

    def read(self, column: Column) -> Floats:
        """Return the numbers (rows, width) of ``column``, with NaN for what is missing."""
        if kinds.kind_of(column) not in ("number", "boolean", "empty"):
            raise self._wrong(column, "numbers", "Convert it with pd.to_numeric.")
        return column.to_numpy(np.float64, na_value=np.nan)[:, None]

    def cells(self, values: Floats) -> Column:
        """Return the column that ``read`` gave ``values`` for."""
        return pd.Series(values[:, 0], copy=False)

    def literal(self, values: Floats) -> object:
        """Return one row's cell as it is written in code."""
        return float(values[0])

    def _wrong(self, column: Column, wanted: str, cure: str) -> ValueError:
        return ValueError(f"Column {self.name!r} holds {column.dtype}, not {wanted}. {cure}")


@dataclass(frozen=True, eq=False)
class Time(Field):
    """Dates or durations, as nanoseconds since the column's least."""

    origin: Any  # a Timestamp or a Timedelta

    def read(self, column: Column) -> Floats:
        if (kind := kinds.kind_of(column)) == "empty":
            return np.full((len(column), 1), np.nan)
        is_date = isinstance(self.origin, pd.Timestamp)
        try:
            if kind not in ("time", "text"):
                raise TypeError(kind)
            parse: Any = pd.to_datetime if is_date else pd.to_timedelta
            form = {"format": "ISO8601"} if is_date else {}
            since = (kinds.times(column) if kind == "time" else parse(column, **form)) - self.origin
            ticks = since.to_numpy().view(np.int64) * float(pd.Timedelta(1, since.dt.unit).value)
        except TypeError, ValueError, AttributeError:
            like = f"times like {self.literal(np.zeros(1))!r}"
            raise self._wrong(
                column, like, "Give it the type and time zone of the tree's."
            ) from None
        return np.where(since.isna(), np.nan, ticks)[:, None]

    def cells(self, values: Floats) -> Column:
        ticks = np.rint(values[:, 0] / pd.Timedelta(1, self.origin.unit).value)
        return pd.Series(ticks.astype(f"m8[{self.origin.unit}]")) + self.origin  # type: ignore[no-any-return]

    def literal(self, values: Floats) -> object:
        return str(self.cells(values[None]).iloc[0])


@dataclass(frozen=True, eq=False)
class Category(Field):
    """Values that are only alike or not, as their places in a list. One past it is a new value."""

    categories: "pd.Index[Any]"

    def read(self, column: Column) -> Floats:
        codes, found = kinds.categories_of(column)
        places = self.categories.get_indexer(as_objects(found.tolist()))
        return np.append(np.where(places < 0, len(self.categories), places), np.nan)[codes, None]

    def cells(self, values: Floats) -> Column:
        codes = np.nan_to_num(values[:, 0], nan=-1).astype(int)
        return pd.Series(pd.Categorical.from_codes(codes, self.categories))

    def literal(self, values: Floats) -> object:
        return self.categories[int(values[0]) :].tolist()[0]


@dataclass(frozen=True, eq=False)
class Vector(Field):
    """Lists or arrays of one length, such as embeddings."""

    length: int

    @property
    def width(self) -> int:
        return self.length

    def read(self, column: Column) -> Values:
        cells = column.to_numpy(object)[present := column.notna().to_numpy()]
        stored = float_type({getattr(cell, "dtype", None) for cell in cells}, True)
        values: Values = np.full((len(column), self.length), np.nan, stored)
        if _lengths(column.name, cells) - {self.length}:
            raise ValueError(f"Column {self.name!r} must hold vectors of {self.length} numbers.")
        for at, cell in zip(np.flatnonzero(present).tolist(), cells, strict=True):
            try:
                values[at] = cell
            except TypeError, ValueError:
                raise ValueError(
                    f"Column {self.name!r} has no flat list of numbers at position {at}."
                ) from None
        return values

    def cells(self, values: Floats) -> Column:
        return pd.Series(list(values), dtype=object)

    def literal(self, values: Floats) -> object:
        return values.tolist()


def field_for(column: Column) -> Field:
    """Return the field that ``column`` is, or refuse one that can be no part of a distance."""
    match kinds.kind_of(column):
        case "number" | "boolean" | "empty":
            return Field(column.name)
        case "time":
            return Time(column.name, kinds.times(column).min())
        case "vector":
            return Vector(column.name, max(_lengths(column.name, column.dropna().to_numpy(object))))
        case "text":
            text.refuse_as_categories(column)
            return _category(column)
        case "category":
            return _category(column)
    cure = "Convert it to numbers, dates, text or vectors."
    if column.dtype.kind == "c":
        cure = "Split it into its real and imaginary parts."
    raise ValueError(f"Column {column.name!r} holds {column.dtype}, which has no distance. {cure}")


def float_type(stored: Iterable[Any], keeps_singles: bool) -> type:
    """Return the type in which numbers of the ``stored`` types are held."""
    are_singles = set(stored) <= {np.dtype(np.float16), np.dtype(np.float32)}
    return np.float32 if keeps_singles and are_singles else np.float64


def is_number(field: Field) -> bool:
    return type(field) is Field


def _category(column: Column) -> Category:
    found = kinds.categories_of(column)[1].tolist()
    most = min(MOST_CATEGORIES, _MOST_CELLS // len(column))
    if len(found) > most:
        raise ValueError(
            f"Column {column.name!r} has {len(found):,} different values, and at this size "
            f"categories may have {most:,}. Leave it out, gather its rare values into one, or "
            "embed free text as vectors."
        )
    rising = sorted(found, key=lambda value: (type(value).__name__, str(value)))
    return Category(column.name, as_objects(rising))


def as_objects(values: list[Any]) -> "pd.Index[Any]":
    return pd.Index(values, dtype=object, tupleize_cols=False)


def _lengths(name: Hashable, cells: Any) -> set[int]:
    """Return the one length of the vectors in ``cells``, if there are any."""
    lengths = {len(cell) if types.is_list_like(cell, allow_sets=False) else -1 for cell in cells}
    if -1 in lengths:
        raise ValueError(f"Column {name!r} holds single values, where vectors are needed.")
    if len(lengths) > 1 or 0 in lengths:
        raise ValueError(
            f"The vectors in column {name!r} have from {min(lengths)} to {max(lengths)} numbers. "
            "Give them all one length, and a row that has no vector None."
        )
    return lengths
