"""Draws the lines and polygons of a tree."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from dctree._arrays import Floats
from dctree._view.ruler import Ruler
from dctree._view.skeleton import Path


def draw_solids(ax: Axes, ruler: Ruler, paths: list[Path]) -> None:
    """Draw polygons. Their edge keeps the thinnest in sight."""
    outlines, colours = _corners(ruler, paths), [path.colour for path in paths]
    solids = PolyCollection(outlines, facecolors=colours, edgecolors=colours, linewidths=0.7)
    solids.set_snap(False)  # or a gentle taper becomes a staircase of whole pixels
    ax.add_collection(solids)


def draw_lines(
    ax: Axes, ruler: Ruler, paths: list[Path], width: float = 0.8, zorder: float = 0.9
) -> None:
    """Draw lines: by default thin ones, behind the polygons."""
    lines, colours = _corners(ruler, paths), [path.colour for path in paths]
    ax.add_collection(LineCollection(lines, colors=colours, linewidths=width, zorder=zorder))


def _corners(ruler: Ruler, paths: list[Path]) -> list[Floats]:
    return [np.c_[path.x, ruler.y(path.heights)] for path in paths]
