"""Tabs in two rows, since Qt's single row would clip or hide some in a narrow panel."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import (
    QButtonGroup,
    QFrame,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStackedWidget,
    QWidget,
)

from napari_hic.gui.widgets.controls import boxed, column, row, tooltip

_TABS_PER_ROW = 5


class TabRows(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pages, self.buttons = QStackedWidget(), QButtonGroup(self)
        self.buttons.idClicked.connect(self.pages.setCurrentIndex)
        self.pages.currentChanged.connect(lambda at: self.buttons.button(at).setChecked(True))
        self._rows = column()
        self._rows.setSpacing(2)
        self.setLayout(column(self._rows, self.pages))

    def add(self, title: str, question: str, page: QWidget) -> None:
        """``question`` is what the tab answers."""
        at, tab = self.pages.count(), QPushButton(title, checkable=True)
        tab.setToolTip(tooltip(question))
        tab.setStyleSheet("QPushButton { padding: 3px 5px; border-radius: 0; }")
        if at % _TABS_PER_ROW == 0:
            self._row = row()
            self._row.setSpacing(2)
            self._rows.addLayout(self._row)
        self._row.addWidget(tab, tab.fontMetrics().horizontalAdvance(title) + 20)
        self.buttons.addButton(tab, at)
        self.pages.addWidget(_scrolling(page))

    def show_page(self, page: QWidget) -> None:
        areas = map(self.pages.widget, range(self.pages.count()))
        self.pages.setCurrentWidget(next(area for area in areas if area.isAncestorOf(page)))


def _scrolling(page: QWidget) -> QScrollArea:
    layout = column(page)
    layout.addStretch(1)
    layout.setContentsMargins(2, 4, 2, 0)
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(boxed(layout))
    area.widget().setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return area
