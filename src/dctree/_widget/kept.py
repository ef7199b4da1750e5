"""The file of ``keep``: a clustering's plan as JSON, under the options of its tree."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dctree._checks import choice, whole
from dctree._model.labelling import Labelling
from dctree._model.model import Model
from dctree._model.plan import Plan
from dctree._table import scales
from dctree._widget.editor import Editor
from dctree._widget.files import replacing

FORMAT = 1

_METHODS = "select", "dbscan", "hdbscan", "k_median", "k_means", "level_set", "select_modes"


class Changed(Exception):
    """Something else has written the file since it was last read or written here."""


class KeptFile:
    """A path, and what was last known to be there."""

    def __init__(
        self, path: str | os.PathLike[str], model: Model, follow: Callable[[Plan], Labelling]
    ) -> None:
        self._model, self._follow = model, follow
        self.given, self.path = os.fspath(path), Path(path).expanduser().resolve()
        self._known: Any = None
        self.loaded_names, self.loaded_time = set[str](), 0.0  # the latter when it was written

    def is_current(self) -> bool:
        """Tell whether a write would lose nothing."""
        try:
            return bool(json.loads(self.path.read_bytes()) == self._known)
        except ValueError:
            return False
        except FileNotFoundError:
            return True

    def load(self, editor: Editor) -> None:
        """Give ``editor`` the file's clustering, minimum size and method of the menu."""
        try:
            state = json.loads(self.path.read_bytes())
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"is damaged, or is not JSON: {error}.") from None
        try:
            self._check(state)
            plan = Plan(**{name: state[name] for name in Plan._fields})
            choice("The method", plan.method, _METHODS)
            size = whole("min_cluster_size", state["min_cluster_size"])
            found, origin = self._follow(plan), state["menu"]
        except ValueError as error:
            raise self._refusal(f"cannot be used on this tree. {error}") from None
        except (LookupError, TypeError, AttributeError, ArithmeticError) as error:
            raise self._refusal(f"is damaged, or was not written by keep: {error!r}.") from None
        editor.adopt(found, size, origin if origin in list(editor.kind.methods) else None)
        self._known, self.loaded_time = state, self.path.stat().st_mtime
        self.loaded_names = set(filter(None, found.given))

    def save(self, editor: Editor, overwrite: bool = False) -> None:
        """Write the file, unless someone else has."""
        state = {"format": FORMAT, "tree": _about(self._model), "min_cluster_size": editor.min_size}
        state["menu"] = editor.origin
        state |= _with_text_keys(editor.plan._asdict())
        text = "{\n" + ",\n".join(f'  "{key}": {_lines(it)}' for key, it in state.items()) + "\n}\n"
        with replacing(self.path, text):
            if not overwrite and not self.is_current():
                raise Changed
        self._known = json.loads(text)

    def _check(self, state: Any) -> None:
        if state["format"] != FORMAT:
            raise ValueError(
                f"It has format {state['format']!r}, and this release reads {FORMAT}. "
                "Upgrade dctree."
            )
        for key, ours in _about(self._model).items():
            if (theirs := state["tree"][key]) != ours:
                raise ValueError(f"It is for the {key} {theirs!r}, not {ours!r}.")

    def _refusal(self, words: str) -> ValueError:
        return ValueError(f"{self.given} {words} The file is unchanged: mend it, or keep another.")


def _about(model: Model) -> dict[str, Any]:
    """Return what gives a plan's places and heights their meaning."""
    table = model.table
    return {
        "columns": sorted(map(str, table.columns)) if table.metric.has_coordinates else [],
        "scale": _with_text_keys(scales.plain(table.given_scale)),
        "metric": table.metric.name,
        "levels": model.levels.name,
    }


def _with_text_keys(value: Any) -> Any:
    """Only text can be a key in JSON, and a column's name may be anything."""
    if isinstance(value, dict):
        return {str(key): _with_text_keys(it) for key, it in value.items()}
    return list(map(_with_text_keys, value)) if isinstance(value, list | tuple) else value


def _lines(value: object) -> str:
    """Write JSON with a line for each item of a list, which makes a short diff."""
    if not isinstance(value, list) or not value:
        return json.dumps(value, ensure_ascii=False)
    return "[" + ",".join(f"\n    {json.dumps(it, ensure_ascii=False)}" for it in value) + "\n  ]"
