"""Which modes of a kernel estimate are more than sampling noise."""

import math

import numpy as np

from dctree._arrays import Floats, Mask
from dctree._density import components
from dctree._density.smoothing import RARE
from dctree._hierarchy.nodes import Hierarchy, least_below

# Standard errors by which a mode must stand out: the usual three.
SIGNIFICANCE = 3.0
# A component's rim lies at its level by construction, so chance alone lifts its mean above that.
# A Gaussian group is on average twice as dense as its rim once it holds most of its rows.
_CONTRAST = 2.0


def significant(
    tree: Hierarchy, expected: Floats, own: float, variance: float, errors: float
) -> Mask:
    """Mark the nodes with a part that stands ``errors`` standard errors above its saddle.

    ``expected`` is the estimate at each node's height, in rows to a cell. One row adds at most
    ``own`` to the estimate, whose variance is ``variance`` times itself.
    """
    rows, saddle = tree.mass, expected[tree.parent]
    # A square root has the same variance everywhere, a quarter of ``variance``; a difference of
    # two has twice that. The peak's own row is left out, or any lone row would be a peak.
    peak = np.maximum(-least_below(tree.parent, -expected) - own, 0)
    tall = np.sqrt(peak) - np.sqrt(saddle) >= errors * math.sqrt(variance / 2)
    # A group much wider than the kernel is low, but its count, which is Poisson, gives it away.
    # The rim is set against the estimate's own mass, since near the box's walls both are too low.
    mass = components.totals(tree, np.where(tree.span == 1, expected, 0))
    full = (mass - _CONTRAST * saddle * tree.span) * np.sqrt(rows) > errors * mass
    full &= rows >= RARE * rows[0]  # a large thin background has many chances to pass
    stands = (components.lasting(tree) & (tall | full)) | (tree.parent < 0)
    return components.totals(tree, stands.astype(float)) > 0
