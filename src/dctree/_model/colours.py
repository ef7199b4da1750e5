"""Colours that survive edits. ``js/src/colours.ts`` assigns them in the same way."""

from collections.abc import Mapping

import numpy as np

from dctree._arrays import Indices, Longs

N_COLOURS = 16  # in the palette


def assign_colours(start: Indices, previous: Mapping[int, int]) -> Longs:
    """Return a place in the palette for each label, given the first slot of its node.

    A node starts at the same slot as its largest child, so a cluster that grows or shrinks keeps
    its entry in ``previous``. The first labels, as many as there are colours, all differ: of two
    with one colour, the earlier entry keeps it. The others take the least used colour that no
    neighbour in the tree has.
    """
    starts, by_start = start.tolist(), np.argsort(start, kind="stable")
    colours = [previous.get(slot, -1) for slot in starts] + [-1]  # the spare is beside both ends
    seniority, taken = {slot: at for at, slot in enumerate(previous)}, set[int]()
    for label in sorted(
        range(len(starts))[:N_COLOURS], key=lambda it: seniority.get(starts[it], 0)
    ):
        colours[label] = -1 if colours[label] in taken else colours[label]
        taken.add(colours[label])
    uses = np.bincount(np.add(colours, 1), minlength=N_COLOURS + 1)[1:].tolist()
    in_tree, place = [*by_start.tolist(), -1], np.argsort(by_start).tolist()
    for label, at in enumerate(place):
        if colours[label] < 0:
            beside = colours[in_tree[at - 1]], colours[in_tree[at + 1]]
            free = [it for it in range(N_COLOURS) if label >= N_COLOURS or it not in taken]
            colours[label] = min(
                [it for it in free if it not in beside] or free, key=uses.__getitem__
            )
            uses[colours[label]] += 1
            taken.add(colours[label])
    return np.array(colours[:-1], np.int64)
