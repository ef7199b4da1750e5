"""Kernels: functions that compile on first use, release the GIL and are cached on disk.

Importing this module does not import Numba. ``compiler`` does, when a kernel first needs it.
"""

import functools
import sys
import threading
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from dctree._runtime.workers import uninterrupted

WIDTH = 16  # the lanes of a vector: see ``lanes``, which unlike this module imports Numba

# Up to this many array elements, a linear loop ends sooner in Python than Numba starts.
INTERPRETED_SIZE = 20_000
_INTERPRETED_ONCE_STARTED = 2_000  # and up to this many, sooner than it loads one more kernel

# Casts for kernels. An unsigned index needs no check for a negative one.
signed: Callable[[Any], int] = cast(Any, np.int64)
unsigned: Callable[[Any], int] = cast(Any, np.uint64)
unsigned32: Callable[[Any], int] = cast(Any, np.uint32)

_unregistered: list[Callable[..., Any]] = []
_lock = threading.Lock()


def is_started() -> bool:
    """Tell whether this process has paid for importing the compiler."""
    return "dctree._runtime.compiler" in sys.modules


def is_disabled() -> bool:
    """Tell whether ``NUMBA_DISABLE_JIT`` forbids compiling. Only a ``linear`` kernel runs then."""
    return uninterrupted(_ask_compiler)  # a Ctrl-C within its import would leave Numba broken


def _ask_compiler() -> bool:
    from dctree._runtime import compiler

    return compiler.is_disabled()


def helper[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Let kernels call ``function``. It stays a plain function for Python."""
    _unregistered.append(function)
    return function


def prefetch(array: Any, row: int) -> None:
    """In a kernel, start to bring ``array[row]`` into the cache. Any ``row`` is safe."""


class kernel[**P, R]:
    """A function that is compiled when first called."""

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        self.compiled: Any = None
        functools.update_wrapper(self, function)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self.compiled is None:
            uninterrupted(self._prepare)
        return self.compiled(*args, **kwargs)  # type: ignore[no-any-return]

    @property
    def signatures(self) -> list[tuple[Any, ...]]:
        """Numba's types of the arguments for which machine code is in memory."""
        return [] if self.compiled is None else list(self.compiled.signatures)

    def _prepare(self) -> None:
        from dctree._runtime import compiler

        with _lock:
            compiler.define_prefetch(prefetch)
            while _unregistered:
                compiler.register(_unregistered.pop())
            self.compiled = self.compiled or compiler.dispatcher(self.function)


class linear[**P, R](kernel[P, R]):
    """A kernel whose work is linear in its arrays: small ones do not wait for the compiler.

    Python reads them through memory views, which are quicker but give only single elements.
    Those are Python's integers, which do not overflow where Numba would widen an int32.
    """

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        most = _INTERPRETED_ONCE_STARTED if is_started() else INTERPRETED_SIZE
        if self.compiled is None and (_largest(args) <= most or is_disabled()):
            return self.function(*map(_viewed, args), **kwargs)
        return super().__call__(*args, **kwargs)


def _viewed(argument: Any) -> Any:
    if isinstance(argument, tuple):
        return type(argument)(*map(_viewed, argument))
    return argument.data if isinstance(argument, np.ndarray) else argument


def _largest(argument: object) -> int:
    if isinstance(argument, tuple):
        return max(map(_largest, argument))
    return argument.size if isinstance(argument, np.ndarray) else 0
