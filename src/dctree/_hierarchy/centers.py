"""Optimal k-median and k-means under the dc-distance, for every k at once."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Longs, Mask
from dctree._hierarchy.nodes import Hierarchy, bounded, children, extra_copies, inner_nodes, is_leaf
from dctree._runtime.jit import linear


class Centers:
    """The gain of every possible centre, for the cost sum(dc ** power)."""

    def __init__(self, tree: Hierarchy, power: int) -> None:
        self._tree, self._power = tree, power
        # With fewer centres than parts that never join, the cost is infinite.
        self._parts = len(children(tree, 0)) if tree.height[0] == np.inf else 1
        height = bounded(tree, 4.0 * max(tree.mass[0], tree.span[0])).height
        # Costs are in units of a power of two near the root's height, so squares stay in range.
        self._exponent = int(np.frexp(height[0])[1])
        price = np.ldexp(height, -self._exponent) ** power
        n = len(price)
        self._gains = _Gains(np.zeros(n), np.full(n, -1.0), np.zeros(n, np.int32))
        _weigh(tree, price, self._gains)
        self._none = float(tree.mass[0] * price[0])
        self._gains.own[0] = np.inf
        # A node that passes its centre up has no gain of its own.
        self._gains.own[self._gains.heir[inner_nodes(tree)]] = -1.0
        self._rising = np.sort(self._gains.own)[n - tree.span[0] : -1]
        heavy, self._copies = extra_copies(tree)
        self._copy_price = price[heavy]  # the copies of a row are never centres of their own

    def cost(self, k: int) -> float:
        """Return the least total cost with ``k`` centres."""
        unused = self._rising[: len(self._rising) - (k - 1)]
        total = unused.sum() + np.sort(self._copies * self._copy_price).sum()
        with np.errstate(over="ignore"):
            return float(
                np.ldexp(total if k >= self._parts else np.inf, self._exponent * self._power)
            )

    def elbow(self) -> int:
        """Return the k at which the curve of costs bends most."""
        gains, counts = self._rising, np.ones(len(self._rising))
        is_row = np.ones(len(gains), bool)
        if len(self._copies):
            gains, counts = np.append(self._copy_price, gains), np.append(self._copies, counts)
            order = np.argsort(gains, kind="stable")
            gains, counts, is_row = gains[order], counts[order], order >= len(self._copies)
        if len(gains) < 2 or self._none == 0:
            return 1
        n, k = counts.sum() + 1, 1 + np.cumsum(counts[:0:-1])
        cost = np.cumsum((gains * counts)[:-1])[::-1] * ((n + 1) / self._none)
        # The angle is smallest where the slopes before and after the point differ most.
        before, after = (n + 1 - cost) / k, cost / (n - k)
        taken = 1 + int(np.argmax((before - after) / (1 + before * after)))
        return 1 + int(is_row[-taken:].sum())

    def nodes(self, k: int) -> Longs:
        """Return the largest node around each of the ``k`` best centres that holds no other."""
        if k == 1:
            return np.zeros(1, np.int64)
        least = self._rising[1 - k]
        better = np.flatnonzero(self._gains.own > least)
        chosen: Longs = np.r_[better, np.flatnonzero(self._gains.own == least)[: k - len(better)]]
        _enclose(self._tree.parent, self._gains.heir, np.zeros(len(self._gains.heir), bool), chosen)
        return chosen


class _Gains(NamedTuple):
    own: Floats  # what a node's centre saves over one outside the node
    best: Floats  # the largest gain among a node's children
    heir: Ints  # the child that has it


@linear
def _weigh(tree: Hierarchy, price: Floats, gains: _Gains) -> None:
    for node in range(len(price) - 1, 0, -1):
        parent = tree.parent[node]
        if is_leaf(tree, node) and tree.mass[node] <= 1:
            gain = tree.mass[node] * price[parent]
        else:  # within a heavy leaf, the centre is one of its copies
            within = price[node] if is_leaf(tree, node) else gains.best[node]
            gain = tree.mass[node] * (price[parent] - price[node]) + within
        gains.own[node] = gain
        if gain >= gains.best[parent]:
            gains.best[parent], gains.heir[parent] = gain, node


@linear
def _enclose(parent: Ints, heir: Ints, shared: Mask, chosen: Longs) -> None:
    """Move each chosen node down towards its centre until it holds no other centre."""
    for node in chosen:
        above = parent[node]
        while above >= 0 and not shared[above]:
            shared[above] = True
            above = parent[above]
    for center in range(len(chosen)):
        while shared[chosen[center]]:
            chosen[center] = heir[chosen[center]]
