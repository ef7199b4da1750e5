"""Finds rows by their index labels, as people type them."""

from typing import Any

import numpy as np
import pandas as pd

from dctree._arrays import Ints, Mask
from dctree._model.model import Model


def find(model: Model, wanted: str) -> Ints:
    """Return the slots of the rows with an index label, and then of those with it as a part."""
    wanted, ranked = wanted.strip(), []
    is_free = np.ones(len(model.table.index), bool)
    for matches in _matches(model.table.index, wanted):
        ranked.append(model.rows.slot[matches & is_free])
        is_free &= ~matches
    if not len(slots := np.concatenate(ranked)):
        raise ValueError(f"No row has the index label {wanted!r}.")
    if next(it for it in ranked if len(it)).max() < 0:
        raise ValueError(f"Row {wanted!r} was left out of the tree.")
    return slots[slots >= 0]


def labels_of(index: "pd.Index[Any]") -> "pd.Index[str]":
    """Return each label as text."""
    if isinstance(index, pd.MultiIndex):
        return pd.Index([", ".join(map(str, label)) for label in index])
    return index.astype(str).fillna("nan")


def _matches(index: "pd.Index[Any]", wanted: str) -> list[Mask]:
    """Return the rows that match, in ever looser senses."""
    if isinstance(index, pd.MultiIndex):
        parts = wanted.removeprefix("(").removesuffix(")").split(",")
        parts = [it.strip().strip("'\"") for it in parts]
        levels = map(index.get_level_values, range(index.nlevels))
        leading = [_matches(level, part)[0] for level, part in zip(levels, parts, strict=False)]
        whole = np.logical_and.reduce(leading) & (len(parts) <= index.nlevels)
        return [whole, *_text_matches(index, wanted)]
    if index.dtype.kind in "iuf":
        number = pd.to_numeric(pd.Series([wanted.replace(",", "")]), errors="coerce")
        return [
            index.isin(number.dropna().astype(index.dtype if index.dtype.kind == "f" else object))
        ]
    return _text_matches(index, wanted)


def _text_matches(index: "pd.Index[Any]", wanted: str) -> list[Mask]:
    labels = labels_of(index)
    lower, needle = labels.str.lower(), wanted.lower()
    tests = labels == wanted, lower == needle, lower.str.contains(needle, regex=False)
    return [np.asarray(it, bool) for it in tests]
