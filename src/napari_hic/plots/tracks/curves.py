"""A row of several tracks as lines on one axis, such as each replicate's score."""

import numpy as np

from napari_hic.model.arrays import FloatArray
from napari_hic.model.track import Curves
from napari_hic.plots.style import condition_colors
from napari_hic.plots.tracks.row import TrackRow
from napari_hic.plots.tracks.sheet import Sheet
from napari_hic.plots.tracks.signals import draw_axis, fitted_limits, track_steps

_HALF_WIDTH = 0.55  # In points.


def draw_curves(sheet: Sheet, row: TrackRow, top: float, bottom: float) -> None:
    curves, region = row.content, sheet.region
    assert isinstance(curves, Curves)
    lines = {}
    for name, track in curves.on(region.chrom).items():
        starts, ends, values = track_steps(track, sheet)
        near = (ends + track.bins.bin_size > region.start) & (
            starts < region.end + track.bins.bin_size
        )
        lines[name] = (
            (starts + (ends - starts) * curves.place_in_bin)[near].astype(float),
            values[near],
        )
    known = np.concatenate([[], *(y[np.isfinite(y)] for _, y in lines.values())])
    if not len(known):
        sheet.heading(top, bottom, row.name, "  (nothing here)")
        return
    limits = row.limits or fitted_limits(known, from_zero=True)
    colors = condition_colors(curves.groups.values())
    note = draw_axis(sheet, top + sheet.heading_height, bottom, limits)
    sheet.heading(top, top, row.name, note, colors)
    ends_y = bottom, top + sheet.heading_height
    base = float(np.interp(0, limits, ends_y))
    sheet.bars(region.start, region.end, base - 0.25, base + 0.25, sheet.ink, 0.25)
    for name, (x, values) in lines.items():
        _line(sheet, x, np.interp(values, limits, ends_y), colors[curves.groups[name]])


def _line(sheet: Sheet, x: FloatArray, y: FloatArray, color: str) -> None:
    """A thin quadrilateral for each segment, since a sheet has only filled shapes."""
    points = np.column_stack((x / sheet.bp_per_point, y))
    is_known = np.isfinite(y[:-1] + y[1:])
    first, second = points[:-1][is_known], points[1:][is_known]
    along = second - first
    across = along[:, ::-1] * (1, -1) * _HALF_WIDTH / np.hypot(*along.T)[:, None]
    corners = np.stack((first - across, first + across, second + across, second - across), axis=1)
    if len(corners):
        sheet.polygons(corners * (sheet.bp_per_point, 1), color)
