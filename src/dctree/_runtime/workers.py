"""Runs serial kernels on chunks in threads, with a progress bar and a prompt Ctrl-C."""

import operator
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from typing import Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from dctree._arrays import Indices, N
from dctree._checks import whole

T = TypeVar("T")
R = TypeVar("R")

QUIET_SECONDS = 2.0
_SHARE = 2**13

_thread = threading.local()  # a pool's thread notes the job that it works for


def thread_count(n_jobs: int | None) -> int:
    """Return the number of threads that ``n_jobs`` asks for; ``None`` and -1 mean every core."""
    if n_jobs is not None and n_jobs != -1:
        return whole("n_jobs", n_jobs)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """The threads and the progress bar of one job. No thread outlives the ``with`` block."""

    def __init__(self, n_jobs: int | None = None, progress: bool | None = None) -> None:
        self.threads = thread_count(n_jobs)
        self.stage = ""
        self._pool = ThreadPoolExecutor(self.threads)
        quiet = {None: QUIET_SECONDS, True: 0.0, False: float("inf")}[progress]
        self._show_at = time.monotonic() + quiet
        self._bar: Any = None
        self._ended = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._ended = True
        self._pool.shutdown()
        if self._bar is not None:
            self._bar.close()

    def suit(self, size: int) -> None:
        """Use no more threads than work on ``size`` numbers would repay."""
        self.threads = min(self.threads, size // _SHARE + 1)

    def each(self, task: Callable[[T], object], items: Sequence[T]) -> None:
        """Call ``task`` on every item. The calling thread works too, and so hears Ctrl-C."""
        pending = iter(items)

        def drain() -> None:
            _thread.job = self
            for item in pending:
                task(item)

        others = [self._pool.submit(drain) for _ in range(min(self.threads, len(items)) - 1)]
        try:
            for item in pending:
                task(item)
                self.report(len(items) - operator.length_hint(pending), len(items))
        finally:
            deque(pending, maxlen=0)
        for other in others:
            other.result()

    def map(self, task: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Return the results of ``task`` on every item."""
        results: dict[int, R] = {}
        self.each(lambda at: results.update({at: task(items[at])}), range(len(items)))
        return [results[at] for at in range(len(items))]

    def both(self, first: Callable[[], T], second: Callable[[], R]) -> tuple[T, R]:
        """Return the results of two calls."""
        a, b = self.map(operator.call, [first, second])
        return cast(T, a), cast(R, b)

    def start(self, task: Callable[[], R]) -> Callable[[], R]:
        """Begin ``task`` beside other work, and return a function that waits for its result."""
        return self._pool.submit(task).result if self.threads > 1 else task

    def chunks(self, task: Callable[[slice], object], total: int, size: int) -> None:
        """Call ``task`` on consecutive slices of ``range(total)``, whatever the thread count."""
        size = max(size, 1)
        self.each(task, [slice(at, min(at + size, total)) for at in range(0, total, size)])

    def spread(self, task: Callable[[slice], object], total: int, least: int, most: int) -> None:
        """Call ``task`` on about eight slices, of a multiple of ``least`` up to ``most`` items."""
        self.chunks(task, total, min(-(-total // (8 * least)) * least, most))

    def take(self, values: NDArray[N], places: Indices) -> NDArray[N]:
        """Return ``values[places]``, for places that are in range."""
        taken = np.empty((len(places), *values.shape[1:]), values.dtype)
        self.spread(
            lambda at: values.take(places[at], 0, taken[at], "clip"), len(places), 2**15, 2**16
        )
        return taken

    def check(self) -> None:
        """Within a long task, give up if the job has ended in an error or a Ctrl-C."""
        if self._ended:
            raise CancelledError

    def report(self, done: int, total: int) -> None:
        """Show how far the current stage is."""
        title = f"dctree {self.stage}".strip()
        if self._bar is None:
            if time.monotonic() < self._show_at:
                return
            from tqdm.auto import tqdm

            layout = "{l_bar}{bar}|"
            self._bar = tqdm(None, title, total, False, bar_format=layout, miniters=0, initial=done)
        self._bar.set_description_str(title, refresh=False)
        self._bar.total = total
        self._bar.update(done - self._bar.n)


SERIAL = Workers(1, progress=False)


def aside(task: Callable[..., R], *args: Any) -> R:
    """Return the result of a task that must not be interrupted. Ctrl-C ends only the wait."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(task, *args)
    pool.shutdown(wait=False)
    while not wait([future], 0.05).done:
        getattr(_thread, "job", SERIAL).check()
    pool.shutdown()
    return future.result()
