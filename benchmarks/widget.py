"""Times the widget in a real JupyterLab: python benchmarks/widget.py [rows]

A gesture is timed from its input event to the end of the frame that shows it, while Python is
kept from answering, so no figure can include a round trip. A lasso and a rebuild are timed to
the frame that shows Python's answer.
"""

import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browser.notebook import Notebook, write_notebook
from browser.servers import jupyter_lab, launch

REPEATS = 15

SETUP = """
import json, time
import numpy as np
import dctree
from ipywidgets.widgets.widget import _remove_buffers

def blobs(rows):
    rng = np.random.default_rng(0)
    return rng.normal(rng.uniform(0, 100, (20, 2))[rng.integers(20, size=rows)], 1.5)

def state_bytes(widget):
    state, _, buffers = _remove_buffers(widget.get_state())
    return len(json.dumps(state)) + sum(map(len, buffers))
"""

BUILD = """
X = blobs({rows})
started = time.perf_counter()
tree = dctree.DCTree(X, progress=False)
build = time.perf_counter() - started
"""

REBUILD = """
started = time.perf_counter()
dctree.DCTree(X, {}, progress=False)
build = time.perf_counter() - started
"""

# A message posted from an animation frame is handled once that frame has been painted.
CLOCK = """() => {
    window.painted = () => new Promise(resolve => requestAnimationFrame(() => {
        const channel = new MessageChannel();
        channel.port1.onmessage = () => resolve(performance.now());
        channel.port2.postMessage(null);
    }));
    window.timeNext = type => {
        window.timing = new Promise(resolve => addEventListener(
            type,
            async event => resolve(await painted() - event.timeStamp),
            { capture: true, once: true },
        ));
    };
    window.timeAnswer = type => {
        window.timing = new Promise(resolve => addEventListener(type, event => {
            const widget = document.querySelector(".dc-widget");
            new MutationObserver(async (_, observer) => {
                if (widget.dataset.pending != "0") return;
                observer.disconnect();
                await painted(); // in which a new view learns its size
                resolve(await painted() - event.timeStamp);
            }).observe(widget, { attributeFilter: ["data-pending"] });
        }, { capture: true, once: true }));
    };
    window.timeFirstPaint = async () => {
        const started = performance.now();
        jupyterapp.commands.execute("notebook:run-cell");
        while (!document.querySelector(".dc-widget [role=treeitem]")) await painted();
        return await painted() - started;
    };
}"""


def gestures(view):
    """Return the milliseconds that each repeat of each gesture takes."""
    page, repeats = view.page, range(REPEATS)

    def centre(element):
        box = element.evaluate("element => element.getBoundingClientRect().toJSON()")
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def point(event, act, x, y):
        if event == "click":  # a hand arrives first, and the hover is drawn by then
            page.mouse.move(x, y)
            page.evaluate("painted()")
        page.evaluate("type => timeNext(type)", event)
        act(x, y)
        return page.evaluate("timing")

    nodes = view.nodes()
    branches = [centre(view.branch(nodes[repeat % len(nodes)])) for repeat in repeats]
    times = {"hover": [point("pointermove", page.mouse.move, *at) for at in branches]}
    times["select"] = [point("click", page.mouse.click, *at) for at in branches]
    toggle = view.find(f"[data-toggle='{view.nodes('[aria-expanded=true]')[1]}']")
    times["collapse"] = [point("click", page.mouse.click, *centre(toggle)) for _ in repeats]
    x, y = centre(view.find(".dc-handle"))
    page.mouse.move(x, y)
    page.mouse.down()
    times["drag the cut"] = [
        point("pointermove", page.mouse.move, x, y + 25 * (i + 1)) for i in repeats
    ]
    page.mouse.up()
    return times


def lassos(view):
    """Return the milliseconds for rings of a third of the scatter's width, along its middle."""
    times = []
    for repeat in range(REPEATS):
        x, angles = 0.3 + 0.4 * repeat / REPEATS, np.linspace(0, 2 * np.pi, 20, endpoint=False)
        view.page.evaluate("timeAnswer('pointerup')")
        view.lasso(np.c_[x + np.cos(angles) / 6, 0.5 + np.sin(angles) / 4].tolist())
        times.append(view.page.evaluate("timing"))
        view.button("Undo").click()
        view.rest()
    return times


def rebuilds(notebook, view):
    """Return the seconds for each change of min_points, and for a build of that tree alone."""
    times = []
    for min_points in 6, 7, 8:
        build = notebook.run(REBUILD.format(min_points), "build")
        view.find(".dc-facts-button").click()
        view.element.get_by_label("min_points").fill(str(min_points))
        view.page.evaluate("timeAnswer('submit')")
        view.button("Rebuild").click()
        times.append((view.page.evaluate("timing") / 1000, build))
        view.rest()
    return times


def report(name, times):
    print(f"{name:13} {statistics.median(times):6.0f} ms median, {max(times):.0f} ms worst")


def main(rows):
    with (
        tempfile.TemporaryDirectory() as folder,
        jupyter_lab(Path(folder)) as address,
        sync_playwright() as playwright,
    ):
        page = launch(playwright).new_page(viewport={"width": 1500, "height": 1000})
        notebook = Notebook(page, write_notebook(Path(folder) / "benchmark.ipynb"), address, SETUP)
        notebook.show("dctree.DCTree(blobs(50_000), progress=False)")  # compiles the kernels
        build = notebook.run(BUILD.format(rows=rows), "build")
        page.evaluate(CLOCK)
        notebook.write("tree")
        first_paint = page.evaluate("timeFirstPaint()") / 1000
        view = notebook.widget()
        view.rest()

        print(f"{rows:,} rows, {notebook.read('len(tree.widget.selected)')} clusters")
        bundle = notebook.read("len(tree.widget._esm + tree.widget._css)")
        print(f"bundle        {bundle / 1e3:6.0f} kB")
        print(f"synced state  {notebook.read('state_bytes(tree.widget)') / 1e6:6.2f} MB")
        print(f"build         {build:6.2f} s")
        print(f"first paint   {first_paint:6.2f} s after it, {first_paint / build:.2f} x the build")
        report("lasso", lassos(view))
        for paint, build in rebuilds(notebook, view):
            print(f"min_points    {paint:6.2f} s, {paint / build:.2f} x a build of {build:.2f} s")
        notebook.run("tree.widget.tree = tree")
        view.rest()
        notebook.run("tree.widget.comm.on_msg(lambda message: None)")
        for name, times in gestures(view).items():
            report(name, times)
        finest = "len(tree.widget.selected), state_bytes(tree.widget)"
        clusters, size = notebook.run("tree.widget.clustering = tree.hdbscan(2)", finest)
        print(f"at min size 2 {size / 1e6:6.2f} MB of synced state, {clusters:,} clusters")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
