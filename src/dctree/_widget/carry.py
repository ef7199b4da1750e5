"""The clustering that a new tree opens with, given that of the tree before it."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from dctree._arrays import Longs
from dctree._hierarchy.nodes import overlapping, topmost
from dctree._model import edits, matching
from dctree._model.gather import enclosed, with_groups
from dctree._model.labelling import Labelling, label_rows
from dctree._model.plan import MANY_NODES, plan_of
from dctree._model.selection import Group, Selection
from dctree._widget.builds import Build, State, Step, forerunner, is_rebuilt
from dctree._widget.history import opening
from dctree._widget.plans import follow
from dctree._widget.steps import remembered

_MOST_VOTES = 10**8  # one from each row for each cluster, which takes a few seconds


def carried(step: Step, found: Labelling, build: Build) -> State:
    """Return the state in which to go from ``step`` to ``build``."""
    if (before := forerunner(step, found, build)) is None:
        left = remembered(build)
        return (left, label_rows(build.model, left.selection)) if left else opening(build)
    step, found = before
    if step.build is build:
        return before
    is_alike = _has_same_distance(step.build, build)
    if is_alike and step.origin in ("hand", "code") and len(found.nodes) <= MANY_NODES:
        with suppress(ValueError):  # some cluster is not to be found again
            again = follow(build.tree, plan_of(found))
            return Step(build, again.selection, step.origin, step.min_size), again
    if is_alike and step.origin == "hand" and found.n_clusters * len(found.labels) <= _MOST_VOTES:
        again = _on_same_rows(found, build, step.min_size)
        return Step(build, again.selection, "hand", step.min_size), again
    new, fresh = _selected_alike(step, found, build, is_alike)
    selection = fresh.selection
    with suppress(ValueError):  # the tables have nothing in common
        selection = matching.align(fresh, found)
    if found.selection.rule.filled:
        selection = edits.fill(selection, True)
    elif selection.groups == fresh.selection.groups:  # then the labels stand
        return new._replace(selection=selection), replace(fresh, selection=selection)
    fresh = label_rows(build.model, selection)
    return new._replace(selection=fresh.selection), fresh


def _on_same_rows(old: Labelling, build: Build, min_size: int) -> Labelling:
    """Make each cluster of the new branches that lie mostly among its rows."""
    model, branches = build.model, build.branches(min_size)[0]
    labels = old.labels[old.model.rows.slot[model.rows.position]]
    blank = label_rows(model, Selection(old.nodes[:0]))

    def among(label: int) -> Longs:
        weights = 1.0 if model.weights is None else model.weights
        return enclosed(blank, branches, np.where(labels == label, 1.0, -1.0) * weights)

    sets = list(map(among, range(old.n_clusters)))
    nodes = np.unique(np.concatenate([blank.nodes, *sets]))
    nodes = nodes[topmost(model.hierarchy, nodes)]
    sets = [np.intersect1d(some, nodes) for some in sets]
    starts = (model.rows.start[some].tolist() for some in sets)
    colours = {at: int(it) for it, some in zip(old.colours, starts, strict=True) for at in some}
    noise = among(-1) if len(old.selection.regions) else blank.nodes  # so that no fringe takes it
    regions = noise[~overlapping(model.hierarchy, noise, nodes)]
    new = Selection(nodes, old.selection.rule, min_size, colours=colours, regions=regions)
    groups = [Group(name, frozenset(it.tolist())) for name, it in zip(old.given, sets, strict=True)]
    return label_rows(model, with_groups(new, groups))


def _selected_alike(step: Step, found: Labelling, build: Build, is_alike: bool) -> State:
    """Apply the same method of the menu or, on the same distance, the same cut."""
    method, cut = build.kind.methods.get(step.origin), step.selection.rule.height
    size, selection = max(step.min_size, build.kind.least_size), None
    with suppress(ValueError):  # too few rows for so many clusters
        if is_alike and step.origin == "cut" and cut is not None:
            selection = build.kind.cut(cut, size)
        elif method and (method.takes_k or step.origin != next(iter(build.kind.methods))):
            selection = method.select(len(found.nodes) if method.takes_k else size)
            size = max(selection.min_size or size, build.kind.least_size)
    if selection is None:
        return opening(build)
    fresh = label_rows(build.model, selection)
    return Step(build, fresh.selection, step.origin, size), fresh


def _has_same_distance(old: Build, new: Build) -> bool:
    ours, theirs = old.model.table, new.model.table
    return (
        is_rebuilt(new.model, old.model)
        and (ours.columns, ours.scale) == (theirs.columns, theirs.scale)
        and ours.metric.name == theirs.metric.name
        and np.array_equal(ours.kept, theirs.kept)
    )
