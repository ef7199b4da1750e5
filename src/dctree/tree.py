"""The tree of the density-connectivity distance."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dctree import _checks
from dctree._arrays import Floats, Longs, inverse
from dctree._engine.cloud import Density
from dctree._hierarchy.cuts import highest_gap, k_center
from dctree._hierarchy.scores import glosh
from dctree._metrics import MetricLike
from dctree._model import storage
from dctree._model.distance_model import DistanceModel, cloud_of, distance_model
from dctree._public import inner, wrapped
from dctree._runtime.cluster import check_client
from dctree._runtime.workers import Workers
from dctree._select import centers, cuts
from dctree._select.hdbscan import hdbscan, k_clusters
from dctree._table.counting import count, count_again
from dctree._table.reading import Options, read, read_again
from dctree._table.scales import Scale
from dctree._table.spreading import marked, series_by_row
from dctree._table.table import Table
from dctree._tree import Tree
from dctree._view import frames
from dctree.clustering import Clustering
from dctree.node import Node

_SAME: Any = ...  # an option that is not named


class DCTree(Tree[DistanceModel]):
    """The exact tree that holds every DBSCAN, HDBSCAN and k-center clustering of a table.

    Parameters
    ----------
    X : DataFrame, Series, array, list of rows, Polars or Arrow table, or sparse graph
        It is copied, never changed. A row with a missing or infinite value is left out.
    min_points : int
        The rows within eps that make a row core, itself counted, as scikit-learn's
        ``min_samples``. A larger value smooths the density.
    columns : name or list of names, optional
        Columns of numbers, dates, categories (1 apart) or vectors. By default every integer and
        float column, except ids and one named ``"cluster"``; failing those, a lone vector column.
    scale : {None, "standard", "robust", "minmax", "log", "quantile", "auto"} or dict
        How to even out the columns. eps is in the scaled units. ``"auto"`` standardises them
        only where their units differ. A dict gives each column its own: one of those names,
        ``("asinh", cofactor)``, or the number or duration that is one unit of distance.
    metric : str or callable
        ``"euclidean"``, ``"manhattan"``, ``"chebyshev"``, ``"cosine"`` or ``"haversine"``
        (degrees in, kilometres out; further columns may follow). ``"precomputed"`` takes a dense
        matrix or a SciPy sparse graph. A dense one, SciPy's other metrics and a function of two
        rows take quadratic time.
    weights : column name or array, optional
        How many rows each row stands for. ``min_points``, sizes and shares then count weight.
    alpha : float
        Divides the distance between rows, but not core distances: robust single linkage.
    exact : bool
        ``False`` lets the search miss some neighbours, which is much quicker on many embeddings.
        The same rows still give the same tree.
    resolution : float, optional
        Snap the rows to cells of this side, in the units of eps, and build the weighted tree of
        the occupied cells. ``X`` may then be a Dask frame, whose labels are lazy.
    client : distributed.Client, optional
        The cluster that counts those cells, or that shares the exact search of many columns.
    n_jobs : int, optional
        The number of threads, as in joblib; by default one for each usable CPU. It never changes
        a result.
    progress : bool, optional
        Whether to show a progress bar; by default once a job has taken two seconds.

    Examples
    --------
    >>> DCTree([0, 1, 2, 10, 11, 12, 40], min_points=2)
    DCTree: 7 rows, columns 0, euclidean, min_points 2
    [7] 7 rows, splits at eps 8
    ├─ [9] 3 rows, ends at eps 1
    └─ [10] 3 rows, ends at eps 1
    """

    def __init__(
        self,
        X: Any,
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
    ) -> None:
        options = Options(columns, scale, metric, weights)
        reader = partial(read, X, options)
        if resolution is not None:
            reader = partial(count, X, options, resolution)
        self._inner = _built(reader, _density(min_points, alpha, exact), n_jobs, progress, client)

    def rebuild(
        self,
        min_points: int = _SAME,
        *,
        columns: Any = _SAME,
        scale: Scale = _SAME,
        metric: MetricLike = _SAME,
        weights: Any = _SAME,
        alpha: float = _SAME,
        exact: bool = _SAME,
        rows: Any = _SAME,
        client: Any = None,
    ) -> DCTree:
        """Return the tree of the same table, with the options that are named changed.

        ``rows`` keeps a subset for a closer look: a boolean mask, a node, positions or an index of
        labels, or ``None`` for all. Scales are fitted to those rows. Results are still on the whole
        index, with <NA> for the others. After unpickling, only the used columns are left.

        Examples
        --------
        >>> tree = DCTree([0, 1, 4, 5, 90, 91], min_points=2)
        >>> tree.rebuild(rows=tree.dbscan(3).labels == 0).dbscan(1).labels.tolist()
        [0, 0, 1, 1, <NA>, <NA>]
        """
        model = self._inner
        if isinstance(rows, Node):
            if not inner(rows).model.table.index.equals(model.table.index):
                raise ValueError("That node belongs to the tree of another table.")
            rows = marked(model.table, rows.leaves)
        given = dict(zip(Options._fields, (columns, scale, metric, weights, rows), strict=False))
        changes = {name: it for name, it in given.items() if it is not _SAME}
        density = _density(
            self.min_points if min_points is _SAME else min_points,
            self.alpha if alpha is _SAME else alpha,
            self.exact if exact is _SAME else exact,
        )
        reader = partial(
            count_again if model.table.source.grid else read_again, model.table, changes
        )
        return wrapped(DCTree, _built(reader, density, model.n_jobs, model.progress, client))

    @property
    def weights(self) -> "pd.Series[Any] | None":
        """Each row's weight, if any were given."""
        source = self._inner.table.source
        if source.weights is None:
            return None
        return pd.Series(source.weights.copy(), self.index, name=source.choice.weights)

    @property
    def min_points(self) -> int:
        """The number of rows within eps that make a row core, itself counted."""
        return self._inner.cloud.min_points

    @property
    def metric(self) -> MetricLike:
        """The distance between rows."""
        return self._inner.table.metric.given

    @property
    def alpha(self) -> float:
        """The divisor of the distance between rows."""
        return self._inner.cloud.alpha

    @property
    def exact(self) -> bool:
        """Whether the search for neighbours had to find them all."""
        return self._inner.cloud.is_exact

    @property
    def resolution(self) -> float | None:
        """The side of the cells that the rows were snapped to, if they were."""
        grid = self._inner.table.source.grid
        return None if grid is None else grid.resolution

    @property
    def cells(self) -> pd.DataFrame:
        """With a ``resolution``, the middle of the rows in each occupied cell, and their weight."""
        if (table := self._inner.table).source.grid is None:
            raise AttributeError("Only a tree that was built with a resolution has cells.")
        weight = pd.DataFrame({"weight": table.source.weights})
        return table.beside(weight, table.frame).set_axis(table.index)

    @property
    def core_distances(self) -> "pd.Series[float]":
        """The least eps at which each row is a core row."""
        model = self._inner
        return series_by_row(
            model.table, model.rows.position_of_rank, model.graph.core, "core_distance"
        )

    def dc_dist(self, i: Any, j: Any) -> Any:
        """Return the least eps at which rows ``i`` and ``j`` are density-connected.

        Both are positions, or arrays of positions of one length. A row left out gives NaN.

        Examples
        --------
        >>> DCTree([0, 1, 3, 7], min_points=2).dc_dist(0, 3)
        4.0
        """
        a, b = (self._slots(rows) for rows in (i, j))
        if a.shape != b.shape and a.ndim and b.ndim:
            raise ValueError(f"i and j differ in shape, {a.shape} and {b.shape}. See dc_distances.")
        a, b = np.broadcast_arrays(a, b)
        found = self._inner.distances.between(np.maximum(a, 0).ravel(), np.maximum(b, 0).ravel())
        found = np.where((a < 0) | (b < 0), np.nan, found.reshape(a.shape))
        return found if found.ndim else float(found)

    def dc_distances(self, idx_X: Any = None, idx_Y: Any = None) -> Floats:
        """Return the matrix of dc-distances from the rows ``idx_X`` to the rows ``idx_Y``.

        Both index as in NumPy. ``idx_X`` defaults to every row, and ``idx_Y`` to ``idx_X``.

        Examples
        --------
        >>> DCTree([0, 1, 3, 7], min_points=2).dc_distances([0, -1], [1, 2, 3])
        array([[1., 2., 4.],
               [4., 4., 0.]])
        """
        rows = self._inner.rows.slot if idx_X is None else self._slots(idx_X)
        columns = rows if idx_Y is None else self._slots(idx_Y)
        way_out = "Ask for fewer rows with idx_X and idx_Y, or for pairs with dc_dist."
        _checks.matrix_fits(rows.size, columns.size, way_out)
        with self._inner.workers() as workers:
            return self._inner.distances.matrix(rows.ravel(), columns.ravel(), workers)

    def branches(self, min_cluster_size: int | None = None) -> pd.DataFrame:
        """Return the condensed tree, a row for each branch, indexed by node id.

        A branch is born at ``eps_birth`` with ``size`` rows, sheds groups smaller than
        ``min_cluster_size`` as eps falls, and splits or vanishes at ``eps_death``.

        Examples
        --------
        >>> DCTree([0, 1, 2, 10, 11, 12], min_points=2).branches(3)
              parent  size  eps_birth  eps_death  stability
        node
        6       <NA>     6        inf        8.0      0.750
        7          6     3        8.0        1.0      2.625
        8          6     3        8.0        1.0      2.625
        """
        return frames.distance_branches(self._inner, self._min_size(min_cluster_size))

    def dbscan(
        self,
        eps: float | None = None,
        *,
        n_clusters: int | None = None,
        border: bool = True,
        min_cluster_size: int | None = None,
    ) -> Clustering:
        """Return the exact DBSCAN clustering. It has ``eps`` and ``point_types``.

        Parameters
        ----------
        eps : float
            The radius of a neighbourhood, in the scaled units.
        n_clusters : int
            In place of ``eps``: cut where this many clusters last longest.
        border : bool
            Whether a row within eps of a core row joins that row's cluster.
        min_cluster_size : int, optional
            Clusters with fewer core rows are noise. By default 1 with ``eps``, and the
            automatic size with ``n_clusters``.

        Examples
        --------
        >>> DCTree([0, 1, 2, 3, 9], min_points=3).dbscan(1).point_types.tolist()
        ['border', 'core', 'core', 'border', 'noise']
        """
        if (eps is None) == (n_clusters is None):
            raise ValueError("Give either eps or n_clusters. hdbscan() needs neither.")
        model, size = self._inner, _checks.optional_whole("min_cluster_size", min_cluster_size)
        if eps is None:
            k = _checks.whole("n_clusters", n_clusters)
            return self._clustering(cuts.dbscan_for(model, k, bool(border), size))
        return self._clustering(cuts.dbscan(model, _checks.number("eps", eps), bool(border), size))

    def hdbscan(
        self,
        min_cluster_size: int | None = None,
        *,
        method: str = "eom",
        epsilon: float = 0.0,
        max_cluster_size: int | None = None,
        n_clusters: int | None = None,
    ) -> Clustering:
        """Return the HDBSCAN clustering; with no arguments, the default clustering.

        The default tests each split against chance in the neighbour graph. Each cluster takes its
        thin edge, so only outliers are noise, and data with no real split gives one cluster. With
        any option but ``n_clusters`` the selection is the textbook one.

        Parameters
        ----------
        min_cluster_size : int, optional
            The least size of a branch. By default it is chosen from the data.
        method : {"eom", "leaf"}
            Keep the branches with the most excess of mass, or those that split no further.
        epsilon : float
            Undo the splits below this eps.
        max_cluster_size : int, optional
            Never keep a larger branch: its children stand in, or its rows are noise.
        n_clusters : int, optional
            In place of all the others: this many clusters of useful size, each with its fringe.

        Examples
        --------
        >>> DCTree([0, 1, 2, 3, 6, 9, 10, 11, 12], min_points=2).hdbscan(3).labels.tolist()
        [0, 0, 0, 0, -1, 1, 1, 1, 1]
        """
        _checks.choice("method", method, ("eom", "leaf"))
        epsilon = _checks.number("epsilon", epsilon)
        size = _checks.optional_whole("min_cluster_size", min_cluster_size, 2)
        most = _checks.optional_whole("max_cluster_size", max_cluster_size, size or 1)
        if n_clusters is None:
            return self._clustering(hdbscan(self._inner, size, method, epsilon, most))
        if (size, method, epsilon, most) != (None, "eom", 0, None):
            raise ValueError("n_clusters goes with no other option of hdbscan. Give it alone.")
        return self._clustering(k_clusters(self._inner, n_clusters))

    def k_median(self, k: int | None = None, *, fill: bool = True) -> Clustering:
        """Return the ``k`` clusters with the least sum of dc-distances to their centres.

        The result has ``cost``. ``k=None`` takes the elbow of the costs. Rows equally far from
        several centres join the nearest cluster, or are noise with ``fill=False``.

        Examples
        --------
        >>> DCTree([0, 1, 2, 10, 12], min_points=2).k_median(2).cost
        4.0
        """
        return self._clustering(centers.k_median(self._inner, k, bool(fill)))

    def k_means(self, k: int | None = None, *, fill: bool = True) -> Clustering:
        """Return the same as ``k_median``, for the sum of squared dc-distances.

        Examples
        --------
        >>> DCTree([0, 1, 2, 10, 12], min_points=2).k_means(2).cost
        6.0
        """
        return self._clustering(centers.k_means(self._inner, k, bool(fill)))

    def get_k_center(self, n_clusters: int) -> Longs:
        """Return each row's part, by size from 0, under the optimal k-center of the dc-distance.

        Every row is covered, so outliers form parts of their own. A row left out gets -1.

        Examples
        --------
        >>> DCTree([0, 1, 2, 10, 11, 50], min_points=2).get_k_center(3)
        array([0, 0, 0, 1, 1, 2])
        """
        model = self._inner
        k = _checks.part_count("n_clusters", n_clusters, len(model.rows))
        parts = k_center(model.distances.gaps, k)
        by_size = inverse(np.argsort(-model.sizes(parts), kind="stable"))
        return np.append(by_size[parts], -1)[model.rows.slot].astype(np.int64)

    def get_eps_for_k(self, n_clusters: int) -> float:
        """Return the largest eps with at least ``n_clusters`` parts, single rows counted.

        Examples
        --------
        >>> DCTree([0, 1, 2, 10, 11], min_points=2).get_eps_for_k(2)
        7.999999999999999
        """
        k = _checks.part_count("n_clusters", n_clusters, len(self._inner.rows))
        gaps = self._inner.distances.gaps
        merge = highest_gap(gaps, k)
        if merge == 0:
            raise ValueError(
                f"No eps gives {k:,} parts: equal rows never part, so there are at most "
                f"{np.count_nonzero(gaps) + 1:,}."
            )
        return merge if k == 1 else math.nextafter(merge, 0)

    def outlier_scores(self, min_cluster_size: int | None = None) -> "pd.Series[float]":
        """Return GLOSH: from 0 for a row as dense as its cluster's peak, towards 1 for an outlier.

        Examples
        --------
        >>> DCTree([0, 1, 2, 12], min_points=2).outlier_scores(3).tolist()
        [0.0, 0.0, 0.0, 0.9]
        """
        model, size = self._inner, self._min_size(min_cluster_size)
        scores = glosh(model.hierarchy, model.condensed(size), size, model.levels.floor)
        return series_by_row(model.table, model.rows.position, scores, "outlier_score")

    def density(self, log: bool = False) -> "pd.Series[float]":
        """Return the kNN density estimate, whose level sets are the cuts of this tree.

        It is ``min_points / n`` over the volume within a row's core distance, in the scaled
        units; for cosine and haversine, over the area on the sphere. In many columns ask for
        ``log``, the natural logarithm, which cannot overflow.

        Examples
        --------
        >>> DCTree([0, 1, 2, 12], min_points=2).density().round(3).tolist()
        [0.25, 0.25, 0.25, 0.025]
        """
        model, name = self._inner, "log_density" if log else "density"
        values = (model.levels.log_densities if log else model.levels.densities)(model.graph.core)
        if not log and not 0 < values.min() <= values.max() < math.inf:
            _checks.warn("Some densities are beyond the range of a float. Use density(log=True).")
        return series_by_row(model.table, model.rows.position_of_rank, values, name)

    def spanning_tree(self) -> pd.DataFrame:
        """Return a minimum spanning tree of mutual reachability: positions ``i``, ``j``, ``dist``.

        Examples
        --------
        >>> DCTree([0, 1, 3], min_points=2).spanning_tree()
           i  j  dist
        0  0  1   1.0
        1  1  2   2.0
        """
        return frames.spanning_tree(self._inner)

    def to_linkage(self) -> Floats:
        """Return the linkage matrix for ``scipy.cluster.hierarchy``.

        SciPy has no place for rows that were left out, so it numbers the others in their order.

        Examples
        --------
        >>> DCTree([0, 1, 3], min_points=2).to_linkage()
        array([[0., 1., 1., 2.],
               [2., 3., 2., 3.]])
        """
        return frames.linkage(self._inner)

    def __getstate__(self) -> storage.State:
        return storage.store_distance_model(self._inner)

    def __setstate__(self, state: storage.State) -> None:
        self._inner = storage.load_distance_model(state)

    def _min_size(self, given: int | None) -> int:
        return _checks.optional_whole("min_cluster_size", given, 2) or self._inner.default_size

    def _slots(self, positions: Any) -> Any:
        return self._inner.rows.slot[_checks.positions(positions, self.n)]


def _density(min_points: int, alpha: float, exact: bool) -> Density:
    if not isinstance(exact, bool | np.bool_):
        raise TypeError(f"exact must be True or False, not {exact!r}.")
    alpha = _checks.number("alpha", alpha, 0.001, 1000)
    return Density(_checks.whole("min_points", min_points), alpha, is_exact=bool(exact))


def _built(
    reader: Callable[[Workers], Table],
    density: Density,
    n_jobs: int | None,
    progress: bool | None,
    client: Any,
) -> DistanceModel:
    check_client(client)
    progress = None if progress is None else bool(progress)
    with Workers(n_jobs, progress, client) as workers:
        cloud = cloud_of(table := reader(workers), density, workers)
        return distance_model(table, cloud, cloud.connect(workers), n_jobs, progress, workers)
