"""Tables as people bring them: the same labels as from clean data, or an error with the cause."""

import copy
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import oracle
from dctree import DCTree, LevelSetTree, reachability_distances
from inputs import INDEXES, blobs, col

pytestmark = pytest.mark.filterwarnings("error")

X = (blobs([(0, 0), (9, 0)], 20) * 16).round()
PLAIN = pd.DataFrame(X, columns=["x", "y"])
LABELS = [0] * 20 + [1] * 20
ROWS = np.arange(40)


def assert_as_plain(data, **options):
    tree = DCTree(data, **options)
    np.testing.assert_array_equal(tree.dc_distances(), oracle.dc_distances(X, 5))
    found = tree.dbscan(40)
    assert found.labels.tolist() == found.predict(data).tolist() == LABELS
    assert found.summary().iloc[:, -2:].to_numpy().tolist() == [
        np.median(half, axis=0).tolist() for half in (X[:20], X[20:])
    ]
    assert found.explain(0)["score"].max() == 1
    assert eval(tree.select(found.nodes).to_code(), {"tree": tree}).labels.equals(found.labels)
    return found


@pytest.mark.parametrize("name", INDEXES)
def test_results_are_on_the_frames_index(name):
    frame = PLAIN.set_axis(INDEXES[name])
    found = assert_as_plain(frame)
    tree = found.tree
    results = [found.labels, found.names, found.probabilities, found.point_types]
    results += [found.predict(frame), tree.core_distances, tree.outlier_scores(), tree.density()]
    for result in results:
        pd.testing.assert_index_equal(result.index, frame.index)
    assert frame.assign(cluster=frame.dc.cluster())["cluster"].tolist() == LABELS


@pytest.mark.parametrize(
    "names",
    [["a", "a"], [1, 0], [np.nan, 1.5], ["size", "name"], pd.MultiIndex.from_tuples(["ab", "ac"])],
)
def test_any_column_names(names):
    summary = assert_as_plain(PLAIN.set_axis(names, axis=1)).summary()
    assert summary["size"].tolist() == [20, 20]


@pytest.mark.parametrize(
    "data",
    [
        *(PLAIN.astype(kind) for kind in ["float32", "float16", "int16", "Int64", "Float32"]),
        *(PLAIN.astype(kind) for kind in [object, "double[pyarrow]", "Sparse[float]"]),
        PLAIN.map(Decimal),
        X.astype(">f8"),
        np.asfortranarray(X),
        np.rec.fromarrays(X.T, names="x,y"),
        X.tolist(),
        PLAIN.to_dict("list"),
        PLAIN.to_dict("records"),
    ],
)
def test_any_container_of_numbers(data):
    assert_as_plain(data)


