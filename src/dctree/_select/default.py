"""The clustering that a tree is shown with."""

from dctree._model.distance_model import need_distances
from dctree._model.grid_model import GridModel
from dctree._model.model import Model
from dctree._model.selection import Selection
from dctree._select.hdbscan import hdbscan
from dctree._select.modes import modes


def default(model: Model) -> Selection:
    """Select the modes of a grid, or the default clusters of a tree of distances."""
    if isinstance(model, GridModel):
        return modes(model)
    return hdbscan(need_distances(model, "The default"))
