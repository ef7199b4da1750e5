"""Builds a k-d tree: tight boxes, split near the middle of their longest side, level by level."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints
from dctree._engine.embedded import Coordinates
from dctree._runtime.jit import helper, kernel, signed, unsigned
from dctree._runtime.lanes import WIDTH, load, maximum, minimum, store
from dctree._runtime.workers import Workers

LEAF = 16
_SNAPPED = 2**11  # in larger nodes, one packet that straddles the border hardly counts
_CHUNK = 2**16  # coordinates per task

# The columns of a node. Its children are CHILD and CHILD + 1; a leaf has a CHILD of 0.
START, STOP, CHILD, AXIS = range(4)


class KDTree(NamedTuple):
    """Points in tree order, so that each node holds a range of them. Parents precede children."""

    points: Floats  # (n, p)
    order: Ints  # (n,) where each point was in the input
    nodes: Ints  # (nodes, 4)
    boxes: Floats  # (nodes, 2 p) the low corner, then the high one
    depth: int

    @property
    def extent(self) -> float:
        """The longest side of the root's box."""
        return float(np.diff(self.boxes[0].reshape(2, -1), axis=0).max())


def build_tree(given: Coordinates, workers: Workers) -> KDTree:
    """Return the tree of a copy of some points."""
    n, p = given.shape
    padded = np.empty(n * p + WIDTH)  # the last row is read a whole vector at a time too
    points, padded[n * p :] = padded[: n * p].reshape(n, p), 0.0
    workers.chunks(lambda at: np.copyto(points[at], given[at]), n, _CHUNK // p)
    order, misplaced = np.arange(n, dtype=np.int32), np.empty(n, np.int32)
    levels: list[KDTree] = []
    nodes, total = np.array([[0, n, 0, 0]], np.int32), 1
    while len(nodes):
        levels.append(KDTree(points, order, nodes, np.empty((len(nodes), 2 * p)), len(levels)))
        _split_level(levels[-1], misplaced, workers)
        inner = np.flatnonzero(nodes[:, CHILD])
        below = np.zeros((2 * len(inner), 4), np.int32)
        below[0::2, START], below[1::2, STOP] = nodes[inner, START], nodes[inner, STOP]
        below[0::2, STOP] = below[1::2, START] = nodes[inner, CHILD]
        nodes[inner, CHILD] = np.arange(total, total + len(below), 2)
        nodes, total = below, total + len(below)
    nodes = np.concatenate([level.nodes for level in levels])
    boxes = np.concatenate([level.boxes for level in levels])
    return KDTree(points, order, nodes, boxes, len(levels))


def _split_level(level: KDTree, misplaced: Ints, workers: Workers) -> None:
    def split(chunk: slice) -> None:
        corners = np.empty((2, level.points.shape[1] + WIDTH))
        _split(level, chunk.start, chunk.stop, misplaced, corners)

    upto = np.cumsum(level.nodes[:, STOP] - level.nodes[:, START])
    tasks = min(int(upto[-1]) * level.points.shape[1] // _CHUNK + 1, 4 * workers.threads)
    ends = {
        0,
        *(upto.searchsorted(np.arange(1, tasks) * (upto[-1] / tasks)) + 1).tolist(),
        len(upto),
    }
    workers.each(split, [slice(*it) for it in pairwise(sorted(ends))])


@kernel
def _split(level: KDTree, first: int, last: int, misplaced: Ints, corners: Floats) -> None:
    """Box the nodes from ``first`` to ``last``, and partition the points of each in two.

    CHILD gets the start of the second half. ``misplaced`` (n,) and ``corners`` (2, p + WIDTH) are
    scratch. Nodes hold disjoint ranges of points, so threads share ``misplaced``.
    """
    points, nodes, boxes = level.points, level.nodes, level.boxes
    p = points.shape[1]
    for node in range(first, last):
        start, stop = nodes[node, START], nodes[node, STOP]
        # A vector covers several short rows. The last one overlaps the one before.
        rows = min(max(WIDTH // p, 1), stop - start)
        for column in range(0, p, WIDTH):
            low = high = load(points, stop - rows, column)
            for point in range(start, stop - rows, rows):
                row = load(points, point, column)
                low, high = minimum(low, row), maximum(high, row)
            store(corners, 0, column, low)
            store(corners, 1, column, high)
        axis = 0
        for column in range(p):
            for lane in range(column + p, rows * p, p):
                corners[0, column] = min(corners[0, column], corners[0, lane])
                corners[1, column] = max(corners[1, column], corners[1, lane])
            boxes[node, column], boxes[node, p + column] = corners[0, column], corners[1, column]
            if corners[1, column] - corners[0, column] > corners[1, axis] - corners[0, axis]:
                axis = column
        if stop - start <= LEAF:
            continue
        nodes[node, AXIS] = axis
        middle = (corners[0, axis] + corners[1, axis]) / 2
        if middle == corners[0, axis]:
            middle = corners[1, axis]
        # List the low points from the front and the high ones from the back, with no branch.
        front, back = unsigned(start), unsigned(stop - 1)
        for point in range(unsigned(start), unsigned(stop)):
            misplaced[front] = misplaced[back] = point
            is_low = points[point, unsigned(axis)] < middle
            front += unsigned(is_low)
            back -= unsigned(not is_low)
        border = signed(front)
        for pair in range(min(border - start, stop - border)):
            a, b = unsigned(misplaced[border - 1 - pair]), unsigned(misplaced[stop - 1 - pair])
            if a < b:
                break
            _swap(level, a, b)
        if border == start:  # all are equal
            border = (start + stop) // 2
        elif stop - start <= _SNAPPED:
            slack = (corners[1, axis] - corners[0, axis]) / 6
            border = _snapped(level, node, border, middle, slack)
        nodes[node, CHILD] = border


@helper
def _snapped(level: KDTree, node: int, border: int, middle: float, slack: float) -> int:
    """Move a border to the nearest multiple of WIDTH, so that a packet of queries is one leaf.

    It stays where that would take it over ``slack`` from the middle, or between equal values.
    """
    start, stop, axis = level.nodes[node, START], level.nodes[node, STOP], level.nodes[node, AXIS]
    wanted = min(max(border + WIDTH // 2, start + WIDTH), stop - 1) // WIDTH * WIDTH
    if wanted == border:
        return border
    # Bring the points that are nearest to the middle into the places that change sides.
    up = wanted > border
    sign, places = (1.0, range(border, wanted)) if up else (-1.0, range(wanted, border))
    values = level.points[:, axis]
    farthest, reach = _farthest(values, sign, places)
    beyond = np.inf
    for point in range(wanted, stop) if up else range(start, wanted):
        if sign * values[unsigned(point)] < reach:
            _swap(level, unsigned(point), unsigned(farthest))
            farthest, reach = _farthest(values, sign, places)
        beyond = min(beyond, sign * values[unsigned(point)])
    return wanted if reach < beyond and reach - sign * middle <= slack else border


@helper
def _farthest(values: Floats, sign: float, places: range) -> tuple[int, float]:
    """Return the place with the largest ``sign * value``, and that product."""
    farthest, reach = 0, -np.inf
    for place in places:
        value = sign * values[unsigned(place)]
        farthest, reach = place if value > reach else farthest, max(value, reach)
    return farthest, reach


@helper
def _swap(level: KDTree, a: int, b: int) -> None:
    points, order = level.points, level.order
    order[a], order[b] = order[b], order[a]
    for column in range(points.shape[1]):
        points[a, column], points[b, column] = points[b, column], points[a, column]
