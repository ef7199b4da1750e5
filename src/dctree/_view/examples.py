"""The rows that are most typical of a cluster."""

import numpy as np

from dctree._arrays import Longs
from dctree._model.labelling import Labelling
from dctree._model.typical import offsets_of, typical


def central_rows(found: Labelling, members: list[Longs]) -> Longs:
    """Return the position of the row nearest to the centre of each cluster's largest node."""
    central = np.full(len(members), -1)
    for label, slots in enumerate(members):
        if len(slots := slots[found.parts.take(slots) == label]):
            central[label] = found.model.rows.position[
                slots[offsets_of(found.model, slots).argmin()]
            ]
    return central


def examples(found: Labelling, label: int, count: int) -> Longs:
    """Return the positions of a cluster's most typical rows. Its nodes take turns by size."""
    places = np.flatnonzero((found.owner == label) & (found.node_sizes > 0))
    ranked = [typical(found.model, np.flatnonzero(found.parts == at), count) for at in places]
    turns = [
        (np.arange(len(slots)) + 0.5) / size
        for slots, size in zip(ranked, found.node_sizes[places], strict=True)
    ]
    order = np.argsort(np.concatenate([[], *turns]), kind="stable")[:count]
    slots = np.concatenate([places[:0], *ranked]).take(order)
    return found.model.rows.position.take(slots).astype(np.int64)
