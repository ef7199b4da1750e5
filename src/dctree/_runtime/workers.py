"""Runs serial kernels on chunks in threads, with a progress bar and a prompt Ctrl-C."""

import numbers
import operator
import os
import sys
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from dctree._arrays import Indices

QUIET_SECONDS = 2.0
_NUMBERS_PER_THREAD = 2**13  # with fewer, starting a thread costs more than it saves
_QUICK_PASS = 2**16
_QUOTA_FILES = "/sys/fs/cgroup/cpu.max", "/sys/fs/cgroup/cpu/cpu.cfs_quota_us"  # cgroups 2 and 1

# Where set, it hears each stage and the share that is done in place of a bar, and may raise.
WATCHER = ContextVar[Callable[[str, float], None] | None]("watcher", default=None)

_thread = threading.local()  # a pool's thread notes the job that it works for


def thread_count(n_jobs: int | None, heeds_openmp: bool = True) -> int:
    """Return the number of threads that ``n_jobs`` asks for, counting CPUs as joblib does.

    -1 means every usable CPU, and -2 all but one. ``None`` means -1, unless the caller is within
    a ``joblib.parallel_config`` that sets ``n_jobs``.
    """
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    usable, in_worker, configured = _ask_joblib()
    n_jobs = n_jobs or configured or -1
    if n_jobs > 0:
        return n_jobs
    limit = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    limited = heeds_openmp and limit.isdecimal() and int(limit) > 0
    # joblib gives a worker process its share of the CPUs in that variable. Its other workers are
    # told no share, so they take one CPU each.
    has_share = limited and threading.current_thread() is threading.main_thread()
    if in_worker and not has_share:
        return 1
    return max((min(usable, int(limit)) if limited else usable) + 1 + n_jobs, 1)


def _ask_joblib() -> tuple[int, bool, int | None]:
    """Return the usable CPUs, whether this is a worker of joblib's, and its configured ``n_jobs``.

    Importing joblib adds a twelfth to a short script. That is spared where it is not in use and
    there is no quota, for then it would only count the affinity mask.
    """
    in_use = "joblib" in sys.modules or "LOKY_MAX_CPU_COUNT" in os.environ
    if hasattr(os, "sched_getaffinity") and not in_use and not any(map(_is_quota, _QUOTA_FILES)):
        return len(os.sched_getaffinity(0)), False, None
    import joblib

    backend, configured = joblib.parallel.get_active_backend()
    return joblib.cpu_count(), bool(backend.nesting_level), configured


def _is_quota(file: str) -> bool:
    try:
        return not Path(file).read_text().startswith(("max", "-1"))
    except OSError:
        return False


