"""Times dctree beside its peers, and rewrites the tables and the chart of docs/performance.md.

Run ``python benchmarks/speed.py``, or name some sections. It stops if two trees disagree.
The real tables are read from the folder that ``DCTREE_DATA`` names, if it is set.
"""

import os
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd
from sklearn.cluster import DBSCAN, HDBSCAN
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

import peers
import report
import sentences
import shapes
from dctree import DCTree
from dctree.sklearn import DCTreeClustering
from report import Row
from timing import python, race

SEED = 7  # the engine was tuned on other draws
MILLION = 1_000_000
REAL = {
    "letter_recognition": slice(1, None),
    "zipcodes": slice(1, 3),
    "earthquakes": slice(1, 3),
}


def warm_up():
    """Load or compile the kernels, which ``start`` times."""
    DCTree(shapes.blobs(50_000, 2), progress=False).hdbscan()


def made(shape, n, p):
    return f"{shape.replace('_', ' ')} {n:,} x {p}", getattr(shapes, shape)(n, p, SEED)


def real():
    for name, columns in REAL.items() if "DCTREE_DATA" in os.environ else ():
        table = pd.read_csv(Path(os.environ["DCTREE_DATA"], f"{name}.csv")).iloc[:, columns]
        X = np.ascontiguousarray(table.dropna(), float)
        yield f"{name.replace('_', ' ')} {len(X):,} x {X.shape[1]}", X


def default_labels(X, **options):
    return partial(pd.DataFrame(X).dc.cluster, progress=False, **options)


def cluster(X, **options):
    frame = pd.DataFrame(X)
    return partial(frame.dc.cluster, min_cluster_size=peers.MIN_CLUSTER_SIZE, scale=None, **options)


def tree_row(case, X, min_points=5):
    build = partial(DCTree, X, min_points, progress=False)
    padded = X if X.shape[1] > 1 else np.c_[X, 0 * X]  # the peer needs two columns
    ours, theirs = race(build, partial(peers.spanning_weights, padded, min_points))
    # Every minimum spanning tree has the same weights. The peer nudges some to settle ties.
    np.testing.assert_allclose(ours.result.spanning_tree().dist, np.sort(theirs.result), 1e-6, 1e-9)
    return Row(case, ours.seconds, "quitefastmst", theirs.seconds)


def tree():
    sizes = {
        "blobs": [(MILLION, 2), (100_000, 2), (MILLION, 3), (500_000, 5), (100_000, 10)],
        "gaussian": [(MILLION, 1), (MILLION, 2), (100_000, 3), (500_000, 5), (100_000, 10)],
        "uniform": [(MILLION, 2), (100_000, 8)],
        "filaments": [(MILLION, 3), (200_000, 16)],
        "heavy_tails": [(MILLION, 2), (100_000, 6)],
        "sorted_rows": [(MILLION, 2)],
        "integer_grid": [(MILLION, 2), (500_000, 6)],
        "random_walk": [(500_000, 3)],
        "repeated": [(MILLION, 2), (200_000, 8)],
    }
    for shape in sizes:
        for n, p in sizes[shape]:
            yield tree_row(*made(shape, n, p))
    yield tree_row(*made("blobs", 100_000, 16))
    yield tree_row(*made("blobs", 30_000, 32))
    for case, X in real():
        yield tree_row(case, X)


def options():
    _, X = made("blobs", 200_000, 3)
    for min_points in 1, 15, 100, 500:
        yield tree_row(f"min_points={min_points}", X, min_points)
    _, X = made("blobs", 100_000, 3)
    places = np.radians(X[:, :2])
    for metric, data, peer in [
        ("manhattan", X, partial(peers.hdbscan, X, "manhattan")),
        ("chebyshev", X, partial(peers.hdbscan, X, "chebyshev")),
        ("cosine", X, partial(peers.hdbscan, X / np.linalg.norm(X, axis=1, keepdims=True))),
        ("haversine", X[:, :2], partial(peers.hdbscan, places, "haversine")),
    ]:
        DCTree(data[:5000], metric=metric)  # each norm compiles once
        ours, theirs = race(cluster(data, metric=metric, progress=False), peer)
        yield Row(metric, ours.seconds, "hdbscan", theirs.seconds)


