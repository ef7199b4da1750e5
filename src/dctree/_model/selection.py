"""A choice of clusters from a tree, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from dctree._arrays import Longs

Fringe = bool | Literal["all"]


class Rule(NamedTuple):
    """What becomes of the rows outside the clusters' nodes."""

    height: float | None = None  # of the cut, which is as far as the clusters reach
    border: bool = False  # DBSCAN's border rows at that height join their clusters
    fringe: Fringe = False  # each cluster takes its thin edge, or with "all" every row but outliers
    filled: bool = False  # then every other row joins the nearest cluster


class Recipe(NamedTuple):
    """The call on the tree that gives a selection's nodes."""

    method: str
    arguments: Mapping[str, object]
    fills: bool = False  # the call itself fills the noise
    is_default: bool = False  # it leaves the choice to a default, which a release may change

    @staticmethod
    def of(method: str, /, **arguments: object) -> "Recipe":
        """Return the recipe of a call, without the arguments that are ``None``."""
        return Recipe(method, {name: it for name, it in arguments.items() if it is not None})


@dataclass(frozen=True, eq=False)
class Selection:
    """Disjoint nodes, each a cluster. It holds nothing for each row, so it is cheap to keep."""

    nodes: Longs
    rule: Rule = field(default_factory=Rule)
    min_size: int | None = None  # of the branches that it goes by; None for the tree's default
    recipe: Recipe | None = None  # None once it is edited, or if it was picked by hand
    cost: float | None = None  # of a k-median or a k-means
    names: Mapping[int, str] = field(default_factory=dict)  # those that were given, by node
    colours: Mapping[int, int] = field(default_factory=dict)  # those handed down, by first slot

    @property
    def cut(self) -> float | None:
        """The height of the cut that gives just these clusters, if one does."""
        return None if self.recipe is None else self.rule.height
