"""A digest of the code in memory that a kernel is compiled from.

Source files are never read: after an upgrade they are not what a running process compiles.
"""

import functools
import hashlib
import re
import sys
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = {"numpy", "numba", "llvmlite", *sys.stdlib_module_names}  # their versions stand in


def fingerprint(*roots: object) -> str:
    """Digest ``roots`` with the functions, constants and named tuples that they refer to.

    A module that extends Numba by statements, which no name leads to, keeps its own code object
    in ``MODULE_CODE``. That counts with any of its functions. Comments and line numbers never do.
    """
    return _digest(_describe(roots, set()))


def _digest(description: object) -> str:
    return hashlib.sha256(repr(description).encode()).hexdigest()[:20]


def _describe(value: Any, seen: set[object]) -> object:
    """Return plain data, with a ``repr`` that is the same in every process."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, tuple | list):
        return getattr(value, "_fields", ()), [_describe(item, seen) for item in value]
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if isinstance(value, CodeType):
        return _summary(value)[0]
    if isinstance(value, FunctionType):
        name = value.__module__, value.__qualname__
        if value in seen or not _is_ours(value.__module__):
            return name
        seen.add(value)
        code, names = _summary(value.__code__)
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        used = _look_up(value.__globals__, ("MODULE_CODE", *names))
        return name, code, _describe([value.__defaults__, cells, used], seen)
    if isinstance(value, type):  # the fields of a named tuple, or the members of an enum
        members = (getattr(value, it, ()) for it in ("_fields", "_field_defaults", "__members__"))
        return value, *members
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, ModuleType):
        return value.__name__
    if hasattr(value, "__wrapped__"):  # a kernel or an intrinsic
        return _describe(value.__wrapped__, seen)
    return re.sub(r" at 0x\w+", "", repr(value))


@functools.cache
def _summary(code: CodeType) -> tuple[str, list[str]]:
    """Return a digest of ``code``, and the names of the globals and attributes that it uses."""
    inner = (it for it in code.co_consts if isinstance(it, CodeType))
    names = [*code.co_names, *(name for it in inner for name in _summary(it)[1])]
    constants = _describe(code.co_consts, set())
    return _digest(
        (code.co_code, code.co_exceptiontable, code.co_varnames, names, constants)
    ), names


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] not in _LIBRARIES


def _look_up(namespace: dict[str, Any], names: tuple[str, ...]) -> list[object]:
    """Return what ``names`` mean in ``namespace``, and as attributes of the modules among those."""
    found = [namespace[name] for name in names if name in namespace]
    for value in found:  # it grows, so submodules are searched too
        if isinstance(value, ModuleType) and _is_ours(value.__name__):
            members = (vars(value)[name] for name in names if name in vars(value))
            found += [it for it in members if not any(it is other for other in found)]
    return found
