"""The order in which basins merge, and the border and the sides of each merge."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Ints, Longs, totals
from dctree._basins.borders import Borders, gathered, spacing
from dctree._basins.points import Points, in_unit
from dctree._runtime.jit import helper, linear
from dctree._runtime.sorting import argsort, sort_keys
from dctree._runtime.union_find import roots
from dctree._runtime.workers import SERIAL, Workers

FEW_DIMENSIONS = 2.8  # up to here the density varies enough to order the merges by itself
_EAGER = 0.3  # the share of the regions that merge in one round; less changes little


class Regions(NamedTuple):
    """Sums over the points of each region: first the basins, and then one for each merge."""

    points: Floats
    rows: Floats
    weight: Floats
    flux: Floats  # weight / spacing**2
    growth: Floats
    scatter: Floats
    width: Floats  # the links across the borders within it


class Merges(NamedTuple):
    """A binary tree over the basins, in the order of merging."""

    joins: Ints  # (merges, 2) two basins that touch across the border
    sides: Ints  # (merges, 2) regions
    links: Floats  # across the border
    length: Floats  # of a typical one; with none, the height at which the tree joins the sides
    regions: Regions
    listed: int  # the links of each point
    dimension: float


class _Forest(NamedTuple):
    """Disjoint sets of basins that remember when they were joined, as no path is shortened."""

    above: Ints  # -1 at a root
    when: Ints  # the merge that put a basin below another
    size: Ints
    region: Ints  # of each root
    joins: Ints
    sides: Ints
    taken: Ints  # each merge's place among the pairs that were offered


class Chain(NamedTuple):
    """The tree's own order, for the parts that no link joins."""

    point: Ints  # in each slot
    gaps: Floats  # the heights between slots
    unit: float


def merge(points: Points, basin: Ints, borders: Borders, chain: Chain, workers: Workers) -> Merges:
    """Merge all basins."""
    count, listed = int(basin.max()) + 1, len(points.length)
    regions = Regions(*np.zeros((7, 2 * count - 1)))

    def sum_basins() -> None:
        values = (
            None,
            points.rows,
            points.weight,
            points.weight / spacing(points) ** 2,
            points.growth,
            points.scatter,
        )
        places = basin.astype(np.intp)
        for column, value in zip(regions, values, strict=False):
            column[:count] = totals(places, value)
        # A basin has no border within it. One that is many lists across, as the smooth counts of a
        # lattice give, is as wide as a flat cut.
        across = regions.points[:count] ** (1 - 1 / min(points.dimension, 2))
        regions.width[:count] = listed * np.maximum(across - listed, 0)

    def join() -> tuple[_Forest, Floats]:
        forest, is_lone = _forest(count), count == len(basin)
        if points.dimension > FEW_DIMENSIONS or is_lone:
            done = _join_by_flux(forest, borders, totals(basin, points.weight), is_lone)
            return forest, _join_parts(forest, done, basin, chain)
        # Single linkage, as in the tree itself. Among lone points it would only peel them off.
        order = argsort(sort_keys(shortest := borders.strongest**-0.5), SERIAL)[0]
        done = _join(forest, borders.a.take(order), borders.b.take(order), 0)
        heights = _join_parts(forest, done, basin, chain)
        heights[:done] = shortest[order[forest.taken[:done]]]
        if (heights[1:] >= heights[:-1]).all():
            return forest, heights
        # A gap that no link crosses may be narrow, as chance leaves many in a long line.
        order = argsort(sort_keys(heights), SERIAL)[0]
        a, b = forest.joins[order].T.copy()
        _join(forest := _forest(count), a, b, 0)
        return forest, heights[order]

    forest, length = workers.both(join, sum_basins)[0]
    links, weight, flux = np.zeros((3, count - 1))
    _sum_up(forest, borders, links, weight, flux, regions)
    length[links > 0] = np.sqrt(weight[links > 0] / flux[links > 0])
    return Merges(forest.joins, forest.sides, links, length, regions, listed, points.dimension)


