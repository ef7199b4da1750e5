"""What a clustering says about its clusters: their sizes, levels and typical values."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from dctree._arrays import Floats, Indices, Sizes
from dctree._checks import listed
from dctree._hierarchy.nodes import births
from dctree._metrics import globe
from dctree._metrics.spaces import EARTH_RADIUS_KM, HaversineSpace, on_sphere
from dctree._model.labelling import Labelling
from dctree._runtime.tally import Tally
from dctree._table.columns import named
from dctree._table.explain import WORDS, Kind, Side, coded, foremost, is_embedding, treatment
from dctree._table.fields import Vector
from dctree._table.kinds import Column
from dctree._table.table import Table
from dctree._view.examples import central_rows
from dctree._view.sample import census

_COVERED = 0.95  # of a cluster, by its radius


def overview(found: Labelling) -> pd.DataFrame:
    """Return each cluster's name, size and share, and the levels of its birth and end."""
    hierarchy, levels = found.model.hierarchy, found.model.levels
    birth = pd.Series(births(hierarchy, found.nodes)).groupby(found.owner).max()
    end = (
        pd.Series(hierarchy.height[found.condensed().last(found.nodes)]).groupby(found.owner).min()
    )
    columns = {
        "name": found.names,
        "size": found.sizes,
        "share": found.sizes / hierarchy.mass[0],
        f"{levels.name}_birth": levels.read(np.asarray(birth, np.float64)),
        f"{levels.name}_death": levels.read(np.asarray(end, np.float64)),
    }
    return pd.DataFrame(columns, pd.RangeIndex(found.n_clusters, name="cluster"))


def summary(found: Labelling, names: Any) -> pd.DataFrame:
    """Return the overview, with each cluster's most central row and what is typical of it."""
    table, members = found.model.table, found.members()
    places = list(range(len(table.shown))) if names is None else places_of(table, names)
    facts = overview(found)
    central = table.index.take(central_rows(found, members))
    facts[f"central_{table.source.noun}"] = central.to_flat_index().where(found.sizes > 0)
    positions = [found.model.rows.position.take(slots) for slots in members]
    typical: dict[int, Any] = {}
    if table.metric.is_geographic:
        typical[0], typical[1], facts["radius_km"] = centers(table, positions)
    columns = {at: table.frame.iloc[:, at] for at in places if at not in typical}
    kinds = {at: treatment(column, found.model.rows.position) for at, column in columns.items()}
    plain = [at for at in columns if kinds[at] == "numeric" and columns[at].dtype == np.float64]
    if plain and table.source.weights is None:  # pandas is quicker over many clusters
        labels = np.append(found.labels, -1)[found.model.rows.slot]
        medians = table.frame.iloc[:, plain].groupby(labels).median().reindex(facts.index)
        typical |= zip(plain, medians.to_numpy().T, strict=True)
    if texts := [at for at in columns if kinds[at] == "text"]:
        rows = census(found)
        for at in texts:
            words = rows.words(columns[at].take(rows.position), WORDS)
            typical[at] = words["words"].reindex(facts.index)
    for at, column in columns.items():
        if at not in typical:
            typical[at] = _typical(column, kinds[at], positions, table.source.weights)
    values = pd.DataFrame({at: typical[place] for at, place in enumerate(places)}, facts.index)
    return table.beside(facts, values, list(table.frame.columns[places]))


def places_of(table: Table, names: Any) -> list[int]:
    """Return the places in the table's frame of the columns that a user names to describe."""
    asked = {name for name in listed(names) if isinstance(name, str)}
    is_unpickled = table.metric.has_coordinates and not table.source.types
    if is_unpickled and (absent := asked - {*table.columns}):
        keeper = "A tree of cells" if table.source.grid else "A pickle"
        raise ValueError(f"There is no column {min(absent)!r}. {keeper} keeps only the used ones.")
    vectors: list[object] = [
        it.name for it in table.fields if isinstance(it, Vector) and it.name in asked
    ]
    places = [] if vectors else named(table.frame, names)
    vectors += [name for name, it in table.frame.iloc[:, places].items() if is_embedding(it)]
    if vectors:
        raise ValueError(f"Column {vectors[0]!r} holds vectors, which have no typical value.")
    return places


def centers(table: Table, positions: Sequence[Indices]) -> tuple[Floats, Floats, Floats]:
    """Return the latitude and longitude of each set of rows on the sphere, and its radius in km."""
    means, squares = np.zeros((3, len(positions))), np.zeros(len(positions))
    for at, rows in enumerate(positions):
        weights = None if table.source.weights is None else table.source.weights[rows]
        vectors = on_sphere(*table.values[:, :2].take(rows, axis=0).T)
        mean = np.average(vectors, 0, weights)
        means[:, at] = mean / np.linalg.norm(mean) if mean.any() else vectors[0]
        vectors -= means[:, at]
        chords = Tally.of(np.einsum("ij,ij->i", vectors, vectors), weights)
        squares[at] = chords.values[chords.upto.searchsorted(_COVERED * chords.total)]
    latitude, longitude = globe.degrees(means)
    longitude = globe.east_of(globe.least_longitude(table.values[:, 1]), longitude)
    return latitude, longitude, HaversineSpace(EARTH_RADIUS_KM).distance(squares)


def _typical(
    column: Column, kind: Kind, positions: Sequence[Indices], weights: Sizes | None
) -> list[Any]:
    """Return for each set of rows its median, its rate or its commonest category."""
    column, values = coded(column) if kind == "categorical" else (column, pd.Index([]))

    def of(side: Side) -> Any:
        if not len(side.cells):
            return None if kind == "categorical" else np.nan
        if kind == "rate":
            return side.rate()
        tally = side.tally()
        if kind == "numeric":
            return side.median(tally)
        commonest = tally.values[tally.weights == tally.weights.max()]
        return values[foremost(commonest.astype(int), values)]

    return [of(Side.of(column, rows, weights)) for rows in positions]
