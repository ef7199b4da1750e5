"""The example notebooks run, and are saved fit to read."""

import os
import re
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from inputs import SHARED, shared_table

FOLDER = Path(__file__).parents[1] / "example_notebooks"
LONGEST_WAIT = 2**31 // 1000  # seconds, past which a new connection of the hub's client overflows
NOTEBOOKS = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda it: it.stem)


def pictures(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return sum(any(kind.startswith("image/") for kind in it.get("data", {})) for it in outputs)


def need_the_model(monkeypatch):
    if sys.version_info >= (3, 15):
        pytest.skip("ONNX Runtime has no build for this Python.")
    if int(os.environ.get("HF_HUB_ETAG_TIMEOUT", 0)) > LONGEST_WAIT:
        monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", str(LONGEST_WAIT))
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download("Xenova/all-MiniLM-L6-v2", "tokenizer.json")
    except OSError as error:
        pytest.skip(f"The embedding model cannot be fetched: {error}")


@NOTEBOOKS
def test_runs(path, monkeypatch, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    saved = pictures(notebook)
    for table in re.findall(r"\{folder\}/(\w+)\.csv", path.read_text(encoding="utf-8")):
        shared_table(table)  # skips where it is absent
    if "huggingface_hub" in path.read_text(encoding="utf-8"):
        need_the_model(monkeypatch)
    monkeypatch.setenv("DCTREE_DATA", str(SHARED))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    strict = "import warnings; warnings.simplefilter('error', UserWarning)"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(strict))
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    assert pictures(notebook) == saved > 0


@NOTEBOOKS
def test_is_saved_small_and_still(path):
    text = path.read_text(encoding="utf-8")
    assert len(text) < 250_000
    assert not re.search(r'vnd\.jupyter\.widget|"stderr"|site-packages', text)
    counts = [cell.execution_count for cell in nbformat.reads(text, 4).cells if "outputs" in cell]
    assert counts == list(range(1, len(counts) + 1))
    assert f"({path.name})" in (FOLDER / "README.md").read_text(encoding="utf-8")
