"""The three numbers of a row, and the rows of each node."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dctree._arrays import Indices, Ints, Mask, inverse
from dctree._hierarchy.nodes import paint


@dataclass(frozen=True, eq=False)
class RowOrder:
    """The kept rows in the tree's order, in which those of every node are consecutive.

    A row's *position* is its place in the input, its *rank* its place in the engine's canonical
    order, and its *slot* its place here.
    """

    n_input: int  # the number of positions, those of rows left out included
    position_of_rank: Ints
    position: Ints  # of the row in each slot
    rank: Ints  # of the row in each slot
    start: Ints  # each node's first slot
    count: Ints  # each node's number of slots

    def __len__(self) -> int:
        return len(self.rank)

    @cached_property
    def slot(self) -> Ints:
        """The slot of each position, or -1 for a row left out."""
        return inverse(self.position, self.n_input)

    @cached_property
    def slot_of_rank(self) -> Ints:
        return inverse(self.rank)

    def slots(self, node: int) -> slice:
        """Return the slots of a node's rows."""
        return slice(self.start[node], self.start[node] + self.count[node])

    def owners(self, nodes: Indices) -> Ints:
        """Return for each slot which of the disjoint ``nodes`` holds it, or -1."""
        return paint(self.start[nodes], self.count[nodes], len(self))


def positions_by_rank(kept: Mask, order: Ints) -> Ints:
    """Return the position of the row at each rank, given that order of the ``kept`` rows."""
    return order if kept.all() else np.flatnonzero(kept).astype(np.int32)[order]
