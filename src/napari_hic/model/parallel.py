"""Spreading independent tasks over the cores, with progress and cancellation."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from threading import Lock
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from napari_hic.model.progress import check_cancelled, muted, report

_Item = TypeVar("_Item")
_Value = TypeVar("_Value")

_TASKS_AHEAD_PER_WORKER = 4
_inside_task: ContextVar[bool] = ContextVar("inside_task", default=False)


def available_cores() -> int:
    """The cores that this process may use, which on a shared node are fewer than it has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def random_stream(seed: int, *index: int) -> np.random.Generator:
    """The generator of one run or replicate, the same whichever worker takes it."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=index))


def derived_seed(seed: int, *index: int) -> int:
    """A seed for an inner analysis, whose draws are independent of those of ``seed`` itself."""
    return int(random_stream(seed, *index).integers(2**62))


def parallel_map(
    function: Callable[[_Item], _Value],
    items: Sequence[_Item],
    *,
    stage: str,
    workers: int | None = None,
) -> Iterator[_Value]:
    """Yield ``function(item)`` in order, computed on ``workers`` threads (None: all cores).

    Only a few results wait at a time. A call from inside a task runs on that task's thread.
    """
    if _inside_task.get():
        for item in items:
            check_cancelled()
            yield function(item)
        return
    workers = workers or available_cores()
    ahead = workers * _TASKS_AHEAD_PER_WORKER
    report(stage, 0, len(items))
    with _BLAS.single_threaded():
        pool = ThreadPoolExecutor(workers)

        def submit(item: _Item) -> Future[_Value]:
            return pool.submit(copy_context().run, _run_task, function, item)

        try:
            waiting = deque(submit(item) for item in items[:ahead])
            for done in range(len(items)):
                value = waiting.popleft().result()
                if done + ahead < len(items):
                    waiting.append(submit(items[done + ahead]))
                yield value
                report(stage, done + 1, len(items))
        finally:
            pool.shutdown(cancel_futures=True)


def _run_task(function: Callable[[_Item], _Value], item: _Item) -> _Value:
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
