"""The choices that users leave to us: the minimum size, the selection, one cluster or several."""

import math
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Longs
from dctree._hierarchy.chance import Chance, thinned
from dctree._hierarchy.condense import Condensed, condense, excess, select, stabilities, tips
from dctree._hierarchy.nodes import Hierarchy, births, is_leaf, leaves, topmost


class Options(NamedTuple):
    """The options of HDBSCAN's selection."""

    method: str = "eom"
    epsilon: float = 0.0
    max_size: float = math.inf


class _Pick(NamedTuple):
    """One selection of clusters, and how far to trust it."""

    masses: Floats  # of every branch
    nodes: Longs
    sizes: Ints
    lifetimes: Floats
    real: bool  # whether chance fails to explain it


class Survey(NamedTuple):
    """What a trial selection at a small size shows."""

    usual: int  # the minimum size to select at
    rare: Longs  # smaller groups that stand too far apart to be lost
    least: int  # a minimum size that shows those too


def survey(chance: Chance) -> Survey:
    """Find the minimum cluster size to use when none is given."""
    n = int(chance.tree.mass[0])
    small = max(2, min(max(5, math.isqrt(n)), 15, n // 3))
    if math.isqrt(n) <= small:
        return Survey(small, np.empty(0, np.int64), small)
    trial = _pick(chance, condense(chance.tree, small), _power(chance))
    usual = max(small, _usual_size(chance, trial))
    rare = chance.stand_alone(trial.lifetimes) & (trial.sizes < usual)
    least = int(trial.sizes[rare].min(initial=usual))
    if trial.sizes[chance.specks(trial.sizes, trial.lifetimes)].sum() < n / 10:
        return Survey(least, np.empty(0, np.int64), least)  # a small size shatters nothing
    return Survey(usual, trial.nodes[rare], least)


def default_nodes(chance: Chance, sizes: Survey, options: Options) -> Longs:
    """Return the clusters when no size is given: those of the usual size, and the rare groups."""
    tree, floor = chance.tree, chance.floor
    if is_leaf(tree, 0):
        return np.zeros(1, np.int64)
    if options.method == "leaf":
        return _with_rare(tree, hdbscan(tree, sizes.usual, floor, options), sizes.rare, options)
    branches = condense(tree, sizes.usual)
    pick = _pick(chance, branches, _power(chance))
    if not pick.real and len(branches.top) > 3:
        # A long thin ribbon passes for a plane and still shatters. A gentler power keeps it whole.
        pick = _pick(chance, branches, _power(chance) / 8)
    if not pick.real and tree.mass[0] <= options.max_size:
        nodes = _one_cluster(tree, branches, floor, options.epsilon)
    elif options == Options():
        nodes = pick.nodes[~chance.specks(pick.sizes, pick.lifetimes)]
    else:
        chosen = select(tree, branches, pick.masses, options.epsilon, options.max_size)
        nodes = _nodes(tree, branches, chosen, floor, options.epsilon)
    return _with_rare(tree, nodes, sizes.rare, options)


def hdbscan(tree: Hierarchy, min_size: int, floor: float, options: Options) -> Longs:
    """Return the nodes of the textbook selection, or one cluster where nothing splits."""
    if tree.mass[0] < min_size:
        return np.empty(0, np.int64)
    branches = condense(tree, min_size)
    if options.method == "leaf":
        worth = tips(branches).astype(float)
    else:
        worth = stabilities(tree, branches, floor)
    chosen = select(tree, branches, worth, options.epsilon, options.max_size)
    return _nodes(tree, branches, chosen, floor, options.epsilon)


def _with_rare(tree: Hierarchy, nodes: Longs, rare: Longs, options: Options) -> Longs:
    """Add the ``rare`` groups that ``options`` allow and that none of ``nodes`` holds."""
    allowed = (tree.mass[rare] <= options.max_size) & (births(tree, rare) >= options.epsilon)
    nodes = np.union1d(nodes, rare[allowed])
    return nodes[topmost(tree, nodes)]


def _power(chance: Chance) -> float:
    """Return the power of 1 / height to use as lambda.

    The textbook power of 1 suits a plane. It shatters lines, whose heights vary widely by chance,
    and lumps groups in many columns, whose heights hardly vary at all.
    """
    return float(min(1.2 / chance.roughness**1.5, 8))


def _pick(chance: Chance, branches: Condensed, power: float) -> _Pick:
    """Select by excess of mass, with lambda = (floor / height) ** power."""
    tree, floor = chance.tree, chance.floor
    top, bottom = branches.top, branches.bottom
    masses = excess(tree, top, bottom, lambda height: np.maximum(height / floor, 1) ** -power)
    chosen = select(tree, branches, masses, 0.0, math.inf)
    sizes, lifetimes = tree.mass[top[chosen]], chance.lifetimes(branches, chosen)
    return _Pick(masses, top[chosen], sizes, lifetimes, not chance.explains(sizes, lifetimes))


def _usual_size(chance: Chance, pick: _Pick) -> int:
    """Return half the size of the median row's cluster, and at most the root of n.

    Rows count by their cluster's lifetime. A large table can shatter into short-lived specks, so
    as much weight as those could have is put on the whole table.
    """
    n, rising = int(chance.tree.mass[0]), np.argsort(pick.sizes, kind="stable")
    weight = np.cumsum((pick.sizes * pick.lifetimes)[rising])
    middle = np.searchsorted(weight, (weight[-1] + 0.1 * n * chance.roughness**1.5) / 2)
    return min(math.isqrt(n), int(np.append(pick.sizes[rising], n)[middle]) // 2)


def _nodes(
    tree: Hierarchy, branches: Condensed, chosen: Longs, floor: float, epsilon: float
) -> Longs:
    if len(chosen) == 1 and chosen[0] == 0:
        return _one_cluster(tree, branches, floor, epsilon)
    return branches.top[chosen]


def _one_cluster(tree: Hierarchy, branches: Condensed, floor: float, epsilon: float) -> Longs:
    """Return the node of the root's branch that is left once the far rows have gone."""
    joins = np.sort(tree.height[tree.parent[thinned(leaves(tree))]])
    lower, upper = np.maximum(joins[[len(joins) // 4, 3 * (len(joins) - 1) // 4]], floor)
    # Tukey's fence, on a log scale.
    fence = max(upper * max((upper / lower) ** 2, 2), epsilon)
    return np.array([np.count_nonzero(tree.height[: branches.bottom[0]] > fence)])
