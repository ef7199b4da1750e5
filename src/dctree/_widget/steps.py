"""One state of an editor as plain data, with no row's values."""

import base64
import hashlib
import json
import zlib
from typing import Any

import numpy as np

from dctree._arrays import Longs
from dctree._checks import node_ids, whole
from dctree._model import storage
from dctree._model.labelling import Labelling, label_rows
from dctree._model.model import Model
from dctree._select.by_hand import by_hand
from dctree._widget.builds import Build, Outer, Step, as_data, from_data

_HASHED_CELLS = 2**18
_MOST_LOOKS = 200


def fingerprint(model: Model) -> str:
    """Return a hash of a table and of its tree, and so of the options, in any order of the rows."""
    table, hierarchy = model.table, model.hierarchy
    digest = hashlib.sha256(repr([list(map(str, table.columns)), table.metric.name]).encode())
    arrays = [hierarchy.parent, hierarchy.height, hierarchy.mass]
    if table.metric.has_coordinates:  # the tree all but settles the rows, so a sample will do
        sample = model.rows.position[:: table.values.size // _HASHED_CELLS + 1]
        arrays.append(table.values[sample].astype(np.float64))
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:32]


def outcome(step: Step, found: Labelling) -> str:
    """Return a hash of the tree, labels and names, which is the same however they were reached."""
    seed = 0 if step.build is step.build.base else step.build.key
    labels = zlib.crc32(found.labels.data, seed)
    return f"{zlib.crc32(json.dumps(names_in(step, found)).encode(), labels):08x}"


def names_in(step: Step, found: Labelling) -> list[str | None]:
    """Return the name or ``None`` of each cluster, and then those around a closer look."""
    return [*found.given, *(name for outer in step.build.outers for name in outer.found.given)]


def stored(step: Step) -> dict[str, Any]:
    """Nodes go by their numbers, which unlike their ids do not follow the order of the rows."""
    return _with_outers(step) | ({"looks": dict(step.build.looks)} if step.build.looks else {})


def remember(step: Step) -> None:
    """Keep the work in a closer look that is being left, for the next look at the same rows."""
    build, chosen = step.build, step.selection
    if build.outer and (chosen.names or chosen.groups or build.changes or step.origin != "auto"):
        build.looks.pop(build.outer.key, None)
        build.looks[build.outer.key] = _own(step) | {"tree": build.key}
        for key in list(build.looks)[:-_MOST_LOOKS]:
            del build.looks[key]


def remembered(build: Build) -> Step | None:
    """Return the step that a closer look with just this tree was left in."""
    look = build.looks.get(build.outer.key) if build.outer else None
    return _on(build, look) if look and look["tree"] == build.key else None


def _with_outers(step: Step) -> dict[str, Any]:
    if outer := step.build.outer:
        return _own(step) | {"outer": _with_outers(outer.step) | {"label": outer.label}}
    return _own(step)


def _own(step: Step) -> dict[str, Any]:
    selection = storage.store_selection(step.selection, np.ndarray.tolist)
    state = {"selection": selection, "origin": step.origin, "min_size": step.min_size}
    return state | ({"rebuild": as_data(step.build.changes)} if step.build.changes else {})


def needs_building(state: dict[str, Any]) -> bool:
    return "rebuild" in state or "outer" in state


def loaded(known: Build, state: dict[str, Any]) -> Step:
    """Return a stored step of the base of ``known``. Any tree that it needs is built."""
    outer = None
    if "outer" in state:
        step = loaded(known, state["outer"])
        found = label_rows(step.build.model, step.selection)
        outer = Outer(step, found, whole("label", state["outer"]["label"], 0))
    step = _on(known.derived(from_data(state.get("rebuild", {}), known.model), outer), state)
    known.looks.update(state.get("looks", {}) | known.looks)
    return step


def _on(build: Build, state: dict[str, Any]) -> Step:
    def nodes(numbers: Any) -> Longs:
        return node_ids(numbers, len(build.model.hierarchy.parent))

    selection = storage.load_selection(state["selection"], nodes)
    by_hand(build.model, selection.nodes, selection.rule._replace(height=None))  # no overlap
    return Step(build, selection, str(state["origin"]), whole("min_size", state["min_size"]))


def as_text(state: dict[str, Any]) -> str:
    """Return a stored step in a short form, for a page to hold and hand back."""
    return base64.b64encode(zlib.compress(json.dumps(state).encode(), 1)).decode()


def from_text(text: str) -> Any:
    return json.loads(zlib.decompress(base64.b64decode(text)))
