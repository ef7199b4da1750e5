"""The hierarchy of the components of a grid's level sets, and totals over its nodes."""

import numpy as np

from dctree._arrays import Floats, Indices, Ints, Longs, Mask, inverse
from dctree._density.adjacency import spanning_tree
from dctree._hierarchy.build import build
from dctree._hierarchy.nodes import Hierarchy, births
from dctree._runtime.jit import linear


def grid_hierarchy(heights: Floats, rows: Indices) -> tuple[Hierarchy, Ints]:
    """Return the hierarchy of the cells, lowest ``heights`` first, and the cell in each slot.

    ``rows`` counts the rows in each cell. Children go by rows and then by cells, except that the
    cell which joins them comes last. So a branch is a run of nodes at any minimum size.
    """
    rising = np.argsort(heights, axis=None, kind="stable").astype(np.int32)
    earlier, later = spanning_tree(inverse(rising).reshape(heights.shape))
    leaf_heights = heights.ravel()[rising]
    tree, ranks = build(earlier, later, leaf_heights[later], leaf_heights)
    cells = rising[ranks]
    size = np.where(lasting(tree), spans(tree, rows[cells])[1], -1)
    falling = np.argsort(-size, kind="stable")  # a tie keeps the preorder, so parents come first
    nodes = totals(tree, np.ones(len(size))).astype(np.int32)
    moved = Hierarchy(*map(np.empty_like, tree))
    _rearrange(tree, falling, nodes, np.empty((len(size), 3), np.int32), moved, cells, ranks)
    return moved, ranks


_NODE, _NEXT_NODE, _NEXT_SLOT = range(3)


@linear
def _rearrange(
    tree: Hierarchy,
    falling: Longs,
    nodes: Ints,
    placed: Ints,
    moved: Hierarchy,
    cells: Ints,
    moved_cells: Ints,
) -> None:
    """Lay the tree out again, with siblings as in ``falling``. ``nodes`` counts each subtree."""
    for old in falling:
        above, parent, node, slot = tree.parent[old], -1, 0, 0
        if above >= 0:
            parent = placed[above, _NODE]
            node, slot = placed[above, _NEXT_NODE], placed[above, _NEXT_SLOT]
            placed[above, _NEXT_NODE] += nodes[old]
            placed[above, _NEXT_SLOT] += tree.count[old]
        placed[old, _NODE], placed[old, _NEXT_NODE], placed[old, _NEXT_SLOT] = node, node + 1, slot
        moved.parent[node], moved.height[node] = parent, tree.height[old]
        moved.start[node], moved.count[node] = slot, tree.count[old]
        if tree.count[old] == 1:
            moved_cells[slot] = cells[tree.start[old]]


def lasting(tree: Hierarchy) -> Mask:
    """Mark the nodes that are a component at some level: all but the cells that join one."""
    return tree.height < births(tree, slice(None))


def spans(tree: Hierarchy, rows: Indices) -> tuple[Ints, Ints]:
    """Return each node's first row and number of rows, given the ``rows`` of each leaf's slot."""
    before = np.cumsum(np.r_[0, rows], dtype=np.int32)
    start = before[tree.start]
    return start, before[tree.start + tree.count] - start


def peaks(tree: Hierarchy, kept: Mask) -> Longs:
    """Return the largest nodes that hold just one tip of the tree of the ``kept`` nodes."""
    tips = kept & (totals(tree, kept.astype(float)) == 1)
    single = totals(tree, tips.astype(float)) == 1
    return np.flatnonzero(single & ~(single[tree.parent] & (tree.parent >= 0)))


def leaf_totals(tree: Hierarchy, values: Floats | Longs) -> Floats:
    """Return each node's sum of the ``values`` in its slots."""
    own = np.zeros(len(tree.count))
    own[tree.count == 1] = values
    return totals(tree, own)


def totals(tree: Hierarchy, own: Floats) -> Floats:
    """Add to each node's ``own`` value those of its descendants, in place."""
    # Differences of a running sum would lose a small node's digits to the large ones before it.
    _pass_up(tree.parent, own)
    return own


@linear
def _pass_up(parent: Ints, total: Floats) -> None:
    for node in range(len(parent) - 1, 0, -1):
        total[parent[node]] += total[node]
