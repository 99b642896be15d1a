"""A matplotlib figure that is drawn on a worker, since drawing one would stall the window."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from qtpy.QtCore import QSize, Qt, Signal
from qtpy.QtGui import QImage, QPainter
from qtpy.QtWidgets import QSizePolicy, QWidget

from napari_hic.gui.jobs.runner import Job, Runner
from napari_hic.gui.widgets.controls import tooltip
from napari_hic.plots.by_result import Drawing
from napari_hic.plots.click_targets import Hotspots
from napari_hic.plots.theme import Theme, recolor

_DPI = 80  # At which the usual 10 points match the window's text.


class Rendered(NamedTuple):
    figure: Figure
    hotspots: Hotspots | None
    image: QImage
    subject: Any


class PlotCanvas(QWidget):
    """``clicked`` gives the plot's subject and a marker's value. Its text is the tooltip."""

    drawn = Signal()
    clicked = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.runner = Runner(self)
        self.rendered: Rendered | None = None
        self._wanted: tuple[Drawing, Any, Theme] | None = None
        self.setMouseTracking(True)
        self.setMinimumHeight(150)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.runner.failed.connect(self._forget)

    def show_plot(self, draw: Drawing, subject: Any, theme: Theme) -> None:
        self._wanted = draw, subject, theme
        self._render()

    def sizeHint(self) -> QSize:
        return QSize(320, 320)

    def resizeEvent(self, event: Any) -> None:
        self._render()

    def paintEvent(self, event: Any) -> None:
        if self.rendered is not None:
            painter = QPainter(self)
            painter.drawImage(self.rect(), self.rendered.image)
            painter.end()

    def mouseMoveEvent(self, event: Any) -> None:
        marker, shapes = self._marker_at(event), Qt.CursorShape
        text = "" if marker is None else marker[0]
        self.setCursor(shapes.ArrowCursor if marker is None else shapes.PointingHandCursor)
        self.setToolTip(tooltip(text))

    def mousePressEvent(self, event: Any) -> None:
        if (marker := self._marker_at(event)) is not None and self.rendered is not None:
            self.clicked.emit(self.rendered.subject, marker[1])

    def _marker_at(self, event: Any) -> tuple[str, Any] | None:
        if self.rendered is None or (spots := self.rendered.hotspots) is None:
            return None
        at, size = event.position(), self.rendered.figure.bbox
        x, y = at.x() / self.width() * size.width, (1 - at.y() / self.height()) * size.height
        index = spots.nearest(x, y)
        return None if index is None else (spots.texts[index], spots.values[index])

    def _render(self) -> None:
        if self._wanted is not None:
            pixels = self.width(), self.height()
            work = partial(_rendered, *self._wanted, pixels, self.devicePixelRatioF())
            self.runner.follow("plot", Job("Plotting", work, self._show))

    def _show(self, rendered: Rendered | None) -> None:
        self.rendered = rendered
        self.drawn.emit()
        self.update()

    def _forget(self, reason: str) -> None:
        self._show(None)


def _rendered(
    draw: Drawing, subject: Any, theme: Theme, pixels: tuple[int, int], ratio: float
) -> Rendered:
    figure = Figure((pixels[0] / _DPI, pixels[1] / _DPI), _DPI * ratio, layout="constrained")
    hotspots = draw(figure)
    recolor(figure, theme)
    # Laid out first, because matplotlib lets only one figure render at a time.
    if (engine := figure.get_layout_engine()) is not None:
        engine.execute(figure)
        figure.set_layout_engine("none")
    return Rendered(figure, hotspots, image_of(figure), subject)


def image_of(figure: Figure) -> QImage:
    (canvas := FigureCanvasAgg(figure)).draw()
    rgba = np.asarray(canvas.buffer_rgba())
    return QImage(
        rgba.tobytes(), rgba.shape[1], rgba.shape[0], QImage.Format.Format_RGBA8888
    ).copy()
