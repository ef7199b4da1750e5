"""``LevelSetTree`` under its defaults."""

import pickle

import numpy as np
import pytest

from dctree import LevelSetTree
from inputs import crater

pytestmark = pytest.mark.filterwarnings("error")
R = np.random.default_rng


def around(r, n, centers):
    centers = np.asarray(centers, float)
    return centers[np.arange(n) % len(centers)] + r.normal(size=(n, centers.shape[1]))


def row(r, n, k, p=2):
    return around(r, n, 10 * np.outer(range(k), np.eye(p)[0]))


PLAIN = {
    "outlier": (3, lambda r, n: np.r_[row(r, n, 3), [[300, 0]]]),
    "outliers": (3, lambda r, n: np.r_[row(r, n, 3), 1e6 * r.normal(size=(n // 20, 2))]),
    "sentinels": (3, lambda r, n: np.r_[row(r, n, 3), np.full((n // 50, 2), -99999)]),
    "5 in a row": (5, lambda r, n: row(r, n, 5)),
    "10 in one column": (10, lambda r, n: row(r, n, 10, 1)),
    "5 in three columns": (5, lambda r, n: row(r, n, 5, 3)),
    "3 by 3": (9, lambda r, n: around(r, n, 10 * np.indices((3, 3)).reshape(2, -1).T)),
    "rounded": (3, lambda r, n: (2 * row(r, n, 3)).round()),
    "cube": (1, lambda r, n: r.random((n, 3))),
    "square": (1, lambda r, n: r.random((n, 2))),
    "Gaussian": (1, lambda r, n: r.normal(size=(n, 2)) * [30, 1]),
}
STRAY = np.r_[row(R(0), 600, 3), [[300, 0], [0, -1e9]]]


@pytest.mark.parametrize("n", [200, 5000])
@pytest.mark.parametrize("kind", PLAIN)
def test_plain_cases(kind, n):
    k, draw = PLAIN[kind]
    assert sum(LevelSetTree(draw(R(s), n)).select_modes().n_clusters == k for s in range(10)) >= 9


def test_a_rare_group_is_found():
    X = R(0).normal(size=(20200, 2))
    X[:100, 0] += 10
    X[100:200, 1] += 10
    assert LevelSetTree(X).select_modes().n_clusters == 3


@pytest.mark.parametrize("options", [{}, {"grid": 32}, {"kernel": "epanechnikov"}])
@pytest.mark.parametrize("scale", [None, "robust"])
def test_rows_outside_the_box_are_noise_and_survive_saving(options, scale):
    tree = LevelSetTree(STRAY, scale=scale, **options)
    found = tree.select_modes()
    assert found.n_clusters == 3
    assert found.labels.tolist()[-2:] == [-1, -1]
    assert found.predict(STRAY).equals(found.labels)
    assert sorted(tree.prune(5).modes[0].round(-1)) == [0, 10, 20]
    loaded = pickle.loads(pickle.dumps(tree))
    assert loaded.branches().equals(tree.branches())
    assert loaded.select_modes().labels.equals(found.labels)


def test_predict_agrees_where_the_root_is_the_cluster():
    X = np.r_[R(0).normal(size=(500, 2)), [[300, 0]]]
    found = LevelSetTree(X).select_modes()
    assert found.predict(X).equals(found.labels)


@pytest.mark.parametrize("power", [-600, 0, 530])
def test_row_order_and_powers_of_two_change_nothing(power):
    order = R(0).permutation(len(STRAY))
    first, second = LevelSetTree(STRAY), LevelSetTree(STRAY[order] * 2.0**power)
    np.testing.assert_array_equal(second.bandwidth, first.bandwidth * 2.0**power)
    np.testing.assert_array_equal(second.select_modes().labels, first.select_modes().labels[order])


def test_a_given_bandwidth_keeps_the_whole_box_and_60_levels():
    tree = LevelSetTree(crater(), 0.5)
    assert len(tree.modes) == 15
    assert tree.branches()["volume"].iloc[0] == pytest.approx(164.361795, abs=5e-7)
    assert tree.select_modes().labels.equals(tree.select_modes(60).labels)
    assert tree.select_modes(significance=3).n_clusters == 1


def test_code_names_the_rule():
    chosen, given = LevelSetTree(STRAY), LevelSetTree(crater(), 0.5)
    assert chosen.select_modes().to_code() == "tree.select_modes(significance=3.0)"
    assert chosen.prune(7).select_modes().to_code() == "tree.select_modes(n_levels=7)"
    assert given.select_modes().to_code() == "tree.select_modes(n_levels=60)"
    with pytest.raises(ValueError, match="not both"):
        chosen.select_modes(60, significance=3)


@pytest.mark.parametrize(
    "X", [[0, 1], [0, 1, 5], [0] * 50 + [1], [[0, 0], [1, 1]] * 20, np.r_[np.arange(50.0), 1e30]]
)
def test_tiny_and_degenerate_tables(X):
    assert LevelSetTree(X).select_modes().n_clusters >= 1
