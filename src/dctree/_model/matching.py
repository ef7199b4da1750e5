"""Matches the clusters of two tables, by where the rows of the new one fall under the old."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dctree._arrays import Ints
from dctree._model import edits
from dctree._model.labelling import Labelling
from dctree._model.predict import predict
from dctree._model.selection import Selection

_HEIR = 0.25  # the least share of a new cluster that must fall in an old one, to take its name


def links(new: Labelling, old: Labelling) -> pd.DataFrame:
    """Return the pairs of labels of which one holds most of the other, the most shared first.

    ``shared`` is the weight of the new rows in both, and ``part`` its share of the new cluster.
    """
    fallen, width = _fallen(new, old), old.n_clusters + 1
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
    heirs: dict[int, list[int]] = {}
    taken = set[int]()
    pairs = links(new, old)
    for label, was, part in zip(pairs["new"], pairs["old"], pairs["part"], strict=True):
        is_first = was not in heirs and part >= _HEIR
        if label not in taken and (is_first or (part > 0.5 and old.group_of(was) is not None)):
            heirs.setdefault(was, []).append(label)
            taken.add(label)
    carried, selection = {old.given[was] for was in heirs} - {None}, new.selection
    selection = replace(
        selection,
        names={node: name for node, name in selection.names.items() if name not in carried},
        groups=tuple(
            it._replace(name=None) if it.name in carried else it for it in selection.groups
        ),
    )
    groups = [(old.given[was], new.nodes_of(some)) for was, some in heirs.items() if some[1:]]
    names = {int(new.leads[some[0]]): old.given[was] for was, some in heirs.items() if not some[1:]}
    selection = edits.rename(selection, {node: name for node, name in names.items() if name})
    if groups:
        selection = edits.group(replace(new, selection=selection), groups)
    starts = new.model.rows.start[new.leads].tolist()
    colours = {starts[it]: int(old.colours[was]) for was, some in heirs.items() for it in some}
    return replace(selection, colours=colours)


def compare(new: Labelling, old: Labelling) -> pd.DataFrame:
    """Return a row for each pair of matching clusters, and for each that has no match."""
    pairs = links(new, old)
    is_split = pairs["old"].duplicated(keep=False)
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
        labels = listed[side].astype("Int64")
        columns[side] = labels.mask(labels < 0)
        columns[f"{side}_name"] = listed[side].map(pd.Series(found.names, dtype=object))
        columns[f"{side}_size"] = labels.map(pd.Series(found.sizes)).convert_dtypes()
    return pd.DataFrame(columns | {"shared": listed["shared"]})


def _fallen(new: Labelling, old: Labelling) -> Ints:
    """Return the label that the old clustering gives the row in each slot of the new one."""
    if new.model is old.model:
        return old.labels
    for found in new, old:
        found.model.table.need_coordinates("Matching the clusters of another tree")
    rows = old.model.table.read(new.model.table.original())
    labels = np.full(len(rows.kept), -1, np.int32)
    labels[rows.kept] = predict(old, rows.points)
    return labels.take(new.model.rows.position)
