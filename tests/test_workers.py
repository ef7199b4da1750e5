"""How many threads a job takes, and how they share its tasks."""

import threading
import time
from collections.abc import Sequence

import joblib
import numpy as np
import pytest

from dctree import DCTree
from dctree._runtime.workers import Workers


@pytest.fixture
def eight_cpus(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 8)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)


@pytest.mark.parametrize(
    ("n_jobs", "omp", "threads"),
    [
        *[(None, None, 8), (-1, None, 8), (-2, None, 7), (-20, None, 1), (np.int8(12), None, 12)],
        *[(None, "3", 3), (-2, "3", 2), (5, "3", 5), (None, "3,2", 3), (None, "64", 8)],
        *[(None, "", 8), (None, "0", 8), (None, "many", 8)],
    ],
)
def test_n_jobs_counts_the_usable_cpus(eight_cpus, monkeypatch, n_jobs, omp, threads):
    if omp is not None:
        monkeypatch.setenv("OMP_NUM_THREADS", omp)
    assert Workers(n_jobs).threads == threads


def test_none_follows_a_joblib_configuration(eight_cpus):
    with joblib.parallel_config(n_jobs=3):
        assert [Workers(n_jobs).threads for n_jobs in (None, -1, 2)] == [3, 8, 2]


@pytest.mark.parametrize("omp", ["", "8"])
def test_joblibs_threads_take_one_cpu_each(eight_cpus, monkeypatch, omp):
    monkeypatch.setenv("OMP_NUM_THREADS", omp)
    jobs = [joblib.delayed(lambda n: Workers(n).threads)(n) for n in (None, -1, 3)]
    assert joblib.Parallel(2, backend="threading")(jobs) == [1, 1, 3]
    assert joblib.Parallel(1)(jobs) == [8, 8, 3]


@pytest.mark.parametrize("n_jobs", [0, 1.5, -1.0, "2", True])
def test_n_jobs_is_checked_even_where_no_thread_would_start(n_jobs):
    with pytest.raises(ValueError, match="n_jobs must be None, a number of threads, or -1"):
        DCTree([0, 1, 5], 2, n_jobs=n_jobs)


class Racy(Sequence):
    """Its iterator reads its place and moves on in two steps, as a list's does without the GIL."""

    def __init__(self):
        self.place = 0

    def __len__(self):
        return 40

    def __getitem__(self, at):
        return range(40)[at]

    def __iter__(self):
        return self

    def __next__(self):
        place = self.place
        if place >= len(self):
            raise StopIteration
        time.sleep(0.001)
        self.place = place + 1
        return place


def test_each_task_runs_once():
    done = []
    with Workers(4, progress=False) as workers:
        workers.each(done.append, Racy())
    assert sorted(done) == list(range(40))


def test_an_error_in_any_thread_ends_the_job():
    done, caller = [], threading.current_thread()

    def task(item):
        if threading.current_thread() is not caller:
            raise KeyError(item)
        time.sleep(0.005)
        done.append(item)

    with pytest.raises(KeyError), Workers(2, progress=False) as workers:
        workers.each(task, range(1000))
    assert len(done) < 900
