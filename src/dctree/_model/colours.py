"""Colours that survive edits. ``js/src/colours.ts`` previews them, from the tree alone."""

import math
from collections.abc import Mapping

import numpy as np

from dctree._arrays import Floats, Indices, Longs
from dctree._model.model import Model

N_COLOURS = 16  # in the palette

_MOST_ROWS = 1024  # that stand for all the clusters, whose every pair is measured
_MOST_TERMS = 2**25  # in those distances together, which leaves a wide table fewer rows
_UNMEASURED = np.empty((0, 0))


def colours_of(model: Model, leads: Longs, previous: Mapping[int, int]) -> Longs:
    """Return a place in the palette for the cluster of each of the nodes ``leads``."""
    start = model.rows.start[leads]
    must_repeat = any(slot not in previous for slot in start[N_COLOURS:_MOST_ROWS].tolist())
    can_measure = model.table.metric.has_coordinates and model.cloud.space.norm is not None
    gaps = _gaps(model, leads) if must_repeat and can_measure else _UNMEASURED
    return assign_colours(start, previous, gaps)


def assign_colours(
    start: Indices, previous: Mapping[int, int], gaps: Floats = _UNMEASURED
) -> Longs:
    """Return a place in the palette for each label, given the first slot of its node.

    A node starts at the same slot as its largest child, so a cluster that grows or shrinks keeps
    its entry in ``previous``. The first labels, as many as there are colours, all differ: of two
    with one colour, the earlier entry keeps it. The others take a colour that no neighbour in the
    tree has: the one that is farthest away by the ``gaps`` between labels, or else the least used.
    """
    starts, by_start = start.tolist(), np.argsort(start, kind="stable")
    colours = [previous.get(slot, -1) for slot in starts] + [-1]  # the spare is beside both ends
    seniority, taken = {slot: at for at, slot in enumerate(previous)}, set[int]()
    for label in sorted(
        range(len(starts))[:N_COLOURS], key=lambda it: seniority.get(starts[it], 0)
    ):
        colours[label] = -1 if colours[label] in taken else colours[label]
        taken.add(colours[label])
    uses = np.bincount(np.add(colours, 1), minlength=N_COLOURS + 1)[1:].tolist()
    in_tree, place = [*by_start.tolist(), -1], np.argsort(by_start).tolist()
    for label, at in enumerate(place):
        if colours[label] < 0:
            beside = colours[in_tree[at - 1]], colours[in_tree[at + 1]]
            free = [it for it in range(N_COLOURS) if label >= N_COLOURS or it not in taken]
            cost = uses
            if N_COLOURS <= label < len(gaps):
                nearest = np.full(N_COLOURS + 1, np.inf)
                np.minimum.at(nearest, colours[: len(gaps)], gaps[label])
                cost = (-nearest).tolist()
            apart = [it for it in free if it not in beside]
            colours[label] = min(apart or free, key=cost.__getitem__)
            uses[colours[label]] += 1
            taken.add(colours[label])
    return np.array(colours[:-1], np.int64)


def _gaps(model: Model, nodes: Longs) -> Floats:
    """Return how near the first of ``nodes`` come to each other, by an even spread of each."""
    rows, cloud = model.rows, model.cloud
    most = max(min(_MOST_ROWS, math.isqrt(_MOST_TERMS // model.table.points.shape[1])), 1)
    each = most // len(nodes := nodes[:most])
    slots = rows.start[nodes, None] + rows.count[nodes, None] * ((np.arange(each) + 0.5) / each)
    points = cloud.own_points(rows.rank.take(slots.astype(int).ravel(), mode="clip"))
    by_row = cloud.space.pairwise(points, points).reshape(len(nodes), each, -1).min(axis=1)
    return np.asarray(by_row.reshape(len(nodes), len(nodes), each).min(axis=2))
