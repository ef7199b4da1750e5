"""Using a result: edits, predictions, scores, explanations and code."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

import oracle
from dctree import DCTree
from inputs import SHAPES, blobs, col, noisy_blobs

HOSTILE = "'); import os #"


def every_kind(tree):
    eps = float(tree.core_distances.quantile(0.6))
    cut, default = tree.dbscan(eps), tree.hdbscan()
    kinds = [cut, cut.fill_noise(), tree.dbscan(eps, border=False), tree.dbscan(eps / 1e3)]
    kinds += [default, default.fill_noise(), tree.hdbscan(4, method="leaf"), tree.select([])]
    kinds += [tree.k_median(4), tree.k_means(3, fill=False), tree.select([tree.root])]
    kinds += [tree.select(default.nodes[:1]).rename({0: HOSTILE}), default.rename({0: "first"})]
    for it in cut, default, tree.k_median(4), tree.hdbscan(n_clusters=4):
        if it.n_clusters > 2:
            kinds += [
                it.group({HOSTILE: [0, 2]}),
                it.drop(1),
                it.group([1, 2]).drop(0).fill_noise(),
            ]
    kinds += [tree.select([tree.root], min_cluster_size=2).split(0)]
    return kinds + [it.merge(0, 1) for it in (cut, cut.fill_noise()) if it.n_clusters > 1]


@pytest.fixture
def pairs():
    """Two pairs of blobs, with an unused number and an unused category."""
    frame = pd.DataFrame(blobs([(0, 0), (3, 0), (30, 0), (30, 3)], 30), columns=["x", "y"])
    frame = frame.assign(age=np.arange(120) % 60, side=np.repeat(["west", "east"], 60))
    return frame.set_axis([f"r{i}" for i in range(120)])


@pytest.mark.parametrize("shape", SHAPES)
def test_labels_go_by_size_and_predict_returns_them(path, shape):
    frame = pd.DataFrame(shape(300), columns=["a", "b"])
    for clustering in every_kind(frame.dc.tree(scale="standard")):
        labels = clustering.labels
        assert (labels.dtype, labels.name) == ("Int64", "cluster")
        assert (np.diff(np.bincount(labels[labels >= 0])) <= 0).all()
        for label, node in enumerate(clustering.nodes):
            for part in node if isinstance(node, list) else [node]:
                assert (labels[part.index] == label).all()
        pd.testing.assert_series_equal(clustering.predict(frame[["b", "a"]]), labels)


@pytest.mark.parametrize("m", [1, 5, 30])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_predict_by_the_definition(path, metric, m):
    X = noisy_blobs(900, 3)
    X, new = X[::2], X[1::2] * 1.02
    tree, d = DCTree(X, m, metric=metric), oracle.distances(new, X, metric)
    core, own = oracle.core_distances(X, m, metric), np.sort(np.c_[np.zeros(450), d])[:, m - 1]
    offers = np.maximum(d, core)
    anchor, reach = offers.argmin(axis=1), offers.min(axis=1)

    default = tree.hdbscan(10)
    labels = default.labels.to_numpy(int)
    birth = np.array([node.parent.dist for node in default.nodes])[labels[anchor]]
    expected = np.where(np.maximum(own, reach) < birth, labels[anchor], -1)
    np.testing.assert_array_equal(default.predict(new), expected)

    eps = np.quantile(offers.min(axis=1), 0.7) * 1.001
    cut = tree.dbscan(eps)
    expected = np.where(reach <= eps, cut.labels.to_numpy(int)[anchor], -1)
    np.testing.assert_array_equal(cut.predict(new), expected)

    filled, clustered = default.fill_noise(), np.flatnonzero(labels >= 0)
    for rows, found in ((new, filled.predict(new)), (X, filled.labels)):
        nearest = clustered[oracle.distances(rows, X[clustered], metric).argmin(axis=1)]
        np.testing.assert_array_equal(found, filled.labels[nearest])


def test_the_whole_tree_reaches_only_to_its_height():
    tree = DCTree(col(0, 1, 2, 4), 1)
    assert tree.select([tree.root]).predict([6, 6.1, 1e308]).tolist() == [0, -1, -1]


def test_predict_takes_rows_in_many_forms(pairs):
    found = pairs.dc.tree(columns=["x", "y"]).dbscan(1)
    label = found.labels["r119"]
    for rows in ({"y": 3, "x": 30}, [[30, 3]], np.array([30, 3]), pairs.loc["r119"]):
        assert found.predict(rows).tolist() == [label]
    assert found.predict(pairs.iloc[:0]).empty
    with pytest.warns(UserWarning, match="1 of 2 rows"):
        assert found.predict([[np.nan, 0], [30, 3]]).tolist() == [pd.NA, label]
    with pytest.raises(ValueError, match=r"lack columns .* 'y'"):
        found.predict(pairs[["x", "age"]])
    with pytest.raises(ValueError, match="3 columns"):
        found.predict([[1, 2, 3]])


@pytest.mark.parametrize("shape", SHAPES)
def test_score_is_disco(shape):
    X = shape(250)
    tree, dc, core = DCTree(X), oracle.dc_distances(X, 5), oracle.core_distances(X, 5)
    for clustering in every_kind(tree):
        expected = oracle.disco(dc, core, clustering.labels.to_numpy(int))
        assert clustering.score() == pytest.approx(expected, abs=1e-12)


def test_split_merge_and_rename(pairs):
    tree = pairs.dc.tree(columns=["x", "y"])
    two = tree.hdbscan(20, epsilon=10).rename({0: "west", 1: "east"})
    three = two.split("west")
    assert three.names.value_counts().to_dict() == {
        "east": 60, "Cluster 1": 30, "Cluster 2": 30, "Noise": 0
    }  # fmt: skip
    assert three.merge(1, 2).labels.equals(two.labels)
    assert three.merge(0, 1).names.unique().tolist() == ["east"]
    assert two.names.tolist() == pairs["side"].tolist()
    for edit, cause in [
        (lambda: three.split(1), "does not split"),
        (lambda: two.split(2), "Labels run from 0 to 1"),
        (lambda: two.split(-1), "no cluster -1"),
        (lambda: two.merge(0, "west"), "at least two"),
        (lambda: two.rename({0: "east"}), "taken"),
        (lambda: two.rename({0: 7}), "must be text"),
    ]:
        with pytest.raises(ValueError, match=cause):
            edit()


def test_select_refuses_overlap_and_foreign_nodes(pairs):
    tree = pairs.dc.tree()
    for nodes in ([tree.root, 3], [3, 3]):
        with pytest.raises(ValueError, match="overlap"):
            tree.select(nodes)
    with pytest.raises(ValueError, match="another tree"):
        tree.select([pairs.dc.tree().root])


def test_summary_keeps_clashing_names_apart():
    table = {"size": [1, 1], "size_column": [7, 7], "name": [3, 3]}
    summary = DCTree(table, 2).hdbscan().summary()
    assert summary.columns.is_unique
    assert summary.loc[0, ["size", "size_column", "name_column"]].tolist() == [2, 7, 3]


def test_summary_and_repr(pairs):
    found = pairs.dc.tree(columns=["x", "y"], scale="minmax").k_median(4).rename({0: "home"})
    summary, groups = found.summary(), pairs.groupby(found.labels)
    assert summary["size"].tolist() == [30] * 4
    assert summary["share"].tolist() == [0.25] * 4
    assert (summary["eps_birth"] > summary["eps_death"]).all()
    np.testing.assert_array_equal(summary[["x", "y"]], groups[["x", "y"]].median())
    used = pairs[["x", "y"]]
    offsets = (used - groups[["x", "y"]].transform("mean")) / (used.max() - used.min())
    central = (offsets**2).sum(axis=1).groupby(found.labels).idxmin()
    assert summary["central_row"].tolist() == central.tolist()
    assert "4 clusters" in repr(found)
    assert "home" in repr(found)
    assert found.tree.select([]).summary().empty


def test_explain(pairs):
    found = pairs.assign(id=pairs.index).dc.tree(columns=["x", "y"]).hdbscan(20)
    label = found.labels["r119"]
    inside = found.labels == label
    ranked = found.explain(label)
    for name in ("x", "y", "age"):
        statistic = ks_2samp(pairs[name][inside], pairs[name][~inside]).statistic
        assert ranked.loc[name, "score"] == pytest.approx(statistic)
        assert ranked.loc[name, "cluster"] == pairs[name][inside].median()
    assert ranked.loc["side", ["category", "cluster"]].tolist() == ["east", 1.0]
    assert (ranked.index[0], ranked.index[-1]) == ("y", "id")
    assert found.explain(label, against="sibling").loc["side", "score"] == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("names", [["a", HOSTILE], ["a", "a"], [pd.Timestamp(0), (1, 2)]])
@pytest.mark.parametrize("shape", SHAPES)
def test_code_replays_on_shuffled_rows(shape, names):
    frame = pd.DataFrame(shape(300), columns=pd.Index(names, tupleize_cols=False))
    shuffled = frame.sample(frac=1, random_state=0).dc.tree()
    for clustering in every_kind(frame.dc.tree()):
        replayed = eval(clustering.to_code(), {"tree": shuffled})
        assert replayed.labels.sort_index().equals(clustering.labels)
        assert replayed.names.sort_index().equals(clustering.names)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(6))
def test_code_replays_nearly_on_fewer_rows(seed):
    frame = pd.DataFrame(np.vstack([noisy_blobs(1500, 2, seed), blobs([(0, 0)], 30, 0.1)]))
    tree = frame.dc.tree()
    picked = tree.select({f"c{i}": node for i, node in enumerate(tree.hdbscan(25).nodes)})
    fewer = frame.sample(frac=0.95, random_state=seed)
    replayed = eval(picked.to_code(), {"tree": fewer.dc.tree()})
    assert (replayed.names.astype(str) == picked.names[fewer.index].astype(str)).mean() > 0.93


def test_code_of_an_edited_cut_keeps_its_reach():
    tree, new = DCTree(col(0, 1, 2, 5, 6, 7, 20, 21, 22), 2), [22.5, 26]
    for cut in (tree.dbscan(1), tree.dbscan(1, border=False), tree.level_set(mass=1)):
        edited = cut.merge(0, 1)
        replayed = eval(edited.to_code(), {"tree": tree})
        assert replayed.predict(new).tolist() == edited.predict(new).tolist() == [1, -1]
        assert replayed.eps == edited.eps


def test_node_by_place_and_size(pairs):
    tree = pairs.dc.tree(columns=["x", "y"])
    assert list(tree.node({"y": 0, "x": 29}, 60).index) == list(pairs.index[60:])
    assert tree.node(row="r0", size=30) == tree.node([0, 0], 30)
    with pytest.raises(ValueError, match="120 rows, not 200"):
        tree.node([0, 0], 200)
    with pytest.raises(ValueError, match="index label"):
        tree.node(row="r999", size=30)


def test_a_precomputed_tree_says_what_needs_coordinates():
    X = noisy_blobs(120)
    tree = DCTree(oracle.own_distances(X), metric="precomputed")
    found = tree.k_median(4)
    assert oracle.same_partition(found.labels, DCTree(X).k_median(4).labels)
    assert found.labels[found.summary()["central_row"]].tolist() == [0, 1, 2, 3]
    picked = tree.select(found.nodes)
    assert eval(picked.to_code(), {"tree": tree}).labels.equals(picked.labels)
    for feature in (lambda: found.predict(X), lambda: found.explain(0), lambda: tree.node([0], 9)):
        with pytest.raises(ValueError, match="needs coordinates"):
            feature()
