"""Saving matplotlib figures, from any thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from threading import Lock
from typing import Any

from matplotlib import rcParams
from matplotlib.figure import Figure

from napari_hic.io.safe_writing import replacing

PLOT_INCHES, _DPI = (7.1, 4.2), 300
_EDITABLE_TEXT: dict[Any, Any] = {"pdf.fonttype": 42, "svg.fonttype": "none"}
_ONE_AT_A_TIME = Lock()


class PaperFigure(Figure):
    """A figure for the user to save, whose text stays text in PDF and SVG."""

    def __init__(self) -> None:
        super().__init__(dpi=_DPI)

    def savefig(self, fname: Any, **options: Any) -> None:
        with _text_as_text():
            super().savefig(fname, **options)

    def _repr_png_(self) -> bytes:
        """For notebooks, which otherwise show only the figures of pyplot."""
        self.savefig(picture := BytesIO(), format="png", dpi=_DPI / 2)
        return picture.getvalue()


def save_figure(draw: Callable[[Figure], object], path: Path) -> None:
    """In black on white, and in the format that the suffix names."""
    figure, suffix = Figure(PLOT_INCHES, layout="constrained"), path.suffix.lower()
    draw(figure)
    with replacing(path) as scratch, _text_as_text():
        figure.savefig(scratch, format=suffix[1:], dpi=_DPI)


@contextmanager
def _text_as_text() -> Iterator[None]:
    """Only global settings keep text editable. rc_context would also undo others' changes."""
    with _ONE_AT_A_TIME:
        before = {name: rcParams[name] for name in _EDITABLE_TEXT}
        rcParams.update(_EDITABLE_TEXT)
        try:
            yield
        finally:
            rcParams.update(before)
