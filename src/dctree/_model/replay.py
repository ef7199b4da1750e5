"""Fits nodes that were found by their anchors to a selection, so that no name lands astray."""

from collections.abc import Sequence

import numpy as np

from dctree._arrays import Longs
from dctree._hierarchy.nodes import ancestors, topmost
from dctree._model.anchors import Anchor, Place
from dctree._model.labelling import Labelling
from dctree._model.model import Model


def untangle(model: Model, nodes: Longs, anchors: Sequence[Anchor | None]) -> Longs:
    """Move down each anchored node that has grown over another one's anchor on changed data.

    Where that would leave a fragment, an optional node gives way, and becomes -1.
    """
    found = {at: anchor for at, anchor in enumerate(anchors) if anchor is not None}
    if not found or topmost(model.hierarchy, np.sort(nodes)).all():
        return nodes
    start, span, mass = model.hierarchy.start, model.hierarchy.span, model.hierarchy.mass
    nodes, is_taken = nodes.copy(), np.zeros(span[0], bool)
    for at in sorted(found, key=lambda at: (found[at].optional, -mass[nodes[at]])):
        least = found[at].bottom
        if not (needed := is_taken[start[least] : start[least] + span[least]]).any():
            needed[:] = True
        elif found.pop(at).optional:
            nodes[at] = -1
        else:
            raise ValueError(
                f"Two of the nodes overlap in one cluster, near row {_label(model, least)!r}. The "
                "data or the options have changed too much to tell them apart."
            )
    places = np.sort(start[[anchor.leaf for anchor in found.values()]])
    for at, anchor in found.items():
        path = ancestors(model.hierarchy, anchor.leaf, mass[nodes[at]])
        path = path[path >= nodes[at]]
        ends = np.searchsorted(places, [start[path], start[path] + span[path]])
        nodes[at] = path[np.argmax(ends[1] - ends[0] == 1)]
    return nodes


def label_of(found: Labelling, place: Place) -> int:
    """Return the cluster that a node stands for.

    A node that was looked up must fit one of the cluster's. Any other must lie in no other cluster.
    """
    model, (_, node, anchor), recipe = found.model, place, found.selection.recipe
    labels = found.labels[model.rows.slots(node)]
    if anchor is None:
        if len(labels) and labels[0] >= 0 and np.isin(labels, (-1, labels[0])).all():
            return int(labels[0])
        raise ValueError(f"There is no cluster at node {model.ids(np.array([node]))[0]} alone.")
    label = _fitting(found, anchor)
    # Code with sizes was saved for the default of its day, and another takes other rows.
    if recipe and recipe.is_default and not anchor.by_share and label is not None:
        is_same = (labels == label).all() and found.sizes[label] == model.hierarchy.mass[node]
        label = label if is_same else None
    if label is None:
        raise ValueError(
            f"No cluster has just about the {len(labels):,} rows of that node, as the default or "
            "the data has changed. To name just those rows, write tree.select({name: node, ...})."
        )
    return label


def _fitting(found: Labelling, anchor: Anchor) -> int | None:
    hierarchy, rows = found.model.hierarchy, found.model.rows
    part = found.parts[rows.start[anchor.leaf]]
    if part < 0 or not anchor.top <= (node := found.nodes[part]) <= anchor.bottom:
        return None
    holds = hierarchy.start[anchor.leaf] < hierarchy.start[node] + hierarchy.span[node]
    return int(found.owner[part]) if holds else None


def _label(model: Model, node: int) -> object:
    return model.table.index[model.rows.position[model.rows.slots(node)][:1]].tolist()[0]
