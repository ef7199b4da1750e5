"""The condensed tree, and HDBSCAN's choice of branches from it."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Longs, Mask, without_repeats
from dctree._hierarchy.nodes import Hierarchy, below, births, is_weighted, standing_mass, topmost
from dctree._runtime.jit import linear


class Condensed(NamedTuple):
    """Branches in preorder. A branch is the consecutive nodes from ``top`` to ``bottom``."""

    top: Longs
    bottom: Longs
    parent: Longs  # a branch's number, or -1 at the root

    def holding(self, nodes: Indices) -> Longs:
        """Return the branch of each of ``nodes``, or -1 for a node too small to be in one."""
        branch = np.searchsorted(self.top, nodes, side="right") - 1
        return np.where(nodes <= self.bottom[branch], branch, -1)

    def last(self, nodes: Indices) -> Longs:
        """Return the last node of the branch of each of ``nodes``; a small one ends itself."""
        branch = self.holding(nodes)
        return np.where(branch < 0, nodes, self.bottom[branch])


def big_nodes(tree: Hierarchy, min_size: int) -> Longs:
    """Return the root and the nodes of at least ``min_size`` in mass."""
    big = np.flatnonzero(tree.mass >= (least := min(min_size, tree.mass[0])))
    return big[(standing_mass(tree, big) >= least) | (big == 0)] if is_weighted(tree) else big


def condense(tree: Hierarchy, min_size: int) -> Condensed:
    """Keep the big nodes, and join unbranched runs."""
    big = big_nodes(tree, min_size)
    # A big node that does not follow its parent is a second big child, so its parent splits.
    later = big[tree.parent[big] != big - 1]
    top = without_repeats(np.sort(np.concatenate([[0], later, tree.parent[later] + 1])))
    bottom = big[np.append(np.searchsorted(big, top[1:]), len(big)) - 1]
    return Condensed(top, bottom, np.searchsorted(top, tree.parent[top], side="right") - 1)


def large_parts(tree: Hierarchy, branches: Condensed, node: int, large: float) -> Longs:
    """Return the branches where ``node`` first forks into two of ``large`` mass, or most evenly.

    Those of half that mass which leave on the way count too, and smaller ones do not.
    """
    top, _, parent = branches
    own = int(branches.holding(np.array([node]))[0])
    stop = own + 1 + len(below(tree, top, node))
    if own < 0 or stop == own + 1:
        return np.empty(0, np.int64)
    inside = np.arange(own + 1, stop)
    mass = tree.mass[top[inside]]
    second = np.where(parent[inside] == inside - 1, 0, mass)  # a first child follows its parent
    fork = parent[inside[second >= min(large, second.max())]].min()
    holds = tree.start[top] + tree.span[top] > tree.start[top[fork]]
    on_way = holds & (np.arange(len(top)) <= fork)
    is_large = mass >= min(large / 2, second.max())
    return np.compress(on_way[parent[inside]] & ~on_way[inside] & is_large, top[inside])


def stabilities(tree: Hierarchy, branches: Condensed, floor: float) -> Floats:
    """Return each branch's excess of mass, with lambda = 1 / max(height, floor).

    That is the sum over its rows of lambda on leaving less lambda at birth, which is 0 at the root.
    """
    top, bottom, _ = branches
    length = bottom - top + 1
    first = np.cumsum(length) - length
    nodes = np.repeat(top - first, length)
    nodes += np.arange(len(nodes))
    levels = 1 / np.maximum(tree.height[nodes], floor)
    rise = np.empty(len(nodes))
    np.subtract(levels[1:], levels[:-1], out=rise[1:])
    rise[first] = levels[first] - np.where(
        top > 0, 1 / np.maximum(tree.height[tree.parent[top]], floor), 0
    )
    rise *= tree.mass[nodes]
    return np.add.reduceat(rise, first)


def select(
    tree: Hierarchy, branches: Condensed, worth: Floats, epsilon: float, max_size: float
) -> Longs:
    """Return the disjoint branches of the greatest total ``worth``; a tie goes to the parent.

    Splits below ``epsilon`` are undone. The root is chosen only if it is left with no split.
    """
    allowed = tree.mass[branches.top] <= max_size
    unsplit = (tree.height[branches.bottom] < epsilon) | tips(branches)
    allowed[0] &= unsplit[0]
    chosen = np.flatnonzero(outweighing(branches, worth, allowed) | allowed & unsplit)
    return chosen[topmost(tree, branches.top[chosen])]


def outweighing(branches: Condensed, worth: Floats, allowed: Mask) -> Mask:
    """Mark each allowed branch that is worth the best total of the branches below it."""
    keep = np.empty(len(worth), np.bool_)
    _outweigh(branches.parent, worth, allowed, np.zeros(len(worth)), keep)
    return keep


def tips(branches: Condensed) -> Mask:
    """Mark the branches that end without a split."""
    return np.append(branches.parent[1:] != np.arange(len(branches.parent) - 1), True)


@linear
def _outweigh(parent: Longs, worth: Floats, allowed: Mask, below: Floats, keep: Mask) -> None:
    for branch in range(len(parent) - 1, -1, -1):
        keep[branch] = allowed[branch] and worth[branch] >= below[branch]
        if branch:
            below[parent[branch]] += worth[branch] if keep[branch] else below[branch]


def lifespans(tree: Hierarchy, branches: Condensed) -> tuple[Floats, Floats]:
    """Return the heights at which each branch is born and at which it ends."""
    return births(tree, branches.top), tree.height[branches.bottom]
