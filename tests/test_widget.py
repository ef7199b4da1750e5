"""The widget's traits and edits, as Python and a page's messages drive them."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ipywidgets.widgets import widget as registry
from traitlets import TraitError

from browser.tables import INJECTION, node_ids, towns, tree_of
from dctree import DCTree, DCTreeWidget, LevelSetTree
from dctree._public import inner
from dctree._widget.kinds import kind_of
from pages import colours, pasted, send, state, unpack

TREE = tree_of(towns())
IDS = node_ids(TREE)


@pytest.fixture
def widget():
    widget = DCTreeWidget(TREE, TREE.hdbscan(50))
    yield widget
    widget.close()


def select(*names):
    return {"kind": "select", "nodes": [IDS[name] for name in names]}


def test_it_opens_with_the_default_clustering():
    tree = tree_of(towns())
    assert tree.widget is tree.widget
    assert tree.widget.labels.equals(tree.hdbscan().labels)
    assert tree.widget.selected == [node.id for node in tree.hdbscan().nodes]
    assert tree.widget.eps is None


def test_selected_sets_the_labels(widget):
    widget.selected = np.array([IDS["dale"], IDS["twins"]])
    assert widget.labels.equals(TREE.select([IDS["dale"], IDS["twins"]]).labels)
    assert widget.selected == [IDS["twins"], IDS["dale"]]


def test_eps_cuts_at_the_minimum_size(widget):
    widget.eps = 3
    assert widget.labels.equals(TREE.dbscan(3, min_cluster_size=50).labels)
    widget.min_cluster_size = 70
    assert widget.labels.equals(TREE.dbscan(3, min_cluster_size=70).labels)
    assert "1 smaller cluster as noise" in widget._selection["note"]
    widget.eps = None
    assert widget.labels.equals(TREE.dbscan(3, min_cluster_size=70).labels)


def test_a_clustering_sets_the_other_traits(widget):
    widget.clustering = cut = TREE.dbscan(3, min_cluster_size=70)
    assert widget.clustering is cut
    assert (widget.eps, widget.min_cluster_size) == (3, 70)
    assert widget.selected == [node.id for node in cut.nodes]
    send(widget, select("dale"))
    assert widget.eps is None


def test_the_minimum_size_leaves_a_hand_selection_alone(widget):
    widget.selected = [IDS["twins"], IDS["dale"]]
    labels = widget.labels
    widget.min_cluster_size = 100
    assert widget.labels.equals(labels)
    assert unpack(widget._selection["small"]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("selected", [IDS["twins"], IDS["ash"]], "overlap"),
        ("selected", [10**9], "1000000000"),
        ("selected", "ash", "ash"),
        ("eps", float("nan"), "eps must be a number"),
        ("eps", -1, "eps must be a number"),
        ("min_cluster_size", 1, "at least 2"),
        ("min_cluster_size", 2.5, "whole number"),
        ("clustering", [0, 1], "must be a Clustering"),
        ("clustering", DCTree([0, 1], 1).hdbscan(), "another tree"),
        ("labels", 0, "read-only"),
    ],
)
def test_an_invalid_trait_raises_and_changes_nothing(widget, name, value, cause):
    clustering, traits = widget.clustering, widget.get_state()
    with pytest.raises(TraitError, match=cause):
        setattr(widget, name, value)
    assert widget.clustering is clustering
    assert widget.get_state() == traits


def test_only_a_tree_can_be_shown():
    with pytest.raises(TypeError, match="not DataFrame"):
        DCTreeWidget(towns())


def test_observers_see_every_trait_up_to_date(widget):
    seen = []
    widget.observe(
        lambda _: seen.append(widget.labels.max() + 1 == len(widget.selected)), "selected"
    )
    widget.observe(lambda _: seen.append(widget.labels.max() + 1 == len(widget.selected)), "labels")
    widget.selected = [IDS["twins"]]
    send(widget, select("cedar"))
    assert seen == [True] * 4


def test_the_front_end_may_set_the_public_traits(widget):
    widget.set_state({"eps": 3.0, "min_cluster_size": 70})
    assert widget.labels.equals(TREE.dbscan(3, min_cluster_size=70).labels)


def test_gestures_equal_their_python_counterparts(widget):
    send(widget, {"kind": "rename", "node": IDS["birch"], "name": "west"})
    named = widget.clustering
    send(widget, select("twins"))
    merged = TREE.select([IDS["twins"], IDS["cedar"], IDS["dale"]]).rename({0: "west"})
    assert widget.clustering.names.equals(merged.names)
    send(widget, select("ash", "birch"))
    assert widget.labels.equals(merged.split(0, min_cluster_size=50).labels)
    assert widget.clustering.names.equals(named.names)
    send(widget, {"kind": "fill", "on": True})
    assert widget.labels.equals(named.fill_noise().labels)
    send(widget, {"kind": "fill", "on": False})
    assert widget.labels.equals(named.labels)
    send(widget, {"kind": "method", "name": "k", "k": 3})
    assert widget.labels.equals(TREE.hdbscan(n_clusters=3).labels)


def test_a_cluster_keeps_its_name_and_colour_through_edits_of_others(widget):
    send(widget, {"kind": "rename", "node": IDS["dale"], "name": "north"})
    colour = colours(widget)[IDS["dale"]]
    for edit in select("twins"), {"kind": "release", "nodes": [IDS["cedar"]]}:
        send(widget, edit)
        assert widget.clustering.names["house 400"] == "north"
        assert colours(widget)[IDS["dale"]] == colour
    assert widget.labels["house 400"] == 1


def test_undo_and_redo_restore_everything(widget):
    first = widget._selection
    widget.min_cluster_size = 70
    widget.eps = 3
    last = widget._selection
    for _ in range(3):
        widget.undo()
    assert widget._selection == first | {"future": [2, 1]}
    send(widget, {"kind": "redo"}, {"kind": "redo"})
    assert widget._selection == last


def test_a_repeated_edit_is_applied_once(widget):
    widget.eps = 3
    widget.eps = 4
    undo = {"kind": "undo", "number": 1}
    for edits in [undo], [undo, {"kind": "redo", "number": 2}], [undo]:
        widget._handle_custom_msg({"page": "a", "edits": edits}, [])
    assert widget.eps == 4
    widget.undo()
    assert widget.eps == 3


def test_a_failed_edit_is_reported_and_changes_nothing(widget):
    before = widget._selection
    assert "is taken" in send(widget, {"kind": "rename", "node": IDS["ash"], "name": "Noise"})
    assert "n_clusters is 9,999" in send(widget, {"kind": "method", "name": "k", "k": 9999})
    assert widget._selection == before
    widget.observe(lambda _: 1 / 0, "labels")
    assert send(widget, select("twins")).startswith("ZeroDivisionError")


def test_a_failure_is_reported_though_later_edits_succeed(widget):
    rename = {"kind": "rename", "node": IDS["ash"]}
    assert "is taken" in send(widget, rename | {"name": "Noise"}, rename | {"name": "free"})
    assert not send(widget, select("twins"))


def test_closed_widgets_are_freed():
    tree = tree_of(towns())
    registered, made = len(registry._instances), []
    for _ in range(200):
        made.append(weakref.ref(tree.widget))
        tree.widget.close()
    gc.collect()
    assert len(registry._instances) == registered
    assert not any(reference() for reference in made)
    assert tree.widget.comm is not None


def test_a_level_set_tree_opens_with_its_modes_and_has_no_eps():
    tree = towns().dc.level_set_tree(2, 64, columns=["x", "y"])
    widget = tree.widget
    assert widget.labels.equals(tree.select_modes().labels)
    send(widget, {"kind": "cut", "height": -0.005})
    assert widget.labels.equals(tree.level_set(0.005, min_cluster_size=1).labels)
    assert widget.eps is None
    with pytest.raises(TraitError, match="level_set"):
        widget.eps = 1


def test_a_tree_with_alpha_is_cut_without_border_rows():
    tree = towns().dc.tree(columns=["x", "y"], alpha=2)
    tree.widget.eps = 5
    assert [node.size for node in tree.widget.clustering.nodes] == [281, 90, 60]


# Repeated rows on a grid: ties, zero heights and multiway nodes.
LATTICE = np.random.default_rng(0).integers(0, 12, (150, 2)) * [1, 1.5]


def edits_of(tree):
    def edit(kind, **fields):
        return st.builds(dict, kind=st.just(kind), **fields)

    nodes = st.sampled_from(tree.branches(2).index.tolist() + list(range(5)))
    corner = st.tuples(st.integers(-5, 20), st.integers(-5, 20))
    methods = st.sampled_from(list(kind_of(inner(tree)).methods))
    return st.one_of(
        edit("select", nodes=st.lists(nodes, min_size=1, max_size=2)),
        edit("release", nodes=st.lists(nodes, min_size=1, max_size=3)),
        edit("group", nodes=st.lists(nodes, min_size=1, max_size=3)),
        edit("keep", nodes=st.lists(nodes, min_size=1, max_size=3)),
        edit("lasso", x=st.just(0), y=st.just(1), corners=st.lists(corner, min_size=3, max_size=5)),
        edit("split"),
        edit("suggest"),
        edit("cut", height=st.sampled_from(np.unique(inner(tree).hierarchy.height).tolist())),
        edit("method", name=methods, k=st.integers(1, 6)),
        edit("resize", size=st.integers(2, 30)),
        edit("fill", on=st.booleans()),
        edit("rename", name=st.sampled_from(["", "a", "Cluster 0", INJECTION])),
        edit("clear"),
        edit("undo"),
        edit("redo"),
    )


@pytest.mark.parametrize("tree", [DCTree(LATTICE, 3), LevelSetTree(LATTICE, 1, 16)], ids=type)
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_any_edits_leave_disjoint_nodes_and_code_that_replays(tree, tmp_path_factory, data):
    widget = DCTreeWidget(tree)
    for edit in data.draw(st.lists(edits_of(tree), min_size=3, max_size=10)):
        # A rename goes to the smallest cluster; any other edit has its own node or needs none.
        error = send(widget, {"node": (widget.selected or [0])[-1]} | edit)
        refusals = "overlap", "taken", "no longer", "No branch lies", "no large parts"
        assert not error or any(word in error for word in refusals)
    rows = [row for node in tree[widget.selected] for row in node.leaves]
    assert len(rows) == len(set(rows))
    pasted(widget, tree=tree)
    widget.keep(path := tmp_path_factory.mktemp("kept") / "file.json")
    (loaded := DCTreeWidget(tree)).keep(path)
    for again in tree.widget, loaded:
        found, expected = again.clustering, widget.clustering
        if isinstance(tree, DCTree):
            pd.testing.assert_series_equal(found.probabilities, expected.probabilities)
        pd.testing.assert_frame_equal(*(it.summary().query("size > 0") for it in (found, expected)))
        assert state(again) == state(widget)
        again.close()
    assert unpack(widget._selection["count"]).sum() == (widget.labels >= 0).sum()
    widget.close()
