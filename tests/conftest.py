import gc
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dctree._engine import paths

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
os.environ["DCTREE_JOURNAL"] = "off"  # for all that runs outside a test, and so has no folder


@pytest.fixture(autouse=True)
def journal(tmp_path_factory, monkeypatch):
    """The folder, not made yet, that stands in for the user's own."""
    folder = tmp_path_factory.getbasetemp() / f"journal-{os.urandom(8).hex()}"
    monkeypatch.setenv("DCTREE_JOURNAL", str(folder))
    return folder


@pytest.fixture(scope="session")
def hypothesis_started():
    """Its first run asks the collector who holds its generator, and a frozen one cannot say."""
    given(st.none())(lambda nothing: None)()


@pytest.fixture(scope="module", autouse=True)
def quick_collector(hypothesis_started):
    """Spare the collector, which new widgets call, the libraries and all earlier tests."""
    gc.collect()
    gc.freeze()


@pytest.fixture(params=["scan", "kd", "pairs"])
def path(request, monkeypatch):
    """Run a test on each of the engine's search structures, whatever the size of its table."""
    monkeypatch.setattr(paths, "choose", lambda *data: request.param)
    return request.param
