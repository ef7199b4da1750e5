"""All Numba policy: kernels compile on first use, release the GIL and are cached on disk.

Importing this module does not import Numba.
"""

import functools
import hashlib
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numpy as np

from dctree._runtime.workers import uninterrupted

P = ParamSpec("P")
R = TypeVar("R")

# Up to this many array elements, a linear loop ends sooner in Python than Numba starts.
INTERPRETED_SIZE = 20_000

# Casts for kernels. An unsigned index needs no check for a negative one.
signed: Callable[[Any], int] = cast(Any, np.int64)
unsigned: Callable[[Any], int] = cast(Any, np.uint64)
unsigned32: Callable[[Any], int] = cast(Any, np.uint32)

# Without reference counting a kernel cannot allocate, so its caller passes every array in.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_unregistered: list[Callable[..., Any]] = []
_lock = threading.RLock()
_announced = False


def helper(function: Callable[P, R]) -> Callable[P, R]:
    """Let kernels call ``function``. It stays a plain function for Python."""
    _unregistered.append(function)
    return function


def prefetch(array: Any, row: int) -> None:
    """In a kernel, start to bring ``array[row]`` into the cache. Any ``row`` is safe."""


class kernel(Generic[P, R]):
    """A function that is compiled when first called."""

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        self.compiled: Callable[P, R] | None = None
        functools.update_wrapper(self, function)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self.compiled is None:
            return uninterrupted(self._load)(*args, **kwargs)
        return self.compiled(*args, **kwargs)

    def _load(self) -> Callable[P, R]:
        with _lock:
            self.compiled = self.compiled or _dispatcher(self.function)
        return self.compiled


class linear(kernel[P, R]):
    """A kernel whose work is linear in its arrays: small ones do not wait for the compiler.

    Python reads them through memory views, which are quicker but give only single elements.
    """

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self.compiled is None and _largest(args) <= INTERPRETED_SIZE:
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


def _dispatcher(function: Callable[P, R]) -> Callable[P, R]:
    import numba
    from numba.core.caching import FunctionCache
    from numba.extending import register_jitable

    class Cache(FunctionCache):  # type: ignore[misc]
        def _index_key(self, signature: Any, codegen: Any) -> Any:
            # Numba's own key misses a change to a callee in another file.
            return super()._index_key(signature, codegen), _source_digest()

        def load_overload(self, signature: Any, context: Any) -> Any:
            # Numba's own method first imports all that it can compile, which takes longer.
            cached = None
            with suppress(OSError):
                cached = self._load_overload(signature, context)
            if cached is None:
                _announce()
            return cached

    _define_prefetch()
    while _unregistered:
        register_jitable(forceinline=True, **_OPTIONS)(_unregistered.pop())
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    # Numba swallows a Ctrl-C that arrives while it compiles, or is left broken by it.
    dispatcher.compile = functools.partial(uninterrupted, _sparing()(dispatcher.compile))
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        dispatcher._cache = Cache(function)
    return dispatcher  # type: ignore[no-any-return]


@functools.cache
def _define_prefetch() -> None:
    from dctree._runtime import prefetch as _prefetch

    _prefetch.define(prefetch)


@contextmanager
def _sparing() -> Iterator[None]:
    """Compile at -O2, which is sooner done and as fast here. Numba has only a global for that."""
    from numba.core import config
    from numba.core.compiler_lock import global_compiler_lock

    with global_compiler_lock:
        level, config.OPT = config.OPT, min(config.OPT, type(config.OPT)(2))
        try:
            yield
        finally:
            config.OPT = level


@functools.cache
def _source_digest() -> str:
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return hashlib.sha256(b"".join(sources)).hexdigest()


def _announce() -> None:
    global _announced
    if not _announced:
        _announced = True
        print("dctree: compiling for this machine, once; later runs are quick.", file=sys.stderr)
