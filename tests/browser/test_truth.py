"""What the page says and exports is what Python has and what is on screen."""

from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from browser.notebook import PANEL, View
from browser.servers import until
from browser.test_gestures import CROWDED


def test_the_cut_shows_the_eps_that_is_used_and_the_true_mass(notebook, view):
    handle = view.element.get_by_role("slider", name="Cut by eps")
    for key in ["PageDown"] * 8 + ["ArrowDown", "ArrowUp", "ArrowUp"]:
        handle.press(key)
        view.settle()
        assert float(handle.text_content().split()[-1]) == notebook.read("w.eps")
    notebook.run("w.eps = 0.2637")
    expect(handle).to_have_text("↕ 0.2637")
    view.button("More").click()
    view.element.get_by_label("Tree axis").select_option(label="mass")
    mass = notebook.read("float((tree.core_distances <= w.eps).mean())")
    expect(view.find(".dc-handle")).to_have_text(f"↕ {mass:.3g}")


def test_a_cut_out_of_view_is_marked_and_does_not_move_the_wrong_way(notebook, view, ids):
    notebook.run("w.eps = 40")
    handle = view.find(".dc-handle")
    expect(handle).to_have_text("↕ 40")
    notebook.run("w.eps = 1e4")
    expect(handle).to_have_text("↑ 10,000, above this view")
    handle.press("ArrowUp")
    notebook.run("w.eps = 40")
    view.branch(ids["twins"]).press("Enter")
    expect(handle).to_have_text("↑ 40, above this view")
    handle.press("ArrowUp")
    assert notebook.read("w.eps") == 40
    handle.press("ArrowDown")
    assert notebook.read("w.eps") < 40


def test_keys_are_shared_with_the_notebook(notebook, view):
    source = f"{PANEL}.content.widgets[0].model.sharedModel.getSource()"
    keyboard = view.page.keyboard
    notebook.page.locator(".cm-content").click()
    keyboard.type(" # typed")
    view.find("[type=range]").click(position={"x": 20, "y": 12})
    assert notebook.read("w.min_cluster_size") < 20
    keyboard.press("Control+z")
    assert notebook.read("w.min_cluster_size") == 50
    view.element.get_by_label("Minimum cluster size").fill("70")
    for key in "Enter", "Control+z", "Control+z":
        keyboard.press(key)
    assert notebook.read("w.min_cluster_size") == 50
    assert "# typed" in notebook.page.evaluate(source)

    view.chip(0).click()
    keyboard.press("Control+s")
    until(lambda: "# typed" in notebook.path.read_text())
    for key in "b", "Escape":
        keyboard.press(key)
    assert not view.element.evaluate("element => element.matches(':focus-within')")
    cells = notebook.page.locator(".jp-CodeCell")
    assert cells.count() == 1
    keyboard.press("b")
    expect(cells).to_have_count(2)
    notebook.command("notebook:delete-cell")


def test_a_search_counts_its_matches_and_the_panel_follows_each_row(view):
    search, panel = view.find(".dc-finder input"), view.find(".dc-panel")
    search.fill("house 43")
    search.press("Enter")
    expect(view.find(".dc-finder")).to_have_text("1 of 4")
    box = view.find(".dc-marker").bounding_box()
    search.press("Shift+Enter")
    expect(view.find(".dc-finder")).to_have_text("4 of 4")
    expect(panel.locator(".dc-stray")).to_be_visible()
    expect(panel.locator(".dc-row")).to_contain_text("Row house 432")
    expect(view.find(".dc-chip[aria-current=true]")).to_have_count(0)
    expect(view.find(".dc-name-button")).to_be_hidden()

    search.fill("nowhere")
    search.press("Enter")
    expect(view.element.get_by_role("alert")).to_contain_text("No row")
    view.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(panel.locator(".dc-row")).to_contain_text("townash")
    expect(view.find(".dc-alert")).to_be_empty()
    expect(view.find(".dc-heading:visible")).to_be_visible()


