"""Long work in a thread of its own, which a page can watch and cancel."""

import threading
from collections.abc import Callable
from concurrent import futures
from itertools import count

from dctree._checks import WARNINGS
from dctree._runtime.workers import WATCHER

Landing = Callable[[], None]

_numbers = count(1)


class Job:
    """The work returns its last step, which is left to a thread that may touch the widget."""

    def __init__(self, title: str, work: Callable[[], Landing]) -> None:
        self.title, self.number = title, next(_numbers)
        self.stage, self.share = "", 0.0
        self.warnings: list[str] = []
        self._future = futures.Future[Landing]()
        self._is_cancelled = False
        threading.Thread(target=self._run, args=[work], name="dctree job", daemon=True).start()

    def wait(self, seconds: float) -> bool:
        """Tell whether the work ends within some time."""
        return bool(futures.wait([self._future], seconds).done)

    def land(self) -> None:
        """Take the last step, or raise what the work has raised."""
        self._future.result()()

    def cancel(self) -> None:
        """End the work at its next word of progress, as Ctrl-C would."""
        self._is_cancelled = True

    def _run(self, work: Callable[[], Landing]) -> None:
        WATCHER.set(self._hear)
        WARNINGS.set(self.warnings)
        try:
            self._future.set_result(work())
        except Exception as error:
            self._future.set_exception(error)

    def _hear(self, stage: str, share: float) -> None:
        if self._is_cancelled:
            raise futures.CancelledError
        self.stage, self.share = stage, share
