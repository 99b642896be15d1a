"""The camera in base pairs. The world's unit is the kilobase, which float32 holds well enough."""

from collections.abc import Sequence

import numpy as np
from napari import Viewer
from qtpy.QtCore import QObject, QTimer, Signal

from napari_hic.model.region import Region

BP_PER_UNIT = 1000
SQUARE = np.eye(3)
TRIANGLE = np.array([[0.5, -0.5, 0], [0.5, 0.5, 0], [0, 0, 1]])
"""Lays the diagonal along the x axis, which stays genomic position."""

_SETTLE_MILLISECONDS = 80
_MARGIN = 1.02


class Viewport(QObject):
    """``moved`` fires as the camera moves, and ``settled`` once it rests."""

    moved = Signal()
    settled = Signal()

    def __init__(self, viewer: Viewer, parent: QObject) -> None:
        super().__init__(parent)
        self._canvas, self._camera = viewer.canvas, viewer.scene.camera
        self.triangle = False
        self.both_halves = False
        self._goal: tuple[Region, Region] | None = None
        self._resting = QTimer(self, interval=_SETTLE_MILLISECONDS, singleShot=True)
        self._resting.timeout.connect(self._settle)
        self._camera.events.center.connect(self._on_camera)
        self._camera.events.zoom.connect(self._on_camera)
        self._canvas.events.size.connect(self._on_resize)

    @property
    def affine(self) -> np.ndarray:
        return TRIANGLE if self.triangle else SQUARE

    @property
    def bp_per_pixel(self) -> float:
        return float(BP_PER_UNIT / self._camera.zoom)

    def span(self, axis: int = 1) -> tuple[float, float]:
        """The positions at the canvas's two edges, down (0) or across (1)."""
        center = self._camera.center[axis - 2] * BP_PER_UNIT
        half = self._canvas.size[axis] / 2 * self.bp_per_pixel
        return center - half, center + half

    def visible(self, extent: Region) -> Region:
        """The stretch of the diagonal in view or, away from the diagonal, the columns."""
        start, end = self.span()
        top, bottom = self.span(0)
        if not self.triangle and top < end and bottom > start:
            start, end = max(start, top), min(end, bottom)
        margin = (end - start) * (1 - 1 / _MARGIN) / 2
        start, end = round(start + margin), round(end - margin)
        inside = start < extent.end and end > max(start, extent.start)
        start, end = max(start, extent.start), min(end, extent.end)
        return Region(extent.chrom, start, end) if inside else extent

    def loci(self, world: Sequence[float]) -> tuple[float, float]:
        """The row's and the column's position at a point of the world."""
        row, column = np.linalg.solve(self.affine[:2, :2], np.asarray(world[-2:])) * BP_PER_UNIT
        return float(row), float(column)

    def go_to(self, rows: Region, columns: Region | None = None) -> None:
        self._goal = rows, columns or rows
        self._camera.zoom, self._camera.center = self._framing(*self._goal)

    def _framing(self, rows: Region, columns: Region) -> tuple[float, tuple[float, float, float]]:
        height, width = self._canvas.size
        y, x = ((r.start + r.end) / 2 / BP_PER_UNIT for r in (rows, columns))
        tall, wide = ((r.end - r.start) * _MARGIN / BP_PER_UNIT for r in (rows, columns))
        if not self.triangle:
            return min(height / tall, width / wide), (0, y, x)
        zoom = width / wide
        return zoom, (0, 0 if self.both_halves else -0.48 * height / zoom, x)

    def _on_camera(self) -> None:
        self._resting.start()
        self.moved.emit()

    def _on_resize(self) -> None:
        """Docks come and go; a place that the user asked for stays framed until they move."""
        if self._goal is not None:
            self.go_to(*self._goal)
        self._on_camera()

    def _settle(self) -> None:
        if self._goal is not None:
            zoom, center = self._framing(*self._goal)
            shift = np.abs(np.subtract(center[1:], self._camera.center[-2:])).max() * zoom
            if shift > 2 or abs(self._camera.zoom / zoom - 1) > 0.01:
                self._goal = None
        self.settled.emit()
