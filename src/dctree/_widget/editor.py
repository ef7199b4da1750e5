"""A clustering under edit: each gesture. It knows nothing of widgets."""

from dataclasses import replace
from typing import Any

import numpy as np

from dctree._arrays import Longs
from dctree._checks import choice, whole
from dctree._hierarchy.nodes import overlapping, topmost
from dctree._model import edits, gather, splits
from dctree._model.labelling import Labelling, label_rows
from dctree._model.selection import Rule, Selection
from dctree._select.by_hand import by_hand
from dctree._view.lasso import votes
from dctree._widget import details
from dctree._widget.builds import Build
from dctree._widget.history import History, opening, origin_of


class Editor(History):
    """The edits of one tree's clustering. One that raises changes nothing."""

    def apply(self, edit: dict[str, Any]) -> None:
        """Carry out an edit from the page. ``Edit`` in ``js/src/protocol.ts`` lists them."""
        self.check_tree(edit)
        match edit:
            case {"kind": "select", "nodes": ids}:
                self.select(ids)
            case {"kind": "clear"}:
                self.clear()
            case {"kind": "release", "nodes": ids}:
                self.release(ids)
            case {"kind": "keep", "nodes": ids}:
                self.keep(ids)
            case {"kind": "group", "nodes": ids}:
                self.group(ids)
            case {"kind": "split", "node": node}:
                self.split(node)
            case {"kind": "lasso", "x": x, "y": y, "corners": corners}:
                self.lasso(x, y, corners)
            case {"kind": "suggest"}:
                self.suggest()
            case {"kind": "back"}:
                self.back()
            case {"kind": "cut", "height": height}:
                self.cut(height)
            case {"kind": "method", "name": name, "k": k}:
                self.follow(name, k)
            case {"kind": "resize", "size": size}:
                self.resize(size)
            case {"kind": "fill", "on": on}:
                self._commit(edits.fill(self.found.selection, bool(on)), self.origin)
            case {"kind": "rename", "node": node, "name": name}:
                self.rename(node, name)
            case {"kind": "name", "name": name}:
                if self.made is None:
                    raise ValueError(f"There was no new cluster to name “{name}”.")
                self.rename(int(self.model.ids(np.array([self.made]))[0]), name)
            case {"kind": "undo"}:
                self.undo()
            case {"kind": "redo"}:
                self.redo()
            case _:
                raise ValueError(f"There is no such edit as {edit!r}.")

    def adopt(self, found: Labelling, build: Build) -> None:
        """Take a clustering as it is, colours included."""
        old, new = self.found.selection, found.selection
        is_same = (new.rule, new.min_size, new.recipe) == (old.rule, old.min_size, old.recipe)
        # A renaming, say, leaves the menu and the detail alone.
        if build is not self.build:
            self.take(*opening(build, found))
        elif is_same and np.array_equal(np.sort(old.nodes), np.sort(new.nodes)):
            self._enter(found, self.origin)
        else:
            size = max(new.min_size or self.min_size, self.kind.least_size)
            self._enter(found, origin_of(new), size)

    def select(self, ids: list[int]) -> None:
        """Add some branches, and release the clusters above and below them."""
        former = self.build.former
        nodes = former.on_branches(self.found, self.branches[0], self._disjoint(ids))
        self._by_hand(former.regrouped(edits.add(self.found, nodes)))

    def replace(self, ids: list[int]) -> None:
        """Select just these nodes, with no cut."""
        nodes, old = self._disjoint(ids), self.found
        if np.isin(nodes, old.nodes).all():
            picked = self._released(np.setdiff1d(old.nodes, nodes))
        else:
            picked = replace(edits.pick(old, nodes), regions=nodes[:0])
        self._by_hand(replace(picked, rule=picked.rule._replace(height=None, border=False)))

    def release(self, ids: list[int]) -> None:
        """Release the selected nodes above, at and below some nodes."""
        self._by_hand(self._released(self._at(ids)))

    def keep(self, ids: list[int]) -> None:
        """Release all but the clusters in some branches. A branch with none is selected."""
        found, nodes = self.found, self._outermost(ids)
        inside = np.setdiff1d(self._at(ids), gather.holding(found, nodes))
        if len(bare := nodes[~overlapping(self.model.hierarchy, nodes, inside)]):
            found = label_rows(self.model, edits.add(found, bare))
        others = found.nodes[~overlapping(self.model.hierarchy, found.nodes, nodes)]
        self._by_hand(replace(edits.drop(found, others), rule=found.selection.rule))

    def group(self, ids: list[int]) -> None:
        """Make one cluster of some clusters and branches."""
        self._gather(self._outermost(ids))

    def lasso(self, x: int, y: int, corners: Any) -> None:
        """Make one cluster of the branches that lie mostly in a polygon on two coordinates."""
        scatter, branches = self.build.scatter(self.found.nodes), self.branches[0]
        self.made = None  # so that after a failure no name goes to an earlier lasso's
        nodes = gather.enclosed(self.found, branches, votes(self.model, scatter, x, y, corners))
        if not len(nodes):
            raise ValueError("No branch lies mostly in the lasso. Widen it, or lower min size.")
        self._gather(nodes)

    def split(self, node_id: int) -> None:
        """Part a group into its clusters, or any other cluster into its large parts."""
        found, label = self.found, self.label_at(node_id)
        if len(found.nodes_of([label])) > 1 and (place := found.group_of(label)) is not None:
            return self._commit(edits.ungroup(found, [place]), self.origin)
        try:
            new = splits.split(found, label).selection
        except ValueError:
            cure = "To take a small branch off it, click that."
            raise ValueError(f"{found.names[label]} has no large parts. {cure}") from None
        size = max(min(self.min_size, new.min_size or self.min_size), self.kind.least_size)
        return self._commit(replace(new, min_size=size), "hand", size)

    def suggest(self) -> None:
        """Give each cluster with no name the one that is suggested."""
        found = self.found
        names = {int(found.leads[label]): it for label, it in details.suggestions(found).items()}
        self._commit(edits.rename(found.selection, names), self.origin)

    def clear(self) -> None:
        """Release every cluster, and with them any cut and fill."""
        self._by_hand(
            Selection(self.found.nodes[:0], Rule(fringe=self.found.selection.rule.fringe))
        )

    def cut(self, height: float | None) -> None:
        """Cut the tree, or with ``None`` keep the clusters and drop the cut."""
        if height is None:
            self._enter(self.found, "hand")
        else:
            cut = self.kind.cut(float(height), self.min_size)
            self._commit(edits.succeed(self.found, cut), "cut")

    def follow(self, name: str, k: int) -> None:
        """Select by a method of the menu."""
        choice("method", name, self.kind.methods)
        method = self.kind.methods[name]
        chosen = method.select(k if method.takes_k else self.min_size)
        self._commit(edits.succeed(self.found, chosen), name)

    def resize(self, min_size: int) -> None:
        """Change the detail. A cut or a method that goes by the minimum size is applied again."""
        min_size = whole("min_cluster_size", min_size, self.kind.least_size)
        method, old = self.kind.methods.get(self.origin), self.found.selection
        if self.cut_height is not None:
            new = edits.succeed(self.found, self.kind.cut(self.cut_height, min_size))
        elif method is not None and not method.takes_k:
            new = edits.succeed(self.found, method.select(min_size))
        else:
            new = replace(old, min_size=min_size) if self.origin == "hand" else old
        new = new if new.rule.filled == old.rule.filled else edits.fill(new, old.rule.filled)
        self._commit(new, self.origin, min_size)

    def rename(self, node_id: int, name: str) -> None:
        """Name the cluster at a node, or with an empty name give it back its number."""
        node = int(self.found.leads[self.label_at(node_id)])
        names = {node: None if name == "" else edits.as_name(name)}
        self._commit(edits.rename(self.found.selection, names), self.origin)
        self.remark = ""  # the old name was not lost by accident

    def label_at(self, node_id: int) -> int:
        """Return the one cluster above, at or below a node."""
        labels = set(self.found.owner[np.isin(self.found.nodes, self._at([node_id]))].tolist())
        if len(labels) != 1:
            raise ValueError("That cluster is no longer selected.")
        return int(labels.pop())

    def _at(self, ids: list[int]) -> Longs:
        """Return the selected nodes above, at and below some nodes."""
        nodes = self.found.nodes
        return nodes[overlapping(self.model.hierarchy, nodes, self._outermost(ids))]

    def _outermost(self, ids: list[int]) -> Longs:
        nodes = np.unique(self.model.nodes(ids))
        return nodes[topmost(self.model.hierarchy, nodes)]

    def _gather(self, nodes: Longs) -> None:
        self._by_hand(gather.gather(self.found, self.branches[0], nodes))
        self.made = int(nodes[0])

    def _released(self, nodes: Longs) -> Selection:
        """Drop some nodes. While the noise is being filled, their rows are filled too."""
        new = edits.drop(self.found, nodes)
        return replace(new, rule=self.found.selection.rule)

    def _disjoint(self, ids: list[int]) -> Longs:
        return by_hand(self.model, self.model.nodes(ids), Rule()).nodes

    def _by_hand(self, selection: Selection) -> None:
        self._commit(replace(selection, min_size=self.min_size), "hand")

    def _commit(self, selection: Selection, origin: str, min_size: int | None = None) -> None:
        selection = self.build.former.recalled(self.found, selection)
        self._enter(label_rows(self.model, selection), origin, min_size)
