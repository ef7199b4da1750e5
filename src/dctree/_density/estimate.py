"""A kernel estimate on a grid. Lengths are in cells, so the scale of the data cannot matter."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats
from dctree._runtime.blas import one_blas_thread
from dctree._runtime.workers import Workers

_BLOCK = 2**20  # about the most values in one block's factor


class Kernel(NamedTuple):
    """A density on the line, at bandwidth 1. Several columns take the product."""

    density: Callable[[Floats], Floats]
    deviation: float
    roughness: float  # the integral of its square


def _gaussian(u: Floats) -> Floats:
    # Subnormal numbers are slow, and have too few digits to count.
    return np.exp(-0.5 * u * u, np.zeros_like(u), where=np.abs(u) < 37.5) / math.sqrt(2 * math.pi)


def _epanechnikov(u: Floats) -> Floats:
    return 0.75 * np.maximum(1 - u * u, 0.0)


KERNELS = {
    "gaussian": Kernel(_gaussian, 1.0, 0.5 / math.sqrt(math.pi)),
    "epanechnikov": Kernel(_epanechnikov, 5**-0.5, 0.6),
}


def cell_masses(
    places: Floats, shape: tuple[int, ...], bandwidths: Floats, kernel: Kernel, workers: Workers
) -> Floats:
    """Return the estimate at each cell's centre, times the volume of a cell.

    Cell i of an axis runs from i to i + 1. The kernel is a product, so the grid is one matrix
    product over the rows, of the weights on its first axes with those on the others.
    """
    axes = range(len(shape))
    half = min(axes, key=lambda at: math.prod(shape[:at]) + math.prod(shape[at:]))
    total = np.zeros((math.prod(shape[:half]), math.prod(shape[half:])))
    step = max(_BLOCK // max(total.shape), 1)

    def weights(block: Floats, some_axes: range) -> Floats:
        product = np.ones((len(block), 1))
        for axis in some_axes:
            offsets = np.arange(shape[axis]) + 0.5 - block[:, axis, None]
            factor = kernel.density(offsets / bandwidths[axis]) / bandwidths[axis]
            product = (product[:, :, None] * factor[:, None, :]).reshape(len(block), -1)
        return product

    # One thread, or the last digits could depend on how many there are.
    with one_blas_thread(), np.errstate(under="ignore", over="ignore"):
        for first in range(0, len(places), step):
            block = places[first : first + step]
            total += weights(block, axes[:half]).T @ weights(block, axes[half:])
            workers.report(first + len(block), len(places))
    return total.reshape(shape) / len(places)
