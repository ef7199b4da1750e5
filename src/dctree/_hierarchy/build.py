"""From a spanning tree to the multiway hierarchy, which is the same for every such tree."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Longs, Sizes
from dctree._hierarchy.nodes import Hierarchy
from dctree._runtime.jit import helper, linear, prefetch
from dctree._runtime.sorting import argsort, falling, sort_keys
from dctree._runtime.union_find import find
from dctree._runtime.workers import SERIAL, Workers

# The columns of the table of binary merges. Merge e is node n + e, and leaves are below n.
ABOVE, COUNT, INNER, LEAST = range(4)

_AHEAD = 24  # how many steps early a loop asks for the rows that it will read
_CACHED = 2**14  # loops no longer than this stay in the cache anyway
_DESCRIBED = 2**16  # nodes at a time


def build(
    a: Ints,
    b: Ints,
    weight: Floats,
    leaf_height: Floats,
    workers: Workers = SERIAL,
    leaf_mass: Sizes | None = None,
) -> tuple[Hierarchy, Ints]:
    """Return the hierarchy of the spanning tree with edges (a, b), and its leaves in order.

    Merges of equal height fold into one node. Children go by mass, then by their lowest leaf.
    Every leaf has a mass of 1 unless ``leaf_mass`` is given.
    """
    workers = workers.for_passes(len(weight))
    rising, keys = argsort(sort_keys(weight), workers)
    weight = keys.view(np.float64) if weight.min(initial=0) >= 0 else workers.take(weight, rising)
    leaf_above, merges = merge(workers.take(a, rising), workers.take(b, rising), weight)
    del rising
    mass = None if leaf_mass is None else _masses(leaf_mass, leaf_above, merges)
    order = _largest_first(weight, leaf_height, leaf_above, merges, mass, workers)
    n, size = len(leaf_height), len(leaf_height) + np.count_nonzero(order >= 0)
    parent, source = np.empty(size, np.int32), np.empty(size, np.int32)
    _lay_out(order, merges, leaf_above, parent, source)
    del order, leaf_above
    span, start = np.empty(size, np.int32), np.empty(size, np.int32)
    tree, leaves = Hierarchy(parent, np.empty(size), start, span, span), np.empty(n, np.int32)
    sources, firsts = _Sources(source, leaf_height, weight, merges), range(0, size, _DESCRIBED)
    counts = workers.map(lambda at: np.count_nonzero(source[at : at + _DESCRIBED] < n), firsts)
    before = dict(zip(firsts, np.cumsum([0, *counts]).tolist(), strict=False))
    workers.each(lambda at: _describe(sources, at, before[at], tree, leaves), firsts)
    return tree if mass is None else tree._replace(mass=workers.take(mass, source)), leaves


def _largest_first(
    weight: Floats,
    leaf_height: Floats,
    leaf_above: Ints,
    merges: Ints,
    mass: Sizes | None,
    workers: Workers,
) -> Ints:
    """Fold the merges, and return those that stay in the order in which they are placed."""
    key, kept = np.empty(len(merges), np.int64), np.empty(len(merges), np.int32)
    inner = _fold(weight, merges, key, kept)
    if mass is None:
        return workers.take(kept, argsort(key[:inner], workers)[0])
    lasts = leaf_height < np.append(weight, np.inf).take(leaf_above)
    heavy = np.flatnonzero(lasts & (mass[: len(lasts)] > 1))
    return _by_mass(kept[:inner], heavy, merges, mass, workers)


class _Sources(NamedTuple):
    source: Ints  # of each node: its leaf, or the number of leaves and its merge
    leaf_height: Floats
    weight: Floats
    merges: Ints


@linear
def _describe(sources: _Sources, first: int, leaf: int, tree: Hierarchy, leaves: Ints) -> None:
    """Fill in some nodes from ``first`` on, before which lie ``leaf`` leaves."""
    source, leaf_height, weight, merges = sources
    n = len(leaf_height)
    for node in range(first, min(first + _DESCRIBED, len(source))):
        if _CACHED < node < len(source) - _AHEAD:
            soon = source[node + _AHEAD]
            prefetch(leaf_height, min(soon, n))
            prefetch(weight, max(soon - n, 0))
            prefetch(merges, max(soon - n, 0))
        at, tree.start[node] = source[node], leaf
        if at < n:
            tree.height[node], tree.span[node], leaves[leaf] = leaf_height[at], 1, at
            leaf += 1
        else:
            tree.height[node], tree.span[node] = weight[at - n], merges[at - n, COUNT]


def _masses(leaf_mass: Sizes, leaf_above: Ints, merges: Ints) -> Sizes:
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


def _by_mass(kept: Ints, heavy: Longs, merges: Ints, mass: Sizes, workers: Workers) -> Ints:
    """Order the kept merges, and as -1 - leaf the leaves that are a merge of their own copies."""
    n = len(merges) + 1
    masses = np.append(mass[n:].take(kept), mass.take(heavy))
    least: Longs = np.append(merges[:, LEAST].take(kept), heavy)
    return workers.take(
        np.append(kept, (-1 - heavy).astype(np.int32)), falling(masses, least, workers)
    )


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
        if _CACHED < edge < len(weight) - _AHEAD:
            for ends in a, b:
                prefetch(link, ends[edge + _AHEAD])
                prefetch(leaf_above, ends[edge + _AHEAD])
                soon = link[ends[edge + _AHEAD // 2]]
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
def _fold(weight: Floats, merges: Ints, key: Longs, kept: Ints) -> int:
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


# Once a merge is placed, its row holds its node, and the node of its next child.
_NODE, _NEXT = LEAST, INNER
_PLACED = -2


@linear
def _lay_out(order: Ints, merges: Ints, leaf_above: Ints, parent: Ints, source: Ints) -> None:
    """Number the kept merges from the largest down, and then the other leaves."""
    for at, edge in enumerate(order):
        if at > _CACHED:
            _fetch_ahead(merges, order, at)
            _fetch_leaves(merges, leaf_above, order, at)
        if edge < 0:
            source[_place(merges, leaf_above[-1 - edge], 1, parent)] = -1 - edge
            leaf_above[-1 - edge] = _PLACED
            continue
        node = _place(
            merges, merges[edge, ABOVE], merges[edge, COUNT] + merges[edge, INNER], parent
        )
        merges[edge, _NODE], merges[edge, _NEXT] = node, node + 1
        source[node] = len(leaf_above) + edge
    for leaf, above in enumerate(leaf_above):
        if leaf > _CACHED:
            _fetch_ahead(merges, leaf_above, leaf)
        if above != _PLACED:
            source[_place(merges, above, 1, parent)] = leaf


@helper
def _fetch_ahead(merges: Ints, order: Ints, at: int) -> None:
    """Ask for the rows of the merges that come soon in ``order``, and of those above them."""
    if at + _AHEAD < len(order):
        prefetch(merges, order[at + _AHEAD])
        prefetch(merges, merges[max(order[at + _AHEAD // 2], 0), ABOVE])


@helper
def _fetch_leaves(merges: Ints, leaf_above: Ints, order: Ints, at: int) -> None:
    """Do the same for the leaves among ``order``."""
    if at + 2 * _AHEAD < len(order):
        prefetch(leaf_above, max(-1 - order[at + 2 * _AHEAD], 0))
        prefetch(merges, leaf_above[max(-1 - order[at + _AHEAD], 0)])


@helper
def _place(merges: Ints, above: int, nodes: int, parent: Ints) -> int:
    """Give a subtree of ``nodes`` nodes the next numbers under a merge; return the first."""
    if above < 0:
        parent[0] = -1
        return 0
    above = merges[above, ABOVE] if merges[above, COUNT] == 0 else above
    node: int = merges[above, _NEXT]
    merges[above, _NEXT] += nodes
    parent[node] = merges[above, _NODE]
    return node
