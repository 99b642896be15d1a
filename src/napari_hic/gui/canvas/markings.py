"""What lies on the canvas without being a layer: the ground, chromosome borders and captions."""

import numpy as np
from napari import Viewer
from qtpy.QtCore import QObject, Qt
from qtpy.QtWidgets import QLabel

from napari_hic.gui.canvas.map_layers import MapLayers
from napari_hic.gui.canvas.scenery import Ground, Lines
from napari_hic.gui.canvas.screen_view import map_names
from napari_hic.gui.canvas.viewport import BP_PER_UNIT, Viewport
from napari_hic.gui.napari_internals import canvas_widget
from napari_hic.gui.state.genome_overview import Genome
from napari_hic.gui.state.workspace import Workspace
from napari_hic.model.arrays import FloatArray
from napari_hic.model.region import Region

WEAK_LEGEND = "- - -  weak boundary"
_BORDER_COLOR = (0.15, 0.15, 0.15, 0.7)
_CAPTION_STYLE = "background: rgba(255, 255, 255, 215); color: #202020; padding: 1px 5px;"
_INSET_PIXELS, _LONGEST_CAPTION_PIXELS = 5, 260

Caption = tuple[str, float, float, bool, bool]
"""Its text, its corner's x and y in pixels, and whether that is its right and its bottom one."""


class Markings(QObject):
    """Masked bins are transparent, so they show the gray ground under any color map."""

    def __init__(
        self, viewer: Viewer, workspace: Workspace, viewport: Viewport, layers: MapLayers
    ) -> None:
        super().__init__(viewport)
        self._workspace, self._viewport = workspace, viewport
        self._canvas = canvas_widget(viewer)
        self._ground, self.borders = Ground(viewer), Lines(viewer, width=1)
        self._labels: list[QLabel] = []
        self._has_weak = False
        self._regions: tuple[Region, Region] | None = None
        layers.redrawn.connect(self._refresh)
        viewport.moved.connect(self._place_captions)

    @property
    def captions(self) -> list[str]:
        return [label.text() for label in self._labels if not label.isHidden()]

    def explain_dashes(self, has_weak: bool) -> None:
        self._has_weak = has_weak
        self._place_captions()

    def _refresh(self) -> None:
        shown, self._regions = self._workspace.shown, self._workspace.shown.regions
        self._ground.show(self._grounds(*self._regions) if self._regions else np.zeros((0, 4, 2)))
        lines = np.zeros((0, 2, 2))
        if shown.map is not None and shown.view.overview:
            *inner, end = (one.end for one in Genome.of(shown.map.source).borders)
            across = np.array([[(at, 0), (at, end)] for at in inner]).reshape(-1, 2, 2)
            lines = np.concatenate((across, across[..., ::-1])) / BP_PER_UNIT
        self.borders.show(lines, np.tile(_BORDER_COLOR, (len(lines), 1)))
        self._place_captions()

    def _grounds(self, rows: Region, columns: Region) -> FloatArray:
        """In the world, the four corners of the map or of each strip."""
        start, end = columns.start, columns.end
        if (strips := self._viewport.strips) is None:
            corners = [(rows.start, start), (rows.start, end), (rows.end, end), (rows.end, start)]
            return np.array([self._viewport.in_world(corners, 0)])
        depth = min(strips.depth, end - start)
        corners = [(start, start), (start, start + depth), (end - depth, end), (end, end)]
        return np.array([self._viewport.in_world(corners, at) for at in range(strips.count)])

    def _wanted_captions(self) -> list[Caption]:
        if self._regions is None:
            return []
        viewport, names = self._viewport, map_names(self._workspace)
        rows, columns = viewport.rows_and_columns(*self._regions)
        top, bottom, left, right = (
            (at - viewport.span(axis)[0]) / viewport.bp_per_pixel
            for axis, side in enumerate((rows, columns))
            for at in (side.start, side.end)
        )
        captions: list[Caption] = []
        if viewport.triangle:
            top, pitch = 0, self._canvas.height() / len(names)
            if len(names) > 1:
                captions = [(name, 0, at * pitch, False, False) for at, (name,) in enumerate(names)]
            return captions + [(WEAK_LEGEND, self._canvas.width(), 0, True, False)] * self._has_weak
        if len(names[0]) == 2:
            captions += [(names[0][0], right, top, True, False)] * (columns.end > rows.start)
            captions += [(names[0][1], left, bottom, False, True)] * (rows.end > columns.start)
        below = top + (self._canvas.fontMetrics().height() + _INSET_PIXELS) * bool(captions)
        return captions + [(WEAK_LEGEND, right, below, True, False)] * self._has_weak

    def _place_captions(self) -> None:
        captions = self._wanted_captions()
        while len(self._labels) < len(captions):
            self._labels.append(label := QLabel(self._canvas))
            label.setTextFormat(Qt.TextFormat.PlainText)
            label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            label.setStyleSheet(_CAPTION_STYLE)
        for at, label in enumerate(self._labels):
            label.setVisible(at < len(captions))
        for label, (text, x, y, is_right, is_bottom) in zip(self._labels, captions, strict=False):
            middle = Qt.TextElideMode.ElideMiddle
            label.setText(label.fontMetrics().elidedText(text, middle, _LONGEST_CAPTION_PIXELS))
            label.adjustSize()
            x += -label.width() - _INSET_PIXELS if is_right else _INSET_PIXELS
            y += -label.height() - _INSET_PIXELS if is_bottom else _INSET_PIXELS
            label.move(round(x), round(y))
