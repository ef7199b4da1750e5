"""The tree as a scikit-learn estimator."""

import numbers
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from dctree._arrays import Floats, Longs
from dctree._checks import optional_whole
from dctree._metrics import MetricLike
from dctree._table.frames import as_frame, is_sparse
from dctree._table.kinds import kind_of
from dctree._table.scales import Scale
from dctree.clustering import Clustering
from dctree.tree import DCTree

__all__ = ["DCTreeClustering"]

_LEFT_OUT = -2
_NO_NUMBERS = "text", "category", "time", "vector"


def _has_coordinates(estimator: Any) -> bool:
    return bool(estimator.metric != "precomputed")


class DCTreeClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Density-based clustering from a ``DCTree``, for pipelines and searches.

    As everywhere in scikit-learn, every column is used and a missing value is an error. A frame
    may hold categories, dates and vectors.

    Parameters
    ----------
    min_points : int
        The rows within eps that make a row core, itself counted, as DBSCAN's ``min_samples``.
    min_cluster_size : int, optional
        As in ``DCTree.hdbscan``, which is used by default, or ``DCTree.dbscan``.
    eps : float, optional
        Use ``DCTree.dbscan`` with this radius.
    n_clusters : int, optional
        Ask ``DCTree.hdbscan`` for this many clusters. Beside any other option that selects
        clusters, keep this many of the largest.
    method : {"eom", "leaf"}
    epsilon : float
    max_cluster_size : int, optional
        As in ``DCTree.hdbscan``. They do not go with ``eps``.
    scale : str or dict, optional
        As in ``DCTree``.
    metric : str or callable
        As in ``DCTree``. ``"precomputed"`` also takes a sparse graph.
    exact : bool
        As in ``DCTree``.
    n_jobs : int, optional
        The number of threads; by default one for each usable CPU.

    Attributes
    ----------
    labels_ : array of shape (n_samples,)
        0 is the largest cluster and -1 noise. -2 is a row of zeros under the cosine metric.
    probabilities_ : array of shape (n_samples,)
        How firmly each row belongs to its cluster.
    tree_ : DCTree
    clustering_ : Clustering

    Examples
    --------
    >>> DCTreeClustering(2).fit([[0], [1], [2], [10], [11], [12]]).predict([[1.5], [90]])
    array([ 0, -1])
    """

    def __init__(
        self,
        min_points: int = 5,
        *,
        min_cluster_size: int | None = None,
        eps: float | None = None,
        n_clusters: int | None = None,
        method: str = "eom",
        epsilon: float = 0.0,
        max_cluster_size: int | None = None,
        scale: Scale = None,
        metric: MetricLike = "euclidean",
        exact: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.min_points = min_points
        self.min_cluster_size = min_cluster_size
        self.eps = eps
        self.n_clusters = n_clusters
        self.method = method
        self.epsilon = epsilon
        self.max_cluster_size = max_cluster_size
        self.scale = scale
        self.metric = metric
        self.exact = exact
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: object = None, sample_weight: Any = None) -> Self:
        """Build the tree of ``X`` and cluster it. ``y`` is ignored. A weight counts as copies."""
        if self.eps is not None and self._options():
            raise ValueError(f"eps asks for DBSCAN, which takes no {', '.join(self._options())}.")
        frame = self._frame(X, reset=True, ensure_min_samples=1 if self.min_points == 1 else 2)
        if isinstance(sample_weight, numbers.Real):
            sample_weight = np.full(frame.shape[0], float(sample_weight))
        tree = DCTree(
            frame,
            self.min_points,
            columns=None if is_sparse(frame) else frame.columns,
            scale=self.scale,
            metric=self.metric,
            weights=None if sample_weight is None else np.asarray(sample_weight),
            exact=self.exact,
            n_jobs=self.n_jobs,
        )
        found = self._select(tree)
        self.tree_, self.clustering_ = tree, found
        self.labels_ = _plain(found.labels)
        self.probabilities_ = np.array(found.probabilities.fillna(0.0))
        return self

    @available_if(_has_coordinates)  # type: ignore[untyped-decorator]
    def predict(self, X: Any) -> Longs:
        """Label new rows, as ``Clustering.predict`` does."""
        check_is_fitted(self)
        return _plain(self.clustering_.predict(self._frame(X, reset=False)))

    def membership(self, X: Any = None) -> Floats:
        """Return ``Clustering.membership`` as an array: of new rows, or else of the fitted ones."""
        check_is_fitted(self)
        rows = None if X is None else self._frame(X, reset=False)
        return np.asarray(self.clustering_.membership(rows).to_numpy(copy=True, na_value=0.0))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.pairwise = inputs.sparse = inputs.positive_only = not _has_coordinates(self)
        return tags

    def _options(self) -> dict[str, Any]:
        """Return those of HDBSCAN's own options that were given."""
        usual = {"method": "eom", "epsilon": 0, "max_cluster_size": None}
        return {name: it for name in usual if (it := getattr(self, name)) != usual[name]}

    def _select(self, tree: DCTree) -> Clustering:
        size, k = self.min_cluster_size, optional_whole("n_clusters", self.n_clusters)
        if self.eps is not None:
            found = tree.dbscan(self.eps, min_cluster_size=size)
        elif size is not None or self._options():
            found = tree.hdbscan(size, **self._options())
        else:
            return tree.hdbscan(n_clusters=k)
        return found if k is None else found.drop(*range(k, found.n_clusters))

    def _frame(self, X: Any, **checks: Any) -> Any:
        """Validate ``X`` and keep its names, which tell latitude from longitude."""
        frame = as_frame(X) if hasattr(X, "columns") else None
        if frame is not None and any(kind_of(it) in _NO_NUMBERS for _, it in frame.items()):
            validate_data(self, X, skip_check_array=True, reset=checks["reset"])
            if frame.isna().any(axis=None):
                raise ValueError("Input X contains NaN. Fill the gaps, or drop their rows.")
            return frame
        if not _has_coordinates(self):  # in a square matrix, infinity is a distance
            is_square = len(set(getattr(X, "shape", ()))) < 2
            checks |= {"accept_sparse": True, "ensure_all_finite": not is_square}
        if is_sparse(values := validate_data(self, X, **checks)):
            return values
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(values, index, getattr(self, "feature_names_in_", None), copy=False)


def _plain(labels: "pd.Series[int]") -> Longs:
    return np.array(labels.fillna(_LEFT_OUT), np.int64)
