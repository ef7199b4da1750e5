"""A small still picture of the widget, for viewers that run no widgets."""

import re
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from dctree._arrays import Floats
from dctree._checks import amount
from dctree._model.labelling import Labelling
from dctree._view.dendrogram import dendrogram
from dctree._view.legend import MOST_LISTED, legend
from dctree._view.palette import NOISE, PALETTE
from dctree._view.ruler import Ruler
from dctree._view.scatter import Scatter
from dctree._view.skeleton import Path, Skeleton

_WIDTH, _HEIGHT = 900, 368
_TOP, _BOTTOM = 34, 290
_TREE, _SCATTER = (64, 500), (540, 886)  # the left and right of each
_LETTER = 6.2  # the width of one
_LONGEST_NAME = 60
_TICKS = 6  # the most on the axis
_POINTS = 2500
_CAPTION = "As it was when the cell ran. Later edits in the widget are not shown."
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def picture(found: Labelling, scatter: Scatter) -> str:
    """Return the tree, the scatter and the legend as SVG."""
    size = {"width": str(_WIDTH), "height": str(_HEIGHT), "viewBox": f"0 0 {_WIDTH} {_HEIGHT}"}
    style = "font: 11px sans-serif; fill: #626b7a"
    svg = Element("svg", size, xmlns="http://www.w3.org/2000/svg", style=style)
    SubElement(svg, "rect", width="100%", height="100%", fill="white")
    skeleton = Skeleton(found, found.model.levels.axis())
    _draw_ruler(svg, skeleton.ruler)
    _draw_tree(svg, skeleton)
    _draw_scatter(svg, found, scatter)
    _draw_legend(svg, found)
    _write(svg, _SCATTER[1], _HEIGHT - 6, _CAPTION, "end")
    return tostring(svg, encoding="unicode")


def _draw_tree(svg: Element, skeleton: Skeleton) -> None:
    solids, forks, tips, _ = dendrogram(skeleton, MOST_LISTED)
    column = (_TREE[1] - _TREE[0]) / len(tips)

    def ys(heights: Floats) -> Floats:
        return _TOP + (_BOTTOM - _TOP) * skeleton.ruler.shares(heights)

    def corners(path: Path) -> str:
        pairs = zip(_TREE[0] + column * path.x, ys(path.heights), strict=True)
        return " ".join(corner for corner, _ in groupby(f"{x:.1f},{y:.0f}" for x, y in pairs))

    for path in forks + solids:
        SubElement(svg, "polygon", points=corners(path), fill=path.colour, stroke=path.colour)
    if _LETTER * max(len(amount(tip.size)) for tip in tips) < column:
        for tip, y in zip(tips, ys(np.array([tip.height for tip in tips])), strict=True):
            _write(svg, _TREE[0] + column * tip.x, y + 15, amount(tip.size), "middle")


def _draw_ruler(svg: Element, ruler: Ruler) -> None:
    _write(svg, 12, 20, ruler.title)
    low, high = sorted((ruler.root, ruler.tip))
    if not ruler.is_log:
        readings = _round_numbers(low, high)
    elif high - low < 1:
        readings = np.log10(_round_numbers(10**low, 10**high))
    elif high - low < _TICKS / 3:
        readings = np.add.outer(np.arange(np.floor(low), high), np.log10([1, 2, 5])).ravel()
        readings = readings[(low <= readings) & (readings <= high)]
    else:
        readings = np.arange(np.ceil(low), high, (high - low) // _TICKS + 1)
    for reading, number in zip(readings, ruler.coordinates(readings), strict=True):
        share = (reading - ruler.root) / (ruler.tip - ruler.root)
        _write(svg, 12, _TOP + (_BOTTOM - _TOP) * share + 4, f"{number:,.8g}")


def _round_numbers(low: float, high: float) -> Floats:
    """Return a few multiples of 1, 2 or 5 times a power of ten, between two numbers."""
    if not (least := (high - low) / _TICKS):
        return np.empty(0)
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(least))
    step = steps[np.argmax(steps >= least)]
    return np.asarray(np.arange(np.floor(low / step) + 1, high / step) * step)


def _draw_scatter(svg: Element, found: Labelling, scatter: Scatter) -> None:
    drawn = slice(None, None, len(scatter.slots) // _POINTS + 1)
    across, up = float(_SCATTER[1] - _SCATTER[0]), float(_BOTTOM - _TOP)
    if scatter.aspect:
        across, up = min(across, up * scatter.aspect), min(up, across / scatter.aspect)
    xs = sum(_SCATTER) / 2 + (scatter.x.shares[drawn] - 0.5) * across
    ys = (_TOP + _BOTTOM) / 2 - (scatter.y.shares[drawn] - 0.5) * up
    colours = np.append(found.colours, -1)[found.labels[scatter.slots[drawn]]]
    dots = SubElement(svg, "g", {"stroke-width": "3", "stroke-linecap": "round"})
    for colour in np.unique(colours):
        here = (colours == colour) & np.isfinite(xs + ys)
        path = "".join(f"M{x:.0f},{y:.0f}h0" for x, y in zip(xs[here], ys[here], strict=True))
        SubElement(dots, "path", d=path, stroke=(*PALETTE, NOISE)[colour])
    x, y = (scatter.titles[axis.number] for axis in (scatter.x, scatter.y))
    _write(svg, _SCATTER[0], 20, f"{y} against {x}")


def _draw_legend(svg: Element, found: Labelling) -> None:
    """Name as many clusters as fit on one line."""
    for most in range(MOST_LISTED, -1, -1):
        entries = legend(found, most, _LONGEST_NAME)
        lefts = np.cumsum([12, *(24 + _LETTER * len(entry.words) for entry in entries)])
        if lefts[-1] <= _WIDTH:
            break
    for (words, colour), x in zip(entries, lefts[:-1], strict=True):
        SubElement(svg, "circle", cx=f"{x + 5:.0f}", cy=str(_HEIGHT - 36), r="5", fill=colour)
        _write(svg, x + 14, _HEIGHT - 32, words)


def _write(svg: Element, x: float, y: float, words: str, anchor: str = "start") -> None:
    text = SubElement(svg, "text", {"text-anchor": anchor}, x=f"{x:.0f}", y=f"{y:.0f}")
    text.text = _NOT_XML.sub(" ", words)
