"""From the neighbour lists of an index's points to all that a build finds."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Ints, Longs
from dctree._engine import lists
from dctree._engine.costs import Costs, costs_of
from dctree._engine.index import Candidates, Edges, Index, Lengths, Neighbors
from dctree._engine.space import Space
from dctree._runtime.workers import Workers


class Graph(NamedTuple):
    """All that the searches of a build find, by rank."""

    core: Floats
    reduced_core: Floats  # the core distance as the searches compare it
    border: Floats  # the least eps at which a core row is within eps; at most ``core``
    anchor: Ints  # that core row, or the row's own first copy where no other is sooner
    edges: Edges  # which tied ones depends on the path: store ``Cloud.spanning_tree`` instead


def graph_of(
    index: Index, near: Neighbors, first: Ints, space: Space, alpha: float, workers: Workers
) -> Graph:
    """Return the graph, with an entry for each point. ``first`` has the rank of each in the index.

    ``near`` is freed as soon as may be, so the caller should not hold it.
    """
    costs, lengths = costs_of(space, alpha, near.core), Lengths(near.distance)
    if near.distance.shape != near.point.shape:
        lengths = Lengths(near.distance[:0], int(space.norm or 0), index.points)
    candidates = lists.to_candidates(near, lengths, costs.core, index.rank, True, workers)
    border, anchor = _borders(index, costs, candidates, first, workers)
    workers.stage = "spanning tree"
    edges = index.spanning_tree(costs.core, candidates, workers)
    del near, lengths, candidates
    core, reduced_core = np.empty(len(first)), np.empty(len(first))

    def by_rank(at: slice) -> None:
        place = index.rank[at].astype(np.intp)
        core[place], reduced_core[place] = costs.real_core(at), costs.core[at]
        edges.a[at], edges.b[at] = first.take(edges.a[at]), first.take(edges.b[at])
        edges.weight[at] = costs.heights(edges.weight[at])

    workers.spread(by_rank, len(first), 2**14, 2**15)
    return Graph(core, reduced_core, border, anchor, edges)


def with_copies(graph: Graph, first: Ints, copies: Longs) -> Graph:
    """Give each point's entries to its ``copies``. Each copy hangs on the one before."""
    core, reduced_core, border = (it.repeat(copies) for it in graph[:3])
    copy = np.delete(np.arange(len(core), dtype=np.int32), first)
    edges = Edges.chained([graph.edges, Edges(copy - 1, copy, core.take(copy))])
    return Graph(core, reduced_core, border, graph.anchor.repeat(copies), edges)


def _borders(
    index: Index, costs: Costs, candidates: Candidates, first: Ints, workers: Workers
) -> tuple[Floats, Ints]:
    """Return ``Graph.border`` and ``Graph.anchor`` for each point, in canonical order."""
    best = lists.confirm(candidates, index, index.points, costs.core, costs.core, workers)
    border, anchor = np.empty(len(first)), np.empty(len(first), np.int32)

    def note(at: slice) -> None:
        # Only a cost below the point's own core distance is searched for. The rest would
        # depend on the length of the path's neighbour lists.
        place, is_sooner = index.rank[at].astype(np.intp), best.cost[at] < costs.core[at]
        border[place] = np.minimum(costs.heights(best.cost[at]), costs.real_core(at))
        anchor[place] = np.where(is_sooner, first.take(best.point[at]), first[at])

    workers.spread(note, len(first), 2**14, 2**15)
    return border, anchor
