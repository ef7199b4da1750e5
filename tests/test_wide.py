"""Tables of many columns: the search of all pairs, float32 input and ``exact=False``."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import oracle
from dctree import DCTree
from dctree._engine import paths
from dctree._engine.pairs import cells, index
from dctree._runtime.workers import SERIAL
from dctree.sklearn import DCTreeClustering
from inputs import topics

R = np.random.default_rng


@pytest.fixture
def many_cells(monkeypatch):
    """Give a small table the cells, and so the rounds, of a large one."""
    monkeypatch.setattr(paths, "choose", lambda *data: "pairs")
    monkeypatch.setattr(cells, "_USUAL", 8)
    monkeypatch.setattr(paths, "is_small", lambda points: False)


def clumps():
    """Groups larger than a neighbour list, which the lists therefore do not join."""
    return np.repeat(R(0).normal(size=(40, 70)), 30, 0) + R(1).normal(0, 0.05, (1200, 70))


def clumps_in_noise():
    return np.vstack([clumps()[:1000], R(2).normal(0, 2, (200, 70))])


def bits():
    return (R(0).random((1200, 70)) < 0.1).astype(float)


def equidistant():
    return np.eye(150)


def sentinels():
    X = clumps()
    X[::50, 3], X[7::100, 5] = -9999, 1e30
    return X


def heavy_tails():
    return R(0).standard_cauchy((1200, 70)) * R(1).lognormal(0, 5, (1200, 1))


def one_crowded_centre():
    return np.vstack([R(0).normal(0, 1e-9, (1100, 70)), clumps()[::6]])


TABLES = [clumps, clumps_in_noise, bits, equidistant, sentinels, heavy_tails, one_crowded_centre]


@pytest.mark.parametrize("min_points", [1, 5, 40, 140])
@pytest.mark.parametrize("table", TABLES)
def test_many_cells_give_the_definition(many_cells, table, min_points):
    X = table()
    found = DCTree(X, min_points).dc_distances()
    np.testing.assert_array_equal(found, oracle.dc_distances(X, min_points))


@pytest.mark.parametrize("table", [clumps_in_noise, bits, sentinels])
def test_new_rows_and_the_default_are_those_of_the_scan(many_cells, monkeypatch, table):
    def results():
        tree = DCTree(X := table())
        new = np.vstack([X[::7], X[::5] + R(3).normal(0, 0.1, X[::5].shape)])
        for found in tree.hdbscan(), tree.hdbscan(10), tree.hdbscan(10).fill_noise():
            yield pd.concat([found.labels, found.predict(new, details=True)], axis=1)

    ours = list(results())
    monkeypatch.setattr(paths, "choose", lambda *data: "scan")
    for one, other in zip(ours, results(), strict=True):
        pd.testing.assert_frame_equal(one, other, check_exact=True)


@pytest.mark.parametrize("exact", [True, False])
def test_tied_edges_depend_on_neither_threads_nor_row_order(many_cells, monkeypatch, exact):
    X = np.unique(bits(), axis=0)
    order = R(0).permutation(len(X))
    one = DCTree(X, exact=exact, n_jobs=1).spanning_tree().to_numpy()
    other = DCTree(X[order], exact=exact, n_jobs=3).spanning_tree().to_numpy(copy=True)
    other[:, :2] = order[other[:, :2].astype(int)]
    assert {(*sorted(it[:2]), it[2]) for it in one} == {(*sorted(it[:2]), it[2]) for it in other}


def test_neighbours_that_nearly_tie_are_those_of_the_scan(many_cells, monkeypatch):
    X = R(0).normal(size=(600, 64))
    X *= np.repeat([1e-6, 1], 300)[:, None] / np.linalg.norm(X, axis=1, keepdims=True)

    def lists():
        cloud = DCTree(X)._inner.cloud
        yield cloud.neighbors_among(cloud.first_copies(), 12, SERIAL)
        yield cloud.neighbors_of(cloud.space.embed(X[::-1] * 1.01), 6, SERIAL)

    ours = list(lists())
    monkeypatch.setattr(paths, "choose", lambda *data: "scan")
    np.testing.assert_equal(ours, list(lists()))


def test_an_approximate_tree_is_joined_where_centres_coincide(many_cells):
    for seed in range(8):
        X = R(seed).normal(size=(600, 64))
        X[:300] = X[:300] * 1e-5 + 3
        tree = DCTree(X, exact=False)
        searched = tree._inner.cloud._index
        assert len(set(searched._own.homes[:, 0])) == len(searched._centers.places)
        assert tree.root.dist < np.inf


def test_wide_rows_are_ranked_as_narrow_ones_are():
    X = np.repeat(R(0).integers(0, 2, (60, 100)) * (R(1).random((60, 100)) < 0.05), 3, 0) * 1.0
    np.testing.assert_array_equal(DCTree(X)._inner.cloud.order, np.lexsort(X.T[::-1]))


@pytest.mark.parametrize("stored", [np.float16, np.float32])
@pytest.mark.parametrize("as_vectors", [False, True])
@pytest.mark.parametrize(
    "options", [{}, {"metric": "cosine"}, {"metric": "correlation"}, {"scale": "auto"}], ids=str
)
def test_narrow_floats_give_what_the_same_numbers_do_in_float64(stored, as_vectors, options):
    def results(X):
        frame = pd.DataFrame({"vector": list(X)}) if as_vectors else pd.DataFrame(X)
        tree = frame.dc.tree(**options)
        found = tree.hdbscan()
        yield from (tree.spanning_tree(), found.summary(), found.membership())
        yield found.predict(frame[::3], details=True)
        yield found.examples(0).index.to_frame()
        yield pickle.loads(pickle.dumps(tree)).rebuild(7).spanning_tree()
        if not as_vectors:
            yield from (found.explain(0), tree.rebuild(scale="quantile").spanning_tree())

    X = topics(300, 48)[0].astype(stored)
    for ours, plain in zip(results(X), results(X.astype(float)), strict=True):
        pd.testing.assert_frame_equal(ours, plain, check_exact=True)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_a_float32_table_is_held_in_under_three_times_its_size(metric):
    X = topics(6000, 384)[0]
    DCTree(X, metric=metric)  # which loads the kernels
    tracemalloc.start()
    try:
        tree = DCTree(X, metric=metric)
        assert tracemalloc.get_traced_memory()[0] < 3 * X.nbytes
    finally:
        tracemalloc.stop()
    assert tree.n == len(X)


@pytest.fixture
def few_probes(many_cells, monkeypatch):
    monkeypatch.setattr(index, "_PROBES", 6)


def test_an_approximate_tree_is_never_below_the_exact_one(few_probes):
    X = R(0).normal(size=(1200, 50))
    found, true = DCTree(X, exact=False).dc_distances(), oracle.dc_distances(X, 5)
    assert (found >= true).all()
    assert (found > true).any()
    assert np.isfinite(found).all()


def test_an_approximate_tree_finds_the_groups_and_says_what_it_is(few_probes):
    X, truth = topics(1500, 64)
    trees = [pd.DataFrame(X).dc.tree(metric="cosine", exact=it) for it in (True, False)]
    scores = [adjusted_rand_score(truth, it.hdbscan().labels) for it in trees]
    assert scores[1] > max(scores[0] - 0.02, 0.9)
    assert [("approximate" in repr(it), it.exact) for it in trees] == [(False, True), (True, False)]
    assert not trees[1].rebuild(7).exact
    assert trees[1].rebuild(exact=True).spanning_tree().equals(trees[0].spanning_tree())
    fitted = DCTreeClustering(metric="cosine", exact=False).fit(X)
    np.testing.assert_array_equal(fitted.labels_, trees[1].hdbscan().labels)


@pytest.mark.parametrize("min_points", [5, 30, 200])
def test_an_approximate_tree_repeats_after_a_pickle_and_row_by_row(few_probes, min_points):
    X = topics(1200, 50, spread=2)[0]
    tree, new = DCTree(X, min_points, exact=False), X[:40] + np.float32(0.01)
    found, again = tree.hdbscan(), pickle.loads(pickle.dumps(tree)).hdbscan()
    pd.testing.assert_series_equal(found.labels, again.labels)
    np.testing.assert_array_equal(found.predict(X), found.labels)
    singly = [again.predict(it[None], details=True) for it in new]
    np.testing.assert_array_equal(np.vstack(singly), found.predict(new, details=True))
    assert (found.fill_noise().labels >= 0).all()


def test_a_table_that_is_quick_anyway_gets_the_exact_tree():
    X = R(0).normal(size=(500, 3))
    assert DCTree(X, exact=False).spanning_tree().equals(DCTree(X).spanning_tree())


def test_exact_takes_only_true_or_false():
    with pytest.raises(TypeError, match="exact must be True or False, not 'no'"):
        DCTree([1, 2, 3], 2, exact="no")
