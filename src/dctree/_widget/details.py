"""What a page asks for on demand, so that no row's values sit in the synced state."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dctree._arrays import Floats
from dctree._model.labelling import Labelling, label_rows
from dctree._model.selection import Selection
from dctree._table.explain import Side, contrast, explaining, is_embedding, treatment
from dctree._table.table import Table
from dctree._table.words import is_free_text
from dctree._view.contrasts import comparable, sides
from dctree._view.examples import examples
from dctree._view.naming import suggest_names
from dctree._view.scatter import Scatter, title
from dctree._view.text import cell_text
from dctree._widget.finder import labels_of

_GLANCE = 8  # values of a row, in a tooltip
_TYPICAL_ROWS, _TYPICAL_COLUMNS = 10, 40
_LONGEST_TEXT = 600  # characters
_CONTRASTS = 8
_FAINT = 0.05  # a category whose shares differ by less, as any date or name does, is no news
_BINS = 28
_SCREENING_ROWS = 2000


def row(
    found: Labelling, scatter: Scatter, slot: int, first: list[str], is_whole: bool
) -> dict[str, Any]:
    """Describe the row in a slot, with the columns titled ``first`` before the others."""
    table, position = found.model.table, found.model.rows.position[slot]
    cells = table.frame.iloc[[position]]
    cells = pd.concat([_readable(table, cells), _nameless(table, cells)], axis=1)
    names = list(map(title, cells.columns))
    order = sorted(range(len(names)), key=lambda at: [*first, names[at]].index(names[at]))
    shown = order if is_whole else order[:_GLANCE]
    values = [[names[at], _text(cells.iloc[0, at])] for at in shown]
    x, y = scatter.locate(slot)
    for axis, share in (scatter.y, y), (scatter.x, x):
        if share is not None and axis.kind != "map" and scatter.name(axis.number) not in names:
            value = axis.low * (1 - share) + axis.high * share
            values.insert(0, [scatter.name(axis.number), cell_text(value)])
    label, cluster = labels_of(table.index[[position]])[0], int(found.labels[slot])
    described = {"slot": slot, "label": label, "cluster": cluster, "x": x, "y": y}
    return described | {"values": values, "more": len(order) - len(shown)}


def typical_rows(found: Labelling, node_id: int) -> dict[str, Any]:
    """Return ``examples`` for a cluster or any other node, with any free text first."""
    found, label = _as_cluster(found, node_id)
    table, rows = found.model.table, found.model.rows.position
    positions, frame = examples(found, label, _TYPICAL_ROWS), _readable(table, table.frame)
    some = frame.iloc[rows[:: len(rows) // _SCREENING_ROWS + 1]]
    columns = [(at, is_free_text(it)) for at, (_, it) in enumerate(some.items())]
    columns = [it for it in columns if not is_embedding(some.iloc[:, it[0]])]
    columns = sorted(columns, key=lambda it: not it[1])[:_TYPICAL_COLUMNS]
    return {
        "labels": list(labels_of(table.index[positions])),
        "columns": [
            {
                "title": title(frame.columns[at]),
                "isText": is_text,
                "cells": list(map(_text, frame.iloc[positions, at])),
            }
            for at, is_text in columns
        ],
    }


def suggestions(found: Labelling) -> dict[int, str]:
    """Return ``suggest_names``, where there are columns to go by."""
    return suggest_names(found, None) if found.model.table.metric.has_coordinates else {}


def contrasts(found: Labelling, node_id: int, against: str, min_size: int) -> list[dict[str, Any]]:
    """Return the first rows of ``explain`` for a cluster or any other node, with histograms.

    A sibling is one among the branches of ``min_size``.
    """
    model = found.model
    model.table.need_coordinates("Explaining a cluster")
    found, label = _as_cluster(found, node_id)
    found = replace(found, selection=replace(found.selection, min_size=min_size))
    inside, outside = sides(found, label, against)
    if not len(inside) or not len(outside):
        return []
    weights = model.table.source.weights
    columns = [
        (it, treatment(it, model.rows.position))
        for it in explaining(_readable(model.table, comparable(model.table, inside)))
    ]
    if len(columns) > _CONTRASTS:  # a wide table is screened on some of its rows
        ours, theirs = (side[:: len(side) // _SCREENING_ROWS + 1] for side in (inside, outside))
        few = np.r_[ours, theirs]
        here, there = np.split(np.arange(len(few)), [len(ours)])
        weighing = None if weights is None else weights[few]
        columns.sort(key=lambda it: -contrast(it[0].take(few), it[1], here, there, weighing).score)
    scored = [
        (contrast(it, kind, inside, outside, weights), it) for it, kind in columns[:_CONTRASTS]
    ]
    rows = []
    for gap, column in sorted(scored, key=lambda pair: -pair[0].score):
        if pd.isna(gap.cluster) or (gap.category is not None and gap.score < _FAINT):
            continue
        if gap.kind == "numeric":
            drawn = _histogram([Side.of(column, it, weights) for it in (inside, outside)])
            typical = _apart(gap.cluster, gap.other, 4)
        else:
            drawn = {"inside": [gap.cluster], "outside": [gap.other]}
            drawn["bins"] = ["yes" if gap.kind == "rate" else cell_text(gap.category)]
            typical = f"{gap.cluster:.0%}", f"{gap.other:.0%}"
        drawn |= {"typicalInside": typical[0], "typicalOutside": typical[1]}
        rows.append(drawn | {"column": title(column.name), "kind": gap.kind})
    return rows


def _as_cluster(found: Labelling, node_id: int) -> tuple[Labelling, int]:
    """Return a clustering in which a node is selected, and its label there."""
    node = found.model.nodes(node_id)
    if node[0] not in found.nodes:
        found = label_rows(found.model, Selection(node))
    return found, int(found.owner[np.argmax(found.nodes == node)])


def _readable(table: Table, frame: pd.DataFrame) -> pd.DataFrame:
    """Return the columns of the table's ``frame`` but those that are merely numbered."""
    return frame.iloc[:, len(table.shown) * table.is_nameless :]


