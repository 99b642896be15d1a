"""Finding the robust scales, and sweeps over alpha and gamma."""

from collections.abc import Callable
from functools import partial
from typing import Any

from qtpy.QtCore import QSize, Qt
from qtpy.QtWidgets import QListWidget, QListWidgetItem, QWidget

from napari_hic.communities.sweeps.setting import Setting
from napari_hic.communities.sweeps.sweep import Sweep
from napari_hic.gui.session import Session
from napari_hic.gui.widgets.controls import column, text_label, tooltip
from napari_hic.gui.widgets.workflow_controls import WorkflowControls
from napari_hic.model.region import format_length
from napari_hic.model.work.project import Entry

_MOST_ROWS_SHOWN = 4
_UNFINISHED = "Unfinished: more runs may change the scales."


class Scales(QWidget):
    """``open_setting`` shows the landscape and the cores of one of a sweep's settings."""

    def __init__(self, session: Session, open_setting: Callable[[Entry, Setting], None]) -> None:
        super().__init__()
        self._session, self._open_setting = session, session.guarded(open_setting)
        self._listed: Sweep | None = None
        self._scales, self.sweep = (WorkflowControls(session, name) for name in ("scales", "sweep"))
        for controls in (self._scales, self.sweep):
            controls.on_click = partial(self._run, controls)
        self.find_button = self._scales.button
        self.list = QListWidget()
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setWordWrap(True)
        self.list.itemClicked.connect(lambda item: self._open(self.list.row(item)))
        self.remark = text_label()
        self.setLayout(column(self.find_button, self.list, self.remark))
        session.workspace.changed.connect(self._refresh)

    def _run(self, controls: WorkflowControls) -> None:
        self._session.analyze(controls.call(), controls.pieces(), then=self._open_best)

    def _open_best(self, entries: list[Entry]) -> None:
        if self._session.workspace.newest(Sweep) is entries[0] and self.list.count():
            self.list.setCurrentRow(0)
            self._open(0)

    def _open(self, row: int) -> None:
        entry: Any = self._session.workspace.newest(Sweep)
        self._open_setting(entry, entry.value.scales[row])

    def _refresh(self) -> None:
        found = self._session.workspace.latest(Sweep)
        scales = [] if found is None else found.scales
        self.list.setVisible(bool(scales))
        is_unfinished = found is not None and found.history.notes.get("finished") is False
        self.remark.setVisible(is_unfinished or (found is not None and not scales))
        if found is self._listed or found is None:
            return
        self._listed = found
        self.remark.setText(_UNFINISHED if is_unfinished else found.summary)
        self.list.clear()
        for scale in scales:
            is_confirmed = not is_unfinished or scale.runs == found.history.parameters["runs"]
            size = format_length(scale.effective_size)
            text = scale.headline if is_confirmed else f"{size}: not yet confirmed"
            item = QListWidgetItem(text, self.list)
            item.setSizeHint(QSize(0, 2 * self.fontMetrics().height() + 6))
            item.setToolTip(tooltip(f"{scale.summary} Click to draw its cores."))
        rows = min(len(scales), _MOST_ROWS_SHOWN)
        self.list.setFixedHeight(rows * (2 * self.fontMetrics().height() + 6) + 6)
