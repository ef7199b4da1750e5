"""Each gesture, in a real JupyterLab, against what Python then holds."""

import math
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect

from browser.notebook import View
from browser.servers import until
from browser.tables import INJECTION, MARKUP
from inputs import shared_table

MERGED = "tree.select([ids['twins'], ids['cedar'], ids['dale']])"
SPLIT = f"{MERGED}.split(0)"
CROWDED = """
import numpy as np
sites = np.repeat(np.random.default_rng(0).uniform(0, 500, (100, 2)), 20, axis=0)
w = dctree.DCTree(np.random.default_rng(1).normal(sites, 0.3)).widget
w"""
EARTHQUAKES = """
from inputs import shared_table
shared_table("earthquakes").dc.tree(columns=["Latitude", "Longitude"], metric="haversine")"""


def agree(notebook, view, expected):
    """Check that the page, ``w.labels`` and the clustering ``expected`` are all the same."""
    view.settle()
    assert notebook.read(f"w.labels.equals(({expected}).labels)")
    assert view.legend() == notebook.read(
        "{int(k): int(n) for k, n in w.labels.value_counts().items()}"
    )


def test_a_click_reaches_python_and_python_reaches_the_page(notebook, view, ids):
    view.branch(ids["twins"]).click()
    assert view.selected() == sorted([ids["twins"], ids["cedar"], ids["dale"]])
    agree(notebook, view, MERGED)
    expect(view.find(".dc-badge")).to_have_text("281")
    view.branch(ids["dale"]).click()
    agree(notebook, view, "tree.select([ids['twins'], ids['cedar']])")

    before = view.pixels()
    notebook.run("w.selected = [ids['birch']]")
    until(view.selected, [ids["birch"]])
    agree(notebook, view, "tree.select([ids['birch']])")
    assert view.pixels() != before


def test_merge_split_undo_and_redo(notebook, view):
    view.chip(1).click()
    view.button("Merge up").click()
    agree(notebook, view, MERGED)
    view.button("Split").click()
    agree(notebook, view, SPLIT)
    expect(view.find(".dc-note")).to_have_text("Split Cluster 0 into 2.")
    view.button("Undo").click()
    agree(notebook, view, MERGED)
    view.button("Redo").click()
    agree(notebook, view, SPLIT)


def test_a_group_is_one_chip_and_a_click_releases_one_part(notebook, view, ids):
    notebook.run("w.clustering = tree.hdbscan(50).group({'ends': [0, 3]})")
    expect(view.chip(0)).to_contain_text("ends")
    agree(notebook, view, "tree.hdbscan(50).group([0, 3])")
    assert len(view.selected()) == 4
    view.rename(0, "pair")
    view.branch(ids["ash"]).click()
    agree(notebook, view, "tree.hdbscan(50).drop(0)")
    assert notebook.read("w.clustering.summary()['name'].tolist()")[-1] == "pair"


def test_the_cut_is_previewed_and_then_exact(notebook, view, ids):
    view.hold_cut_over(ids["twins"])
    assert view.selected() == sorted([ids["twins"], ids["cedar"], ids["dale"]])
    assert notebook.read("w.eps") is None
    view.page.mouse.up()
    agree(notebook, view, "tree.dbscan(w.eps, min_cluster_size=50)")
    notebook.run("w.min_cluster_size = 70")
    expect(view.find(".dc-note")).to_contain_text("1 smaller cluster as noise")

    eps = notebook.read("w.eps")
    view.element.get_by_role("slider", name="Cut by eps").press("PageDown")
    view.settle()
    assert notebook.read("w.eps") < eps


def test_methods_minimum_size_and_filling(notebook, view):
    control = view.element.get_by_label
    control("Select clusters").select_option(label="k clusters")
    view.settle()
    control("Number of clusters").fill("3")
    control("Number of clusters").press("Enter")
    agree(notebook, view, "tree.hdbscan(n_clusters=3)")
    control("Select clusters").select_option(label="most stable")
    control("Minimum cluster size").fill("70")
    control("Minimum cluster size").press("Enter")
    agree(notebook, view, "tree.hdbscan(70)")
    view.button("More").click()
    control("Fill the noise").check()
    agree(notebook, view, "tree.hdbscan(70).fill_noise()")
    view.button("Deselect all").click()
    agree(notebook, view, "tree.select([])")
    view.find("[type=range]").click(position={"x": 20, "y": 12})
    view.settle()
    assert notebook.read("w.min_cluster_size") < 20


