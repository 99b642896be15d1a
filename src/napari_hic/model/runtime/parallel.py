"""Spreading independent tasks over the cores or a cluster, with progress and cancellation."""

import os
import pickle
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import partial
from threading import Lock
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from napari_hic.model.errors import Cancelled
from napari_hic.model.runtime.memory import available_bytes
from napari_hic.model.runtime.progress import check_cancelled, muted, report

_Submit = Callable[[Any], Future[Any]]

_TASKS_AHEAD_PER_WORKER = 4
# A cluster may grow with the work that waits, so its present size is no guide.
_TASKS_AHEAD_ON_CLUSTER = 2000
_SECONDS_BETWEEN_CHECKS = 0.1
_PORTABLE: set[Callable[..., Any]] = set()
_client: ContextVar[Any] = ContextVar("client", default=None)
_inside_task: ContextVar[bool] = ContextVar("inside_task", default=False)


def available_cores() -> int:
    """The cores that this process may use, which on a shared node are fewer than it has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def workers_that_fit(wanted: int | None, bytes_each: int) -> int:
    """As many as are wanted (None: all cores) and have room in memory, but at least one."""
    return max(min(wanted or available_cores(), available_bytes() // bytes_each), 1)


def random_stream(seed: int, *index: int) -> np.random.Generator:
    """The generator of one run or replicate, the same whichever worker takes it."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=index))


def derived_seed(seed: int, *index: int) -> int:
    """A seed for an inner analysis, whose draws are independent of those of ``seed`` itself."""
    return int(random_stream(seed, *index).integers(2**62))


def portable[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a task that may run in another process: it returns its work and changes no argument."""
    _PORTABLE.add(function)
    return function


@contextmanager
def using_client(client: Any) -> Iterator[None]:
    """Send the `portable` tasks of the analyses inside to a Dask client."""
    token = _client.set(client)
    try:
        yield
    finally:
        _client.reset(token)


def is_on_cluster() -> bool:
    return _client.get() is not None


def parallel_map[Item, Value](
    function: Callable[[Item], Value],
    items: Sequence[Item],
    *,
    stage: str,
    workers: int | None = None,
    rescue: Callable[[Exception], Value] | None = None,
) -> Iterator[Value]:
    """Yield ``function(item)`` in order, computed on ``workers`` threads (None: all cores).

    Only a few results wait at a time. A call from inside a task runs on that task's thread. A
    `portable` function, or a partial of one, runs on the cluster if one is in use. ``rescue``
    makes a value of a task's failure, so that the other tasks go on.
    """
    if is_on_cluster() and getattr(function, "func", function) in _PORTABLE:
        pool, ahead = _cluster(function), _TASKS_AHEAD_ON_CLUSTER
    elif _inside_task.get():
        for item in items:
            check_cancelled()
            yield rescued(partial(function, item), rescue)
        return
    else:
        workers = workers or available_cores()
        pool, ahead = _threads(function, workers), workers * _TASKS_AHEAD_PER_WORKER
    report(stage, 0, len(items))
    with pool as submit:
        waiting = deque(submit(item) for item in items[:ahead])
        for done in range(len(items)):
            while not wait([waiting[0]], _SECONDS_BETWEEN_CHECKS).done:
                check_cancelled()
            value = rescued(waiting.popleft().result, rescue)
            if done + ahead < len(items):
                waiting.append(submit(items[done + ahead]))
            yield value
            report(stage, done + 1, len(items))


def rescued[Value](
    compute: Callable[[], Value], rescue: Callable[[Exception], Value] | None
) -> Value:
    """``compute()``, or what ``rescue`` makes of its failure. Being cancelled is none."""
    try:
        return compute()
    except Exception as error:
        if rescue is None or isinstance(error, Cancelled):
            raise
        return rescue(error)


@contextmanager
def _threads(function: Callable[[Any], Any], workers: int) -> Iterator[_Submit]:
    with _BLAS.single_threaded():
        pool = ThreadPoolExecutor(workers)
        try:
            yield lambda item: pool.submit(copy_context().run, _run_task, function, item)
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def _cluster(function: Callable[[Any], Any]) -> Iterator[_Submit]:
    import cloudpickle

    # The function holds the map, so it is sent once. As a task and not as scattered
    # data, the scheduler can make it again when the worker that had it is lost.
    client = _client.get()
    shared = client.submit(pickle.loads, cloudpickle.dumps(function), pure=False)
    pool = client.get_executor(pure=False)
    try:
        # As bytes, an item is safe from Dask's search of its arguments for other tasks.
        yield lambda item: pool.submit(_run_remote_task, shared, cloudpickle.dumps(item))
    finally:
        pool.shutdown(wait=False)
        shared.release()


def _run_remote_task[Value](function: Callable[[Any], Value], item: bytes) -> Value:
    with _BLAS.single_threaded():
        return copy_context().run(_run_task, function, pickle.loads(item))


def _run_task[Item, Value](function: Callable[[Item], Value], item: Item) -> Value:
    _inside_task.set(True)
    check_cancelled()
    with muted():
        return function(item)


class _BlasLimit:
    """Holds BLAS to one thread while any pool runs, so that its threads do not fight ours.

    The limit is process-wide and pools overlap in the window, so the last one out lifts it.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._pools = 0

    @contextmanager
    def single_threaded(self) -> Iterator[None]:
        with self._lock:
            if self._pools == 0:
                self._limits = threadpool_limits(1, user_api="blas")
            self._pools += 1
        try:
            yield
        finally:
            with self._lock:
                self._pools -= 1
                if self._pools == 0:
                    self._limits.restore_original_limits()


_BLAS = _BlasLimit()
