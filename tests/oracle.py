"""The dense definitions, written for clarity and with no code of the package."""

import numpy as np
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import cdist, squareform
from sklearn.metrics import silhouette_samples
from sklearn.metrics.pairwise import haversine_distances


def distances(a, b, metric="euclidean"):
    if metric == "haversine":
        return 6371.0088 * haversine_distances(np.radians(a), np.radians(b))
    if metric == "euclidean":  # in column order, since cdist may fuse a multiply and an add
        a, b = np.asarray(a, float), np.asarray(b, float)
        return np.sqrt(sum(np.subtract.outer(x, y) ** 2 for x, y in zip(a.T, b.T, strict=True)))
    return cdist(a, b, "cityblock" if metric == "manhattan" else metric)


def own_distances(X, metric="euclidean"):
    d = distances(X, X, metric)
    np.fill_diagonal(d, 0)
    return d


def core_distances(X, m, metric="euclidean"):
    return np.sort(own_distances(X, metric), axis=1)[:, m - 1]


def reachability(X, m, metric="euclidean", alpha=1.0):
    core = core_distances(X, m, metric)
    r = np.maximum(own_distances(X, metric) / alpha, np.maximum.outer(core, core))
    np.fill_diagonal(r, 0)
    return r


def dc_distances(X, m, metric="euclidean", alpha=1.0):
    if len(X) == 1:
        return np.zeros((1, 1))
    r = squareform(reachability(X, m, metric, alpha), checks=False)
    return squareform(cophenet(linkage(r, "single")))


def minimax(distances, m):
    """The dc-distances of a matrix, which may hold infinity, after Floyd and Warshall."""
    core = np.sort(distances)[:, m - 1]
    paths = np.maximum(distances, np.maximum.outer(core, core))
    for through in range(len(paths)):
        paths = np.minimum(paths, np.maximum.outer(paths[through], paths[through]))
    return np.where(np.eye(len(paths)), 0, paths)


def disco(dc, core, labels):
    noise, clusters = labels < 0, np.unique(labels[labels >= 0])
    if len(clusters) == 0:
        return -1.0
    if len(clusters) == 1 and not noise.any():
        return 0.0
    scores = np.zeros(len(labels))
    if len(clusters) == 1:
        alone = np.where(noise, np.arange(len(labels)) + 1, 0)
        scores = silhouette_samples(dc, alone, metric="precomputed")
    else:
        among = dc[np.ix_(~noise, ~noise)]
        scores[~noise] = silhouette_samples(among, labels[~noise], metric="precomputed")

    def relative(x, y):
        return 0.0 if x == y else (x - y) / max(x, y)

    for i in np.flatnonzero(noise):
        scores[i] = min(
            relative(value, core[labels == cluster].max())
            for cluster in clusters
            for value in (core[i], dc[i, labels == cluster].min())
        )
    return scores.mean()


def same_partition(a, b):
    """Whether two labellings have the same noise and the same clusters, whatever their numbers."""
    a, b = np.asarray(a, int), np.asarray(b, int)
    pairs = set(zip(a, b, strict=True))
    return np.array_equal(a < 0, b < 0) and len(pairs) == len(set(a)) == len(set(b))
