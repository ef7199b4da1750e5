"""The tree as a scikit-learn estimator."""

import numbers
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from dctree._arrays import Longs
from dctree._metrics import MetricLike
from dctree._table.frames import as_frame, is_sparse
from dctree._table.kinds import kind_of
from dctree._table.scales import Scale
from dctree.tree import DCTree

__all__ = ["DCTreeClustering"]

_LEFT_OUT = -2
_NO_NUMBERS = "text", "category", "time", "vector"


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
        Ask ``DCTree.hdbscan`` for this many clusters.
    scale : str or dict, optional
        As in ``DCTree``.
    metric : str or callable
        As in ``DCTree``. ``"precomputed"`` also takes a sparse graph.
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
        scale: Scale = None,
        metric: MetricLike = "euclidean",
        n_jobs: int | None = None,
    ) -> None:
        self.min_points = min_points
        self.min_cluster_size = min_cluster_size
        self.eps = eps
        self.n_clusters = n_clusters
        self.scale = scale
        self.metric = metric
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: object = None, sample_weight: Any = None) -> Self:
        """Build the tree of ``X`` and cluster it. ``y`` is ignored. A weight counts as copies."""
        size = self.min_cluster_size
        if self.n_clusters is not None and (self.eps is not None or size is not None):
            raise ValueError("n_clusters goes with neither eps nor min_cluster_size. Drop one.")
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
            n_jobs=self.n_jobs,
        )
        if self.n_clusters is not None:
            found = tree.hdbscan(n_clusters=self.n_clusters)
        elif self.eps is not None:
            found = tree.dbscan(self.eps, min_cluster_size=size)
        else:
            found = tree.hdbscan(size)
        self.tree_, self.clustering_ = tree, found
        self.labels_ = _plain(found.labels)
        self.probabilities_ = np.array(found.probabilities.fillna(0.0))
        return self

    def predict(self, X: Any) -> Longs:
        """Label new rows, as ``Clustering.predict`` does."""
        check_is_fitted(self)
        return _plain(self.clustering_.predict(self._frame(X, reset=False)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.sparse = self.metric == "precomputed"
        return tags

    def _frame(self, X: Any, **checks: Any) -> Any:
        """Validate ``X`` and keep its names, which tell latitude from longitude."""
        frame = as_frame(X) if hasattr(X, "columns") else None
        if frame is not None and any(kind_of(it) in _NO_NUMBERS for _, it in frame.items()):
            validate_data(self, X, skip_check_array=True, reset=checks["reset"])
            if frame.isna().any(axis=None):
                raise ValueError("Input X contains NaN. Fill the gaps, or drop their rows.")
            return frame
        if self.metric == "precomputed":  # which has its own checks, as infinity is a distance
            checks |= {"accept_sparse": True, "ensure_all_finite": False}
        if is_sparse(values := validate_data(self, X, **checks)):
            return values
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(values, index, getattr(self, "feature_names_in_", None), copy=False)


def _plain(labels: "pd.Series[int]") -> Longs:
    return np.array(labels.fillna(_LEFT_OUT), np.int64)
