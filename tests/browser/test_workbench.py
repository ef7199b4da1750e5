"""Choosing, tidying and rebuilding, and the small things that make the page easy to use."""

from playwright.sync_api import expect

from browser.servers import until
from browser.test_gestures import CROWDED, agree
from browser.test_jobs import OUTSIDE

HELD = """
import os, time
from dctree._engine.cloud import Cloud
connect = Cloud.connect
def waiting(self, workers):
    while not os.path.exists({!r}):
        time.sleep(0.01)
        workers.report(1, 2)
    return connect(self, workers)
Cloud.connect = waiting
"""
COMB = """
import numpy as np
sites = np.repeat(np.arange(40.0), [300, 200] + [30, 25, 20, 15] + [6] * 34)
sites[sites == 1] = -50
w = dctree.DCTree(np.c_[sites, 0 * sites], 2).widget
w.min_cluster_size, w.selected = 5, [w.tree.root]
w"""
DATED = """
import pandas as pd
frame = towns().assign(when=pd.date_range("2007-03", periods=433))
frame["a very long name for the time since then"] = frame.when - frame.when.min()
w = dctree.DCTreeWidget(dated := tree_of(frame), dated.hdbscan(50))
w.scatter("when", "y")
w"""


def test_the_first_view_is_calm(view):
    controls = view.find(":is(button, input, select):not(.dc-chip):visible")
    assert controls.count() <= 14


def test_chips_and_branches_are_chosen_together(notebook, view, ids):
    view.chip(1).click(modifiers=["Shift"])
    view.branch(ids["dale"]).click(modifiers=["ControlOrMeta"])
    expect(view.find(".dc-chosen-bar")).to_contain_text("2 chosen")
    view.page.keyboard.press("g")
    expect(view.find(".dc-rename")).to_be_focused()
    view.page.keyboard.type("pair\n")
    agree(notebook, view, "tree.hdbscan(50).group([1, 3])")
    assert view.names()[0] == "pair"
    view.button("Ungroup").click()
    agree(notebook, view, "tree.hdbscan(50)")
    view.chip(0).click()
    view.chip(2).click(modifiers=["Shift"])
    expect(view.find(".dc-chosen-bar")).to_contain_text("2 chosen")
    view.button("Keep only").click()
    view.page.keyboard.press("Control+z")  # though that button has gone
    agree(notebook, view, "tree.hdbscan(50)")


def test_many_small_clusters_are_released_at_once_and_the_tree_is_tidied(notebook):
    view = notebook.show(CROWDED)
    view.button("92 more…").click()
    view.button("Size").click()
    boxes = view.find(".dc-list tbody [type=checkbox]")
    boxes.first.click()
    boxes.nth(boxes.count() - 4).click(modifiers=["Shift"])
    notebook.run("before = w.clustering")
    view.button("Release").click()
    agree(notebook, view, "before.keep(0, 1, 2)")
    tidy = view.nodes()
    assert len(view.selected()) == 3
    assert len(tidy) <= 11

    view.find(".dc-bud circle:last-child").first.click()
    opened = view.nodes()
    view.page.keyboard.press("t")
    assert view.nodes() == tidy != opened
    view.page.keyboard.press("Control+z")
    assert view.nodes() == opened
    notebook.run("w.tidy()")
    until(view.nodes, tidy)


def test_a_dot_opens_its_largest_branches(notebook):
    view = notebook.show(COMB)
    before = len(view.nodes())
    view.find(".dc-bud circle:last-child").first.click()
    assert len(view.nodes()) == before + 4
    expect(view.find(".dc-bud")).to_have_attribute("data-others", "29")


def test_the_cut_is_dragged_by_its_line_and_parked_again(notebook, view, ids):
    line, mouse = view.find(".dc-grip").bounding_box(), view.page.mouse
    box, x = view.branch(ids["twins"]).bounding_box(), line["x"] + line["width"] - 20
    for start, end in (line, box), (box, line):
        mouse.move(x, start["y"] + start["height"] / 2)
        mouse.down()
        mouse.move(x, end["y"] + end["height"] / 2, steps=3)
        mouse.up()
        view.settle()
        assert (notebook.read("w.eps") is None, len(view.selected())) == (end is line, 3)
    expect(view.find(".dc-handle")).to_contain_text("drag to cut")


def test_a_narrow_widget_shows_its_sheets_and_whole_values(notebook):
    view = notebook.show(DATED)
    view.element.evaluate("element => { element.style.width = '400px' }")
    view.rest()
    cut_off = "cells => cells.filter(it => it.scrollWidth > it.clientWidth).length"
    assert view.find(".dc-contrasts :is(th, td)").evaluate_all(cut_off) == 0
    expect(view.find(".dc-contrasts")).to_contain_text("2007-05-192007-12-22")
    expect(view.find(".dc-contrasts")).to_contain_text("79.5 days296 days")
    expect(view.find(".dc-ticks").first).to_contain_text("2008-01")
    for name in "More", "Copy as code", "More for this cluster":
        view.button(name).click()
        view.pixels()
        assert view.element.evaluate(OUTSIDE) == []
        view.page.keyboard.press("Escape")


