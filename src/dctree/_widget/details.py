"""What a page asks for on demand, so that no row's values sit in the synced state."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dctree._arrays import Floats
from dctree._model.labelling import Labelling, label_rows
from dctree._model.selection import Selection
from dctree._table.explain import Side, contrast, explaining, treatment
from dctree._view.contrasts import comparable, sides
from dctree._view.scatter import Scatter, title
from dctree._view.text import cell_text
from dctree._widget.finder import labels_of

_ROW_VALUES = 10
_CONTRASTS = 8
_FAINT = 0.05  # a category whose shares differ by less, as any date or name does, is no news
_BINS = 28
_SCREENING_ROWS = 2000


def row(found: Labelling, scatter: Scatter, slot: int) -> dict[str, Any]:
    """Describe the row in a slot."""
    table, position = found.model.table, found.model.rows.position[slot]
    frame = table.frame
    shown = frame.iloc[:, :_ROW_VALUES].items()
    values = [[title(name), cell_text(column.iloc[position], 7)] for name, column in shown]
    if frame.shape[1] > _ROW_VALUES:
        values.append([f"{frame.shape[1] - _ROW_VALUES:,} more columns", "…"])
    x, y = scatter.locate(slot)
    label, cluster = labels_of(table.index[[position]])[0], int(found.labels[slot])
    return {"slot": slot, "label": label, "cluster": cluster, "values": values, "x": x, "y": y}


def contrasts(found: Labelling, node_id: int, against: str, min_size: int) -> list[dict[str, Any]]:
    """Return the first rows of ``explain`` for a cluster or any other node, with histograms.

    A sibling is one among the branches of ``min_size``.
    """
    model, node = found.model, found.model.nodes(node_id)
    model.table.need_coordinates("Explaining a cluster")
    if node[0] not in found.nodes:
        found = label_rows(model, Selection(node))
    found = replace(found, selection=replace(found.selection, min_size=min_size))
    inside, outside = sides(found, int(found.owner[np.argmax(found.nodes == node)]), against)
    if not len(inside) or not len(outside):
        return []
    weights = model.table.source.weights
    columns = [
        (it, treatment(it, model.rows.position))
        for it in explaining(comparable(model.table, inside))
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
        rows.append(drawn | {"column": title(column.name), "categorical": gap.kind != "numeric"})
    return rows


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
