"""Scores of single rows: how firmly one belongs to its cluster, and GLOSH."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Ints, Longs
from dctree._hierarchy.condense import Condensed, big_nodes
from dctree._hierarchy.distances import Distances
from dctree._hierarchy.nodes import Hierarchy, births, is_leaf, least_below
from dctree._runtime.union_find import roots


class Hooks(NamedTuple):
    """Where rows hang on the tree. One of its own hangs on its slot, at height 0."""

    slot: Indices
    height: Floats

    @staticmethod
    def own(n: int) -> Hooks:
        return Hooks(np.arange(n), np.zeros(n))


def strengths(
    tree: Hierarchy, distances: Distances, ends: Indices, floor: float, parts: Ints, rows: Hooks
) -> Floats:
    """Return min(lambda, L) / L, where L is the lambda of the node in ``ends`` of a row's part."""
    inside = np.flatnonzero(parts >= 0)
    own = parts.take(inside)
    # A row leaves where it parts from the rows that stay to the end, such as the first one.
    leaving = distances.between(rows.slot.take(inside), tree.start[ends].take(own))
    strength = np.zeros(len(parts))
    strength[inside] = _ratio(
        np.maximum(tree.height[ends], floor).take(own),
        np.maximum(leaving, rows.height.take(inside)),
    )
    return strength


def glosh(
    tree: Hierarchy, branches: Condensed, min_size: int, floor: float, rows: Hooks | None = None
) -> Floats:
    """Return 1 - lambda / L, where L is the largest lambda in or under the branch a row leaves."""
    big = np.zeros(len(tree.mass), bool)
    big[big_nodes(tree, min_size)] = True
    fallen = np.flatnonzero((~big | is_leaf(tree, ...)) & big[tree.parent] | (len(big) == 1))
    left = np.where(big[fallen], fallen, tree.parent[fallen])  # a heavy leaf ends its own branch
    lowest = np.maximum(least_below(branches.parent, tree.height[branches.bottom]), floor)
    branch, height = branches.holding(left), tree.height[left]
    if rows is None:
        return np.repeat(1 - _ratio(lowest[branch], height), tree.span[fallen])
    at = np.repeat(np.arange(len(fallen), dtype=np.int32), tree.span[fallen]).take(rows.slot)
    branch = _risen(tree, branches, lowest, branch.take(at), rows.height)
    return 1 - _ratio(lowest.take(branch), np.maximum(height.take(at), rows.height))


def _risen(
    tree: Hierarchy, branches: Condensed, lowest: Floats, branch: Longs, height: Floats
) -> Longs:
    """Move each ``branch`` up to one with the ``lowest`` height of its ancestor at ``height``."""
    parent = branches.parent
    head = roots(np.where(lowest[parent] == lowest, parent, -1).astype(np.int32))
    birth = np.where(head > 0, births(tree, branches.top[head]), np.nan)
    rising = np.flatnonzero(height >= birth.take(branch))
    while len(rising):
        branch[rising] = parent[head[branch[rising]]]
        rising = rising[height[rising] >= birth[branch[rising]]]
    return branch


def _ratio(low: Floats, high: Floats) -> Floats:
    """Divide heights, of which both may be infinite."""
    return np.divide(low, high, out=np.ones(len(low)), where=low < high)
