"""The legend of a still picture."""

from typing import NamedTuple

from dctree._checks import amount
from dctree._model.labelling import Labelling
from dctree._view.palette import PALETTE

MOST_LISTED = 10  # clusters that a still picture names, and finds room for


class Entry(NamedTuple):
    words: str
    colour: str


def legend(found: Labelling, most: int, longest: int) -> list[Entry]:
    """Return a line for each of the ``most`` largest clusters, with names up to ``longest``."""
    entries = []
    for name, size, colour in zip(found.names[:most], found.sizes, found.colours, strict=False):
        shown = name if len(name) <= longest else name[: longest - 1] + "…"
        entries.append(Entry(f"{shown} ({amount(size)})", PALETTE[colour]))
    if more := found.n_clusters - len(entries):
        entries.append(Entry(f"and {more:,} more", "none"))
    return entries
