"""The synced traits of a workbench. Each is made anew only when what it shows has changed."""

from collections.abc import Callable
from typing import Any

from dctree._widget import protocol
from dctree._widget.protocol import Message
from dctree._widget.scene import Scene
from dctree._widget.snippets import Variables
from dctree._widget.workbench import Workbench

SHOWN = "_about", "_branches", "_selection", "_scatter", "_tint", "_code"


class Mirror:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._made: dict[str, tuple[tuple[object, ...], Any]] = {}

    @property
    def scene(self) -> Scene:
        editor = self._bench.editor
        return self._kept("scene", lambda: Scene(editor), editor.build, editor.min_size)

    def traits(self, names: Variables) -> Message:
        bench, scene, kept = self._bench, self.scene, self._kept
        editor, scatter = bench.editor, bench.scatter
        axes, state = (scatter.x.number, scatter.y.number), (editor.found, editor.step.number)
        tints, number = editor.build.tints, bench.tint

        def tint() -> Message | None:
            if not number:
                return None
            return protocol.tint(number, tints.tint(number, editor.found, scatter.slots))

        def selection() -> Message:
            return protocol.selection(editor, scene, scatter)

        return {
            "_about": kept("about", lambda: protocol.about(editor, scatter), editor.build),
            "_branches": kept("branches", lambda: protocol.branches(editor, scene), scene),
            "_selection": kept(
                "selection", selection, state, editor.remark, editor.made, len(editor.past)
            ),
            "_scatter": kept("scatter", lambda: protocol.points(scatter), scatter, axes),
            "_tint": kept("tint", tint, tints, number, tints.is_fixed(number) or editor.found),
            "_code": kept("code", lambda: protocol.code(editor, names), state, names),
            "_saving": protocol.saving(editor, bench.work),
            "_jobs": {"running": list(bench.jobs), "failure": list(bench.failure)},
        }

    def exported(self, names: Variables) -> Message:
        """Return what a page with no kernel shows, which has no other column and no former name."""
        traits, scatter = self.traits(names), self._bench.scatter

        def only(titles: list[str], *numbers: int) -> list[str]:
            return [it * (at in numbers) for at, it in enumerate(titles)]

        about = traits["_about"] | {
            "coordinates": only(scatter.titles, scatter.x.number, scatter.y.number),
            "tints": only(traits["_about"]["tints"], 0, self._bench.tint),
        }
        selection = traits["_selection"] | {"remark": ""}
        return {name: traits[name] for name in SHOWN} | {"_about": about, "_selection": selection}

    def _kept[T](self, name: str, make: Callable[[], T], *key: object) -> T:
        if name not in self._made or self._made[name][0] != key:
            self._made[name] = key, make()
        made: T = self._made[name][1]
        return made
