"""Trees and clusterings as text."""

import heapq
from collections.abc import Iterator

import numpy as np
import pandas as pd

from dctree._checks import amount
from dctree._hierarchy.condense import lifespans
from dctree._model.code import call_code
from dctree._model.labelling import Labelling
from dctree._model.model import Model
from dctree._table import scales
from dctree._table.columns import listing
from dctree._view.summary import overview

_LINES = 15
_CHILDREN = 6
_SECONDS = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}


def clustering_text(found: Labelling) -> str:
    """Say where a clustering came from, and list its largest clusters."""
    model = found.model
    k, n, kept = found.n_clusters, model.rows.n_input, len(found.labels)
    total = n if model.weights is None else model.hierarchy.mass[0]
    noise = model.hierarchy.mass[0] - found.sizes.sum()
    header = (
        f"Clustering from {call_code(found.selection) or 'a selection'}: {k:,} "
        f"cluster{'s' * (k != 1)}, {amount(noise)} of {model.amount(total)} noise"
        + (f", {n - kept:,} left out" if n > kept else "")
    )
    if not k:
        return header
    formats = {"size": amount, "share": "{:.1%}".format}
    table = overview(found).rename_axis(None)
    text = table.to_string(max_rows=20, formatters=formats, float_format="{:.4g}".format)
    return f"{header}\n{text}"


def tree_text(model: Model) -> str:
    """Say what a tree was built from, and draw its main branches."""
    table, n, kept = model.table, model.rows.n_input, len(model.rows)
    facts = [f"{n:,} {table.source.noun}s" + f" ({n - kept:,} left out)" * (n > kept)]
    if table.metric.has_coordinates:
        facts.append(f"columns {listing(table.columns, 4)}")
    return f"{', '.join(facts + options(model))}\n{_outline(model)}"


def options(model: Model) -> list[str]:
    """Return a few words on each option that a tree was built with."""
    choice, words = model.table.source.choice, []
    if choice.ids:
        words.append(f"{listing(choice.ids)} left out as {'ids' if choice.ids[1:] else 'an id'}")
    if model.weights is not None:
        column = "" if choice.weights is None else f" from {choice.weights!r}"
        words.append(model.amount(model.hierarchy.mass[0]) + column)
    if grid := model.table.source.grid:
        words.append(f"resolution {grid.resolution:g} {model.table.metric.unit}".strip())
    return words + scales.words(model.table.scale) + model.options()


def cell_text(value: object, digits: int = 4) -> str:
    """Return a value as short text."""
    if isinstance(value, float | np.floating):
        value = float(value)
        if np.isnan(value):
            return "missing"
        is_long = 10 ** (digits - 1) <= abs(value) < 10 ** (digits + 3)
        return f"{value:.0f}" if is_long else f"{value:.{digits}g}"
    if isinstance(value, pd.Timestamp) and digits <= 4:
        return str(value.date())
    if isinstance(value, pd.Timestamp):
        return str(value.floor("s") if value.tz is None else value).removesuffix(" 00:00:00")
    if isinstance(value, pd.Timedelta) and digits <= 4:
        seconds = value.total_seconds()
        unit = next((it for it in _SECONDS if abs(seconds) >= 2 * _SECONDS[it]), "seconds")
        return f"{cell_text(seconds / _SECONDS[unit], 3)} {unit}"
    words = str(value)
    return words if len(words) <= 120 else f"{words[:119]}…"


def _outline(model: Model) -> str:
    """Draw the largest branches, with their ids, sizes and the levels at which they end."""
    branches = model.condensed(model.default_size)
    sizes, ids = model.hierarchy.mass[branches.top], model.ids(branches.top)
    ends = model.levels.read(lifespans(model.hierarchy, branches)[1])
    opened: dict[int, list[int]] = {}
    waiting, lines = [(0, 0)], 1
    while waiting and lines < _LINES - 1:
        branch = heapq.heappop(waiting)[1]
        opened[branch] = np.flatnonzero(branches.parent == branch).tolist()
        for child in opened[branch][:_CHILDREN]:
            heapq.heappush(waiting, (-sizes[child], child))
            lines += 1

    def draw(branch: int, lead: str, indent: str) -> Iterator[str]:
        verb = "splits" if branch in branches.parent else "ends"
        level = f"{verb} at {model.levels.name} {ends[branch]:.4g}"
        yield f"{lead}[{ids[branch]}] {model.amount(sizes[branch])}, {level}"
        below = opened.get(branch, [])
        for child in below[:_CHILDREN]:
            corner, rail = ("└─ ", "   ") if child == below[-1] else ("├─ ", "│  ")
            yield from draw(child, indent + corner, indent + rail)
        if len(below) > _CHILDREN:
            yield f"{indent}└─ and {len(below) - _CHILDREN:,} more"

    return "\n".join(draw(0, "", ""))
