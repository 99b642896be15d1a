"""The rows, one below the other. All share one Axes, which keeps panning quick."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from napari_hic.model.region import Region
from napari_hic.plots.layout.lettering import LINE
from napari_hic.plots.tracks.arcs import draw_arcs
from napari_hic.plots.tracks.colors import MARKED_COLOR
from napari_hic.plots.tracks.curves import draw_curves
from napari_hic.plots.tracks.genes import draw_genes, height_for_genes, marked_stretches
from napari_hic.plots.tracks.row import TrackRow, row_heights
from napari_hic.plots.tracks.sheet import Look, Sheet
from napari_hic.plots.tracks.signals import draw_signal, on_shared_scales
from napari_hic.plots.tracks.strips import draw_strip

_ON_SCREEN = Look()
_GAP = 2.0  # In points, as is the next.
_LEAST_MARGIN = 12
# In print, as multiples of the size of the text.
_SIGNAL, _STRIP = 3.0, 0.9
_GENE_LANES = 6
_PAINTERS: dict[str, Callable[[Sheet, TrackRow, float, float], object]] = {
    "curves": draw_curves,
    "signal": draw_signal,
    "strip": draw_strip,
    "genes": draw_genes,
    "arcs": draw_arcs,
}


def draw_track_rows(
    axes: Axes,
    rows: Sequence[TrackRow],
    region: Region,
    *,
    ink: str = "black",
    marked: str = "",
    look: Look = _ON_SCREEN,
    heights: Sequence[float] = (),
) -> None:
    """Draw ``region`` of each row, top to bottom, in place of the rows that the Axes held.

    The rows share its height as `row_heights` or else ``heights`` say. Their y axes stand to the
    left of it where the figure has room, and otherwise their limits follow their names.
    """
    (left, right), per_pixel = axes.get_xlim(), 72 / axes.figure.dpi
    width, height, margin = (per_pixel * side for side in (*axes.bbox.size, axes.bbox.x0))
    scale, margin = (right - left) / max(width, 1), margin * (margin >= _LEAST_MARGIN)
    sheet = Sheet(region, left, right, scale, look, ink, marked, margin)
    axes.set_ylim(max(height, 1), 0)
    axes.set_yticks([])
    if rows and region.start < region.end:
        edges = np.cumsum([0, *(heights or row_heights(rows))], dtype=float)
        edges *= height / edges[-1]
        genes = [row for row in rows if row.kind == "genes"]
        for start, end in {one for row in genes for one in marked_stretches(sheet, row)}:
            sheet.bars(start, end, 0, height, MARKED_COLOR, 0.1)
        for row, top, bottom in zip(on_shared_scales(sheet, rows), edges, edges[1:], strict=False):
            _PAINTERS[row.kind](sheet, row, top, bottom - _GAP)
    sheet.show_on(axes)


def printed_heights(rows: Sequence[TrackRow], blank: Sheet) -> list[float]:
    """The points that each row needs on paper, where legends and genes get the lines they need."""

    def needed(row: TrackRow) -> float:
        sheet, points = replace(blank), blank.look.points
        heading = sheet.heading(0, 0, row.name)
        if row.kind == "strip":
            if below_legend := draw_strip(sheet, row, 0, 100 * points):
                return below_legend + _STRIP * points * row.height
        elif row.kind == "genes":
            lanes = max(1, round(_GENE_LANES * row.height))
            stacked = height_for_genes(sheet, row, lanes)
            return heading + (stacked or (_SIGNAL + LINE) * points * row.height)
        return sheet.heading_height + _SIGNAL * points * row.height

    return [needed(row) + _GAP for row in rows]
