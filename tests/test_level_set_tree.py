"""The grid tree against brute force, ``scipy.ndimage.label`` and denpro's figures."""

import itertools
import pickle
import pickletools

import numpy as np
import pandas as pd
import pytest
from scipy import ndimage, stats
from threadpoolctl import threadpool_limits

import oracle
from dctree import LevelSetTree
from dctree._density import components, estimate
from dctree._hierarchy.cuts import cut
from inputs import blobs, crater, gaussian, integer_grid, noisy_blobs

pytestmark = pytest.mark.filterwarnings("error")

GRIDS = [(60,), (14, 11), (7, 5, 6), (4, 5, 3, 4)]


def bumpy(grid, kernel="gaussian"):
    """Return rows and a tree with many modes: the kernel is about as wide as a cell."""
    X = np.random.default_rng(len(grid)).random((40 * len(grid), len(grid)))
    width = 0.35 if kernel == "gaussian" else 0.6
    return X, LevelSetTree(X, width / np.array(grid), grid, kernel=kernel)


def centers(X, grid):
    edges = [np.linspace(x.min(), x.max(), cells + 1) for x, cells in zip(X.T, grid, strict=True)]
    return np.array(list(itertools.product(*[(e[1:] + e[:-1]) / 2 for e in edges])))


def cells_of(X, grid):
    return oracle.distances(X / np.ptp(X, 0) * grid, centers(X, grid) / np.ptp(X, 0) * grid).argmin(
        1
    )


def regions(mask):
    return ndimage.label(mask, np.ones((3,) * mask.ndim))[0].ravel() - 1


def local_maxima(values):
    return np.flatnonzero(values == ndimage.maximum_filter(values, 3, mode="nearest"))


@pytest.fixture(scope="module")
def tree():
    return crater().dc.level_set_tree(0.5, 32)


def test_denpro_figures(tree):
    root = tree.branches().loc[tree.root.id]
    assert len(tree.modes) == 15
    assert root["volume"] == pytest.approx(164.361795, abs=5e-7)
    assert root["mass"] == pytest.approx(0.983484, abs=5e-7)
    assert root["level"] == tree.grid_values.min() == pytest.approx(3.246999e-09, abs=5e-16)
    assert tree.branch_labels().nunique() == 28


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov"])
@pytest.mark.parametrize("grid", GRIDS)
def test_estimate_equals_brute_force(monkeypatch, grid, kernel):
    monkeypatch.setattr(estimate, "_BLOCK", 500)  # several blocks of rows
    X, tree = bumpy(grid, kernel)
    u = (centers(X, grid)[:, None] - X) / tree.bandwidth
    form = stats.norm() if kernel == "gaussian" else stats.beta(2, 2, loc=-1, scale=2)
    expected = (form.pdf(u) / tree.bandwidth).prod(axis=2).mean(axis=1)
    np.testing.assert_allclose(tree.grid_values, expected.reshape(grid), rtol=1e-9)
    np.testing.assert_allclose(list(itertools.product(*tree.grid_centers)), centers(X, grid))


def test_scotts_bandwidth_gives_scipys_estimate():
    X = gaussian(300, 2)
    X = np.linalg.qr(X - X.mean(axis=0))[0] * [1, 50]  # uncorrelated, so SciPy's kernel is ours
    theirs, tree = stats.gaussian_kde(X.T), LevelSetTree(X, X.std(axis=0, ddof=1) * 300 ** (-1 / 6))
    np.testing.assert_allclose(tree.grid_values.ravel(), theirs(centers(X, (32, 32)).T))


def test_both_kernels_have_the_same_default_deviation():
    X = gaussian(300, 2)
    tree, reach = LevelSetTree(X), LevelSetTree(X, kernel="epanechnikov").bandwidth
    np.testing.assert_allclose(stats.beta(2, 2, scale=2 * reach).std(), tree.bandwidth)


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov"])
@pytest.mark.parametrize("grid", GRIDS)
def test_every_level_equals_ndimage(grid, kernel):
    X, tree = bumpy(grid, kernel)
    values, points, cells = tree.grid_values, centers(X, grid), cells_of(X, grid)
    counts = set()
    for level in np.unique(values):
        found, expected = tree.level_set(level), regions(values >= level)
        assert oracle.same_partition(found.predict(points), expected)
        assert oracle.same_partition(found.labels, expected[cells])
        counts.add(found.n_clusters)
    assert max(counts) >= 4


