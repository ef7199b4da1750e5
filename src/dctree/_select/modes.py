"""A cluster for each mode of an estimate on a grid."""

from dctree._density import components
from dctree._model.grid_model import GridModel
from dctree._model.selection import Recipe, Selection

LEVELS = 60


def modes(model: GridModel, n_levels: int | None = None, min_size: int = 1) -> Selection:
    """Select the largest component around each mode that stands apart at one of ``n_levels``."""
    hierarchy, count = model.hierarchy, n_levels or model.n_levels or LEVELS
    rounded = hierarchy._replace(height=model.estimate.rounded(hierarchy.height, count))
    nodes = components.peaks(rounded, components.lasting(rounded) & (hierarchy.mass >= min_size))
    size = None if min_size == 1 else min_size
    recipe = Recipe.of("select_modes", n_levels=n_levels, min_cluster_size=size)
    return Selection(nodes, min_size=min_size or None, recipe=recipe)
