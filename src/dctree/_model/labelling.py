"""A selection applied to its model: the cluster of every row."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dctree._arrays import Indices, Ints, Longs, Mask, Sizes, inverse
from dctree._basins.basins import Basins
from dctree._basins.fringe import with_fringe
from dctree._hierarchy.condense import Condensed
from dctree._hierarchy.nodes import below, topmost
from dctree._model.colours import colours_of
from dctree._model.distance_model import need_distances
from dctree._model.model import Model
from dctree._model.selection import Rule, Selection

NOISE = "Noise"


@dataclass(frozen=True, eq=False)
class Labelling:
    """Labels number the clusters from the largest down, and noise is -1."""

    model: Model
    selection: Selection  # its nodes start with each cluster's largest, by label
    owner: Ints  # the label of each node
    node_sizes: Sizes  # the weight that goes with each node
    sizes: Sizes  # by label
    parts: Ints  # by slot: the place of the node that a row goes with, or -1
    labels: Ints  # by slot
    settled: Mask  # the slots that the fill leaves alone, and goes by

    @property
    def nodes(self) -> Longs:
        return self.selection.nodes

    @property
    def n_clusters(self) -> int:
        return len(self.sizes)

    @property
    def leads(self) -> Longs:
        """The largest node of each cluster."""
        return self.nodes[: self.n_clusters]

    @property
    def min_size(self) -> int:
        return self.selection.min_size or self.model.default_size

    @cached_property
    def given(self) -> list[str | None]:
        """The name that each cluster was given, if any."""
        names, groups, outer = self.selection.names, self.selection.groups, self._outer
        return [
            groups[outer[node]].name if node in outer else names.get(node)
            for node in self.leads.tolist()
        ]

    @cached_property
    def names(self) -> list[str]:
        """Each cluster's name. A given name has the right of way over a numbered one."""
        names, taken = [], set(self.given)
        for label, name in enumerate(self.given):
            numbered = f"Cluster {label}"
            while numbered in taken:
                numbered += "*"
            names.append(name or numbered)
        return names

    @cached_property
    def label_named(self) -> dict[str, int]:
        return {name: label for label, name in enumerate(self.names)}

    @cached_property
    def colours(self) -> Longs:
        """Each cluster's place in the palette."""
        return colours_of(self.model, self.leads, self.selection.colours)

    @cached_property
    def claimants(self) -> Longs:
        """The rising nodes that take rows by the rule: the topmost of the nodes and regions."""
        return _topmost(self.model, np.union1d(self.nodes, self.selection.regions))

    @property
    def basins(self) -> Basins:
        return _basins(self.model, self.claimants)

    @cached_property
    def _outer(self) -> dict[int, int]:
        return self.selection.outer_groups()

    def group_of(self, label: int) -> int | None:
        """Return the place of a cluster among the selection's groups, if it is one."""
        return self._outer.get(int(self.nodes[label]))

    def nodes_of(self, labels: Indices | list[int]) -> Longs:
        """Return the nodes of some clusters."""
        return self.nodes[np.isin(self.owner, labels)]

    def members(self) -> list[Longs]:
        """Return the rising slots of each cluster."""
        return _slots_by(self.labels, self.n_clusters)

    def joined(self) -> list[Longs]:
        """Return the rising slots that go with each node, apart from those that the fill gave."""
        return _slots_by(np.where(self.settled, self.parts, -1), len(self.nodes))

    def condensed(self) -> Condensed:
        """Return the branches at this selection's minimum size."""
        return self.model.condensed(self.min_size)

    def core(self) -> Mask:
        """Mark the slots that lie in a node of their cluster."""
        return self.model.rows.owners(self.nodes) >= 0


