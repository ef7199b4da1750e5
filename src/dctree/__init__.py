"""One exact tree that holds every density-based clustering of a table.

Importing the package registers the ``df.dc`` accessor.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dctree import accessor as accessor
from dctree.clustering import Clustering
from dctree.level_set_tree import LevelSetTree
from dctree.node import Node
from dctree.reachability import reachability_distances
from dctree.tree import DCTree

if TYPE_CHECKING:
    from dctree import sklearn as sklearn
    from dctree.widget import DCTreeWidget

__all__ = ["Clustering", "DCTree", "DCTreeWidget", "LevelSetTree", "Node", "reachability_distances"]

__version__ = "0.2.0"


def __getattr__(name: str) -> Any:
    if name == "DCTreeWidget":  # anywidget is slow to import
        from dctree.widget import DCTreeWidget

        return DCTreeWidget
    if name == "sklearn":  # scikit-learn is optional
        return import_module("dctree.sklearn")
    raise AttributeError(f"module 'dctree' has no attribute {name!r}")
