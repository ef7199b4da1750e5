"""The pairs of two cells that may be wanted, by their sketches.

A pair is *wanted* if neither its distance nor a point's floor is above a point's limit, or above
the limit of the whole tile. Three tests rule out the others, each dearer than the one before: how
far apart they lie along the line between the centres, the first columns, and all columns.
The margins are derived in docs/exactness.md, under "The filter for all pairs".
"""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Longs, Singles
from dctree._engine.index import Edges
from dctree._engine.pairs.cells import LARGEST, Cells
from dctree._engine.pairs.frame import CLIPPED_SLACK, RADIUS, SLAB, Sketch
from dctree._engine.sketch import ROUNDOFF
from dctree._runtime import lanes
from dctree._runtime.jit import helper, kernel, signed, unsigned, unsigned32
from dctree._runtime.lanes import (
    WIDTH,
    Lanes,
    bits,
    broadcast,
    dot,
    largest,
    load,
    lowest,
    maximum,
    single,
    splat,
    store,
    total,
    where,
)

_UNROLLED = 4  # points that meet a panel together
_ENOUGH = 2**13  # pairs, after which the caller may lower the limits
_FIXED_MARGIN = 32 * ROUNDOFF
_MARGIN_PER_COLUMN = ROUNDOFF
_WHOLE_MARGIN = 1.1  # times the root of the columns, for rounding two rows to whole numbers

# What a tile notes of each member of its cells, in the sketch's scale.
_ALONG, _FLOOR, _LIMIT = range(3)
_Notes = tuple[Lanes, Lanes, Lanes]  # of one point, or of one in each lane


class Side(NamedTuple):
    """Some points, with a floor and a limit for each as reduced distances."""

    sketch: Sketch
    cells: Cells
    floor: Floats
    limit: Floats


class Tiles(NamedTuple):
    """One cell of a side, and the cells of another that it is to meet."""

    cell: int
    others: Longs
    limit: Floats  # of each tile
    is_mirrored: bool  # both sides are the same, so a cell meets itself in one direction
    centers: Singles
    scale: float


class Scratch(NamedTuple):
    """A task's working memory."""

    whole: Ints  # of the cell's sketch in *panels*, which have a member in each lane
    squares: Ints
    line: Ints  # (1, SLAB / 2)
    own: Singles  # (3, LARGEST) see _ALONG
    other: Singles
    near: Ints  # the places in the other cell that a panel is to meet
    most: Singles  # (LARGEST, WIDTH) for each of those, the largest sum that may be wanted
    found: Edges  # with a lower bound on each reduced distance


