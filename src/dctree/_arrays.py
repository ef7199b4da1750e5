"""The array types that the package passes around. Kernels are compiled for exactly these."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Values = NDArray[Any]  # float64, or float32 where a wide table came so
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Indices = NDArray[np.integer]
Mask = NDArray[np.bool_]
Sizes = NDArray[Any]  # weights and their sums: integers, unless some weight is not whole


def inverse(order: Indices, size: int | None = None) -> Ints:
    """Return where each number below ``size`` stands in ``order``, or -1 where it is absent."""
    places = np.full(len(order) if size is None else size, -1, np.int32)
    places[order] = np.arange(len(order), dtype=np.int32)
    return places


def totals(group: Indices, values: Sizes | None, groups: int = 0) -> Floats:
    """Return the sum of ``values`` in each group, or for ``None`` how many it has."""
    return np.bincount(group, values, groups).astype(np.float64, copy=False)


def without_repeats[N: np.generic](rising: NDArray[N]) -> NDArray[N]:
    """Return the distinct values of a sorted array. ``np.unique`` is several times slower."""
    first = np.ones(len(rising), bool)
    first[1:] = rising[1:] != rising[:-1]
    return rising[first]
