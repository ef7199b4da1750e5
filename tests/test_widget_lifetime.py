"""A tree that was shown lives just as long as an output or a name holds it."""

import ast
import subprocess
import sys

import pytest
from jupyter_client.manager import start_new_kernel

SETUP = """
import gc, weakref, numpy, dctree
made = []
def build():
    made.append(weakref.ref(tree := dctree.DCTree(numpy.arange(30) ** 2)))
    return tree
"""
ALIVE = "[at for at, tree in enumerate(made) if tree()]"


@pytest.fixture(scope="module")
def client():
    manager, client = start_new_kernel(extra_arguments=["--log-level=ERROR"])
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def run(client):
    """Return a function that runs code in a real kernel, as a cell with an id or without."""

    def run(code, cell=None, value=ALIVE):
        content = {"code": code, "silent": False, "user_expressions": {"value": value}}
        metadata = {"cellId": cell} if cell else {}
        client.shell_channel.send(client.session.msg("execute_request", content, metadata=metadata))
        while (reply := client.get_shell_msg(timeout=120))["msg_type"] != "execute_reply":
            pass
        assert reply["content"]["status"] == "ok", reply["content"]
        return ast.literal_eval(reply["content"]["user_expressions"]["value"]["data"]["text/plain"])

    run(SETUP)
    return run


@pytest.mark.parametrize("cell", ["first", None])
def test_running_a_cell_again_frees_its_last_tree(run, cell):
    assert [run("tree = build(); display(tree)", cell) for _ in range(5)] == [[n] for n in range(5)]


def test_an_output_holds_a_tree_with_no_name(run):
    for cell in range(12):
        run("display(build(), build())", f"cell {cell}")
    assert run("display(build())", "cell 0") == list(range(2, 25))


def test_a_name_holds_a_widget_whose_output_has_gone(run, client):
    run("kept = build(); display(kept)", "cell")
    comm_id = run("display(build())", "cell", "kept.widget.model_id")
    data = {"method": "update", "state": {"eps": 50.0}}
    client.shell_channel.send(client.session.msg("comm_msg", {"comm_id": comm_id, "data": data}))
    assert run("", value="kept.widget.eps") == 50


@pytest.fixture
def send(run, client):
    """Return a function that sends as the open page of a widget ``w``, by a thread of its own."""
    comm_id = run("import time; w = build().widget", value="w.model_id")
    client.control_channel.send(client.session.msg("create_subshell_request", {}))
    subshell = client.get_control_msg(timeout=120)["content"]["subshell_id"]

    def send(**content):
        data = {"method": "custom", "content": {"page": "a", **content}}
        message = client.session.msg("comm_msg", {"comm_id": comm_id, "data": data})
        message["header"]["subshell_id"] = subshell
        client.shell_channel.send(message)

    send(number=1, kind="ping", question={})  # as a page does when it opens
    while client.get_iopub_msg(timeout=120)["content"].get("data", {}).get("method") != "custom":
        pass
    yield send
    client.control_channel.send(
        client.session.msg("delete_subshell_request", {"subshell_id": subshell})
    )
    client.get_control_msg(timeout=120)


@pytest.mark.parametrize(
    "slow",
    ["w.observe(lambda _: time.sleep(0.1), 'clustering')", "w.on_msg(lambda *_: time.sleep(0.1))"],
    ids=["in an edit", "between edits"],
)
def test_a_cell_waits_for_edits_that_arrive_on_another_thread(run, send, slow):
    run(slow)
    for number in 2, 3, 4:
        send(edits=[{"kind": "cut", "height": 10 * number, "number": number}])
    assert run("seen = w.eps", value="seen") == 40


def test_a_cell_does_not_wait_for_that_thread_to_end_other_work(run, send):
    run("import threading; go = threading.Event(); w.on_msg(lambda *_: go.wait())")
    send(edits=[{"kind": "cut", "height": 20, "number": 2}])
    assert run("seen = w.eps; go.set()", value="seen") == 20


def test_with_no_cell_ids_only_the_last_runs_are_kept(run):
    for number in range(30):
        alive = run(f"display(build())  # {number}")
    assert alive[-10:] == list(range(20, 30))
    assert len(alive) < 15


def test_outside_a_notebook_a_name_is_all_that_holds_a_tree():
    code = """
for _ in range(5):
    tree = build()
    tree.widget.eps = 3
print(*(it() is not None for it in made), tree.widget.eps)
"""
    printed = subprocess.check_output([sys.executable, "-c", SETUP + code], text=True)
    assert printed.split() == ["False"] * 4 + ["True", "3.0"]
