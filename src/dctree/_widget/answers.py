"""Answers a page's questions, which ``Questions`` in ``js/src/protocol.ts`` lists."""

from typing import Any

from dctree._model.distance_model import need_distances
from dctree._widget import details, distance, finder, protocol
from dctree._widget.protocol import Message
from dctree._widget.workbench import Workbench


def answer(bench: Workbench, kind: str, question: Message) -> Any:
    editor = bench.editor
    found, scatter = editor.found, bench.scatter
    if kind not in ("earlier", "ping") and question.get("tree") not in (None, editor.build.key):
        raise ValueError("The tree has changed.")
    plotted = [scatter.name(it.number) for it in (scatter.x, scatter.y)]
    plotted.append(editor.build.tints.titles[bench.tint])
    match kind:
        case "earlier":
            return protocol.earlier(bench.work)
        case "row":
            return details.row(found, scatter, question["slot"], plotted, "isWhole" in question)
        case "find":
            slots = finder.find(found.model, question["text"])
            at = question["at"] % len(slots)
            row = details.row(found, scatter, int(slots[at]), plotted, is_whole=True)
            return row | {"match": [at + 1, len(slots)]}
        case "explain":
            size = editor.branches[1]
            return details.contrasts(found, question["node"], question["against"], size)
        case "examples":
            return details.typical_rows(found, question["node"])
        case "names":
            ids = editor.selected
            return [[ids[label], name] for label, name in details.suggestions(found).items()]
        case "distance":
            return distance.describe(need_distances(found.model, "A rebuild"))
        case "shares":
            return distance.preview(need_distances(found.model, "A rebuild"), question["form"])
        case "ping":
            return None
    raise ValueError(f"There is no such question as {kind!r}.")
