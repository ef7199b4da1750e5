"""What every kind of tree shares: nodes, level sets, selection by hand and display."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar, overload

import numpy as np
import pandas as pd

from dctree._checks import number, optional_whole, whole
from dctree._model import anchors, edits
from dctree._model.labelling import label_rows
from dctree._model.model import Model
from dctree._model.selection import Fringe, Rule, Selection
from dctree._public import Public, inner
from dctree._select.by_hand import by_hand
from dctree._select.cuts import level_set
from dctree._table.scales import Scale, plain
from dctree._view.text import tree_text
from dctree.clustering import Clustering
from dctree.node import Node

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from dctree.widget import DCTreeWidget

M = TypeVar("M", bound=Model)


class Tree(Public[M]):
    """The members that a ``DCTree`` and a ``LevelSetTree`` have in common."""

    @property
    def n(self) -> int:
        """The number of rows of the input, those left out included."""
        return self._inner.rows.n_input

    @property
    def columns(self) -> list[Hashable]:
        """The columns that make up the distance."""
        return list(self._inner.table.columns)

    @property
    def index(self) -> "pd.Index[Any]":
        """The index of the input."""
        return self._inner.table.index.copy()

    @property
    def scale(self) -> Scale:
        """How the columns were scaled. For ``"auto"``, it is what that chose."""
        return plain(self._inner.table.scale)

    @property
    def root(self) -> Node:
        """The node that holds every row."""
        return Node(self, 0)

    @overload
    def __getitem__(self, ids: int | np.integer) -> Node: ...
    @overload
    def __getitem__(self, ids: Iterable[int]) -> list[Node]: ...
    def __getitem__(self, ids: Any) -> Node | list[Node]:
        """Return the node with an id, or a list of the nodes with several."""
        nodes = [Node(self, node) for node in self._inner.nodes(ids).tolist()]
        return nodes if pd.api.types.is_list_like(ids) else nodes[0]

    def node(
        self,
        near: Any = None,
        size: float | None = None,
        *,
        row: Hashable = None,
        cells: int | None = None,
    ) -> Node:
        """Find a node by a place and a size, which is how a selection replays on changed data.

        Parameters
        ----------
        near : dict or list
            A value for each column, in the original units.
        size : number
            The rows or the weight wanted. Another size warns, and one off by over 25% raises.
        row : index label
            The row to start from, in place of ``near``.
        cells : int, optional
            On a grid, nested nodes may hold the same rows. Take the one closest to this many
            cells; by default the largest.

        Returns
        -------
        Node
            The node closest to ``size`` rows among those that hold the row nearest to ``near``.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree({"x": [0, 1, 2, 10, 11]}, min_points=2).node({"x": 9}, 2).leaves
        array([3, 4])
        """
        model, cells = self._inner, optional_whole("cells", cells)
        size = whole("size", size) if model.weights is None else number("size", size)
        if (near is None) == (row is None):
            raise ValueError("Give either near, a value for each column, or row, an index label.")
        leaf = anchors.leaf_near(model, near) if row is None else anchors.leaf_labelled(model, row)
        return Node(self, *anchors.find(model, leaf, size, cells))

    def select(
        self,
        nodes: Any,
        *,
        eps: float | None = None,
        border: bool = True,
        fringe: Fringe = False,
        min_cluster_size: int | None = None,
    ) -> Clustering:
        """Make a clustering by hand.

        Parameters
        ----------
        nodes : nodes or ids, or a dict of name to node
            The clusters. None may hold another.
        eps : float, optional
            Add DBSCAN's border rows at this eps. By default the other rows are noise.
        border : bool
            If false, ``eps`` adds no rows, and only limits how far ``predict`` reaches.
        fringe : bool or "all"
            In place of ``eps``: give each cluster its thin edge, as the default clustering does.
            With ``"all"`` the clusters share every row but the outliers, as with ``n_clusters``.
        min_cluster_size : int, optional
            The least size of a branch, for ``split``, ``probabilities`` and pictures.

        Examples
        --------
        >>> from dctree import DCTree
        >>> tree = DCTree([0, 1, 2, 10, 11], min_points=2)
        >>> tree.select({"low": tree.root.children[0]}).names.tolist()
        ['low', 'low', 'low', 'Noise', 'Noise']
        """
        model, given = self._inner, nodes.values() if isinstance(nodes, Mapping) else nodes
        picks = list(given) if pd.api.types.is_list_like(given) else [given]
        if any(isinstance(pick, Node) and inner(pick).model is not model for pick in picks):
            raise ValueError(
                "A node belongs to another tree. tree.node(near, size) finds its like."
            )
        chosen = model.nodes([pick.id if isinstance(pick, Node) else pick for pick in picks])
        found_by = [inner(pick).anchor if isinstance(pick, Node) else None for pick in picks]
        chosen = anchors.untangle(model, chosen, found_by)
        if fringe not in (False, True, "all"):
            raise ValueError(f"fringe must be True, False or 'all', not {fringe!r}.")
        if fringe and eps is not None:
            raise ValueError("Give eps or fringe, not both: each is a rule for the other rows.")
        rule = (
            Rule(fringe="all" if fringe == "all" else bool(fringe))
            if eps is None
            else Rule(number("eps", eps), bool(border))
        )
        size = optional_whole("min_cluster_size", min_cluster_size)
        selection = by_hand(model, chosen, rule, size)
        if isinstance(nodes, Mapping):
            selection = edits.rename(selection, dict(zip(chosen.tolist(), nodes, strict=True)))
        return self._clustering(selection)

    def level_set(
        self,
        density: float | None = None,
        *,
        mass: float | None = None,
        min_cluster_size: int | None = None,
    ) -> Clustering:
        """Return the connected components of the region of at least some density.

        Parameters
        ----------
        density : float
            The level, in the scaled units. The rows below it are noise.
        mass : float
            In place of ``density``: the highest level that keeps this share of the rows.
        min_cluster_size : int, optional
            Components with fewer rows are noise. By default all count, even, on a grid, one
            that holds no row.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree([0, 1, 2, 10, 11, 50], min_points=2).level_set(mass=0.8).labels.tolist()
        [0, 0, 0, 1, 1, -1]
        """
        if (density is None) == (mass is None):
            raise ValueError("Give either density, a level, or mass, a share of the rows.")
        size = optional_whole("min_cluster_size", min_cluster_size)
        if mass is None:
            density = number("density", density)
        else:
            mass = number("mass", mass, 0, 1)
        return self._clustering(level_set(self._inner, density, mass, size))

    def plot(
        self,
        kind: str = "tree",
        *,
        clustering: Clustering | None = None,
        axis: str | None = None,
        column: Hashable = None,
        min_cluster_size: int | None = None,
        legend: bool = True,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw the tree with Matplotlib, and return the axes.

        Parameters
        ----------
        kind : {"tree", "volume", "barycenter", "core_distances"}
            The branches as in the widget; as wide as their volume, each inside its parent; at
            the mean of one column; or, for choosing eps, the sorted core distances.
        clustering : Clustering, optional
            The clusters to colour; by default those that the widget opens with.
        axis : {"eps", "density", "mass"}, optional
            How to read the levels; by default eps, or on a ``LevelSetTree`` density.
        column : column name, optional
            The column of a barycenter plot; by default the first.
        min_cluster_size : int, optional
            The least rows in a branch; by default the clustering's own, or more in a large table.
        legend : bool
            Whether to name the clusters beside the plot.
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default in a new figure.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree([0, 1, 2, 10, 11, 12], min_points=2).plot().get_ylabel()
        'eps'
        """
        from dctree._plots import plot_tree

        if clustering is not None and getattr(clustering, "tree", None) is not self:
            raise ValueError(
                "clustering must be a Clustering of this tree, as from tree.level_set."
            )
        found = None if clustering is None else inner(clustering)
        size = optional_whole("min_cluster_size", min_cluster_size)
        return plot_tree(self._inner, kind, found, axis, column, size, legend, ax)

    @cached_property
    def widget(self) -> "DCTreeWidget":
        """This tree's widget, made on first use. Showing the tree shows it."""
        from dctree.widget import DCTreeWidget

        return DCTreeWidget(self)

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        return self.widget._repr_mimebundle_(**kwargs)

    def __repr__(self) -> str:
        return f"{type(self).__name__}: {tree_text(self._inner)}"

    def __copy__(self) -> Self:
        return self  # It never changes, and a copy by way of pickling would lose unused columns.

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def _clustering(self, selection: Selection) -> Clustering:
        return Clustering(self, label_rows(self._inner, selection))