def new_scratch(sketch: Sketch, lanes_most: int) -> Scratch:
    """Return room for a cell of up to ``lanes_most`` members."""
    panels, room = lanes_most // WIDTH + 1, lanes_most * LARGEST + _ENOUGH
    return Scratch(
        lanes.buffer(panels * sketch.whole.shape[1], np.int32),
        lanes.buffer(panels * sketch.squares.shape[1], np.int32),
        np.empty((1, SLAB // 2), np.int32),
        np.zeros((3, LARGEST), np.float32),
        np.zeros((3, LARGEST), np.float32),
        np.empty(LARGEST + _UNROLLED, np.int32),
        lanes.buffer(LARGEST + _UNROLLED, np.float32),
        Edges(np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)),
    )


@kernel
def search(own: Side, other: Side, tiles: Tiles, scratch: Scratch, done: int) -> tuple[int, int]:
    """Go on from tile number ``done``. Return the tiles that are done and the pairs in ``found``.

    A pair lowers its tile's limit to what would be just enough for it, with both points' limits.
    """
    found, members = 0, own.cells.member[_places(own.cells, tiles.cell)]
    if not done:
        _pack(own.sketch.whole, members, scratch.whole)
        _pack(own.sketch.squares, members, scratch.squares)
    while done < len(tiles.others) and found < _ENOUGH:
        cell = tiles.others[done]
        points, home = other.cells.member[_places(other.cells, cell)], other.cells.home[cell]
        _draw_line(tiles.centers[own.cells.home[tiles.cell]], tiles.centers[home], scratch.line)
        _note(own, members, tiles.scale, scratch.line, scratch.own)
        _note(other, points, tiles.scale, scratch.line, scratch.other)
        for first in range(0, len(members), WIDTH):
            stop = len(points)
            if tiles.is_mirrored and cell == tiles.cell:
                stop = min(first + WIDTH, stop)
            limit = _sketched(tiles.limit[done], tiles.scale)
            near = _list_near(scratch, first, stop, limit, own.sketch)
            for at in range(0, near, _UNROLLED):
                hits = _hits(other.sketch, points, scratch, first // WIDTH, at)
                while hits:
                    row, lane = divmod(signed(lowest(hits)), WIDTH)
                    hits &= hits - 1
                    a, b = first + lane, scratch.near[at + row]
                    is_repeat = tiles.is_mirrored and cell == tiles.cell and b >= a
                    if a < len(members) and not is_repeat:
                        a, b = members[a], points[b]
                        found += _measure(own, other, a, b, tiles, done, scratch.found, found)
        done += 1
    return done, found


@helper
def _places(cells: Cells, cell: int) -> slice:
    return slice(cells.bounds[cell], cells.bounds[cell + 1])


@helper
def _pack(rows: Ints, members: Ints, panels: Ints) -> None:
    """Put a member's row in each lane. The last one fills its panel."""
    for place in range(len(members) + -len(members) % WIDTH):
        row, first = unsigned32(members[min(place, len(members) - 1)]), place // WIDTH
        for column in range(rows.shape[1]):
            panels[unsigned(first * rows.shape[1] + column), place % WIDTH] = rows[row, column]


@helper
def _margin(sketch: Sketch) -> float:
    """Return the share by which the root of a sum of squares may be off."""
    return float(_FIXED_MARGIN + _MARGIN_PER_COLUMN * sketch.rows.shape[1])


@helper
def _sketched(reduced: float, scale: float) -> np.float32:
    return np.sqrt(np.float32(reduced * (scale * scale)))  # type: ignore[no-any-return]


@helper
def _draw_line(start: Singles, end: Singles, line: Ints) -> None:
    """Put the direction from ``start`` to ``end`` in ``line``, as a whole row of up to RADIUS."""
    square = 0.0
    for column in range(SLAB):
        square += (np.float64(end[column]) - start[column]) ** 2
    factor = RADIUS / np.sqrt(square) if square else 0.0
    for column in range(0, SLAB, 2):
        low = int((np.float64(end[column]) - start[column]) * factor)
        high = int((np.float64(end[column + 1]) - start[column + 1]) * factor)
        line[0, column // 2] = low & 0xFFFF | high << 16


@helper
def _note(side: Side, points: Ints, scale: float, line: Ints, notes: Singles) -> None:
    for place in range(len(points)):
        point, along = unsigned32(points[place]), splat(np.int32(0))
        for column in range(0, SLAB // 2, WIDTH):
            along = along + dot(load(side.sketch.whole, point, column), load(line, 0, column))
        notes[_ALONG, place] = total(single(along)) * np.float32(1 / RADIUS)
        notes[_FLOOR, place] = _sketched(side.floor[point], scale)
        notes[_LIMIT, place] = _sketched(side.limit[point], scale)
    for place in range(len(points), len(points) + -len(points) % WIDTH):
        for note in range(len(notes)):
            notes[note, place] = notes[note, place - 1]


@helper
def _list_near(scratch: Scratch, first: int, stop: int, limit: np.float32, sketch: Sketch) -> int:
    """List those of the other cell's places, up to ``stop``, that a panel's lanes may want."""
    margins = 1 + 3 * _margin(sketch), _WHOLE_MARGIN * np.sqrt(sketch.rows.shape[1])
    along, floor, limits = _notes_from(scratch.own, first)
    panel = along, floor, maximum(limits, limit)
    keenest = largest(along), -largest(0.0 - floor), max(largest(limits), limit)
    size = 0
    for start in range(0, stop, WIDTH):
        _, is_open = _reach(keenest, _notes_from(scratch.other, start), margins)
        places = bits(is_open) & (1 << min(stop - start, WIDTH)) - 1
        while places:
            place, notes = start + signed(lowest(places)), scratch.other
            places &= places - 1
            one = notes[_ALONG, place], notes[_FLOOR, place], notes[_LIMIT, place]
            reach, is_open = _reach(panel, one, margins)
            store(scratch.most, size, 0, where(is_open, _add(0.0, reach), -1.0))
            scratch.near[unsigned(size)] = place
            size += bits(is_open) != 0
    for spare in range(size, size + _UNROLLED):
        store(scratch.most, spare, 0, splat(np.float32(-1)))
        scratch.near[spare] = 0
    return size


@helper
def _notes_from(notes: Singles, place: int) -> _Notes:
    return (load(notes, _ALONG, place), load(notes, _FLOOR, place), load(notes, _LIMIT, place))


@helper
def _reach(own: _Notes, other: _Notes, margins: tuple[float, float]) -> tuple[Lanes, Lanes]:
    """Return how far apart two whole rows may be, and whether the line and the floors allow it."""
    limit = maximum(own[_LIMIT], other[_LIMIT])
    reach = limit * margins[0] + margins[1]
    is_low = maximum(own[_FLOOR], other[_FLOOR]) <= limit
    return reach, is_low & (other[_ALONG] - own[_ALONG] <= reach)


@helper
def _hits(other: Sketch, points: Ints, scratch: Scratch, panel: int, at: int) -> int:
    """Take in slabs while any pair of a panel and four listed points is left. Mark those."""
    near, most, rows, slabs = scratch.near, scratch.most, other.whole, other.squares.shape[1]
    w, x, y, z = points[near[at]], points[near[at + 1]], points[near[at + 2]], points[near[at + 3]]
    a = b = c = d = splat(np.int32(0))
    hits = 0
    for slab in range(slabs):
        for step in range(SLAB // 2):
            column = slab * (SLAB // 2) + step
            own = load(scratch.whole, panel * rows.shape[1] + column, 0)
            a = a + dot(own, broadcast(rows, w, column))
            b = b + dot(own, broadcast(rows, x, column))
            c = c + dot(own, broadcast(rows, y, column))
            d = d + dot(own, broadcast(rows, z, column))
        own = load(scratch.squares, panel * slabs + slab, 0)
        hits = _within(own + broadcast(other.squares, w, slab), a, most, at, 0)
        hits |= _within(own + broadcast(other.squares, x, slab), b, most, at, 1)
        hits |= _within(own + broadcast(other.squares, y, slab), c, most, at, 2)
        hits |= _within(own + broadcast(other.squares, z, slab), d, most, at, 3)
        if not hits:
            break
    return hits


@helper
def _within(squares: Lanes, products: Lanes, most: Singles, at: int, row: int) -> int:
    marked: int = bits(single(squares - products - products) <= load(most, at + row, 0))
    return marked << row * WIDTH


@helper
def _measure(
    own: Side, other: Side, a: int, b: int, tiles: Tiles, tile: int, found: Edges, size: int
) -> bool:
    """Put a pair after the ``size`` found ones, if it may be wanted."""
    left, right = own.sketch.rows, other.sketch.rows
    low = high = splat(np.float32(0))
    for column in range(0, left.shape[1], 2 * WIDTH):
        low = _add(low, load(left, a, column) - load(right, b, column))
        high = _add(high, load(left, a, column + WIDTH) - load(right, b, column + WIDTH))
    root, limit = np.sqrt(np.float64(total(low + high))), max(own.limit[a], other.limit[b])
    slack = own.sketch.slack[a] + other.sketch.slack[b]
    error = root * _margin(own.sketch) + slack
    least = (max(root - error, 0.0) / tiles.scale) ** 2
    if least > max(limit, tiles.limit[tile]):
        return False
    found.a[size], found.b[size], found.weight[size] = a, b, least
    enough = max(((root + error) / tiles.scale) ** 2, own.floor[a], other.floor[b], limit)
    if slack < CLIPPED_SLACK:
        tiles.limit[tile] = min(tiles.limit[tile], enough)
    return True


@helper
def _add(sums: Lanes, difference: Lanes) -> Lanes:
    return sums + difference * difference
