"""The cheapest point of another group, from the k-d tree."""

import numpy as np

from dctree._arrays import Floats, Ints, Singles
from dctree._engine.index import Cheapest
from dctree._engine.kd.tree import CHILD, START, STOP
from dctree._engine.kd.walk import (
    Packet,
    Prices,
    Terrain,
    advance,
    begin,
    distance,
    new_packet,
    power_of,
)
from dctree._runtime import lanes
from dctree._runtime.jit import helper, kernel, unsigned
from dctree._runtime.lanes import WIDTH, bits, load, maximum, minimum, splat, store, where

_UNDERFLOW = 2.0**-900  # smaller costs may have lost too many digits to reason with


def priced(terrain: Terrain, floor: Floats, group: Ints) -> Prices:
    """Extend the points' floors and groups to the nodes."""
    size = len(terrain.tree.nodes)
    prices = Prices(floor, group, np.empty(size), np.empty(size, np.int32))
    _summarize(terrain.tree.nodes, prices)
    return prices


@kernel
def _summarize(nodes: Ints, prices: Prices) -> None:
    for node in range(len(nodes) - 1, -1, -1):
        child = nodes[node, CHILD]
        floors, groups = prices[2:] if child else prices[:2]
        start, stop = (child, child + 2) if child else (nodes[node, START], nodes[node, STOP])
        floor, group, mixed = np.inf, groups[start], False
        for member in range(unsigned(start), unsigned(stop)):
            floor = min(floor, floors[member])
            mixed |= groups[member] != group
        prices.node_floor[node], prices.node_group[node] = floor, -1 if mixed else group


def cheapest(
    terrain: Terrain, prices: Prices, queries: Floats, which: Ints, group: Ints, best: Cheapest
) -> None:
    """Find the cheapest point for ``queries[which]``; a tie goes to the lowest ``tree.order``.

    ``best.cost`` comes in as a limit. Where no point is below it, the answer may be -1, with a
    cost that no point is below. Only the tree's own points may have a finite limit.
    """
    spare = lanes.buffer(1, np.float64), lanes.buffer(1, np.int32), lanes.buffer(1, np.float32)
    _cheapest(terrain, prices, new_packet(terrain), queries, which, group, best, *spare)


@kernel
def _cheapest(
    terrain: Terrain,
    prices: Prices,
    packet: Packet,
    queries: Floats,
    which: Ints,
    groups: Ints,
    best: Cheapest,
    costs: Floats,
    points: Ints,
    seen: Singles,
) -> None:
    power, walked = power_of(terrain), -1
    for first in range(0, len(which), WIDTH):
        last = min(first + WIDTH, len(which)) - 1
        begin(terrain, packet, queries, which, first)
        for lane in range(WIDTH):
            query = min(first + lane, last)
            costs[0, lane], points[0, lane] = best.cost[query], groups[query]
        held = bound = load(costs, 0, 0)
        group, least = load(points, 0, 0), splat(np.float32(np.inf))
        alike = not bits((group != groups[first]) | (held != best.cost[first]))
        if alike and _UNDERFLOW < best.cost[first] < np.inf:
            # By the triangle inequality, what was far from the last walk is far from here too.
            limit = best.cost[first] ** (1 / power)
            if walked >= 0 and groups[walked] == groups[first]:
                moved = _farthest(terrain, packet, which[walked], costs) ** (1 / power)
                clear = best.cost[walked] ** (1 / power) * (1 - 2.0**-20) - moved
                if clear > limit:
                    for query in range(first, last + 1):
                        best.cost[query], best.point[query] = clear**power, -1
                    continue
            # So a tight packet looks a little farther than it must, to spare the next ones.
            width = _farthest(terrain, packet, which[first], costs) ** (1 / power)
            if 4 * width < limit:
                held = bound = maximum(held, (limit + 2 * width) ** power)
        walked = last
        choice = choice_rank = splat(np.int32(-1))
        depth = 1
        while depth:
            depth, found, _, passed = advance(terrain, packet, depth, bound, True, prices, group)
            least = minimum(least, passed)
            for point in packet.hits[:found]:
                cost = maximum(distance(terrain, packet, point), prices.floor[point])
                rank = terrain.tree.order[point]
                wins = (cost < held) | (cost == held) & (rank < choice_rank)
                wins = wins & (group != prices.group[point])
                held, choice = where(wins, cost, held), where(wins, point, choice)
                choice_rank = where(wins, rank, choice_rank)
                bound = where(wins, cost * (1 + 2.0**-52) + 5e-324, bound)  # to meet the ties
        margin = load(packet.sketched, len(packet.queries), 0)
        store(seen, 0, 0, (minimum(least, 1e38) - margin) * (1 - 2 * terrain.relative))
        store(costs, 0, 0, held)
        store(points, 0, 0, choice)
        for lane in range(last + 1 - first):
            unseen = seen[0, lane] / terrain.unit if points[0, lane] < 0 else 0.0
            best.cost[first + lane] = max(costs[0, lane], unseen)
            best.point[first + lane] = points[0, lane]


@helper
def _farthest(terrain: Terrain, packet: Packet, point: int, spare: Floats) -> float:
    """Return the largest reduced distance from a query to ``point``."""
    store(spare, 0, 0, distance(terrain, packet, point))
    most = 0.0
    for lane in range(WIDTH):
        most = max(most, spare[0, lane])
    return most
