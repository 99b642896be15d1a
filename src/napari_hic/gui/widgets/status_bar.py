"""Progress, Cancel, and the latest message."""

import math
import time

from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QProgressBar, QWidget

from napari_hic.gui.session import Session
from napari_hic.gui.widgets.controls import boxed, button, column, row, text_label

_SECONDS_A_FAILURE_STAYS = 1
_FAILURE_STYLE = "border-left: 3px solid #e5484d; padding-left: 4px;"


class StatusBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._runner, self._failed_at = session.runner, -math.inf
        self.message = text_label()
        self.bar, self.stage = QProgressBar(textVisible=False), text_label()
        self.cancel_button = button(
            "Cancel", "Stop what is running, and keep what has finished.", self._runner.cancel
        )
        line = row(self.bar, self.cancel_button)
        line.setStretch(1, 0)
        self._progress = boxed(column(self.stage, line))
        self._progress.hide()
        self.setLayout(column(self.message, self._progress))
        session.told.connect(self._tell)
        # A progress bar paints at once, and the map with it, which must not prolong another job.
        self._soon = QTimer(self, interval=0, singleShot=True)
        self._soon.timeout.connect(self._show_progress)
        self._runner.progressed.connect(self._soon.start)
        self._tell("Drop a Hi-C file on the window, or press Open.", False)

    def _tell(self, sentence: str, is_failure: bool) -> None:
        if is_failure:
            self._failed_at = time.monotonic()
        elif not sentence and time.monotonic() - self._failed_at < _SECONDS_A_FAILURE_STAYS:
            return  # Of several files dropped at once, the good ones must not hide a bad one.
        self.message.setText(sentence)
        self.message.setStyleSheet(_FAILURE_STYLE if is_failure else "")
        self.message.setVisible(bool(sentence))

    def _show_progress(self) -> None:
        jobs = list(self._runner.running.values())
        self._progress.setVisible(bool(jobs))
        if jobs:
            job, (stage, done, total) = jobs[0], jobs[0].progress
            self.bar.setRange(0, total)  # Without a total, the bar sweeps to and fro.
            self.bar.setValue(done)
            self.stage.setText((stage or job.label) + _time_left(job.seconds_left))


def _time_left(seconds: float | None) -> str:
    if seconds is None:
        return "…"
    rounded = f"{math.ceil(seconds)} s" if seconds < 90 else f"{round(seconds / 60)} min"
    return f": about {rounded} left in this step"
