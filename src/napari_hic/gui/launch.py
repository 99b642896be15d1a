"""Opening the viewer from the command line."""

import gc
import os
import sys
from collections.abc import Sequence
from typing import Any

from napari_hic.gui.jobs.compiling import compiling_process
from napari_hic.io.files import first_bytes
from napari_hic.model.errors import HicError
from napari_hic.model.paths import split_path

_LEAST_PIXELS = (1200, 650)


def launch(paths: Sequence[str], *, sample: bool = False) -> None:
    """Show the viewer with the Hi-C panel and these files, until the user closes it."""
    for path in paths:
        first_bytes(split_path(path)[0])  # A mistyped name is refused before a window opens.
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        raise HicError("The viewer needs a display; the subcommands (see --help) run without one.")
    try:
        import qtpy  # noqa: F401
    except ImportError:
        raise HicError('The viewer needs Qt: install with the extra "all".') from None
    compiling_process()  # It gets a head start while napari loads.
    import napari

    from napari_hic.gui.panel import show_panel

    viewer = napari.Viewer(title="napari-hic")
    make_room(viewer)
    panel = show_panel(viewer)
    keep_responsive()
    if sample:
        viewer.open_sample("napari-hic", "genome")
    panel.opener.open_each(paths)
    napari.run()


def make_room(viewer: Any) -> None:
    """napari's first window is too small for a map between two side panels."""
    from napari_hic.gui.docks.arrangement import layer_controls
    from napari_hic.gui.napari_internals import main_window

    window = main_window(viewer)
    layer_controls(window).hide()  # The Window menu brings them back.
    if window.width() < _LEAST_PIXELS[0] or window.height() < _LEAST_PIXELS[1]:
        window.setGeometry(window.screen().availableGeometry())  # If nothing manages windows.
        window.showMaximized()


def keep_responsive() -> None:
    """Settings of the whole process, which is why a plugin in another's napari makes none."""
    from napari_hic.gui.napari_internals import load_units

    load_units()
    gc.freeze()  # Searching the libraries' objects for garbage is slow, and they all stay.
    # After each call into Qt or OpenGL, the window waits this long for a worker to yield.
    sys.setswitchinterval(0.0005)
