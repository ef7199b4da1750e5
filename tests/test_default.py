"""The clustering that comes with no options, and the floor under repeated rows."""

import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score

from dctree import DCTree
from dctree._public import inner
from inputs import SHAPES, blobs, col, shared_table


def labels(X, **options):
    return DCTree(X, **options).hdbscan().labels.to_numpy(int)


def sizes(clustering):
    return [node.size for node in clustering.nodes]


def agreement(found, *group_sizes):
    return adjusted_rand_score(np.repeat(np.arange(len(group_sizes)), group_sizes), found)


def jittered(X, by):
    return X + np.random.default_rng(1).normal(0, by, X.shape)


def blob(kind, n, p, seed):
    return getattr(np.random.default_rng([n, p, seed]), kind)(size=(n, p))


@pytest.mark.parametrize("kind", ["normal", "uniform"])
@pytest.mark.parametrize(
    ("n", "columns", "seeds"),
    [
        (30, range(1, 11), 15),
        (300, range(1, 11), 8),
        (3000, (1, 2, 3, 5, 10), 3),
        (100_000, (1, 2, 3), 1),
    ],
)
def test_a_blob_is_one_cluster(kind, n, columns, seeds):
    for p in columns:
        for seed in range(seeds):
            found = labels(blob(kind, n, p, seed))
            assert found.max() == 0, (p, seed)
            assert (found == 0).mean() >= (0.75 if n == 30 else 0.85), (p, seed)


@pytest.mark.parametrize("n", [30, 3000])
def test_the_outliers_of_one_cluster_are_noise(n):
    X = np.vstack([blobs([(0, 0)], n), [(50, 50)]])
    found = labels(X)
    assert found[-1] == -1
    assert (found[np.linalg.norm(X, axis=1) < 0.45] == 0).all()


@pytest.mark.parametrize("min_points", [1, 2, 15, 40])
def test_other_min_points(min_points):
    def count(X):
        return DCTree(X, min_points).hdbscan().n_clusters

    assert [count(blob("uniform", 1000, p, 0)) for p in (1, 2, 3)] == [1, 1, 1]
    assert count(make_moons(1000, noise=0.06, random_state=0)[0]) == 2
    assert count(blobs([(0, 0), (6, 0), (0, 6)], 300, 1)) == 3


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("centres", "n", "least"),
    [
        ([(0, 0), (4.5, 0)], 500, 0.85),
        (5 * np.array(list(np.ndindex(4, 4))), 100, 0.85),
        ([(0,), (7,), (14,)], 1000, 0.95),
        (6 * np.eye(16)[:5], 200, 0.9),
    ],
)
def test_touching_groups_stay_apart(centres, n, least, seed):
    found = DCTree(blobs(centres, n, 1, seed)).hdbscan().fill_noise()
    assert found.n_clusters == len(centres)
    assert agreement(found.labels, *[n] * len(centres)) > least


@pytest.mark.parametrize("seed", range(8))
def test_overlapping_groups_are_found_as_often_as_by_the_textbook(seed):
    # At four deviations apart, any excess of mass joins two of these groups now and then.
    tree = DCTree(blobs([(0, 0), (4, 0), (2, 4)], 300, 1, seed))
    assert 2 <= tree.hdbscan(30).n_clusters <= tree.hdbscan().n_clusters <= 3


@pytest.mark.parametrize("seed", range(4))
def test_evenly_spaced_shapes_part_at_a_neck(seed):
    X = np.array(list(np.ndindex(41, 21))) / 10 - (2, 1)
    X = X[abs(abs(X[:, 0]) - 1) + abs(X[:, 1]) < 1.05]
    found = labels(X + np.random.default_rng(seed).normal(0, 0.02, X.shape))
    # The density is flat, so the jitter decides just where in the neck the boundary falls.
    sides = [set(found[side * X[:, 0] > 0.5]) - {-1} for side in (-1, 1)]
    assert sides in ([{0}, {1}], [{1}, {0}])


def test_a_large_table_does_not_shatter():
    assert labels(blobs([(0, 0), (4, 0)], 50_000, 1)).max() == 1


def test_thin_ribbons_stay_whole():
    X = np.random.default_rng(0).uniform(0, (400, 1), (12_000, 2))
    X[6000:, 1] += 3
    assert agreement(labels(X), 6000, 6000) > 0.99


@pytest.mark.parametrize("gap", [3, 10])
def test_many_small_groups(gap):
    found = DCTree(blobs(gap * np.array(list(np.ndindex(10, 10))))).hdbscan()
    assert sizes(found) == [20] * 100


def test_a_rare_group_is_found_and_clumps_of_noise_are_not():
    noise = np.random.default_rng(0).uniform(-30, 30, (2000, 2))
    X = np.vstack([blobs([(0, 0), (12, 0)], 10_000, 1), blobs([(60, 60)], 25), noise])
    found = labels(X)
    assert found.max() == 2
    assert np.flatnonzero(found == 2).tolist() == list(range(20_000, 20_025))


def test_a_rare_group_does_not_shatter_the_others():
    X = np.random.default_rng(0).random((60_000, 2)) + np.repeat([(0, 0), (1.02, 0)], 30_000, 0)
    found = labels(np.vstack([X, blobs([(9, 9)], 16, 0.01)]))
    assert agreement(found, 30_000, 30_000, 16) > 0.99
    assert (found[-16:] == 2).all()


