"""One browser, one JupyterLab and one kernel serve all the tests of this folder."""

import os
import shutil
from pathlib import Path

import pytest

from browser.notebook import WINDOW, Notebook, write_notebook
from browser.servers import CHROMIUM, PATIENCE, jupyter_lab, launch

SETUP = f"""
import sys
sys.path.insert(0, {str(Path(__file__).parents[1])!r})
import dctree
from browser.tables import *
tree = tree_of(towns())
ids = node_ids(tree)
"""


@pytest.fixture(scope="package")
def chromium():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no Chromium on the PATH.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(chromium):
    """A blank page of its own, on which no script may fail."""
    failures = []
    with chromium.new_context(viewport={"width": 1300, "height": 900}) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.on("pageerror", lambda error: failures.append(error.stack))
        yield page
    assert not failures


@pytest.fixture(scope="package")
def lab(chromium, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with jupyter_lab(folder) as address, chromium.new_context(**WINDOW) as context:
        yield Notebook(context.new_page(), write_notebook(folder / "test.ipynb"), address, SETUP)


@pytest.fixture
def notebook(lab):
    """The notebook, with no earlier work. No script of the widget's may fail in it."""
    failures = []
    shutil.rmtree(lab.path.parent / "journal", ignore_errors=True)
    lab.page.evaluate("localStorage.clear()")

    def note(error):
        if "blob:" in error.stack:  # where anywidget loads the bundle from
            failures.append(error.stack)

    lab.page.on("pageerror", note)
    yield lab
    lab.page.remove_listener("pageerror", note)
    assert not failures


@pytest.fixture
def view(notebook):
    """A widget ``w`` on the towns, with the four of them selected."""
    return notebook.show("w = dctree.DCTreeWidget(tree, tree.hdbscan(50))\nw")


@pytest.fixture
def ids(notebook):
    return notebook.read("ids")
