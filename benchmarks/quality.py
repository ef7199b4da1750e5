"""Scores the default clustering beside its peers, and prints the table of docs/default.md.

python benchmarks/quality.py SETS.npz

The file has ``group/name/X`` and ``group/name/y`` for each labelled set. ``y`` has a line for
each reference labelling, in which 0 is noise.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from genieclust import Genie
from hdbscan import HDBSCAN
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import dctree  # noqa: F401


def labelled(path):
    """Yield the group, the rows and the labellings of each set, and of some topics alone."""
    with np.load(path) as data:
        for key in (key.removesuffix("/X") for key in data if key.endswith("/X")):
            group, X, y = key.split("/")[0], data[f"{key}/X"].astype(float), data[f"{key}/y"]
            yield group, X, y.astype(int)
            for topics in (5, 12, 30) if group == "embeddings" else ():
                kept = np.isin(
                    y[0], np.random.default_rng(topics).permutation(y.max())[:topics] + 1
                )
                yield group, X[kept], y[:, kept].astype(int)


def score(truths, labels):
    """Return the best adjusted Rand index, with each noise row as a cluster of its own."""
    labels = np.asarray(labels, int)
    if truths.max() == 1:
        return float(labels.max() == 0)
    own = -1 - np.arange(len(labels))
    found = np.where(labels < 0, own, labels)
    return max(adjusted_rand_score(np.where(truth > 0, truth, own), found) for truth in truths)


def options(group):
    return {"metric": "cosine" if group == "embeddings" else "euclidean", "progress": False}


def default(group, X, k):
    return pd.DataFrame(X).dc.cluster(**options(group))


def given_k(group, X, k):
    return pd.DataFrame(X).dc.tree(scale="auto", **options(group)).hdbscan(n_clusters=k).labels


def methods():
    """Return each method as a function of the group, the rows and the true k."""
    return {
        "`df.dc.cluster()`": default,
        "`hdbscan(n_clusters=k)`": given_k,
        "hdbscan, defaults": lambda group, X, k: HDBSCAN().fit_predict(X),
        "k-means, given k": lambda group, X, k: KMeans(k, n_init=10, random_state=0).fit_predict(X),
        "Genie, given k": lambda group, X, k: Genie(k).fit_predict(X),
    }


def report(title, method, sets):
    print("|", title, "|", *(f"{mean:.2f} |" for mean in means(method, sets)), flush=True)


def means(method, sets):
    found = ((group, y, method(group, X, len(set(y[0]) - {0}))) for group, X, y in sets)
    scores = [(group, score(y, it)) for group, y, it in found]
    return pd.DataFrame(scores).groupby(0)[1].mean()[groups(sets)]


def groups(sets):
    return list(dict.fromkeys(group for group, *_ in sets))


def header(sets):
    print("| |", " | ".join(groups(sets)), "|\n|---" + "|--:" * len(groups(sets)) + "|")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sets = list(labelled(sys.argv[1]))
    header(sets)
    for title, method in methods().items():
        report(title, method, sets)
