"""No gesture drops a name in silence, a control has one meaning, and copied code is right."""

import sys
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from browser.tables import node_ids, towns, tree_of
from dctree import DCTreeWidget
from inputs import shared_table
from pages import ask, colours, pasted, rename, send, state

TREE = tree_of(towns())
IDS = node_ids(TREE)


def select(*nodes):
    return {"kind": "select", "nodes": [IDS.get(it, it) for it in nodes]}


def deselect(node):
    return {"kind": "release", "nodes": [IDS.get(node, node)]}


@pytest.fixture
def widget():
    named = TREE.hdbscan(50).rename({0: "ash", 1: "birch", 3: "dale"})
    return DCTreeWidget(TREE, named)


@pytest.fixture(scope="module")
def quakes():
    return shared_table("earthquakes").dc.tree(
        columns=["Latitude", "Longitude"], metric="haversine"
    )


@pytest.fixture
def notebook(monkeypatch):
    """The variables of a notebook."""
    monkeypatch.setitem(sys.modules, "__main__", module := type(sys)("__main__"))
    return vars(module)


@pytest.mark.parametrize(
    ("away", "remark"),
    [
        (deselect("birch"), "Released “birch”."),
        (select("twins"), "“ash” now names another cluster, of 281 rows. Released “birch”."),
        (
            select(TREE.root.id),
            "“ash” now names another cluster, of 433 rows. Released “birch” and",
        ),
        ({"kind": "cut", "height": 0.2}, "Released “ash”, “birch” and “dale”."),
        ({"kind": "clear"}, "Released “ash”, “birch” and “dale”."),
    ],
)
def test_names_go_with_a_word_and_come_back_with_their_clusters(widget, away, remark):
    before = widget.clustering.names
    send(widget, away)
    assert widget._selection["remark"].startswith(remark)
    send(widget, select("ash", "birch", "cedar", "dale"))
    pd.testing.assert_series_equal(widget.clustering.names, before)


def test_a_split_and_a_merge_give_each_level_its_own_name_and_colour(widget):
    parts = state(widget)
    send(widget, select("twins"), rename(IDS["twins"], "twins"))
    whole = state(widget)
    send(widget, select("ash", "birch"))
    assert state(widget) == parts
    send(widget, select("twins"))
    assert state(widget) == whole


def test_a_merged_cluster_has_the_colour_that_goes_with_its_name(widget):
    send(widget, rename(IDS["ash"], ""))
    colour = colours(widget)[IDS["birch"]]
    send(widget, select("twins"))
    assert (widget.clustering.names.iloc[0], colours(widget)[IDS["twins"]]) == ("birch", colour)


def test_a_name_that_was_erased_or_given_away_does_not_come_back(widget):
    send(widget, rename(IDS["ash"], ""), deselect("ash"), deselect("dale"))
    assert not send(widget, rename(IDS["cedar"], "dale"), select("ash", "dale"))
    assert widget.clustering.summary()["name"].tolist() == [
        "Cluster 0",
        "birch",
        "dale",
        "Cluster 3",
    ]


def test_a_part_goes_back_into_its_group(widget):
    widget.clustering = widget.clustering.group({"ends": ["ash", "dale"]})
    before = state(widget)
    for parts in ["ash"], ["ash", "dale"]:
        send(widget, *map(deselect, parts), *map(select, parts))
        assert state(widget) == before


@pytest.mark.parametrize("eps", [None, 100, 250, 5000])
def test_a_released_cluster_comes_back_with_the_same_rows(quakes, eps):
    widget = DCTreeWidget(quakes)
    widget.eps = eps
    labels, tops = widget.labels, quakes.branches(widget.min_cluster_size).index
    for node in quakes[widget.selected[:4]]:
        top = node
        while top.id not in tops:
            top = top.parent
        send(widget, deselect(node.id), select(top.id))
        assert widget.labels.equals(labels)


def test_the_minimum_size_changes_the_automatic_clusters_gradually(quakes):
    widget = DCTreeWidget(quakes)
    default, opening = widget.labels, widget.min_cluster_size
    sizes = default[default >= 0].value_counts()
    for size in 2, opening - 1, opening + 1, 100, 400, opening:
        widget.min_cluster_size = size
        assert widget.labels.equals(default.where(default.map(sizes).fillna(0) >= size, -1))
        assert ("as noise" in widget._selection["note"]) == (size > sizes.min())
    send(widget, {"kind": "method", "name": "stable", "k": 0})
    assert widget.labels.equals(quakes.hdbscan(opening).labels)


def test_the_listed_clusters_differ_in_colour_and_keep_it(quakes):
    widget = DCTreeWidget(quakes)
    branches, listed = quakes.branches(widget.min_cluster_size), []
    for label in 0, 5, 9, 20, 3, 12, 1, 7:
        listed.append(dict(list(colours(widget).items())[:16]))
        node = quakes[widget.selected[label % len(widget.selected)]]
        while node.id not in branches.index:
            node = node.parent
        send(widget, select(int(branches.loc[node.id, "parent"])))
    for before, after in pairwise(listed):
        assert len(set(after.values())) == len(after)
        assert all(after[node] == before[node] for node in before.keys() & after.keys())


