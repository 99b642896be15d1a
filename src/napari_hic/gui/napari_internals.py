"""The parts of napari's window for which it has no public names, and its theme's colors."""

from collections.abc import Callable
from typing import Any

import napari.layers
import numpy as np
from napari import Viewer
from napari.utils.theme import get_theme
from napari.utils.transforms._units import get_unit_from_name
from npe2 import PluginManager
from qtpy.QtWidgets import QMainWindow, QWidget

from napari_hic.plots.theme import Theme


def unwrapped(viewer: Viewer) -> Viewer:
    """The viewer behind the proxy that napari hands to plugin widgets."""
    return getattr(viewer, "__wrapped__", viewer)


def main_window(viewer: Viewer) -> QMainWindow:
    return viewer.window._qt_window


def canvas_widget(viewer: Viewer) -> QWidget:
    return viewer.window._qt_viewer.canvas.native


def world_node(viewer: Viewer) -> Any:
    """The vispy node that holds the layers, in the world's coordinates."""
    return viewer.window._qt_viewer.canvas.view.scene


def layer_node(viewer: Viewer, layer: Any) -> Any:
    return viewer.window._qt_viewer.canvas.layer_to_visual[layer].node


def add_unselected(viewer: Viewer, layer: Any) -> None:
    """Selecting the new layer, and the old one again, would make napari rebuild its controls."""
    viewer.layers._activate_on_insert = False
    try:
        viewer.add_layer(layer)
    finally:
        viewer.layers._activate_on_insert = True


def redraw_canvas(viewer: Viewer, *, reordered: bool = False) -> None:
    canvas = viewer.window._qt_viewer.canvas._scene_canvas
    if reordered:
        canvas._draw_order.clear()
    canvas.update()


class SteerableImage(napari.layers.Image):
    """A multiscale image whose level and window, which napari takes from the zoom, can be ours.

    ``steer`` gives the level, and the first and the last pixel in view as (row, column).
    """

    steer: Callable[[], tuple[int, np.ndarray]] | None = None
    corner_pixels: np.ndarray

    def _update_level_and_corners(self, *arguments: Any, **named: Any) -> None:
        if not self.visible:
            return
        is_flat = self._slice_input.ndisplay == self.ndim
        if self.steer is None or self.locked_data_level is not None or not is_flat:
            super()._update_level_and_corners(*arguments, **named)
            return
        level, corners = self.steer()
        last, chunks = self.level_shapes[level] - 1, np.array(self.data[level].chunks)
        first, end = corners.clip(0, last)
        is_read = (first >= self.corner_pixels[0]).all() and (end <= self.corner_pixels[1]).all()
        if level != self.data_level or not is_read:
            self._data_level = level
            whole_chunks = first // chunks * chunks, (end // chunks + 1) * chunks - 1
            self.corner_pixels = np.clip(whole_chunks, 0, last)
            self.refresh(extent=False, thumbnail=False)


def drop_targets(viewer: Viewer) -> tuple[QWidget, QWidget]:
    """The canvas, and the welcome screen that covers it while there are no layers."""
    return viewer.window._qt_viewer, viewer.window._qt_viewer._welcome_widget


def open_as_napari_does(viewer: Viewer, paths: list[str]) -> None:
    """With its own questions about which reader to use."""
    for path in paths:
        viewer.window._qt_viewer._qt_open([path], stack=False)


def readers_of(path: str) -> set[str]:
    """The plugins that offer to read a file."""
    return {one.plugin_name for one in PluginManager.instance().iter_compatible_readers([path])}


def load_units() -> None:
    """What the first layer of any kind would wait for. It is not safe on another thread."""
    get_unit_from_name(None)


def load_shape_code() -> None:
    """What the first shapes layer would wait for. Making one is not safe on another thread."""
    import pandas  # noqa: F401
    from napari.layers.shapes._accelerated_triangulate_dispatch import warmup_numba_cache

    warmup_numba_cache()


def plot_colors(viewer: Viewer) -> Theme:
    """The colors that make a plot look like part of the window."""
    theme = get_theme(viewer.theme)
    return Theme(theme.background.as_hex(), theme.text.as_hex())
