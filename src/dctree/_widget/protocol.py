"""The wire format. ``js/src/protocol.ts`` is its other half, and explains each field."""

import zlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dctree._arrays import Floats
from dctree._view.palette import PALETTE
from dctree._view.scatter import Coordinate, Scatter
from dctree._view.text import options
from dctree._view.tint import Tint
from dctree._widget import snippets, steps
from dctree._widget.editor import Editor
from dctree._widget.hints import hints
from dctree._widget.scene import Scene
from dctree._widget.work import Work

Message = dict[str, Any]

_NAMED_COLUMNS = 4


def pack(values: ArrayLike, dtype: str) -> Message:
    """Return an array as compressed bytes, which unlike JSON can hold NaN and infinity.

    The lowest byte of every value goes first, then the next, since the high ones mostly repeat.
    """
    array = np.asarray(values).astype(f"<{dtype}")
    planes = array.view(np.uint8).reshape(-1, array.itemsize).T
    packer = zlib.compressobj(strategy=zlib.Z_RLE)  # runs alone: as small here, and faster
    return {"dtype": dtype, "data": packer.compress(planes.tobytes()) + packer.flush()}


def about(editor: Editor, scatter: Scatter) -> Message:
    """Return what changes only with the tree."""
    model, table, kind = editor.model, editor.model.table, editor.kind
    subset = table.source.subset
    left_out = (model.rows.n_input if subset is None else int(subset.sum())) - len(model.rows)
    facts = [f"{left_out:,} more left out"] if left_out else []
    if table.metric.has_coordinates:
        width = len(table.columns)
        is_named = width <= _NAMED_COLUMNS and all(isinstance(it, str) for it in table.columns)
        counted = f"{width:,} column{'s' * (width > 1)}"
        facts.append(", ".join(map(str, table.columns)) if is_named else counted)
    return {
        "tree": editor.build.key,
        "within": [outer.name for outer in editor.build.outers],
        "canRebuild": kind.has_eps,
        "isNameless": table.is_nameless or not table.shown,
        "rows": len(model.rows),
        "noun": table.source.noun,
        "weight": None if model.weights is None else model.hierarchy.mass[0].item(),
        "facts": facts + options(model),
        "hints": [
            {"fault": it.fault, "action": it.action, "cure": it.cure}
            for it in hints(table, weighs_columns=kind.has_eps)
        ],
        "palette": list(PALETTE),
        "axes": [
            {
                "name": axis.name,
                "title": axis.title,
                "heights": axis.heights.tolist(),
                "values": axis.values.tolist(),
                "logHeights": kind.log_heights,
                "logValues": axis.is_log,
                "isRough": axis.name == "mass",
            }
            for axis in kind.axes()
        ],
        "methods": [
            {"name": name, "title": method.title, "takesK": method.takes_k}
            for name, method in kind.methods.items()
        ],
        "leastSize": kind.least_size,
        "coordinates": scatter.titles,
        "usual": list(scatter.usual),
        "map": list(scatter.map),
        "isWide": table.points.shape[1] > 3 and not table.metric.is_geographic,
        "tints": editor.build.tints.titles,
    }


def branches(editor: Editor, scene: Scene) -> Message:
    """Return the condensed tree."""
    top = scene.condensed.top
    return {
        "bottom": scene.bottom,
        "rootBirth": scene.root_birth,
        "id": pack(editor.model.ids(top), "u4"),
        "parent": pack(scene.branches.parent, "i4"),
        "start": pack(editor.model.rows.start[top], "u4"),
        "taper": pack(scene.branches.taper, "u4"),
        "heights": pack(scene.branches.heights, "f8"),
        "sizes": _sizes(editor, scene.branches.sizes),
        "spans": pack([] if editor.model.weights is None else scene.branches.spans, "u4"),
    }


