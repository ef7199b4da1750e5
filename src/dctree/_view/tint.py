"""Colours for the scatter's points other than their clusters'."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from dctree._arrays import Floats, Longs
from dctree._hierarchy.scores import glosh
from dctree._model.distance_model import DistanceModel
from dctree._model.labelling import Labelling
from dctree._model.membership import membership
from dctree._model.model import Model
from dctree._table.columns import listing
from dctree._table.explain import Side, coded
from dctree._table.kinds import Column, holds_flags, holds_numbers, kind_of
from dctree._view.palette import PALETTE, RAMP
from dctree._view.scatter import title
from dctree._view.text import cell_text

CLUSTER, OUTLIER, MEMBERSHIP = "cluster", "outlier score", "membership"

_SHADES = 32
_TAIL = 0.01  # of the values at each end, which share its shade, or an outlier would take the ramp
_CATEGORIES = 8  # the commonest, which get a colour each
_SHARES_AT_ONCE = 2**23


class Tint(NamedTuple):
    """A colour for each point, and the key to them."""

    shades: Longs  # a place in the palette, or -1 for none
    palette: list[str]
    key: list[str]  # the words for each colour, or for the two ends of a ramp
    is_ramp: bool


class Tints:
    """What the points of one tree can be coloured by."""

    def __init__(self, model: Model) -> None:
        has_scores = isinstance(model, DistanceModel)
        self._scores = [CLUSTER, *[OUTLIER] * has_scores, MEMBERSHIP]
        self._columns = [it for _, it in model.table.frame.items() if _can_tint(it)]
        titles = (title(it.name) for it in self._columns)
        self.titles = [*self._scores, *(it + " (column)" * (it in self._scores) for it in titles)]

    def number(self, name: Hashable) -> int:
        """Return the place of a score or a column among ``titles``."""
        if title(name) not in self.titles:
            raise ValueError(
                f"There is no {name!r} to colour by. There are {listing(self.titles)}."
            )
        return self.titles.index(title(name))

    def is_fixed(self, number: int) -> bool:
        """Tell whether a tint stays the same through edits."""
        return number >= len(self._scores)

    def tint(self, number: int, found: Labelling, slots: Longs) -> Tint:
        """Colour some ``slots`` by one of ``titles``, other than the first."""
        model = found.model
        if self.is_fixed(number):
            column = self._columns[number - len(self._scores)].take(model.rows.position[slots])
            is_ordered = column.dtype.kind in "mM" or holds_numbers(column)
            return (_ramp if is_ordered and not holds_flags(column) else _categories)(column)
        if isinstance(model, DistanceModel) and self.titles[number] == OUTLIER:
            scores = glosh(model.hierarchy, found.condensed(), found.min_size, model.levels.floor)
            return _ramp(pd.Series(scores[slots]))
        return _ramp(pd.Series(_strongest_shares(found, slots)))


def _can_tint(column: Column) -> bool:
    return column.dtype != object or kind_of(column.iloc[:1000]) not in ("vector", "other")


def _strongest_shares(found: Labelling, slots: Longs) -> Floats:
    """Return the largest entry of ``membership`` for each of ``slots``."""
    rows, table = found.model.rows, found.model.table
    if not table.metric.has_coordinates:  # its shares come for all rows, in the order of the table
        shares = membership(found, None, found.labels[rows.slot[table.kept]])
        places = table.kept.cumsum()[rows.position[slots]] - 1
        return np.asarray(shares.max(axis=0, initial=0)[places])
    blocks = np.array_split(slots, len(slots) * found.n_clusters // _SHARES_AT_ONCE + 1)
    every = (membership(found, table.points[rows.position[it]], found.labels[it]) for it in blocks)
    return np.concatenate([shares.max(axis=0, initial=0) for shares in every])


def _ramp(column: Column) -> Tint:
    present = np.flatnonzero(column.notna() & ~column.isin([np.inf, -np.inf]))
    shades, side = np.full(len(column), -1), Side.of(column, present, None)
    if not len(present):
        return Tint(shades, [], [], False)
    values = side.numbers()
    low, high = np.quantile(values, [_TAIL, 1 - _TAIL], method="nearest")
    low, high = (low, high) if low < high else (values.min(), values.max())
    shares = (values.clip(low, high) / 2 - low / 2) / (high / 2 - low / 2 or 1)
    shades[present] = np.rint(shares * (_SHADES - 1))
    ends = (cell_text(side.cells.iloc[np.argmax(values == it)], 3) for it in (low, high))
    marks = "≤ " * bool(values.min() < low), "≥ " * bool(values.max() > high)
    stops = np.array([list(bytes.fromhex(it[1:])) for it in RAMP])
    steps = np.linspace(0, len(RAMP) - 1, _SHADES)
    colours = np.array([np.interp(steps, np.arange(len(RAMP)), it) for it in stops.T], np.uint8)
    palette = [f"#{bytes(it).hex()}" for it in colours.T]
    return Tint(shades, palette, [mark + end for mark, end in zip(marks, ends, strict=True)], True)


def _categories(column: Column) -> Tint:
    cells, values = coded(column)
    codes = cells.fillna(-1).to_numpy(int)
    common = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[:_CATEGORIES]
    shade = np.full(len(values) + 1, -1)
    shade[common] = np.arange(len(common))
    key = list(map(cell_text, values[common]))
    return Tint(shade[codes], list(PALETTE[: len(common)]), key, False)
