"""The fringe, k clusters, and what edits, new rows, code and pickles make of them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_wine
from sklearn.metrics import adjusted_rand_score

import oracle
from dctree import DCTree, LevelSetTree
from dctree.sklearn import DCTreeClustering
from inputs import SHAPES, blobs, integer_grid, shared_table

X = np.vstack([blobs([(0, 0), (5, 0), (30, 0), (35, 0)], 300, 1), [(15, 60)]])
TRUTH = np.repeat(range(4), 300)
TREE = DCTree(X)
FOUND = TREE.hdbscan()


def test_the_thin_edge_is_border_and_only_the_outlier_is_noise():
    types = FOUND.point_types
    in_nodes = np.concatenate([node.leaves for node in FOUND.nodes])
    assert sorted(np.flatnonzero(types == "core")) == sorted(in_nodes)
    assert (types == "border").sum() > 20
    assert types.iloc[-1] == "noise"
    assert (types == "noise").sum() < 6
    assert adjusted_rand_score(TRUTH, FOUND.labels[:-1]) > 0.96


def test_a_size_gives_the_textbook_selection_with_no_fringe():
    found = TREE.hdbscan(50)
    assert found.labels.equals(TREE.select(found.nodes).labels)
    assert found.min_cluster_size == 50


def test_the_size_that_was_used_shows_every_cluster():
    assert 5 <= FOUND.min_cluster_size <= min(node.size for node in FOUND.nodes)


def test_a_released_cluster_is_noise_and_the_others_keep_their_rows():
    widget, labels = DCTree(X).widget, FOUND.labels
    widget.selected = widget.selected[:-1]
    assert widget.labels.equals(labels.mask(labels == 3, -1))


def test_a_merge_and_a_split_keep_the_fringe():
    a, b = FOUND.labels[[0, 300]]
    merged = FOUND.merge(a, b)
    assert merged.n_clusters == 3
    assert (merged.labels >= 0)[FOUND.labels >= 0].all()
    assert (merged.split(0, min_cluster_size=100).labels >= 0).mean() > 0.99


@pytest.mark.parametrize("k", [None, 2, 4, 7])
def test_predict_code_and_pickles_agree(k):
    found = TREE.hdbscan(n_clusters=k).rename({0: "a"})
    for edited in found, found.merge(0, 1), found.fill_noise():
        assert edited.predict(X).equals(edited.labels)
        assert (edited.predict(X + 1e-3) == edited.labels).mean() > 0.99
        order = np.random.default_rng(0).permutation(len(X))
        shuffled = DCTree(pd.DataFrame(X).iloc[order])
        replayed = eval(edited.to_code(), {"tree": shuffled})
        assert replayed.names.sort_index().tolist() == edited.names.tolist()
        assert replayed.min_cluster_size == edited.min_cluster_size
        loaded = pickle.loads(pickle.dumps(edited))
        assert loaded.point_types.equals(edited.point_types)
        assert loaded.predict(X + 0.5).equals(edited.predict(X + 0.5))
    assert (found.predict([[0, 3.2], [0, 40]]) >= 0).tolist() == [True, False]


@pytest.mark.parametrize(
    "found", [FOUND, TREE.hdbscan(method="leaf"), TREE.dbscan(n_clusters=4), FOUND.fill_noise()]
)
def test_code_leaves_nothing_to_a_default(found):
    assert found.to_code().startswith("tree.select(")
    assert eval(found.to_code(), {"tree": TREE}).labels.equals(found.labels)


def test_code_saved_for_another_default_names_its_own_rows_or_raises():
    def saved(node):
        near = dict(enumerate(X[node.leaves[0]].tolist()))
        return TREE.node(near, node.size)

    nodes = FOUND.nodes
    named = TREE.hdbscan().rename({saved(node): f"n{at}" for at, node in enumerate(nodes[:3])})
    assert named.n_clusters == 4
    for at, node in enumerate(nodes[:3]):
        assert np.flatnonzero(named.names == f"n{at}").tolist() == node.leaves.tolist()
    for node in TREE.hdbscan(400).nodes:  # each is two of the default's clusters
        with pytest.raises(ValueError, match="the default or the data has changed"):
            TREE.hdbscan().rename({saved(node): "name"})
        advised = TREE.select({"name": saved(node)})
        assert np.flatnonzero(advised.names == "name").tolist() == node.leaves.tolist()
    apart = DCTree(blobs([(0, 0), (50, 0)]))
    named = apart.hdbscan().rename({apart.node([50, 0], 20): "east"})
    assert np.flatnonzero(named.names == "east").tolist() == list(range(20, 40))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("k", [1, 2, 5, 30, 150])
def test_there_are_just_k_clusters_and_few_rows_in_none(shape, k):
    found = DCTree(shape(600)).hdbscan(n_clusters=k)
    assert found.n_clusters == k
    assert (found.labels >= 0).mean() > 0.85


def test_equal_rows_never_part_for_k():
    assert DCTree([0] * 500 + [1] * 4).hdbscan(n_clusters=2).labels.tolist() == [0] * 500 + [1] * 4
    found = DCTree(rows := [1, 1, 2, 0, 0, 0]).hdbscan(n_clusters=3)
    assert found.labels.tolist() == found.predict(rows).tolist() == [1, 1, 2, 0, 0, 0]
    with pytest.raises(ValueError, match="only 3 distinct rows"):
        found.tree.hdbscan(n_clusters=4)


def test_more_clusters_than_basins_still_have_a_useful_size():
    assert DCTree(blobs([(0, 0)], 30)).hdbscan(n_clusters=3).summary()["size"].min() > 2
    assert DCTree(X).hdbscan(n_clusters=200).summary()["size"].median() > 2


@pytest.mark.parametrize("values", [[0, 1, 2], range(1, 6), range(100)])
def test_a_far_code_among_whole_numbers_is_a_cluster_of_its_own(values):
    labels = DCTree(np.repeat([*values, -999], 100)).hdbscan().labels
    assert labels.tolist() == [0] * (100 * len(values)) + [1] * 100


def test_k_goes_to_groups_and_not_to_outliers():
    found = TREE.hdbscan(n_clusters=2)
    assert adjusted_rand_score(TRUTH // 2, found.labels[:-1]) > 0.99
    rare = np.vstack([blobs([(0, 0)], 8000, 1), blobs([(10, 0), (0, 10)], 50, 1)])
    assert DCTree(rare).hdbscan(n_clusters=3).summary()["size"].min() >= 48


def test_four_segments_of_customers_have_a_useful_size():
    spend = shared_table("marketing_campaign").filter(regex="Mnt|Income").dropna()
    labels = DCTreeClustering(n_clusters=4).fit_predict((spend - spend.mean()) / spend.std())
    assert np.bincount(labels[labels >= 0]).min() > len(spend) / 50


def test_real_tables():
    digits, wine = load_digits(), load_wine()
    assert adjusted_rand_score(digits.target, pd.DataFrame(digits.data).dc.cluster()) > 0.8
    assert adjusted_rand_score(wine.target, pd.DataFrame(wine.data).dc.cluster()) > 0.7


@pytest.mark.parametrize("metric", ["manhattan", "cosine", "haversine", "canberra", "precomputed"])
def test_every_metric(metric):
    rows = blobs([(40, 10), (10, 40), (40, 40)], 80, 1.5)
    tree = DCTree(oracle.own_distances(rows) if metric == "precomputed" else rows, metric=metric)
    for it in tree, pickle.loads(pickle.dumps(tree)):
        assert adjusted_rand_score(np.repeat(range(3), 80), it.hdbscan().labels) > 0.95


@pytest.mark.parametrize("p", [2, 6])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_path_and_thread_count_gives_the_same(path, shape, p, monkeypatch):
    rows, new = shape(900, p), integer_grid(200, p, 1) + 0.5
    found = DCTree(rows, n_jobs=2).hdbscan(n_clusters=6)
    predicted = found.predict(new)
    monkeypatch.setattr("dctree._engine.paths.choose", lambda *data: "scan")
    expected = DCTree(rows, n_jobs=1).hdbscan(n_clusters=6)
    assert found.labels.equals(expected.labels)
    assert predicted.equals(expected.predict(new))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: TREE.hdbscan(10, n_clusters=2), "no other option"),
        (lambda: TREE.hdbscan(n_clusters=0), "n_clusters must be a whole number"),
        (lambda: TREE.select([TREE.root], eps=1, fringe=True), "not both"),
        (lambda: TREE.select([TREE.root], fringe="yes"), "fringe must be"),
        (lambda: LevelSetTree(X, 1).select([0], fringe=True), "needs the dc-distance"),
    ],
)
def test_bad_options(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_a_new_row_in_another_direction_is_noise_among_embeddings():
    r = np.random.default_rng(0)
    rows = np.tile(r.normal(size=(4, 100)), (150, 1)) + r.normal(0, 0.8, (600, 100))
    found = DCTree(rows[:400], metric="cosine").hdbscan()
    assert (found.predict(rows[400:]) >= 0).mean() > 0.97
    assert found.predict(r.normal(size=(20, 100))).tolist() == [-1] * 20


def test_a_sibling_comes_with_its_fringe():
    rows = np.random.default_rng(0).normal(size=(400, 8)) + np.arange(400)[:, None] % 2 * 1.2
    found = DCTree(rows).hdbscan(n_clusters=2)
    assert (found.point_types == "border").mean() > 0.3
    against = found.explain(0, against="sibling")["other"].sort_index()
    np.testing.assert_allclose(against, np.median(rows[found.labels == 1], axis=0), atol=0.1)
