"""The insides of ``LevelSetTree``: it joins the table, the grid and the hierarchy."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dctree import _checks, _storage
from dctree._arrays import Floats, Indices, Ints, Longs, Mask, inverse
from dctree._axes import Axis
from dctree._density import components, estimate
from dctree._density.grid import Grid
from dctree._engine.cloud import Cloud
from dctree._hierarchy.condense import Condensed, condense
from dctree._hierarchy.nodes import paint
from dctree._metrics import space_for
from dctree._table.columns import listing
from dctree._table.table import Table
from dctree._tree import Tree
from dctree.clustering import Clustering

MAX_CELLS = 2**24
_NARROWEST = 0.25  # in cells, the least standard deviation of a kernel that the grid samples well


class GridTree(Tree):
    """A tree whose leaves are the cells of a grid. Its height is minus the density.

    A node's id is its number. Rows lie in the order of their cells' slots.
    """

    _level_name = "density"
    _default_size = 1
    _kernel: str
    _bandwidths: Floats
    _masses: Floats  # of the cells, in the shape of the grid
    _n_levels: int | None  # None unless the tree was pruned

    def __getstate__(self) -> dict[str, Any]:
        return _storage.stamped(
            **self._table.state(),
            kernel=self._kernel,
            bandwidths=self._bandwidths,
            masses=self._masses,
            n_levels=self._n_levels,
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        _storage.check(state)
        self._cover(Table.restore(state, "euclidean"), state["masses"].shape)
        self._kernel, self._bandwidths = state["kernel"], np.array(state["bandwidths"])
        self._grow(np.array(state["masses"]), state["n_levels"])

    def _cover(self, table: Table, shape: tuple[int, ...]) -> None:
        """Lay a grid over the table."""
        self._table = table
        self._cloud = Cloud(table.kept_points, space_for("euclidean", table.kept_points), 1, 1.0)
        self._grid = Grid.around(table.kept_points, shape)
        if (flat := np.flatnonzero(self._grid.widths == 0)).size:
            raise ValueError(
                f"There is no density along {listing(table.columns[at] for at in flat)}, where all "
                "rows have one value. Name the other columns with columns=[...]."
            )
        # At an extreme scale no float holds a density, so heights leave out a power of two.
        self._cell_volume, self._power = self._grid.cell_volume

    def _estimate(self, kernel: str, bandwidths: Floats | None) -> Floats:
        """Settle the kernel and the bandwidths, and return the mass of each cell."""
        grid, form = self._grid, estimate.KERNELS[kernel]
        places = grid.places(self._table.points[self._positions])  # so row order cannot matter
        if bandwidths is None:
            bandwidths = estimate.scott(places, form) * grid.widths
        self._kernel, self._bandwidths = kernel, bandwidths
        in_cells = bandwidths / grid.widths
        with self._workers() as workers:
            workers.stage = "density"
            masses = estimate.cell_masses(places, grid.shape, in_cells, form, workers)
        cure = "Raise bandwidth or grid, or drop the far rows that stretch the box."
        if not 0 < masses.max() < np.inf:
            raise ValueError(f"At this bandwidth the grid catches none of the density. {cure}")
        if (narrow := np.flatnonzero(in_cells * form.deviation < _NARROWEST)).size:
            names = listing(self.columns[at] for at in narrow)
            _checks.warn(f"The cells are much wider than the kernel along {names}. {cure}")
        return masses

    def _grow(self, masses: Floats, n_levels: int | None) -> None:
        self._masses, self._n_levels = masses, n_levels
        heights = -masses / self._cell_volume
        cells = self._grid.cells(self._table.points[self._positions])
        rows = np.bincount(cells, minlength=masses.size)
        self._hierarchy, self._cells = components.grid_hierarchy(  # the cell in each leaf's slot
            heights if n_levels is None else self._rounded(heights, n_levels), rows
        )
        self._start, self._size = components.spans(self._hierarchy, rows[self._cells])
        self._ranks = np.argsort(self._cell_slots[cells], kind="stable").astype(np.int32)
        self._order = self._positions[self._ranks]

    def _rounded(self, heights: Floats, n_levels: int) -> Floats:
        """Return the highest of the evenly spaced densities that each of ``heights`` reaches."""
        highest = self._masses.max() / self._cell_volume
        levels = np.arange(n_levels + 1) * highest / (n_levels + 1)
        return np.asarray(-levels[np.searchsorted(levels, -heights, side="right") - 1])

    @cached_property
    def _cell_slots(self) -> Ints:
        return inverse(self._cells)

    @cached_property
    def _lasting(self) -> Mask:
        return components.lasting(self._hierarchy)

    @cached_property
    def _row_leaves(self) -> Longs:
        """The leaf of the row in each slot."""
        return np.repeat(self._leaves, self._size[self._leaves])

    @cached_property
    def _box(self) -> Grid:
        """The grid in the original units."""
        return Grid.around(self._table.values[self._table.kept], self._grid.shape)

    def _condensed(self, min_cluster_size: int) -> Condensed:
        sizes = np.where(self._lasting, self._size, np.int32(-1))
        return condense(self._hierarchy._replace(count=sizes), min_cluster_size)

    def _header(self) -> str:
        facts = self._facts()
        facts.append(f"grid {' x '.join(map(str, self._grid.shape))}")
        widths = [f"{width:.4g}" for width in self._bandwidths]
        shown = widths[0] if len(set(widths)) == 1 else " x ".join(widths)
        facts.append(f"{self._kernel} bandwidth {shown}")
        facts += [f"{self._n_levels} levels"] * (self._n_levels is not None)
        return f"LevelSetTree: {', '.join(facts)}"

    def _levels(self, heights: Floats) -> Floats:
        with np.errstate(over="ignore", under="ignore"):  # the root is born at density 0
            return np.ldexp(np.maximum(0.0 - heights, 0.0), -self._power)

    def _axes(self) -> dict[str, Axis]:
        unit = f" \N{MULTIPLICATION SIGN} 2^{self._power}" * bool(self._power)
        density = Axis(f"density{unit}", lambda heights: np.maximum(0.0 - heights, 0.0))
        return {"density": density, **super()._axes()}

    def _height_at(self, density: float) -> float:
        with np.errstate(over="ignore", under="ignore"):
            return float(-np.ldexp(density, self._power))

    def _log_volumes(self) -> Floats:
        cell = math.log(self._cell_volume) + self._power * math.log(2)
        return np.asarray(np.log(self._hierarchy.count) + cell)

    def _barycenters(self, column: int) -> Floats:
        steps = components.leaf_totals(self._hierarchy, self._grid.steps(self._cells, column))
        return self._box.coordinates(steps / self._hierarchy.count, column)

    def _dist(self, node: int) -> float:
        return float(self._levels(self._hierarchy.height[node]))

    def _ids(self, nodes: Indices) -> Longs:
        return nodes.astype(np.int64)

    def _nodes(self, ids: Any) -> Longs:
        return _checks.node_ids(ids, len(self._size))

    def _leaf_of(self, slot: int) -> int:
        return int(self._row_leaves[slot])

    def _predict(self, clustering: Clustering, points: Floats) -> Ints:
        hierarchy, nodes, cells = self._hierarchy, clustering._nodes, self._grid.cells(points)
        by_slot = paint(hierarchy.start[nodes], hierarchy.count[nodes], len(self._cells))
        labels = np.where(cells < 0, np.int32(-1), by_slot[self._cell_slots[cells]])
        clustered, noise = clustering._unfilled >= 0, labels < 0
        if clustering._rule.filled and clustered.any() and noise.any():
            labels[noise] = clustering._unfilled[self._nearest(points[noise], clustered)]
        return labels


def grid_shape(grid: Any, p: int) -> tuple[int, ...]:
    """Check ``grid``, and refuse one that is too large to hold."""
    shape = tuple(_checks.whole("grid", cells, 2) for cells in _each_column("grid", grid, p))
    if (cells := math.prod(shape)) > MAX_CELLS:
        size = f"{cells:,}" if cells < 10**18 else f"over 10^{int(math.log10(cells))}"
        raise MemoryError(
            f"This grid in {p} column{'s' * (p != 1)} has {size} cells, and the limit is "
            f"{MAX_CELLS:,}. Use a smaller grid or fewer columns, or df.dc.tree, which needs no "
            "grid and has density() and level_set()."
        )
    return shape


def bandwidths(bandwidth: Any, p: int) -> Floats | None:
    """Check ``bandwidth``, and return one for each column."""
    if bandwidth is None:
        return None
    widths = [_checks.number("bandwidth", it) for it in _each_column("bandwidth", bandwidth, p)]
    if not all(0 < width < math.inf for width in widths):
        raise ValueError(f"bandwidth must be above 0 and finite, not {bandwidth!r}.")
    return np.array(widths)


def _each_column(name: str, value: Any, p: int) -> list[Any]:
    values = list(value) if pd.api.types.is_list_like(value) else [value] * p
    if len(values) != p or isinstance(value, dict | set):
        raise ValueError(
            f"{name} must be a number or a list of {p}, one for each column, not {value!r}."
        )
    return values