@pytest.mark.parametrize("shape", [(1,), (9, 1, 8), (2,) * 7, (3,) * 5, (150, 150), (12,) * 4])
def test_plateaus_and_thin_or_large_grids(shape):
    heights = np.floor(np.random.default_rng(0).random(shape) ** 0.3 * 40)
    hierarchy, cells = components.grid_hierarchy(heights, np.arange(heights.size) % 3)
    for level in np.unique(heights):
        labels = np.full(heights.size, -1)
        for node in cut(hierarchy, level, 0):
            labels[cells[hierarchy.start[node] :][: hierarchy.span[node]]] = node
        assert oracle.same_partition(labels, regions(heights <= level))


@pytest.mark.parametrize("grid", GRIDS)
def test_branches_modes_and_branch_labels(grid):
    X, tree = bumpy(grid)
    values, points, cells = tree.grid_values.ravel(), centers(X, grid), cells_of(X, grid)
    cell_volume, branches = np.ptp(X, axis=0).prod() / values.size, tree.branches()
    holder = np.full(values.size, -1)
    for node, branch in branches.iterrows():
        inside = (tree.select([node]).predict(points) == 0).to_numpy(bool)
        around = regions(tree.grid_values >= branch["level"])
        np.testing.assert_array_equal(inside, around == around[inside][0])
        assert branch["level"] == values[inside].min() == tree[node].dist
        assert branch["size"] == inside[cells].sum()
        assert branch["volume"] == pytest.approx(inside.sum() * cell_volume)
        assert branch["mass"] == pytest.approx(values[inside].sum() * cell_volume)
        assert branch.filter(like="barycenter").tolist() == pytest.approx(points[inside].mean(0))
        assert set(holder[inside]) == {-1 if pd.isna(branch["parent"]) else branch["parent"]}
        parts = regions((inside & (values > branch["end_level"])).reshape(grid)).max() + 1
        assert parts == (branches["parent"] == node).sum() != 1
        holder[inside] = node
    assert tree.branch_labels().tolist() == holder[cells].tolist()

    peaks = local_maxima(tree.grid_values)
    peaks = peaks[np.argsort(-values[peaks])]
    assert tree.modes.index.tolist() == holder[peaks].tolist()
    np.testing.assert_array_equal(tree.modes["density"], values[peaks])
    np.testing.assert_allclose(tree.modes.iloc[:, 2:], points[peaks])


@pytest.mark.parametrize("size", [1, 3, 10])
@pytest.mark.parametrize("grid", GRIDS)
def test_a_minimum_size_counts_rows(grid, size):
    _, tree = bumpy(grid)
    kept = tree.branches(size)
    for level in np.unique(tree.grid_values)[::5]:
        sizes = tree.level_set(level).labels.value_counts().drop(-1, errors="ignore")
        born = kept["parent"].map(kept["end_level"]).fillna(-1)
        alive = (born < level) & (level <= kept["end_level"])
        assert alive.sum() == (sizes >= size).sum()
        assert alive.sum() == tree.level_set(level, min_cluster_size=size).n_clusters


@pytest.mark.parametrize("n_levels", [1, 7, 60])
def test_pruning_keeps_just_the_components_at_its_levels(tree, n_levels):
    pruned, values = tree.prune(n_levels), tree.grid_values
    points = centers(crater().to_numpy(), values.shape)
    levels = np.arange(n_levels + 1) * values.max() / (n_levels + 1)
    peaks = []
    for level, above in itertools.pairwise([*levels, np.inf]):
        expected = regions(values >= level)
        assert oracle.same_partition(pruned.level_set(level).predict(points), expected)
        tops = ndimage.maximum(values.ravel(), expected + 1, np.arange(expected.max() + 1) + 1)
        peaks += [top for top in tops if top < above]
    assert set(pruned.branches()["level"]) <= set(levels)
    assert pruned.modes["density"].tolist() == sorted(peaks, reverse=True)
    assert pruned.branches()["mass"].iloc[0] == pytest.approx(tree.branches()["mass"].iloc[0])
    assert len(tree.modes) == 15

    found = tree.select_modes(n_levels, min_cluster_size=0)
    places = pruned.modes[["x", "y"]]
    assert sorted(found.predict(places)) == list(range(len(peaks)))
    for node in found.nodes:  # no larger component holds one mode alone
        assert node.parent is None or (tree.select([node.parent]).predict(places) == 0).sum() > 1