def label_rows(model: Model, selection: Selection) -> Labelling:
    """Give each row its cluster: by the node that holds it, or else by the selection's rule."""
    nodes, rule, regions = np.sort(selection.nodes), selection.rule, selection.regions
    if len(regions):
        every = np.union1d(nodes, regions)
        places = _through_regions(model, every, regions, rule)
        parts = inverse(np.searchsorted(every, nodes), len(every) + 1)[places]
        settled = (places if rule.spares else parts) >= 0
    else:
        settled = (parts := _claimed(model, nodes, rule)) >= 0
    if rule.filled and settled.any() and len(rest := np.flatnonzero(~settled)):
        parts[rest] = parts[model.nearest_to_own(rest, settled)]

    node_sizes = model.sizes(parts + 1, len(nodes) + 1)[1:]
    order, owner, sizes = _by_size(nodes, node_sizes, selection)
    parts = np.append(inverse(order), np.int32(-1))[parts]
    labels = parts if len(sizes) == len(nodes) else np.append(owner, np.int32(-1))[parts]
    selection = replace(selection, nodes=nodes[order].astype(np.int64))
    return Labelling(model, selection, owner, node_sizes[order], sizes, parts, labels, settled)


def _by_size(nodes: Longs, sizes: Sizes, selection: Selection) -> tuple[Longs, Ints, Sizes]:
    """Order the rising ``nodes``. Return that order, their labels in it, and each label's size."""
    lead = np.arange(len(nodes))
    for group in selection.groups:
        places = np.searchsorted(nodes, sorted(group.nodes))
        lead[places] = places[sizes[places].argmax()]
    totals = np.bincount(lead, sizes, len(nodes)).astype(sizes.dtype)
    is_part = lead != np.arange(len(nodes))
    order = np.argsort(np.where(is_part, 1, -totals), kind="stable")
    return order, inverse(order)[lead[order]], totals[order[: np.count_nonzero(~is_part)]]


def _claimed(model: Model, nodes: Longs, rule: Rule) -> Ints:
    """Return for each slot which of the disjoint ``nodes`` holds it or takes it, or -1."""
    owners = model.rows.owners(nodes)
    if rule.border and rule.height is not None:
        _add_borders(model, owners, rule.height)
    if not rule.fringe:
        return owners
    return with_fringe(model.hierarchy, _basins(model, nodes), owners, rule.fringe == "all")


def _through_regions(model: Model, every: Longs, regions: Longs, rule: Rule) -> Ints:
    """Return each slot's place in ``every``. A region's row goes to the nearest node inside it."""
    outer = _topmost(model, every)
    places = np.append(np.searchsorted(every, outer), -1).astype(np.int32)
    places = places[_claimed(model, outer, rule)]
    for region in regions.tolist():  # from the outermost in
        if not len(inside := _topmost(model, below(model.hierarchy, every, region))):
            continue
        slots = np.flatnonzero(places == np.searchsorted(every, region))
        owners = model.rows.owners(inside)
        if len(inside) > 1 and owners.max() >= 0 and len(shed := slots[owners[slots] < 0]):
            owners[shed] = owners[model.nearest_to_own(shed, owners >= 0)]
        places[slots] = np.searchsorted(every, inside)[owners[slots].clip(0)]
    return places


def _slots_by(numbers: Indices, count: int) -> list[Longs]:
    keys = (numbers + 1).astype(np.min_scalar_type(count))  # which NumPy sorts by radix
    ends = np.cumsum(np.bincount(keys, minlength=count + 1))
    return np.split(np.argsort(keys, kind="stable"), ends[:-1])[1:]


def _topmost(model: Model, rising: Longs) -> Longs:
    return rising[topmost(model.hierarchy, rising)]


def _basins(model: Model, nodes: Longs) -> Basins:
    return need_distances(model, "fringe").basins_for(len(nodes))


def _add_borders(model: Model, labels: Ints, eps: float) -> None:
    """Give DBSCAN's border rows their labels, in place."""
    graph, slot = need_distances(model, "eps").graph, model.rows.slot_of_rank
    ranks = np.flatnonzero((graph.border <= eps) & (graph.core > eps))
    ranks = ranks[labels[slot[ranks]] < 0]
    labels[slot[ranks]] = labels[slot[graph.anchor[ranks]]]
