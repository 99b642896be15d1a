"""The dialog that shows a figure as it will be saved, with its width, title and labels to edit."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from matplotlib.figure import Figure
from qtpy.QtCore import Qt
from qtpy.QtGui import QImage, QPixmap
from qtpy.QtWidgets import QDialog, QDialogButtonBox, QLabel, QLineEdit, QSpinBox, QWidget

from napari_hic.gui.docks.plot_canvas import image_of
from napari_hic.gui.jobs.runner import Job, Runner
from napari_hic.gui.widgets.controls import (
    boxed,
    button,
    column,
    form_layout,
    heading,
    row,
    text_label,
    tooltip,
)
from napari_hic.plots.region_figure import draw_view, labels_of
from napari_hic.plots.region_view import RegionView

_WIDTHS_MM = {"One column": 89, "Two columns": 183}
_PREVIEW_PIXELS, _SETTINGS_PIXELS = (620, 600), 330


class FigureDialog(QDialog):
    """``settings`` holds the last width and labels, and is brought up to date on Save."""

    def __init__(self, view: RegionView, settings: dict[str, Any], parent: QWidget) -> None:
        super().__init__(parent, windowTitle="Save figure")
        self._view, self._settings, self.runner = view, settings, Runner(self)
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setTextFormat(Qt.TextFormat.PlainText)
        self.preview.setFixedSize(*_PREVIEW_PIXELS)
        self.width_mm = QSpinBox(minimum=60, maximum=250, suffix=" mm", keyboardTracking=False)
        self.width_mm.setValue(settings.get("width_mm", _WIDTHS_MM["Two columns"]))
        self.width_mm.valueChanged.connect(self._draw)
        self.presets = {
            name: button(
                name, f"{mm} mm, as many journals have it.", partial(self.width_mm.setValue, mm)
            )
            for name, mm in _WIDTHS_MM.items()
        }
        self.title = QLineEdit(view.title)
        earlier = settings.get("labels", {})
        self.labels = {text: QLineEdit(earlier.get(text, text)) for text in labels_of(view)}
        for field in (self.title, *self.labels.values()):
            field.textEdited.connect(self._draw)
            field.setCursorPosition(0)
        for text, field in self.labels.items():
            field.setToolTip(tooltip(f"In place of “{text}”. Empty leaves it out."))
        form = form_layout()
        form.addRow("Width", self.width_mm)
        form.addRow("", row(*self.presets.values()))
        form.addRow("Title", self.title)
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Save | kinds.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        for control in (*self.presets.values(), *self.buttons.buttons()):
            control.setAutoDefault(False)  # Enter in a field must not save.
        side = column(
            form, heading("Labels"), text_label("Type over any of them."), *self.labels.values()
        )
        side.addStretch(1)
        side.addWidget(self.buttons)
        (panel := boxed(side)).setFixedWidth(_SETTINGS_PIXELS)
        self.setLayout(row(self.preview, panel))
        self.layout().setContentsMargins(10, 10, 10, 10)
        self.layout().setSpacing(10)
        self.runner.failed.connect(self.preview.setText)
        self._draw()

    def drawing(self) -> Callable[[Figure], None]:
        view = replace(self._view, title=self.title.text())
        return partial(
            draw_view, view=view, width_mm=self.width_mm.value(), labels=self._own_labels()
        )

    def accept(self) -> None:
        labels = {**self._settings.get("labels", {}), **self._own_labels()}
        self._settings.update(width_mm=self.width_mm.value(), labels=labels)
        super().accept()

    def _own_labels(self) -> dict[str, str]:
        return {text: field.text() for text, field in self.labels.items()}

    def _draw(self, *_: Any) -> None:
        work = partial(_preview, self.drawing(), self.devicePixelRatioF())
        show = lambda image: self.preview.setPixmap(QPixmap.fromImage(image))  # noqa: E731
        self.runner.follow("preview", Job("Drawing the figure", work, show))


def _preview(draw: Callable[[Figure], None], ratio: float) -> QImage:
    draw(figure := Figure())
    figure.set_dpi(ratio * float(min(_PREVIEW_PIXELS / figure.get_size_inches())))
    image = image_of(figure)
    image.setDevicePixelRatio(ratio)
    return image
