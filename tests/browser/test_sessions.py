"""The widget through the life of a notebook: views, reloads, and kernels that stall or end."""

import json
import random
from contextlib import nullcontext
from pathlib import Path

from playwright.sync_api import expect

from browser.servers import until

LABELS = "w.labels.tolist(), w.clustering.names.tolist()"
NAMES = ["ash", "birch", "cedar", "dale"]


def test_the_whole_job(notebook, ids):
    view = notebook.show("w = tree.widget\nw.selected = [ids['twins'], ids['cedar']]\ntree")
    view.chip(0).click()
    view.button("Split").click()
    view.settle()
    view.rename(1, "birch")
    by_hand = notebook.read(LABELS)
    assert by_hand[1][200] == "birch"
    view.hold_cut_over(ids["twins"])
    view.page.mouse.up()
    view.settle()
    assert notebook.read(LABELS) != by_hand
    view.button("Undo").click()
    code = view.copy_code()

    notebook.command("docmanager:save")
    (shown,) = json.loads(notebook.path.read_text())["cells"][0]["outputs"]
    assert "image/svg+xml" in shown["data"]

    notebook.restart()
    expect(view.element.get_by_role("alert")).to_contain_text("The kernel is gone")
    notebook.run(f"{code}\nw = tree.widget")
    assert notebook.read(LABELS) == by_hand


def test_two_views_share_the_clustering_but_not_their_place(notebook, ids):
    first = notebook.show("w = dctree.DCTreeWidget(tree, tree.hdbscan(50))\ndisplay(w, w)")
    second = notebook.widget(1)
    first.find(f"[data-toggle='{ids['twins']}']").click()
    assert ids["ash"] in set(second.nodes()) - set(first.nodes())
    second.branch(ids["twins"]).click()
    first.branch(ids["dale"]).click()
    first.settle()
    expected = sorted([ids["twins"], ids["cedar"]])
    assert first.selected() == second.selected() == notebook.read("sorted(w.selected)") == expected


def test_a_cell_queued_behind_three_edits_sees_them_all(notebook, view, ids):
    with notebook.busy():
        for name in "twins", "dale", "cedar":
            view.branch(ids[name]).click()
        notebook.submit("seen = w.selected")
        assert view.selected() == [ids["twins"]]
        expect(view.find(".dc-note")).to_contain_text("Waiting for Python")
    assert notebook.read("seen") == [ids["twins"]]
    view.settle()
    expect(view.find(".dc-note")).to_be_empty()


def test_with_a_busy_kernel_each_gesture_happens_or_says_why_not(notebook, view, ids):
    selected, axis = view.selected(), view.element.get_by_label
    view.branch(ids["twins"]).click()
    view.settle()
    with view.page.expect_download() as download, notebook.busy():
        view.button("Undo").click()
        assert view.selected() == selected
        view.axes()("x axis").select_option(label="secret")
        axis("y axis").select_option(label="x")
        view.page.keyboard.press("Escape")
        view.type_name(0, "Noise")
        view.type_name(1, "birch")
        view.button("More").click()
        view.button("Save as HTML").click()
        expect(view.find(".dc-note")).to_contain_text("as soon as Python is free")
        assert axis("x axis").input_value() == "2"
    view.settle()
    expect(view.element.get_by_role("alert")).to_contain_text("The name 'Noise' is taken")
    assert view.names()[:2] == ["Cluster 0", "birch"]
    assert notebook.read("[w._scatter[side]['index'] for side in 'xy']") == [2, 0]
    assert "birch" in Path(download.value.path()).read_text("utf-8")


def test_edits_that_wait_survive_a_reload(notebook, view):
    view.rename(3, "dale")
    notebook.command("docmanager:save")
    with notebook.busy():
        for label, name in enumerate(NAMES[:3]):
            view.type_name(label, name)
        notebook.page.reload()
    notebook.connect()
    view = notebook.widget()
    until(view.names, NAMES)
    view.rename(3, "north")
    assert notebook.read("w.clustering.summary()['name'].tolist()") == [*NAMES[:3], "north"]
    assert notebook.read("len(w._selection['past'])") == 5
    expect(view.find(".dc-offer")).to_be_hidden()


