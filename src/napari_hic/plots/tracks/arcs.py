"""Rows of loops, each an arc from one anchor to the other."""

import numpy as np

from napari_hic.model.loops import Loops
from napari_hic.plots.tracks.colors import ROW_COLORS
from napari_hic.plots.tracks.row import TrackRow
from napari_hic.plots.tracks.sheet import Sheet

_THICKNESS = 0.8  # In points.
_MOST_ARCS, _MOST_POINTS = 1500, 20_000
_FEWEST_POINTS_EACH, _MOST_POINTS_EACH = 9, 41


def draw_arcs(sheet: Sheet, row: TrackRow, top: float, bottom: float) -> None:
    """A longer loop has a higher arc. Of too many to tell apart, an even sample is drawn."""
    assert isinstance(row.content, Loops)
    region, anchors = sheet.region, row.content.on(sheet.region.chrom).anchors
    starts, ends = anchors[:, :2].mean(axis=1), anchors[:, 2:].mean(axis=1)
    in_view = np.flatnonzero((ends > region.start) & (starts < region.end) & (starts < ends))
    step = len(in_view) // _MOST_ARCS + 1
    note = "  (nothing here)" if not len(in_view) else f"  (1 in {step} drawn)" * (step > 1)
    sheet.heading(top, top, row.name, note)
    if not len(in_view):
        return
    starts, ends = starts[in_view[::step], None], ends[in_view[::step], None]
    middles, radii = (starts + ends) / 2, (ends - starts) / 2
    room = max(bottom - top - sheet.heading_height - _THICKNESS, 1)
    heights = room * np.sqrt(radii / radii.max())
    # Only the part of an arc that is in view gets points, so it stays smooth at any zoom.
    first, last = (
        np.arccos(np.clip((middles - edge) / radii, -1, 1)) for edge in (region.start, region.end)
    )
    points = int(np.clip(_MOST_POINTS // len(radii), _FEWEST_POINTS_EACH, _MOST_POINTS_EACH))
    angles = first + (last - first) * np.linspace(0, 1, points)
    half = max(_THICKNESS, sheet.look.grain) / 2

    def rim(outward: float) -> np.ndarray:
        x = middles - (radii + outward * sheet.bp_per_point) * np.cos(angles)
        return np.stack((x, bottom - (heights + outward) * np.sin(angles)), axis=-1)

    outlines = np.concatenate((rim(half), rim(-half)[:, ::-1]), axis=1)
    sheet.polygons(outlines, row.color or ROW_COLORS[0])
