"""The chosen map's color bar in real units, with its limits and the bin size on show."""

from typing import Any

import numpy as np
from qtpy.QtCore import QRect, Qt
from qtpy.QtGui import QColor, QPainter
from qtpy.QtWidgets import QLineEdit, QWidget

from napari_hic.gui.napari_internals import plot_colors
from napari_hic.gui.session import Session
from napari_hic.gui.widgets.controls import Chooser, button, check_box, column, row, tooltip
from napari_hic.model.errors import HicError
from napari_hic.model.region import format_length
from napari_hic.plots.color_scale import ColorScale, format_value

_BAR_PIXELS = 8
_LIMIT_PIXELS = 66


class ColorBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        show, layers = session.workspace.show, session.map_layers
        self.bar = _Bar(session)
        self.low = self._limit("Values at or below this get the first color.")
        self.high = self._limit("Values at or above this get the last color.")
        self.log = check_box(
            "Log",
            "A log scale shows near and distant contacts together. Without it the scale is linear.",
            lambda on: show(log=on),
        )
        self.fit_button = button(
            "Fit",
            "Fit the colors to the part in view. They stay as they are while you zoom.",
            session.guarded(layers.fit_colors),
        )
        self.bin_size = Chooser(
            "The bin size on show. Auto follows the zoom, and keeps bins large enough for the "
            "map's contacts to fill them. Pick a size to lock it. Analyses have their own.",
            lambda size: show(locked_bin_size=size),
        )
        self.bin_size.elision = Qt.TextElideMode.ElideRight
        controls = row(self.low, self.high, self.log, self.fit_button, self.bin_size)
        for part in range(controls.count() - 1):
            controls.setStretch(part, 0)
        self.setLayout(column(self.bar, controls))
        self.layout().setSpacing(2)
        self._gave_way = False
        layers.redrawn.connect(self._refresh)
        session.viewport.settled.connect(self._refresh)
        self._refresh()

    def _limit(self, tip: str) -> QLineEdit:
        field = QLineEdit()
        field.setFixedWidth(_LIMIT_PIXELS)
        field.setToolTip(tooltip(f"{tip} Type a number in the color bar's units."))
        field.editingFinished.connect(self._session.guarded(self._on_typed))
        return field

    def _on_typed(self) -> None:
        scale, fields = self._session.map_layers.scale, (self.low, self.high)
        if scale is None or not any(field.isModified() for field in fields):
            return
        try:
            limits = [
                _number(field.text()) if field.isModified() else present
                for field, present in zip(fields, scale.limits, strict=True)
            ]
            self._session.map_layers.set_limits(*limits)
        finally:
            for field in fields:
                field.setModified(False)
            self._refresh()

    def _refresh(self) -> None:
        layers, view = self._session.map_layers, self._session.workspace.view
        scale, picture = layers.scale, layers.picture
        self.bar.update()
        self.log.setChecked(scale.log if scale and scale.diverging else view.log)
        self.setEnabled(picture is not None)
        if scale is None or picture is None or not scale.label:
            self.low.setText("")
            self.high.setText("")
            self.bin_size.offer({"auto": 0})
            return
        self.log.setEnabled(not scale.diverging)
        for field, limit in zip((self.low, self.high), scale.limits, strict=True):
            if not field.isModified():
                field.setText(format_value(limit))
                field.setCursorPosition(0)
        self._offer_sizes(picture.sizes, layers.bin_size, view.locked_bin_size)

    def _offer_sizes(self, sizes: tuple[int, ...], shown: int, locked: int) -> None:
        on_show, gave_way = format_length(shown), bool(locked) and locked != shown
        choices = {"auto" if locked else f"{on_show}, auto": 0}
        for size in sorted({*sizes, locked} - {0}):
            state = f", not {format_length(locked)}" if gave_way else ", locked"
            choices[on_show + state if size == locked else format_length(size)] = size
        self.bin_size.offer(choices, locked)
        if gave_way and not self._gave_way:
            reason = "Zoom in to see" if locked in sizes else "This picture has no"
            self._session.say(f"{reason} {format_length(locked)} bins; {on_show} is shown.")
        elif self._gave_way and not gave_way:
            self._session.say("")
        self._gave_way = gave_way


class _Bar(QWidget):
    """napari's own would be marked in the logarithms that the layer holds."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setFixedHeight(2 * self.fontMetrics().height() + _BAR_PIXELS)
        self.setToolTip(tooltip("The map's colors. Gray stripes are masked bins."))

    def paintEvent(self, event: Any) -> None:
        if (scale := self._session.map_layers.scale) is None or not scale.label:
            return
        painter, width, line = QPainter(self), self.width(), self.fontMetrics().height()
        colormap = scale.colormap(self._session.workspace.view.colormap)
        for x, color in enumerate(colormap(np.linspace(0, 1, width))):
            painter.fillRect(x, line, 1, _BAR_PIXELS, QColor.fromRgbF(*color[:3].tolist()))
        painter.setPen(QColor(plot_colors(self._session.viewer).ink))
        label = self.fontMetrics().elidedText(scale.label, Qt.TextElideMode.ElideRight, width)
        painter.drawText(QRect(0, 0, width, line), Qt.AlignmentFlag.AlignLeft, label)
        self._draw_ticks(painter, scale, line + _BAR_PIXELS)
        painter.end()

    def _draw_ticks(self, painter: QPainter, scale: ColorScale, top: int) -> None:
        width, metrics = self.width(), self.fontMetrics()
        for shown, text in scale.ticks().items():
            x = round((shown - scale.low) / (scale.high - scale.low) * (width - 1))
            painter.drawLine(x, top, x, top + 2)
            wide = metrics.horizontalAdvance(text)
            box = QRect(min(max(x - wide // 2, 0), width - wide), top + 1, width, metrics.height())
            painter.drawText(box, Qt.AlignmentFlag.AlignLeft, text)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise HicError(f"'{text}' is not a number, such as 1500 or 0.002.") from None
