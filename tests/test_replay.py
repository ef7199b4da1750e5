"""Names on changed data, through code and through ``align``."""

import re

import numpy as np
import pandas as pd
import pytest

from dctree import DCTree
from dctree._hierarchy.nodes import ancestors, holders
from dctree._public import inner
from inputs import SHAPES, blobs, earthquakes

PLACES = {"low": (0, 0), "mid": (10, 0), "high": (20, 0)}


def table(sizes, seed=0, noise=0, places=PLACES):
    r = np.random.default_rng(seed)
    truth = np.repeat(list(places)[: len(sizes)], sizes)
    rows = r.normal([places[it] for it in truth]).tolist() + r.uniform(-9, 29, (noise, 2)).tolist()
    return pd.DataFrame(rows, columns=["x", "y"]).assign(truth=[*truth, *["Noise"] * noise])


def with_names(found, frame):
    return found.rename({found.labels[frame["truth"] == it].mode()[0]: it for it in PLACES})


def assert_right(found, frame):
    """Each name is on most of its own rows, and on no other group's."""
    own = frame["truth"] != "Noise"
    names, truth = found.names[frame.index][own].astype(str), frame["truth"][own]
    assert (names == truth).groupby(truth).mean().min() > 0.8
    assert ((names != truth) & names.isin(PLACES)).mean() < 0.005


