"""The manual's examples run, its links lead somewhere, and its reference is complete."""

import importlib.metadata
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import dctree
from dctree.accessor import DCAccessor
from dctree.sklearn import DCTreeClustering

ROOT = Path(__file__).parents[1]
MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [ROOT / "README.md", ROOT / "example_notebooks/README.md", *MANUAL]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda it: it.relative_to(ROOT).as_posix())


@each([page for page in PAGES if EXAMPLE.search(text_of(page))])
def test_examples_run_in_order(page, tmp_path):
    # IPython gives a notebook ``display``, and a process of its own keeps pages apart.
    script = "\n".join(["from IPython.display import display", *EXAMPLE.findall(text_of(page))])
    result = subprocess.run(
        [sys.executable, "-W", "error::UserWarning", "-c", script],
        cwd=tmp_path,
        env=os.environ | {"MPLBACKEND": "agg", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert result.returncode == 0, result.stderr


def links(page):
    """Return the file and the heading, perhaps none, of each relative link."""
    targets = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", FENCED.sub("", text_of(page)))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in targets]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each(PAGES)
def test_links_resolve(page):
    broken = [
        (file, anchor)
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert not broken


def test_the_readme_lists_every_page():
    assert {page.resolve() for page in MANUAL} <= {file for file, _ in links(ROOT / "README.md")}


def reference(*headings):
    """Return the pieces of code in some sections of the API reference."""
    _, *sections = text_of(ROOT / "docs/api.md").split("\n## ")
    text = dict(section.split("\n", 1) for section in sections)
    return {code for heading in headings for code in re.findall(r"`([^`]+)`", text[heading])}


def entry(name, member):
    """Return how the reference writes a member: its name, with the signature if it is called."""
    member = getattr(member, "fn", member)  # of a method that scikit-learn may hide
    if not inspect.isfunction(member) and not inspect.isclass(member):
        return name
    parameters = inspect.signature(member).parameters.values()
    bare = [it.replace(annotation=it.empty) for it in parameters if it.name != "self"]
    return name + str(inspect.Signature(bare)).replace("'", '"').replace("Ellipsis", "...")


def members(cls):
    """Return the entries of the public members that ``cls`` has from this package."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith("dctree")]
    names = {name for base in ours for name in vars(base) if not name.startswith("_")}
    return {entry(name, inspect.getattr_static(cls, name)) for name in names}


@pytest.mark.parametrize("name", dctree.__all__)
def test_the_reference_has_every_export(name):
    export = getattr(dctree, name)
    if name not in ("Clustering", "Node"):  # which only trees make
        assert entry(name, export) in reference("Building", "DCTreeWidget")
    if inspect.isclass(export):
        shared = ["Every tree"] if name.endswith("Tree") else []
        assert members(export) - reference(name, *shared) == set()


def test_the_version_is_that_of_the_installed_package():
    assert dctree.__version__ == importlib.metadata.version("dctree")


def test_the_reference_has_the_accessor():
    assert {f"df.dc.{member}" for member in members(DCAccessor)} - reference("Building") == set()


def test_the_reference_has_the_estimator():
    fitted = vars(DCTreeClustering(2).fit([[0], [1], [5]])).keys() - {"n_features_in_"}
    public = members(DCTreeClustering) | {name for name in fitted if name.endswith("_")}
    public.discard("set_fit_request")  # which scikit-learn adds
    public.add(entry("DCTreeClustering", DCTreeClustering))
    assert public - reference("DCTreeClustering") == set()
