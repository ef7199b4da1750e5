"""The model of a ``DCTree``: its leaves are the rows, and its heights are dc-distances."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dctree import _checks
from dctree._arrays import Floats, Indices, Ints, Longs, totals
from dctree._basins.basins import Basins, Neighborhood, find_basins
from dctree._basins.fringe import nodes_of
from dctree._basins.points import listed_for
from dctree._density.components import leaf_totals
from dctree._engine.cloud import Cloud, Density
from dctree._engine.graph import Graph
from dctree._hierarchy.build import build
from dctree._hierarchy.centers import Centers
from dctree._hierarchy.distances import Distances, gaps
from dctree._hierarchy.floor import copies
from dctree._hierarchy.hdbscan import automatic_size
from dctree._hierarchy.nodes import inner_nodes, is_leaf
from dctree._metrics import globe
from dctree._metrics.spaces import on_sphere
from dctree._model.levels import EpsLevels
from dctree._model.model import Model
from dctree._model.ridges import stand_ins
from dctree._model.rows import RowOrder, positions_by_rank
from dctree._runtime.workers import SERIAL, Workers
from dctree._table.table import Table


@dataclass(frozen=True, eq=False)
class DistanceModel(Model):
    """A row's id is its position, and the other nodes' ids follow in preorder."""

    levels: EpsLevels
    graph: Graph

    @cached_property
    def distances(self) -> Distances:
        return Distances(gaps(self.hierarchy))

    @cached_property
    def medians(self) -> Centers:
        return Centers(self.hierarchy, 1)

    @cached_property
    def means(self) -> Centers:
        return Centers(self.hierarchy, 2)

    @cached_property
    def default_size(self) -> int:
        return automatic_size(self.hierarchy, self.levels.floor)

    @cached_property
    def basins(self) -> Basins:
        """The groups of the neighbour graph, on which the default and the fringe rest."""
        return self._find_basins(finest=False)

    @cached_property
    def default_nodes(self) -> Longs:
        return nodes_of(self.hierarchy, self.basins, self.basins.group)

    def basins_for(self, k: int) -> Basins:
        """Return the basins for ``k`` clusters: one for each point if the usual are too few."""
        return self.basins if k <= len(self.basins.peak) else self._finest_basins

    @cached_property
    def _finest_basins(self) -> Basins:
        return self._find_basins(finest=True)

    def _find_basins(self, finest: bool) -> Basins:
        lengths, cloud = self.table.metric.lengths, self.cloud
        with self.workers() as workers:
            workers.limit_threads(len(self.rows) * max(self.table.points.shape[1], 2))
            workers.stage = "neighbour graph"
            rank, gaps = workers.both(self._copied, lambda: lengths(self.distances.gaps))
            ridge, beside = stand_ins(self, workers)
            rank[ridge] = rank[beside]
            point, ranks = _numbered(rank)
            weight = totals(point, self.weights)
            np.subtract.at(weight, point[ridge], 1 if self.weights is None else self.weights[ridge])
            distance, neighbor = cloud.neighbors_among(ranks, listed_for(weight.sum()), workers)
            graph = Neighborhood(
                point, weight, lengths(distance), neighbor, gaps, cloud.coordinates(ranks)
            )
            floor, smallest = float(lengths(np.array(self.levels.floor))), max(cloud.min_points, 2)
            return find_basins(graph, floor, smallest, finest, workers)

    def _copied(self) -> Ints:
        """Return for each slot the rank of the one row that stands for it and its near copies."""
        rank = self.cloud.first_copies()[self.rows.rank]
        heaps = copies(self.hierarchy, self.levels.floor, self.table.metric.dust)
        if not len(heaps):
            return rank
        heap = self.rows.owners(heaps)
        return np.where(heap < 0, rank, rank[self.rows.start[heaps]][heap])

    @cached_property
    def _inner(self) -> Longs:
        return inner_nodes(self.hierarchy)

    def options(self) -> list[str]:
        alpha = [f"alpha {self.cloud.alpha:.4g}"] * (self.cloud.alpha != 1)
        approximate = ["approximate"] * (not self.cloud.is_exact)
        return [self.table.metric.name, f"min_points {self.cloud.min_points}", *alpha, *approximate]

    def ids(self, nodes: Indices) -> Longs:
        start = self.hierarchy.start[nodes].astype(np.int64)
        inner_ids = self.rows.n_input + nodes - start
        return np.where(is_leaf(self.hierarchy, nodes), self.rows.position[start], inner_ids)

    def nodes(self, ids: Any) -> Longs:
        n = self.rows.n_input
        ids = _checks.node_ids(ids, n + len(self._inner))
        rows = ids < n
        slots = self.rows.slot[ids[rows]]
        if (slots < 0).any():
            raise IndexError(f"Row {ids[rows][slots < 0][0]} was left out of the tree.")
        nodes = np.empty(len(ids), np.int64)
        nodes[rows], nodes[~rows] = self.leaves[slots], self._inner[ids[~rows] - n]
        return nodes

    def dist(self, node: int) -> float:
        return 0.0 if is_leaf(self.hierarchy, node) else float(self.hierarchy.height[node])

    def log_volumes(self) -> Floats:
        core = self.graph.core[self.rows.rank]
        shares = -self.levels.log_densities(core) - math.log(self.hierarchy.mass[0])
        shares += 0 if self.weights is None else np.log(self.weights)
        with np.errstate(divide="ignore", under="ignore"):
            relative = leaf_totals(self.hierarchy, np.exp(shares - shares.max()))
            return np.asarray(np.log(relative) + shares.max())

    def barycenters(self, column: int) -> Floats:
        def mean(values: Floats) -> Floats:
            values = values if self.weights is None else values * self.weights
            return leaf_totals(self.hierarchy, values) / self.hierarchy.mass

        if not self.table.metric.is_geographic or column > 1:
            return mean(self.table.shown[column][1][self.rows.position, 0])
        latitude, longitude = self.table.values[self.rows.position, :2].T
        center = globe.degrees(np.array([mean(it) for it in on_sphere(latitude, longitude).T]))
        return globe.east_of(globe.least_longitude(longitude), center[1]) if column else center[0]


def _numbered(rank: Ints) -> tuple[Ints, Ints]:
    """Return the point in each slot and the rank of each point, given the slots' ranks."""
    is_point = np.zeros(len(rank), bool)
    is_point[rank] = True
    point = (np.cumsum(is_point, dtype=np.int32) - 1).take(rank)
    return point, np.flatnonzero(is_point).astype(np.int32)


