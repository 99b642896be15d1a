"""Saving matplotlib figures, from any thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from matplotlib import rcParams
from matplotlib.figure import Figure

from napari_hic.io.safe_writing import replacing

_INCHES, _DPI = (7.1, 4.2), 300
_EDITABLE_TEXT: dict[str, Any] = {".pdf": ("pdf.fonttype", 42), ".svg": ("svg.fonttype", "none")}
_ONE_AT_A_TIME = Lock()


def save_figure(draw: Callable[[Figure], object], path: Path) -> None:
    """In black on white, and in the format that the suffix names."""
    figure, suffix = Figure(_INCHES, layout="constrained"), path.suffix.lower()
    draw(figure)
    with replacing(path) as scratch, _text_as_text(suffix):
        figure.savefig(scratch, format=suffix[1:], dpi=_DPI)


@contextmanager
def _text_as_text(suffix: str) -> Iterator[None]:
    """Only a global setting keeps text editable. rc_context would also undo others' changes."""
    if suffix not in _EDITABLE_TEXT:
        yield
        return
    name, wanted = _EDITABLE_TEXT[suffix]
    with _ONE_AT_A_TIME:
        before, rcParams[name] = rcParams[name], wanted
        try:
            yield
        finally:
            rcParams[name] = before
