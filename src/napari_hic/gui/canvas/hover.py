"""What lies under the mouse, in words."""

import math

import numpy as np
from qtpy.QtCore import QObject, QTimer

from napari_hic.communities.cores import Cores
from napari_hic.gui.napari_internals import main_window
from napari_hic.gui.session import Session
from napari_hic.gui.state.genome_overview import Genome
from napari_hic.gui.state.workspace import is_visible
from napari_hic.model.annotation import Annotation
from napari_hic.model.bins import Bins
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.partition import Partition
from napari_hic.model.region import Region, format_length


class Hover(QObject):
    """Tells it in the status bar, which is as wide as the window."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._bar = session, main_window(session.viewer).statusBar()
        self._pause = QTimer(self, interval=30, singleShot=True)  # One update for a burst of moves.
        self._pause.timeout.connect(self._describe)
        session.viewer.cursor.events.position.connect(self._on_cursor)
        session.viewer.events.mouse_over_canvas.connect(self._clear)
        session.workspace.changed.connect(self._clear)

    def _on_cursor(self) -> None:
        if not self._pause.isActive():
            self._pause.start()

    def _describe(self) -> None:
        loci = self._session.viewport.loci(self._session.viewer.cursor.position)
        self._bar.showMessage(describe_point(self._session, *loci))

    def _clear(self) -> None:
        self._pause.stop()
        self._bar.clearMessage()


def describe_point(session: Session, row_bp: float, column_bp: float) -> str:
    """Both loci of the shown cell, their distance, its values, and its domain and community."""
    picture, chosen = session.map_layers.picture, session.workspace.map
    if picture is None or chosen is None:
        return ""
    size = picture.sizes[session.map_layers.layer.data_level]
    points = (Region("", math.floor(at), math.floor(at) + 1) for at in (row_bp, column_bp))
    if (cell := picture.window(next(points), next(points), size)) is None:
        return ""
    if session.workspace.view.overview:
        places = (Genome.of(chosen.source).locate(at) or ("", 0) for at in (row_bp, column_bp))
        return " × ".join(f"{chrom}:{at:,}" for chrom, at in places) + "  ·  double-click to enter"
    row, column = cell
    parts = [f"{_locus(row)} × {_locus(column)}"]
    if session.workspace.view.is_cis:
        parts.append(f"{format_length(abs(column.start - row.start))} apart")
    try:
        count, shown = picture.count(row, column), picture.values(row, column)[0, 0]
    except HicError as error:
        return str(error)
    if not math.isnan(count):
        parts.append(f"count {count:,.0f}")
    parts.append("masked" if math.isnan(shown) else f"shown {shown:.3g}")
    if session.workspace.view.is_cis:
        in_use = session.workspace.domain_entry(), session.workspace.newest(Cores)
        entries = (entry for entry in in_use if entry is not None and is_visible(entry))
        low, high = sorted((row_bp, column_bp))
        parts += [text for e in entries if (text := _structure(e.value, row.chrom, low, high))]
    return "  ·  ".join(parts)


def _locus(cell: Bins) -> str:
    return f"{cell.chrom}:{cell.start:,}"


def _structure(value: Result, chrom: str, low: float, high: float) -> str:
    if isinstance(value, Partition):
        inside = value.bins.start <= low and high < value.bins.end
        labels = value.labels[value.bins.index([int(low), int(high)])] if inside else np.full(2, -1)
        return f"community {labels[0]}" if labels[0] == labels[1] >= 0 else ""
    if isinstance(value, Domains):
        starts, ends = value.bins.position(value.starts), value.bins.position(value.ends)
    elif isinstance(value, Annotation) and value.kind == "domains":
        starts, ends = value.within(Region(chrom, int(low), int(high) + 1))[
            ["start", "end"]
        ].values.T
    else:
        return ""
    holding = np.flatnonzero((starts <= low) & (high < ends))
    if not len(holding):
        return ""
    inner = holding[np.argmin((ends - starts)[holding])]
    return (
        f"domain {starts[inner]:,}-{ends[inner]:,} ({format_length(ends[inner] - starts[inner])})"
    )
