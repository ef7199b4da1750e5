"""Samples of a large table: for the scatter, and for describing its clusters."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from dctree._arrays import Floats, Indices, Longs
from dctree._hierarchy.condense import tips
from dctree._model.labelling import Labelling
from dctree._model.model import Model
from dctree._table.kinds import Column
from dctree._table.words import MOST_TEXTS, telling_words

MAX_POINTS = 250_000
_POINTS_PER_CLUSTER = 200  # a small cluster keeps up to this many in a sample


def sample(model: Model, clusters: Indices) -> Longs:
    """Return the slots to draw: all, or an even spread with more from small clusters and tips.

    Stepping through the slots gives every node its fair share of points, to within one.
    """
    n = len(model.rows)
    if n <= MAX_POINTS:
        return np.arange(n)
    branches = model.condensed(model.default_size)
    wanted = np.maximum(_favour(model, clusters), _favour(model, branches.top[tips(branches)]))
    chance = wanted + (1 - wanted) * (MAX_POINTS - wanted.sum()) / (n - wanted.sum())
    return np.flatnonzero(np.diff(np.floor(np.cumsum(chance) + 0.5), prepend=0))


class Census(NamedTuple):
    """Rows that stand for each cluster, and then for the noise: all of them, or an even spread."""

    position: Longs
    group: Longs  # the label, or for noise the number of clusters
    weight: Floats  # that each stands for

    def words(self, texts: Column, most: int) -> pd.DataFrame:
        """Return by group the telling ``words`` of these rows' texts, and the best ``score``."""
        words = telling_words(texts, self.group, self.weight, most)
        by_group = words.assign(score=words["inside"] - words["outside"]).groupby("group")
        return by_group.agg(words=("word", ", ".join), score=("score", "max"))


def census(found: Labelling) -> Census:
    model, groups = found.model, [*found.members(), np.flatnonzero(found.labels < 0)]
    most = max(MOST_TEXTS // len(groups), _POINTS_PER_CLUSTER)
    steps = np.array([1 if len(model.rows) <= MOST_TEXTS else len(it) // most + 1 for it in groups])
    picks = [slots[::step] for slots, step in zip(groups, steps, strict=True)]
    slots, group = np.concatenate(picks), np.repeat(np.arange(len(groups)), list(map(len, picks)))
    weight = steps[group] * (1.0 if model.weights is None else model.weights[slots].astype(float))
    return Census(model.rows.position[slots].astype(np.int64), group, weight)


def _favour(model: Model, nodes: Indices) -> Floats:
    """Return each slot's extra chance to be drawn, for those of ``nodes`` that would be faint."""
    rows, wanted = model.rows, np.zeros(len(model.rows))
    nodes = nodes[rows.count[nodes] < _POINTS_PER_CLUSTER * len(wanted) / MAX_POINTS]
    for start, size in zip(rows.start[nodes].tolist(), rows.count[nodes].tolist(), strict=True):
        wanted[start : start + size] = min(1, _POINTS_PER_CLUSTER / max(size, 1))
    return wanted * min(1, MAX_POINTS / 4 / max(float(wanted.sum()), 1))
