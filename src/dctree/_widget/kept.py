"""The file of ``keep``: a clustering's plan as JSON, under the options and rebuilds of its tree."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from dctree._checks import choice, whole
from dctree._model import edits
from dctree._model.model import Model
from dctree._model.plan import Plan
from dctree._table import scales
from dctree._widget.builds import Build, Outer, State, Step, as_data, from_data
from dctree._widget.editor import Editor
from dctree._widget.files import replacing
from dctree._widget.history import origin_of
from dctree._widget.plans import follow

FORMAT = 1

_METHODS = "select", "dbscan", "hdbscan", "k_median", "k_means", "level_set", "select_modes"


class Changed(Exception):
    """Something else has written the file since it was last read or written here."""


class KeptFile:
    """A path, and what was last known to be there."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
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
        """Give ``editor`` the file's tree, clustering, minimum size and method of the menu."""
        try:
            state = json.loads(self.path.read_bytes())
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"is damaged, or is not JSON: {error}.") from None
        try:
            if state["format"] != FORMAT:
                raise ValueError(
                    f"It has format {state['format']!r}, and this release reads {FORMAT}. "
                    "Upgrade dctree."
                )
            ours = _traits(editor.build.base)
            if (theirs := state.get("assigned", ours)) != ours:
                raise ValueError(
                    f"It is for a tree that was assigned to the widget, with {theirs!r}. Assign "
                    "that before keep."
                )
            step, found = _replayed(editor.build, state)
            looks = {it["rows"]: it["look"] for it in state.get("looks", [])}
        except ValueError as error:
            raise self._refusal(f"cannot be used on this tree. {error}") from None
        except (LookupError, TypeError, AttributeError, ArithmeticError) as error:
            raise self._refusal(f"is damaged, or was not written by keep: {error!r}.") from None
        editor.take(step, found)
        editor.build.looks.update(looks)
        self._known, self.loaded_time = state, self.path.stat().st_mtime
        self.loaded_names = set(filter(None, found.given))

    def save(self, editor: Editor, overwrite: bool = False) -> None:
        """Write the file, unless someone else has."""
        build, state = editor.build, dict[str, Any](format=FORMAT)
        if build.base.is_assigned:
            state["assigned"] = _traits(build.base)
        state |= _written(editor.step, editor.plan)
        if build.looks:
            state["looks"] = [{"rows": key, "look": it} for key, it in build.looks.items()]
        text = _lines(state) + "\n"
        with replacing(self.path, text):
            if not overwrite and not self.is_current():
                raise Changed
        self._known = json.loads(text)

    def _refusal(self, words: str) -> ValueError:
        return ValueError(f"{self.given} {words} The file is unchanged: mend it, or keep another.")


def _written(step: Step, plan: Plan) -> dict[str, Any]:
    build, state = step.build, dict[str, Any]()
    if outer := build.outer:
        state["outer"] = _written(outer.step, outer.plan) | {"closer": outer.name}
    if build.changes:
        state["rebuild"] = as_data(build.changes)
    state |= {"tree": _about(build.model), "min_cluster_size": step.min_size, "menu": step.origin}
    return {**state, **_with_text_keys(plan._asdict())}


def _replayed(known: Build, state: Any) -> State:
    outer = None
    if "outer" in state:
        step, found = _replayed(known, state["outer"])
        label = found.label_named[name := state["outer"]["closer"]]
        if re.fullmatch(r"Cluster \d+\**", name):  # it had the name only to be found again
            unnamed = edits.rename(found.selection, {int(found.leads[label]): None})
            step, found = step._replace(selection=unnamed), replace(found, selection=unnamed)
        outer = Outer(step, found, label)
    build = known.derived(from_data(state.get("rebuild", {}), known.model), outer)
    for key, ours in _about(build.model).items():
        if (theirs := state["tree"][key]) != ours:
            raise ValueError(f"It is for the {key} {theirs!r}, not {ours!r}.")
    plan = Plan(**{name: state[name] for name in Plan._fields})
    choice("The method", plan.method, _METHODS)
    size = max(whole("min_cluster_size", state["min_cluster_size"]), build.kind.least_size)
    found, menu = follow(build.tree, plan), state["menu"]
    origin = menu if menu in list(build.kind.methods) else origin_of(found.selection)
    return Step(build, found.selection, origin, size), found


def _traits(base: Build) -> dict[str, Any]:
    """Return what sets an assigned tree apart from the notebook's first, beside ``_about``."""
    source = base.model.table.source
    has = {"weights": source.weights is not None, "rows": source.subset is not None}
    return {"options": base.model.options()} | has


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


def _lines(state: dict[str, Any], indent: str = "") -> str:
    """Write JSON with a line for each key and each item of a list, which makes a short diff."""

    def entry(key: str, value: Any) -> str:
        if key == "outer":
            return _lines(value, f"{indent}  ")
        if not isinstance(value, list) or not value:
            return json.dumps(value, ensure_ascii=False)
        items = (f"\n{indent}    {json.dumps(it, ensure_ascii=False)}" for it in value)
        return f"[{','.join(items)}\n{indent}  ]"

    entries = (f'\n{indent}  "{key}": {entry(key, it)}' for key, it in state.items())
    return f"{{{','.join(entries)}\n{indent}}}"
