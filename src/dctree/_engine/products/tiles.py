"""Euclidean distances between two blocks of points, filtered by a float32 matrix product.

|a - b|^2 = |a|^2 + |b|^2 - 2 a.b, less a bound on its rounding, is below the true distance.
Only pairs that this cannot rule out are measured, in float64 and in column order.
"""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Singles
from dctree._engine.index import Edges
from dctree._engine.sketch import ROUNDOFF, UNDERFLOW_MARGIN, sketch
from dctree._runtime.jit import helper, kernel, signed
from dctree._runtime.lanes import WIDTH, Lanes, bits, broadcast, load, lowest, maximum


class Block(NamedTuple):
    """Some points or queries. A pair from two components costs max(distance, both cores)."""

    coordinates: Floats
    point: Ints
    core: Floats
    component: Ints


class Lists(NamedTuple):
    """The cheapest points so far for each member of a block, by cost and then by rank."""

    cost: Floats  # (members, k) what is not filled yet holds a limit
    point: Ints  # -1 where not filled


class Tile(NamedTuple):
    """Lower bounds on the costs of pairs. Columns are padded to whole lanes."""

    rows: Block
    columns: Block
    products: Singles  # (rows, columns)
    row_terms: Singles  # (1, rows)
    column_terms: Singles  # (3, columns) its rows are _SQUARE, _CORE and _LIMIT
    unit: float  # turns a cost into these bounds' scale


_SQUARE, _CORE, _LIMIT = range(3)

# Whatever the order of its sums, float32 is off by less than this share of |a|^2 + |b|^2. It is
# derived in docs/exactness.md, under "The matrix product's filter".
_FIXED_MARGIN = 32 * ROUNDOFF
_MARGIN_PER_COLUMN = 2 * ROUNDOFF


def tile(rows: Block, columns: Block, scale: float) -> Tile:
    """Multiply two blocks, centred on the first so that offsets cost no precision."""
    sample = rows.coordinates[:: len(rows.point) // 16 + 1]
    origin, size = sample.mean(axis=0), len(columns.point)
    a = sketch(rows.coordinates, origin, scale)
    b = sketch(columns.coordinates, origin, scale, size + -size % WIDTH)
    half = (1 - _FIXED_MARGIN - len(origin) * _MARGIN_PER_COLUMN) / 2
    row_terms, squares = (np.einsum("ij,ij->i", it, it) * half - UNDERFLOW_MARGIN for it in (a, b))
    unit = scale * scale / 2
    terms = np.full((3, len(b)), -np.inf, np.float32)
    terms[_SQUARE] = squares
    with np.errstate(over="ignore"):
        terms[_CORE, :size] = columns.core * unit
    return Tile(rows, columns, a @ b.T, row_terms[None], terms, unit)


@kernel
def update_lists(
    tile: Tile, rank: Ints, row_lists: Lists, column_lists: Lists, mirrored: bool
) -> None:
    """Insert each column in the rows' lists and, if ``mirrored``, each row in the columns'.

    The lists are (members, k), and stay sorted by cost and then by ``rank`` (n,).
    """
    rows, columns, size = tile.rows, tile.columns, len(tile.columns.point)
    if mirrored:
        for column in range(size):
            tile.column_terms[_LIMIT, column] = _limit(tile, column_lists.cost[column, -1])
    for row in range(len(rows.point)):
        limit = _limit(tile, row_lists.cost[row, -1])
        for first in range(0, size, WIDTH):
            either = maximum(load(tile.column_terms, _LIMIT, first), limit)
            hits = bits(_least_costs(tile, row, first) <= either)
            while hits:
                column = first + signed(lowest(hits))
                hits &= hits - 1
                if column >= size or rows.component[row] == columns.component[column]:
                    continue
                cost = _cost(tile, row, column)
                _insert(row_lists, row, cost, columns.point[column], rank)
                limit = _limit(tile, row_lists.cost[row, -1])
                if mirrored:
                    _insert(column_lists, column, cost, rows.point[row], rank)
                    tile.column_terms[_LIMIT, column] = _limit(tile, column_lists.cost[column, -1])


@kernel
def bridge(tile: Tile, components: int, best: Edges) -> None:
    """Improve the cheapest edge from each component of the rows to each later component.

    Both blocks are sorted by component. ``best`` has ``components`` edges for each of the rows'.
    """
    rows, columns, size = tile.rows, tile.columns, len(tile.columns.point)
    limits, stale = tile.column_terms[_LIMIT], True
    for row in range(len(rows.point)):
        component = rows.component[row]
        edges = (component - rows.component[0]) * components
        if stale or component != rows.component[row - 1]:
            for column in range(size):
                other = columns.component[column]
                if other > component:
                    limits[column] = _limit(tile, best.weight[edges + other])
                else:
                    limits[column] = -1
        stale = False
        for first in range(0, size, WIDTH):
            hits = bits(_least_costs(tile, row, first) <= load(tile.column_terms, _LIMIT, first))
            while hits:
                column = first + signed(lowest(hits))
                hits &= hits - 1
                edge = edges + columns.component[column]
                if max(rows.core[row], columns.core[column]) >= best.weight[edge]:
                    continue
                cost = _cost(tile, row, column)
                if cost < best.weight[edge]:
                    best.a[edge], best.b[edge] = rows.point[row], columns.point[column]
                    best.weight[edge], stale = cost, True
                    for later in range(column, size):
                        if columns.component[later] != columns.component[column]:
                            break
                        limits[later] = _limit(tile, cost)


@helper
def _least_costs(tile: Tile, row: int, first: int) -> Lanes:
    squares = load(tile.column_terms, _SQUARE, first) + broadcast(tile.row_terms, 0, row)
    cores = maximum(load(tile.column_terms, _CORE, first), 0.0)
    return maximum(squares - load(tile.products, row, first), cores)


@helper
def _limit(tile: Tile, cost: float) -> np.float32:
    return np.float32(cost * tile.unit)


@helper
def _cost(tile: Tile, row: int, column: int) -> float:
    a, b, total = tile.rows.coordinates[row], tile.columns.coordinates[column], 0.0
    for axis in range(len(a)):
        total += (a[axis] - b[axis]) * (a[axis] - b[axis])
    return max(total, tile.rows.core[row], tile.columns.core[column])


@helper
def _insert(lists: Lists, member: int, cost: float, point: int, rank: Ints) -> None:
    costs, points = lists.cost[member], lists.point[member]
    for place in range(len(costs) - 1, -1, -1):
        tie = cost == costs[place] and points[place] >= 0 and rank[point] < rank[points[place]]
        if not (cost < costs[place] or tie):
            break
        if place + 1 < len(costs):
            costs[place + 1], points[place + 1] = costs[place], points[place]
        costs[place], points[place] = cost, point
