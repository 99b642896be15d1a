"""The parts of napari's window for which it has no public names, and its theme's colors."""

from napari import Viewer
from napari.utils.theme import get_theme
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


def load_shape_code() -> None:
    """What the first shapes layer would wait for. Making one is not safe on another thread."""
    import pandas  # noqa: F401
    from napari.layers.shapes._accelerated_triangulate_dispatch import warmup_numba_cache

    warmup_numba_cache()


def plot_colors(viewer: Viewer) -> Theme:
    """The colors that make a plot look like part of the window."""
    theme = get_theme(viewer.theme)
    return Theme(theme.background.as_hex(), theme.text.as_hex())
