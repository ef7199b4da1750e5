"""What every built tree is made of."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dctree._arrays import Floats, Indices, Ints, Longs, Mask, Sizes
from dctree._checks import amount
from dctree._engine.cloud import Cloud
from dctree._hierarchy.condense import Condensed, condense
from dctree._hierarchy.nodes import Hierarchy, bounded, leaves
from dctree._model.levels import Levels
from dctree._model.rows import RowOrder
from dctree._runtime.workers import Workers
from dctree._table.table import Table


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """A hierarchy over the rows of a table. What it caches follows from its fields alone.

    Inside the package a node is its number in ``hierarchy``, and a row is its slot in ``rows``.
    Users see ids and positions.
    """

    table: Table
    cloud: Cloud  # the neighbour index
    hierarchy: Hierarchy
    rows: RowOrder
    levels: Levels
    n_jobs: int | None
    progress: bool | None

    @property
    @abstractmethod
    def default_size(self) -> int:
        """The minimum cluster size where none is given."""

    @abstractmethod
    def options(self) -> list[str]:
        """Return a few words on each option of the build, apart from those of the table."""

    @abstractmethod
    def ids(self, nodes: Indices) -> Longs:
        """Return the ids of ``nodes``."""

    @abstractmethod
    def nodes(self, ids: Any) -> Longs:
        """Return the nodes with ``ids`` as a flat array, or raise IndexError."""

    @abstractmethod
    def dist(self, node: int) -> float:
        """Return ``Node.dist``."""

    @abstractmethod
    def log_volumes(self) -> Floats:
        """Return the logarithm of each node's volume."""

    @abstractmethod
    def barycenters(self, column: int) -> Floats:
        """Return each node's barycenter in one used column, in the original units."""

    @cached_property
    def leaves(self) -> Longs:
        """The node of each leaf."""
        return leaves(self.hierarchy)

    @property
    def row_leaves(self) -> Longs:
        """The leaf that holds the row in each slot."""
        return self.leaves

    @cached_property
    def weights(self) -> Sizes | None:
        """The weight of the row in each slot, if rows have any."""
        weights = self.table.source.weights
        return None if weights is None else weights.take(self.rows.position)

    @cached_property
    def drawn(self) -> Hierarchy:
        """The hierarchy for pictures, in which parts that never join meet above all else."""
        return bounded(self.hierarchy, 2.0)

    def weights_at(self, slots: Indices) -> Sizes | None:
        return None if self.weights is None else self.weights[slots]

    def mass_of(self, slots: Indices) -> float:
        """Return what some ``slots`` weigh together: an int unless some weight is not whole."""
        return len(slots) if self.weights is None else self.weights[slots].sum().item()

    def spread(self, slots: Indices, most: int) -> Longs:
        """Return up to ``most`` of ``slots``, evenly by weight, so that a heavy one may repeat."""
        weights, total = self.weights_at(slots), self.mass_of(slots)
        count = min(most, max(len(slots), int(total)))
        places = (np.arange(count) + 0.5) * (total / max(count, 1))
        at = (
            places.astype(int)
            if weights is None
            else weights.cumsum().searchsorted(places, "right")
        )
        return slots[at].astype(np.int64)

    def sizes(self, groups: Indices, count: int = 0) -> Sizes:
        """Return the weight in each group, given that of each slot."""
        sizes = np.bincount(groups, self.weights, count)
        return sizes if self.weights is None else sizes.astype(self.weights.dtype)

    def amount(self, size: float) -> str:
        """Return a size in words."""
        return f"{amount(size)} rows" if self.weights is None else f"weight {amount(size)}"

    def condensed(self, min_size: int) -> Condensed:
        """Return the branches of at least ``min_size`` rows."""
        return condense(self.hierarchy, min_size * (min_size > 1))  # a row may weigh under 1

    def workers(self) -> Workers:
        return Workers(self.n_jobs, self.progress)

    def apart(self, point: Floats, slots: Indices) -> Floats:
        """Return the distance from one scaled row, of shape (1, columns), to each of ``slots``."""
        space, rows = self.cloud.space, self.table.points[self.rows.position[slots]]
        return space.distance(space.pairwise(space.embed(point), space.embed(rows)).ravel())

    def nearest(self, points: Floats, among: Mask) -> Ints:
        """Return the nearest of the slots marked in ``among`` to each new, scaled row."""
        slot = self.rows.slot_of_rank
        with self.workers() as workers:
            return slot[self.cloud.nearest(points, among[slot], workers)]

    def nearest_to_own(self, slots: Indices, among: Mask) -> Ints:
        """Return the nearest of the slots marked in ``among`` to each of ``slots``."""
        slot = self.rows.slot_of_rank
        with self.workers() as workers:
            return slot[self.cloud.nearest_to_own(self.rows.rank[slots], among[slot], workers)]
