"""``resolution``: the weighted tree of the occupied cells, from pandas or from Dask."""

import pickle
from decimal import Decimal
from itertools import pairwise

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import DBSCAN

import oracle
from dctree import DCTree, DCTreeWidget
from dctree._table import counters, summaries
from inputs import earthquakes, noisy_blobs

pytestmark = pytest.mark.filterwarnings("ignore:Left out")


def table(n=600):
    r = np.random.default_rng(0)
    frame = pd.DataFrame(noisy_blobs(n), np.arange(n)[::-1] * 2, ["x", "y"])
    frame = frame.assign(visits=r.integers(0, 4, n), share=r.random(n) * 3, note="text")
    frame["when"] = pd.Timestamp("2026-01-01", tz="UTC") + pd.to_timedelta(r.random(n), "D")
    frame.iloc[::37, 0], frame.iloc[5, 1] = np.nan, np.inf
    return frame


def partitioned(frame, cuts):
    """A Dask frame in the same order. A repeated cut leaves an empty partition."""
    bounds = [0, *sorted(cuts), len(frame)]
    return dd.from_map(
        frame.iloc.__getitem__, [slice(*it) for it in pairwise(bounds)], meta=frame[:0]
    )


XY = {"columns": ["x", "y"]}
OPTIONS = [
    XY,
    XY | {"weights": "visits", "metric": "manhattan"},
    XY | {"weights": "share", "scale": "standard"},
    XY | {"scale": {"x": "quantile", "y": ("asinh", 3)}},
    XY | {"scale": "robust"},
    {"columns": ["x", "when"], "scale": {"when": "1h"}},
    XY | {"metric": "haversine", "resolution": 90},
    {"columns": ["x", "y", "share"], "metric": "haversine", "scale": {"x": 100, "y": 100}},
]


def rows_of(tree):
    """The position, among the cells, of each row that has one."""
    cell = tree._inner.table.source.grid.rows.cell
    return cell[cell >= 0]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
def test_it_is_the_tree_of_the_snapped_rows(metric):
    X = noisy_blobs(400)
    tree, snapped = DCTree(X, resolution=0.5, metric=metric), np.rint(X / 0.5) * 0.5
    cell = rows_of(tree)
    apart = cell[:, None] != cell
    true = oracle.dc_distances(snapped, 5, metric)
    np.testing.assert_array_equal(tree.dc_distances(cell)[apart], true[apart])
    np.testing.assert_array_equal(tree.core_distances, oracle.core_distances(snapped, 5, metric))
    assert (tree.n, tree.cells["weight"].sum()) == (len(np.unique(snapped, axis=0)), 400)
    theirs = DBSCAN(1.1, min_samples=5, metric=metric).fit(snapped)
    ours, core = tree.dbscan(1.1).labels.to_numpy(int), theirs.core_sample_indices_
    assert oracle.same_partition(ours[core], theirs.labels_[core])
    np.testing.assert_array_equal(ours < 0, theirs.labels_ < 0)


@pytest.mark.parametrize(
    ("metric", "side", "most"),
    [
        ("euclidean", 2, 2**0.5),
        ("manhattan", 2, 2),
        ("chebyshev", 2, 1),
        ("haversine", 700, 2**0.5),
    ],
)
def test_no_distance_moves_by_more_than_the_diagonal_of_a_cell(metric, side, most):
    r = np.random.default_rng(0)
    X = np.c_[r.uniform(-90, 90, 400), r.uniform(-360, 360, 400)]
    X[:60, 0], X[60:90, 1] = np.r_[90, -90, r.uniform(84, 90, 58)], r.choice([-180, 180], 30)
    tree = DCTree(X, resolution=side, metric=metric)
    cell = rows_of(tree)
    moved = np.abs(tree.dc_distances(cell) - oracle.dc_distances(X, 5, metric))
    assert side / 2 < moved[cell[:, None] != cell].max() <= side * most


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_any_partitions_give_the_result_of_pandas(options):
    frame, options = table(), {"resolution": 0.25} | options
    whole = DCTree(frame, **options)
    found = whole.hdbscan()
    assert found.labels.index.equals(frame.index)
    pd.testing.assert_series_equal(found.predict(frame), found.labels)
    for cuts in [], [0, 1, 37, 38, 300, 300, 600]:
        tree = DCTree(lazy := partitioned(frame, cuts), **options)
        pd.testing.assert_frame_equal(tree.cells, whole.cells, check_exact=True)
        np.testing.assert_array_equal(tree.to_linkage(), whole.to_linkage())
        pd.testing.assert_series_equal(tree.hdbscan().labels.compute(), found.labels)
        pd.testing.assert_series_equal(tree.hdbscan().predict(lazy).compute(), found.labels)
    shuffled = DCTree(frame.sample(frac=1, random_state=0), **options)
    np.testing.assert_array_equal(shuffled.to_linkage(), whole.to_linkage())
    loaded = pickle.loads(pickle.dumps(found))
    pd.testing.assert_series_equal(loaded.labels, found.labels)
    pd.testing.assert_series_equal(loaded.predict(frame), found.labels)


