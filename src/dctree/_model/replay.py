"""Fits nodes that were found by their anchors to a selection, so that no name lands astray."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dctree._arrays import Longs
from dctree._checks import warn
from dctree._hierarchy.nodes import ancestors, topmost
from dctree._model import edits
from dctree._model.anchors import Anchor, Place, unlike
from dctree._model.labelling import Labelling, label_rows
from dctree._model.likeness import FACTOR, likeness, sample
from dctree._model.model import Model

_SAME = 2 / 3  # of a node and of a cluster's own, that they share if they are one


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


def verified(found: Labelling, anchors: Mapping[int, Anchor]) -> Labelling:
    """Refuse a selection in which a required node, with the rows that join it, is another cluster.

    If clusters that share every row would take in groups that are new, each takes just its fringe.
    """
    sought = {node: it.cluster for node, it in anchors.items() if it.cluster and not it.optional}
    if not sought:
        return found
    model, rule, doubts = found.model, found.selection.rule, []
    for node, slots in zip(found.nodes.tolist(), found.joined(), strict=True):
        if (cluster := sought.get(node)) is None:
            continue
        some, mass = sample(slots), np.array([model.mass_of(slots)], np.float64)
        runs = np.array([[0], [len(some)]])
        more, _, fits = likeness(model, cluster.point, cluster.extent, some, runs, mass)
        if abs(more[0]) > np.log(FACTOR):
            now, then = (f"{100 * it:.3g}%" for it in cluster.extent.share * np.exp([more[0], 0]))
            doubts.append(
                f"The cluster near {cluster.words} has {now} of the rows, and had {then}."
            )
        if not fits[0]:
            if rule.fringe != "all":
                raise ValueError(unlike(cluster.words, cluster.extent.share))
            narrow = replace(found.selection, rule=rule._replace(fringe=True))
            return verified(label_rows(model, narrow), anchors)
    if doubts:
        warn(f"{' '.join(doubts[:3])} See that a name still fits, or use align.")
    return found


def as_saved(found: Labelling, places: list[Place]) -> Labelling:
    """Give a default's clusters just the rows of the nodes with sizes that are to name them.

    Such code was saved for the default of its day. Where it is far from this one, it is refused.
    """
    model, recipe = found.model, found.selection.recipe
    by_size = all(it.model is model and it.anchor and not it.anchor.by_share for it in places)
    if not (places and by_size and recipe and recipe.is_default):
        return found
    is_same = True
    for _, node, _ in places:
        slots = model.rows.slots(node)
        weights = None if model.weights is None else model.weights[slots]
        shared = np.bincount(found.labels[slots] + 1, weights, 2)[1:]
        label, mass = shared.argmax(), model.hierarchy.mass
        if not shared[label] or shared[label] < _SAME * mass[[node, found.leads[label]]].max():
            raise ValueError(_not_the_cluster(model, node))
        is_same &= found.leads[label] == node and found.sizes[label] == mass[node]
    if is_same:
        return found
    nodes = untangle(model, np.array([it.node for it in places]), [it.anchor for it in places])
    selection = edits.add(found, nodes)
    return label_rows(model, replace(selection, rule=selection.rule._replace(fringe=False)))


def label_of(found: Labelling, place: Place) -> int:
    """Return the cluster that a node stands for.

    A node that was looked up must fit one of the cluster's. Any other must lie in no other cluster.
    """
    model, node, anchor = place
    if anchor is not None:
        if (label := _fitting(found, anchor)) is None:
            raise ValueError(_not_the_cluster(model, node))
        return label
    labels = found.labels[model.rows.slots(node)]
    if len(labels) and labels[0] >= 0 and np.isin(labels, (-1, labels[0])).all():
        return int(labels[0])
    raise ValueError(f"There is no cluster at node {model.ids(np.array([node]))[0]} alone.")


def _not_the_cluster(model: Model, node: int) -> str:
    return (
        f"No cluster has just about the {model.amount(model.hierarchy.mass[node])} of that node, "
        "as the default or the data has changed. To name just those rows, write "
        "tree.select({name: node, ...})."
    )


def _fitting(found: Labelling, anchor: Anchor) -> int | None:
    hierarchy, rows = found.model.hierarchy, found.model.rows
    part = found.parts[rows.start[anchor.leaf]]
    if part < 0 or not anchor.top <= (node := found.nodes[part]) <= anchor.bottom:
        return None
    holds = hierarchy.start[anchor.leaf] < hierarchy.start[node] + hierarchy.span[node]
    return int(found.owner[part]) if holds else None


def _label(model: Model, node: int) -> object:
    return model.table.index[model.rows.position[model.rows.slots(node)][:1]].tolist()[0]
