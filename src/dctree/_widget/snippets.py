"""Code to paste, in terms of the variables that hold a widget and its tree."""

import os
import sys
from collections.abc import Callable
from itertools import count
from typing import NamedTuple
from weakref import WeakMethod

from IPython.core.getipython import get_ipython

from dctree._model.code import plan_code
from dctree._model.plan import MANY_NODES, lists_nodes
from dctree._widget.editor import Editor


class Variables(NamedTuple):
    """Expressions for a tree and its widget."""

    tree: str
    widget: str
    are_bound: bool = True


def variables(tree: object, widget: object) -> Variables:
    """Look for them among the notebook's. If neither has a name, take one that is not in use."""
    space = dict(vars(sys.modules["__main__"]))

    def name_of(value: object, usual: str) -> str | None:
        names = [name for name, it in space.items() if it is value and name.isidentifier()]
        return usual if usual in names else next((it for it in names if it[0] != "_"), None)

    of_tree, of_widget = name_of(tree, "tree"), name_of(widget, "w")
    if of_tree and (not of_widget or vars(tree).get("widget") is widget):
        return Variables(of_tree, f"{of_tree}.widget")
    if of_widget:
        return Variables(of_tree or f"{of_widget}.tree", of_widget)
    free = next(name for name in (f"{'my_' * it}tree" for it in count()) if name not in space)
    return Variables(free, f"{free}.widget", are_bound=False)


def after_each_cell(method: Callable[[], None]) -> None:
    """Call a method whenever variables may have changed, for as long as its object lives."""
    shell, weak = get_ipython(), WeakMethod(method)

    def call(_: object) -> None:
        if (alive := weak()) is not None:
            alive()
        elif shell is not None:
            shell.events.unregister("post_run_cell", call)

    if shell is not None:
        shell.events.register("post_run_cell", call)


def restoring_code(editor: Editor, names: Variables) -> str:
    """Return the statements that give a widget the editor's state."""
    chosen = editor.found.selection
    if lists_nodes(chosen) and len(chosen.nodes) + len(chosen.regions) > MANY_NODES:
        return f"# Too many clusters to list here. {names.widget}.clustering.to_code() lists them."
    try:
        lines = [f"{names.widget}.clustering = {plan_code(editor.plan, names.tree)}"]
    except ValueError as error:
        return f"# {error}"
    if chosen.min_size != editor.min_size:  # a cut would follow it, so for one it goes first
        size = f"{names.widget}.min_cluster_size = {editor.min_size}"
        lines.insert(int(chosen.min_size is not None), size)
    return _complete(lines, names)


def keeping_code(names: Variables) -> str:
    """Return the call that ties a widget to a file that is not there yet."""
    files = (f"segments{f'-{it}' * (it > 1)}.json" for it in count(1))
    free = next(it for it in files if not os.path.lexists(it))
    return _complete([f'{names.widget}.keep("{free}")'], names)


def _complete(lines: list[str], names: Variables) -> str:
    advice = f"# First assign this tree to a variable: {names.tree} = ..."
    return "\n".join([advice] * (not names.are_bound) + lines)
