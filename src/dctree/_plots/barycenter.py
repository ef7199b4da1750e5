"""The barycenter plot: where each component lies in one column, as the level moves."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from dctree._arrays import Floats
from dctree._hierarchy.condense import leaves
from dctree._plots.skeleton import LINE, Skeleton
from dctree._view.palette import TRUNK

_FEW_BRANCHES = 60  # more are drawn finer


def draw_barycenters(ax: Axes, skeleton: Skeleton, barycenters: Floats) -> None:
    """Draw a line for each branch, and a dot where it ends without a split."""
    branches = skeleton.branches
    count = len(branches.top)
    weight = float(np.clip(np.sqrt(_FEW_BRANCHES / count), 0.4, 1))
    shapes = (skeleton.shape(branch, barycenters, 0.0) for branch in range(count))
    parts = [part for shape in shapes for part in skeleton.stretches(shape)]
    parts.sort(key=lambda part: part[3] != TRUNK)
    colours = [LINE if colour == TRUNK else colour for *_, colour in parts]
    lines = [np.c_[x, y] for y, x, *_ in parts]
    ax.add_collection(LineCollection(lines, colors=colours, linewidths=1.6 * weight))

    starts, ends = barycenters[branches.top], barycenters[branches.bottom]
    skeleton.join(ax, np.arange(1, count), starts[1:], ends[branches.parent[1:]])
    tips = np.flatnonzero(leaves(branches))
    colours = [skeleton.colour(tip, LINE) for tip in tips.tolist()]
    y = skeleton.ruler.y(skeleton.death[tips])
    ax.scatter(ends[tips], y, 22 * weight**2, colours, linewidths=0, zorder=3)
