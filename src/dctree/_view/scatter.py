"""The coordinates of the scatter's points."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dctree._arrays import Floats, Indices
from dctree._engine.principal import principal_directions
from dctree._metrics import SparseGraph
from dctree._model.model import Model
from dctree._table.columns import LABELS, listing
from dctree._table.fields import Category, Vector
from dctree._table.kinds import Column, holds_numbers
from dctree._table.table import Table
from dctree._view.sample import sample
from dctree._view.tsne import tsne

_PCA_CELLS = 2_000_000  # the directions are fitted to about this many values
_FLATTEST = 4  # a plot with one side more than this times the other is stretched instead
_COMPONENTS = ("PC 1", "PC 2")
_MAP = ("Map 1", "Map 2")
_MAPPED_ROWS = 5000  # t-SNE takes about ten seconds for so many
_POSITION = "row position"
_PROFILE = ("place in the tree", "core distance")  # for a graph, which has no coordinates


class Coordinate(NamedTuple):
    """One axis of the scatter."""

    number: int  # its place among the titles
    low: float
    high: float
    shares: Floats  # for each point, from 0 at ``low`` to 1 at ``high``
    kind: str = "real"  # or "whole", "date" or "map"

    def share(self, values: Floats) -> Floats:
        """Return where ``values`` fall. Halving keeps the differences in range."""
        return (values / 2 - self.low / 2) / (self.high / 2 - self.low / 2)


class Scatter:
    """Two coordinates of the drawn rows, which are in slot order."""

    def __init__(self, model: Model, clusters: Indices) -> None:
        self._model, table = model, model.table
        self.slots = sample(model, clusters)
        self.is_sample = len(self.slots) < len(model.rows)
        used = len(table.shown)
        self._columns = [
            at
            for at, (name, column) in enumerate(table.frame.items())
            if holds_numbers(column) or column.dtype.kind in "mM"
            if at < used or name != LABELS
        ]
        self._derived, header = _derived(table), list(table.frame.dtypes.items())
        self.titles = [*self._derived, *(_axis_title(*header[at]) for at in self._columns)]
        is_place = [name[:3].lower() for name in self.titles[:2]] == ["lat", "lon"]
        is_swapped = is_place or table.metric.is_geographic or self._derived == (_POSITION,)
        self.usual = (1, 0) if is_swapped else (0, 1)
        self.map: tuple[int, ...] = ()  # the numbers of the coordinates that keep neighbours
        if table.points.shape[1] > 2 and len(model.rows) > 3:
            self.map = (len(self.titles), len(self.titles) + 1)
            self.titles += _MAP
        self._layout: Floats | None = None
        self.choose(*self.usual)

    def number(self, name: Hashable) -> int:
        """Return the place of a column or a component among ``titles``."""
        names = list(map(self.name, range(len(self.titles))))
        if title(name) not in names:
            raise ValueError(
                f"There is no numeric column {name!r} to plot. There are {listing(self.titles)}."
            )
        return names.index(title(name))

    def name(self, number: int) -> str:
        """Return a title without the unit that it may have."""
        if (at := number - len(self._derived)) in range(len(self._columns)):
            return title(self._model.table.frame.columns[self._columns[at]])
        return self.titles[number]

    def choose(self, x: int, y: int) -> None:
        """Plot two of ``titles``, by number."""
        self.x, self.y = self.coordinate(x), self.coordinate(y)

    def is_ready(self, number: int) -> bool:
        """Tell whether a coordinate takes no time to speak of."""
        return number not in self.map or self._layout is not None

    def lay_out(self) -> Floats:
        """Return the map (2, positions), which is made once, of an even spread of the points."""
        if self._layout is None:
            count, rows = min(len(self.slots), _MAPPED_ROWS), self._model.rows
            slots = self.slots[np.arange(count) * len(self.slots) // count]
            start = np.column_stack([self._projected(it, rows.position[slots]) for it in (0, 1)])
            layout = np.full((2, rows.n_input), np.nan)
            layout[:, rows.position[slots]] = tsne(self._model, slots, start).T
            self._layout = layout
        return self._layout

    @property
    def aspect(self) -> float | None:
        """The width over the height that is to scale, if both axes measure the distance."""
        table, x, y = self._model.table, self.x, self.y
        first = len(self._derived)
        columns = range(first, first + len(table.shown) * (table.is_plain and table.scale is None))
        columns = columns[:2] if table.metric.is_geographic else columns
        components = range(first * (self._derived == _COMPONENTS))
        if not all(axis.number in columns or axis.number in components for axis in (x, y)):
            return None
        aspect = (x.high / 2 - x.low / 2) / (y.high / 2 - y.low / 2)
        return aspect if 1 / _FLATTEST < aspect < _FLATTEST else None

    def locate(self, slot: int) -> list[float | None]:
        """Return where a row lies, drawn or not, as ``shares`` does."""
        position = self._model.rows.position[slot : slot + 1]
        shares = [axis.share(self._values(axis.number, position))[0] for axis in (self.x, self.y)]
        return [float(share) if np.isfinite(share) else None for share in shares]

    def coordinate(self, number: int) -> Coordinate:
        """Return one of ``titles``, by number."""
        if number not in range(len(self.titles)):
            raise ValueError(f"The scatter has no coordinate number {number!r}.")
        values = self._values(number, self._model.rows.position[self.slots])
        values[~np.isfinite(values)] = np.nan
        present = values[~np.isnan(values)]
        low, high = (float(present.min()), float(present.max())) if len(present) else (0.0, 0.0)
        if low == high:
            low, high = low - max(1, abs(low) / 2), high + max(1, abs(high) / 2)
        kind = "map" if number in self.map else "real" if (present % 1).any() else "whole"
        if (column := self._column(number)) is not None and column.dtype.kind == "M":
            kind = "date"
        axis = Coordinate(number, low, high, values, kind)
        return axis._replace(shares=axis.share(values))

    def _values(self, number: int, positions: Indices) -> Floats:
        if number in self.map:
            return np.asarray(self.lay_out()[self.map.index(number), positions])
        if (column := self._column(number)) is not None:
            return on_axis(column.take(positions))
        if self._derived == (_POSITION,):
            return positions.astype(float)
        if self._derived == _PROFILE:
            slots = self._model.rows.slot[positions]
            return (
                self._model.hierarchy.height[self._model.leaves[slots]]
                if number
                else slots.astype(float)
            )
        return self._projected(number, positions)

    def _column(self, number: int) -> Column | None:
        if (at := number - len(self._derived)) not in range(len(self._columns)):
            return None
        return self._model.table.frame.iloc[:, self._columns[at]]

    def _projected(self, number: int, positions: Indices) -> Floats:
        center, directions = self._components
        blocks = np.array_split(positions, len(positions) * len(center) // _PCA_CELLS + 1)
        return np.concatenate([(self._points(at) - center) @ directions[number] for at in blocks])

    def _points(self, positions: Indices) -> Floats:
        return self._model.table.metric.drawn(self._model.table.points[positions])

    @cached_property
    def _components(self) -> tuple[Floats, Floats]:
        order, width = self._model.rows.position, self._model.table.points.shape[1]
        points = self._points(order[:: len(order) * width // _PCA_CELLS + 1])
        center = points.mean(axis=0)
        return center, principal_directions(points - center)


def _derived(table: Table) -> tuple[str, ...]:
    """Return the coordinates that stand in where the used columns are no plane."""
    if not table.metric.has_coordinates:  # a row's distances to the others serve, if it has all
        return _PROFILE if isinstance(table.metric, SparseGraph) else _COMPONENTS
    if table.metric.is_geographic:
        return ()
    if any(isinstance(field, Vector) for field in table.fields):
        return _COMPONENTS
    ordered = sum(not isinstance(field, Category) for field in table.fields)
    return {1: (_POSITION,), 2: ()}.get(ordered, _COMPONENTS)


def on_axis(column: Column) -> Floats:
    """Return numbers as they are, dates as years and durations as days."""
    if column.dtype.kind == "M":
        since = column - pd.Timestamp(0, tz=column.dt.tz)
        return 1970 + on_axis(since) / 365.2425
    days = column.dt.total_seconds() / 86_400 if column.dtype.kind == "m" else column
    return np.array(days.to_numpy(np.float64, na_value=np.nan))


def _axis_title(name: Hashable, stored: Any) -> str:
    return title(name) + {"M": ", year", "m": ", days"}.get(stored.kind, "")


def title(column: Hashable) -> str:
    """Return a column's name as text. A bare number would look like data."""
    return f"column {column}" if isinstance(column, int | np.integer) else str(column)
