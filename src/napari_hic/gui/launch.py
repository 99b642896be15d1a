"""Opening the viewer from the command line."""

import gc
import os
import sys
from collections.abc import Sequence

from napari_hic.io.files import first_bytes
from napari_hic.model.errors import HicError


def launch(paths: Sequence[str], *, sample: bool = False) -> None:
    """Show the viewer with the Hi-C panel and these files, until the user closes it."""
    for path in paths:
        first_bytes(path.partition("::")[0])  # A mistyped name is refused before a window opens.
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        raise HicError("The viewer needs a display; the subcommands (see --help) run without one.")
    try:
        import qtpy  # noqa: F401
    except ImportError:
        raise HicError('The viewer needs Qt: install with the extra "all".') from None
    import napari

    from napari_hic.gui.panel import show_panel

    viewer = napari.Viewer(title="napari-hic")
    panel = show_panel(viewer)
    freeze_libraries()
    if sample:
        viewer.open_sample("napari-hic", "genome")
    panel.opener.open_each(paths)
    napari.run()


def freeze_libraries() -> None:
    """Searching the libraries' objects for garbage would stall the window, and they all stay."""
    gc.freeze()
