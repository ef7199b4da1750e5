"""Places on the Earth, as latitudes and longitudes in degrees."""

import numpy as np

from dctree._arrays import Floats


def degrees(vectors: Floats) -> tuple[Floats, Floats]:
    """Return the latitudes and longitudes that some vectors (3, places) point to."""
    x, y, z = vectors
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


def western_edge(longitudes: Floats) -> float:
    """Return the longitude that follows the widest gap among some, going east."""
    rising = np.sort(longitudes % 360)
    return float(rising[np.diff(rising, prepend=rising[-1] - 360).argmax()])


def east_of(edge: float, longitudes: Floats) -> Floats:
    """Return ``longitudes`` in the 360 degrees from ``edge`` on. Those there stay as they are."""
    return np.asarray(longitudes - 360 * np.floor((longitudes - edge) / 360))


def least_longitude(longitudes: Floats) -> float:
    """Return where a table's longitudes begin: at 0 if they run on past 180."""
    return 0.0 if np.nanmax(longitudes) > 180 else -180.0
