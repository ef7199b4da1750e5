"""The work and the memory of a build grow with its rows. Both are counted, and never timed."""

import tracemalloc

import numpy as np
import pytest

import oracle
from dctree import DCTree
from dctree._engine import paths
from dctree._engine.index import GIVEN_UP
from dctree._engine.kd import index
from inputs import gaussian, integer_grid, noisy_blobs


def rings(outer, inner, p, spread, count=1):
    """Spheres around tight centres, from which all of a sphere is equally far."""
    around = gaussian(outer, p)
    one = np.r_[around / np.linalg.norm(around, axis=1)[:, None], gaussian(inner, p, 1) * spread]
    return np.vstack([one + 5 * at for at in range(count)])


@pytest.mark.parametrize(("p", "spread"), [(2, 1e-6), (3, 1e-6), (2, 1e-20)])
def test_a_ring_is_searched_from_outside(monkeypatch, p, spread):
    X, search, walked = rings(36_000, 24_000, p, spread), index.cheapest, []

    def spy(kd, attributes, rows, which, component, best, patience):
        search(kd, attributes, rows, which, component, best, patience)
        is_central = np.abs(rows[which]).max(axis=1) < np.abs(rows).max() / 2
        is_far = best.cost > np.abs(rows).max() ** 2 / 2
        walked.append((np.count_nonzero(is_central & is_far), (best.point == GIVEN_UP).any()))

    monkeypatch.setattr(index, "cheapest", spy)
    assert DCTree(X).root.dist == pytest.approx(1, abs=1e-5)
    central, given_up = np.sum(walked, axis=0)
    assert central < 200  # each of which has been through the whole ring
    assert given_up


@pytest.mark.parametrize("X", [rings(400, 300, 2, 1e-6, 3), noisy_blobs(2000), integer_grid(2000)])
def test_giving_up_changes_no_distance(monkeypatch, X):
    monkeypatch.setattr(paths, "choose", lambda *data: "kd")
    monkeypatch.setattr(index, "_PATIENCE", 0.01)
    np.testing.assert_array_equal(DCTree(X).dc_distances(), oracle.dc_distances(X, 5))


@pytest.mark.parametrize("table", [gaussian, integer_grid])
def test_lists_that_are_kept_from_the_build_are_those_of_a_search(monkeypatch, table):
    def basins(path):
        monkeypatch.setattr(paths, "choose", lambda *data: path)
        return DCTree(table(1500, 8))._inner.basins

    for ours, scanned in zip(basins("kd"), basins("scan"), strict=True):
        np.testing.assert_array_equal(ours, scanned)


def test_a_build_takes_under_200_bytes_a_row():
    DCTree(noisy_blobs(100_000))  # which loads the kernels
    X = noisy_blobs(500_000)
    tracemalloc.start()
    try:
        DCTree(X, n_jobs=2)
        assert tracemalloc.get_traced_memory()[1] < 200 * len(X)
    finally:
        tracemalloc.stop()