def test_level_set_by_mass(tree):
    of_rows = tree.grid_values.ravel()[cells_of(crater().to_numpy(), (32, 32))]
    for mass in (0.01, 0.5, 0.9, 1):
        level = np.sort(of_rows)[-round(mass * 1500)]
        np.testing.assert_array_equal(tree.level_set(mass=mass).labels >= 0, of_rows >= level)


@pytest.mark.parametrize("shape", [noisy_blobs, integer_grid])
def test_row_order_and_threads_change_nothing(shape):
    frame = pd.DataFrame(shape(2000, 3))
    with threadpool_limits(1):
        first = LevelSetTree(frame, grid=20, scale="standard")
    second = LevelSetTree(frame.sample(frac=1, random_state=0), grid=20, scale="standard")
    np.testing.assert_array_equal(first.grid_values, second.grid_values)
    assert first.branches().equals(second.branches())
    filled = [it.select_modes().fill_noise().labels.sort_index() for it in (first, second)]
    assert filled[0].equals(filled[1])


@pytest.mark.parametrize("power", [-600, -100, 530])
def test_extreme_scale(tree, power):
    scaled = LevelSetTree(crater() * 2.0**power, 0.5 * 2.0**power)
    assert scaled.branch_labels().equals(tree.branch_labels())
    assert scaled.select_modes().labels.equals(tree.select_modes().labels)
    assert scaled.level_set(mass=0.8).labels.equals(tree.level_set(mass=0.8).labels)
    np.testing.assert_array_equal(scaled.modes["x"], tree.modes["x"] * 2.0**power)


def test_densities_at_an_extreme_scale_that_a_float_holds():
    x = crater()["x"]
    plain, scaled = LevelSetTree(x), LevelSetTree(x * 2.0**530)
    np.testing.assert_array_equal(scaled.grid_values, plain.grid_values * 2.0**-530)
    assert scaled.level_set(0.1 * 2.0**-530).labels.equals(plain.level_set(0.1).labels)


def test_scaled_densities_and_original_places():
    frame = crater() * [1, 1000] + 7
    by_hand = LevelSetTree((frame - frame.mean()) / frame.std(ddof=0), 0.2)
    tree = LevelSetTree(frame, 0.2, scale="standard")
    np.testing.assert_allclose(tree.grid_values, by_hand.grid_values)
    expected = by_hand.modes[["x", "y"]] * frame.std(ddof=0) + frame.mean()
    np.testing.assert_allclose(tree.modes[["x", "y"]], expected)


@pytest.mark.parametrize(
    "index", [range(1500, 0, -1), ["a"] * 1500, pd.MultiIndex.from_product([range(750), [0, 1]])]
)
@pytest.mark.parametrize("names", [["v", "v"], [3, ("a", 1)], ["density", "mass"]])
def test_frames(tree, index, names):
    frame = crater().set_axis(index).set_axis(names, axis=1).astype("Float64")
    other = frame.dc.level_set_tree(0.5)
    assert other.branch_labels().equals(tree.branch_labels().set_axis(frame.index))
    assert other.modes["density"].equals(tree.modes["density"])
    assert other.branches()["mass"].equals(tree.branches()["mass"])


def test_missing_rows_are_left_out(tree):
    frame = pd.concat([pd.DataFrame({"x": [np.nan, 99], "y": [99, np.inf]}), crater()])
    with pytest.warns(UserWarning, match="Left out 2 of 1,502"):
        other = frame.dc.level_set_tree(0.5)
    assert other.branch_labels().tolist() == [pd.NA] * 2 + tree.branch_labels().tolist()
    assert other.select_modes().labels.tolist() == [pd.NA] * 2 + tree.select_modes().labels.tolist()


def test_clusterings_edit_replay_and_fill(tree):
    X, found = crater().to_numpy(), tree.select_modes()
    edited = found.split(0, min_cluster_size=1).rename({2: "$ring"})
    assert edited.n_clusters == found.n_clusters + 1
    for clustering in (found, edited, found.merge(1, 2), tree.level_set(0.006).fill_noise()):
        assert eval(clustering.to_code(), {"tree": tree}).names.equals(clustering.names)
        assert clustering.predict(X).equals(clustering.labels)
        assert clustering.eps is None
    labels, filled = found.labels.to_numpy(int), found.fill_noise()
    nearest = oracle.distances(X, X[labels >= 0]).argmin(axis=1)
    assert oracle.same_partition(filled.labels, labels[labels >= 0][nearest])
    assert found.predict([[50, 0]]).tolist() == [-1]
    assert filled.predict([[50, 0]])[0] == filled.labels[np.where(labels >= 0, X[:, 0], 0).argmax()]


