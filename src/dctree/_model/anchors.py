"""Names a node by one of its rows and its size, which outlast a shuffle or a change of data."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from dctree._arrays import Longs
from dctree._checks import amount, warn
from dctree._hierarchy.nodes import holders
from dctree._model.labelling import Labelling
from dctree._model.model import Model

_SIZE_TOLERANCE = 0.25


class Anchor(NamedTuple):
    """How ``find`` found a node: from which leaf, and whether at the size asked for."""

    leaf: int
    exact: bool


class Place(NamedTuple):
    """A node of a model, and its anchor if it was found by one."""

    model: Model
    node: int
    anchor: Anchor | None = None


def find(model: Model, leaf: int, size: float, cells: int | None) -> tuple[int, Anchor]:
    """Return the node closest to ``size`` rows among those that hold a leaf."""
    path, mass = _path(model, leaf), model.hierarchy.mass
    node = int(path[np.argmin(np.abs(mass[path] - size))])
    found = mass[node].item()
    if cells is not None:
        alike = path[mass[path] == found]
        node = int(alike[np.argmin(np.abs(model.hierarchy.span[alike] - cells))])
    if found != size:
        message = f"The closest node there has {model.amount(found)}, not {amount(size)}."
        if abs(found - size) > _SIZE_TOLERANCE * size:
            raise ValueError(f"{message} The data or the options have changed too much to tell.")
        warn(f"{message} The data or the options may have changed.")
    return node, Anchor(leaf, found == size)


def untangle(model: Model, nodes: Longs, anchors: Sequence[Anchor | None]) -> Longs:
    """Move down each anchored node that has grown over another one's anchor on changed data."""
    found = [(at, anchor) for at, anchor in enumerate(anchors) if anchor is not None]
    if all(anchor.exact for _, anchor in found):
        return nodes
    start, span = model.hierarchy.start, model.hierarchy.span
    places = np.sort(start[[anchor.leaf for _, anchor in found]])
    nodes = nodes.copy()
    for at, anchor in found:
        path = _path(model, anchor.leaf)
        path = path[path >= nodes[at]]
        ends = np.searchsorted(places, [start[path], start[path] + span[path]])
        nodes[at] = path[np.argmax(ends[1] - ends[0] == 1)]
    return nodes


def check_named(found: Labelling, place: Place) -> None:
    """Refuse to name a default cluster by a node that was looked up, unless their rows agree.

    Such code was saved for the default of its day, and another would put the name on other rows.
    """
    model, recipe = found.model, found.selection.recipe
    if place.anchor is None or place.model is not model or not (recipe and recipe.is_default):
        return
    labels = found.labels[model.rows.slots(place.node)]
    if (
        not len(labels)
        or (labels != labels[0]).any()
        or labels[0] < 0
        or found.sizes[labels[0]] != model.hierarchy.mass[place.node]
    ):
        raise ValueError(
            f"No cluster of this {recipe.method}() has just the {len(labels):,} rows of that node, "
            "as the default or the data has changed. To name just those rows, write "
            "tree.select({name: node, ...})."
        )


def leaf_near(model: Model, near: Any) -> int:
    """Return the leaf of the row that is nearest to some values."""
    model.table.need_coordinates("near (give row= instead)")
    points = model.table.match(near).points
    if len(points) != 1:
        raise ValueError(f"near must be one row with a number for each column, not {near!r}.")
    return int(model.row_leaves[model.nearest(points, np.ones(len(model.rows), bool))[0]])


def leaf_labelled(model: Model, row: Hashable) -> int:
    """Return the leaf of the row with an index label."""
    index = model.table.index
    slots = np.atleast_1d(model.rows.slot[index.get_loc(row) if row in index else slice(0)])
    if len(slots) != 1:
        raise ValueError(f"row must be the index label of one row, and {len(slots)} have {row!r}.")
    if slots[0] < 0:
        raise ValueError(f"Row {row!r} was left out of the tree.")
    return int(model.row_leaves[slots[0]])


def _path(model: Model, leaf: int) -> Longs:
    place = int(model.hierarchy.start[leaf])
    return holders(model.hierarchy, place, place)
