"""Hand edits in the user's state folder, under the fingerprint of their tree.

An *entry* is one file with one state. Each widget writes entries of its own, so that no new work
can overwrite earlier work.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from dctree._model.labelling import Labelling
from dctree._widget import steps
from dctree._widget.builds import Step
from dctree._widget.files import replacing

FORMAT = 1
MOST_PER_WRITER = 4
MOST_PER_TREE = 20
MOST_FILES = 1000
MOST_BYTES = 50_000_000

_ANY_TREE = "[0-9a-f]" * 32


class Entry(NamedTuple):
    time: float
    names: list[str]
    clusters: int
    outcome: str
    step: dict[str, Any]
    path: Path


def folder() -> Path | None:
    """Return where the journal is, or ``None`` if ``DCTREE_JOURNAL`` turns it off."""
    setting = os.environ.get("DCTREE_JOURNAL", "on")
    if setting.lower() in ("on", "1", "true", "yes"):
        with suppress(RuntimeError):  # a user with no home
            return platformdirs.user_state_path("dctree", appauthor=False)
    return Path(setting) if Path(setting).is_absolute() else None


class Journal:
    """The entries of one tree."""

    def __init__(self, folder: Path, fingerprint: str) -> None:
        self._folder, self.fingerprint = folder, fingerprint

    def write(self, writer: str, number: int, step: Step, found: Labelling) -> None:
        """Write an entry of one widget's, and for a new one delete what is then too much."""
        path = self._folder / f"{self.fingerprint}-{writer}-{number}.json"
        entry = {
            "format": FORMAT,
            "names": list(filter(None, steps.names_in(step, found))),
            "clusters": found.n_clusters,
            "outcome": steps.outcome(step, found),
            "step": steps.stored(step),
        }
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        with replacing(path, json.dumps(entry), 0o600):
            is_new = not path.exists()
        if is_new:
            with suppress(FileNotFoundError):  # another kernel is at it too
                self._prune(path, writer)

    def entries(self) -> list[Entry]:
        """Return those that differ: the named ones before the others, and the newest first."""
        distinct: dict[str, Entry] = {}
        for entry in self._read():
            distinct.setdefault(entry.outcome, entry)
        return list(distinct.values())

    def _read(self) -> list[Entry]:
        entries = []
        with suppress(OSError):
            for path in self._folder.glob(f"{self.fingerprint}-*.json"):
                with suppress(OSError, ValueError, KeyError, TypeError):  # a damaged one
                    state = json.loads(path.read_bytes())
                    if state["format"] == FORMAT:
                        fields = (state[name] for name in Entry._fields[1:-1])
                        entries.append(Entry._make([path.stat().st_mtime, *fields, path]))
        return sorted(entries, key=lambda it: (bool(it.names), it.time), reverse=True)

    def _prune(self, newest: Path, writer: str) -> None:
        """The newest entry stays, as it is the one in use."""
        # One widget's trials push out only its own entries, those with the fewest names first.
        own = [it for it in self._read() if writer in it.path.name and it.path != newest]
        for entry in sorted(own, key=lambda it: -len(it.names))[MOST_PER_WRITER - 1 :]:
            entry.path.unlink()
        distinct = {entry.path for entry in self.entries()}
        others = [entry.path for entry in self._read() if entry.path != newest]
        # Of a tree's entries, one that repeats another goes first.
        for path in sorted(others, key=lambda it: it not in distinct)[MOST_PER_TREE - 1 :]:
            path.unlink()
        files = {path: path.stat() for path in self._folder.glob(f"{_ANY_TREE}-*.json")}
        size = files.pop(newest).st_size
        for count, path in enumerate(sorted(files, key=lambda it: -files[it].st_mtime), 2):
            size += files[path].st_size
            if count > MOST_FILES or size > MOST_BYTES:
                path.unlink()
