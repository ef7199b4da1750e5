"""A widget that changes its tree: the options, closer looks, and what is saved of them."""

import gc
import json
import shutil
import threading
import weakref

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist
from traitlets import TraitError

from browser.tables import INJECTION, node_ids, towns, tree_of
from dctree import DCTree, DCTreeWidget
from dctree._engine.cloud import Cloud
from dctree._widget import history
from inputs import earthquakes, shared_table
from pages import ask, finish, rebuild, rename, send, state

NAMES = dict(enumerate(["ash", "birch", "cedar", "dale"]))


def named(tree=None):
    tree = tree or tree_of(towns())
    tree.widget.clustering = tree.hdbscan(50).rename(NAMES)
    return tree.widget


def used(at, way="none", amount=""):
    return {"at": at, "way": way, "amount": amount}


def heights(tree):
    return tree.spanning_tree()["dist"].tolist()


@pytest.fixture
def gate(monkeypatch):
    """An event for which builds in the background wait, telling of their progress meanwhile."""
    opened, connect = threading.Event(), Cloud.connect

    def waiting(self, workers):
        while threading.current_thread().name == "dctree job" and not opened.wait(0.005):
            workers.stage = "waiting"
            workers.report(1, 4)
        return connect(self, workers)

    monkeypatch.setattr(Cloud, "connect", waiting)
    yield opened
    opened.set()


def start(widget, min_points=9):
    form = ask(widget, "distance")["form"] | {"minPoints": min_points}
    assert not send(widget, {"kind": "rebuild", "form": form})


def test_an_assigned_tree_takes_the_names_and_can_be_undone():
    widget, heard = named(), []
    first, before = widget.tree, state(widget)
    widget.observe(lambda change: heard.append(widget.clustering.tree is change.new), "tree")
    widget.tree = second = first.rebuild(min_points=9)
    assert widget.tree is second
    assert widget.clustering.names.iloc[:430].tolist() == towns().town.iloc[:430].tolist()
    assert "min_points 9" in widget._about["facts"]
    widget.undo()
    assert (widget.tree, state(widget)) == (first, before)
    widget.redo()
    assert (widget.tree, heard) == (second, [True] * 3)
    with pytest.raises(TraitError, match="shows a tree"):
        widget.tree = towns()
    assert widget.tree is second


def test_on_another_distance_names_go_by_align():
    widget = named()
    old, widget.tree = widget.clustering, widget.tree.rebuild(columns=["y"])
    assert widget.clustering.names.equals(widget.tree.hdbscan().align(old).names)
    assert "no cluster for “birch” and “cedar”" in widget._selection["remark"]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"kind": "method", "name": "k", "k": 3}, lambda it: it.hdbscan(n_clusters=3)),
        ({"kind": "method", "name": "stable", "k": 0}, lambda it: it.hdbscan(50)),
        ({"kind": "cut", "height": 9}, lambda it: it.dbscan(9, min_cluster_size=50)),
    ],
)
def test_a_method_or_a_cut_is_applied_again(edit, expected):
    widget = named()
    send(widget, edit)
    assert not rebuild(widget, minPoints=9)
    assert widget.labels.equals(expected(tree_of(towns()).rebuild(9)).labels)


def test_the_form_gives_the_tree_that_its_options_give():
    frame = towns().assign(day=pd.date_range("2020", periods=433))
    widget = tree_of(frame).widget
    columns = [used(0, "log"), used(1, "asinh", "2.5"), used(2, "per", "4"), used(4, "per", "70D")]
    assert not rebuild(widget, minPoints=3, metric="manhattan", used=columns)
    scale = {"x": "log", "y": ("asinh", 2.5), "town": 4, "day": "70D"}
    expected = frame.dc.tree(3, columns=list(scale), scale=scale, metric="manhattan")
    assert (widget.tree.scale, heights(widget.tree)) == (scale, heights(expected))
    assert ask(widget, "distance")["form"]["used"] == columns
    assert not rebuild(widget, used=[used(0, "robust"), used(1, "robust"), used(2)])
    assert widget.tree.scale == "robust"


