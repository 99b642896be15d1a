"""What lies under the mouse, in words."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from qtpy.QtCore import QObject, QTimer

from napari_hic.gui.napari_internals import main_window
from napari_hic.gui.session import Session
from napari_hic.model.bins import Bins
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.loops import Loops
from napari_hic.model.partition import Partition
from napari_hic.model.region import Region, format_length
from napari_hic.plots.color_scale import format_value
from napari_hic.plots.outlines import Outlinable
from napari_hic.plots.pictures.genome_overview import Genome

_DOMAIN_SCORES, _LOOP_SCORES = (
    {"confidence": "confidence"},
    {"value": "score", "q": "q", "enrichment": "enrichment"},
)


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
        viewport, position = self._session.viewport, self._session.viewer.cursor.position
        point = *viewport.loci(position), viewport.strip_at(position)
        self._bar.showMessage(describe_point(self._session, *point))

    def _clear(self) -> None:
        self._pause.stop()
        self._bar.clearMessage()


def describe_point(session: Session, row_bp: float, column_bp: float, strip: int = 0) -> str:
    """Both loci of the shown pixel, their distance, its values, and its domain and community."""
    layers, on_show, strips = session.map_layers, session.workspace.shown, session.viewport.strips
    if (scale := layers.scale) is None or (strips and not 0 <= column_bp - row_bp <= strips.depth):
        return ""
    picture, chosen = layers.pictures[strip], on_show.strips[strip]
    size = picture.size_for(layers.bin_size)
    points = (Region("", math.floor(at), math.floor(at) + 1) for at in (row_bp, column_bp))
    if (pixel := picture.window(next(points), next(points), size)) is None:
        return ""
    if session.workspace.view.overview:
        places = (Genome.of(chosen.source).locate(at) or ("", 0) for at in (row_bp, column_bp))
        return " × ".join(f"{chrom}:{at:,}" for chrom, at in places) + "  ·  double-click to enter"
    row, column = pixel
    parts = [session.workspace.name_of(chosen)] * (len(on_show.strips) > 1)
    parts.append(f"{_locus(row)} × {_locus(column)}")
    if session.workspace.view.is_cis:
        parts.append(f"{format_length(abs(column.start - row.start))} apart")
    try:
        count, shown = picture.count(row, column), picture.values(row, column)[0, 0]
    except HicError as error:
        return str(error)
    if not math.isnan(count):
        parts.append(f"count {count:,.0f}")
    parts.append("masked" if math.isnan(shown) else f"shown {format_value(shown * scale.factor)}")
    if session.workspace.view.is_cis:
        scene, (low, high) = session.workspace.shown.scene, sorted((row_bp, column_bp))
        loops = [one for one in scene.outlined if isinstance(one.part, Loops)]
        for one in filter(None, (on_show.domains_on(strip), scene.communities, *loops)):
            if strip not in on_show.strips_of(one.entry):
                continue
            text = one.entry.is_visible and _structure(one.part, row.chrom, low, high, size)
            is_own = chosen.id in one.entry.maps and not isinstance(one.part, Loops)
            parts += [text if is_own else f"{one.entry.name}: {text}"] if text else []
    return "  ·  ".join(parts)


def _locus(side: Bins) -> str:
    return f"{side.chrom}:{side.start:,}"


def _structure(part: Outlinable, chrom: str, low: float, high: float, bin_size: int) -> str:
    if isinstance(part, Partition):
        inside = part.bins.start <= low and high < part.bins.end
        labels = part.labels[part.bins.index([int(low), int(high)])] if inside else np.full(2, -1)
        return f"community {labels[0]}" if labels[0] == labels[1] >= 0 else ""
    if isinstance(part, Loops):
        loops = part.on(chrom)
        starts, ends = loops.anchors[:, ::2] - bin_size, loops.anchors[:, 1::2] + bin_size
        found = np.flatnonzero(((starts <= (low, high)) & ((low, high) < ends)).all(axis=1))
        return f"loop{_scores(loops.scores, found[0], _LOOP_SCORES)}" if len(found) else ""
    if isinstance(part, Domains):
        starts, ends = part.bins.position(part.starts), part.bins.position(part.ends)
    else:
        starts, ends = part.within(Region(chrom, int(low), int(high) + 1))[
            ["start", "end"]
        ].values.T
    holding = np.flatnonzero((starts <= low) & (high < ends))
    if not len(holding):
        return ""
    inner = holding[np.argmin((ends - starts)[holding])]
    start, end = starts[inner], ends[inner]
    side = "start" if low - start < end - high else "end"
    wanted = {f"{side}_q": f"its {side} has q", f"{side}_strength": "strength"} | _DOMAIN_SCORES
    scores = _scores(part.scores, inner, wanted) if isinstance(part, Domains) else ""
    return f"domain {start:,}-{end:,} ({format_length(end - start)}){scores}"


def _scores(scores: Mapping[str, Any], at: int, words: Mapping[str, str]) -> str:
    known = {word: scores[name][at] for name, word in words.items() if name in scores}
    return "".join(f", {word} {value:.2g}" for word, value in known.items() if np.isfinite(value))
