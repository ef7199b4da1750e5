"""Order statistics of weighted values, which are those of the values repeated."""

from typing import Any, NamedTuple

import numpy as np

from dctree._arrays import Floats, Sizes
from dctree._runtime.sorting import argsort, sort_keys
from dctree._runtime.workers import SERIAL


class Tally(NamedTuple):
    """The distinct values of a sample. Sums of weights are exact, so its order cannot matter."""

    values: Floats  # rising
    upto: Floats  # the weight of each value and all below it

    @staticmethod
    def of(values: Floats, weights: Sizes | None = None) -> Tally:
        """Tally at least one value, and no NaN."""
        if weights is None:
            rising, upto = np.sort(values), np.arange(1.0, len(values) + 1)
        else:
            order = argsort(sort_keys(values), SERIAL)[0]
            rising, upto = values.take(order), np.cumsum(weights.take(order), dtype=np.float64)
        is_last = np.append(rising[1:] != rising[:-1], True)
        return Tally(rising, upto) if is_last.all() else Tally(rising[is_last], upto[is_last])

    @property
    def total(self) -> float:
        return float(self.upto[-1])

    @property
    def weights(self) -> Floats:
        return np.diff(self.upto, prepend=0.0)

    def at(self, places: Any) -> Floats:
        """Return the values at some places, from 0, of the sorted sample."""
        return np.asarray(self.values.take(self.upto.searchsorted(places, "right"), mode="clip"))

    def share(self, limits: Floats) -> Floats:
        """Return the share of the weight at or below each of ``limits``."""
        count = self.values.searchsorted(limits, "right")
        return np.where(count > 0, self.upto[count - 1], 0.0) / self.total

    def middle(self) -> Floats:
        """Return the two values whose mean is the median."""
        half = self.total / 2
        return np.array([self.values[self.upto.searchsorted(half)], self.at(half)])

    def quantiles(self, shares: list[float]) -> Floats:
        """Interpolate as ``np.quantile`` does."""
        fraction, place = np.modf(np.multiply(shares, self.total - 1))
        return np.asarray(self.at(place) + fraction * (self.at(place + 1) - self.at(place)))
