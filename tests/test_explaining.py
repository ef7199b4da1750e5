"""Summaries, explanations, examples and names, and what they say on the globe."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
import shapely
from matplotlib.figure import Figure
from sklearn.metrics.pairwise import haversine_distances

from dctree import DCTree
from inputs import blobs, earthquakes, shared_table

TRUTH = np.repeat([0, 1, 2], [120, 80, 40])
TOPICS = "my card has not arrived", "please refund the payment", "change the pin for me"
R = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "x": R.normal(10.0 * TRUTH),
        "y": R.normal(size=240),
        "age": pd.array(np.where(np.arange(240) % 10, R.integers(20, 70, 240), None), "Int64"),
        "member": (R.random(240) < np.array([0.1, 0.5, 0.9])[TRUTH]).astype(int),
        "late": R.random(240) < 0.3,
        "plan": np.where(R.random(240) < 0.8, np.array([*"abc"])[TRUTH], "d"),
        "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(R.integers(0, 999, 240), "D"),
        "note": [f"Hello, {TOPICS[it]} {row}!" for row, it in enumerate(TRUTH)],
    },
    [f"r{row}" for row in range(240)],
)
FOUND = FRAME.dc.tree(columns=["x", "y"]).k_median(3)


@pytest.mark.parametrize("backend", ["numpy_nullable", "pyarrow", None])
def test_summary_of_any_columns(backend):
    frame = FRAME.convert_dtypes(dtype_backend=backend) if backend else FRAME
    summary, groups = (
        frame.dc.tree(columns=["x", "y"]).k_median(3).summary(list(frame)),
        FRAME.groupby(TRUTH),
    )
    for name in "x", "age", "when":
        assert summary[name].tolist() == groups[name].median().tolist()
    np.testing.assert_allclose(summary[["member", "late"]], groups[["member", "late"]].mean())
    assert summary["plan"].tolist() == [*"abc"]
    for words, topic in zip(summary["note"], TOPICS, strict=True):
        assert set(words.split(", ")[:3]) <= set(topic.split()) - {"the"}


def test_weights_count_as_repeated_rows():
    weights = np.arange(240) % 3 + 1
    weighted = FRAME.dc.tree(columns=["x", "y"], weights=weights).k_median(3)
    repeated = FRAME.iloc[np.repeat(range(240), weights)].dc.tree(columns=["x", "y"]).k_median(3)
    pd.testing.assert_frame_equal(weighted.summary(list(FRAME)), repeated.summary(list(FRAME)))
    pd.testing.assert_frame_equal(weighted.explain(1), repeated.explain(1))
    assert weighted.suggest_names() == repeated.suggest_names()
    np.testing.assert_allclose(weighted.membership(FRAME), repeated.membership(FRAME))


def test_summary_says_why_a_column_is_not_there():
    with pytest.raises(ValueError, match="Did you mean 'age'"):
        FOUND.summary(["agee"])
    with pytest.raises(ValueError, match="A pickle keeps only"):
        pickle.loads(pickle.dumps(FOUND)).summary("age")
    vectors = FRAME.assign(both=list(FRAME[["x", "y"]].to_numpy()))
    for columns in "both", "x":
        with pytest.raises(ValueError, match="'both' holds vectors"):
            vectors.dc.tree(columns=columns).hdbscan().summary("both")


def test_explain_gives_rates_words_and_missing_values():
    ranked, inside = FOUND.explain(2), TRUTH == 2
    rates = FRAME["member"][inside].mean(), FRAME["member"][~inside].mean()
    assert ranked.loc["member", ["kind", "cluster", "other"]].tolist() == ["rate", *rates]
    assert ranked.loc["member", "score"] == pytest.approx(rates[0] - rates[1])
    assert ranked.loc["age", ["missing", "other_missing"]].tolist() == [4, 20]
    assert ranked.loc["note", ["kind", "score", "cluster", "other"]].tolist() == ["text", 1, 1, 0]
    assert ranked.loc["note", "category"] == "change, for, me, pin, the"


@pytest.mark.parametrize("cells", [("a", "b"), (1.5, 2.5)])
def test_a_column_counts_only_as_far_as_it_is_filled_in(cells):
    frame = FRAME.assign(rare=pd.Series(cells, ["r0", "r239"]), gaps=FRAME["y"].where(TRUTH > 0))
    scores = frame.dc.tree(columns=["x", "y"]).k_median(3).explain(0)["score"]
    assert scores["rare"] == pytest.approx(1 / 120)
    assert scores["gaps"] == 1


def test_plain_dates_and_gaps_in_text():
    days = (FRAME["when"] + pd.to_timedelta(2000 * TRUTH, "D")).dt.date
    frame = FRAME.assign(day=days, note=FRAME["note"].where(np.arange(240) % 7 > TRUTH))
    found = frame.dc.tree(columns=["x", "y"]).k_median(3)
    assert found.explain(0).loc["day", ["kind", "score"]].tolist() == ["numeric", 1]
    assert found.summary("day")["day"].equals(pd.to_datetime(days).groupby(TRUTH).median())
    assert found.suggest_names("day")[2] == "late day"
    assert "hello" not in found.explain(0).loc["note", "category"]


def test_examples_are_dense_central_rows_of_the_table():
    frame = FRAME.assign(x=(FRAME["x"] * 100).astype(int))
    found = frame.dc.tree(columns=["x", "plan", "when"], scale={"x": 100, "when": "999D"}).k_median(
        3
    )
    rows = found.examples(1)
    pd.testing.assert_frame_equal(rows, frame.loc[rows.index])
    assert found.labels[rows.index].tolist() == [1] * 5
    assert (FOUND.examples(0)[["x", "y"]].abs() < 0.5).all(axis=None)
    assert sorted(FOUND.examples(2, 999).index) == sorted(FRAME.index[TRUTH == 2])
    assert FOUND.labels[FOUND.group([0, 2]).examples(0, 4).index].tolist() == [0, 0, 2, 0]


def test_examples_repeat_a_row_only_when_no_other_is_left():
    assert DCTree([5] * 9 + [4, 7], 2).dbscan(9).examples(0, 4)[0].tolist() == [5, 4, 7, 5]


def test_suggested_names():
    assert FOUND.suggest_names(["x", "y"]) == {0: "low x", 1: "mid x", 2: "high x"}
    assert FOUND.suggest_names("plan") == {0: "plan a", 1: "plan b", 2: "plan c"}
    assert FOUND.suggest_names("note")[1] == "payment, please, refund"
    assert FOUND.rename({0: "few"}).suggest_names("member") == {2: "member"}
    row = DCTree({"x": np.repeat([0, 10, 20, 30, 40], 50)}).dbscan(1).suggest_names()
    assert list(row.values()) == ["low x", "x near 10", "x near 20", "x near 30", "high x"]
    assert FOUND.rename({0: "plan b"}).suggest_names("plan") == {1: "plan b (2)", 2: "plan c"}
    assert DCTree(blobs([(0, 0)])).hdbscan().suggest_names() == {}
    assert FOUND.keep().suggest_names() == {}
    assert FOUND.suggest_names(["y", "late", "age"]) == {}


def test_suggested_names_on_real_tables_differ_and_tell():
    penguins = shared_table("penguins").dropna()
    found = penguins.dc.tree(columns=list(penguins.filter(like="_")), scale="auto").hdbscan(
        n_clusters=3
    )
    names = found.rename(found.suggest_names()).names
    for name, species in penguins["species"].groupby(names.astype(str)):
        assert name == "Noise" or species.mode()[0] in name
    found = earthquakes().dc.tree(metric="haversine").hdbscan(10)
    assert found.rename(found.suggest_names()).summary()["name"].str.contains("°").all()


def around(latitude, longitude, n=200, spread=1.0):
    r = np.random.default_rng(0)
    turned = (r.normal(longitude, spread, n) + 180) % 360 - 180
    return pd.DataFrame({"lat": r.normal(latitude, 1, n).clip(-90, 90), "lon": turned})


@pytest.mark.parametrize("start", [-180, 0])
@pytest.mark.parametrize("longitude", [180, 0, -100])
def test_centres_are_taken_on_the_sphere(longitude, start):
    frame = pd.concat([around(-17, longitude), around(50, -120, 50)], ignore_index=True)
    frame["lon"] = (frame["lon"] - start) % 360 + start
    found = frame.dc.tree(metric="haversine").k_median(2)
    latitude, center, radius = found.summary().loc[0, ["lat", "lon", "radius_km"]]
    ax = found.tree.plot("barycenter", column="lon", clustering=found, ax=Figure().add_subplot())
    drawn = np.concatenate(
        [it.vertices[:, 0] for lines in ax.collections for it in lines.get_paths()]
    )
    for value in (
        center,
        found.explain(0).loc["lon", "cluster"],
        drawn[np.argmax(np.cos(np.radians(drawn - longitude)))],
    ):
        assert start <= value <= start + 360
        assert np.cos(np.radians(value - longitude)) > np.cos(np.radians(0.3))
    km = 6371.0088 * haversine_distances(np.radians(frame[:200]), np.radians([[latitude, center]]))
    assert radius == pytest.approx(np.sort(km[:, 0])[189])


def outlines(found):
    features = json.loads(json.dumps(found.to_geojson()))["features"]
    return [shapely.geometry.shape(feature["geometry"]) for feature in features]


@pytest.mark.parametrize(
    "frame",
    [
        around(-17, 180),
        around(0, 0),
        around(89, 0, spread=500),
        around(10, 179.9999, 5, 0),
        pd.DataFrame({"lat": [3.0] * 9, "lon": 180.0}),
        pd.DataFrame({"lat": 0.0, "lon": np.arange(360.0)}),
    ],
)
def test_an_outline_holds_its_rows_and_little_else(frame):
    tree = frame.dc.tree(metric="haversine")
    (shape,) = outlines(tree.select([tree.root]))
    assert shape.is_valid
    assert shapely.box(-180, -90, 180, 90).covers(shape)
    assert all(polygon.exterior.is_ccw for polygon in shapely.get_parts(shape))
    assert shapely.intersects_xy(shape, (frame["lon"] + 180) % 360 - 180, frame["lat"]).all()
    assert shape.area < (5000 if np.ptp(np.sort(frame["lon"].abs())) > 90 else 50)


def test_outlines_of_earthquakes_and_the_text_in_them(tmp_path):
    frame, name = earthquakes(), '</script>"\\\n\ud800'
    found = frame.dc.tree(metric="haversine").hdbscan(n_clusters=20).group({"pair": [3, 19]})
    for label, shape in enumerate(outlines(found)):
        inside = shapely.intersects_xy(shape, frame["Longitude"], frame["Latitude"])
        assert inside[found.labels == label].all()
        assert (found.labels[inside] == label).mean() > 0.5
    found.rename({0: name}).to_geojson(tmp_path / "out")
    properties = json.loads((tmp_path / "out").read_text())["features"][0]["properties"]
    assert (properties["name"], properties["size"]) == (name, (found.labels == 0).sum())
    with pytest.raises(ValueError, match="metric='haversine'"):
        FOUND.to_geojson()
