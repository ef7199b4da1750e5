"""Which rows a polygon on the scatter encloses."""

from typing import Any

import numpy as np

from dctree._arrays import Floats
from dctree._model.model import Model
from dctree._view.scatter import Scatter


def votes(model: Model, scatter: Scatter, x: int, y: int, corners: Any) -> Floats:
    """Return by slot the weight of a point inside, minus that of one outside, or 0 if not drawn.

    The ``corners`` are in the units of the coordinates numbered ``x`` and ``y``.
    """
    import shapely  # slow to import

    try:
        corners = np.array(corners, np.float64).reshape(len(corners), 2)
    except TypeError, ValueError:
        corners = np.empty((0, 2))
    if len(corners) < 3 or not np.isfinite(corners).all():
        raise ValueError("A lasso needs three or more corners, each a pair of numbers (x, y).")
    plotted = {it.number: it for it in (scatter.x, scatter.y)}
    across, up = (plotted.get(it) or scatter.coordinate(it) for it in (x, y))
    ring = np.c_[across.share(corners[:, 0]), up.share(corners[:, 1])]
    # A hand crosses its own line, and means all that it has gone around.
    shape = shapely.make_valid(shapely.Polygon(ring), method="structure", keep_collapsed=False)
    xs, ys = across.shares, up.shares
    (left, bottom), (right, top) = ring.min(axis=0), ring.max(axis=0)
    near = np.flatnonzero((left <= xs) & (xs <= right) & (bottom <= ys) & (ys <= top))
    sides = np.where(np.isnan(xs + ys), 0.0, -1.0)
    sides[near[shapely.intersects_xy(shape, xs[near], ys[near])]] = 1
    by_slot = np.zeros(len(model.rows))
    by_slot[scatter.slots] = sides
    return by_slot if model.weights is None else by_slot * model.weights
