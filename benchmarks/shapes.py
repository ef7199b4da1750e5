"""Seeded inputs of many shapes, each a function of the numbers of rows and columns."""

import numpy as np


def blobs(n, p, seed=0):
    """Thirty Gaussians of uneven size and spread, with 5% of uniform noise."""
    r = np.random.default_rng(seed)
    which = r.choice(30, n, p=r.dirichlet(np.full(30, 2.0)))
    X = (
        r.uniform(-50, 50, (30, p))[which]
        + r.normal(size=(n, p)) * r.uniform(0.5, 3, (30, 1))[which]
    )
    noise = r.random(n) < 0.05
    X[noise] = r.uniform(-60, 60, (noise.sum(), p))
    return X


def gaussian(n, p, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p))


def uniform(n, p, seed=0):
    return np.random.default_rng(seed).random((n, p))


def filaments(n, p, seed=0):
    """Twenty thin curves."""
    r = np.random.default_rng(seed)
    which, along = r.integers(0, 20, n), r.random((n, 1))
    phase, pace = r.uniform(0, 6, (2, 20, p))
    return np.sin(phase[which] + pace[which] * along) + r.normal(0, 0.002, (n, p))


def heavy_tails(n, p, seed=0):
    return np.random.default_rng(seed).standard_cauchy((n, p))


def random_walk(n, p, seed=0):
    """Its steps are from Student's t with two degrees of freedom."""
    return np.random.default_rng(seed).standard_t(2, (n, p)).cumsum(axis=0)


def ring(n, p, seed=0):
    """Half of the rows on a sphere, and the others very near its centre."""
    X = gaussian(n, p, seed)
    return np.vstack([X[::2] / np.linalg.norm(X[::2], axis=1, keepdims=True), X[1::2] * 1e-6])


def sorted_rows(n, p, seed=0):
    X = blobs(n, p, seed)
    return X[np.argsort(X[:, 0])]


def integer_grid(n, p, seed=0):
    side = max(2, round((2 * n) ** (1 / p)))
    return np.random.default_rng(seed).integers(0, side, (n, p)).astype(float)


def repeated(n, p, seed=0):
    """Each distinct row about twenty times."""
    return blobs(n // 20, p, seed)[np.random.default_rng(seed).integers(0, n // 20, n)]


def embeddings(n, p, seed=0):
    """Forty clusters of twelve intrinsic dimensions on the unit sphere."""
    r = np.random.default_rng(seed)
    X, which = r.normal(0, 0.05, (n, p)), r.integers(0, 40, n)
    for cluster in range(40):
        rows = np.flatnonzero(which == cluster)
        X[rows] += r.normal(size=p) + r.normal(0, 0.2, (len(rows), 12)) @ r.normal(size=(12, p))
    return X / np.linalg.norm(X, axis=1, keepdims=True)
