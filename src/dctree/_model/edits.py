"""Edits of a clustering, for ``Clustering`` and the widget alike. Each gives a new selection."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from dctree._arrays import Indices
from dctree._hierarchy.nodes import holders, overlapping
from dctree._model.colours import N_COLOURS
from dctree._model.labelling import NOISE, Labelling
from dctree._model.selection import Selection


def pick(old: Labelling, nodes: Indices) -> Selection:
    """Make the disjoint ``nodes`` the clusters. Those that stay keep their names and colours."""
    by_hand = replace(old.selection, nodes=nodes.astype(np.int64), recipe=None, cost=None)
    return _inheriting(old, by_hand, len(old.nodes))


def succeed(old: Labelling, new: Selection) -> Selection:
    """Return ``new``, which a method chose afresh, with the names of the nodes that stay."""
    is_same = np.array_equal(np.sort(old.nodes), np.sort(new.nodes))
    # Of clusters that are all replaced only the first few, whose colours differ, pass them on.
    return _inheriting(old, new, len(old.nodes) if is_same else N_COLOURS)


def add(old: Labelling, nodes: Indices, donors: Indices | None = None) -> Selection:
    """Add the disjoint ``nodes``, and release the clusters above and below them.

    A single node takes the first name among the ``donors`` below it: by default among all that it
    releases, from the largest down.
    """
    released = overlapping(old.model.hierarchy, old.nodes, nodes)
    new, names = pick(old, np.r_[old.nodes[~released], nodes]), old.selection.names
    donors = old.nodes[released] if donors is None else donors
    donor = next((node for node in donors.tolist() if node in names), None)
    if len(nodes) != 1 or donor is None or donor < nodes[0]:
        return new
    return replace(new, names={**new.names, int(nodes[0]): names[donor]})


def release(old: Labelling, nodes: Indices) -> Selection:
    """Drop the clusters above, at and below the disjoint ``nodes``."""
    return pick(old, old.nodes[~overlapping(old.model.hierarchy, old.nodes, nodes)])


def merge(old: Labelling, labels: list[int]) -> Selection:
    """Replace some clusters with their lowest common ancestor."""
    hierarchy, merged = old.model.hierarchy, old.nodes[sorted(labels)]
    first = hierarchy.start[merged]
    return add(old, holders(hierarchy, first.min(), first.max())[-1:], merged)


def split(old: Labelling, label: int, min_size: int) -> Selection:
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


def rename(old: Selection, names: Mapping[int, str]) -> Selection:
    """Name the clusters at some nodes."""
    names, taken = {**old.names, **names}, {NOISE}
    for name in names.values():
        if not isinstance(name, str) or not name.strip():
            raise ValueError(f"A cluster's name must be text that is not blank, not {name!r}.")
        if name in taken:
            raise ValueError(f"The name {name!r} is taken. Give each cluster its own.")
        taken.add(name)
    return replace(old, names={node: str.__str__(name) for node, name in names.items()})


def unname(old: Selection, node: int) -> Selection:
    """Give the cluster at a node back its number."""
    return replace(old, names={at: name for at, name in old.names.items() if at != node})


def fill(old: Selection, on: bool) -> Selection:
    """Give the noise to the nearest clusters, or take it back."""
    recipe = old.recipe
    if recipe is not None and recipe.fills and not on:
        recipe = recipe._replace(arguments={**recipe.arguments, "fill": False}, fills=False)
    return replace(old, rule=old.rule._replace(filled=on), recipe=recipe)


def _inheriting(old: Labelling, new: Selection, donors: int) -> Selection:
    """Return ``new`` with the names of its nodes, and the colours of the largest ``donors``."""
    names = old.selection.names
    starts = old.model.rows.start[old.nodes[:donors]].tolist()
    return replace(
        new,
        names={node: names[node] for node in new.nodes.tolist() if node in names},
        colours=dict(zip(starts, old.colours[:donors].tolist(), strict=True)),
    )
