"""Scales, categories, dates and vectors: each equals the same preparation done by hand."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.spatial.distance import cdist

import oracle
from dctree import DCTree, LevelSetTree
from dctree.sklearn import DCTreeClustering
from inputs import blobs, noisy_blobs

pytestmark = pytest.mark.filterwarnings("error")

R = np.random.default_rng(0)
N = 240
X = noisy_blobs(N)
EMBEDDINGS = blobs(R.normal(size=(4, 24)), N // 4)
TABLE = pd.DataFrame(
    {
        "x": X[:, 0],
        "money": np.round(np.sinh(X[:, 1] / 3)),
        "kind": R.choice(["b", "a", "it's"], N),
        "when": pd.Timestamp("2020-03-01") + pd.to_timedelta(R.integers(0, 900, N), "h"),
        "lat": 50 + X[:, 0] / 10,
        "lon": 180 + X[:, 1] / 10,
        "emb": list(EMBEDDINGS),
    }
)
HOURS = (TABLE.when - TABLE.when.min()) / pd.Timedelta("1h")
DIFFER = TABLE.kind.to_numpy(str) != TABLE.kind.to_numpy(str)[:, None]


def standard(values):
    return (values - values.mean()) / values.std(ddof=0)


def log(values):
    return standard(np.sign(values) * np.log1p(np.abs(values)))


def apart(*columns, metric="euclidean"):
    return cdist(np.column_stack(columns), np.column_stack(columns), metric)


def chords():
    arcs = oracle.own_distances(TABLE[["lat", "lon"]].to_numpy(), "haversine")
    return 2 * 6371.0088 * np.sin(arcs / 2 / 6371.0088)


x, money = TABLE.x, TABLE.money
CASES = {
    "log": ({"columns": ["x", "money"], "scale": "log"}, apart(log(x), log(money))),
    "quantile": (
        {"columns": ["x", "money"], "scale": "quantile"},
        apart(x.rank(pct=True), money.rank(pct=True)),
    ),
    "by column": (
        {"columns": ["x", "money", "lat"], "scale": {"money": ("asinh", 150), "x": 5}},
        apart(x / 5, np.arcsinh(money / 150), TABLE.lat),
    ),
    "category": ({"columns": ["kind", "x"]}, np.hypot(apart(x), DIFFER)),
    "category, Manhattan": (
        {"columns": ["kind", "x"], "metric": "manhattan", "scale": {"kind": 0.25}},
        apart(x) + 4 * DIFFER,
    ),
    "category, Chebyshev": (
        {"columns": ["x", "kind"], "metric": "chebyshev", "scale": "standard"},
        np.maximum(apart(standard(x)), DIFFER),
    ),
    "duration": (
        {"columns": ["when", "x"], "scale": {"when": pd.Timedelta("7D")}},
        apart(HOURS / 168, x),
    ),
    "scaled date": ({"columns": ["when", "x"], "scale": "auto"}, apart(*map(standard, (HOURS, x)))),
    "space and time": (
        {
            "columns": ["when", "lon", "lat"],
            "metric": "haversine",
            "scale": {"lat": 50, "lon": 50, "when": "7D"},
        },
        np.hypot(chords() / 50, apart(HOURS / 168)),
    ),
    "vectors": ({"columns": "emb", "metric": "cosine"}, oracle.own_distances(EMBEDDINGS, "cosine")),
    "vectors and more": (
        {"columns": ["emb", "money", "kind"], "scale": "auto"},
        np.hypot(apart(EMBEDDINGS, standard(money)), DIFFER),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_equals_the_preparation_by_hand(path, case):
    options, distances = CASES[case]
    found = TABLE.dc.tree(**options).dc_distances()
    np.testing.assert_allclose(found, oracle.minimax(distances, 5), 1e-8)
    order = R.permutation(N)
    shuffled = TABLE.iloc[order].dc.tree(**options)
    np.testing.assert_array_equal(shuffled.dc_distances(np.argsort(order)), found)


@pytest.mark.parametrize("case", CASES)
def test_predict_code_pickles_and_the_widget_know_the_preparation(case):
    tree = TABLE.dc.tree(**CASES[case][0])
    found = tree.hdbscan(n_clusters=3).rename({0: "first"}).merge(1, 2)
    loaded = pickle.loads(pickle.dumps(found))
    assert loaded.summary().equals(found.summary())
    assert loaded.tree.scale == tree.scale
    for clustering in found, loaded, tree.hdbscan(8):
        assert clustering.predict(TABLE).equals(clustering.labels)
        for row in TABLE.iloc[7], TABLE.iloc[7].to_dict():
            assert clustering.predict(row).tolist() == [clustering.labels[7]]
    for again in TABLE[::-1].dc.tree(**CASES[case][0]), loaded.tree.rebuild():
        assert eval(found.to_code(), {"tree": again}).names.sort_index().equals(found.names)
    widget = tree.widget
    assert "<svg" in widget._repr_mimebundle_()[0]["image/svg+xml"]
    assert widget._look_up("explain", {"node": widget.selected[0], "against": "rest"}) is not None
    assert "emb" not in tree.hdbscan(n_clusters=2).explain(0).index


def test_summaries_and_axes_are_in_the_original_units():
    tree = TABLE.dc.tree(columns=["money", "when", "kind", "emb"], scale="quantile")
    found = tree.hdbscan(n_clusters=3)
    summary, groups = found.summary(), TABLE.groupby(found.labels)
    assert list(summary.columns[-3:]) == ["money", "when", "kind"]
    for name in "money", "when":
        assert summary[name].tolist() == groups[name].median().loc[0:].tolist()
    assert summary.kind.tolist() == groups.kind.agg(lambda it: it.mode()[0]).loc[0:].tolist()
    tree.widget.scatter("money", "when")
    x, y = tree.widget._scatter["x"], tree.widget._scatter["y"]
    assert (x["low"], x["high"], round(y["low"], 1)) == (money.min(), money.max(), 2020.2)


def test_a_new_category_is_one_away_from_all():
    tree = pd.DataFrame({"kind": list("aabbcc")}).dc.tree(2, columns="kind")
    new = pd.DataFrame({"kind": ["b", "z"]})
    assert tree.dbscan(0.99).predict(new).tolist() == [tree.dbscan(0.99).labels[2], -1]
    assert tree.root.dist == 1
    assert tree.dbscan(1).predict(new).tolist() == [0, 0]


@pytest.mark.parametrize(
    "stored",
    [
        lambda it: it.dt.as_unit("s"),
        lambda it: it.dt.tz_localize("Asia/Tokyo"),
        lambda it: it.dt.date,
        lambda it: it.dt.to_period("D"),
        lambda it: it.astype("date32[pyarrow]"),
        lambda it: it - it[0],
    ],
)
def test_dates_a_whole_unit_apart_are_within_it(stored):
    days = pd.Series(
        pd.Timestamp("2019-01-01") + pd.to_timedelta(np.r_[0, 3:700:7], "D").as_unit("s")
    )
    frame = pd.DataFrame({"day": stored(days)})
    found = frame.dc.tree(2, columns="day", scale={"day": "7D"}).dbscan(1)
    assert found.labels.tolist() == [0] * len(days)
    assert pickle.loads(pickle.dumps(found)).predict(frame).equals(found.labels)
    assert eval(found.rename({0: "all"}).to_code(), {"tree": found.tree}).names[0] == "all"


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"id": range(N), "emb": EMBEDDINGS.tolist(), "tags": [["a"], []] * (N // 2)}),
        pl.DataFrame({"emb": EMBEDDINGS}),
        pl.DataFrame({"emb": EMBEDDINGS.tolist()}),
        pa.table({"emb": EMBEDDINGS.tolist()}),
        pa.table({"emb": EMBEDDINGS.tolist()}).to_pandas(types_mapper=pd.ArrowDtype),
    ],
)
def test_a_lone_vector_column_is_used(table):
    found = DCTree(table).hdbscan()
    assert found.tree.columns == ["emb"]
    assert found.labels.equals(DCTree(EMBEDDINGS).hdbscan().labels)
    for rows in table, EMBEDDINGS, pd.Series(list(EMBEDDINGS)):
        assert found.predict(rows).equals(found.labels)
    assert found.predict(EMBEDDINGS[0]).tolist() == [found.labels[0]]
    assert found.summary().columns[-1] == "central_row"


def test_vectors_beside_numbers_get_advice_that_works():
    with pytest.warns(UserWarning, match="pass columns='emb'"):
        assert TABLE[["x", "emb"]].dc.tree().columns == ["x"]


@pytest.mark.parametrize("name", ["kind", "when", "emb"])
def test_a_missing_cell_leaves_its_row_out(name):
    frame = TABLE.assign(**{name: TABLE[name].where(TABLE.index != 3, None)})
    with pytest.warns(UserWarning, match=f"1 of 240 rows .* in '{name}'"):
        labels = frame.dc.cluster(columns=["x", name])
    assert labels.drop(3).equals(TABLE.drop(3).dc.cluster(columns=["x", name]))


def test_haversine_refuses_an_array_that_may_be_in_either_order():
    found = TABLE[["lon", "lat"]].dc.tree(metric="haversine").hdbscan()
    for tree in found.tree, pickle.loads(pickle.dumps(found.tree)).rebuild(columns=["lat", "lon"]):
        with pytest.raises(ValueError, match="need those names"):
            tree.hdbscan().predict(TABLE[["lon", "lat"]].to_numpy())
    assert found.predict(TABLE).equals(found.labels)


ODD = TABLE.assign(
    ragged=[[1.0, 2.0]] * (N - 1) + [[1.0]],
    words=[["a", "b"]] * N,
    day=TABLE.when.dt.strftime("%d-%m-%Y"),
    digits=[str(700 + row) for row in range(N)],
    spelt=TABLE.when.dt.strftime("%d %b %Y").mask(TABLE.index == 0, "unknown"),
    printed=[str(it) for it in X.tolist()],
)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": "x", "scale": {"x": "sqrt"}}, "column 'x' must be .*'log'.*not 'sqrt'"),
        *(({"columns": "x", "scale": {"x": it}}, "positive") for it in (0, -1, True, "7D")),
        ({"columns": "x", "scale": {"x": ("asinh", 0)}}, "positive"),
        ({"columns": "x", "scale": {"y": 1}}, "scale names 'y'"),
        *(({"columns": "when", "scale": {"when": it}}, "duration") for it in (7, "7", "-1D", None)),
        ({"columns": "kind", "scale": {"kind": "log"}}, "divides the distance"),
        ({"columns": "kind", "metric": "cosine"}, "holds categories"),
        ({"columns": ["lat", "lon"], "metric": "haversine", "scale": {"lat": 5}}, "same scale"),
        ({"columns": "ragged"}, "'ragged' have from 1 to 2 numbers"),
        ({"columns": "words"}, "'words' has no flat list of numbers"),
        ({"columns": "day"}, "pd.to_datetime"),
        ({"columns": "printed"}, "Parse it with .str.strip"),
        ({"columns": "digits"}, "astype\\('category'\\)"),
        ({"columns": "spelt"}, "pd.to_datetime"),
        ({"columns": ["x", "lat"], "weights": "lat"}, "no coordinate"),
    ],
)
def test_errors_name_the_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        ODD.dc.tree(**options)


@pytest.mark.parametrize("printed", [str, lambda row: str(row.tolist())])
def test_the_advice_on_printed_vectors_works(printed):
    column = pd.Series(list(map(printed, X.round(3))), name="v")
    with pytest.raises(ValueError, match="Parse it") as caught:
        DCTree(column, columns="v")
    parsed = eval("column" + str(caught.value).split("with ")[1].split(". If")[0])
    assert DCTree(parsed).root.dist == DCTree(X.round(3)).root.dist


def test_auto_evens_out_places_and_further_columns():
    group = np.arange(N) % 4
    frame = pd.DataFrame(R.normal(0, 0.05, (N, 3)) + np.c_[group % 2, group * 0, group // 2])
    frame = frame.set_axis(["lat", "lon", "income"], axis=1) * [1, 1, 1e5]
    assert oracle.same_partition(frame.dc.cluster(columns=list(frame), metric="haversine"), group)


def test_the_rounding_errors_of_float32_are_not_scaled_up():
    dust = R.dirichlet([1, 1, 1], N).astype(np.float32).sum(axis=1)
    assert pd.DataFrame(X).assign(total=dust).dc.cluster().equals(pd.DataFrame(X).dc.cluster())


@pytest.mark.parametrize("case", ["category", "duration", "vectors"])
def test_the_estimator_takes_them_too(case):
    options = dict(CASES[case][0])
    frame = TABLE[list(np.atleast_1d(options.pop("columns")))]
    fitted = DCTreeClustering(**options).fit(frame)
    assert fitted.labels_.tolist() == TABLE.dc.tree(**CASES[case][0]).hdbscan().labels.tolist()
    assert fitted.predict(frame).tolist() == fitted.labels_.tolist()


def test_postcodes_are_categories():
    assert DCTree({"zip": [f"{at % 40:05}" for at in range(200)]}, columns="zip").root.dist == 1


def test_free_text_is_too_many_categories():
    with pytest.raises(ValueError, match="2,000 different values"):
        DCTree({"text": [f"word {at}" for at in range(2000)]}, columns="text")


def test_a_grid_takes_linear_scales_alone():
    assert LevelSetTree(TABLE, columns="x", scale={"x": 5}).scale == {"x": 5}
    with pytest.raises(ValueError, match="linear scale"):
        LevelSetTree(TABLE, columns="x", scale="log")
