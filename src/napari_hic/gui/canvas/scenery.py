"""Plain vispy visuals in napari's scene, for what its layers cannot draw. Points are (y, x)."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from napari import Viewer
from vispy.scene.visuals import Line, Mesh
from vispy.visuals.filters import Clipper

from napari_hic.gui.canvas.strips import Strips
from napari_hic.gui.napari_internals import canvas_widget, plot_colors, redraw_canvas, world_node
from napari_hic.model.arrays import FloatArray

_UNDER_THE_LAYERS, _OVER_THE_LAYERS, _OVER_ALL = -1, 10**5, 10**6
_ENDLESS = 1e12
_clippers: WeakKeyDictionary[Any, Clipper] = WeakKeyDictionary()


class Surround:
    """Quadrilaterals in the window's color: napari's black or white would pass for contacts."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer, self.node = viewer, _placed(Mesh(), viewer, _UNDER_THE_LAYERS)

    def show(self, corners: FloatArray, *, on_top: bool) -> None:
        triangles = corners[:, [0, 1, 2, 0, 2, 3], ::-1].reshape(-1, 3, 2)
        self.node.set_data(
            vertices=triangles.astype(np.float32), color=plot_colors(self._viewer).paper
        )
        if (order := _OVER_ALL if on_top else _UNDER_THE_LAYERS) != self.node.order:
            self.node.order = order
            redraw_canvas(self._viewer, reordered=True)


class Lines:
    """Straight pieces over all layers, which keep their ``width`` in pixels at any zoom."""

    def __init__(self, viewer: Viewer, width: float) -> None:
        width *= canvas_widget(viewer).devicePixelRatioF()
        self.node = _placed(Line(width=width, connect="segments"), viewer, _OVER_THE_LAYERS)

    def show(self, pieces: FloatArray, colors: FloatArray) -> None:
        self.node.visible = bool(len(pieces))
        if len(pieces):
            points = pieces[..., ::-1].reshape(-1, 2).astype(np.float32)
            self.node.set_data(points, color=np.repeat(colors, 2, axis=0))

    def remove(self) -> None:
        self.node.parent = None


def clip_to_strip(node: Any, strips: Strips | None, strip: int) -> None:
    """Keep a visual from reaching into the other strips, if there are any."""
    if strips is None or strips.count == 1:
        if node in _clippers:
            node.detach(_clippers.pop(node))
        return
    if node not in _clippers:
        _clippers[node] = Clipper(transform=node.get_transform("framebuffer", "scene"))
        node.attach(_clippers[node])
    top = strip * strips.pitch - strips.height
    _clippers[node].bounds = (-_ENDLESS, top, 2 * _ENDLESS, strips.height)
    node.update()


def _placed(node: Any, viewer: Viewer, order: int) -> Any:
    node.set_gl_state("translucent", depth_test=False, cull_face=False)
    node.order, node.visible, node.parent = order, False, world_node(viewer)
    return node
