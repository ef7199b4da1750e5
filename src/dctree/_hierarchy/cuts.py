"""Horizontal cuts of the tree: at a height, for a number of clusters, and k-center."""

import numpy as np

from dctree._arrays import Floats, Ints, Longs
from dctree._hierarchy.nodes import Hierarchy, highest_finite


def cut(tree: Hierarchy, height: float, min_size: int) -> Longs:
    """Return the nodes of at least ``min_size`` in mass that are alive at ``height``."""
    formed = tree.height <= height
    nodes = np.flatnonzero(formed & (tree.mass >= min_size))
    parent = tree.parent[nodes]
    return nodes[~formed[parent] | (parent < 0)]


def cluster_counts(tree: Hierarchy, min_size: int) -> tuple[Floats, Longs]:
    """Return the heights at which the size of ``cut`` changes, and that size from each one up."""
    big = np.flatnonzero(tree.mass >= min_size)
    change = 1 - np.bincount(tree.parent[big[1:]], minlength=len(tree.parent))[big]
    big, change = big[change != 0], change[change != 0]
    heights, places = np.unique(tree.height[big], return_inverse=True)
    change = np.bincount(places, change).astype(np.int64)
    return heights[change != 0], np.cumsum(change[change != 0])


def eps_for_clusters(tree: Hierarchy, k: int, min_size: int, floor: float) -> float:
    """Return an eps well inside the widest interval, on a log scale, with ``k`` clusters."""
    lows, counts = cluster_counts(tree, min_size)
    if k not in counts:
        raise ValueError(
            f"No eps gives {k} clusters of at least {min_size} rows. The counts that exist are: "
            f"{_runs(np.unique(counts))}. Pick one, change min_cluster_size, or use k_median({k})."
        )
    # The last interval has no end. Beyond the root's height nothing changes.
    highs = np.r_[lows[1:], max(tree.height[0], lows[-1])][counts == k]
    lows = lows[counts == k]
    floored = np.maximum(lows, np.minimum(floor, highs) / 2)
    with np.errstate(invalid="ignore"):
        widest = np.argmax(highs / floored)
    if lows[widest] < highs[widest] == np.inf:
        return highest_finite(tree)
    middle = np.sqrt(floored[widest]) * np.sqrt(highs[widest])
    return float(middle if lows[widest] <= middle < highs[widest] else lows[widest])


def _runs(counts: Longs) -> str:
    runs = np.split(counts, np.flatnonzero(np.diff(counts) > 1) + 1)
    words = [f"{run[0]} to {run[-1]}" if len(run) > 3 else ", ".join(map(str, run)) for run in runs]
    return ", ".join(words) or "none"


def highest_gap(gaps: Floats, k: int) -> float:
    """Return the lowest of the k - 1 highest merges."""
    return float(np.partition(gaps, 1 - k)[1 - k]) if k > 1 else np.inf


def k_center(gaps: Floats, k: int) -> Ints:
    """Number the slots by part once the k - 1 highest merges are removed, the leftmost first."""
    lowest = highest_gap(gaps, k)
    removed = gaps > lowest
    removed[np.flatnonzero(gaps == lowest)[: k - 1 - removed.sum()]] = True
    return np.cumsum(np.r_[False, removed], dtype=np.int32)
