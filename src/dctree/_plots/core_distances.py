"""The sorted core distances. Where the curve turns steep, the noise begins: a good eps."""

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from dctree._checks import amount
from dctree._model.distance_model import DistanceModel
from dctree._model.levels import Axis
from dctree._plots.ruler import draw_ruler
from dctree._plots.style import note
from dctree._view.palette import PALETTE
from dctree._view.ruler import Ruler


def draw_core_distances(ax: Axes, model: DistanceModel, axis: Axis, cut: float | None) -> Axes:
    """Draw the number of core rows against eps, and a cut if there is one."""
    rows = model.levels.row_heights
    is_drawn = (rows.values > 0) & (rows.values < np.inf)  # a log scale has no place for the others
    rising = rows.values[is_drawn]
    ends = [rising[0], rising[-1]] if len(rising) else [0.0]
    ends += [cut] if cut is not None and np.isfinite(cut) else []
    ruler = Ruler(axis._replace(lowest=-np.inf), min(ends), max(ends))
    if rows.values[0] == 0:
        note(ax, f"{amount(rows.upto[0])} with core distance 0")
    # A height that several rows share is a step from the first of them to the last.
    first = (rows.upto - np.maximum(rows.weights - 1, 0))[is_drawn]
    x, y = np.column_stack([first, rows.upto[is_drawn]]).ravel(), np.repeat(rising, 2)
    shown = ruler.visible(y) if len(y) else slice(0)
    ax.plot(x[shown], ruler.y(y[shown]), color=PALETTE[0], linewidth=1.8)
    draw_ruler(ax, ruler, cut, room=0.03)
    ax.set_xlim(0, 1.02 * rows.total)
    ax.set_xlabel(f"rows, by core distance at min_points {model.cloud.min_points}")
    ax.xaxis.set_major_locator(ticker.MaxNLocator(5, integer=True, steps=[1, 2, 2.5, 5, 10]))
    ax.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
    if cut is not None:
        ax.annotate(
            f"eps {cut:.3g}: {np.mean(rising <= cut):.1%} of the rows are core",
            (0.02, ruler.y(np.array([cut]))[0]),
            (0, -4 if ruler.grows_up else 3),
            xycoords=("axes fraction", "data"),
            textcoords="offset points",
            va="top" if ruler.grows_up else "bottom",
            fontsize="small",
        )
    return ax
