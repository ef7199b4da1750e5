"""Times both paths on a cluster of two workers, and rewrites that table of docs/performance.md.

Each worker has one thread and at most 2 GB. It stops if a result differs from one machine's.
"""

import os
import time
from functools import partial

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

import report
import sentences
import shapes
from dctree import DCTree
from report import Row
from timing import race

PARTITION = 2_000_000
RESOLUTION = 0.1


def partition(seed):
    """Rows around the same thirty centres, whatever the seed."""
    r = np.random.default_rng(seed)
    around = shapes.blobs(100_000, 2, 7)[r.integers(0, 100_000, PARTITION)]
    return pd.DataFrame(around + r.normal(0, 0.3, around.shape), columns=["x", "y"])


def clustered(n):
    """Return the seconds to build, to select and to label, and the cells."""
    frame = dd.from_map(partition, range(n // PARTITION), meta=partition(0)[:0])
    marks = [time.perf_counter()]
    tree = DCTree(frame, resolution=RESOLUTION, progress=False)
    marks.append(time.perf_counter())
    found = tree.hdbscan()
    marks.append(time.perf_counter())
    sizes = found.predict(frame).value_counts().compute()
    marks.append(time.perf_counter())
    np.testing.assert_array_equal(sizes.drop(-1).sort_index(), found.summary()["size"])
    assert sizes.sum() == n
    return np.diff(marks), tree.n


def many_rows(client):
    workers = client.run(os.getpid)
    clustered(2 * PARTITION)  # each process loads its kernels
    (few, _), (many, cells) = clustered(50_000_000), clustered(200_000_000)
    assert client.run(os.getpid) == workers, "a worker was restarted"
    steps = f"count and build {cells:,} cells", "select", "label"
    for step, ours, theirs in zip(steps, many, few, strict=True):
        yield Row(f"200,000,000 x 2, {step}", ours, "50,000,000 x 2", theirs)
    peak = client.run(lambda: __import__("resource").getrusage(0).ru_maxrss * 1024)
    yield Row("the peak memory of a worker", max(peak.values()), "its limit", 2e9, "B")


def many_columns(client):
    DCTree(sentences.blended(20_000)[0], client=client, progress=False)
    for name, (X, _) in sentences.kinds(100_000):
        build = partial(DCTree, X, metric="cosine", progress=False)
        before = sum(client.run(time.process_time).values())
        ours, theirs = race(partial(build, client=client), partial(build, n_jobs=2), repeats=1)
        spent = sum(client.run(time.process_time).values()) - before
        assert ours.result.spanning_tree().equals(theirs.result.spanning_tree())
        case = f"{name} 100,000 x 384, {spent:.1f} s of work on the workers"
        yield Row(case, ours.seconds, "two threads", theirs.seconds)


if __name__ == "__main__":
    rows, options = [], {"threads_per_worker": 1, "memory_limit": "2GB", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        for section in many_columns, many_rows:
            for row in section(client):
                print(row, flush=True)
                rows.append(row)
    report.write_table("cluster", rows)