def selection(editor: Editor, scene: Scene, scatter: Scatter) -> Message:
    """Return the clustering."""
    model, found, places = editor.model, editor.found, scene.places()
    nodes = found.nodes
    has_joiners = (found.sizes != model.hierarchy.mass[found.leads]).any()
    joined = found.labels[scatter.slots] + 1 if has_joiners else np.empty(0)
    names = enumerate(found.names)
    return {
        "id": pack(model.ids(nodes), "u4"),
        "start": pack(model.rows.start[nodes], "u4"),
        "span": pack(model.rows.count[nodes], "u4"),
        "size": _sizes(editor, model.hierarchy.mass[nodes]),
        "count": _sizes(editor, found.node_sizes),
        "owners": found.owner[found.n_clusters :].tolist(),
        "birth": pack(np.where(places.small, _rough(places.birth), places.birth), "f8"),
        "branch": pack(places.branch, "u2"),
        "small": pack(places.small, "u1"),
        "colour": pack(found.colours, "u1"),
        "names": {str(label): name for label, name in names if name != f"Cluster {label}"},
        "joined": pack(joined, f"u{np.min_scalar_type(len(nodes)).itemsize}"),
        "origin": editor.origin,
        "cut": editor.cut_height,
        "readings": [] if editor.cut_height is None else editor.kind.readings(editor.cut_height),
        "filled": found.selection.rule.filled,
        "minSize": editor.min_size,
        "note": _note(editor, scene),
        "remark": editor.remark,
        "made": None if editor.made is None else int(model.ids(np.array([editor.made]))[0]),
        "step": editor.step.number,
        "past": [step.number for step in editor.past],
        "future": [step.number for step in editor.future],
    }


def code(editor: Editor, names: snippets.Variables) -> Message:
    """Return the lines to paste."""
    restore, keep = snippets.restoring_code(editor, names), snippets.keeping_code(names)
    return {"restore": restore, "keep": keep, "tree": names.tree, "widget": names.widget}


def saving(editor: Editor, work: Work) -> Message:
    """Return where the work is saved, and what a page needs to save edits that are on their way."""
    return {
        "fingerprint": work.journal and work.journal.fingerprint,
        "step": work.journal and steps.as_text(steps.stored(editor.step)),
        "outcome": steps.outcome(editor.step, editor.found),
        "isBegun": work.is_begun,
        "file": work.file and work.file.given,
        "journalFault": work.journal_fault,
        "fileFault": work.file_fault,
        "isContested": work.is_contested,
    }


def earlier(work: Work) -> list[Message]:
    """Return the work that could be restored."""
    return [
        {
            "time": entry.time,
            "names": entry.names,
            "clusters": entry.clusters,
            "outcome": entry.outcome,
            "step": steps.as_text(entry.step),
            "isNews": work.is_news(entry),
        }
        for entry in work.earlier()
    ]


def points(scatter: Scatter) -> Message:
    """Return the points of the scatter."""

    def coordinate(axis: Coordinate) -> Message:
        values = pack(axis.shares, "f4")
        span = {"low": axis.low, "high": axis.high}
        return {"index": axis.number, "kind": axis.kind, "values": values} | span

    x, y = coordinate(scatter.x), coordinate(scatter.y)
    slots = pack(scatter.slots if scatter.is_sample else [], "u4")
    return {"slots": slots, "aspect": scatter.aspect, "x": x, "y": y}


def tint(number: int, colours: Tint) -> Message:
    """Return the points' colours, where those are not their clusters'."""
    key = {"palette": colours.palette, "key": colours.key, "isRamp": colours.is_ramp}
    return {"index": number, "shades": pack(colours.shades + 1, "u1")} | key


def _sizes(editor: Editor, sizes: ArrayLike) -> Message:
    return pack(sizes, "u4" if editor.model.weights is None else "f8")


def _rough(heights: Floats) -> Floats:
    """Keep six digits, which is plenty to place a dot and packs into a third of the bytes."""
    fraction, exponent = np.frexp(heights)
    return np.asarray(np.ldexp(np.trunc(fraction * 2**21), exponent - 21))


def _note(editor: Editor, scene: Scene) -> str:
    model, found, notes = editor.model, editor.found, []
    smaller = editor.kind.candidates(editor.origin, editor.cut_height) - len(found.nodes)
    if smaller > 0:
        notes.append(
            f"{'Automatic' if editor.cut_height is None else 'The cut'} treats {smaller:,} smaller "
            f"cluster{'s' * (smaller > 1)} as noise: min size is {found.selection.min_size or 1:,}."
        )
    if model.hierarchy.height[0] == np.inf:
        notes.append("Parts that never join are drawn as meeting at the top.")
    if scene.drawn_size > scene.min_size:
        notes.append(f"Branches under {model.amount(scene.drawn_size)} are too many to draw.")
    elif editor.kind.has_eps and model.dist(0) == 0:
        notes.append("All rows are equal.")
    elif len(scene.branches.parent) == 1 and scene.min_size > editor.kind.least_size:
        notes.append(
            f"No branch of {model.amount(scene.min_size)} splits off. Lower min size for more."
        )
    return " ".join(notes)
