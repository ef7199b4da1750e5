"""Ranks columns by how well they tell one set of rows from another."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dctree._arrays import Floats, Indices, Sizes
from dctree._runtime.tally import Tally
from dctree._table.columns import is_labels
from dctree._table.kinds import Column, holds_coordinates, holds_numbers, kind_of


class Contrast(NamedTuple):
    """How one column differs between a cluster and the rows that it is set against."""

    score: float  # the largest gap between the two sets' shares below a value or in a category
    kind: str
    cluster: Any  # the median, or the share of ``category``
    other: Any
    category: Any = None


class Side(NamedTuple):
    """The cells that some rows have in one column, and the weights of those rows."""

    cells: Column
    weights: Sizes | None

    @staticmethod
    def of(column: Column, positions: Indices, weights: Sizes | None) -> "Side":
        cells = column.iloc[positions]
        present = cells.notna().to_numpy()
        if isinstance(cells.dtype, pd.ArrowDtype) and cells.dtype.kind == "M":  # may be plain dates
            cells = pd.Series(pd.to_datetime(cells.to_numpy()))
        return Side(cells[present], None if weights is None else weights[positions][present])

    def numbers(self) -> Floats:
        """Return ordered cells as numbers."""
        is_time = self.cells.dtype.kind in "mM"
        return np.asarray(self.cells.astype(np.int64) if is_time else self.cells, np.float64)


def explain(
    frame: pd.DataFrame, inside: Indices, outside: Indices, weights: Sizes | None
) -> pd.DataFrame:
    """Return a row for each column of ``frame``, the most telling first."""
    columns = explaining(frame)
    ranked = pd.DataFrame(
        [contrast(column, inside, outside, weights) for column in columns],
        pd.Index([column.name for column in columns], name="column", tupleize_cols=False),
        list(Contrast._fields),
    )
    return ranked.sort_values("score", ascending=False, kind="stable")


def explaining(frame: pd.DataFrame) -> list[Column]:
    """Return the columns that may explain a cluster: all but our labels, and embeddings."""
    return [
        column
        for name, column in frame.items()
        if not is_labels(name) and not (kind_of(column) == "vector" and holds_coordinates(column))
    ]


def is_ordered(column: Column) -> bool:
    """Tell whether ``column`` has a median, as numbers and times do."""
    return column.dtype.kind in "mM" or holds_numbers(column)


def contrast(column: Column, inside: Indices, outside: Indices, weights: Sizes | None) -> Contrast:
    """Compare the values at the positions ``inside`` with those ``outside``, skipping gaps."""
    ordered = is_ordered(column)
    ours, theirs = (Side.of(column, it, weights) for it in (inside, outside))
    if not len(ours.cells) or not len(theirs.cells):
        return Contrast(0.0, "numeric" if ordered else "categorical", np.nan, np.nan)
    return _by_order(ours, theirs) if ordered else _by_category(ours, theirs)


def _by_order(*sides: Side) -> Contrast:
    """The Kolmogorov-Smirnov statistic."""
    tallies = [Tally.of(side.numbers(), side.weights) for side in sides]
    few, many = sorted(tallies, key=lambda tally: len(tally.values))
    steps = np.append(0, few.upto) / few.total
    below, upto = many.share(np.nextafter(few.values, -np.inf)), many.share(few.values)
    score = max((steps[1:] - upto).max(), (below - steps[:-1]).max(), 0.0)
    return Contrast(score, "numeric", *map(_median, sides, tallies))


def _median(side: Side, tally: Tally) -> Any:
    if side.cells.dtype.kind not in "mM":
        return tally.middle().mean()
    return side.cells.iloc[(side.numbers() == tally.middle()[:, None]).argmax(axis=1)].median()


def _by_category(ours: Side, theirs: Side) -> Contrast:
    """The largest gap in one category's share, which stays near zero for ids."""
    shares = _shares(ours).align(_shares(theirs), fill_value=0.0)
    gap = shares[0] - shares[1]
    telling = min(gap.index[gap == gap.max()], key=str)
    ours_share, their_share = (float(share.loc[telling]) for share in shares)
    return Contrast(float(gap.abs().max()), "categorical", ours_share, their_share, telling)


def _shares(side: Side) -> Column:
    cells = side.cells
    # Objects may be lists, or of types that do not sort together.
    if cells.dtype == object or not pd.api.types.is_scalar(cells.iloc[0]):
        cells = pd.Series(list(map(str, cells.tolist())))
    if side.weights is None:
        return cells.value_counts(normalize=True)
    sums = pd.Series(side.weights).groupby(pd.Index(cells), observed=False).sum()
    return sums / float(sums.sum())
