"""Numbers the merges that stay, and the leaves, as the nodes of a hierarchy."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints
from dctree._hierarchy.merges import ABOVE, AHEAD, CACHED, COUNT, INNER, LEAST
from dctree._hierarchy.nodes import Hierarchy
from dctree._runtime.jit import helper, linear, prefetch
from dctree._runtime.workers import Workers

_DESCRIBED = 2**16  # nodes at a time

# Once a merge is placed, its row holds its node, and the node of its next child.
_NODE, _NEXT = LEAST, INNER
_PLACED = -2


def lay_out(order: Ints, merges: Ints, leaf_above: Ints) -> tuple[Ints, Ints]:
    """Return the parent and the source of each node. ``merges`` keeps only its counts."""
    size = len(leaf_above) + np.count_nonzero(order >= 0)
    parent, source = np.empty(size, np.int32), np.empty(size, np.int32)
    _lay_out(order, merges, leaf_above, parent, source)
    return parent, source


@linear
def _lay_out(order: Ints, merges: Ints, leaf_above: Ints, parent: Ints, source: Ints) -> None:
    """Number the kept merges from the largest down, and then the other leaves."""
    for at, edge in enumerate(order):
        if at > CACHED:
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
        if leaf > CACHED:
            _fetch_ahead(merges, leaf_above, leaf)
        if above != _PLACED:
            source[_place(merges, above, 1, parent)] = leaf


@helper
def _fetch_ahead(merges: Ints, order: Ints, at: int) -> None:
    """Ask for the rows of the merges that come soon in ``order``, and of those above them."""
    if at + AHEAD < len(order):
        prefetch(merges, order[at + AHEAD])
        prefetch(merges, merges[max(order[at + AHEAD // 2], 0), ABOVE])


@helper
def _fetch_leaves(merges: Ints, leaf_above: Ints, order: Ints, at: int) -> None:
    """Do the same for the leaves among ``order``."""
    if at + 2 * AHEAD < len(order):
        prefetch(leaf_above, max(-1 - order[at + 2 * AHEAD], 0))
        prefetch(merges, leaf_above[max(-1 - order[at + AHEAD], 0)])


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


class Sources(NamedTuple):
    source: Ints  # of each node: its leaf, or the number of leaves and its merge
    leaf_height: Floats
    weight: Floats
    merges: Ints


def described(parent: Ints, sources: Sources, workers: Workers) -> tuple[Hierarchy, Ints]:
    """Return the hierarchy in which every leaf weighs 1, and its leaves in order."""
    n, source, firsts = len(sources.leaf_height), sources.source, range(0, len(parent), _DESCRIBED)
    span, leaves = np.empty_like(parent), np.empty(n, np.int32)
    tree = Hierarchy(parent, np.empty(len(parent)), np.empty_like(parent), span, span)
    counts = workers.map(lambda at: np.count_nonzero(source[at : at + _DESCRIBED] < n), firsts)
    before = dict(zip(firsts, np.cumsum([0, *counts]).tolist(), strict=False))

    def describe(first: int) -> None:
        own = source[at := slice(first, first + _DESCRIBED)].astype(np.intp)
        is_leaf = own < n
        ends, inner = np.flatnonzero(is_leaf), np.flatnonzero(~is_leaf)
        leaf, merge = own.take(ends), own.take(inner) - n
        leaves[before[first] :][: len(leaf)], span[at] = leaf, 1
        tree.height[at][ends] = sources.leaf_height.take(leaf)
        tree.height[at][inner] = sources.weight.take(merge)
        span[at][inner] = sources.merges.take(merge * sources.merges.shape[1] + COUNT)
        tree.start[at] = np.cumsum(is_leaf, dtype=np.int32) - is_leaf + before[first]

    workers.each(describe, firsts)
    return tree, leaves
