"""The reduced Euclidean distances of listed pairs, by the one formula."""

import numpy as np

from dctree._arrays import Floats, Indices, Longs
from dctree._engine.embedded import Coordinates
from dctree._runtime.jit import kernel

_HELD = 2**21  # coordinates at a time, at most
_UNROLLED = 4  # each sum waits for its last step, so several go side by side


def measured(left: Coordinates, a: Indices, right: Coordinates, b: Indices) -> Floats:
    """Return the distance from each ``left[a]`` to its ``right[b]``. Repeats best lie close."""
    (lefts, i), (rights, j) = (
        np.unique(np.resize(it, len(it) + -len(it) % _UNROLLED), return_inverse=True)
        for it in (a, b)
    )
    if len(a) > _UNROLLED and (len(lefts) + len(rights)) * left.shape[1] > _HELD:
        halves = slice(len(a) // 2), slice(len(a) // 2, None)
        return np.concatenate([measured(left, a[it], right, b[it]) for it in halves])
    sums = np.empty(len(i))
    sum_squares(left[lefts], i, right[rights], j, sums)
    return sums[: len(a)]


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
