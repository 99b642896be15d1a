"""Rows with a y axis: signals, peaks, the confidence of boundaries, and densities."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from napari_hic.loops.virtual_4c import Virtual4C
from napari_hic.matrix.compartments import Compartments
from napari_hic.model.annotation import Annotation
from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.track import Marks, Track
from napari_hic.plots.layout.lettering import text_width
from napari_hic.plots.outlines import WEAK_BELOW
from napari_hic.plots.tracks.colors import ROW_COLORS, sign_colors
from napari_hic.plots.tracks.row import TrackRow
from napari_hic.plots.tracks.sheet import Sheet

_OUTLIER_SHARE, _OUTLIER_FACTOR, _FEWEST_TO_JUDGE = 0.01, 3, 5
_TICK, _LINE_WIDTH = 2, 0.5
_FLAG = 4.0  # In points.
_GRAINS_PER_DENSITY_BIN = 4
_BINS_BESIDE_A_VIEWPOINT = 4

Steps = tuple[IntArray, IntArray, FloatArray]
"""Starts, ends and values."""


def draw_signal(sheet: Sheet, row: TrackRow, top: float, bottom: float, note: str = "") -> None:
    content = row.content
    starts, ends, values = _steps_in_view(sheet, content)
    if isinstance(content, Virtual4C):
        note += f": % of the contacts of {content.label}"
        start, end = content.viewpoint.start, content.viewpoint.end
        if start < sheet.region.end and end > sheet.region.start:
            sheet.bars(start, end, top + sheet.heading_height, bottom, sheet.ink, 0.35)
    if not len(values):
        sheet.heading(top, bottom, row.name, note + "  (nothing here)")
        return
    fitted = (0, 1) if isinstance(content, Marks) else fitted_limits(values, row.from_zero)
    low, high = row.limits if row.limits and row.limits[0] < row.limits[1] else fitted
    plain = row.color or ROW_COLORS[0]
    above, below = (None if row.color else sign_colors(content)) or (plain, plain)
    names = content.class_names if isinstance(content, Compartments) and above != below else ()
    keys = dict(zip(names, (above, below), strict=False))
    note += draw_axis(sheet, top + sheet.heading_height, bottom, (low, high))
    sheet.heading(top, top, row.name, note, keys)
    top += sheet.heading_height

    def y_of(levels: FloatArray | float) -> FloatArray:
        return np.asarray(np.interp(levels, (low, high), (bottom, top)))

    base, tips = float(y_of(0)), y_of(values)
    for own, color in ((values >= 0, above), (values < 0, below)):
        if isinstance(content, Track) or getattr(content, "kind", "") == "signal":
            # One outline for all steps leaves no seams between them.
            x = np.column_stack((starts, starts, ends, ends))[own].ravel()
            y = np.where([False, True, True, False], tips[own, None], base).ravel()
            has_gap = np.append(starts[own], np.inf) != np.append(-np.inf, ends[own])
            shown = np.column_stack((has_gap[:-1], own[own], own[own], has_gap[1:])).ravel()
            if shown.any():
                sheet.polygons(np.stack((x, y), axis=1, dtype=float)[None, shown], color)
        else:
            sheet.bars(starts[own], ends[own], tips[own], base, color)
    if isinstance(content, Annotation) and content.kind == "peaks":
        _draw_strands(sheet, content, base - _FLAG, plain)
    region, half = sheet.region, max(_LINE_WIDTH, sheet.look.grain) / 2
    sheet.bars(region.start, region.end, base - half, base + half, sheet.ink, 0.25)
    if isinstance(content, Marks):
        level = float(y_of(WEAK_BELOW))
        dashes = np.arange(region.start, region.end, 4 * sheet.bp_per_point)
        dash_ends = dashes + 2 * sheet.bp_per_point
        sheet.bars(dashes, dash_ends, level - half, level + half, sheet.ink, 0.3)
    for is_cut, edge in ((values > high, top), (values < low, bottom - 1)):
        sheet.bars(starts[is_cut], ends[is_cut], edge, edge + 1, sheet.ink)


def _draw_strands(sheet: Sheet, peaks: Annotation, top: float, color: str) -> None:
    """A flag points along each motif's strand, unless the flags would fill the row."""
    if "strand" not in peaks.table:
        return
    rows, length = peaks.within(sheet.region), _FLAG * sheet.bp_per_point
    if len(rows) * length > (sheet.right - sheet.left) / 2:
        return
    for strand, foot, reach in (("+", "end", length), ("-", "start", -length)):
        x = rows.loc[rows["strand"] == strand, foot].to_numpy(float)
        if len(x):
            corners = np.array([(0, top), (reach, top + _FLAG / 2), (0, top + _FLAG)])
            sheet.polygons(corners + np.outer(x, (1, 0))[:, None], color)


def on_shared_scales(sheet: Sheet, rows: Sequence[TrackRow]) -> list[TrackRow]:
    """Virtual 4Cs are there to be compared, so all whose range the user has not set get one."""
    alike = [row for row in rows if isinstance(row.content, Virtual4C) and not row.limits]
    highest = max((_highest_peak(sheet, row.content) for row in alike), default=0.0)
    limits = fitted_limits(np.array([highest]), from_zero=True)
    return [replace(row, limits=limits) if row in alike else row for row in rows]


