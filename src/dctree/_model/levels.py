"""How the heights of a hierarchy read as eps, as density or as mass."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from dctree._arrays import Floats
from dctree._checks import choice
from dctree._hierarchy.floor import height_floor
from dctree._hierarchy.nodes import Hierarchy, highest_finite, is_weighted, leaves
from dctree._metrics import LogVolumes, Metric
from dctree._runtime.tally import Tally


class Axis(NamedTuple):
    """A monotone reading of heights, for a picture."""

    title: str
    read: Callable[[Floats], Floats]
    is_log: bool = False  # the readings are powers of ten, since a density may overflow
    lowest: float = -math.inf  # no picture needs to reach below this height


@dataclass(frozen=True, eq=False)
class Levels(ABC):
    """A *height* orders the nodes of any hierarchy. A *level* is a height as users know it."""

    name: ClassVar[str]  # what a level is

    hierarchy: Hierarchy

    @abstractmethod
    def read(self, heights: Floats) -> Floats:
        """Return the levels of ``heights``."""

    @abstractmethod
    def height_at_density(self, density: float) -> float:
        """Return the greatest height of at least ``density``, or -inf where there is none."""

    def height_at_share(self, share: float) -> float:
        """Return the least height that keeps a share of the rows, or -inf for none of them."""
        rows = self.row_heights
        wanted = share * rows.total * (1 - 1e-14)  # or 7% of 100 would be 8
        height = float(rows.values[rows.upto.searchsorted(wanted)]) if wanted else -math.inf
        return height if height < math.inf else highest_finite(self.hierarchy)

    @cached_property
    def row_heights(self) -> Tally:
        """The heights at which the rows appear."""
        tree, nodes = self.hierarchy, leaves(self.hierarchy)
        if not is_weighted(tree):
            return Tally.of(tree.height[nodes])
        nodes = nodes[tree.mass[nodes] > 0]
        return Tally.of(tree.height[nodes], tree.mass[nodes])

    def axes(self) -> dict[str, Axis]:
        """Return the ways to draw the heights, the usual one first."""
        return {"mass": Axis("share of the rows", lambda heights: self.row_heights.share(heights))}

    def axis(self, name: str | None = None) -> Axis:
        """Return one of ``axes``, or the usual one."""
        axes = self.axes()
        if name is None:
            return next(iter(axes.values()))
        choice("axis", name, axes)
        return axes[name]


@dataclass(frozen=True, eq=False)
class EpsLevels(Levels):
    """Heights that are eps. A row's own is its core distance, which gives its kNN density."""

    name = "eps"

    metric: Metric
    log_volumes: LogVolumes | None
    min_points: int

    @cached_property
    def floor(self) -> float:
        """The least height that counts towards lambda, so that repeated rows have a finite one."""
        return height_floor(self.hierarchy)

    @cached_property
    def least_radius(self) -> float:
        """What stands in for a core distance of zero, whose density would be infinite."""
        core = self.hierarchy.height[leaves(self.hierarchy)]
        return float(core[core > 0].min(initial=self.floor))

    def read(self, heights: Floats) -> Floats:
        return heights

    def log_densities(self, radii: Floats) -> Floats:
        """Return the logarithm of the kNN density of rows with these core distances."""
        if self.log_volumes is None:
            raise ValueError(
                "A density needs the volume of a ball, which is not known for "
                f"metric={self.metric.name!r} on these columns. Go by mass instead, as in "
                "level_set(mass=0.5)."
            )
        share = math.log(self.min_points / self.hierarchy.mass[0])
        with np.errstate(divide="ignore"):
            return share - self.log_volumes(np.maximum(radii, self.least_radius))

    def densities(self, radii: Floats) -> Floats:
        with np.errstate(over="ignore", under="ignore"):
            return np.exp(self.log_densities(radii))

    def height_at_density(self, density: float) -> float:
        # An inverse formula would round differently, and lose a row of just this density.
        # Floats that are not negative sort as their bits do, so search among those.
        def too_sparse(bits: int) -> bool:
            return bool(self.densities(np.array([bits]).view(np.float64))[0] < density)

        infinity = int(np.float64(np.inf).view(np.int64))
        first = bisect_left(range(infinity + 1), True, key=too_sparse)
        return float(np.int64(first - 1).view(np.float64)) if first else -math.inf

    def axes(self) -> dict[str, Axis]:
        def eps(heights: Floats) -> Floats:
            return np.log10(np.maximum(heights, self.least_radius))

        def density(heights: Floats) -> Floats:
            return self.log_densities(heights) / math.log(10)

        title = f"eps, {self.metric.unit}" if self.metric.unit else "eps"
        axes = {"eps": Axis(title, eps, True, self.floor / 2)}
        if not self.hierarchy.height[0]:  # all rows are equal, which a logarithm cannot show
            axes["eps"] = Axis(title, lambda heights: np.minimum(heights, 1.0))
        if self.log_volumes:
            axes["density"] = Axis("density", density, True, self.floor / 2)
        return axes | super().axes()


@dataclass(frozen=True, eq=False)
class DensityLevels(Levels):
    """Heights that are minus a density, times a power of two where no float would hold that."""

    name = "density"

    power: int

    def read(self, heights: Floats) -> Floats:
        with np.errstate(over="ignore", under="ignore"):
            return np.ldexp(_negated(heights), -self.power)

    def height_at_density(self, density: float) -> float:
        with np.errstate(over="ignore", under="ignore"):
            return float(-np.ldexp(density, self.power))

    def axes(self) -> dict[str, Axis]:
        unit = f" \N{MULTIPLICATION SIGN} 2^{self.power}" * bool(self.power)
        return {"density": Axis(f"density{unit}", _negated), **super().axes()}


def _negated(heights: Floats) -> Floats:
    return np.maximum(0.0 - heights, 0.0)  # the root is born at density 0
