"""Spots the usual ways in which a table's columns spoil the distance, and names the cure."""

from collections.abc import Hashable

import numpy as np

from dctree._arrays import Floats
from dctree._table.columns import listing
from dctree._table.fields import is_number
from dctree._table.ids import words
from dctree._table.table import Table

_SAMPLE_CELLS = 200_000
_NEARLY_ALL = 0.95
_ID_WORDS = {"id", "code", "zip", "zipcode", "postcode", "key", "index", "unnamed"}
_MOST_CODES = 4  # the distinct values of a column that numbers categories
_NARROW = 20  # in a wider table, such as of pixels, columns of a few values are no surprise


def hints(table: Table, *, weighs_columns: bool) -> list[str]:
    """Return a sentence for each thing that the user may want to mend.

    ``weighs_columns`` says that a wide column counts for more, as it does in a distance.
    """
    if len(table.columns) < 2 or table.metric.is_geographic or not table.metric.has_coordinates:
        return []
    kept = np.flatnonzero(table.kept)
    step = len(kept) // max(1000, _SAMPLE_CELLS // table.points.shape[1]) + 1
    positions, is_narrow = kept[::step], len(table.columns) <= _NARROW
    columns = ((it.name, values[positions, 0]) for it, values in table.shown if is_number(it))
    suspects = [name for name, column in columns if _is_identifier(name, column, is_narrow)]
    if len(suspects) == len(table.columns):
        suspects = []
    found = [_leave_out(table, suspects)] if suspects else []

    points = table.points[positions]
    spread = np.var(points / (np.abs(points).max() or 1), axis=0)
    widest = table.owners()[spread.argmax()]
    share = spread.max() / spread.sum() if np.count_nonzero(spread) > 1 else 0
    if weighs_columns and share >= _NEARLY_ALL and widest not in suspects:
        found.append(
            f"Column {widest!r} makes up {min(share, 0.99):.0%} of the distance. "
            'If the columns have different units, pass scale="standard".'
        )
    return found


def _leave_out(table: Table, suspects: list[Hashable]) -> str:
    others = [name for name in table.columns if name not in suspects]
    cure = f"pass columns={others!r}" if len(others) <= 8 else "name the others in columns=[...]"
    if len(suspects) == 1:
        return f"Column {suspects[0]!r} looks like an id or a code. To leave it out, {cure}."
    return f"Columns {listing(suspects)} look like ids or codes. To leave them out, {cure}."


def _is_identifier(name: Hashable, values: Floats, is_narrow: bool) -> bool:
    if (values != np.round(values)).any():
        return False
    distinct = np.unique(values)
    if _ID_WORDS.intersection(words(name)):
        return len(distinct) > 1
    if len(values) < 50:
        return False
    is_counter = len(distinct) == len(values) and np.ptp(np.diff(distinct)) == 0
    return bool(is_counter or (is_narrow and 1 < len(distinct) <= _MOST_CODES))