def test_the_shares_are_those_of_the_mean_squared_distance():
    frame = towns()
    widget = tree_of(frame).widget
    form = ask(widget, "distance")["form"] | {"used": [used(0), used(1, "per", "3"), used(2)]}
    apart = pdist(pd.factorize(frame.town)[0][:, None], "hamming")
    squares = np.array([pdist(frame[["x"]]) ** 2, pdist(frame[["y"]] / 3) ** 2, apart]).sum(axis=1)
    assert ask(widget, "shares", form=form) == pytest.approx(squares / squares.sum())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"minPoints": 500}, "only 433 usable rows"),
        ({"minPoints": 0}, "min_points must be"),
        ({"used": []}, "at least one column"),
        ({"used": [used(0, "per", "soon")]}, "The scale of column 'x'"),
        ({"used": [used(2)], "metric": "cosine"}, "holds categories"),
    ],
)
def test_a_rebuild_that_fails_says_why_and_changes_nothing(changes, cause):
    widget = named()
    before = widget.tree, state(widget)
    assert cause in rebuild(widget, **changes)
    assert (widget.tree, state(widget)) == before


@pytest.mark.filterwarnings("ignore:Left out")
@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("earthquakes", {"metric": "haversine"}),
        ("marketing_campaign", {"scale": "standard"}),
    ],
)
def test_a_hint_applies_its_cure(table, options):
    frame = shared_table(table)
    widget = frame.dc.tree().widget
    assert not finish(widget, {"kind": "hint", "index": 0})
    assert heights(widget.tree) == heights(frame.dc.tree(**options))


def test_a_rebuild_tells_its_progress_and_can_be_cancelled(gate):
    widget = named()
    before = widget.tree, state(widget)
    start(widget)
    while not (job := ask(widget, "progress")[0])["stage"]:
        pass
    assert (job["stage"], job["share"]) == ("waiting", 0.25)
    threads = [it for it in threading.enumerate() if it.name == "dctree job"]
    send(widget, {"kind": "cancel", "title": job["title"]})
    for thread in threads:
        thread.join(60)
    assert not any(thread.is_alive() for thread in threads)
    assert (finish(widget), widget.tree, state(widget)) == ("", *before)


def test_an_edit_during_a_rebuild_is_carried_over_and_a_later_one_is_refused(gate):
    widget = named()
    old, ids = {"tree": widget._about["tree"]}, widget.selected
    start(widget)
    assert not send(widget, rename(ids[3], "north") | old)
    gate.set()
    finish(widget)
    after = state(widget)
    assert (widget.tree.min_points, after[0][400]) == (9, "north")
    for edit in rename(ids[0], "late"), {"kind": "clear"}, {"kind": "closer", "node": ids[0]}:
        assert "the tree had changed" in send(widget, edit | old)
    assert state(widget) == after
    assert not send(widget, {"kind": "undo"} | old)
    assert widget.tree.min_points == 5


def test_a_tree_from_python_ends_a_rebuild_that_is_under_way(gate):
    widget = named()
    start(widget)
    widget.tree = widget.tree.rebuild(3)
    gate.set()
    assert (finish(widget), widget.tree.min_points) == ("", 3)


def look_closer(widget, label):
    assert not finish(widget, {"kind": "closer", "node": widget.selected[label]})


def test_a_closer_look_has_a_way_back_and_keeps_its_names_for_the_next():
    tree = tree_of(towns())
    widget = DCTreeWidget(tree, tree.select({"twins": node_ids(tree)["twins"]}))
    outside = state(widget)
    expected = tree.rebuild(rows=widget.labels == 0).hdbscan()
    look_closer(widget, 0)
    assert widget.labels.equals(expected.labels)
    assert (widget._about["within"], widget._selection["remark"]) == (["twins"], "")
    send(widget, rename(widget.selected[1], "birch"))
    inside = state(widget)
    widget.back()
    assert (widget.tree, state(widget)) == (tree, outside)
    assert "“birch”" in widget._selection["remark"]
    look_closer(widget, 0)
    assert state(widget) == inside
    widget.tree = tree
    assert state(widget) == outside
    with pytest.raises(ValueError, match="no closer look"):
        widget.back()


def worked_on(frame):
    """Rebuild, look closer, rebuild there, and name a cluster at both levels."""
    widget = named(tree_of(frame))
    widget.tree = widget.tree.rebuild(7, scale={frame.columns[0]: 2})
    widget.clustering = widget.clustering.group([0, 1]).rename({2: INJECTION})
    look_closer(widget, 0)
    assert not rebuild(widget, minPoints=4, metric="chebyshev")
    assert not send(widget, rename(widget.selected[1], "inner"))
    return widget


