"""How long a cluster lives by chance, in data that has no real split.

The constants were fitted on the battery in ``benchmarks`` and on Gaussian and uniform blobs.
``docs/default.md`` gives the rule and its measured error rates.
"""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Longs, Mask
from dctree._hierarchy.condense import Condensed, excess, tips
from dctree._hierarchy.nodes import Hierarchy, is_leaf

_FITTED_POINTS = 5  # the min_points of the fit; the exponents of ``smoothing`` carry it to others
_PLANE_STEP = 0.0676  # the mean step in log core distance for uniform rows in a plane


class Chance(NamedTuple):
    """The sampling noise in a tree's heights."""

    tree: Hierarchy
    floor: float
    smoothing: float  # min_points, relative to that of the fit
    roughness: float  # about 3 for random rows on a line, 1 in a plane, 0.1 in ten columns
    even: bool  # whether the rows are spaced more evenly than random ones

    def lifetimes(self, branches: Condensed, chosen: Longs) -> Floats:
        """Return the mean log of birth height over leaving height in each ``chosen`` branch.

        A branch is followed into its largest child. A piece of a larger group soon crumbles, so
        its lifetime is short however large it is.
        """
        ends = np.flatnonzero(tips(branches))
        top, bottom = branches.top[chosen], branches.bottom[ends[np.searchsorted(ends, chosen)]]
        total = excess(self.tree, top, bottom, lambda height: -_logs(height, self.floor))
        return np.asarray(np.maximum(total / self.tree.mass[top] * self.smoothing**0.5, 1e-9))

    def stand_alone(self, lifetimes: Floats) -> Mask:
        """Mark the lifetimes that are long enough for a cluster of any size."""
        return lifetimes > 0.7 * self._longest(1)

    def specks(self, sizes: Ints, lifetimes: Floats) -> Mask:
        """Mark the clusters that are both tiny beside the largest and as brief as noise."""
        brief = (lifetimes < 0.6 * self.roughness) & ~self.stand_alone(lifetimes)
        return np.asarray(brief & (sizes < sizes.max() / 20))

    def explains(self, sizes: Ints, lifetimes: Floats) -> bool:
        """Whether, for every k from 2 up, the best k of these clusters could be chance."""
        best = np.argsort(-lifetimes * np.sqrt(sizes), kind="stable")
        k = np.arange(1, len(best) + 1)
        lifetime = np.exp(np.cumsum(np.log(lifetimes[best])) / k)
        size = k / np.cumsum(1 / sizes[best])
        # Large clusters need less, unless they are the pick of many.
        sampling = 2 * self.roughness * np.sqrt(self.tree.mass[0] / k) / size
        # But one chance gap parts clusters of any size, most easily on a line.
        gaps = max(0.17 * self.roughness, 0.018 * self.roughness**5)
        needed = np.maximum(sampling, gaps) / (2 if self.even else 1)
        return not (lifetime > np.minimum(needed, self._longest(k)))[1:].any()

    def _longest(self, k: Longs | int) -> Floats:
        """Return a mean lifetime that no ``k`` clusters reach by chance, however small."""
        return np.asarray(1.18 * self.roughness**0.25 * self.tree.mass[0] ** 0.05 / k ** (1 / 6))


def measure(tree: Hierarchy, floor: float, min_points: int) -> Chance:
    """Measure how much the core distance jumps between rows that are adjacent in the tree."""
    # A heap of copies has no core distance, so it counts once, at the height where it joins others.
    low, single = np.flatnonzero(tree.height < floor), is_leaf(tree, ...)
    single[low] = tree.height[tree.parent[low]] >= floor
    rows = np.flatnonzero(single)
    pairs = np.array([thinned(rows[:-1]), thinned(rows[1:])])
    cores = tree.height[pairs]
    logs = _logs(np.where(cores < floor, tree.height[tree.parent[pairs]], cores), floor)
    points = max(min_points, 2)  # 1 gives the same merges as 2
    smoothing = points / _FITTED_POINTS
    # A step between groups of very different density is not noise, so steps are clipped.
    steps = np.minimum(np.abs(logs[1] - logs[0]), 2 / smoothing**0.75)
    roughness = float(steps.sum() / (len(steps) + 1) * smoothing**1.6 / _PLANE_STEP + 0.015)
    # A row that follows an inner node is a peak of the density. Random rows that are smooth have
    # few peaks, while evenly spaced ones have many shallow ones.
    peaks = np.count_nonzero(pairs[1] - pairs[0] > 1) / (len(steps) + 1) * (points - 1)
    even = peaks > 0.43 * max(roughness, 0.3) ** 0.6 * max(smoothing, 1) ** 0.2
    return Chance(tree, floor, smoothing, roughness, even)


def thinned(nodes: Longs) -> Longs:
    """Return enough of ``nodes``, evenly spread, for a mean or a quartile."""
    return nodes[:: len(nodes) // 2**15 + 1]


def _logs(heights: Floats, floor: float) -> Floats:
    # Dividing first makes the result exactly the same for data scaled by a power of two.
    return np.log(np.maximum(heights, floor) / floor)
