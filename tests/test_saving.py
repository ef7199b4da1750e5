"""Pickle and joblib: plain arrays with a format number."""

import io
import pickle
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import oracle
from dctree import Clustering, DCTree, LevelSetTree
from inputs import INDEXES, blobs, noisy_blobs

# A pickle of ``examples()``. Every later release must load it, so it is never written again.
FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1.pickle"

ROWS = np.arange(40)
TABLE = pd.DataFrame({"x": ROWS * 7 % 11 + ROWS // 22 * 30.0, "y": ROWS * 5 % 13.0})


@pytest.mark.filterwarnings("ignore:Left out")
class TestFormat1:
    def test_still_loads(self, path):
        loaded, built = pickle.loads(FORMAT_1.read_bytes()), examples()
        assert loaded.keys() == built.keys()
        for name, clustering in built.items():
            assert_same(loaded[name], clustering)

    def test_joblib_even_from_a_memory_map(self, tmp_path):
        joblib.dump(built := examples(), tmp_path / "saved")
        for mode in (None, "r"):
            for name, loaded in joblib.load(tmp_path / "saved", mode).items():
                assert_same(loaded, built[name])

    def test_names_only_numpy_and_the_public_classes(self):
        class Watched(pickle.Unpickler):
            def find_class(self, module, name):
                named.add(f"{module}.{name}")
                return super().find_class(module, name)

        named = set()
        Watched(io.BytesIO(pickle.dumps(examples()))).load()
        assert {name for name in named if not name.startswith("numpy")} == {
            "dctree.tree.DCTree",
            "dctree.level_set_tree.LevelSetTree",
            "dctree.clustering.Clustering",
        }


def examples():
    """A clustering of each kind, and one on each kind of index."""
    frame = TABLE.set_axis(INDEXES["text"]).mask(ROWS[:, None] == [3, -1])
    tree, grid = frame.dc.tree(3), frame.dc.level_set_tree(3, 8).prune(10)
    sphere = TABLE.dc.tree(3, metric="haversine", alpha=2)
    small = {name: DCTree(pd.Series([0, 1, 5], rows[:3]), 2) for name, rows in INDEXES.items()}
    return {
        "dbscan": tree.dbscan(3.7).rename({0: "west"}),
        "k_median": frame.dc.tree(3, scale="robust", metric="manhattan").k_median(2),
        "by hand": sphere.select(sphere.root.children[:1]),
        "grid": grid.level_set(mass=0.8).fill_noise(),
        **{name: tree.dbscan(1) for name, tree in small.items()},
    }


def assert_same(loaded, built):
    assert (type(loaded), type(loaded.tree)) == (Clustering, type(built.tree))
    if isinstance(index := built.labels.index, pd.CategoricalIndex):  # saved with no unused ones
        index = index.set_categories(loaded.labels.index.categories)
    pd.testing.assert_series_equal(loaded.labels, built.labels.set_axis(index))
    assert loaded.names.tolist() == built.names.tolist()
    assert (loaded.eps, loaded.cost, loaded.to_code()) == (built.eps, built.cost, built.to_code())
    pd.testing.assert_frame_equal(loaded.tree.branches(3), built.tree.branches(3))
    new = np.mgrid[-5:45:1.7, -3:16:1.3].reshape(2, -1).T[:, : len(built.tree.columns)]
    assert loaded.predict(new).equals(built.predict(new))


@pytest.mark.parametrize("metric", ["cosine", "canberra", "precomputed"])
def test_other_metrics(metric):
    X = noisy_blobs(80)
    tree = DCTree(oracle.own_distances(X) if metric == "precomputed" else X, metric=metric)
    loaded = pickle.loads(pickle.dumps(tree))
    np.testing.assert_array_equal(loaded.dc_distances(), tree.dc_distances())
    assert loaded.k_median(3).labels.equals(tree.k_median(3).labels)


@pytest.mark.parametrize("name", ["text", "nullable", "times"])
def test_an_arrow_index_is_saved_without_arrow(name):
    index = pd.Index(INDEXES[name].to_series().convert_dtypes(dtype_backend="pyarrow"))
    saved = pickle.dumps(TABLE.set_axis(index).dc.tree())
    assert b"arrow" not in saved
    assert pickle.loads(saved).index.tolist() == index.tolist()


@pytest.mark.parametrize("build", [DCTree, LevelSetTree])
def test_holds_no_other_column_no_dropped_row_and_no_widget(build):
    index = pd.MultiIndex.from_arrays([["kept"] * 40 + ["secret row"], range(41)])
    frame = pd.DataFrame(blobs([(0, 0)], 41), index).assign(secret="secret", salary=1234.5678)
    tree = build(frame[:40], columns=[0, 1])
    tree.widget.close()
    saved = pickle.dumps(tree.level_set(mass=0.5))
    for trace in (b"secret", b"salary", np.float64(1234.5678).tobytes(), b"idget"):
        assert trace not in saved


@pytest.mark.parametrize("make", [DCTree, lambda table: DCTree(table).hdbscan()])
def test_an_unknown_format_is_refused(make):
    thing = make(TABLE)
    with pytest.raises(ValueError, match=r"format 5.*reads formats 1 to 4\. Upgrade"):
        object.__new__(type(thing)).__setstate__(thing.__getstate__() | {"format": 5})


SAVED = pickle.loads((FORMAT_1.parent / "format-1-results.pickle").read_bytes())


@pytest.mark.parametrize("name", SAVED["cases"])
def test_format_1_gives_the_results_that_were_saved_with_it(name):
    """The file holds edited, filled, haversine and grid clusterings, each beside its answers."""
    case = SAVED["cases"][name]
    for found in case["clustering"], pickle.loads(pickle.dumps(case["clustering"])):
        np.testing.assert_array_equal(found.labels.fillna(-2), case["labels"])
        assert found.names.astype(object).fillna("").tolist() == case["names"]
        assert found.point_types.astype(object).fillna("").tolist() == case["point_types"]
        assert [node.id for node in found.nodes] == case["ids"]
        assert (found.eps, found.cost) == (case["eps"], case["cost"])
        np.testing.assert_allclose(found.summary().iloc[:, 4], case["deaths"], 1e-12)
        if case["probabilities"] is not None:
            np.testing.assert_allclose(found.probabilities, case["probabilities"], 1e-12)
        if case["predicted"] is not None:
            np.testing.assert_array_equal(found.predict(SAVED["new"]).fillna(-2), case["predicted"])
        assert eval(found.to_code(), {"tree": found.tree}).names.equals(found.names)


@pytest.mark.parametrize("number", [2, 3, 4])
def test_later_formats_give_the_results_that_were_saved_with_them(number):
    """Format 2 added weights and kinds of column, 3 groups, splits and drops, and 4 cells."""
    saved = pickle.loads((FORMAT_1.parent / f"format-{number}.pickle").read_bytes())
    for case in saved["cases"].values():
        for found in case["clustering"], pickle.loads(pickle.dumps(case["clustering"])):
            assert found.names.tolist() == case["names"]
            assert found.predict(saved["new"]).tolist() == case["predicted"]
    default = saved["cases"]["default"]["clustering"]
    assert default.tree.select({"west": saved["node"]}).names[:20].tolist() == ["west"] * 20
    if number == 3:
        assert set(saved["cases"]["grouped"]["clustering"].ungroup().names) == set("abc")
    if number == 4:
        assert saved["cases"]["cells"]["clustering"].tree.resolution == 0.2
        assert not saved["cases"]["approximate"]["clustering"].tree.exact


@pytest.mark.parametrize("index", ["id", ["id", "site"], "span"])
@pytest.mark.parametrize("stored", ["category", "dictionary"])
def test_no_export_names_a_row_that_was_filtered_out(index, stored, tmp_path):
    ids = pd.Categorical(["kept"] * 40 + ["secret"])
    if stored == "dictionary":
        ids = pd.arrays.ArrowExtensionArray(pa.array(ids))
    span = pd.cut([0] * 40 + [7654321], [-1, 1, 7654321])
    frame = pd.DataFrame(blobs([(0, 0)], 41)).assign(id=ids, site="a", span=span, kind=ids, pay=1.5)
    tree = frame.set_index(index)[:40].dc.tree(columns=[0, 1, "kind"])
    found = tree.hdbscan(n_clusters=2)
    tree.widget.to_html(tmp_path / "page.html")
    page, state = (tmp_path / "page.html").read_text("utf-8"), str(tree.widget.get_state())
    shown = found.explain(0).to_json() + found.summary().to_json()
    for trace in "secret", "7654321":
        assert trace not in page + state + shown
    assert '"pay"' not in page
    saved = pickle.dumps(found)
    assert b"secret" not in saved
    assert np.int64(7654321).tobytes() not in saved


def test_nodes_of_format_1_and_of_today():
    tree, grid = (SAVED["cases"][name]["clustering"].tree for name in ("default", "grid modes"))
    assert SAVED["nodes"] == [tree.root, tree[3], tree.node([30, 20], 30), grid.root]
    tree, nodes = pickle.loads(pickle.dumps((tree, SAVED["nodes"][:3])))
    assert nodes == [tree.root, tree[3], tree.node([30, 20], 30)]
    assert tree.select(nodes[2]).nodes == nodes[2:]
