"""The borders between basins: sums over the links from a point to a neighbour in another."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Ints
from dctree._basins.points import CHUNK, TIE, Points
from dctree._runtime.sorting import argsort
from dctree._runtime.workers import SERIAL, Workers

_SHORTENED = 0.8  # makes a link to a far neighbour in even surroundings about as long as a radius


class Borders(NamedTuple):
    """Pairs of basins, each listed once or more. A link's *flux* is 1 / length**2."""

    a: Ints
    b: Ints
    links: Floats
    flux: Floats
    strongest: Floats  # the flux of the shortest link

    def take(self, which: Indices) -> "Borders":
        a, b, links, flux, strongest = self
        return Borders(a[which], b[which], links[which], flux[which], strongest[which])


def spacing(points: Points) -> Floats:
    """Return each point's radius as it would be if its copies were spread out around it.

    A heap counts as no heavier than its heaviest neighbour, so imputed rows make no peak.
    """
    heaps, spaced = np.flatnonzero(points.weight > 1), points.radius.copy()
    neighbor = points.neighbor[heaps]
    weight = np.minimum(points.weight[heaps], points.weight[neighbor].max(axis=1))
    radius = np.minimum(points.radius[heaps], points.radius[neighbor[:, 0]])
    spaced[heaps] = radius * weight ** (-1 / points.dimension)
    return spaced


def borders(points: Points, basin: Ints, workers: Workers) -> Borders:
    """Sum the links that cross each border. A link is no shorter than the radius at either end."""
    listed, power = points.length.shape[1], -1 / points.dimension
    has_heaps = points.weight.max() > 1

    def some(first: int) -> Borders:
        at = slice(first, first + CHUNK)
        beyond = basin.take(points.neighbor[at])
        crossing = np.flatnonzero(beyond != basin[at, None])
        own, other = first + crossing // listed, points.neighbor[at].take(crossing)
        radius = np.maximum(points.radius.take(own), points.radius.take(other))
        length = np.maximum(_SHORTENED * points.length[at].take(crossing), radius)
        if has_heaps:
            length *= _link_weights(points, at).take(crossing) ** power
        flux = 1 / (length * length)
        return gathered(
            Borders(basin.take(own), beyond.take(crossing), np.ones(len(own)), flux, flux)
        )[0]

    parts = workers.map(some, range(0, len(basin), CHUNK))
    return Borders(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def gathered(parts: Borders) -> tuple[Borders, Ints]:
    """List each pair once. Also return where each first stood among ``parts``."""
    if not len(parts.a):
        return parts, parts.a
    low, high = np.minimum(parts.a, parts.b), np.maximum(parts.a, parts.b)
    order, keys = argsort(low.astype(np.int64) * (int(high.max()) + 1) + high, SERIAL)
    starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
    links, flux = (np.add.reduceat(it.take(order), starts) for it in (parts.links, parts.flux))
    strongest, first = np.maximum.reduceat(parts.strongest.take(order), starts), order[starts]
    return Borders(low[first], high[first], links, flux, strongest), first


def _link_weights(points: Points, at: slice) -> Floats:
    """A link weighs as its lighter end or as any heap that is nearer, so it jumps no valley."""
    length, weight = points.length[at], points.weight[points.neighbor[at]]
    lightest = np.minimum.accumulate(weight, axis=1)[:, :-1]
    nearer = np.where(length[:, 1:] > length[:, :-1] * TIE, lightest, np.inf)
    np.minimum(weight[:, 1:], np.minimum.accumulate(nearer, axis=1), out=weight[:, 1:])
    return np.asarray(np.minimum(weight, points.weight[at, None]))