def test_the_scatter_has_true_ticks_and_tells_what_it_cannot_draw(notebook):
    view = notebook.show(
        "frame = towns().assign(secret=lambda it: it.secret.where(it.town != 'cedar'))\n"
        "w = dctree.DCTreeWidget(odd := tree_of(frame), odd.hdbscan(50))\n"
        "w.scatter('x', 'secret')\nw"
    )
    expect(view.find(".dc-footnote")).to_have_text(
        "Not drawn for lack of “secret”: 90 rows, among them all of “Cluster 2”."
    )
    for _ in range(12):
        view.find("canvas").press("+")
    ticks, plot = view.find(".dc-ticks").last.locator("text"), view.find(".dc-plot").bounding_box()
    values = [float(text.replace(",", "")) for text in ticks.all_text_contents()]
    assert values == sorted(set(values))
    assert sum(values) / len(values) == pytest.approx(7_000_216.5, abs=1)
    assert min(tick.bounding_box()["x"] for tick in ticks.all()) >= plot["x"]


def test_exports_show_what_is_on_screen(notebook, page, tmp_path):
    view = notebook.show(CROWDED)
    view.find("[role=treeitem][tabindex='0']").press("Home")
    for _ in range(60):
        view.page.keyboard.press("ArrowRight")
    expect(view.find(".dc-pan:visible").first).to_be_visible()
    notebook.run("w.clustering = w.clustering.drop(99)")
    expect(view.chip(-1)).to_be_visible()
    picture = ElementTree.parse(view.save_as("SVG", tmp_path)).getroot()
    assert f"Noise ({view.legend()[-1]})" in set(picture.itertext())
    drawn = {int(it.get("data-branch")) for it in picture.iter() if it.get("data-branch")}
    assert drawn > set(view.nodes())
    assert float(picture.get("width")) > view.element.bounding_box()["width"]

    for key in "Home", "ArrowDown", "Enter", "ArrowDown", "ArrowLeft":
        view.find("[role=treeitem][tabindex='0']").press(key)
    for key in "+", "+", "+", "ArrowLeft":
        view.find("canvas").press(key)
    view.button("More").click()
    view.element.get_by_label("Tree axis").select_option(label="density")
    view.page.keyboard.press("Escape")
    page.goto(view.save_as("HTML", tmp_path).as_uri())
    exported = View(page.locator(".dc-widget"))
    width = view.element.bounding_box()["width"]
    exported.element.evaluate("(element, width) => { element.style.width = width + 'px' }", width)
    until(exported.nodes, view.nodes())
    for part in ".dc-title", ".dc-ticks >> nth=0":
        expect(exported.find(part)).to_have_text(view.find(part).text_content())


def test_code_follows_a_variable_that_is_given_to_another_tree(notebook, ids):
    view = notebook.show("first = tree_of(towns())\nfirst")
    view.branch(ids["twins"]).click()
    notebook.run("second, first = first, tree")
    expect(view.find(".dc-saving code")).to_contain_text("second.widget.keep")
    with notebook.busy():
        assert view.copy_code().startswith("second.widget.clustering = second.select(")


def test_the_page_says_when_work_is_not_saved(notebook, ids):
    (notebook.path.parent / "journal").write_text("a file, where the folder would be")
    try:
        view = notebook.show("w = dctree.DCTreeWidget(tree, tree.hdbscan(50))\nw")
        expect(view.find(".dc-saving")).to_be_hidden()
        view.branch(ids["twins"]).click()
        expect(view.find(".dc-unsaved")).to_contain_text("Your work is not being saved")
        view.button("Copy").click()
        notebook.run(view.page.evaluate("navigator.clipboard.readText()"))
        expect(view.find(".dc-saving")).to_contain_text("Edits are saved to segments.json")
    finally:
        (notebook.path.parent / "journal").unlink()

    (notebook.path.parent / "segments.json").write_text("{}")
    view.rename(0, "twins")
    view.button("Overwrite it").click()
    expect(view.find(".dc-unsaved")).to_have_count(0)
    assert "twins" in (notebook.path.parent / "segments.json").read_text()