@given(st.lists(st.integers(0, 300), max_size=5), st.integers(2, 400), st.floats(-1e9, 1e9))
def test_histograms_merge_to_that_of_the_whole(cuts, bins, offset):
    values = np.random.default_rng(0).lognormal(size=300).round(2) + offset
    values = np.abs(values) + 1  # of one sign, so that two bins can hold them
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(summaries, "BINS", bins)
        whole = summaries.Histogram.of(values, np.ones(300))
        merged, *rest = (
            summaries.Histogram.of(it, np.ones(len(it))) for it in np.split(values, sorted(cuts))
        )
        for part in rest:
            merged = merged.merged(part)
    np.testing.assert_equal(merged, whole)
    assert len(whole.keys) <= bins
    if bins >= 300:
        np.testing.assert_array_equal(whole.tally().values, np.unique(values))


def test_a_scale_is_fitted_to_the_rows_and_not_to_their_cells():
    X = np.random.default_rng(0).normal((1e6, -5), (3, 40), (200_000, 2))
    steps = DCTree(X, scale="standard", resolution=1)._inner.table.scaling.steps
    np.testing.assert_allclose([it.spread for it in steps], X.std(axis=0), 1e-4)
    np.testing.assert_allclose([it.center for it in steps], X.mean(axis=0), 0, 1e-3)


def test_every_series_is_by_row_and_lazy_for_dask():
    def results(data):
        tree = DCTree(data, resolution=0.5, **XY)
        found = tree.hdbscan()
        yield from (tree.core_distances, tree.outlier_scores(), tree.density())
        yield from (found.names, found.point_types, found.probabilities, found.membership())
        yield from (found.predict(data, details=True), found.membership(data))
        yield found.nodes[0].index.to_series()
        yield tree.rebuild(7, rows=found.names == "Cluster 0").hdbscan().labels
        yield tree.rebuild(rows=found.nodes[1]).hdbscan().labels

    frame = table()
    for ours, lazy in zip(results(frame), results(partitioned(frame, [99, 99])), strict=True):
        assert ours.index.isin(frame.index).all()
        assert ours.equals(lazy.compute())


def test_a_closer_look_keeps_the_rows_that_were_picked():
    tree = DCTree(frame := table(), resolution=0.5, **XY)
    picked = (tree.hdbscan().labels == 1).fillna(False).to_numpy(bool)
    closer = tree.rebuild(rows=picked).hdbscan().labels
    assert closer.dropna().index.equals(frame.index[picked])


@pytest.mark.parametrize("is_lazy", [False, True])
def test_the_widget_labels_the_rows(is_lazy):
    frame = earthquakes()
    data = partitioned(frame, [5000]) if is_lazy else frame
    tree = DCTree(data, 20, metric="haversine", resolution=50)
    widget, heard = DCTreeWidget(tree), []
    assert f"{tree.n:,} cells" in repr(tree)
    assert "resolution 50 km" in widget._about["facts"]
    widget.observe(heard.append, "labels")
    widget.clustering = tree.dbscan(300)
    labels = widget.labels.compute() if is_lazy else widget.labels
    pd.testing.assert_series_equal(labels, tree.dbscan(300).predict(frame))
    assert len(heard) == 1


def test_columns_are_chosen_by_name_and_type():
    frame = table().drop(columns=["visits", "share"]).assign(user_id=range(600), cluster=1)
    assert DCTree(frame, resolution=1).columns == ["x", "y"]
    assert frame.dc.cluster(resolution=1).equals(frame.dc.tree(resolution=1).hdbscan().labels)


def test_rows_that_are_left_out_are_reported_once():
    with pytest.warns(UserWarning, match="Left out 18 of 600 rows") as heard:
        DCTree(partitioned(table(), [100, 200]), resolution=1, **XY)
    assert len(heard) == 1


@pytest.mark.parametrize("metric", ["euclidean", "haversine"])
def test_too_many_cells_are_refused_early_with_a_side_that_works(monkeypatch, metric):
    monkeypatch.setattr(counters, "MOST_CELLS", 500)
    read = []

    def part(seed):
        read.append(seed)
        return pd.DataFrame(np.random.default_rng(seed).uniform(0, 50, (400, 2)))

    lazy = dd.from_map(part, range(64), meta=part(0)[:0])
    with pytest.raises(ValueError, match=r"At resolution=0.01 .* over 500 cells") as refusal:
        DCTree(lazy, resolution=0.01, metric=metric)
    assert len(read) < 32
    side = float(str(refusal.value).rpartition("=")[2].rstrip("."))
    assert 4 <= DCTree(lazy, resolution=side, metric=metric).n <= 500


