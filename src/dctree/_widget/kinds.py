"""What the widget offers for each kind of tree: its axes, its cut and its methods."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats
from dctree._checks import number
from dctree._hierarchy.cuts import cut as components
from dctree._model import edits
from dctree._model.distance_model import DistanceModel, need_distances
from dctree._model.grid_model import GridModel
from dctree._model.labelling import label_rows
from dctree._model.model import Model
from dctree._model.selection import Selection
from dctree._select import cuts
from dctree._select.hdbscan import hdbscan, k_clusters
from dctree._select.modes import modes

_KNOTS = 100


class Method(NamedTuple):
    """An automatic way to select, given the minimum size or a number of clusters."""

    title: str
    select: Callable[[int], Selection]
    takes_k: bool = False


class Knots(NamedTuple):
    """An axis as a table for the page, which goes straight from one entry to the next."""

    name: str
    title: str
    heights: Floats
    values: Floats
    is_log: bool  # the values are powers of ten


class Kind(ABC):
    """The parts of the widget that depend on what a tree's heights mean."""

    least_size: int  # of a branch
    log_heights: bool  # heights are spaced by their logarithm
    has_eps: bool  # they are distances, in which a wide column counts for more
    methods: dict[str, Method]  # the first gives the tree's default clustering
    _model: Model

    @abstractmethod
    def extent(self, lowest: float) -> tuple[float, float]:
        """Return the heights at the bottom and the top of a picture that reaches ``lowest``."""

    @abstractmethod
    def cut(self, height: float, min_size: int) -> Selection:
        """Return the selection of a cut."""

    @abstractmethod
    def check_eps(self, eps: object) -> float:
        """Return ``eps`` if the tree can be cut at it."""

    def candidates(self, origin: str, height: float | None) -> int:
        """Return how many clusters the minimum size has chosen from, or 0 if it does not choose."""
        return 0 if height is None else len(components(self._model.hierarchy, height, 0))

    def readings(self, height: float) -> list[float]:
        """Return a height on each of ``axes``, which their tables give only at the knots."""
        axes = self._model.levels.axes().values()
        return [float(np.nan_to_num(axis.read(np.array([height]))[0])) for axis in axes]

    def axes(self) -> list[Knots]:
        """Return the ways to read the heights, the usual one first."""
        model = self._model
        bottom, top = self.extent(float(model.hierarchy.height.min()))
        rows = model.levels.row_heights
        of_rows = rows.at(np.linspace(0, rows.total, _KNOTS)).clip(bottom, top)
        evenly = np.geomspace if self.log_heights else np.linspace
        heights = np.union1d(evenly(bottom, top, _KNOTS), of_rows)
        found = []
        for name, axis in model.levels.axes().items():
            values = axis.read(heights)
            # The page inverts the table, so a flat stretch gets a slope too slight to see.
            slope = (values[-1] - values[0] or 1) * np.linspace(-1e-9, 0, len(values))
            found.append(Knots(name, axis.title, heights, values + slope, axis.is_log))
        return found


class DistanceKind(Kind):
    """A ``DCTree``, whose height is eps."""

    least_size = 2
    has_eps = True
    _model: DistanceModel

    def __init__(self, model: DistanceModel) -> None:
        self._model, self._top = model, float(model.drawn.height[0])
        self.log_heights = self._top > 0  # else all rows are equal

        self.methods = {
            "auto": Method("automatic", self._automatic),
            "stable": Method("most stable", lambda size: hdbscan(model, size)),
            "leaf": Method("finest", lambda size: hdbscan(model, size, "leaf")),
            "k": Method("k clusters", lambda k: k_clusters(model, k), takes_k=True),
        }

    def _automatic(self, min_size: int) -> Selection:
        """Select the default clusters, less those that a raised minimum size finds too small."""
        default = hdbscan(self._model)
        if min_size > (default.min_size or 0):
            found = label_rows(self._model, default)
            if len(small := found.nodes[found.node_sizes < min_size]):
                default = edits.drop(found, small)
        return replace(default, min_size=min_size)

    def candidates(self, origin: str, height: float | None) -> int:
        if origin == "auto":
            return len(self._model.default_nodes)
        return super().candidates(origin, height)

    def extent(self, lowest: float) -> tuple[float, float]:
        if not self.log_heights:
            return 0.0, 1.0
        bottom = max(lowest, self._model.levels.floor / 2)
        return bottom, min(
            self._top * max(1.05, self._top**0.05 / bottom**0.05), sys.float_info.max / 2
        )

    def cut(self, height: float, min_size: int) -> Selection:
        return cuts.cut(self._model, number("eps", height), min_size)

    def check_eps(self, eps: object) -> float:
        return number("eps", eps, most=sys.float_info.max)  # JSON has no infinity

    def axes(self) -> list[Knots]:
        eps, *others = super().axes()
        # A cut may lie off the picture, so eps gets a table that is true at every height.
        ends = np.array([0.0, 1.0])
        if not self.log_heights:
            return [eps._replace(heights=ends, values=ends, is_log=False)]
        return [eps._replace(heights=10**ends, values=ends), *others]


class DensityKind(Kind):
    """A ``LevelSetTree``, whose height is minus the density."""

    least_size = 1
    log_heights = has_eps = False
    _model: GridModel

    def __init__(self, model: GridModel) -> None:
        self._model = model
        self.methods = {"modes": Method("modes", lambda size: modes(model, min_size=size))}

    def extent(self, lowest: float) -> tuple[float, float]:
        return lowest or -1.0, 0.0

    def cut(self, height: float, min_size: int) -> Selection:
        density = float(self._model.levels.read(np.array([height]))[0])
        return cuts.level_set(self._model, density, None, min_size)

    def check_eps(self, eps: object) -> float:
        raise ValueError("This tree is cut by density: set clustering = tree.level_set(density).")


def kind_of(model: Model) -> Kind:
    """Return the kind of a tree."""
    if isinstance(model, GridModel):
        return DensityKind(model)
    return DistanceKind(need_distances(model, "The widget"))
