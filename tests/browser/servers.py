"""Browsers, and notebook servers on the loopback address with nothing of the user's setup."""

import contextlib
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request

PATIENCE = 120  # seconds; only a failing test waits this long
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
FIREFOX = next(filter(None, map(shutil.which, ["firefox-esr", "firefox"])), None)

LAB_SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
}


def launch(playwright):
    flags = ["--disable-background-networking", "--disable-component-update"]
    return playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


def until(read, expected=True):
    """Wait for ``read()`` to give ``expected``: a read straight after a gesture may be stale."""
    deadline = time.monotonic() + PATIENCE
    while (value := read()) != expected and time.monotonic() < deadline:
        time.sleep(0.05)
    assert value == expected


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def serve(arguments, folder, ready_url, environment):
    """Run a Python module as a server, from when ``ready_url`` answers."""
    log = folder / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", *arguments],
            cwd=folder,
            env=os.environ | {"DCTREE_JOURNAL": str(folder / "journal")} | environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )

    def answers():
        assert server.poll() is None, log.read_text()
        try:
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(ready_url).close()
        except OSError:
            return False
        return True

    try:
        until(answers)
        yield
    finally:
        server.terminate()
        try:
            server.wait(20)
        except subprocess.TimeoutExpired:
            server.kill()


@contextlib.contextmanager
def jupyter_lab(folder, port=None):
    """Serve ``folder``, and yield a function that gives the address of a notebook in it."""
    port, token = port or free_port(), secrets.token_hex()
    homes = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    homes += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    environment = {name: str(folder / f".{name.lower()}") for name in homes}
    for plugin, settings in LAB_SETTINGS.items():
        path = folder / ".jupyterlab_settings_dir" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    arguments = [
        *["jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"],
        f"--IdentityProvider.token={token}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--LabApp.news_url=None",
    ]
    base = f"http://127.0.0.1:{port}"
    with serve(arguments, folder, f"{base}/api/status?token={token}", environment):
        yield lambda name: f"{base}/doc/tree/{name}?token={token}"


@contextlib.contextmanager
def marimo_app(notebook):
    """Serve a marimo notebook as an app, and yield its address."""
    port = free_port()
    arguments = ["marimo", "run", notebook.name, "--headless", "--host=127.0.0.1", f"--port={port}"]
    environment = {
        "MARIMO_SKIP_UPDATE_CHECK": "1",
        **{f"XDG_{kind}_HOME": str(notebook.parent) for kind in ("CONFIG", "STATE", "CACHE")},
    }
    with serve(arguments, notebook.parent, f"http://127.0.0.1:{port}/health", environment):
        yield f"http://127.0.0.1:{port}"
