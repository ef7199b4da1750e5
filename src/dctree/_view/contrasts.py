"""A cluster set against other rows."""

import numpy as np
import pandas as pd

from dctree._arrays import Ints
from dctree._checks import choice
from dctree._hierarchy.nodes import overlapping
from dctree._metrics import globe
from dctree._model.labelling import Labelling
from dctree._table.explain import explain
from dctree._table.table import Table


def explanation(found: Labelling, label: int, against: str) -> pd.DataFrame:
    """Return the columns, ranked by how well they set a cluster apart."""
    table, (inside, outside) = found.model.table, sides(found, label, against)
    frame = comparable(table, inside)
    ranked = explain(frame, inside, outside, table.source.weights, found.model.rows.position)
    if frame is not table.frame:
        least, at = globe.least_longitude(table.values[:, 1]), ranked.index == table.columns[1]
        for side in "cluster", "other":
            ranked.loc[at, side] = globe.east_of(least, ranked.loc[at, side].to_numpy(float))
    return ranked


def comparable(table: Table, inside: Ints) -> pd.DataFrame:
    """Return the table's frame, with no jump in longitude among the positions ``inside``."""
    if not table.metric.is_geographic or np.ptp(own := table.values[inside, 1]) <= 180:
        return table.frame
    frame, edge = table.frame.copy(deep=False), globe.western_edge(own)
    middle = (edge + globe.east_of(edge, own).max()) / 2
    frame.isetitem(1, globe.east_of(middle - 180, table.values[:, 1]))
    return frame


def sides(found: Labelling, label: int, against: str) -> tuple[Ints, Ints]:
    """Return the positions of a cluster's rows, and of those that it is set against."""
    choice("against", against, ("rest", "sibling"))
    model, inside = found.model, found.labels == label
    around = ~inside
    if against == "sibling":
        branches, beside = found.condensed(), np.zeros(len(inside), bool)
        nodes = found.nodes_of([label])
        branch = branches.holding(nodes)
        parents = model.hierarchy.parent[np.where(branch < 0, nodes, branches.top[branch])]
        if parents.min() < 0:
            raise ValueError("This cluster is the trunk and has no sibling. Use against='rest'.")
        for parent in np.unique(parents):
            # The clusters on the other side bring the rows that joined them.
            is_below = overlapping(model.hierarchy, found.nodes, np.array([parent]))
            beside |= np.append(is_below & (found.nodes > parent), False)[found.parts]
            beside[model.rows.slots(parent)] = True
        around &= beside
    return model.rows.position[inside], model.rows.position[around]
