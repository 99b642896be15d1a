"""A sortable table of any result's rows."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from qtpy.QtCore import QAbstractTableModel, Qt, Signal
from qtpy.QtWidgets import QAbstractItemView, QTableView

from napari_hic.gui.widgets.controls import tooltip
from napari_hic.model.region import format_length

_Formats = Mapping[str, Callable[[Any], str]]

_FORMATS: _Formats = {"size": format_length}
_ROWS_MEASURED = 50
_ROOM_FOR_ARROW = "   "
_HEIGHT_PIXELS, _PADDING_PIXELS = 200, 14


class _Columns(QAbstractTableModel):
    """Cells are formatted as they come into view, so 100,000 rows cost only their sorting."""

    def __init__(self, formats: _Formats) -> None:
        super().__init__()
        self.columns: dict[str, np.ndarray[Any, Any]] = {}
        self.order = np.zeros(0, int)
        self._formats, self._sorting = formats, (0, Qt.SortOrder.AscendingOrder)

    def show(self, columns: dict[str, np.ndarray[Any, Any]]) -> None:
        self.columns = columns
        self.sort(*self._sorting)

    def sort(self, column: int, order: Any = Qt.SortOrder.AscendingOrder) -> None:
        self.beginResetModel()
        self._sorting, columns = (column, order), list(self.columns.values())
        values = columns[column % len(columns)] if columns else np.zeros(0)
        values = values.astype(str) if values.dtype.kind == "O" else values
        self.order = np.argsort(values, kind="stable")
        if order != Qt.SortOrder.AscendingOrder:
            known = np.count_nonzero(values == values)  # Blank cells stay at the end.
            self.order[:known] = self.order[:known][::-1]
        self.endResetModel()

    def text(self, name: str, at: int) -> str:
        value = self.columns[name][at]
        if value is None or value != value:
            return ""
        if name in self._formats:
            return self._formats[name](value)
        if isinstance(value, np.bool_):
            return "yes" if value else "no"
        if isinstance(value, np.integer):
            return f"{value:,}"
        return f"{value:.3g}" if isinstance(value, np.floating) else str(value)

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
        return self.text(list(self.columns)[index.column()], self.order[index.row()])


class ResultTable(QTableView):
    """``picked`` gives the clicked row's position in the frame, however the table is sorted.

    ``formats`` says how to write the values of some columns.
    """

    picked = Signal(int)

    def __init__(self, formats: _Formats | None = None) -> None:
        super().__init__()
        self._columns = _Columns({**_FORMATS, **(formats or {})})
        self.setModel(self._columns)
        self.setSortingEnabled(True)
        self.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().sortIndicatorChanged.connect(self._fit_columns)
        self.setFixedHeight(_HEIGHT_PIXELS)
        self.setToolTip(tooltip("Click a heading to sort, and a row to go there."))
        self.clicked.connect(lambda index: self.picked.emit(int(self._columns.order[index.row()])))

    def show_frame(self, frame: Any) -> None:
        """Show a pandas frame, or arrays by name, sorted as the table is now."""
        self._columns.show({str(name): np.asarray(values) for name, values in frame.items()})
        self._fit_columns()

    def _fit_columns(self) -> None:
        sorted_by = self.horizontalHeader().sortIndicatorSection()
        order, width_of = self._columns.order, self.fontMetrics().horizontalAdvance
        spread = [*order[:: len(order) // _ROWS_MEASURED + 1], *order[-1:]]
        for at, name in enumerate(self._columns.columns):
            title = name + _ROOM_FOR_ARROW * (at == sorted_by)
            texts = [title, *(self._columns.text(name, row) for row in spread)]
            self.setColumnWidth(at, max(map(width_of, texts)) + _PADDING_PIXELS)
