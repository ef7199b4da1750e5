"""Float32 copies of coordinates, which filter candidates and never decide a result.

The constants here are derived in docs/exactness.md, under "The sketch".
"""

import numpy as np

from dctree._arrays import Floats, Singles
from dctree._runtime.jit import kernel

ROUNDOFF = 2.0**-24  # the largest relative error of one float32 operation
MAX_COLUMNS = 2**20  # the margins hold up to here
UNDERFLOW_MARGIN = 1e-30  # more than underflow can take from a sum over that many columns

_EXTENT_EXPONENT = 45  # leaves room for sums of squares above, and for fine detail below
_MAX_SCALE_EXPONENT = 470  # a larger scale would magnify float64's underflow past the margin
CLIP = 2.0**50  # sums of such squares stay finite


def scale_for(extent: float, exponent: int = _EXTENT_EXPONENT) -> float:
    """Return the power of two that brings this ``extent`` just below 2 ** ``exponent``."""
    return 2.0 ** min(exponent - int(np.frexp(extent)[1]), _MAX_SCALE_EXPONENT)


def sketch(rows: Floats, origin: Floats, scale: float, size: int = 0) -> Singles:
    """Return (rows - origin) * scale, padded with zeros up to ``size`` rows.

    Far rows are clipped. That only shortens distances, so a lower bound stays one.
    """
    sketched = np.empty((max(size, len(rows)), len(origin)), np.float32)
    sketched[len(rows) :] = 0
    _sketch(rows, origin, scale, sketched)
    return sketched


@kernel
def _sketch(rows: Floats, origin: Floats, scale: float, sketched: Singles) -> None:
    """Fill the first rows of ``sketched`` from ``rows`` (n, p) and ``origin`` (p,)."""
    for row in range(len(rows)):
        for column in range(len(origin)):
            moved = (rows[row, column] - origin[column]) * scale
            sketched[row, column] = min(max(moved, -CLIP), CLIP)
