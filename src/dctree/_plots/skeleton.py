"""The branches of a plot, and which stretch of each belongs to which cluster."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from dctree._arrays import Floats, Longs
from dctree._axes import Axis
from dctree._hierarchy.condense import lifespans
from dctree._hierarchy.nodes import births, paint
from dctree._plots.ruler import Ruler, cut_height
from dctree._view.branches import condense_within
from dctree._view.colours import colours_of
from dctree._view.palette import PALETTE, TRUNK
from dctree.clustering import Clustering

_MOST_BRANCHES = 600
LINE = "#a4abb8"  # the trunk, where it is too thin for its own colour to show


class Shape(NamedTuple):
    """A branch as steps: from the height before down to ``heights[i]``, it has ``widths[i]``."""

    branch: int  # which gives it its colour
    birth: float
    heights: Floats
    centers: Floats
    widths: Floats


class Skeleton:
    """The condensed tree at a minimum size, or at a larger one if those branches are too many."""

    def __init__(self, clustering: Clustering, min_size: int, axis: Axis) -> None:
        self.clustering = clustering
        self.tree = tree = clustering._tree
        branches, _ = condense_within(tree, min_size, _MOST_BRANCHES)
        self.branches, hierarchy, nodes = branches, tree._hierarchy, clustering._nodes
        self.birth, self.death = lifespans(hierarchy, branches)
        self.ruler = Ruler(axis, self.death.min(), hierarchy.height[0])
        self.chosen = branches.holding(nodes)  # each cluster's branch, or -1
        by_slot = paint(hierarchy.start[nodes], hierarchy.count[nodes], hierarchy.count[0])
        owner = by_slot[hierarchy.start[branches.bottom]]
        # The cluster that the end of each branch lies in, or -1.
        self.owner = np.where(np.append(nodes, 0)[owner] <= branches.bottom, owner, -1)
        cut = cut_height(clustering)
        self._begins = np.minimum(births(hierarchy, nodes), np.inf if cut is None else cut)
        self._colours = colours_of(clustering)

    def shape(self, branch: int, center: Floats | float, width: Floats | float) -> Shape:
        """Return the shape of a branch, given each node's centre and width, or one for all."""
        height = self.tree._hierarchy.height
        nodes = np.arange(self.branches.top[branch], self.branches.bottom[branch] + 1)
        nodes = nodes[self.ruler.visible(height[nodes])]
        centers, widths = (np.broadcast_to(it, height.shape)[nodes] for it in (center, width))
        return Shape(branch, self.birth[branch], height[nodes], centers, widths)

    def colour(self, branch: int, otherwise: str) -> str:
        """Return the colour in which a branch ends."""
        owner = self.owner[branch]
        return otherwise if owner < 0 else PALETTE[self._colours[owner]]

    def stretches(self, shape: Shape) -> Iterator[tuple[Floats, Floats, Floats, str]]:
        """Yield the y, left and right of the parts of a shape, and their colour or ``TRUNK``."""
        heights = np.repeat(np.r_[shape.birth, shape.heights], 2)[1:-1]
        centers, halves = np.repeat(shape.centers, 2), np.repeat(shape.widths, 2) / 2
        owner = self.owner[shape.branch]
        begin = -np.inf if owner < 0 else self._begins[owner]
        above = int(np.sum(heights[::2] > begin)) * 2
        below = int(np.sum(heights[1::2] > begin)) * 2
        parts = (
            (slice(above), np.maximum(heights, begin), TRUNK),
            (slice(below, None), np.minimum(heights, begin), self.colour(shape.branch, TRUNK)),
        )
        for part, clipped, colour in parts:
            if len(clipped[part]):
                left, right = (centers - halves)[part], (centers + halves)[part]
                yield self.ruler.y(clipped[part]), left, right, colour

    def fill(self, ax: Axes, shapes: Iterable[Shape]) -> None:
        """Draw solid shapes. Their edge keeps the thinnest in sight."""
        parts = [part for shape in shapes for part in self.stretches(shape)]
        parts.sort(key=lambda part: part[3] != TRUNK)
        outlines = [np.c_[np.r_[a, b[::-1]], np.r_[y, y[::-1]]] for y, a, b, _ in parts]
        colours = [colour for *_, colour in parts]
        solids = PolyCollection(outlines, facecolors=colours, edgecolors=colours, linewidths=0.7)
        solids.set_snap(False)  # or a gentle taper becomes a staircase of whole pixels
        ax.add_collection(solids)

    def join(self, ax: Axes, branches: Longs, x: Floats, parent_x: Floats) -> None:
        """Draw a line from the start of each of ``branches`` across to its parent."""
        y = self.ruler.y(self.birth[branches])
        forks = list(np.stack([np.c_[parent_x, y], np.c_[x, y]], axis=1))
        colours = [self.colour(above, LINE) for above in self.branches.parent[branches]]
        ax.add_collection(LineCollection(forks, colors=colours, linewidths=0.8, zorder=0.9))
