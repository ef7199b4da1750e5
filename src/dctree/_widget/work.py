"""Saves an editor's work as it changes: to the journal, and to a kept file."""

import uuid
import zlib
from contextlib import suppress
from typing import Any, NamedTuple

from dctree._checks import warn
from dctree._model.labelling import Labelling
from dctree._widget import journal, steps
from dctree._widget.editor import Editor
from dctree._widget.kept import Changed, KeptFile


class _State(NamedTuple):
    step: steps.Step
    found: Labelling
    by_hand: bool

    @property
    def names(self) -> set[str]:
        return set(filter(None, self.found.given))


class Work:
    """A failure to save never stops an edit. It is noted for the page to tell."""

    def __init__(self, editor: Editor) -> None:
        self._editor, folder = editor, journal.folder()
        self.journal = folder and journal.Journal(folder, steps.fingerprint(editor.model))
        self.file: KeptFile | None = None
        self.is_begun = False  # by an edit on the page
        self.journal_fault = self.file_fault = ""
        self.is_contested = False  # something else has written the file
        self._last = _State(editor.step, editor.found, False)
        self._key = uuid.uuid4().hex
        self._set_aside = set[str]()  # the names in this widget's finished entries

    def save(self, by_hand: bool) -> None:
        """Save the editor's state, if it is new."""
        if self._editor.step is not self._last.step:
            self._save_to_journal(by_hand)
            self._save_to_file()
            if self.file_fault and not by_hand:
                warn(self.file_fault)

    def keep(self, file: KeptFile, has_work: bool) -> None:
        """Load ``file`` if it is there, or else begin it. One that fails changes nothing."""
        editor, old = self._editor, self.file
        if not file.path.parent.is_dir():
            raise FileNotFoundError(f"There is no folder {str(file.path.parent)!r} for the file.")
        if not file.path.exists():
            if has_work:
                file.save(editor.plan, editor.min_size)
        elif old and old.path == file.path and old.is_current() and not self.file_fault:
            return
        else:
            editor.adopt(*file.load())
            if not self.is_begun:  # or one undo too many would put the default in the file
                editor.past.clear()
            self._save_to_journal(by_hand=False)
        self.file, self.file_fault, self.is_contested = file, "", False

    def settle(self, overwrite: bool) -> None:
        """End a contest over the file, by writing this state there or by taking the other."""
        if self.file is not None and overwrite:
            self._save_to_file(overwrite)
        elif self.file is not None:
            self.keep(self.file, True)

    def earlier(self) -> list[journal.Entry]:
        """Return the journal's entries for this tree, the likeliest to be wanted first."""
        return self.journal.entries() if self.journal else []

    def is_news(self, entry: journal.Entry) -> bool:
        """Tell whether an entry is worth a word: it is neither shown nor older than a kept file."""
        with suppress(OSError):
            if self.file and self.file.path.stat().st_mtime > entry.time:
                return False
        return entry.outcome != steps.outcome(self._editor.found)

    def rescue(self, base: str, edits: list[dict[str, Any]]) -> bool:
        """Journal edits that never reached the kernel they were for. Tell whether that is done."""
        model = self._editor.model
        with suppress(ValueError, LookupError, TypeError, zlib.error):  # nothing can be made of it
            editor = Editor.at(model, steps.loaded(model, steps.from_text(base)))
            for edit in edits:
                with suppress(ValueError):  # as it would have been refused then
                    editor.apply(edit)
            return self._write(uuid.uuid4().hex, _State(editor.step, editor.found, True))
        return True

    def _save_to_journal(self, by_hand: bool) -> None:
        last, new = self._last, _State(self._editor.step, self._editor.found, by_hand)
        self._last, self.is_begun = new, self.is_begun or by_hand
        if not self.is_begun:
            return
        # An entry is finished where an edit would cost it names, or Python would replace it.
        loses_names = len(new.names) < len(last.names) and not last.names <= self._set_aside
        if (loses_names or (last.by_hand and not by_hand)) and self._write(self._key, last):
            self._key, self._set_aside = uuid.uuid4().hex, self._set_aside | last.names
        self._write(self._key, new)

    def _write(self, key: str, state: _State) -> bool:
        self.journal_fault = ""
        try:
            if self.journal:
                self.journal.write(key, state.step, state.found)
        except OSError as error:
            self.journal_fault = f"The journal cannot be written: {error.strerror or error}."
        return not self.journal_fault

    def _save_to_file(self, overwrite: bool = False) -> None:
        if (file := self.file) is None:
            return
        self.file_fault, self.is_contested = "", False
        try:
            file.save(self._editor.plan, self._editor.min_size, overwrite)
        except Changed:
            self.file_fault = f"Edits are not saved to {file.given}: something else has changed it."
            self.is_contested = True
        except (OSError, ValueError, TypeError) as error:
            cause = getattr(error, "strerror", None) or str(error).rstrip(".")
            self.file_fault = f"Edits are not saved to {file.given}: {cause}."
