import gc

import pytest
from hypothesis import settings

from dctree._engine import paths

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="module", autouse=True)
def quick_collector():
    """Spare the collector, which new widgets call, the libraries and all earlier tests."""
    gc.collect()
    gc.freeze()


@pytest.fixture(params=["scan", "kd", "products"])
def path(request, monkeypatch):
    """Run a test on each of the engine's search structures, whatever the size of its table."""
    monkeypatch.setattr(paths, "choose", lambda *data: request.param)
    return request.param
