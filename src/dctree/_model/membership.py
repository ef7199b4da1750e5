"""Soft labels: a row's shares in the clusters, by its distance to an even sample of each."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Ints
from dctree._engine.sparse import SparseCloud
from dctree._model.labelling import Labelling
from dctree._model.model import Model

_EXEMPLARS = 640  # in all
_FEWEST = 32  # for one cluster, however many there are
_NEIGHBOR = 4  # distances under that to this nearest exemplar are chance
_POWERS = 1, 4  # the least and most doublings of the power by which membership falls
_GRAPH_REACH = 8  # core distances from a cluster, beyond which a path is not followed
_TINY = 2.0**-600


class Scales(NamedTuple):
    """The distances by which each cluster's nearness is judged."""

    near: Floats  # between its exemplars
    wide: Floats  # that takes in a quarter of it
    doublings: int  # of the power, which is about the dimension of the clusters


def membership(found: Labelling, points: Floats | None, labels: Indices) -> Floats:
    """Return shares (clusters, rows) of scaled rows with some ``labels``.

    With no ``points`` they are the kept rows of a precomputed tree, by position.
    """
    model, members = found.model, found.members()
    cloud, rank = model.cloud, model.rows.rank
    count = int(np.count_nonzero(found.sizes))  # a grid's cluster may have no row
    if not count or not len(labels):
        return np.zeros((found.n_clusters, len(labels)))
    own = rank[model.rows.slot[model.table.kept]] if points is None else rank[:0]
    with model.workers() as workers:
        workers.limit_threads(len(labels) * count)
        if isinstance(cloud, SparseCloud):
            cores = (model.hierarchy.height[model.leaves[slots]] for slots in members)
            near = np.array(
                [np.median(it[it < np.inf]) if it.min() < np.inf else 0 for it in cores]
            )
            scales, sets = Scales(near, near, 1), [rank[slots] for slots in members]
            shares = cloud.paths_from(sets, _GRAPH_REACH * near)[:, own]
        else:
            most = max(_EXEMPLARS // count, _FEWEST)
            sets = [rank[model.spread(slots, most)] for slots in members[:count]]
            queries = cloud.own_points(own) if points is None else cloud.space.embed(points)
            scales, shares = _scales(model, sets), cloud.to_sets(queries, sets, workers)

        def some(at: slice) -> None:
            lengths = model.table.metric.lengths(cloud.space.distance(shares[:, at]))
            shares[:, at] = _shares(lengths, scales, labels[at])

        workers.chunks(some, len(labels), max(2**16 // count, 64))
    return shares if count == len(members) else np.pad(shares, ((0, len(members) - count), (0, 0)))


def _scales(model: Model, sets: list[Ints]) -> Scales:
    space, scales = model.cloud.space, np.zeros((3, len(sets)))
    for at, ranks in enumerate(sets):
        points = model.cloud.own_points(ranks)
        lengths = model.table.metric.lengths(space.distance(space.pairwise(points, points)))
        scales[0, at] = np.median(np.sort(lengths)[:, : _NEIGHBOR + 1][:, -1])
        if len(apart := lengths[lengths > 0]):
            scales[1:, at] = np.quantile(apart, [0.25, 0.5])
    near, quarter, half = scales
    growth = np.median(np.log2(half[quarter > 0] / quarter[quarter > 0])) if quarter.any() else 1
    return Scales(near, quarter, int(np.clip(np.rint(-np.log2(max(growth, _TINY))), *_POWERS)))


def _shares(lengths: Floats, scales: Scales, labels: Indices) -> Floats:
    """Share each row by its ``lengths`` (clusters, rows), and fade it far from its own cluster."""
    rows = np.arange(len(labels))
    shares = np.maximum(lengths, np.maximum(scales.near, _TINY)[:, None])
    home, noise = labels.copy(), np.flatnonzero(labels < 0)
    home[noise] = shares[:, noise].argmin(axis=0)
    with np.errstate(all="ignore"):
        far = lengths[home, rows] / np.maximum(scales.wide, _TINY)[home]
        np.divide(np.minimum(shares.min(axis=0), 1 / _TINY), shares, out=shares)
        for _ in range(scales.doublings):
            shares *= shares
            far *= far
        if scales.doublings > 1:  # in many columns all distances are alike
            shares *= shares
        shares[home, rows] = 1.000001  # a row's own cluster comes first, even where it is no nearer
        total = np.maximum(1 / (1 + far), _TINY) * (1 - 1e-12)  # which rounding keeps below 1
        shares *= total / shares.sum(axis=0)
    return shares
