"""A widget tied to a file."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from browser.tables import INJECTION, node_ids, towns, tree_of
from dctree import DCTree, DCTreeWidget
from pages import ask, rename, send, state

IDS = node_ids(tree_of(towns()))
TWINS = {"kind": "select", "nodes": [IDS["twins"]]}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "segments.json"


def kept(path, frame=None):
    tree = tree_of(towns() if frame is None else frame)
    widget = DCTreeWidget(tree, tree.hdbscan(50)) if not path.exists() else tree.widget
    widget.keep(path)
    return widget


def worked(path):
    widget = kept(path)
    assert not send(widget, rename(IDS["dale"], INJECTION), TWINS, rename(IDS["twins"], "Süd"))
    return widget


def test_the_next_run_has_the_work_with_no_journal(path, journal):
    work = state(worked(path))
    shutil.rmtree(journal)
    before = path.read_bytes()
    widget = kept(path)
    assert state(widget) == work
    widget.undo()  # there is nothing to undo, so the default cannot replace the work
    assert (state(widget), path.read_bytes()) == (work, before)
    assert not journal.exists()
    assert json.loads(before)["format"] == 1
    assert "Süd" in before.decode()


def test_a_line_that_replaces_the_files_names_warns_and_leaves_them_on_offer(path, journal):
    work = state(worked(path))
    shutil.rmtree(journal)
    widget = kept(path)
    with pytest.warns(UserWarning, match="'Süd'.* out of .*segments.json"):
        widget.eps = 0.3
    assert ask(widget, "earlier")[0]["isNews"]
    (later := kept(path)).restore()
    assert state(later) == state(kept(path)) == work


def test_the_menu_stays_on_its_method(path):
    (widget := tree_of(towns()).widget).keep(path)
    send(widget, rename(widget.selected[0], "first"))
    again = kept(path)
    again.min_cluster_size = 100
    assert again.clustering.summary()["name"].tolist() == ["first", "Cluster 1"]


def test_a_file_of_format_1_loads(path):
    shutil.copy(Path(__file__).parent / "fixtures" / "kept-1.json", path)
    widget = DCTree({"x": [0, 1, 2, 10, 11, 30, 31]}, min_points=2).widget
    widget.keep(path)
    assert widget.clustering.names.tolist() == ["ends"] * 3 + ["middle"] * 2 + ["ends"] * 2


def test_the_file_begins_with_the_first_work_from_the_page_or_from_python(path):
    widget = tree_of(towns()).widget
    widget.keep(path)
    assert not path.exists()
    widget.eps = 3
    assert kept(path).eps == 3
    send(widget := tree_of(towns()).widget, TWINS)
    widget.keep(other := path.with_name("other.json"))
    (loaded := kept(other)).keep(copy := path.with_name("copy.json"))
    assert state(loaded) == state(kept(copy)) == state(widget)


def test_on_changed_data_it_gives_what_the_code_gives(path):
    code, before = worked(path).clustering.to_code(), path.read_bytes()
    frame = towns().sample(frac=0.7, random_state=1)
    widget = kept(path, frame)
    assert widget.clustering.names.equals(eval(code, {"tree": widget.tree}).names)
    assert set(widget.clustering.names[frame.town == "dale"]) == {INJECTION}
    assert path.read_bytes() == before


ROWS = towns()[["x", "y"]]
TREES = {
    "array": lambda: DCTree(ROWS.to_numpy()),
    "same names": lambda: DCTree(ROWS.set_axis(["a", "a"], axis=1)),
    "tuples": lambda: DCTree(ROWS.set_axis([("a", 1), ("a", 2)], axis=1), scale="standard"),
    "kinds": lambda: DCTree(
        towns().assign(day=pd.date_range("2020", periods=433)),
        columns=["x", "town", "day"],
        scale={"x": ("asinh", 2), "day": "1000 days"},
    ),
    "weights": lambda: DCTree(ROWS, weights=np.linspace(0.5, 2, 433)),
    "matrix": lambda: DCTree(cdist(ROWS, ROWS), metric="precomputed"),
    "grid": lambda: ROWS.dc.level_set_tree(1, 64),
}


@pytest.mark.parametrize("build", TREES.values(), ids=TREES)
def test_any_tree_can_be_kept(path, build):
    (widget := build().widget).keep(path)
    assert not send(widget, rename(widget.selected[1], '東"\n'), {"kind": "fill", "on": True})
    (again := build().widget).keep(path)
    assert state(again) == state(widget)


def edited(**changes):
    return lambda text: json.dumps(json.loads(text) | changes)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: "", "damaged"),
        (lambda text: text[:-30], "damaged"),
        (lambda text: f"<<<<<<< HEAD\n{text}", "damaged"),
        (lambda text: "[1, 2]", "not written by keep"),
        (lambda text: '{"name": "a package"}', "not written by keep"),
        (edited(nodes=[3]), "damaged"),
        (edited(groups=[["a", [99]]]), "damaged"),
        (edited(format=2), "Upgrade dctree"),
        (edited(method="rebuild"), "must be one of"),
        (edited(colors=[[0, 99]]), "colours run from"),
    ],
)
def test_a_damaged_file_is_refused_and_left_alone(path, spoil, cause):
    worked(path)
    path.write_text(text := spoil(path.read_text("utf-8")), "utf-8")
    before = state(widget := tree_of(towns()).widget)
    with pytest.raises(ValueError, match=f"segments.json .*{cause}"):
        widget.keep(path)
    assert state(widget) == before
    send(widget, TWINS)
    assert path.read_text("utf-8") == text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": ["x", "secret"]}, "columns"),
        ({"scale": "standard"}, "scale"),
        ({"metric": "manhattan"}, "metric"),
    ],
)
def test_a_cut_is_refused_on_another_kind_of_tree(path, options, cause):
    kept(path).eps = 3
    with pytest.raises(ValueError, match=f"It is for the {cause}"):
        tree_of(towns()).rebuild(**options).widget.keep(path)


def test_a_table_without_a_named_cluster_is_refused(path):
    worked(path)
    with pytest.raises(ValueError, match=r"cannot be used on this tree\. No cluster near"):
        kept(path, towns().query("town != 'dale'"))


def test_a_missing_folder_is_refused_at_once(path):
    with pytest.raises(FileNotFoundError, match="no folder"):
        kept(path / "deeper.json")


@pytest.mark.parametrize("overwrite", [False, True])
def test_two_widgets_on_one_file_do_not_undo_each_other(path, overwrite):
    first, second = worked(path), kept(path)
    send(first, rename(IDS["cedar"], "first"))
    send(second, rename(IDS["cedar"], "second"))
    assert second._saving["isContested"]
    assert state(kept(path)) == state(first)
    with pytest.warns(UserWarning, match="something else has changed it"):
        second.min_cluster_size = 40
    winner = state(second if overwrite else first)
    send(second, {"kind": "settle", "overwrite": overwrite})
    assert state(second) == state(kept(path)) == winner
    assert not second._saving["fileFault"]
    assert {"first", "second"} <= {name for it in ask(first, "earlier") for name in it["names"]}


def test_a_file_that_cannot_be_written_is_told_of_and_stays_whole(path, monkeypatch):
    widget, before = worked(path), path.read_bytes()
    monkeypatch.setattr(os, "access", lambda *_: False)  # as for anyone but root
    assert not send(widget, rename(IDS["cedar"], "east"))
    assert "Permission denied" in widget._saving["fileFault"]
    assert path.read_bytes() == before
    assert [it.name for it in path.parent.glob("*segments*")] == [path.name]


def test_the_file_stays_where_it_was_and_as_it_was_set_up(path, monkeypatch):
    worked(path)
    path.chmod(0o640)
    (link := path.with_name("link.json")).symlink_to(path)
    monkeypatch.chdir(path.parent)
    widget = kept(Path(link.name))
    monkeypatch.chdir(path.anchor)
    send(widget, rename(IDS["cedar"], "east"))
    assert "east" in path.read_text("utf-8")
    assert (link.is_symlink(), path.stat().st_mode & 0o777) == (True, 0o640)
