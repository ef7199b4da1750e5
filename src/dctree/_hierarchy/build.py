"""From a spanning tree to the multiway hierarchy, which is the same for every such tree."""

import numpy as np

from dctree._arrays import Floats, Ints, Longs, Sizes
from dctree._hierarchy.merges import LEAST, fold, masses_of, merge
from dctree._hierarchy.nodes import Hierarchy
from dctree._hierarchy.preorder import Sources, described, lay_out
from dctree._runtime.sorting import argsort, falling, sort_keys
from dctree._runtime.workers import SERIAL, Workers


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
    mass = None if leaf_mass is None else masses_of(leaf_mass, leaf_above, merges)
    order = _largest_first(weight, leaf_height, leaf_above, merges, mass, workers)
    parent, source = lay_out(order, merges, leaf_above)
    del order, leaf_above
    tree, leaves = described(parent, Sources(source, leaf_height, weight, merges), workers)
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
    inner = fold(weight, merges, key, kept)
    if mass is None:
        return workers.take(kept, argsort(key[:inner], workers)[0])
    lasts = leaf_height < np.append(weight, np.inf).take(leaf_above)
    heavy = np.flatnonzero(lasts & (mass[: len(lasts)] > 1))
    return _by_mass(kept[:inner], heavy, merges, mass, workers)


def _by_mass(kept: Ints, heavy: Longs, merges: Ints, mass: Sizes, workers: Workers) -> Ints:
    """Order the kept merges, and as -1 - leaf the leaves that are a merge of their own copies."""
    n = len(merges) + 1
    masses = np.append(mass[n:].take(kept), mass.take(heavy))
    least: Longs = np.append(merges[:, LEAST].take(kept), heavy)
    return workers.take(
        np.append(kept, (-1 - heavy).astype(np.int32)), falling(masses, least, workers)
    )
