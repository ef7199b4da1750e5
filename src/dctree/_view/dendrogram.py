"""The tree in a still picture: branches as wide as the square root of the rows that remain."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Longs, Mask
from dctree._view import layout as layouts
from dctree._view.branches import Branches, trace
from dctree._view.ruler import Ruler
from dctree._view.skeleton import Path, Shape, Skeleton

_CONTEXT = 12  # the most tips that show for their size alone
_SHORTEST = 0.05  # of the axis
_STEPS = 300


class Tip(NamedTuple):
    """The end of a figure."""

    x: float
    height: float
    size: float  # the rows of its branch or, as in the legend, that go with its node
    is_selected: bool


class Dendrogram(NamedTuple):
    """Shapes whose x is in columns, one for each tip."""

    solids: list[Path]
    forks: list[Path]
    tips: list[Tip]
    n_clusters: int  # that are drawn


def dendrogram(skeleton: Skeleton, most_clusters: int) -> Dendrogram:
    """Lay out the way to the largest clusters, and a few more branches."""
    is_drawn = skeleton.chosen >= 0
    chosen, branches = skeleton.chosen[is_drawn], trace(skeleton.hierarchy, skeleton.branches)
    shown = _shown(branches, chosen[:most_clusters], skeleton.ruler)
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
    sizes = branches.size
    sizes[chosen] = skeleton.found.node_sizes[is_drawn]
    tips = [
        Tip(it.centers[-1], it.heights[-1], sizes[it.branch], skeleton.owner[it.branch] >= 0)
        for it, is_tip in zip(shapes, layout.is_tip, strict=True)
        if is_tip
    ]
    forks = skeleton.forks(layout.branch[1:], layout.x[1:], layout.x[layout.above[1:]])
    drawn = np.unique(skeleton.found.owner[is_drawn][shown[chosen]])
    return Dendrogram(skeleton.solids(shapes), forks, tips, len(drawn))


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
