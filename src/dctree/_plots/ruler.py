"""The vertical axis, on which a tree's heights read as eps, density or mass."""

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from dctree._plots.style import MUTED
from dctree._view.ruler import Ruler


def draw_ruler(ax: Axes, ruler: Ruler, cut: float | None, room: float = 0.07) -> None:
    """Set the scale, the title and the limits, with ``room`` for labels past the tips.

    A dashed line marks the height ``cut``, if that is in sight.
    """
    span = ruler.tip - ruler.root or -1.0
    # A root that splits at once must still clear the frame.
    ends = np.sort([ruler.root - 0.015 * span * (not ruler.axis.is_log), ruler.tip + room * span])
    if ruler.is_log:
        _logarithmic(ax, *ends)
    ax.set_ylabel(ruler.title)
    ax.set_ylim(*ruler.coordinates(ends))
    ax.grid(axis="y", color=MUTED, alpha=0.15, linewidth=0.6)
    ax.set_axisbelow(True)
    if cut is not None and ruler.readings(heights := np.array([cut])) == ruler.axis.read(heights):
        ax.axhline(ruler.y(heights)[0], color=MUTED, linewidth=0.9, linestyle=(0, (4, 3)))


def _logarithmic(ax: Axes, least: float, most: float) -> None:
    """Use a log scale between two powers of ten, with plain round numbers where they are short."""
    ax.set_yscale("log")
    ax.yaxis.set_minor_locator(ticker.NullLocator())
    if most - least < 1:
        ax.yaxis.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 5, 10]))
    elif most - least < 4:
        ax.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5), numticks=20))
    if least > -4 and most < 7:
        ax.yaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.10g}"))
    else:
        labels = ticker.LogFormatterSciNotation(minor_thresholds=(np.inf, np.inf))
        ax.yaxis.set_major_formatter(labels)
