"""The other libraries, each called so that it computes what we do."""

import io
import os
import subprocess
import sys
from pathlib import Path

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


def hdbscan_rs_seconds(X):
    """Time it in the Python that ``HDBSCAN_RS_PYTHON`` names, as it has no wheel for ours."""
    code = f"""
import io, sys, numpy, hdbscan_rs, timing
X = numpy.load(io.BytesIO(sys.stdin.buffer.read()))
print(timing.race(lambda: hdbscan_rs.HDBSCAN({MIN_CLUSTER_SIZE}, 5).fit_predict(X))[0].seconds)
"""
    np.save(stored := io.BytesIO(), X)
    command = [os.environ.get("HDBSCAN_RS_PYTHON", sys.executable), "-c", code]
    return float(
        subprocess.check_output(command, input=stored.getvalue(), cwd=Path(__file__).parent)
    )


def evoc(X):
    from evoc import EVoC  # which is slow to import

    return EVoC().fit_predict(X)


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
