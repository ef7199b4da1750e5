"""Frees a widget, and so its table, once no output shows it and no name holds it.

ipywidgets keeps every widget until it is closed, but one whose output has gone may still be wanted
as ``tree.widget``. So such widgets are let go for one run of the collector, and the survivors are
taken back.
"""

import gc
import threading
from typing import Any
from weakref import WeakKeyDictionary, ref

from comm.base_comm import BaseComm
from IPython.core.getipython import get_ipython
from ipywidgets import Widget
from ipywidgets.widgets.widget import _instances as registry

_UNTOLD = 10  # the most runs that keep their widgets where the host does not say which cell ran


class Outputs:
    """Which run of which cell showed each widget. Running a cell again clears its outputs."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._runs: WeakKeyDictionary[Widget, set[str]] = WeakKeyDictionary()
        self._latest: dict[str, str] = {}  # by cell id
        self._untold: dict[str, str] = {}  # by the cell's code, the oldest first
        self._survivors = 0

    def note(self, widget: Widget) -> None:
        """Count ``widget`` among the outputs of the cell that is running, if one is."""
        request: Any = getattr(get_ipython(), "parent_header", None)
        with self._lock:
            runs = self._runs.setdefault(widget, set())
            if not request:
                return
            runs.add(run := request["header"]["msg_id"])
            if cell := request["metadata"].get("cellId"):
                self._latest[cell] = run
            else:
                self._untold.pop(code := request["content"].get("code", run), None)
                self._untold = dict([*self._untold.items(), (code, run)][-_UNTOLD:])

    def collect(self) -> None:
        """Free the widgets that nothing shows or holds, but for ipywidgets itself."""
        with self._lock:
            shown = {*self._latest.values(), *self._untold.values()}
            unseen = [ref(it) for it, runs in self._runs.items() if it.comm and not runs & shown]
            # The collector is slow, so widgets that survived it must not call it each time.
            if len(unseen) < max(2 * self._survivors, 1):
                return
            try:
                _let_go(unseen)
                gc.collect()
            finally:
                self._survivors = _take_back(unseen)


def _let_go(widgets: list[ref[Widget]]) -> None:
    for widget in filter(None, (it() for it in widgets)):
        registry.pop(widget.model_id, None)
        if isinstance(widget.comm, BaseComm):  # marimo's own lasts just as long as the output
            widget.comm.on_msg(None)


def _take_back(widgets: list[ref[Widget]]) -> int:
    survivors = list(filter(None, (it() for it in widgets)))
    for widget in survivors:
        link, widget.comm = widget.comm, None
        widget.comm = link  # which registers the widget, and has it listen
    return len(survivors)


OUTPUTS = Outputs()
