"""Tells an id from a measurement, by its name and its values together."""

import re
from collections.abc import Hashable

import numpy as np

from dctree._arrays import without_repeats
from dctree._table.kinds import Column

_ID_WORDS = {"id", "uid", "uuid", "guid"}
# These may also name a measurement, such as a price index.
_COUNTER = re.compile(r".*(id|index|key|no|nr|num|number|code|row|serial)|unnamed")


def words(name: Hashable) -> list[str]:
    """Return the words of a column's name, in lower case."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", str(name))
    return re.findall("[a-z]+", spaced.lower())


def may_be_id(name: Hashable) -> bool:
    parts = words(name) if isinstance(name, str) else []
    return bool(parts and (_ID_WORDS.intersection(parts) or _COUNTER.fullmatch(parts[-1])))


def is_id_by_name(column: Column) -> bool:
    """Tell an id without its values, which a Dask frame does not have at hand."""
    parts = words(column.name) if may_be_id(column.name) else ["per"]
    is_plain = (parts[-1] in _ID_WORDS and "per" not in parts) or parts in (["index"], ["unnamed"])
    return is_plain and column.dtype.kind in "iu"


def is_id(column: Column) -> bool:
    """Tell whether a column of numbers, whose name ``may_be_id``, plainly is one.

    The less the name says, the more the values must: be whole, then distinct, then nearly in a row.
    """
    values = np.sort(column.dropna().to_numpy(np.float64))
    if not np.isfinite(values).all() or (values % 1).any():
        return False
    parts, is_distinct = words(column.name), len(without_repeats(values)) == len(values)
    if parts[-1] in _ID_WORDS and "per" not in parts and not str(column.name)[-1].isdigit():
        return is_distinct or bool(values[-1] > 1)  # and not a yes or no
    if _ID_WORDS.intersection(parts) or parts == ["unnamed"]:
        return is_distinct
    return is_distinct and len(values) > 2 and bool(values[-1] - values[0] < 2 * len(values))
