"""Models and selections as NumPy arrays and plain values under a format number, for pickles.

What is stored has names and numbers of its own, which stay when the model's change: rows go by
position and nodes by id.
"""

import ast
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dctree._arrays import Longs, inverse
from dctree._density.grid import Grid
from dctree._engine.cloud import Density
from dctree._engine.graph import Graph
from dctree._engine.index import Edges
from dctree._engine.links import Links
from dctree._metrics import MetricLike, SparseGraph, metric_for
from dctree._model.anchors import Anchor, Place
from dctree._model.distance_model import DistanceModel, cloud_of, distance_model
from dctree._model.grid_model import Estimate, GridModel, grid_model
from dctree._model.model import Model
from dctree._model.rows import positions_by_rank
from dctree._model.selection import Group, Recipe, Rule, Selection
from dctree._runtime.tally import Tally
from dctree._table import indexes
from dctree._table.fields import Category, Field, Time, Vector, as_objects, is_number
from dctree._table.source import Choice, Gridded, RowCells, Source
from dctree._table.table import Table

FORMAT = 4

State = dict[str, Any]


class FirstAnchor(NamedTuple):
    """An anchor as it was pickled beside format 1."""

    leaf: int
    exact: bool


def store_distance_model(model: DistanceModel) -> State:
    graph, cloud, positions = model.graph, model.cloud, model.rows.position_of_rank
    with model.workers() as workers:
        a, b, weight = cloud.spanning_tree(graph, workers)
    return _stored_table(model.table) | {
        "n_jobs": model.n_jobs,
        "progress": model.progress,
        "metric": model.table.metric.given,
        "min_points": cloud.min_points,
        "alpha": cloud.alpha,
        "exact": cloud.is_exact,
        "rows": positions,  # in the order of the next four arrays
        "core": graph.core,
        "floor": graph.reduced_core,
        "reach": graph.border,
        "anchor": positions[graph.anchor],
        "edges": (positions[a], positions[b], weight),
    }


def load_distance_model(state: State) -> DistanceModel:
    table = _loaded_table(state, state["metric"])
    density = Density(state["min_points"], state["alpha"], is_exact=state.get("exact", True))
    cloud, n = cloud_of(table, density), len(table.kept)
    positions = positions_by_rank(table.kept, cloud.order)
    stored, rank = inverse(state["rows"], n)[positions], inverse(positions, n)
    core, reduced_core, border, anchor = (
        np.asarray(state[name])[stored] for name in ("core", "floor", "reach", "anchor")
    )
    a, b, weight = state["edges"]
    edges = Edges(rank[a], rank[b], np.array(weight))
    graph = Graph(core, reduced_core, border, rank[anchor], edges)
    return distance_model(table, cloud, graph, state["n_jobs"], state["progress"])


def store_grid_model(model: GridModel) -> State:
    return _stored_table(model.table) | {
        "kernel": model.estimate.kernel,
        "bandwidths": model.estimate.bandwidths,
        "masses": model.estimate.masses,
        "n_levels": model.n_levels,
        "box": np.array(model.estimate.grid[:2]),
        "is_tuned": model.estimate.is_tuned,
    }


def load_grid_model(state: State) -> GridModel:
    table, masses = _loaded_table(state, "euclidean"), np.array(state["masses"])
    grid = Grid.around(table.kept_points, masses.shape)
    if "box" in state:  # in format 1 it was always that of all rows
        low, high = np.array(state["box"])
        grid = Grid(low, high, masses.shape)
    bandwidths, is_tuned = np.array(state["bandwidths"]), state.get("is_tuned", False)
    estimate = Estimate(state["kernel"], bandwidths, grid, masses, is_tuned)
    return grid_model(table, cloud_of(table, Density()), estimate, state["n_levels"])


def store_selection(selection: Selection, ids: Callable[[Longs], Any]) -> State:
    """``ids`` gives what is stored for some nodes."""
    return {
        "format": FORMAT,
        "ids": ids(selection.nodes),
        "names": [selection.names.get(node) for node in selection.nodes.tolist()],
        "colours": dict(selection.colours),
        "rule": selection.rule._asdict(),
        "min_size": selection.min_size,
        "recipe": selection.recipe and selection.recipe._asdict(),
        "cost": selection.cost,
        "groups": [(name, ids(np.array(sorted(it)))) for name, it in selection.groups],
        "regions": ids(selection.regions),
    }


def load_selection(state: State, nodes_of: Callable[[Any], Longs]) -> Selection:
    if _format(state) == 1:
        state = _upgraded_selection(state)
    nodes = nodes_of(state["ids"])
    names = {at: name for at, name in zip(nodes.tolist(), state["names"], strict=True) if name}
    rule, recipe = Rule(**state["rule"]), state["recipe"] and Recipe(**state["recipe"])
    stored, regions = state.get("groups", ()), nodes_of(state.get("regions", ()))
    groups = tuple(Group(name, frozenset(nodes_of(ids).tolist())) for name, ids in stored)
    colours = {int(slot): it for slot, it in state["colours"].items()}  # JSON's keys are text
    size, cost = state["min_size"], state["cost"]
    return Selection(nodes, rule, size, recipe, cost, names, colours, groups, regions)


