"""A class for each kind of metric. No other module asks for a metric's name."""

import math
from collections.abc import Callable, Hashable
from functools import cached_property, partial

import numpy as np

from dctree._arrays import Floats, Indices, Mask, Sizes
from dctree._engine.cloud import Cloud, Density
from dctree._engine.links import Links
from dctree._engine.space import Norm, Space
from dctree._engine.sparse import SparseCloud
from dctree._metrics import balls, spaces
from dctree._metrics.spaces import EARTH_RADIUS_KM, MetricLike
from dctree._runtime.workers import Workers

LogVolumes = Callable[[Floats], Floats]  # from the radii of balls to the logs of their volumes

_DIAGONAL = 1 / math.sqrt(0.5)  # rounded so that categories come out exactly 1 apart
_NORMS = {
    **dict.fromkeys(["euclidean", "l2", "minkowski"], Norm.sqeuclidean),
    **dict.fromkeys(["manhattan", "cityblock", "l1"], Norm.cityblock),
    "chebyshev": Norm.chebyshev,
}


class Metric:
    """Any metric of SciPy's, or a function of two rows. The subclasses know more."""

    has_coordinates = True  # else a row is its distances to the others
    adds_columns = False  # so a column in small units counts for little
    apart = 0.0  # two rows with a single 1 in different columns, if categories can be such rows
    reads_singles = False  # its space takes float32 rows as it would the same in float64
    is_geographic = False  # its first columns are latitude and longitude
    degrees = 0.0  # of latitude in one unit of distance, if so
    dust = 0.0  # a distance this small is a rounding error
    unit = ""  # of a distance, where that is not the columns' own
    unusable = ""  # what a finite row has that it cannot measure

    def __init__(self, given: MetricLike) -> None:
        self.given = given
        self.name: str = getattr(given, "__name__", str(given))

    def on_globe(self, kilometres: float, has_others: bool) -> Metric:
        """Return a geographic metric with this many kilometres in one unit of distance."""
        return self

    def usable(self, points: Floats, finite: Mask, columns: list[Hashable]) -> Mask:
        """Mark those of the ``finite`` rows that can be measured, or refuse impossible ones."""
        return finite

    def space(self, points: Floats) -> Space:
        """Return the space in which the engine searches ``points``."""
        return spaces.GeneralSpace(self.given, points)

    def cloud(self, points: Floats, kept: Mask, density: Density, workers: Workers) -> Cloud:
        """Return the ``points`` of the ``kept`` rows, ready to be searched."""
        return Cloud(points, self.space(points), density, workers)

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
        return points.astype(np.float64, copy=False)

    def offsets(
        self, space: Space, points: Floats, among: Indices, weights: Sizes | None
    ) -> Floats:
        """Return for the rows ``among`` what rises with the distance from their centre."""
        offsets = space.embed(points.take(among, axis=0))
        offsets = offsets - np.average(offsets, 0, weights)
        offsets = np.ldexp(offsets, -np.frexp(np.abs(offsets).max())[1])  # keeps squares in range
        return np.asarray(np.einsum("ij,ij->i", offsets, offsets))


class Normed(Metric):
    """Euclidean, Manhattan and Chebyshev distances."""

    adds_columns = reads_singles = True

    def __init__(self, given: MetricLike) -> None:
        super().__init__(given)
        self.apart = (_DIAGONAL, 2.0, 1.0)[_NORMS[self.name]]

    def space(self, points: Floats) -> Space:
        return spaces.NormedSpace(_NORMS[self.name], points)

    def log_volumes(self, p: int) -> LogVolumes:
        return partial(balls.log_ball, _NORMS[self.name], p)


class Cosine(Metric):
    """One minus the cosine of the angle between two rows."""

    unusable = "all zeros, which have no direction for the cosine metric"
    dust = 2.0**-96
    reads_singles = True

    def usable(self, points: Floats, finite: Mask, columns: list[Hashable]) -> Mask:
        return np.asarray(finite & points.any(axis=1))

    def space(self, points: Floats) -> Space:
        return spaces.CosineSpace()

    def log_volumes(self, p: int) -> LogVolumes | None:
        return partial(balls.log_cap, p) if p > 1 else None

    def drawn(self, points: Floats) -> Floats:
        return spaces.CosineSpace().embed(points)


class Haversine(Metric):
    """Kilometres along the Earth between rows that start with (latitude, longitude) in degrees."""

    is_geographic = True
    apart = _DIAGONAL

    def __init__(
        self, given: MetricLike, kilometres: float = 1.0, has_others: bool = False
    ) -> None:
        super().__init__(given)
        self._radius, self._has_others = EARTH_RADIUS_KM / kilometres, has_others
        self.degrees = math.degrees(1 / self._radius)
        self.unit = "km" if kilometres == 1 else ""

    def on_globe(self, kilometres: float, has_others: bool) -> Metric:
        return Haversine(self.given, kilometres, has_others)

    def usable(self, points: Floats, finite: Mask, columns: list[Hashable]) -> Mask:
        for column, name, limit in zip(points.T, columns, (90, 360), strict=False):
            if (beyond := finite & (np.abs(column) > limit)).any():
                raise ValueError(
                    f"Column {name!r} has the value {column[beyond][0]:g}, past {limit} "
                    "degrees. metric='haversine' takes (latitude, longitude), in that order."
                )
        return finite

    def space(self, points: Floats) -> Space:
        if self._has_others:
            return spaces.GlobeAndOthers(self._radius, points)
        return spaces.HaversineSpace(self._radius)

    def log_volumes(self, p: int) -> LogVolumes:
        if self._has_others:
            return partial(balls.log_ball, Norm.sqeuclidean, p)
        return partial(balls.log_globe_cap, self._radius)


class Precomputed(Metric):
    """A matrix of distances."""

    has_coordinates = False

    def cloud(self, points: Floats, kept: Mask, density: Density, workers: Workers) -> Cloud:
        matrix = points if kept.all() else points.compress(kept, axis=1)
        return Cloud(matrix, spaces.MatrixSpace(matrix), density, workers)

    def offsets(
        self, space: Space, points: Floats, among: Indices, weights: Sizes | None
    ) -> Floats:
        return np.asarray(np.average(points[np.ix_(among, among)], 1, weights))


class SparseGraph(Metric):
    """Distances along some edges. The metric holds them, and the table has no values."""

    has_coordinates = False

    def __init__(self, links: Links) -> None:
        super().__init__("precomputed")
        self.links = links

    def cloud(self, points: Floats, kept: Mask, density: Density, workers: Workers) -> Cloud:
        return SparseCloud(self.links.among(kept), density, workers)

    def offsets(
        self, space: Space, points: Floats, among: Indices, weights: Sizes | None
    ) -> Floats:
        """A central row's edges reach least far."""
        return self._longest[among]

    @cached_property
    def _longest(self) -> Floats:
        return self.links.longest()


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
