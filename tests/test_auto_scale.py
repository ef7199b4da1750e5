"""What ``scale="auto"`` evens out, and what it leaves alone."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.decomposition import PCA

from dctree import DCTree
from dctree._table.reading import Options, read
from dctree._table.scaling import constant_columns

pytestmark = pytest.mark.filterwarnings("error")
R = np.random.default_rng


def choose(X, metric="euclidean"):
    return read(X, Options(scale="auto", metric=metric)).scale


def row(n, k, gap=10):
    X = R(0).normal(size=(n, 2))
    X[:, 0] += gap * (np.arange(n) % k)
    return X


def standard(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


WINE, DIGITS = datasets.load_wine().data, datasets.load_digits().data
TOTAL = R(0).dirichlet([1, 1, 1], 300).sum(axis=1)
ANGLE = R(0).random(500) * 2 * np.pi
UNEQUAL = {
    "wine": WINE,
    "cancer": datasets.load_breast_cancer().data,
    "diabetes": datasets.load_diabetes(scaled=False).data,
    "age, income": np.c_[R(0).integers(18, 80, 500), R(1).lognormal(10, 0.5, 500)],
    "yes/no, age": np.c_[R(0).integers(0, 2, 500), R(1).integers(18, 80, 500)],
    "groups in small units": row(300, 3) * [1, 1000],
    "groups in large units": row(300, 3) * [1000, 1],
    "centred ring": np.c_[100 * np.cos(ANGLE), np.sin(ANGLE)],
}
ALIKE = {
    "3 in a row": row(300, 3),
    "50 in a row": row(5000, 50),
    "far apart": row(300, 3, 1e4),
    "rounded row": (2 * row(20000, 20)).round(),
    "projected": R(0).random((500, 2)) * [7e3, 1e3] + [5e5, 5e6],
    "pixels": DIGITS,
    "standardised": standard(WINE),
    "components": PCA().fit_transform(standard(WINE)),
    "some rows of components": PCA(40, random_state=0).fit_transform(DIGITS)[::4],
    "embedding": np.c_[R(0).normal(size=(300, 60)), 1e-8 * R(1).normal(size=(300, 4))],
    "yes/no": R(0).random((500, 8)) < np.geomspace(0.005, 0.5, 8),
    "Likert": R(0).normal([1, 3, 5, 4], [0.3, 1.5, 0.4, 1], (500, 4)).round().clip(1, 5),
    "constant": np.c_[row(300, 3), np.full(300, 7)],
    "dust": np.c_[row(300, 3), TOTAL],
    "dust at 0": np.c_[row(300, 3), TOTAL - 1],
}
CASES = [
    pytest.param(X.astype(float), scale, id=name)
    for tables, scale in ((UNEQUAL, "standard"), (ALIKE, None))
    for name, X in tables.items()
]


@pytest.mark.parametrize(("X", "scale"), CASES)
def test_decision_in_any_order_and_at_any_power_of_two(X, scale):
    before = X.copy()
    assert choose(X) == choose(R(0).permutation(X)) == choose(np.asfortranarray(X)) == scale
    assert choose(X * 2.0**-700) == choose(X * 2.0**900) == scale
    np.testing.assert_array_equal(X, before)


@pytest.mark.parametrize(("X", "scale"), CASES)
@pytest.mark.parametrize("sentinel", [-999, 1e9, 1e308])
def test_a_sentinel_changes_nothing(X, scale, sentinel):
    for columns in (0, -1, slice(None)):
        spoiled = np.r_[X, X[:1]]
        spoiled[-1, columns] = sentinel
        assert choose(spoiled) == scale


def test_steep_components_are_known_by_their_exact_moments():
    assert choose(PCA(3).fit_transform(WINE)) is None
    assert choose(PCA().fit_transform(DIGITS)) is None


@pytest.mark.parametrize("metric", ["cosine", "jaccard", max])
def test_other_metrics_are_never_scaled(metric):
    assert choose(WINE, metric) is None
    assert choose(WINE, "manhattan") == "standard"


def test_only_dust_is_constant():
    x = R(0).normal(size=300)
    X = np.c_[TOTAL, TOTAL - 1, 0 * x, x, 1e-20 * x, 1.7e9 + x, x > 0]
    assert constant_columns(X).tolist() == [True] * 3 + [False] * 4
    assert not constant_columns(np.c_[1.7e18 + 1e15 * x, x, x > 0]).any()


@pytest.mark.parametrize("shape", [(1, 1), (1, 3), (2, 2), (50, 1)])
def test_tiny_tables(shape):
    assert choose(np.ones(shape)) is choose(np.arange(np.prod(shape) * 1.0).reshape(shape)) is None


def test_only_cluster_scales_by_default():
    frame = pd.DataFrame(UNEQUAL["groups in small units"])
    assert (frame.dc.tree().scale, frame.dc.tree(scale="auto").scale) == (None, "standard")
    assert frame.dc.cluster().equals(frame.dc.tree(scale="standard").hdbscan().labels)
    assert frame.dc.cluster(scale=None).equals(frame.dc.tree().hdbscan().labels)


def test_metrics_with_units_of_their_own_take_auto():
    places = pd.DataFrame(row(300, 3) * [0.01, 5])
    assert places.dc.tree(metric="haversine", scale="auto").scale is None
    assert DCTree(1 - np.eye(6), metric="precomputed", scale="auto").scale is None


@pytest.mark.parametrize("scale", ["standard", "robust", "minmax"])
def test_rounding_dust_is_not_scaled_up(scale):
    clean, dusty = (DCTree(X, scale=scale) for X in (row(300, 3), ALIKE["dust"]))
    for tree in dusty, pickle.loads(pickle.dumps(dusty)):
        np.testing.assert_array_equal(tree.dc_distances(), clean.dc_distances())
        assert tree.hdbscan().predict(ALIKE["dust"]).equals(clean.hdbscan().labels)
