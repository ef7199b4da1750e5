"""The binary merges of a spanning tree, in the order of their heights."""

import numpy as np

from dctree._arrays import Floats, Ints, Longs, Sizes
from dctree._runtime.jit import linear, prefetch
from dctree._runtime.union_find import find

# The columns of the table of binary merges. Merge e is node n + e, and leaves are below n.
ABOVE, COUNT, INNER, LEAST = range(4)

AHEAD = 24  # how many steps early a loop asks for the rows that it will read
CACHED = 2**14  # loops no longer than this stay in the cache anyway


def merge(a: Ints, b: Ints, weight: Floats) -> tuple[Ints, Ints]:
    """Join the edges in order. Return the merge above each leaf, and the table of merges."""
    n = len(weight) + 1
    leaf_above = np.full(n, -1, np.int32)
    merges = np.empty((n - 1, 4), np.int32)
    _merge(a, b, weight, np.full(n, -1, np.int32), leaf_above, merges)
    return leaf_above, merges


@linear
def _merge(a: Ints, b: Ints, weight: Floats, link: Ints, leaf_above: Ints, merges: Ints) -> None:
    """Kruskal's algorithm. A root's link is -1 for a lone leaf, or -2 - its latest merge."""
    level = 0  # the first merge of this height
    for edge in range(len(weight)):
        level = level if weight[level] == weight[edge] else edge
        if CACHED < edge < len(weight) - AHEAD:
            for ends in a, b:
                prefetch(link, ends[edge + AHEAD])
                prefetch(leaf_above, ends[edge + AHEAD])
                soon = link[ends[edge + AHEAD // 2]]
                prefetch(link, soon)
                prefetch(merges, -2 - soon)
        roots = find(link, a[edge]), find(link, b[edge])
        count, inner, least = 0, 1, len(link)
        largest, survivor = 0, 0
        for root in roots:
            below = -2 - link[root]
            if below < 0:
                leaf_above[root] = edge
                size, lowest = 1, root
            else:
                merges[below, ABOVE] = edge
                size, lowest = merges[below, COUNT], merges[below, LEAST]
                inner += merges[below, INNER] - (below >= level)
            count += size
            if lowest < least:
                least = lowest
            if size > largest:
                largest, survivor = size, root
        link[roots[0] + roots[1] - survivor] = survivor
        link[survivor] = -2 - edge
        merges[edge, ABOVE] = -1
        merges[edge, COUNT] = count
        merges[edge, INNER] = inner
        merges[edge, LEAST] = least


@linear
def fold(weight: Floats, merges: Ints, key: Longs, kept: Ints) -> int:
    """Fold each merge into the highest one of its height, and list the others with a sort key.

    Afterwards ABOVE names a kept merge, and a folded merge has a COUNT of zero.
    """
    inner, leaves = 0, len(weight) + 1
    for edge in range(len(weight) - 1, -1, -1):
        above = merges[edge, ABOVE]
        if above >= 0 and merges[above, COUNT] == 0:
            above = merges[edge, ABOVE] = merges[above, ABOVE]
        if above >= 0 and weight[above] == weight[edge]:
            merges[edge, COUNT] = 0
        else:
            key[inner] = merges[edge, LEAST] - merges[edge, COUNT] * leaves
            kept[inner] = edge
            inner += 1
    return inner


def masses_of(leaf_mass: Sizes, leaf_above: Ints, merges: Ints) -> Sizes:
    """Return the mass of each leaf and then of each merge."""
    mass = np.append(leaf_mass, np.zeros(len(merges), leaf_mass.dtype))
    _add_up(leaf_above, merges, mass)
    return mass


@linear
def _add_up(leaf_above: Ints, merges: Ints, mass: Sizes) -> None:
    n = len(leaf_above)
    for node in range(len(mass) - 1):
        above = leaf_above[node] if node < n else merges[node - n, ABOVE]
        mass[n + above] += mass[node]