def tables():
    r = np.random.default_rng(SEED)
    case, X = made("blobs", MILLION, 2)
    for title, given in {
        "whole weights, 1 to 3": {"weights": r.integers(1, 4, MILLION)},
        "whole weights, 1 to 999": {"weights": r.integers(1, 1000, MILLION)},
        "real weights, 0.5 to 1.5": {"weights": r.uniform(0.5, 1.5, MILLION)},
        "log-normal weights": {"weights": r.lognormal(size=MILLION)},
        **{f'`scale="{name}"`': {"scale": name} for name in ("standard", "log", "quantile")},
        "asinh and a unit": {"scale": {0: ("asinh", 150), 1: 5}},
    }.items():
        ours, plain = race(*(partial(DCTree, X, progress=False, **it) for it in (given, {})))
        yield Row(title, ours.seconds, case, plain.seconds)
    # The peer refuses a graph in parts, so these rows are one blob. Both sides mirror the edges.
    large, small = (
        kneighbors_graph(made("gaussian", n, 3)[1], 15, mode="distance", n_jobs=-1)
        for n in (MILLION, MILLION // 10)
    )
    DCTree(small, metric="precomputed")  # which loads the kernels
    peer = HDBSCAN(peers.MIN_CLUSTER_SIZE, 5, metric="precomputed", copy=True)
    ours, theirs = race(
        partial(DCTree, large, metric="precomputed", progress=False),
        lambda: peer.fit(small.maximum(small.T)),
    )
    yield Row("graph, 1,000,000 x 15 edges", ours.seconds, "scikit-learn, 100,000", theirs.seconds)


def labels():
    rivals = [peers.fast_hdbscan, peers.fast_plscan]
    slow = [peers.hdbscan, peers.scikit_learn]
    for peer in rivals + slow:
        peer(shapes.blobs(2000, 2))  # some compile first
    sizes = [(20_000, 2), (300_000, 2), (20_000, 8), (50_000, 10), (20_000, 32)]
    inputs = [made("blobs", n, p) for n, p in sizes]
    rows = []
    for case, X in [*inputs, made("gaussian", 100_000, 5), made("filaments", 50_000, 3), *real()]:
        field = rivals + slow * (len(X) <= 25_000)
        if X.shape[1] > 30:
            field.remove(peers.fast_hdbscan)  # which turns to an approximate search
        jobs = default_labels(X), cluster(X, progress=False), *(partial(it, X) for it in field)
        ours, textbook, *theirs = race(*jobs)
        times = {it.__name__: run.seconds for it, run in zip(field, theirs, strict=True)}
        times["hdbscan_rs"] = peers.hdbscan_rs_seconds(X)
        name = min(times, key=times.get)
        rows.append((ours.seconds, textbook.seconds, times[name]))
        yield Row(case, ours.seconds, name, times[name])
    ours, textbook, theirs = map(geometric_mean, zip(*rows, strict=True))
    yield Row("geometric mean", ours, "the fastest on each", theirs)
    yield Row("the same with `min_cluster_size=25`", textbook, "the fastest on each", theirs)


def wide():
    DCTree(sentences.blended(6000)[0], progress=False)  # this path compiles once too
    for n in 50_000, 100_000:
        for name, (X, _) in sentences.kinds(n):
            build = partial(DCTree, X, metric="cosine", progress=False)
            ours, theirs = race(build, partial(peers.products, X))
            yield Row(f"{name} {n:,}", ours.seconds, "float32 `X @ X.T`", theirs.seconds)


def approximate():
    for job in default_labels(X := sentences.blended(6000)[0], exact=False), partial(peers.evoc, X):
        job()
    for name, (X, topics) in sentences.kinds(100_000):
        tree = partial(DCTree, X, metric="cosine", progress=False)
        ours, theirs = race(default_labels(X, metric="cosine", exact=False), partial(peers.evoc, X))
        exact = tree()
        same = (tree(exact=False).core_distances == exact.core_distances).mean()
        case = f"{name} 100,000: {same:.1%} of the core distances"
        if topics is not None:
            scores = (
                adjusted_rand_score(topics, it) for it in (ours.result, exact.hdbscan().labels)
            )
            case += ", ARI {:.3f} for {:.3f}".format(*scores)
        yield Row(case, ours.seconds, "EVoC", theirs.seconds)
    X = sentences.blended(MILLION)[0]
    ours, theirs = race(default_labels(X, metric="cosine", exact=False), partial(peers.evoc, X))
    yield Row("blended 1,000,000", ours.seconds, "EVoC", theirs.seconds)


def start():
    small = """
import pandas as pd, dctree, shapes, timing
from sklearn.cluster import HDBSCAN
frame = pd.DataFrame(shapes.blobs(500, {p}, 7))
dctree.DCTree(shapes.blobs({first}, 2))
runs = timing.race(frame.dc.cluster, lambda: HDBSCAN(copy=True).fit(frame), repeats=40)
print(*(run.seconds for run in runs))
"""
    for p, first in (2, 10), (8, 10), (2, 50_000):
        ours, theirs = python(small.format(p=p, first=first))
        state = "kernels loaded" if first > 10 else "no kernels"
        yield Row(f"500 x {p}, {state}", ours, "scikit-learn", theirs)
    imports = partial(python, "import pandas, scipy, numba")
    job = "import pandas, dctree, shapes; pandas.DataFrame(shapes.blobs({}, 2, 7)).dc.cluster()"
    with tempfile.TemporaryDirectory() as cache:
        for n, state, repeats in [
            (1000, "empty cache", 5),
            (100_000, "empty cache", 1),
            (100_000, "cached", 5),
        ]:
            (ours,) = race(partial(python, job.format(n), NUMBA_CACHE_DIR=cache), repeats=repeats)
            case, theirs = f"new process, {n:,} rows, {state}", race(imports)[0].seconds
            yield Row(case, ours.seconds, "the imports", theirs)


def queries():
    _, X = made("blobs", MILLION, 2)
    new = X + np.random.default_rng(SEED).normal(0, 0.01, X.shape)
    build = partial(DCTree, X, progress=False)
    built, tree = race(build)[0]
    eps = float(tree.core_distances.quantile(0.9))
    ours, theirs = race(lambda: tree.dbscan(eps).labels, partial(DBSCAN(eps, n_jobs=-1).fit, X))
    np.testing.assert_array_equal(ours.result < 0, theirs.result.labels_ < 0)
    yield Row("`dbscan(eps).labels`", ours.seconds, "scikit-learn's fit", theirs.seconds)
    calls = [
        "hdbscan(25).labels",
        "dbscan(n_clusters=20).labels",
        "k_median(20).labels",
        "k_means().labels",
        "get_k_center(20)",
        "level_set(mass=0.8).labels",
        "outlier_scores()",
        "spanning_tree()",
        "to_linkage()",
    ]
    for call in calls:  # each on a new tree, which has cached nothing
        runs = [race(partial(eval, f"it.{call}", {"it": build()}), repeats=1) for _ in range(3)]
        yield Row(f"`{call}`", min(run.seconds for (run,) in runs), "the build", built)
    names = {"it": tree.hdbscan(), "new": new}
    for call in (
        "predict(new)",
        "fill_noise()",
        "probabilities",
        "summary()",
        "explain(0)",
        "score()",
    ):
        (run,) = race(partial(eval, f"it.{call}", names))
        yield Row(f"`{call}`", run.seconds, "the build", built)
    (run,) = race(partial(DCTreeClustering().fit, X))
    yield Row("`DCTreeClustering().fit`", run.seconds, "the build", built)
    tree = DCTree(X[:10_000])
    ours, theirs = race(tree.dc_distances, partial(np.full, (10_000, 10_000), 1.0))
    yield Row("`dc_distances()`, 10,000 rows", ours.seconds, "`np.full`", theirs.seconds)


def results():
    def table(X):
        r = np.random.default_rng(SEED)
        texts = list(map(" ".join, r.choice([f"word{at}" for at in range(5000)], (10_000, 8))))
        return pd.DataFrame(X, columns=["x", "y"]).assign(
            spend=r.lognormal(size=len(X)),
            member=r.random(len(X)) < 0.2,
            kind=r.choice(list("abcdefgh"), len(X)),
            note=[f"{text} {row}" for row, text in enumerate(r.choice(texts, len(X)))],
        )

    _, X = made("blobs", MILLION, 2)
    frame, new = table(X), table(X + np.random.default_rng(SEED).normal(0, 0.01, X.shape))
    calls = {
        "euclidean": [
            'it.group({"both": [0, 1]})',
            "grouped.ungroup()",
            "it.drop(0)",
            "it.keep(0, 1)",
            "it.split(0)",
            'it.summary(["spend", "member", "kind", "note"])',
            "it.explain(0)",
            "it.examples(0)",
            "it.suggest_names()",
            "it.predict(new, details=True)",
            "it.membership()",
            "it.membership(new)",
            "later.align(it)",
            "later.compare(it)",
            "eval(it.to_code())",
        ],
        "haversine": ["it.summary()", "it.to_geojson()"],
    }
    for metric, some in calls.items():
        options = {"columns": ["x", "y"], "metric": metric, "progress": False}
        built, tree = race(partial(frame.dc.tree, **options))[0]
        it, later = (one.hdbscan(n_clusters=20) for one in (tree, new.dc.tree(**options)))
        names = {"tree": tree, "it": it, "new": new, "later": later, "grouped": it.group([0, 1])}
        for call in some:
            (run,) = race(partial(eval, call, names))
            yield Row(f"`{call}`", run.seconds, f"the {metric} build", built)


def default():
    sizes = [(10_000, 2), (100_000, 2), (MILLION, 2), (250_000, 5), (100_000, 10)]
    for case, X in [
        *(made("blobs", n, p) for n, p in sizes),
        made("embeddings", 10_000, 384),
        *real(),
    ]:
        DCTree(X, progress=False).hdbscan()  # each path compiles once
        (built,) = race(partial(DCTree, X, progress=False))
        runs = [race(DCTree(X, progress=False).hdbscan, repeats=1)[0] for _ in range(3)]
        yield Row(case, min(run.seconds for run in runs), "the build", built.seconds)


def scaling():
    job = """
import dctree, shapes, timing
X = shapes.{}
dctree.DCTree(X[:5000])
memory = timing.added_memory(lambda: dctree.DCTree(X))
print(memory, timing.race(lambda: dctree.DCTree(X))[0].seconds if X.shape[1] == 2 else 0)
"""
    (few, short), (many, long) = (python(job.format(f"blobs({n}, 2, 7)")) for n in (10**6, 10**7))
    yield Row("time, 10,000,000 x 2", long, "1,000,000 x 2", short)
    yield Row("memory, 10,000,000 x 2", many, "1,000,000 x 2", few, "B")
    yield Row("memory, 1,000,000 x 2", few, "the table", 8 * MILLION * 2, "B")
    memory, _ = python(job.format('embeddings(100_000, 384, 7).astype("f4")'))
    yield Row("memory, 100,000 x 384 in float32", memory, "the table", 4 * 100_000 * 384, "B")
    half, whole = race(*(partial(DCTree, made("ring", n, 2)[1]) for n in (200_000, 400_000)))
    yield Row("time, ring 400,000 x 2", whole.seconds, "200,000 x 2", half.seconds)
    for size in ("blobs", MILLION, 2), ("gaussian", 250_000, 5), ("embeddings", 20_000, 384):
        case, X = made(*size)
        DCTree(X[:6000], progress=False)  # which loads the kernels
        two, one = race(*(partial(DCTree, X, n_jobs=n, progress=False) for n in (2, 1)))
        yield Row(f"two threads, {case}", two.seconds, "one thread", one.seconds)


def processors():
    job = """
import speed
speed.warm_up()
row = speed.tree_row(*speed.made(*{}))
print(row.ours, row.theirs)
"""
    for name, cpu in ("AVX2", "x86-64-v3"), ("SSE4", "x86-64-v2"):
        for size in ("blobs", MILLION, 2), ("gaussian", 250_000, 5):
            ours, theirs = python(job.format(size), NUMBA_CPU_NAME=cpu, NUMBA_CPU_FEATURES="")
            yield Row(f"{name}, {made(*size)[0]}", ours, "quitefastmst", theirs)


SECTIONS = [
    tree,
    options,
    tables,
    labels,
    wide,
    approximate,
    start,
    default,
    queries,
    results,
    scaling,
    processors,
]

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    warm_up()
    sections = {section.__name__: section for section in SECTIONS}
    for name in sys.argv[1:] or sections:
        rows = []
        for row in sections[name]():
            print(row, flush=True)
            rows.append(row)
        report.write_table(name, rows)
        if name == "tree":
            report.write_chart(rows)
