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
    return re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", str(name)).lower())


def may_be_id(name: Hashable) -> bool:
    parts = words(name) if isinstance(name, str) else []
    return bool(parts and (parts[0] in _ID_WORDS or _COUNTER.fullmatch(parts[-1])))


def is_id(column: Column) -> bool:
    """Tell whether a column of numbers, whose name ``may_be_id``, plainly is one."""
    values = np.sort(column.dropna().to_numpy(np.float64))
    if not np.isfinite(values).all() or (values % 1).any():
        return False
    distinct, parts = len(without_repeats(values)), words(column.name)
    if _ID_WORDS & {parts[0], parts[-1]}:
        return distinct > 2 or distinct == len(values) or values[-1] > 1  # and not a yes or no
    is_counter = parts == ["unnamed"] or values[-1] - values[0] < 2 * len(values)
    return distinct == len(values) > 2 and bool(is_counter)
