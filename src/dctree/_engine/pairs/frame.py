"""Sketches that are turned onto the principal axes, so that their first columns say the most.

The margins are derived in docs/exactness.md, under "The filter for all pairs".
"""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Singles
from dctree._engine.embedded import Coordinates
from dctree._engine.principal import bulk_of, principal_axes
from dctree._engine.sketch import CLIP, ROUNDOFF, UNDERFLOW_MARGIN, scale_for
from dctree._runtime.blas import one_blas_thread
from dctree._runtime.workers import Workers

SLAB = 64  # a sketch is read this many columns at a time
CLIPPED_SLACK = ROUNDOFF * CLIP  # a row that was clipped has more
_AXES = 192  # the directions beyond these stay in no order
_ROWS_PER_AXIS = 16  # in the sample that they are fitted to
_RADIUS_EXPONENT = 14
RADIUS = 2**_RADIUS_EXPONENT  # of whole rows, so that an int32 holds any sum of squares of two
_CHUNK = 2**17  # coordinates at a time


class Sketch(NamedTuple):
    rows: Singles  # (n, whole slabs)
    slack: Singles  # how far rounding may have moved each
    whole: Ints  # the rows as whole numbers, two int16 in each entry
    squares: Ints  # (n, slabs) their sum up to the end of each slab

    def take(self, points: Ints) -> Sketch:
        return Sketch._make(it.take(points, axis=0) for it in self)


class Frame(NamedTuple):
    """A shift, a scale and then the rotation x - x @ left @ right, a product of reflections."""

    origin: Floats
    scale: float
    left: Floats  # (p, axes)
    right: Floats

    @staticmethod
    @one_blas_thread()
    def fitted(points: Coordinates) -> Frame:
        n, p = points.shape
        axes = max(min(_AXES, p, n // _ROWS_PER_AXIS), 1)
        sample = points[:: n // (_ROWS_PER_AXIS * _AXES) + 1]
        origin, radius = bulk_of(sample)
        normals = np.tril(np.linalg.qr(principal_axes(sample - origin, axes, 1), "raw")[0].T, -1)
        normals += np.eye(*normals.shape)
        overlaps = np.triu(normals.T @ normals) * (1 - np.eye(axes) / 2)
        scale = scale_for(radius, _RADIUS_EXPONENT)
        return Frame(origin, scale, normals, np.linalg.solve(overlaps, normals.T))

    def sketch(self, points: Coordinates, workers: Workers) -> Sketch:
        n, (p, axes) = len(points), self.left.shape
        width = p + -p % SLAB
        sketch = Sketch(
            np.zeros((n, width), np.float32),
            np.empty(n, np.float32),
            np.empty((n, width // 2), np.int32),
            np.empty((n, width // SLAB), np.int32),
        )
        margin = 2 * ROUNDOFF + p * axes**2 * 2.0**-50

        @one_blas_thread()
        def turn(chunk: slice) -> None:
            rows = points[chunk] - self.origin
            rows *= self.scale
            size = np.sqrt(np.vecdot(rows.clip(-CLIP, CLIP, out=rows), rows))
            np.subtract(rows, rows @ self.left @ self.right, out=sketch.rows[chunk, :p])
            sketch.slack[chunk] = margin * size + UNDERFLOW_MARGIN**0.5
            # Drawing far rows in to the radius, like clipping, only shortens distances.
            inward = 1 / np.maximum(size / RADIUS, 1).astype(np.float32)
            whole = np.rint(sketch.rows[chunk] * inward[:, None]).astype(np.int32)
            sketch.whole.view(np.int16)[chunk] = whole
            slabs = whole.reshape(len(whole), -1, SLAB)
            sketch.squares[chunk] = np.einsum("ijk,ijk->ij", slabs, slabs).cumsum(axis=1)

        with one_blas_thread():
            workers.chunks(turn, n, max(_CHUNK // p, 64))
        return sketch