def cloud_of(table: Table, density: Density, workers: Workers = SERIAL) -> Cloud:
    """Return the kept rows of ``table``, ready to be searched."""
    points, weights, min_points = table.kept_points, table.kept_weights, density.min_points
    if weights is None and min_points > len(points):
        raise ValueError(
            f"min_points is {min_points}, but there are only {len(points)} usable rows. Lower it."
        )
    if weights is not None and min_points > weights.sum():
        raise ValueError(
            f"min_points is {min_points}, but the usable rows weigh only {weights.sum():.6g}. "
            "It counts weight, so multiply the weights: a row's is how many it stands for."
        )
    return table.metric.cloud(points, table.kept, density._replace(weights=weights), workers)


def distance_model(
    table: Table,
    cloud: Cloud,
    graph: Graph,
    n_jobs: int | None,
    progress: bool | None,
    workers: Workers = SERIAL,
) -> DistanceModel:
    """Build the model on a spanning tree, which has just been found or was stored."""
    hierarchy, ranks = build(*graph.edges, graph.core, workers, cloud.weights)
    by_rank = positions_by_rank(table.kept, cloud.order)
    by_slot = workers.take(by_rank, ranks)
    rows = RowOrder(len(table.kept), by_rank, by_slot, ranks, hierarchy.start, hierarchy.span)
    levels = EpsLevels(hierarchy, table.metric, table.log_volumes, cloud.min_points)
    return DistanceModel(table, cloud, hierarchy, rows, levels, n_jobs, progress, graph)


def need_distances(model: Model, feature: str) -> DistanceModel:
    """Return ``model`` if it has the dc-distance that ``feature`` needs."""
    if not isinstance(model, DistanceModel):
        raise ValueError(f"{feature} needs the dc-distance. Build the tree with df.dc.tree.")
    return model
