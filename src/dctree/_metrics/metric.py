"""A class for each kind of metric. No other module asks for a metric's name."""

from collections.abc import Callable, Hashable
from functools import partial

import numpy as np

from dctree._arrays import Floats, Indices, Mask
from dctree._engine.space import Norm, Space
from dctree._metrics import balls, spaces
from dctree._metrics.matrix import check_matrix
from dctree._metrics.spaces import EARTH_RADIUS_KM, MetricLike

LogVolumes = Callable[[Floats], Floats]  # from the radii of balls to the logs of their volumes

_NORMS = {
    **dict.fromkeys(["euclidean", "l2", "minkowski"], Norm.sqeuclidean),
    **dict.fromkeys(["manhattan", "cityblock", "l1"], Norm.cityblock),
    "chebyshev": Norm.chebyshev,
}


class Metric:
    """Any metric of SciPy's, or a function of two rows. The subclasses know more."""

    has_coordinates = True  # else a row is its distances to the others
    has_own_units = False  # so its columns cannot be scaled
    adds_columns = False  # so a column in small units counts for little
    is_geographic = False  # its columns are latitude and longitude
    dust = 0.0  # a distance this small is a rounding error
    unit = ""  # of a distance, where that is not the columns' own
    unusable = ""  # what a finite row has that it cannot measure

    def __init__(self, given: MetricLike) -> None:
        self.given = given
        self.name: str = getattr(given, "__name__", str(given))

    def check_table(self, values: Floats) -> None:
        """Refuse a table that is wrong as a whole. Rounding errors may be mended in place."""

    def usable(self, points: Floats, finite: Mask, columns: list[Hashable]) -> Mask:
        """Mark those of the ``finite`` rows that can be measured, or refuse impossible ones."""
        return finite

    def space(self, points: Floats) -> Space:
        """Return the space in which the engine searches ``points``."""
        return spaces.GeneralSpace(self.given, points)

    def log_volumes(self, p: int) -> LogVolumes | None:
        """Return the volumes of balls in ``p`` columns, where they are known."""
        return None

    def lengths(self, distances: Floats) -> Floats:
        """Return ``distances`` on a scale that doubles when rows are twice as far apart."""
        return (
            np.sqrt(distances)
            if self.name in ("cosine", "correlation", "sqeuclidean")
            else distances
        )

    def drawn(self, points: Floats) -> Floats:
        """Return what of ``points`` counts towards the distance, for a picture."""
        return points

    def central(self, space: Space, points: Floats, among: Indices) -> int:
        """Return the most central of the rows ``among``: the first that is nearest their mean."""
        offsets = space.embed(points[among])
        offsets = offsets - offsets.mean(axis=0)
        offsets = np.ldexp(offsets, -np.frexp(np.abs(offsets).max())[1])  # keeps squares in range
        return int(among[np.einsum("ij,ij->i", offsets, offsets).argmin()])


class Normed(Metric):
    """Euclidean, Manhattan and Chebyshev distances."""

    adds_columns = True

    def space(self, points: Floats) -> Space:
        return spaces.NormedSpace(_NORMS[self.name], points)

    def log_volumes(self, p: int) -> LogVolumes:
        return partial(balls.log_ball, _NORMS[self.name], p)


class Cosine(Metric):
    """One minus the cosine of the angle between two rows."""

    unusable = "all zeros, which have no direction for the cosine metric"
    dust = 2.0**-96

    def usable(self, points: Floats, finite: Mask, columns: list[Hashable]) -> Mask:
        return np.asarray(finite & points.any(axis=1))

    def space(self, points: Floats) -> Space:
        return spaces.CosineSpace()

    def log_volumes(self, p: int) -> LogVolumes | None:
        return partial(balls.log_cap, p) if p > 1 else None

    def drawn(self, points: Floats) -> Floats:
        return spaces.CosineSpace().embed(points)


class Haversine(Metric):
    """Kilometres along the Earth between rows of (latitude, longitude) in degrees."""

    has_own_units = is_geographic = True
    unit = "km"

    def usable(self, points: Floats, finite: Mask, columns: list[Hashable]) -> Mask:
        for column, name, limit in zip(points.T, columns, (90, 360), strict=True):
            if (beyond := finite & (np.abs(column) > limit)).any():
                raise ValueError(
                    f"Column {name!r} has the value {column[beyond][0]:g}, past {limit} "
                    "degrees. metric='haversine' takes (latitude, longitude), in that order."
                )
        return finite

    def space(self, points: Floats) -> Space:
        return spaces.HaversineSpace()

    def log_volumes(self, p: int) -> LogVolumes:
        return partial(balls.log_globe_cap, EARTH_RADIUS_KM)


class Precomputed(Metric):
    """A matrix of distances."""

    has_coordinates = False
    has_own_units = True

    def check_table(self, values: Floats) -> None:
        check_matrix(values)

    def space(self, points: Floats) -> Space:
        return spaces.MatrixSpace(points)

    def central(self, space: Space, points: Floats, among: Indices) -> int:
        return int(among[points[np.ix_(among, among)].sum(axis=1).argmin()])


_BY_NAME: dict[str, type[Metric]] = {
    **dict.fromkeys(_NORMS, Normed),
    "cosine": Cosine,
    "haversine": Haversine,
    "precomputed": Precomputed,
}


def metric_for(given: MetricLike) -> Metric:
    """Return the metric that a name, in any case, or a function stands for."""
    if isinstance(given, str):
        return _BY_NAME.get(given.lower(), Metric)(given.lower())
    if not callable(given):
        raise TypeError(f"metric must be a name or a function of two rows, not {given!r}.")
    return Metric(given)
