"""The chosen map's color bar, in real units."""

from typing import Any

import numpy as np
from qtpy.QtCore import QRect, Qt
from qtpy.QtGui import QColor, QPainter
from qtpy.QtWidgets import QWidget

from napari_hic.gui.napari_internals import plot_colors
from napari_hic.gui.session import Session
from napari_hic.gui.widgets.controls import tooltip

_BAR_PIXELS = 8
_LABEL_PIXELS = 60


class ColorBar(QWidget):
    """napari's own would be marked in the logarithms that the layer holds."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setFixedHeight(2 * self.fontMetrics().height() + _BAR_PIXELS)
        self.setToolTip(tooltip("The map's colors. Gray stripes are masked bins."))
        session.map_layers.redrawn.connect(self.update)

    def paintEvent(self, event: Any) -> None:
        layers = self._session.map_layers
        if (scale := layers.scale) is None or not scale.label:
            return
        painter, width, line = QPainter(self), self.width(), self.fontMetrics().height()
        colors = layers.layer.colormap.map(np.linspace(0, 1, width) ** layers.layer.gamma)
        for x, color in enumerate(colors):
            painter.fillRect(x, line, 1, _BAR_PIXELS, QColor.fromRgbF(*color[:3].tolist()))
        painter.setPen(QColor(plot_colors(self._session.viewer).ink))
        painter.drawText(QRect(0, 0, width, line), Qt.AlignmentFlag.AlignLeft, scale.label)
        for shown, text in scale.ticks().items():
            x = round((shown - scale.low) / (scale.high - scale.low) * (width - 1))
            painter.drawLine(x, line + _BAR_PIXELS, x, line + _BAR_PIXELS + 2)
            wide = self.fontMetrics().horizontalAdvance(text)
            left = min(max(x - wide // 2, 0), width - wide)
            box = QRect(left, line + _BAR_PIXELS + 1, _LABEL_PIXELS, line)
            painter.drawText(box, Qt.AlignmentFlag.AlignLeft, text)
        painter.end()
