"""A *ridge* is the rows that share one value inside a continuous column, as imputed ones do.

In a large table it is so crowded that its rows have no other neighbours, and it would pass for a
group. So the default goes by the ordinary rows, and one of those stands for each row of a ridge.
"""

import numpy as np

from dctree._arrays import Floats, Longs, Mask, inverse
from dctree._basins.points import NEIGHBORS
from dctree._engine.cloud import Cloud, Density
from dctree._model.model import Model
from dctree._runtime.workers import Workers

_CROWDED = 10_000  # rows on ridges, below which ordinary rows still come between them
_SAMPLE = 1024
_RARE = 0.01  # a value with a greater share is no chance, and rows this sparse stand for no other


def stand_ins(model: Model, workers: Workers) -> tuple[Longs, Longs]:
    """Return the slots of ridges that run among ordinary rows, and the nearest of those to each."""
    space, points, position = model.cloud.space, model.table.points, model.rows.position
    total, none = model.hierarchy.mass[0], np.empty(0, np.int64)
    if space.norm is None or total < 2 * _CROWDED:
        return none, none
    slots = np.flatnonzero(ridge := _on_ridges(model))
    if not _CROWDED <= model.mass_of(slots) <= total / 2:
        return none, none
    others = np.flatnonzero(~ridge)
    cloud = Cloud(
        points.take(position[others], axis=0),
        space,
        Density(is_exact=model.cloud.is_exact),
        workers,
    )

    def nearest(some: Longs, k: int) -> tuple[Floats, Longs]:
        """Return the distance from each of some slots to the k-th ordinary row, and its slot."""
        queries, order = cloud.arrange(points.take(position[some], axis=0), workers)
        distance, rank = (it[-1][inverse(order)] for it in cloud.neighbors_of(queries, k, workers))
        return distance, others[cloud.order[rank]]

    distance, beside = nearest(slots, 1)
    distinct, which = np.unique(beside, return_inverse=True)
    reach = nearest(distinct, NEIGHBORS + 1)[0][which]
    usual = np.quantile(nearest(model.spread(others, _SAMPLE), NEIGHBORS + 1)[0], 1 - _RARE)
    # A group of its own on that value has no ordinary rows around it, or only a stray few.
    is_among = (distance <= reach) & (reach <= usual)
    return slots[is_among], beside[is_among]


def _on_ridges(model: Model) -> Mask:
    points, position = model.table.points, model.rows.position
    marked = np.zeros(len(position), bool)
    rising = np.sort(points[position[model.spread(np.arange(len(position)), _SAMPLE)]].T)
    is_new = np.diff(rising, prepend=-np.inf, append=np.inf) > 0
    for column in np.flatnonzero(is_new.mean(axis=1) < 1 - _RARE).tolist():
        counts = np.diff(starts := np.flatnonzero(is_new[column]))
        mode = int(counts.argmax())
        is_continuous = 2 * np.count_nonzero(counts == 1) > counts.sum() - counts[mode]
        if is_continuous and 0 < mode < len(counts) - 1 and counts[mode] > _RARE * _SAMPLE:
            marked |= points[position, column] == rising[column, starts[mode]]
    return marked
