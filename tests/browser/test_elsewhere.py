"""The widget outside JupyterLab: as an exported page, and in marimo."""

from pathlib import Path

from playwright.sync_api import expect

from browser.notebook import View
from browser.servers import marimo_app
from browser.tables import node_ids, towns, tree_of
from dctree import DCTreeWidget

MARIMO = f"""
import marimo
app = marimo.App(width="full")

@app.cell
def _():
    import sys
    sys.path.insert(0, {str(Path(__file__).parents[1])!r})
    import marimo as mo
    import dctree
    from browser.tables import towns, tree_of
    tree = tree_of(towns())
    widget = mo.ui.anywidget(dctree.DCTreeWidget(tree, tree.hdbscan(50)))
    widget
    return mo, tree, widget

@app.cell
def _(mo, widget):
    mo.md(f"Python counts {{widget.labels.max() + 1}} clusters")

@app.cell
def _(tree):
    tree
"""


def test_the_exported_page_needs_no_kernel_and_no_network(page, tmp_path):
    tree, path, requests = tree_of(towns()), tmp_path / "tree.html", []
    ids = node_ids(tree)
    DCTreeWidget(tree, tree.hdbscan(50)).to_html(path)
    page.context.set_offline(True)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    view = View(page.locator(".dc-widget"))
    assert view.legend() == {0: 160, 1: 120, 2: 90, 3: 60, -1: 3}

    calm, selected = view.pixels(), view.selected()
    view.branch(ids["twins"]).hover()
    assert view.pixels() != calm
    view.branch(ids["twins"]).click()
    assert view.selected() == selected
    page.keyboard.press("Enter")
    assert view.nodes() == [ids["twins"], ids["ash"], ids["birch"]]
    view.find(f"[data-toggle='{ids['twins']}']").click()
    assert view.nodes() == [ids["twins"]]
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]


def test_a_click_reruns_a_dependent_cell_in_marimo(page, tmp_path):
    (tmp_path / "app.py").write_text(MARIMO)
    with marimo_app(tmp_path / "app.py") as address:
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(address)
        expect(page.get_by_text("Python counts 4 clusters")).to_be_visible()
        expect(page.locator(".dc-widget")).to_have_count(2)
        view = View(page.locator(".dc-widget").first)
        view.branch(node_ids(tree_of(towns()))["twins"]).click()
        expect(page.get_by_text("Python counts 3 clusters")).to_be_visible()
        view.settle()
        expect(view.find(".dc-explanation")).to_contain_text("ash")
        page.close()  # before the server, whose end would fail marimo's own requests