def test_collapsing_zooming_and_focusing_change_no_label(notebook, view, ids):
    everything = view.nodes()
    view.find(f"[data-toggle='{ids['twins']}']").click()
    expect(view.branch(ids["twins"])).to_have_attribute("aria-expanded", "false")
    assert ids["ash"] not in view.nodes()
    view.chip(1).click()
    assert view.nodes() == everything
    view.find(f".dc-label[data-focus='{ids['cedar']}']").click()
    expect(view.find(".dc-heading:visible")).to_contain_text("Cluster 2")
    view.pick("Zoom into the branch", "More for this cluster")
    assert view.nodes() == [ids["cedar"]]
    view.button("← Back").click()
    assert view.nodes() == everything
    assert notebook.read("w._receipts") == {}


def test_the_keyboard(notebook, view, ids):
    def press(*keys):
        for key in keys:
            view.page.keyboard.press(key)
        return view.nodes(":focus")

    view.branch(ids["ash"]).focus()
    assert press("ArrowDown") == [ids["birch"]]
    assert press("ArrowLeft") == [ids["twins"]]
    press("ArrowLeft")
    assert ids["ash"] not in view.nodes()
    press("Space")
    agree(notebook, view, MERGED)
    press("Shift+S")
    agree(notebook, view, SPLIT)
    assert press() == [ids["ash"]]
    assert press("m", "Control+z", "End", "F2", "a", "Enter") == [ids["dale"]]
    agree(notebook, view, SPLIT)
    assert notebook.read("w.clustering.names['house 400']") == "a"
    # JupyterLab would have taken "m" and "a" to change and add cells.
    assert notebook.page.locator(".jp-CodeCell").count() == 1


def test_the_scatter_is_linked_both_ways(notebook, view, ids):
    calm = view.pixels()
    view.branch(ids["cedar"]).hover()
    assert view.pixels() != calm
    expect(view.find(".dc-tooltip")).to_contain_text("Cluster 290 rows")

    view.find(".dc-finder input").fill("house 400")
    view.find(".dc-finder input").press("Enter")
    expect(view.find(".dc-heading:visible")).to_contain_text("Cluster 3")
    expect(view.find(".dc-row")).to_contain_text("towndale")
    box = view.find(".dc-marker").bounding_box()
    point = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    view.chip(0).click()
    view.page.mouse.move(*point)
    expect(view.find(".dc-tooltip")).to_contain_text("towndale")
    view.page.mouse.click(*point)
    expect(view.find(".dc-heading:visible")).to_contain_text("Cluster 3")

    view.page.mouse.wheel(0, -400)
    view.button("Reset zoom").click()
    assert view.pixels() == calm
    view.axes()("y axis").select_option(label="secret")
    until(lambda: view.pixels() != calm)


def test_a_branch_selected_in_python_comes_into_sight(notebook):
    view = notebook.show(CROWDED)
    hidden = sorted(set(notebook.read("w.selected")) - set(view.nodes()))
    nodes = [hidden[0], hidden[-1]]
    notebook.run(f"w.selected = {nodes}")
    until(view.selected, nodes)
    view.branch(nodes[0]).hover()
    expect(view.find(".dc-tooltip")).to_contain_text("Click to deselect")


@pytest.mark.parametrize("width", [600, 1200])
def test_a_crowded_tree_stays_clickable(notebook, width):
    view = notebook.show(CROWDED)
    view.element.evaluate("(element, width) => { element.style.width = width + 'px' }", width)
    view.pixels()  # waits for a frame, in which the new width is laid out
    branches = set(view.nodes())
    view.find(".dc-bud circle:last-child").first.click()
    assert set(view.nodes()) - branches
    view.find("[role=treeitem][tabindex='0']").press("Home")
    for _ in range(80):
        view.page.keyboard.press("ArrowRight")
    view.find(".dc-pan:visible").first.click()
    faults = view.element.evaluate("""widget => {
        const frame = widget.querySelector('.dc-tree').getBoundingClientRect();
        const boxes = name => [...widget.querySelectorAll(name)]
            .map(element => [element, element.getBoundingClientRect()])
            .filter(([, box]) => box.left > frame.left + 54 && box.right < frame.right - 10);
        const hidden = boxes('[role=treeitem], .dc-toggle').filter(([element, box]) => {
            const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
            return !element.contains(top) || Math.min(box.width, box.height) < 18;
        });
        const labels = boxes('.dc-label text').map(([, box]) => box);
        const meet = (a, b) =>
            a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
        const overlaps = labels.filter(a => labels.some(b => a !== b && meet(a, b)));
        return [labels.length >= 10, hidden.map(([element]) => element.outerHTML), overlaps.length];
    }""")
    assert faults == [True, [], 0]


