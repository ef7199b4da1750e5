"""Disjoint sets in one array: ``link[i]`` is a member nearer the root, or negative at a root."""

import numpy as np

from dctree._arrays import Ints
from dctree._runtime.jit import helper


@helper
def find(link: Ints, member: int) -> int:
    """Return the root of ``member``'s set, halving the path to it."""
    while link[member] >= 0:
        above = link[member]
        if link[above] < 0:
            return above  # type: ignore[no-any-return]
        link[member] = link[above]
        member = link[above]
    return member


def roots(link: Ints) -> Ints:
    """Return the root of every member's set."""
    above = np.where(link < 0, np.arange(len(link), dtype=np.int32), link)
    while not np.array_equal(higher := above.take(above), above):
        above = higher
    return above
