"""Labels for rows that are not in the tree."""

import numpy as np

from dctree._arrays import Floats, Ints, Mask
from dctree._basins.fringe import are_inliers
from dctree._basins.points import nearer_half
from dctree._density.grid import Grid
from dctree._hierarchy.nodes import births, paint
from dctree._model.distance_model import DistanceModel, need_distances
from dctree._model.grid_model import GridModel
from dctree._model.labelling import Labelling


def predict(found: Labelling, points: Floats) -> Ints:
    """Return the labels of new, scaled rows."""
    model, clustered = found.model, found.unfilled >= 0
    filled = found.selection.rule.filled and clustered.any()
    labels = np.full(len(points), -1, np.int32)
    if not len(found.nodes) or not len(points):
        return labels
    if isinstance(model, GridModel):
        labels = _by_cell(model, found, points)
    elif not filled:
        by_rule = _by_neighbors if found.selection.rule.fringe else _by_distance
        labels = by_rule(need_distances(model, "predict"), found, points)
    if filled and (noise := np.flatnonzero(labels < 0)).size:
        labels[noise] = found.unfilled[model.nearest(points.take(noise, axis=0), clustered)]
    return labels


def all_labels(found: Labelling) -> tuple[Ints, Mask]:
    """Return the label at each position, and which have one. A row of no weight is predicted."""
    table, labels = found.model.table, found.labels[found.model.rows.slot]
    if found.model.weights is None or not table.metric.has_coordinates:
        return labels, table.kept
    weightless = np.flatnonzero(table.usable & ~table.kept)
    labels[weightless] = predict(found, np.nan_to_num(table.points[weightless]))
    return labels, table.usable


def _by_cell(model: GridModel, found: Labelling, points: Floats) -> Ints:
    hierarchy, cells = model.hierarchy, model.estimate.grid.cells(points)
    by_leaf = paint(hierarchy.start[found.nodes], hierarchy.span[found.nodes], len(model.cells))
    labels = np.where(cells < 0, np.int32(-1), by_leaf[model.leaf_of_cell[cells]])
    if found.nodes[0] == 0:  # the root also holds the table's rows outside the box
        labels[Grid.around(model.table.kept_points, ()).holds(points)] = 0
    return labels


def _by_neighbors(model: DistanceModel, found: Labelling, points: Floats) -> Ints:
    """A row takes the label of the nearest, unless it would be an outlier there."""
    basins = model.basins_for(len(found.nodes))
    with model.workers() as workers:
        distance, rank = model.cloud.neighbors_of(points, nearer_half(basins.listed), workers)
    nearest = model.rows.slot_of_rank[rank[0]]
    inside = are_inliers(basins, model.table.metric.lengths(distance), nearest)
    return np.where(inside, found.labels[nearest], -1)


def _by_distance(model: DistanceModel, found: Labelling, points: Floats) -> Ints:
    """A row joins the cluster that it would hang on, if it would do so before that one merges."""
    nodes, rule, slot = found.nodes, found.selection.rule, model.rows.slot_of_rank
    with model.workers() as workers:
        twin, core, border, anchor = model.cloud.attach(points, model.graph, workers)
    labels = found.labels[slot[anchor]]
    # The greatest height at which a new row still joins each cluster.
    limit = model.hierarchy.height[nodes]
    if rule.height is not None:
        limit = np.maximum(limit, rule.height)
    elif nodes[0] != 0:
        limit = np.nextafter(births(model.hierarchy, nodes), 0)
    joins = np.maximum(core, border) <= limit[labels]
    if rule.border and rule.height is not None:
        joins |= border <= rule.height
    return np.where(twin >= 0, found.labels[slot[twin]], np.where(joins, labels, -1))
