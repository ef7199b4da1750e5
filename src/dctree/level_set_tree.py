"""The tree of the upper level sets of a kernel density estimate on a grid."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from dctree import _checks
from dctree._arrays import Floats
from dctree._density.estimate import KERNELS
from dctree._density.smoothing import CELLS
from dctree._engine.cloud import Density
from dctree._model import storage
from dctree._model.distance_model import cloud_of
from dctree._model.grid_model import GridModel, estimate_density, grid_model
from dctree._public import wrapped
from dctree._select.modes import LEVELS, modes
from dctree._table.reading import Options, read
from dctree._table.scales import CURVED, Scale
from dctree._tree import Tree
from dctree._view import frames
from dctree.clustering import Clustering

MAX_CELLS = 2**24
_MOST_LEVELS = 1_000_000


class LevelSetTree(Tree[GridModel]):
    """How the region where a kernel density estimate exceeds a level splits as the level rises.

    Parameters
    ----------
    X : DataFrame, Series, array, list of rows, or Polars or Arrow table
        It is copied, never changed. A row with a missing or infinite value is left out.
    bandwidth : float or list of float, optional
        The Gaussian's standard deviation, or the Epanechnikov kernel's reach, in the scaled
        units: one number or one for each column. By default it is cross-validated, and the
        box leaves out far outliers.
    grid : int or list of int, optional
        The cells along each column of the rows' bounding box, at most 2**24 in all. Cells that
        share a corner are connected. By default 32, or as many as the default bandwidth needs.
    columns : list, optional
        By default every integer and float column, except ids and one named ``"cluster"``.
    scale : {None, "standard", "robust", "minmax", "auto"} or dict
        How to even out the columns. Densities and volumes are in the scaled units.
    kernel : {"gaussian", "epanechnikov"}
        In several columns, the product of one for each.

    Examples
    --------
    >>> LevelSetTree({"x": [0, 1, 1, 2, 8, 9, 10]}, bandwidth=1, grid=5)
    LevelSetTree: 7 rows, columns 'x', grid 5, gaussian bandwidth 1
    [0] 7 rows, splits at density 0.001324
    ├─ [1] 4 rows, ends at density 0.1831
    └─ [4] 3 rows, ends at density 0.1261
    """

    def __init__(
        self,
        X: Any,
        bandwidth: float | Sequence[float] | None = None,
        grid: int | Sequence[int] | None = None,
        *,
        columns: Any = None,
        scale: Scale = None,
        kernel: str = "gaussian",
    ) -> None:
        _checks.choice("kernel", kernel, KERNELS)
        table = read(X, Options(columns, scale))
        if not table.is_plain or any(way.name in CURVED for way in table.ways):
            raise ValueError(
                "A grid needs columns of numbers on a linear scale. Transform them first, or use "
                "df.dc.tree."
            )
        p = len(table.columns)
        shape = _shape(CELLS if grid is None else grid, p)
        widths, cloud = _bandwidths(bandwidth, p), cloud_of(table, Density())
        estimate = estimate_density(table, cloud, None if grid is None else shape, kernel, widths)
        self._inner = grid_model(table, cloud, estimate, None)

    @property
    def bandwidth(self) -> Floats:
        """The bandwidth of each column, in the scaled units."""
        return self._inner.estimate.bandwidths.copy()

    @property
    def kernel(self) -> str:
        """The name of the kernel."""
        return self._inner.estimate.kernel

    @property
    def grid_values(self) -> Floats:
        """The estimate at the centre of each cell, with an axis for each column."""
        return self._inner.levels.read(self._inner.estimate.heights)

    @property
    def grid_centers(self) -> list[Floats]:
        """The centres of the cells along each column, in the original units."""
        return self._inner.centers()

    @property
    def modes(self) -> pd.DataFrame:
        """The local maxima, highest first, indexed by the node id of their branch.

        The columns are the ``density`` at the peak, the ``size`` of the branch in rows, and the
        centre of the peak's cell in each used column.

        Examples
        --------
        >>> LevelSetTree({"x": [0, 1, 1, 2, 8, 9, 10]}, bandwidth=1, grid=5).modes.round(2)
              density  size    x
        node
        1        0.18     4  1.0
        4        0.13     3  9.0
        """
        return frames.modes(self._inner)

    def branches(self, min_cluster_size: int | None = None) -> pd.DataFrame:
        """Return a row for each branch, indexed by node id; by default even those with no rows.

        A branch begins as a component of ``size`` rows, whose lowest density is ``level``. It has
        a ``volume``, a ``mass`` and a barycenter, and shrinks until it splits or ends at
        ``end_level``.

        Examples
        --------
        >>> LevelSetTree({"x": [0, 1, 1, 2, 8, 9, 10]}, bandwidth=1, grid=5).branches().round(2)
              parent  size  level  end_level  volume  mass  barycenter_x
        node
        0       <NA>     7   0.00       0.00    10.0  0.81           5.0
        1          0     4   0.05       0.18     4.0  0.47           2.0
        4          0     3   0.04       0.13     4.0  0.34           8.0
        """
        size = _checks.optional_whole("min_cluster_size", min_cluster_size, 0)
        return frames.grid_branches(self._inner, size or 0)

    def branch_labels(self) -> "pd.Series[int]":
        """Return the node id of the branch that holds each row's cell, as in ``branches()``.

        Examples
        --------
        >>> LevelSetTree([0, 1, 1, 2, 5, 8, 9, 10], bandwidth=1.5, grid=5).branch_labels().tolist()
        [1, 1, 1, 1, 0, 4, 4, 4]
        """
        return frames.branch_labels(self._inner)

    def prune(self, n_levels: int = LEVELS) -> LevelSetTree:
        """Return the simpler tree of the components at ``j * max / (n_levels + 1)``.

        Here j runs from 0 to ``n_levels``, and max is the highest value of the estimate.

        Examples
        --------
        >>> tree = LevelSetTree([0, 1, 1, 1, 1, 2, 10], bandwidth=1, grid=5)
        >>> len(tree.modes), len(tree.prune(2).modes)
        (2, 1)
        """
        model = self._inner
        pruned = grid_model(model.table, model.cloud, model.estimate, _count(n_levels))
        return wrapped(type(self), pruned)

    def select_modes(
        self,
        n_levels: int | None = None,
        *,
        min_cluster_size: int = 1,
        significance: float | None = None,
    ) -> Clustering:
        """Return the default clustering: a cluster for each mode that stands out.

        A cluster is the largest component that holds just its own mode.

        Parameters
        ----------
        n_levels : int, optional
            As in ``prune``. By default the tree's own where it was pruned, or 60 where it was
            given a bandwidth.
        min_cluster_size : int
            A mode counts if it stands apart with this many rows at one of the levels.
        significance : float, optional
            In place of ``n_levels``: a mode counts if it stands this many standard errors above
            its saddle. It is 3 where ``n_levels`` has no default.

        Examples
        --------
        >>> LevelSetTree([0, 1, 1, 2, 5, 8, 9, 10], 1.5, grid=5).select_modes().labels.tolist()
        [0, 0, 0, 0, -1, 1, 1, 1]
        """
        size = _checks.whole("min_cluster_size", min_cluster_size, 0)
        count = None if n_levels is None else _count(n_levels)
        if significance is not None:
            if n_levels is not None:
                raise ValueError("Give n_levels or significance, not both.")
            significance = _checks.number("significance", significance)
        return self._clustering(modes(self._inner, count, size, significance))

    def __getstate__(self) -> storage.State:
        return storage.store_grid_model(self._inner)

    def __setstate__(self, state: storage.State) -> None:
        self._inner = storage.load_grid_model(state)


def _count(n_levels: int) -> int:
    return int(_checks.number("n_levels", _checks.whole("n_levels", n_levels), 1, _MOST_LEVELS))


def _shape(grid: Any, p: int) -> tuple[int, ...]:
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


def _bandwidths(bandwidth: Any, p: int) -> Floats | None:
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
