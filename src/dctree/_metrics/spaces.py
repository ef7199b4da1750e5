"""Each metric as the engine searches it: fitted to some rows, with a reduced distance."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dctree._arrays import Floats
from dctree._engine.space import Norm, Space

MetricLike = str | Callable[[Floats, Floats], float]

EARTH_RADIUS_KM = 6371.0088

# Coordinates are scaled by a power of two, which is exact, until the largest is about 2**440.
# Squares then neither overflow nor, for any but an absurd spread of magnitudes, underflow.
_TOP_EXPONENT = 440
_FARTHEST = 2.0**500
_WIDEST_SPREAD = 2.0**850

_STANDARDISED, _WHITENED = ("seuclidean", "se", "s"), ("mahalanobis", "mahal", "mah")


class NormedSpace(Space):
    """Euclidean, Manhattan and Chebyshev distances."""

    def __init__(self, norm: Norm, rows: Floats) -> None:
        self.norm = norm
        largest = float(max(rows.max(), -rows.min()))
        self.shift = _TOP_EXPONENT - int(np.frexp(largest)[1])
        if largest > 2.0**300 and (
            largest > 2.0**1000 or largest / _WIDEST_SPREAD > np.median(np.abs(rows[rows != 0]))
        ):
            raise ValueError(
                f"A value of size {largest:.3g} is too large to measure distances beside the "
                "others. If it stands for a missing value, replace it with NaN."
            )

    def embed(self, rows: Floats) -> Floats:
        scaled = _shifted(rows.astype(np.float64, copy=False), self.shift)
        return np.clip(scaled, -_FARTHEST, _FARTHEST, out=scaled)

    def distance(self, reduced: Floats) -> Floats:
        scaled = np.sqrt(reduced) if self.norm is Norm.sqeuclidean else reduced
        return _shifted(scaled, -self.shift)


class CosineSpace(Space):
    """One minus the cosine of the angle, which is half the squared chord."""

    norm = Norm.sqeuclidean

    def embed(self, rows: Floats) -> Floats:
        # Dividing by the largest entry first keeps squares in range, and most often gives
        # multiples of one row the very same coordinates.
        units = rows.astype(np.float64, order="C")
        units /= np.maximum(rows.max(axis=1), -rows.min(axis=1))[:, None]
        units /= np.linalg.norm(units, axis=1, keepdims=True)
        return units

    def distance(self, reduced: Floats) -> Floats:
        return reduced / 2


class HaversineSpace(Space):
    """The way along a globe between rows of (latitude, longitude) in degrees."""

    norm = Norm.sqeuclidean

    def __init__(self, radius: float) -> None:
        self.radius = radius

    def embed(self, rows: Floats) -> Floats:
        return on_sphere(*rows.T)

    def distance(self, reduced: Floats) -> Floats:
        half_chord = np.sqrt(reduced) / 2
        # Past the antipode it keeps rising, so that every core distance has a floor of its own.
        angle = np.arcsin(np.minimum(half_chord, 1.0)) + np.maximum(half_chord - 1, 0.0)
        return np.asarray(2 * self.radius * angle)


class GlobeAndOthers(NormedSpace):
    """The Euclidean distance of places on a globe, by the chord, and of further columns."""

    def __init__(self, radius: float, rows: Floats) -> None:
        self.radius = radius
        super().__init__(Norm.sqeuclidean, np.append(rows[:, 2:], radius))

    def embed(self, rows: Floats) -> Floats:
        return super().embed(np.hstack([self.radius * on_sphere(*rows.T[:2]), rows[:, 2:]]))


def on_sphere(latitude: Floats, longitude: Floats) -> Floats:
    """Return the points on the unit sphere at some degrees."""
    from scipy.special import cosdg, sindg  # exact at the poles and the date line

    ring = cosdg(latitude)
    return np.column_stack([ring * cosdg(longitude), ring * sindg(longitude), sindg(latitude)])


class GeneralSpace(Space):
    """Any other metric of SciPy's, or a function of two rows."""

    def __init__(self, metric: MetricLike, rows: Floats) -> None:
        self.metric = metric
        self.options: dict[str, Any] = {}
        self.shift = np.zeros(rows.shape[1], int)
        if metric in _STANDARDISED + _WHITENED:
            # These ignore each column's scale, so even it out: pinv would drop a narrow column.
            spread = rows.max(axis=0) / 2 - rows.min(axis=0) / 2
            self.shift = -np.frexp(np.where(spread > 0, spread, rows[0]))[1]
            self.options = _statistics(metric, self.embed(rows[np.lexsort(rows.T)]))
        elif isinstance(metric, str) and 0 < (largest := np.abs(rows).max()) < 2.0**-400:
            raise ValueError(
                f"Values no larger than {largest:.3g} are too small for metric={metric!r}, whose "
                "distances may round to zero. Multiply the table by a large number."
            )
        if isinstance(metric, str):
            try:
                _cdist(rows[:1], rows[:1], metric, **self.options)
            except ValueError:
                raise ValueError(
                    f"Unknown metric {metric!r}. Use 'euclidean', 'manhattan', 'chebyshev', "
                    "'cosine', 'haversine', 'precomputed', a metric of "
                    "scipy.spatial.distance.cdist or a function of two rows."
                ) from None

    def embed(self, rows: Floats) -> Floats:
        return np.ldexp(rows, self.shift)

    def pairwise(self, a: Floats, b: Floats) -> Floats:
        distances: Floats = _cdist(a, b, self.metric, **self.options)
        distances[_cdist(a, b, "chebyshev") == 0] = 0.0
        wrong = ~((distances > -1e-12) & (distances < np.inf))  # rounding may dip below zero
        if wrong.any():
            i, j = np.argwhere(wrong)[0]
            raise ValueError(
                f"The metric gives {distances[i, j]} between the rows {a[i]} and {b[j]}. "
                "Distances must be finite and not negative: drop such rows or change the metric."
            )
        distances[distances <= 0] = 0.0  # -0.0 too
        return distances


def _statistics(metric: MetricLike, rows: Floats) -> dict[str, Floats]:
    """Return what SciPy would estimate afresh from each block of rows that it is given."""
    ddof = min(1, len(rows) - 1)
    if metric in _STANDARDISED:
        variance = rows.var(axis=0, ddof=ddof)
        return {"V": np.where(variance > 0, variance, 1.0)}
    return {"VI": np.linalg.pinv(np.atleast_2d(np.cov(rows.T, ddof=ddof)), hermitian=True)}


class MatrixSpace(Space):
    """A matrix of distances. A row's coordinates are its total distance and its position.

    The total does not depend on the order of the rows, so it settles ties where it can.
    """

    def __init__(self, matrix: Floats) -> None:
        self.matrix = matrix

    def embed(self, rows: Floats) -> Floats:
        return np.array([(np.sort(row).sum(), position) for position, row in enumerate(rows)])

    def pairwise(self, a: Floats, b: Floats) -> Floats:
        return np.asarray(self.matrix[np.ix_(a[:, 1].astype(int), b[:, 1].astype(int))] + 0.0)


def _shifted(values: Floats, exponent: int) -> Floats:
    with np.errstate(over="ignore"):  # multiplying is quicker, where the factor is a float
        return values * 2.0**exponent if abs(exponent) < 1000 else np.ldexp(values, exponent)


def _cdist(a: Floats, b: Floats, metric: Any, **options: Any) -> Floats:
    from scipy.spatial.distance import cdist  # slow to import, and large tables never need it

    return np.asarray(cdist(a, b, metric, **options), np.float64)