def test_most_earthquakes_are_clustered():
    table = shared_table("earthquakes")[["Latitude", "Longitude"]]
    assert (labels(table, metric="haversine") >= 0).mean() > 0.75


@pytest.mark.parametrize("jitter", [0, 1e-9])
@pytest.mark.parametrize("size", [None, 5, 10])
def test_repeated_rows(jitter, size):
    copies = jittered(np.repeat([(0.5, 0), (-0.5, 0)], 5, axis=0), jitter)
    tree = DCTree(np.vstack([blobs([(0, 0), (20, 0)], 40, 1), copies]))
    found = tree.hdbscan(size)
    assert found.labels.tolist() == [0] * 40 + [1] * 40 + [0] * 10
    scores = found.probabilities, tree.outlier_scores(size), tree.branches(size).stability
    assert all(np.isfinite(score).all() for score in scores)


@pytest.mark.parametrize("jitter", [0, 1e-9])
class TestMostlyRepeatedRows:
    def test_every_row_repeated(self, jitter):
        X = np.repeat(blobs([(0, 0), (20, 0), (0, 20)], 60, 1), 8, axis=0)
        assert agreement(labels(jittered(X, jitter)), 480, 480, 480) == 1

    @pytest.mark.parametrize("step", [0.1, 0.5, 1])
    def test_rounded_blobs(self, jitter, step):
        X = np.round(blobs([(0, 0), (12, 0), (0, 12)], 1000, 1) / step) * step
        assert agreement(labels(jittered(X, jitter)), 1000, 1000, 1000) > 0.99

    def test_one_rounded_blob(self, jitter):
        found = labels(jittered(np.round(blobs([(0, 0)], 3000, 2)), jitter))
        assert found.max() == 0
        assert (found == 0).mean() > 0.99

    @pytest.mark.parametrize("k", [2, 3, 20])
    def test_a_few_values_are_a_cluster_each(self, jitter, k):
        X = np.repeat(blobs([(0, 0)], k), 100, axis=0)
        assert agreement(labels(jittered(X, jitter)), *[100] * k) == 1


@pytest.mark.parametrize("far", [1e4, 1e8, 1e12])
class TestManyScales:
    def test_tight_groups_keep_their_inner_structure(self, far):
        X = blobs([(x + far * k**2, 0) for k in range(4) for x in (0, 5)], 50)
        assert agreement(labels(X), *[50] * 8) == 1

    @pytest.mark.parametrize("copies", [1, 4])
    def test_a_sentinel_flattens_nothing(self, far, copies):
        X = np.vstack([blobs([(0, 0), (5, 0)], 50), np.full((copies, 2), far)])
        assert labels(X).tolist() in ([a] * 50 + [1 - a] * 50 + [-1] * copies for a in (0, 1))


def test_all_alike():
    assert labels(np.ones((12, 2))).tolist() == [0] * 12
    assert labels(np.vstack([np.ones((12, 2)), [(9, 9)]])).tolist() == [0] * 12 + [-1]


@pytest.mark.parametrize("n", range(1, 8))
def test_tiny(n):
    for min_points in {1, min(n, 5)}:
        assert labels(col(*range(n)), min_points=min_points).tolist() == [0] * n


def test_cosine():
    r = np.random.default_rng(0)
    X = blobs([(1, 0, 0), (0, 1, 0)], 40, 0.02) * r.uniform(1, 100, (80, 1))
    assert agreement(labels(X, metric="cosine"), 40, 40) == 1
    exact = np.repeat([(1, 2, 0), (3, 1, 1)], 40, axis=0) * r.uniform(1, 100, (80, 1))
    assert agreement(labels(exact, metric="cosine"), 40, 40) == 1


def test_deep_tree():
    assert (labels(col(*np.arange(100_000.0) ** 2)) == 0).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_row_order_and_scale_change_nothing(shape):
    X, shuffle = shape(1500), np.random.default_rng(0).permutation(1500)
    expected = labels(X)
    assert (labels(X[shuffle]) == expected[shuffle]).all()
    for factor in (2.0**-600, 2.0**530):
        assert (labels(X * factor) == expected).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_default_clusters_lie_on_the_default_branches(shape):
    tree = DCTree(shape(1500))
    branches = inner(tree).condensed(tree.hdbscan().min_cluster_size)
    assert (branches.holding(inner(tree.hdbscan()).nodes) >= 0).all()


def test_options_apply_without_a_size():
    tree = DCTree(blobs([(0, 0), (2, 0), (30, 0), (32, 0)], sd=0.1))
    assert sizes(tree.hdbscan()) == sizes(tree.hdbscan(method="leaf")) == [20] * 4
    assert sizes(tree.hdbscan(epsilon=5)) == [40, 40]
    assert sizes(tree.hdbscan(epsilon=100)) == [80]
    assert sizes(tree.hdbscan(epsilon=5, max_cluster_size=30)) == [20] * 4
    assert max(sizes(DCTree(blob("uniform", 1000, 2, 0)).hdbscan(max_cluster_size=200))) <= 200
