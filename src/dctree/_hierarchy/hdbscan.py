"""HDBSCAN's textbook selection, and a minimum size for it where none is given."""

import math

import numpy as np

from dctree._arrays import Longs
from dctree._hierarchy.condense import Condensed, condense, select, stabilities, tips
from dctree._hierarchy.nodes import Hierarchy, is_weighted, leaves
from dctree._runtime.tally import Tally

_TRIAL_SIZES = 5, 15  # the least and the most


def hdbscan(
    tree: Hierarchy,
    min_size: int,
    floor: float,
    method: str = "eom",
    epsilon: float = 0.0,
    max_size: float = math.inf,
) -> Longs:
    """Return the nodes of the selection, or one cluster where nothing splits."""
    if tree.mass[0] < min_size:
        return np.empty(0, np.int64)
    branches = condense(tree, min_size)
    worth = tips(branches).astype(float) if method == "leaf" else stabilities(tree, branches, floor)
    chosen = select(tree, branches, worth, epsilon, max_size)
    if len(chosen) == 1 and chosen[0] == 0:
        is_joined = tree.height[branches.bottom[0]] < math.inf
        return _one_cluster(tree, branches, floor, epsilon) if is_joined else chosen[:0]
    return branches.top[chosen]


def automatic_size(tree: Hierarchy, floor: float) -> int:
    """Return half the size of the median row's cluster in a trial, and at most the root of n."""
    n, (least, most) = int(tree.mass[0]), _TRIAL_SIZES
    trial = max(2, min(max(least, math.isqrt(n)), most, n // 3))
    if math.isqrt(n) <= trial:
        return trial
    sizes = np.sort(tree.mass[hdbscan(tree, trial, floor)])
    median = int(sizes[np.searchsorted(np.cumsum(sizes), sizes.sum() / 2)])
    return max(trial, min(math.isqrt(n), median // 2))


def _one_cluster(tree: Hierarchy, branches: Condensed, floor: float, epsilon: float) -> Longs:
    """Return the node of the root's branch that is left once the far rows have gone."""
    rows = leaves(tree)
    heights = tree.height[np.where(tree.mass[rows] > 1, rows, tree.parent[rows])]
    joined = heights < np.inf
    joins = Tally.of(heights[joined], tree.mass[rows[joined]] if is_weighted(tree) else None)
    lower, upper = np.maximum(joins.at([joins.total // 4, 3 * (joins.total - 1) // 4]), floor)
    # Tukey's fence, on a log scale.
    fence = max(upper * max((upper / lower) ** 2, 2), epsilon)
    return np.array([np.count_nonzero(tree.height[: branches.bottom[0]] > fence)])