def _highest_peak(sheet: Sheet, track: object) -> float:
    """Every place touches its neighbors most, which would dwarf the peaks that are of interest."""
    assert isinstance(track, Virtual4C)
    starts, ends, values = _steps_in_view(sheet, track)
    near = _BINS_BESIDE_A_VIEWPOINT * track.bins.bin_size
    is_far = (ends <= track.viewpoint.start - near) | (starts >= track.viewpoint.end + near)
    return float(values[is_far].max(initial=0) or values.max(initial=0))


def draw_density(sheet: Sheet, row: TrackRow, top: float, bottom: float) -> None:
    """For features that are too many to draw one by one."""
    assert isinstance(row.content, Annotation)
    track = row.content.to_track(_bins(sheet, _GRAINS_PER_DENSITY_BIN))
    draw_signal(sheet, replace(row, content=track, limits=None), top, bottom, ", density")


def fitted_limits(values: FloatArray, from_zero: bool) -> tuple[float, float]:
    """Round limits that hold all values, but for a few that lie far beyond the others."""
    middle = 0.0 if from_zero else float(np.median(values))
    distances = np.sort(np.abs(values - middle)[values != middle])
    low, high = float(values.min()), float(values.max())
    if len(distances) >= _FEWEST_TO_JUDGE:
        usual = distances[-1 - math.ceil(_OUTLIER_SHARE * len(distances))]
        low = middle - 1.5 * usual if middle - low > _OUTLIER_FACTOR * usual else low
        high = middle + 1.5 * usual if high - middle > _OUTLIER_FACTOR * usual else high
    if from_zero or math.isclose(low, high):
        low, high = min(low, 0), max(high, 0)
    elif low > 0:
        low = max(0, low - (high - low) / 10)  # The lowest bin must not look like a gap.
    if low == high:
        return 0, 1
    step = 10.0 ** math.floor(math.log10((high - low) / 5))
    return math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step


def draw_axis(sheet: Sheet, top: float, bottom: float, limits: tuple[float, float]) -> str:
    """In the margin. If it does not fit there, its limits are returned, to follow the name."""
    texts = [f"{limit:.4g}".replace("-", "−") for limit in limits]
    small, scale = sheet.look.small, sheet.bp_per_point
    needed = max(text_width(text, small) for text in texts) + _TICK + 1.5
    if needed > sheet.margin or bottom - top < 2 * small:
        return f"  [{texts[0]} to {texts[1]}]"
    thick = max(_LINE_WIDTH, sheet.look.grain)
    sheet.box(sheet.left - thick * scale, sheet.left, top, bottom, sheet.ink)
    for text, y, inward in zip(texts, (bottom, top), (-1, 1), strict=True):
        sheet.box(sheet.left - _TICK * scale, sheet.left, y, y + inward * thick, sheet.ink)
        sheet.text(sheet.left - (_TICK + 1.5) * scale, y + inward * small / 4, text, ha="right")
    return ""


def _bins(sheet: Sheet, grains: float) -> Bins:
    """They lie on a fixed grid, so that what is drawn does not flicker while the view moves."""
    region, size = sheet.region, math.ceil(grains * sheet.grain_bp)
    return Bins(region.chrom, max(region.start // size * size, 0), region.end, size)


def _steps_in_view(sheet: Sheet, content: object) -> Steps:
    starts, ends, values = _steps(sheet, content)
    known = np.isfinite(values) & (ends > sheet.region.start) & (starts < sheet.region.end)
    return starts[known], ends[known], values[known]


def _steps(sheet: Sheet, content: object) -> Steps:
    region, grid = sheet.region, _bins(sheet, 1)
    if isinstance(content, Marks):
        half = int(0.6 * sheet.bp_per_point)
        return content.positions_bp - half, content.positions_bp + half, content.values
    if isinstance(content, Track):
        return track_steps(content, sheet)
    assert isinstance(content, Annotation)
    if (detail := content.detail(grid)) is not None:
        return track_steps(detail, sheet)
    rows = content.within(region)
    starts, ends = rows["start"].to_numpy(), rows["end"].to_numpy()
    values = rows["value"].to_numpy(float)
    if content.kind == "peaks":
        # A file without scores has zeros, −1 or nothing in their place.
        values = np.nan_to_num(values) if (values > 0).any() else np.ones(len(values))
    if len(rows) <= len(grid):
        return starts, ends, values
    if content.kind == "signal":
        return track_steps(replace(content, table=rows).to_track(grid), sheet)
    highest = np.full(len(grid), np.nan)
    np.fmax.at(highest, grid.index((starts + ends) // 2).clip(0, len(grid) - 1), values)
    return grid.edges[:-1], grid.edges[1:], highest


def track_steps(track: Track, sheet: Sheet) -> Steps:
    """Bins narrower than the finest detail are averaged."""
    span = track.bins.span(sheet.region.start, sheet.region.end)
    values, edges = track.values[span], track.bins.edges[span.start : span.stop + 1]
    firsts = np.arange(0, len(values), max(1, int(sheet.grain_bp / track.bins.bin_size)))
    known = np.isfinite(values)
    counts = np.add.reduceat(known, firsts)
    means = np.add.reduceat(np.where(known, values, 0), firsts) / np.where(counts, counts, np.nan)
    edges = np.append(edges[firsts], edges[-1])
    return edges[:-1], edges[1:], means
