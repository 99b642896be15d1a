"""The one mechanism for progress, partial results and cancellation."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from napari_hic.model.errors import Cancelled


@dataclass(frozen=True)
class Monitor:
    """Follows, and can cancel, the analyses that run inside ``with monitor.watching():``.

    Attributes
    ----------
    on_progress
        Called with the stage's name, the steps done and the total, on the analysis's thread.
    on_partial
        Called with each usable result that a long analysis has before its last.
    flag
        One element, 1 once cancelled. A long kernel polls it.
    """

    on_progress: Callable[[str, int, int], object] | None = None
    on_partial: Callable[[Any], object] | None = None
    flag: np.ndarray[Any, Any] = field(default_factory=lambda: np.zeros(1, np.uint8), repr=False)

    def cancel(self) -> None:
        """From any thread, make the running analysis raise `Cancelled`."""
        self.flag[0] = 1

    @property
    def cancelled(self) -> bool:
        """Whether `cancel` was called."""
        return bool(self.flag[0])

    @contextmanager
    def watching(self) -> Iterator["Monitor"]:
        """Inside ``with``, analyses report to this monitor."""
        token = _current.set(self)
        try:
            yield self
        finally:
            _current.reset(token)


_UNWATCHED = Monitor()
_current: ContextVar[Monitor] = ContextVar("monitor", default=_UNWATCHED)


def current_monitor() -> Monitor:
    return _current.get()


def check_cancelled() -> None:
    """Raise `Cancelled` if the monitor is. Call it between kernel calls."""
    if _current.get().cancelled:
        raise Cancelled


def report(stage: str, done: int, total: int) -> None:
    """Tell the monitor how far a stage is, and stop if it is cancelled."""
    if (on_progress := _current.get().on_progress) is not None:
        on_progress(stage, done, total)
    check_cancelled()


def publish(partial: Any) -> None:
    """Hand the monitor a result that is usable, though the analysis goes on."""
    if (on_partial := _current.get().on_partial) is not None:
        on_partial(partial)


@contextmanager
def muted() -> Iterator[None]:
    """Silence inner analyses while an outer one reports. Cancelling still reaches them."""
    with replace(_current.get(), on_progress=None, on_partial=None).watching():
        yield
