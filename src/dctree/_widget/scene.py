"""The condensed tree as it is drawn, and where the clusters lie on it."""

from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Longs, Mask
from dctree._hierarchy.nodes import births
from dctree._view.branches import hosts, trace
from dctree._widget.editor import Editor


class Places(NamedTuple):
    """For each cluster, its branch, whether it only falls out of that, and where it begins."""

    branch: Longs
    small: Mask
    birth: Floats


class Scene:
    """The branches at the editor's minimum size, or at a larger one if those are too many."""

    def __init__(self, editor: Editor) -> None:
        self._editor, model = editor, editor.model
        self.min_size = editor.min_size
        self.condensed, self.drawn_size = editor.branches
        self.branches = trace(model.drawn, self.condensed)
        self.bottom, self.root_birth = editor.kind.extent(float(self.branches.death.min()))

    def places(self) -> Places:
        """Return where the present clusters lie."""
        hierarchy, nodes = self._editor.model.drawn, self._editor.found.nodes
        cut = self._editor.cut_height
        birth = np.minimum(births(hierarchy, nodes), self.root_birth if cut is None else cut)
        branch = hosts(self.condensed, hierarchy.parent, nodes)
        return Places(branch, self.condensed.holding(nodes) < 0, birth)
