"""The insides of ``DCTree``: it joins the table, the engine and the hierarchy."""

import math
from bisect import bisect_left
from functools import cached_property
from typing import Any

import numpy as np

from dctree import _checks, _storage
from dctree._arrays import Floats, Indices, Ints, Longs, inverse
from dctree._axes import Axis
from dctree._density import balls
from dctree._density.components import leaf_totals
from dctree._engine.cloud import Cloud, Graph
from dctree._engine.index import Edges
from dctree._hierarchy import automatic, chance, distances
from dctree._hierarchy.build import build
from dctree._hierarchy.floor import height_floor
from dctree._hierarchy.nodes import births
from dctree._metrics import Metric, space_for
from dctree._runtime.workers import SERIAL, Workers
from dctree._table.table import Table
from dctree._tree import Tree, nearest_to_mean
from dctree.clustering import Clustering


class RowTree(Tree):
    """A tree whose leaves are the rows. Its height is eps."""

    _level_name = "eps"

    @property
    def min_points(self) -> int:
        """The number of rows within eps that make a row core, itself counted."""
        return self._cloud.min_points

    @property
    def metric(self) -> Metric:
        """The distance between rows."""
        return self._table.metric

    @property
    def alpha(self) -> float:
        """The divisor of the distance between rows."""
        return self._cloud.alpha

    def __getstate__(self) -> dict[str, Any]:
        graph, positions = self._graph, self._positions
        return _storage.stamped(
            **self._table.state(),
            n_jobs=self._n_jobs,
            progress=self._progress,
            metric=self.metric,
            min_points=self.min_points,
            alpha=self.alpha,
            # The rows in the order of the next four arrays, and the positions of related rows.
            rows=positions,
            core=graph.core,
            floor=graph.reduced_core,
            reach=graph.border,
            anchor=positions[graph.anchor],
            edges=(positions[graph.edges.a], positions[graph.edges.b], graph.edges.weight),
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        _storage.check(state)
        metric, (a, b, weight) = state["metric"], state["edges"]
        self._table = Table.restore(state, metric)
        self._n_jobs, self._progress = state["n_jobs"], state["progress"]
        self._cloud = Cloud(
            self._table.kept_points,
            space_for(metric, self._table.kept_points),
            state["min_points"],
            state["alpha"],
        )
        stored = inverse(state["rows"], self.n)[self._positions]
        rank, weight = inverse(self._positions, self.n), np.array(weight)
        names = ("core", "floor", "reach", "anchor")
        core, floor, reach, anchor = (np.asarray(state[name])[stored] for name in names)
        self._grow(Graph(core, floor, reach, rank[anchor], Edges(rank[a], rank[b], weight)))

    def _grow(self, graph: Graph, workers: Workers = SERIAL) -> None:
        self._graph = graph
        self._hierarchy, self._ranks = build(*graph.edges, graph.core, workers)
        self._order = workers.take(self._positions, self._ranks)
        self._start, self._size = self._hierarchy.start, self._hierarchy.count

    def _need_plain_alpha(self) -> None:
        if self.alpha != 1:
            raise ValueError("DBSCAN needs a tree with alpha=1. Cut this one with level_set.")

    @cached_property
    def _inner(self) -> Longs:
        return np.flatnonzero(self._size > 1)

    @cached_property
    def _distances(self) -> distances.Distances:
        return distances.Distances(distances.gaps(self._hierarchy))

    @cached_property
    def _floor(self) -> float:
        return height_floor(self._hierarchy)

    @cached_property
    def _chance(self) -> chance.Chance:
        return chance.measure(self._hierarchy, self._floor, self.min_points)

    @cached_property
    def _survey(self) -> automatic.Survey:
        return automatic.survey(self._chance)

    @property
    def _default_size(self) -> int:
        return self._survey.least

    def _header(self) -> str:
        facts = self._facts()
        facts += [
            getattr(self.metric, "__name__", str(self.metric)),
            f"min_points {self.min_points}",
        ]
        facts += [f"alpha {self.alpha:.4g}"] * (self.alpha != 1)
        return f"DCTree: {', '.join(facts)}"

    def _of_rows(self, feature: str) -> "RowTree":
        return self

    def _levels(self, heights: Floats) -> Floats:
        return heights

    def _axes(self) -> dict[str, Axis]:
        def eps(heights: Floats) -> Floats:
            return np.log10(np.maximum(heights, self._least_radius))

        def density(heights: Floats) -> Floats:
            return self._log_densities(heights) / math.log(10)

        title = "eps, km" if self.metric == "haversine" else "eps"
        axes = {"eps": Axis(title, eps, True, self._floor / 2)}
        if not self._hierarchy.height[0]:  # all rows are equal, which a logarithm cannot show
            axes["eps"] = Axis(title, lambda heights: np.minimum(heights, 1.0))
        if balls.has_volume(self.metric, len(self.columns)):
            axes["density"] = Axis("density", density, True, self._floor / 2)
        return axes | super()._axes()

    @cached_property
    def _least_radius(self) -> float:
        """What stands in for a core distance of zero, whose density would be infinite."""
        core = self._graph.core
        return float(core[core > 0].min(initial=self._floor))

    def _log_densities(self, radii: Floats) -> Floats:
        """Return the logarithm of the kNN density of rows with these core distances."""
        if not balls.has_volume(self.metric, len(self.columns)):
            name = getattr(self.metric, "__name__", self.metric)
            raise ValueError(
                f"A density needs the volume of a ball, which is not known for metric={name!r} "
                "on these columns. Go by mass instead, as in level_set(mass=0.5)."
            )
        radii = np.maximum(radii, self._least_radius)
        share = math.log(self.min_points / len(self._order))
        return share - balls.log_volumes(self.metric, len(self.columns), radii)

    def _densities(self, radii: Floats) -> Floats:
        with np.errstate(over="ignore", under="ignore"):
            return np.exp(self._log_densities(radii))

    def _height_at(self, density: float) -> float:
        # An inverse formula would round differently, and lose a row of just this density.
        # Floats that are not negative sort as their bits do, so search among those.
        def too_sparse(bits: int) -> bool:
            return bool(self._densities(np.array([bits]).view(np.float64))[0] < density)

        infinity = int(np.float64(np.inf).view(np.int64))
        first = bisect_left(range(infinity + 1), True, key=too_sparse)
        return float(np.int64(first - 1).view(np.float64)) if first else -math.inf

    def _log_volumes(self) -> Floats:
        shares = -self._log_densities(self._graph.core[self._ranks]) - math.log(len(self._order))
        with np.errstate(divide="ignore", under="ignore"):
            relative = leaf_totals(self._hierarchy, np.exp(shares - shares.max()))
            return np.asarray(np.log(relative) + shares.max())

    def _barycenters(self, column: int) -> Floats:
        return leaf_totals(self._hierarchy, self._table.values[self._order, column]) / self._size

    def _dist(self, node: int) -> float:
        return float(self._hierarchy.height[node]) if self._size[node] > 1 else 0.0

    def _ids(self, nodes: Indices) -> Longs:
        start = self._start[nodes].astype(np.int64)
        return np.where(self._size[nodes] == 1, self._order[start], self.n + nodes - start)

    def _nodes(self, ids: Any) -> Longs:
        ids = _checks.node_ids(ids, self.n + len(self._inner))
        rows = ids < self.n
        slots = self._slots[ids[rows]]
        if (slots < 0).any():
            raise IndexError(f"Row {ids[rows][slots < 0][0]} was left out of the tree.")
        nodes = np.empty(len(ids), np.int64)
        nodes[rows], nodes[~rows] = self._leaves[slots], self._inner[ids[~rows] - self.n]
        return nodes

    def _leaf_of(self, slot: int) -> int:
        return int(self._leaves[slot])

    def _central(self, positions: Ints) -> int:
        points = self._table.points
        if self._table.has_coordinates:
            return int(positions[nearest_to_mean(self._cloud.space.embed(points[positions]))])
        return int(positions[points[np.ix_(positions, positions)].sum(axis=1).argmin()])

    def _add_borders(self, labels: Ints, eps: float) -> None:
        """Give DBSCAN's border rows their labels, in place."""
        self._need_plain_alpha()
        graph, slot = self._graph, self._rank_slots
        ranks = np.flatnonzero((graph.border <= eps) & (graph.core > eps))
        ranks = ranks[labels[slot[ranks]] < 0]
        labels[slot[ranks]] = labels[slot[graph.anchor[ranks]]]

    def _predict(self, clustering: Clustering, points: Floats) -> Ints:
        labels, rule, nodes = clustering._unfilled, clustering._rule, clustering._nodes
        if rule.filled:
            return labels[self._nearest(points, labels >= 0)]
        with self._workers() as workers:
            twin, core, reach, anchor = self._cloud.attach(points, self._graph, workers)
        found = labels[self._rank_slots[anchor]]
        # The greatest height at which a new row still joins each cluster.
        limit = self._hierarchy.height[nodes]
        if rule.eps is not None:
            limit = np.maximum(limit, rule.eps)
        elif nodes[0] != 0:
            limit = np.nextafter(births(self._hierarchy, nodes), 0)
        joins = np.maximum(core, reach) <= limit[found]
        if rule.border and rule.eps is not None:
            joins |= reach <= rule.eps
        return np.where(twin >= 0, labels[self._rank_slots[twin]], np.where(joins, found, -1))


def read(
    X: Any,
    min_points: int,
    columns: Any,
    scale: str | None,
    metric: Metric,
    alpha: float,
    workers: Workers = SERIAL,
) -> tuple[Table, Cloud]:
    """Check the input and the options, and return the table with its rows in canonical order."""
    min_points = _checks.whole("min_points", min_points)
    if not isinstance(metric, str) and not callable(metric):
        raise TypeError(f"metric must be a name or a function of two rows, not {metric!r}.")
    metric = metric.lower() if isinstance(metric, str) else metric
    table = Table.read(X, columns, scale, metric)
    points = table.kept_points
    if min_points > len(points):
        raise ValueError(
            f"min_points is {min_points}, but there are only {len(points)} usable rows. Lower it."
        )
    return table, Cloud(points, space_for(metric, points), min_points, alpha, workers)
