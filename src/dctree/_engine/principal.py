"""The directions in which points spread most."""

import numpy as np

from dctree._arrays import Floats

_KEPT = 16  # the dimensions of the subspace in which two directions are sought


def bulk_of(sample: Floats) -> tuple[Floats, float]:
    """Return a middle, and the radius around it that holds nine tenths of ``sample``."""
    offsets = sample - (middle := np.median(sample[:: len(sample) // 128 + 1], axis=0))
    return middle, float(np.quantile(np.sqrt(np.vecdot(offsets, offsets)), 0.9))


def principal_axes(centered: Floats, count: int, rounds: int) -> Floats:
    """Return about the first ``count`` as columns, by subspace iteration: linear in the width."""
    centered = centered / (np.abs(centered).max() or 1)
    width = centered.shape[1]
    basis = np.eye(width, min(width, count))
    if width > count:
        basis = np.random.default_rng(0).normal(size=basis.shape)
        for _ in range(rounds):
            basis = np.linalg.qr(centered.T @ (centered @ basis))[0]
    reduced = centered @ basis
    return np.asarray(basis @ np.linalg.eigh(reduced.T @ reduced)[1])[:, ::-1]


def principal_directions(centered: Floats) -> Floats:
    """Return the two directions of most variance, each with its largest entry positive."""
    directions = principal_axes(centered, _KEPT, 5).T[[0, min(1, centered.shape[1] - 1)]]
    signs = np.sign(directions[[0, 1], np.abs(directions).argmax(axis=1)])
    return np.asarray(directions * signs[:, None])
