"""A shapes layer that stays quick with thousands of outlines.

napari needs about a third of a millisecond for each shape, so only those near the view are drawn,
a batch at a time, and domains too small to tell apart are joined into a few paths. napari has no
dashes, so a domain with a weak boundary is an invisible shape, for editing, under lines of our own.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array
from napari import Viewer
from napari.layers import Shapes
from qtpy.QtCore import QObject, QTimer, Signal

from napari_hic.gui.canvas.scenery import Lines, clip_to_strip
from napari_hic.gui.canvas.viewport import BP_PER_UNIT, Viewport
from napari_hic.gui.napari_internals import layer_node
from napari_hic.model.arrays import BoolArray, FloatArray, IntArray
from napari_hic.plots.outlines import Outlines
from napari_hic.plots.style import community_colors

_BATCH = 250
_MOST_PATHS = 30
_EDGE_PIXELS, _DASH_PIXELS = 2.3, 5
_ICON_PIXELS = 32


class OutlineLayer(QObject):
    """``drawn`` holds the indices of the outlines that are shapes of their own, in order.

    ``dashed`` fires when the dashes were drawn anew.
    """

    dashed = Signal()

    def __init__(self, viewer: Viewer, viewport: Viewport, parent: QObject) -> None:
        super().__init__(parent)
        self._viewer, self._strip, self.dashes = viewer, 0, Lines(viewer, _EDGE_PIXELS)
        self._echoes: dict[int, Lines] = {}
        self.layer = Shapes(ndim=2, opacity=1)
        # napari would paint every shape into the thumbnail, which is slow and shows nothing.
        self._no_thumbnails = ExitStack()
        self._no_thumbnails.enter_context(self.layer.block_thumbnail_update())
        self.outlines: Outlines | None = None
        self.drawn: IntArray = np.zeros(0, int)
        self.is_drawing = False
        self._viewport = viewport
        self._joinable = self._joined = False
        self._width = 0.0
        self._next_batch = QTimer(self, interval=0, singleShot=True)
        self._next_batch.timeout.connect(self._add_batch)
        viewport.settled.connect(self._follow_camera)
        self.layer.events.visible.connect(self._draw_dashes)
        self.layer.events.opacity.connect(self._draw_dashes)

    def show(self, outlines: Outlines, strips: Sequence[int], *, joinable: bool) -> None:
        """``joinable`` says that the outlines are hollow squares on the diagonal.

        A layer can lie on only one strip, so the further ``strips`` get plain lines.
        """
        self.outlines, self._strip, self._joinable = outlines, strips[0], joinable
        self._echo_on(strips[1:])
        self._lay_on_strip()
        self._redraw(outlines)

    def remove(self) -> None:
        self.outlines = None
        self.dashes.remove()
        self._echo_on(())
        self.deleteLater()

    def _echo_on(self, strips: Sequence[int]) -> None:
        for gone in self._echoes.keys() - strips:
            self._echoes.pop(gone).remove()
        self._echoes |= {
            at: Lines(self._viewer, _EDGE_PIXELS) for at in {*strips} - {*self._echoes}
        }

    def _draw_echoes(self) -> None:
        for strip, echo in self._echoes.items():
            assert self.outlines is not None
            drawn = self.outlines[self.drawn if self.layer.visible else self.drawn[:0]]
            lines, colors = drawn.pieces(0)
            sides = [pair for line in lines for pair in pairwise(line)]
            colors = np.repeat(colors, [len(line) - 1 for line in lines], axis=0)
            clip_to_strip(echo.node, self._viewport.strips, strip)
            echo.show(self._viewport.in_world(np.reshape(sides, (-1, 2, 2)), strip), colors)

    def _lay_on_strip(self) -> bool:
        """True if that moved the layer."""
        for node in (layer_node(self._viewer, self.layer), self.dashes.node):
            clip_to_strip(node, self._viewport.strips, self._strip)
        affine = self._viewport.affine_of(self._strip)
        if has_moved := not np.array_equal(self.layer.affine.affine_matrix, affine):
            self.layer.affine = affine
        return has_moved

    def _draw_dashes(self) -> None:
        pieces: FloatArray = np.zeros((0, 2, 2))
        colors: FloatArray = np.zeros((0, 4))
        if self.outlines is not None and self.layer.visible:
            drawn = self.outlines[self.drawn]
            dash_bp = _DASH_PIXELS * self._viewport.bp_per_pixel / self._lengthening()
            lines, colors = drawn[_has_weak_end(drawn)].pieces(dash_bp)
            pieces = self._viewport.in_world(np.reshape(lines, (-1, 2, 2)), self._strip)
        self.dashes.show(pieces, colors * (1, 1, 1, self.layer.opacity))
        self._draw_echoes()
        self.dashed.emit()

    def _redraw(self, outlines: Outlines) -> None:
        self._next_batch.stop()
        self._width = self._edge_width()
        self._joined = self._should_join(outlines)
        self.drawn = np.zeros(0, int) if self._joined else self._worth_drawing(outlines)
        with self._drawing():
            self.layer.selected_data = set()
            self.layer.data = []
            self.layer.current_edge_color = outlines.color or self.layer.current_edge_color
            if self._joined:
                paths, color = _staircases(outlines), outlines.edges.mean(axis=0)
                self.layer.add_paths(paths, edge_width=self._width, edge_color=color)
        self._add_batch()
        self._draw_dashes()
        self.layer.thumbnail = _icon(outlines)
        self.layer.editable = self._joinable and not self._joined

    def _add_batch(self) -> None:
        start = self.layer.nshapes
        if self.outlines is None or self._joined or start >= len(self.drawn):
            return
        batch = self.outlines[self.drawn[start : start + _BATCH]]
        shapes = [corners / BP_PER_UNIT for corners in batch.vertices()]
        with self._drawing():
            self.layer.add(
                shapes,
                shape_type=["rectangle" if len(shape) == 4 else "path" for shape in shapes],
                edge_width=self._width,
                edge_color=np.where(
                    _has_weak_end(batch)[:, None], batch.edges * (1, 1, 1, 0), batch.edges
                ),
                face_color=batch.faces,
                z_index=0,
            )
        if start + _BATCH < len(self.drawn):
            self._next_batch.start()

    def _follow_camera(self) -> None:
        if self.outlines is None or not self.layer.visible:
            return
        has_moved = self._lay_on_strip()
        missing = not self._joined and not np.isin(self._near(self.outlines, 0), self.drawn).all()
        if missing or self._joined != self._should_join(self.outlines):
            self._redraw(self.outlines)
        elif not 0.8 < self._edge_width() / self._width < 1.25:
            self._width = self._edge_width()
            with self._drawing():
                self.layer.edge_width = self._width
                self.layer.refresh()
            self._draw_dashes()
        elif has_moved:
            self._draw_dashes()

    def _should_join(self, outlines: Outlines) -> bool:
        return self._joinable and len(self._near(outlines, 0)) > _BATCH

    def _worth_drawing(self, outlines: Outlines) -> IntArray:
        """As far beyond the view as one batch allows, so that most pans need no redraw."""
        around = (self._near(outlines, margin) for margin in (np.inf, 1, 0.3))
        return next((near for near in around if len(near) <= _BATCH), self._near(outlines, 0))

    def _near(self, outlines: Outlines, margin: float) -> IntArray:
        start, end = self._viewport.span()
        slack = margin * (end - start)
        near = outlines.near(start - slack, end + slack)
        if not self._viewport.triangle:
            top, bottom = self._viewport.span(0)
            near &= outlines.near(top - slack, bottom + slack)
        return np.flatnonzero(near)

    def _edge_width(self) -> float:
        """napari measures edges in data units, so they would break up when zoomed out."""
        area = np.linalg.det(self._viewport.affine)
        return float(
            _EDGE_PIXELS * self._viewport.bp_per_pixel / BP_PER_UNIT * self._lengthening() / area
        )

    def _lengthening(self) -> float:
        """How much longer a box's side is in the world than in the data."""
        return float(np.linalg.norm(self._viewport.affine[:2, 0]))

    @contextmanager
    def _drawing(self) -> Iterator[None]:
        self.is_drawing = True
        try:
            yield
        finally:
            self.is_drawing = False


