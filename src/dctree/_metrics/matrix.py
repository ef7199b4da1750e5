"""Checks a precomputed matrix of distances."""

import numpy as np

from dctree._arrays import Floats


def check_matrix(matrix: Floats) -> None:
    """Refuse what is no distance matrix, and even out rounding across the diagonal, in place."""
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"A precomputed matrix must be square, not of shape {matrix.shape}. "
            "scipy.spatial.distance.squareform expands a condensed one."
        )
    if not np.isfinite(matrix).all():
        raise ValueError("A precomputed matrix must have no missing or infinite distance.")
    rounding = 1e-6 * np.median(np.abs(matrix).max(axis=1, initial=0))
    if matrix.min() < -rounding:
        raise ValueError(f"A precomputed matrix has the negative distance {matrix.min():g}.")
    if matrix.diagonal().max() > rounding:
        raise ValueError("A precomputed matrix holds distances, so its diagonal must be zero.")
    for i, row in enumerate(matrix):
        across, down = row[:i], matrix[:i, i]
        apart = np.abs(across - down) > 1e-5 * np.abs(across) + 1e-6 * rounding
        if apart.any():
            j = apart.argmax()
            raise ValueError(
                f"A precomputed matrix must be symmetric, but [{i}, {j}] is {across[j]:g} and "
                f"[{j}, {i}] is {down[j]:g}. (D + D.T) / 2 makes it so."
            )
        across[:] = down[:] = np.maximum(np.maximum(across, down), 0)
        row[i] = 0
