"""Work that Dask spreads, with our progress bar and Ctrl-C. Dask is imported only when used."""

import operator
import time
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import batched, islice
from typing import Any, cast

from dctree._runtime.parcel import Parcel
from dctree._runtime.workers import WATCHER, Workers

_POLL_SECONDS = 0.05
_LARGE = 2**23  # bytes
_QUEUED = 2  # tasks for each of the cluster's threads


def is_lazy(data: Any) -> bool:
    """Tell whether ``data`` is a Dask frame or series."""
    return hasattr(data, "map_partitions")


def header(frame: Any) -> Any:
    """Return the names and types of a Dask frame, as one of pandas with no rows."""
    return frame._meta  # noqa: SLF001


def check_client(client: Any) -> None:
    if client is not None and not all(hasattr(client, it) for it in ("submit", "nthreads")):
        raise TypeError(f"client must be a distributed.Client, not a {type(client).__name__}.")
    if client is not None and client.status != "running":
        raise ValueError(f"The client is {client.status}. Connect a new one.")


def shared(value: object) -> Any:
    """Return ``value`` as one node of a graph, so that it travels once to each worker."""
    from dask.delayed import delayed

    return delayed(value, name=f"dctree-{uuid.uuid4().hex}", traverse=False)


def lazily(task: Callable[[Any], Any], frame: Any) -> Any:
    """Return the lazy results of ``task`` on each partition. It is tried here, on no rows."""
    like, node = task(header(frame)), shared(parcel := Parcel(task))
    if _default_client() is not None and len(parcel.packed()) > _LARGE:
        with _large_graphs():  # or each ``compute`` would send it again, with a warning
            node = node.persist()
    return frame.map_partitions(_quietly, node, meta=like, enforce_metadata=False)


def _default_client() -> Any:
    from dask.base import get_scheduler

    return getattr(get_scheduler(), "__self__", None)


def _large_graphs() -> Any:
    import dask.config

    return dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"})


def _quietly(partition: Any, task: Callable[[Any], Any]) -> Any:
    with WATCHER.set(lambda stage, share: None):
        return task(partition)


def reduced[T](
    frame: Any, read: Callable[[Any], T], merge: Callable[[T, T], T], workers: Workers
) -> T:
    """Read every partition, and merge the results two by two where they are."""
    from dask.delayed import delayed

    call, reader, merger = delayed(operator.call), shared(read), shared(merge)
    level = parts = [call(reader, it) for it in frame.to_delayed()]
    while len(level) > 1:
        level = [call(merger, *it) if it[1:] else it[0] for it in batched(level, 2, strict=False)]
    client = workers.client or _default_client()
    if client is None:
        from dask.callbacks import Callback

        def report(key: object, result: object, graph: Any, state: Any, worker: object) -> None:
            left = sum(len(state[it]) for it in ("ready", "waiting", "running"))
            workers.report(len(state["finished"]), len(state["finished"]) + left)

        with Callback(posttask=report):
            return cast(T, level[0].compute())
    # A future holds on to its result, so the bar goes by a small mark of each partition.
    with _cancelling(client, client.compute([*level, *map(delayed(type), parts)])) as futures:
        while not futures[0].done():
            workers.report(sum(it.done() for it in futures), len(futures))
            time.sleep(_POLL_SECONDS)
        return cast(T, futures[0].result())


@contextmanager
def placed(values: Iterable[object], workers: Workers) -> Iterator[list[Any]]:
    """Give futures of ``values``. The scheduler keeps them, so no worker's death loses one."""
    with _cancelling(workers.client, []) as futures:
        with _large_graphs():
            for value in values:
                futures.append(workers.client.compute(shared(value)))
        yield futures


def results[K](
    task: Callable[..., Any], keys: list[K], arguments: Callable[[K], Any], workers: Workers
) -> Generator[tuple[K, Any]]:
    """Yield each key with its task's result. Arguments are made as late as keeps workers busy."""
    from distributed import as_completed

    client, left, running = workers.client, iter(keys), dict[Any, K]()
    finished = as_completed(loop=client.loop)
    with _cancelling(client, running):
        for done in range(len(keys)):
            room = _QUEUED * max(sum(client.nthreads().values()), 1) - len(running)
            for key in islice(left, max(room, 0)):
                running[future := client.submit(task, *arguments(key), pure=False)] = key
                finished.add(future)
            workers.report(done, len(keys))
            result = (future := next(finished)).result()
            yield running.pop(future), result


@contextmanager
def _cancelling[F: Iterable[Any]](client: Any, futures: F) -> Iterator[F]:
    """Leave no task behind, after an error or a Ctrl-C either."""
    try:
        yield futures
    finally:
        client.cancel(list(futures))
