"""All that a page works on: the editor, its saved work, the scatter and the jobs that run."""

from collections.abc import Callable
from functools import partial
from typing import Any

from dctree._model.distance_model import need_distances
from dctree._model.labelling import Labelling
from dctree._view.scatter import Scatter
from dctree._widget import distance, inbox, steps
from dctree._widget.builds import Build, Outer, State, Step, build_of, from_data
from dctree._widget.carry import carried
from dctree._widget.editor import Editor
from dctree._widget.hints import hints
from dctree._widget.jobs import Job, Landing
from dctree._widget.work import Source, Work

BUILDING, MAPPING = "Building the tree", "Laying out the map"


class Workbench:
    """At most one job of each kind runs, and any that is for a tree that has gone is dropped."""

    def __init__(self, state: State) -> None:
        self.editor = Editor(*state)
        self.work = Work(self.editor)
        self.jobs: dict[str, Job] = {}
        self.failure: tuple[int, str] = 0, ""  # of the last job that had one, by its number
        self.tint = 0
        self._build = self.editor.build
        self._started_at: Step | None = None  # the step that the last rebuild was asked for in

    @property
    def scatter(self) -> Scatter:
        return self.editor.build.scatter(self.editor.found.nodes)

    def apply(self, edit: dict[str, Any]) -> None:
        """Carry out an edit from the page."""
        editor = self.editor
        editor.check_tree(edit)
        match edit:
            case {"kind": "plot", "x": x, "y": y}:
                self._plot(x, y)
            case {"kind": "tint", "index": index} if index in range(len(editor.build.tints.titles)):
                self.tint = index
            case {"kind": "settle", "overwrite": overwrite}:
                self.work.settle(bool(overwrite))
            case {"kind": "cancel", "title": title}:
                self.cancel(title)
            case {"kind": "undo"} if BUILDING in self.jobs and editor.step is self._started_at:
                self.cancel(BUILDING)
            case {"kind": "restore", "step": text}:
                self._restore(steps.from_text(text))
            case {"kind": "rebuild", "form": form}:
                changes = distance.changes_for(need_distances(editor.model, "A rebuild"), form)
                self._rebuild(partial(editor.build.rebuilt, changes))
            case {"kind": "hint", "index": index}:
                changes = hints(editor.model.table, weighs_columns=True)[index].changes
                self._rebuild(partial(editor.build.rebuilt, changes))
            case {"kind": "closer", "node": node}:
                self._look_closer(Outer(editor.step, editor.found, editor.label_at(node)))
            case _:
                editor.apply(edit)

    def save(self, source: Source) -> None:
        """Save the editor's state, and on another tree keep the scatter as like as can be."""
        self.work.save(source)
        if (old := self._build) is (new := self.editor.build):
            return
        self._build = new
        self.cancel(BUILDING, MAPPING)
        tint = old.tints.titles[self.tint]
        self.tint = new.tints.titles.index(tint) if tint in new.tints.titles else 0
        was, now = old.scatter(self.editor.found.nodes[:0]), self.scatter
        titles = [was.titles[it.number] for it in (was.x, was.y)]
        if (was.x.number, was.y.number) != was.usual and set(titles) <= set(now.titles):
            self._plot(*map(now.titles.index, titles))

    def cancel(self, *titles: str) -> None:
        for title in self.jobs.keys() & set(titles):
            self.jobs.pop(title).cancel()

    def land(self) -> None:
        """Finish the jobs whose work is done."""
        for job in [it for it in self.jobs.values() if it.wait(0)]:
            if self.jobs.get(job.title) is not job:
                continue  # the one before it has changed the tree
            del self.jobs[job.title]
            try:
                job.land()
                self.editor.remark = " ".join([*job.warnings, self.editor.remark]).strip()
            except Exception as error:
                self.failure = job.number, inbox.describe(error)

    def _start(self, title: str, work: Callable[[], Landing]) -> None:
        self.cancel(title)
        self.jobs[title] = Job(title, work)
        self._started_at = self.editor.step if title == BUILDING else self._started_at

    def _plot(self, x: int, y: int) -> None:
        scatter = self.scatter

        def work() -> Landing:
            scatter.lay_out()
            return partial(scatter.choose, x, y)

        if scatter.is_ready(x) and scatter.is_ready(y):
            self.cancel(MAPPING)
            scatter.choose(x, y)
        else:
            self._start(MAPPING, work)

    def _restore(self, state: dict[str, Any]) -> None:
        known = self.editor.build

        def work() -> Landing:
            step = steps.loaded(known, state)
            return partial(self._arrive, step, None, "store")

        if steps.needs_building(state):
            self._start(BUILDING, work)
        else:
            work()()

    def _look_closer(self, outer: Outer) -> None:
        build = outer.step.build
        if (outer.found.labels == outer.label).all():
            raise ValueError(
                f"{outer.name} has all these rows, so a closer look would be the same."
            )
        changes = from_data(build.looks.get(outer.key, {}).get("rebuild", {}), build.model)
        self._rebuild(partial(build.derived, changes, outer))

    def _rebuild(self, make: Callable[[], Build]) -> None:
        """Edits may go on meanwhile. They land on the old tree, and are carried over with it."""
        editor = self.editor
        step, found = editor.step, editor.found

        def work() -> Landing:
            state = carried(step, found, build := make())
            build.scatter(state[1].nodes)

            def land() -> None:
                if editor.step is step:
                    return self._arrive(*state, "hand")
                now = build_of(build.tree, editor.step, editor.found)
                if now.base is not build.base:
                    raise ValueError("The cluster has changed meanwhile. Look closer again.")
                return self._arrive(*carried(editor.step, editor.found, now), "hand")

            return land

        self._start(BUILDING, work)

    def _arrive(self, step: Step, found: Labelling | None, source: Source) -> None:
        self.editor.take(step, found)
        self.save(source)
