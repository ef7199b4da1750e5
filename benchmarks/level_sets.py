"""Times the grid estimate against ``scipy.stats.gaussian_kde``, and the tree against its cells.

Run ``python benchmarks/level_sets.py``.
"""

import itertools
import timeit
from functools import partial

import numpy as np
from scipy.stats import gaussian_kde

from dctree import LevelSetTree
from dctree._density.components import grid_hierarchy
from shapes import blobs

ROWS = 20_000
SIDES = {2: (128, 256, 512, 1024, 2048), 4: (12, 16, 24, 32, 44)}  # by number of columns


def seconds(job):
    """Return the best of three runs, so that compiling does not count."""
    return min(timeit.repeat(job, number=1, repeat=3))


def against_scipy():
    # With uncorrelated columns SciPy's kernel is a product too, and the two estimates are equal.
    X = blobs(ROWS, 2)
    X = np.linalg.qr(X - X.mean(axis=0))[0]
    build = partial(LevelSetTree, X, X.std(axis=0, ddof=1) * ROWS ** (-1 / 6), 256)  # Scott's rule
    ours, tree = seconds(build), build()
    centers = np.array(list(itertools.product(*tree.grid_centers))).T
    start = timeit.default_timer()
    values = gaussian_kde(X.T)(centers)
    theirs = timeit.default_timer() - start
    difference = np.abs(tree.grid_values.ravel() / values - 1).max()
    print(f"{ROWS:,} rows on a 256 x 256 grid")
    print(f"  scipy.stats.gaussian_kde       {theirs:7.3f} s")
    print(f"  LevelSetTree, tree included    {ours:7.3f} s, {theirs / ours:.0f} times as fast")
    print(f"  largest relative difference    {difference:.1e}")


def against_cells(p):
    print(f"\nThe tree alone, in {p} columns\n{'cells':>11}{'seconds':>10}{'ns a cell':>12}")
    X, cells, times = blobs(2000, p), [], []
    for side in SIDES[p]:
        heights = -LevelSetTree(X, 4, side).grid_values
        rows = np.histogramdd(X, side)[0].astype(np.int64).ravel()
        cells.append(heights.size)
        times.append(seconds(partial(grid_hierarchy, heights, rows)))
        print(f"{cells[-1]:11,}{times[-1]:10.3f}{1e9 * times[-1] / cells[-1]:12.0f}")
    print(f"  time grows as cells ** {np.polyfit(np.log(cells), np.log(times), 1)[0]:.2f}")


if __name__ == "__main__":
    against_scipy()
    for p in SIDES:
        against_cells(p)
