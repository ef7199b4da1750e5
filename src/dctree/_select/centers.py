"""The optimal k-median and k-means."""

from dctree._checks import part_count
from dctree._hierarchy.centers import Centers
from dctree._model.distance_model import DistanceModel
from dctree._model.selection import Recipe, Rule, Selection


def k_median(model: DistanceModel, k: int | None, fill: bool = True) -> Selection:
    """Select around the ``k`` best centres, or for ``None`` those at the elbow of the costs."""
    return _around("k_median", model.medians, model, k, fill)


def k_means(model: DistanceModel, k: int | None, fill: bool = True) -> Selection:
    """Select the same way by squared distances."""
    return _around("k_means", model.means, model, k, fill)


def _around(
    method: str, centers: Centers, model: DistanceModel, k: int | None, fill: bool
) -> Selection:
    k = None if k is None else part_count("k", k, len(model.rows))
    count = k or centers.elbow()
    recipe = Recipe.of(method, k=k, fill=fill and None)._replace(fills=fill)
    return Selection(centers.nodes(count), Rule(filled=fill), None, recipe, centers.cost(count))
