"""Which rows the scatter of a large table draws."""

import numpy as np

from dctree._arrays import Floats, Indices, Longs
from dctree._hierarchy.condense import tips
from dctree._model.model import Model

MAX_POINTS = 250_000
_POINTS_PER_CLUSTER = 200  # a small cluster keeps up to this many in a sample


def sample(model: Model, clusters: Indices) -> Longs:
    """Return the slots to draw: all, or an even spread with more from small clusters and tips.

    Stepping through the slots gives every node its fair share of points, to within one.
    """
    n = len(model.rows)
    if n <= MAX_POINTS:
        return np.arange(n)
    branches = model.condensed(model.default_size)
    wanted = np.maximum(_favour(model, clusters), _favour(model, branches.top[tips(branches)]))
    chance = wanted + (1 - wanted) * (MAX_POINTS - wanted.sum()) / (n - wanted.sum())
    return np.flatnonzero(np.diff(np.floor(np.cumsum(chance) + 0.5), prepend=0))


def _favour(model: Model, nodes: Indices) -> Floats:
    """Return each slot's extra chance to be drawn, for those of ``nodes`` that would be faint."""
    rows, wanted = model.rows, np.zeros(len(model.rows))
    nodes = nodes[rows.count[nodes] < _POINTS_PER_CLUSTER * len(wanted) / MAX_POINTS]
    for start, size in zip(rows.start[nodes].tolist(), rows.count[nodes].tolist(), strict=True):
        wanted[start : start + size] = min(1, _POINTS_PER_CLUSTER / max(size, 1))
    return wanted * min(1, MAX_POINTS / 4 / max(float(wanted.sum()), 1))
