"""A view of one node of a tree."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from dctree._arrays import Longs
from dctree._hierarchy.nodes import children
from dctree._model import anchors, storage
from dctree._model.anchors import Place
from dctree._public import Public, inner
from dctree._table.spreading import by_row, marked

if TYPE_CHECKING:
    from dctree._tree import Tree

Anchor = storage.FirstAnchor  # format 1 names it here


class Node(Public[Place]):
    """A set of rows that is connected at some height. Get one from a tree or a clustering.

    Examples
    --------
    >>> from dctree import DCTree
    >>> root = DCTree([0, 1, 3, 7, 15], min_points=2).root
    >>> root.dist, [child.size for child in root.children]
    (8.0, [4, 1])
    """

    def __init__(self, tree: "Tree[Any]", node: int, anchor: anchors.Anchor | None = None) -> None:
        self._tree, self._inner = tree, Place(inner(tree), node, anchor)

    @property
    def id(self) -> int:
        """The number by which ``tree[id]`` finds this node. A row's id is its position."""
        model, node, _ = self._inner
        return int(model.ids(np.array([node]))[0])

    @property
    def dist(self) -> float:
        """The dc-distance between rows of different children; 0 for a row.

        On a ``LevelSetTree`` it is the node's lowest density.
        """
        model, node, _ = self._inner
        return model.dist(node)

    @property
    def size(self) -> Any:
        """The number of rows, or their weight: an int unless some weight is not whole."""
        model, node, _ = self._inner
        return model.hierarchy.mass[node].item()

    @property
    def parent(self) -> Node | None:
        """The node above, or ``None`` at the root."""
        model, node, _ = self._inner
        return Node(self._tree, int(model.hierarchy.parent[node])) if node else None

    @property
    def children(self) -> list[Node]:
        """The nodes that merge here, largest first. Merges of equal height form one node."""
        model, node, _ = self._inner
        return [Node(self._tree, child) for child in children(model.hierarchy, node).tolist()]

    @property
    def leaves(self) -> Longs:
        """The positions of the rows, in rising order."""
        model, node, _ = self._inner
        return np.sort(model.rows.position[model.rows.slots(node)]).astype(np.int64)

    @property
    def index(self) -> "pd.Index[Any]":
        """The index labels of the rows."""
        if (table := self._inner.model.table).source.grid is None:
            return table.index[self.leaves]
        inside = by_row(table, marked(table, self.leaves).astype("boolean")).fillna(False)
        return inside[inside].index

    def __repr__(self) -> str:
        return f"Node(id={self.id}, size={self.size}, dist={self.dist:.4g})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and inner(other)[:2] == self._inner[:2]

    def __hash__(self) -> int:
        return hash(self._inner[:2])

    def __getstate__(self) -> storage.State:
        return {"_tree": self._tree, **storage.store_place(self._inner)}

    def __setstate__(self, state: storage.State) -> None:
        self._tree = state["_tree"]
        self._inner = storage.load_place(inner(self._tree), state)
