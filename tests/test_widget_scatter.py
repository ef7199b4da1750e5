"""The map, the colours of points, and the rows that the panel shows."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.manifold import trustworthiness

from browser.tables import towns, tree_of
from dctree import DCTree, DCTreeWidget
from dctree._public import inner
from dctree._view import scatter
from inputs import blobs
from pages import ask, finish, unpack

WIDE = blobs(np.eye(40)[:12] * 4, n=25)


def by_row(widget, packed):
    return unpack(packed)[inner(widget.tree).rows.slot]


def places(widget):
    return np.column_stack([by_row(widget, widget._scatter[it]["values"]) for it in "xy"])


def test_the_map_keeps_neighbours_better_than_components_and_changes_no_label():
    widget = DCTree(WIDE).widget
    flat, before = places(widget), widget.clustering
    x, y = widget._about["map"]
    assert not finish(widget, {"kind": "plot", "x": x, "y": y})
    assert trustworthiness(WIDE, places(widget)) > 0.97 > 0.9 > trustworthiness(WIDE, flat)
    assert widget.clustering is before

    shuffled = DCTree(WIDE[::-1]).widget
    shuffled.scatter("Map 1", "Map 2")
    assert np.array_equal(places(shuffled)[::-1], places(widget))


def test_the_map_of_a_large_table_is_of_a_sample_on_which_a_lasso_takes_whole_clusters(monkeypatch):
    monkeypatch.setattr(scatter, "_MAPPED_ROWS", 100)
    widget = DCTree(WIDE).widget
    widget.scatter("Map 1", "Map 2")
    assert np.isfinite(places(widget)[:, 0]).sum() == 100
    widget.lasso([(-1e3, -1e3), (1e3, -1e3), (0, 1e3)])
    assert widget.labels.tolist() == [0] * 300


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (np.ones((12, 5)), {}),
        (np.repeat(np.eye(5), 4, axis=0), {}),
        (WIDE[:60] * 2.0**400, {}),
        (WIDE[:60], {"metric": "canberra"}),
        (cdist(WIDE[:60], WIDE[:60]), {"metric": "precomputed"}),
    ],
)
def test_awkward_tables_have_a_map_and_colours(rows, options):
    widget = DCTree(rows, 3, **options).widget
    for color in "outlier score", "membership":
        widget.scatter("Map 1", "Map 2", color=color)
        assert np.isfinite(places(widget)).all()
        assert unpack(widget._tint["shades"]).all()


@pytest.mark.parametrize(
    ("color", "values"),
    [
        ("secret", lambda widget: towns().secret),
        ("outlier score", lambda widget: widget.tree.outlier_scores(50)),
        ("membership", lambda widget: widget.clustering.membership().max(axis=1)),
    ],
)
def test_shades_rise_with_the_values_through_edits(color, values):
    tree = tree_of(towns())
    widget = DCTreeWidget(tree, tree.hdbscan(50))
    widget.scatter(color=color)
    for _ in range(2):
        shades = by_row(widget, widget._tint["shades"])[np.argsort(values(widget).to_numpy())]
        assert (np.diff(shades.astype(int)) >= 0).all()
        assert (shades[0], shades[-1]) == (1, len(widget._tint["palette"]))
        widget.clustering = widget.clustering.drop(0)
    widget.scatter(color="cluster")
    assert widget._tint is None


def test_categories_have_a_colour_each_and_the_choice_outlasts_a_rebuild():
    widget = tree_of(towns()).widget
    widget.scatter("x", "secret", color="town")
    widget.tree = widget.tree.rebuild(columns=["secret", "y", "x"])
    key = np.array(["", *widget._tint["key"]])
    assert key[by_row(widget, widget._tint["shades"])].tolist() == towns().town.tolist()
    assert widget._about["coordinates"][widget._scatter["y"]["index"]] == "secret"
    with pytest.raises(ValueError, match="no 'size' to colour by"):
        widget.scatter("y", color="size")
    assert widget._about["coordinates"][widget._scatter["x"]["index"]] == "x"


@pytest.mark.parametrize("seed", range(3))
def test_among_a_hundred_clusters_no_near_neighbours_share_a_colour(seed):
    rng = np.random.default_rng(seed)
    sites = np.indices((10, 10)).reshape(2, -1).T * 10 + rng.uniform(-2, 2, (100, 2))
    rows = rng.normal(np.repeat(sites, 12, axis=0), 0.1)
    tree = DCTree(rows)
    widget = DCTreeWidget(tree, tree.dbscan(1))
    colour = unpack(widget._selection["colour"])[widget.labels.to_numpy(int)[::12]]
    nearest = cdist(sites, sites).argsort(axis=1)[:, 1:7]
    assert not (colour[nearest] == colour[:, None]).any()


def embedded():
    words = np.repeat([f"word{it}" for it in range(12)], 25)
    texts = [f"message {at} is about {word} today" for at, word in enumerate(words)]
    return pd.DataFrame(WIDE).assign(source="web", text=texts)


def test_typical_rows_are_the_examples_with_text_first_and_no_numbered_column():
    widget = embedded().dc.tree().widget
    node, expected = widget.selected[2], widget.clustering.examples(2, 10)
    shown = ask(widget, "examples", node=node)
    assert shown["labels"] == list(map(str, expected.index))
    assert [(it["title"], it["cells"]) for it in shown["columns"]] == [
        (name, expected[name].tolist()) for name in ("text", "source")
    ]
    (words,) = ask(widget, "explain", node=node, against="rest")
    assert words["bins"] == [expected.text.iloc[0].split()[4]]
    assert dict(ask(widget, "names"))[node] == words["bins"][0]


def test_a_row_begins_with_what_is_plotted_and_can_be_had_whole():
    frame = pd.DataFrame(WIDE[:, :16], columns=list("abcdefghijklmnop"))
    widget = frame.dc.tree().widget
    widget.scatter("p", "n", color="o")
    glance, whole = ask(widget, "row", slot=0), ask(widget, "row", slot=0, isWhole=True)
    assert [name for name, _ in glance["values"]] == list("pnoabcde")
    assert (glance["more"], whole["more"], len(whole["values"])) == (8, 0, 16)
