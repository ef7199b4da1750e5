"""The defaults of ``LevelSetTree``: a box, a grid and a bandwidth.

Rows come in their canonical order and lengths enter as ratios, so neither the order of the table
nor a power of two can matter.
"""

import math
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats
from dctree._density.grid import Grid

# The share of the rows that a far group needs to stretch the box: the first where the grid can
# afford it, or else the second.
RARE, _SIZEABLE = 0.001, 0.05
# Cross-validation costs the square of this. It leaves 50 groups several rows each.
_SAMPLE = 400
# A kernel narrower than this many steps, of the grid or of rounded values, shows the steps.
_NARROWEST = 0.5
CELLS = 32  # along each column, unless the kernel needs more
_MOST_CELLS, _MOST_ALONG = 2**16, 2**10  # what a refined grid may cost


class Smoothing(NamedTuple):
    """A grid, and the kernel's standard deviation along each column."""

    grid: Grid
    deviations: Floats


def smoothing(points: Floats, shape: tuple[int, ...] | None) -> Smoothing:
    """Return the defaults for ``points``, which vary in every column. ``shape`` may be given."""
    n, p = points.shape
    columns = [np.sort(column) for column in points.T]
    core = _without_strays(points, columns, _SIZEABLE)
    count = min(len(core), _SAMPLE)
    # RandomState's stream is frozen, so a release of NumPy cannot change the sample.
    sample = core[np.random.RandomState(0).permutation(len(core))[:count]]
    low, unit = core.min(axis=0), np.ptp(core, axis=0)
    scott = ((core - low) / unit).std(axis=0) * count ** (-1 / (p + 4))
    steps = np.array([np.median(gaps[gaps > 0]) for gaps in map(np.diff, columns)])
    least = np.minimum(steps / unit * math.sqrt(_NARROWEST), scott)  # rounded values
    pilot = _cross_validated((sample - low) / unit, scott, least) * unit

    budget = max(CELLS**p, _MOST_CELLS) if shape is None else math.prod(shape)
    for rows in (_without_strays(points, columns, RARE), core):
        needed = np.ptp(rows, axis=0) / pilot * _NARROWEST
        if needed.prod() <= budget and (needed <= (shape or _MOST_ALONG)).all():
            break
    # Half an octave finer than the least, so that a cell's centre falls in every valley.
    grid = Grid.around(rows, shape or _shape(needed * math.sqrt(2), budget))
    deviations = pilot * (count / n) ** (1 / (p + 4))  # Scott's rate
    return Smoothing(grid, np.max([deviations, least * unit, grid.widths * _NARROWEST], axis=0))


def _without_strays(points: Floats, columns: list[Floats], share: float) -> Floats:
    """Drop the rows that lie farther from a column's crowded stretch than that is long.

    Values are crowded where ``share`` of them, and at least 5, lie within an interquartile range.
    """
    n, kept = len(points), np.ones(len(points), bool)
    others = min(max(4, int(share * n)), (n - 1) // 2 or 1)
    for column, rising in zip(points.T, columns, strict=True):
        reach = rising[3 * n // 4] - rising[n // 4] or math.inf
        crowded = np.flatnonzero(rising[others:] - rising[:-others] <= reach)
        low, high = rising[crowded[0]], rising[crowded[-1] + others]
        kept &= (low - column <= high - low) & (column - high <= high - low)
    rows = points if kept.all() else points[kept]
    return rows if len(rows) and np.ptp(rows, axis=0).all() else points


def _cross_validated(sample: Floats, start: Floats, least: Floats) -> Floats:
    """Return the Gaussian's deviations under which the other rows best predict each row.

    ``sample`` lies in the unit cube. One more row is spread evenly over it, so that no outlier
    has probability 0.
    """
    p = sample.shape[1]
    squares = np.array([np.subtract.outer(it, it) ** 2 for it in sample.T], np.float32)
    squares[:, ~squares.any(axis=0)] = np.inf  # a copy would predict its row perfectly

    def likelihood(deviations: Floats) -> float:
        exponents = np.einsum("i,ijk", (-0.5 / deviations**2).astype(np.float32), squares)
        with np.errstate(under="ignore"):
            weights = np.exp(exponents).sum(axis=1)
        return float(np.log1p(weights / (deviations * math.sqrt(2 * math.pi)).prod()).sum())

    # Whole ladders of octaves, since groups in a row make a second optimum far below the first:
    # for each column and then for all at once. Half octaves finish.
    octaves, together = np.arange(1, -8, -1), np.ones(p)
    ladders = [np.outer(octaves, along) for along in (*np.eye(p), together)]
    best = start
    for ladder in (*ladders, np.outer([1, 0.5, 0, -0.5, -1], together)):
        best = max(np.maximum(best * 2.0**ladder, least), key=likelihood)
    return best


def _shape(needed: Floats, budget: int) -> tuple[int, ...]:
    """Return the ``needed`` cells along each column, or ``CELLS``, as far as the budget goes."""
    needed = np.minimum(needed, _MOST_ALONG)
    for least in range(CELLS, 1, -1):
        if (cells := np.maximum(needed, least)).prod() <= budget:
            break
    cells *= min(budget / cells.prod(), 1) ** (1 / len(cells))
    return tuple(max(int(along), 2) for along in cells)
