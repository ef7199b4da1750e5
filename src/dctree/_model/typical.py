"""Which of some rows are typical of them."""

import numpy as np

from dctree._arrays import Floats, Longs
from dctree._model.model import Model
from dctree._runtime.tally import Tally


def typical(model: Model, slots: Longs, count: int) -> Longs:
    """Return the most central of the denser half of some ``slots``, and copies only at the end."""
    offsets, height = offsets_of(model, slots), model.hierarchy.height[model.row_leaves[slots]]
    is_sparse = height > Tally.of(height, model.weights_at(slots)).middle()[1]
    order = np.argsort(offsets, kind="stable")
    is_copy = np.zeros(len(slots), bool)
    if model.table.metric.has_coordinates:
        tied = np.flatnonzero(np.diff(offsets[order]) == 0)
        rows = (
            model.table.points[model.rows.position[slots[order[at]]]] for at in (tied, tied + 1)
        )
        is_copy[tied + 1] = np.equal(*rows).all(axis=1)
    tiers = (is_sparse[order] + 2 * is_copy).astype(np.uint8)
    return slots[order[np.argsort(tiers, kind="stable")[:count]]]


def offsets_of(model: Model, slots: Longs) -> Floats:
    """Return what rises with the distance of each of ``slots`` from their centre."""
    table, rows = model.table, model.rows.position.take(slots)
    return table.metric.offsets(model.cloud.space, table.points, rows, model.weights_at(slots))
