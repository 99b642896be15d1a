"""The camera in base pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from napari import Viewer
from numpy.typing import ArrayLike
from qtpy.QtCore import QObject, QTimer, Signal

from napari_hic.gui.canvas.strips import BP_PER_UNIT, Strips
from napari_hic.model.arrays import FloatArray
from napari_hic.model.region import Region

__all__ = ["BP_PER_UNIT", "Triangles", "Viewport"]

_SETTLE_MILLISECONDS = 80


class Triangles(NamedTuple):
    """What `Strips.filling` is asked for."""

    strips: int
    depth: int
    suited_depth: int


class Viewport(QObject):
    """``moved`` fires as the camera moves, and ``settled`` once it rests.

    ``strips`` is None for a square. ``rearranged`` fires when it changes, as it does after a zoom.
    """

    moved = Signal()
    settled = Signal()
    rearranged = Signal()

    def __init__(self, viewer: Viewer, parent: QObject) -> None:
        super().__init__(parent)
        self._canvas, self._camera = viewer.canvas, viewer.scene.camera
        self.strips: Strips | None = None
        self.has_diagonal = True
        self._triangles: Triangles | None = None
        self._goal: tuple[Region, Region] | None = None
        self._arranged_for: tuple[Triangles | None, float] = (None, 0)
        self._resting = QTimer(self, interval=_SETTLE_MILLISECONDS, singleShot=True)
        self._resting.timeout.connect(self._settle)
        self._camera.events.center.connect(self._on_camera)
        self._camera.events.zoom.connect(self._on_camera)
        self._canvas.events.size.connect(self._on_resize)

    @property
    def triangle(self) -> bool:
        return self._triangles is not None

    @property
    def affine(self) -> FloatArray:
        return self.affine_of(0)

    def affine_of(self, strip: int) -> FloatArray:
        """From (row, column) to the world."""
        return np.eye(3) if self.strips is None else self.strips.affine(strip)

    def in_world(self, points_bp: ArrayLike, strip: int) -> FloatArray:
        """Points as (row, column), as the world's (y, x)."""
        affine = self.affine_of(strip)
        return np.asarray(np.divide(points_bp, BP_PER_UNIT) @ affine[:2, :2].T + affine[:2, 2])

    @property
    def bp_per_pixel(self) -> float:
        return float(BP_PER_UNIT / self._camera.zoom)

    @property
    def side_bp(self) -> float:
        """The width of a triangle view, or the side of the largest square in view."""
        return float(
            (self._canvas.size[1] if self.triangle else min(self._canvas.size)) * self.bp_per_pixel
        )

    @property
    def corners(self) -> FloatArray:
        """The least and the greatest (row, column) that the canvas has room for."""
        if self.strips is None:
            return np.transpose([self.span(0), self.span()])
        (start, end), beyond = self.span(), self.strips.depth / 2
        return np.array([(start - beyond, start), (end, end + beyond)])

    def span(self, axis: int = 1) -> tuple[float, float]:
        """The positions at the canvas's two edges, down (0) or across (1)."""
        center = self._camera.center[axis - 2] * BP_PER_UNIT
        half = self._canvas.size[axis] / 2 * self.bp_per_pixel
        return center - half, center + half

    def rows_and_columns(self, rows: Region, columns: Region) -> tuple[Region, Region]:
        """What is in view of a map's rows and columns; all of them if it is out of sight."""
        return _within(rows, *self.span(int(self.triangle))), _within(columns, *self.span())

    def visible(self, extent: Region) -> Region:
        """The stretch of the diagonal in view or, away from the diagonal, the columns."""
        (top, bottom), (start, end) = self.span(0), self.span()
        overlap = min(end, bottom) - max(start, top)
        if self.has_diagonal and not self.triangle and 2 * overlap > min(end - start, bottom - top):
            start, end = max(start, top), min(end, bottom)
        return _within(extent, start, end)

    def framed(self, rows: str, columns: str) -> tuple[Region, Region]:
        """On two chromosomes, the regions with which `go_to` would come back here."""
        if self._goal is not None and self._is_at(*self._goal):
            spans = [(float(one.start), float(one.end)) for one in self._goal]
        elif self.triangle:
            spans = [self.span()] * 2
        else:
            half = self.side_bp / 2
            middles = np.multiply(self._camera.center[-2:], BP_PER_UNIT)
            spans = [(middle - half, middle + half) for middle in middles]
        first, second = (
            Region(chrom, round(start), max(round(end), round(start) + 1))
            for chrom, (start, end) in zip((rows, columns), spans, strict=True)
        )
        return first, second

    def strip_at(self, world: Sequence[float]) -> int:
        return 0 if self.strips is None else self.strips.at(world[-2])

    def loci(self, world: Sequence[float], strip: int | None = None) -> tuple[float, float]:
        """The row's and the column's position at a point of the world, in the nearest strip."""
        affine = self.affine_of(self.strip_at(world) if strip is None else strip)
        row, column, _ = np.linalg.solve(affine, [*world[-2:], 1]) * BP_PER_UNIT
        return float(row), float(column)

    def show_as(self, triangles: Triangles | None) -> None:
        """None is a square."""
        self._triangles = triangles
        self._arrange()

    def go_to(self, rows: Region, columns: Region | None = None) -> None:
        self._goal = rows, columns or rows
        self._camera.zoom, y, x = self._framing(*self._goal)
        self._camera.center = 0, y, x
        self._arrange()

    def _framing(self, rows: Region, columns: Region) -> tuple[float, float, float]:
        """The zoom, and the middle's y and x."""
        height, width = (max(side, 1) for side in self._canvas.size)
        y, x = ((r.start + r.end) / 2 / BP_PER_UNIT for r in (rows, columns))
        tall, wide = ((r.end - r.start) / BP_PER_UNIT for r in (rows, columns))
        if self.triangle:
            return width / wide, self._camera.center[-2], x
        return min(height / tall, width / wide), y, x

    def _is_at(self, rows: Region, columns: Region) -> bool:
        zoom, *center = self._framing(rows, columns)
        shift = np.abs(np.subtract(center, self._camera.center[-2:])).max() * zoom
        return bool(shift <= 2 and abs(self._camera.zoom / zoom - 1) <= 0.01)

    def _arrange(self) -> None:
        """Strips fill the canvas's height at any zoom, so they move only sideways."""
        camera, triangles, pixels = self._camera, self._triangles, max(self._canvas.size[0], 1)
        before, height = self.strips, pixels / camera.zoom
        # napari's zoom wavers in its last digits, which must not read the map again on each pan.
        if triangles != self._arranged_for[0] or abs(self._arranged_for[1] / height - 1) > 1e-3:
            self._arranged_for = triangles, height
            self.strips = triangles and Strips.filling(pixels, camera.zoom, *triangles)
        if self.strips and abs(camera.center[-2] - self.strips.middle) * camera.zoom > 0.25:
            camera.center = 0, self.strips.middle, camera.center[-1]
        if self.strips != before:
            self._resting.start()
            self.rearranged.emit()

    def _on_camera(self) -> None:
        self._resting.start()
        self.moved.emit()

    def _on_resize(self) -> None:
        """Docks come and go; a place that the user asked for stays framed until they move."""
        if self._goal is not None:
            self.go_to(*self._goal)
        self._on_camera()

    def _settle(self) -> None:
        if self._goal is not None and not self._is_at(*self._goal):
            self._goal = None
        self._arrange()
        self.settled.emit()


def _within(extent: Region, start: float, end: float) -> Region:
    first, last = max(round(start), extent.start), min(round(end), extent.end)
    return Region(extent.chrom, first, last) if first < last else extent
