"""Making matplotlib figures on any thread, and saving them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from napari_hic.io.safe_writing import replacing

_INCHES, _DPI = (7.1, 4.2), 300
_EDITABLE_TEXT = {"pdf.fonttype": 42, "svg.fonttype": "none"}
_SETTINGS_IN_USE = Lock()


@contextmanager
def new_figure(settings: dict[Any, Any]) -> Iterator[Figure]:
    """A figure under these matplotlib settings. Those are global, so figures take turns."""
    with _SETTINGS_IN_USE, rc_context(settings):
        yield Figure(_INCHES, layout="constrained")


def save_figure(draw: Callable[[Figure], object], path: Path) -> None:
    """In black on white, and in the format that the suffix names."""
    with new_figure(_EDITABLE_TEXT) as figure, replacing(path) as scratch:
        draw(figure)
        figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=_DPI)
