"""The tree plot: the widget's branches, as wide as the square root of the rows that remain."""

import numpy as np
from matplotlib.axes import Axes

from dctree._arrays import Floats, Longs, Mask
from dctree._plots.ruler import Ruler
from dctree._plots.skeleton import Shape, Skeleton
from dctree._plots.style import MUTED
from dctree._view import layout as layouts
from dctree._view.branches import Branches, trace

_CONTEXT = 12  # the most tips that show for their size alone
_MOST_CLUSTERS = 120
_SHORTEST = 0.05  # of the axis
_STEPS = 300
_DIGIT_INCHES = 0.062


def draw_dendrogram(ax: Axes, skeleton: Skeleton) -> int:
    """Draw the way to the clusters and a few more branches, and count the clusters that fit."""
    tree, chosen = skeleton.tree, skeleton.chosen[skeleton.chosen >= 0]
    branches = trace(skeleton.branches, tree._hierarchy.height, tree._size)
    shown = _shown(branches, chosen[:_MOST_CLUSTERS], skeleton.ruler)
    layout = layouts.place(branches.parent, shown)
    columns = int(layout.is_tip.sum())
    thickness = layouts.thickness(layout, branches.size, max(columns, 3) / 6)
    # In preorder, a run of branches ends just before the next one begins.
    preorder = np.flatnonzero(shown)
    ends = preorder[np.roll(np.searchsorted(preorder, layout.branch), -1) - 1]

    shapes = []
    for first, end, x, is_tip in zip(layout.branch, ends, layout.x, layout.is_tip, strict=True):
        # Where a run leads into a cluster, the hidden branches beside that must not widen it.
        inner = first if skeleton.owner[first] == skeleton.owner[end] else end
        above = _heights(branches, first, skeleton.birth[inner])
        below = _heights(branches, inner, -np.inf if is_tip else skeleton.death[end])
        rows = np.r_[branches.outline(first, above), branches.outline(inner, below)]
        centers, widths = np.full(len(rows), x), thickness * np.sqrt(rows)
        shapes.append(Shape(inner, skeleton.birth[first], np.r_[above, below], centers, widths))
    skeleton.fill(ax, shapes)
    skeleton.join(ax, layout.branch[1:], layout.x[1:], layout.x[layout.above[1:]])

    ax.set_xlim(-0.02 * columns, 1.02 * columns)
    ax.set_xticks([])
    ax.spines["bottom"].set_visible(False)
    _label(ax, skeleton, [shape for shape, tip in zip(shapes, layout.is_tip, strict=True) if tip])
    return int(shown[chosen].sum())


def _shown(branches: Branches, wanted: Longs, ruler: Ruler) -> Mask:
    """Mark what the widget would open with, and, as print cannot unfold, all that is wanted."""
    shown = layouts.unfold(branches.parent, branches.size, wanted, _CONTEXT)
    for branch in np.flatnonzero(shown)[1:].tolist():  # but no stubs, which only add clutter
        ends = np.array([branches.birth[branch], branches.death[branches.subtree(branch)].min()])
        shown[branch] = np.ptp(ruler.shares(ends)) >= _SHORTEST
    while len(wanted := wanted[~shown[wanted]]):
        shown[wanted] = True
        wanted = branches.parent[wanted]
    return shown


def _heights(branches: Branches, branch: int, lowest: float) -> Floats:
    """Return the heights at which a subtree narrows, down to ``lowest``."""
    samples = slice(branches.taper[branch], branches.taper[branches.subtree(branch).stop])
    heights = np.unique(branches.heights[samples])[::-1]
    heights = heights[heights >= lowest]
    picks = np.linspace(0, len(heights) - 1, min(len(heights), _STEPS)).round().astype(int)
    return heights.take(picks)


def _label(ax: Axes, skeleton: Skeleton, tips: list[Shape]) -> None:
    """Write each tip's number of rows at its end, if all of them fit side by side."""
    sizes, drawn = skeleton.tree._size[skeleton.branches.top], skeleton.chosen >= 0
    sizes[skeleton.chosen[drawn]] = skeleton.clustering._sizes[drawn]  # as in the legend
    texts = [f"{sizes[tip.branch]:,}" for tip in tips]
    inches = 0.8 * ax.bbox.width / ax.figure.dpi  # a legend may yet take the rest
    if len(tips) * (max(map(len, texts)) + 0.5) * _DIGIT_INCHES > inches:
        return
    up = skeleton.ruler.grows_up
    for tip, text in zip(tips, texts, strict=True):
        ax.annotate(
            text,
            (tip.centers[-1], skeleton.ruler.y(tip.heights[-1:])[0]),
            (0, 3 if up else -4),
            textcoords="offset points",
            ha="center",
            va="bottom" if up else "top",
            fontsize="x-small",
            color=MUTED if skeleton.owner[tip.branch] < 0 else None,
            bbox={"facecolor": ax.get_facecolor(), "linewidth": 0, "pad": 1},  # over a cut's line
        )
