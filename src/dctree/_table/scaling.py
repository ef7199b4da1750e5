"""Column statistics for ``scale``. They come from sorted values, so row order cannot matter."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Mask

SCALES = (None, "standard", "robust", "minmax", "auto")

_DUST_BITS = 6  # of a float64, that a sum of some thousand terms may leave wrong


class Scaling(NamedTuple):
    """A shift and a divisor for each column. A constant column is divided by infinity."""

    center: Floats
    spread: Floats

    def apply(self, values: Floats) -> Floats:
        with np.errstate(invalid="ignore", over="ignore"):
            return (values - self.center) / self.spread


def fit(values: Floats, scale: str, constant: Mask) -> Scaling:
    """Return the scaling of ``values``, which are all finite, with the ``constant`` columns out."""
    center, spread = np.array([_statistics(np.sort(column), scale) for column in values.T]).T
    return Scaling(center, np.where(constant, np.inf, spread))


def constant_columns(values: Floats) -> Mask:
    """Mark the columns that vary by rounding errors at most."""
    low, high = np.array([(column.min(), column.max()) for column in values.T]).T
    size, dust = np.maximum(-low, high), 2.0 ** (_DUST_BITS - 52)
    constant = high / 2 - low / 2 <= dust * size / 2
    # A difference of equal sums lies around 0, has few bits, and is as small as the others' dust.
    for at in np.flatnonzero(~constant & (low < 0) & (high >= 0) & (size <= dust * size.max())):
        steps = np.ldexp(np.frexp(values[:, at])[0], _DUST_BITS)
        if (steps == steps.round()).all():
            constant[at] = size[at] <= dust * np.median(np.abs(values), axis=0).max()
    return np.asarray(constant)


def _statistics(rising: Floats, scale: str) -> tuple[float, float]:
    if rising[0] == rising[-1]:
        return rising[0], np.inf
    if float(rising[-1]) - float(rising[0]) == np.inf:
        raise ValueError(
            f"Values from {rising[0]:.3g} to {rising[-1]:.3g} are too far apart to scale. If one "
            "stands for a missing value, replace it with NaN."
        )
    if scale == "minmax":
        return rising[0], rising[-1] - rising[0]
    exponent = np.frexp(max(-rising[0], rising[-1]))[1]
    unit = np.ldexp(rising, -exponent)  # keeps the squares in range
    mean, deviation = np.ldexp([unit.mean(), unit.std()], exponent)
    if scale == "standard":
        return mean, deviation
    lower, median, upper = np.quantile(rising, [0.25, 0.5, 0.75])
    return median, upper - lower or deviation