def test_edits_that_wait_survive_a_restart_of_the_kernel(notebook, view, ids):
    view.branch(ids["twins"]).click()
    view.settle()
    with notebook.busy():
        view.button("Undo").click()
        for label, name in enumerate(NAMES):
            view.type_name(label, name)
        notebook.restart()
    expect(view.element.get_by_role("alert")).to_contain_text("5 edits; this browser keeps them")
    view = notebook.show("w = tree.widget\nw")
    view.button("Restore").click()
    until(view.names, NAMES)


def test_code_that_is_copied_while_names_wait_has_them(notebook, view):
    with notebook.busy():
        for label, name in enumerate(NAMES):
            view.type_name(label, name)
        code = view.copy_code()
    names = "w.clustering.summary()['name'].tolist()"
    assert notebook.run(f"w = dctree.DCTreeWidget(tree)\n{code}", names) == NAMES


def test_random_gestures_and_stalls_end_with_the_page_equal_to_python(notebook, view):
    rng, control = random.Random(0), view.element.get_by_label

    def click(selector):
        # By an event, since Python's answers may redraw the tree under a real pointer.
        pick = "(items, at) => items[Math.floor(at * items.length)]"
        fire = "?.dispatchEvent(new MouseEvent('click', { bubbles: true }))"
        view.find(selector).evaluate_all(pick + fire, rng.random())

    def press(*keys):
        for key in keys:
            view.find("[role=treeitem][tabindex='0']").press(key)

    def rename():
        click("button.dc-chip")
        press("F2")
        if view.find(".dc-rename").is_visible():
            view.page.keyboard.insert_text(rng.choice([*NAMES, "Noise"]))
            view.page.keyboard.press("Enter")

    def resize():
        control("Minimum cluster size").fill(str(rng.choice([8, 20, 50, 100])))
        control("Minimum cluster size").press("Enter")

    gestures = [
        *[lambda: click("[role=treeitem]"), rename] * 2,
        lambda: press(rng.choice(["s", "m", "x", "g", "k", "Delete"])),
        lambda: press(rng.choice(["Control+z", "Control+z", "Control+Shift+z"])),
        lambda: control("Cut by eps").press(rng.choice(["PageUp", "PageDown", "PageDown"])),
        lambda: control("Select clusters").select_option(rng.choice(["auto", "stable", "leaf"])),
        lambda: control("x axis").select_option(str(rng.randrange(3)), force=True),
        resize,
    ]
    for _ in range(10):
        with notebook.busy() if rng.random() < 0.6 else nullcontext():
            for gesture in rng.choices(gestures, k=7):
                gesture()
            notebook.submit("seen = w.clustering.summary()")
        view.settle()
        names, sizes = notebook.read("seen['name'].tolist(), seen['size'].tolist()")
        assert view.names() == names[: len(view.names())]
        assert [view.legend()[label] for label in range(len(view.names()))] == sizes[:16]
        assert view.legend().get(-1, 0) == 433 - sum(sizes)
        numbers = [int(control(it).input_value()) for it in ("Minimum cluster size", "x axis")]
        assert numbers == notebook.read("[w.min_cluster_size, w._scatter['x']['index']]")
    assert notebook.read("max(it['number'] for it in w._receipts.values())") > 50


def test_a_dead_kernel_is_announced_and_takes_no_clicks(notebook, view, ids):
    view.branch(ids["twins"]).click()
    code, selected = view.copy_code(), view.selected()
    notebook.shut_down()
    try:
        expect(view.element.get_by_role("alert")).to_contain_text("The kernel is gone")
        view.branch(ids["dale"]).click()
        assert view.selected() == selected
        assert view.copy_code() == code
    finally:
        notebook.start()


def test_it_follows_the_notebooks_theme(notebook, view):
    def is_dark():
        colour = view.element.evaluate("element => getComputedStyle(element).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0]) < 128

    assert not is_dark()
    notebook.command("apputils:change-theme", theme="JupyterLab Dark")
    until(is_dark)
    notebook.page.locator("#jupyterlab-splash").wait_for(state="detached")
