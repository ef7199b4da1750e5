"""A selection applied to its model: the cluster of every row."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dctree._arrays import Ints, Longs, Mask, Sizes, inverse
from dctree._basins.fringe import with_fringe
from dctree._hierarchy.condense import Condensed
from dctree._model.colours import assign_colours
from dctree._model.distance_model import need_distances
from dctree._model.model import Model
from dctree._model.selection import Selection

NOISE = "Noise"


@dataclass(frozen=True, eq=False)
class Labelling:
    """Labels number the clusters from the largest down, and noise is -1."""

    model: Model
    selection: Selection  # with its nodes in the order of their labels
    sizes: Sizes  # by label
    labels: Ints  # by slot
    unfilled: Ints  # the same, before the noise was filled

    @property
    def nodes(self) -> Longs:
        return self.selection.nodes

    @property
    def min_size(self) -> int:
        return self.selection.min_size or self.model.default_size

    @cached_property
    def names(self) -> list[str]:
        """Each cluster's name. A given name has the right of way over a numbered one."""
        names, given = [], set(self.selection.names.values())
        for label, node in enumerate(self.nodes.tolist()):
            numbered = f"Cluster {label}"
            while numbered in given:
                numbered += "*"
            names.append(self.selection.names.get(node, numbered))
        return names

    @cached_property
    def colours(self) -> Longs:
        """Each cluster's place in the palette."""
        start, mass = self.model.rows.start, self.model.hierarchy.mass
        return assign_colours(start[self.nodes], mass[self.nodes], self.selection.colours)

    def condensed(self) -> Condensed:
        """Return the branches at this selection's minimum size."""
        return self.model.condensed(self.min_size)

    def core(self) -> Mask:
        """Mark the slots that lie in their cluster's node."""
        return self.model.rows.owners(self.nodes) >= 0


def label_rows(model: Model, selection: Selection) -> Labelling:
    """Give each row its cluster: by the node that holds it, or else by the selection's rule."""
    nodes, rule = np.sort(selection.nodes), selection.rule
    unfilled = model.rows.owners(nodes)
    if rule.border and rule.height is not None:
        _add_borders(model, unfilled, rule.height)
    if rule.fringe:
        basins = need_distances(model, "fringe").basins_for(len(nodes))
        unfilled = with_fringe(model.hierarchy, basins, unfilled, everywhere=rule.fringe == "all")
    labels = _filled(model, unfilled) if rule.filled else unfilled
    sizes = model.sizes(labels + 1, len(nodes) + 1)[1:]
    falling = np.argsort(-sizes, kind="stable")
    renumber = np.append(inverse(falling), np.int32(-1))
    labels = renumber[labels]
    selection = replace(selection, nodes=nodes[falling].astype(np.int64))
    unfilled = renumber[unfilled] if rule.filled else labels
    return Labelling(model, selection, sizes[falling], labels, unfilled)


def _add_borders(model: Model, labels: Ints, eps: float) -> None:
    """Give DBSCAN's border rows their labels, in place."""
    graph, slot = need_distances(model, "eps").graph, model.rows.slot_of_rank
    ranks = np.flatnonzero((graph.border <= eps) & (graph.core > eps))
    ranks = ranks[labels[slot[ranks]] < 0]
    labels[slot[ranks]] = labels[slot[graph.anchor[ranks]]]


def _filled(model: Model, labels: Ints) -> Ints:
    """Return ``labels`` with each noise row in the cluster of its nearest clustered row."""
    if labels.min() >= 0 or labels.max() < 0:
        return labels
    noise, filled = np.flatnonzero(labels < 0), labels.copy()
    filled[noise] = labels[model.nearest_to_own(noise, labels >= 0)]
    return filled
