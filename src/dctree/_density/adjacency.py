"""A spanning tree of a grid that keeps the components of every level set, corners included."""

import numpy as np

from dctree._arrays import Ints, Longs
from dctree._runtime.jit import linear
from dctree._runtime.union_find import find


def spanning_tree(rank: Ints) -> tuple[Ints, Ints]:
    """Return edges (earlier, later) between the cells, which are added in the order of ``rank``.

    Cells touch when they lie in one block of 2 x ... x 2. A block is connected at every level if
    both its halves are and their earliest cells are joined. So growing the blocks axis by axis
    takes p edges a cell, where joining all neighbours would take 3**p.
    """
    keys, earliest = [np.empty(0, np.int64)], rank
    for axis in np.flatnonzero(np.array(rank.shape) > 1).tolist():
        along = earliest.swapaxes(0, axis)
        first, second = np.minimum(along[:-1], along[1:]), np.maximum(along[:-1], along[1:])
        keys.append((second.astype(np.int64) << 32 | first).ravel())
        earliest = first.swapaxes(0, axis)
    edges = np.concatenate(keys)
    edges.sort()
    earlier, later = np.empty((2, rank.size - 1), np.int32)
    _keep_joining(edges, np.full(rank.size, -1, np.int32), earlier, later)
    return earlier, later


@linear
def _keep_joining(edges: Longs, link: Ints, earlier: Ints, later: Ints) -> None:
    """Kruskal's algorithm. A component's root is its earliest cell."""
    kept = 0
    for edge in edges:
        first, second = edge & 0xFFFFFFFF, edge >> 32
        one, other = find(link, first), find(link, second)
        if one != other:
            link[max(one, other)] = min(one, other)
            earlier[kept], later[kept] = first, second
            kept += 1