@pytest.mark.parametrize("is_lazy", [False, True])
@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"resolution": 0}, "resolution must be positive"),
        ({}, {"resolution": np.nan}, "resolution must be a number"),
        ({}, {"resolution": 1e-320}, "too fine"),
        ({}, {"metric": "cosine"}, "resolution needs the metric"),
        ({}, {"columns": ["x", "note"]}, "numbers and times, and 'note'"),
        ({}, {"columns": ["x", "z"]}, "no column 'z'"),
        ({}, {"weights": "x"}, "must be finite and at least 0"),
        ({"x": np.nan}, {}, "No row has a weight and a finite value"),
        ({"x": np.nan}, {"scale": "standard"}, "No row has a weight and a finite value"),
        ({"x": 90.2}, {"metric": "haversine", "resolution": 500}, "past 90 degrees"),
    ],
)
def test_refusals(is_lazy, change, options, message):
    frame = table().assign(**change)
    with pytest.raises(ValueError, match=message):
        DCTree(partitioned(frame, [9]) if is_lazy else frame, **XY | {"resolution": 1} | options)


def test_what_counted_cells_cannot_do_is_said():
    lazy = partitioned(table(), [9])
    with pytest.raises(TypeError, match="give DCTree a resolution"):
        DCTree(lazy)
    with pytest.raises(TypeError, match="name of one of its columns"):
        DCTree(lazy, resolution=1, weights=np.ones(600), **XY)
    tree = DCTree(lazy, resolution=1, **XY)
    with pytest.raises(ValueError, match="cannot change scale"):
        tree.rebuild(scale="standard")
    with pytest.raises(ValueError, match=r"Label those with predict\(frame\)"):
        _ = pickle.loads(pickle.dumps(tree.hdbscan())).labels
    with pytest.raises(ValueError, match="lack columns"):
        tree.hdbscan().predict(lazy[["x"]])


@pytest.mark.parametrize("side", [0.1, 0.3, 1 / 7])
def test_steps_between_cells_are_all_equal(side):
    line = np.arange(-300, 5000) * side + 1e4 * side
    tree = DCTree(line, 2, resolution=side)
    assert tree.spanning_tree()["dist"].unique() == pytest.approx([side], rel=1e-9)
    assert tree.dbscan(side).labels.eq(0).all()


@pytest.mark.parametrize("rows", [1e5, 3e6, 2e8])
@pytest.mark.parametrize(("apart", "clusters"), [(0, 1), (4, 2)])
def test_the_default_does_not_change_as_cells_fill(rows, apart, clusters):
    x, y = np.mgrid[-7:11:0.25, -7:7:0.25].reshape(2, -1)
    density = np.exp(-(x**2 + y**2) / 2) + np.exp(-((x - apart) ** 2 + y**2) / 2)
    counts = np.random.default_rng(0).poisson(rows * density / density.sum())
    tree = DCTree(np.c_[x, y], weights=counts, resolution=0.25)
    assert tree.hdbscan().n_clusters == clusters


@pytest.mark.parametrize("is_lazy", [False, True])
def test_a_closer_look_takes_whole_cells(is_lazy):
    data = partitioned(table(), [99]) if is_lazy else table()
    tree = DCTree(data, resolution=1, **XY)
    node = tree.hdbscan().nodes[0]
    assert (
        tree.rebuild(rows=node.leaves).root.size == tree.rebuild(rows=node).root.size == node.size
    )
    with pytest.raises(ValueError, match=r"only a part of \d+ cells"):
        tree.rebuild(rows=data["visits"] > 1)
    if is_lazy:
        with pytest.raises(TypeError, match="series of booleans"):
            tree.rebuild(rows=tree.hdbscan().labels)


def test_parquet_with_its_own_types(tmp_path):
    frame = table().dropna().query("y < 1e9").reset_index(drop=True)
    frame["x"] = frame["x"].round(3).map(lambda it: Decimal(f"{it:.3f}"))
    frame["day"] = (frame.pop("when") + pd.to_timedelta(frame["visits"], "D")).dt.date
    for at, start in enumerate(range(0, len(frame), 150)):
        frame[start : start + 150].to_parquet(tmp_path / f"{at}.parquet", index=True)
    lazy = dd.read_parquet(tmp_path, dtype_backend="pyarrow")
    options = {"columns": ["x", "y", "day"], "scale": {"day": "7D"}, "resolution": 0.25}
    found, whole = (DCTree(it, **options).hdbscan() for it in (lazy, frame))
    assert found.labels.compute().tolist() == whole.labels.tolist()
    shares = lazy.groupby(found.predict(lazy))["share"].sum().compute().sort_index()
    np.testing.assert_allclose(shares, frame.groupby(whole.labels)["share"].sum())


def test_the_pickle_of_a_dask_tree_can_be_shown():
    tree = pickle.loads(pickle.dumps(DCTree(partitioned(table(), [9]), resolution=1, **XY)))
    tree.widget.clustering = tree.dbscan(2)
    assert tree.widget.labels is None
    assert "central_cell" in tree.widget.clustering.summary()
