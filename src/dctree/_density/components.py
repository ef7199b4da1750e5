"""The hierarchy of the components of a grid's level sets, and totals over its nodes."""

import numpy as np

from dctree._arrays import Floats, Indices, Ints, Longs, Mask, inverse
from dctree._density.adjacency import spanning_tree
from dctree._hierarchy.build import build
from dctree._hierarchy.nodes import Hierarchy, births, is_leaf, leaves
from dctree._runtime.jit import linear


def grid_hierarchy(heights: Floats, rows: Indices) -> tuple[Hierarchy, Ints]:
    """Return the hierarchy of the cells, lowest ``heights`` first, and the cell of each leaf.

    ``rows`` counts the rows in each cell, which are its mass. Children go by mass and then by span,
    except that the cell which joins them comes last. So a branch is a run of nodes at any
    minimum size.
    """
    rising = np.argsort(heights, axis=None, kind="stable").astype(np.int32)
    earlier, later = spanning_tree(inverse(rising).reshape(heights.shape))
    leaf_heights = heights.ravel()[rising]
    tree, ranks = build(earlier, later, leaf_heights[later], leaf_heights)
    cells = rising[ranks]
    size = np.where(lasting(tree), row_ranges(tree, rows[cells])[1], -1)
    falling = np.argsort(-size, kind="stable")  # a tie keeps the preorder, so parents come first
    nodes = totals(tree, np.ones(len(size))).astype(np.int32)
    moved = Hierarchy(*map(np.empty_like, tree))
    _rearrange(tree, falling, nodes, np.empty((len(size), 3), np.int32), moved, cells, ranks)
    return moved._replace(mass=row_ranges(moved, rows[ranks])[1]), ranks


_NODE, _NEXT_NODE, _NEXT_LEAF = range(3)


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
        above, parent, node, leaf = tree.parent[old], -1, 0, 0
        if above >= 0:
            parent = placed[above, _NODE]
            node, leaf = placed[above, _NEXT_NODE], placed[above, _NEXT_LEAF]
            placed[above, _NEXT_NODE] += nodes[old]
            placed[above, _NEXT_LEAF] += tree.span[old]
        placed[old, _NODE], placed[old, _NEXT_NODE], placed[old, _NEXT_LEAF] = node, node + 1, leaf
        moved.parent[node], moved.height[node] = parent, tree.height[old]
        moved.start[node], moved.span[node] = leaf, tree.span[old]
        if is_leaf(tree, old):
            moved_cells[leaf] = cells[tree.start[old]]


def lasting(tree: Hierarchy) -> Mask:
    """Mark the nodes that are a component at some level: all but the cells that join one."""
    return tree.height < births(tree, slice(None))


def row_ranges(tree: Hierarchy, rows: Indices) -> tuple[Ints, Ints]:
    """Return each node's first row and number of rows, given the ``rows`` of each leaf."""
    before = np.cumsum(np.r_[0, rows], dtype=np.int32)
    start = before[tree.start]
    return start, before[tree.start + tree.span] - start


def peaks(tree: Hierarchy, kept: Mask) -> Longs:
    """Return the largest nodes that hold just one tip of the tree of the ``kept`` nodes."""
    tips = kept & (totals(tree, kept.astype(float)) == 1)
    single = totals(tree, tips.astype(float)) == 1
    return np.flatnonzero(single & ~(single[tree.parent] & (tree.parent >= 0)))


def leaf_totals(tree: Hierarchy, values: Floats | Longs) -> Floats:
    """Return each node's sum of the ``values`` of its leaves."""
    own = np.zeros(len(tree.span))
    own[leaves(tree)] = values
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
