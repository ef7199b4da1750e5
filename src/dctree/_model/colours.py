"""Colours that survive edits. ``js/src/colours.ts`` assigns them in the same way."""

from collections.abc import Mapping

import numpy as np

from dctree._arrays import Indices, Longs

N_COLOURS = 10  # in the palette


def assign_colours(start: Indices, size: Indices, previous: Mapping[int, int]) -> Longs:
    """Return a place in the palette for each cluster, given the slots that its node holds.

    A node starts at the same slot as its largest child, so a cluster that grows or shrinks keeps
    its entry in ``previous``, unless a larger one has that colour and there are enough for all.
    The others, the largest first, take the least used colour that no neighbour in the tree has.
    """
    by_start = np.argsort(start, kind="stable")
    by_size = np.argsort(-size[by_start].astype(float), kind="stable").tolist()
    starts, uses = start[by_start].tolist(), [0] * N_COLOURS
    colours = [-1] * (len(starts) + 1)  # the spare one is the neighbour of both ends
    for at in by_size:
        colour = previous.get(starts[at], -1)
        if colour >= 0 and (not uses[colour] or len(starts) > N_COLOURS):
            colours[at] = colour
            uses[colour] += 1
    for at in by_size:
        if colours[at] < 0:
            beside = colours[at - 1], colours[at + 1]
            free = [colour for colour in range(N_COLOURS) if colour not in beside]
            colours[at] = min(free, key=uses.__getitem__)
            uses[colours[at]] += 1
    return np.array(colours, np.int64)[np.argsort(by_start)]
