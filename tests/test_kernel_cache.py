"""Machine code on disk is used only for the code that it was compiled from."""

import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import dctree

CALLEE = """
import inspect
from typing import NamedTuple
from dctree._runtime.jit import helper

MODULE_CODE = inspect.currentframe().f_code if {extends} else None
OFFSET, _ = 100, "statement"

class Pair(NamedTuple):
    a: int; b: int

@helper
def scaled(x, factor=2):
    return x * factor + 0
"""
CALLER = """
import callee
from callee import scaled
from dctree._runtime.jit import kernel

@kernel
def run(pair):
    return scaled(pair.a) + callee.OFFSET
"""


class Project:
    """Two modules, which are imported afresh for each run."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "callee.py").write_text(CALLEE.format(extends=False))
        (folder / "caller.py").write_text(CALLER)

    def edit(self, old, new):
        for path in self.folder.glob("*.py"):
            path.write_text(path.read_text().replace(old, new))

    def run(self, name="run"):
        """Return the kernel's result, and whether it came from the cache."""
        self.forget()
        kernel = getattr(importlib.import_module("caller"), name)
        return kernel(sys.modules["callee"].Pair(1, 5)), bool(kernel.compiled.stats.cache_hits)

    def forget(self):
        for name in ("caller", "callee"):
            sys.modules.pop(name, None)

    def files(self):
        return sorted(self.folder.rglob("*.nb[ci]"))


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    project = Project(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert project.run() == (102, False)
    yield project
    project.forget()


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("+ 0", "+ 7", 109),
        ("x * factor", "x - factor", 99),
        ("factor=2", "factor=3", 103),
        ("100", "200", 202),
        ("a: int; b: int", "b: int; a: int", 110),
    ],
)
def test_a_change_in_another_file_compiles_again(project, old, new, result):
    project.edit(old, new)
    assert [project.run(), project.run()] == [(result, False), (result, True)]


def test_other_changes_do_not(project):
    project.edit("from dctree", "def plot(): ...  # moves every line down\n\nfrom dctree")
    project.edit("statement", "another statement")
    assert project.run() == (102, True)


def test_every_statement_counts_in_a_module_that_extends_numba(project):
    project.edit("if False", "if True")
    project.run()
    project.edit("statement", "another statement")
    assert [project.run(), project.run()] == [(102, False), (102, True)]


def test_old_files_are_removed(project):
    (first,) = project.files()
    first.with_name("removed.run.cpython-311.0.0.nbc").touch()
    first.with_name("caller.run-7.py311.nbi").touch()
    project.edit("100", "200")
    project.run()
    (second,) = project.files()
    project.edit("def run", "def renamed")
    project.run("renamed")
    (third,) = project.files()
    assert len({first, second, third}) == 3


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: (
            content[:500] + bytes(byte ^ 1 for byte in content[500:600]) + content[600:]
        ),
    ],
)
def test_a_damaged_file_is_replaced(project, damage):
    for path in project.files():
        path.write_bytes(damage(path.read_bytes()))
    assert [project.run(), project.run()] == [(102, False), (102, True)]


def test_an_upgrade_under_a_running_process(tmp_path):
    package = tmp_path / "dctree"
    shutil.copytree(Path(dctree.__file__).parent, package, ignore=shutil.ignore_patterns("__py*"))
    (package / "probe.py").write_text("""
from dctree._runtime.jit import kernel
from dctree._runtime.lanes import load, store

@kernel
def combine(rows):
    store(rows, 0, 0, load(rows, 0, 0) + 3.0)
""")

    def run(between=""):
        code = f"""
import pathlib, numpy
from dctree.probe import combine
lanes = pathlib.Path("dctree/_runtime/lanes.py")
{between}
rows = numpy.full((1, 16), 5.0)
combine(rows)
print(rows[0, 0], bool(combine.compiled.stats.cache_hits))
"""
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, "-c", code]
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True).split()

    upgrade = """lanes.write_text(lanes.read_text().replace('("add")', '("mul")'))"""
    assert run(upgrade) == ["8.0", "False"]
    assert run() == ["15.0", "False"]
    (package / "plot.py").write_text("WIDTH = 3")
    assert run() == ["15.0", "True"]
