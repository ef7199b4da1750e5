"""A clustering: disjoint nodes of a tree, and a rule for the other rows."""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from dctree._checks import optional_whole
from dctree._hierarchy.disco import disco
from dctree._model import anchors, edits, storage
from dctree._model.code import selection_code
from dctree._model.distance_model import DistanceModel, need_distances
from dctree._model.labelling import Labelling, label_rows
from dctree._model.predict import predict
from dctree._model.selection import Selection
from dctree._public import Public, inner
from dctree._table.explain import explain
from dctree._table.table import label_series
from dctree._view import summary
from dctree._view.text import clustering_text
from dctree.node import Node

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from dctree._tree import Tree


class Clustering(Public[Labelling]):
    """Clusters picked from a tree. It is immutable: an edit returns a new clustering.

    Get one from a method of a tree, such as ``hdbscan``, ``dbscan`` or ``select``. Wherever a
    method takes a cluster, its label and its name both work.

    Examples
    --------
    >>> from dctree import DCTree
    >>> DCTree([0, 1, 2, 3, 10, 11, 12, 50], min_points=2).dbscan(1).labels.tolist()
    [0, 0, 0, 0, 1, 1, 1, -1]
    """

    def __init__(self, tree: "Tree[Any]", found: Labelling) -> None:
        self._tree, self._inner = tree, found

    @property
    def tree(self) -> "Tree[Any]":
        """The tree that the clusters come from."""
        return self._tree

    @property
    def n_clusters(self) -> int:
        """The number of clusters."""
        return len(self._inner.nodes)

    @property
    def nodes(self) -> list[Node]:
        """Each cluster's node, by label."""
        return [Node(self._tree, node) for node in self._inner.nodes.tolist()]

    @property
    def eps(self) -> float | None:
        """The eps at which a ``DCTree`` was cut, and ``None`` for any other clustering."""
        has_eps = isinstance(self._inner.model, DistanceModel)
        return self._inner.selection.rule.height if has_eps else None

    @property
    def min_cluster_size(self) -> int:
        """The least size of a branch that was used, or else the tree's automatic one."""
        return self._inner.min_size

    @property
    def cost(self) -> float | None:
        """The optimal cost of a k-median or k-means clustering, and ``None`` for any other."""
        return self._inner.selection.cost

    @property
    def labels(self) -> "pd.Series[int]":
        """Each row's cluster: 0 is the largest, -1 noise and <NA> a row that was left out."""
        return summary.labels(self._inner)

    @property
    def names(self) -> "pd.Series[Any]":
        """Each row's cluster by name, as a categorical Series."""
        return summary.names(self._inner)

    @property
    def point_types(self) -> "pd.Series[Any]":
        """Whether each row is in its cluster's node (core), joined it (border) or is noise."""
        return summary.point_types(self._inner)

    @property
    def probabilities(self) -> "pd.Series[float]":
        """How firmly each row belongs to its cluster: 1 if it stays to the end, 0 for noise."""
        return summary.probabilities(self._inner)

    def summary(self) -> pd.DataFrame:
        """Describe each cluster, by label.

        The columns are its name, size and share of the rows, the levels at which it is born and
        ends, the index label of its most central row, and its median in each used column.
        Categories give their commonest value, and vectors are left out.

        Examples
        --------
        >>> from dctree import DCTree
        >>> tree = DCTree({"x": [0, 1, 2, 10, 11, 50]}, min_points=2)
        >>> tree.dbscan(1).summary()[["name", "size", "central_row", "x"]]
                      name  size  central_row     x
        cluster
        0        Cluster 0     3            1   1.0
        1        Cluster 1     2            3  10.5
        """
        return summary.summary(self._inner)

    def explain(self, label: int | str, *, against: str = "rest") -> pd.DataFrame:
        """Rank the columns, unused ones included, by how well they set a cluster apart.

        Parameters
        ----------
        label : int or str
            The cluster.
        against : {"rest", "sibling"}
            All other rows, or those on the other side of the split at which it was born.

        Returns
        -------
        DataFrame
            A row per column. ``score`` runs from 0 (alike) to 1 (no overlap). ``cluster`` and
            ``other`` are medians, or for a categorical column the shares of ``category``.

        Examples
        --------
        >>> from dctree import DCTree
        >>> table = {"x": [0, 1, 2, 10, 11, 12], "y": [0, 1, 0, 1, 0, 0]}
        >>> DCTree(table, min_points=2).dbscan(2).explain(1)["score"].to_dict()
        {'x': 1.0, 'y': 0.0}
        """
        table = self._inner.model.table
        table.need_coordinates("explain")
        sides = summary.sides(self._inner, self._label(label), against)
        return explain(table.frame, *sides, table.source.weights)

    def split(self, label: int | str, *, min_cluster_size: int | None = None) -> "Clustering":
        """Replace a cluster with the branches that it splits into; its other rows are shed.

        ``min_cluster_size`` is the least size of a branch, by default this clustering's own.

        Examples
        --------
        >>> from dctree import DCTree
        >>> tree = DCTree([0, 1, 2, 10, 11, 12], min_points=2)
        >>> tree.select([tree.root]).split(0).labels.tolist()
        [0, 0, 0, 1, 1, 1]
        """
        size = optional_whole("min_cluster_size", min_cluster_size) or self._inner.min_size
        return self._with(edits.split(self._inner, self._label(label), size))

    def merge(self, *labels: int | str) -> "Clustering":
        """Replace clusters with their lowest common ancestor, and all else that it holds.

        The result takes the name of the largest named cluster among ``labels``.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree([0, 1, 4, 5, 20, 21], min_points=2).dbscan(1).merge(0, 1).labels.tolist()
        [0, 0, 0, 0, 1, 1]
        """
        merged = list({self._label(label) for label in labels})
        if len(merged) < 2:
            raise ValueError("merge needs at least two clusters, as in merge(0, 1).")
        return self._with(edits.merge(self._inner, merged))

    def rename(self, mapping: Mapping[Any, str]) -> "Clustering":
        """Name clusters. A key is a label, a present name or a node of the cluster.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree([0, 1, 2, 10, 11], min_points=2).dbscan(1).rename({1: "high"}).names[4]
        'high'
        """
        if not isinstance(mapping, Mapping):
            raise TypeError(f"rename takes a dict such as {{0: 'coast'}}, not {mapping!r}.")
        for key in mapping:
            if isinstance(key, Node):
                anchors.check_named(self._inner, inner(key))
        names = {int(self._inner.nodes[self._label(key)]): name for key, name in mapping.items()}
        return self._with(edits.rename(self._inner.selection, names))

    def fill_noise(self) -> "Clustering":
        """Give each noise row the cluster of its nearest clustered row.

        Labels go by size, so their numbers may change; names stay with their clusters.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree([0, 1, 2, 10, 11, -7], min_points=2).dbscan(1).fill_noise().labels.tolist()
        [0, 0, 0, 1, 1, 0]
        """
        selection = self._inner.selection
        return self if selection.rule.filled else self._with(edits.fill(selection, True))

    def predict(self, rows: Any) -> "pd.Series[int]":
        """Label new rows, without changing the tree. A row of the build gets its own label.

        Parameters
        ----------
        rows : DataFrame, array, list of rows or dict
            In the original units. Columns go by name, or else in the order of ``tree.columns``.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree([0, 1, 2, 10, 11], min_points=2).dbscan(1).predict([11.5, 6]).tolist()
        [1, -1]
        """
        table = self._inner.model.table
        table.need_coordinates("predict")
        new = table.match(rows)
        labels = np.full(len(new.kept), -1)
        labels[new.kept] = predict(self._inner, new.points)
        return label_series(new.labels, new.kept, labels)

    def score(self) -> float:
        """Return DISCO, from -1 to 1: how compact the clusters are and how sparse the noise is.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree([0, 1, 2, 12, 13], min_points=2).dbscan(1).score()
        0.9
        """
        model = need_distances(self._inner.model, "score")
        return disco(model.hierarchy, self._inner.labels)

    def plot(
        self,
        x: Hashable = None,
        y: Hashable = None,
        *,
        legend: bool = True,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw the rows with Matplotlib, in the widget's colours, and return the axes.

        Rows outside their cluster's node, such as DBSCAN's border rows, are rings.

        Parameters
        ----------
        x, y : column name, optional
            Any numeric columns. By default the used ones or, where those are more than two,
            their principal components.
        legend : bool
            Whether to name the clusters beside the plot.
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default in a new figure.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree({"a": [0, 1, 9], "b": [0, 0, 5]}, 2).dbscan(1).plot("b", "a").get_xlabel()
        'b'
        """
        from dctree._plots import plot_rows

        return plot_rows(self._inner, x, y, legend, ax)

    def to_code(self) -> str:
        """Return one Python expression in ``tree`` that rebuilds this clustering, names included.

        A node picked by hand is written as the values of one dense row and a size, so the code
        works on the same rows in any order, and warns where the data has changed.

        Examples
        --------
        >>> from dctree import DCTree
        >>> tree = DCTree({"x": [0, 1, 2, 10, 11]}, min_points=2)
        >>> print(tree.select({"high": tree.root.children[1]}).to_code())
        tree.select({
            'high': tree.node({'x': 10.0}, size=2),
        })
        """
        return selection_code(self._inner.model, self._inner.selection)

    def __repr__(self) -> str:
        return clustering_text(self._inner)

    def __getstate__(self) -> storage.State:
        found = self._inner
        return {"tree": self._tree, **storage.store_selection(found.model, found.selection)}

    def __setstate__(self, state: storage.State) -> None:
        self._tree, model = state["tree"], inner(state["tree"])
        self._inner = label_rows(model, storage.load_selection(model, state))

    def _with(self, selection: Selection) -> "Clustering":
        return Clustering(self._tree, label_rows(self._inner.model, selection))

    def _label(self, key: Any) -> int:
        """Return the label of the cluster that a label, a name or a node stands for."""
        found, label, k = self._inner, key, self.n_clusters
        if isinstance(key, str) and key in found.names:
            label = found.names.index(key)
        elif isinstance(key, Node) and inner(key).model is found.model and key.size:
            label = found.labels[found.model.rows.start[inner(key).node]]
        if isinstance(label, bool) or not isinstance(label, int | np.integer) or not 0 <= label < k:
            known = f"Labels run from 0 to {k - 1}" if k else "All is noise"
            raise ValueError(f"There is no cluster {key!r}. {known}.")
        return int(label)
