"""The one door between the public classes and what they wrap."""

from typing import Any


class Public[T]:
    """A class for users: docstrings, checks and delegation around one immutable value."""

    _inner: T


def inner[T](wrapper: Public[T]) -> T:
    """Return the value that a tree, a clustering or a node wraps."""
    return wrapper._inner  # noqa: SLF001


def wrapped[P: Public[Any]](kind: type[P], value: object) -> P:
    """Return a new ``kind`` around a value that is built already."""
    wrapper = kind.__new__(kind)
    wrapper._inner = value  # noqa: SLF001
    return wrapper
