"""The other libraries, each called so that it computes what we do."""

import fast_hdbscan as fast
import hdbscan as reference
import numpy as np
import quitefastmst
from fast_plscan import PLSCAN
from sklearn.cluster import HDBSCAN

MIN_CLUSTER_SIZE = 25


def spanning_weights(X, min_points=5):
    """Return the weights of quitefastmst's spanning tree. Its M leaves the row itself out."""
    return quitefastmst.mst_euclid(X, M=min_points - 1)[0]


def hdbscan_rs(X):
    import hdbscan_rs as rust  # built from source, so the other sections run without it

    return rust.HDBSCAN(MIN_CLUSTER_SIZE, 5).fit_predict(X)


def fast_hdbscan(X):
    return fast.HDBSCAN(min_cluster_size=MIN_CLUSTER_SIZE, min_samples=4).fit_predict(X)


def fast_plscan(X):
    """It picks clusters by another rule, so only its time is compared."""
    return PLSCAN(min_samples=4).fit_predict(X)


def hdbscan(X, metric="euclidean"):
    exact = {"approx_min_span_tree": False, "metric": metric}
    return reference.HDBSCAN(MIN_CLUSTER_SIZE, 4, core_dist_n_jobs=-1, **exact).fit_predict(X)


def scikit_learn(X, **options):
    return HDBSCAN(MIN_CLUSTER_SIZE, 5, copy=True, **options).fit_predict(X)


def products(X, side=4096):
    """Compute all of a float32 X @ X.T, a block at a time, and keep none of it."""
    X, out = X.astype(np.float32), np.empty(side * side, np.float32)
    blocks = np.split(X, range(side, len(X), side))
    for a in blocks:
        for b in blocks:
            np.matmul(a, b.T, out=out[: len(a) * len(b)].reshape(len(a), len(b)))
