"""The mutual reachability matrix, of which the dc-distance is the minimax path."""

from typing import Any

import numpy as np

from dctree._arrays import Floats
from dctree._checks import matrix_fits, whole
from dctree._engine.cloud import Density
from dctree._metrics import MetricLike
from dctree._model.distance_model import cloud_of
from dctree._table.reading import Options, read
from dctree._table.scales import Scale


def reachability_distances(
    X: Any,
    min_points: int = 5,
    *,
    columns: Any = None,
    scale: Scale = None,
    metric: MetricLike = "euclidean",
) -> Floats:
    """Return the n x n matrix of max(core distance of i, core distance of j, distance of i and j).

    The diagonal is zero, and a row that is left out has NaN. The options are those of ``DCTree``.

    Examples
    --------
    >>> reachability_distances([0, 1, 3], min_points=2)
    array([[0., 1., 3.],
           [1., 0., 2.],
           [3., 2., 0.]])
    """
    min_points = whole("min_points", min_points)
    table = read(X, Options(columns, scale, metric))
    space = cloud_of(table, Density(min_points)).space
    n, kept = len(table.kept), np.flatnonzero(table.kept)
    matrix_fits(n, n, "DCTree(X).spanning_tree() has the edges that matter, in linear memory.")
    points = space.embed(table.kept_points)
    # Row by row, since one operation on a whole matrix would keep Ctrl-C waiting.
    matrix, core = np.empty((n, n)), np.full(n, np.nan)
    for row, point in zip(kept, points, strict=True):
        distances = space.distance(space.pairwise(point[None], points)[0])
        matrix[row, kept] = distances
        core[row] = np.partition(distances, min_points - 1)[min_points - 1]
    for entries, own in zip(matrix, core, strict=True):
        np.maximum(entries, np.maximum(core, own), out=entries)  # NaN for a row left out
    matrix[kept, kept] = 0
    return matrix
