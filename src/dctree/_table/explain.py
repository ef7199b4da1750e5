"""Ranks columns by how well they tell one set of rows from another."""

from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from dctree._arrays import Floats, Indices, Sizes
from dctree._runtime.tally import Tally
from dctree._table.columns import is_labels
from dctree._table.kinds import (
    Column,
    categories_of,
    holds_coordinates,
    holds_flags,
    holds_numbers,
    kind_of,
)
from dctree._table.words import MOST_TEXTS, is_free_text, telling_words

WORDS = 5  # that describe a text column

Kind = Literal["numeric", "rate", "categorical", "text"]


class Contrast(NamedTuple):
    """How one column differs between a cluster and the rows that it is set against."""

    score: float  # the largest gap between the two sets' shares: see ``contrast``
    kind: Kind
    cluster: Any  # the median, the rate, or the share of ``category`` or of its first word
    other: Any
    category: Any = None
    missing: float = 0  # of the cluster's rows
    other_missing: float = 0


class Side(NamedTuple):
    """The cells that some rows have in one column, and the weights of those rows."""

    cells: Column
    weights: Sizes | None
    total: float  # of the rows, those with no value included

    @staticmethod
    def of(column: Column, positions: Indices, weights: Sizes | None) -> Side:
        cells = pd.Series(column.array.take(positions), dtype=column.dtype, copy=False)
        present = cells.notna().to_numpy()
        if isinstance(cells.dtype, pd.ArrowDtype) and cells.dtype.kind == "M":  # may be plain dates
            cells = pd.Series(pd.to_datetime(cells.to_numpy()))
        cells = cells if present.all() else cells[present]
        if weights is None:
            return Side(cells, None, len(positions))
        return Side(cells, weights[positions][present], weights[positions].sum())

    @property
    def missing(self) -> float:
        return self.total - (len(self.cells) if self.weights is None else self.weights.sum())

    def numbers(self) -> Floats:
        """Return ordered cells as numbers."""
        is_time = self.cells.dtype.kind in "mM"
        return np.asarray(self.cells.astype(np.int64) if is_time else self.cells, np.float64)

    def tally(self) -> Tally:
        return Tally.of(self.numbers(), self.weights)

    def median(self, tally: Tally) -> Any:
        if self.cells.dtype.kind not in "mM":
            return tally.middle().mean()
        return self.cells.iloc[(self.numbers() == tally.middle()[:, None]).argmax(axis=1)].median()

    def rate(self) -> float:
        return float(np.average(self.numbers(), weights=self.weights))


def explain(
    frame: pd.DataFrame, inside: Indices, outside: Indices, weights: Sizes | None, order: Indices
) -> pd.DataFrame:
    """Return a row for each column of ``frame``, the most telling first."""
    columns = explaining(frame)
    ranked = pd.DataFrame(
        [contrast(it, treatment(it, order), inside, outside, weights) for it in columns],
        pd.Index([column.name for column in columns], name="column", tupleize_cols=False),
        list(Contrast._fields),
    )
    return ranked.sort_values("score", ascending=False, kind="stable")


def explaining(frame: pd.DataFrame) -> list[Column]:
    """Return the columns that may explain a cluster: all but our labels, and embeddings."""
    return [it for name, it in frame.items() if not is_labels(name) and not is_embedding(it)]


def is_embedding(column: Column) -> bool:
    return kind_of(column) == "vector" and holds_coordinates(column)