def test_it_fits_an_output_of_limited_height(notebook):
    view = notebook.show(
        "import ipywidgets\n"
        "ipywidgets.VBox([tree_of(towns()).widget], layout={'max_height': '560px'})"
    )
    frame, legend = view.element.bounding_box(), view.find(".dc-legend").bounding_box()
    assert legend["y"] + legend["height"] <= frame["y"] + frame["height"] <= frame["y"] + 560


def test_the_keys_lasso_the_view_and_colour_the_points(notebook, view):
    calm = view.pixels()
    view.find("canvas").press("v")
    view.element.get_by_label("Colour by").select_option(label="town")
    expect(view.find(".dc-key")).to_contain_text("townashbirch")
    view.element.get_by_label("Colour by").select_option(label="outlier score")
    expect(view.find(".dc-ramp")).to_be_visible()
    assert view.pixels() != calm
    for key in "Escape", "Control+z", "Control+z":
        view.page.keyboard.press(key)
    expect(view.find(".dc-key")).to_be_hidden()
    for key in "a", "Enter":
        view.page.keyboard.press(key)
    view.settle()
    assert notebook.read("w.selected == [tree.root.id]")


def test_a_cell_waits_for_a_rebuild_which_can_be_cancelled(notebook, view):
    def rebuild():
        view.find(".dc-facts-button").click()
        view.element.get_by_label("min_points").fill("9")
        view.element.get_by_label("min_points").press("Enter")
        expect(view.element.get_by_role("progressbar")).to_have_attribute("value", "0.5")

    opened = notebook.path.with_name("opened")
    notebook.run(HELD.format(str(opened)))
    try:
        rebuild()
        view.button("Cancel").click()
        view.settle()
        assert notebook.read("w.tree is tree")
        rebuild()
        notebook.submit("seen = w.tree.min_points")
    finally:
        opened.touch()
        notebook.run("Cloud.connect = connect")
    assert notebook.read("seen") == 9
    expect(view.find(".dc-facts")).to_contain_text("min_points 9")
    view.page.keyboard.press("Control+z")
    expect(view.find(".dc-facts")).to_contain_text("min_points 5")


def test_a_name_can_be_typed_before_python_has_made_the_cluster(notebook, view):
    with notebook.busy():
        view.lasso([(0.01, 0.01), (0.99, 0.01), (0.99, 0.99), (0.01, 0.99)])
        view.page.keyboard.type("Kamchatka\n")
    view.settle()
    assert view.names() == ["Kamchatka"]
    assert notebook.read("len(w._selection['past'])") == 2


def test_a_new_tree_waits_for_a_name_that_is_being_typed(notebook, view):
    opened = notebook.path.with_name("opened for a name")
    notebook.run(HELD.format(str(opened)))
    try:
        view.find(".dc-facts-button").click()
        view.element.get_by_label("min_points").fill("9")
        view.element.get_by_label("min_points").press("Enter")
        view.chip(3).dblclick()
        view.page.keyboard.type("South Sandwich", delay=50)
    finally:
        opened.touch()
    view.page.keyboard.type(" Islands and more\n", delay=50)
    expect(view.find(".dc-facts")).to_contain_text("min_points 9")
    notebook.run("Cloud.connect = connect")
    assert view.names()[3] == "South Sandwich Islands and more"


def test_the_lists_fields_cancel_undo_and_show_only_true_names(notebook, view):
    view.chip(0).press("l")
    first, second = (view.element.get_by_label(f"Name of cluster {it}") for it in (0, 1))
    for key, name in ("Escape", ""), ("Enter", "ash"):
        first.fill("ash")
        first.press(key)
        expect(first).to_have_value(name)
    second.fill("ash")
    first.click()
    expect(view.element.get_by_role("alert")).to_contain_text("taken")
    expect(second).to_have_value("")
    first.press("Control+z")
    expect(first).to_have_value("")
    second.click()
    expect(second).to_have_value("ash")
    for _ in range(2):
        view.page.keyboard.press("Escape")
    expect(view.find(".dc-list")).to_be_hidden()
    assert view.element.evaluate("element => element.matches(':focus-within')")


CELLS = """
import dask.dataframe as dd
large = dd.from_pandas(towns()[["x", "y"]], npartitions=3)
w = dctree.DCTree(large, resolution=0.1).widget
w"""


def test_the_cells_of_a_dask_frame_are_named_and_rebuilt(notebook):
    view = notebook.show(CELLS)
    expect(view.element).to_contain_text(f"{notebook.read('w.tree.n')} cells")
    view.rename(0, "largest")
    view.find(".dc-facts-button").click()
    view.element.get_by_label("min_points").fill("9")
    view.element.get_by_label("min_points").press("Enter")
    expect(view.find(".dc-facts")).to_contain_text("resolution 0.1 · euclidean · min_points 9")
    assert "largest" in view.names()
    assert notebook.read("w.labels.compute().equals(w.clustering.predict(large.compute()))")
