"""A clustering: disjoint nodes of a tree, and a rule for the other rows."""

import json
import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast, overload

import numpy as np
import pandas as pd

from dctree._checks import listed, optional_whole, whole
from dctree._hierarchy.disco import disco
from dctree._model import edits, matching, replay, splits, storage
from dctree._model.code import plan_code
from dctree._model.distance_model import DistanceModel, need_distances
from dctree._model.labelling import Labelling, label_rows
from dctree._model.plan import plan_of
from dctree._model.selection import Selection
from dctree._public import Public, inner
from dctree._runtime import cluster
from dctree._table.table import NewRows
from dctree._view import series
from dctree._view.contrasts import explanation
from dctree._view.examples import examples
from dctree._view.naming import suggest_names
from dctree._view.summary import summary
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
        return self._inner.n_clusters

    @property
    def nodes(self) -> list[Any]:
        """Each cluster's node, by label. For a group of several it is a list, largest first."""
        found, nodes = self._inner, list[list[Node]]([] for _ in range(self.n_clusters))
        for node, label in zip(found.nodes.tolist(), found.owner.tolist(), strict=True):
            nodes[label].append(Node(self._tree, node))
        return [own if len(own) > 1 else own[0] for own in nodes]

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
        return series.labels(self._inner)

    @property
    def names(self) -> "pd.Series[Any]":
        """Each row's cluster by name, as a categorical Series."""
        return series.names(self._inner)

    @property
    def point_types(self) -> "pd.Series[Any]":
        """Whether each row is in its cluster's node (core), joined it (border) or is noise."""
        return series.point_types(self._inner)

    @property
    def probabilities(self) -> "pd.Series[float]":
        """How firmly each row belongs to its cluster: 1 if it stays to the end, 0 for noise."""
        return series.probabilities(self._inner)

    def summary(self, columns: Any = None) -> pd.DataFrame:
        """Describe each cluster, by label.

        The columns are its name, size and share of the rows, the levels at which it is born and
        ends, the index label of its most central row, and what is typical of it in each column: a
        median, the rate of a 0/1 column, the commonest category or the telling words of free text.
        Under haversine the centre is taken on the sphere, and ``radius_km`` holds 95% of the rows.

        Parameters
        ----------
        columns : list, optional
            Any columns of the table. By default the used ones, apart from vectors.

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
        return summary(self._inner, columns)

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
            ``other`` are medians, the rates of a 0/1 column, or the shares of ``category``. For
            free text that lists the telling words, and the shares are those of the first.
            ``missing`` and ``other_missing`` count the rows with no value.

        Examples
        --------
        >>> from dctree import DCTree
        >>> table = {"x": [0, 1, 2, 10, 11, 12], "y": [0, 1, 0, 1, 0, 0]}
        >>> DCTree(table, min_points=2).dbscan(2).explain(1)["score"].to_dict()
        {'x': 1.0, 'y': 0.0}
        """
        self._inner.model.table.need_coordinates("explain")
        return explanation(self._inner, self._label(label), against)

    def examples(self, label: int | str, n: int = 5) -> pd.DataFrame:
        """Return a cluster's ``n`` most typical rows: those of its denser half nearest its centre.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree({"x": [0, 1, 2, 10, 11], "id": list("abcde")}, 2).dbscan(1).examples(0, 1)
           x id
        1  1  b
        """
        found = self._inner
        return found.model.table.as_given(examples(found, self._label(label), whole("n", n, 0)))

    def suggest_names(self, columns: Any = None) -> dict[int, str]:
        """Return a dict for ``rename``, from the columns or words that set each cluster apart.

        It leaves out a cluster that has a name already, or that nothing sets apart.

        Parameters
        ----------
        columns : list, optional
            The columns to go by. By default all, used or not, apart from ids.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree({"age": [20, 21, 22, 60, 61]}, min_points=2).dbscan(1).suggest_names()
        {0: 'low age', 1: 'high age'}
        """
        self._inner.model.table.need_coordinates("suggest_names")
        return suggest_names(self._inner, columns)

    def split(self, label: int | str, *, min_cluster_size: int | None = None) -> Clustering:
        """Replace a cluster with its large parts, which share its rows. A group is ungrouped.

        With ``min_cluster_size``, replace it with the branches of that size that it first forks
        into. Its other rows are then shed, unless this clustering has a rule that places them.

        Examples
        --------
        >>> from dctree import DCTree
        >>> tree = DCTree([0, 1, 2, 10, 11, 12, 30], min_points=2)
        >>> tree.select([tree.root]).split(0).labels.tolist()
        [1, 1, 1, 0, 0, 0, 0]
        """
        found, label = self._inner, self._label(label)
        size = optional_whole("min_cluster_size", min_cluster_size)
        if len(found.nodes_of([label])) > 1:
            return self.ungroup(label)
        if size is None:
            return Clustering(self._tree, splits.split(found, label))
        return self._with(splits.split_at(found, label, size))

    def merge(self, *labels: int | str) -> Clustering:
        """Replace clusters with their lowest common ancestor, and all else that it holds.

        The result takes the name of the largest named cluster among ``labels``.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree([0, 1, 4, 5, 20, 21], min_points=2).dbscan(1).merge(0, 1).labels.tolist()
        [0, 0, 0, 0, 1, 1]
        """
        if len(merged := self._labels(labels)) < 2:
            raise ValueError("merge needs at least two clusters, as in merge(0, 1).")
        return self._with(edits.merge(self._inner, merged))

    def group(self, groups: Mapping[str, Any] | Iterable[Any]) -> Clustering:
        """Make one cluster of just some clusters, wherever they lie in the tree.

        Parameters
        ----------
        groups : dict or list
            The clusters of each new name, or one list of clusters for a group with no name.

        Examples
        --------
        >>> from dctree import DCTree
        >>> found = DCTree([0, 1, 4, 5, 20, 21], min_points=2).dbscan(1)
        >>> found.group({"ends": [0, 2]}).names.tolist()
        ['ends', 'ends', 'Cluster 1', 'Cluster 1', 'ends', 'ends']
        """
        made: list[tuple[str | None, list[int]]]
        if isinstance(groups, Mapping):
            made = [(edits.as_name(name), self._labels([it])) for name, it in groups.items()]
        else:
            made = [(None, self._labels([groups]))]
        if not all(labels for _, labels in made):
            raise ValueError("A group needs some clusters, as in group({'coast': [0, 2]}).")
        _once(self._inner, [label for _, labels in made for label in labels], "is in two groups")
        found = self._inner
        return self._with(edits.group(found, [(name, found.nodes_of(it)) for name, it in made]))

    def ungroup(self, *labels: int | str) -> Clustering:
        """Part groups into the clusters that they were made of: those given, or else all.

        Examples
        --------
        >>> from dctree import DCTree
        >>> found = DCTree([0, 1, 4, 5, 20, 21], min_points=2).dbscan(1).rename({2: "far"})
        >>> found.group({"ends": [0, "far"]}).ungroup("ends").names[5]
        'far'
        """
        found = self._inner
        places = {it: found.group_of(it) for it in self._labels(labels or range(self.n_clusters))}
        for label, place in places.items():
            if labels and place is None:
                raise ValueError(f"{found.names[label]} is no group. To part it, use split.")
        return self._with(edits.ungroup(found, (it for it in places.values() if it is not None)))

    def drop(self, *labels: int | str) -> Clustering:
        """Release clusters. Their rows become noise, and every other cluster keeps just its own.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree([0, 1, 2, 10, 11], min_points=2).dbscan(1).drop(0).labels.tolist()
        [-1, -1, -1, 0, 0]
        """
        nodes = self._inner.nodes_of(self._labels(labels))
        return self._with(edits.drop(self._inner, nodes)) if len(nodes) else self

    def keep(self, *labels: int | str) -> Clustering:
        """Release all clusters but these, as ``drop`` does.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree([0, 1, 2, 10, 11], min_points=2).dbscan(1).keep(0).labels.tolist()
        [0, 0, 0, -1, -1]
        """
        return self.drop(*set(range(self.n_clusters)).difference(self._labels(labels)))

    def rename(self, mapping: Mapping[Any, str]) -> Clustering:
        """Name clusters. A key is a label, a present name or a node of the cluster.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree([0, 1, 2, 10, 11], min_points=2).dbscan(1).rename({1: "high"}).names[4]
        'high'
        """
        if not isinstance(mapping, Mapping):
            raise TypeError(f"rename takes a dict such as {{0: 'coast'}}, not {mapping!r}.")
        keys = [key for key in mapping if key is not None]  # which is an optional node, not found
        found = self._inner
        if all(isinstance(key, Node) for key in keys):
            found = replay.as_saved(found, list(map(inner, keys)))
        labels = [_label(found, key) for key in keys]
        _once(found, labels, "would get two names")
        names = {
            int(found.nodes[label]): edits.as_name(mapping[key])
            for label, key in zip(labels, keys, strict=True)
        }
        return self._with(edits.rename(found.selection, names))

    def recolor(self, mapping: Mapping[Any, int]) -> Clustering:
        """Give clusters colours, by their places in the palette. The others are coloured afresh.

        A label beyond the last is passed over, so that saved code runs on fewer clusters.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree([0, 1, 2, 10, 11], min_points=2).dbscan(1).recolor({0: 3}).to_code()
        'tree.dbscan(eps=1.0).recolor({0: 3, 1: 0})'
        """
        if not isinstance(mapping, Mapping):
            raise TypeError(f"recolor takes a dict such as {{'coast': 3}}, not {mapping!r}.")
        keys = (it for it in mapping if not isinstance(it, int) or it < self.n_clusters)
        colours = ((self._label(key), mapping[key]) for key in keys)
        return self._with(edits.recolour(self._inner, colours))

    def fill_noise(self) -> Clustering:
        """Give each noise row the cluster of its nearest clustered row.

        Labels go by size, so their numbers may change; names stay with their clusters.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree([0, 1, 2, 10, 11, -7], min_points=2).dbscan(1).fill_noise().labels.tolist()
        [0, 0, 0, 1, 1, 0]
        """
        selection = self._inner.selection
        is_full = selection.rule.filled and not selection.rule.spares
        return self if is_full else self._with(edits.fill(selection, True))

    @overload
    def predict(self, rows: Any, *, details: Literal[False] = False) -> "pd.Series[int]": ...
    @overload
    def predict(self, rows: Any, *, details: Literal[True]) -> pd.DataFrame: ...
    def predict(self, rows: Any, *, details: bool = False) -> "pd.Series[int] | pd.DataFrame":
        """Label new rows, without changing the tree. A row of the build gets its own label.

        Parameters
        ----------
        rows : DataFrame, array, list of rows or dict
            In the original units. Columns go by name, or else in the order of ``tree.columns``.
            A Dask frame gets a lazy result.
        details : bool
            Return a frame of ``cluster``, ``name``, ``probability`` and ``outlier_score``. The last
            is that of ``tree.outlier_scores`` at this clustering's ``min_cluster_size``.

        Examples
        --------
        >>> from dctree import DCTree
        >>> DCTree([0, 1, 2, 10, 11], min_points=2).dbscan(1).predict([11.5, 6]).tolist()
        [1, -1]
        """
        if cluster.is_lazy(rows):
            return self._lazily(partial(self.predict, details=details), rows)
        new = self._new(rows, "predict")
        return series.details(self._inner, new) if details else series.predicted(self._inner, new)

    def membership(self, rows: Any = None) -> pd.DataFrame:
        """Share each row among the clusters, in a column for each label.

        A row sums to at most 1, and to nearly 0 far from every cluster. Its largest entry is its
        label, where it has one. The shares rank clusters by nearness, and are no probabilities.

        Parameters
        ----------
        rows : optional
            New rows, as for ``predict``. By default those of the table.

        Examples
        --------
        >>> from dctree import DCTree
        >>> found = DCTree([*range(20), *range(25, 45)], min_points=2).dbscan(1)
        >>> found.membership([5, 22, 900]).round(1).to_numpy().tolist()
        [[0.8, 0.0], [0.1, 0.1], [0.0, 0.0]]
        """
        if cluster.is_lazy(rows):
            return self._lazily(self.membership, rows)
        new = None if rows is None else self._new(rows, "membership of new rows")
        return series.membership(self._inner, new)

    def align(self, old: Clustering) -> Clustering:
        """Take over names and colours from an earlier clustering, of the same rows or of others.

        Each goes to the cluster with the most rows that ``old`` would put under it, if those are at
        least a quarter of that cluster. Clusters that lie in one of its groups are grouped again.

        Examples
        --------
        >>> from dctree import DCTree
        >>> old = DCTree([0, 1, 2, 10, 11], min_points=2).dbscan(1).rename({0: "low", 1: "high"})
        >>> DCTree([1, 2, 10, 11, 12], min_points=2).dbscan(1).align(old).names.tolist()
        ['low', 'low', 'high', 'high', 'high']
        """
        return self._with(matching.align(self._inner, _labelling(old)))

    def compare(self, old: Clustering) -> pd.DataFrame:
        """List the clusters that were kept, split, merged, new and lost since ``old``.

        Returns
        -------
        DataFrame
            The ``change``, and the label, name and size of the ``old`` and the ``new`` cluster.
            ``shared`` counts the new one's rows that fall in the old. A split or a merge has a row
            for each part.

        Examples
        --------
        >>> from dctree import DCTree
        >>> old = DCTree([0, 1, 2, 10, 11], min_points=2).dbscan(1)
        >>> DCTree([0, 1, 2, 30, 31], min_points=2).dbscan(1).compare(old)["change"].tolist()
        ['kept', 'lost', 'new']
        """
        return matching.compare(self._inner, _labelling(old))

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
        """Return one Python expression in ``tree`` that rebuilds this, with names and colours.

        A node is written as the values of one dense row, its share of the table and its radius. So
        the code also runs on more rows or fewer, and raises where it finds no such cluster.

        Examples
        --------
        >>> from dctree import DCTree
        >>> tree = DCTree({"x": [0, 1, 2, 10, 11]}, min_points=2)
        >>> print(tree.select({"high": tree.root.children[1]}).to_code())
        tree.select({
            'high': tree.node({'x': 10.0}, share=2 / 5, radius=0.5),
        })
        """
        return plan_code(plan_of(self._inner))

    def to_geojson(self, path: str | os.PathLike[str] | None = None) -> dict[str, Any]:
        """Return each cluster's outline as a GeoJSON feature, and write them to ``path`` if given.

        An outline holds all the cluster's rows, and is cut in two at the date line.

        Examples
        --------
        >>> from dctree import DCTree
        >>> tree = DCTree({"lat": [0, 1, 0], "lon": [179, 179, -179]}, 2, metric="haversine")
        >>> tree.dbscan(300).to_geojson()["features"][0]["geometry"]["type"]
        'MultiPolygon'
        """
        if not self._inner.model.table.metric.is_geographic:
            raise ValueError("to_geojson needs places: build the tree with metric='haversine'.")
        from dctree._view.outlines import geojson

        features = geojson(self._inner)
        if path is not None:
            Path(path).write_text(json.dumps(features), encoding="utf-8")
        return features

    def __repr__(self) -> str:
        return clustering_text(self._inner)

    def __getstate__(self) -> storage.State:
        found = self._inner
        return {"tree": self._tree, **storage.store_selection(found.selection, found.model.ids)}

    def __setstate__(self, state: storage.State) -> None:
        self._tree, model = state["tree"], inner(state["tree"])
        self._inner = label_rows(model, storage.load_selection(state, model.nodes))

    def _with(self, selection: Selection) -> Clustering:
        return Clustering(self._tree, label_rows(self._inner.model, selection))

    def _lazily[T](self, task: Callable[[Any], T], rows: Any) -> T:
        """Map ``task`` over the used columns, so that Dask reads no other."""
        used = (
            rows[[it for it in dict.fromkeys(self._tree.columns) if it in rows.columns]]
            if rows.ndim > 1
            else rows
        )
        return cast(T, cluster.lazily(task, used))

    def _new(self, rows: Any, feature: str) -> NewRows:
        self._inner.model.table.need_coordinates(feature)
        return self._inner.model.table.match(rows)

    def _label(self, key: Any) -> int:
        return _label(self._inner, key)

    def _labels(self, keys: Iterable[Any]) -> list[int]:
        """Return the distinct labels of some clusters, or of lists of them."""
        return sorted({self._label(key) for some in keys for key in listed(some)})


def _once(found: Labelling, labels: list[int], fault: str) -> None:
    if len(set(labels)) < len(labels):
        raise ValueError(f"{found.names[int(np.bincount(labels).argmax())]} {fault}.")


def _labelling(old: object) -> Labelling:
    if not isinstance(old, Clustering):
        raise TypeError(f"old must be a Clustering, not {type(old).__name__}.")
    return inner(old)


def _label(found: Labelling, key: Any) -> int:
    """Return the label of the cluster that a label, a name or a node stands for."""
    label, k = key, found.n_clusters
    if isinstance(key, str):
        label = found.label_named.get(key)
    elif isinstance(key, Node) and inner(key).model is found.model:
        return replay.label_of(found, inner(key))
    if isinstance(label, bool) or not isinstance(label, int | np.integer) or not 0 <= label < k:
        known = f"Labels run from 0 to {k - 1}" if k else "All is noise"
        raise ValueError(f"There is no cluster {key!r}. {known}.")
    return int(label)
