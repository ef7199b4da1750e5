"""Walks along the joins: pairs of touching basins that span them all."""

import numpy as np

from dctree._arrays import Floats, Ints, Mask
from dctree._runtime.jit import linear
from dctree._runtime.union_find import find, roots


def cut(joins: Ints, k: int) -> Ints:
    """Return each basin's group once the last ``k`` - 1 joins are cut."""
    return parts(len(joins) + 1, joins[: len(joins) + 1 - k])


def parts(count: int, pairs: Ints) -> Ints:
    """Return one member of each thing's part, where ``pairs`` join ``count`` things in no cycle."""
    return _parts(np.full(count, -1, np.int32), pairs)


def spread(labels: Ints, joins: Ints) -> Ints:
    """Spread the labels of some basins along ``joins`` in order, never over another label."""
    return labels[_parts(labels, joins)]


def brought(is_seed: Mask, mass: Floats, joins: Ints) -> tuple[Floats, Ints]:
    """Return the mass that each join brings to a set with a seed, and the basin on that side."""
    link, gain = np.full(len(mass), -1, np.int32), np.zeros(len(joins))
    _bring(is_seed, mass.copy(), joins, link, gain, side := np.zeros(len(joins), np.int32))
    return gain, side


@linear
def _bring(is_seed: Mask, mass: Floats, joins: Ints, link: Ints, gain: Floats, side: Ints) -> None:
    for pair in range(len(joins)):
        a, b = find(link, joins[pair, 0]), find(link, joins[pair, 1])
        if is_seed[a]:
            a, b = b, a
        if not is_seed[a]:
            link[a], mass[b] = b, mass[a] + mass[b]
            gain[pair], side[pair] = mass[a] * is_seed[b], a


def _parts(labels: Ints, joins: Ints) -> Ints:
    link = np.full(len(labels), -1, np.int32)
    _join_unlabelled(labels, joins, link)
    return roots(link)


@linear
def _join_unlabelled(labels: Ints, joins: Ints, link: Ints) -> None:
    """Join each pair unless both have a label. The root of a set is the basin with its label."""
    for pair in range(len(joins)):
        a, b = find(link, joins[pair, 0]), find(link, joins[pair, 1])
        if labels[a] < 0:
            link[a] = b
        elif labels[b] < 0:
            link[b] = a
