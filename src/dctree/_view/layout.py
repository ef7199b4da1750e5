"""Which branches show, and in which columns. ``js/src/layout.ts`` does the same.

Real trees are combs: dozens of tiny branches leave the trunk before it parts into large ones. So
a branch may be hidden while its sibling shows, and the trunk is then drawn through that split.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from dctree._arrays import Floats, Indices, Longs, Mask

_CALM_TIPS = 6  # with nothing more to reveal, branches are shown until there are this many tips


class Layout(NamedTuple):
    """The figures, in preorder. One is a run of branches down to a fork, or a whole subtree."""

    branch: Longs  # the first of the run
    last: Longs  # the one that forks; for a tip, the same as the first
    above: Longs  # the number of the figure that this one hangs from, or -1
    x: Floats  # in columns: a tip is in the middle of one, a fork between two
    is_tip: Mask


def unfold(parent: Indices, size: Indices, wanted: Indices, columns: int) -> Mask:
    """Mark the branches to show with at most ``columns`` tips.

    The way to the ``wanted`` branches goes first, then a few more for context, and in both cases
    the largest first.
    """
    hiding = np.zeros(len(parent), bool)
    for above in parent[wanted]:
        while above >= 0 and not hiding[above]:
            hiding[above], above = True, parent[above]
    by_size = np.argsort(-size[1:].astype(float), kind="stable") + 1
    shown = np.zeros(len(parent), bool)
    shown[0], tips, parents = True, 1, set()
    rounds = (by_size[hiding[parent[by_size]]], columns), (by_size, min(columns, _CALM_TIPS))
    for branches, limit in rounds:
        for branch in branches[~shown[branches]]:
            if tips >= limit:
                break
            tips += parent[branch] in parents
            parents.add(parent[branch])
            shown[branch] = True
    return shown


def place(parent: Indices, shown: Mask) -> Layout:
    """Give each tip a column, and each fork the central gap between its children."""
    children = defaultdict(list)
    for branch in np.flatnonzero(shown).tolist():
        children[parent[branch]].append(branch)
    figures: list[tuple[int, int, int, bool]] = []
    first_column: dict[int, int] = {}
    columns, stack = 0, [(0, -1)]
    while stack:
        branch, above = stack.pop()
        last = branch
        while len(children[last]) == 1:
            last = children[last][0]
        is_tip = not children[last]
        stack.extend((child, len(figures)) for child in reversed(children[last]))
        figures.append((branch, branch if is_tip else last, above, is_tip))
        first_column[branch] = columns
        columns += is_tip
    x = [
        first_column[first] + 0.5 if tip else first_column[children[last][len(children[last]) // 2]]
        for first, last, _, tip in figures
    ]
    firsts, lasts, aboves, tips = map(np.array, zip(*figures, strict=True))
    return Layout(firsts, lasts, aboves, np.array(x, float), tips)


def thickness(layout: Layout, size: Indices, most: float = np.inf) -> float:
    """Return the t for which figures of width ``t * sqrt(rows)`` columns never meet.

    The square root keeps small branches visible beside large. None is wider than ``most``.
    """
    allowed = np.minimum(most, np.where(layout.is_tip, 0.84, 1.3))
    return float(np.min(allowed / np.sqrt(np.maximum(size[layout.branch], 1))))
