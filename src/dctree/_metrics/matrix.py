"""Checks precomputed distances: a dense matrix or a sparse graph."""

from typing import Any

import numpy as np

from dctree._arrays import Floats
from dctree._checks import warn
from dctree._engine.sparse import Links

_TINY = 5e-324  # stands for a length of 0, which SciPy's arithmetic would drop


def checked_matrix(matrix: Floats) -> Links | None:
    """Refuse what is no distance matrix, and even out rounding across the diagonal, in place.

    Return its graph if some pairs have no distance.
    """
    _refuse_shape(matrix.shape)
    _refuse_missing(matrix)
    if _has_zeros_for_gaps(matrix):
        warn(
            "Most distances are 0, even between rows that differ, so they were read as absent "
            "edges. Pass the sparse graph itself, or write inf for an absent edge."
        )
        return _links_where(matrix, matrix != 0)
    if matrix.max() == np.inf:
        return _links_where(matrix, matrix < np.inf)
    sizes = [np.median(np.abs(row[row != 0])) for row in matrix if row.any()]
    rounding = _rounding(float(np.median(sizes or 0)))
    _refuse_signs(matrix.min(), matrix.diagonal().max(), rounding)
    for i, row in enumerate(matrix):
        across, down = row[:i], matrix[:i, i]
        if (apart := _differ(across, down, rounding)).any():
            j = int(apart.argmax())
            raise _asymmetry(i, j, across[j], down[j])
        across[:] = down[:] = np.maximum(np.maximum(across, down), 0)
        row[i] = 0
    return None


def links_of(matrix: Any) -> Links:
    """Return the edges of a SciPy sparse matrix, each from both ends. A stored 0 is an edge."""
    from scipy.sparse import csr_array

    _refuse_shape(matrix.shape)
    graph: Any = csr_array(matrix.tocsr()).astype(np.float64)
    _refuse_missing(graph.data)
    sizes = np.abs(graph.data[np.isfinite(graph.data) & (graph.data != 0)])
    rounding = _rounding(float(np.median(sizes)) if len(sizes) else 0.0)
    diagonal = graph.diagonal()
    _refuse_signs(graph.data.min(initial=0), diagonal[diagonal < np.inf].max(initial=0), rounding)
    sources = np.repeat(np.arange(graph.shape[0], dtype=np.int32), np.diff(graph.indptr))
    np.maximum(graph.data, _TINY, out=graph.data)
    graph.data[(graph.data == np.inf) | (sources == graph.indices)] = 0
    both = graph + (graph * 1j).T  # each direction in one part of a complex number
    there, back = both.data.real, both.data.imag
    if (apart := (np.minimum(there, back) > 0) & _differ(there, back, rounding)).any():
        edge = int(apart.argmax())
        i = int(np.searchsorted(both.indptr, edge, "right")) - 1
        raise _asymmetry(i, both.indices[edge], there[edge], back[edge])
    length = np.maximum(there, back)
    length[length == _TINY] = 0.0
    return Links(both.indptr.astype(np.int64), both.indices.astype(np.int32, copy=False), length)


def _links_where(matrix: Floats, is_edge: Any) -> Links:
    from scipy.sparse import coo_array

    return links_of(coo_array((matrix[is_edge], np.nonzero(is_edge)), matrix.shape))


def _has_zeros_for_gaps(matrix: Floats) -> bool:
    """Tell a sparse graph that was made dense. Rows that are truly equal have the same zeros."""
    is_zero = matrix == 0
    if 2 * (np.count_nonzero(is_zero) - len(matrix)) <= len(matrix) * (len(matrix) - 1):
        return False
    return not np.array_equal(is_zero, is_zero[is_zero.argmax(axis=1)])


def _rounding(typical: float) -> float:
    """Return the error that float32 may leave in distances of this size, or in 1 - similarity."""
    return max(1e-3 * typical, min(1e-5, typical / 20))


def _differ(there: Floats, back: Floats, rounding: float) -> Any:
    return np.abs(there - back) > 1e-5 * np.maximum(there, back) + rounding


def _asymmetry(i: int, j: int, there: float, back: float) -> ValueError:
    return ValueError(
        f"A precomputed matrix must be symmetric, but [{i}, {j}] is {there:g} and [{j}, {i}] is "
        f"{back:g}. Keep the larger of each pair, with np.maximum(D, D.T) or, if it is sparse, "
        "D.maximum(D.T)."
    )


def _refuse_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(
            f"A precomputed matrix must be square, not of shape {shape}. "
            "scipy.spatial.distance.squareform expands a condensed one."
        )


def _refuse_missing(distances: Floats) -> None:
    if np.isnan(distances).any():
        raise ValueError(
            "A precomputed matrix must have no missing distance. Write inf for a pair with no edge."
        )


def _refuse_signs(least: float, diagonal: float, rounding: float) -> None:
    if least < -rounding:
        raise ValueError(f"A precomputed matrix has the negative distance {least:g}.")
    if diagonal > rounding:
        raise ValueError("A precomputed matrix holds distances, so its diagonal must be zero.")
