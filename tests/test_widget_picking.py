"""The lasso, and the edits of many clusters at once."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.path import Path

from browser.tables import node_ids, towns, tree_of
from dctree import DCTreeWidget
from inputs import earthquakes
from pages import ask, colours, pasted, send, state

TREE = tree_of(towns())
IDS = node_ids(TREE)
NAMED = TREE.hdbscan(50).rename(dict(enumerate(["ash", "birch", "cedar", "dale"])))


def box(left, bottom, right, top):
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def edit(kind, *towns):
    return {"kind": kind, "nodes": [IDS[it] for it in towns]}


def names(widget):
    return widget.clustering.names.value_counts().drop("Noise").to_dict()


def test_a_lasso_makes_one_cluster_of_branches_far_apart_in_the_tree():
    widget = DCTreeWidget(TREE, NAMED)
    widget.lasso(box(2.5, -5, 40, 3))
    assert widget.labels.equals(NAMED.group([1, 2]).labels)
    assert names(widget) == {"birch": 210, "ash": 160, "dale": 60}
    widget.undo()
    assert widget.clustering.names.equals(NAMED.names)


def test_a_lasso_around_most_rows_leaves_out_the_branches_outside_it():
    widget = DCTreeWidget(TREE, TREE.select([], min_cluster_size=50))
    widget.lasso(box(-3, -3, 7, 6))
    assert widget.selected == [IDS["twins"]]


def test_a_cluster_that_a_lasso_cuts_into_keeps_its_name_colour_and_other_rows():
    widget = DCTreeWidget(TREE, TREE.select({"all": TREE.root}, min_cluster_size=50))
    colour = colours(widget)[TREE.root.id]
    widget.lasso(box(2.5, -3, 7, 3))
    assert names(widget) == {"all": 313, "Cluster 1": 120}
    assert (colours(widget)[IDS["ash"]], widget._selection["remark"]) == (colour, "")


def test_a_line_that_crosses_itself_holds_all_that_it_goes_around():
    widget = DCTreeWidget(TREE, NAMED)
    widget.lasso(2 * box(2.5, -5, 40, 3))
    assert names(widget)["birch"] == 210


@pytest.mark.parametrize(
    ("corners", "cause"),
    [
        (box(50, 50, 55, 55), "No branch lies mostly"),
        ([(0, 0), (1, 1), (2, 2)], "No branch lies mostly"),
        ([(0, 0), (1, 1)], "three or more corners"),
        ([(0, 0), (1, np.nan), (1, 0)], "three or more corners"),
        ("abc", "three or more corners"),
        (None, "three or more corners"),
    ],
)
def test_a_lasso_with_nothing_in_it_changes_nothing(corners, cause):
    widget = DCTreeWidget(TREE, NAMED)
    with pytest.raises(ValueError, match=cause):
        widget.lasso(corners)
    assert widget.clustering is NAMED


def test_lassos_on_real_places_hold_what_is_inside_and_replay():
    places = earthquakes()
    tree = places.dc.tree(metric="haversine")
    widget, rings = tree.widget, {"Andes": box(-85, -45, -60, 2), "Japan": box(128, 25, 165, 56)}
    rings["Mexico"] = [(-112, 25), (-110, 5), (-80, 3), (-85, 22)]
    for name, ring in rings.items():
        inside = Path(ring).contains_points(places[["Longitude", "Latitude"]])
        widget.lasso(ring)
        widget.clustering = widget.clustering.rename({widget.labels[inside].mode()[0]: name})
    for name, ring in rings.items():
        inside = Path(ring).contains_points(places[["Longitude", "Latitude"]])
        is_named = widget.clustering.names == name
        assert (inside & is_named).sum() > 0.85 * (inside | is_named).sum()
    before = state(widget)
    pasted(widget, tree=tree)
    assert state(widget) == before


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (edit("group", "birch", "dale"), NAMED.group({"birch": [1, 3]})),
        (edit("release", "twins", "dale"), NAMED.drop(0, 1, 3)),
        (edit("keep", "twins", "dale"), NAMED.keep(0, 1, 3)),
    ],
    ids=["group", "release", "keep"],
)
def test_many_at_once_equal_their_python_and_are_one_step(change, expected):
    widget = DCTreeWidget(TREE, NAMED)
    assert not send(widget, change)
    assert widget.clustering.names.equals(expected.names)
    send(widget, {"kind": "undo"})
    assert widget.clustering.names.equals(NAMED.names)


def test_a_branch_that_is_no_cluster_can_be_grouped_or_kept():
    widget = DCTreeWidget(TREE, TREE.select([IDS["twins"], IDS["dale"]], min_cluster_size=50))
    send(widget, edit("group", "cedar", "dale"))
    assert widget.labels.value_counts().tolist() == [281, 150, 2]
    send(widget, edit("keep", "birch", "dale"))
    assert widget.selected == [IDS["birch"], IDS["dale"]]


def test_split_gives_large_parts_and_undoes_a_group():
    tree = earthquakes().dc.tree(metric="haversine")
    widget = DCTreeWidget(tree, expected := tree.select([tree.node([38, 142], 3920)]))
    for _ in range(4):
        assert not send(widget, {"kind": "split", "node": widget.selected[0]})
        expected = expected.split(0)
    assert widget.labels.equals(expected.labels)
    assert widget.labels.value_counts().min() > 60

    widget = DCTreeWidget(TREE, NAMED.group({"ends": [0, 3]}))
    send(widget, {"kind": "split", "node": IDS["dale"]})
    assert widget.clustering.names.equals(NAMED.names)


def test_suggested_names_are_those_of_suggest_names():
    found = TREE.hdbscan(50).rename({0: "mine"})
    widget, suggested = DCTreeWidget(TREE, found), found.suggest_names()
    assert ask(widget, "names") == [[widget.selected[it], suggested[it]] for it in (1, 2, 3)]
    send(widget, {"kind": "suggest"})
    pd.testing.assert_series_equal(widget.clustering.names, found.rename(suggested).names)


def test_a_groups_colours_replay():
    widget = DCTreeWidget(TREE, TREE.select([IDS["ash"], IDS["cedar"]], min_cluster_size=50))
    send(widget, edit("group", "ash", "birch"))
    pasted(widget, tree=TREE)
    assert state(TREE.widget) == state(widget)
