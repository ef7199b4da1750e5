"""What the plots draw, read back from the figures."""

import io
import itertools
import pickle
import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PathCollection
from matplotlib.colors import to_hex

import oracle
from dctree import DCTree, LevelSetTree
from dctree._view import sample
from dctree._view.palette import PALETTE, TRUNK
from inputs import blobs, col, crater, gaussian, noisy_blobs, repeated_rows

pytestmark = pytest.mark.filterwarnings("error")

KINDS = ["tree", "volume", "barycenter"]


@pytest.fixture(autouse=True)
def _figures():
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def frame():
    X = np.vstack([blobs([(0, 0)], 90), blobs([(5, 1)], 60), blobs([(2, 9)], 30), [[20, 20]]])
    return pd.DataFrame(X, columns=["a", "b"])


def solids(ax):
    """Return the colour and the outline of each solid shape."""
    shapes = ax.collections[0]
    return list(zip(map(to_hex, shapes.get_facecolor()), shapes.get_paths(), strict=True))


def spans(ax, y):
    """Return the left, right and colour of each shape that the level ``y`` crosses."""
    found = []
    for colour, path in solids(ax):
        start, end = path.vertices[:-1], path.vertices[1:]
        xs = start[(start[:, 1] < y) != (end[:, 1] < y), 0]
        found += [(xs.min(), xs.max(), colour)] if len(xs) else []
    return sorted(found)


def dots(ax):
    """Return the points of a scatter by their face colour, or by their edge and kind."""
    found = {}
    for group in ax.collections:
        face, edge = group.get_facecolor(), group.get_edgecolor()
        key = to_hex(face[0]) if len(face) else ("ring", to_hex(edge[0]))
        found[key] = np.asarray(group.get_offsets())
    return found


def note(ax):
    return "".join(text.get_text() for text in ax.texts if text.get_gid() == "note")


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_importing_loads_nothing_heavy():
    code = "import dctree, sys; print(*{'matplotlib', 'numba', 'anywidget'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_without_matplotlib_the_error_names_the_extra():
    code = "import sys, dctree; sys.modules['matplotlib'] = None; dctree.DCTree([1, 2], 2).plot()"
    failed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install 'dctree[plot]'" in failed.stderr


def test_tree_has_a_branch_for_each_component(frame):
    tree = frame.dc.tree()
    clustering = tree.dbscan(1, min_cluster_size=25)
    ax = tree.plot(clustering=clustering)
    assert (ax.get_yscale(), ax.get_ylabel()) == ("log", "eps")
    assert [colour for *_, colour in spans(ax, 0.9)] == list(PALETTE[:3])
    assert [colour for *_, colour in spans(ax, 1.1)] == [TRUNK] * 3
    assert [len(spans(ax, eps)) for eps in (5, 10)] == [2, 1]
    widths = np.array([right - left for left, right, _ in spans(ax, 0.9)])
    np.testing.assert_allclose(widths / widths[0], np.sqrt([1, 60 / 90, 30 / 90]))
    assert [line.get_ydata()[0] for line in ax.lines] == [1]
    assert [text.get_text() for text in ax.texts] == ["90", "60", "30"]


@pytest.mark.parametrize("axis", ["eps", "density", "mass"])
def test_axes_read_the_same_cut(frame, axis):
    tree = frame.dc.tree()
    clustering = tree.level_set(mass=100 / 181)
    core = oracle.core_distances(frame, 5)
    eps = np.sort(core)[99]
    expected = {"eps": eps, "density": 5 / (181 * np.pi * eps**2), "mass": np.mean(core <= eps)}[
        axis
    ]
    for kind in [*KINDS, "core_distances"]:
        ax = tree.plot(kind, clustering=clustering, axis=axis)
        assert ax.lines[-1].get_ydata()[0] == pytest.approx(expected)


def test_volume_bars_are_the_level_sets_nested():
    tree = crater().dc.level_set_tree(0.5)
    values, ax = tree.grid_values, tree.plot("volume")
    cell = np.ptp(crater().to_numpy(), axis=0).prod() / values.size
    below = [(-np.inf, np.inf, None)]
    for level in (0.001, 0.0045, 0.0052, 0.006, 0.0075, 0.02, 0.05):
        bars = spans(ax, level)
        assert len(bars) == tree.level_set(level, min_cluster_size=1).n_clusters
        # Within one step of the drawing, a few cells may come or go.
        least, most = ((values >= level + step).sum() * cell for step in (4e-5, -4e-5))
        assert least - 1e-9 <= sum(right - left for left, right, _ in bars) <= most + 1e-9
        assert all(one[1] <= other[0] for one, other in itertools.pairwise(bars))
        assert all(any(a <= left and right <= b for a, b, _ in below) for left, right, _ in bars)
        below = bars


def test_volume_of_rows_is_the_sum_of_their_shares(frame):
    shares = np.pi * oracle.core_distances(frame, 5) ** 2 / 5
    widths = [right - left for left, right, _ in spans(frame.dc.tree().plot("volume"), 1)]
    assert widths == pytest.approx([shares[:90].sum(), shares[90:150].sum(), shares[150:180].sum()])


