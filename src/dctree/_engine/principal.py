"""The directions in which points spread most."""

import numpy as np

from dctree._arrays import Floats

_KEPT = 16  # the dimensions of the subspace


def principal_directions(centered: Floats) -> Floats:
    """Return the two directions of most variance, by subspace iteration: linear in the columns."""
    centered = centered / (np.abs(centered).max() or 1)
    width = centered.shape[1]
    basis = np.eye(width, min(width, _KEPT))
    if width > _KEPT:
        basis = np.random.default_rng(0).normal(size=basis.shape)
        for _ in range(5):
            basis = np.linalg.qr(centered.T @ (centered @ basis))[0]
    reduced = centered @ basis
    directions = (basis @ np.linalg.eigh(reduced.T @ reduced)[1]).T[[-1, -min(2, width)]]
    signs = np.sign(directions[[0, 1], np.abs(directions).argmax(axis=1)])
    return np.asarray(directions * signs[:, None])
