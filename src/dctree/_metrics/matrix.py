"""Checks precomputed distances: a dense matrix or a sparse graph."""

from functools import cache
from typing import Any

import numpy as np

from dctree._arrays import Floats
from dctree._checks import warn
from dctree._engine.links import SCANNED, Conflict, Links, mirrored
from dctree._runtime.workers import SERIAL, Workers


def checked_matrix(matrix: Floats) -> Links | None:
    """Refuse what is no distance matrix, and even out rounding across the diagonal, in place.

    Return its graph if some pairs have no distance.
    """
    _refuse_shape(matrix.shape)
    _refuse_missing(matrix)
    if matrix.max() == np.inf:
        return _links_where(matrix, matrix < np.inf)
    if _has_zeros_for_gaps(matrix):
        warn(
            "Many distances are 0, even between rows that differ, so they were read as absent "
            "edges. Pass the sparse graph itself, or write inf for an absent edge."
        )
        return _links_where(matrix, matrix != 0)
    sizes = [np.median(np.abs(row[row != 0])) for row in matrix if row.any()]
    rounding = _rounding(float(np.median(sizes or 0)))
    _refuse_signs(matrix.min(), matrix.diagonal().max(), rounding)
    for i, row in enumerate(matrix):
        across, down = row[:i], matrix[:i, i]
        if (apart := np.abs(across - down) > 1e-5 * np.maximum(across, down) + rounding).any():
            j = int(apart.argmax())
            raise _asymmetry(i, j, across[j], down[j])
        across[:] = down[:] = np.maximum(np.maximum(across, down), 0)
        row[i] = 0
    return None


def links_of(matrix: Any, workers: Workers = SERIAL) -> Links:
    """Return the edges of a SciPy sparse matrix, each from both ends. A stored 0 is an edge."""
    _refuse_shape(matrix.shape)
    graph = matrix.tocsr()
    if np.diff(graph.indptr).max(initial=0) > SCANNED:
        (graph := graph.copy()).sum_duplicates()
    workers.limit_threads(graph.nnz)
    length = np.ascontiguousarray(graph.data, np.float64)
    least, diagonal = workers.both(lambda: length.min(initial=0), graph.diagonal)
    _refuse_missing(least)

    @cache
    def rounding() -> float:
        longest = np.maximum.reduceat(length, graph.indptr[:-1][np.diff(graph.indptr) > 0])
        longest = longest[(longest > 0) & (longest < np.inf)]
        return _rounding(float(np.median(longest)) if len(longest) else 0.0)

    if (loop := diagonal[diagonal < np.inf].max(initial=0)) or least:
        _refuse_signs(least, loop, rounding())
    given = Links(graph.indptr.astype(np.int64), graph.indices.astype(np.int32, copy=False), length)
    try:
        return mirrored(given, rounding, workers)
    except Conflict as conflict:
        if graph.has_canonical_format:
            raise _asymmetry(*conflict.args) from None
    (graph := graph.copy()).sum_duplicates()  # which is what SciPy makes of a repeated entry
    return links_of(graph, workers)


def _links_where(matrix: Floats, is_edge: Any) -> Links:
    from scipy.sparse import coo_array

    return links_of(coo_array((matrix[is_edge], np.nonzero(is_edge)), matrix.shape))


def _has_zeros_for_gaps(matrix: Floats) -> bool:
    """Tell a sparse graph that was made dense. Rows that are truly 0 apart are alike in all."""
    zeros = matrix.size - np.count_nonzero(matrix) - len(matrix)
    if 10 * zeros <= matrix.size:
        return False
    unlike = sum(np.abs(row - matrix[np.argmax(row == 0)]).sum() for row in matrix)
    return bool(4 * unlike > np.abs(matrix).sum())


def _rounding(typical: float) -> float:
    """Return the error that float32 may leave in distances of this size, or in 1 - similarity."""
    return max(1e-3 * typical, min(1e-5, typical / 20))


def _asymmetry(i: int, j: int, there: float, back: float) -> ValueError:
    return ValueError(
        f"A precomputed matrix must be symmetric, but [{i}, {j}] is {there:g} and [{j}, {i}] is "
        f"{back:g}. Keep the larger of each pair, with np.maximum(D, D.T) or, if it is sparse, "
        "D.maximum(D.T)."
    )


def _refuse_shape(shape: tuple[int, ...]) -> None:
    if not shape[0]:
        raise ValueError("The table has no rows.")
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(
            f"A precomputed matrix must be square, not of shape {shape}. "
            "scipy.spatial.distance.squareform expands a condensed one."
        )


def _refuse_missing(distances: Any) -> None:
    if np.isnan(distances).any():
        raise ValueError(
            "A precomputed matrix must have no missing distance. Write inf for a pair with no edge."
        )


def _refuse_signs(least: float, diagonal: float, rounding: float) -> None:
    if least < -rounding:
        raise ValueError(
            f"Negative values in data are no distances, and this matrix has the negative distance "
            f"{least:g}."
        )
    if diagonal > rounding:
        raise ValueError("A precomputed matrix holds distances, so its diagonal must be zero.")
