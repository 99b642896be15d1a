"""Saving a matplotlib figure."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from napari_hic.io.atomic import replacing

_DPI = 300


def save_figure(figure: Figure, path: Path) -> None:
    """In the format that the suffix names, with text that journals' tools can still edit."""
    with rc_context({"pdf.fonttype": 42, "svg.fonttype": "none"}), replacing(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=_DPI)
