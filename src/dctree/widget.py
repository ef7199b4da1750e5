"""The Jupyter widget, as Python sees it."""

import os
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import pandas as pd
import traitlets

from dctree._checks import whole
from dctree._public import inner
from dctree._tree import Tree
from dctree._widget.builds import Build, build_of, is_rebuilt
from dctree._widget.carry import carried
from dctree._widget.history import opening
from dctree._widget.kept import KeptFile
from dctree._widget.lifetime import OUTPUTS
from dctree._widget.link import Link
from dctree._widget.picture import picture
from dctree._widget.protocol import Message
from dctree._widget.steps import loaded
from dctree._widget.workbench import BUILDING, MAPPING, Workbench
from dctree.clustering import Clustering

_SETTABLE = "tree", "clustering", "selected", "eps", "min_cluster_size"
_FOREIGN = "The clustering belongs to another tree. Run its to_code() on this."


class DCTreeWidget(Link):
    """An interactive view of a tree, in which to pick, refine and name clusters.

    ``tree.widget`` is one of these. All the attributes are traits, so ``observe`` works on them.
    Setting one to something invalid raises ``TraitError`` and changes nothing.

    Parameters
    ----------
    tree : DCTree or LevelSetTree
    clustering : Clustering, optional
        The clustering to open with; by default the tree's own.

    Attributes
    ----------
    tree : DCTree or LevelSetTree
        The tree that is shown. One that is assigned takes over the names, and can be undone.
    labels : Series
        The labels of the present clustering. Read-only.
    clustering : Clustering
        The present clustering.
    selected : list of int
        The ids of the selected nodes.
    eps : float or None
        The eps of the cut, or ``None`` while there is none.
    min_cluster_size : int
        The fewest rows that make a branch. A cut follows it, as do the methods that take no k.

    Examples
    --------
    >>> from dctree import DCTree
    >>> widget = DCTree([0, 1, 2, 10, 11, 12, 40], min_points=2).widget
    >>> widget.eps = 9
    >>> widget.labels.tolist()
    [0, 0, 0, 0, 0, 0, -1]
    >>> widget.undo()
    >>> widget.labels.tolist()
    [0, 0, 0, 1, 1, 1, -1]
    """

    labels = traitlets.Any(read_only=True)
    tree = traitlets.Any()
    clustering = traitlets.Any()
    selected = traitlets.Any().tag(sync=True)
    eps = traitlets.Any().tag(sync=True)
    min_cluster_size = traitlets.Any().tag(sync=True)

    def __init__(self, tree: Tree[Any], clustering: Clustering | None = None) -> None:
        if clustering is not None and _as_clustering(clustering).tree is not _as_tree(tree):
            raise ValueError(_FOREIGN)
        found = None if clustering is None else inner(clustering)
        bench = Workbench(opening(Build(_as_tree(tree)), found))
        self._present = clustering or Clustering(tree, bench.editor.found)
        self._labelled = bench.editor.found
        self._was_given = clustering is not None
        super().__init__(bench)
        self.set_trait("labels", self._labels())
        OUTPUTS.note(self)
        OUTPUTS.collect()

    @property
    def base_tree(self) -> Tree[Any]:
        """The tree that your code gave, from which rebuilds and the copied code start."""
        return self._editor.build.base.tree

    def keep(self, path: str | os.PathLike[str]) -> None:
        """Tie the widget to a JSON file: load the file if it exists, and save each edit to it.

        On changed data the file replays as ``to_code`` does. One that is damaged or does not fit
        raises ``ValueError`` and stays as it is.
        """
        with self._editing() as editor:
            self._bench.work.keep(KeptFile(path), self._was_given or editor.step.number > 0)

    def restore(self) -> None:
        """Take up the earlier hand edits of this tree that the page offers, from the journal."""
        with self._editing("store") as editor:
            if not (entries := self._bench.work.earlier()):
                raise ValueError(
                    "The journal has no earlier work on this table with these options."
                )
            editor.take(loaded(editor.build, entries[0].step))

    def undo(self) -> None:
        """Go back one edit, made on the page or in Python."""
        with self._editing() as editor:
            editor.undo()

    def redo(self) -> None:
        """Repeat the edit that was last undone."""
        with self._editing() as editor:
            editor.redo()

    def back(self) -> None:
        """End a closer look: go back to the tree and the clustering that it was taken from."""
        with self._editing() as editor:
            editor.back()

    def lasso(self, corners: Any) -> None:
        """Make one cluster of the branches that lie mostly inside a polygon on the scatter.

        ``corners`` are pairs (x, y) in the units of its present axes.
        """
        with self._editing() as editor:
            editor.lasso(self._bench.scatter.x.number, self._bench.scatter.y.number, corners)
            editor.made = None  # so that no page asks for its name

    def scatter(self, x: Hashable = None, y: Hashable = None, *, color: Hashable = None) -> None:
        """Choose the axes and the colours of the scatter. What is not named stays.

        Parameters
        ----------
        x, y : column name, optional
            Numeric columns, ``"PC 1"`` and ``"PC 2"``, or ``"Map 1"`` and ``"Map 2"``.
        color : column name, optional
            Any column, ``"outlier score"``, ``"membership"`` or ``"cluster"``.
        """
        with self._editing() as editor:
            bench, points = self._bench, self._bench.scatter
            tint = bench.tint if color is None else editor.build.tints.number(color)
            axes = zip((x, y), (points.x, points.y), strict=True)
            points.choose(*(old.number if it is None else points.number(it) for it, old in axes))
            bench.tint = tint
            bench.cancel(MAPPING)

    def tidy(self) -> None:
        """Fold the tree in every view, so that it shows the clusters and little else."""
        self.send({"command": "tidy"})

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Write a page in which to zoom, hover and collapse, with no kernel and no network.

        It holds the tree, the clustering and what the scatter shows, and edits nothing.
        """
        Path(path).write_text(self._html(None), encoding="utf-8")

    def close(self) -> None:
        """Remove the views and let the memory go. ``tree.widget`` then makes a new widget."""
        if self.comm is not None:
            if vars(self._first_tree).get("widget") is self:
                del self._first_tree.widget
            self._bench.cancel(BUILDING, MAPPING)
            self.layout.close()  # a widget of its own, which ipywidgets would keep for ever
        super().close()

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[Message, Message]:
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        OUTPUTS.note(self)
        with self._lock:
            still = picture(self._editor.found, self._bench.scatter)
        return data | {"text/plain": repr(self.tree), "image/svg+xml": still}, metadata

    @traitlets.validate(*_SETTABLE)
    def _check(self, proposal: Any) -> Any:
        name, value, editor = proposal.trait.name, proposal.value, self._editor
        try:
            if name == "tree":
                return _as_tree(value)
            if name == "clustering":
                tree = _as_clustering(value).tree
                if tree is not editor.build.tree and not is_rebuilt(inner(tree), editor.model):
                    raise ValueError(_FOREIGN)
                return value
            if name == "min_cluster_size":
                return whole(name, value, editor.kind.least_size)
            if name == "eps":
                return None if value is None else editor.kind.check_eps(value)
            if isinstance(value, list) and value == editor.selected:
                return editor.selected
            return editor.model.ids(inner(editor.build.tree.select(value)).nodes).tolist()
        except (ValueError, TypeError, IndexError) as error:
            raise traitlets.TraitError(str(error)) from error

    @traitlets.observe(*_SETTABLE)
    def _take_traits(self, _: Any) -> None:
        with self._lock:
            known = self._public()
            changed = {name for name, value in known.items() if getattr(self, name) != value}
            if not changed:  # the notice of a change that the editor made itself
                return
            with self._editing() as editor:
                state = editor.step, editor.found
                if "clustering" in changed:
                    build = build_of(self.clustering.tree, *state)
                    editor.adopt(inner(self.clustering), build)
                    self._present = self.clustering
                elif "tree" in changed:
                    editor.take(*carried(*state, build_of(self.tree, *state)))
                if "min_cluster_size" in changed:
                    editor.resize(self.min_cluster_size)
                if "eps" in changed:
                    editor.cut(self.eps)
                if "selected" in changed:
                    editor.replace(self.selected)

    def _publish(self) -> None:
        editor = self._editor
        if inner(self._present) is not editor.found:
            self._present = Clustering(editor.build.tree, editor.found)
        super()._publish()
        labels, before, self._labelled = self._labels(), self._labelled, editor.found
        is_comparable = all(isinstance(it, pd.Series) for it in (labels, self.labels))
        if not (labels.equals(self.labels) if is_comparable else before is editor.found):
            self.set_trait("labels", labels)

    def _labels(self) -> Any:
        """Return the labels: lazy ones for a Dask frame, and none if a pickle left it behind."""
        return self._present.labels if self._editor.model.table.source.knows_rows else None

    def _public(self) -> Message:
        editor = self._editor
        return {
            "tree": editor.build.tree,
            "clustering": self._present,
            "selected": editor.selected,
            "eps": editor.cut_height if editor.kind.has_eps else None,
            "min_cluster_size": editor.min_size,
        }


def _as_tree(tree: object) -> Tree[Any]:
    if not isinstance(tree, Tree):
        kind = type(tree).__name__
        raise TypeError(f"The widget shows a tree, as from df.dc.tree(), not {kind}.")
    return tree


def _as_clustering(clustering: object) -> Clustering:
    if not isinstance(clustering, Clustering):
        raise TypeError(f"clustering must be a Clustering, not {type(clustering).__name__}.")
    return clustering
