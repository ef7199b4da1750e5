"""A tree as data: its branches, modes and edges, under users' ids and positions."""

import numpy as np
import pandas as pd

from dctree._arrays import Floats
from dctree._density.components import leaf_totals
from dctree._hierarchy import condense, distances
from dctree._model.distance_model import DistanceModel
from dctree._model.grid_model import GridModel
from dctree._model.model import Model
from dctree._runtime.sorting import argsort, sort_keys
from dctree._table.table import label_series


def distance_branches(model: DistanceModel, min_size: int) -> pd.DataFrame:
    branches = model.condensed(min_size)
    birth, death = condense.lifespans(model.hierarchy, branches)
    stability = condense.stabilities(model.hierarchy, branches, model.levels.floor)
    return _branches(model, branches).assign(eps_birth=birth, eps_death=death, stability=stability)


def grid_branches(model: GridModel, min_size: int) -> pd.DataFrame:
    hierarchy, branches = model.hierarchy, model.condensed(min_size)
    top, (volume, power) = branches.top, model.estimate.grid.cell_volume
    with np.errstate(over="ignore", under="ignore"):
        volumes = np.ldexp(hierarchy.span[top] * volume, power)
    facts = _branches(model, branches).assign(
        level=model.levels.read(hierarchy.height[top]),
        end_level=model.levels.read(hierarchy.height[branches.bottom]),
        volume=volumes,
        mass=leaf_totals(hierarchy, model.estimate.masses.flat[model.cells])[top],
    )
    columns = model.table.columns
    centers = np.column_stack([model.barycenters(at)[top] for at in range(len(columns))])
    titles = [f"barycenter_{name}" for name in columns]
    return pd.concat([facts, pd.DataFrame(centers, facts.index, titles)], axis=1)


def _branches(model: Model, branches: condense.Condensed) -> pd.DataFrame:
    ids = model.ids(branches.top)
    columns = {
        "parent": pd.arrays.IntegerArray(ids[branches.parent], branches.parent < 0),
        "size": model.hierarchy.mass[branches.top] * np.int64(1),
    }
    return pd.DataFrame(columns, pd.Index(ids, name="node"))


def modes(model: GridModel) -> pd.DataFrame:
    hierarchy, branches, masses = model.hierarchy, model.condensed(0), model.estimate.masses
    tips = condense.tips(branches)
    nodes, ends = branches.top[tips], branches.bottom[tips]
    # A branch may end in a plateau, which pruning makes of the cells around a peak.
    runs = zip(hierarchy.start[ends].tolist(), hierarchy.span[ends].tolist(), strict=True)
    plateaus = (model.cells[start : start + span] for start, span in runs)
    cells = np.array([among[masses.flat[among].argmax()] for among in plateaus])
    density = model.levels.read(model.estimate.heights.flat[cells])
    facts = pd.DataFrame({"density": density, "size": hierarchy.mass[nodes].astype(np.int64)})
    centers = zip(model.centers(), np.unravel_index(cells, masses.shape), strict=True)
    places = pd.DataFrame(np.column_stack([along[steps] for along, steps in centers]))
    found = model.table.beside(facts, places).set_axis(pd.Index(nodes, name="node"))
    return found.iloc[np.argsort(-masses.flat[cells], kind="stable")]


def branch_labels(model: GridModel) -> "pd.Series[int]":
    branches, cells = model.condensed(0), model.row_leaves
    nodes = np.where(model.lasting[cells], cells, model.hierarchy.parent[cells])
    labels = branches.top[branches.holding(nodes)][model.rows.slot]
    return label_series(model.table.index, model.table.kept, labels).rename("branch")


def spanning_tree(model: DistanceModel) -> pd.DataFrame:
    with model.workers() as workers:
        a, b, weight = model.cloud.spanning_tree(model.graph, workers)
        low, high = np.minimum(a, b), np.maximum(a, b)
        by_ends, _ = argsort(low.astype(np.int64) * len(model.rows) + high, workers)
        rising = by_ends[argsort(sort_keys(weight[by_ends]), workers)[0]]
    i, j = (model.rows.position_of_rank[ends[rising]].astype(np.int64) for ends in (low, high))
    return pd.DataFrame({"i": i, "j": j, "dist": weight[rising]})


def linkage(model: DistanceModel) -> Floats:
    numbers = np.cumsum(model.table.kept, dtype=np.int32) - 1
    with model.workers() as workers:
        return distances.linkage(model.distances.gaps, numbers[model.rows.position], workers)
