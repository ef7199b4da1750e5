"""The cells of a ``resolution``: cubes of that side, or on a globe bands that are cut to length."""

import math
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints
from dctree._engine.order import distinct
from dctree._runtime.workers import Workers

_EXACT = 2.0**53  # a float holds every whole number up to here
_FEWEST_BITS = 20


class Snap(NamedTuple):
    """A cell has a whole number in each column, which rises with the coordinate."""

    side: float
    degrees: float = 0.0  # of latitude in that side, if the first columns are a place
    bits: int = 53  # of the side, by which centres are apart

    def evenly(self, points: Floats) -> Snap:
        """Leave the side so few bits that all steps between these centres are equal."""
        farthest = np.abs(self.cells(points)[:, 2 * bool(self.degrees) :]).max(initial=0)
        return self._replace(bits=max(52 - int(np.frexp(farthest)[1]), _FEWEST_BITS))

    def cells(self, points: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            cells = np.rint(points / self.side) + 0.0
            if self.degrees:
                cells[:, 0] = band = np.rint(points[:, 0] / self.degrees) + 0.0
                count = self._around(band)
                place = np.floor((wrapped(points[:, 1]) + 180) / 360 * count)
                cells[:, 1] = np.minimum(place, count - 1)
        if (np.isinf(cells) & np.isfinite(points)).any():
            raise ValueError(f"resolution={self.side:g} is too fine for values of this size.")
        return cells

    def centers(self, points: Floats) -> Floats:
        """Return the centre of each point's cell. No place off the Earth is moved."""
        cells = self.cells(points)
        fraction, exponent = math.frexp(self.side)
        centers = cells * math.ldexp(math.floor(fraction * 2**self.bits), exponent - self.bits)
        if self.degrees:
            centers[:, 0] = np.clip(cells[:, 0] * self.degrees, -90, 90)
            centers[:, 1] = (cells[:, 1] + 0.5) * 360 / self._around(cells[:, 0]) - 180
            np.copyto(centers[:, :2], points[:, :2], where=np.abs(points[:, :2]) > (90, 360))
        return centers

    def _around(self, band: Floats) -> Floats:
        """Return the cells in a band, so many that none is longer than a side."""
        widest = np.clip((np.abs(band) - 0.5) * self.degrees, 0, 90)
        return np.asarray(np.maximum(np.ceil(360 * np.cos(np.radians(widest)) / self.degrees), 1))


def wrapped(longitude: Floats) -> Floats:
    """Return longitudes from -180 to just below 180."""
    return np.asarray(longitude + 360 * ((longitude < -180).astype(float) - (longitude >= 180)))


class Groups(NamedTuple):
    """Rows, cell by cell. The cells rise."""

    order: Ints
    first: Ints  # where each cell starts in that order

    @staticmethod
    def of(cells: Floats, workers: Workers) -> Groups:
        """Group finite ``cells``: by one number for each, where that fits, which sorts quicker."""
        if not len(cells):
            return Groups(np.empty(0, np.int32), np.empty(0, np.int32))
        ranges = [(float(it.min()), float(it.max())) for it in cells.T]
        if math.prod(high - low + 1 for low, high in ranges) < _EXACT:
            key = np.zeros(len(cells))
            for column, (low, high) in zip(cells.T, ranges, strict=True):
                key = key * (high - low + 1) + (column - low)
            cells = key[:, None]
        return Groups(*distinct(cells, workers))

    def leaders(self) -> Ints:
        """Return one row of each cell."""
        return self.order.take(self.first)

    def numbers(self) -> Ints:
        """Return the cell of each row."""
        numbers, sizes = np.empty_like(self.order), np.diff(self.first, append=len(self.order))
        numbers[self.order] = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        return numbers
