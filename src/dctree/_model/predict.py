"""Labels for rows that are not in the tree."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Longs, Mask
from dctree._basins.fringe import are_inliers
from dctree._basins.points import nearer_half
from dctree._density.grid import Grid
from dctree._engine.cloud import Attachment
from dctree._hierarchy.nodes import births, paint
from dctree._hierarchy.scores import Hooks, glosh, strengths
from dctree._model.distance_model import DistanceModel, need_distances
from dctree._model.grid_model import GridModel
from dctree._model.labelling import Labelling
from dctree._runtime.workers import Workers


class Details(NamedTuple):
    label: Ints
    probability: Floats
    outlier_score: Floats


def predict(found: Labelling, points: Floats) -> Ints:
    """Return the labels of new, scaled rows."""
    return np.append(found.owner, np.int32(-1))[predict_parts(found, points)]


def predict_parts(found: Labelling, points: Floats) -> Ints:
    """Return the place of the node that each new row goes with, or -1."""
    model, is_filled = found.model, found.selection.rule.filled and found.settled.any()
    parts = np.full(len(points), -1, np.int32)
    if not len(found.nodes) or not len(points):
        return parts
    if isinstance(model, GridModel):
        parts = _by_cell(model, found, points)
    elif not is_filled:
        with model.workers() as workers:
            queries, order = model.cloud.arrange(points, workers)
            parts[order] = _unfilled(
                need_distances(model, "predict"), found, queries, None, workers
            )
    if is_filled and (noise := np.flatnonzero(parts < 0)).size:
        parts[noise] = found.parts[model.nearest(points.take(noise, axis=0), found.settled)]
    return parts


def predict_details(model: DistanceModel, found: Labelling, points: Floats) -> Details:
    """Return the labels and the scores of new, scaled rows."""
    details = Details(np.empty(len(points), np.int32), *np.empty((2, len(points))))
    if not len(points):
        return details
    with model.workers() as workers:
        queries, order = model.cloud.arrange(points, workers)
        attached = model.cloud.attach(queries, model.graph, workers)
        if found.selection.rule.filled or not len(found.nodes):
            parts = predict_parts(found, points).take(order)
        else:
            parts = _unfilled(model, found, queries, attached, workers)
        height = np.where(attached.twin < 0, np.maximum(attached.core, attached.border), 0)
        hooks = Hooks(model.rows.slot_of_rank.take(attached.anchor), height)
        branches, floor = found.condensed(), model.levels.floor

        def in_cluster() -> None:
            details.label[order] = np.append(found.owner, -1)[parts]
            details.probability[order] = row_strengths(model, found, parts, hooks)

        def in_tree() -> None:
            scores = glosh(model.hierarchy, branches, found.min_size, floor, hooks)
            details.outlier_score[order] = scores

        workers.limit_threads(len(points))
        workers.both(in_cluster, in_tree)
    return details


def row_strengths(model: DistanceModel, found: Labelling, parts: Ints, rows: Hooks) -> Floats:
    """Return how firmly each of some ``rows`` belongs to the node that it goes with."""
    ends = found.condensed().last(found.nodes)
    return strengths(model.hierarchy, model.distances, ends, model.levels.floor, parts, rows)


def all_labels(found: Labelling) -> tuple[Ints, Mask]:
    """Return the label at each position, and which have one. A row of no weight is predicted."""
    table, labels = found.model.table, found.labels[found.model.rows.slot]
    if found.model.weights is None or not table.metric.has_coordinates:
        return labels, table.kept
    weightless = np.flatnonzero(table.usable & ~table.kept)
    labels[weightless] = predict(found, np.nan_to_num(table.points[weightless]))
    return labels, table.usable


def _by_cell(model: GridModel, found: Labelling, points: Floats) -> Ints:
    """A row goes with the node that holds its cell, or in a region with the nearest row there."""
    hierarchy, cells = model.hierarchy, model.estimate.grid.cells(points)

    def holders(nodes: Longs) -> Ints:
        by_leaf = paint(hierarchy.start[nodes], hierarchy.span[nodes], len(model.cells))
        places = np.where(cells < 0, np.int32(-1), by_leaf[model.leaf_of_cell[cells]])
        if nodes[0] == 0:  # the root also holds the table's rows outside the box
            places[Grid.around(model.table.kept_points, ()).holds(points)] = 0
        return places

    parts = holders(found.nodes)
    if len(found.selection.regions):
        shed = np.flatnonzero((parts < 0) & (holders(found.claimants) >= 0))
        if len(shed) and (among := model.rows.owners(found.claimants) >= 0).any():
            parts[shed] = found.parts[model.nearest(points[shed], among)]
    return parts


def _unfilled(
    model: DistanceModel,
    found: Labelling,
    queries: Floats,
    attached: Attachment | None,
    workers: Workers,
) -> Ints:
    if found.selection.rule.fringe:
        return _by_neighbors(model, found, queries, workers)
    return _by_distance(model, found, attached or model.cloud.attach(queries, model.graph, workers))


def _by_neighbors(
    model: DistanceModel, found: Labelling, queries: Floats, workers: Workers
) -> Ints:
    """A row goes with the nearest, unless it would be an outlier there."""
    basins = found.basins
    distance, rank = model.cloud.neighbors_of(queries, nearer_half(basins.listed), workers)
    nearest = model.rows.slot_of_rank[rank[0]]
    inside = are_inliers(basins, model.table.metric.lengths(distance), nearest)
    return np.where(inside, found.parts[nearest], -1)


def _by_distance(model: DistanceModel, found: Labelling, attached: Attachment) -> Ints:
    """A row joins the cluster that it would hang on, if it would do so before that one merges."""
    rule, slot = found.selection.rule, model.rows.slot_of_rank
    twin, core, border, anchor = attached
    parts = found.parts[slot[anchor]]
    nodes = found.claimants[np.searchsorted(found.claimants, found.nodes, side="right") - 1]
    # The greatest height at which a new row still joins each cluster.
    limit = model.hierarchy.height[nodes]
    if rule.height is not None:
        limit = np.maximum(limit, rule.height)
    elif nodes[0] != 0:
        limit = np.nextafter(births(model.hierarchy, nodes), 0)
    joins = np.maximum(core, border) <= limit[parts]
    if rule.border and rule.height is not None:
        joins |= border <= rule.height
    return np.where(twin >= 0, found.parts[slot[twin]], np.where(joins, parts, -1))
