"""The condensed tree as shapes to draw. ``js/src/tree.ts`` reads the same arrays."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Ints, Longs, Sizes
from dctree._hierarchy.condense import Condensed
from dctree._hierarchy.nodes import Hierarchy
from dctree._model.model import Model

_SAMPLES = 60_000  # about the most taper samples in one tree
_LEVELS = 96  # the most widths that one branch is drawn with


class Branches(NamedTuple):
    """Branches in preorder, each with a few samples of how it tapers.

    Branch b has the samples from ``taper[b]`` up to ``taper[b + 1]``. From the height of the
    sample before down to ``heights[i]``, it holds ``sizes[i]`` rows.
    """

    parent: Longs
    taper: Longs
    heights: Floats
    sizes: Sizes
    spans: Ints  # the leaves among them

    @property
    def size(self) -> Sizes:
        """The rows that each branch is born with."""
        return self.sizes[self.taper[:-1]]

    @property
    def death(self) -> Floats:
        """The height at which each branch splits or ends."""
        return self.heights[self.taper[1:] - 1]

    @property
    def birth(self) -> Floats:
        """The height at which each branch parts from its siblings: infinite for the root."""
        return np.where(self.parent < 0, np.inf, self.death[self.parent])

    def subtree(self, branch: int) -> slice:
        """Return a branch and its descendants, which are consecutive."""
        outside = np.flatnonzero(self.parent[branch + 1 :] < branch)
        return slice(branch, branch + 1 + int(outside[0]) if len(outside) else len(self.parent))

    def outline(self, branch: int, heights: Floats) -> Sizes:
        """Return the rows left in a branch and its descendants at each of ``heights``."""
        subtree = self.subtree(branch)
        samples = slice(self.taper[subtree.start], self.taper[subtree.stop])
        lows, sizes = self.heights[samples], self.sizes[samples]
        highs = np.roll(lows, 1)
        highs[self.taper[subtree] - samples.start] = np.r_[np.inf, self.birth[subtree][1:]]
        return np.array([sizes[(lows <= h) & (h < highs)].sum() for h in heights], float)


def condense_within(model: Model, min_size: int, most: int) -> tuple[Condensed, int]:
    """Return at most ``most`` branches, and the minimum size that it took to get so few."""
    while len((condensed := model.condensed(min_size)).top) > most:
        min_size += (min_size + 1) // 2
    return condensed, min_size


def trace(hierarchy: Hierarchy, condensed: Condensed) -> Branches:
    """Sample the tapers of the branches.

    The widths of a branch are rounded to a few levels, and the first and last node of each level
    are kept. So the error is small in rows, whatever the axis does to heights.
    """
    (top, bottom, parent), height, size = condensed, hierarchy.height, hierarchy.mass
    lengths = bottom - top + 1
    branch = np.repeat(np.arange(len(top)), lengths)
    nodes = np.arange(len(branch)) + (top - (np.cumsum(lengths) - lengths))[branch]
    levels = np.clip(_SAMPLES // (2 * len(top)), 1, _LEVELS)
    level = np.ceil(levels * np.sqrt(size[nodes] / np.maximum(size[top], 1)[branch]))
    steps = (np.diff(level) != 0) | (np.diff(branch) != 0)
    kept = np.r_[True, steps] | np.r_[steps, True]
    taper = np.r_[0, np.cumsum(np.bincount(branch[kept]))]
    return Branches(
        parent, taper, height[nodes[kept]], size[nodes[kept]], hierarchy.span[nodes[kept]]
    )


def hosts(condensed: Condensed, parent: Indices, nodes: Indices) -> Longs:
    """Return the branch that each node lies on or, if too small for one, falls out of."""
    above = nodes.astype(np.int64)
    while (small := np.flatnonzero(condensed.holding(above) < 0)).size:
        above[small] = parent[above[small]]
    return condensed.holding(above)
