"""``scale="auto"``: whether the columns of a table have different units.

Every statistic comes from sorted values and every test is of a ratio, so neither the order of the
rows nor a power of two can matter.
"""

import math

import numpy as np

from dctree._arrays import Floats, Sizes
from dctree._runtime.tally import Tally
from dctree._runtime.workers import SERIAL, Workers
from dctree._table.scaling import constant_columns

# A column is drowned where one group of another is this many times as wide as its whole range. For
# Gaussians that is a ratio of about 5 in spread, which leaves it 4% of the squared distance.
_DROWNED = 2.0
# The share of rows at each end of a column that may be outliers, and the share of its distinct
# values that make its range, which leaves out sentinels however often they are repeated.
_TAIL, _BULK = 0.01, 0.9
# Components are centred and uncorrelated: to three printed digits in the rows of their fit, and
# to three standard errors in 150 other rows.
_EXACTLY, _ROUGHLY = 1e-3, 0.25
_STEEPEST = 10.0  # a spectrum seldom falls by a power of ten in one step, as a change of unit does
_QUANTILES = 512  # at most, stand for a column: 50 groups in a row still have five or more each
_TOGETHER = 16  # columns at a time


def units_differ(values: Floats, weights: Sizes | None, workers: Workers = SERIAL) -> bool:
    """Tell whether one column of ``values``, which are all finite, drowns the others."""
    total = len(values) if weights is None else weights.sum()
    n = max(int(total), len(values))
    tail = min(math.ceil(_TAIL * n), n // 10)
    places = np.arange(tail, n - tail, math.ceil(n / _QUANTILES)) * (total / n)

    def quantiles(first: int) -> Floats:
        columns = values[:, first : first + _TOGETHER].T.copy()
        if weights is None:
            columns.sort()
            return columns[:, places.astype(int)]
        return np.array([Tally.of(it, weights).at(places) for it in columns.astype(float)])

    rising = np.vstack(workers.map(quantiles, range(0, values.shape[1], _TOGETHER)), dtype=float)
    varying = np.flatnonzero(~constant_columns(rising.T))
    if len(varying) < 2:
        return False
    with np.errstate(all="ignore"):  # a sentinel may overflow, and then fails every test
        ranges = np.array([_range(rising[at]) for at in varying])
        # The lower quartile, since a few idle columns, like the corners of an image, do no harm.
        limit = _DROWNED * np.sort(ranges)[(len(ranges) - 1) // 4]
        if len(varying) <= 3:  # they may be a map, and a map may be long and thin
            limit *= 2
        if all(_has_narrow_groups(rising[at] / limit) for at in varying[ranges > limit]):
            return False
        medians = rising[varying, rising.shape[1] // 2]
        near_zero = (np.abs(medians) < ranges).all()  # spares most tables a pass over the rows
        components = near_zero and _are_components(values.T[varying].astype(float), ranges)
    return not components


def _range(rising: Floats) -> float:
    """Return the shortest range that holds the bulk of the distinct values.

    Copies count once, so a rare "yes" or a pixel that is mostly blank still shows its unit.
    """
    distinct = rising[np.r_[True, rising[1:] > rising[:-1]]]
    steps = max(int(_BULK * len(distinct)) - 1, 1)
    return float((distinct[steps:] - distinct[:-steps]).min())


def _has_narrow_groups(rising: Floats) -> bool:
    """Tell whether, at some r up to 1, most values have twice as many others within r as r to 2r.

    That begins at about 1.4 standard deviations of one group, however many others lie beside it.
    """
    rising = rising - rising[len(rising) // 2]
    extent = _range(rising)
    if math.sqrt(2) * rising.clip(-extent, extent).std() <= 1:
        return True  # the whole column is one such group
    radii = np.r_[0, 2.0 ** (np.arange(-8, 3) / 2)][:, None]  # half octaves from 1/16 to 2
    inside = rising.searchsorted(rising + radii, "right") - rising.searchsorted(rising - radii)
    others = inside[1:] - inside[0]  # copies are left out, or rounded values would be groups
    near, far = others[:-2], others[2:] - others[:-2]
    return bool((2 * (2 * far < near).sum(axis=1) > len(rising)).any())


def _are_components(columns: Floats, ranges: Floats) -> bool:
    """Tell whether ``columns``, one to a line, are centred and uncorrelated, and fall in spread."""
    spreads, error = _moments(columns, ranges)
    if error <= _ROUGHLY and (spreads[:-1] < _STEEPEST * spreads[1:]).all():
        return bool((spreads <= 2 * np.minimum.accumulate(spreads)).all())
    # A steep fall, or heavy tails: only the very rows of a fit can be told from unequal units.
    spreads, error = _moments(columns, np.maximum(columns.max(axis=1), -columns.min(axis=1)))
    return bool(error <= _EXACTLY and spreads.argmax() == 0)


def _moments(columns: Floats, bounds: Floats) -> tuple[Floats, float]:
    """Return each column's spread about 0, and how far they are from centred and uncorrelated.

    Values are clipped at ``bounds`` and rounded to integers, whose sums are the same in any order.
    """
    n = columns.shape[1]
    top = 2.0 ** ((52 - n.bit_length()) // 2)  # so that a float holds every sum of squares exactly
    steps = columns / bounds[:, None]
    steps.clip(-1, 1, out=steps)
    steps *= top
    np.rint(steps, out=steps)
    norms = np.sqrt(np.einsum("ij,ij->i", steps, steps))
    offsets = np.abs(steps.sum(axis=1)) / norms / math.sqrt(n)
    correlations = np.abs(np.einsum("ij,ij->i", steps[1:], steps[:-1])) / norms[1:] / norms[:-1]
    error = np.max([np.median(offsets), np.median(correlations)])
    return norms / top / math.sqrt(n) * bounds, float(error)
