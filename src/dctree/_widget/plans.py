"""Carries out a plan on a tree, by the very calls that its code would make."""

from operator import truediv
from typing import TYPE_CHECKING, Any

from dctree._model.labelling import Labelling
from dctree._model.plan import Plan, Where, calls
from dctree._public import inner

if TYPE_CHECKING:
    from dctree._tree import Tree


def follow(tree: "Tree[Any]", plan: Plan) -> Labelling:
    """Return the clustering of a plan, which may have been read from JSON."""
    named = {str(name): name for name in tree.columns}

    def node(where: Where) -> object:
        given = where | {"share": truediv(*where["share"])}
        if "grown" in where:
            given["grown"] = truediv(*where["grown"][0]), where["grown"][1]
        if isinstance(where.get("row"), list):
            given["row"] = tuple(where["row"])
        if isinstance(where.get("near"), dict):
            given["near"] = {named[str(name)]: it for name, it in where["near"].items()}
        return tree.node(**given)

    result: Any = tree
    for call in calls(plan, node):
        result = getattr(result, call.method)(*call.subjects, **call.options)
    found: Labelling = inner(result)
    return found