def _has_weak_end(outlines: Outlines) -> BoolArray:
    return (
        np.zeros(len(outlines), bool)
        if outlines.weak is None
        else np.asarray(outlines.weak.any(axis=1))
    )


def _icon(outlines: Outlines) -> FloatArray:
    """Two squares in the outlines' colors, which makes the layer list a legend."""
    icon = np.ones((_ICON_PIXELS, _ICON_PIXELS, 4))
    colors = (
        to_rgba_array([outlines.color] * 2) if outlines.color else community_colors(np.arange(2))
    )
    for square, color in zip((slice(2, 16), slice(16, 30)), colors, strict=True):
        icon[square, square] = color
    return icon


def _staircases(outlines: Outlines) -> list[FloatArray]:
    """Squares on the diagonal as a few paths, broken at the widest gaps."""
    starts, ends = outlines.boxes[:, 0], outlines.boxes[:, 1]
    gaps = starts[1:] - np.maximum.accumulate(ends)[:-1]
    widest = np.argsort(-gaps)[:_MOST_PATHS]
    steps = np.column_stack((starts, starts, starts, ends, ends, ends)).reshape(-1, 3, 2)
    paths: list[Any] = []
    for chain in np.split(steps / BP_PER_UNIT, np.sort(widest[gaps[widest] > 0]) + 1):
        points = chain.reshape(-1, 2)
        upper = points[np.append(True, np.diff(points, axis=0).any(axis=1))]
        paths += [upper] * (outlines.side != "lower") + [upper[:, ::-1]] * (
            outlines.side != "upper"
        )
    return paths
