"""Precomputed distances with absent edges, and trees whose parts never join."""

import json
import pickle
import tracemalloc

import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.cluster import DBSCAN
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import kneighbors_graph, radius_neighbors_graph

import oracle
from dctree import DCTree, reachability_distances
from dctree.sklearn import DCTreeClustering
from inputs import SHAPES, blobs

pytestmark = pytest.mark.filterwarnings("error")

X = blobs([(0, 0), (10, 0), (20, 0)], 100, 1.0)
TRUTH = np.repeat([0, 1, 2], 100)
GRAPH = kneighbors_graph(X, 10, mode="distance")


def tree_of(graph, m=5, **options):
    return DCTree(graph, m, metric="precomputed", **options)


def dense(graph):
    edges, matrix = graph.tocoo(), np.full(graph.shape, np.inf)
    matrix[edges.row, edges.col] = matrix[edges.col, edges.row] = edges.data
    np.fill_diagonal(matrix, 0)
    return matrix


def with_strays():
    """The graph, a pair that touches nothing else, and a row with no edge."""
    return sparse.block_diag([GRAPH, sparse.csr_array([[0, 1.0, 0], [0, 0, 0], [0, 0, 0]])])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_equals_the_dense_definition(shape, form):
    graph = kneighbors_graph(shape(200), 7, mode="distance", metric="manhattan").asformat(form)
    before, expected = graph.data.copy(), oracle.minimax(dense(graph), 5)
    for given_as in graph, graph.T, dense(graph):
        np.testing.assert_array_equal(tree_of(given_as).dc_distances(), expected)
    np.testing.assert_array_equal(graph.data, before)


@given(st.integers(0, 10**6), st.integers(4, 30), st.integers(1, 4))
def test_every_method_copes_with_any_forest(seed, n, m):
    r = np.random.default_rng(seed)
    a, b = np.nonzero(np.triu(r.random((n, n)) < 3 / n, 1))
    graph = sparse.coo_array((r.integers(0, 5, len(a)), (a, b)), (n, n))
    if np.isfinite(dense(graph)).sum(axis=1).max() < m:
        with pytest.raises(ValueError, match="no row has that many"):
            tree_of(graph, m)
        return
    tree = tree_of(graph, m)
    distances = oracle.minimax(dense(graph), m)
    np.testing.assert_array_equal(tree.dc_distances(), distances)
    assert tree.outlier_scores().between(0, 1).all()
    for found in tree.hdbscan(), tree.hdbscan(2), tree.dbscan(2).fill_noise(), tree.k_means():
        assert -1 <= found.score() <= 1
        assert found.probabilities.between(0, 1).all()
        assert len(found.summary()) == found.n_clusters
    for labels in tree.hdbscan().labels, tree.dbscan(4, border=False).labels:
        together = (labels.to_numpy(int) == labels.to_numpy(int)[:, None]) & (
            labels.to_numpy(int) >= 0
        )
        assert np.isfinite(distances[together]).all()
    json.dumps([tree.widget._about, tree.widget._branches["rootBirth"]], allow_nan=False)
    tree.widget._repr_mimebundle_()


@pytest.mark.parametrize("weights", [None, np.random.default_rng(0).lognormal(-0.5, 1, 300)])
def test_dbscan_equals_scikit_learn(weights):
    graph = GRAPH.maximum(GRAPH.T)
    ours = tree_of(GRAPH, weights=weights).dbscan(0.4)
    theirs = DBSCAN(0.4, metric="precomputed").fit(np.minimum(dense(graph), 99), None, weights)
    core = theirs.core_sample_indices_
    assert np.flatnonzero(ours.point_types == "core").tolist() == core.tolist()
    assert oracle.same_partition(ours.labels[core], theirs.labels_[core])
    assert (ours.labels < 0).tolist() == (theirs.labels_ < 0).tolist()


def test_a_hub_and_a_repeated_entry():
    hub = sparse.csr_array((np.arange(299.0, 0, -1), np.arange(299, 0, -1), [0] + [299] * 300))
    graph = hub + sparse.triu(GRAPH, 1).multiply(np.arange(300)[:, None] > 0)
    for given_as in graph, graph.maximum(graph.T):
        np.testing.assert_array_equal(
            tree_of(given_as).dc_distances(), oracle.minimax(dense(graph), 5)
        )
    twice = sparse.csr_array(([1.0, 2.0], [1, 1], [0, 2, 2]), (2, 2))
    assert tree_of(twice, 2).root.dist == twice.toarray()[0, 1]


