"""Builds and predictions on a real cluster of worker processes."""

import os
import signal
import time

import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

from dctree import DCTree
from dctree._engine import paths
from dctree._engine.pairs import cells, shards
from dctree._runtime.workers import WATCHER, Workers
from inputs import noisy_blobs, topics


@pytest.fixture(scope="module")
def started():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 2}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def client(started, monkeypatch):
    """The cluster, whole. Small tables get the many cells of large ones."""
    monkeypatch.setattr(
        paths, "choose", lambda norm, points, _: ["kd", "pairs"][points.shape[1] > 9]
    )
    monkeypatch.setattr(paths, "is_small", lambda points: False)
    monkeypatch.setattr(cells, "_USUAL", 16)
    started.wait_for_workers(2)
    return started


def same_bits(one, other):
    for name in "spanning_tree", "to_linkage":
        np.testing.assert_array_equal(getattr(one, name)(), getattr(other, name)())
    assert one.hdbscan().labels.equals(other.hdbscan().labels)


def tasks_run(client):
    return np.array([*client.run(lambda dask_worker: dask_worker.state.executed_count).values()])


def comes_to_rest(client):
    for _ in range(200):
        if not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)):
            return True
        time.sleep(0.05)
    return False


def slow_frame(parts=24):
    def part(seed):
        time.sleep(0.05)
        frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(500, 2)), columns=["x", "y"])
        return frame[: 500 * (seed % 5 > 0)] + seed % 3 * 9  # some are empty

    return dd.from_map(part, range(parts), meta=part(0))


def wide_tables():
    r, X = np.random.default_rng(0), topics(2000, 60)[0]
    X[::97, 3] = np.nan
    yield X, {"metric": "cosine"}
    yield (r.random((2000, 60)) < 0.1) * 1.0, {"min_points": 20}  # with many ties
    yield np.repeat(r.normal(size=(50, 60)), 40, 0) + r.normal(0, 0.05, (2000, 60)), {"alpha": 1.3}


@pytest.mark.filterwarnings("ignore:Left out")
@pytest.mark.parametrize(("X", "options"), list(wide_tables()))
def test_the_workers_give_the_tree_of_the_threads(client, X, options):
    before = tasks_run(client)
    same_bits(DCTree(X, client=client, **options), DCTree(X, **options))
    assert (tasks_run(client) - before > 5).all()
    assert comes_to_rest(client)


def test_no_task_gets_more_than_two_shards(client, monkeypatch):
    sizes, placed = [], shards.cluster.placed

    def spy(values, workers):
        _, *sketches = values = list(values)
        sizes.extend(len(it.rows) for it in sketches)
        return placed(values, workers)

    monkeypatch.setattr(shards.cluster, "placed", spy)
    DCTree(topics(2000, 60)[0], client=client)
    assert sum(sizes) == 2000
    assert 2 * max(sizes) < 1000


def test_a_flood_of_ties_is_left_to_the_client(client, monkeypatch):
    X, collected = np.eye(300), shards._Task.collected
    monkeypatch.setattr(shards, "_MOST_PAIRS", 10)
    results = []

    def here(task, keys, arguments, workers):  # where the lower limit holds
        for key in keys:
            call, *futures = arguments(key)
            results.append(collected(call.__self__, *client.gather(futures)))
            yield key, results[-1]

    monkeypatch.setattr(shards.cluster, "results", here)
    same_bits(DCTree(X, client=client), DCTree(X))
    assert any(it is None for it in results)


def builds(client):
    X, frame = topics(2000, 60)[0], slow_frame()
    return {
        "wide": (lambda: DCTree(X, client=client), lambda: DCTree(X)),
        "cells": (
            lambda: DCTree(frame, resolution=0.2, client=client),
            lambda: DCTree(frame.compute(), resolution=0.2),
        ),
    }


def once_on_the_cluster(client, act):
    """Return a watcher that acts once, when the workers are in the middle of their tasks."""
    before, done = tasks_run(client).sum(), []

    def watcher(stage, share):
        if not done and tasks_run(client).sum() > before + 20:
            done.append((stage, share))
            act()

    return watcher, done


@pytest.mark.parametrize("kind", ["wide", "cells"])
def test_a_killed_worker_changes_nothing(client, kind):
    spread, alone = builds(client)[kind]
    victim = next(iter(client.run(os.getpid).values()))
    watcher, done = once_on_the_cluster(client, lambda: os.kill(victim, signal.SIGKILL))
    with WATCHER.set(watcher):
        tree = spread()
    assert done[0][1] < 1
    np.testing.assert_array_equal(tree.spanning_tree(), alone().spanning_tree())


@pytest.mark.parametrize("kind", ["wide", "cells"])
def test_ctrl_c_cancels_the_tasks(client, kind):
    watcher, _ = once_on_the_cluster(client, lambda: signal.raise_signal(signal.SIGINT))
    with WATCHER.set(watcher), pytest.raises(KeyboardInterrupt) as held:
        builds(client)[kind][0]()
    assert comes_to_rest(client)
    assert held.tb is not None  # the frames still hold the futures, so no collector freed them


@pytest.mark.parametrize(("kind", "stage"), [("wide", "neighbours"), ("cells", "cells")])
def test_there_is_a_progress_bar(client, capsys, kind, stage):
    options = {"resolution": 0.2} if kind == "cells" else {}
    DCTree(
        slow_frame() if options else topics(2000, 60)[0], client=client, progress=True, **options
    )
    assert f"dctree {stage}" in capsys.readouterr().err


def test_a_worker_opens_a_clustering_once(client):
    def count_openings():
        import dctree
        from dctree._engine import paths

        paths.calls, index_for, load = [], paths.index_for, dctree.DCTree.__setstate__
        paths.index_for = lambda *args: paths.calls.append("index") or index_for(*args)
        dctree.DCTree.__setstate__ = lambda *args: paths.calls.append("load") or load(*args)

    frame = slow_frame()
    found = DCTree(noisy_blobs(3000) / 3).hdbscan()
    client.run(count_openings)
    labels = found.predict(frame.rename(columns={"x": 0, "y": 1}))
    assert isinstance(labels, dd.Series)
    assert labels.compute().tolist() == found.predict(frame.compute().to_numpy()).tolist()
    calls = client.run(lambda: __import__("dctree")._engine.paths.calls)
    assert list(calls.values()) == [["load", "index"]] * 2


def test_the_default_client_counts_and_labels(client):
    frame = slow_frame()
    tree, whole = (DCTree(it, resolution=0.2, scale="robust") for it in (frame, frame.compute()))
    pd.testing.assert_series_equal(tree.hdbscan().labels.compute(), whole.hdbscan().labels)


def test_the_client_keeps_its_threads_beside_a_local_cluster(client, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert Workers().threads == 1
    assert Workers(client=client).threads == joblib.cpu_count()


def test_a_client_must_be_one():
    with pytest.raises(TypeError, match=r"must be a distributed\.Client, not a str"):
        DCTree([1, 2, 3], 2, client="cluster")
