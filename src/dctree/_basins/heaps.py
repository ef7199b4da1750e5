"""What the weight of a point, or its number of copies, says of the density around it."""

import numpy as np

from dctree._arrays import Floats, Ints

FEW_POINTS = 48  # four lists of neighbours, too few to tell the weights of an area from chance
_EQUAL = 1 + 1e-5  # lengths this close are no coincidence
_SAMPLE = 4096


def telling(rows: Floats, length: Floats, neighbor: Ints) -> Floats:
    """Return the weight that each point has in the density, given how many ``rows`` it stands for.

    Weights that do not follow those of their neighbours are chance, as in a survey or a resample,
    and count for nothing. Others count as they are on a lattice, and elsewhere by each list's mean.
    """
    if (rows == 1).all() or len(rows) <= FEW_POINTS:
        return rows
    own = np.log(rows)
    around = sum((own.take(it) for it in neighbor), np.zeros(len(own))) / len(neighbor)
    # Only a weight that its neighbours' weights foretell is part of a trend.
    own, around = own - own.mean(), around - around.mean()
    slope = (own * around).sum() / ((around * around).sum() or 1)
    if slope < 0.5:
        return np.ones(len(rows))
    if _is_lattice(length):
        return rows
    return np.asarray(np.exp(min(slope, 1) * (own + len(neighbor) * around) / (len(neighbor) + 1)))


def _is_lattice(length: Floats) -> bool:
    """Tell whether most points have two neighbours at one distance."""
    some = length[:, :: length.shape[1] // _SAMPLE + 1]
    return bool((some[1:] <= some[:-1] * _EQUAL).any(axis=0).mean() > 0.5)
