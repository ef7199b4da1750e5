"""The tree plot: the widget's branches, as wide as the square root of the rows that remain."""

import numpy as np
from matplotlib.axes import Axes

from dctree._checks import amount
from dctree._plots.paths import draw_lines, draw_solids
from dctree._plots.style import MUTED
from dctree._view.dendrogram import Tip, dendrogram
from dctree._view.ruler import Ruler
from dctree._view.skeleton import Skeleton

_MOST_CLUSTERS = 120
_DIGIT_INCHES = 0.062


def draw_dendrogram(ax: Axes, skeleton: Skeleton) -> int:
    """Draw the way to the clusters and a few more branches, and count the clusters that fit."""
    solids, forks, tips, n_clusters = dendrogram(skeleton, _MOST_CLUSTERS)
    draw_solids(ax, skeleton.ruler, solids)
    draw_lines(ax, skeleton.ruler, forks)
    ax.set_xlim(-0.02 * len(tips), 1.02 * len(tips))
    ax.set_xticks([])
    ax.spines["bottom"].set_visible(False)
    _label(ax, skeleton.ruler, tips)
    return n_clusters


def _label(ax: Axes, ruler: Ruler, tips: list[Tip]) -> None:
    """Write each tip's number of rows at its end, if all of them fit side by side."""
    texts = [amount(tip.size) for tip in tips]
    inches = 0.8 * ax.bbox.width / ax.figure.dpi  # a legend may yet take the rest
    if len(tips) * (max(map(len, texts)) + 0.5) * _DIGIT_INCHES > inches:
        return
    up = ruler.grows_up
    for tip, text in zip(tips, texts, strict=True):
        ax.annotate(
            text,
            (tip.x, ruler.y(np.array([tip.height]))[0]),
            (0, 3 if up else -4),
            textcoords="offset points",
            ha="center",
            va="bottom" if up else "top",
            fontsize="x-small",
            color=None if tip.is_selected else MUTED,
            bbox={"facecolor": ax.get_facecolor(), "linewidth": 0, "pad": 1},  # over a cut's line
        )
