"""Showing and hiding the tracks under the map."""

from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtWidgets import QListWidget, QListWidgetItem

from napari_hic.gui.controls import tooltip
from napari_hic.gui.entries import is_visible, styled
from napari_hic.gui.lanes import is_lane
from napari_hic.gui.workspace import Workspace

_MOST_ROWS_SHOWN = 5
_STATES = (Qt.CheckState.Unchecked, Qt.CheckState.Checked)


class TrackList(QListWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.setToolTip(tooltip("The tracks under the map. Drop a file on the window to add one."))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemChanged.connect(self._on_ticked)
        workspace.changed.connect(self._refresh)

    def _on_ticked(self, item: QListWidgetItem) -> None:
        if (entry := self._workspace.named(item.text())) is not None:
            self._workspace.swap(entry, styled(entry, visible=item.checkState() == _STATES[True]))

    def _refresh(self) -> None:
        entries = [entry for entry in self._workspace.here() if is_lane(entry)]
        with QSignalBlocker(self):
            # Items are reused, as this can run inside the signal of one of them.
            while self.count() > len(entries):
                self.takeItem(len(entries))
            for at, entry in enumerate(entries):
                item = self.item(at) or QListWidgetItem(self)
                item.setText(entry.name)
                item.setCheckState(_STATES[is_visible(entry)])
        self.setVisible(bool(entries))
        self.setFixedHeight(min(len(entries), _MOST_ROWS_SHOWN) * self.sizeHintForRow(0) + 8)
