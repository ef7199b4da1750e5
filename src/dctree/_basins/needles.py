"""Long, thin blobs. Few links cross one anywhere, so there a border must also show as a dip."""

import numpy as np

from dctree._arrays import Floats, Ints, Mask, totals
from dctree._basins.joins import parts
from dctree._engine.embedded import Coordinates, some
from dctree._engine.principal import principal_directions
from dctree._runtime.sorting import argsort, sort_keys
from dctree._runtime.workers import SERIAL

_THIN = 4.0  # a needle spreads this many times as far along its length as in any other direction
_DIP = 3.5  # standard errors, which chance seldom gives in any of the windows
_SAMPLE = 512  # points that the direction is fitted to

# Windows between two groups that lie at 0 and 1: a half, a quarter and an eighth wide.
_REACH, _MIDDLES = np.array([(1 / n, at / n) for n in (4, 8, 16) for at in range(2, n - 1)]).T


def without_needle_cuts(
    group: Ints, touching: Ints, basin: Ints, weight: Floats, coordinates: Coordinates
) -> Ints:
    """Return each basin's group, once those that are mere stretches of a needle are joined."""
    pairs, count = group[touching], int(group.max()) + 1
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    if not len(pairs):
        return group
    body = parts(count, pairs).astype(np.min_scalar_type(count))  # of groups that touch
    by_body = np.argsort(own := body[group].take(basin), kind="stable")
    points = np.bincount(own, minlength=count)
    bounds, stands = np.append(0, np.cumsum(points)), np.ones(len(pairs), bool)
    for one in np.unique(body[pairs]).tolist():
        members = by_body[bounds[one] : bounds[one + 1]]
        sample = coordinates[members[:: len(members) // _SAMPLE + 1]]
        if (axis := _axis(sample)) is not None:
            place = (some(coordinates, members)[:] - sample[0]) @ axis
            inside = body[pairs[:, 0]] == one
            stands[inside] = _stand(place, weight[members], group[basin[members]], pairs[inside])
    return np.unique(parts(count, pairs[~stands]), return_inverse=True)[1].astype(np.int32)[group]


def _axis(sample: Floats) -> Floats | None:
    """Return the direction of ``sample``, if it is a needle."""
    if sample.shape[1] == 1:
        return np.ones(1)
    centered = sample - sample.mean(axis=0)
    axes = principal_directions(centered)
    length, width = np.abs(centered @ axes.T).mean(axis=0)
    return axes[0] if length > _THIN * width else None


def _stand(place: Floats, weight: Floats, group: Ints, pairs: Ints) -> Mask:
    """Mark the ``pairs`` of groups that lie side by side, or end to end with a dip between."""
    size = totals(group, weight)
    mean = totals(group, place * weight) / np.where(size > 0, size, 1)
    spread = totals(group, np.abs(place - mean[group]) * weight)[pairs] / size[pairs]
    a, b = mean[pairs].T
    order = argsort(sort_keys(place), SERIAL)[0]
    rising, before = place.take(order), np.append(0, np.cumsum(weight.take(order)))

    def rows(middles: Floats | float) -> Floats:
        ends = (a[:, None] + np.outer(b - a, middles + reach) for reach in (-_REACH, _REACH))
        return np.asarray(np.abs(np.subtract(*(before[rising.searchsorted(it)] for it in ends))))

    hill, valley = np.minimum(rows(0.0), rows(1.0)), rows(_MIDDLES)
    errors = (np.sqrt(2 * hill) - np.sqrt(2 * valley)).max(axis=1)  # a count's root is off by 1/2
    is_deep = 2 * valley[:, 0] <= hill[:, 0]  # which is all that a few rows can show
    return np.asarray((np.abs(b - a) < spread.sum(axis=1)) | (errors > _DIP) | is_deep)
