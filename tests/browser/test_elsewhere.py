"""The widget outside JupyterLab: as an exported page, and in marimo."""

from pathlib import Path

from playwright.sync_api import expect

from browser.notebook import WINDOW, View
from browser.servers import PATIENCE, marimo_app, until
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
    tree.widget.clustering = tree.hdbscan(50)
    widget = mo.ui.anywidget(tree.widget)
    widget
    return mo, tree, widget

@app.cell
def _(mo, widget):
    mo.md(f"Python counts {{widget.labels.max() + 1}} clusters")

@app.cell
def _(tree):
    tree

@app.cell
def _(mo, tree):
    def cut(_):
        tree.widget.clustering = tree.dbscan(30, min_cluster_size=50)

    button = mo.ui.button(on_click=cut, label="Cut in Python")
    button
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


def test_in_marimo_cells_follow_the_widget_and_work_survives_the_session(chromium, tmp_path):
    (tmp_path / "app.py").write_text(MARIMO)
    ids = node_ids(tree_of(towns()))
    with chromium.new_context(**WINDOW) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE * 1000)

        def counts(clusters):
            expect(page.get_by_text(f"Python counts {clusters} clusters")).to_be_visible()

        def visit():
            page.goto(address)
            counts(4)
            expect(page.locator(".dc-widget")).to_have_count(2)
            return View(page.locator(".dc-widget").first)

        with marimo_app(tmp_path / "app.py") as address:
            page.route(lambda url: not url.startswith(address), lambda route: route.abort())
            view = visit()
            view.branch(ids["twins"]).click()
            counts(3)
            view.rename(0, "twins")
            expect(view.find(".dc-explanation")).to_contain_text("ash")
            page.get_by_role("button", name="Cut in Python").click()
            counts(2)

            view = visit()  # which starts a new session
            view.button("Restore").click()
            counts(3)
            until(view.names, ["twins", "Cluster 1", "Cluster 2"])
            code = view.copy_code()
            assert code.startswith("tree.widget.clustering = tree.select(")
        view.branch(ids["dale"]).dispatch_event("click")
        expect(view.element.get_by_role("alert")).to_contain_text("connection to Python is lost")
        assert view.copy_code("Copied without 1 edit") == code
