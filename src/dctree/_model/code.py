"""Writes a clustering as Python source. Users' text enters it through ``repr`` alone."""

import ast
import math
from contextlib import suppress

from dctree._model.distance_model import DistanceModel
from dctree._model.model import Model
from dctree._model.selection import Selection


def call_code(selection: Selection) -> str | None:
    """Return the calls on the tree that give a selection, where it has a recipe."""
    if (recipe := selection.recipe) is None:
        return None
    arguments = ", ".join(f"{name}={_literal(it)}" for name, it in recipe.arguments.items())
    fill = ".fill_noise()" * (selection.rule.filled and not recipe.fills)
    return f"{recipe.method}({arguments}){fill}"


def lists_nodes(selection: Selection) -> bool:
    """Tell whether a selection's code names each node, as no call is sure to give them again."""
    return selection.recipe is None or selection.recipe.is_default


def selection_code(model: Model, selection: Selection) -> str:
    """Return one expression in ``tree`` that rebuilds a selection."""
    rule = selection.rule
    # A grid's component may hold no row to name it by, and then it labels none.
    nodes = [node for node in selection.nodes.tolist() if model.rows.count[node]]
    names = {node: selection.names[node] for node in nodes if node in selection.names}
    call = call_code(selection)
    if lists_nodes(selection):
        if names and len(names) == len(nodes):
            picks = _block("{}", [f"{names.pop(at)!r}: {_node_code(model, at)}" for at in nodes])
        else:
            picks = _block("[]", [_node_code(model, node) for node in nodes])
        if rule.height is not None and isinstance(model, DistanceModel):
            picks += f", eps={_literal(rule.height)}" + ", border=False" * (not rule.border)
        picks += f", fringe={rule.fringe!r}" * bool(rule.fringe)
        picks += f", min_cluster_size={selection.min_size}" * bool(selection.min_size)
        call = f"select({picks})" + ".fill_noise()" * rule.filled
    # Names go by node and not by label, since labels swap when sizes change.
    renames = [f"{_node_code(model, node)}: {name!r}" for node, name in names.items()]
    return f"tree.{call}.rename({_block('{}', renames)})" if renames else f"tree.{call}"


def _node_code(model: Model, node: int) -> str:
    """Return the call of ``tree.node`` that finds ``node``."""
    table, hierarchy = model.table, model.hierarchy
    # A node's first row is in its largest child, and so on down: the last to leave it.
    position, size = model.rows.position[model.rows.start[node]], hierarchy.mass[node].item()
    parts = table.source.parts() if table.metric.has_coordinates else ()
    cells = [field.literal(values[position]) for field, values in parts]
    if not cells or not (table.is_plain or _is_literal(cells)):
        label = table.index[position : position + 1].tolist()[0]
        if not table.index.is_unique or not _is_literal(label):
            raise ValueError("to_code on this tree needs an index of unique text or numbers.")
        return f"tree.node(row={label!r}, size={size})"
    near: object = dict(zip(table.columns, cells, strict=True))
    if len(set(table.columns)) < len(cells) or not _is_literal(table.columns):
        near = cells if table.is_plain else [cells]
    # On a grid the node above may hold no more rows than this one, but it has more cells.
    nested = node > 0 and hierarchy.mass[hierarchy.parent[node]] == size
    span = f", cells={hierarchy.span[node]}" * bool(nested)
    return f"tree.node({near!r}, size={size}{span})"


def _block(brackets: str, items: list[str]) -> str:
    lines = "".join(f"\n    {item}," for item in items)
    return brackets[0] + lines + "\n" * bool(items) + brackets[1]


def _literal(value: object) -> str:
    return "float('inf')" if value == math.inf else repr(value)


def _is_literal(value: object) -> bool:
    """Tell whether ``repr(value)`` is plain data that reads back as ``value``."""
    with suppress(ValueError, SyntaxError):
        return bool(ast.literal_eval(repr(value)) == value)
    return False
