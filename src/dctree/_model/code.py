"""Writes a clustering as Python source. Users' text enters it through ``repr`` alone."""

import ast
import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import numpy as np

from dctree._arrays import Longs
from dctree._hierarchy.nodes import overlapping, topmost
from dctree._model.anchors import landmark
from dctree._model.distance_model import DistanceModel
from dctree._model.labelling import Labelling
from dctree._model.likeness import node_sample, radius_of, sample
from dctree._model.model import Model
from dctree._model.selection import Selection

MANY_NODES = 2000  # to list more would take a noticeable time
_GROWN = 1.1  # times its node, from which a cluster's own extent is written too


def call_code(selection: Selection) -> str | None:
    """Return the calls on the tree that give a selection, where it has a recipe."""
    if (recipe := selection.recipe) is None:
        return None
    arguments = ", ".join(f"{name}={_literal(it)}" for name, it in recipe.arguments.items())
    fill = ".fill_noise()" * (selection.rule.filled and not recipe.fills)
    return f"{recipe.method}({arguments}){fill}"


def lists_nodes(selection: Selection) -> bool:
    """Tell whether a selection's code names each node, as no call is sure to give them again."""
    if (recipe := selection.recipe) is None or recipe.is_default:
        return True
    # With more rows or fewer, HDBSCAN picks other branches, which the names would not fit.
    is_named = bool(selection.names or selection.groups)
    return is_named and recipe.method == "hdbscan" and len(selection.nodes) <= MANY_NODES


def selection_code(found: Labelling) -> str:
    """Return one expression in ``tree`` that rebuilds a clustering."""
    model, selection = found.model, found.selection
    # A grid's component may hold no row to name it by, and then it labels none.
    nodes = [node for node in selection.nodes.tolist() if model.rows.count[node]]
    names = {node: selection.names[node] for node in nodes if node in selection.names}
    needed = _needed(model, selection)
    joined = cache(lambda: dict(zip(found.nodes.tolist(), found.joined(), strict=True)))
    has_grown = found.node_sizes > _GROWN * model.hierarchy.mass[found.nodes]
    grown = set(found.nodes[has_grown & lists_nodes(selection)].tolist())

    @cache
    def write(node: int) -> str:
        return _node_code(
            model, node, joined()[node] if node in grown else None, node not in needed
        )

    call = call_code(selection)
    if lists_nodes(selection):
        if names and len(names) == len(nodes):
            picks = _block("{}", [f"{names.pop(node)!r}: {write(node)}" for node in nodes])
        else:
            picks = _block("[]", list(map(write, nodes)))
        call = f"select({picks}{_options(model, selection, write)})"
        call += ".fill_noise()" * (selection.rule.filled and not selection.rule.spares)
    # Names go by node and not by label, since labels swap when sizes change.
    renames = [f"{write(node)}: {name!r}" for node, name in names.items()]
    named = f".rename({_block('{}', renames)})" * bool(renames)
    return f"tree.{call}{named}{_groups(selection, set(nodes), write)}"


def _needed(model: Model, selection: Selection) -> set[int]:
    """Return the nodes that a replay must find: those that someone singled out, and above them."""
    nodes = set(selection.names).union(*(group.nodes for group in selection.groups))
    if not nodes and selection.recipe is None:
        nodes = set(selection.nodes.tolist())
    above = overlapping(model.hierarchy, selection.regions, np.array(list(nodes), np.int64))
    return nodes.union(selection.regions[above].tolist())


def _options(model: Model, selection: Selection, write: Callable[[int], str]) -> str:
    """Return the arguments of ``select`` that follow the nodes."""
    rule, regions, text = selection.rule, selection.regions, ""
    # Regions of a cluster that was split and then dropped nest, and only the outer one counts.
    is_split = overlapping(model.hierarchy, regions, selection.nodes)
    is_dropped = ~is_split
    is_dropped[~is_split] = topmost(model.hierarchy, regions[~is_split])
    for name, some in ("within", is_split), ("dropped", is_dropped):
        listed = [write(node) for node in regions[some].tolist() if model.rows.count[node]]
        text += f", {name}={_block('[]', listed)}" * bool(listed)
    if rule.height is not None and isinstance(model, DistanceModel):
        text += f", eps={_literal(rule.height)}" + ", border=False" * (not rule.border)
    text += f", fringe={rule.fringe!r}" * bool(rule.fringe) + ", fill=True" * rule.spares
    return text + f", min_cluster_size={selection.min_size}" * bool(selection.min_size)


def _groups(selection: Selection, nodes: set[int], write: Callable[[int], str]) -> str:
    """Return the calls of ``group``. A part goes by its name, or else by one of its nodes."""
    keys = {node: repr(name) for node, name in selection.names.items()}
    depths: dict[int, int] = {}
    levels: dict[int, tuple[list[str], list[str]]] = {}  # groups at one depth are disjoint
    for name, members in selection.groups:
        if listed := sorted(members & nodes):
            depth = max(depths.get(node, 0) for node in listed)
            parts = f"[{', '.join(dict.fromkeys(keys.get(it) or write(it) for it in listed))}]"
            named, unnamed = levels.setdefault(depth, ([], []))
            if name is None:
                unnamed.append(parts)
            else:
                named.append(f"{name!r}: {parts}")
            keys |= dict.fromkeys(listed, write(listed[0]) if name is None else repr(name))
            depths |= dict.fromkeys(listed, depth + 1)
    calls = (
        call
        for named, unnamed in levels.values()
        for call in [_block("{}", named)] * bool(named) + unnamed
    )
    return "".join(f".group({call})" for call in calls)


def _node_code(model: Model, node: int, joined: Longs | None, optional: bool) -> str:
    """Return the call of ``tree.node`` for ``node``, and any ``joined`` rows of its cluster."""
    table, mass = model.table, model.hierarchy.mass
    share, last = f"share={mass[node].item()} / {mass[0].item()}", ", optional=True" * optional
    # On a grid the node above may hold no more rows than this one, but it has more cells.
    if node > 0 and mass[model.hierarchy.parent[node]] == mass[node]:
        last = f", cells={model.hierarchy.span[node]}{last}"
    position = landmark(model, node)
    parts = table.source.parts() if table.metric.has_coordinates else ()
    cells = [field.literal(values[position]) for field, values in parts]
    if not cells or not (table.is_plain or _is_literal(cells)):
        label = table.index[position : position + 1].tolist()[0]
        if not table.index.is_unique or not _is_literal(label):
            raise ValueError("to_code on this tree needs an index of unique text or numbers.")
        return f"tree.node(row={label!r}, {share}{last})"
    near: object = dict(zip(table.columns, cells, strict=True))
    if len(set(table.columns)) < len(cells) or not _is_literal(table.columns):
        near = cells if table.is_plain else [cells]

    def radius(slots: Longs) -> str:
        return _literal(float(f"{radius_of(model, position, slots):.3g}"))

    if joined is not None:
        size = model.mass_of(joined)
        last = f", grown=({size} / {mass[0].item()}, {radius(sample(joined))}){last}"
    return f"tree.node({near!r}, {share}, radius={radius(node_sample(model, node))}{last})"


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
