"""Turns functions into machine code with Numba, and keeps that code on disk.

Four things here are not in Numba's documented interface, so ``pyproject.toml`` pins its version.
Each saves over a twentieth of a first run's time, or keeps Ctrl-C working:

- the option ``_nrt``, which leaves out reference counting;
- ``config.OPT`` under the compiler's lock, as Numba has no option for one function;
- a dispatcher's ``_cache``, with the class that serialises compiled code;
- a dispatcher's ``compile``, which is replaced to run in a thread of its own.
"""

import functools
import hashlib
import inspect
import os
import pickle
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import lower_builtin, register_jitable, type_callable

from dctree._runtime.fingerprint import fingerprint
from dctree._runtime.workers import uninterrupted

MODULE_CODE = getattr(inspect.currentframe(), "f_code", None)  # part of every kernel's fingerprint

# Without reference counting a kernel cannot allocate, so its caller passes every array in.
# There is no fastmath: it would let LLVM fuse and reorder the sums that decide results.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_VERSIONS = numba.__version__, llvmlite.__version__, np.__version__


def is_disabled() -> bool:
    """Tell whether ``NUMBA_DISABLE_JIT`` is in force."""
    return bool(numba.config.DISABLE_JIT)


def register(helper: Callable[..., Any]) -> None:
    """Let compiled code call ``helper``, inline."""
    register_jitable(forceinline=True, **_OPTIONS)(helper)


def dispatcher(function: Callable[..., Any]) -> Any:
    """Return ``function`` as one that compiles, or loads, itself for each new signature."""
    if is_disabled():
        return function
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    # Numba swallows a Ctrl-C that arrives while it compiles, or is left broken by it.
    compiled.compile = functools.partial(uninterrupted, _at_level_two()(compiled.compile))
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        compiled._cache = _DiskCache(function)  # noqa: SLF001
    return compiled


@contextmanager
def _at_level_two() -> Iterator[None]:
    """Compile at -O2, which is sooner done than -O3 and as fast here."""
    with global_compiler_lock:
        level = numba.config.OPT
        numba.config.OPT = min(level, type(level)(2))
        try:
            yield
        finally:
            numba.config.OPT = level


class _DiskCache(NullCache):  # type: ignore[misc]
    """One kernel's machine code, in a file for each signature and processor.

    Numba's own cache misses a change to a callee in another file, trusts a damaged file, and
    imports all of its compiler before it loads anything. A file here holds a checksum and then
    a pickle, and is named ``module.kernel.python.fingerprint.variant.nbc``.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._source = function, Path(inspect.getfile(function))
        self._serialiser = CompileResultCacheImpl(function)
        self._folder = Path(self._serialiser.locator.get_cache_path())
        self._kernel = f"{self._source.stem}.{function.__name__}.{sys.implementation.cache_tag}."

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            content = self._path(signature, context.codegen()).read_bytes()
            checksum, pickled = content[:32], content[32:]
            if checksum == hashlib.sha256(pickled).digest():
                return self._serialiser.rebuild(context, pickle.loads(pickled))
        _announce()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if not self._serialiser.check_cachable(result):
            return
        pickled = pickle.dumps(self._serialiser.reduce(result))
        path = self._path(signature, result.codegen)
        draft = path.with_suffix(f".{uuid.uuid4().hex[:8]}.nbc")  # no reader sees half a file
        with suppress(OSError):  # A full disk only makes the next process compile again.
            try:
                draft.write_bytes(hashlib.sha256(pickled).digest() + pickled)
                os.replace(draft, path)
            finally:
                draft.unlink(missing_ok=True)
            for other in self._folder.glob("*.nb[ci]"):
                if self._is_stale(other.name, current=path.name.rsplit(".", 2)[0]):
                    other.unlink(missing_ok=True)

    def _path(self, signature: Any, codegen: Any) -> Path:
        code = fingerprint(self._function, MODULE_CODE, _VERSIONS)
        variant = fingerprint([_layout(kind) for kind in signature], codegen.magic_tuple())
        return self._folder / f"{self._kernel}{code}.{variant}.nbc"

    def _is_stale(self, file: str, current: str) -> bool:
        """Tell whether ``file`` holds other code for this kernel, or a kernel that is gone."""
        module, name = file.split(".")[:2]
        if module != self._source.stem:
            return not self._source.with_stem(module).exists()
        gone = name not in self._function.__globals__
        return gone or (file.startswith(self._kernel) and not file.startswith(current))


def _layout(kind: Any) -> object:
    """Describe a type of Numba's. Its name leaves out the order of a named tuple's fields."""
    if isinstance(kind, types.BaseNamedTuple):
        return kind.instance_class, [_layout(field) for field in kind]
    return [_layout(item) for item in kind] if isinstance(kind, types.BaseTuple) else str(kind)


@functools.cache
def _announce() -> None:
    print("dctree: compiling for this machine, once; later runs are quick.", file=sys.stderr)


@functools.cache
def define_prefetch(function: Callable[..., None]) -> None:
    """Make ``function(array, row)`` a prefetch in compiled code. Numba has none of its own."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        row = context.cast(builder, arguments[1], signature.args[1], types.intp)
        offset = builder.mul(row, builder.extract_value(array.strides, 0))
        address = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [offset])
        operands = [address, *map(ir.IntType(32), (1, 3, 1))]  # to write, at all levels, as data
        kind = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        intrinsic = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(intrinsic, operands)
        return context.get_dummy_value()

    type_callable(function)(lambda context: lambda array, row: types.void)
    lower_builtin(function, types.Array, types.Integer)(emit)
