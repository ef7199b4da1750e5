"""A clustering as plain data that outlasts a change of the table, and the calls that rebuild it.

``code.py`` writes those calls as source, and a widget's kept file runs them.
"""

import ast
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from dctree._arrays import Longs
from dctree._hierarchy.nodes import overlapping, topmost
from dctree._model.anchors import landmark
from dctree._model.colours import N_COLOURS, colours_of
from dctree._model.distance_model import DistanceModel
from dctree._model.labelling import Labelling
from dctree._model.likeness import node_sample, radius_of, sample
from dctree._model.model import Model
from dctree._model.selection import Selection

MANY_NODES = 2000  # to list more would take a noticeable time
_GROWN = 1.1  # times its node, from which a cluster's own extent is written too

Where = dict[str, Any]  # the arguments of tree.node, with each share as its two weights


class Plan(NamedTuple):
    """A method of the tree with its arguments, and what is done to the result."""

    method: str
    arguments: dict[str, Any]
    nodes: list[Where]  # for "select" all, else those that are named or grouped. With any "name"
    within: list[Where]
    dropped: list[Where]
    fill_noise: bool
    groups: list[tuple[str | None, list[int]]]  # by places in ``nodes``
    colors: list[tuple[str | int, int]]  # by name or label


class Call(NamedTuple):
    """One link of a chain of calls that starts at the tree."""

    method: str
    subjects: list[Any]
    options: dict[str, Any]


def lists_nodes(selection: Selection) -> bool:
    """Tell whether a selection's plan has each node, as no call is sure to give them again."""
    if (recipe := selection.recipe) is None or recipe.is_default:
        return True
    # With more rows or fewer, HDBSCAN picks other branches, which the names would not fit.
    is_named = bool(selection.names or selection.groups)
    return is_named and recipe.method == "hdbscan" and len(selection.nodes) <= MANY_NODES


def plan_of(found: Labelling) -> Plan:
    """Return the plan that gives a clustering again."""
    model, selection, rule = found.model, found.selection, found.selection.rule
    recipe = None if lists_nodes(selection) else selection.recipe
    singled_out = set(selection.names).union(*(group.nodes for group in selection.groups))
    needed = _needed(model, selection, singled_out)
    joined = cache(lambda: dict(zip(found.nodes.tolist(), found.joined(), strict=True)))
    has_grown = found.node_sizes > _GROWN * model.hierarchy.mass[found.nodes]
    grown = set(found.nodes[has_grown & (recipe is None)].tolist())

    def where(node: int) -> Where:
        place = _where(model, node, joined()[node] if node in grown else None)
        named = {"name": selection.names[node]} if node in selection.names else {}
        return named | place | ({} if node in needed else {"optional": True})

    def with_rows(nodes: Longs) -> list[int]:
        """A grid's component may hold no row to name it by, and then it labels none."""
        return list(nodes[model.rows.count[nodes] > 0].tolist())

    nodes = [it for it in with_rows(selection.nodes) if recipe is None or it in singled_out]
    places = {node: at for at, node in enumerate(nodes)}
    groups = [
        (name, [places[it] for it in sorted(its) if it in places]) for name, its in selection.groups
    ]
    within, dropped = (list(map(where, with_rows(it))) for it in _regions(model, selection))
    return Plan(
        recipe.method if recipe else "select",
        dict(recipe.arguments) if recipe else _options(model, selection),
        list(map(where, nodes)),
        within,
        dropped,
        rule.filled and not (recipe.fills if recipe else rule.spares),
        [(name, parts) for name, parts in groups if parts],
        _colours(found),
    )


def calls(plan: Plan, node: Callable[[Where], Any]) -> Iterator[Call]:
    """Yield the calls of a plan, in which ``node`` gives what stands for each node."""
    nodes = [node({key: it[key] for key in it if key != "name"}) for it in plan.nodes]
    names = {at: it["name"] for at, it in enumerate(plan.nodes) if "name" in it}
    renames = {nodes[at]: name for at, name in names.items()}
    if plan.method != "select":
        yield Call(plan.method, [], plan.arguments)
    else:
        picks: Any = nodes
        if names and len(names) == len(nodes):
            picks, renames = {name: nodes[at] for at, name in names.items()}, {}
        regions = {"within": plan.within, "dropped": plan.dropped}
        options = {key: list(map(node, some)) for key, some in regions.items() if some}
        yield Call("select", [picks], options | plan.arguments)
    if plan.fill_noise:
        yield Call("fill_noise", [], {})
    if renames:  # by node and not by label, since labels swap when sizes change
        yield Call("rename", [renames], {})
    for groups in _groupings(plan, nodes, names):
        yield Call("group", [groups], {})
    if plan.colors:
        yield Call("recolor", [dict(plan.colors)], {})