def test_a_sibling_is_the_branch_that_is_drawn_beside():
    frame = shared_table("penguins").select_dtypes("float").dropna()
    tree = frame.dc.tree(scale="standard")
    for size in 3, 6:
        tree.widget.min_cluster_size = size
        branches = tree.branches(size)
        for node in tree[branches.index[1:]]:
            others = frame.loc[node.parent.index].drop(node.index)
            if node.id not in tree.widget.selected:
                row = ask(tree.widget, "explain", node=node.id, against="sibling")[0]
                assert float(row["typicalOutside"]) == pytest.approx(
                    others[row["column"]].median(), 1e-3
                )


def test_the_cut_is_read_truly_on_each_axis():
    frame = shared_table("letter_recognition").select_dtypes("number")[:4000]
    tree = frame.dc.tree(scale="standard")
    tree.widget.eps = 1.637
    eps, _, mass = tree.widget._selection["readings"]
    assert (10**eps, mass) == pytest.approx((1.637, (tree.core_distances <= 1.637).mean()))


def test_copied_code_names_the_trees_variable_and_restores_its_widget(notebook):
    notebook.update(tree=tree_of(towns() * [2, 2, 1, 1]), places=(places := tree_of(towns())))
    send(places.widget, {"kind": "cut", "height": 3}, {"kind": "resize", "size": 70})
    code = ask(places.widget, "code")
    assert code["restore"].startswith("places.widget.clustering = places.dbscan(eps=3.0, min_cl")
    assert code["keep"] == 'places.widget.keep("segments.json")'

    notebook.update(view=(view := DCTreeWidget(places)))
    assert ask(view, "code")["restore"].startswith("view.clustering = places.select(")
    del notebook["places"]
    assert ask(view, "code")["restore"].startswith("view.clustering = view.base_tree.select(")


def test_code_for_a_tree_with_no_name_runs_on_no_other(notebook):
    notebook.update(tree=TREE, _1=(shown := tree_of(towns())))
    shown.widget.eps = 3
    assert ask(shown.widget, "code")["restore"].startswith("# First assign this tree")
    with pytest.raises(NameError):
        pasted(shown.widget, **notebook)


@pytest.mark.parametrize(
    ("index", "text", "rows"),
    [
        (["New Salem", "Salem", "x", "salem"], "salem", [3, 1, 0]),
        (pd.to_datetime(["2011-03-11", "2011-03-12", "2011-03-11", None]), "2011-03-11", [0, 2]),
        ([312.0, 1.2, 12.0, 120.0], "12", [2]),
        (np.array([0.1, 0.2, 0.3, 0.4], "f4"), "0.3", [2]),
        ([2**62, 2**62 + 1, 5, 1200], str(2**62 + 1), [1]),
        ([2**62, 2**62 + 1, 5, 1200], "1,200", [3]),
        ([("Gentoo", 10), ("Adelie", 1), ("Gentoo", 1), ("x", 1)], "('Gentoo', 1)", [2]),
        ([("Gentoo", 10), ("Adelie", 1), ("Gentoo", 1), ("x", 1)], "Gentoo, 1", [2, 0]),
        ([("x", "Gentoo"), ("Gentoo", "y"), ("z", "z"), ("y", "y")], "Gentoo", [1, 0]),
    ],
)
def test_whole_matches_come_first_and_each_in_turn(index, text, rows):
    frame = pd.DataFrame({"x": np.arange(4.0)}, pd.Index(index))
    widget = frame.dc.tree(2, columns=["x"]).widget
    found = [ask(widget, "find", text=text, at=at) for at in range(len(rows) + 1)]
    assert [int(it["values"][0][1]) for it in found] == [*rows, rows[0]]
    assert [it["match"] for it in found[:-1]] == [[at + 1, len(rows)] for at in range(len(rows))]


def test_a_column_that_is_mostly_missing_is_not_what_sets_a_cluster_apart():
    frame = towns().assign(remark=None)
    frame.loc[["house 0", "house 400"], "remark"] = "odd", "even"
    tree = tree_of(frame)
    shown = ask(DCTreeWidget(tree, tree.hdbscan(50)), "explain", node=IDS["ash"], against="rest")
    assert "remark" not in [it["column"] for it in shown]


def test_an_exported_page_has_no_discarded_name(widget, tmp_path):
    send(widget, rename(IDS["ash"], "a secret"), deselect("ash"))
    widget.to_html(tmp_path / "page.html")
    assert "a secret" not in (tmp_path / "page.html").read_text("utf-8")


def test_the_still_picture_says_that_it_does_not_follow_edits(widget):
    assert (
        "Later edits in the widget are not shown" in widget._repr_mimebundle_()[0]["image/svg+xml"]
    )
