"""An index as plain data. pandas' own pickles do not load across its releases or backends."""

from contextlib import suppress
from typing import Any, cast

import numpy as np
import pandas as pd


def pack(index: "pd.Index[Any]") -> dict[str, Any]:
    """Return ``index`` as builtins and NumPy arrays, with no trace of rows that were dropped.

    Levels and categories would list those.
    """
    if isinstance(index, pd.MultiIndex):
        return {"levels": [pack(index.get_level_values(at)) for at in range(index.nlevels)]}
    return {"name": index.name, **_contents(index)}


def unpack(state: dict[str, Any]) -> "pd.Index[Any]":
    """Return the index that ``pack`` was given."""
    if "levels" in state:
        return pd.MultiIndex.from_arrays([unpack(level) for level in state["levels"]])
    return _index(state).rename(state["name"])  # type: ignore[no-any-return]


def _contents(index: "pd.Index[Any]") -> dict[str, Any]:
    kind: Any = index.dtype
    if isinstance(index, pd.RangeIndex):
        return {"range": (index.start, index.stop, index.step)}
    if isinstance(index, pd.CategoricalIndex):
        index = index.remove_unused_categories()
        codes = np.array(index.codes)
        return {"codes": codes, "categories": pack(index.categories), "ordered": kind.ordered}
    if isinstance(index, pd.IntervalIndex):
        return {"left": pack(index.left), "right": pack(index.right), "closed": index.closed}
    if isinstance(index, pd.PeriodIndex):
        return {"ordinals": np.array(index.astype(np.int64)), "period": index.freqstr}
    if isinstance(index, pd.DatetimeIndex) and index.tz is not None:
        return {"utc": np.array(index.tz_convert(None)), "zone": _zone(kind)}
    if isinstance(kind, np.dtype):
        return {"array": np.array(index)}
    portable = not isinstance(kind, pd.ArrowDtype) and kind.name != "str"
    return {
        "objects": cast(Any, index).to_numpy(object, na_value=None),
        "type": kind.name * portable,
    }


def _index(state: dict[str, Any]) -> Any:
    """Arrays are copied, since joblib may hand over maps of its file."""
    match state:
        case {"range": bounds}:
            return pd.RangeIndex(*bounds)
        case {"codes": codes, "categories": categories, "ordered": ordered}:
            return pd.Index(pd.Categorical.from_codes(np.array(codes), unpack(categories), ordered))
        case {"left": left, "right": right, "closed": closed}:
            return pd.IntervalIndex.from_arrays(unpack(left), unpack(right), closed)
        case {"ordinals": ordinals, "period": period}:
            return pd.Index(pd.arrays.PeriodArray(np.array(ordinals), pd.PeriodDtype(period)))
        case {"utc": times, "zone": zone}:
            return pd.DatetimeIndex(np.array(times), tz="UTC").tz_convert(zone)
        case {"array": array}:
            return pd.Index(np.array(array), array.dtype)
    objects = state["objects"]
    if state["type"]:
        return pd.Index(objects, state["type"])
    # pandas picks the type, but it would round integers beside a gap to floats.
    exact = pd.api.types.infer_dtype(objects) == "integer"
    return pd.Index(pd.array(objects) if exact else objects.tolist(), tupleize_cols=False)


def _zone(kind: pd.DatetimeTZDtype) -> object:
    """Return the name of a time zone, or the zone itself where no name finds it."""
    with suppress(KeyError, TypeError, ValueError):
        if pd.DatetimeTZDtype(kind.unit, str(kind.tz)) == kind:
            return str(kind.tz)
    return kind.tz
