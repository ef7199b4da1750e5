"""What the engine needs of a metric: coordinates, compared by a *reduced* distance.

The reduced distance rises with the real one and is cheaper: a sum of squares for a Euclidean
distance, and the same between points on the unit sphere for cosine and haversine.
"""

from enum import IntEnum
from functools import cache
from typing import Any, cast

import numpy as np

from dctree._arrays import Floats

_PROBED_COLUMNS = 67  # enough for an unrolled loop to run several times and leave a remainder


class Norm(IntEnum):
    """How coordinate differences add up to a reduced distance. The names are SciPy's."""

    sqeuclidean = 0
    cityblock = 1
    chebyshev = 2


class Space:
    """The base of all metrics. ``norm`` is set where a search can prune by coordinates."""

    norm: Norm | None = None

    def embed(self, rows: Floats) -> Floats:
        """Return the coordinates of ``rows``."""
        return rows

    def pairwise(self, a: Floats, b: Floats) -> Floats:
        """Return the reduced distance, never -0.0, from each of ``a`` to each of ``b``."""
        assert self.norm is not None
        if _scipy_follows_formula(self.norm, min(a.shape[1], _PROBED_COLUMNS)):
            return _cdist(self.norm, a, b)
        return formula(self.norm, a, b)

    def distance(self, reduced: Floats) -> Floats:
        """Return the real distances that ``reduced`` stands for."""
        return reduced


def formula(norm: Norm, a: Floats, b: Floats) -> Floats:
    """Return reduced distances as every path defines them: see docs/exactness.md.

    Differences are taken in float64 and summed in column order. Each step is a NumPy call of its
    own, so none can be fused with the next.
    """
    size = np.square if norm is Norm.sqeuclidean else np.abs
    combine = np.maximum if norm is Norm.chebyshev else np.add
    total, term = np.zeros((len(a), len(b))), np.empty((len(a), len(b)))
    columns = b.T.copy() if len(a) > 1 else b.T
    with np.errstate(all="ignore"):  # which also restores the size of the buffer
        np.setbufsize(16)  # or NumPy copies what it broadcasts, which takes half as long again
        for left, right in zip(a.T[:, :, None], columns, strict=True):
            combine(total, size(np.subtract(left, right, out=term), out=term), out=total)
    return total


@cache
def _scipy_follows_formula(norm: Norm, columns: int) -> bool:
    """Tell whether ``cdist``, which is two to three times as quick, gives the very same bits.

    That depends on how SciPy was compiled: its Linux ARM wheel fuses multiply and add. Fusing or
    reordering changes a good part of all sums, so it cannot hide among several hundred.
    """
    rows = np.sin(np.arange(54.0 * columns) ** 2).reshape(54, columns) * np.pi
    a, b = rows[:31], rows[31:]
    return np.array_equal(_cdist(norm, a, b), formula(norm, a, b))


def _cdist(norm: Norm, a: Floats, b: Floats) -> Floats:
    from scipy.spatial.distance import cdist  # slow to import, and large tables never need it

    # SciPy has another loop for strided rows, which the probe does not try.
    return cdist(np.ascontiguousarray(a), np.ascontiguousarray(b), cast(Any, norm.name))
