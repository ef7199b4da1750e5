"""The one walk over the k-d tree. A packet of queries walks together, one in each SIMD lane.

A node is entered if any lane needs it, and each of its points is tried against all lanes. A
float32 sketch of the tree rules out most nodes and points, with a margin that covers its
rounding. The rest are measured in float64, each lane by the steps of ``space.formula``.
"""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Singles
from dctree._engine.kd.tree import AXIS, CHILD, START, STOP, KDTree
from dctree._engine.sketch import ROUNDOFF, UNDERFLOW_MARGIN, scale_for, sketch
from dctree._engine.space import Norm
from dctree._runtime import lanes
from dctree._runtime.jit import helper, signed, unsigned, unsigned32
from dctree._runtime.lanes import (
    WIDTH,
    Lanes,
    bits,
    broadcast,
    load,
    lowest,
    maximum,
    minimum,
    single,
    splat,
    store,
    where,
)

# A norm is passed as a tuple of its number's length. That is a type, so each compiles apart.
_Norm = tuple[int, ...]
_SQUARES, _SUM = int(Norm.sqeuclidean), int(Norm.cityblock)
_UNROLLED = 4

# The margins, as derived in docs/exactness.md under "The k-d tree's filter".
_RELATIVE_MARGIN = 2.0**-10
_MARGIN_PER_COLUMN = 4 * ROUNDOFF
_OFFSET_MARGIN = 8 * ROUNDOFF
_SQUARED_OFFSET_MARGIN = 2.0**14 * ROUNDOFF**2


class SketchedTree(NamedTuple):
    """A tree with its sketch, where a coordinate x is (x - origin) * scale."""

    tree: KDTree
    norm: _Norm
    leaf: int  # a node of up to this many points is not worth descending
    points: Singles
    boxes: Singles
    origin: Floats
    scale: float
    unit: float  # turns a reduced distance into the sketch's
    # A distance d is sketched as at most (1 + relative) * d + absolute * (query to origin).
    relative: float
    absolute: float


class Attributes(NamedTuple):
    """Each point's core distance and component, and their summary for each node."""

    core: Floats
    component: Ints  # a query skips the points of its own component
    node_core: Floats  # the least core distance in each node
    node_component: Ints  # the component of all points in each node, or -1


class Packet(NamedTuple):
    """One thread's working memory."""

    queries: Floats  # (p, WIDTH)
    sketched: Singles  # (p + 1, WIDTH) the queries, and each one's absolute margin
    stack: Ints  # the nodes to visit
    trials: Singles  # the sketched distances of one leaf's points
    hits: Ints  # those of its points that some lane may want


NO_ATTRIBUTES = Attributes(np.empty(0), np.empty(0, np.int32), np.empty(0), np.empty(0, np.int32))