def test_barycenters_are_means_in_the_original_units(frame):
    tree = (frame * 100).dc.tree(scale="standard")
    ax = tree.plot("barycenter", column="b", clustering=tree.hdbscan(25))
    assert ax.get_xlabel() == "barycenter of b"
    lines = ax.collections[0]
    starts = {
        to_hex(colour): line[0, 0]
        for colour, line in zip(lines.get_color(), lines.get_segments(), strict=True)
    }
    means = [100 * frame["b"][rows].mean() for rows in np.s_[:90, 90:150, 150:180]]
    assert [starts[colour] for colour in PALETTE[:3]] == pytest.approx(means)


@pytest.mark.parametrize("shape", [noisy_blobs, repeated_rows])
def test_core_distances_are_sorted(shape):
    X = shape()
    expected, ax = np.sort(oracle.core_distances(X, 5)), DCTree(X).plot("core_distances")
    rows, distances = ax.lines[0].get_data()
    np.testing.assert_allclose(distances, expected[rows.astype(int) - 1])
    zeros = (expected == 0).sum()
    assert (rows[0], rows[-1]) == (zeros + 1, 400)
    assert note(ax) == (f"{zeros} with core distance 0" if zeros else "")


def test_scatter_marks_core_border_and_noise():
    ax = DCTree(col(0, 1, 2, 3, 4, 10, 11, 12, 30), 3).dbscan(1).plot(0)
    assert legend(ax) == ["Cluster 0 (5)", "Cluster 1 (3)", "Border (4)", "Noise (1)"]
    found = {key: np.sort(points[:, 0]).round(9).tolist() for key, points in dots(ax).items()}
    assert found.pop(PALETTE[0]) == [1, 2, 3]
    assert found.pop(("ring", PALETTE[0])) == [0, 4]
    assert found.pop(PALETTE[1]) == [11]
    assert found.pop(("ring", PALETTE[1])) == [10, 12]
    assert list(found.values()) == [[30]]


def test_scatter_takes_any_numeric_column(frame):
    clustering = frame.assign(c=np.arange(181.0)).dc.tree(columns=["a", "b"]).dbscan(1)
    ax = clustering.plot("c", "a")
    points = dots(ax)[PALETTE[1]]
    expected = np.c_[np.arange(90, 150), frame["a"][90:150]]
    np.testing.assert_allclose(points[points[:, 0].argsort()], expected)
    for given, titles in [({"x": "b"}, "ba"), ({"y": "a"}, "ba"), ({"y": "c"}, "ac")]:
        ax = clustering.plot(**given)
        assert ax.get_xlabel() + ax.get_ylabel() == titles


def test_a_large_scatter_is_a_sample_and_says_so(monkeypatch):
    monkeypatch.setattr(sample, "MAX_POINTS", 6000)
    ax = DCTree(noisy_blobs(9000)).level_set(mass=0.85).plot()
    assert sum(len(group.get_offsets()) for group in ax.collections) == 6000
    assert note(ax) == "6,000 of 9,000 rows drawn"
    assert all(group.get_rasterized() for group in ax.collections)


def test_colours_follow_the_widget(frame):
    tree = frame.dc.tree()
    tree.widget.clustering = tree.dbscan(1)
    tree.widget.selected = tree.widget.selected[1:]
    assert {*PALETTE} & {*dots(tree.widget.clustering.plot())} == {*PALETTE[1:3]}
    assert {*PALETTE} & {*dots(tree.select(tree.widget.selected).plot())} == {*PALETTE[:2]}


def test_a_widget_does_not_recolour_a_clustering_that_it_is_given(frame):
    tree = frame.dc.tree()
    tree.widget.clustering = whole = tree.dbscan(1)
    part = tree.select(whole.nodes[1:])
    before = {*dots(part.plot())}
    tree.widget.clustering = part
    assert {*dots(part.plot())} == before


def test_colours_survive_an_edit_and_a_pickle(frame):
    tree = frame.dc.tree()
    tree.widget.clustering = tree.dbscan(1)
    tree.widget.selected = tree.widget.selected[1:]
    loaded = pickle.loads(pickle.dumps(tree.widget.clustering.rename({0: "a"}).fill_noise()))
    assert {*PALETTE} & {*dots(loaded.plot())} == {*PALETTE[1:3]}