METHODS = {
    "default": lambda tree: tree.hdbscan(),
    "k": lambda tree: tree.hdbscan(n_clusters=3),
    "textbook": lambda tree: tree.hdbscan(40),
    "dbscan": lambda tree: tree.dbscan(1 if tree.scale is None else 0.45),
    "by hand": lambda tree: tree.select(tree.hdbscan(40).nodes),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sizes", [[800] * 3, [70] * 3, [150, 420, 230]])
@pytest.mark.parametrize("method", METHODS)
def test_code_runs_on_more_rows_fewer_and_other_shares(method, sizes):
    old, new = table([200] * 3), table(sizes, 1)
    found = with_names(METHODS[method](old.dc.tree()), old)
    again = eval(found.to_code(), {"tree": new.dc.tree()})
    assert_right(again, new)
    assert again.min_cluster_size == found.min_cluster_size or method in ("dbscan", "by hand")


def test_code_is_not_misled_by_a_scale_that_is_fitted_anew():
    old = table([200] * 3)
    new = pd.concat([table([200] * 3, 1), pd.DataFrame({"x": [400], "y": 60, "truth": "Noise"})])
    code = with_names(old.dc.tree(scale="standard").hdbscan(40), old).to_code()
    assert_right(
        eval(code, {"tree": new.reset_index(drop=True).dc.tree(scale="standard")}),
        new.reset_index(),
    )


@pytest.mark.parametrize("noise", [0, 60])
@pytest.mark.parametrize("gone", range(3))
@pytest.mark.parametrize("method", METHODS)
def test_a_named_group_that_is_gone_is_an_error(method, gone, noise):
    old = table([200] * 3, 0, noise)
    code = with_names(METHODS[method](old.dc.tree()), old).to_code()
    new = table(np.where(np.arange(3) == gone, 0, 200), 1, noise)
    with pytest.raises(ValueError, match="data or the options have changed"):
        eval(code, {"tree": new.dc.tree()})


def test_a_group_that_is_gone_is_an_error_among_embeddings():
    r = np.random.default_rng(0)
    centers = r.normal(size=(4, 100))
    old, new = (
        np.repeat(it, 80, 0) + r.normal(size=(80 * len(it), 100)) for it in (centers, centers[1:])
    )
    found = DCTree(old, metric="cosine").hdbscan(20)
    tree = DCTree(new, metric="cosine")
    with pytest.raises(ValueError, match="No cluster near"):
        eval(found.rename({found.labels[0]: "gone"}).to_code(), {"tree": tree})
    with pytest.warns(UserWarning, match="1 of 4 nodes were not found"):
        again = eval(found.rename({found.labels[80]: "here"}).to_code(), {"tree": tree})
    assert np.flatnonzero(again.names == "here").tolist() == list(range(80))


def test_a_name_does_not_spread_over_a_group_that_is_new():
    old, far = table([200] * 3), table([200] * 3 + [300], 1, places=PLACES | {"far": (80, 0)})
    tree = far.dc.tree()
    again = eval(with_names(old.dc.tree().hdbscan(n_clusters=3), old).to_code(), {"tree": tree})
    aligned = tree.hdbscan().align(filled := with_names(old.dc.tree().k_median(3), old))
    for found in again, aligned:
        assert_right(found, far[:600])
        assert not found.names[600:].isin(PLACES).any()
    assert sorted(aligned.compare(filled)["change"]) == ["kept"] * 3 + ["new"]


def test_the_advice_for_a_node_that_is_gone_works():
    old = table([200] * 3)
    found = old.dc.tree().hdbscan().rename({0: "a", 1: "b"})
    tree = old[found.labels != 0].dc.tree()
    with pytest.raises(ValueError, match="Add optional=True"):
        eval(found.to_code(), {"tree": tree})
    code = re.sub(r"(radius=[\d.]+)\)", r"\1, optional=True)", found.to_code())
    with pytest.warns(UserWarning, match="1 of 3 nodes were not found"):
        assert set(eval(code, {"tree": tree}).summary()["name"]) & {"a", "b"} == {"b"}
    with pytest.raises(ValueError, match="3 of 3 nodes were not found"):
        eval(code, {"tree": (old[["x", "y"]] + 99).dc.tree()})


def test_a_cluster_of_a_very_different_share_is_pointed_out():
    old = table([200] * 3)
    code = with_names(old.dc.tree().hdbscan(), old).to_code()
    with pytest.warns(UserWarning, match=r"has 1\d.*% of the rows, and had 33"):
        eval(code, {"tree": table([400, 130, 400], 1).dc.tree()})


def test_many_groups_are_one_call():
    found = DCTree(np.arange(600) // 2 * 10, 2).dbscan(1)
    grouped = found.group({f"g{at}": [at, at + 150] for at in range(150)}).group({"top": [0, 1]})
    assert grouped.to_code().count(".group(") == 2
    assert eval(grouped.to_code(), {"tree": found.tree}).names.equals(grouped.names)


def test_two_names_never_share_a_cluster():
    old = table([200] * 3)
    bridge = pd.DataFrame({"x": np.linspace(0, 10, 60), "y": 0.0})
    tree = pd.concat([old, bridge], ignore_index=True).dc.tree()
    with pytest.raises(ValueError, match=r"No cluster has just about|two names"):
        eval(with_names(old.dc.tree().dbscan(1), old).to_code(), {"tree": tree})
    with pytest.raises(ValueError, match="overlap in one cluster"):
        tree.select({name: tree.node([20, y], share=0.3) for name, y in [("a", 0), ("b", 0.1)]})


@pytest.mark.filterwarnings("ignore:The closest node")
def test_code_with_sizes_still_runs_and_never_misnames():
    frame = table([200] * 3)
    keys = {name: f"tree.node({{'x': {x}, 'y': 0.0}}, size=200)" for name, (x, _) in PLACES.items()}
    renames = ", ".join(f"{node}: {name!r}" for name, node in keys.items())
    picks = ", ".join(f"{name!r}: {node}" for name, node in keys.items())
    for code in f"tree.hdbscan(40).rename({{{renames}}})", f"tree.select({{{picks}}})":
        assert_right(eval(code, {"tree": frame.dc.tree()}), frame)
        for rows in frame[:400], frame[200:]:
            with pytest.raises(ValueError, match="No rows lie near"):
                eval(code, {"tree": rows.dc.tree()})
    tree = frame.dc.tree()
    with pytest.raises(ValueError, match="No cluster has just about"):  # but a fragment of it has
        tree.hdbscan(3, method="leaf").rename({tree.node([0, 0], 200): "low"})


@pytest.mark.parametrize("shape", SHAPES)
def test_ancestors_are_the_holders_of_a_leaf(shape):
    model = inner(DCTree(shape(200)))
    tree = model.hierarchy
    for slot in range(0, 200, 7):
        path = holders(tree, slot, slot)
        for most in 0.5, 10, 60, 200:
            first = max(np.count_nonzero(tree.mass[path] > most) - 1, 0)
            assert ancestors(tree, model.leaves[slot], most).tolist() == path[first:].tolist()


REGIONS = {"Japan": (38, 142), "Chile": (-32, -71.6), "Vanuatu": (-14, 166.7), "Sumatra": (2.5, 96)}


@pytest.mark.filterwarnings("ignore:.*(were not found|still fits)")
@pytest.mark.parametrize("size", [None, 150])
def test_earthquake_regions_keep_their_names_after_2012(size):
    old = earthquakes(end="2012").dc.tree(metric="haversine").hdbscan(size)
    labels = old.membership(list(REGIONS.values())).idxmax(axis=1)
    old = old.rename(dict(zip(labels, REGIONS, strict=True)))
    after = earthquakes("2012")
    tree, expected = after.dc.tree(metric="haversine"), old.predict(after, details=True)["name"]
    for found in eval(old.to_code(), {"tree": tree}), tree.hdbscan(size and 30).align(old):
        for name in REGIONS:
            here, there = found.names == name, expected == name
            assert (here & there).sum() > 0.5 * min(here.sum(), there.sum()) > 5
            assert expected[here & (expected != "Noise")].mode()[0] == name


def test_a_name_stays_on_its_rows_after_a_few_more_earthquakes():
    old = earthquakes(end="2012").dc.tree(metric="haversine").hdbscan().rename({0: "first"})
    tree = earthquakes(end="2012-07").dc.tree(metric="haversine")
    here = eval(old.keep("first").to_code(), {"tree": tree}).names == "first"
    assert (here[old.labels.index] != (old.labels == 0)).sum() < 0.02 * here.sum()


def test_align_carries_names_and_colours_while_labels_go_by_size():
    old, new = table([300, 200, 100]), table([100, 200, 300], 1)
    was, fresh = with_names(old.dc.tree().hdbscan(), old), new[["y", "x"]].dc.tree().hdbscan()
    aligned = fresh.rename({0: "low", 1: "mine"}).align(was)
    assert_right(aligned, new)
    assert aligned.labels.equals(fresh.labels)
    assert inner(aligned).colours.tolist() == inner(was).colours[::-1].tolist()
    assert fresh.align(old.dc.tree().hdbscan()).names.equals(fresh.names)
    ends = fresh.align(grouped := was.group({"ends": ["low", "high"]}))
    assert ends.names.astype(str).equals(aligned.names.astype(str).replace(["low", "high"], "ends"))
    assert ends.ungroup().names.equals(aligned.names)
    assert inner(ends).colours.tolist() == inner(grouped).colours.tolist()
    assert ends.align(grouped).names.equals(ends.names)
    assert set(fresh.compare(grouped)["change"]) == {"kept"}


def test_compare_lists_each_change():
    def clusters(*centers):
        return DCTree(blobs([(x, 0) for x in centers], 100, 0.5, len(centers))).dbscan(0.7)

    old, new = clusters(0, 20, 22.5, 25, 40, 45, 60), clusters(0, 20, 25, 40, 42.5, 45, 80, 100)
    names = {0: "same", 20: "parted", 40: "left", 45: "right", 60: "gone"}
    old = old.rename(dict(zip(old.predict([(x, 0) for x in names]), names.values(), strict=True)))
    changes = new.compare(old)
    assert sorted(zip(changes["change"], changes["old_name"].fillna(""), strict=True)) == [
        ("kept", "same"), ("lost", "gone"), ("merged", "left"), ("merged", "right"),
        ("new", ""), ("new", ""), ("split", "parted"), ("split", "parted"),
    ]  # fmt: skip
    for change in changes.dropna().itertuples():
        rows = blobs([(x, 0) for x in (0, 20, 25, 40, 42.5, 45, 80, 100)], 100, 0.5, 8)
        assert (
            change.shared == ((new.labels == change.new) & (old.predict(rows) == change.old)).sum()
        )
    assert set(old.compare(old)["change"]) == {"kept"}
    assert set(new.keep().compare(old)["change"]) == {"lost"}


def test_matching_says_what_it_needs():
    found = table([50, 50]).dc.tree().hdbscan()
    with pytest.raises(TypeError, match="must be a Clustering"):
        found.align(found.labels)
    with pytest.raises(ValueError, match=r"lack columns .* 'y'"):
        table([50, 50])[["x"]].dc.tree().hdbscan().compare(found)
