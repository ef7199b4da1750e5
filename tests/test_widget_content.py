"""What the widget sends to a page, writes to a file and leaves in a notebook."""

import json
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from browser.tables import INJECTION, MARKUP, node_ids, towns, tree_of
from dctree import DCTree, DCTreeWidget
from dctree._public import inner
from dctree._view import sample, scatter
from dctree._view.branches import trace
from dctree._widget import builds, page
from pages import pasted

RNG = np.random.default_rng(0)
BLOBS = np.repeat(RNG.normal(0, 9, (3, 4)), 40, axis=0) + RNG.normal(size=(120, 4))


def test_the_bundle_is_small_and_carries_its_notices():
    assert len((page.SCRIPT + page.STYLE).encode()) < 250_000
    assert page.SCRIPT.startswith("/* Generated")
    assert "d3-zoom: Copyright" in page.SCRIPT


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ([[1.0, 2.0]], {"min_points": 1}),
        (np.ones((12, 2)), {}),
        (np.ones((12, 3)), {}),
        (np.arange(3000.0) ** 2, {}),
        (BLOBS * 2.0**-600, {}),
        (BLOBS * 2.0**530, {}),
        (BLOBS, {"metric": "cosine"}),
        (BLOBS, {"alpha": 2}),
        (cdist(BLOBS, BLOBS), {"metric": "precomputed"}),
        (pd.DataFrame(BLOBS, columns=["a", "a", 1, ("b", 2)]), {"scale": "standard"}),
    ],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_awkward_trees_give_a_state_that_json_can_hold(rows, options):
    tree = DCTree(rows, **options)
    widget = tree.widget
    answers = [widget._look_up("row", {"slot": 0}), widget._look_up("find", {"text": "0", "at": 0})]
    if options.get("metric") != "precomputed":
        answers.append(widget._look_up("explain", {"node": tree.root.id, "against": "rest"}))
    json.dumps([widget.get_state(), answers], allow_nan=False, default=bytes.hex)
    assert widget._branches["bottom"] < widget._branches["rootBirth"]
    assert np.isfinite(widget._bench.scatter.x.shares + widget._bench.scatter.y.shares).all()
    assert "nan" not in widget._repr_mimebundle_()[0]["image/svg+xml"]


def test_a_thinned_outline_is_close_to_the_rows_that_remain():
    tree = DCTree(np.random.default_rng(0).normal(size=(4000, 2)))
    branches = trace(inner(tree).hierarchy, inner(tree).condensed(100))
    heights = np.geomspace(0.03, 1, 25)
    exact = [
        (tree.dbscan(h, border=False, min_cluster_size=100).labels >= 0).sum() for h in heights
    ]
    assert len(branches.heights) < 1000
    np.testing.assert_allclose(branches.outline(0, heights), exact, rtol=0.04)


def test_too_many_branches_are_drawn_coarser_with_a_note(monkeypatch):
    monkeypatch.setattr(builds, "MAX_BRANCHES", 10)
    tree = tree_of(towns())
    widget = DCTreeWidget(tree, tree.hdbscan(2))
    assert len(widget._mirror.scene.branches.parent) <= 10 < len(tree.branches(2))
    assert "too many to draw" in widget._selection["note"]
    assert widget.labels.equals(tree.hdbscan(2).labels)


def test_a_tree_with_no_fork_points_to_the_minimum_size():
    widget = tree_of(towns()).widget
    assert widget._selection["note"] == ""
    widget.min_cluster_size = 200
    assert "Lower min size" in widget._selection["note"]


def test_equal_rows_promise_no_more_branches():
    assert DCTree(np.ones((12, 2))).widget._selection["note"] == "All rows are equal."


def test_a_sample_keeps_small_clusters(monkeypatch):
    monkeypatch.setattr(sample, "MAX_POINTS", 500)
    rng = np.random.default_rng(0)
    tree = DCTree(np.r_[rng.normal(size=(5000, 2)), rng.normal(40, 0.1, (30, 2))])
    speck = tree.node([40, 40], 30)
    drawn = inner(tree).rows.position[DCTreeWidget(tree, tree.select([speck]))._bench.scatter.slots]
    assert len(drawn) == 500
    assert np.isin(speck.leaves, drawn).all()


def test_the_default_axes():
    def axes(frame, **options):
        points = frame.dc.tree(**options).widget._bench.scatter
        return points.titles[points.x.number], points.titles[points.y.number]

    frame = pd.DataFrame(BLOBS, columns=["lat", "lon", "c", "d"])
    assert axes(frame) == ("PC 1", "PC 2")
    assert axes(frame, columns=["c", "d"]) == ("c", "d")
    assert axes(frame, columns=["lat", "lon"]) == ("lon", "lat")
    assert axes(frame, columns=["c"]) == ("c", "row position")