@pytest.mark.parametrize("columns", [["x", "y"], [0, 1], [("a", 1), ("b", INJECTION)]])
@pytest.mark.filterwarnings("ignore:This edit has taken")
@pytest.mark.parametrize("way", ["code", "file", "journal", "offer"])
def test_rebuilds_come_back_with_the_work(way, columns, tmp_path):
    frame = towns()[["x", "y"]].set_axis(pd.Index(columns, tupleize_cols=False), axis=1)
    widget, again = worked_on(frame), (tree := tree_of(frame)).widget
    if way == "code":
        code = ask(widget, "code")["restore"]
        for _ in range(2):
            exec(code, {"tree": tree})
    elif way == "file":
        widget.keep(tmp_path / "work.json")
        again.keep(shutil.copy(tmp_path / "work.json", tmp_path / "copy.json"))
    elif way == "journal":
        again.restore()
    else:
        assert not send(again, {"kind": "restore", "step": ask(again, "earlier")[0]["step"]})
        assert not finish(again)
    assert (state(again), heights(again.tree)) == (state(widget), heights(widget.tree))
    for one in widget, again:
        one.back()
    assert (again.labels.tolist(), again.tree.min_points) == (widget.labels.tolist(), 7)
    assert again.clustering.names.iloc[400] == INJECTION


def test_a_kept_closer_look_finds_its_cluster_when_labels_have_swapped(tmp_path):
    widget = tree_of(towns()).widget
    widget.clustering = widget.tree.hdbscan(50)
    look_closer(widget, 2)
    widget.keep(path := tmp_path / "work.json")
    changed = towns().drop(index=[f"house {it}" for it in range(160, 200)])
    (again := tree_of(changed).widget).keep(path)
    assert set(changed.town[again.labels.notna()]) == {"cedar"}


def test_a_kept_rebuild_takes_only_the_options_of_a_tree(tmp_path):
    widget = named()
    widget.tree = widget.tree.rebuild(9)
    widget.keep(path := tmp_path / "work.json")
    written = json.loads(path.read_text())
    assert written["rebuild"] == {"min_points": 9}
    for rebuilt, cause in (
        ({"rows": [1]}, "no option 'rows'"),
        ({"columns": ["z"]}, "no column 'z'"),
    ):
        path.write_text(json.dumps(written | {"rebuild": rebuilt}))
        with pytest.raises(ValueError, match=cause):
            tree_of(towns()).widget.keep(path)


def test_code_of_the_first_tree_brings_that_back():
    widget = named()
    tree, before, code = widget.tree, state(widget), ask(widget, "code")["restore"]
    widget.tree = tree.rebuild(9)
    exec(code, {"tree": tree})
    assert (widget.tree, state(widget)) == (tree, before)


def test_a_tree_of_other_rows_takes_the_names_too():
    widget, later = named(), towns().sample(300, random_state=0)
    widget.tree = tree_of(later)
    assert (widget.clustering.names == later.town).mean() > 0.98
    widget.tree = DCTree({"unrelated": [0, 1, 2, 10, 11, 12]}, 2)
    assert widget.labels.tolist() == [0, 0, 0, 1, 1, 1]


def test_a_precomputed_tree_changes_min_points_and_looks_closer():
    points = towns()[["x", "y"]]
    widget = named(DCTree(cdist(points, points), metric="precomputed"))
    assert ask(widget, "distance")["columns"] == []
    assert not rebuild(widget, minPoints=9)
    assert widget.clustering.names[400] == "dale"
    look_closer(widget, 3)
    assert widget.labels.count() == 60


def test_undo_holds_only_so_many_trees(monkeypatch):
    monkeypatch.setattr(history, "_UNDO_VALUES", 2 * 433 * 2)
    widget, trees = named(), []
    for min_points in range(6, 12):
        widget.tree = widget.tree.rebuild(min_points)
        trees.append(weakref.ref(widget.tree))
    gc.collect()
    assert [it() is not None for it in trees] == [False] * 2 + [True] * 4


