"""What every kind of tree shares: nodes, level sets, selection by hand and display."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any, Literal, Self, overload

import numpy as np
import pandas as pd

from dctree._checks import listed, number, optional_whole, whole
from dctree._model import anchors, edits
from dctree._model.labelling import label_rows
from dctree._model.likeness import Extent
from dctree._model.model import Model
from dctree._model.selection import Fringe, Rule, Selection
from dctree._public import Public, inner
from dctree._select.by_hand import Places, picked
from dctree._select.cuts import level_set
from dctree._table.scales import Scale, plain
from dctree._view.text import tree_text
from dctree.clustering import Clustering
from dctree.node import Node

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from dctree.widget import DCTreeWidget


class Tree[M: Model](Public[M]):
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

    @overload
    def node(
        self,
        near: Any = ...,
        size: float | None = ...,
        *,
        share: float | None = ...,
        radius: float | None = ...,
        grown: tuple[float, float] | None = ...,
        row: Hashable = ...,
        cells: int | None = ...,
        optional: Literal[False] = ...,
    ) -> Node: ...
    @overload
    def node(self, *where: Any, optional: bool, **how: Any) -> Node | None: ...
    def node(  # type: ignore[misc]
        self,
        near: Any = None,
        size: float | None = None,
        *,
        share: float | None = None,
        radius: float | None = None,
        grown: tuple[float, float] | None = None,
        row: Hashable = None,
        cells: int | None = None,
        optional: bool = False,
    ) -> Node | None:
        """Find a node by a place and a share or size, which is how code replays on changed data.

        Parameters
        ----------
        near : dict or list
            A value for each column, in the original units. A place with no rows near it raises.
        size : number
            The rows or the weight wanted. Another size warns, and one off by over 25% raises.
        share : float
            In place of ``size``: the share of the table wanted. Over twice or under half raises.
        radius : float, optional
            Beside ``share``: the mean distance from ``near`` to the node's rows. A node that is
            over twice as wide, or mostly elsewhere, is not taken. One that fits may have from a
            quarter to four times the share.
        grown : (share, radius), optional
            The same of the node with its fringe or border. ``select`` raises if the cluster ends up
            unlike that.
        row : index label
            The row to start from, in place of ``near``.
        cells : int, optional
            On a grid, nested nodes may hold the same rows. Take the one closest to this many
            cells; by default the largest.
        optional : bool
            Return ``None``, which ``select`` passes over, where there is no such node.

        Returns
        -------
        Node
            The closest to what is asked, among those that hold a row next to ``near``.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree({"x": [0, 1, 2, 10, 11]}, min_points=2).node({"x": 9}, share=0.4).leaves
        array([3, 4])
        """
        model, cells = self._inner, optional_whole("cells", cells)
        if (near is None) == (row is None):
            raise ValueError("Give either near, a value for each column, or row, an index label.")
        if (size is None) == (share is None) or (share is None and (radius or grown)):
            raise ValueError("Give either size, a number of rows, or share, which radius may join.")
        try:
            spot = anchors.spot_near(model, near) if row is None else anchors.spot_at(model, row)
            if share is None:
                size = whole("size", size) if model.weights is None else number("size", size)
                _, node, anchor = anchors.by_size(model, spot, size, cells)
            else:
                radius = None if radius is None else number("radius", radius)
                extent = Extent(_share(grown[0]), number("radius", grown[1])) if grown else None
                _, node, anchor = anchors.by_share(
                    model, spot, _share(share), radius, extent, cells
                )
        except anchors.Lost as lost:
            if optional:
                return None
            raise ValueError(str(lost)) from None
        return Node(self, node, anchor and anchor._replace(optional=bool(optional)))

    def select(
        self,
        nodes: Any,
        *,
        within: Any = (),
        dropped: Any = (),
        eps: float | None = None,
        border: bool = True,
        fringe: Fringe = False,
        fill: bool = False,
        min_cluster_size: int | None = None,
    ) -> Clustering:
        """Make a clustering by hand.

        Parameters
        ----------
        nodes : nodes or ids, or a dict of name to node
            The clusters. None may hold another. A list in place of a node is a group.
        within : nodes or ids
            Each shares its rows among the clusters inside it, as after ``Clustering.split``.
        dropped : nodes or ids
            Each takes rows as a cluster would and leaves them noise, as after ``Clustering.drop``.
        eps : float, optional
            Add DBSCAN's border rows at this eps. By default the other rows are noise.
        border : bool
            If false, ``eps`` adds no rows, and only limits how far ``predict`` reaches.
        fringe : bool or "all"
            In place of ``eps``: give each cluster its thin edge, as the default clustering does.
            With ``"all"`` the clusters share every row but the outliers, as with ``n_clusters``.
        fill : bool
            Give every other row to the nearest cluster, or to a ``dropped`` one if that is nearer.
        min_cluster_size : int, optional
            The least size of a branch, for ``split``, ``probabilities`` and pictures.

        Examples
        --------
        >>> from dctree import DCTree
        >>> tree = DCTree([0, 1, 2, 10, 11], min_points=2)
        >>> tree.select({"low": tree.root.children[0]}).names.tolist()
        ['low', 'low', 'low', 'Noise', 'Noise']
        """
        if fringe not in (False, True, "all"):
            raise ValueError(f"fringe must be True, False or 'all', not {fringe!r}.")
        if fringe and eps is not None:
            raise ValueError("Give eps or fringe, not both: each is a rule for the other rows.")
        rule = (
            Rule(fringe="all" if fringe == "all" else bool(fringe))
            if eps is None
            else Rule(number("eps", eps), bool(border))
        )._replace(filled=bool(fill), spares=bool(fill))
        size = optional_whole("min_cluster_size", min_cluster_size)
        given = listed(nodes.values() if isinstance(nodes, Mapping) else nodes)
        names = map(edits.as_name, nodes) if isinstance(nodes, Mapping) else repeat(None)
        clusters = list(zip(names, self._places(given), strict=False))
        regions = self._places([within, dropped])
        return Clustering(self, picked(self._inner, clusters, regions[0], regions[1], rule, size))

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

    def _places(self, sets: list[Any]) -> list[Places]:
        """Return the places in each of ``sets``, which is a node or an id, or a list of them."""
        model, sets = self._inner, list(map(listed, sets))
        picks = [pick for some in sets for pick in some if pick is not None]
        if any(isinstance(pick, Node) and inner(pick).model is not model for pick in picks):
            raise ValueError(
                "A node belongs to another tree. tree.node(near, size) finds its like."
            )
        nodes = model.nodes([pick for pick in picks if not isinstance(pick, Node)])
        by_id = (anchors.Place(model, node) for node in nodes.tolist())
        return [
            [
                inner(it) if isinstance(it, Node) else None if it is None else next(by_id)
                for it in some
            ]
            for some in sets
        ]

    def _clustering(self, selection: Selection) -> Clustering:
        return Clustering(self, label_rows(self._inner, selection))


def _share(share: object) -> float:
    if not (checked := number("share", share, 0, 1)):
        raise ValueError("share must be above 0.")
    return checked
