"""Nodes that someone picked."""

import numpy as np

from dctree._arrays import Longs
from dctree._hierarchy.nodes import topmost
from dctree._model.distance_model import need_distances
from dctree._model.model import Model
from dctree._model.selection import Rule, Selection
from dctree._select.cuts import need_plain_alpha


def by_hand(model: Model, nodes: Longs, rule: Rule, min_size: int | None = None) -> Selection:
    """Select ``nodes``, unless one holds another or the tree cannot follow the ``rule``."""
    rising = np.sort(nodes)
    if not (free := topmost(model.hierarchy, rising)).all():
        outer, inner = model.ids(rising[free.argmin() - 1 :][:2])
        raise ValueError(
            f"Nodes {outer} and {inner} overlap: the first holds every row of the second. "
            "Select one of them."
        )
    if rule.fringe:
        need_distances(model, "fringe")
    if rule.height is not None:
        model = need_distances(model, "eps")
        if rule.border:
            need_plain_alpha(model)
    return Selection(nodes, rule, min_size)
