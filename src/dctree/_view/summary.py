"""What a clustering says about its rows and its clusters, as pandas objects."""

from typing import Any

import numpy as np
import pandas as pd

from dctree._arrays import Indices, Ints
from dctree._checks import choice
from dctree._hierarchy.nodes import births
from dctree._hierarchy.scores import membership
from dctree._model.distance_model import need_distances
from dctree._model.labelling import NOISE, Labelling
from dctree._table.table import label_series


def labels(found: Labelling) -> "pd.Series[int]":
    table = found.model.table
    return label_series(table.index, table.kept, found.labels[found.model.rows.slot])


def names(found: Labelling) -> "pd.Series[Any]":
    codes = found.labels % (len(found.nodes) + 1)
    return _categories(found, codes, [*found.names, NOISE], "cluster")


def point_types(found: Labelling) -> "pd.Series[Any]":
    codes = np.where(found.labels < 0, 2, ~found.core())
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
        "share": found.sizes / len(found.labels),
        f"{levels.name}_birth": levels.read(births(hierarchy, found.nodes)),
        f"{levels.name}_death": levels.read(hierarchy.height[found.condensed().last(found.nodes)]),
    }
    return pd.DataFrame(columns, pd.RangeIndex(len(found.nodes), name="cluster"))


def summary(found: Labelling) -> pd.DataFrame:
    """Return the overview, with each cluster's most central row and its medians."""
    model, table = found.model, found.model.table
    by_label = model.rows.position[np.argsort(found.labels, kind="stable")]
    members = np.split(by_label, len(by_label) - np.cumsum(found.sizes[::-1])[::-1])[1:]
    central = [
        table.metric.central(model.cloud.space, table.points, rows) if len(rows) else -1
        for rows in members
    ]
    facts = overview(found)
    facts["central_row"] = table.index.to_flat_index()[central].where(found.sizes > 0)
    if not table.metric.has_coordinates:
        return facts
    by_position = labels(found).to_numpy(np.int64, na_value=-1)
    medians = table.frame.iloc[:, : len(table.columns)].groupby(by_position).median()
    return table.beside(facts, medians.reindex(facts.index))


def sides(found: Labelling, label: int, against: str) -> tuple[Ints, Ints]:
    """Return the positions of a cluster's rows, and of those that it is set against."""
    choice("against", against, ("rest", "sibling"))
    model, inside, around = found.model, found.labels == label, slice(None)
    if against == "sibling":
        node, branches = found.nodes[label], found.condensed()
        branch = branches.holding(np.array([node]))[0]
        parent = model.hierarchy.parent[node if branch < 0 else branches.top[branch]]
        if parent < 0:
            raise ValueError("This cluster is the trunk and has no sibling. Use against='rest'.")
        around = model.rows.slots(parent)
    return model.rows.position[inside], model.rows.position[around][~inside[around]]


def _categories(found: Labelling, codes: Indices, words: list[str], title: str) -> "pd.Series[Any]":
    """Return one of ``words`` for each row, from its code in slot order."""
    by_position = np.append(codes, -1)[found.model.rows.slot]
    categories = pd.Categorical.from_codes(by_position, pd.Index(words))
    return pd.Series(categories, found.model.table.index.copy(), name=title)
