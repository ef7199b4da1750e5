"""Between the heights of the tree and the costs that searches compare, which ``alpha`` shifts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats
from dctree._engine.space import Space


class Costs(NamedTuple):
    core: Floats  # of each point: the largest reduced distance that alpha brings within its own
    real_core: Callable[[slice], Floats]  # of some points
    heights: Callable[[Floats], Floats]


def costs_of(space: Space, alpha: float, reduced: Floats) -> Costs:
    """Return the costs among points whose neighbours are these reduced distances away."""
    if alpha == 1:
        return Costs(reduced, lambda at: space.distance(reduced[at]), space.distance)
    # Floats that are not negative sort as their bits do, so set the bits from the top down.
    values, places = np.unique(real := space.distance(reduced), return_inverse=True)
    bits = np.zeros(len(values), np.int64)
    for bit in range(62, -1, -1):
        trial = bits | 1 << bit
        with np.errstate(all="ignore"):
            within = space.distance(trial.view(np.float64)) / alpha <= values
        bits = np.where(within, trial, bits)
    core = bits.view(np.float64)[places]
    return Costs(core, real.__getitem__, heights(space, alpha, core, real))


def heights(space: Space, alpha: float, core: Floats, real: Floats) -> Callable[[Floats], Floats]:
    """Return what turns max(``core``, reduced distance) into max(``real``, distance / alpha)."""
    if alpha == 1:
        return space.distance
    rising, cores = np.sort(core), np.sort(np.append(real, 0))
    return lambda costs: np.maximum(
        space.distance(costs) / alpha, cores[rising.searchsorted(costs, "right")]
    )