def _groupings(plan: Plan, nodes: list[Any], names: dict[int, str]) -> Iterator[Any]:
    """Yield what to pass to ``group``. A part goes by its name, or else by one of its nodes."""
    keys, depths = dict(enumerate(nodes)) | names, dict[int, int]()
    levels: dict[int, tuple[dict[str, Any], list[Any]]] = {}  # groups at one depth are disjoint
    for name, members in plan.groups:
        depth = max(depths.get(at, 0) for at in members)
        parts = list(dict.fromkeys(keys[at] for at in members))
        named, unnamed = levels.setdefault(depth, ({}, []))
        if name is None:
            unnamed.append(parts)
        else:
            named[name] = parts
        keys |= dict.fromkeys(members, nodes[members[0]] if name is None else name)
        depths |= dict.fromkeys(members, depth + 1)
    for named, unnamed in levels.values():
        yield from [named] * bool(named) + unnamed


def _needed(model: Model, selection: Selection, singled_out: set[int]) -> set[int]:
    """Return the nodes that a replay must find: those that someone singled out, and above them."""
    nodes = singled_out or set(selection.nodes.tolist() if selection.recipe is None else ())
    above = overlapping(model.hierarchy, selection.regions, np.array(list(nodes), np.int64))
    return nodes.union(selection.regions[above].tolist())


def _regions(model: Model, selection: Selection) -> tuple[Longs, Longs]:
    """Return those of split and of dropped clusters. Of nested dropped ones, the outer counts."""
    is_split = overlapping(model.hierarchy, selection.regions, selection.nodes)
    dropped = selection.regions[~is_split]
    return selection.regions[is_split], dropped[topmost(model.hierarchy, dropped)]


def _options(model: Model, selection: Selection) -> dict[str, Any]:
    """Return the arguments of ``select`` that are not nodes."""
    rule, cut = selection.rule, dict[str, Any]()
    if rule.height is not None and isinstance(model, DistanceModel):
        cut = {"eps": rule.height} | ({} if rule.border else {"border": False})
    others = {"fringe": rule.fringe, "fill": rule.spares, "min_cluster_size": selection.min_size}
    return cut | {name: it for name, it in others.items() if it}


def _colours(found: Labelling) -> list[tuple[str | int, int]]:
    """Return those that a new clustering would not get by itself, the named clusters' first."""
    start, handed_down = found.model.rows.start[found.leads], found.selection.colours
    if not handed_down or found.colours.tolist() == _replayed_colours(found):
        return []
    fixed = [it for it, slot in enumerate(start.tolist()) if it < N_COLOURS or slot in handed_down]
    fixed.sort(key=lambda label: found.given[label] is None)
    return [(found.given[it] or it, int(found.colours[it])) for it in fixed if found.sizes[it]]


def _replayed_colours(found: Labelling) -> list[int] | None:
    """Return those of a plan with none, if they are sure. A group takes its largest node's."""
    model, nodes = found.model, found.nodes[np.lexsort((found.nodes, -found.node_sizes))]
    if not found.selection.groups:
        return list(colours_of(model, found.leads, {}))
    if len(nodes) > N_COLOURS:
        return None
    parts = zip(
        model.rows.start[nodes].tolist(), colours_of(model, nodes, {}).tolist(), strict=True
    )
    return list(colours_of(model, found.leads, dict(parts)))


def _where(model: Model, node: int, joined: Longs | None) -> Where:
    """Return how to find ``node``, and any ``joined`` rows of its cluster."""
    table, mass, total = model.table, model.hierarchy.mass, model.hierarchy.mass[0].item()
    share, last = [mass[node].item(), total], Where()
    # On a grid the node above may hold no more rows than this one, but it has more cells.
    if node > 0 and mass[model.hierarchy.parent[node]] == mass[node]:
        last = {"cells": int(model.hierarchy.span[node])}
    position = landmark(model, node)
    parts = table.source.parts() if table.metric.has_coordinates else ()
    cells = [field.literal(values[position]) for field, values in parts]
    if not cells or not (table.is_plain or is_literal(cells)):
        label = table.index[position : position + 1].tolist()[0]
        if not table.index.is_unique or not is_literal(label):
            raise ValueError("to_code on this tree needs an index of unique text or numbers.")
        return {"row": label, "share": share} | last
    near: object = dict(zip(table.columns, cells, strict=True))
    if len(set(table.columns)) < len(cells) or not is_literal(table.columns):
        near = cells if table.is_plain else [cells]

    def radius(slots: Longs) -> float:
        return float(f"{radius_of(model, position, slots):.3g}")

    if joined is not None:
        last = {"grown": [[model.mass_of(joined), total], radius(sample(joined))]} | last
    return {"near": near, "share": share, "radius": radius(node_sample(model, node))} | last


def is_literal(value: object) -> bool:
    """Tell whether ``repr(value)`` is plain data that reads back as ``value``."""
    with suppress(ValueError, SyntaxError):
        return bool(ast.literal_eval(repr(value)) == value)
    return False
