"""The half of the widget that faces the page: its private traits and its messages."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import anywidget
import traitlets

from dctree._widget import inbox, page, snippets
from dctree._widget.answers import answer
from dctree._widget.editor import Editor
from dctree._widget.mirror import SHOWN, Mirror
from dctree._widget.protocol import Message
from dctree._widget.work import Source
from dctree._widget.workbench import BUILDING, Workbench

_POLL_SECONDS = 0.1  # for which a page's question about a job may hold up its other messages


class Link(anywidget.AnyWidget):
    """A workbench, and the pages that show it."""

    _esm = page.SCRIPT
    _css = page.STYLE

    _about = traitlets.Any().tag(sync=True)
    _branches = traitlets.Any().tag(sync=True)
    _selection = traitlets.Any().tag(sync=True)
    _scatter = traitlets.Any().tag(sync=True)
    _tint = traitlets.Any().tag(sync=True)
    _code = traitlets.Any().tag(sync=True)
    _saving = traitlets.Any().tag(sync=True)
    _jobs = traitlets.Any().tag(sync=True)
    _receipts = traitlets.Any().tag(sync=True)
    _seen = traitlets.Any(0).tag(sync=True)  # set by the page, so that marimo reruns cells

    def __init__(self, bench: Workbench) -> None:
        # JupyterLab may deliver the page's messages on a thread of their own, during a cell.
        self._lock = threading.RLock()
        self._bench, self._editor, self._mirror = bench, bench.editor, Mirror(bench)
        self._first_tree = bench.editor.build.tree
        self._variables = snippets.variables(bench.editor.build, self, self._first_tree)
        super().__init__(_receipts={}, **self._mirror.traits(self._variables), **self._public())
        self.on_msg(self._receive)
        inbox.on_cells("post_run_cell", self._follow_variables)
        inbox.TRAFFIC.before_cells(self._await_build)

    def _public(self) -> Message:
        """Return the values of the traits that users can set."""
        raise NotImplementedError

    @contextmanager
    def _editing(self, source: Source = "python") -> Iterator[Editor]:
        with self._lock:
            try:
                yield self._editor
                self._bench.save(source)
            finally:  # after a failure too, which puts a trait that was just set back
                # Every trait is up to date before any observer hears of one.
                with self.hold_sync(), self.hold_trait_notifications():
                    self._publish()

    def _publish(self) -> None:
        for name, value in (self._mirror.traits(self._variables) | self._public()).items():
            setattr(self, name, value)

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
                self.send_state([*SHOWN, "_saving", "_jobs", "_receipts"])

    def _apply(self, edit: Message) -> None:
        with self._editing("hand"):
            self._bench.apply(edit)

    def _look_up(self, kind: str, question: Message) -> Any:
        match kind:
            case "code":
                self._follow_variables()
                return self._code
            case "rescue" if question["page"] in self._receipts:  # the page has been reloaded
                self._take_edits(question)
                return True
            case "rescue":
                return self._bench.work.rescue(question)
            case "html":
                return self._html(question["look"])
            case "progress":
                return self._progress(lands=not question.get("isTyping"))
        return answer(self._bench, kind, question)

    def _progress(self, lands: bool = True) -> list[Message]:
        """Wait a moment for the jobs, finish those that are done, and tell how far the rest are."""
        jobs = list(self._bench.jobs.values())
        if any(job.wait(_POLL_SECONDS / len(jobs)) for job in jobs) and lands:
            with self._editing():
                self._bench.land()
        return [{"title": it.title, "stage": it.stage, "share": it.share} for it in jobs]

    def _await_build(self) -> None:
        """Hold a cell until the tree that a page has asked for is there. Ctrl-C cancels that."""
        try:
            while BUILDING in self._bench.jobs:
                self._progress()
        except KeyboardInterrupt:
            with self._editing():
                self._bench.cancel(BUILDING)

    def _follow_variables(self) -> None:
        with self._lock:
            variables = snippets.variables(self._editor.build.base, self, self._first_tree)
            if variables != self._variables:
                self._variables = variables
                self._code = self._mirror.traits(variables)["_code"]

    def _html(self, look: object) -> str:
        with self._lock:
            self._follow_variables()
            return page.standalone(self._mirror.exported(self._variables), look)