def treatment(column: Column, order: Indices) -> Kind:
    """Return how ``column`` is described. It is sampled evenly along the positions ``order``."""
    if holds_flags(column):
        return "rate"
    if column.dtype.kind in "mM" or holds_numbers(column):
        return "numeric"
    some = column.take(order[:: len(order) // MOST_TEXTS + 1])
    return "text" if is_free_text(some) else "categorical"


def coded(column: Column) -> tuple[Column, "pd.Index[Any]"]:
    """Return the place of each cell among the categories of ``column``, and those."""
    is_plain = column.dtype != object and all(map(pd.api.types.is_scalar, column.iloc[:1]))
    if (
        not is_plain and pd.api.types.infer_dtype(column) != "string"
    ):  # lists, say, cannot be counted
        column = pd.Series(list(map(str, column.tolist()))).where(column.notna().to_numpy())
    codes, values = categories_of(column)
    return pd.Series(np.where(codes < 0, np.nan, codes)), values


def foremost(codes: Indices, values: "pd.Index[Any]") -> int:
    """Return of some tied categories the first as text, which no order of the rows changes."""
    tied = values.take(codes)
    return int(codes[tied.astype(str).argmin()]) if len(codes) > 1 else int(codes[0])


def contrast(
    column: Column, kind: Kind, inside: Indices, outside: Indices, weights: Sizes | None
) -> Contrast:
    """Compare the values at the positions ``inside`` with those ``outside``.

    The score is the largest gap in the share of the rows that lie below or above some value, have
    some category or word, or have no value. So a column counts only as far as it is filled in.
    """
    if kind == "text":
        return _by_words(column, inside, outside, weights)
    values = pd.Index([])
    if kind == "categorical":
        column, values = coded(column)
    ours, theirs = sides = [Side.of(column, it, weights) for it in (inside, outside)]
    if not len(ours.cells) or not len(theirs.cells):
        found = Contrast(0.0, kind, np.nan, np.nan)
    elif kind == "categorical":
        found = _by_category(sides, values)
    else:
        found = _by_order(kind, sides)
    return _with_missing(found, ours, theirs)


def _with_missing(found: Contrast, ours: Side, theirs: Side) -> Contrast:
    gap = ours.total and theirs.total and ours.missing / ours.total - theirs.missing / theirs.total
    score = max(found.score, abs(gap))
    return found._replace(score=score, missing=ours.missing, other_missing=theirs.missing)


def _by_order(kind: Kind, sides: list[Side]) -> Contrast:
    """The Kolmogorov-Smirnov statistic, where no value is missing."""
    tallies = [side.tally() for side in sides]
    present = [tally.total / side.total for tally, side in zip(tallies, sides, strict=True)]
    first, second = np.argsort([len(tally.values) for tally in tallies], kind="stable")
    few, many = tallies[first], tallies[second]
    steps = np.append(0, few.upto) / sides[first].total
    below, upto = many.share(np.nextafter(few.values, -np.inf)), many.share(few.values)
    gaps = np.r_[steps[1:] - upto * present[second], steps[:-1] - below * present[second]]
    score = max(np.abs(gaps).max(), np.abs(present[first] - present[second] - gaps).max())
    medians = map(Side.median, sides, tallies, strict=True)
    return Contrast(score, kind, *(map(Side.rate, sides) if kind == "rate" else medians))


def _by_category(sides: list[Side], values: "pd.Index[Any]") -> Contrast:
    """The largest gap in one category's share, which stays near zero for ids."""
    ours, theirs = (
        np.bincount(it.numbers().astype(int), it.weights, len(values)) / it.total for it in sides
    )
    gap = np.where(ours + theirs > 0, ours - theirs, np.nan)
    at = foremost(np.flatnonzero(gap == np.nanmax(gap)), values)
    category = values[at : at + 1].tolist()[0]
    return Contrast(float(np.nanmax(np.abs(gap))), "categorical", ours[at], theirs[at], category)


def _by_words(column: Column, inside: Indices, outside: Indices, weights: Sizes | None) -> Contrast:
    """Go by an even sample of the texts, if they are many."""
    steps = [2 * len(it) // MOST_TEXTS + 1 for it in (inside, outside)]
    few = np.r_[inside[:: steps[0]], outside[:: steps[1]]]
    group = (np.arange(len(few)) >= len(inside[:: steps[0]])).astype(int)
    stands_for = np.take(steps, group) * (1.0 if weights is None else weights[few])
    words = telling_words(column.take(few), group, stands_for, WORDS)
    found = Contrast(0.0, "text", np.nan, np.nan)
    if len(words := words[words["group"] == 0]):
        score, first = (words["inside"] - words["outside"]).max(), words.iloc[0]
        found = Contrast(score, "text", first["inside"], first["outside"], ", ".join(words["word"]))
    flags = pd.Series(np.where(column.isna(), np.nan, 0))
    return _with_missing(found, *(Side.of(flags, it, weights) for it in (inside, outside)))
