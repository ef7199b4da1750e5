"""The borders between basins: sums over the links from a point to a neighbour in another."""

from typing import NamedTuple

import numpy as np
from pandas import factorize

from dctree._arrays import Floats, Indices, Ints, Longs, totals
from dctree._basins.points import CHUNK, TIE, Points, heaps_apart
from dctree._runtime.workers import Workers

_SHORTENED = 0.8  # makes a link to a far neighbour in even surroundings about as long as a radius


class Borders(NamedTuple):
    """Pairs of basins, each listed once or more. A link's *flux* is 1 / length**2."""

    a: Ints
    b: Ints
    links: Floats
    flux: Floats
    strongest: Floats  # the flux of the shortest link
    weight: Floats  # of the links
    weighted_flux: Floats

    def take(self, which: Indices) -> Borders:
        return Borders._make(it[which] for it in self)


def spacing(points: Points) -> Floats:
    """Return each point's radius as it would be if its copies were spread out around it.

    A heap counts as no heavier than its heaviest neighbour, so imputed rows make no peak.
    """
    is_heap, spaced = points.weight != 1, points.radius.copy()
    is_heap[heaps_apart(points)] = True
    heaps = np.flatnonzero(is_heap)
    neighbor = points.neighbor[:, heaps]
    weight = np.minimum(points.weight[heaps], points.weight[neighbor].max(axis=0))
    radius = np.minimum(points.radius[heaps], points.radius[neighbor[0]])
    spaced[heaps] = radius * weight ** (-1 / points.dimension)
    return spaced


def borders(points: Points, basin: Ints, workers: Workers) -> Borders:
    """Sum the links that cross each border. A link is no shorter than the radius at either end."""
    power, has_heaps = -1 / points.dimension, (points.weight != 1).any()

    def some(first: int) -> Borders:
        at = slice(first, first + CHUNK)
        neighbor = points.neighbor[:, at].astype(np.int64)
        own, beyond = np.tile(basin[at], len(neighbor)), basin.take(neighbor).ravel()
        crossing = np.flatnonzero(own != beyond)
        length = np.maximum(_SHORTENED * points.length[:, at], points.radius[at]).take(crossing)
        np.maximum(length, points.radius.take(neighbor.take(crossing)), out=length)
        links = weight = np.ones(len(length))
        if has_heaps:
            length *= (weight := _link_weights(points, at).take(crossing)) ** power
        flux, ends = 1 / (length * length), (own.take(crossing), beyond.take(crossing))
        weighted = flux * weight if has_heaps else flux
        return gathered(Borders(*ends, links, flux, flux, weight, weighted))[0]

    parts = workers.map(some, range(0, len(basin), CHUNK))
    return Borders(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def gathered(parts: Borders) -> tuple[Borders, Longs]:
    """List each pair once. Also return the place in that list of each of ``parts``."""
    low, high = np.minimum(parts.a, parts.b), np.maximum(parts.a, parts.b)
    pair, keys = factorize(low.astype(np.int64) << 32 | high)
    links, flux = totals(pair, parts.links), totals(pair, parts.flux)
    np.maximum.at(strongest := np.zeros(len(keys)), pair, parts.strongest)
    a, b = (keys >> 32).astype(np.int32), keys.astype(np.int32)
    weighted = links, flux
    if parts.weight is not parts.links:
        weighted = totals(pair, parts.weight), totals(pair, parts.weighted_flux)
    return Borders(a, b, links, flux, strongest, *weighted), pair


def _link_weights(points: Points, at: slice) -> Floats:
    """A link weighs as its lighter end or as any heap that is nearer, so it jumps no valley."""
    length, weight = points.length[:, at], points.weight.take(points.neighbor[:, at])
    lightest = nearer = points.weight[at]
    for place in range(len(weight)):
        if place:
            nearer = np.where(length[place] > length[place - 1] * TIE, lightest, nearer)
        lightest = np.minimum(lightest, weight[place])
        np.minimum(weight[place], nearer, out=weight[place])
    return weight
