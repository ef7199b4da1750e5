"""The look that all plots share: axes, notes and the legend. It changes no global setting."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from dctree._model.labelling import Labelling
from dctree._view.legend import MOST_LISTED, legend

MUTED = "#737b89"
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}  # users' text stays text

_LONGEST_NAME = 32

Entry = tuple[Line2D, str]


def prepare(ax: Axes | None) -> Axes:
    """Return ``ax``, or the axes of a new figure, with a light frame."""
    if ax is None:
        ax = plt.subplots(figsize=(7.2, 4.2), layout="constrained")[1]
    elif not isinstance(ax, Axes):
        raise TypeError(f"ax must be one Matplotlib Axes, not {type(ax).__name__}.")
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(which="both", color=MUTED, labelsize="small")
    return ax


def note(ax: Axes, words: str) -> None:
    """Say in small print, under the plot, what it leaves out."""
    ax.annotate(
        words,
        (1, 0),
        (0, -2),
        xycoords=("axes fraction", ax.xaxis.label),
        textcoords="offset points",
        ha="right",
        va="top",
        fontsize="x-small",
        color=MUTED,
        gid="note",
    )


def entry(words: str, colour: str, marker: str = "o", **style: Any) -> Entry:
    """Return one line of a legend."""
    return Line2D([], [], color=colour, marker=marker, linestyle="", markersize=6, **style), words


def cluster_entries(found: Labelling) -> list[Entry]:
    """Return the lines of the legend that name clusters, until the colours repeat."""
    return [entry(*line) for line in legend(found, MOST_LISTED, _LONGEST_NAME)]


def add_legend(ax: Axes, entries: list[Entry]) -> None:
    """Put a legend beside the axes, where it hides nothing."""
    if not entries:
        return
    box = ax.legend(
        [handle for handle, _ in entries],
        ["-"] * len(entries),  # Matplotlib would drop a name that begins with an underscore
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        borderaxespad=0,
        handletextpad=0.1,
        frameon=False,
        fontsize="small",
    )
    for text, (_, words) in zip(box.get_texts(), entries, strict=True):
        text.set(text=words, **PLAIN)
