"""A sortable table of domains."""

from collections.abc import Callable
from typing import Any

import numpy as np
from qtpy.QtCore import QAbstractTableModel, Qt
from qtpy.QtWidgets import QAbstractItemView, QTableView

from napari_hic.gui.widgets.controls import tooltip
from napari_hic.model.domains import Domains
from napari_hic.model.region import Region, format_length

_FORMATS: dict[str, Callable[[Any], str]] = {
    "start": "{:,}".format,
    "end": "{:,}".format,
    "size": format_length,
}


class _Columns(QAbstractTableModel):
    """Cells are formatted as they come into view, so thousands of rows cost nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.columns: dict[str, Any] = {}
        self.order = np.zeros(0, int)
        self._sorting = 0, Qt.SortOrder.AscendingOrder

    def show(self, columns: dict[str, Any]) -> None:
        self.columns = columns
        self.sort(*self._sorting)

    def sort(self, column: int, order: Any = Qt.SortOrder.AscendingOrder) -> None:
        self.beginResetModel()
        self._sorting, columns = (column, order), list(self.columns.values())
        rising = (
            np.argsort(columns[column % len(columns)], kind="stable") if columns else self.order[:0]
        )
        self.order = rising if order == Qt.SortOrder.AscendingOrder else rising[::-1]
        self.endResetModel()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.order)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Any, role: Any = None) -> str | None:
        is_title = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return list(self.columns)[section].replace("_", " ") if is_title else None

    def data(self, index: Any, role: Any = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        name = list(self.columns)[index.column()]
        value = self.columns[name][self.order[index.row()]]
        if name in _FORMATS:
            return _FORMATS[name](value)
        return f"{value:.3g}".replace("nan", "") if isinstance(value, np.floating) else str(value)


class DomainTable(QTableView):
    def __init__(self, go_to: Callable[[Region], None]) -> None:
        super().__init__()
        self._go_to, self._columns = go_to, _Columns()
        self._domains: Domains | None = None
        self.setModel(self._columns)
        self.setSortingEnabled(True)
        self.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.setFixedHeight(200)
        self.setToolTip(tooltip("Click a heading to sort, and a row to go there."))
        self.clicked.connect(self._on_click)

    def show_domains(self, domains: Domains | None) -> None:
        if domains is not self._domains and domains is not None:
            starts, ends = (domains.bins.position(side) for side in (domains.starts, domains.ends))
            self._columns.show(
                {"start": starts, "end": ends, "size": ends - starts, **domains.scores}
            )
            for at, name in enumerate(self._columns.columns):
                widest = "000,000,000" if name in ("start", "end") else max(name, "000 kb", key=len)
                self.setColumnWidth(at, self.fontMetrics().horizontalAdvance(widest) + 16)
        self._domains = domains

    def _on_click(self, index: Any) -> None:
        if self._domains is not None:
            at = self._columns.order[index.row()]
            start, end = (int(self._columns.columns[side][at]) for side in ("start", "end"))
            self._go_to(Region(self._domains.bins.chrom, 2 * start - end, 2 * end - start))
