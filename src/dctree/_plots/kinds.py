"""Checks the arguments of ``tree.plot``, and hands them to the plot of that kind."""

from collections.abc import Hashable

from matplotlib.axes import Axes

from dctree._checks import choice
from dctree._model.distance_model import need_distances
from dctree._model.labelling import Labelling, label_rows
from dctree._model.model import Model
from dctree._plots import style
from dctree._plots.barycenter import draw_barycenters
from dctree._plots.core_distances import draw_core_distances
from dctree._plots.dendrogram import draw_dendrogram
from dctree._plots.ruler import draw_ruler
from dctree._plots.volume import draw_volumes
from dctree._select.default import default
from dctree._table.columns import listing
from dctree._table.fields import is_number
from dctree._table.table import Table
from dctree._view.scatter import title
from dctree._view.skeleton import Skeleton


def plot_tree(
    model: Model,
    kind: str,
    found: Labelling | None,
    axis_name: str | None,
    column: Hashable,
    min_size: int | None,
    legend: bool,
    ax: Axes | None,
) -> Axes:
    """Draw one kind of plot. All that can fail comes first, so an error leaves no empty figure."""
    choice("kind", kind, ("tree", "volume", "barycenter", "core_distances"))
    axis = model.levels.axis(axis_name)
    if column is not None and kind != "barycenter":
        raise ValueError("column is for the barycenter plot: add kind='barycenter'.")
    if kind == "core_distances":
        model = need_distances(model, "A plot of core distances")
        cut = None if found is None else found.selection.cut
        return draw_core_distances(style.prepare(ax), model, axis, cut)

    found = found or label_rows(model, default(model))
    skeleton = Skeleton(found, axis, min_size)
    drawn = len(set(found.owner[skeleton.chosen >= 0].tolist()))
    if kind == "tree":
        drawn = draw_dendrogram(ax := style.prepare(ax), skeleton)
    elif kind == "volume":
        log_volumes = model.log_volumes()
        draw_volumes(ax := style.prepare(ax), skeleton, log_volumes)
    else:
        place = _place(model.table, column)
        draw_barycenters(ax := style.prepare(ax), skeleton, model.barycenters(place))
        ax.set_xlabel(f"barycenter of {title(model.table.shown[place][0].name)}", **style.PLAIN)
    draw_ruler(ax, skeleton.ruler, found.selection.cut)
    if drawn < found.n_clusters:
        style.note(ax, f"{drawn:,} of {found.n_clusters:,} clusters drawn")
    if legend:
        style.add_legend(ax, style.cluster_entries(found))
    return ax


def _place(table: Table, column: Hashable) -> int:
    table.need_coordinates("A barycenter")
    numeric = {it.name: at for at, (it, _) in enumerate(table.shown) if is_number(it)}
    if not numeric or (column is not None and column not in numeric):
        raise ValueError(
            f"The tree has no column {column!r} of numbers. It has {listing(numeric)}."
            if numeric
            else "A barycenter needs a used column of numbers, and this tree has none."
        )
    return min(numeric.values()) if column is None else numeric[column]
