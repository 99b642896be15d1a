"""The slider that goes through a stack of single cells."""

from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtWidgets import QSlider, QWidget

from napari_hic.gui.state.workspace import Workspace
from napari_hic.gui.widgets.controls import Chooser, row, text_label, tooltip

_LABEL_PIXELS = 200


class CellSlider(QWidget):
    """It is there only while a stack, or a map made from one of its cells, is on show."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.slider, self.label = QSlider(Qt.Orientation.Horizontal), text_label(wrap=False)
        self.slider.setPageStep(1)
        self.slider.setToolTip(tooltip("The cell that is shown and analyzed."))
        self.slider.valueChanged.connect(lambda at: workspace.show(frame=at))
        self.label.setFixedWidth(_LABEL_PIXELS)
        self.setLayout(row("Cell", self.slider, self.label))
        workspace.changed.connect(self._refresh)

    def _refresh(self) -> None:
        shown = self._workspace.shown
        count = len(shown.home.cells) if shown.home and shown.cell else 0
        self.setVisible(count > 0)
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, max(count - 1, 0))
            self.slider.setValue(shown.view.frame)
        number, metrics = f"{shown.view.frame + 1:,} of {count:,}: ", self.label.fontMetrics()
        room = _LABEL_PIXELS - metrics.horizontalAdvance(number) - 4
        self.label.setText(number + metrics.elidedText(shown.cell or "", Chooser.elision, room))
        self.label.setToolTip(tooltip(shown.cell or ""))
