"""Core distances and neighbour lists from the k-d tree.

Each lane keeps its k nearest points sorted, with no branch. A ``min_points`` beyond k is selected
from a log of distances instead, so it needs no long lists.
"""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints
from dctree._engine.index import RANK_BITS, Neighbors
from dctree._engine.kd.walk import (
    NO_ATTRIBUTES,
    Attributes,
    Packet,
    SketchedTree,
    advance,
    begin,
    distance,
    new_packet,
)
from dctree._runtime import lanes
from dctree._runtime.jit import helper, kernel, unsigned, unsigned32
from dctree._runtime.lanes import (
    WIDTH,
    Lanes,
    bits,
    blend_bits,
    load,
    maximum,
    minimum,
    splat,
    store,
    where,
)

AS_KEYS = 0  # in place of a number of rows
_ROUGH_STEPS = 4


class _Lists(NamedTuple):
    distance: Floats  # (k + 1, WIDTH) rising, and a row for the core distances
    point: Ints  # (k, WIDTH)


class _Log(NamedTuple):
    """The points that some lane has wanted. It is empty where the lists are long enough."""

    distance: Floats  # (any, WIDTH)
    weight: Floats


def nearest(
    kd: SketchedTree,
    weight: Floats,
    rows: float,
    logged: int,
    queries: Floats,
    which: Ints,
    near: Neighbors,
) -> int:
    """Fill ``near`` for ``queries[which]``, and return the number of points tried.

    The log holds ``logged`` points, if any. ``AS_KEYS`` fills ``near.distance`` alone, with keys.
    """
    k = near.point.shape[1]
    lists = _Lists(lanes.buffer(k + 1, np.float64), lanes.buffer(k, np.int32))
    size = logged + 2 * kd.leaf if logged else 0
    log = _Log(lanes.buffer(size, np.float64), np.empty(size))
    packet = new_packet(kd)
    return nearest_kernel(
        kd, NO_ATTRIBUTES, packet, lists, log, weight, float(rows), queries, which, near
    )


@kernel
def nearest_kernel(
    kd: SketchedTree,
    no_attributes: Attributes,
    packet: Packet,
    lists: _Lists,
    log: _Log,
    weight: Floats,
    rows: float,
    queries: Floats,
    which: Ints,
    near: Neighbors,
) -> int:
    """See ``nearest``. ``weight`` is (n,) or (1,), and ``near`` has a row for each of ``which``.

    In each lane, every point passed so far that is nearer than ``bound`` is listed or logged.
    """
    k, room, tried = len(lists.point), len(log.weight) - kd.leaf, 0
    for first in range(0, len(which), WIDTH):
        begin(kd, packet, queries, which, first)
        bound = core = splat(np.inf)
        nobody = splat(np.int32(0))
        for place in range(k):
            store(lists.distance, place, 0, bound)
        depth, logged, select_at = 1, 0, min(int(rows), room)
        while depth:
            depth, found, work, _ = advance(kd, packet, depth, bound, False, no_attributes, nobody)
            tried += work
            for hit in range(found):
                point = packet.hits[hit]
                cost = distance(kd, packet, point)
                if rows == AS_KEYS:
                    _insert_key(lists, blend_bits(cost, RANK_BITS, kd.tree.order[point]))
                elif room < 0 or bits(cost < load(lists.distance, k - 1, 0)):
                    _insert(lists, cost, point)
                if room > 0:
                    store(log.distance, logged, 0, cost)
                    log.weight[logged] = weight[min(point, len(weight) - 1)]
                    logged += 1
            bound = load(lists.distance, k - 1, 0)
            if rows == AS_KEYS:
                bound = bound * (1 + 2.0**-20) + 2.0**-1022  # past all that differ in rank alone
            if room > 0:
                if logged >= select_at or not depth:
                    core = _select(log, logged, rows, core, logged >= room or not depth)
                    logged = _purge(log, logged, core)
                    select_at = min(logged + max(logged // 2, WIDTH), room)
                bound = maximum(bound, core)
        store(lists.distance, k, 0, core)
        for lane in range(min(WIDTH, len(which) - first)):
            _write(lists, lane, weight, rows, near, unsigned(first + lane))
    return tried


@helper
def _insert(lists: _Lists, cost: Lanes, point: int) -> None:
    """Insert ``point`` in each lane's sorted list, whose last entry drops out."""
    carried = splat(np.int32(point))
    for place in range(len(lists.point)):
        held, held_point = load(lists.distance, place, 0), load(lists.point, place, 0)
        before = cost < held
        store(lists.distance, place, 0, minimum(held, cost))
        store(lists.point, place, 0, where(before, carried, held_point))
        cost, carried = maximum(held, cost), where(before, held_point, carried)


@helper
def _insert_key(lists: _Lists, key: Lanes) -> None:
    """Do the same with keys, which carry their points with them."""
    for place in range(len(lists.point)):
        held = load(lists.distance, place, 0)
        store(lists.distance, place, 0, minimum(held, key))
        key = maximum(held, key)


@helper
def _select(log: _Log, size: int, rows: float, bound: Lanes, exact: bool) -> Lanes:
    """Bisect towards the least distance that takes in ``rows`` rows; return one that does."""
    low, high, steps = splat(0.0), bound, 0
    while bits(low < high) and (exact or steps < _ROUGH_STEPS):
        pivot = (low + high) * 0.5
        pivot = where((pivot < high) | (high == np.inf), pivot, low)
        total, below, above = splat(0.0), low, high
        for entry in range(size):
            cost = load(log.distance, entry, 0)
            within = cost <= pivot
            total = total + where(within, splat(log.weight[entry]), 0.0)
            below = maximum(below, where(within, cost, 0.0))
            above = minimum(above, where(within, np.inf, cost))
        # Both ends move to distances that occur, so they meet.
        short = total < rows
        low, high = where(short, above, low), where(short, high, below)
        steps += 1
    return high


@helper
def _purge(log: _Log, size: int, bound: Lanes) -> int:
    """Drop the entries that are below no lane's bound, and return how many are left."""
    kept = 0
    for entry in range(size):
        cost = load(log.distance, entry, 0)
        store(log.distance, kept, 0, cost)
        log.weight[unsigned(kept)] = log.weight[entry]
        kept += bits(cost < bound) != 0
    return kept


@helper
def _write(
    lists: _Lists, lane: int, weight: Floats, rows: float, near: Neighbors, query: int
) -> None:
    """Copy out one lane's list. Its core distance is in it, unless it came from the log."""
    counted, short = 0.0, 0
    skipped = len(lists.point) - near.distance.shape[1]
    for place in range(near.distance.shape[1]):
        near.distance[query, place] = lists.distance[skipped + place, lane]
    if rows == AS_KEYS:
        return
    for place in range(len(lists.point)):
        near.point[query, place] = point = lists.point[place, lane]
        counted += weight[unsigned32(min(point, len(weight) - 1))]
        short += counted < rows
    near.core[query] = lists.distance[unsigned(short), lane]
