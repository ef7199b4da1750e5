"""A map of some rows that keeps their neighbours: t-SNE, on the tree's own distance."""

import numpy as np
from threadpoolctl import threadpool_limits

from dctree._arrays import Floats, Longs
from dctree._model.model import Model

_PERPLEXITY = 20  # t-SNE reads three times as many neighbours
_STEPS = 251  # the fewest that scikit-learn takes, since it has no word of progress within them
_EXAGGERATIONS = 12.0, 1.5  # one run gathers the clusters, and the next spreads each out


def tsne(model: Model, slots: Longs, start: Floats) -> Floats:
    """Return the places (slots, 2), given some to ``start`` from. Equal rows share one."""
    from scipy.sparse import csr_array  # both are slow to import
    from sklearn.manifold import TSNE

    copied = model.cloud.first_copies()[model.rows.rank[slots]]
    ranks, first, point = np.unique(copied, return_index=True, return_inverse=True)
    if (n := len(ranks)) < 4:  # which any two directions show truly
        return start
    perplexity = min(_PERPLEXITY, (n - 2) / 3)
    with model.workers() as workers:
        workers.stage = "neighbours"
        distance, other = model.cloud.neighbors_among(ranks, int(3 * perplexity) + 1, workers)
        lengths = np.vstack([np.zeros(n), model.table.metric.lengths(distance)]).T
        others = np.vstack([np.arange(n), other]).T
        ends = np.arange(n + 1) * others.shape[1]
        graph = csr_array(((lengths / (lengths.max() or 1)).ravel(), others.ravel(), ends), (n, n))
        places = start[first] / (np.abs(start).max() or 1) * 1e-4
        places += np.random.default_rng(0).normal(0, 1e-7, places.shape)  # no two start as one
        workers.stage = "t-SNE"
        for done, exaggeration in enumerate(_EXAGGERATIONS, 1):
            workers.report(done, len(_EXAGGERATIONS) + 1)
            layout = TSNE(
                perplexity=perplexity,
                early_exaggeration=exaggeration,
                max_iter=_STEPS,
                metric="precomputed",
                init=places,
                angle=0.8,
            )
            # A second thread gains a sixth, and beside a busy page it doubles the time.
            with threadpool_limits(1, "openmp"):
                places = layout.fit_transform(graph)
    return np.asarray(places[point], np.float64)
