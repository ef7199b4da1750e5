"""How alike some rows are to a cluster that is known only by a place, a share and a radius."""

import math
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Longs, Mask
from dctree._model.model import Model

FACTOR = 2.0  # by which a share or a radius may differ
_WITHIN = 0.25, 0.45, 0.8  # of the rows lie within the radius: the least, few, and most of them
_SAMPLE = 2000  # the most rows that a place and a radius are taken from


class Extent(NamedTuple):
    """A set of rows, as seen from a place."""

    share: float  # of the table
    radius: float  # their mean distance from the place, as if columns were not scaled


class Likeness(NamedTuple):
    """Some sets of rows beside an extent."""

    more: Floats  # the logarithm of their share over its
    wider: Floats  # and of their radius
    fits: Mask


def sample(slots: Longs) -> Longs:
    return slots[:: len(slots) // _SAMPLE + 1]


def node_sample(model: Model, node: int) -> Longs:
    slots = model.rows.slots(node)
    return np.arange(slots.start, slots.stop, (slots.stop - slots.start) // _SAMPLE + 1)


def radius_of(model: Model, position: int, slots: Longs) -> float:
    """Return the radius of some ``slots`` around a row."""
    distances = model.apart(model.table.points[position : position + 1], slots)
    return float(np.average(distances, weights=model.weights_at(slots))) * model.table.unit


def likeness(
    model: Model, point: Floats, extent: Extent, slots: Longs, runs: Indices, mass: Floats
) -> Likeness:
    """Judge sets of some ``mass``, each sampled by ``slots`` from one end of ``runs`` (2, sets).

    A busier or a quieter region keeps its radius. One that has run into another has more rows and
    few of them within the radius, and a fragment has fewer rows and most of them within.
    """
    radius, distances = extent.radius / model.table.unit, model.apart(point, slots)
    columns, weights = (
        np.c_[distances, distances <= radius, np.ones(len(slots))],
        model.weights_at(slots),
    )
    columns *= 1 if weights is None else weights[:, None]
    sums = np.r_[np.zeros((1, 3)), np.cumsum(columns, axis=0)]
    own = sums[runs[1]] - sums[runs[0]]
    with np.errstate(divide="ignore", invalid="ignore"):
        mean, within = own.T[:2] / own[:, 2]
        ratio = np.where(mean == radius, 1.0, mean / radius).clip(FACTOR**-8)
        more = np.log(mass / model.hierarchy.mass[0] / extent.share)
    wider, most = np.log(model.table.metric.lengths(ratio)), math.log(FACTOR)
    is_other = (more > most) & (within < _WITHIN[1])
    is_other |= (more < -most) & (within > _WITHIN[2]) & (wider < 0)
    return Likeness(more, wider, (within >= _WITHIN[0]) & (wider <= most) & ~is_other)
