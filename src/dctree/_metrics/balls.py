"""Volumes of balls, on which the kNN density rests. They overflow, so all are logarithms."""

import math

import numpy as np

from dctree._arrays import Floats
from dctree._engine.space import Norm


def log_ball(norm: Norm, p: int, radii: Floats) -> Floats:
    """Return the logarithm of the volume within each of ``radii`` of a point in ``p`` columns."""
    return np.asarray(_log_unit_ball(norm, p) + p * np.log(radii))


def log_cap(p: int, radii: Floats) -> Floats:
    """Return the same for cosine distances, on the unit sphere in ``p`` columns."""
    sphere = math.log(p) + _log_unit_ball(Norm.sqeuclidean, p)
    return sphere + _log_cap_share(p, np.minimum(radii / 2, 1.0))


def log_globe_cap(globe: float, radii: Floats) -> Floats:
    """Return the same for distances along the surface of a sphere of radius ``globe``."""
    half_angles = np.minimum(radii / (2 * globe), np.pi / 2)
    return np.asarray(math.log(4 * np.pi * globe**2) + 2 * np.log(np.sin(half_angles)))


def _log_unit_ball(norm: Norm, p: int) -> float:
    if norm is Norm.sqeuclidean:
        return p / 2 * math.log(math.pi) - math.lgamma(p / 2 + 1)
    return p * math.log(2) - (math.lgamma(p + 1) if norm is Norm.cityblock else 0)


def _log_cap_share(p: int, x: Floats) -> Floats:
    """Return the log of the share of a sphere within the cosine distance 2x of a point.

    For a uniform direction, x follows a symmetric beta distribution.
    """
    from scipy.special import betainc, betaln

    a = (p - 1) / 2
    share = np.log(betainc(a, a, x))
    # Where that underflows, sum the function's hypergeometric series, whose terms fall fast there.
    small = share < -600
    x = x[small]
    term, total, k = np.ones(len(x)), np.ones(len(x)), 0
    while term.max(initial=0) > 1e-17:
        term *= x * (2 * a + k) / (a + 1 + k)
        total, k = total + term, k + 1
    share[small] = a * (np.log(x) + np.log1p(-x)) - math.log(a) - betaln(a, a) + np.log(total)
    return np.asarray(share)
