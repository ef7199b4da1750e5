"""Carries out the edits that a page still holds for a kernel that has gone."""

from contextlib import suppress
from itertools import takewhile
from typing import Any

from dctree._model.labelling import label_rows
from dctree._widget import steps
from dctree._widget.builds import Build, Step
from dctree._widget.editor import Editor


def replayed(build: Build, left: dict[str, Any]) -> Editor:
    """Return an editor as that kernel would have had it. See ``Unconfirmed`` in ``protocol.ts``."""

    first = steps.loaded(build, steps.from_text(left["step"]))

    def step(text: Any) -> Step:
        return steps.loaded(first.build, steps.from_text(text))

    def known(side: str) -> list[Step]:
        return [step(it) for it in takewhile(bool, reversed(left[side]))][::-1]

    editor = Editor(first, label_rows(first.build.model, first.selection))
    editor.past += known("past")
    editor.future += known("future")
    for edit in left["edits"]:
        side = {"undo": "past", "redo": "future"}.get(edit["kind"])
        if side and not getattr(editor, side) and None in left[side]:
            break  # it leads to a state that the page never saw
        with suppress(ValueError):  # as it would have been refused then
            if edit["kind"] == "restore":
                editor.take(step(edit["step"]))
            else:
                editor.apply(edit)
    return editor
