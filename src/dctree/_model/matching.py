"""Matches the clusters of two tables, by where the rows of the new one fall under the old."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dctree._arrays import Floats, Ints, Longs, inverse
from dctree._hierarchy.nodes import births
from dctree._model import edits
from dctree._model.distance_model import DistanceModel
from dctree._model.labelling import Labelling, label_rows
from dctree._model.predict import predict_parts
from dctree._model.selection import Selection

_HEIR = 0.25  # the least share of a new cluster that must fall in an old one, to take its name
_REACH = 2.0  # times the height at which an old row joins the tree: a filled cluster ends there


def _links(new: Labelling, old: Labelling, nodes: Longs) -> pd.DataFrame:
    """Return the pairs of labels of which one holds most of the other, the most shared first.

    ``nodes`` is where each new row falls. ``shared`` is the weight of the new rows in both, and
    ``part`` its share of the new cluster.
    """
    owner = np.full(len(old.model.hierarchy.parent) + 1, -1, np.int32)
    owner[old.nodes] = old.owner
    fallen, width = owner[nodes], old.n_clusters + 1
    pair, keys = pd.factorize((new.labels.astype(np.int64) + 1) * width + fallen + 1)
    pairs = pd.DataFrame({"new": keys // width - 1, "old": keys % width - 1})
    pairs = pairs.assign(shared=new.model.sizes(pair))[pairs["old"] >= 0]
    # A few strays are not most of an old cluster, even if nothing else is left of it.
    growth = new.model.hierarchy.mass[0] / old.model.hierarchy.mass[0]
    of_old = pairs.groupby("old")["shared"].transform("sum")
    of_old = np.maximum(of_old, old.sizes[pairs["old"]] * growth / 2)
    pairs["part"] = pairs["shared"] / np.append(new.sizes, np.inf)[pairs["new"]]
    is_linked = (pairs["new"] >= 0) & ((pairs["part"] > 0.5) | (2 * pairs["shared"] > of_old))
    linked: pd.DataFrame = pairs[is_linked]
    return linked.sort_values(["shared", "old", "new"], ascending=[False, True, True])


def align(new: Labelling, old: Labelling) -> Selection:
    """Return the new selection with the names, colours and groups of the old clusters."""
    return _aligned(new, old, _fallen(new, old))


def _aligned(new: Labelling, old: Labelling, nodes: Longs) -> Selection:
    if (outer := set(old.selection.outer_groups().values())) and not new.selection.groups:
        parts = label_rows(old.model, edits.ungroup(old, outer))  # whose names come first
        new = label_rows(new.model, _aligned(new, parts, nodes))
    heirs: dict[int, list[int]] = {}
    taken = set[int]()
    pairs = _links(new, old, nodes)
    for label, was, part in zip(pairs["new"], pairs["old"], pairs["part"], strict=True):
        is_first = was not in heirs and part >= _HEIR
        if label not in taken and (is_first or (part > 0.5 and old.group_of(was) is not None)):
            heirs.setdefault(was, []).append(label)
            taken.add(label)
    carried, selection = {old.given[was] for was in heirs} - {None}, new.selection
    grouped = {was: new.nodes_of(some) for was, some in sorted(heirs.items()) if some[1:]}
    # A group may bear the name of one of its parts, and no other cluster may.
    holder = {node: old.given[was] for was, some in grouped.items() for node in some.tolist()}
    selection = replace(
        selection,
        names={
            at: it
            for at, it in selection.names.items()
            if it not in carried or holder.get(at) == it
        },
        groups=tuple(
            it._replace(name=None) if it.name in carried else it for it in selection.groups
        ),
    )
    groups = [(old.given[was], some) for was, some in grouped.items()]
    names = {int(new.leads[heirs[was][0]]): old.given[was] for was in heirs.keys() - grouped.keys()}
    selection = edits.rename(selection, {node: name for node, name in names.items() if name})
    if groups:
        selection = edits.group(replace(new, selection=selection), groups)
    starts = new.model.rows.start[new.leads].tolist()
    colours = {starts[it]: int(old.colours[was]) for was, some in heirs.items() for it in some}
    others = (it for was in grouped for it in sorted(heirs[was])[1:])  # keep theirs for an ungroup
    colours |= {starts[it]: int(new.colours[it]) for it in others}
    return replace(selection, colours=colours)


def compare(new: Labelling, old: Labelling) -> pd.DataFrame:
    """Return a row for each pair of matching clusters, and for each that has no match."""
    pairs = _links(new, old, _fallen(new, old))
    pieces = pairs.groupby("old")["new"].transform("size")
    is_split = pieces > np.bincount(old.owner)[pairs["old"]]  # a group was in pieces before
    is_merged = pairs["new"].duplicated(keep=False) | (pairs["part"] < _HEIR)
    # Of a cluster that is both, a piece that is mostly its own has split off.
    is_merged &= ~is_split | (pairs["part"] <= 0.5)
    pairs["change"] = np.select([is_merged, is_split], ["merged", "split"], "kept")
    lost = pd.DataFrame({"old": np.setdiff1d(np.arange(old.n_clusters), pairs["old"])})
    come = pd.DataFrame({"new": np.setdiff1d(np.arange(new.n_clusters), pairs["new"])})
    lost, come = lost.assign(new=-1, change="lost"), come.assign(old=-1, change="new")
    listed = pd.concat([pairs, lost.assign(shared=0)]).sort_values("old", kind="stable")
    listed = pd.concat([listed, come.assign(shared=0)], ignore_index=True)
    columns: dict[str, Any] = {"change": listed["change"].astype(str)}
    for side, found in ("old", old), ("new", new):
        labels = listed[side].to_numpy(np.int64)
        columns[side] = pd.arrays.IntegerArray(labels, labels < 0)
        columns[f"{side}_name"] = listed[side].map(pd.Series(found.names, dtype=object))
        columns[f"{side}_size"] = pd.array(found.sizes).take(labels, allow_fill=True)
    return pd.DataFrame(columns | {"shared": listed["shared"]})


def _fallen(new: Labelling, old: Labelling) -> Longs:
    """Return the old node that the row in each slot of the new tree would go with, or -1."""
    nodes = np.append(old.nodes, -1)
    if new.model is old.model:
        return nodes.take(old.parts)
    if new.model.table.source.frame_id is old.model.table.source.frame_id:
        slots = old.model.rows.slot.take(new.model.rows.position)
        if slots.min() >= 0:  # a row of the old tree falls where it lies
            return nodes.take(old.parts.take(slots))
    for found in new, old:
        found.model.table.need_coordinates("Matching the clusters of another tree")
    rows = old.model.table.read(new.model.table.original())
    parts = np.full(len(rows.kept), -1, np.int32)
    parts[rows.kept] = _parts_within_reach(old, rows.points)
    return nodes.take(parts.take(new.model.rows.position))


def _parts_within_reach(old: Labelling, points: Floats) -> Ints:
    """Predict, but let no fill take in rows that are far from all of the old table."""
    model, rule = old.model, old.selection.rule
    if not rule.filled or not len(points):
        return predict_parts(old, points)
    if not isinstance(model, DistanceModel):
        unfilled = replace(old.selection, rule=rule._replace(filled=False))
        return predict_parts(replace(old, selection=unfilled), points)
    with model.workers() as workers:
        queries, order = model.cloud.arrange(points, workers)
        distance, rank = model.cloud.neighbors_of(queries, 1, workers)
    nearest = model.rows.slot_of_rank[rank[0]]
    reach = np.maximum(births(model.hierarchy, model.leaves[nearest]), model.levels.floor)
    return np.where(distance[0] <= _REACH * reach, old.parts[nearest], -1)[inverse(order)]