def store_place(place: Place) -> State:
    model, node, anchor = place
    node_id, *ids = model.ids(np.array([node, *anchor[:3]] if anchor else [node])).tolist()
    return {"format": FORMAT, "id": node_id, "anchor": anchor and (*ids, *anchor[3:5])}


def load_place(model: Model, state: State) -> Place:
    if "format" not in state:  # beside format 1, a node was stored as its attributes
        node, anchor = state["_node"], state["_anchor"]
        return Place(model, node, anchor and Anchor(anchor.leaf, node, node))
    anchor = state["anchor"]
    if _format(state) == 2 and anchor:  # it had no range of nodes
        anchor = anchor[0], state["id"], state["id"]
    anchor = anchor and Anchor(*model.nodes(anchor[:3]).tolist(), *anchor[3:])
    return Place(model, int(model.nodes(state["id"])[0]), anchor)


def _stored_table(table: Table) -> State:
    """Return the index, the used columns and the weights. The other columns stay behind."""
    source, metric = table.source, table.metric
    return {
        "format": FORMAT,
        "values": table.values,
        "index": indexes.pack(table.index),
        "columns": table.columns,
        "fields": {
            at: _stored_field(it) for at, it in enumerate(table.fields) if not is_number(it)
        },
        "scale": table.given_scale,
        "chosen_scale": table.scale,
        "constant": table.constant,
        "weights": source.weights,
        "subset": source.subset,
        "places": np.argsort(np.argsort(source.places or [])).tolist(),
        "choice": source.choice._asdict(),
        "grid": source.grid and _stored_grid(source.grid),
        "links": tuple(metric.links) if isinstance(metric, SparseGraph) else None,
    }


def _loaded_table(state: State, given: MetricLike) -> Table:
    """Format 1 has only the values, the index, the columns and the scale."""
    _format(state)
    values, stored = np.asarray(state["values"]), state.get("fields", {})
    fields = [_loaded_field(name, stored.get(at)) for at, name in enumerate(state["columns"])]
    weights, subset = (
        state.get(it) if state.get(it) is None else np.array(state[it])
        for it in ("weights", "subset")
    )
    choice = Choice(**state.get("choice", {}))
    source = Source(
        indexes.unpack(state["index"]),
        fields,
        values,
        weights,
        subset,
        choice,
        None,
        state.get("places") or None,
        grid=state.get("grid") and _loaded_grid(state["grid"]),
    )
    links = state.get("links")
    metric = metric_for(given) if links is None else SparseGraph(Links(*map(np.array, links)))
    constant = state.get("constant", np.zeros(values.shape[1], bool))  # format 1 scaled dust too
    table = Table(source, state.get("chosen_scale", state["scale"]), metric, constant)
    table.given_scale = state["scale"]
    return table


def _stored_grid(grid: Gridded) -> State:
    rows = grid.rows
    return {
        "resolution": grid.resolution,
        "tallies": grid.tallies and list(map(tuple, grid.tallies)),
        "rows": (indexes.pack(rows.labels), rows.cell) if isinstance(rows, RowCells) else None,
    }


def _loaded_grid(state: State) -> Gridded:
    tallies, rows = state["tallies"], state["rows"]
    return Gridded(
        state["resolution"],
        tallies and [Tally(*map(np.array, it)) for it in tallies],
        rows and RowCells(indexes.unpack(rows[0]), np.array(rows[1])),
    )


def _stored_field(field: Field) -> State:
    if isinstance(field, Time):
        return {"origin": indexes.pack(pd.Index([field.origin]))}
    if isinstance(field, Category):
        return {"categories": field.categories.tolist()}
    return {"length": field.width}


def _loaded_field(name: Hashable, state: State | None) -> Field:
    match state:
        case {"origin": origin}:
            return Time(name, indexes.unpack(origin)[0])
        case {"categories": categories}:
            return Category(name, as_objects(categories))
        case {"length": length}:
            return Vector(name, length)
    return Field(name)


def _format(state: State) -> int:
    """Return the format of ``state``, or refuse one that this release cannot read."""
    if state.get("format") not in range(1, FORMAT + 1):
        raise ValueError(
            f"This was saved in dctree's format {state.get('format')!r}, and this release reads "
            f"formats 1 to {FORMAT}. Upgrade dctree to load it."
        )
    return int(state["format"])


def _upgraded_selection(state: State) -> State:
    """Format 1 kept the minimum size, the cost and the recipe, as source text, in the rule."""
    rule = state["rule"]
    return state | {
        "colours": {},
        "rule": {"height": rule["eps"], "border": rule["border"], "filled": rule["filled"]},
        "min_size": rule["min_size"],
        "recipe": rule["call"] and _parsed(rule["call"], rule["filled"])._asdict(),
        "cost": rule["cost"],
    }


def _parsed(source: str, filled: bool) -> Recipe:
    own = source.removesuffix(".fill_noise()")
    call: Any = ast.parse(own.replace("float('inf')", "1e999"), mode="eval").body
    arguments = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
    method = call.func.id
    takes_size = method == "hdbscan" or "n_clusters" in arguments
    is_default = takes_size and "min_cluster_size" not in arguments
    if method == "select_modes":
        is_default = "n_levels" not in arguments
    return Recipe(method, arguments, filled and own == source, is_default)
