"""What a clustering says about its rows and its clusters, as pandas objects."""

from typing import Any

import numpy as np
import pandas as pd

from dctree._arrays import Floats, Indices, Ints, Sizes
from dctree._checks import choice
from dctree._hierarchy.nodes import births, overlapping
from dctree._hierarchy.scores import membership
from dctree._model.distance_model import need_distances
from dctree._model.labelling import NOISE, Labelling
from dctree._model.predict import all_labels
from dctree._runtime.tally import Tally
from dctree._table.fields import Category, Field
from dctree._table.kinds import Column
from dctree._table.table import label_series


def labels(found: Labelling) -> "pd.Series[int]":
    by_position, has_label = all_labels(found)
    return label_series(found.model.table.index, has_label, by_position)


def names(found: Labelling) -> "pd.Series[Any]":
    by_position, has_label = all_labels(found)
    codes = np.where(has_label, by_position % (len(found.nodes) + 1), -1)
    return _categories(found, codes, [*found.names, NOISE], "cluster")


def point_types(found: Labelling) -> "pd.Series[Any]":
    by_position, has_label = all_labels(found)
    is_core = np.append(found.core(), False)[found.model.rows.slot]
    codes = np.where(has_label, np.where(by_position < 0, 2, ~is_core), -1)
    return _categories(found, codes, ["core", "border", "noise"], "point_type")


def probabilities(found: Labelling) -> "pd.Series[float]":
    model = need_distances(found.model, "probabilities")
    branches, floor = found.condensed(), model.levels.floor
    strength = membership(
        model.hierarchy, model.distances, branches, found.nodes, found.labels, floor
    )
    return model.table.series(model.rows.position, strength, "probability")


def overview(found: Labelling) -> pd.DataFrame:
    """Return each cluster's name, size and share, and the levels of its birth and end."""
    hierarchy, levels = found.model.hierarchy, found.model.levels
    columns = {
        "name": found.names,
        "size": found.sizes,
        "share": found.sizes / hierarchy.mass[0],
        f"{levels.name}_birth": levels.read(births(hierarchy, found.nodes)),
        f"{levels.name}_death": levels.read(hierarchy.height[found.condensed().last(found.nodes)]),
    }
    return pd.DataFrame(columns, pd.RangeIndex(len(found.nodes), name="cluster"))


def summary(found: Labelling) -> pd.DataFrame:
    """Return the overview, with each cluster's most central row and its medians."""
    model, table = found.model, found.model.table
    by_label = model.rows.position[np.argsort(found.labels, kind="stable")]
    counts = np.bincount(found.labels + 1, minlength=len(found.nodes) + 1)
    members, weights = np.split(by_label, np.cumsum(counts)[:-1])[1:], table.source.weights
    weighted = [(rows, None if weights is None else weights[rows]) for rows in members]
    central = [
        table.metric.central(model.cloud.space, table.points, *it) if len(it[0]) else -1
        for it in weighted
    ]
    facts = overview(found)
    facts["central_row"] = table.index.to_flat_index()[central].where(found.sizes > 0)
    if table.is_plain and table.shown and weights is None:  # pandas is quicker over many clusters
        by_position = labels(found).to_numpy(np.int64, na_value=-1)
        medians = pd.DataFrame(table.values, copy=False).groupby(by_position).median()
    else:
        typical = {at: _typical(*it, weighted) for at, it in enumerate(table.shown)}
        medians = pd.DataFrame(typical)
    return table.beside(facts, medians.reindex(facts.index))


def _typical(field: Field, values: Floats, clusters: list[tuple[Ints, Sizes | None]]) -> Column:
    """Return each cluster's median, or its commonest category."""
    tallies = (Tally.of(values[rows, 0], weights) for rows, weights in clusters)
    if isinstance(field, Category):
        return field.cells(np.c_[[it.values[it.weights.argmax()] for it in tallies]])
    return field.cells(np.c_[[it.middle().mean() for it in tallies]])


def sides(found: Labelling, label: int, against: str) -> tuple[Ints, Ints]:
    """Return the positions of a cluster's rows, and of those that it is set against."""
    choice("against", against, ("rest", "sibling"))
    model, inside = found.model, found.labels == label
    around = ~inside
    if against == "sibling":
        node, branches = found.nodes[label], found.condensed()
        branch = branches.holding(np.array([node]))[0]
        parent = model.hierarchy.parent[node if branch < 0 else branches.top[branch]]
        if parent < 0:
            raise ValueError("This cluster is the trunk and has no sibling. Use against='rest'.")
        # The clusters on the other side bring the rows that joined them.
        is_below = (found.nodes > parent) & overlapping(
            model.hierarchy, found.nodes, np.array([parent])
        )
        beside = np.append(is_below, False)[found.labels]
        beside[model.rows.slots(parent)] = True
        around &= beside
    return model.rows.position[inside], model.rows.position[around]


def _categories(found: Labelling, codes: Indices, words: list[str], title: str) -> "pd.Series[Any]":
    """Return one of ``words`` for each row, from its code."""
    categories = pd.Categorical.from_codes(codes, pd.Index(words))
    return pd.Series(categories, found.model.table.index.copy(), name=title)
