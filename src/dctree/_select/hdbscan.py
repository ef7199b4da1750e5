"""HDBSCAN's selections, and the default."""

import math

from dctree._hierarchy import automatic
from dctree._model.distance_model import DistanceModel
from dctree._model.selection import Recipe, Selection


def hdbscan(
    model: DistanceModel,
    min_size: int | None = None,
    method: str = "eom",
    epsilon: float = 0.0,
    max_size: int | None = None,
) -> Selection:
    """Select branches of at least ``min_size`` rows, or with ``None`` the default clusters."""
    options = automatic.Options(method, epsilon, max_size or math.inf)
    recipe = Recipe.of(
        "hdbscan",
        min_cluster_size=min_size,
        method=None if method == "eom" else "leaf",
        epsilon=epsilon or None,
        max_cluster_size=max_size,
    )
    if min_size is None:
        nodes = automatic.default_nodes(model.chance, model.survey, options)
    else:
        nodes = automatic.hdbscan(model.hierarchy, min_size, model.levels.floor, options)
    return Selection(nodes, min_size=min_size or model.default_size, recipe=recipe)
