"""Coordinates that are worked out when they are read, so that a wide table needs no copy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dctree._arrays import Floats, Indices, Values
from dctree._engine.space import Space
from dctree._runtime.workers import Workers

_CHUNK = 2**16  # coordinates at a time, which stay in the cache


@dataclass(frozen=True, eq=False)
class Embedded:
    """Reads as ``space.embed(rows[which])`` would, some rows at a time."""

    space: Space
    rows: Values
    which: Indices

    def __len__(self) -> int:
        return len(self.which)

    def __getitem__(self, places: Indices | slice) -> Floats:
        which, size = self.which[places], _CHUNK // self.shape[1] + 1
        found = np.empty((len(which), self.shape[1]))
        for start in range(0, len(which), size):
            rows = self.rows.take(which[start : start + size], axis=0)
            found[start : start + size] = self.space.embed(rows)
        return found

    @cached_property
    def shape(self) -> tuple[int, int]:
        return len(self), self.space.embed(self.rows[:1]).shape[1]

    def columns(self, places: Indices, wanted: slice, workers: Workers) -> Floats:
        """Return some columns of the points at ``places``, one to a line."""
        found = np.empty((len(range(self.shape[1])[wanted]), len(places)))

        def read(chunk: slice) -> None:
            found[:, chunk] = self[places[chunk]][:, wanted].T

        workers.chunks(read, len(places), _CHUNK // self.shape[1])
        return found


Coordinates = Floats | Embedded


def some(points: Coordinates, places: Indices | slice) -> Coordinates:
    """Return the points at ``places``, in the form that they have."""
    if isinstance(points, Embedded):
        return Embedded(points.space, points.rows, points.which[places])
    return points[places] if isinstance(places, slice) else points.take(places, axis=0)
