"""Selections at one height: DBSCAN and level sets."""

import math

from dctree._hierarchy import cuts
from dctree._model.distance_model import DistanceModel
from dctree._model.model import Model
from dctree._model.selection import Recipe, Rule, Selection


def dbscan(model: DistanceModel, eps: float, border: bool, min_size: int | None) -> Selection:
    """Select the components at ``eps``."""
    recipe = Recipe.of("dbscan", eps=eps, min_cluster_size=min_size, border=border and None)
    return _dbscan(model, eps, border, min_size or 0, recipe)


def dbscan_for(model: DistanceModel, k: int, border: bool, min_size: int | None) -> Selection:
    """Select the components at the eps where ``k`` of them last longest."""
    size = min_size or model.default_size
    eps = cuts.eps_for_clusters(model.hierarchy, k, size, model.levels.floor)
    recipe = Recipe.of("dbscan", n_clusters=k, min_cluster_size=min_size, border=border and None)
    return _dbscan(model, eps, border, size, recipe._replace(is_default=min_size is None))


def level_set(
    model: Model, density: float | None, mass: float | None, min_size: int | None
) -> Selection:
    """Select the components above a ``density``, or else of the densest share ``mass``."""
    if density is not None:
        height = model.levels.height_at_density(density)
    else:
        height = model.levels.height_at_share(mass or 0.0)
    recipe = Recipe.of("level_set", density=density, mass=mass, min_cluster_size=min_size)
    rule = Rule(None if height == -math.inf else height)
    return Selection(cuts.cut(model.hierarchy, height, min_size or 0), rule, min_size, recipe)


def cut(model: DistanceModel, eps: float, min_size: int) -> Selection:
    """Select as DBSCAN does or, where alpha leaves no border rows, just the components."""
    if model.cloud.alpha == 1:
        return dbscan(model, eps, True, min_size)
    return Selection(cuts.cut(model.hierarchy, eps, min_size), Rule(eps), min_size)


def need_plain_alpha(model: DistanceModel) -> None:
    """Refuse DBSCAN on a tree whose heights are not its eps."""
    if model.cloud.alpha != 1:
        raise ValueError("DBSCAN needs a tree with alpha=1. Cut this one with level_set.")


def _dbscan(model: DistanceModel, eps: float, border: bool, size: int, recipe: Recipe) -> Selection:
    need_plain_alpha(model)
    nodes = cuts.cut(model.hierarchy, eps, size)
    return Selection(nodes, Rule(eps, border), size if size > 1 else None, recipe)
