"""Running work off the GUI thread, with progress and cancellation."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from qtpy.QtCore import QObject, Qt, QTimer, Signal

from napari_hic.model.errors import Cancelled, HicError
from napari_hic.model.runtime.progress import Monitor

_POLL_MILLISECONDS = 200
_SECONDS_TO_TELL = 0.5
# Drawing one, with its plot, takes most of a second from the job.
_SECONDS_BETWEEN_PARTIALS = 3.0
# Jobs mostly wait for their own pools, so this only has to exceed the number of slots.
_MOST_JOBS = 16


@dataclass(eq=False)
class Job:
    """``work`` runs on a thread; the callbacks run on the GUI thread.

    ``on_partial`` gets what the work publishes, last of all when it is cancelled. A job is dropped
    once it ``is_wanted`` no more.
    """

    label: str
    work: Callable[[], Any]
    on_done: Callable[[Any], object]
    on_partial: Callable[[Any], object] | None = None
    is_wanted: Callable[[], bool] = lambda: True
    progress: tuple[str, int, int] = field(default=("", 0, 0), init=False)
    _stage_began: tuple[float, int] = field(default=(0, 0), init=False)
    unseen_partial: Any = field(default=None, init=False)
    partial_shown_at: float = field(default=0.0, init=False)

    def __post_init__(self) -> None:
        self.monitor = Monitor(self._note_progress, partial(setattr, self, "unseen_partial"))

    def _note_progress(self, stage: str, done: int, total: int) -> None:
        if (stage, total) != self.progress[::2] or done < self.progress[1]:
            self._stage_began = time.monotonic(), done
        self.progress = stage, done, total

    @property
    def seconds_left(self) -> float | None:
        """Of the present stage, once that has run long enough to tell."""
        (began, first), (_, done, total) = self._stage_began, self.progress
        spent = time.monotonic() - began
        return (
            spent / (done - first) * (total - done)
            if done > first and spent > _SECONDS_TO_TELL
            else None
        )


class Runner(QObject):
    """Runs one job at a time in each named slot."""

    progressed = Signal()
    failed = Signal(str)
    started = Signal()
    _ended = Signal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: dict[str, Job] = {}
        self._waiting: dict[str, Job] = {}
        self._pool = ThreadPoolExecutor(_MOST_JOBS, thread_name_prefix="napari-hic")
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        # Without this, the process would wait for its kernels after the window has closed.
        self.destroyed.connect(partial(_stop_all, self.running, self._pool))

    def start(self, slot: str, job: Job) -> None:
        """Run ``job`` in place of whatever the slot is running, whose result is dropped."""
        self._drop(slot)
        self.running[slot] = job
        self._pool.submit(self._run, job)
        self._timer.start()
        self.started.emit()
        self.progressed.emit()

    def follow(self, slot: str, job: Job) -> None:
        """Run ``job`` once the slot is free, unless a newer one comes first: for sliders."""
        if slot in self.running:
            self._waiting[slot] = job
        else:
            self.start(slot, job)

    def cancel(self) -> None:
        """Stop all jobs at once, keeping what they have published."""
        for slot, job in list(self.running.items()):
            self._drop(slot)
            self._show_partial(job)
        self.progressed.emit()

    def drop_unwanted(self) -> None:
        for slot, job in list(self.running.items()):
            if not job.is_wanted():
                following = self._waiting.get(slot)
                self._drop(slot)
                if following is not None and following.is_wanted():
                    self.start(slot, following)

    def _drop(self, slot: str) -> None:
        self._waiting.pop(slot, None)
        if (job := self.running.pop(slot, None)) is not None:
            job.monitor.cancel()

    def _run(self, job: Job) -> None:
        outcome: tuple[Any, Exception | None]
        try:
            with job.monitor.watching():
                outcome = job.work(), None
        except Cancelled:
            return
        except Exception as error:
            outcome = None, error
        if not job.monitor.cancelled:
            self._ended.emit(job, *outcome)

    def _finish(self, job: Job, outcome: Any, error: Exception | None) -> None:
        slot = next((name for name, other in self.running.items() if other is job), None)
        if slot is None:
            return
        del self.running[slot]
        if (following := self._waiting.pop(slot, None)) is not None:
            self.start(slot, following)
        if error is not None:
            self.failed.emit(_sentence(job, error))
        else:
            job.on_done(outcome)
        self.progressed.emit()

    def _poll(self) -> None:
        for job in list(self.running.values()):
            if time.monotonic() - job.partial_shown_at > _SECONDS_BETWEEN_PARTIALS:
                self._show_partial(job)
        if not self.running:
            self._timer.stop()
        self.progressed.emit()

    def _show_partial(self, job: Job) -> None:
        latest, job.unseen_partial = job.unseen_partial, None
        if latest is not None and job.on_partial is not None:
            job.on_partial(latest)
            job.partial_shown_at = time.monotonic()


def _sentence(job: Job, error: Exception) -> str:
    if isinstance(error, HicError):
        return str(error)
    logging.getLogger("napari_hic").error("%s failed", job.label, exc_info=error)
    return f"{job.label} failed because of a fault in napari-hic ({error!r})."


def _stop_all(running: dict[str, Job], pool: ThreadPoolExecutor, *_: object) -> None:
    for job in running.values():
        job.monitor.cancel()
    pool.shutdown(wait=False, cancel_futures=True)
