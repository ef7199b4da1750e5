"""Living in a process: progress, Ctrl-C, threads, forks, memory and start-up."""

import gc
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info

import dctree
import oracle
from dctree import DCTree
from dctree._engine.scan import Scan
from dctree._runtime import workers as _workers
from inputs import noisy_blobs


def python(code, **options):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, text=True, timeout=300, **options).split()


def blas_threads():
    return {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}


def test_a_small_clustering_loads_nothing_heavy():
    code = """
import sys, numpy, pandas, dctree
labels = pandas.DataFrame(numpy.random.default_rng(0).normal(size=(1000, 4))).dc.cluster()
heavy = {"numba", "joblib", "anywidget", "matplotlib", "sklearn", "IPython"}
print(len(labels), *heavy & set(sys.modules))
print(dctree.sklearn.DCTreeClustering.__name__)
"""
    assert python(code) == ["1000", "DCTreeClustering"]


def test_a_small_table_compiles_nothing_for_another_metric():
    code = """
import numpy, dctree
from dctree._engine.kd import nearest
X = numpy.random.default_rng(0).normal(size=(10_000, 2))
dctree.DCTree(X), dctree.DCTree(X[:500], metric="manhattan")
print(len(nearest.nearest_kernel.signatures))
"""
    assert python(code) == ["1"]


def test_what_is_loaded_changes_no_result():
    code = """
import hashlib, numpy, dctree
from dctree._engine import paths
from dctree._engine.cloud import Cloud, Density
from dctree._engine.space import Norm, Space
from dctree._runtime.workers import SERIAL

r = numpy.random.default_rng(0)
lattice, new = r.integers(0, 40, (900, 2)) * 1.0, r.integers(0, 80, (300, 2)) / 2
specks = numpy.c_[lattice[:, 0] // 8, r.integers(0, 99, 900) * 1e-170]  # their squares underflow
space = Space()
space.norm = Norm.sqeuclidean

def results():
    for rows, m, alpha in (lattice, 5, 1), (lattice, 30, 1.3), (lattice, 1, 1), (specks, 5, 1):
        cloud, queries = Cloud(rows, space, Density(m, alpha)), numpy.vstack([new, rows])
        graph = cloud.connect(SERIAL)
        yield from (*graph[:4], *cloud.spanning_tree(graph, SERIAL))
        yield from cloud.attach(queries, graph, SERIAL)
        yield cloud.nearest(queries, numpy.arange(900) % 3 == 0, SERIAL)
    tree = dctree.DCTree(lattice)
    yield from (tree.spanning_tree(), tree.to_linkage(), tree.dc_distances(), tree.outlier_scores())
    for found in tree.dbscan(1.5), tree.hdbscan(), tree.k_median(7), tree.hdbscan().fill_noise():
        yield from (found.labels, found.predict(new), found.probabilities, found.score())

def report():
    digests = [hashlib.sha256(numpy.asarray(it, float).tobytes()).hexdigest() for it in results()]
    print(paths.choose(space.norm, lattice, None), ",".join(it[:8] for it in digests))

report()
dctree.DCTree(r.normal(size=(30_000, 2)))
report()
"""
    cold_path, cold, warm_path, warm = python(code)
    assert (cold_path, warm_path) == ("scan", "kd")
    assert cold.split(",") == warm.split(",")


def test_a_small_table_is_scanned_once_for_its_edges(path, monkeypatch):
    scans, scan = [], Scan.spanning_tree
    monkeypatch.setattr(Scan, "spanning_tree", lambda *args: scans.append(1) or scan(*args))
    tree = DCTree(noisy_blobs(300))
    assert tree.spanning_tree().equals(tree.spanning_tree())
    assert len(scans) == 1


def test_the_tree_is_right_with_the_compiler_disabled(tmp_path):
    X = noisy_blobs(5000)
    np.save(tmp_path / "X.npy", X)
    code = """
import numpy, dctree
from dctree._hierarchy.build import build
tree = dctree.DCTree(numpy.load("X.npy"))
numpy.save("tree.npy", tree.to_linkage())
n = 50_000  # more than is interpreted anyway, and its square overflows an int32
ends = numpy.arange(n, dtype=numpy.int32)
chain, leaves = build(ends[:-1], ends[1:], numpy.arange(1.0, n), numpy.zeros(n))
print(tree.dc_dist([0] * 30_000, 7).max() == tree.dc_dist(0, 7), (leaves == ends).all())
"""
    disabled = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    assert python(code, cwd=tmp_path, env=disabled) == ["True", "True"]
    np.testing.assert_array_equal(np.load(tmp_path / "tree.npy"), DCTree(X).to_linkage())


def test_kernels_run_where_nothing_is_writable(tmp_path):
    # A file stands where each folder would go, since permissions do not stop the superuser.
    package = tmp_path / "dctree"
    shutil.copytree(Path(dctree.__file__).parent, package, ignore=shutil.ignore_patterns("__py*"))
    for folder in {source.parent for source in package.rglob("*.py")}:
        (folder / "__pycache__").touch()
    blocked = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], f"{package}/py.typed")
    code = """
import sys, dctree
print(dctree.DCTree([0, 1, 5], 2).dc_dist([0] * 30_000, 2).sum(), "numba" in sys.modules)
"""
    assert python(code, cwd=tmp_path, env=os.environ | blocked) == ["120000.0", "True"]
    assert not list(tmp_path.rglob("*.nb[ci]"))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere joblib is always asked")
