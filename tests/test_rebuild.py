"""``rebuild`` equals a new tree of the same table."""

import pickle

import numpy as np
import pandas as pd
import pytest

import oracle
from dctree import DCTree
from inputs import noisy_blobs

pytestmark = pytest.mark.filterwarnings("error")

X = noisy_blobs(120, 3)
TABLE = pd.DataFrame(X, [f"r{row}" for row in range(120)], ["lat", "lon", "z"]).assign(
    id=range(120), kind=list("abc") * 40, w=[1, 2] * 60, flag=[True, False, False] * 40
)


def assert_same(tree, expected):
    assert repr(tree) == repr(expected)
    np.testing.assert_array_equal(tree.dc_distances(), expected.dc_distances())
    pd.testing.assert_frame_equal(*(it.k_median(2).explain(0) for it in (tree, expected)))


@pytest.mark.parametrize(
    "start",
    [{}, {"scale": "auto", "weights": "w"}, {"columns": ["lon", "lat"], "scale": {"lat": None}}],
)
@pytest.mark.parametrize(
    "change",
    [
        {},
        {"min_points": 9, "alpha": 2},
        {"columns": ["kind", "lat"]},
        {"columns": None},
        {"scale": "quantile"},
        {"metric": "haversine"},
        {"weights": None},
    ],
)
def test_only_what_is_named_changes(start, change):
    assert_same(TABLE.dc.tree(**start).rebuild(**change), TABLE.dc.tree(**start | change))


def test_a_scale_of_a_column_that_goes_goes_with_it():
    tree = TABLE.dc.tree(scale={"z": "log", "lat": 2})
    assert tree.rebuild(columns=["lat", "lon"]).scale == {"lat": 2}


def test_rows_keep_the_whole_index():
    tree = TABLE.dc.tree(scale="standard", weights="w")
    found = tree.hdbscan(10)
    node, mask = found.nodes[0], found.labels == 0
    expected = TABLE[mask].dc.tree(scale="standard", weights="w").hdbscan(4).labels
    for rows in (
        mask,
        mask[::-1],
        mask.tolist(),
        mask * 1,
        node,
        node.leaves,
        node.index,
        list(node.index),
    ):
        closer = tree.rebuild(rows=rows)
        for again in closer, closer.rebuild(5), pickle.loads(pickle.dumps(closer)):
            assert again.hdbscan(4).labels.equals(expected.reindex(TABLE.index))
    assert_same(closer.rebuild(rows=None), tree)
    inner = closer.rebuild(rows=closer.hdbscan(4).labels == 0)
    assert inner.core_distances.notna().sum() == (expected == 0).sum()


def test_rows_of_a_matrix():
    closer = DCTree(oracle.own_distances(X), metric="precomputed").rebuild(3, rows=range(40, 90))
    expected = oracle.dc_distances(X[40:90], 3)
    np.testing.assert_array_equal(closer.dc_distances(slice(40, 90)), expected)
    assert closer.hdbscan().summary().central_row.between(40, 89).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rows": [True, False]}, "each of the 120 rows"),
        ({"rows": []}, "No row is left"),
        ({"rows": ["r1", "s2"]}, "label 's2'"),
        ({"rows": [500]}, "out of bounds"),
        ({"rows": [1, 2]}, "only 2 usable rows"),
        ({"rows": DCTree(X[:9]).root}, "another table"),
        ({"columns": "depth"}, "no column 'depth'"),
    ],
)
def test_bad_changes(change, cause):
    with pytest.raises((ValueError, IndexError), match=cause):
        TABLE.dc.tree().rebuild(**change)
