"""What lies on the canvas without being a layer: its surround, chromosome borders and captions."""

import numpy as np
from napari import Viewer
from qtpy.QtCore import QObject, Qt
from qtpy.QtWidgets import QLabel

from napari_hic.gui.canvas.map_layers import MapLayers
from napari_hic.gui.canvas.scenery import Lines, Surround
from napari_hic.gui.canvas.screen_view import map_names
from napari_hic.gui.canvas.viewport import BP_PER_UNIT, Viewport
from napari_hic.gui.napari_internals import canvas_widget
from napari_hic.gui.state.workspace import Workspace
from napari_hic.model.arrays import FloatArray
from napari_hic.model.region import Region
from napari_hic.plots.color_scale import MASKED_COLOR
from napari_hic.plots.pictures.genome_overview import Genome

WEAK_LEGEND = "- - -  weak boundary"
_BORDER_COLOR = (0.15, 0.15, 0.15, 0.7)
_CAPTION_STYLE = "background: rgba(255, 255, 255, 215); color: #202020; padding: 1px 5px;"
_FAR = 1e8
_INSET_PIXELS, _LONGEST_CAPTION_PIXELS = 5, 260

Caption = tuple[str, float, float, bool, bool]
"""Its text, its corner's x and y in pixels, and whether that is its right and its bottom one."""


class Markings(QObject):
    """Masked bins are transparent, so they show a gray canvas under any color map.

    The theme's background is painted around the map, which costs nothing once it is out of view.
    """

    def __init__(
        self, viewer: Viewer, workspace: Workspace, viewport: Viewport, layers: MapLayers
    ) -> None:
        super().__init__(viewport)
        self._viewer, self._workspace, self._viewport = viewer, workspace, viewport
        self._canvas = canvas_widget(viewer)
        self._surround, self._borders = Surround(viewer), Lines(viewer, width=1)
        self._labels: list[QLabel] = []
        self._has_weak = False
        self._regions: tuple[Region, Region] | None = None
        layers.redrawn.connect(self._refresh)
        viewport.moved.connect(self._follow_camera)
        viewer.events.theme.connect(self._refresh)

    @property
    def captions(self) -> list[str]:
        return [label.text() for label in self._labels if not label.isHidden()]

    def explain_dashes(self, has_weak: bool) -> None:
        self._has_weak = has_weak
        self._place_captions()

    def _refresh(self) -> None:
        shown, self._regions = self._workspace.shown, self._workspace.shown.regions
        self._viewer.canvas.background_color_override = MASKED_COLOR if self._regions else None
        if self._regions is not None:
            self._surround.show(self._around(*self._regions), on_top=self._viewport.triangle)
        lines = np.zeros((0, 2, 2))
        if shown.map is not None and shown.view.overview:
            *inner, end = (one.end for one in Genome.of(shown.map.source).borders)
            across = np.array([[(at, 0), (at, end)] for at in inner]).reshape(-1, 2, 2)
            lines = np.concatenate((across, across[..., ::-1])) / BP_PER_UNIT
        self._borders.show(lines, np.tile(_BORDER_COLOR, (len(lines), 1)))
        self._follow_camera()

    def _follow_camera(self) -> None:
        is_in_view = self._regions is not None
        if self._regions is not None and not self._viewport.triangle:
            sides = zip(self._regions, self._viewport.corners.T, strict=True)
            is_in_view = any(first < side.start or last > side.end for side, (first, last) in sides)
        if self._surround.node.visible != is_in_view:
            self._surround.node.visible = is_in_view
        self._place_captions()

    def _around(self, rows: Region, columns: Region) -> FloatArray:
        """In the world, quadrilaterals that cover all but the map or its strips."""
        left, right = columns.start / BP_PER_UNIT, columns.end / BP_PER_UNIT
        bands, inset = [(rows.start / BP_PER_UNIT, rows.end / BP_PER_UNIT)], 0.0
        if (strips := self._viewport.strips) is not None:
            floors = strips.pitch * np.arange(strips.count)
            bands, inset = [(y - strips.height, y) for y in floors], strips.depth / 2 / BP_PER_UNIT
        gaps = np.array([-_FAR, *np.ravel(bands), _FAR]).reshape(-1, 2)
        around = [[(top, -_FAR), (top, _FAR), (low, _FAR), (low, -_FAR)] for top, low in gaps]
        for top, low in bands:
            around.append([(top, -_FAR), (top, left + inset), (low, left), (low, -_FAR)])
            around.append([(top, _FAR), (top, right - inset), (low, right), (low, _FAR)])
        return np.array(around)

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
