"""A clustering under edit: each gesture, with undo and redo. It knows nothing of widgets."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np

from dctree._arrays import Indices, Longs
from dctree._checks import choice, whole
from dctree._tree import Tree
from dctree._view.colours import assign_colours, colours_of, keep_colours
from dctree._view.palette import PALETTE
from dctree._widget.kinds import kind_of
from dctree.clustering import Clustering, Rule

_UNDO_STEPS = 200


class Step(NamedTuple):
    """All that undo restores. It holds no labels, which would take megabytes a step."""

    nodes: Longs
    rule: Rule
    names: dict[int, str]
    colours: Longs
    origin: str  # "hand", "cut", "code" or the name of a rule of the menu
    min_size: int


class Editor:
    """The present clustering of a tree. An edit that raises changes nothing."""

    def __init__(self, tree: Tree, clustering: Clustering | None = None) -> None:
        self.tree, self.kind = tree, kind_of(tree)
        self.past: deque[Step] = deque(maxlen=_UNDO_STEPS)
        self.future: list[Step] = []
        self.clustering = tree._default() if clustering is None else self.check(clustering)
        origin = next(iter(self.kind.rules)) if clustering is None else _origin(clustering)
        min_size = max(self.clustering._min_size, self.kind.least_size)
        self.step = _step(self.clustering, colours_of(self.clustering), origin, min_size)

    @property
    def selected(self) -> list[int]:
        """The id of each cluster's node, by label."""
        return list(self.tree._ids(self.step.nodes).tolist())

    @property
    def cut_height(self) -> float | None:
        """The height of the cut, while the clusters are just what it gives."""
        return self.step.rule.eps if self.step.origin == "cut" else None

    def check(self, clustering: object) -> Clustering:
        """Return ``clustering`` if it is one of this tree."""
        if not isinstance(clustering, Clustering):
            raise TypeError(f"clustering must be a Clustering, not {type(clustering).__name__}.")
        if clustering.tree is not self.tree:
            raise ValueError("The clustering belongs to another tree. Run its to_code() on this.")
        return clustering

    def apply(self, edit: dict[str, Any]) -> None:
        """Carry out an edit from the page. ``Edit`` in ``js/src/protocol.ts`` lists them."""
        match edit:
            case {"kind": "select", "nodes": ids}:
                self.select(ids)
            case {"kind": "deselect", "node": node}:
                self.deselect(node)
            case {"kind": "cut", "height": height}:
                self.cut(height)
            case {"kind": "rule", "name": name, "k": k}:
                self.follow(name, k)
            case {"kind": "resize", "size": size}:
                self.resize(size)
            case {"kind": "fill", "on": on}:
                self.fill(on)
            case {"kind": "rename", "node": node, "name": name}:
                self.rename(node, name)
            case {"kind": "undo"}:
                self.undo()
            case {"kind": "redo"}:
                self.redo()
            case _:
                raise ValueError(f"There is no such edit as {edit!r}.")

    def adopt(self, clustering: Clustering) -> None:
        """Take a clustering as it is."""
        rule = self.check(clustering)._rule
        if rule == self.step.rule:  # a renaming, say, leaves the menu and the detail alone
            self._commit(clustering, self.step.origin)
        else:
            self._commit(
                clustering,
                _origin(clustering),
                rule.min_size and max(rule.min_size, self.kind.least_size),
            )

    def replace(self, ids: Any) -> None:
        """Select just these nodes."""
        nodes = self.tree.select(ids)._nodes
        self._by_hand(nodes, Rule(filled=self.step.rule.filled), self.step.names)

    def select(self, ids: list[int]) -> None:
        """Add nodes, releasing the clusters above and below them."""
        added, names = self.tree.select(ids)._nodes, dict(self.step.names)
        released = self._overlapping(added)
        # As in Clustering.merge, the largest named cluster hands its name up.
        named = [node for node in self.step.nodes[released].tolist() if node in names]
        if len(added) == 1 and named and added[0] < named[0]:
            names[int(added[0])] = names[named[0]]
        self._by_hand(np.r_[self.step.nodes[~released], added], self.step.rule, names)

    def deselect(self, node_id: int) -> None:
        """Release the clusters at and below a node."""
        kept = self.step.nodes[~self._overlapping(self.tree._nodes(node_id))]
        self._by_hand(kept, self.step.rule if len(kept) else Rule(), self.step.names)

    def cut(self, height: float | None) -> None:
        """Cut the tree, or with ``None`` keep the clusters and drop the cut."""
        if height is None:
            self._commit(self.clustering, "hand")
        else:
            self._commit(self._named(self.kind.cut(float(height), self.step.min_size)), "cut")

    def follow(self, name: str, k: int) -> None:
        """Select by a rule of the menu."""
        choice("rule", name, self.kind.rules)
        rule = self.kind.rules[name]
        self._commit(self._named(rule.select(k if rule.takes_k else self.step.min_size)), name)

    def resize(self, min_size: int) -> None:
        """Change the detail. A cut or a rule that goes by the minimum size is applied again."""
        min_size = whole("min_cluster_size", min_size, self.kind.least_size)
        origin = self.step.origin
        rule, clustering = self.kind.rules.get(origin), self.clustering
        if self.cut_height is not None:
            clustering = self._named(self.kind.cut(self.cut_height, min_size))
        elif rule is not None and not rule.takes_k:
            clustering = self._named(rule.select(min_size))
        elif origin == "hand":
            clustering = self._rebuilt(self.step.rule._replace(min_size=min_size), self.step.names)
        if self.step.rule.filled:
            clustering = clustering.fill_noise()
        self._commit(clustering, origin, min_size)

    def fill(self, on: bool) -> None:
        """Give the noise to the nearest clusters, or take it back."""
        rule = self.step.rule
        if on:
            clustering = self.clustering.fill_noise()
        else:
            call, filling, _ = (rule.call or "").partition(".fill_noise()")
            unfilled = rule._replace(filled=False, call=call if filling else None)
            clustering = self._rebuilt(unfilled if rule.filled else rule, self.step.names)
        self._commit(clustering, self.step.origin)

    def rename(self, node_id: int, name: str) -> None:
        """Name the cluster at a node, or with an empty name give it back its number."""
        found = np.flatnonzero(self._overlapping(self.tree._nodes(node_id)))
        if len(found) != 1:
            raise ValueError("The cluster to rename is no longer selected.")
        names = self.step.names | {int(self.step.nodes[found[0]]): name}
        given = {node: name for node, name in names.items() if name != ""}
        self._commit(self._rebuilt(self.step.rule, given), self.step.origin)

    def undo(self) -> None:
        """Go back one edit, if there is one."""
        if self.past:
            self.future.append(self._restore(self.past[-1]))
            self.past.pop()

    def redo(self) -> None:
        """Repeat the edit that was last undone, if there is one."""
        if self.future:
            self.past.append(self._restore(self.future[-1]))
            self.future.pop()

    def _restore(self, step: Step) -> Step:
        return self._enter(Clustering(self.tree, step.nodes, step.rule, step.names), step)

    def _overlapping(self, nodes: Indices) -> Any:
        """Mark the clusters that lie above, at or below any of the disjoint ``nodes``."""
        start, count = self.tree._hierarchy.start, self.tree._hierarchy.count
        nodes, present = np.sort(nodes), self.step.nodes
        ended = np.searchsorted(start[nodes] + count[nodes], start[present], side="right")
        return ended < np.searchsorted(start[nodes], start[present] + count[present])

    def _by_hand(self, nodes: Indices, rule: Rule, names: dict[int, str]) -> None:
        rule = rule._replace(call=None, cost=None, min_size=self.step.min_size)
        self._commit(Clustering(self.tree, nodes, rule, _among(names, nodes)), "hand")

    def _named(self, clustering: Clustering) -> Clustering:
        """Return ``clustering`` with the names of the nodes that stay selected."""
        names = _among(self.step.names, clustering._nodes)
        if not names:
            return clustering
        return Clustering(self.tree, clustering._nodes, clustering._rule, names)

    def _rebuilt(self, rule: Rule, names: dict[int, str]) -> Clustering:
        return Clustering(self.tree, self.step.nodes, rule, names)

    def _commit(self, clustering: Clustering, origin: str, min_size: int | None = None) -> None:
        starts = self.tree._start[self.step.nodes].tolist()
        donors = list(zip(starts, self.step.colours.tolist(), strict=True))
        if origin != "hand" and set(clustering._nodes.tolist()) != set(self.step.nodes.tolist()):
            # A rule replaces every cluster, so only the first few, which differ, pass colours on.
            donors = donors[: len(PALETTE)]
        nodes = clustering._nodes
        colours = assign_colours(self.tree._start[nodes], self.tree._size[nodes], dict(donors))
        step = _step(clustering, colours, origin, min_size or self.step.min_size)
        self.past.append(self._enter(clustering, step))
        self.future.clear()

    def _enter(self, clustering: Clustering, step: Step) -> Step:
        """Make ``step`` the present, and return the step that was."""
        keep_colours(clustering, step.colours)
        left, self.clustering, self.step = self.step, clustering, step
        return left


def _step(clustering: Clustering, colours: Longs, origin: str, min_size: int) -> Step:
    return Step(clustering._nodes, clustering._rule, clustering._names, colours, origin, min_size)


def _origin(clustering: Clustering) -> str:
    if clustering._rule.call is None:
        return "hand"
    return "code" if clustering._rule.eps in (None, np.inf, -np.inf) else "cut"


def _among(names: dict[int, str], nodes: Indices) -> dict[int, str]:
    return {node: names[node] for node in nodes.tolist() if node in names}
