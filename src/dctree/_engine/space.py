"""What the engine needs of a metric: coordinates, compared by a *reduced* distance.

The reduced distance rises with the real one and is cheaper: a sum of squares for a Euclidean
distance, and the same between points on the unit sphere for cosine and haversine.
"""

from enum import IntEnum

import numpy as np

from dctree._arrays import Floats


class Norm(IntEnum):
    """How coordinate differences add up to a reduced distance. The names are SciPy's."""

    sqeuclidean = 0
    cityblock = 1
    chebyshev = 2


class Space:
    """The base of all metrics. ``norm`` is set where a search can prune by coordinates."""

    norm: Norm | None = None

    def embed(self, rows: Floats) -> Floats:
        """Return the coordinates of ``rows``."""
        return rows

    def pairwise(self, a: Floats, b: Floats) -> Floats:
        """Return the reduced distance, never -0.0, from each of ``a`` to each of ``b``."""
        from scipy.spatial.distance import cdist  # slow to import, and large tables never need it

        assert self.norm is not None
        return np.asarray(cdist(a, b, self.norm.name), np.float64)

    def distance(self, reduced: Floats) -> Floats:
        """Return the real distances that ``reduced`` stands for."""
        return reduced
