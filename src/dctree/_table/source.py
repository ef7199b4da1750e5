"""What was read from a frame, before any scale or metric."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from dctree._arrays import Floats, Ints, Mask, Sizes, Values
from dctree._runtime.tally import Tally
from dctree._table.fields import Field

CELL = "cell"  # the name of the index of a table of cells


class RowCells(NamedTuple):
    """The rows of a frame in memory, by their cells."""

    labels: "pd.Index[Any]"
    cell: Ints  # -1 for a row that was left out


class Gridded(NamedTuple):
    """How a table came to have a row for each occupied cell."""

    resolution: float
    tallies: list[Tally] | None = None  # of each column of the rows, if a scale is fitted to them
    rows: Any = None  # ``RowCells``, or the Dask frame, which a pickle leaves behind


class Choice(NamedTuple):
    """How the table came, and how its columns were chosen."""

    has_index: bool = True  # of its own, which an array has not
    are_named: bool = True
    are_reordered: bool = False  # to put latitude and longitude first
    ids: tuple[Hashable, ...] = ()  # the columns that were left out as ids
    weights: Hashable = None  # the column that has them


@dataclass(frozen=True, eq=False)
class Source:
    """What was read from a frame, for every row."""

    index: "pd.Index[Any]"
    fields: list[Field]
    values: Values  # the numbers of the fields, side by side
    weights: Sizes | None = None
    subset: Mask | None = None  # the rows that were asked for
    choice: Choice = field(default_factory=Choice)
    others: pd.DataFrame | None = None  # the columns that are not used
    places: list[int] | None = None  # where the used ones stood among all
    types: tuple[Any, ...] = ()  # and how they were stored
    frame_id: object = field(default_factory=object)  # the same in all that are rebuilt from it
    grid: Gridded | None = None

    @property
    def knows_rows(self) -> bool:
        """Whether results can be given by row, as they cannot for the pickle of a Dask frame."""
        return self.grid is None or self.grid.rows is not None

    @property
    def noun(self) -> str:
        """What one entry of the index is."""
        return "row" if self.grid is None else CELL

    def parts(self) -> Iterator[tuple[Field, Floats]]:
        """Yield each field with its values."""
        start = 0
        for one in self.fields:
            yield one, self.values[:, start : (start := start + one.width)]
