"""A small still picture of the widget, for viewers that run no widgets."""

import re
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from dctree._arrays import Floats, Longs
from dctree._view import layout as layouts
from dctree._view.palette import NOISE, PALETTE, TRUNK
from dctree._view.scatter import Scatter
from dctree._widget.editor import Editor
from dctree._widget.scene import Scene

_WIDTH, _HEIGHT = 900, 350
_TOP, _BOTTOM = 34, 290
_TREE, _SCATTER = (64, 500), (540, 886)  # the left and right of each
_COLUMNS = 10
_NESTED = 4  # the most clusters drawn inside one collapsed branch
_POINTS = 2500
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def picture(editor: Editor, scene: Scene, scatter: Scatter) -> str:
    """Return the tree, the scatter and the legend as SVG."""
    size = {"width": str(_WIDTH), "height": str(_HEIGHT), "viewBox": f"0 0 {_WIDTH} {_HEIGHT}"}
    style = "font: 11px sans-serif; fill: #626b7a"
    svg = Element("svg", size, xmlns="http://www.w3.org/2000/svg", style=style)
    SubElement(svg, "rect", width="100%", height="100%", fill="white")
    _draw_tree(svg, editor, scene)
    _draw_scatter(svg, editor, scatter)
    _draw_legend(svg, editor)
    return tostring(svg, encoding="unicode")


def _draw_tree(svg: Element, editor: Editor, scene: Scene) -> None:
    branches, places = scene.branches, scene.places()
    shown = layouts.unfold(branches.parent, branches.size, places.branch, _COLUMNS)
    layout = layouts.place(branches.parent, shown)
    column = (_TREE[1] - _TREE[0]) / layout.is_tip.sum()
    thickness = column * layouts.thickness(layout, branches.size, 70 / column)
    centres = _TREE[0] + layout.x * column

    heights = editor.kind.spread(scene.root_birth, scene.floor, 129)
    ys = np.linspace(_TOP, _BOTTOM, len(heights))
    _write(svg, 12, 20, editor.tree._axis(None).title)
    levels = editor.tree._levels(heights[16::32])
    for level in _rounded(levels[levels < np.inf]):
        distances = np.abs(editor.tree._levels(heights) - level)
        if 0 < distances.argmin() < len(ys) - 1:
            _write(svg, 12, ys[distances.argmin()] + 4, f"{level:,g}")

    def sample(height: float) -> int:
        return min(int(np.sum(heights > height)), len(heights) - 1)

    def shape(centre: float, rows: Longs, down: slice, fill: str) -> None:
        half = np.maximum(1, thickness * np.sqrt(rows[down]) / 2)
        xs, outline = centre + np.r_[-half, half[::-1]], np.r_[ys[down], ys[down][::-1]]
        corners = " ".join(f"{x:.1f},{y:.0f}" for x, y in zip(xs, outline, strict=True))
        SubElement(svg, "polygon", points=corners, fill=fill, stroke=fill)

    for (branch, last, above, _, is_tip), centre in zip(
        zip(*layout, strict=True), centres, strict=True
    ):
        subtree = branches.subtree(branch)
        end = branches.death[subtree].min() if is_tip else branches.death[last]
        top, bottom = sample(branches.birth[branch]), sample(end)
        rows = branches.outline(branch, np.maximum(heights, end))
        if above >= 0:
            fork = f"M{centres[above]:.1f},{ys[top]:.0f}H{centre:.1f}"
            SubElement(svg, "path", d=fork, stroke=TRUNK)
        shape(centre, rows, slice(top, bottom + 1), TRUNK)
        for label in np.flatnonzero(np.isin(places.branch, branches.lineage(last)) & ~places.small):
            born = min(max(top, sample(places.birth[label])), bottom)
            shape(centre, rows, slice(born, bottom + 1), PALETTE[editor.step.colours[label]])
        if is_tip:
            inside = (branch < places.branch) & (places.branch < subtree.stop) & ~places.small
            for label in np.flatnonzero(inside)[:_NESTED]:
                own = branches.outline(places.branch[label], heights)
                down = slice(sample(places.birth[label]), np.count_nonzero(own))
                shape(centre, own, down, PALETTE[editor.step.colours[label]])
            _write(svg, centre, ys[bottom] + 15, f"{branches.size[branch]:,}", "middle")


def _rounded(levels: Floats) -> list[float]:
    """Return ``levels`` to the fewest digits that keep them apart."""
    for digits in 1, 2, 3:
        rounded = {float(f"{level:.{digits}g}") for level in levels}
        if len(rounded) == len(levels):
            break
    return sorted(rounded)


def _draw_scatter(svg: Element, editor: Editor, scatter: Scatter) -> None:
    drawn = slice(None, None, len(scatter.slots) // _POINTS + 1)
    across, up = float(_SCATTER[1] - _SCATTER[0]), float(_BOTTOM - _TOP)
    if scatter.aspect:
        across, up = min(across, up * scatter.aspect), min(up, across / scatter.aspect)
    xs = sum(_SCATTER) / 2 + (scatter.x.shares[drawn] - 0.5) * across
    ys = (_TOP + _BOTTOM) / 2 - (scatter.y.shares[drawn] - 0.5) * up
    colours = np.append(editor.step.colours, -1)[
        editor.clustering._slot_labels[scatter.slots[drawn]]
    ]
    dots = SubElement(svg, "g", {"stroke-width": "3", "stroke-linecap": "round"})
    for colour in np.unique(colours):
        here = (colours == colour) & np.isfinite(xs + ys)
        path = "".join(f"M{x:.0f},{y:.0f}h0" for x, y in zip(xs[here], ys[here], strict=True))
        SubElement(dots, "path", d=path, stroke=(*PALETTE, NOISE)[colour])
    x, y = (scatter.titles[axis.number] for axis in (scatter.x, scatter.y))
    _write(svg, _SCATTER[0], 20, f"{y} against {x}")


def _draw_legend(svg: Element, editor: Editor) -> None:
    clustering, x = editor.clustering, 12.0
    for label, name in enumerate(clustering._label_names):
        words = f"{name} ({clustering._sizes[label]:,})"
        length = 24 + 6.2 * len(words)
        if x + length > _WIDTH - 70:
            _write(svg, x, _HEIGHT - 14, f"{clustering.n_clusters - label:,} more")
            return
        fill = PALETTE[editor.step.colours[label]]
        SubElement(svg, "circle", cx=f"{x + 5:.0f}", cy=str(_HEIGHT - 18), r="5", fill=fill)
        _write(svg, x + 14, _HEIGHT - 14, words)
        x += length


def _write(svg: Element, x: float, y: float, words: str, anchor: str = "start") -> None:
    text = SubElement(svg, "text", {"text-anchor": anchor}, x=f"{x:.0f}", y=f"{y:.0f}")
    text.text = _NOT_XML.sub(" ", words)
