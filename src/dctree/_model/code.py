"""Writes a clustering as Python source. Users' text enters it through ``repr`` alone."""

import math
from dataclasses import dataclass
from typing import Any

from dctree._model.plan import Call, Plan, Where, calls
from dctree._model.selection import Selection


@dataclass(frozen=True, eq=False)
class _Source:
    """Code that stands among values."""

    text: str

    def __repr__(self) -> str:
        return self.text


def call_code(selection: Selection) -> str | None:
    """Return the calls on the tree that give a selection, where it has a recipe."""
    if (recipe := selection.recipe) is None:
        return None
    fill = ".fill_noise()" * (selection.rule.filled and not recipe.fills)
    return _call_code(Call(recipe.method, [], dict(recipe.arguments))) + fill


def plan_code(plan: Plan, tree: str = "tree") -> str:
    """Return one expression in the variable ``tree`` that carries out a plan."""
    chain = calls(plan, lambda where: _Source(f"{tree}.node({_node_arguments(where)})"))
    return ".".join([tree, *map(_call_code, chain)])


def _call_code(call: Call) -> str:
    is_short = call.method == "recolor" or (
        call.method == "group" and isinstance(call.subjects[0], list)
    )
    subjects = map(repr if is_short else _block, call.subjects)
    options = (f"{name}={_block(it)}" for name, it in call.options.items())
    return f"{call.method}({', '.join([*subjects, *options])})"


def _node_arguments(where: Where) -> str:
    def argument(name: str, value: Any) -> str:
        if name == "share":
            return "share={} / {}".format(*value)
        if name == "grown":
            return "grown=({} / {}, {})".format(*value[0], _literal(value[1]))
        return repr(value) if name == "near" else f"{name}={_literal(value)}"

    return ", ".join(argument(*it) for it in where.items())


def _block(value: object) -> str:
    """Write a value, with a line for each item of a list or a dict."""
    if isinstance(value, dict):
        brackets, items = "{}", [f"{key!r}: {it!r}" for key, it in value.items()]
    elif isinstance(value, list):
        brackets, items = "[]", list(map(repr, value))
    else:
        return _literal(value)
    lines = "".join(f"\n    {item}," for item in items)
    return brackets[0] + lines + "\n" * bool(items) + brackets[1]


def _literal(value: object) -> str:
    return "float('inf')" if value == math.inf else repr(value)