def test_plotting_loads_no_widget():
    script = (
        "import sys, dctree, matplotlib; matplotlib.use('agg')\n"
        "tree = dctree.DCTree([0, 1, 2, 10, 11, 12], 2)\n"
        "tree.plot(), tree.hdbscan().plot()\n"
        "sys.exit('anywidget' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_few_clusters_never_share_a_colour():
    tree = DCTree(blobs([(9 * i, 0) for i in range(18)]))
    tree.widget.clustering = tree.dbscan(2)
    tree.widget.selected = tree.widget.selected[:: len(PALETTE)]
    assert len({*PALETTE} & {*dots(tree.widget.clustering.plot())}) == 2


@pytest.mark.parametrize("kind", [*KINDS, "rows"])
def test_names_stay_text(frame, kind):
    tree = frame.set_axis([r"$\nope$ or $", "_b"], axis=1).dc.tree()
    clustering = tree.dbscan(1).rename({0: "_low", 1: r"$5 to \x{ $9"})
    ax = clustering.plot() if kind == "rows" else tree.plot(kind, clustering=clustering)
    with plt.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg := io.StringIO(), format="svg")
    expected = ["_low (90)", r"$5 to \x{ $9 (60)"]
    expected += [r"$\nope$ or $"] * (kind in ("rows", "barycenter"))
    assert all(f"{words}</text>" in svg.getvalue() for words in expected)


def test_draws_only_into_the_given_axes(frame):
    tree, settings = frame.dc.tree(), dict(plt.rcParams)
    figure, axes = plt.subplots(1, 5)
    for kind, ax in zip([*KINDS, "core_distances"], axes, strict=False):
        assert tree.plot(kind, ax=ax, legend=False) is ax
    assert tree.hdbscan().plot(ax=axes[4], legend=False) is axes[4]
    assert all(ax.has_data() and ax.get_legend() is None for ax in axes)
    assert plt.get_fignums() == [figure.number]
    assert dict(plt.rcParams) == settings


def test_many_clusters():
    def plot(side):
        tree = DCTree(blobs([(5 * i, 5 * j) for i in range(side) for j in range(side)]))
        return tree.plot(clustering=tree.dbscan(1.5, min_cluster_size=15))

    ax = plot(10)
    assert len(spans(ax, 1.4)) == 100
    assert legend(ax)[-1] == "and 90 more"
    assert not ax.texts  # their labels would overlap
    assert not note(ax)
    ax = plot(12)
    drawn = sum(colour != TRUNK for *_, colour in spans(ax, 1.4))
    assert 100 < drawn < 144
    assert note(ax) == f"{drawn} of 144 clusters drawn"


HARD = {
    "deep": lambda: DCTree(np.arange(100_000.0) ** 2),
    "all alike": lambda: DCTree(np.ones((12, 2))),
    "one row": lambda: DCTree([[1, 2]], 1),
    "tiny": lambda: DCTree(noisy_blobs() * 2.0**-600),
    "huge": lambda: DCTree(noisy_blobs() * 2.0**530),
    "wide": lambda: DCTree(1000 * gaussian(100, 384)),
    "sphere": lambda: DCTree(noisy_blobs(), metric="haversine"),
    "four cells": lambda: LevelSetTree(gaussian(), 9, grid=2),
    "huge grid": lambda: LevelSetTree(crater() * 2.0**530),
    "pruned": lambda: LevelSetTree(noisy_blobs(), 3, kernel="epanechnikov").prune(5),
}


@pytest.mark.parametrize("name", HARD)
def test_hard_trees_give_small_finite_figures(name):
    tree = HARD[name]()
    plots = list(zip(KINDS, [None, "density", "mass"], strict=True))
    plots += [("core_distances", None)] * isinstance(tree, DCTree)
    figure, axes = plt.subplots(1, 5, figsize=(12, 3), dpi=40)
    for (kind, axis), ax in zip(plots, axes, strict=False):
        tree.plot(kind, axis=axis, ax=ax)
    tree.level_set(mass=0).plot(ax=axes[4])
    figure.canvas.draw()
    for ax in axes[:3]:
        shapes = [group for group in ax.collections if not isinstance(group, PathCollection)]
        ys = np.concatenate([path.vertices[:, 1] for group in shapes for path in group.get_paths()])
        low, high = ax.get_ylim()
        assert low <= ys.min() <= ys.max() <= high < np.inf
        assert len(ys) < 20_000


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tree: tree.plot("pie"), "kind must be one of"),
        (lambda tree: tree.plot(axis="lambda"), "axis must be one of"),
        (lambda tree: tree.plot(clustering=DCTree([1, 2], 2).dbscan(1)), "of this tree"),
        (lambda tree: tree.plot(clustering=tree.hdbscan().labels), "must be a Clustering"),
        (lambda tree: tree.plot("barycenter", column="c"), "no column 'c'"),
        (lambda tree: tree.plot(column="a"), "barycenter"),
        (lambda tree: tree.hdbscan().plot("c"), "no numeric column 'c'"),
        (lambda _: LevelSetTree(crater()).plot("core_distances"), r"df\.dc\.tree"),
        (lambda _: LevelSetTree(crater()).plot(axis="eps"), "'density', 'mass'"),
        (lambda _: DCTree(gaussian(30), metric="canberra").plot("volume"), "volume of a ball"),
        (lambda _: DCTree(1 - np.eye(5), metric="precomputed").plot("barycenter"), "coordinates"),
    ],
)
def test_bad_arguments_leave_no_figure(frame, call, message):
    with pytest.raises(ValueError, match=message):
        call(frame.dc.tree())
    assert not plt.get_fignums()
