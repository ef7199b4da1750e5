"""Scores of single rows, in slot order: membership of a cluster and GLOSH."""

import numpy as np

from dctree._arrays import Floats, Indices, Ints
from dctree._hierarchy.condense import Condensed, big_nodes
from dctree._hierarchy.distances import Distances
from dctree._hierarchy.nodes import Hierarchy, is_leaf, least_below


def membership(
    tree: Hierarchy,
    distances: Distances,
    branches: Condensed,
    nodes: Indices,
    labels: Ints,
    floor: float,
) -> Floats:
    """Return min(lambda, L) / L, where L is the lambda at which a row's cluster ends."""
    slots = np.flatnonzero(labels >= 0)
    end = np.maximum(tree.height[branches.last(nodes)], floor)[labels[slots]]
    # A row leaves where it parts from the rows that stay to the end, such as the first one.
    leaving = distances.between(slots, tree.start[nodes][labels[slots]])
    strength = np.zeros(len(labels))
    strength[slots] = _ratio(end, leaving)
    return strength


def glosh(tree: Hierarchy, branches: Condensed, min_size: int, floor: float) -> Floats:
    """Return 1 - lambda / L, where L is the largest lambda in or under the branch a row leaves."""
    if is_leaf(tree, 0):
        return np.zeros(1)
    big = np.zeros(len(tree.mass), bool)
    big[big_nodes(tree, min_size)] = True
    fallen = np.flatnonzero((~big | is_leaf(tree, ...)) & big[tree.parent])
    left = np.where(big[fallen], fallen, tree.parent[fallen])  # a heavy leaf ends its own branch
    lowest = least_below(branches.parent, tree.height[branches.bottom])[branches.holding(left)]
    ratio = _ratio(np.maximum(lowest, floor), np.maximum(tree.height[left], floor))
    return np.repeat(1 - ratio, tree.span[fallen])


def _ratio(low: Floats, high: Floats) -> Floats:
    """Divide heights, of which both may be infinite."""
    return np.divide(low, high, out=np.ones(len(low)), where=low < high)
