"""The edits that pages send: each is carried out once, in order, and before any later cell."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from IPython.core.getipython import get_ipython

Edit = dict[str, Any]

_QUIET_SECONDS = 0.02  # in which a thread that has another message waiting will have taken it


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


class Traffic:
    """JupyterLab may deliver messages on a thread of their own. Then a cell waits for them."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._count = 0

    @contextmanager
    def handling(self) -> Iterator[None]:
        if threading.current_thread() is threading.main_thread() or not (shell := get_ipython()):
            yield
            return
        with self._lock:
            if not self._count:
                shell.events.register("pre_run_cell", self._wait)
            self._count += 1
            yield

    def _wait(self, _: object) -> None:
        seen = None
        while True:
            with self._lock:
                if seen == (seen := self._count):
                    return
            time.sleep(_QUIET_SECONDS)


TRAFFIC = Traffic()
