"""Hand edits outlive their widget, in the user's state folder."""

import errno
import json
import os
import stat
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import platformdirs
import pytest

from browser.tables import node_ids, towns, tree_of
from dctree import DCTree, DCTreeWidget
from dctree._widget import journal as module
from pages import ask, rename, send, state

TREE = tree_of(towns())
IDS = node_ids(TREE)
TWINS = {"kind": "select", "nodes": [IDS["twins"]]}


def opened(frame=None):
    """Return the widget of a new session."""
    tree = tree_of(towns() if frame is None else frame)
    return DCTreeWidget(tree, tree.hdbscan(50))


def worked():
    widget = opened()
    edits = rename(IDS["dale"], "north"), TWINS, rename(IDS["twins"], "twins")
    assert not send(widget, *edits, {"kind": "resize", "size": 30})
    return widget


def offered(widget):
    return [entry["names"] for entry in ask(widget, "earlier")]


def test_earlier_work_is_offered_and_restored_only_when_asked():
    work, widget = state(worked()), opened()
    (offer,) = ask(widget, "earlier")
    assert (offer["names"], offer["clusters"], offer["isNews"]) == (["twins", "north"], 3, True)
    assert state(widget) == (untouched := state(opened()))
    send(widget, {"kind": "restore", "step": offer["step"]})
    assert state(widget) == work
    assert not ask(widget, "earlier")[0]["isNews"]
    widget.undo()
    assert state(widget) == untouched


def test_it_is_found_in_any_row_order_and_beside_other_columns():
    names = worked().clustering.names
    widget = opened(towns().sample(frac=1, random_state=0).assign(cluster=0))
    widget.restore()
    pd.testing.assert_series_equal(widget.clustering.names[names.index], names)


def test_another_table_or_other_options_have_none():
    worked()
    moved = towns()
    moved.iloc[7, 0] += 0.01
    others = [tree_of(moved), tree_of(towns().rename(columns={"x": "u"})), TREE.rebuild(6)]
    for tree in *others, TREE.rebuild(scale="standard"), TREE.rebuild(metric="manhattan"):
        with pytest.raises(ValueError, match="no earlier work"):
            tree.widget.restore()


def test_an_entry_of_format_1_is_found_and_restored(journal):
    """A change of the fingerprint or of the nodes' numbers would strand what users have stored."""
    entry = (Path(__file__).parent / "fixtures" / "journal-1.json").read_bytes()
    journal.mkdir()
    (journal / "864ba0a07564f963028902539d4915c4-a.json").write_bytes(entry)
    widget = DCTree({"x": [0, 1, 2, 10, 11, 30, 31]}, min_points=2).widget
    widget.restore()
    assert widget.clustering.names.tolist() == ["ends"] * 3 + ["middle"] * 2 + ["ends"] * 2


def test_nothing_is_written_until_an_edit_by_hand(journal):
    widget = opened()
    widget.eps = 3
    widget.clustering = widget.clustering.rename({0: "a"})
    ask(widget, "earlier")
    assert send(widget, {"kind": "plot", "x": 1, "y": 0}, rename(widget.selected[0], "Noise"))
    assert not journal.exists()


def test_an_entry_is_private_and_holds_no_row(journal):
    worked()
    (path,) = journal.iterdir()
    assert not any(word in path.read_text() for word in ("house", "ash", "7000", "."))
    if sys.platform != "win32":
        assert [stat.S_IMODE(it.stat().st_mode) for it in (journal, path)] == [0o700, 0o600]


@pytest.mark.parametrize("setting", ["off", "0", "false", "", "a typo"])
def test_a_variable_turns_it_off(monkeypatch, tmp_path, setting):
    monkeypatch.setattr(platformdirs, "user_state_path", lambda *_, **__: tmp_path / "state")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DCTREE_JOURNAL", setting)
    assert worked()._saving["fingerprint"] is None
    assert not list(tmp_path.iterdir())
    monkeypatch.delenv("DCTREE_JOURNAL")
    worked()
    assert len(list((tmp_path / "state").iterdir())) == 1


def test_a_user_with_no_home_has_a_widget_with_no_journal(monkeypatch):
    def homeless(*_, **__):
        raise RuntimeError("could not determine the home directory")

    monkeypatch.setattr(platformdirs, "user_state_path", homeless)
    monkeypatch.delenv("DCTREE_JOURNAL")
    assert worked()._saving["fingerprint"] is None


def test_stray_clicks_in_later_sessions_cost_no_named_work():
    work = state(worked())
    for size in range(2, 2 * module.MOST_PER_TREE):
        send(opened(), {"kind": "cut", "height": size / 20})
    (widget := opened()).restore()
    assert state(widget) == work