def _nameless(table: Table, frame: pd.DataFrame) -> pd.DataFrame:
    return frame.iloc[:, : len(table.shown) * table.is_nameless]


def _text(cell: object) -> str:
    if isinstance(cell, str) and len(cell) <= _LONGEST_TEXT:
        return cell
    return f"{cell[:_LONGEST_TEXT]}…" if isinstance(cell, str) else cell_text(cell, 7)


def _apart(a: object, b: object, least: int) -> tuple[str, str]:
    """Return two values as text, with more digits where that is needed to tell them apart."""
    digits = next((it for it in range(least, 10) if cell_text(a, it) != cell_text(b, it)), least)
    return cell_text(a, digits), cell_text(b, digits)


def _histogram(sides: list[Side]) -> dict[str, Any]:
    numbers = [side.numbers() for side in sides]
    finite = [it[np.isfinite(it)] if np.isfinite(it).any() else np.zeros(1) for it in numbers]
    # The far tails go into the end bins, or one outlier would squeeze all else into a single bar.
    ends = [np.quantile(it, [0.005, 0.995], method="nearest") for it in finite]
    low, high = float(np.min(ends)), float(np.max(ends))
    is_count = high - low < _BINS and all((it == np.round(it)).all() for it in finite)
    count = int(high - low) + 1 if is_count else _BINS

    def shares(values: Floats, side: Side) -> list[float]:
        bins = np.clip((values - low) / ((high - low) or 1) * count, 0, count - 1).astype(int)
        sizes = np.bincount(bins, side.weights, count)
        return list((sizes / sizes.sum()).tolist())

    inside, outside = map(shares, numbers, sides, strict=True)
    titles = ["", ""] if sides[0].cells.dtype.kind in "mM" else list(_apart(low, high, 3))
    return {"inside": inside, "outside": outside, "bins": titles}
