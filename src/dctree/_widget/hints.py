"""Spots the usual ways in which a table's columns spoil the distance, and knows the cure."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats
from dctree._table.columns import listing, place_columns
from dctree._table.fields import is_number
from dctree._table.ids import words
from dctree._table.table import Table
from dctree._widget.builds import Changes
from dctree._widget.distance import shares

_SAMPLE_CELLS = 200_000
_NEARLY_ALL = 0.95
_ID_WORDS = {"id", "code", "zip", "zipcode", "postcode", "key", "index", "unnamed"}
_MOST_CODES = 4  # the distinct values of a column that numbers categories
_ENOUGH = 50  # rows, to tell a counter or a code by its values
_NARROW = 20  # in a wider table, such as of pixels, columns of a few values are no surprise


class Hint(NamedTuple):
    fault: str
    action: str  # on its button
    cure: str  # for a page that cannot apply it
    changes: Changes


def hints(table: Table, *, weighs_columns: bool) -> list[Hint]:
    """Return each thing that the user may want to mend.

    ``weighs_columns`` says that the tree has a distance, in which a wide column counts for more.
    """
    is_plain = table.metric.has_coordinates and not table.metric.is_geographic
    if len(table.columns) < 2 or not is_plain or table.source.grid:
        return []
    kept = np.flatnonzero(table.kept)
    positions = kept[:: len(kept) // max(1000, _SAMPLE_CELLS // table.points.shape[1]) + 1]
    columns = {it.name: values[positions, 0] for it, values in table.shown if is_number(it)}
    if weighs_columns and (on_earth := list(_on_earth(table, columns))):
        return on_earth
    suspects = [name for name, it in columns.items() if _is_identifier(name, it)]
    found = []
    if 0 < len(suspects) < len(table.columns):
        kind = "look like ids or codes" if suspects[1:] else "looks like an id or a code"
        found.append(_leave_out(table, suspects, kind))

    by_column = shares(table)
    widest = max(by_column, key=by_column.__getitem__)
    share = by_column[widest] * (np.count_nonzero(list(by_column.values())) > 1)
    if weighs_columns and share >= _NEARLY_ALL and widest in columns and widest not in suspects:
        fault = f"Column {widest!r} makes up {min(share, 0.99):.0%} of the distance."
        cure = 'If the columns have different units, pass scale="standard".'
        found.append(Hint(fault, "Standardise the columns", cure, {"scale": "standard"}))

    most = _MOST_CODES if len(table.columns) <= _NARROW else 2
    meant = table.scale if isinstance(table.scale, dict) else {}  # each was given a thought
    codes = [name for name, it in columns.items() if name not in meant and _is_code(it, most)]
    is_drowned = weighs_columns and sum(by_column[name] for name in codes) < 1 - _NEARLY_ALL
    if codes and not found and not is_drowned and 2 * len(codes) <= len(table.columns):
        kind = "have so few values that they" if codes[1:] else "has so few values that it"
        found.append(_leave_out(table, codes, f"{kind} may slice the clusters"))
    return found


def _on_earth(table: Table, columns: dict[Hashable, Floats]) -> Iterator[Hint]:
    """Yield a hint if the distance is little but latitude and longitude, taken as a flat map."""
    names = list(table.frame.columns[place_columns(table.frame)])
    if not names or not set(names) <= columns.keys():
        return
    is_in_degrees = np.abs(columns[names[0]]).max() <= 90 and np.abs(columns[names[1]]).max() <= 360
    if is_in_degrees and sum(map(shares(table).__getitem__, names)) >= _NEARLY_ALL:
        fault = f"Columns {names[0]!r} and {names[1]!r} are measured as if the Earth were flat."
        changes = {"columns": names, "scale": None, "metric": "haversine"}
        yield Hint(fault, "Measure on the globe", 'Pass metric="haversine".', changes)


def _leave_out(table: Table, suspects: list[Hashable], fault: str) -> Hint:
    others = [name for name in table.columns if name not in suspects]
    cure = f"pass columns={others!r}" if len(others) <= 8 else "name the others in columns=[...]"
    noun, them = ("Columns", "them") if suspects[1:] else ("Column", "it")
    return Hint(
        f"{noun} {listing(suspects, 3)} {fault}.",
        f"Leave {them} out",
        f"To leave {them} out, {cure}.",
        {"columns": others},
    )


def _is_identifier(name: Hashable, values: Floats) -> bool:
    if (values != np.round(values)).any():
        return False
    distinct = np.unique(values)
    if _ID_WORDS.intersection(words(name)):
        return len(distinct) > 1
    return bool(_ENOUGH <= len(distinct) == len(values) and np.ptp(np.diff(distinct)) == 0)


def _is_code(values: Floats, most: int) -> bool:
    return len(values) >= _ENOUGH and not (values % 1).any() and 1 < len(np.unique(values)) <= most
