"""Parts a cluster: at a fork of its node, or where much of it is fringe, between its basins."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dctree._basins.fringe import side_nodes
from dctree._hierarchy.condense import large_parts
from dctree._model.edits import add, rename
from dctree._model.labelling import Labelling, label_rows
from dctree._model.selection import Selection

_LARGE = 0.1  # of a cluster: a part that is worth a split. Half as much is a crumb


def split(old: Labelling, label: int) -> Labelling:
    """Replace a cluster of one node with its large parts, which share just its rows."""
    size, is_own = old.sizes[label], old.labels == label
    is_mostly_fringe = 2 * old.model.hierarchy.mass[old.leads[label]] < size
    for way in (_at_fork, _between_basins)[:: -1 if is_mostly_fringe else 1]:
        for selection in way(old, label):
            new = label_rows(old.model, selection)
            parts = np.flatnonzero(~np.isin(new.leads, np.delete(old.nodes, label)))
            is_even = new.sizes[parts].max() <= (1 - _LARGE / 2) * size
            if is_even and np.array_equal(np.isin(new.labels, parts), is_own):
                return new
    raise ValueError(
        f"{old.names[label]} does not split into large parts. To take smaller branches off it, "
        "give a min_cluster_size."
    )


def split_at(old: Labelling, label: int, min_size: int) -> Selection:
    """Replace a cluster with the branches of at least ``min_size`` rows that it forks into."""
    branches = old.model.condensed(min_size)
    branch = branches.holding(old.nodes[label : label + 1])[0]
    parts = branches.top[(branches.parent == branch) & (branch >= 0)]
    if not len(parts):
        raise ValueError(
            f"{old.names[label]} does not split into branches of at least {min_size:,} rows. "
            "Try a smaller min_cluster_size."
        )
    return add(old, parts)


def _at_fork(old: Labelling, label: int) -> Iterator[Selection]:
    model, node = old.model, int(old.leads[label])
    large = _LARGE * model.hierarchy.mass[node]
    # A large part counts even under a coarse clustering's minimum size, unless it may be chance.
    size = min(old.min_size, max(int(large), model.default_size))
    if len(parts := large_parts(model.hierarchy, model.condensed(size), node, large)):
        new = add(old, parts)
        if (least := int(model.hierarchy.mass[parts].min())) < old.min_size:
            new = replace(new, min_size=least)  # so that pictures show each part
        yield replace(new, regions=np.union1d(new.regions, [node]))


def _between_basins(old: Labelling, label: int) -> Iterator[Selection]:
    """The cluster's node stays, and another takes a side of its fringe."""
    model, rule, size = old.model, old.selection.rule, old.sizes[label]
    if not rule.fringe:
        return
    is_free = (old.labels == label) & (model.rows.owners(old.claimants) < 0)
    weight = is_free * (1.0 if model.weights is None else model.weights)
    sizes = _LARGE * size, (1 - _LARGE) * size
    for node in side_nodes(model.hierarchy, old.basins, weight, sizes, rule.fringe == "all"):
        yield rename(add(old, np.array([node])), {int(old.leads[label]): None})
