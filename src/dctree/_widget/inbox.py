"""The edits that pages send: each is carried out once, in order, and before any later cell."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from typing import Any
from weakref import WeakMethod

from IPython.core.getipython import get_ipython

Edit = dict[str, Any]

_QUIET_TURNS = 100  # an event loop takes a waiting message within a handful
_PATIENCE_SECONDS = 2  # a thread that takes no message for so long is at other work


def receipt(old: Edit | None, edits: list[Edit], apply: Callable[[Edit], None]) -> Edit:
    """Apply the edits that are new, and return the page's next receipt.

    A page repeats each edit until it has a receipt, and so a failure is reported until then too.
    """
    done, errors = (old["number"], old["errors"]) if old else (0, [])
    errors = [it for it in errors if it["number"] >= edits[0]["number"]]
    for edit in edits:
        if edit["number"] > done:
            done = edit["number"]
            try:
                apply(edit)
            except Exception as error:
                errors.append({"number": done, "text": describe(error)})
    return {"number": done, "errors": errors}


def describe(error: Exception) -> str:
    """Our own refusals are sentences. Any other failure needs its type to be understood."""
    return str(error) if type(error) is ValueError else f"{type(error).__name__}: {error}"


def on_cells(event: str, method: Callable[[], None]) -> None:
    """Call a method at an event of IPython's, for as long as its object lives."""
    shell, weak = get_ipython(), WeakMethod(method)

    def call(_: object) -> None:
        if (alive := weak()) is not None:
            alive()
        elif shell is not None:
            shell.events.unregister(event, call)

    if shell is not None:
        shell.events.register(event, call)


class Traffic:
    """JupyterLab may address messages to a subshell, which is a thread. A cell waits for those."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._count = 0
        self._threads: set[str] = set()  # by name

    def before_cells(self, method: Callable[[], None]) -> None:
        """Call a method before each cell, once the edits that were sent earlier are made."""
        if (shell := get_ipython()) and self._wait not in shell.events.callbacks["pre_run_cell"]:
            shell.events.register("pre_run_cell", self._wait)
        on_cells("pre_run_cell", method)

    @contextmanager
    def handling(self) -> Iterator[None]:
        # The address counts, as ipykernel may deliver a page's first message on the main thread.
        shell: Any = get_ipython()
        request = getattr(shell, "parent_header", None)
        if not (subshell := request and request["header"].get("subshell_id")):
            yield
            return
        with self._lock:
            self._count += 1
            self._threads.add(f"subshell-{subshell}")
            yield

    def _wait(self, _: object) -> None:
        others: set[Any] = {*threading.enumerate()} - {threading.current_thread()}
        for loop in (it.io_loop.asyncio_loop for it in others if it.name in self._threads):
            idle, seen = asyncio.run_coroutine_threadsafe(self._idle(), loop), None
            while seen != (seen := self._handled()) and not idle.done():
                futures.wait([idle], _PATIENCE_SECONDS)

    def _handled(self) -> int:
        with self._lock:
            return self._count

    async def _idle(self) -> None:
        """Return once the queue is empty. Turns of its loop tell that under any load."""
        seen = None
        while seen != (seen := self._count):
            for _ in range(_QUIET_TURNS):
                await asyncio.sleep(0)


TRAFFIC = Traffic()
