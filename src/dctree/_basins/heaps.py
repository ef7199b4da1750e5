"""What the weight of a point, or its number of copies, says of the density around it."""

import numpy as np

from dctree._arrays import Floats, Ints

FEW_POINTS = 48  # four lists of neighbours, too few to tell the weights of an area from chance
_EQUAL = 1 + 1e-5  # lengths this close are no coincidence
_SAMPLE = 4096


def telling(rows: Floats, length: Floats, neighbor: Ints) -> Floats:
    """Return the weight that each point has in the density, given how many ``rows`` it stands for.

    On a lattice that is its count. Elsewhere one point's weight is mostly chance, as in a survey or
    a resample, so it takes the mean of its list, as far as such means differ by more than chance.
    """
    if (rows == 1).all() or len(rows) <= FEW_POINTS or _is_lattice(length):
        return rows
    own = np.log(rows)
    around = sum((own.take(it) for it in neighbor), np.zeros(len(own))) / len(neighbor)
    # Only a weight that its neighbours' weights foretell is part of a trend.
    own, around = own - own.mean(), around - around.mean()
    slope = (own * around).sum() / ((around * around).sum() or 1)
    if slope < 0.5:
        return np.ones(len(rows))
    return np.asarray(np.exp(min(slope, 1) * (own + len(neighbor) * around) / (len(neighbor) + 1)))


def _is_lattice(length: Floats) -> bool:
    """Tell whether most points have two neighbours at one distance."""
    some = length[:, :: length.shape[1] // _SAMPLE + 1]
    return bool((some[1:] <= some[:-1] * _EQUAL).any(axis=0).mean() > 0.5)
