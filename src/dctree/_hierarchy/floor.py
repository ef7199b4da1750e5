"""The floor of heights, which keeps repeated rows from being infinitely dense."""

import numpy as np

from dctree._arrays import Longs
from dctree._hierarchy.nodes import Hierarchy, extra_copies, topmost
from dctree._runtime.tally import Tally

GAP = 2.0**5  # no merge lies within this factor above the merges of copies
_DEPTH = 2.0**16  # and the typical merge of distinct rows lies this factor above them
_LATTICE = 6  # this many equal merges at the bottom show that the values were rounded


def height_floor(tree: Hierarchy) -> float:
    """Return the height below which rows count as copies of each other. It is positive."""
    forms = tree.height[((tree.span > 1) | (tree.mass >= 2)) & (tree.height < np.inf)]
    if not forms.any():
        return 1.0
    if forms.min() >= forms.max() / _DEPTH:
        return float(forms.min())
    merges = _merges(tree)
    heights = merges.values
    for last in np.flatnonzero(heights[1:] / GAP > heights[:-1])[::-1]:
        below = merges.upto[last]
        above = Tally(heights[last + 1 :], merges.upto[last + 1 :] - below)
        if _are_copies(tree, heights[last], above):
            # The lowest few merges of distinct rows are flukes, too low for many copies to share.
            return float(above.at(min(below - 1, above.total // 10)))
    # Heaps of equal rows that are groups in their own right are made far tighter than any other.
    return float(heights[0] or heights[1] / _DEPTH)


def _merges(tree: Hierarchy) -> Tally:
    """Tally the finite heights of the merges: one for every child but the first, and each copy."""
    parent, (heavy, extra) = tree.parent[1:], extra_copies(tree)
    nodes = parent[parent != np.arange(len(parent), dtype=np.int32)]
    counts = np.append(np.ones(len(nodes)), extra[extra >= 1] // 1) if len(heavy) else None
    merges = Tally.of(tree.height[np.append(nodes, heavy[extra >= 1])], counts)
    return Tally(*(it[merges.values < np.inf] for it in merges))


def copies(tree: Hierarchy, floor: float, dust: float) -> Longs:
    """Return the largest nodes whose rows count as copies, or differ by less than ``dust``."""
    low = np.flatnonzero(tree.height < max(floor / GAP, dust))
    return low[topmost(tree, low)]


def _are_copies(tree: Hierarchy, height: float, above: Tally) -> bool:
    """Whether the heaps that form by ``height`` are repeated rows rather than tight groups."""
    if above.at(above.total // 2) / _DEPTH <= height:
        return False
    heap = tree.mass.max(where=tree.height <= height, initial=1)
    if height > 0 and 2 * heap > tree.mass[0]:
        return False  # The heap is the data, and what lies above are far-off sentinels.
    rounded = above.total >= _LATTICE and above.at(_LATTICE - 1) < above.values[0] * 1.001
    return bool(rounded or heap <= above.total)
