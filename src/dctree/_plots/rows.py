"""The scatter of a clustering, with core, border and noise rows marked."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dctree._arrays import Mask
from dctree._checks import amount
from dctree._model.labelling import Labelling
from dctree._plots import style
from dctree._view.palette import NOISE, PALETTE
from dctree._view.scatter import Scatter

_MOST_VECTORS = 5000  # more points are a bitmap inside a PDF or an SVG
_MOST_CROSSES = 500  # more noise recedes into pale dots
_USUAL_INCHES = 18  # the area of the axes in a new figure


def plot_rows(found: Labelling, x: Hashable, y: Hashable, legend: bool, ax: Axes | None) -> Axes:
    """Draw the same rows at the same coordinates as the widget does."""
    n, mass, clustered = len(found.labels), found.model.hierarchy.mass, found.sizes.sum()
    scatter = Scatter(found.model, found.nodes)
    scatter.choose(*_coordinates(scatter, x, y))
    xs, ys = (it.low * (1 - it.shares) + it.high * it.shares for it in (scatter.x, scatter.y))
    labels = found.labels[scatter.slots]
    core = found.core()[scatter.slots]
    colours = np.append(found.colours, -1)[labels]
    ax = style.prepare(ax)
    room = min(ax.bbox.width * ax.bbox.height / ax.figure.dpi**2 / _USUAL_INCHES, 1)
    area = max(room**0.7 * min(700 / np.sqrt(len(xs)) - 1, 26), 0.4)  # of a dot, in square points

    def draw(rows: Mask, **look: Any) -> None:
        if rows.any():
            ax.scatter(xs[rows], ys[rows], rasterized=len(xs) > _MOST_VECTORS, **look)

    entries, stroke = style.cluster_entries(found), min(0.9, np.sqrt(area) / 4)
    if added := clustered - mass[found.nodes].sum():
        kind = "Filled" if found.selection.rule.filled else "Border"
        entries.append(style.entry(f"{kind} ({amount(added)})", style.MUTED, fillstyle="none"))
    if noise := mass[0] - clustered:
        is_little = np.count_nonzero(found.labels < 0) <= _MOST_CROSSES
        colour, marker = (style.MUTED, "x") if is_little else (NOISE, "o")
        look = (max(area, 6), 0.8) if marker == "x" else (area, 0)
        draw(labels < 0, s=look[0], color=colour, marker=marker, linewidths=look[1])
        entries.append(style.entry(f"Noise ({amount(noise)})", colour, marker))
    for place, colour in enumerate(PALETTE):
        here = colours == place
        draw(here & core, s=area, color=colour, linewidths=0)
        draw(here & ~core, s=area, facecolors="none", edgecolors=colour, linewidths=stroke)

    ax.set_xlabel(scatter.titles[scatter.x.number], **style.PLAIN)
    ax.set_ylabel(scatter.titles[scatter.y.number], **style.PLAIN)
    if scatter.aspect is not None:
        ax.set_aspect("equal")
    if scatter.is_sample:
        style.note(ax, f"{len(xs):,} of {n:,} rows drawn")
    if legend:
        style.add_legend(ax, entries)
    return ax


def _coordinates(scatter: Scatter, x: Hashable, y: Hashable) -> tuple[int, int]:
    """Return the numbers of the named coordinates, and a usual one for a name not given."""
    across, up = (None if name is None else scatter.number(name) for name in (x, y))
    usual = scatter.x.number, scatter.y.number
    if across is None:
        across = usual[up == usual[0]]
    return across, usual[across != usual[1]] if up is None else up
