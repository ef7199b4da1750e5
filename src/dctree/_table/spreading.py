"""From what a table of cells says of each cell back to the rows that were counted."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dctree._arrays import Floats, Indices, Longs, Mask
from dctree._checks import listed
from dctree._runtime import cluster
from dctree._runtime.sorting import sort_keys
from dctree._runtime.workers import SERIAL, Workers
from dctree._table.counters import Counter
from dctree._table.snapping import Groups
from dctree._table.source import CELL, RowCells
from dctree._table.table import Table
from dctree._table.weights import read_rows

_PICKED = "dctree picked"


def by_row[T: (pd.Series[Any], pd.DataFrame)](table: Table, own: T) -> T:
    """Return values on the index of ``table`` for the user's rows: lazily, if those are Dask's."""
    if table.source.grid is None:
        return own
    if isinstance(rows := _counted_rows(table), RowCells):
        return _taken(own, rows.cell, rows.labels.copy())
    lazy: T = cluster.lazily(_Lookup(Counter.of(table), table.values, own), rows)
    return lazy


def series_by_row(
    table: Table, positions: Indices, values: Floats, name: str
) -> "pd.Series[float]":
    """Return ``values`` at some ``positions``, and NaN at the others, for the user's rows."""
    full = np.full(len(table.index), np.nan)
    full[positions] = values
    return by_row(table, pd.Series(full, table.index.copy(), name=name, copy=False))


def marked(table: Table, positions: Indices | Mask) -> "pd.Series[bool]":
    """Return a mask of some ``positions`` on the table's own index."""
    mask = np.zeros(len(table.index), bool)
    mask[positions] = True
    return pd.Series(mask, table.index, bool)


def cells_of_rows(table: Table, given: Any, workers: Workers) -> Mask:
    """Mark the cells that are picked: by positions, which are of cells, or else by their rows."""
    if _picks_cells(given):
        return read_rows(given, table.index, True)
    if isinstance(rows := _counted_rows(table), RowCells):
        sides = _sides(len(table.index), rows.cell, read_rows(given, rows.labels, True))
    elif cluster.is_lazy(given) and getattr(given, "dtype", np.dtype(int)).kind == "b":
        find, cells = _Lookup(Counter.of(table), table.values, None).places, len(table.index)

        def read(frame: pd.DataFrame) -> Mask:
            return _sides(cells, find(frame), frame[_PICKED].to_numpy(bool, na_value=False))

        sides = cluster.reduced(rows.assign(**{_PICKED: given}), read, np.logical_or, workers)
    else:
        raise TypeError("With a Dask frame, rows must be a node or a Dask series of booleans.")
    if divided := np.count_nonzero(sides.all(axis=0)):
        raise ValueError(
            f"rows takes only a part of {divided:,} cells, which a rebuild cannot divide. Build a "
            "new tree from those rows."
        )
    return np.asarray(sides[1])


def _picks_cells(given: Any) -> bool:
    if isinstance(given, pd.Series) and given.index.name == CELL:
        return True
    if cluster.is_lazy(given) or isinstance(given, pd.Index | pd.Series):
        return False
    places = np.ravel(given if isinstance(given, np.ndarray) else listed(given))
    return places.dtype.kind in "iu" and not (len(places) > 2 and np.isin(places, (0, 1)).all())


def _sides(cells: int, cell: Indices, is_picked: Mask) -> Mask:
    """Mark the cells (2, cells) with a row that is not picked, and those with one that is."""
    sides = np.zeros((2, cells + 1), bool)
    sides[is_picked.astype(np.intp), cell] = True
    return sides[:, :-1]


def _counted_rows(table: Table) -> Any:
    if table.source.grid is None or table.source.grid.rows is None:
        raise ValueError(
            "A pickle holds the cells of a Dask frame, and not its rows. Label those with "
            "predict(frame)."
        )
    return table.source.grid.rows


class _Lookup:
    """Gives each row of a partition what is known of its cell."""

    def __init__(self, counter: Counter, values: Floats, own: Any) -> None:
        self._counter, self._values, self._own = counter, values, own

    def __call__(self, frame: pd.DataFrame) -> Any:
        return _taken(self._own, self.places(frame), frame.index)

    def places(self, frame: pd.DataFrame) -> Longs:
        """Return the place of each row's cell, or -1."""
        if not len(frame):
            return np.empty(0, np.int64)
        values, finite = self._counter.read(frame)
        groups = Groups.of(cells := self._counter.cells(values), SERIAL)
        keys, places = _keys(cells.take(groups.leaders(), axis=0)), np.full(len(frame), -1)
        found = self._known.searchsorted(keys).clip(max=len(self._known) - 1)
        places[finite] = np.where(self._known[found] == keys, found, -1).take(groups.numbers())
        return places

    @cached_property
    def _known(self) -> Any:
        return _keys(self._counter.cells(self._values))


def _keys(cells: Floats) -> Any:
    """Return a string of bytes for each row, which sort as the rows do."""
    unsigned = sort_keys(cells).view(np.uint64) ^ np.uint64(2**63)
    return unsigned.astype(">u8").view(f"S{8 * cells.shape[1]}").ravel()


def _taken[T: (pd.Series[Any], pd.DataFrame)](own: T, cell: Any, index: "pd.Index[Any]") -> T:
    if isinstance(own, pd.DataFrame):
        return own.reset_index(drop=True).reindex(cell).set_axis(index)
    return pd.Series(own.array.take(cell, allow_fill=True), index, name=own.name, copy=False)
