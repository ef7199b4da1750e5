"""Float32 copies of coordinates, which filter candidates and never decide a result.

The constants here are derived in docs/exactness.md, under "The sketch".
"""

import numpy as np

from dctree._arrays import Floats, Singles

ROUNDOFF = 2.0**-24  # the largest relative error of one float32 operation
MAX_COLUMNS = 2**20  # the margins hold up to here
UNDERFLOW_MARGIN = 1e-30  # more than underflow can take from a sum over that many columns

_EXTENT_EXPONENT = 45  # leaves room for sums of squares above, and for fine detail below
_MAX_SCALE_EXPONENT = 470  # a larger scale would magnify float64's underflow past the margin
CLIP = 2.0**50  # sums of such squares stay finite
_CHUNK = 2**15  # coordinates at a time


def scale_for(extent: float, exponent: int = _EXTENT_EXPONENT) -> float:
    """Return the power of two that brings this ``extent`` just below 2 ** ``exponent``."""
    return 2.0 ** min(exponent - int(np.frexp(extent)[1]), _MAX_SCALE_EXPONENT)


def sketch(rows: Floats, origin: Floats, scale: float, size: int = 0) -> Singles:
    """Return (rows - origin) * scale, padded with zeros up to ``size`` rows.

    Far rows are clipped. That only shortens distances, so a lower bound stays one.
    """
    sketched = np.empty((max(size, len(rows)), len(origin)), np.float32)
    sketched[len(rows) :] = 0
    origins = np.tile(origin, step := min(_CHUNK // len(origin), len(rows)) + 1)
    for start in range(0, len(rows), step):  # flat, as NumPy is slow along short rows
        some = rows[start : start + step]
        with np.errstate(all="ignore"):
            moved = (some.ravel() - origins[: some.size]) * scale
            sketched[start : start + len(some)] = moved.clip(-CLIP, CLIP).reshape(some.shape)
    return sketched
