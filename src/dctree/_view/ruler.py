"""Where heights lie along the axis of a still picture."""

import numpy as np

from dctree._arrays import Floats, Mask
from dctree._model.levels import Axis

_MARGIN = 0.04
_STEPS = 2000  # finer than print shows
_LARGEST_POWER = 250  # of ten, on a logarithmic scale with room for its ticks


class Ruler:
    """Places heights from ``lowest`` up to ``highest``, and the root's birth just beyond."""

    def __init__(self, axis: Axis, lowest: float, highest: float) -> None:
        self.axis = axis
        low, high, birth = axis.read(np.array([max(lowest, axis.lowest), highest, np.inf]))
        if axis.is_log:
            birth = high + np.sign(birth - low or 1) * (_MARGIN * abs(high - low) or 0.1)
        self.tip, self.root = float(low), float(birth)  # the readings at the two ends
        self.is_log = axis.is_log and max(abs(low), abs(birth)) < _LARGEST_POWER

    @property
    def title(self) -> str:
        return "log10 of " * (self.axis.is_log and not self.is_log) + self.axis.title

    @property
    def grows_up(self) -> bool:
        """Whether the root is at the bottom."""
        return self.tip > self.root

    def readings(self, heights: Floats) -> Floats:
        """Return what the axis reads at ``heights``, kept between its ends."""
        least, most = sorted((self.root, self.tip))
        return self.axis.read(heights).clip(least, most)

    def coordinates(self, readings: Floats) -> Floats:
        """Return the numbers that stand beside ``readings``."""
        return 10.0**readings if self.is_log else readings

    def y(self, heights: Floats) -> Floats:
        """Return the numbers that stand beside ``heights``."""
        return self.coordinates(self.readings(heights))

    def shares(self, heights: Floats) -> Floats:
        """Return how far along ``heights`` lie, from 0 at the root to 1 at the farthest tip."""
        return (self.readings(heights) - self.root) / (self.tip - self.root or 1)

    def visible(self, heights: Floats) -> Mask:
        """Mark enough of the monotone ``heights`` to draw them, both ends included."""
        moves = np.diff(np.floor(self.shares(heights) * _STEPS)) != 0
        return np.asarray(np.r_[True, moves] | np.r_[moves, True])
