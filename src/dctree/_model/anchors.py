"""Finds a node by a place and a share of the rows, which outlast a change of data."""

import math
import reprlib
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from dctree._arrays import Floats, Longs
from dctree._checks import amount, warn
from dctree._hierarchy.nodes import ancestors, births
from dctree._model.likeness import FACTOR, Extent, likeness, node_sample
from dctree._model.model import Model
from dctree._model.typical import typical

_SIZE_TOLERANCE = 0.25
_NEAREST = 8  # rows that a search starts from, as the very nearest may be a stray


class Lost(ValueError):
    """The data has no such node."""


class Sought(NamedTuple):
    """The cluster that a node is to give, on data that has changed."""

    point: Floats
    extent: Extent
    words: str


class Anchor(NamedTuple):
    """How a node was found: from which leaf, and which nodes above that would do as well."""

    leaf: int
    top: int
    bottom: int
    by_share: bool = False  # and not by size
    optional: bool = False
    cluster: Sought | None = None


class Place(NamedTuple):
    """A node of a model, and its anchor if it was found by one."""

    model: Model
    node: int
    anchor: Anchor | None = None


class Spot(NamedTuple):
    """Where a search starts: the leaves nearest to a scaled row, or the leaf of a named one."""

    leaves: list[int]
    words: str
    point: Floats | None = None  # (1, columns)
    distance: float = 0.0  # to the first leaf's row


def by_size(model: Model, spot: Spot, size: float, cells: int | None) -> Place:
    """Return the node closest to ``size`` rows among those that hold a spot."""
    path = ancestors(model.hierarchy, spot.leaves[0], FACTOR * size)
    mass = model.hierarchy.mass[path]
    node = _by_cells(model, path, int(np.abs(mass - size).argmin()), cells)
    found = model.hierarchy.mass[node].item()
    message = f"The closest node there has {model.amount(found)}, not {amount(size)}."
    if abs(found - size) > _SIZE_TOLERANCE * size:
        raise Lost(f"{message} The data or the options have changed too much to tell.")
    _need_near(model, spot, node)
    if found != size:
        warn(f"{message} The data or the options may have changed.")
    fitting = path[(mass <= (1 + _SIZE_TOLERANCE) * size) & (mass >= size / FACTOR)]
    return Place(model, node, Anchor(spot.leaves[0], int(fitting[0]), int(fitting[-1])))


def by_share(
    model: Model,
    spot: Spot,
    share: float,
    radius: float | None,
    grown: Extent | None,
    cells: int | None,
) -> Place:
    """Return the node around a spot that is most like one of a ``share`` and any ``radius``.

    ``grown`` is the extent of its cluster, if that is larger.
    """
    extent = grown if radius is None else Extent(share, radius)
    path, more = _by_share(model, spot.leaves[0], share, FACTOR)
    leaf, misfit, cluster = spot.leaves[0], np.abs(more), None
    if extent and spot.point is not None and not (spot.distance == 0 and 0 in more):
        cluster = Sought(spot.point, grown or extent, spot.words)
        fits = (_by_extent(model, it, spot.point, extent) for it in spot.leaves)
        leaf, path, misfit = min(fits, key=lambda it: it.misfit.min(initial=np.inf))
    if not len(path):
        raise Lost(unlike(spot.words, share))
    node = _by_cells(model, path, int(misfit.argmin()), cells)
    if not extent:
        _need_near(model, spot, node)
    return Place(model, node, Anchor(leaf, int(path[0]), int(path[-1]), True, False, cluster))


def unlike(words: str, share: float) -> str:
    return (
        f"No cluster near {words} is like the one with {100 * share:.3g}% of the rows: too few lie "
        "there, or they have run into others. The data or the options have changed too much. Add "
        "optional=True to that node to go on without it, or carry the names over with align."
    )


def landmark(model: Model, node: int) -> int:
    """Return the position of the row that a node is known by: a dense one near its centre."""
    return int(model.rows.position[typical(model, node_sample(model, node), 1)[0]])


def spot_near(model: Model, near: Any) -> Spot:
    """Return the spot of the row that is nearest to some values."""
    model.table.need_coordinates("near (give row= instead)")
    points = model.table.match(near).points
    if len(points) != 1:
        raise ValueError(f"near must be one row with a number for each column, not {near!r}.")
    with model.workers() as workers:
        distance, rank = model.cloud.neighbors_of(
            model.cloud.space.embed(points), _NEAREST, workers
        )
    leaves = model.row_leaves[model.rows.slot_of_rank[rank[:, 0]]].tolist()
    return Spot(leaves, reprlib.repr(near), points, float(distance[0, 0]))


def spot_at(model: Model, row: Hashable) -> Spot:
    """Return the spot of the row with an index label."""
    index = model.table.index
    slots = np.atleast_1d(model.rows.slot[index.get_loc(row) if row in index else slice(0)])
    if len(slots) != 1:
        raise Lost(f"row must be the index label of one row, and {len(slots)} have {row!r}.")
    if slots[0] < 0:
        raise Lost(f"Row {row!r} was left out of the tree.")
    return Spot([int(model.row_leaves[slots[0]])], f"row {row!r}")


class _Fit(NamedTuple):
    leaf: int
    path: Longs  # those of the nodes above it that would do
    misfit: Floats


def _by_share(model: Model, leaf: int, share: float, factor: float) -> tuple[Longs, Floats]:
    """Return the nodes above a leaf within a ``factor`` of a share, and their log ratios to it."""
    mass = model.hierarchy.mass
    path = ancestors(model.hierarchy, leaf, factor * share * mass[0])
    ratio = mass[path] / mass[0] / share
    fits = (ratio <= factor) & (ratio >= 1 / factor)
    return path[fits], np.log(ratio[fits])


def _by_extent(model: Model, leaf: int, point: Floats, extent: Extent) -> _Fit:
    path, more = _by_share(model, leaf, extent.share, FACTOR**2)
    if not len(path):
        return _Fit(leaf, path, more)
    slots, start = node_sample(model, int(path[0])), model.rows.start[path]
    runs = slots.searchsorted([start, start + model.rows.count[path]])
    _, wider, fits = likeness(model, point, extent, slots, runs, model.hierarchy.mass[path])
    # A fragment can have just the share, so more rows cost little and a gap above the node helps.
    low, high = model.hierarchy.height[path], births(model.hierarchy, path)
    gap = np.divide(high, low, out=np.ones(len(path)), where=(low > 0) & (low < high))
    whole = np.minimum(2 * np.log(model.table.metric.lengths(gap)), math.log(FACTOR) / 2)
    return _Fit(leaf, path[fits], (np.maximum(-more, more / 4) + 2 * np.abs(wider) - whole)[fits])


def _by_cells(model: Model, path: Longs, at: int, cells: int | None) -> int:
    """Of the nodes on a path with the rows of one, take that closest to a number of ``cells``."""
    if cells is None:
        return int(path[at])
    alike = path[model.hierarchy.mass[path] == model.hierarchy.mass[path[at]]]
    return int(alike[np.abs(model.hierarchy.span[alike] - cells).argmin()])


def _need_near(model: Model, spot: Spot, node: int) -> None:
    """Refuse a spot that is farther from a node than that is wide."""
    if spot.point is None or spot.distance <= max(model.hierarchy.height[spot.leaves[0]], 0):
        return
    slots = node_sample(model, node)
    distances = model.apart(spot.point, slots)
    if len(slots) > 1 and 2 * distances.min() > np.quantile(distances, 0.9, method="higher"):
        raise Lost(f"No rows lie near {spot.words}. The data or the options have changed.")