@pytest.mark.parametrize("loss", [{"kind": "clear"}, {"kind": "cut", "height": 0.2}])
def test_an_edit_that_drops_names_leaves_the_entry_that_has_them(loss):
    work = state(widget := worked())
    send(widget, loss)
    (widget := opened()).restore()
    assert state(widget) == work


def test_restoring_leaves_the_entry_of_the_work_that_it_replaces():
    worked()
    widget = opened()
    send(widget, rename(IDS["ash"], "x"), rename(IDS["birch"], "y"))
    send(widget, {"kind": "restore", "step": ask(widget, "earlier")[1]["step"]})
    assert offered(opened()) == [["twins", "north"], ["x", "y"]]


def test_work_is_set_aside_each_time_that_it_would_be_lost():
    widget, clear = worked(), {"kind": "clear"}
    send(widget, clear, {"kind": "undo"}, {"kind": "release", "nodes": [IDS["cedar"]]})
    refined = state(widget)
    send(widget, clear)
    (widget := opened()).restore()
    assert state(widget) == refined


@pytest.mark.parametrize("way_back", [{"kind": "undo"}, {"kind": "clear"}])
def test_one_sessions_trials_push_out_no_other_sessions_work(way_back):
    worked()
    widget = opened()
    for number in range(2 * module.MOST_PER_TREE):
        assert not send(widget, TWINS, rename(IDS["twins"], f"trial {number}"), way_back)
    assert offered(opened()).index(["twins", "north"]) == (0 if way_back["kind"] == "undo" else 3)


def test_python_builds_on_hand_edits_and_overwrites_none():
    send(widget := opened(), TWINS)
    widget.clustering = widget.clustering.group({"rest": [1, 2]})
    assert [it["clusters"] for it in ask(opened(), "earlier")] == [2, 3]


def test_the_folder_is_bounded_and_other_files_are_left_alone(journal, monkeypatch):
    journal.mkdir()
    (journal / "my-notes.json").write_text("[]")
    for number in range(24):
        send(opened(), rename(IDS["ash"], f"name {number}"))
    assert offered(opened()) == [[f"name {it}"] for it in range(23, 3, -1)]
    monkeypatch.setattr(module, "MOST_BYTES", 3000)
    send(DCTree(np.arange(9), 2).widget, {"kind": "clear"})
    assert 1500 < sum(it.stat().st_size for it in journal.iterdir()) <= 3000
    assert offered(opened())[0] == ["name 23"]
    assert (journal / "my-notes.json").exists()


def test_entries_keep_their_order_within_one_tick_of_the_file_clock(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda file: os.utime(file, (1e9, 1e9)))
    for number in range(8):
        send(opened(), rename(IDS["ash"], f"name {number}"))
    assert offered(opened()) == [[f"name {it}"] for it in reversed(range(8))]


def test_a_damaged_entry_hides_no_other(journal):
    worked()
    (path,) = journal.iterdir()
    later = json.dumps(json.loads(path.read_text()) | {"format": 99, "outcome": ""})
    for at, text in enumerate(["", "[]", '{"format": 1}', "\0", later]):
        path.with_stem(f"{path.stem}{at}").write_text(text)
    assert offered(opened()) == [["twins", "north"]]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_failing_disk_stops_no_edit_and_spoils_no_entry(journal, monkeypatch, code):
    def fail(_):
        raise OSError(code, os.strerror(code))

    widget = worked()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        assert not send(widget, rename(IDS["cedar"], "east"))
    assert "east" in set(widget.clustering.names)
    assert os.strerror(code) in widget._saving["journalFault"]
    assert (offered(opened()), len(list(journal.iterdir()))) == ([["twins", "north"]], 1)
    send(widget, rename(IDS["cedar"], "west"))
    assert not widget._saving["journalFault"]


def test_edits_that_a_dead_kernel_never_got_are_offered_by_the_next():
    old = worked()
    past = [None, old._saving["step"]]
    send(old, {"kind": "cut", "height": 0.3})
    edits = [{"kind": "undo"}, *(rename(IDS["cedar"], it) for it in ("north", "east"))]
    beyond = [{"kind": "undo"}, {"kind": "redo"}] * 2
    left = {"step": old._saving["step"], "past": past, "future": [], "edits": edits + beyond}
    new = opened()
    assert ask(new, "rescue", page="lost", **left)
    assert state(new) == state(opened())
    new.restore()
    send(old, *edits)
    assert state(new) == state(old)


def test_a_reloaded_page_hands_over_only_what_has_not_arrived():
    send(widget := opened(), TWINS)
    edits = [TWINS | {"number": 1}, rename(IDS["twins"], "twins") | {"number": 2}]
    for _ in range(2):
        ask(widget, "rescue", page="page", step="", edits=edits)
    assert widget.clustering.names.iloc[0] == "twins"
    assert len(widget._selection["past"]) == 2