def test_joblib_is_imported_only_if_it_could_count_fewer_cpus(tmp_path):
    code = """
import os, pathlib, sys
from dctree._runtime import workers
os.environ.pop("OMP_NUM_THREADS", None), os.environ.pop("LOKY_MAX_CPU_COUNT", None)
workers._QUOTA_FILES = "absent", "quota"
for text in "max 100000", "-1", "150000 100000":
    pathlib.Path("quota").write_text(text)
    print(workers.Workers().threads, "joblib" in sys.modules)
print(sys.modules["joblib"].cpu_count())
"""
    *printed, counted = python(code, cwd=tmp_path)
    cpus = str(len(os.sched_getaffinity(0)))
    assert printed == [cpus, "False", cpus, "False", counted, "True"]


def test_joblibs_processes_take_their_share_of_the_cpus():
    code = """
import joblib
from dctree._runtime.workers import Workers
def threads():
    joblib.cpu_count = lambda: 8
    return Workers().threads
with joblib.parallel_config("loky", inner_max_num_threads=3):
    print(*joblib.Parallel(2)([joblib.delayed(threads)()]))
"""
    assert python(code) == ["3"]


@pytest.mark.parametrize(
    ("progress", "quiet_seconds", "shown"),
    [(True, np.inf, True), (None, 0, True), (None, np.inf, False), (False, 0, False)],
)
def test_progress_bar(path, monkeypatch, capsys, progress, quiet_seconds, shown):
    monkeypatch.setattr(_workers, "QUIET_SECONDS", quiet_seconds)
    DCTree(noisy_blobs(300), progress=progress, n_jobs=1)
    printed = capsys.readouterr()
    assert (printed.out, "%|" in printed.err) == ("", shown)


@pytest.mark.parametrize("stage", ["neighbours", "spanning tree"])
def test_ctrl_c_leaves_the_process_fit(path, monkeypatch, stage):
    X = noisy_blobs(2500, 3)
    expected = DCTree(X).to_linkage()
    before = set(threading.enumerate()), blas_threads()

    def interrupt(workers, done, total):
        if workers.stage == stage and threading.current_thread() is threading.main_thread():
            signal.default_int_handler(signal.SIGINT, None)

    with monkeypatch.context() as patch:
        patch.setattr(_workers.Workers, "report", interrupt)
        with pytest.raises(KeyboardInterrupt):
            DCTree(X, n_jobs=2)
    assert (set(threading.enumerate()), blas_threads()) == before
    np.testing.assert_array_equal(DCTree(X).to_linkage(), expected)


@pytest.mark.skipif(sys.platform == "win32", reason="a process cannot send itself SIGINT there")
def test_a_real_ctrl_c_stops_every_thread_of_a_slow_metric():
    code = """
import itertools, os, signal, threading, numpy, dctree
signal.signal(signal.SIGINT, signal.default_int_handler)
calls = itertools.count()
def metric(a, b):
    if next(calls) == 1000:
        os.kill(os.getpid(), signal.SIGINT)
    return abs(a[0] - b[0])
try:
    dctree.DCTree(numpy.arange(4000), metric=metric, n_jobs=2)
except KeyboardInterrupt:
    print(next(calls) < 4000**2 / 20, threading.active_count())
print(dctree.DCTree([0, 1, 5], 2, metric=metric).root.dist)
"""
    assert python(code) == ["True", "1", "4.0"]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals")
def test_ctrl_c_while_compiling(tmp_path):
    code = """
import signal, threading, dctree, dctree._runtime.compiler
signal.signal(signal.SIGINT, signal.default_int_handler)
main = threading.main_thread().ident
dctree._runtime.compiler._announce = lambda: signal.pthread_kill(main, signal.SIGINT)
tree = dctree.DCTree([0, 1, 5], 2)
try:
    tree.dc_dist([0] * 30_000, 2)
except KeyboardInterrupt:
    print("stopped", tree.dc_dist([0] * 30_000, 2).sum())
"""
    empty = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    assert python(code, env=empty) == ["stopped", "120000.0"]


def test_four_threads_build_and_predict_at_once(path):
    tables = [noisy_blobs(700, 3, seed) for seed in range(4)]
    shared, before = DCTree(tables[0]).k_median(4), blas_threads()
    together = threading.Barrier(4, timeout=300)

    def job(X):
        together.wait()
        return DCTree(X).dc_distances(), shared.predict(X)

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(job, tables))
    for X, (distances, labels) in zip(tables, results, strict=True):
        np.testing.assert_array_equal(distances, oracle.dc_distances(X, 5))
        assert labels.equals(shared.predict(X))
    assert blas_threads() == before


@pytest.mark.skipif(sys.platform != "linux", reason="forking is unsafe or absent elsewhere")
def test_a_fork_after_a_build(path):
    X = noisy_blobs(2500, 3)
    found = DCTree(X, n_jobs=2).hdbscan()

    def job():
        assert DCTree(X, n_jobs=2).hdbscan().labels.equals(found.predict(X))

    child = multiprocessing.get_context("fork").Process(target=job, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_200_builds_leak_nothing(path):
    X = noisy_blobs(20)

    def held_after(builds):
        for _ in range(builds):
            tree = DCTree(X, n_jobs=2)
            tree.dbscan(2).predict(X[:3])
        last = weakref.ref(tree)
        del tree
        assert last() is None  # at once, with no wait for the collector
        gc.collect()
        arrays = tracemalloc.DomainFilter(True, np.lib.tracemalloc_domain)
        traces = tracemalloc.take_snapshot().filter_traces([arrays]).traces
        return sum(trace.size for trace in traces), threading.active_count()

    DCTree(X).dbscan(2).predict(X)
    tracemalloc.start()
    try:
        before, after = held_after(1), held_after(200)
    finally:
        tracemalloc.stop()
    assert after == before
