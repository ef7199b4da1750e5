"""Checks the arguments of ``tree.plot``, and hands them to the plot of that kind."""

from collections.abc import Hashable

from matplotlib.axes import Axes

from dctree._checks import choice, whole
from dctree._plots import style
from dctree._plots.barycenter import draw_barycenters
from dctree._plots.core_distances import draw_core_distances
from dctree._plots.dendrogram import draw_dendrogram
from dctree._plots.skeleton import Skeleton
from dctree._plots.volume import draw_volumes
from dctree._table.columns import listing
from dctree._tree import Tree
from dctree._view.palette import PALETTE
from dctree._view.scatter import title
from dctree.clustering import Clustering


def plot_tree(
    tree: Tree,
    kind: str,
    clustering: Clustering | None,
    axis_name: str | None,
    column: Hashable,
    min_size: int | None,
    legend: bool,
    ax: Axes | None,
) -> Axes:
    """Draw one kind of plot. All that can fail comes first, so an error leaves no empty figure."""
    choice("kind", kind, ("tree", "volume", "barycenter", "core_distances"))
    axis = tree._axis(axis_name)
    if clustering is not None and getattr(clustering, "tree", None) is not tree:
        raise ValueError("clustering must be a Clustering of this tree, as from tree.level_set.")
    if column is not None and kind != "barycenter":
        raise ValueError("column is for the barycenter plot: add kind='barycenter'.")
    if kind == "core_distances":
        rows = tree._of_rows("A plot of core distances")
        return draw_core_distances(style.prepare(ax), rows, axis, clustering)

    clustering = tree._default() if clustering is None else clustering
    size = _usual_size(clustering) if min_size is None else whole("min_cluster_size", min_size)
    skeleton = Skeleton(clustering, size, axis)
    drawn = int((skeleton.chosen >= 0).sum())
    if kind == "tree":
        drawn = draw_dendrogram(ax := style.prepare(ax), skeleton)
    elif kind == "volume":
        log_volumes = tree._log_volumes()
        draw_volumes(ax := style.prepare(ax), skeleton, log_volumes)
    else:
        place = _place(tree, column)
        draw_barycenters(ax := style.prepare(ax), skeleton, tree._barycenters(place))
        ax.set_xlabel(f"barycenter of {title(tree.columns[place])}", **style.PLAIN)
    skeleton.ruler.apply(ax)
    skeleton.ruler.mark_cut(ax, clustering)
    if drawn < clustering.n_clusters:
        style.note(ax, f"{drawn:,} of {clustering.n_clusters:,} clusters drawn")
    if legend:
        style.add_legend(ax, style.cluster_entries(clustering))
    return ax


def _usual_size(clustering: Clustering) -> int:
    """Return the clustering's minimum size, or a larger one where specks would crowd the plot."""
    tree = clustering._tree
    named = tree._size[clustering._nodes[: len(PALETTE)]]
    return max(clustering._min_size, int(named.min(initial=len(tree._order) // 1000)))


def _place(tree: Tree, column: Hashable) -> int:
    tree._table.need_coordinates("A barycenter")
    if column is not None and column not in tree.columns:
        raise ValueError(f"The tree has no column {column!r}. It has {listing(tree.columns)}.")
    return 0 if column is None else tree.columns.index(column)
