"""The small table in which the open maps are sorted into conditions."""

from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtGui import QColor
from qtpy.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem

from napari_hic.gui.session import Session
from napari_hic.gui.widgets.controls import tooltip
from napari_hic.plots.layout.short_names import short_names
from napari_hic.plots.style import condition_colors

_MOST_ROWS_ON_SHOW = 6


class SampleTable(QTableWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(0, 2)
        self._session = session
        self._shown: list[tuple[str, str, str, str]] = []
        self.setHorizontalHeaderLabels(["Sample", "Condition"])
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setWordWrap(False)
        self.setEditTriggers(QAbstractItemView.EditTrigger.AllEditTriggers)
        self.setToolTip(
            tooltip(
                "Maps with the same condition are replicates. Click a condition to change it, "
                "or empty it to leave the sample out."
            )
        )
        self.itemChanged.connect(self._assign)
        session.workspace.changed.connect(self._refresh)

    def _assign(self, item: QTableWidgetItem) -> None:
        self._session.samples.assign(self._shown[item.row()][0], item.text())

    def _refresh(self) -> None:
        samples, names = self._session.samples, self._session.workspace.names
        colors = condition_colors(samples.groups)
        rows = [(one, names[one], c, colors.get(c, "")) for one, c in samples.conditions.items()]
        self.setVisible(bool(rows))
        if rows == self._shown:
            return
        self._shown = rows
        with QSignalBlocker(self):
            self.setRowCount(len(rows))
            short = short_names(name for _, name, *_ in rows)
            for at, (_, name, condition, color) in enumerate(rows):
                sample, given = self._item(at, 0), self._item(at, 1)
                sample.setText(short[name])
                sample.setToolTip(tooltip(name))
                sample.setFlags(Qt.ItemFlag.ItemIsEnabled)
                given.setText(condition)
                given.setData(Qt.ItemDataRole.DecorationRole, QColor(color) if color else None)
        height = min(len(rows), _MOST_ROWS_ON_SHOW) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + height + 4)

    def _item(self, row: int, column: int) -> QTableWidgetItem:
        """The items stay, because one of them may be in the middle of being edited."""
        if self.item(row, column) is None:
            self.setItem(row, column, QTableWidgetItem())
        return self.item(row, column)
