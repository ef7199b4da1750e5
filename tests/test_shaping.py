"""Groups, drops and splits, on every kind of clustering."""

import pickle
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

import oracle
from dctree import DCTree, DCTreeWidget, LevelSetTree
from dctree._public import inner
from inputs import blobs, earthquakes, noisy_blobs
from pages import rename, send

X = noisy_blobs(600, seed=1)
TREE = DCTree(X)
KINDS = {
    "default": TREE.hdbscan(),
    "k": TREE.hdbscan(n_clusters=4),
    "textbook": TREE.hdbscan(15),
    "dbscan": TREE.dbscan(1.0),
    "k_median": TREE.k_median(5),
    "filled": TREE.hdbscan().fill_noise(),
    "weights": DCTree(X, weights=np.arange(600) % 4 / 2).hdbscan(n_clusters=4),
    "grid": LevelSetTree(X, 1.0).level_set(mass=0.8, min_cluster_size=5),
    "graph": DCTree(kneighbors_graph(X, 12, mode="distance"), metric="precomputed").hdbscan(),
}
each_kind = pytest.mark.parametrize("kind", KINDS)


def named(kind):
    found = KINDS[kind]
    return found.rename({label: f"c{label}" for label in range(found.n_clusters)})


def words(found):
    return found.names.astype(str)


def colours(found):
    return dict(zip(inner(found).names, inner(found).colours, strict=True))


@each_kind
def test_a_group_has_just_its_clusters_and_ungroup_reverses_it(kind):
    found = named(kind)
    grouped = found.group({"pair": ["c1", 2]})
    assert words(grouped).equals(words(found).replace(["c1", "c2"], "pair"))
    assert (np.diff(grouped.summary()["size"]) <= 0).all()
    assert grouped.point_types.equals(found.point_types)
    assert grouped.tree.select(grouped.nodes).n_clusters == grouped.n_clusters
    nested = grouped.group({"c0": ["pair", "c0"]})
    assert words(nested.ungroup("c0")).equals(words(grouped))
    for back in grouped.ungroup("pair"), grouped.split("pair"), nested.ungroup().ungroup():
        assert back.names.equals(found.names)
        assert colours(back) == colours(found)


@each_kind
def test_a_dropped_cluster_is_noise_and_no_other_row_changes(kind):
    found = named(kind)
    weighs = found.tree.core_distances.notna() if kind == "weights" else slice(None)
    for name in "c0", "c2":
        assert words(found.drop(name)).equals(words(found).replace(name, "Noise"))
    kept = found.keep("c1", 2)
    assert words(kept).equals(words(found).where(found.labels.isin([1, 2]), "Noise"))
    assert words(kept.drop("c1")).equals(words(found.keep("c2")))
    assert (kept.fill_noise().labels[weighs] >= 0).all() or kind == "graph"
    assert found.keep().n_clusters == 0


EDITS = st.sampled_from(["group", "ungroup", "drop", "split", "merge", "rename", "fill_noise"])


@each_kind
@given(st.lists(st.tuples(EDITS, st.integers(0, 9), st.integers(0, 9)), min_size=2, max_size=6))
def test_any_edits_survive_code_pickles_and_predict(kind, edits):
    found = KINDS[kind]
    for step, (edit, a, b) in enumerate(edits):
        a, b, name = a % found.n_clusters, b % found.n_clusters, f"step {step}"
        arguments = {
            "group": [{name: [a, b]} if step % 2 else [a, b]],
            "merge": [a, b],
            "rename": [{a: name}],
            "fill_noise": [],
        }.get(edit, [a])
        with suppress(ValueError):
            edited = getattr(found, edit)(*arguments)
            found = edited if edited.n_clusters else found
    for again in eval(found.to_code(), {"tree": found.tree}), pickle.loads(pickle.dumps(found)):
        assert again.names.equals(found.names)
        assert again.ungroup().names.equals(found.ungroup().names)
        assert again.min_cluster_size == found.min_cluster_size
    if kind != "graph":
        assert found.predict(X).equals(found.labels)