class Workers:
    """The threads and the progress bar of one job. No thread outlives the ``with`` block.

    Tasks may call ``check``. All else is for the thread that made the job.
    """

    def __init__(
        self, n_jobs: int | None = None, progress: bool | None = None, client: Any = None
    ) -> None:
        whole = isinstance(n_jobs, numbers.Integral) and not isinstance(n_jobs, bool)
        if n_jobs is not None and not (whole and n_jobs):
            raise ValueError(
                "n_jobs must be None, a number of threads, or -1 for every CPU, -2 for all but "
                f"one and so on, not {n_jobs!r}."
            )
        self.stage, self.client = "", client  # of a Dask cluster, for the work that is worth it
        self.cleanup = ExitStack()  # what ends with the job
        self._n_jobs = n_jobs and int(n_jobs)
        self._threads, self._most_threads = 0, sys.maxsize
        self._pool: ThreadPoolExecutor | None = None
        quiet = {None: QUIET_SECONDS, True: 0.0, False: float("inf")}[progress]
        self._show_at = time.monotonic() + quiet
        self._bar: Any = None
        self._ended = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._ended = True
        if self._pool is not None:
            self._pool.shutdown()
        if self._bar is not None:
            self._bar.close()
        self.cleanup.close()

    @property
    def threads(self) -> int:
        """The number of threads, the caller's included. CPUs are counted when first needed."""
        if self._most_threads == 1:
            return 1
        # A local cluster sets OMP_NUM_THREADS for its workers, and leaves it set in its client.
        self._threads = self._threads or thread_count(self._n_jobs, self.client is None)
        return min(self._threads, self._most_threads)

    def limit_threads(self, size: int) -> None:
        """Use no more threads than work on ``size`` numbers would repay."""
        self._most_threads = size // _NUMBERS_PER_THREAD + 1

    def for_passes(self, size: int) -> Workers:
        """Return the workers for quick passes over ``size`` items: too few repay no handover."""
        return self if size > _QUICK_PASS else SERIAL

    def each[T](self, task: Callable[[T], object], items: Sequence[T]) -> None:
        """Call ``task`` on every item. The calling thread works too, and so hears Ctrl-C."""
        pending = deque(items)  # its pops are atomic even without the GIL, unlike an iterator's

        def drain(reporting: bool) -> None:
            try:
                while pending:
                    try:
                        item = pending.popleft()
                    except IndexError:  # another thread took the last one
                        return
                    task(item)
                    if reporting:
                        self.report(len(items) - len(pending), len(items))
            finally:
                pending.clear()  # after an error, no thread starts another task

        threads = min(self.threads, len(items)) if len(items) > 1 else 1
        others = [self._submit(partial(drain, False)) for _ in range(threads - 1)]
        drain(True)
        for other in others:
            other.result()

    def map[T, R](self, task: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Return the results of ``task`` on every item."""
        results: list[Any] = [None] * len(items)
        self.each(lambda at: operator.setitem(results, at, task(items[at])), range(len(items)))
        return results

    def both[T, R](self, first: Callable[[], T], second: Callable[[], R]) -> tuple[T, R]:
        """Return the results of two calls."""
        a, b = self.map(operator.call, [first, second])
        return cast(T, a), cast(R, b)

    def chunks(self, task: Callable[[slice], object], total: int, size: int) -> None:
        """Call ``task`` on consecutive slices of ``range(total)``, whatever the thread count."""
        size = max(size, 1)
        self.each(task, [slice(at, min(at + size, total)) for at in range(0, total, size)])

    def spread(self, task: Callable[[slice], object], total: int, least: int, most: int) -> None:
        """Call ``task`` on about eight slices, of a multiple of ``least`` up to ``most`` items."""
        self.chunks(task, total, min(-(-total // (8 * least)) * least, most))

    def take[N: np.generic](self, values: NDArray[N], places: Indices) -> NDArray[N]:
        """Return ``values[places]``, for places that are in range."""
        taken = np.empty((len(places), *values.shape[1:]), values.dtype)
        self.for_passes(taken.size).spread(
            lambda at: values.take(places[at], 0, taken[at], "clip"), len(places), 2**15, 2**16
        )
        return taken

    def check(self) -> None:
        """Within a long task, give up if the job has ended in an error or a Ctrl-C."""
        if self._ended:
            raise CancelledError

    def report(self, done: int, total: int) -> None:
        """Show how far the current stage is."""
        if watcher := WATCHER.get():
            watcher(self.stage, done / max(total, 1))
            return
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

    def _submit[R](self, task: Callable[[], R]) -> Future[R]:
        self._pool = self._pool or ThreadPoolExecutor(
            self.threads, initializer=setattr, initargs=(_thread, "job", weakref.proxy(self))
        )
        return self._pool.submit(task)


SERIAL = Workers(1, progress=False)


def uninterrupted[R](task: Callable[..., R], *args: Any) -> R:
    """Return the result of a task that must not be interrupted. Ctrl-C ends only the wait."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(task, *args)
    pool.shutdown(wait=False)
    while not wait([future], 0.05).done:
        getattr(_thread, "job", SERIAL).check()
    pool.shutdown()
    return future.result()
