"""Whole weights equal repeated rows, and real ones scikit-learn's weighted DBSCAN."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import DBSCAN

import oracle
from dctree import DCTree
from dctree.sklearn import DCTreeClustering
from inputs import SHAPES, blobs, noisy_blobs


def both(X, weights, m=5, **options):
    """Return the weighted tree, that of the repeated rows, and each row's first copy."""
    frame = pd.DataFrame(X).assign(kind=np.arange(len(X)) % 3 == 0)
    repeated = frame.loc[frame.index.repeat(weights)].reset_index(drop=True)
    trees = (
        frame.assign(w=weights).dc.tree(m, weights="w", **options),
        repeated.dc.tree(m, **options),
    )
    return *trees, np.cumsum(weights) - weights


def assert_same_answers(tree, repeated, first, m):
    close = np.testing.assert_allclose
    np.testing.assert_array_equal(tree.dc_distances(), repeated.dc_distances(first))
    eps = float(np.median(tree.spanning_tree().dist))
    for ask in (
        lambda it: it.core_distances,
        lambda it: it.density(log=True),
        lambda it: it.outlier_scores(),
        lambda it: it.outlier_scores(3),
    ):
        close(ask(tree), ask(repeated)[first])
    for size in 2, 4, None:
        close(*(it.branches(size).drop(columns="parent") for it in (tree, repeated)))
    for select in (
        lambda it: it.dbscan(eps),
        lambda it: it.dbscan(eps, min_cluster_size=6).fill_noise(),
        lambda it: it.hdbscan(3),
        lambda it: it.hdbscan(2 * m + 1, method="leaf"),
        lambda it: it.hdbscan(),
        lambda it: it.level_set(mass=0.6),
        lambda it: it.k_median(2),
    ):
        ours, theirs = select(tree), select(repeated)
        if theirs.nodes and min(node.size for node in theirs.nodes) == 1 < m:
            continue  # one copy of a row was taken by itself
        assert ours.labels.tolist() == theirs.labels[first].tolist()
        assert ours.cost == pytest.approx(theirs.cost)
        assert ours.min_cluster_size == theirs.min_cluster_size
        assert ours.score() == pytest.approx(theirs.score())
        close(ours.probabilities, theirs.probabilities[first])
        summaries = (it.summary().drop(columns="central_row") for it in (ours, theirs))
        pd.testing.assert_frame_equal(*summaries, check_dtype=ours.n_clusters > 0)
        if ours.n_clusters > 1:
            pd.testing.assert_frame_equal(ours.explain(1).drop("w"), theirs.explain(1))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("most", [3, 9])
def test_whole_weights_equal_repeated_rows(path, shape, most):
    weights = np.random.default_rng(most).integers(1, most + 1, 150)
    assert_same_answers(*both(shape(150), weights), 5)


@pytest.mark.parametrize("scale", ["standard", "robust", "log", "quantile", "auto"])
def test_scales_count_weight(scale):
    weights = np.random.default_rng(0).integers(1, 6, 200)
    assert_same_answers(*both(noisy_blobs(200).round() * [1, 100], weights, scale=scale), 5)


@given(st.integers(0, 10**6), st.integers(8, 40), st.integers(1, 8))
def test_any_small_table_equals_its_repeated_rows(seed, n, m):
    r = np.random.default_rng(seed)
    assert_same_answers(*both(r.normal(size=(n, 2)).round(seed % 3), r.integers(1, 7, n), m), m)


def test_the_elbow_and_new_rows_count_weight():
    X = blobs([(0, 0), (9, 0), (0, 9), (30, 30)])
    tree, repeated, _ = both(X, np.random.default_rng(1).integers(1, 4, len(X)))
    assert tree.k_means().n_clusters == repeated.k_means().n_clusters
    new = X + np.random.default_rng(2).normal(0, 0.4, X.shape)
    for select in DCTree.hdbscan, lambda it: it.hdbscan(8), lambda it: it.dbscan(0.3):
        assert select(tree).predict(new).equals(select(repeated).predict(new))


@pytest.mark.parametrize("m", [1, 5, 30])
@pytest.mark.parametrize("spread", [0.3, 2.5])
def test_real_weights_equal_scikit_learn(path, m, spread):
    X, weights = noisy_blobs(), np.random.default_rng(m).lognormal(-spread, spread, 400)
    tree = DCTree(X, m, weights=weights)
    distances = oracle.own_distances(X)
    order = distances.argsort(axis=1)
    enough = (weights[order].cumsum(axis=1) < m).sum(axis=1)
    assert tree.core_distances.tolist() == np.sort(distances)[np.arange(400), enough].tolist()
    for eps in 0.3, 1, 4:
        ours, theirs = tree.dbscan(eps), DBSCAN(eps, min_samples=m).fit(X, sample_weight=weights)
        core = np.flatnonzero(ours.point_types == "core")
        assert core.tolist() == theirs.core_sample_indices_.tolist()
        assert oracle.same_partition(ours.labels[core], theirs.labels_[core])
        assert (ours.labels < 0).tolist() == (theirs.labels_ < 0).tolist()
        sizes = pd.Series(weights).groupby(ours.labels).sum().drop(-1, errors="ignore")
        np.testing.assert_allclose(ours.summary()["share"], sizes / weights.sum())


