"""The volume plot: each node is a bar as wide as its volume, with its children inside."""

import numpy as np
from matplotlib.axes import Axes

from dctree._arrays import Floats
from dctree._hierarchy.condense import Condensed
from dctree._plots.paths import draw_solids
from dctree._view.skeleton import Skeleton

_BULK = 0.98  # the share of the rows whose volume is in sight
_LARGEST_LOG = 500


def draw_volumes(ax: Axes, skeleton: Skeleton, log_volumes: Floats) -> None:
    """Draw the bars, cut off at the sides where a few sparse rows take up most of the volume."""
    branches = skeleton.branches
    trunk = skeleton.hierarchy.mass[: branches.bottom[0] + 1]
    widest = log_volumes[np.sum(trunk >= _BULK * trunk[0]) - 1]
    widest = log_volumes[0] if log_volumes[0] < widest + np.log(2) else widest
    unit = 0.0 if abs(widest) < _LARGEST_LOG else widest
    volumes = np.exp(np.minimum(log_volumes, widest + 1) - unit)
    width = 1.04 * np.exp(widest - unit)
    centers = width / 2 + nest(branches, volumes)
    shapes = (skeleton.shape(branch, x, volumes) for branch, x in enumerate(centers))
    draw_solids(ax, skeleton.ruler, skeleton.solids(shapes))
    ax.set_xlim(0, width)
    ax.set_xlabel("relative volume" if unit else "volume")


def nest(branches: Condensed, volumes: Floats) -> Floats:
    """Return the centre of each branch: siblings spread evenly over the end of their parent."""
    parent, widths, room = branches.parent, volumes[branches.top], volumes[branches.bottom]
    count = len(parent)
    taken = np.bincount(parent[1:], widths[1:], count)
    gaps = (room - taken) / (np.bincount(parent[1:], minlength=count) + 1)
    centers, edges = np.zeros(count), -room / 2
    for branch, above in enumerate(parent[1:].tolist(), 1):
        centers[branch] = centers[above] + edges[above] + gaps[above] + widths[branch] / 2
        edges[above] += gaps[above] + widths[branch]
    return centers
