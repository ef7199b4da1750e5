"""A cluster for each mode of an estimate on a grid."""

import numpy as np

from dctree._arrays import Mask
from dctree._density import components
from dctree._density.estimate import KERNELS
from dctree._density.significance import SIGNIFICANCE, significant
from dctree._model.grid_model import GridModel
from dctree._model.selection import Recipe, Selection

LEVELS = 60


def modes(
    model: GridModel,
    n_levels: int | None = None,
    min_size: int = 1,
    significance: float | None = None,
) -> Selection:
    """Select the largest component around each mode that stands out.

    It must stand apart at one of ``n_levels``, or else by ``significance`` standard errors.
    """
    hierarchy = model.hierarchy
    n_levels = n_levels or (model.n_levels if significance is None else None)
    if significance is None and not n_levels and model.estimate.is_tuned:
        significance = SIGNIFICANCE
    if significance is None:
        n_levels = n_levels or LEVELS
        rounded = model.estimate.rounded(hierarchy.height, n_levels)
        kept = components.lasting(hierarchy._replace(height=rounded))
    else:
        kept = _significant(model, significance)
    nodes = components.peaks(hierarchy, kept & (hierarchy.mass >= min_size))
    size = None if min_size == 1 else min_size
    recipe = Recipe.of(
        "select_modes", n_levels=n_levels, min_cluster_size=size, significance=significance
    )
    return Selection(nodes, min_size=min_size or None, recipe=recipe)


def _significant(model: GridModel, errors: float) -> Mask:
    estimate = model.estimate
    form, in_cells = KERNELS[estimate.kernel], estimate.bandwidths / estimate.grid.widths
    own = float((form.density(np.zeros(1)) / in_cells).prod())
    variance = float((form.roughness / in_cells).prod())
    expected = np.abs(model.hierarchy.height) * estimate.grid.cell_volume[0] * len(model.rows)
    return significant(model.hierarchy, expected, own, variance, errors)
