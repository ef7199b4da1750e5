"""BLAS is serial wherever dctree calls it, and afterwards it is as it was."""

import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController

from dctree import DCTree
from dctree._density import estimate
from dctree._engine import paths
from dctree._runtime import blas
from dctree._runtime.workers import Workers
from inputs import gaussian


class PerThread(threading.local):
    """Stands for a library, like MKL, in which each thread has a limit of its own."""

    user_api, prefix, filepath, num_threads = "blas", "stand-in", "stand-in", 4

    def set_num_threads(self, threads):
        self.num_threads = threads

    def info(self, *args, **kwargs):
        return {name: getattr(self, name) for name in ("user_api", "prefix", "num_threads")}


def in_new_thread(task):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(task).result()


@pytest.fixture(params=["installed", "per thread"])
def limit(request, monkeypatch):
    """Give a function that reads the calling thread's limit, which starts at 4."""
    libraries = ThreadpoolController().select(user_api="blas")
    if request.param == "per thread":
        libraries.lib_controllers = [PerThread()]
    elif not libraries.lib_controllers:
        pytest.skip("this BLAS has no limit that threadpoolctl can set")
    monkeypatch.setattr(blas, "_libraries", lambda: libraries)
    original = [(it, it.num_threads) for it in libraries.lib_controllers]
    in_new_thread(lambda: [it.set_num_threads(4) for it, _ in original])
    if {it.num_threads for it, _ in original} != {4}:
        pytest.skip("this BLAS keeps a limit for each thread, as the stand-in does")
    yield lambda: max(it.num_threads for it in libraries.lib_controllers)
    in_new_thread(lambda: [it.set_num_threads(threads) for it, threads in original])


@contextmanager
def another_user(limit):
    """Hold the guard in another thread, and note its limit before and after it lets go."""
    user = SimpleNamespace(entered=threading.Event(), leave=threading.Event())

    def use():
        with blas.one_blas_thread():
            user.entered.set()
            user.leave.wait(60)
            return limit()

    with ThreadPoolExecutor(1) as pool:
        user.inside = pool.submit(use)
        assert user.entered.wait(60)
        try:
            yield user
        finally:
            user.leave.set()
            user.inside.result()
        user.after = pool.submit(limit).result()


def test_the_first_user_may_leave_first(limit):
    with another_user(limit) as first, blas.one_blas_thread():
        first.leave.set()
        assert (first.inside.result(), limit()) == (1, 1)
    assert (first.after, limit()) == (4, 4)


def test_many_users_come_and_go(limit):
    def use(_):
        with blas.one_blas_thread():
            return limit()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(use, range(300))) == {1}
        assert {limit(), *pool.map(lambda _: limit(), range(8))} == {4}


def test_every_thread_of_a_wide_build_is_limited(limit, monkeypatch):
    seen, vecdot = {}, np.vecdot

    def spy(*args):  # which stands beside each matrix product
        seen.setdefault(threading.current_thread(), set()).add(limit())
        return vecdot(*args)

    monkeypatch.setattr(paths, "choose", lambda *data: "pairs")
    monkeypatch.setattr(np, "vecdot", spy)
    X = gaussian(2500, 200)
    DCTree(X, n_jobs=2).dbscan(4).predict(X + 0.1)
    assert len(seen) > 1
    assert (set().union(*seen.values()), limit()) == ({1}, 4)


def test_a_wide_build_that_ends_during_a_density_estimate(limit, monkeypatch):
    building, estimating, vecdot, seen = threading.Event(), threading.Event(), np.vecdot, []

    def held(*args):
        building.set()
        assert estimating.wait(60)
        return vecdot(*args)

    def density(u):
        estimating.set()
        build.result()
        seen.append(limit())
        return u

    monkeypatch.setattr(paths, "choose", lambda *data: "pairs")
    monkeypatch.setattr(np, "vecdot", held)
    X, kernel = gaussian(50, 2), estimate.Kernel(density, 1.0, 1.0)
    with ThreadPoolExecutor(1) as pool:
        build = pool.submit(DCTree, X)
        assert building.wait(60)
        estimate.cell_masses(X, (4, 4), X[0], kernel, Workers(1, progress=False))
    assert (set(seen), limit()) == ({1}, 4)


def test_ctrl_c_while_the_limit_is_being_set(limit, monkeypatch):
    def interrupted(task):
        monkeypatch.setattr(blas, "uninterrupted", uninterrupted)
        uninterrupted(task)
        raise KeyboardInterrupt

    uninterrupted = blas.uninterrupted
    monkeypatch.setattr(blas, "uninterrupted", interrupted)
    with pytest.raises(KeyboardInterrupt), blas.one_blas_thread():
        pass
    assert limit() == 4


@pytest.mark.skipif(sys.platform != "linux", reason="forking is unsafe or absent elsewhere")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_while_another_thread_holds_the_guard(limit):
    def job():
        before = limit()
        with blas.one_blas_thread():
            inside = limit()
        assert (before, inside, limit()) == (4, 1, 4)

    with another_user(limit):
        child = multiprocessing.get_context("fork").Process(target=job, daemon=True)
        child.start()
        child.join(60)
    assert (child.exitcode, limit()) == (0, 4)
