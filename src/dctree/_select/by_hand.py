"""Nodes that someone picked."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dctree._arrays import Longs
from dctree._checks import warn
from dctree._hierarchy.nodes import topmost
from dctree._model import edits
from dctree._model.anchors import Place
from dctree._model.distance_model import need_distances
from dctree._model.labelling import Labelling, label_rows
from dctree._model.model import Model
from dctree._model.replay import untangle, verified
from dctree._model.selection import Group, Rule, Selection
from dctree._select.cuts import need_plain_alpha

Places = Sequence[Place | None]  # None is an optional node that was not found


def picked(
    model: Model,
    clusters: Sequence[tuple[str | None, Places]],
    within: Places,
    dropped: Places,
    rule: Rule,
    min_size: int | None,
) -> Labelling:
    """Select named ``clusters`` of one node or several, beside the regions of former ones."""
    places = [*(place for _, some in clusters for place in some), *dropped]
    found = [place for place in places if place]
    anchors = [place.anchor for place in found]
    nodes = untangle(model, np.array([place.node for place in found], np.int64), anchors).tolist()
    settled = iter(nodes)

    def take(some: Places) -> list[int]:
        return [node for place in some if place and (node := next(settled)) >= 0]

    parts, names, groups = [], {}, []
    for name, some in clusters:
        parts += (own := take(some))
        if len(own) > 1:
            groups.append(Group(name, frozenset(own)))
        elif own and name is not None:
            names[own[0]] = name
    if lost := len(places) - len(nodes) + nodes.count(-1):
        message = f"{lost:,} of {len(places):,} nodes were not found, as the data has changed."
        if not parts:
            raise ValueError(message)
        warn(f"{message} They were optional.")
    selection = by_hand(model, np.array(parts, np.int64), rule, min_size)
    regions = np.array(take(dropped) + [place.node for place in within if place], np.int64)
    selection = replace(selection, names=names, groups=tuple(groups))
    selection = edits.checked_names(edits.with_regions(model.hierarchy, selection, regions))
    by_node = {node: anchor for node, anchor in zip(nodes, anchors, strict=True) if anchor}
    return verified(label_rows(model, selection), by_node)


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
