"""Chooses the columns that make up the distance. Columns go by position, as names may repeat."""

import difflib
import math
from collections.abc import Hashable, Iterable
from typing import Any

import pandas as pd
from pandas.api import types

from dctree._checks import warn
from dctree._table import ids, misread, text
from dctree._table.kinds import Kind, begin_with_numbers, holds_coordinates, holds_numbers, kind_of

LABELS = "cluster"  # the name of our own labels, which a rerun must not cluster on


def named(frame: pd.DataFrame, columns: Any) -> list[int]:
    """Return the positions of one named column or several."""
    single = not types.is_list_like(columns) or (
        isinstance(columns, tuple) and columns in _positions(frame)
    )
    given = [columns] if single else list(columns)
    if not all(isinstance(name, Hashable) for name in given):
        raise TypeError(f"columns must be a name or a list of names, not {columns!r}.")
    names = list(dict.fromkeys(map(_key, given)))
    if not names:
        raise ValueError("columns is empty. Name at least one column, or pass None for all.")
    found = _positions(frame)
    for name in names:
        if name not in found:
            close = difflib.get_close_matches(str(name), list(map(str, found)), 1)
            others = f"There are: {listing(found)}." if found else "The table has no columns."
            hint = f"Did you mean {close[0]!r}?" if close else others
            raise ValueError(f"There is no column {name!r}. {hint}")
    places = [place for name in names for place in found[name]]
    return sorted(places) if isinstance(columns, set | frozenset) else places


def usual(frame: pd.DataFrame, skipped: int | None) -> tuple[list[int], list[int]]:
    """Return the columns to use where none are named, and those that are left out as ids.

    They are the numbers. Failing those it is a lone column of vectors, or else the booleans.
    """
    misread.refuse_other_separator(frame)
    found: dict[Kind, list[int]] = {"number": [], "boolean": [], "vector": []}
    identifiers, has_values = [], frame.iloc[0].notna().to_numpy(copy=True)
    if not has_values.all():
        has_values[~has_values] = frame.iloc[:, ~has_values].notna().any()
    for place, (name, stored) in enumerate(frame.dtypes.items()):
        if place == skipped or is_labels(name) or not has_values[place]:
            continue
        kind = "number" if stored.kind in "iuf" else kind_of(frame.iloc[:, place])
        if kind == "number" and ids.may_be_id(name) and ids.is_id(frame.iloc[:, place]):
            identifiers.append(place)
        elif kind == "text":
            text.check_unused(frame.iloc[:, place])
        elif kind in found:
            found[kind].append(place)
    vectors = [at for at in found["vector"] if holds_coordinates(frame.iloc[:, at])]
    if found["number"] and vectors:
        warn(
            f"Used the numeric columns, and not the vectors in {listing(frame.columns[vectors])}. "
            f"To use those, pass columns={frame.columns[vectors[0]]!r}; to use the numbers with "
            "no warning, name them in columns=[...]."
        )
    # Vectors of different lengths get their own error.
    vectors = vectors or [at for at in found["vector"] if begin_with_numbers(frame.iloc[:, at])]
    if not found["number"] and len(vectors) > 1:
        raise ValueError(
            f"Several columns hold vectors: {listing(frame.columns[vectors])}. Name one or more, "
            f"as in columns={frame.columns[vectors[0]]!r}."
        )
    if not (places := found["number"] or vectors or found["boolean"]):
        kinds = listing(
            f"{name} ({'an id' if at in identifiers else kind if has_values[at] else 'empty'})"
            for at, (name, kind) in enumerate(frame.dtypes.items())
        )
        raise ValueError(
            f"There is no numeric column to cluster on; the columns are: {kinds or 'none'}. "
            "To use categories, dates or ids, name them with columns=[...]."
        )
    return places, identifiers


def numeric(frame: pd.DataFrame, skipped: int | None) -> list[int]:
    """Return the columns of a matrix of distances, which may have labels beside it."""
    if not (found := of_numbers(frame)):
        raise ValueError("A precomputed matrix must hold numbers.")
    return [at for at in found if at != skipped]


def of_numbers(frame: pd.DataFrame) -> list[int]:
    """Return the columns that hold numbers, other than our own labels."""
    columns = enumerate(frame.items())
    return [at for at, (name, it) in columns if holds_numbers(it) and not is_labels(name)]


def match(frame: pd.DataFrame, names: list[Hashable]) -> list[int]:
    """Return the position in ``frame`` of each of a tree's columns."""
    found, names = _positions(frame), list(map(_key, names))
    missing = [name for name in dict.fromkeys(names) if name not in found]
    if missing:
        raise ValueError(f"The rows lack columns that the tree was built on: {listing(missing)}.")
    if sum(len(found[name]) for name in set(names)) != len(names):
        raise ValueError("The rows must have each column as often as the tree's table had it.")
    return [found[name].pop(0) for name in names]


def latitude_longitude(frame: pd.DataFrame, places: list[int], are_named: bool) -> list[int]:
    """Put a position on Earth first, going by names where those tell. Named others follow it."""
    latitudes, longitudes = _by_compass(frame, places)
    if len(latitudes) == len(longitudes) == 1 and latitudes != longitudes:
        pair = latitudes + longitudes
        return pair + [at for at in places if are_named and at not in pair]
    if len(places) == 2 or (are_named and len(places) > 2):
        swapped = latitudes == places[1:2] or longitudes == places[:1]
        return places[1::-1] + places[2:] if swapped else places
    raise ValueError(
        "metric='haversine' takes two columns, latitude and longitude in degrees, not "
        f"{listing(frame.columns[places])}. Name them first in columns=[...]."
    )


def place_columns(frame: pd.DataFrame) -> list[int]:
    """Return the positions of latitude and longitude, if the names of numeric columns tell both."""
    every = _by_compass(frame, list(range(frame.shape[1])))
    north, east = ([at for at in some if holds_numbers(frame.iloc[:, at])] for some in every)
    return north + east if len(north) == len(east) == 1 and north != east else []


def _by_compass(frame: pd.DataFrame, places: list[int]) -> tuple[list[int], list[int]]:
    def called(*names: str) -> list[int]:
        return [at for at in places if set(ids.words(frame.columns[at])).intersection(names)]

    return called("lat", "latitude"), called("lon", "lng", "long", "longitude")


def is_labels(name: Hashable) -> bool:
    """Tell whether a column holds our own labels, even where its frame has levels of names."""
    first, *rest = name if isinstance(name, tuple) and name else (name,)
    return isinstance(first, str) and first == LABELS and all(level == "" for level in rest)


def listing(names: Iterable[Any], most: int = 8) -> str:
    """Return the first few of ``names`` for a message."""
    shown = list(map(repr, names))
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def _key(name: Hashable) -> Hashable:
    """Return ``name`` as a key of a dict, which finds a NaN only if it is the same object."""
    return math.nan if isinstance(name, float) and math.isnan(name) else name


def _positions(frame: pd.DataFrame) -> dict[Hashable, list[int]]:
    found: dict[Hashable, list[int]] = {}
    for place, name in enumerate(frame.columns):
        found.setdefault(_key(name), []).append(place)
    return found