@pytest.mark.parametrize("n_levels", [None, 4])
def test_code_tells_apart_nested_nodes_with_the_same_rows(n_levels):
    X = blobs([(0, 0), (4, 0)], 8)
    tree, other = (LevelSetTree(rows, 0.5, (12, 5)) for rows in (X, X[::-1]))
    if n_levels:
        tree, other = tree.prune(n_levels), other.prune(n_levels)
    nodes = [tree.root]
    for node in nodes:
        nodes += [child for child in node.children if child.size]
    assert any(node.size == node.parent.size for node in nodes[1:])
    for node in nodes:
        replayed = eval(tree.select([node]).to_code(), {"tree": other})
        assert [it.id for it in replayed.nodes] == [node.id]
    with pytest.raises(ValueError, match="cells must be a whole number"):
        tree.node(X[0], 8, cells=0)


def test_a_component_with_no_rows():
    tree = LevelSetTree([0, 0, 0, 0, 0, 3.9, 6.1, 10], 1.3, grid=5)
    found = tree.level_set(tree.grid_values[2])
    assert found.summary()["size"].tolist() == [5, 0]
    by_hand = tree.select(found.nodes)
    assert eval(by_hand.to_code(), {"tree": tree}).labels.equals(found.labels)
    assert tree.select_modes().n_clusters == 1


def test_what_needs_the_dc_distance_says_so(tree):
    found = tree.select_modes()
    for call in (found.score, lambda: found.probabilities, lambda: tree.select([0], eps=1)):
        with pytest.raises(ValueError, match=r"df\.dc\.tree"):
            call()


@pytest.mark.parametrize("n_levels", [None, 20])
def test_pickles_as_plain_arrays(n_levels):
    tree = crater().assign(note="private").dc.level_set_tree(0.3, (20, 30), scale="minmax")
    tree = tree if n_levels is None else tree.prune(n_levels)
    saved = pickle.dumps(clustering := tree.level_set(mass=0.6).rename({0: "core"}))
    words = [word for _, word, _ in pickletools.genops(saved) if isinstance(word, str)]
    assert not [word for word in words if word.startswith("dctree._") or word == "private"]
    loaded = pickle.loads(saved)
    assert loaded.names.equals(clustering.names)
    assert loaded.tree.branches().equals(tree.branches())
    assert repr(loaded.tree) == repr(tree)
    with pytest.raises(ValueError, match="format 99"):
        object.__new__(LevelSetTree).__setstate__(tree.__getstate__() | {"format": 99})


def test_a_grid_too_large_is_refused():
    with pytest.raises(MemoryError, match=r"1,099,511,627,776 cells.*df\.dc\.tree"):
        LevelSetTree(gaussian(50, 8))
    with pytest.raises(MemoryError, match=r"384 columns has over 10\^577 cells"):
        LevelSetTree(gaussian(50, 384))


def test_a_kernel_too_narrow_for_the_grid():
    X = blobs([(0, 0), (50, 50)])
    with pytest.warns(UserWarning, match="much wider than the kernel along 1"):
        LevelSetTree(X, [2, 0.2])
    with pytest.raises(ValueError, match="catches none"):
        LevelSetTree(X, 1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bandwidth": 0}, "above 0"),
        ({"bandwidth": np.inf}, "finite"),
        ({"bandwidth": "scott"}, "bandwidth must be a number"),
        ({"bandwidth": [1, 2, 3]}, "list of 2"),
        ({"bandwidth": {"x": 1, "y": 2}}, "list of 2"),
        ({"grid": 1}, "grid must be a whole number"),
        ({"grid": 2.5}, "grid must be a whole number"),
        ({"kernel": "box"}, "'gaussian', 'epanechnikov'"),
        ({"columns": ["x", "flat"]}, "no density along 'flat'"),
        ({"columns": ["x", "flat"], "scale": "standard"}, "no density along 'flat'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        crater().assign(flat=1).dc.level_set_tree(**{"columns": ["x", "y"]} | options)


@pytest.mark.parametrize("n_levels", [0, 2.5, 10**12])
def test_bad_level_counts(tree, n_levels):
    with pytest.raises(ValueError, match="n_levels"):
        tree.prune(n_levels)
