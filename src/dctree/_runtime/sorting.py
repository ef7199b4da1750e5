"""An argsort for large arrays that is several times quicker than NumPy's."""

import numpy as np

from dctree._arrays import Floats, Ints, Longs, Sizes, without_repeats
from dctree._runtime.workers import Workers

_SMALL = 2**12
_SHARED = 2**16


def argsort(keys: Longs, workers: Workers) -> tuple[Ints, Longs]:
    """Return the stable order of ``keys``, and the keys in that order.

    NumPy sorts values much faster than indices, so each index rides in its key's low bits.
    """
    n = len(keys)
    if n < _SMALL:
        order = np.argsort(keys, kind="stable").astype(np.int32)
        return order, keys[order]
    mask = np.uint64(2 ** n.bit_length() - 1)
    workers = workers.for_passes(n)
    low, high = workers.both(keys.min, keys.max)
    shift = np.uint64(64 - max((int(high) - int(low)).bit_length(), 1))
    packed, order, rising = np.empty(n, np.uint64), np.empty(n, np.int32), np.empty(n, np.int64)

    def pack(chunk: slice) -> None:
        high_bits = (keys[chunk] - low).view(np.uint64) << shift & ~mask
        np.bitwise_or(high_bits, np.arange(chunk.start, chunk.stop, dtype=np.uint64), packed[chunk])

    def unpack(chunk: slice) -> None:
        order[chunk] = places = (packed[chunk] & mask).view(np.int64)
        keys.take(places, out=rising[chunk], mode="clip")

    workers.chunks(pack, n, _SHARED)
    size = -(-n // min(workers.threads, 4)) if n >= _SHARED else n
    for border in range(size, n, size):
        packed[border - size :].partition(size)
    workers.chunks(lambda chunk: packed[chunk].sort(), n, size)
    workers.chunks(unpack, n, _SHARED)
    # Keys that differ only in the bits that the index took may still be out of order.
    unsorted = without_repeats(packed[np.flatnonzero(rising[1:] < rising[:-1])] & ~mask)
    starts, stops = (
        np.searchsorted(packed, unsorted),
        np.searchsorted(packed, unsorted | mask, "right"),
    )
    places = np.repeat(stops - np.cumsum(stops - starts), stops - starts)
    places += np.arange(len(places))
    moved = places[np.argsort(rising[places], kind="stable")]
    order[places], rising[places] = order[moved], rising[moved]
    return order, rising


def falling(sizes: Sizes, ties: Longs, workers: Workers) -> Ints:
    """Return the order of positive ``sizes`` from the largest down, and then by rising ``ties``."""
    limit = int(ties.max(initial=0)) + 1
    if sizes.dtype.kind == "i" and int(sizes.max(initial=0)) * limit < 2**63:
        return argsort(ties - sizes * limit, workers)[0]
    order, keys = argsort(-sort_keys(sizes.astype(np.float64, copy=False)), workers)
    opens = np.r_[True, keys[1:] != keys[:-1], True]
    tied = np.flatnonzero(~(opens[:-1] & opens[1:])[: len(order)])
    among = order.take(tied)
    order[tied] = among.take(argsort(np.cumsum(opens[tied]) * limit + ties[among], workers)[0])
    return order


def sort_keys(values: Floats) -> Longs:
    """Return integers that compare as ``values`` do. Those of positive values are their bits."""
    values = np.ascontiguousarray(values)
    raw = values.view(np.int64)
    if raw.min(initial=0) >= 0:
        return raw
    raw = (values + 0.0).view(np.int64)  # adding zero turns -0.0 into 0.0
    return _flipped(raw)


def values_of(keys: Longs) -> Floats:
    """Undo ``sort_keys``."""
    return _flipped(keys).view(np.float64)


def _flipped(bits: Longs) -> Longs:
    """Reverse the order of the negative ones."""
    return bits ^ (bits >> 63 & np.int64(2**63 - 1))
