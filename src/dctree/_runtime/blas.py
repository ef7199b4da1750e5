"""Keeps BLAS on one thread while our code calls it, and leaves it as it was found.

Some builds of BLAS have one limit for the process, and others (MKL, OpenMP) one for each thread.
The process's limit is set for the first user and restored after the last, from a short-lived
thread. That changes no other thread's own limit, and Ctrl-C cannot cut it short. A limit that a
user still finds above one is then its thread's own, for that thread to set and restore.
"""

import functools
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from dctree._runtime.workers import uninterrupted


@functools.cache
def _libraries() -> Any:
    """Return the BLAS libraries that are loaded, among which is always NumPy's."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _threaded() -> list[Any]:
    return [library for library in _libraries().lib_controllers if library.num_threads != 1]


class _ProcessLimit:
    """The limit that all threads share. It is one while there are ``users``."""

    def __init__(self) -> None:
        self.users: set[object] = set()
        self.lock = threading.Lock()
        self._original: list[tuple[Any, int]] | None = None
        self._setter: threading.Thread | None = None

    def update(self) -> None:
        """Bring the limit in line with ``users``. Calls may come in any order."""
        with self.lock:
            if bool(self.users) == (self._original is not None):
                return
        uninterrupted(self._switch)

    def after_fork(self) -> None:
        """Forget the users, whose threads a child process does not have."""
        self.users.clear()
        self.lock.release()
        self.update()

    def _switch(self) -> None:
        with self.lock:
            if self._setter is not None:
                self._setter.join()  # while it lives, threadpoolctl ignores all other threads
            self._setter = threading.current_thread()
            if self.users and self._original is None:
                self._original = [(library, library.num_threads) for library in _threaded()]
                for library, _ in self._original:
                    library.set_num_threads(1)
            elif not self.users and self._original is not None:
                for library, threads in self._original:
                    library.set_num_threads(threads)
                self._original = None


_shared = _ProcessLimit()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_shared.lock.acquire,
        after_in_parent=_shared.lock.release,
        after_in_child=_shared.after_fork,
    )


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep this thread's calls to BLAS serial. Within a use that is open, another is cheap.

    So put one around a job, and one around each of its tasks, which other threads may run.
    """
    user = object()
    try:
        _shared.users.add(user)
        _shared.update()
        own = [library.filepath for library in _threaded()]
        with _libraries().select(filepath=own).limit(limits=1) if own else nullcontext():
            yield
    finally:
        _shared.users.discard(user)
        _shared.update()
