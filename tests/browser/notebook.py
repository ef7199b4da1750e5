"""A notebook open in JupyterLab, and a widget on a page, as the tests drive them."""

import ast
from contextlib import contextmanager

import nbformat

from browser.servers import PATIENCE, until

PANEL = "window.jupyterapp?.shell.currentWidget"
KERNEL = f"{PANEL}?.sessionContext?.session?.kernel"
WINDOW = {
    "viewport": {"width": 1400, "height": 1600},
    "permissions": ["clipboard-read", "clipboard-write"],
}


def write_notebook(path, *sources):
    cells = [nbformat.v4.new_code_cell(source) for source in sources or [""]]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), path)
    return path


class Notebook:
    """A notebook, of which ``show`` uses the first cell. ``setup`` runs in each new kernel."""

    def __init__(self, page, path, address, setup=""):
        self.page, self.path, self._setup = page, path, setup
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(address(path.name))
        self.connect()
        self.run(setup)

    def connect(self):
        self.page.wait_for_function(
            f"{KERNEL}?.connectionStatus == 'connected' && {KERNEL}.status == 'idle'"
        )

    def command(self, name, **arguments):
        run = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(run, [name, arguments])

    def write(self, code):
        self.command("notebook:clear-all-cell-outputs")
        write = f"code => {PANEL}.content.widgets[0].model.sharedModel.setSource(code)"
        self.page.evaluate(write, code)

    def show(self, code):
        """Run ``code`` in the cell, and return the first widget that it shows."""
        self.page.mouse.move(0, 0)  # or it would hover over whatever appears where it was left
        self.write(code)
        self.page.evaluate(f"({PANEL}).content.activeCellIndex = 0")
        self.command("notebook:run-cell")
        failure = self.page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
        assert not failure.filter(has_text="Traceback").count(), failure.all_inner_texts()
        return self.widget()

    def widget(self, number=0):
        return View(self.page.locator(".dc-widget").nth(number))

    def run(self, code, value="None"):
        """Run ``code`` beside the notebook, and return the literal that ``value`` then gives."""
        reply = self.page.evaluate(
            f"""async ([code, value]) => {{
                const request = {{ code, user_expressions: {{ value }}, store_history: false }};
                return (await {KERNEL}.requestExecute(request).done).content;
            }}""",
            [code, f"repr(({value}))"],
        )
        result = reply["user_expressions"]["value"] if reply["status"] == "ok" else reply
        assert result["status"] == "ok", "\n".join(result["traceback"])
        return ast.literal_eval(ast.literal_eval(result["data"]["text/plain"]))

    def submit(self, code):
        """Start ``code`` without waiting for it."""
        self.page.evaluate(f"code => {{ {KERNEL}.requestExecute({{ code }}) }}", code)

    @contextmanager
    def busy(self):
        """Hold the kernel in a cell."""
        (flag := self.path.with_name("busy")).touch()
        self.submit(f"import os, time\nwhile os.path.exists({str(flag)!r}): time.sleep(0.02)")
        try:
            yield
        finally:
            flag.unlink()

    def read(self, value):
        return self.run("", value)

    def restart(self):
        self.page.evaluate(f"async () => {{ await {PANEL}.sessionContext.restartKernel() }}")
        self.connect()
        self.run(self._setup)

    def shut_down(self):
        self.page.evaluate(f"async () => {{ await {PANEL}.sessionContext.shutdown() }}")

    def start(self):
        change = f"await {PANEL}.sessionContext.changeKernel({{ name: 'python3' }})"
        self.page.evaluate(f"async () => {{ {change} }}")
        self.connect()
        self.run(self._setup)


class View:
    """One view of the widget."""

    def __init__(self, element):
        self.element, self.page = element, element.page
        self.find = element.locator
        self.find("[role=treeitem]").first.wait_for()

    def branch(self, node):
        return self.find(f"[role=treeitem][data-node='{node}']")

    def button(self, name):
        return self.element.get_by_role("button", name=name, exact=True)

    def pick(self, title, menu="More"):
        """Take a line of a menu."""
        self.button(menu).click()
        self.button(title).click()

    def axes(self):
        """Open the scatter's menus, and return a function that finds one by its label."""
        self.find(".dc-axes-button").click()
        return self.element.get_by_label

    def chip(self, label):
        return self.find(f".dc-chip[data-label='{label}']")

    def nodes(self, which=""):
        read = "items => items.map(item => Number(item.dataset.node))"
        return self.find(f"[role=treeitem]{which}").evaluate_all(read)

    def selected(self):
        return sorted(self.nodes("[aria-selected=true]"))

    def legend(self):
        """Return the count that the legend gives for each label."""
        read = "chips => chips.map(chip => [chip.dataset.label, chip.lastChild.textContent])"
        chips = self.find(".dc-chip[data-label]").evaluate_all(read)
        return {int(label): int(count.strip("≈").replace(",", "")) for label, count in chips}

    def settle(self):
        """Wait until Python has confirmed every edit."""
        until(lambda: self.element.get_attribute("data-pending"), "0")

    def rest(self):
        """Wait for that, and for the panel's answer."""
        self.settle()
        self.find(".dc-explanation:not([aria-busy])").wait_for(state="attached")

    def lasso(self, corners):
        """Draw a line through places on the scatter, given as shares from its top left."""
        self.find("canvas").scroll_into_view_if_needed()
        box, mouse = self.find("canvas").bounding_box(), self.page.mouse
        first, *rest = (
            (box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners
        )
        mouse.move(*first)
        self.page.keyboard.down("Shift")
        mouse.down()
        for pixel in rest:
            mouse.move(*pixel)
        mouse.up()
        self.page.keyboard.up("Shift")

    def names(self):
        return self.find(".dc-chip-name").all_text_contents()

    def colours(self):
        read = "swatches => swatches.map(swatch => swatch.style.background)"
        return self.find(".dc-chip .dc-swatch").evaluate_all(read)

    def type_name(self, label, name):
        self.chip(label).click()
        self.find(".dc-name-button").click()
        self.page.keyboard.insert_text(name)
        self.page.keyboard.press("Enter")

    def rename(self, label, name):
        self.type_name(label, name)
        self.settle()

    def hold_cut_over(self, node):
        """Drag the cut to the middle of a branch, and keep the button down."""
        self.find(".dc-handle").hover()
        box = self.branch(node).bounding_box()
        self.page.mouse.down()
        self.page.mouse.move(box["x"], box["y"] + box["height"] / 2, steps=4)

    def copy_code(self, words="Copied."):
        self.button("Copy as code").click()
        self.element.get_by_text(words).wait_for()
        self.page.keyboard.press("Escape")
        return self.page.evaluate("navigator.clipboard.readText()")

    def save_as(self, kind, folder):
        self.button("More").click()
        with self.page.expect_download() as download:
            self.button(f"Save as {kind}").click()
        path = folder / download.value.suggested_filename
        download.value.save_as(path)
        return path

    def pixels(self):
        read = "async canvas => (await new Promise(requestAnimationFrame), canvas.toDataURL())"
        return self.find("canvas").evaluate(read)