@pytest.mark.filterwarnings("ignore:Left out")
def test_a_closer_look_takes_no_row_from_outside_the_tree():
    frame = towns()[:430]
    frame.loc[["house 3", "house 300"], "x"] = np.nan
    widget = named(tree_of(frame))
    for label in range(4):
        rows = widget.labels.eq(label).fillna(False)
        look_closer(widget, label)
        assert not rebuild(widget, used=[used(1)])
        assert widget.labels.notna().tolist() == rows.tolist()
        widget.clustering = widget.tree.hdbscan(n_clusters=2)
        inner_rows = widget.labels.eq(last := widget.labels.max()).fillna(False)
        look_closer(widget, last)
        assert widget.labels.notna().tolist() == inner_rows.tolist()
        widget.tree = widget.base_tree


def test_each_closer_look_keeps_its_work_through_run_all(tmp_path):
    widget, left = named(), []
    widget.keep(tmp_path / "work.json")
    for label in range(3):
        look_closer(widget, label)
        assert not rebuild(widget, minPoints=6 + label)
        send(widget, rename(widget.selected[0], f"inner {label}"))
        left.append((state(widget), widget.tree.min_points))
        send(widget, {"kind": "back"})
    (kept := tree_of(towns()).widget).keep(shutil.copy(tmp_path / "work.json", tmp_path / "copy"))
    (restored := tree_of(towns()).widget).restore()
    for again in widget, kept, restored:
        for label in range(3):
            again.tree = again.base_tree
            look_closer(again, label)
            assert (state(again), again.tree.min_points) == left[label]


def test_a_tree_that_is_assigned_in_a_closer_look_takes_the_outer_names():
    widget = named()
    outer = widget.clustering
    look_closer(widget, 0)
    widget.tree = outer.tree.rebuild(rows=outer.labels == 1)
    assert widget._about["within"] == ["birch"]
    widget.tree = outer.tree.rebuild(9)
    assert widget.clustering.names.iloc[:430].tolist() == towns().town.iloc[:430].tolist()


def test_the_work_on_another_base_is_not_replayed_on_the_first(tmp_path):
    widget = named()
    widget.keep(path := tmp_path / "work.json")
    widget.tree = widget.tree.rebuild(weights=np.arange(433) % 3 + 1)
    assert ask(widget, "code")["restore"].splitlines()[1].endswith(".tree = tree")
    again = tree_of(towns()).widget
    with pytest.raises(ValueError, match="Assign that before keep"):
        again.keep(path)
    again.tree = again.tree.rebuild(weights=np.arange(433) % 3 + 1)
    again.keep(path)
    assert state(again) == state(widget)


def test_numbered_columns_of_any_kind_have_code():
    frame = towns().set_axis([7, 6, 5, 4], axis=1)
    widget, tree = tree_of(frame).widget, tree_of(frame)
    assert not rebuild(widget, used=[used(2), used(1, "robust")])
    exec(ask(widget, "code")["restore"], {"tree": tree})
    assert state(tree.widget) == state(widget)


def test_regions_that_their_code_would_not_find_stay_the_only_clusters():
    widget = earthquakes().dc.tree(metric="haversine").widget
    regions = {"Andes": (-88, -55, -48, 2), "Japan": (128, 168, 27, 60)}
    for name, (west, east, south, north) in regions.items():
        corners = [(west, south), (east, south), (east, north), (west, north)]
        lasso = {"kind": "lasso", "x": 1, "y": 0, "corners": corners}
        assert not send(widget, lasso, {"kind": "name", "name": name})
    widget.clustering = old = widget.clustering.keep(*regions)
    assert not rebuild(widget, minPoints=15)
    assert (widget.clustering.n_clusters, widget._selection["origin"]) == (2, "hand")
    for name in regions:
        was, now = old.names == name, widget.clustering.names == name
        assert (was & now).sum() > 0.9 * (was | now).sum()


def test_undo_during_a_rebuild_takes_back_just_that(gate):
    widget = named()
    send(widget, rename(widget.selected[0], "mine"))
    before = widget.tree, state(widget)
    start(widget)
    assert not finish(widget, {"kind": "undo"})
    assert (widget.tree, state(widget)) == before


def test_a_cluster_of_all_rows_has_no_closer_look():
    widget = named()
    widget.selected = [widget.tree.root]
    assert "has all these rows" in finish(widget, {"kind": "closer", "node": widget.selected[0]})