def sketch_tree(tree: KDTree, norm: Norm) -> SketchedTree:
    """Sketch ``tree``. Detail too fine for float32 costs time, and never changes a result."""
    n, p = tree.points.shape
    origin = np.sort(tree.points[:: n // 128 + 1], axis=0)
    origin = origin[len(origin) // 2].copy()
    scale = scale_for(tree.extent)
    points = sketch(tree.points, origin, scale, n + _UNROLLED)
    boxes = sketch(tree.boxes.reshape(-1, p), origin, scale).reshape(-1, 2 * p)
    squared = norm is Norm.sqeuclidean
    unit, absolute = (scale * scale, _SQUARED_OFFSET_MARGIN) if squared else (scale, _OFFSET_MARGIN)
    leaf = 16 if p <= 2 else 32 if p <= 6 else 64
    relative = _RELATIVE_MARGIN + p * _MARGIN_PER_COLUMN
    return SketchedTree(
        tree, (0,) * norm, leaf, points, boxes, origin, scale, unit, relative, absolute
    )


def new_packet(kd: SketchedTree) -> Packet:
    p = len(kd.origin)
    return Packet(
        lanes.buffer(p, np.float64),
        lanes.buffer(p + 1, np.float32),
        np.empty(kd.tree.depth + 1, np.int32),
        lanes.buffer(kd.leaf + _UNROLLED, np.float32),
        np.empty(kd.leaf + 1, np.int32),
    )


@helper
def begin(kd: SketchedTree, packet: Packet, rows: Floats, which: Ints, first: int) -> None:
    """Load the rows ``which[first:]`` into the lanes, repeating the last, and go to the root."""
    p = len(packet.queries)
    for lane in range(WIDTH):
        row = unsigned32(which[min(first + lane, len(which) - 1)])
        for column in range(p):
            packet.queries[column, lane] = rows[row, column]
    away = splat(np.float32(0))
    for column in range(p):
        at = single((load(packet.queries, column, 0) - kd.origin[column]) * kd.scale)
        store(packet.sketched, column, 0, at)
        away = _add(kd.norm, away, at)
    store(packet.sketched, p, 0, away * kd.absolute + UNDERFLOW_MARGIN)
    packet.stack[0] = 0


@helper
def advance(
    kd: SketchedTree,
    packet: Packet,
    depth: int,
    bound: Lanes,
    by_cost: bool,
    attributes: Attributes,
    component: Lanes,
) -> tuple[int, int, int, Lanes]:
    """Walk on to the next leaf with points that may cost less than ``bound``.

    Return the stack's new depth, the number of ``packet.hits`` (0 at the end), the number of
    points tried, and the least sketched cost that was seen.
    """
    nodes, boxes, norm = kd.tree.nodes, kd.tree.boxes, kd.norm
    queries, sketched, stack, trials, hits = packet
    p, zero = len(queries), splat(np.float32(0))
    scaled, margin = single(bound * kd.unit), load(sketched, p, 0)
    # Only ``maybe`` rules anything out. ``surely`` saves a float64 test of a node that is near.
    surely = scaled * (1 - kd.relative) - margin
    maybe = scaled * (1 + kd.relative) + margin
    found, tried, least = 0, 0, splat(np.float32(np.inf))
    while depth > 0 and not found:
        depth -= 1
        node = unsigned32(stack[unsigned(depth)])
        gap = _box_distance(norm, zero, sketched, p, kd.boxes, node)
        needed = 2**WIDTH - 1
        if by_cost:
            foreign = component != attributes.node_component[node]
            gap = where(foreign, maximum(gap, attributes.node_core[node] * kd.unit), np.inf)
            needed = bits(foreign)
        needed &= bits(gap <= maybe)
        if needed and not needed & bits(gap < surely):
            exact = _box_distance(norm, splat(0.0), queries, p, boxes, node)
            needed &= bits(maximum(exact, attributes.node_core[node] if by_cost else 0.0) < bound)
        if not needed:
            least = minimum(least, gap)
            continue
        start, stop = signed(nodes[node, START]), signed(nodes[node, STOP])
        if stop - start > kd.leaf:
            # The side of the first interested lane goes first.
            child, axis = unsigned32(nodes[node, CHILD]), unsigned32(nodes[node, AXIS])
            high = queries[axis, lowest(needed)] > boxes[child, unsigned(p + axis)]
            stack[unsigned(depth)], stack[unsigned(depth + 1)] = child + 1 - high, child + high
            depth += 2
            continue

        tried += stop - start
        for point in range(start, stop, _UNROLLED):
            a = b = c = d = zero
            for column in range(p):
                at = load(sketched, column, 0)
                a = _add(norm, a, at - broadcast(kd.points, point, column))
                b = _add(norm, b, at - broadcast(kd.points, point + 1, column))
                c = _add(norm, c, at - broadcast(kd.points, point + 2, column))
                d = _add(norm, d, at - broadcast(kd.points, point + 3, column))
            store(trials, point - start, 0, a)
            store(trials, point - start + 1, 0, b)
            store(trials, point - start + 2, 0, c)
            store(trials, point - start + 3, 0, d)
        for point in range(start, stop):
            cost, wanted = load(trials, point - start, 0), needed
            if by_cost:
                foreign = component != attributes.component[unsigned(point)]
                core = attributes.core[unsigned(point)] * kd.unit
                cost, wanted = where(foreign, maximum(cost, core), np.inf), needed & bits(foreign)
                least = minimum(least, cost)
            hits[unsigned(found)] = point
            found += wanted & bits(cost <= maybe) != 0
    return depth, found, tried, least


@helper
def distance(kd: SketchedTree, packet: Packet, point: int) -> Lanes:
    """Return the exact reduced distance from each query to ``point``."""
    total = splat(0.0)
    for column in range(len(packet.queries)):
        difference = load(packet.queries, column, 0) - broadcast(kd.tree.points, point, column)
        total = _add(kd.norm, total, difference)
    return total


@helper
def power_of(kd: SketchedTree) -> float:
    """Return the power of the distance that a reduced distance is."""
    return 2.0 if len(kd.norm) == _SQUARES else 1.0


@helper
def _box_distance(
    norm: _Norm, total: Lanes, queries: Floats | Singles, p: int, boxes: Floats | Singles, node: int
) -> Lanes:
    for column in range(p):
        at = load(queries, column, 0)
        inside = minimum(
            maximum(at, broadcast(boxes, node, column)), broadcast(boxes, node, p + column)
        )
        total = _add(norm, total, at - inside)
    return total


@helper
def _add(norm: _Norm, total: Lanes, difference: Lanes) -> Lanes:
    """Take one more column into a reduced distance."""
    if len(norm) == _SQUARES:
        return total + difference * difference
    size = maximum(difference, 0.0 - difference)
    return total + size if len(norm) == _SUM else maximum(total, size)
