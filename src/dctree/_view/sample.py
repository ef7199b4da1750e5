"""Which rows the scatter of a large table draws."""

import numpy as np

from dctree._arrays import Floats, Indices, Longs
from dctree._hierarchy.condense import leaves
from dctree._tree import Tree

MAX_POINTS = 250_000
_POINTS_PER_CLUSTER = 200  # a small cluster keeps up to this many in a sample


def sample(tree: Tree, clusters: Indices) -> Longs:
    """Return the slots to draw: all, or an even spread with more from small clusters and tips.

    Stepping through the slots gives every node its fair share of points, to within one.
    """
    n = len(tree._order)
    if n <= MAX_POINTS:
        return np.arange(n)
    branches = tree._condensed(tree._default_size)
    wanted = np.maximum(_favour(tree, clusters), _favour(tree, branches.top[leaves(branches)]))
    chance = wanted + (1 - wanted) * (MAX_POINTS - wanted.sum()) / (n - wanted.sum())
    return np.flatnonzero(np.diff(np.floor(np.cumsum(chance) + 0.5), prepend=0))


def _favour(tree: Tree, nodes: Indices) -> Floats:
    """Return each slot's extra chance to be drawn, for those of ``nodes`` that would be faint."""
    wanted = np.zeros(len(tree._order))
    nodes = nodes[tree._size[nodes] < _POINTS_PER_CLUSTER * len(wanted) / MAX_POINTS]
    for start, size in zip(tree._start[nodes].tolist(), tree._size[nodes].tolist(), strict=True):
        wanted[start : start + size] = min(1, _POINTS_PER_CLUSTER / max(size, 1))
    return wanted * min(1, MAX_POINTS / 4 / max(float(wanted.sum()), 1))
