"""The branches of a still picture, and which stretch of each belongs to which cluster."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Longs
from dctree._hierarchy.condense import lifespans
from dctree._hierarchy.nodes import births, paint
from dctree._model.labelling import Labelling
from dctree._model.levels import Axis
from dctree._view.branches import condense_within
from dctree._view.legend import MOST_LISTED
from dctree._view.palette import LINE, PALETTE, TRUNK
from dctree._view.ruler import Ruler

_MOST_BRANCHES = 600


class Shape(NamedTuple):
    """A branch as steps: from the height before down to ``heights[i]``, it has ``widths[i]``."""

    branch: int  # which gives it its colour
    birth: float
    heights: Floats
    centers: Floats
    widths: Floats


class Path(NamedTuple):
    """The corners of a line or a polygon."""

    x: Floats
    heights: Floats
    colour: str


class Skeleton:
    """The condensed tree at a minimum size, or at a larger one if those branches are too many."""

    def __init__(self, found: Labelling, axis: Axis, min_size: int | None = None) -> None:
        self.found, self.hierarchy = found, found.model.drawn
        branches, _ = condense_within(found.model, min_size or _usual_size(found), _MOST_BRANCHES)
        self.branches, hierarchy, nodes = branches, self.hierarchy, found.nodes
        self.birth, self.death = lifespans(hierarchy, branches)
        self.ruler = Ruler(axis, self.death.min(), hierarchy.height[0])
        self.chosen = branches.holding(nodes)  # each node's branch, or -1
        by_leaf = paint(hierarchy.start[nodes], hierarchy.span[nodes], hierarchy.span[0])
        owner = by_leaf[hierarchy.start[branches.bottom]]
        # The selected node that the end of each branch lies in, or -1.
        self.owner = np.where(np.append(nodes, 0)[owner] <= branches.bottom, owner, -1)
        cut = found.selection.cut
        self._begins = np.minimum(births(hierarchy, nodes), np.inf if cut is None else cut)

    def shape(self, branch: int, center: Floats | float, width: Floats | float) -> Shape:
        """Return the shape of a branch, given each node's centre and width, or one for all."""
        height = self.hierarchy.height
        nodes = np.arange(self.branches.top[branch], self.branches.bottom[branch] + 1)
        nodes = nodes[self.ruler.visible(height[nodes])]
        centers, widths = (np.broadcast_to(it, height.shape)[nodes] for it in (center, width))
        return Shape(branch, self.birth[branch], height[nodes], centers, widths)

    def colour(self, branch: int, otherwise: str) -> str:
        """Return the colour in which a branch ends."""
        owner = self.owner[branch]
        return otherwise if owner < 0 else PALETTE[self.found.colours[self.found.owner[owner]]]

    def sides(self, shapes: Iterable[Shape]) -> list[tuple[Path, Path]]:
        """Return the left and right of each stretch of one colour, those of the trunk first."""
        stretches = (stretch for shape in shapes for stretch in self._stretches(shape))
        return sorted(stretches, key=lambda stretch: stretch[0].colour != TRUNK)

    def solids(self, shapes: Iterable[Shape]) -> list[Path]:
        """Return the same stretches as polygons."""
        return [
            Path(np.r_[left.x, right.x[::-1]], np.r_[left.heights, left.heights[::-1]], left.colour)
            for left, right in self.sides(shapes)
        ]

    def forks(self, branches: Longs, x: Floats, parent_x: Floats) -> list[Path]:
        """Return a line from the start of each of ``branches`` across to its parent."""
        parent = self.branches.parent
        return [
            Path(ends, np.full(2, self.birth[branch]), self.colour(parent[branch], LINE))
            for branch, ends in zip(branches, np.c_[parent_x, x], strict=True)
        ]

    def _stretches(self, shape: Shape) -> Iterator[tuple[Path, Path]]:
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
                yield Path(left, clipped[part], colour), Path(right, clipped[part], colour)


def _usual_size(found: Labelling) -> int:
    """Return the clustering's minimum size, or a larger one where specks would crowd the plot."""
    mass = found.model.hierarchy.mass
    return max(found.min_size, int(mass[found.nodes[:MOST_LISTED]].min(initial=mass[0] // 1000)))
