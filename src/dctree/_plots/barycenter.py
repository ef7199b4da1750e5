"""The barycenter plot: where each component lies in one column, as the level moves."""

import numpy as np
from matplotlib.axes import Axes

from dctree._arrays import Floats
from dctree._hierarchy.condense import tips
from dctree._plots.paths import draw_lines
from dctree._view.palette import LINE, TRUNK
from dctree._view.skeleton import Skeleton

_FEW_BRANCHES = 60  # more are drawn finer


def draw_barycenters(ax: Axes, skeleton: Skeleton, barycenters: Floats) -> None:
    """Draw a line for each branch, and a dot where it ends without a split."""
    branches = skeleton.branches
    count = len(branches.top)
    weight = float(np.clip(np.sqrt(_FEW_BRANCHES / count), 0.4, 1))
    shapes = (skeleton.shape(branch, barycenters, 0.0) for branch in range(count))
    lines = [left for left, _ in skeleton.sides(shapes)]
    lines = [line._replace(colour=LINE) if line.colour == TRUNK else line for line in lines]
    draw_lines(ax, skeleton.ruler, lines, 1.6 * weight, zorder=2)

    starts, ends = barycenters[branches.top], barycenters[branches.bottom]
    forks = skeleton.forks(np.arange(1, count), starts[1:], ends[branches.parent[1:]])
    draw_lines(ax, skeleton.ruler, forks)
    last = np.flatnonzero(tips(branches))
    colours = [skeleton.colour(tip, LINE) for tip in last.tolist()]
    y = skeleton.ruler.y(skeleton.death[last])
    ax.scatter(ends[last], y, 22 * weight**2, colours, linewidths=0, zorder=3)
