"""Saves an editor's work as it changes: to the journal, and to a kept file."""

import uuid
import zlib
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from dctree._checks import warn
from dctree._model.labelling import Labelling
from dctree._widget import steps
from dctree._widget.builds import Step
from dctree._widget.editor import Editor
from dctree._widget.journal import Entry, Journal, folder
from dctree._widget.kept import Changed, KeptFile
from dctree._widget.rescue import replayed

Source = Literal["hand", "python", "store"]  # the last is the file or the journal


class _State(NamedTuple):
    step: Step
    found: Labelling
    source: Source


class Work:
    """A failure to save never stops an edit. It is noted for the page to tell."""

    def __init__(self, editor: Editor) -> None:
        self._editor, self._folder = editor, folder()
        self._fingerprint = lru_cache(1)(steps.fingerprint)
        self.file: KeptFile | None = None
        self.is_begun = False  # by an edit on the page
        self.journal_fault = self.file_fault = ""
        self.is_contested = False  # something else has written the file
        self._last = _State(editor.step, editor.found, "python")
        self._writer, self._entry = uuid.uuid4().hex, 0

    @property
    def journal(self) -> Journal | None:
        """That of the base, which is the tree that Run All gives."""
        return self._journal_of(self._editor.step)

    def save(self, source: Source) -> None:
        """Save the editor's state, if it is new."""
        if self._editor.step is self._last.step:
            return
        self._save_to_journal(source)
        self._save_to_file()
        if self.file is None:
            return
        names = steps.names_in(self._editor.step, self._editor.found)
        lost = self.file.loaded_names.difference(names)
        self.file.loaded_names -= lost
        if source == "python" and self.file_fault:
            warn(self.file_fault)
        elif source == "python" and lost and self._editor.remark:  # as by a line in Run All
            warn(
                f"This edit has taken {sorted(lost)} out of {self.file.given}. undo() brings the "
                "names back. To have the file overrule such a line, call keep after it."
            )

    def keep(self, file: KeptFile, has_work: bool) -> None:
        """Load ``file`` if it is there, or else begin it. One that fails changes nothing."""
        editor, old = self._editor, self.file
        if not file.path.parent.is_dir():
            raise FileNotFoundError(f"There is no folder {str(file.path.parent)!r} for the file.")
        if not file.path.exists():
            if has_work:
                file.save(editor)
        elif old and old.path == file.path and old.is_current() and not self.file_fault:
            return
        else:
            file.load(editor)
            if not self.is_begun:  # or one undo too many would put the default in the file
                editor.past.clear()
            self._save_to_journal("store")
        self.file, self.file_fault, self.is_contested = file, "", False

    def settle(self, overwrite: bool) -> None:
        """End a contest over the file, by writing this state there or by taking the other."""
        if self.file is not None and overwrite:
            self._save_to_file(overwrite)
        elif self.file is not None:
            self.keep(self.file, True)

    def earlier(self) -> list[Entry]:
        """Return the journal's entries for this tree, the likeliest to be wanted first."""
        return self.journal.entries() if self.journal else []

    def is_news(self, entry: Entry) -> bool:
        """Tell whether an entry is worth a word: it is neither shown nor older than a kept file."""
        is_stale = self.file is not None and entry.time < self.file.loaded_time
        shown = steps.outcome(self._editor.step, self._editor.found)
        return not is_stale and entry.outcome != shown

    def rescue(self, left: dict[str, Any]) -> bool:
        """Journal the edits that a page holds for a kernel that has gone. Tell if that is done."""
        with suppress(ValueError, LookupError, TypeError, zlib.error):  # nothing can be made of it
            editor = replayed(self._editor.build, left)
            return self._write(_State(editor.step, editor.found, "hand"), uuid.uuid4().hex)
        return True

    def _journal_of(self, step: Step) -> Journal | None:
        if self._folder is None:
            return None
        return Journal(self._folder, self._fingerprint(step.build.base.model))

    def _save_to_journal(self, source: Source) -> None:
        editor = self._editor
        last, new = self._last, _State(editor.step, editor.found, source)
        if last.source == "store" and not self.is_begun:  # hand work, which the file will now lose
            self._write(last, self._writer)
        self._last, self.is_begun = new, self.is_begun or source == "hand"
        # An edit that refines the last state takes over its entry. Any other leaves that as it is.
        starts_afresh = last.step.origin == "hand" and not (
            new.step.origin == "hand" and new.found.n_clusters
        )
        if source != last.source or source == "store" or starts_afresh or editor.remark:
            self._entry += 1
        if self.is_begun:
            self._write(new, self._writer)

    def _write(self, state: _State, writer: str) -> bool:
        self.journal_fault = ""
        try:
            if journal := self._journal_of(state.step):
                journal.write(writer, self._entry, state.step, state.found)
        except OSError as error:
            self.journal_fault = f"The journal cannot be written: {error.strerror or error}."
        return not self.journal_fault

    def _save_to_file(self, overwrite: bool = False) -> None:
        if (file := self.file) is None:
            return
        self.file_fault, self.is_contested = "", False
        try:
            file.save(self._editor, overwrite)
        except Changed:
            self.file_fault = f"Edits are not saved to {file.given}: something else has changed it."
            self.is_contested = True
        except (OSError, ValueError, TypeError) as error:
            cause = getattr(error, "strerror", None) or str(error).rstrip(".")
            self.file_fault = f"Edits are not saved to {file.given}: {cause}."
