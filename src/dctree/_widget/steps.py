"""One state of an editor, and its form as plain data with no row's values."""

import base64
import hashlib
import json
import zlib
from typing import Any, NamedTuple

import numpy as np

from dctree._arrays import Longs
from dctree._checks import node_ids, whole
from dctree._model import storage
from dctree._model.labelling import Labelling
from dctree._model.model import Model
from dctree._model.selection import Selection
from dctree._select.by_hand import by_hand

_HASHED_CELLS = 2**18


class Step(NamedTuple):
    """All that undo restores. It holds no labels, which would take megabytes a step."""

    selection: Selection
    origin: str  # "hand", "cut", "code" or the name of a method of the menu
    min_size: int  # of the branches that are drawn
    number: int = 0  # by which a page knows it again


def fingerprint(model: Model) -> str:
    """Return a hash of a table and of its tree, and so of the options, in any order of the rows."""
    table, hierarchy = model.table, model.hierarchy
    digest = hashlib.sha256(repr([list(map(str, table.columns)), table.metric.name]).encode())
    arrays = [hierarchy.parent, hierarchy.height, hierarchy.mass]
    if table.metric.has_coordinates:  # the tree all but settles the rows, so a sample will do
        arrays.append(table.values[model.rows.position[:: table.values.size // _HASHED_CELLS + 1]])
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:32]


def outcome(found: Labelling) -> str:
    """Return a hash of the labels and names, which is the same however they were reached."""
    return f"{zlib.crc32(json.dumps(found.given).encode(), zlib.crc32(found.labels.data)):08x}"


def stored(step: Step) -> dict[str, Any]:
    """Nodes go by their numbers, which unlike their ids do not follow the order of the rows."""
    selection = storage.store_selection(step.selection, np.ndarray.tolist)
    return {"selection": selection, "origin": step.origin, "min_size": step.min_size}


def loaded(model: Model, state: dict[str, Any]) -> Step:
    def nodes(numbers: Any) -> Longs:
        return node_ids(numbers, len(model.hierarchy.parent))

    selection = storage.load_selection(state["selection"], nodes)
    by_hand(model, selection.nodes, selection.rule._replace(height=None))  # refuses an overlap
    return Step(selection, str(state["origin"]), whole("min_size", state["min_size"]))


def as_text(state: dict[str, Any]) -> str:
    """Return a stored step in a short form, for a page to hold and hand back."""
    return base64.b64encode(zlib.compress(json.dumps(state).encode(), 1)).decode()


def from_text(text: str) -> Any:
    return json.loads(zlib.decompress(base64.b64decode(text)))
