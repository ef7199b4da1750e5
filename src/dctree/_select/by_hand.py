"""Nodes that someone picked."""

import numpy as np

from dctree._arrays import Longs
from dctree._hierarchy.nodes import topmost
from dctree._model.distance_model import need_distances
from dctree._model.model import Model
from dctree._model.selection import Rule, Selection
from dctree._select.cuts import need_plain_alpha


def by_hand(model: Model, nodes: Longs, eps: float | None = None, border: bool = True) -> Selection:
    """Select ``nodes``, unless one holds another. ``eps`` is as far as they reach."""
    rising = np.sort(nodes)
    if not (free := topmost(model.hierarchy, rising)).all():
        outer, inner = model.ids(rising[free.argmin() - 1 :][:2])
        raise ValueError(
            f"Nodes {outer} and {inner} overlap: the first holds every row of the second. "
            "Select one of them."
        )
    if eps is None:
        return Selection(nodes)
    model = need_distances(model, "eps")
    if border:
        need_plain_alpha(model)
    return Selection(nodes, Rule(eps, border))
