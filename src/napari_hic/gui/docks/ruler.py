"""The rulers along the map's left and bottom edges."""

from collections.abc import Iterator
from typing import Any

from matplotlib.ticker import MaxNLocator
from qtpy.QtCore import QPoint, QRectF, Qt
from qtpy.QtGui import QColor, QPainter
from qtpy.QtWidgets import QWidget

from napari_hic.gui.napari_internals import canvas_widget, plot_colors
from napari_hic.gui.session import Session
from napari_hic.plots.pictures.genome_overview import Genome

_THICKNESS, _TICK, _PIXELS_PER_TICK, _GAP = 22, 4, 85, 8
_POINTS = 9


class Ruler(QWidget):
    """Along the rows (``axis`` 0) or the columns (1). Qt paints it, which keeps pans quick."""

    def __init__(self, session: Session, axis: int) -> None:
        super().__init__()
        self._session, self._axis = session, axis
        (self.setFixedHeight if axis else self.setFixedWidth)(_THICKNESS)
        self.setStyleSheet(f"font-size: {_POINTS}pt;")
        session.viewport.moved.connect(self.update)
        session.workspace.changed.connect(self._refresh)

    def pixel_of(self, position_bp: float) -> float:
        """How far along the ruler a position lies."""
        viewport, corner = self._session.viewport, QPoint(0, 0)
        offset = self.mapToGlobal(corner) - canvas_widget(self._session.viewer).mapToGlobal(corner)
        from_edge = (position_bp - viewport.span(self._axis)[0]) / viewport.bp_per_pixel
        return float(from_edge - (offset.x() if self._axis else offset.y()))

    def labels(self) -> list[tuple[float, str, bool]]:
        """Of each that fits: its middle in pixels, its text, and whether it has a tick."""
        length = self.width() if self._axis else self.height()
        taken: list[tuple[float, float]] = []
        fitting: list[tuple[float, str, bool]] = []
        for middle, text, has_tick in self._wanted():
            half = self.fontMetrics().horizontalAdvance(text) / 2
            is_free = all(abs(middle - at) > half + other + _GAP / 2 for at, other in taken)
            if is_free and half <= middle <= length - half:
                taken.append((middle, half))
                fitting.append((middle, text, has_tick))
        return fitting

    def paintEvent(self, event: Any) -> None:
        painter = QPainter(self)
        painter.setPen(QColor(plot_colors(self._session.viewer).ink))
        if not self._axis:  # Turned, so that its text reads upward and its ticks face the map.
            painter.translate(0, self.height())
            painter.rotate(-90)
        tick_top, text_top = (0, _TICK) if self._axis else (_THICKNESS - _TICK, 0)
        for middle, text, has_tick in self.labels():
            at, font = middle if self._axis else self.height() - middle, self.font()
            font.setBold(not has_tick and not self._session.workspace.view.overview)
            painter.setFont(font)
            box = QRectF(at - 200, text_top, 400, _THICKNESS - _TICK)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
            if has_tick:
                painter.drawLine(round(at), tick_top, round(at), tick_top + _TICK)
        painter.end()

    def _refresh(self) -> None:
        shown = self._session.workspace.shown
        self.setVisible(shown.map is not None and bool(self._axis or not shown.is_triangle))
        self.update()

    def _wanted(self) -> Iterator[tuple[float, str, bool]]:
        """The labels, in the order in which they get room."""
        session, (start, end) = self._session, self._session.viewport.span(self._axis)
        if (chosen := session.workspace.map) is None or session.regions is None:
            return
        if session.workspace.view.overview:
            genome = Genome.of(chosen.source)
            middles = (genome.starts[:-1] + genome.starts[1:]) / 2 * genome.bin_size
            for bins, middle in zip(genome.chromosomes, middles, strict=True):
                yield self.pixel_of(middle), bins.chrom.removeprefix("chr"), False
            return
        extent = session.regions[self._axis]
        name = self.fontMetrics().elidedText(extent.chrom, Qt.TextElideMode.ElideMiddle, 120)
        yield self.fontMetrics().horizontalAdvance(name) / 2 + _GAP / 2, name, False
        count = max(2, int((end - start) / session.viewport.bp_per_pixel / _PIXELS_PER_TICK))
        unit, word = (1e6, "Mb") if end - start > 200_000 else (1e3, "kb")
        for at in MaxNLocator(count, steps=[1, 2, 5, 10], integer=True).tick_values(start, end):
            if max(start, extent.start) <= at <= min(end, extent.end):
                yield self.pixel_of(at), f"{at / unit:,.10g} {word}", True
