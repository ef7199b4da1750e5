"""From a table's values to its points. Statistics come from tallies, so row order cannot matter."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Mask, Sizes
from dctree._metrics.spaces import EARTH_RADIUS_KM, on_sphere
from dctree._runtime.sorting import argsort, sort_keys
from dctree._runtime.tally import Tally
from dctree._runtime.workers import SERIAL, Workers
from dctree._table.fields import Category, Field, Time
from dctree._table.scales import Way

_DUST_BITS = 6  # of a float64, that a sum of some thousand terms may leave wrong
_SINGLE_DUST = 2.0**-20
_DAY = 86_400e9  # nanoseconds


class Step(NamedTuple):
    """What is done to one column of values. A constant one is divided by infinity."""

    center: float = 0.0
    spread: float = 1.0
    curve: Callable[[Floats], Floats] | None = None  # comes first
    categories: int = 0  # a coordinate for each, and one for a new value, replace the column


class Scaling(NamedTuple):
    """A step for each column of values."""

    steps: list[Step]

    def apply(self, values: Floats, workers: Workers = SERIAL) -> Floats:
        """Return the points, with the coordinates of the categories last."""
        if all(step == Step() for step in self.steps):
            return values
        values = values.astype(np.float64, copy=False)
        center, spread = np.array([step[:2] for step in self.steps]).T
        with np.errstate(invalid="ignore", over="ignore"):
            is_bent = all(step.curve for step in self.steps)
            points = np.empty_like(values) if is_bent else (values - center) / spread

        def bend(at: int) -> None:
            if (curve := self.steps[at].curve) is not None:
                with np.errstate(invalid="ignore", over="ignore"):
                    points[:, at] = (curve(values[:, at].copy()) - center[at]) / spread[at]

        workers.each(bend, range(len(self.steps)))
        counts = np.array([step.categories for step in self.steps])
        blocks = [
            (values[:, at, None] == np.arange(counts[at] + 1)) / spread[at]
            for at in np.flatnonzero(counts)
        ]
        return np.hstack([points.compress(counts == 0, axis=1), *blocks]) if blocks else points


def fit(
    values: Floats,
    weights: Sizes | None,
    columns: list[tuple[Field, Way]],
    constant: Mask,
    apart: float,
    workers: Workers,
) -> Scaling:
    """Return the scaling of ``values``, which are all finite, with the ``constant`` columns out.

    ``apart`` is the distance between two rows that each have a single 1, in different places.
    """

    def step(at: int) -> Step:
        (field, way), column = columns[at], values[:, at]
        if isinstance(field, Category):
            return Step(spread=apart * way.amount, categories=len(field.categories))
        if way.name == "asinh":
            return Step(curve=lambda it: np.arcsinh(it / way.amount))
        if way.name == "unit" and isinstance(field, Time):
            return Step(curve=partial(_in_whole_units, way.amount, float(column.max())))
        if way.name == "unit":
            return Step(spread=way.amount)
        column = column.astype(np.float64, copy=False)
        if constant[at]:
            return Step(float(column.min()), np.inf)
        tally = Tally.of(column, weights)
        if way.name == "quantile":
            return Step(
                curve=partial(
                    _quantiles, tally.values, (tally.upto - tally.weights / 2) / tally.total
                )
            )
        if way.name == "log":
            curve = partial(_log, _DAY if isinstance(field, Time) else 1.0)
            return Step(*_statistics(Tally(curve(tally.values), tally.upto), "standard"), curve)
        return Step(*_statistics(tally, way.name))

    return Scaling(workers.map(step, range(len(columns))))


def fit_to_tallies(tallies: list[Tally] | None, columns: list[tuple[Field, Way]]) -> Scaling:
    """Return the scaling of rows that are known by a tally of each column, where that is needed."""
    steps = []
    for at, column in enumerate(columns):
        tally = tallies[at] if tallies else Tally.of(np.zeros(1))
        values = tally.values[:, None]
        steps += fit(values, tally.weights, [column], constant_columns(values), 0, SERIAL).steps
    return Scaling(steps)


def spread_on_earth(values: Floats, weights: Sizes | None) -> float:
    """Return the kilometres that rows of (latitude, longitude) spread by, in each direction."""
    spreads = np.array(
        [_statistics(Tally.of(it, weights), "standard")[1] for it in on_sphere(*values.T[:2]).T]
    )
    kilometres = EARTH_RADIUS_KM * np.sqrt(np.square(spreads[spreads < np.inf]).sum() / 2)
    return float(f"{kilometres:.3g}") or 1.0


def constant_columns(values: Floats) -> Mask:
    """Mark the columns that vary by rounding errors at most."""
    low, high = np.array([(column.min(), column.max()) for column in values.T], float).T
    size, dust = np.maximum(-low, high), 2.0 ** (_DUST_BITS - 52)
    constant = high / 2 - low / 2 <= dust * size / 2
    # Fractions that a float32 holds were computed in one, and have its errors.
    for at in np.flatnonzero(~constant & (high / 2 - low / 2 <= _SINGLE_DUST * size / 2)):
        with np.errstate(over="ignore"):
            column = values[:, at]
            constant[at] = (column.astype(np.float32) == column).all() and (column % 1).any()
    # A difference of equal sums lies around 0, has few bits, and is as small as the others' dust.
    for at in np.flatnonzero(~constant & (low < 0) & (high >= 0) & (size <= dust * size.max())):
        steps = np.ldexp(np.frexp(values[:, at])[0], _DUST_BITS)
        if (steps == steps.round()).all():
            constant[at] = size[at] <= dust * np.median(np.abs(values, dtype=float), axis=0).max()
    return np.asarray(constant)


def _statistics(tally: Tally, scale: str) -> tuple[float, float]:
    low, high = float(tally.values[0]), float(tally.values[-1])
    if low == high:
        return low, np.inf
    if high - low == np.inf:
        raise ValueError(
            f"Values from {low:.3g} to {high:.3g} are too far apart to scale. If one stands for a "
            "missing value, replace it with NaN."
        )
    if scale == "minmax":
        return low, high - low
    exponent, weights = np.frexp(max(-low, high))[1], tally.weights
    unit = np.ldexp(tally.values, -exponent)  # keeps the squares in range
    mean = (unit * weights).sum() / tally.total
    variance = (np.square(unit - mean) * weights).sum() / tally.total
    mean, deviation = np.ldexp([mean, np.sqrt(variance)], exponent)
    if scale == "standard":
        return mean, deviation
    lower, median, upper = tally.quantiles([0.25, 0.5, 0.75])
    return median, upper - lower or deviation


def _log(unit: float, values: Floats) -> Floats:
    return np.asarray(np.copysign(np.log1p(np.abs(values) / unit), values))


def _quantiles(rising: Floats, known: Floats, values: Floats) -> Floats:
    """Return the share of the weight below each value, with half of its own."""
    order, shares = argsort(sort_keys(values), SERIAL)[0], np.empty(len(values))
    shares[order] = np.interp(values.take(order), rising, known)  # quickest in order
    return shares


def _in_whole_units(unit: float, largest: float, values: Floats) -> Floats:
    """Divide, and round so that values which are whole units apart stay exactly that."""
    whole, rest = np.divmod(values, unit)
    top = 2.0 ** int(np.frexp(largest / unit)[1])
    return np.asarray(whole + (rest / unit + top - top))