def test_dots_lie_on_no_branch_and_on_no_other_dot(notebook):
    shared_table("earthquakes")  # skips where it is absent
    view = notebook.show(EARTHQUAKES)
    view.element.evaluate("element => { element.style.width = '600px' }")
    view.pixels()
    beneath = view.find(".dc-bud circle:last-child").evaluate_all("""dots => dots.map(dot => {
        const { x, y, width, height } = dot.getBoundingClientRect();
        return document.elementsFromPoint(x + width / 2, y + height / 2)
            .filter(other => other.closest('[data-branch], .dc-toggle, .dc-bud'))
            .filter(other => !dot.parentNode.contains(other)).length;
    })""")
    assert len(beneath) > 3
    assert not any(beneath)


def test_clusters_with_no_column_are_dots(notebook, view, ids):
    notebook.run("w.selected = [ids['twins'], ids['dale']]\nw.min_cluster_size = 70")
    view.find(f".dc-bud[data-focus='{ids['dale']}'] circle:last-child").click()
    expect(view.find(".dc-heading:visible")).to_contain_text("Cluster 160 rows")
    view.pick("Release", "More for this cluster")
    agree(notebook, view, "tree.select([ids['twins']])")


def test_the_axis_can_read_density_or_mass(notebook, view, ids):
    for axis, title in ("mass", "share of the rows"), ("density", "density"):
        view.button("More").click()
        view.element.get_by_label("Tree axis").select_option(label=axis)
        view.page.keyboard.press("Escape")
        expect(view.find(".dc-title")).to_have_text(title)
    view.hold_cut_over(ids["twins"])
    view.page.mouse.up()
    agree(notebook, view, "tree.dbscan(w.eps, min_cluster_size=50)")
    shown = float(view.find(".dc-handle").text_content().split()[-1])
    assert shown == pytest.approx(5 / (433 * math.pi * notebook.read("w.eps") ** 2), rel=0.01)


def test_a_level_set_tree_is_cut_by_density(notebook):
    view = notebook.show(
        "grid = towns()[:370].dc.level_set_tree(1, 64, columns=['x', 'y'])\nw = grid.widget\ngrid"
    )
    agree(notebook, view, "grid.select_modes()")
    assert view.find("option:not([hidden])").filter(has_text="k clusters").count() == 0
    view.hold_cut_over(notebook.read("w.selected[0]"))
    view.page.mouse.up()
    view.settle()
    density = view.find(".dc-handle").text_content().split()[-1]
    agree(notebook, view, f"grid.level_set({density}, min_cluster_size=1)")
    assert notebook.read("w.labels.equals(grid.select_modes().labels), w.eps") == (False, None)


def test_a_failure_shows_in_the_widget(notebook, view):
    view.rename(0, "Noise")
    expect(view.element.get_by_role("alert")).to_contain_text("The name 'Noise' is taken")
    expect(view.chip(0)).to_contain_text("Cluster 0")
    expect(view.find(".dc-rename")).to_have_value("Noise")
    expect(view.find(".dc-rename")).to_be_focused()
    view.find(".dc-finder input").fill("nowhere")
    view.find(".dc-finder input").press("Enter")
    expect(view.element.get_by_role("alert")).to_have_text("No row has the index label 'nowhere'.")


def test_users_text_stays_text_in_the_page_and_every_export(notebook, page, tmp_path):
    view = notebook.show(
        "odd = tree_of(towns().rename(columns={'x': MARKUP, 'y': INJECTION}))\n"
        "w = dctree.DCTreeWidget(odd, odd.hdbscan(50))\nw"
    )
    view.rename(0, MARKUP)
    view.rename(1, INJECTION)
    view.find("[role=treeitem][aria-selected=true]").first.hover()
    for part in ".dc-facts", ".dc-legend", ".dc-explanation", ".dc-tooltip", ".dc-scatter":
        expect(view.find(part)).to_contain_text(MARKUP)
    assert notebook.page.locator(".jp-OutputArea img").count() == 0
    code, names = view.copy_code(), notebook.read("w.clustering.names.tolist()")
    assert notebook.run(f"w.selected = []\n{code}", "w.clustering.names.tolist()") == names

    words = set(ElementTree.parse(view.save_as("SVG", tmp_path)).getroot().itertext())
    assert {f"{MARKUP} (160)", f"{INJECTION} (120)", f"{INJECTION} against {MARKUP}"} <= words
    with Image.open(view.save_as("PNG", tmp_path)) as picture:
        assert (0x2F, 0x5F, 0xD7) in {
            colour for _, colour in picture.convert("RGB").getcolors(2**24)
        }
    page.goto(view.save_as("HTML", tmp_path).as_uri())
    expect(View(page.locator(".dc-widget")).chip(0)).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0

    expect(notebook.show("dctree.DCTreeWidget(odd)").find(".dc-offer")).to_contain_text(MARKUP)
    assert notebook.page.locator(".jp-OutputArea img").count() == 0
