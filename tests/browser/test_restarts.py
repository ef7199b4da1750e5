"""Work through the end of a server, and the main job in Firefox. Each has a server of its own."""

import json
import os
import re

import pytest
from playwright.sync_api import expect

from browser.conftest import SETUP
from browser.notebook import KERNEL, WINDOW, Notebook, write_notebook
from browser.servers import FIREFOX, PATIENCE, free_port, jupyter_lab, until
from browser.tables import node_ids, towns, tree_of

IDS = node_ids(tree_of(towns()))
BOXED = """
import ipywidgets
w = dctree.DCTreeWidget(tree, tree.hdbscan(50))
ipywidgets.VBox([w])"""
KEPT = """
other = tree_of(towns()[:370])
other.widget.keep("segments.json")
other"""


def test_names_survive_a_restart_of_the_server_and_run_all(chromium, tmp_path):
    path, port = write_notebook(tmp_path / "work.ipynb", SETUP + BOXED, KEPT), free_port()

    def run_all(context, address):
        notebook = Notebook(context.new_page(), path, address)
        notebook.command("notebook:run-all-cells")
        return notebook, notebook.widget(0), notebook.widget(1)

    with chromium.new_context(**WINDOW) as context:
        with jupyter_lab(tmp_path, port) as address:
            notebook, view, kept = run_all(context, address)
            view.rename(3, "dale")
            view.branch(IDS["twins"]).click()
            view.rename(0, "twins")
            expect(view.find(".dc-saving")).to_contain_text('w.keep("segments.json")')
            kept.rename(1, "birch")
            expect(kept.find(".dc-saving")).to_contain_text("saved to segments.json")
            code, colours = view.copy_code(), view.colours()
            notebook.command("docmanager:save")
        expect(view.element.get_by_role("alert")).to_contain_text(re.compile("is gone|is lost"))
        view.branch(IDS["cedar"]).dispatch_event("click")
        view.button("Copy as code").dispatch_event("click")
        expect(view.find(".dc-code")).to_have_value(code)
        notebook.page.evaluate("localStorage.clear()")  # so that the journal alone must do
        notebook.page.close()

        with jupyter_lab(tmp_path, port) as address:
            notebook, view, kept = run_all(context, address)
            assert notebook.read("other.widget.clustering.names['house 200']") == "birch"
            expect(view.find(".dc-offer")).to_contain_text("3 clusters, with “twins”, “dale”")
            assert notebook.read("w.labels.equals(tree.hdbscan(50).labels)")
            view.button("Restore").click()
            view.settle()
            assert (view.names(), view.colours()) == (["twins", "Cluster 1", "dale"], colours)
            assert view.copy_code() == code
            expect(kept.find(".dc-offer")).to_be_hidden()
            notebook.page.close()


def test_the_main_job_in_firefox(tmp_path, monkeypatch):
    if FIREFOX is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no Firefox on the PATH.")
    from marionette_driver.keys import Keys
    from marionette_driver.marionette import Marionette

    def run(script):
        return firefox.execute_script(f"return {script}", sandbox=None)

    def find(selector):
        return firefox.find_element("css selector", selector)

    def text_of(selector):
        """JupyterLab adds an output's element first, and its text in a later frame."""
        return run(f"document.querySelector({selector!r})?.textContent ?? ''")

    def named():
        nodes = json.loads((tmp_path / "segments.json").read_text())["nodes"]
        return [(node.get("name"), node["share"][0]) for node in nodes]

    cell = "tree.widget.clustering = tree.hdbscan(50)\ntree.widget.keep('segments.json')\ntree"
    write_notebook(tmp_path / "job.ipynb", SETUP + cell, "print(set(tree.widget.clustering.names))")
    monkeypatch.setenv("HOME", str(tmp_path))
    with jupyter_lab(tmp_path) as address:
        firefox = Marionette(port=free_port(), bin=FIREFOX, headless=True, gecko_log=os.devnull)
        try:
            firefox.start_session()
            firefox.timeout.implicit = PATIENCE
            firefox.set_window_rect(width=1400, height=1200)
            firefox.navigate(address("job.ipynb"))
            until(lambda: run(f"{KERNEL}?.status"), "idle")
            run("void jupyterapp.commands.execute('notebook:run-cell-and-select-next')")
            find(f"[role=treeitem][data-node='{IDS['twins']}']").click()
            find("[title='Rename (F2)']").click()
            firefox.actions.sequence("key", "keyboard").send_keys(f"twins{Keys.ENTER}").perform()
            until(named, [("twins", 281), (None, 90), (None, 60)])
            run("void jupyterapp.commands.execute('notebook:run-all-cells')")
            until(lambda: "'twins'" in text_of("[data-mime-type$='stdout']"))
            until(lambda: "town" in text_of(".dc-explanation"))
        finally:
            firefox.cleanup()