def test_weights_that_should_reach_min_points_do():
    assert DCTree(np.arange(10.0), 1, weights=[0.1] * 10).core_distances[0] == 9


def test_real_weights_replay_and_pickle_in_any_row_order():
    frame = pd.DataFrame(noisy_blobs()).assign(w=np.random.default_rng(0).random(400) * 3)
    found = frame.dc.tree(weights="w", scale="standard").hdbscan().rename({0: "big"})
    tree = frame.sample(frac=1, random_state=0).dc.tree(weights=frame.w, scale="standard")
    assert tree.columns == [0, 1]
    assert eval(found.to_code(), {"tree": tree}).names.sort_index().equals(found.names)
    assert tree.hdbscan().summary()["size"].equals(found.summary()["size"])
    loaded = pickle.loads(pickle.dumps(found))
    assert loaded.summary().equals(found.summary())
    assert loaded.tree.rebuild(7).root.size == found.tree.root.size


@pytest.mark.parametrize("draw", ["random", "lognormal", "pareto", "large"])
def test_weights_that_vary_by_chance_shatter_no_blob(draw):
    found = []
    for r in map(np.random.default_rng, range(10)):
        weights = {
            "random": r.random(600) * 2,
            "lognormal": r.lognormal(size=600),
            "pareto": 1 + r.pareto(1.5, 600).astype(int),
            "large": r.integers(100, 100_000, 600),
        }[draw]
        X = r.normal(size=(600, 2)) + np.arange(600)[:, None] % 3 * [8, 0]
        found.append(DCTree(X, weights=weights).hdbscan().n_clusters)
    assert found.count(3) >= 9, found


@pytest.mark.parametrize("noise", [0, 0.5])
def test_weights_alone_make_hot_spots(noise):
    r, centres = np.random.default_rng(0), np.array([(0.2, 0.2), (0.8, 0.3), (0.5, 0.8)])
    X = r.random((3000, 2))
    weights = 1 + 200 * np.exp(-((oracle.distances(X, centres).min(axis=1) / 0.1) ** 2))
    found = DCTree(X, weights=weights * r.lognormal(0, noise, 3000)).hdbscan()
    assert (DCTree(X).hdbscan().n_clusters, found.n_clusters) == (1, 3)
    assert sorted(found.predict(centres)) == [0, 1, 2]


def test_a_row_of_no_weight_changes_nothing_and_is_labelled_as_a_new_one():
    X, weights = noisy_blobs(), np.arange(400) % 4
    tree, without = DCTree(X, weights=weights), DCTree(X[weights > 0], weights=weights[weights > 0])
    for select in DCTree.hdbscan, lambda it: it.dbscan(0.7):
        assert select(tree).labels.tolist() == select(without).predict(X).tolist()
        assert select(tree).names.notna().all()


def test_a_series_goes_by_its_index_only_where_the_table_has_one():
    frame = pd.DataFrame({"x": [0, 1, 2, 50, 51, 52], "w": [5, 5, 5, 1, 1, 1]})[::-1]
    for data, weights in (frame[["x"]], frame.w[::-1]), (frame.x.to_numpy(), frame.w):
        assert DCTree(data, weights=weights).dbscan(2).labels.tolist() == [-1, -1, -1, 0, 0, 0]


def test_the_estimator_takes_sample_weight():
    X, weights = noisy_blobs(), np.arange(400) % 3 + 0.5
    labels = DCTreeClustering(eps=0.5).fit_predict(X, sample_weight=weights)
    assert labels.tolist() == DCTree(X, weights=weights).dbscan(0.5).labels.tolist()
    assert labels.tolist() != DCTreeClustering(eps=0.5).fit_predict(X).tolist()


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1, -1, 1], "position 1 is negative"),
        ([1, 1, np.nan], "position 2 is missing"),
        ([np.inf, 1, 1], "position 0 is infinite"),
        ([0, 0, 0], "all be zero"),
        ([1, 2], "each of the 3 rows"),
        (np.ones((3, 2)), r"shape \(3, 2\)"),
        ([1e300, 1, 1], "larger unit"),
        ([0.1, 0.1, 0.1], "weigh only 0.3"),
        ("text", "must be numbers"),
        ("sizes", "Did you mean 'size'"),
        (pd.Series([1, 1, 1], list("abz")), "index of weights lacks rows"),
    ],
)
def test_bad_weights(weights, cause):
    frame = pd.DataFrame({"x": [0, 1, 2], "size": 1, "text": "a"}, list("abc"))
    with pytest.raises(ValueError, match=cause):
        frame.dc.tree(2, weights=weights)


def test_fewer_points_than_min_points_with_weights_that_are_not_whole(path):
    X = np.repeat([[0.0], [1.0], [3.0]], 20, 0)
    assert DCTree(X, 30, weights=np.full(60, 1.01)).core_distances[::20].tolist() == [1, 1, 2]
