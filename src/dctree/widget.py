"""The Jupyter widget: ties an editor to traits, and answers the page."""

import os
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from dctree._checks import whole
from dctree._public import inner
from dctree._tree import Tree, follow
from dctree._view.scatter import Scatter
from dctree._widget import details, finder, inbox, page, protocol, snippets
from dctree._widget.editor import Editor
from dctree._widget.kept import KeptFile
from dctree._widget.lifetime import OUTPUTS
from dctree._widget.picture import picture
from dctree._widget.protocol import Message
from dctree._widget.scene import Scene
from dctree._widget.work import Source, Work
from dctree.clustering import Clustering

_SHOWN = "_about", "_branches", "_selection", "_scatter", "_code"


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
    _code = traitlets.Any().tag(sync=True)
    _saving = traitlets.Any().tag(sync=True)
    _receipts = traitlets.Any().tag(sync=True)
    _seen = traitlets.Any(0).tag(sync=True)  # set by the page, so that marimo reruns cells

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
        self._work, self._was_given = Work(editor), clustering is not None
        self._variables = snippets.variables(tree, self)
        super().__init__(
            _about=protocol.about(editor, self._points),
            _branches=protocol.branches(editor, self._scene),
            _selection=protocol.selection(editor, self._scene, self._points),
            _scatter=protocol.points(self._points),
            _code=protocol.code(editor, self._variables),
            _saving=protocol.saving(editor, self._work),
            _receipts={},
            **self._public(),
        )
        self.set_trait("labels", self._present.labels)
        self.on_msg(self._receive)
        snippets.after_each_cell(self._follow_variables)
        OUTPUTS.note(self)
        OUTPUTS.collect()

    @property
    def tree(self) -> Tree[Any]:
        """The tree that is shown."""
        return self._tree

    def keep(self, path: str | os.PathLike[str]) -> None:
        """Tie the widget to a JSON file: load the file if it exists, and save each edit to it.

        On changed data the file replays as ``to_code`` does. One that is damaged or does not fit
        raises ``ValueError`` and stays as it is.
        """
        with self._editing() as editor:
            file = KeptFile(path, editor.model, partial(follow, self._tree))
            self._work.keep(file, self._was_given or editor.step.number > 0)

    def restore(self) -> None:
        """Take up the earlier hand edits of this tree that the page offers, from the journal."""
        with self._editing("store") as editor:
            if not (entries := self._work.earlier()):
                raise ValueError(
                    "The journal has no earlier work on this table with these options."
                )
            editor.restore(entries[0].step)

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
        Path(path).write_text(self._html(None), encoding="utf-8")

    def close(self) -> None:
        """Remove the views and let the memory go. ``tree.widget`` then makes a new widget."""
        if self.comm is not None:
            if vars(self._tree).get("widget") is self:
                del self._tree.widget
            self.layout.close()  # a widget of its own, which ipywidgets would keep for ever
        super().close()

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[Message, Message]:
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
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

    def _receive(self, _: object, message: Message, buffers: object) -> None:
        with inbox.TRAFFIC.handling():
            (self._take_edits if "edits" in message else self._answer)(message)

    def _answer(self, message: Message) -> None:
        reply = {"page": message["page"], "number": message["number"]}
        try:
            reply["answer"] = self._look_up(message["kind"], message["question"])
        except Exception as error:
            reply["error"] = inbox.describe(error)
        self.send(reply)

    def _take_edits(self, message: Message) -> None:
        with self._lock, self.hold_sync():
            old = self._receipts.get(sender := message["page"])
            new = inbox.receipt(old, message["edits"], self._apply)
            self._receipts = self._receipts | {sender: new}
            if new == old:  # the page has missed the answer
                self.send_state([*_SHOWN, "_saving", "_receipts"])

    def _apply(self, edit: Message) -> None:
        if edit["kind"] == "plot":
            axes = {"x": self._points.x.number, "y": self._points.y.number}
            return self._plot(**axes | {edit["side"]: edit["index"]})
        with self._editing("store" if edit["kind"] == "restore" else "hand") as editor:
            if edit["kind"] == "settle":
                return self._work.settle(bool(edit["overwrite"]))
            return editor.apply(edit)

    def _look_up(self, kind: str, question: Message) -> Any:
        found = self._editor.found
        match kind:
            case "code":
                self._follow_variables()
                return self._code
            case "earlier":
                return protocol.earlier(self._work)
            case "rescue" if question["page"] in self._receipts:  # the page has been reloaded
                self._take_edits(question)
                return True
            case "rescue":
                return self._work.rescue(question)
            case "row":
                return details.row(found, self._points, question["slot"])
            case "find":
                slots = finder.find(found.model, question["text"])
                at = question["at"] % len(slots)
                row = details.row(found, self._points, int(slots[at]))
                return row | {"match": [at + 1, len(slots)]}
            case "explain":
                size = self._scene.drawn_size
                return details.contrasts(found, question["node"], question["against"], size)
            case "html":
                return self._html(question["look"])
            case "ping":
                return None
        raise ValueError(f"There is no such question as {kind!r}.")

    # ----- To both

    @contextmanager
    def _editing(self, source: Source = "python") -> Iterator[Editor]:
        with self._lock:
            try:
                yield self._editor
                self._work.save(source)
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
            self._code = protocol.code(editor, self._variables)
            self._saving = protocol.saving(editor, self._work)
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

    def _follow_variables(self) -> None:
        with self._lock:
            if (variables := snippets.variables(self._tree, self)) != self._variables:
                self._variables, self._code = variables, protocol.code(self._editor, variables)

    def _plot(self, x: int, y: int) -> None:
        with self._lock:
            self._points.choose(x, y)
            self._scatter = protocol.points(self._points)

    def _html(self, look: object) -> str:
        with self._lock:
            self._follow_variables()
            traits = {name: getattr(self, name) for name in _SHOWN}
            plotted = self._points.x.number, self._points.y.number  # it can show no other column
            titles = [it * (at in plotted) for at, it in enumerate(self._points.titles)]
            traits["_about"] = self._about | {"coordinates": titles}
            traits["_selection"] = self._selection | {"remark": ""}  # which has discarded names
            return page.standalone(traits, look)
