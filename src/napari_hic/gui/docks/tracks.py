"""The ruler and the tracks under the map."""

from typing import Any

import numpy as np
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from qtpy.QtCore import QPoint, Qt, QTimer
from qtpy.QtWidgets import QSizePolicy, QWidget

from napari_hic.gui.docks.ruler import Ruler
from napari_hic.gui.docks.track_menu import track_menu
from napari_hic.gui.napari_internals import plot_colors
from napari_hic.gui.session import Session
from napari_hic.gui.widgets.controls import column, tooltip
from napari_hic.model.errors import HicError
from napari_hic.model.region import Region
from napari_hic.plots.tracks import draw_track_rows, row_heights

_ROW_PIXELS, _LEAST_ROW_PIXELS = 44, 33
_SHARE_OF_HEIGHT = 0.19
_MILLISECONDS_BEHIND_LAYERS = 20


class TrackPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._look: object = None
        self.ruler, self.canvas = Ruler(session, 1), FigureCanvasQTAgg(Figure())
        self.axes = self.canvas.figure.add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()
        self.canvas.setToolTip(tooltip("Right-click a track to rename, color, resize or move it."))
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.canvas.customContextMenuRequested.connect(self._show_menu)
        self.setLayout(column(self.ruler, self.canvas))
        self.layout().setSpacing(0)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        # It gathers a burst of events into one update.
        self._redraw = QTimer(self, interval=0, singleShot=True)
        self._redraw.timeout.connect(self._draw)
        self._retry = QTimer(self, interval=_MILLISECONDS_BEHIND_LAYERS, singleShot=True)
        self._retry.timeout.connect(self._redraw.start)
        session.viewport.moved.connect(self._redraw.start)
        session.workspace.changed.connect(self._draw_if_changed)
        self.canvas.mpl_connect("resize_event", lambda _: self._redraw.start())
        session.viewer.events.theme.connect(self._on_theme)

    def _on_theme(self) -> None:
        self._redraw.start()

    def _draw_if_changed(self) -> None:
        """Most changes leave the rows as they are, and their text is slow to draw."""
        shown = self._session.workspace.shown
        look = [vars(row) for row in shown.scene.rows], self._session.regions, shown.view.marked
        if look != self._look:
            self._look = look
            self._redraw.start()

    def _draw(self) -> None:
        if self._session.result_layers.is_drawing:
            self._retry.start()  # Both at once would be a stall.
            return
        session, regions, shown = (
            self._session,
            self._session.regions,
            self._session.workspace.shown,
        )
        rows, colors = shown.scene.rows, plot_colors(session.viewer)
        self.canvas.setVisible(bool(rows))
        # Rows that the user made taller take their room from the map, not from the other rows.
        usual = sum(
            height / row.height for height, row in zip(row_heights(rows), rows, strict=True)
        )
        fitting = _SHARE_OF_HEIGHT * self.window().height() / max(usual, 1)
        each = min(_ROW_PIXELS, max(_LEAST_ROW_PIXELS, fitting))
        self.canvas.setFixedHeight(max(round(each * sum(row_heights(rows))), 1))
        if regions is None or not rows:
            return
        extent, per_pixel = regions[1], session.viewport.bp_per_pixel
        start = -self.ruler.pixel_of(0) * per_pixel
        end = start + self.canvas.width() * per_pixel
        region = Region(extent.chrom, max(int(start), extent.start), min(int(end) + 1, extent.end))
        self.canvas.figure.set_facecolor(colors.paper)
        self.axes.set_xlim(start, end)
        try:
            rows = rows if region.start < region.end else []
            draw_track_rows(self.axes, rows, region, ink=colors.ink, marked=shown.view.marked)
        except HicError as error:
            session.complain(str(error))
        self.canvas.draw_idle()

    def _show_menu(self, at: QPoint) -> None:
        rows = self._session.workspace.shown.scene.rows
        floors = np.cumsum(row_heights(rows))
        clicked = min(
            floors.searchsorted(at.y() / self.canvas.height() * floors[-1]), len(rows) - 1
        )
        self.menu: Any = track_menu(self._session, rows, int(clicked), self)
        self.menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.menu.popup(self.canvas.mapToGlobal(at))
