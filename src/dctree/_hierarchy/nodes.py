"""The tree in flat arrays, and the walks over it."""

from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Ints, Longs, Mask, Sizes
from dctree._runtime.jit import helper, linear


class Hierarchy(NamedTuple):
    """Every node, leaves included, in preorder with the child of most mass first.

    The root is 0 and the first child of v is v + 1. The leaves are laid out in the same order, so
    those under v are the ``span[v]`` leaves from number ``start[v]`` on.
    """

    parent: Ints  # -1 at the root
    height: Floats  # where the node forms; never above its parent's
    start: Ints
    span: Ints
    mass: Sizes  # what the leaves weigh together, by which a node is large or small


@helper
def is_leaf(tree: Hierarchy, nodes: Any) -> Any:
    """Tell whether a node has no children, or mark those of several that have none."""
    return tree.span[nodes] == 1


def leaves(tree: Hierarchy) -> Longs:
    """Return the node of each leaf, in their order."""
    return np.flatnonzero(is_leaf(tree, ...))


def inner_nodes(tree: Hierarchy) -> Longs:
    """Return the nodes that have children."""
    return np.flatnonzero(~is_leaf(tree, ...))


def births(tree: Hierarchy, nodes: Indices | slice) -> Floats:
    """Return the height at which each of ``nodes`` parts from its siblings."""
    parent = tree.parent[nodes]
    return np.where(parent < 0, np.inf, tree.height[parent])


def is_weighted(tree: Hierarchy) -> bool:
    return tree.mass is not tree.span


def extra_copies(tree: Hierarchy) -> tuple[Longs, Sizes]:
    """Return the leaves that weigh over 1, and by how much.

    Such a leaf stands for a row and its copies, which all join at the leaf's height.
    """
    heavy = np.flatnonzero(is_leaf(tree, ...) & (tree.mass > 1))
    return heavy, tree.mass[heavy] - 1


def standing_mass(tree: Hierarchy, nodes: Indices) -> Sizes:
    """Return the mass of ``nodes``, at most 1 for a leaf whose copies meet only in its parent."""
    is_loose = is_leaf(tree, nodes) & (tree.height[nodes] == births(tree, nodes))
    return np.where(is_loose, np.minimum(tree.mass[nodes], 1), tree.mass[nodes])


def highest_finite(tree: Hierarchy) -> float:
    """Return the height at which all that ever joins has joined."""
    return float(tree.height.max(where=tree.height < np.inf, initial=0.0))


def bounded(tree: Hierarchy, factor: float) -> Hierarchy:
    """Return ``tree`` with its infinite heights at ``factor`` times the highest finite one."""
    if tree.height[0] < np.inf:
        return tree
    return tree._replace(height=np.minimum(tree.height, factor * (highest_finite(tree) or 1.0)))


def children(tree: Hierarchy, node: int) -> Longs:
    """Return the children of ``node``, largest first."""
    # A subtree has fewer than two nodes for each leaf.
    below = tree.parent[node : node + 2 * int(tree.span[node])]
    return node + np.flatnonzero(below == node)


def holders(tree: Hierarchy, first: int, last: int) -> Longs:
    """Return the nodes that hold the leaves from ``first`` to ``last``, from the root down."""
    return np.flatnonzero((tree.start <= first) & (tree.start + tree.span > last))


def ancestors(tree: Hierarchy, node: int, most: float) -> Longs:
    """Return ``node`` and those above it, from the top down: up to the first of over ``most`` mass.

    It takes time for these alone, since a run of first children is a run of numbers.
    """
    runs = []
    while node >= 0:
        head = int(tree.start.searchsorted(tree.start[node]))
        light = bisect_left(range(node + 1), True, head, key=lambda at: tree.mass[at] <= most)
        runs.append(np.arange(max(light - 1, head), node + 1))
        node = int(tree.parent[head]) if light == head else -1
    return np.concatenate(runs[::-1])


def below(tree: Hierarchy, rising: Longs, node: int) -> Longs:
    """Return those of the ``rising`` nodes that lie under ``node``."""
    end = tree.start.searchsorted(tree.start[node] + tree.span[node])
    return rising[rising.searchsorted(node, "right") : rising.searchsorted(end)]


def topmost(tree: Hierarchy, nodes: Indices) -> Mask:
    """Mark those of the sorted ``nodes`` that lie under no other."""
    start = tree.start[nodes]
    covered = np.maximum.accumulate(np.r_[0, start + tree.span[nodes]])[:-1]
    return np.asarray(start >= covered)


def overlapping(tree: Hierarchy, nodes: Indices, others: Indices) -> Mask:
    """Mark those of ``nodes`` that lie above, at or below any of the disjoint ``others``."""
    others = np.sort(others)
    ends = tree.start[others] + tree.span[others]
    ended = np.searchsorted(ends, tree.start[nodes], side="right")
    return ended < np.searchsorted(tree.start[others], tree.start[nodes] + tree.span[nodes])


def least_below(parent: Indices, values: Floats) -> Floats:
    """Return the least of ``values`` in each subtree of a tree whose parents come first."""
    least = values.copy()
    _pass_least_up(parent, least)
    return least


@linear
def _pass_least_up(parent: Indices, least: Floats) -> None:
    for child in range(len(parent) - 1, 0, -1):
        least[parent[child]] = min(least[parent[child]], least[child])


def paint(start: Indices, size: Indices, total: int) -> Ints:
    """Number the disjoint ranges of ``total`` places from 0, and the places between them -1."""
    steps = np.zeros(total + 1, np.int32)
    number = np.flatnonzero(size).astype(np.int32)
    steps[start[number]] = number + 1
    steps[start[number] + size[number]] -= number + 1
    steps[0] -= 1
    return np.cumsum(steps[:-1], dtype=np.int32)