def test_other_columns_are_only_for_explaining():
    days = pd.Series(pd.date_range("2020", periods=40))
    others = {
        "time": days.dt.tz_localize("UTC"),
        "date": days.astype("date32[pyarrow]"),
        "span": days - days[0],
        "flag": ROWS < 20,
        "kind": pd.Categorical(ROWS // 20),
        "complex": ROWS // 20 * 1j,
        "tags": [[row // 20] for row in range(40)],
        "bytes": pd.Series([b"\xff"] * 20 + [b"\xfe"] * 20),
    }
    found = assert_as_plain(PLAIN.assign(**others))
    for clustering in (found, copy.deepcopy(found)):
        assert (clustering.explain(0)["score"][list(others)] == 1).all()


@pytest.mark.parametrize("name", ["cluster", ("cluster", "")])
def test_writing_labels_back_changes_no_rerun(name):
    frame = PLAIN.copy()
    if name != "cluster":
        frame.columns = pd.MultiIndex.from_tuples([("x", "mean"), ("y", "mean")])
    frame[name] = frame.dc.cluster()
    assert len(assert_as_plain(frame).explain(0)) == 2


def test_one_column():
    for data in (PLAIN[["x"]], PLAIN["x"], X[:, 0]):
        assert DCTree(data).hdbscan().labels.tolist() == LABELS
    found = PLAIN.dc.tree(columns="x").hdbscan()
    assert found.predict(PLAIN["x"]).tolist() == LABELS
    assert found.predict(PLAIN.iloc[39]).tolist() == [1]


def test_a_column_of_new_values_is_not_one_row():
    with pytest.raises(ValueError, match="1 columns, and the tree was built on 2"):
        DCTree(X).hdbscan().predict(col(0, 0))


def test_a_named_boolean_column_counts_as_zero_or_one():
    tree = PLAIN.assign(b=ROWS < 20).dc.tree(columns=["b"])
    assert (tree.root.dist, [child.size for child in tree.root.children]) == (1, [20, 20])


@pytest.mark.parametrize(
    ("scale", "divisor"),
    [
        ("standard", X.std(axis=0)),
        ("robust", np.subtract(*np.quantile(X, [0.75, 0.25], axis=0))),
        ("minmax", np.ptp(X, axis=0)),
    ],
)
def test_scales_ignore_a_constant_column(scale, divisor):
    found = PLAIN.assign(constant=0.1).dc.tree(scale=scale).dc_distances()
    np.testing.assert_allclose(found, oracle.dc_distances(X / divisor, 5))


@pytest.mark.parametrize(
    ("kind", "gap"), [("Int64", pd.NA), (float, np.nan), (float, -np.inf), (object, None)]
)
def test_missing_rows_are_left_out_of_every_answer(kind, gap):
    frame = PLAIN.astype(kind)
    frame.loc[[0, 25], "y"] = gap
    with pytest.warns(UserWarning, match="2 of 40 rows .* 'y'") as caught:
        tree = frame.dc.tree(scale="standard")
    assert [warning.filename for warning in caught] == [__file__]
    clean = PLAIN.drop([0, 25]).dc.tree(scale="standard")
    for answer in (
        lambda tree: tree.k_median(2).labels,
        lambda tree: tree.dbscan(0.5).names,
        lambda tree: tree.dbscan(0.5).point_types,
        lambda tree: tree.hdbscan().probabilities,
        lambda tree: tree.outlier_scores(),
    ):
        pd.testing.assert_series_equal(answer(tree), answer(clean).reindex(ROWS))
    assert np.delete(tree.get_k_center(3), [0, 25]).tolist() == clean.get_k_center(3).tolist()
    np.testing.assert_array_equal(tree.to_linkage(), clean.to_linkage())
    assert tree.root.leaves.tolist() == clean.index.tolist()
    assert tree.k_median(2).summary().equals(clean.k_median(2).summary())


def test_a_missing_row_has_no_reachability():
    with pytest.warns(UserWarning, match="1 of 3 rows"):
        found = reachability_distances([0, np.nan, 3], 2)
    np.testing.assert_array_equal(found, [[0, np.nan, 3], [np.nan] * 3, [3, np.nan, 0]])


def test_the_frame_and_the_tree_never_change_each_other():
    frame = PLAIN.assign(note="a").set_axis(ROWS * 2)
    before = frame.copy()
    found = frame.dc.tree().hdbscan()
    for result in (found.labels, found.tree.core_distances):
        result.iloc[:] = 7
        result.index.name = "changed"
    pd.testing.assert_frame_equal(frame, before)
    frame.iloc[:20] = (0.0, 0.0, "b")
    expected = before.dc.tree().hdbscan()
    pd.testing.assert_series_equal(found.labels, expected.labels)
    assert found.tree.core_distances.equals(expected.tree.core_distances)
    assert found.explain(0).equals(expected.explain(0))


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_a_precomputed_matrix_is_unchanged(kind):
    matrix = oracle.own_distances(X).astype(kind)
    matrix[0, 1] *= 1 + 2e-7
    before = matrix.copy()
    for writeable in (True, False):
        matrix.flags.writeable = writeable
        assert DCTree(matrix, metric="precomputed").hdbscan().labels.tolist() == LABELS
        np.testing.assert_array_equal(matrix, before)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        ([[0, 1], [2, 0]], r"symmetric, but \[1, 0\] is 2"),
        ([[0, 1, 2], [1, 0, 3]], "square"),
        ([[1, 0.5], [0.5, 1]], "diagonal"),
        ([[0, -1], [-1, 0]], "negative"),
        ([[0, np.nan], [np.nan, 0]], "missing"),
    ],
)
def test_what_is_no_distance_matrix(matrix, cause):
    with pytest.raises(ValueError, match=cause):
        DCTree(matrix, 1, metric="precomputed")


@pytest.mark.parametrize("build", [DCTree, LevelSetTree, reachability_distances])
@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (PLAIN[:0], {}, "no rows"),
        ([], {}, "no rows"),
        ([[1, 2], [3]], {}, "differ in length"),
        (np.zeros((6, 2, 2)), {}, r"shape \(6, 2, 2\)"),
        ("table.csv", {}, "not a str"),
        (pd.DataFrame({"city": list("abcdef")}), {}, "no numeric column.*city"),
        (PLAIN.assign(z=np.nan), {"columns": ["x", "z"]}, "All values are missing .* 'z'"),
        (PLAIN.add_prefix("col_"), {"columns": ["colx"]}, "Did you mean 'col_x'"),
        (PLAIN, {"columns": []}, "columns is empty"),
        (PLAIN, {"columns": [["x", "y"]]}, "list of names"),
        (PLAIN.assign(t=pd.Timestamp(0)), {"columns": ["t"]}, "must be the duration"),
        (PLAIN.assign(z=1j), {"columns": ["z"]}, "real and imaginary"),
        (PLAIN, {"scale": "z"}, "'standard', 'robust', 'minmax'"),
        (2**60 + ROWS, {}, "steps of 256. Subtract its minimum"),
        (col(-1e308, 0, 1, 2, 1e308), {"scale": "minmax"}, "too far apart"),
        (col(0, 1, 2, 3, np.finfo(float).max), {}, "replace it with NaN"),
    ],
)
def test_nothing_usable(build, data, options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        build(data, **options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"min_points": 5}, "min_points is 5, but there are only 3"),
        *(({"min_points": m}, "min_points must be a whole number") for m in (0, 2.5, True, "2")),
        ({"metric": "manhatan"}, "Unknown metric 'manhatan'"),
        ({"metric": lambda a, b: np.nan}, "metric gives nan"),
        ({"metric": "haversine", "scale": "standard"}, "own units"),
        ({"alpha": 0}, "alpha must be"),
        ({"n_jobs": 0}, "n_jobs must be"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(ValueError, match=cause):
        DCTree([[0, 1], [1, 2], [3, 4]], **{"min_points": 2} | options)