def test_only_measured_axes_are_drawn_to_scale():
    frame = towns()
    widget = tree_of(frame).widget
    assert widget._scatter["aspect"] == pytest.approx(np.ptp(frame.x) / np.ptp(frame.y))
    widget.scatter("x", "secret")
    assert widget._scatter["aspect"] is None


def test_the_principal_directions_are_those_of_the_svd():
    rows = np.random.default_rng(0).normal(size=(300, 60)) * np.r_[9, 5, np.ones(58)]
    rows -= rows.mean(axis=0)
    cosines = scatter.principal_directions(rows) @ np.linalg.svd(rows)[2][:2].T
    np.testing.assert_allclose(np.abs(cosines), np.eye(2), atol=1e-4)


def test_the_panel_shows_what_explain_gives():
    tree = tree_of(towns())
    clustering = tree.hdbscan(50)
    widget = DCTreeWidget(tree, clustering)
    for against in "rest", "sibling":
        shown = widget._look_up("explain", {"node": node_ids(tree)["birch"], "against": against})
        expected = clustering.explain(1, against=against)
        assert [row["column"] for row in shown] == expected.index.tolist()
        by_column = {row["column"]: row for row in shown}
        assert by_column["x"]["typicalOutside"] == f"{expected.loc['x', 'other']:.4g}"
        assert sum(by_column["x"]["inside"]) == pytest.approx(1)
        assert (by_column["town"]["bins"], by_column["town"]["inside"]) == (["birch"], [1])


def test_finding_a_row():
    frame = towns()
    frame.loc["house 3", "x"] = np.nan
    with pytest.warns(UserWarning, match="Left out"):
        widget = tree_of(frame).widget
    found = widget._look_up("find", {"text": "house 40", "at": 0})
    assert (found["label"], found["cluster"]) == ("house 40", widget.labels["house 40"])
    assert ["town", "ash"] in found["values"]
    assert widget._look_up("find", {"text": "SE 432", "at": 0})["label"] == "house 432"
    for text, cause in ("flat", "No row has"), ("house 3", "left out"):
        with pytest.raises(ValueError, match=cause):
            widget._look_up("find", {"text": text, "at": 0})
    assert "1 more left out" in widget._about["facts"]


def test_hints_name_the_column_and_the_cure():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["a", "b"])

    def hints(frame, **options):
        found = frame.dc.tree(**options).widget._about["hints"]
        return [f"{it['fault']} {it['cure']}" for it in found]

    assert hints(frame) == []
    (grams,) = hints(frame.assign(a=frame.a * 1000))
    assert re.match("Column 'a' makes up 99%.*scale=\"standard\"", grams)
    assert hints(frame.assign(a=frame.a * 1000), scale="standard") == []
    for name, column, fault in (
        ("n", np.arange(200), "looks like an id or a code"),
        ("region", np.arange(200) % 3, "has so few values that it may slice the clusters"),
        ("zip", np.arange(200) ** 2, "looks like an id or a code"),
    ):
        (hint,) = hints(frame.assign(**{name: column}))
        cure = "To leave it out, pass columns=['a', 'b']."
        assert hint == f"Column {name!r} {fault}. {cure}"


def test_unused_columns_stay_out_of_the_state_until_plotted(tmp_path):
    def exports(frame, *axes):
        widget = tree_of(frame).widget
        if axes:
            widget.scatter(*axes)
        widget.to_html(tmp_path / "page.html")
        state = {name: value for name, value in widget.get_state().items() if name != "layout"}
        return state, (tmp_path / "page.html").read_text(encoding="utf-8")

    frame = towns()
    altered = frame.assign(secret=-frame.secret, town="elsewhere").reset_index(drop=True)
    assert exports(frame) == exports(altered)
    assert exports(frame, "x", "secret") != exports(altered, "x", "secret")
    with pytest.raises(ValueError, match="no numeric column 'town'"):
        exports(frame, "x", "town")


def test_users_text_stays_text(tmp_path):
    tree = tree_of(towns().rename(columns={"x": MARKUP, "y": INJECTION}))
    widget = DCTreeWidget(tree, tree.hdbscan(50).rename({0: MARKUP, 1: INJECTION}))
    bundle, _ = widget._repr_mimebundle_()
    assert bundle["text/plain"] == repr(tree)
    assert "text/html" not in bundle
    words = list(ElementTree.fromstring(bundle["image/svg+xml"]).itertext())
    assert {f"{MARKUP} (160)", f"{INJECTION} (120)", f"{INJECTION} against {MARKUP}"} <= set(words)
    widget.to_html(tmp_path / "page.html")
    assert "<img" not in (tmp_path / "page.html").read_text(encoding="utf-8")
    pasted(widget, tree=tree)
    assert tree.widget.clustering.names.equals(widget.clustering.names)
