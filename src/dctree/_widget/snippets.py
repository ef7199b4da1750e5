"""Code to paste, in terms of the variables that hold a widget and its tree."""

import os
import sys
from itertools import count
from typing import NamedTuple

from dctree._model.code import plan_code
from dctree._model.plan import MANY_NODES, Plan, is_literal, lists_nodes
from dctree._widget.builds import Build, Outer, Step
from dctree._widget.editor import Editor


class Variables(NamedTuple):
    """Expressions for a tree and its widget."""

    tree: str
    widget: str
    are_bound: bool = True


def variables(base: Build, widget: object, first: object) -> Variables:
    """Look for them among the notebook's. If the tree has no name, take one that is not in use.

    The widget was made for the tree ``first``, and may go by that.
    """
    space = dict(vars(sys.modules["__main__"]))

    def name_of(value: object, usual: str) -> str | None:
        names = [name for name, it in space.items() if it is value and name.isidentifier()]
        return usual if usual in names else next((it for it in names if it[0] != "_"), None)

    tree, of_widget = name_of(base.tree, "tree"), name_of(widget, "w")
    if (owner := name_of(first, "tree")) and vars(first).get("widget") is widget:
        of_widget = f"{owner}.widget"
    if of_widget and not base.is_assigned:
        tree = tree or f"{of_widget}.base_tree"
    free = next(name for name in (f"{'my_' * it}tree" for it in count()) if name not in space)
    return Variables(tree or free, of_widget or f"{tree or free}.widget", tree is not None)


def restoring_code(editor: Editor, names: Variables) -> str:
    """Return the statements that give a widget the editor's state, from its base on."""
    states: list[Outer | Editor] = [*editor.build.outers, editor]
    lines = [f"{names.widget}.tree = {names.tree}"] * editor.build.base.is_assigned
    try:
        for state in states:
            chosen = state.step.selection
            if lists_nodes(chosen) and len(chosen.nodes) + len(chosen.regions) > MANY_NODES:
                advice = f"{names.widget}.clustering.to_code() lists them"
                return f"# Too many clusters to list here. {advice}."
            lines += _rebuilding(state.step.build, names)
            lines += _selecting(state.step, state.plan, names)
    except ValueError as error:
        return f"# {error}"
    return _complete(lines, names)


def _rebuilding(build: Build, names: Variables) -> list[str]:
    if not is_literal(build.changes):
        raise ValueError("The code of a rebuild needs columns whose names are text or numbers.")
    source, arguments = names.tree, [f"{name}={it!r}" for name, it in build.changes.items()]
    if build.outer:
        source = f"{names.widget}.tree"
        arguments.insert(0, f"rows={names.widget}.clustering.names == {build.outer.name!r}")
    return [f"{names.widget}.tree = {source}.rebuild({', '.join(arguments)})"] * bool(arguments)


def _selecting(step: Step, plan: Plan, names: Variables) -> list[str]:
    is_base = not step.build.outer and not step.build.changes
    tree = names.tree if is_base else f"{names.widget}.tree"
    lines = [f"{names.widget}.clustering = {plan_code(plan, tree)}"]
    if step.selection.min_size != step.min_size:  # a cut would follow it, so for one it goes first
        size = f"{names.widget}.min_cluster_size = {step.min_size}"
        lines.insert(int(step.selection.min_size is not None), size)
    return lines


def keeping_code(names: Variables) -> str:
    """Return the call that ties a widget to a file that is not there yet."""
    files = (f"segments{f'-{it}' * (it > 1)}.json" for it in count(1))
    free = next(it for it in files if not os.path.lexists(it))
    return _complete([f'{names.widget}.keep("{free}")'], names)


def _complete(lines: list[str], names: Variables) -> str:
    advice = f"# First assign this tree to a variable: {names.tree} = ..."
    return "\n".join([advice] * (not names.are_bound) + lines)
