"""What every kind of tree shares: nodes, level sets, selection by hand and display."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
import pandas as pd

from dctree import _anchors
from dctree._arrays import Floats, Indices, Ints, Longs, Mask, inverse
from dctree._axes import Axis
from dctree._checks import choice, number, whole
from dctree._code import call_code
from dctree._engine.cloud import Cloud
from dctree._hierarchy.condense import Condensed, condense
from dctree._hierarchy.cuts import cut
from dctree._hierarchy.nodes import Hierarchy, topmost
from dctree._outline import outline
from dctree._runtime.workers import Workers
from dctree._table.columns import listing
from dctree._table.table import Table
from dctree.clustering import Clustering, Rule
from dctree.node import Node

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from dctree._row_tree import RowTree
    from dctree._widget import DCTreeWidget


class Tree(ABC):
    """A hierarchy over the rows of a table.

    Inside the package a node is its number in ``_hierarchy``, and a row is its *slot*: its place
    in ``_order``, where the rows of each node are consecutive. Users see ids and positions.
    The engine knows a row by its *rank* in canonical order.
    """

    _table: Table
    _cloud: Cloud
    _hierarchy: Hierarchy
    _ranks: Ints  # the rank of the row in each slot
    _order: Ints  # the position of the row in each slot
    _start: Ints  # each node's first slot
    _size: Ints  # each node's number of rows
    _level_name: str  # what ``_levels`` measures
    _n_jobs: int | None = None
    _progress: bool | None = None

    @property
    def n(self) -> int:
        """The number of rows of the input, those left out included."""
        return len(self._table.index)

    @property
    def columns(self) -> list[Hashable]:
        """The columns that make up the distance."""
        return list(self._table.columns)

    @property
    def index(self) -> "pd.Index[Any]":
        """The index of the input."""
        return self._table.index.copy()

    @property
    def scale(self) -> str | None:
        """How the columns were scaled."""
        return self._table.scale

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
        nodes = [Node(self, node) for node in self._nodes(ids).tolist()]
        return nodes if pd.api.types.is_list_like(ids) else nodes[0]

    def node(
        self,
        near: Any = None,
        size: int | None = None,
        *,
        row: Hashable = None,
        cells: int | None = None,
    ) -> Node:
        """Find a node by a place and a size, which is how a selection replays on changed data.

        Parameters
        ----------
        near : dict or list
            A value for each column, in the original units.
        size : int
            The number of rows wanted. Another size warns, and one off by over 25% raises.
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
        cells = None if cells is None else whole("cells", cells)
        return _anchors.find(self, near, whole("size", size), row, cells)

    def select(self, nodes: Any, *, eps: float | None = None, border: bool = True) -> Clustering:
        """Make a clustering by hand.

        Parameters
        ----------
        nodes : nodes or ids, or a dict of name to node
            The clusters. None may hold another.
        eps : float, optional
            Add DBSCAN's border rows at this eps. By default the other rows are noise.
        border : bool
            If false, ``eps`` adds no rows, and only limits how far ``predict`` reaches.

        Examples
        --------
        >>> from dctree import DCTree
        >>> tree = DCTree([0, 1, 2, 10, 11], min_points=2)
        >>> tree.select({"low": tree.root.children[0]}).names.tolist()
        ['low', 'low', 'low', 'Noise', 'Noise']
        """
        given = nodes.values() if isinstance(nodes, Mapping) else nodes
        picks = list(given) if pd.api.types.is_list_like(given) else [given]
        if any(isinstance(pick, Node) and pick._tree is not self for pick in picks):
            raise ValueError(
                "A node belongs to another tree. tree.node(near, size) finds its like."
            )
        chosen = self._nodes([pick.id if isinstance(pick, Node) else pick for pick in picks])
        chosen = _anchors.untangle(self, chosen, [getattr(pick, "_anchor", None) for pick in picks])
        rising = np.sort(chosen)
        if not (free := topmost(self._hierarchy, rising)).all():
            outer, inner = self._ids(rising[free.argmin() - 1 :][:2])
            raise ValueError(
                f"Nodes {outer} and {inner} overlap: the first holds every row of the second. "
                "Select one of them."
            )
        if eps is not None:
            self._of_rows("eps")
        rule = Rule() if eps is None else Rule(number("eps", eps), bool(border))
        names = dict(zip(chosen.tolist(), nodes, strict=True)) if isinstance(nodes, Mapping) else {}
        return Clustering(self, chosen, rule, names)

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
        size = None if min_cluster_size is None else whole("min_cluster_size", min_cluster_size)
        if mass is None:
            height = self._height_at(density := number("density", density))
        else:
            # Rounding must not make 7% of 100 rows 8 of them.
            rows = math.ceil((mass := number("mass", mass, 0, 1)) * len(self._order) * (1 - 1e-14))
            height = float(self._row_heights[rows - 1]) if rows else -math.inf
        nodes = cut(self._hierarchy, height)
        call = call_code("level_set", density=density, mass=mass, min_cluster_size=size)
        rule = Rule(None if height == -math.inf else height, min_size=size, call=call)
        return Clustering(self, nodes[self._size[nodes] >= (size or 0)], rule)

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

        return plot_tree(self, kind, clustering, axis, column, min_cluster_size, legend, ax)

    @cached_property
    def widget(self) -> "DCTreeWidget":
        """This tree's widget, made on first use. Showing the tree shows it."""
        from dctree._widget import DCTreeWidget

        return DCTreeWidget(self)

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        return self.widget._repr_mimebundle_(**kwargs)

    def __repr__(self) -> str:
        return f"{self._header()}\n{outline(self)}"

    def __copy__(self) -> Self:
        return self  # It never changes, and a copy by way of pickling would lose unused columns.

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    # ----- What each kind of tree supplies

    @property
    @abstractmethod
    def _default_size(self) -> int:
        """The minimum cluster size where none is given."""

    @abstractmethod
    def _default(self) -> Clustering:
        """Return the clustering that the widget opens with."""

    @abstractmethod
    def _header(self) -> str:
        """Return one line on what the tree was built from."""

    @abstractmethod
    def _levels(self, heights: Floats) -> Floats:
        """Return heights as users know them."""

    @abstractmethod
    def _dist(self, node: int) -> float:
        """Return ``Node.dist``."""

    @abstractmethod
    def _ids(self, nodes: Indices) -> Longs:
        """Return the ids of ``nodes``."""

    @abstractmethod
    def _nodes(self, ids: Any) -> Longs:
        """Return the nodes with ``ids`` as a flat array, or raise IndexError."""

    @abstractmethod
    def _height_at(self, density: float) -> float:
        """Return the greatest height of at least ``density``, or -inf where there is none."""

    @abstractmethod
    def _log_volumes(self) -> Floats:
        """Return the logarithm of each node's volume."""

    @abstractmethod
    def _barycenters(self, column: int) -> Floats:
        """Return each node's barycenter in one used column, in the original units."""

    @abstractmethod
    def _leaf_of(self, slot: int) -> int:
        """Return the leaf that holds a row."""

    @abstractmethod
    def _predict(self, clustering: Clustering, points: Floats) -> Ints:
        """Return the labels of new, scaled rows."""

    # ----- Shared insides

    @cached_property
    def _slots(self) -> Ints:
        """The slot of each position, or -1 for a row left out."""
        return inverse(self._order, self.n)

    @cached_property
    def _positions(self) -> Ints:
        """The position of the row at each rank."""
        kept, order = self._table.kept, self._cloud.order
        return order if kept.all() else np.flatnonzero(kept).astype(np.int32)[order]

    @cached_property
    def _rank_slots(self) -> Ints:
        return inverse(self._ranks)

    @cached_property
    def _leaves(self) -> Longs:
        return np.flatnonzero(self._hierarchy.count == 1)

    @cached_property
    def _row_heights(self) -> Floats:
        """The height at which each row appears, in rising order."""
        return np.sort(np.repeat(self._hierarchy.height[self._leaves], self._size[self._leaves]))

    def _axes(self) -> dict[str, Axis]:
        """Return the ways in which this tree's heights can be read, the usual one first."""

        def share(heights: Floats) -> Floats:
            return np.searchsorted(self._row_heights, heights, side="right") / len(self._order)

        return {"mass": Axis("share of the rows", share)}

    def _axis(self, name: str | None) -> Axis:
        """Return one of ``_axes``, or the usual one."""
        axes = self._axes()
        if name is None:
            return next(iter(axes.values()))
        choice("axis", name, axes)
        return axes[name]

    def _facts(self) -> list[str]:
        """Return the first words of the header, on the table."""
        facts = [f"{self.n:,} rows"]
        if self.n > len(self._order):
            facts[0] += f" ({self.n - len(self._order):,} left out)"
        if self._table.has_coordinates:
            facts.append(f"columns {listing(self.columns, 4)}")
        return facts + [f"{self.scale} scale"] * bool(self.scale)

    def _workers(self) -> Workers:
        return Workers(self._n_jobs, self._progress)

    def _nearest(self, points: Floats, among: Mask) -> Ints:
        """Return the nearest of the slots marked in ``among`` to each new row."""
        with self._workers() as workers:
            return self._rank_slots[self._cloud.nearest(points, among[self._rank_slots], workers)]

    def _leaf_near(self, point: Floats) -> int:
        """Return the leaf of the row nearest to one scaled row, of shape (1, columns)."""
        return self._leaf_of(self._nearest(point, np.ones(len(self._order), bool))[0])

    def _complete(self, labels: Ints, rule: Rule) -> tuple[Ints, Ints]:
        """Label the slots outside the nodes by ``rule``: return them before and after filling."""
        if rule.border and rule.eps is not None:
            self._of_rows("eps")._add_borders(labels, rule.eps)
        if not rule.filled or labels.min() >= 0 or labels.max() < 0:
            return labels, labels
        noise, filled, slot = np.flatnonzero(labels < 0), labels.copy(), self._rank_slots
        with self._workers() as workers:
            nearest = self._cloud.nearest_to_own(self._ranks[noise], (labels >= 0)[slot], workers)
        filled[noise] = labels[slot[nearest]]
        return labels, filled

    def _rows(self, node: int) -> Ints:
        """Return the positions of a node's rows, in slot order."""
        return self._order[self._start[node] :][: self._size[node]]

    def _condensed(self, min_cluster_size: int) -> Condensed:
        return condense(self._hierarchy, min_cluster_size)

    def _of_rows(self, feature: str) -> "RowTree":
        """Return this tree if it has the dc-distance that ``feature`` needs."""
        raise ValueError(f"{feature} needs the dc-distance. Build the tree with df.dc.tree.")

    def _central(self, positions: Ints) -> int:
        """Return the one of ``positions`` that is nearest to their mean."""
        return int(positions[nearest_to_mean(self._table.points[positions])])


def nearest_to_mean(points: Floats) -> int:
    """Return the first of ``points`` with the least Euclidean distance from their mean."""
    offsets = points - points.mean(axis=0)
    offsets = np.ldexp(offsets, -np.frexp(np.abs(offsets).max())[1])  # keeps the squares in range
    return int(np.einsum("ij,ij->i", offsets, offsets).argmin())