def test_parts_that_never_join():
    tree = tree_of(with_strays())
    assert tree.root.dist == tree.core_distances[302] == tree.k_median(5).cost == np.inf
    assert tree.k_median(6).cost < np.inf
    for found in tree.hdbscan(), tree.hdbscan(30), tree.k_median(3), tree.dbscan(n_clusters=3):
        assert oracle.same_partition(found.fill_noise().labels, [*TRUTH, -1, -1, -1])
        named = found.rename({0: "first"})
        assert eval(named.to_code(), {"tree": tree}).names.equals(named.names)
        assert pickle.loads(pickle.dumps(named)).summary().equals(named.summary())
    assert np.isinf(reachability_distances(with_strays(), metric="precomputed")[0, 100])
    for ax in tree.plot(), tree.plot(axis="mass"), tree.plot("core_distances"), found.plot():
        assert np.isfinite([ax.get_xlim(), ax.get_ylim()]).all()
        plt.close(ax.figure)
    assert "never join" in tree.widget._selection["note"]


def test_a_graph_has_no_columns_to_describe():
    with pytest.raises(ValueError, match=r"no column 'x'\. The table has no columns"):
        tree_of(GRAPH).hdbscan().summary("x")


def test_no_method_makes_a_cluster_of_parts_that_never_join():
    tree = tree_of(with_strays())
    for found in tree.dbscan(n_clusters=3), tree.level_set(mass=1):
        assert oracle.same_partition(found.labels, [*TRUTH, -1, -1, -1])
    clique = sparse.csr_array(np.ones((6, 6)) - np.eye(6))
    assert tree_of(sparse.block_diag([clique] * 10)).hdbscan(8).n_clusters == 0


def test_a_hub_of_light_rows_takes_linear_memory():
    n = 4000
    star = sparse.coo_array((np.arange(1.0, n), (np.zeros(n - 1, int), np.arange(1, n))), (n, n))
    tree_of(star, weights=np.full(n, 0.01))  # which compiles
    tracemalloc.start()
    assert tree_of(star, weights=np.full(n, 0.01)).core_distances[0] == 499
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * n


def test_row_order_does_not_matter():
    order = np.random.default_rng(0).permutation(300)
    for select in DCTree.hdbscan, lambda it: it.dbscan(0.3), lambda it: it.hdbscan(n_clusters=5):
        shuffled = select(tree_of(GRAPH[order][:, order])).labels
        assert shuffled.tolist() == select(tree_of(GRAPH)).labels[order].tolist()


def test_a_closer_look_and_the_estimator():
    closer = tree_of(GRAPH).rebuild(3, rows=TRUTH == 1)
    expected = oracle.minimax(dense(GRAPH)[100:200, 100:200], 3)
    np.testing.assert_array_equal(closer.dc_distances(slice(100, 200)), expected)
    labels = DCTreeClustering(metric="precomputed").fit_predict(GRAPH)
    assert labels.tolist() == tree_of(GRAPH).hdbscan().labels.tolist()


def test_a_graph_that_was_made_dense_keeps_its_gaps():
    with pytest.raises(TypeError, match="needs metric='precomputed'"):
        DCTree(GRAPH)
    with pytest.warns(UserWarning, match="read as absent"):
        tree = tree_of(GRAPH.toarray())
    np.testing.assert_array_equal(tree.dc_distances(), tree_of(GRAPH).dc_distances())
    with pytest.warns(UserWarning, match="read as absent"):
        assert tree_of(radius_neighbors_graph(X, 12, mode="distance").toarray()).root.dist > 2
    assert tree_of((oracle.own_distances(X) / 8).round()).root.dist <= 1
    copies = oracle.own_distances(np.repeat([[0.0], [1.0]], [18, 2], 0))
    assert tree_of(copies, 2).root.dist == 1


@pytest.mark.parametrize("offset", [0, 3, 30])
def test_float32_rounding_is_allowed_for(offset):
    r = np.random.default_rng(0)
    rows = offset * r.normal(size=384) + blobs(r.normal(size=(3, 384)), 100)
    labels = tree_of(1 - cosine_similarity(rows.astype(np.float32))).hdbscan().labels
    assert oracle.same_partition(labels, TRUTH)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        ([[0, 1, 2], [1, 0, 3]], "square"),
        ([[1, 0.5], [0.5, 1]], "diagonal"),
        ([[0, -1], [0, 0]], "negative"),
        ([[0, np.nan], [0, 0]], "missing"),
        ([[0, 1], [2, 0]], r"D.maximum\(D.T\)"),
    ],
)
def test_what_is_no_graph_of_distances(matrix, cause):
    with pytest.raises(ValueError, match=cause):
        tree_of(sparse.csr_array(matrix), 1)
