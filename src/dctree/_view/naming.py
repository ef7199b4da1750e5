"""Names for clusters, from the columns or words that set each apart from the rest."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dctree._arrays import Floats, Indices
from dctree._model.labelling import NOISE, Labelling
from dctree._runtime.tally import Tally
from dctree._table.explain import Side, coded, explaining, treatment
from dctree._table.ids import may_be_id
from dctree._table.kinds import Column, holds_numbers
from dctree._view.sample import Census, census
from dctree._view.scatter import title
from dctree._view.summary import centers, places_of
from dctree._view.text import cell_text

_BINS = 64
_WORDS = 3
_PLACE = 0.75  # the score of a place on the globe: a column must do better to come before it
_FAINT = 0.1  # a lower score sets nothing apart, however many rows bear it out
_LONGEST = 40  # characters of a category


class Trait(NamedTuple):
    """For each cluster, a few words and how well they tell it from the rest, from 0 to 1."""

    phrases: list[str]
    scores: Floats
    stands_alone: bool = False
    precise: Callable[[int], str] | None = None  # for clusters that the phrases leave alike


def suggest_names(found: Labelling, names: Any) -> dict[int, str]:
    """Return a name for each cluster that has none, if anything sets it apart."""
    traits = list(_traits(found, names))
    scores = np.array([it.scores[: found.n_clusters] for it in traits]).reshape(
        -1, found.n_clusters or 1
    )
    # By chance alone, the score of a cluster of n rows is seldom above 2 / sqrt(n).
    sizes = np.maximum(
        found.sizes, np.bincount(found.labels + 1, minlength=found.n_clusters + 1)[1:]
    )
    total = max(found.model.hierarchy.mass[0], len(found.labels))
    chance = (2 * np.sqrt(1 / sizes.clip(1) + 1 / (total - sizes).clip(1))).clip(_FAINT, 0.85)
    choices = {}
    for label in (label for label, given in enumerate(found.given) if given is None):
        own = scores[:, label]
        ranked = [
            at
            for at in np.argsort(-own, kind="stable")
            if own[at] > max(own.max() / 2, chance[label])
        ]
        if ranked:
            is_alone = traits[ranked[0]].stands_alone
            ranked = (
                ranked[:1] if is_alone else [at for at in ranked if not traits[at].stands_alone]
            )
            choices[label] = [traits[at] for at in ranked[:3]]
    phrases = {label: [it.phrases[label] for it in some] for label, some in choices.items()}
    uses = Counter(frozenset(it[:most]) for it in phrases.values() for most in {2, max(len(it), 2)})
    selection, suggested = found.selection, {}
    taken = {NOISE, *selection.names.values(), *(group.name for group in selection.groups)}
    for label, words in phrases.items():
        words = words[: 2 + (uses[frozenset(words[:2])] > 1)]
        if uses[frozenset(words)] > 1 and (precise := choices[label][0].precise):
            words = [precise(label), *words[1:2]]
        name = ", ".join(words)
        numbered = (f"{name} ({number})" if number > 1 else name for number in count(1))
        suggested[label] = next(it for it in numbered if it not in taken)
        taken.add(suggested[label])
    return suggested


def _traits(found: Labelling, names: Any) -> Iterator[Trait]:
    table, rows, k = found.model.table, census(found), found.n_clusters
    frame = table.frame
    if names is None:
        codes = {name for name, it in frame.items() if may_be_id(name) and holds_numbers(it)}
        unfit = {*codes, table.source.choice.weights} - {*table.columns}
        places = [at for at, name in enumerate(frame) if name not in unfit]
        places = places[len(table.shown) * table.is_nameless :] or places
    else:
        places = places_of(table, names)
    if table.metric.is_geographic and {0, 1} <= set(places):
        own = np.split(rows.position, np.searchsorted(rows.group, np.arange(k) + 1))[:k]
        spots = zip(*centers(table, own), strict=True)
        yield Trait([_place(*spot) for spot in spots], np.full(k, _PLACE))
        places = [at for at in places if at > 1]
    for column in explaining(frame.iloc[rows.position, places]):
        kind, name = treatment(column, np.arange(len(column))), title(column.name)
        if kind == "text":
            words = rows.words(column, _WORDS)
            words = words.reindex(range(k)).fillna({"score": 0.0})
            # Where the distance has no column to read, it is most likely that of the text.
            scores = words["score"].to_numpy(float)
            is_embedded = not table.shown or table.is_nameless
            yield Trait(list(words["words"]), scores + 2 * (scores > 0) * is_embedded, True)
        elif kind == "categorical":
            yield _by_category(rows, column, name, k)
        elif column.count():
            yield _by_order(rows, column, name, k, is_rate=kind == "rate")


def _by_order(rows: Census, column: Column, name: str, k: int, is_rate: bool) -> Trait:
    present = np.flatnonzero(column.notna())
    values = Side.of(column, present, None).numbers()
    tally = Tally.of(values, rows.weight[present])
    edges = np.unique(tally.at(np.linspace(0, tally.total, _BINS + 1)))
    bins = np.searchsorted(edges, values)
    own, rest = _shares(rows, present, bins, len(edges), k)
    gaps = np.cumsum(own - rest, axis=1)
    low, high = gaps.max(axis=1).clip(0), (gaps[:, -1:] - gaps).max(axis=1)
    words = {"M": ("early", "late"), "m": ("short", "long")}.get(column.dtype.kind, ("low", "high"))
    phrases = [f"not {name}", name] if is_rate else [f"{word} {name}" for word in words]
    is_between = 4 * np.minimum(low, high) > np.maximum(low, high)
    which = np.where(is_between & (not is_rate), 2, high > low)
    scores = np.where(which == 2, 0.9 * (low + high), np.maximum(low, high))

    def precise(label: int) -> str:
        side = Side.of(column, np.flatnonzero(rows.group == label), rows.weight)
        if not len(side.cells):
            return f"no {name}"
        if is_rate:
            return f"{side.rate():.0%} {name}"
        median = side.median(side.tally())
        return f"{name} near {cell_text(median, 3)}"

    return Trait([(*phrases, f"mid {name}")[at] for at in which], scores.clip(0, 1), False, precise)


def _by_category(rows: Census, column: Column, name: str, k: int) -> Trait:
    cells, values = coded(column)
    present, codes = np.flatnonzero(cells.notna()), cells.fillna(-1).to_numpy(int)
    pairs = pd.Series(rows.weight[present]).groupby([rows.group[present], codes[present]]).sum()
    group, code = (pairs.index.get_level_values(at).to_numpy(int) for at in (0, 1))
    size, total = np.bincount(rows.group, rows.weight)[group], rows.weight.sum()
    rest = (pairs.groupby(level=1).transform("sum") - pairs) / (total - size)
    gaps = (pairs / size - rest).fillna(0.0).to_numpy()
    phrases, scores = [""] * (k + 1), np.zeros(k + 1)
    for at in pd.Series(gaps).groupby(group).idxmax():
        phrases[group[at]] = f"{name} {str(values[code[at]])[:_LONGEST]}".strip()
        scores[group[at]] = gaps[at]
    return Trait(phrases, scores)


def _shares(
    rows: Census, some: Indices, bins: Indices, width: int, k: int
) -> tuple[Floats, Floats]:
    """Return the shares (clusters, bins) of each cluster's rows, and of the rest of the table."""
    cells = np.bincount(rows.group[some] * width + bins, rows.weight[some], (k + 1) * width)
    sums, size = cells.reshape(k + 1, width), np.bincount(rows.group, rows.weight, k + 1)[:, None]
    is_open = (size > 0) & (size < size.sum())
    own = np.divide(sums, size, out=np.zeros(sums.shape), where=is_open)
    others = sums.sum(axis=0) - sums
    return own, np.divide(others, size.sum() - size, out=np.zeros(sums.shape), where=is_open)


def _place(latitude: float, longitude: float, radius: float) -> str:
    """Write a centre with as many decimals as tell places of its radius in kilometres apart."""
    digits = int(np.clip(np.ceil(np.log10(100 / max(radius, 0.01))), 0, 4))
    longitude = (longitude + 180) % 360 - 180
    north, east = "NS"[int(latitude < 0)], "EW"[int(longitude < 0)]
    return f"{abs(latitude):.{digits}f}°{north} {abs(longitude):.{digits}f}°{east}"
