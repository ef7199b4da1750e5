"""The coordinates of the scatter's points."""

from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices
from dctree._engine.principal import principal_directions
from dctree._model.model import Model
from dctree._table.columns import LABELS, holds_numbers, listing
from dctree._table.frames import as_floats
from dctree._view.sample import sample

_PCA_CELLS = 2_000_000  # the directions are fitted to about this many values
_FLATTEST = 4  # a plot with one side more than this times the other is stretched instead
_COMPONENTS = ("PC 1", "PC 2")
_POSITION = "row position"


class Coordinate(NamedTuple):
    """One axis of the scatter."""

    number: int  # its place among the titles
    low: float
    high: float
    shares: Floats  # for each point, from 0 at ``low`` to 1 at ``high``

    def share(self, values: Floats) -> Floats:
        """Return where ``values`` fall. Halving keeps the differences in range."""
        return (values / 2 - self.low / 2) / (self.high / 2 - self.low / 2)


class Scatter:
    """Two coordinates of the drawn rows, which are in slot order."""

    def __init__(self, model: Model, clusters: Indices) -> None:
        self._model, table = model, model.table
        self.slots = sample(model, clusters)
        self.is_sample = len(self.slots) < len(model.rows)
        used = len(table.columns)
        if table.metric.has_coordinates:
            others = enumerate(table.frame.iloc[:, used:].items(), used)
            numeric = [
                at for at, (name, other) in others if holds_numbers(other) and name != LABELS
            ]
            self._columns = [*range(used), *numeric]
            self._derived = {1: (_POSITION,), 2: ()}.get(used, _COMPONENTS)
        else:  # a row's distances to the others serve as its coordinates
            self._columns, self._derived = [], _COMPONENTS
        self.titles = [*self._derived, *(title(table.frame.columns[at]) for at in self._columns)]
        is_map = [name[:3].lower() for name in self.titles[:2]] == ["lat", "lon"]
        is_swapped = is_map or table.metric.is_geographic or self._derived == (_POSITION,)
        self.choose(*((1, 0) if is_swapped else (0, 1)))

    def number(self, name: Hashable) -> int:
        """Return the place of a column or a component among ``titles``."""
        if title(name) not in self.titles:
            raise ValueError(
                f"There is no numeric column {name!r} to plot. There are {listing(self.titles)}."
            )
        return self.titles.index(title(name))

    def choose(self, x: int, y: int) -> None:
        """Plot two of ``titles``, by number."""
        self.x, self.y = self._coordinate(x), self._coordinate(y)

    @property
    def aspect(self) -> float | None:
        """The width over the height that is to scale, if both axes measure the distance."""
        table, x, y = self._model.table, self.x, self.y
        first = len(self._derived)
        columns = range(first, first + len(table.columns) * (table.scale is None))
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

    def _coordinate(self, number: int) -> Coordinate:
        if number not in range(len(self.titles)):
            raise ValueError(f"The scatter has no coordinate number {number!r}.")
        values = self._values(number, self._model.rows.position[self.slots])
        values[~np.isfinite(values)] = np.nan
        present = values[~np.isnan(values)]
        low, high = (float(present.min()), float(present.max())) if len(present) else (0.0, 0.0)
        if low == high:
            low, high = low - max(1, abs(low) / 2), high + max(1, abs(high) / 2)
        axis = Coordinate(number, low, high, values)
        return axis._replace(shares=axis.share(values))

    def _values(self, number: int, positions: Indices) -> Floats:
        table = self._model.table
        if number >= len(self._derived):
            place = self._columns[number - len(self._derived)]
            return as_floats(table.frame.iloc[:, [place]].take(positions))[:, 0]
        if self._derived == (_POSITION,):
            return positions.astype(float)
        center, directions = self._components
        blocks = np.array_split(positions, len(positions) * len(center) // _PCA_CELLS + 1)
        return np.concatenate([(self._points(at) - center) @ directions[number] for at in blocks])

    def _points(self, positions: Indices) -> Floats:
        return self._model.table.metric.drawn(self._model.table.points[positions])

    @cached_property
    def _components(self) -> tuple[Floats, Floats]:
        order, width = self._model.rows.position, len(self._model.table.columns)
        points = self._points(order[:: len(order) * width // _PCA_CELLS + 1])
        center = points.mean(axis=0)
        return center, principal_directions(points - center)


def title(column: Hashable) -> str:
    """Return a column's name as text. A bare number would look like data."""
    return f"column {column}" if isinstance(column, int | np.integer) else str(column)
