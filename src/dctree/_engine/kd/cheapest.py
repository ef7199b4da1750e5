"""The cheapest point of another component, from the k-d tree."""

import numpy as np

from dctree._arrays import Floats, Ints, Singles
from dctree._engine.index import GIVEN_UP, Cheapest
from dctree._engine.kd.tree import CHILD, START, STOP
from dctree._engine.kd.walk import (
    Attributes,
    Packet,
    SketchedTree,
    advance,
    begin,
    distance,
    new_packet,
    power_of,
)
from dctree._runtime import lanes
from dctree._runtime.jit import helper, kernel, unsigned
from dctree._runtime.lanes import WIDTH, bits, largest, load, maximum, minimum, splat, store, where

# These are derived in docs/exactness.md, under "Lower bounds for Boruvka's algorithm".
_LARGEST_SKETCHED = 1e38  # a sketched distance that overflowed is at least this
_TRIANGLE_MARGIN = 2.0**-20  # covers the float64 rounding of three distances
_LEAST_LIMIT = 2.0**-900  # below it, underflow may have taken more than that margin


def attributes_of(kd: SketchedTree, core: Floats, component: Ints) -> Attributes:
    """Extend the points' core distances and components to the nodes."""
    summarize(kd.tree.nodes, attributes := blank_attributes(kd, core, component))
    return attributes


def blank_attributes(kd: SketchedTree, core: Floats, component: Ints) -> Attributes:
    size = len(kd.tree.nodes)
    return Attributes(core, component, np.empty(size), np.full(size, -1, np.int32))


@kernel
def summarize(nodes: Ints, attributes: Attributes) -> None:
    """Fill in the nodes' attributes, also after components have joined. Children come first."""
    for node in range(len(nodes) - 1, -1, -1):
        if attributes.node_component[node] >= 0:  # what was of one component still is
            attributes.node_component[node] = attributes.component[nodes[node, START]]
            continue
        child = nodes[node, CHILD]
        cores, components = attributes[2:] if child else attributes[:2]
        start, stop = (child, child + 2) if child else (nodes[node, START], nodes[node, STOP])
        core, component, mixed = np.inf, components[start], False
        for member in range(unsigned(start), unsigned(stop)):
            core = min(core, cores[member])
            mixed |= components[member] != component
        attributes.node_core[node] = core
        attributes.node_component[node] = -1 if mixed else component


def cheapest(
    kd: SketchedTree,
    attributes: Attributes,
    queries: Floats,
    which: Ints,
    component: Ints,
    best: Cheapest,
    patience: float = np.inf,
) -> None:
    """Find the cheapest point for ``queries[which]``; a tie goes to the lowest ``tree.order``.

    ``best.cost`` comes in as a limit. Where no point is below it, the answer may be -1, with a
    cost that no point is below. Only the tree's own points may have a finite limit. A packet of one
    component that tries more points than ``patience`` has ``GIVEN_UP``, as have the next ones.
    With finite patience, a tie may go to any point.
    """
    spare = lanes.buffer(1, np.float64), lanes.buffer(1, np.int32), lanes.buffer(1, np.float32)
    packet = new_packet(kd)
    cheapest_kernel(kd, attributes, packet, queries, which, component, best, patience, *spare)


@kernel
def cheapest_kernel(
    kd: SketchedTree,
    attributes: Attributes,
    packet: Packet,
    queries: Floats,
    which: Ints,
    components: Ints,
    best: Cheapest,
    patience: float,
    costs: Floats,
    points: Ints,
    seen: Singles,
) -> None:
    """See ``cheapest``. ``costs``, ``points`` and ``seen`` are (1, WIDTH) scratch.

    In each lane, no point of another component that the walk has passed costs less than ``held``.
    """
    power, walked = power_of(kd), -1
    for first in range(0, len(which), WIDTH):
        last = min(first + WIDTH, len(which)) - 1
        begin(kd, packet, queries, which, first)
        for lane in range(WIDTH):
            query = min(first + lane, last)
            costs[0, lane], points[0, lane] = best.cost[query], components[query]
        held = bound = load(costs, 0, 0)
        component, least = load(points, 0, 0), splat(np.float32(np.inf))
        uniform = not bits((component != components[first]) | (held != best.cost[first]))
        if uniform and _LEAST_LIMIT < best.cost[first] < np.inf:
            # The last query that walked has no other component within its cost. By the triangle
            # inequality, that radius less the distance to it bounds this packet's costs too.
            limit = best.cost[first] ** (1 / power)
            if walked >= 0 and components[walked] == components[first]:
                apart = _farthest(kd, packet, which[walked]) ** (1 / power)
                radius = best.cost[walked] ** (1 / power) * (1 - _TRIANGLE_MARGIN) - apart
                if radius > limit:
                    for query in range(first, last + 1):
                        best.cost[query], best.point[query] = radius**power, -1
                    continue
            # A radius of just the limit would leave nothing to subtract from. So a compact packet
            # searches two of its widths farther, which lets the packets beside it skip their walk.
            width = _farthest(kd, packet, which[first]) ** (1 / power)
            if 4 * width < limit:
                held = bound = maximum(held, (limit + 2 * width) ** power)
        choice = choice_rank = splat(np.int32(-1))
        left = np.inf if bits(component != components[first]) else patience
        if walked >= 0 and best.point[walked] == GIVEN_UP:
            left = left if bits(component != components[walked]) else 0.0
        walked, depth = last, 1
        while depth and left > 0:
            depth, found, tried, passed = advance(
                kd, packet, depth, bound, True, attributes, component
            )
            least, left = minimum(least, passed), left - tried
            for point in packet.hits[:found]:
                cost = maximum(distance(kd, packet, point), attributes.core[point])
                rank = kd.tree.order[point]
                wins = (cost < held) | (cost == held) & (rank < choice_rank)
                wins = wins & (component != attributes.component[point])
                held, choice = where(wins, cost, held), where(wins, point, choice)
                choice_rank = where(wins, rank, choice_rank)
                if patience == np.inf:
                    cost = cost * (1 + 2.0**-52) + 5e-324  # so ties are visited
                bound = where(wins, cost, bound)
        if depth:
            for query in range(first, last + 1):
                best.cost[query], best.point[query] = 0.0, GIVEN_UP
            continue
        margin = load(packet.sketched, len(packet.queries), 0)
        store(seen, 0, 0, (minimum(least, _LARGEST_SKETCHED) - margin) * (1 - 2 * kd.relative))
        store(costs, 0, 0, held)
        store(points, 0, 0, choice)
        for lane in range(last + 1 - first):
            unseen = seen[0, lane] / kd.unit if points[0, lane] < 0 else 0.0
            best.cost[first + lane] = max(costs[0, lane], unseen)
            best.point[first + lane] = points[0, lane]


@helper
def _farthest(kd: SketchedTree, packet: Packet, point: int) -> float:
    """Return the largest reduced distance from a query to ``point``."""
    most: float = largest(distance(kd, packet, point))
    return most
