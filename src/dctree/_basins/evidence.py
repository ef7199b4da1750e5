"""Which borders are more than chance, and which regions between them are the groups.

A *level* here is the logarithm of a length, and *evidence* that of a ratio of densities.
"""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Mask
from dctree._basins.joins import spread
from dctree._basins.merges import FEW_DIMENSIONS, Merges
from dctree._basins.points import dimension_of
from dctree._runtime.jit import linear


class Fitted(NamedTuple):
    """``benchmarks/fit.py`` fits these, and shows what moving each does."""

    denser: float = 0.41  # the say of the denser side in how deep a valley is
    narrow: float = 0.14  # of a border's being narrower than those within its sides
    sparse: float = 0.61  # of its having fewer links than a flat cut, per log of the dimension
    search: float = 0.44  # the price of being the best of many, per log of their number
    alone: float = 0.68  # the evidence that some border needs, or the table is one group
    plain: float = 1.3  # the evidence of a border that always stands, whatever lies far away
    power: tuple[float, float] = 0.08, 0.37  # of the density as lambda, in few dimensions and many


FITTED = Fitted()

_WIDEST = 8.0  # a flat cut counts as at most this times a group's width, or any long one would part
_CLEAR = 2.5  # evidence beyond this, either way, tells no more about where to cut
_CRUMB = 1 / 50  # of the rows
_LARGEST_LOG = 300.0


class Groups(NamedTuple):
    """What the merges show."""

    group: Ints  # of each basin, from 0
    joins: Ints  # those of the merges, with the best places to cut last
    touching: Ints  # the joins that links cross, or whose gap is not plainly more than chance


def find_groups(merges: Merges, smallest: int) -> Groups:
    """Test every border, and choose among the regions that real ones part by excess of mass."""
    regions, count, many = merges.regions, len(merges.joins) + 1, merges.dimension > FEW_DIMENSIONS
    rows, weight = (np.minimum(*it[merges.sides.T]) for it in (regions.rows, regions.weight))
    dimension = dimension_of(regions.growth[count:] / regions.points[count:])
    inside = np.log(regions.weight / regions.flux) / 2
    border = np.log(merges.length) + _neck(merges, dimension) / dimension
    # The denser side's say is capped, or background beside a group would pass for another.
    one, two = inside[merges.sides.T]
    hill = np.maximum(one, two) - FITTED.denser * np.minimum(np.abs(one - two), np.log(2))
    # A log density is off by about 1 / sqrt(rows), and a small group is the best of many tries.
    chance = 1 / np.sqrt(weight) + FITTED.search * np.log(regions.weight[-1] / weight)
    evidence = np.where(rows < smallest, -np.inf, dimension * (border - hill) - chance)

    power = FITTED.power[many]
    scale = np.exp(2 * power * (inside[-1] - inside[count:]))
    levels = _Levels(inside, border, power * dimension, scale, regions.weight)
    chosen, fork = np.full((2, len(inside)), -1, np.int32)
    best = np.where(evidence > FITTED.plain, np.inf, 0.0)
    _choose(merges.sides, evidence > 0, levels, fork, best, chosen)
    # Evenly spaced rows leave less to chance than random ones.
    randomness = (regions.scatter[-1] + merges.listed) / (regions.growth[-1] + merges.listed)
    if (
        evidence.max(where=chosen[count:] < 0, initial=-np.inf)
        < FITTED.alone * min(randomness, 1) ** 2
    ):
        chosen[:] = 0
    group = np.unique(spread(chosen[:count], merges.joins), return_inverse=True)[1]
    # Best is a default border, and worst one that parts a crumb from rows that it touches.
    a, b = group[merges.joins.T]
    is_crumb = (merges.links > merges.listed) & (rows < _CRUMB * regions.rows[-1])
    merit = (
        np.log(rows) + np.clip(evidence, -_CLEAR, _CLEAR) + _CLEAR * np.where(is_crumb, -1, a != b)
    )
    touching = merges.joins[(merges.links > 0) | (evidence <= FITTED.plain)]
    return Groups(group.astype(np.int32), merges.joins[np.argsort(merit, kind="stable")], touching)


def _neck(merges: Merges, dimension: Floats) -> Floats:
    """Return the evidence in how few links cross each border.

    Densities hardly vary in many dimensions, so that there the links have to tell.
    """
    listed, sides = merges.listed, merges.sides.T
    # One point's worth of links more or less is luck, so each count has that many added.
    links, width = merges.links + listed, np.minimum(*merges.regions.width[sides]) + listed
    lists = np.minimum(*merges.regions.points[sides]) / listed
    surface = np.minimum(lists, lists ** (1 - 1 / np.maximum(dimension, 2)))
    flat = np.minimum(listed**2 * surface + listed, _WIDEST * width)
    by_width, by_size = np.log(width / links), np.log(dimension / 2) * np.log(flat / links)
    return np.asarray(FITTED.narrow * by_width + FITTED.sparse * by_size)


class _Levels(NamedTuple):
    inside: Floats  # of each region
    border: Floats  # of each merge
    power: Floats  # of each merge: lambda is length**-power, relative to that inside its region
    scale: Floats  # of each merge: lambda inside its region, relative to that of the table
    rows: Floats  # of each region


@linear
def _choose(
    sides: Ints, real: Mask, levels: _Levels, fork: Ints, best: Floats, chosen: Ints
) -> None:
    """Give each region the highest one around it that has more excess of mass than its parts.

    A region is born at a real border. It ends at its ``fork``, the highest real border within it,
    or else at its own level. ``best`` is the greatest total below each fork.
    """
    count = len(sides) + 1
    for merge in range(len(sides)):
        a, b, both = sides[merge, 0], sides[merge, 1], count + merge
        if not real[merge] and min(fork[a], fork[b]) < 0:
            fork[both] = max(fork[a], fork[b])
            continue
        fork[both], power, own = merge, levels.power[merge], levels.inside[both]
        birth = np.exp(min(power * (own - levels.border[merge]), _LARGEST_LOG))
        for side in a, b:
            inner = fork[side]
            level = levels.inside[side] if inner < 0 else levels.border[inner]
            end = np.exp(min(power * (own - level), _LARGEST_LOG))
            mass = levels.rows[side] * levels.scale[merge] * max(end - birth, 0.0)
            if inner < 0 or mass > best[inner]:
                chosen[side] = side
            best[merge] += mass if chosen[side] >= 0 else best[inner]
    for merge in range(len(sides) - 1, -1, -1):
        if chosen[count + merge] >= 0:
            chosen[sides[merge, 0]] = chosen[sides[merge, 1]] = chosen[count + merge]
