"""Optimal k-median and k-means under the dc-distance, for every k at once."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Longs, Mask
from dctree._hierarchy.nodes import Hierarchy, inner_nodes, is_leaf
from dctree._runtime.jit import linear


class Centers:
    """The gain of every possible centre, for the cost sum(dc ** power)."""

    def __init__(self, tree: Hierarchy, power: int) -> None:
        self._tree, self._power = tree, power
        # Costs are in units of a power of two near the root's height, so squares stay in range.
        self._exponent = int(np.frexp(tree.height[0])[1])
        price = np.ldexp(tree.height, -self._exponent) ** power
        n = len(price)
        self._gains = _Gains(np.zeros(n), np.full(n, -1.0), np.zeros(n, np.int32))
        _weigh(tree, price, self._gains)
        self._none = float(tree.mass[0] * price[0])
        self._gains.own[0] = np.inf
        # A node that passes its centre up has no gain of its own.
        self._gains.own[self._gains.heir[inner_nodes(tree)]] = -1.0
        self._rising = np.sort(self._gains.own)[n - tree.span[0] : -1]

    def cost(self, k: int) -> float:
        """Return the least total cost with ``k`` centres."""
        unused = self._rising[: len(self._rising) - (k - 1)]
        with np.errstate(over="ignore"):
            return float(np.ldexp(unused.sum(), self._exponent * self._power))

    def elbow(self) -> int:
        """Return the k at which the curve of costs bends most."""
        n = len(self._rising) + 1
        if n < 3 or self._none == 0:
            return 1
        cost = np.cumsum(self._rising[:-1])[::-1] * ((n + 1) / self._none)  # k = 2 .. n - 1
        k = np.arange(2.0, n)
        # The angle is smallest where the slopes before and after the point differ most.
        before, after = (n + 1 - cost) / k, cost / (n - k)
        return 2 + int(np.argmax((before - after) / (1 + before * after)))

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
        if is_leaf(tree, node):
            gain = tree.mass[node] * price[parent]
        else:
            gain = tree.mass[node] * (price[parent] - price[node]) + gains.best[node]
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