@pytest.mark.parametrize("kind", ["default", "dbscan", "grid"])
def test_pictures_and_the_widget_show_a_group_as_one_cluster(kind):
    grouped = named(kind).group({"pair": [0, 2]}).drop("c1")
    for draw in grouped.plot, lambda ax: grouped.tree.plot(clustering=grouped, ax=ax):
        ax = draw(ax=Figure().add_subplot())
        legend = [text.get_text().split(" (")[0] for text in ax.get_legend().get_texts()]
        assert legend[: grouped.n_clusters] == grouped.summary()["name"].tolist()
    widget = DCTreeWidget(grouped.tree, grouped)
    assert widget._selection["owners"] == [0]
    send(widget, rename(part := widget.selected[-1], "both"), {"kind": "release", "nodes": [part]})
    assert words(widget.clustering).equals(words(named(kind).drop(1, 2)).replace("c0", "both"))


def test_a_group_scores_each_row_in_its_own_part():
    found = KINDS["textbook"]
    grouped = found.group([0, 2])
    assert grouped.probabilities.equals(found.probabilities)
    labels, core = grouped.labels.to_numpy(int), oracle.core_distances(X, 5)
    assert grouped.score() == pytest.approx(oracle.disco(oracle.dc_distances(X, 5), core, labels))


def test_a_split_passes_over_crumbs_and_the_rows_go_with_the_parts():
    rows = np.vstack([blobs([(0, 0), (8, 0)], 300, 1), blobs([(-20, 0)], 12), [(30, 0)]])
    tree = DCTree(rows)
    whole = tree.select([tree.root], min_cluster_size=10)
    parts = whole.split(0)
    assert parts.labels.tolist() == [0] * 300 + [1] * 300 + [0] * 12 + [1]
    assert parts.predict([[-20, 0.1], [8, 0.1], [99, 0]]).tolist() == [0, 1, -1]
    assert parts.merge(0, 1).labels.equals(whole.labels)
    assert parts.drop(0).labels.tolist() == [-1] * 300 + [0] * 300 + [-1] * 12 + [0]
    assert whole.split(0, min_cluster_size=10).summary()["size"].tolist() == [600, 12]


def test_a_cluster_with_only_a_crumb_does_not_split():
    tree = DCTree([*range(400), *range(500, 510)], 2)
    with pytest.raises(ValueError, match="does not split into large parts"):
        tree.select([tree.root], min_cluster_size=5).split(0)


@pytest.mark.parametrize(
    "options", [{}, {"n_clusters": 3}, {"min_cluster_size": 100}, {"min_cluster_size": 1500}]
)
def test_earthquakes_split_into_large_parts_and_the_rest_stay(options):
    found = earthquakes().dc.tree(metric="haversine").hdbscan(**options)
    for _ in range(2):
        parts, is_own = found.split(0), found.labels == 0
        shares = parts.labels[is_own].value_counts(normalize=True)
        assert shares.max() < 0.9
        assert shares.min() > 0.05
        assert not parts.labels[~is_own].isin(shares.index).any()
        assert oracle.same_partition(parts.labels[~is_own], found.labels[~is_own])
        found = parts


def test_a_cluster_that_is_mostly_fringe_splits_too():
    digits = load_digits()
    found = DCTree(digits.data).hdbscan(n_clusters=3)
    for _ in range(5):
        found = found.split(0)
    assert adjusted_rand_score(digits.target, found.labels) > 0.6


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda it: it.group({"a": [0, 1], "b": [1, 2]}), "c1 is in two groups"),
        (lambda it: it.group({"a": []}), "needs some clusters"),
        (lambda it: it.group({"c2": [0, 1]}), "'c2' is taken"),
        (lambda it: it.group({"a": [0, 1]}).rename({"c2": "c0"}), "even within a group"),
        (lambda it: it.group({3: [0, 1]}), "must be text"),
        (lambda it: it.ungroup(0), "c0 is no group"),
        (lambda it: it.drop("other"), "no cluster 'other'"),
        (lambda it: it.keep(-1), "no cluster -1"),
        (lambda it: it.rename({0: "a", "c0": "b"}), "two names"),
        (lambda it: it.rename({it.tree.root: "a"}), "no cluster at node"),
    ],
)
def test_bad_edits(edit, cause):
    with pytest.raises(ValueError, match=cause):
        edit(named("default"))


def test_edits_do_not_depend_on_row_order():
    def edited(frame):
        return frame.dc.tree().hdbscan(n_clusters=3).split(0).group([0, 2]).drop(1).labels

    frame = pd.DataFrame(X)
    assert edited(frame.sample(frac=1, random_state=0)).sort_index().equals(edited(frame))
