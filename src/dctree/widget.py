"""The Jupyter widget: ties an editor to traits, and answers the page."""

import os
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from dctree._checks import whole
from dctree._public import inner
from dctree._tree import Tree
from dctree._view.scatter import Scatter
from dctree._widget import details, page, protocol
from dctree._widget.editor import Editor
from dctree._widget.keeper import Keeper
from dctree._widget.lifetime import OUTPUTS
from dctree._widget.picture import picture
from dctree._widget.protocol import Message
from dctree._widget.scene import Scene
from dctree.clustering import Clustering


class DCTreeWidget(anywidget.AnyWidget):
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
    labels : Series
        The labels of the present clustering. Read-only.
    clustering : Clustering
        The present clustering.
    selected : list of int
        The ids of the selected nodes.
    eps : float or None
        The eps of the cut, or ``None`` while there is none.
    min_cluster_size : int
        The fewest rows that make a branch. A cut or an automatic method follows it.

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

    _esm = page.SCRIPT
    _css = page.STYLE

    labels = traitlets.Any(read_only=True)
    clustering = traitlets.Any()
    selected = traitlets.Any().tag(sync=True)
    eps = traitlets.Any().tag(sync=True)
    min_cluster_size = traitlets.Any().tag(sync=True)

    _about = traitlets.Any().tag(sync=True)
    _branches = traitlets.Any().tag(sync=True)
    _selection = traitlets.Any().tag(sync=True)
    _scatter = traitlets.Any().tag(sync=True)
    _receipts = traitlets.Any().tag(sync=True)
    _edits = traitlets.Any().tag(sync=True, echo_update=False)

    def __init__(self, tree: Tree[Any], clustering: Clustering | None = None) -> None:
        if not isinstance(tree, Tree):
            kind = type(tree).__name__
            raise TypeError(f"The widget shows a tree, as from df.dc.tree(), not {kind}.")
        # JupyterLab may deliver the page's messages on a thread of their own, during a cell.
        self._lock = threading.RLock()
        self._tree = tree
        found = None if clustering is None else inner(self._own(clustering))
        self._editor = editor = Editor(inner(tree), found)
        self._present = clustering or Clustering(tree, editor.found)
        self._scene, self._points = Scene(editor), Scatter(editor.model, editor.found.nodes)
        self._keeper = Keeper()
        super().__init__(
            _about=protocol.about(editor, self._points),
            _branches=protocol.branches(editor, self._scene),
            _selection=protocol.selection(editor, self._scene, self._points),
            _scatter=protocol.points(self._points),
            _receipts={},
            **self._public(),
        )
        self.set_trait("labels", self._present.labels)
        self._keeper.keep(self._selection["code"])
        self.on_msg(self._answer)
        OUTPUTS.note(self)
        OUTPUTS.collect()

    def undo(self) -> None:
        """Go back one edit, made on the page or in Python."""
        with self._editing() as editor:
            editor.undo()

    def redo(self) -> None:
        """Repeat the edit that was last undone."""
        with self._editing() as editor:
            editor.redo()

    def scatter(self, x: Hashable, y: Hashable) -> None:
        """Choose the axes of the scatter: numeric columns, or ``"PC 1"`` and ``"PC 2"``."""
        self._plot(self._points.number(x), self._points.number(y))

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Write a page in which to zoom, hover and collapse, with no kernel and no network.

        It holds the tree, the clustering and the two plotted coordinates, and edits nothing.
        """
        Path(path).write_text(self._html(), encoding="utf-8")

    def close(self) -> None:
        """Remove the views and let the memory go. ``tree.widget`` then makes a new widget."""
        if self.comm is not None:
            if vars(self._tree).get("widget") is self:
                del self._tree.widget
            self.layout.close()  # a widget of its own, which ipywidgets would keep for ever
        super().close()

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[Message, Message]:
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        self._keeper.show()
        OUTPUTS.note(self)
        with self._lock:
            still = picture(self._editor.found, self._points)
        return data | {"text/plain": repr(self._tree), "image/svg+xml": still}, metadata

    # ----- From Python

    def _own(self, clustering: object) -> Clustering:
        """Return ``clustering`` if it is one of this tree."""
        if not isinstance(clustering, Clustering):
            raise TypeError(f"clustering must be a Clustering, not {type(clustering).__name__}.")
        if clustering.tree is not self._tree:
            raise ValueError("The clustering belongs to another tree. Run its to_code() on this.")
        return clustering

    @traitlets.validate("clustering", "selected", "eps", "min_cluster_size")
    def _check(self, proposal: Any) -> Any:
        name, value, editor = proposal.trait.name, proposal.value, self._editor
        try:
            if name == "clustering":
                return self._own(value)
            if name == "min_cluster_size":
                return whole(name, value, editor.kind.least_size)
            if name == "eps":
                return None if value is None else editor.kind.check_eps(value)
            if isinstance(value, list) and value == editor.selected:
                return editor.selected
            return editor.model.ids(inner(self._tree.select(value)).nodes).tolist()
        except (ValueError, TypeError, IndexError) as error:
            raise traitlets.TraitError(str(error)) from error

    @traitlets.observe("clustering", "selected", "eps", "min_cluster_size")
    def _take_traits(self, _: Any) -> None:
        with self._lock:
            known = self._public()
            changed = {name for name, value in known.items() if getattr(self, name) != value}
            if not changed:  # the notice of a change that the editor made itself
                return
            with self._editing() as editor:
                if "clustering" in changed:
                    editor.adopt(inner(self.clustering))
                    self._present = self.clustering
                if "min_cluster_size" in changed:
                    editor.resize(self.min_cluster_size)
                if "eps" in changed:
                    editor.cut(self.eps)
                if "selected" in changed:
                    editor.replace(self.selected)

    # ----- From the page

    @traitlets.observe("_edits")
    def _take_edits(self, change: Any) -> None:
        """Apply the edits that are new. A page repeats each one until it has a receipt."""
        sender, edits, failure = change.new["page"], change.new["edits"], ""
        with self._lock, self.hold_sync():
            done = self._receipts.get(sender, {"number": 0})["number"]
            for edit in edits:
                if edit["number"] > done:
                    done = edit["number"]
                    try:
                        with self._editing() as editor:
                            editor.apply(edit)
                    except Exception as error:
                        failure = _describe(error)
            self._receipts = self._receipts | {sender: {"number": done, "error": failure}}

    def _answer(self, _: object, message: Message, buffers: object) -> None:
        reply = {"page": message["page"], "number": message["number"]}
        try:
            reply["answer"] = self._look_up(message["kind"], message["question"])
        except Exception as error:
            reply["error"] = _describe(error)
        self.send(reply)

    def _look_up(self, kind: str, question: Message) -> Any:
        found = self._editor.found
        match kind:
            case "hello":
                return {"saving": self._keeper.reaches(question["page"])}
            case "row":
                return details.row(found, self._points, question["slot"])
            case "find":
                slot = details.find(found.model, question["text"])
                return details.row(found, self._points, slot)
            case "explain":
                return details.contrasts(found, question["node"], question["against"])
            case "scatter":
                return self._plot(question["x"], question["y"])
            case "html":
                return self._html()
        raise ValueError(f"There is no such question as {kind!r}.")

    # ----- To both

    @contextmanager
    def _editing(self) -> Iterator[Editor]:
        with self._lock:
            try:
                yield self._editor
            finally:  # after a failure too, which puts a trait that was just set back
                self._publish()

    def _publish(self) -> None:
        """Bring every trait up to date before any observer hears of one."""
        editor = self._editor
        if inner(self._present) is not editor.found:
            self._present = Clustering(self._tree, editor.found)
        with self.hold_sync(), self.hold_trait_notifications():
            if editor.min_size != self._scene.min_size:
                self._scene = Scene(editor)
                self._branches = protocol.branches(editor, self._scene)
            self._selection = protocol.selection(editor, self._scene, self._points)
            self._keeper.keep(self._selection["code"])
            for name, value in self._public().items():
                setattr(self, name, value)
            labels = self._present.labels
            if not labels.equals(self.labels):
                self.set_trait("labels", labels)

    def _public(self) -> Message:
        editor = self._editor
        return {
            "clustering": self._present,
            "selected": editor.selected,
            "eps": editor.cut_height if editor.kind.has_eps else None,
            "min_cluster_size": editor.min_size,
        }

    def _plot(self, x: int, y: int) -> None:
        with self._lock:
            self._points.choose(x, y)
            self._scatter = protocol.points(self._points)

    def _html(self) -> str:
        with self._lock:
            names = "_about", "_branches", "_selection", "_scatter"
            traits = {name: getattr(self, name) for name in names}
            plotted = self._points.x.number, self._points.y.number  # it can show no other column
            titles = [it * (at in plotted) for at, it in enumerate(self._points.titles)]
            return page.standalone(traits | {"_about": self._about | {"coordinates": titles}})


def _describe(error: Exception) -> str:
    """Our own refusals are sentences. Any other failure needs its type to be understood."""
    return str(error) if type(error) is ValueError else f"{type(error).__name__}: {error}"
