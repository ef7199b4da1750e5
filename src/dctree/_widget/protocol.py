"""The wire format. ``js/src/protocol.ts`` is its other half, and explains each field."""

import zlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dctree._arrays import Floats
from dctree._hierarchy.cuts import cut
from dctree._view.palette import PALETTE
from dctree._view.scatter import Coordinate, Scatter
from dctree._widget.editor import Editor
from dctree._widget.scene import Scene

Message = dict[str, Any]

_NAMED_COLUMNS = 4
_MOST_ANCHORS = 2000  # beyond this, writing the code after every click would be felt


def pack(values: ArrayLike, dtype: str) -> Message:
    """Return an array as compressed bytes, which unlike JSON can hold NaN and infinity.

    The lowest byte of every value goes first, then the next, since the high ones mostly repeat.
    """
    array = np.asarray(values).astype(f"<{dtype}")
    planes = array.view(np.uint8).reshape(-1, array.itemsize).T
    packer = zlib.compressobj(strategy=zlib.Z_RLE)  # runs alone: as small here, and faster
    return {"dtype": dtype, "data": packer.compress(planes.tobytes()) + packer.flush()}


def about(editor: Editor, scatter: Scatter) -> Message:
    """Return what never changes."""
    tree, table, kind = editor.tree, editor.tree._table, editor.kind
    left_out = tree.n - len(tree._order)
    facts = [f"{left_out:,} more left out"] if left_out else []
    if table.has_coordinates:
        width = len(table.columns)
        is_named = width <= _NAMED_COLUMNS and all(isinstance(it, str) for it in table.columns)
        counted = f"{width:,} column{'s' * (width > 1)}"
        facts.append(", ".join(map(str, table.columns)) if is_named else counted)
    facts += [f"{table.scale} scale"] if table.scale else []
    return {
        "rows": len(tree._order),
        "facts": facts + kind.facts(),
        "hints": kind.hints(),
        "palette": list(PALETTE),
        "axes": [
            {
                "name": axis.name,
                "title": axis.title,
                "heights": axis.heights.tolist(),
                "values": axis.values.tolist(),
                "logHeights": kind.log_heights,
                "logValues": axis.is_log,
            }
            for axis in kind.axes()
        ],
        "rules": [
            {"name": name, "title": rule.title, "takesK": rule.takes_k}
            for name, rule in kind.rules.items()
        ],
        "leastSize": kind.least_size,
        "coordinates": scatter.titles,
    }


def branches(editor: Editor, scene: Scene) -> Message:
    """Return the condensed tree."""
    top = scene.condensed.top
    return {
        "floor": scene.floor,
        "rootBirth": scene.root_birth,
        "id": pack(editor.tree._ids(top), "u4"),
        "parent": pack(scene.branches.parent, "i4"),
        "start": pack(editor.tree._start[top], "u4"),
        "taper": pack(scene.branches.taper, "u4"),
        "heights": pack(scene.branches.heights, "f8"),
        "sizes": pack(scene.branches.sizes, "u4"),
    }


def selection(editor: Editor, scene: Scene, scatter: Scatter) -> Message:
    """Return the clustering."""
    tree, clustering, step, places = editor.tree, editor.clustering, editor.step, scene.places()
    nodes = step.nodes
    has_joiners = (clustering._sizes != tree._size[nodes]).any()
    joined = clustering._slot_labels[scatter.slots] + 1 if has_joiners else np.empty(0)
    names = enumerate(clustering._label_names)
    return {
        "id": pack(tree._ids(nodes), "u4"),
        "start": pack(tree._start[nodes], "u4"),
        "size": pack(tree._size[nodes], "u4"),
        "count": pack(clustering._sizes, "u4"),
        "birth": pack(np.where(places.small, _rough(places.birth), places.birth), "f8"),
        "branch": pack(places.branch, "u2"),
        "small": pack(places.small, "u1"),
        "colour": pack(step.colours, "u1"),
        "names": {str(label): name for label, name in names if name != f"Cluster {label}"},
        "joined": pack(joined, f"u{np.min_scalar_type(len(nodes)).itemsize}"),
        "rule": step.origin,
        "cut": editor.cut_height,
        "filled": step.rule.filled,
        "minSize": step.min_size,
        "note": _note(editor, scene),
        "code": _code(editor),
        "canUndo": bool(editor.past),
        "canRedo": bool(editor.future),
    }


def points(scatter: Scatter) -> Message:
    """Return the points of the scatter."""

    def coordinate(axis: Coordinate) -> Message:
        values = pack(axis.shares, "f4")
        return {"index": axis.number, "low": axis.low, "high": axis.high, "values": values}

    x, y = coordinate(scatter.x), coordinate(scatter.y)
    slots = pack(scatter.slots if scatter.is_sample else [], "u4")
    return {"slots": slots, "aspect": scatter.aspect, "x": x, "y": y}


def _rough(heights: Floats) -> Floats:
    """Keep six digits, which is plenty to place a dot and packs into a third of the bytes."""
    fraction, exponent = np.frexp(heights)
    return np.asarray(np.ldexp(np.trunc(fraction * 2**21), exponent - 21))


def _note(editor: Editor, scene: Scene) -> str:
    notes = []
    if editor.cut_height is not None:
        left_out = np.setdiff1d(cut(editor.tree._hierarchy, editor.cut_height), editor.step.nodes)
        smaller = int(np.count_nonzero(editor.tree._size[left_out]))
        if smaller:
            notes.append(
                f"The cut treats {smaller:,} smaller cluster{'s' * (smaller > 1)} as noise: "
                f"min size is {editor.step.rule.min_size or 1:,}."
            )
    if scene.drawn_size > scene.min_size:
        notes.append(f"Branches under {scene.drawn_size:,} rows are too many to draw.")
    elif editor.tree.root.dist == 0 and editor.tree._level_name == "eps":
        notes.append("All rows are equal.")
    elif len(scene.branches.parent) == 1 and scene.min_size > editor.kind.least_size:
        notes.append(f"No branch of {scene.min_size:,} rows splits off. Lower min size for more.")
    return " ".join(notes)


def _code(editor: Editor) -> str:
    if editor.step.rule.call is None and len(editor.step.nodes) > _MOST_ANCHORS:
        return "# Too many clusters to list here. widget.clustering.to_code() lists them."
    try:
        return editor.clustering.to_code()
    except ValueError as error:
        return f"# {error}"
