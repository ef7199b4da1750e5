"""A choice of clusters from a tree, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from dctree._arrays import Longs

Fringe = bool | Literal["all"]


class Rule(NamedTuple):
    """What becomes of the rows outside the clusters' nodes."""

    height: float | None = None  # of the cut, which is as far as the clusters reach
    border: bool = False  # DBSCAN's border rows at that height join their clusters
    fringe: Fringe = False  # each cluster takes its thin edge, or with "all" every row but outliers
    filled: bool = False  # then every other row joins the nearest cluster
    spares: bool = False  # unless it is nearer to a dropped one, which was dropped after the fill


class Recipe(NamedTuple):
    """The call on the tree that gives a selection's nodes."""

    method: str
    arguments: Mapping[str, object]
    fills: bool = False  # the call itself fills the noise
    is_default: bool = False  # it leaves the choice to a default, which a release may change

    @staticmethod
    def of(method: str, /, **arguments: object) -> Recipe:
        """Return the recipe of a call, without the arguments that are ``None``."""
        return Recipe(method, {name: it for name, it in arguments.items() if it is not None})


class Group(NamedTuple):
    """Selected nodes that make one cluster."""

    name: str | None
    nodes: frozenset[int]


@dataclass(frozen=True, eq=False)
class Selection:
    """Disjoint nodes, each a cluster or a part of one. It holds nothing for each row.

    A *region* is the node of a cluster that was split or dropped. It still takes rows by the rule,
    so that no other cluster changes, and hands them to the nodes inside it, or to the noise.
    """

    nodes: Longs
    rule: Rule = field(default_factory=Rule)
    min_size: int | None = None  # of the branches that it goes by; None for the tree's default
    recipe: Recipe | None = None  # None once its nodes are edited, or if they were picked by hand
    cost: float | None = None  # of a k-median or a k-means
    names: Mapping[int, str] = field(default_factory=dict)  # those that were given, by node
    colours: Mapping[int, int] = field(default_factory=dict)  # those handed down, by first slot
    groups: tuple[Group, ...] = ()  # in the order they were made: one may hold earlier ones
    regions: Longs = field(default_factory=lambda: np.empty(0, np.int64))  # rising

    @property
    def cut(self) -> float | None:
        """The height of the cut that gives just these nodes, if one does."""
        return None if self.recipe is None else self.rule.height

    def outer_groups(self) -> dict[int, int]:
        """Return for each grouped node the place in ``groups`` of the last one that holds it."""
        return {node: at for at, group in enumerate(self.groups) for node in group.nodes}
