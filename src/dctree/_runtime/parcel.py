"""A function that is dear to unpickle, for tasks in other processes."""

import pickle
import threading
from collections.abc import Callable
from typing import Any, Self


class Parcel:
    """Travels as bytes, and is opened once in each process that calls it.

    Until one call has ended the others wait, so what it builds on first use is built once.
    """

    def __init__(self, function: Callable[[Any], Any] | None, packed: bytes = b"") -> None:
        self._function, self._packed = function, packed
        self._lock, self._is_warm = threading.Lock(), False

    def packed(self) -> bytes:
        import cloudpickle  # which Dask brings, and which takes a metric that is a lambda

        self._packed = self._packed or cloudpickle.dumps(self._function)
        return self._packed

    def __reduce__(self) -> tuple[type[Self], tuple[None, bytes]]:
        return type(self), (None, self.packed())

    def __call__(self, argument: Any) -> Any:
        with self._lock:
            function = self._function = self._function or pickle.loads(self._packed)
            if not self._is_warm:
                result, self._is_warm = function(argument), len(argument) > 0
                return result
        return function(argument)
