"""Equal cells over the bounding box of some points."""

import math
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Longs, Mask


class Grid(NamedTuple):
    """A cell goes by its flat index in ``shape``."""

    low: Floats
    high: Floats
    shape: tuple[int, ...]

    @classmethod
    def around(cls, points: Floats, shape: tuple[int, ...]) -> Grid:
        return cls(points.min(axis=0), points.max(axis=0), shape)

    @property
    def widths(self) -> Floats:
        """The sides of a cell."""
        return np.asarray((self.high - self.low) / self.shape)

    @property
    def cell_volume(self) -> tuple[float, int]:
        """A cell's volume as a factor and a power of two, which is 0 unless it is extreme."""
        factors, powers = np.frexp(self.widths)
        factor, power = float(factors.prod()), int(powers.sum())
        return (math.ldexp(factor, power), 0) if abs(power) < 500 else (factor, power)

    def places(self, points: Floats) -> Floats:
        """Return ``points`` measured in cells from the lowest corner."""
        return (points - self.low) / self.widths

    def cells(self, points: Floats) -> Longs:
        """Return the cell of each of ``points``, or -1 outside the box."""
        places = self.places(np.clip(points, self.low, self.high)).astype(np.int64)
        cells = np.ravel_multi_index(tuple(places.T), self.shape, mode="clip")
        return np.where(self.holds(points), cells, -1)

    def holds(self, points: Floats) -> Mask:
        """Mark those of ``points`` that are in the box."""
        return np.asarray(((points >= self.low) & (points <= self.high)).all(axis=1))

    def steps(self, cells: Indices, axis: int) -> Longs:
        """Return the index of each of ``cells`` along one axis."""
        return np.asarray(cells // math.prod(self.shape[axis + 1 :]) % self.shape[axis], np.int64)

    def coordinates(self, steps: Floats | Longs, axis: int) -> Floats:
        """Return the centres of the cells at ``steps`` along one axis."""
        return np.asarray(self.low[axis] + (steps + 0.5) * self.widths[axis])
