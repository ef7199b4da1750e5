"""*Cells* of points that lie close together, and the *rounds* in which two of them meet.

Near cells meet first, so that the limits are tight when most pairs come up. How good the cells
are changes the time that an exact search takes, and no result.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dctree._arrays import Indices, Ints, Longs, Singles, inverse
from dctree._engine.boruvka import kruskal
from dctree._engine.index import Edges
from dctree._engine.pairs.frame import SLAB
from dctree._runtime.blas import one_blas_thread
from dctree._runtime.workers import Workers

LARGEST = 1024  # the points in a cell. A centre with more has several cells
_USUAL = 256
_MOST_CENTERS = 2048
_FITTED_PER_CENTER = 48
_LLOYD_STEPS = 3
_MET = 1, 3, 9, 33, 129  # how many centres each one has met after a round. The last takes the rest
ROUNDS = len(_MET) + 1


class Cells(NamedTuple):
    member: Ints  # the points, cell by cell
    bounds: Longs  # of each cell among those
    home: Ints  # the centre of each cell

    def members(self, cell: int) -> Ints:
        return self.member[self.bounds[cell] : self.bounds[cell + 1]]

    @staticmethod
    def of(points: Indices, homes: Ints) -> Cells:
        """Gather some ``points``, in their order, at each of their ``homes`` (any, some)."""
        order = np.argsort((own := homes[points]).astype(np.uint16), None, "stable")
        member, homes = points[order // own.shape[1]].astype(np.int32), own.take(order)
        place = np.arange(len(member)) - homes.searchsorted(homes)
        starts = np.flatnonzero(place % LARGEST == 0)
        return Cells(member, np.append(starts, len(member)), homes[starts])


class Centers(NamedTuple):
    places: Singles  # (centres, SLAB) in the first slab of the sketch
    round: NDArray[np.int8]  # (centres, centres)

    @staticmethod
    @one_blas_thread()
    def fitted(sketched: Singles, probes: int, workers: Workers) -> tuple[Centers, Ints]:
        """Take a few steps of k-means on a sample. Also return the ``homes`` of the rows."""
        count = min(len(sketched) // _USUAL + 1, _MOST_CENTERS)
        sample = sketched[:: max(len(sketched) // (_FITTED_PER_CENTER * count), 1), :SLAB].copy()
        places = sample[np.linspace(0, len(sample), count, False).astype(int)]
        for _ in range(_LLOYD_STEPS):
            member = np.argsort(home := _homes(sample, places, 1, workers)[:, 0], kind="stable")
            _, starts, sizes = np.unique(home[member], True, return_counts=True)
            places = np.add.reduceat(sample[member], starts) / sizes[:, None].astype(np.float32)
        while True:  # a centre with no point would join no others
            homes = _homes(sketched, places, probes, workers)
            if len(used := np.unique(homes[:, 0])) == len(places):
                return Centers(places, _rounds(places)), homes
            places = places[used]

    def homes(self, sketched: Singles, count: int, workers: Workers) -> Ints:
        """Return the ``count`` nearest centres to each row, the nearest first."""
        return _homes(sketched, self.places, count, workers)


@one_blas_thread()
def _homes(rows: Singles, places: Singles, count: int, workers: Workers) -> Ints:
    homes = np.empty((len(rows), min(count, len(places))), np.int32)
    halves = np.vecdot(places, places) / 2

    @one_blas_thread()
    def assign(chunk: slice) -> None:
        nearness = rows[chunk, :SLAB] @ places.T
        nearness -= halves
        for home in homes[chunk].T:
            home[:] = nearness.argmax(axis=1)
            nearness[np.arange(len(home)), home] = -np.inf

    workers.chunks(assign, len(rows), 2**17 // len(places))
    return homes


def _rounds(places: Singles) -> NDArray[np.int8]:
    """Return the round in which each two centres meet. Those of the first two join them all."""
    count, exact = len(places), places.astype(np.float64)
    squares = np.vecdot(exact, exact)
    apart = squares + squares[:, None] - 2 * exact @ exact.T
    np.fill_diagonal(apart, -np.inf)
    turn = np.searchsorted(_MET, np.arange(count), "right").astype(np.int8)
    rounds = np.array([turn[inverse(it)] for it in apart.argsort(axis=1)])
    a, b = (it.astype(np.int32) for it in np.triu_indices(count, 1))
    a, b, _ = kruskal(Edges(a, b, apart[a, b]), count)
    rounds[a, b] = 1
    return np.asarray(np.minimum(rounds, rounds.T))
