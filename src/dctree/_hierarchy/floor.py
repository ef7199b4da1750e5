"""The floor of heights, which keeps repeated rows from being infinitely dense."""

import numpy as np

from dctree._arrays import Floats, Longs
from dctree._hierarchy.nodes import Hierarchy, inner_nodes, topmost

GAP = 2.0**5  # no merge lies within this factor above the merges of copies
_DEPTH = 2.0**16  # and the typical merge of distinct rows lies this factor above them
_LATTICE = 6  # this many equal merges at the bottom show that the values were rounded


def height_floor(tree: Hierarchy) -> float:
    """Return the height below which rows count as copies of each other. It is positive."""
    inner = tree.height[inner_nodes(tree)]
    if not inner.any():
        return 1.0
    if inner.min() >= inner[0] / _DEPTH:
        return float(inner.min())
    # Every child but the first is one merge.
    parent = tree.parent[1:]
    merges = np.sort(tree.height[parent[parent != np.arange(len(parent), dtype=np.int32)]])
    for last in np.flatnonzero(merges[1:] / GAP > merges[:-1])[::-1]:
        above = merges[last + 1 :]
        if _are_copies(tree, merges[last], above):
            # The lowest few merges of distinct rows are flukes, too low for many copies to share.
            return float(above[min(last, len(above) // 10)])
    # Heaps of equal rows that are groups in their own right are made far tighter than any other.
    return float(merges[0] or merges[np.searchsorted(merges, 0, side="right")] / _DEPTH)


def copies(tree: Hierarchy, floor: float, dust: float) -> Longs:
    """Return the largest nodes whose rows count as copies, or differ by less than ``dust``."""
    low = np.flatnonzero(tree.height < max(floor / GAP, dust))
    return low[topmost(tree, low)]


def _are_copies(tree: Hierarchy, height: float, above: Floats) -> bool:
    """Whether the heaps that form by ``height`` are repeated rows rather than tight groups."""
    if above[len(above) // 2] / _DEPTH <= height:
        return False
    heap = tree.mass.max(where=tree.height <= height, initial=1)
    if height > 0 and 2 * heap > tree.mass[0]:
        return False  # The heap is the data, and what lies above are far-off sentinels.
    rounded = len(above) >= _LATTICE and above[_LATTICE - 1] < above[0] * 1.001
    return bool(rounded or heap <= len(above))