def _join_parts(forest: _Forest, done: int, basin: Ints, chain: Chain) -> Floats:
    """Join what no link does as the tree joins it. Return each merge's height there, or 0."""
    heights = np.zeros(len(forest.joins))
    if done < len(heights):
        part = roots(forest.above).take(by_slot := basin.take(chain.point))
        apart = np.flatnonzero(part[1:] != part[:-1])
        apart = apart[np.argsort(chain.gaps[apart], kind="stable")]
        _join(forest, by_slot[apart], by_slot[apart + 1], done)
        heights[done:] = in_unit(chain.gaps[apart[forest.taken[done:]]], chain.unit)
    return heights


def _join_by_flux(forest: _Forest, borders: Borders, rows: Floats, evenly: bool) -> int:
    """Merge in rounds: those regions first that have the most flux into a larger one, per row.

    With ``evenly`` it is per pair of rows, or the first region of lone points would take all.
    """
    between, done = borders, 0  # and ``ends`` has two basins that touch across each of them
    ends = np.column_stack([borders.a, borders.b])
    while True:
        root = roots(forest.above)
        between = between._replace(a=root.take(between.a), b=root.take(between.b))
        if not len(apart := np.flatnonzero(between.a != between.b)):
            return done
        flux, (between, pair) = between.strongest[apart], gathered(between.take(apart))
        ends = ends.take(apart[_greatest(pair, flux)], axis=0)
        size = totals(root, rows)
        a, b = size.take(between.a), size.take(between.b)
        pull = between.flux / (a * b if evenly else np.minimum(a, b))
        best = _greatest(np.where(a <= b, between.a, between.b), pull)
        best = best[argsort(sort_keys(-pull[best]), SERIAL)[0]]
        chosen = ends[best[: max(int(_EAGER * (len(rows) - done)), 1)]]
        done = _join(forest, chosen[:, 0].copy(), chosen[:, 1].copy(), done)


def _greatest(group: Indices, values: Floats) -> Longs:
    """Return for each group that occurs the first place of its greatest value."""
    np.maximum.at(most := np.zeros(group.max() + 1), group, values)
    tops = np.flatnonzero(values == most.take(group))[::-1]
    first = np.full(len(most), -1)
    first[group.take(tops)] = tops
    return first[first >= 0]


def _forest(count: int) -> _Forest:
    own, (joins, sides) = np.arange(count, dtype=np.int32), np.empty((2, count - 1, 2), np.int32)
    never = np.full(count, count, np.int32)
    return _Forest(
        np.full_like(own, -1), never, np.ones_like(own), own, joins, sides, own[1:].copy()
    )


@linear
def _join(forest: _Forest, a: Ints, b: Ints, done: int) -> int:
    """Kruskal's algorithm: join the pairs that are still apart, and count the merges so far."""
    for pair in range(len(a)):
        small, large = _root(forest, a[pair]), _root(forest, b[pair])
        if small != large:
            if forest.size[small] > forest.size[large]:
                small, large = large, small
            forest.joins[done, 0], forest.joins[done, 1] = a[pair], b[pair]
            forest.taken[done] = pair
            forest.sides[done, 0], forest.sides[done, 1] = (
                forest.region[small],
                forest.region[large],
            )
            forest.above[small], forest.when[small] = large, done
            forest.size[large] += forest.size[small]
            forest.region[large] = len(forest.above) + done
            done += 1
    return done


@helper
def _root(forest: _Forest, basin: int) -> int:
    while forest.above[basin] >= 0:
        basin = forest.above[basin]
    return basin


@linear
def _sum_up(
    forest: _Forest, borders: Borders, links: Floats, weight: Floats, flux: Floats, regions: Regions
) -> None:
    """Add each border to the merge that closes it, and each merge's sides to its region."""
    for pair in range(len(borders.a)):
        a, b, closing = borders.a[pair], borders.b[pair], 0
        while a != b:
            if forest.when[a] > forest.when[b]:
                a, b = b, a
            a, closing = forest.above[a], forest.when[a]
        links[closing] += borders.links[pair]
        weight[closing] += borders.weight[pair]
        flux[closing] += borders.weighted_flux[pair]
    for done in range(len(links)):
        a, b, both = forest.sides[done, 0], forest.sides[done, 1], len(forest.above) + done
        for column in regions[:-1]:
            column[both] = column[a] + column[b]
        inside = regions.width[a] * regions.points[a] + regions.width[b] * regions.points[b]
        regions.width[both] = max(links[done], inside / regions.points[both])
