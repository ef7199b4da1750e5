"""Details and membership, of the table's rows and of new ones."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, make_moons
from sklearn.neighbors import kneighbors_graph

import oracle
from dctree import DCTree, LevelSetTree
from dctree._engine import sets
from inputs import SHAPES, blobs, noisy_blobs


@pytest.mark.parametrize("shape", SHAPES)
def test_details_of_the_table_are_its_own_results(shape):
    frame = pd.DataFrame(shape(300), index=np.arange(300) * 2)
    tree = frame.dc.tree()
    for found in (
        tree.hdbscan(),
        tree.hdbscan(5).group({"a": [0]}),
        tree.k_median(3),
        tree.select([]),
    ):
        expected = {
            "cluster": found.labels,
            "name": found.names,
            "probability": found.probabilities,
            "outlier_score": tree.outlier_scores(found.min_cluster_size),
        }
        pd.testing.assert_frame_equal(found.predict(frame, details=True), pd.DataFrame(expected))


def test_details_of_new_rows_by_the_definition():
    X, new = noisy_blobs(400), np.random.default_rng(1).uniform(-30, 30, (300, 2))
    new[:150] = X[200:350] + 0.05
    tree = DCTree(X)
    found, branches = tree.hdbscan(15), tree.branches(15)
    d, dc = oracle.distances(new, X, "euclidean"), oracle.dc_distances(X, 5)
    offers = np.maximum(d, oracle.core_distances(X, 5))
    heights = np.maximum(offers.min(axis=1), np.sort(d)[:, 3])
    to_rows = np.maximum(heights[:, None], dc[offers.argmin(axis=1)])  # by way of the cheapest
    details = found.predict(new, details=True)
    assert details["cluster"].equals(found.predict(new))
    for row, (label, _, probability, score) in enumerate(details.itertuples(index=False)):
        # A row leaves a branch at the height where it joins the rows that stay to its end.
        def leaves(node, row=row):
            while node.children[0].size >= 15 > node.children[1].size:
                node = node.children[0]
            return node.dist, to_rows[row, node.leaves].max()

        assert probability == pytest.approx((label >= 0) * np.divide(*leaves(found.nodes[label])))
        height = min(leaves(tree[node])[1] for node in branches.index)
        tips = [it for it in branches.index if leaves(tree[it])[1] <= height]
        assert score == pytest.approx(1 - branches["eps_death"][tips].min() / height)


def test_details_of_rows_that_are_left_out_or_none():
    found = DCTree(blobs([(0, 0), (9, 0)])).hdbscan()
    with pytest.warns(UserWarning, match="1 of 2 rows"):
        assert found.predict([[np.nan, 0], [0, 0]], details=True).isna().sum(axis=1).tolist() == [
            4,
            0,
        ]
    assert found.predict([], details=True).shape == (0, 4)
    assert found.membership([]).shape == (0, 2)
    assert found.keep().membership().shape == (40, 0)


def assert_sound(shares, labels):
    has_label = (labels >= 0).fillna(False)
    assert shares.isna().all(axis=1).equals(labels.isna())
    assert (shares.dropna() >= 0).all(axis=None)
    assert (shares.sum(axis=1) <= 1).all()
    assert shares[has_label].idxmax(axis=1).tolist() == labels[has_label].tolist()


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "canberra", "haversine"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_row_sums_to_at_most_1_and_its_label_comes_first(shape, metric):
    X = shape(300)
    tree = DCTree(X, metric=metric)
    for found in tree.hdbscan(), tree.k_median(5).group([0, 3]), tree.hdbscan(4, method="leaf"):
        assert_sound(found.membership(), found.labels)
        assert_sound(found.membership(X + 0.3), found.predict(X + 0.3))
        pd.testing.assert_frame_equal(found.membership(X), found.membership())


@pytest.mark.filterwarnings("ignore:Left out|The cells are much wider")
def test_membership_on_other_kinds_of_tree():
    X = noisy_blobs(300)
    gapped = np.where(np.arange(300)[:, None] == 7, np.nan, X)
    for found in [
        DCTree(oracle.own_distances(X), metric="precomputed").hdbscan(15),
        DCTree(kneighbors_graph(X, 10, mode="distance"), metric="precomputed").hdbscan(15),
        DCTree(gapped, weights=np.arange(300) % 3).hdbscan(),
        LevelSetTree(X, 0.3).level_set(mass=0.9),
    ]:
        assert_sound(found.membership(), found.labels)


@pytest.mark.parametrize("n", [100, 5000])
def test_a_row_between_two_clusters_shares_and_a_far_one_is_near_0(n):
    found = DCTree(blobs([(0, 0), (6, 0), (0, 40)], n, 1)).hdbscan(n_clusters=3)
    a, b, c = found.predict([(0, 0), (6, 0), (0, 40)])
    inside, between, far = found.membership([(0, 0), (3, 0), (60, 0)]).to_numpy()
    assert inside[a] > 0.8
    assert min(between[[a, b]]) > 0.1 > 10 * between[c]
    assert far.sum() < 0.01
    assert far.argmax() == b


def test_membership_follows_shapes_and_places_the_noise_in_many_columns():
    moons = DCTree(make_moons(2000, noise=0.05, random_state=0)[0]).hdbscan(100)
    assert moons.membership().max(axis=1).quantile(0.05) > 0.8
    found = DCTree(load_digits().data).hdbscan(20)
    noise, filled = found.labels < 0, found.fill_noise().labels
    nearest = filled[noise].map(found.labels.groupby(filled).max())
    assert (found.membership()[noise].idxmax(axis=1) == nearest).mean() > 0.85


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
def test_membership_is_the_same_compiled_and_in_any_row_order(metric, monkeypatch):
    frame = pd.DataFrame(noisy_blobs(1500, 3))
    expected = frame.dc.tree(metric=metric).hdbscan().membership()
    monkeypatch.setattr(sets, "_COMPILED_FROM", 0)
    found = frame.sample(frac=1, random_state=0).dc.tree(metric=metric).hdbscan()
    pd.testing.assert_frame_equal(found.membership().sort_index(), expected, check_exact=True)
