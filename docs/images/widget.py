"""Takes the widget's pictures beside this file: python docs/images/widget.py FOLDER

FOLDER holds earthquakes.csv, marketing_campaign.csv and banking77.csv, as in ``docs/credits.md``.
"""

import os
import sys
import tempfile
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "tests"))
from browser.notebook import Notebook, write_notebook  # noqa: E402
from browser.servers import jupyter_lab, launch  # noqa: E402
from browser.test_jobs import REGIONS  # noqa: E402

QUAKES = f"""
quakes = pd.read_csv(f"{{folder}}/earthquakes.csv")
w = quakes.dc.tree(metric="haversine").widget
for name, (west, east, south, north, place) in {REGIONS}.items():
    w.lasso([(west, south), (east, south), (east, north), (west, north)])
    w.clustering = w.clustering.rename({{w.clustering.predict([place]).item(): name}})
w.clustering = w.clustering.keep({list(REGIONS)})
w"""
CUSTOMERS = """
shop = pd.read_csv(f"{folder}/marketing_campaign.csv").dropna()
goods = [name for name in shop if name.startswith("Mnt")]
scale = {"Income": "log", "Kidhome": 0.4, "Teenhome": 0.4} | dict.fromkeys(goods, "log")
shop.dc.tree(15, columns=list(scale), scale=scale)"""
TOPICS = """
asked = pd.read_csv(f"{folder}/banking77.csv", usecols=["text"])
w = asked.assign(embedding=list(embed(asked.text.tolist()))).dc.tree(metric="cosine").widget
w.clustering = w.clustering.rename(w.clustering.suggest_names())
w.scatter("Map 1", "Map 2")
w"""


def save(view, name):
    view.rest()
    view.page.mouse.move(0, 0)
    view.page.wait_for_timeout(1000)
    view.element.screenshot(path=HERE / f"{name}.png")


def main():
    example = nbformat.read(
        HERE.parents[1] / "example_notebooks/08_topics_from_embeddings.ipynb", 4
    )
    setup = "\n".join([cell.source for cell in example.cells if cell.cell_type == "code"][:2])
    with (
        tempfile.TemporaryDirectory() as folder,
        jupyter_lab(Path(folder)) as address,
        sync_playwright() as playwright,
    ):
        page = launch(playwright).new_page(viewport={"width": 1440, "height": 1400})
        notebook = Notebook(page, write_notebook(Path(folder) / "pictures.ipynb"), address, setup)
        view = notebook.show(QUAKES)
        notebook.run("w.tidy()")
        save(view, "widget")
        view = notebook.show(CUSTOMERS)
        view.find(".dc-facts-button").click()
        save(view, "widget-distance")
        notebook.command("apputils:change-theme", theme="JupyterLab Dark")
        save(notebook.show(TOPICS), "widget-topics")


if __name__ == "__main__":
    os.environ["DCTREE_DATA"] = str(Path(sys.argv[1]).resolve())
    main()
