"""Takes the cells of two sides through some rounds, in threads."""

import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats
from dctree._engine.index import Edges
from dctree._engine.pairs import tiles
from dctree._engine.pairs.cells import Centers
from dctree._engine.pairs.tiles import Side, Tiles
from dctree._runtime.workers import Workers


class Sweep(NamedTuple):
    """What all sides of one index share."""

    centers: Centers
    scale: float

    def run(
        self,
        own: Side,
        other: Side,
        rounds: range,
        take: Callable[[Edges], None],
        workers: Workers,
        limits: Floats | None = None,
    ) -> None:
        """Pass on every pair that may be wanted, from any thread, and once if the sides are one.

        ``take`` must copy what it keeps. It may lower the sides' limits. ``limits`` (cells,
        cells) are those of the tiles.
        """
        is_mirrored, cells = own is other, np.arange(len(other.cells.home))
        most, held = int(np.diff(own.cells.bounds).max()), threading.local()

        def meet(task: tuple[int, int]) -> None:
            turn, cell = task
            is_due = self.centers.round[own.cells.home[cell], other.cells.home] == turn
            if is_mirrored:  # of two cells, each has about half of the meetings
                is_due &= (cells > cell) == (cells + cell) % 2
            if not len(others := np.flatnonzero(is_due)):
                return
            limit = np.zeros(len(others)) if limits is None else limits[cell, others]
            due = Tiles(cell, others, limit, is_mirrored, self.centers.places, self.scale)
            if not hasattr(held, "scratch"):
                held.scratch = tiles.new_scratch(own.sketch, most)
            scratch, done = held.scratch, 0
            while done < len(others):
                workers.check()
                done, size = tiles.search(own, other, due, scratch, done)
                if size:
                    take(scratch.found.take(slice(size)))

        workers.each(meet, [(turn, cell) for turn in rounds for cell in range(len(own.cells.home))])
