"""Progress, Cancel, and the latest message."""

import math
import time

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
        self.bar = QProgressBar()
        self.cancel_button = button(
            "Cancel", "Stop what is running, and keep what has finished.", self._runner.cancel
        )
        line = row(self.bar, self.cancel_button)
        line.setStretch(1, 0)
        self._progress = boxed(line)
        self._progress.hide()
        self.setLayout(column(self.message, self._progress))
        session.told.connect(self._tell)
        self._runner.progressed.connect(self._show_progress)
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
            stage, done, total = jobs[0].progress
            self.bar.setRange(0, max(total, 1))
            self.bar.setValue(done)
            # The bar reads %p, %v and %m as numbers, and a stage can hold a user's name.
            self.bar.setFormat((stage or jobs[0].label).replace("%", "％"))
