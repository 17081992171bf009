"""The one way that work is spread: over this machine's cores, or over a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar
from uuid import uuid4

from ecumene.common.problems import InputError

K = TypeVar("K")
T = TypeVar("T")
R = TypeVar("R")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_tasks(work: Callable[..., R], tasks: Iterable[T], *shared: Any) -> Iterator[R]:
    """Yield `work(task, *shared)` for each task, in order.

    Only a few tasks are drawn ahead of the results, so memory follows the task. `work` must be a
    module-level function that touches neither files nor the database, as it may run on another
    machine; `shared` travels there once.
    """
    address = os.environ.get("ECUMENE_DASK_SCHEDULER")
    with _cluster(address, work, shared) if address else _threads(work, shared) as (submit, slots):
        pending: deque[Any] = deque()
        for task in tasks:
            pending.append(submit(task))
            if len(pending) > 2 * slots:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def map_tiles(
    work: Callable[..., R], tasks: Iterable[tuple[K, T]], *shared: Any
) -> Iterator[tuple[K, R]]:
    """Like `run_tasks`, for pairs of a key and a task. Each result comes with its key."""
    keys: deque[K] = deque()

    def bare() -> Iterator[T]:
        for key, task in tasks:
            keys.append(key)
            yield task

    return ((keys.popleft(), result) for result in run_tasks(work, bare(), *shared))


Pool = Iterator[tuple[Callable[[Any], Any], int]]


@contextmanager
def _threads(work: Callable[..., Any], shared: tuple[Any, ...]) -> Pool:
    with ThreadPoolExecutor(cores()) as pool:
        yield lambda task: pool.submit(work, task, *shared), cores()


class _Sealed:
    """Keeps Dask from searching arguments for tasks of its own, or rebuilding their types."""

    def __init__(self, *values: Any) -> None:
        self.values = values


def _unsealed(work: Callable[..., Any], task: _Sealed, shared: _Sealed) -> Any:
    return work(*task.values, *shared.values)


@contextmanager
def _cluster(address: str, work: Callable[..., Any], shared: tuple[Any, ...]) -> Pool:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "ECUMENE_DASK_SCHEDULER is set, but Dask is not installed. "
            "Install Ecumene with its `dask` extra, or unset the variable."
        ) from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach the Dask scheduler at {address}: {error}") from None
    with client:
        # A task's result, unlike scattered data, is computed again if its worker dies.
        common = client.submit(_same, _Sealed(*shared), pure=False)

        def submit(task: Any) -> Any:
            key = (f"{work.__module__}.{work.__name__}", uuid4().hex)  # as its dashboard shows it
            return client.submit(_unsealed, work, _Sealed(task), common, key=key)

        yield submit, max(sum(client.nthreads().values()), 1)


def _same(value: T) -> T:
    return value
