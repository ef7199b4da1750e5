"""Working with scikit-learn, SciPy, Polars, Arrow, groupby and Dask."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from distributed import Client, LocalCluster
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import dctree
import oracle
from dctree import DCTree
from dctree.sklearn import DCTreeClustering
from inputs import SHAPES, blobs, noisy_blobs

FRAME = pd.DataFrame(blobs([(0, 0), (9, 0), (0, 9)], 30), columns=["x", "y"])
TRUTH = np.repeat([0, 1, 2], 30)


@pytest.mark.parametrize(
    "options",
    [{}, {"n_clusters": 3}, {"eps": 0.5}, {"min_cluster_size": 5}, {"method": "leaf"}],
    ids=repr,
)
def test_check_estimator(options):
    results = check_estimator(DCTreeClustering(**options), on_skip=None)
    assert "check_clustering" in {it["check_name"] for it in results if it["status"] == "passed"}


def test_check_estimator_on_distances():
    """``check_clustering`` fits on features, which ``check_nonsquare_error`` wants refused."""
    results = check_estimator(DCTreeClustering(metric="precomputed"), on_skip=None, on_fail=None)
    failed = {it["check_name"]: str(it["exception"]) for it in results if it["status"] == "failed"}
    assert failed.keys() <= {"check_clustering"}
    assert all("must be square" in message for message in failed.values())


def test_the_estimator_asks_the_tree():
    X = noisy_blobs(200)
    tree = DCTree(X, 4, metric="manhattan")
    for options, expected in [
        ({}, tree.hdbscan()),
        ({"min_cluster_size": 40}, tree.hdbscan(40)),
        ({"eps": 0.6, "min_cluster_size": 9}, tree.dbscan(0.6, min_cluster_size=9)),
        ({"n_clusters": 3}, tree.hdbscan(n_clusters=3)),
        ({"method": "leaf", "min_cluster_size": 4}, tree.hdbscan(4, method="leaf")),
        ({"epsilon": 9, "max_cluster_size": 90}, tree.hdbscan(epsilon=9, max_cluster_size=90)),
        ({"eps": 0.6, "n_clusters": 2}, tree.dbscan(0.6).keep(0, 1)),
    ]:
        fitted = dctree.sklearn.DCTreeClustering(4, metric="manhattan", **options).fit(X)
        assert fitted.labels_.tolist() == expected.labels.tolist()
        assert fitted.probabilities_.tolist() == expected.probabilities.tolist()
        assert fitted.predict(X + 0.3).tolist() == expected.predict(X + 0.3).tolist()
        np.testing.assert_array_equal(fitted.membership(), expected.membership())
        np.testing.assert_array_equal(fitted.membership(X + 0.3), expected.membership(X + 0.3))
    with pytest.raises(ValueError, match="DBSCAN, which takes no method"):
        DCTreeClustering(eps=1, method="leaf").fit(X)


def test_the_estimator_tells_latitude_from_longitude_and_zeros_from_noise():
    places = pd.DataFrame({"lon": [179.999, -179.999, 100], "lat": [10, 10, 10]})
    fitted = DCTreeClustering(2, eps=1, metric="haversine").fit(places)
    assert fitted.labels_.tolist() == fitted.predict(places).tolist() == [0, 0, -1]
    with pytest.warns(UserWarning, match="all zeros"):
        fitted = DCTreeClustering(2, eps=0.1, metric="cosine").fit([[1, 0], [2, 0], [0, 1], [0, 0]])
    assert fitted.labels_.tolist() == [0, 0, -1, -2]


def test_pipeline_and_grid_search():
    pipeline = make_pipeline(StandardScaler(), DCTreeClustering())
    stretched = FRAME * [1, 1000]
    assert oracle.same_partition(pipeline.fit_predict(stretched), TRUTH)
    search = GridSearchCV(
        pipeline,
        {"dctreeclustering__eps": [0.001, 0.5, 50]},
        scoring="adjusted_rand_score",
        cv=KFold(3, shuffle=True, random_state=0),
    ).fit(stretched, TRUTH)
    assert (search.best_params_, search.best_score_) == ({"dctreeclustering__eps": 0.5}, 1)


@pytest.mark.parametrize("shape", SHAPES)
def test_linkage_in_scipy(shape):
    X = shape(150)
    tree = DCTree(X)
    linkage, dc = tree.to_linkage(), oracle.dc_distances(X, 5)
    assert hierarchy.is_valid_linkage(linkage, throw=True)
    assert hierarchy.is_monotonic(linkage)
    np.testing.assert_array_equal(squareform(hierarchy.cophenet(linkage)), dc)
    assert sorted(hierarchy.dendrogram(linkage, no_plot=True)["leaves"]) == list(range(150))
    for eps in np.quantile(linkage[:, 2], [0.3, 0.9], method="lower"):
        parts = hierarchy.fcluster(linkage, eps, "distance")
        np.testing.assert_array_equal(parts[:, None] == parts, dc <= eps)


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table, pa.RecordBatch.from_pydict])
def test_polars_and_arrow(make):
    columns = {"x": [None, *FRAME["x"][1:]], "y": FRAME["y"].round().astype(int).tolist()}
    table = make({**columns, "kind": list("abc" * 30)})
    with pytest.warns(UserWarning, match="1 of 90 rows"):
        found = DCTree(table).dbscan(2)
    assert found.labels.isna().tolist() == [True] + [False] * 89
    assert oracle.same_partition(found.labels[1:], TRUTH[1:])
    assert found.predict(table[1:]).tolist() == found.labels[1:].tolist()
    assert set(found.explain(0).index) == {"x", "y", "kind"}


def test_a_lazy_table_says_how_to_load_it():
    with pytest.raises(TypeError, match=r"\.collect\(\)"):
        DCTree(pl.from_pandas(FRAME).lazy())
    with pytest.raises(TypeError, match=r"\.compute\(\)"):
        DCTree(dd.from_pandas(FRAME, npartitions=2))


def test_groupby_apply():
    frame = pd.concat([FRAME.assign(site="a"), FRAME[:60].assign(site="b")], ignore_index=True)
    frame = frame.sample(frac=1, random_state=0)
    groups = frame.groupby("site", group_keys=False)[["x", "y"]]
    labels = groups.apply(lambda group: group.dc.cluster()).sort_index()
    assert groups.apply(lambda group: group.dc.cluster().to_frame())["cluster"].equals(
        labels[frame.index]
    )
    assert oracle.same_partition(labels[:90], TRUTH)
    assert oracle.same_partition(labels[90:], TRUTH[:60])


def test_dask_labels_partitions_in_other_processes():
    frame = pd.DataFrame(noisy_blobs(3000), columns=["x", "y"]).assign(note="text")
    frame.loc[500:999, "note"] = "drop"
    table = dd.from_pandas(frame, npartitions=6)
    table = table[table["note"] != "drop"]  # one partition is empty
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 2}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster, Client(cluster) as client:
        sample = table.sample(frac=0.2, random_state=0).compute()
        found = sample.dc.tree(scale="standard").hdbscan(20)
        labels = table.map_partitions(found.predict, meta=("cluster", "Int64")).compute()
        assert len(client.nthreads()) == 2
    assert found.n_clusters > 1
    pd.testing.assert_series_equal(labels, found.predict(frame.drop(range(500, 1000))))
    assert labels[sample.index].tolist() == found.labels.tolist()
