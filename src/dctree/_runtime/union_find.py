"""Disjoint sets in one array: ``link[i]`` is a member nearer the root, or negative at a root."""

import numpy as np

from dctree._arrays import Ints
from dctree._runtime.jit import helper, linear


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
    found = np.empty(len(link), np.int32)
    _find_all(link.copy(), found)
    return found


@linear
def _find_all(link: Ints, found: Ints) -> None:
    for member in range(len(link)):
        found[member] = find(link, member)
