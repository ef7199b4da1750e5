"""HDBSCAN's selections: the textbook one, the default, and a given number of clusters."""

import math

from dctree._arrays import Longs
from dctree._basins.fringe import nodes_of
from dctree._basins.joins import cut
from dctree._checks import part_count
from dctree._hierarchy import hdbscan as textbook
from dctree._hierarchy.nodes import standing_mass
from dctree._model.distance_model import DistanceModel
from dctree._model.selection import Recipe, Rule, Selection


def hdbscan(
    model: DistanceModel,
    min_size: int | None = None,
    method: str = "eom",
    epsilon: float = 0.0,
    max_size: int | None = None,
) -> Selection:
    """Select branches of at least ``min_size`` rows, or with no option the default clusters."""
    recipe = Recipe.of(
        "hdbscan",
        min_cluster_size=min_size,
        method=None if method == "eom" else "leaf",
        epsilon=epsilon or None,
        max_cluster_size=max_size,
    )._replace(is_default=min_size is None)
    if not recipe.arguments:
        nodes = model.default_nodes
        return Selection(nodes, Rule(fringe=True), _size_showing(model, nodes), recipe)
    size, floor = min_size or model.default_size, model.levels.floor
    nodes = textbook.hdbscan(model.hierarchy, size, floor, method, epsilon, max_size or math.inf)
    return Selection(nodes, min_size=size, recipe=recipe)


def k_clusters(model: DistanceModel, k: int) -> Selection:
    """Select ``k`` groups of basins, which share every row but the outliers."""
    basins = model.basins_for(k := part_count("n_clusters", k, len(model.rows)))
    if k > len(basins.peak):
        raise ValueError(
            f"n_clusters is {k:,}, but the tree has only {len(basins.peak):,} distinct rows."
        )
    nodes = nodes_of(model.hierarchy, basins, cut(basins.joins, k))
    recipe = Recipe.of("hdbscan", n_clusters=k)
    return Selection(nodes, Rule(fringe="all"), _size_showing(model, nodes), recipe)


def _size_showing(model: DistanceModel, nodes: Longs) -> int:
    """Return the largest minimum size, up to the root of n, at which ``nodes`` lie on branches."""
    mass = model.hierarchy.mass
    return max(
        min(int(standing_mass(model.hierarchy, nodes).min()), math.isqrt(int(mass[0]))),
        min(model.cloud.min_points, int(mass[0]) // len(nodes)),
        2,
    )
