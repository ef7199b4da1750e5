"""The model of a ``LevelSetTree``: its leaves are the cells of a grid."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dctree import _checks
from dctree._arrays import Floats, Indices, Ints, Longs, Mask, inverse
from dctree._density import components
from dctree._density.estimate import KERNELS, cell_masses
from dctree._density.grid import Grid
from dctree._density.smoothing import CELLS, smoothing
from dctree._engine.cloud import Cloud
from dctree._hierarchy.condense import Condensed, condense
from dctree._model.levels import DensityLevels
from dctree._model.model import Model
from dctree._model.rows import RowOrder, positions_by_rank
from dctree._runtime.workers import Workers
from dctree._table.columns import listing
from dctree._table.table import Table

_NARROWEST = 0.25  # in cells, the least standard deviation of a kernel that the grid samples well


class Estimate(NamedTuple):
    """A kernel density estimate on a grid."""

    kernel: str
    bandwidths: Floats
    grid: Grid
    masses: Floats  # the share of the estimate in each cell, in the shape of the grid
    is_tuned: bool  # the bandwidths and the box were chosen from the rows

    @property
    def heights(self) -> Floats:
        """Minus the density at each cell, as ``DensityLevels`` reads it."""
        return -self.masses / self.grid.cell_volume[0]

    def rounded(self, heights: Floats, n_levels: int) -> Floats:
        """Return the highest of the evenly spaced densities that each of ``heights`` reaches."""
        levels = np.arange(n_levels + 1) * -self.heights.min() / (n_levels + 1)
        return np.asarray(-levels[np.searchsorted(levels, -heights, side="right") - 1])


@dataclass(frozen=True, eq=False)
class GridModel(Model):
    """A node's id is its number. Rows lie in the order of their cells' leaves."""

    levels: DensityLevels
    estimate: Estimate
    n_levels: int | None  # None unless the tree was pruned
    cells: Ints  # the cell of each leaf

    @property
    def default_size(self) -> int:
        return 1

    @cached_property
    def lasting(self) -> Mask:
        """The nodes that are a component at some level."""
        return components.lasting(self.hierarchy)

    @cached_property
    def leaf_of_cell(self) -> Ints:
        return inverse(self.cells)

    @cached_property
    def row_leaves(self) -> Longs:
        return np.repeat(self.leaves, self.rows.count[self.leaves])

    @cached_property
    def box(self) -> Grid:
        """The grid in the original units."""
        grid, table = self.estimate.grid, self.table
        return Grid.around(table.values[table.kept][grid.holds(table.kept_points)], grid.shape)

    def centers(self) -> list[Floats]:
        """Return the centres of the cells along each column, in the original units."""
        steps = map(np.arange, self.box.shape)
        return [self.box.coordinates(along, axis) for axis, along in enumerate(steps)]

    def condensed(self, min_size: int) -> Condensed:
        mass = np.where(self.lasting, self.hierarchy.mass, np.int32(-1))
        return condense(self.hierarchy._replace(mass=mass), min_size)

    def options(self) -> list[str]:
        estimate = self.estimate
        widths = [f"{width:.4g}" for width in estimate.bandwidths]
        shown = widths[0] if len(set(widths)) == 1 else " x ".join(widths)
        pruned = [f"{self.n_levels} levels"] * (self.n_levels is not None)
        grid = " x ".join(map(str, estimate.grid.shape))
        return [f"grid {grid}", f"{estimate.kernel} bandwidth {shown}", *pruned]

    def ids(self, nodes: Indices) -> Longs:
        return nodes.astype(np.int64)

    def nodes(self, ids: Any) -> Longs:
        return _checks.node_ids(ids, len(self.hierarchy.parent))

    def dist(self, node: int) -> float:
        return float(self.levels.read(self.hierarchy.height[node]))

    def log_volumes(self) -> Floats:
        volume, power = self.estimate.grid.cell_volume
        return np.asarray(np.log(self.hierarchy.span) + (math.log(volume) + power * math.log(2)))

    def barycenters(self, column: int) -> Floats:
        steps = components.leaf_totals(self.hierarchy, self.box.steps(self.cells, column))
        return self.box.coordinates(steps / self.hierarchy.span, column)


def estimate_density(
    table: Table,
    cloud: Cloud,
    shape: tuple[int, ...] | None,
    kernel: str,
    bandwidths: Floats | None,
) -> Estimate:
    """Lay a grid over the table, and estimate the density at each cell."""
    points, form = table.kept_points[cloud.order], KERNELS[kernel]  # so row order cannot matter
    grid, is_tuned = Grid.around(points, shape or (CELLS,) * points.shape[1]), bandwidths is None
    if (flat := np.flatnonzero(grid.widths == 0)).size:
        raise ValueError(
            f"There is no density along {listing(table.columns[at] for at in flat)}, where all "
            "rows have one value. Name the other columns with columns=[...]."
        )
    if bandwidths is None:
        grid, deviations = smoothing(points, shape)
        bandwidths = deviations / form.deviation
    with np.errstate(over="ignore"):  # a row outside the box may be too many cells away
        places = grid.places(points)
    in_cells = bandwidths / grid.widths
    with Workers() as workers:
        workers.stage = "density"
        masses = cell_masses(places, grid.shape, in_cells, form, workers)
    cure = "Raise bandwidth or grid, or drop the far rows that stretch the box."
    if not 0 < masses.max() < np.inf:
        raise ValueError(f"At this bandwidth the grid catches none of the density. {cure}")
    if (narrow := np.flatnonzero(in_cells * form.deviation < _NARROWEST)).size:
        names = listing(table.columns[at] for at in narrow)
        _checks.warn(f"The cells are much wider than the kernel along {names}. {cure}")
    return Estimate(kernel, bandwidths, grid, masses, is_tuned)


def grid_model(table: Table, cloud: Cloud, estimate: Estimate, n_levels: int | None) -> GridModel:
    """Build the model on an estimate, with its densities rounded down to ``n_levels`` if given."""
    heights = estimate.heights if n_levels is None else estimate.rounded(estimate.heights, n_levels)
    by_rank = positions_by_rank(table.kept, cloud.order)
    row_cells = estimate.grid.cells(table.points[by_rank])
    # A row outside the box goes with the cell that joins last, which only the root holds.
    row_cells[row_cells < 0] = heights.size - 1 - heights.ravel()[::-1].argmax()
    counts = np.bincount(row_cells, minlength=heights.size)
    hierarchy, cells = components.grid_hierarchy(heights, counts)
    ranks = np.argsort(inverse(cells)[row_cells], kind="stable").astype(np.int32)
    ranges = components.row_ranges(hierarchy, counts[cells])
    rows = RowOrder(len(table.kept), by_rank, by_rank[ranks], ranks, *ranges)
    levels = DensityLevels(hierarchy, estimate.grid.cell_volume[1])
    return GridModel(table, cloud, hierarchy, rows, levels, None, None, estimate, n_levels, cells)
