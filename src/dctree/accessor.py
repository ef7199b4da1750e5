"""The ``df.dc`` accessor: arguments in, tree out, no state."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from dctree._checks import whole
from dctree._metrics import MetricLike
from dctree._table.scales import Scale
from dctree.level_set_tree import LevelSetTree
from dctree.tree import DCTree


@pd.api.extensions.register_dataframe_accessor("dc")
class DCAccessor:
    """Density-based clustering of a DataFrame."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame

    def tree(
        self,
        min_points: int = 5,
        *,
        columns: Any = None,
        scale: Scale = None,
        metric: MetricLike = "euclidean",
        weights: Any = None,
        alpha: float = 1.0,
        exact: bool = True,
        resolution: float | None = None,
        client: Any = None,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> DCTree:
        """Build the tree that holds every density-based clustering. ``DCTree`` has the options.

        Examples
        --------
        >>> pd.DataFrame({"x": [0, 1, 2, 10, 11, 12]}).dc.tree(min_points=2).root.dist
        8.0
        """
        return DCTree(
            self._frame,
            min_points,
            columns=columns,
            scale=scale,
            metric=metric,
            weights=weights,
            alpha=alpha,
            exact=exact,
            resolution=resolution,
            client=client,
            n_jobs=n_jobs,
            progress=progress,
        )

    def cluster(
        self,
        min_points: int = 5,
        *,
        min_cluster_size: int | None = None,
        scale: Scale = "auto",
        **options: Any,
    ) -> "pd.Series[int]":
        """Return the labels of the default clustering. ``options`` are those of ``tree``.

        Unlike ``tree``, it evens out columns whose units differ, unless ``scale`` says otherwise.

        Examples
        --------
        >>> pd.DataFrame({"x": [0, 1, 2, 10, 11, 12]}).dc.cluster(min_points=2).tolist()
        [0, 0, 0, 1, 1, 1]
        """
        if min_cluster_size is not None:
            whole("min_cluster_size", min_cluster_size, 2)  # before the wait for the tree
        return self.tree(min_points, scale=scale, **options).hdbscan(min_cluster_size).labels

    def level_set_tree(
        self,
        bandwidth: float | Sequence[float] | None = None,
        grid: int | Sequence[int] | None = None,
        *,
        columns: Any = None,
        scale: Scale = None,
        kernel: str = "gaussian",
    ) -> LevelSetTree:
        """Build the tree of a kernel density estimate on a grid. ``LevelSetTree`` has the options.

        Examples
        --------
        >>> len(pd.DataFrame({"x": [0, 1, 2, 10, 11, 12]}).dc.level_set_tree(bandwidth=1).modes)
        2
        """
        return LevelSetTree(
            self._frame, bandwidth, grid, columns=columns, scale=scale, kernel=kernel
        )
