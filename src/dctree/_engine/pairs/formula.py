"""The reduced Euclidean distances of listed pairs, by the one formula."""

import numpy as np

from dctree._arrays import Floats, Indices, Longs
from dctree._engine.embedded import Coordinates
from dctree._runtime.jit import kernel

_CHUNK = 2**21  # coordinates at a time, at most
_UNROLLED = 4  # each sum waits for its last step, so several go side by side


def measured(left: Coordinates, a: Indices, right: Coordinates, b: Indices) -> Floats:
    """Return the distance from each ``left[a]`` to its ``right[b]``. Repeats best lie close."""
    distances = np.empty(len(a))
    for start in range(0, len(a), step := _CHUNK // left.shape[1] + 1):
        size = len(a[chunk := slice(start, start + step)])
        ends = (np.resize(it[chunk], size + -size % _UNROLLED) for it in (a, b))
        (lefts, i), (rights, j) = (np.unique(it, return_inverse=True) for it in ends)
        sums = np.empty(len(i))
        sum_squares(left[lefts], i, right[rights], j, sums)
        distances[chunk] = sums[:size]
    return distances


@kernel
def sum_squares(left: Floats, i: Longs, right: Floats, j: Longs, sums: Floats) -> None:
    for at in range(0, len(sums), _UNROLLED):
        a = b = c = d = 0.0
        for column in range(left.shape[1]):
            a += (left[i[at], column] - right[j[at], column]) ** 2
            b += (left[i[at + 1], column] - right[j[at + 1], column]) ** 2
            c += (left[i[at + 2], column] - right[j[at + 2], column]) ** 2
            d += (left[i[at + 3], column] - right[j[at + 3], column]) ** 2
        sums[at], sums[at + 1], sums[at + 2], sums[at + 3] = a, b, c, d
