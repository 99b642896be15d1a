"""The ruler and the tracks under a map. All share one Axes, which keeps panning quick."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import ArrayLike

from napari_hic.model.annotation import Annotation
from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.marks import Marks
from napari_hic.model.partition import Partition
from napari_hic.model.region import Region
from napari_hic.model.track import Track
from napari_hic.plots.style import community_colors, literal

if TYPE_CHECKING:
    import pandas as pd

_POSITIVE, _NEGATIVE = "#4d94e8", "#e8834d"
_ROW_FILL = 0.56  # The rest of a row holds its name.
_TEXT_POINTS = 7
_PIXELS_PER_TICK = 70
_PIXELS_PER_GENE = 3


@dataclass(frozen=True, eq=False)
class TrackRow:
    """A row under the map.

    Attributes
    ----------
    color
        Empty for a kind that has colors of its own, such as communities or A and B.
    height
        As a multiple of what its kind usually gets.
    limits
        Those of its y axis. Without them, they are fitted to what is in view.
    key
        The id of the entry that it comes from, and the title of its part there.
    """

    name: str
    content: Track | Annotation | Partition | Marks
    from_zero: bool = True
    color: str = ""
    height: float = 1
    limits: tuple[float, float] | None = None
    key: tuple[str, str] = ("", "")


def draw_ruler(
    axes: Axes, start: float, end: float, extent: Region, margin_pixels: int = 0
) -> None:
    """Make the x axis run from ``start`` to ``end``, with positions marked along ``extent``."""
    unit, name = (1e6, "Mb") if end - start > 200_000 else (1e3, "kb")
    axes.set_xlim(start, end)
    ticks = max(2, int(axes.bbox.width * 100 / axes.figure.dpi / _PIXELS_PER_TICK))
    positions = MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=True).tick_values(start, end)
    room = (end - start) * margin_pixels / axes.bbox.width
    first, last = max(start + room, extent.start), min(end - room, extent.end)
    axes.set_xticks([at for at in positions if first <= at <= last])
    axes.xaxis.set_major_formatter(FuncFormatter(lambda at, _: f"{at / unit:,.10g} {name}"))


def row_heights(track_rows: Sequence[TrackRow]) -> list[float]:
    """How the rows share the height. A signal's row is 1."""
    return [1.0 for _ in track_rows]


def draw_track_rows(
    axes: Axes,
    track_rows: Sequence[TrackRow],
    region: Region,
    *,
    ink: str = "black",
    marked: str = "",
) -> None:
    """Draw ``region`` of each track_row, top to bottom, in place of what the Axes held."""
    for artist in (*axes.collections, *axes.texts):
        artist.remove()
    axes.set_ylim(0, max(len(track_rows), 1))
    axes.set_yticks([])
    left, right = axes.get_xlim()
    bp_per_pixel = max(1, int((right - left) / max(axes.bbox.width, 1)))
    for floor, track_row in enumerate(reversed(track_rows)):
        limits = _RowPainter(axes, floor + 0.04, region, bp_per_pixel, track_row.from_zero).draw(
            track_row.content
        )
        axes.text(
            0.005,
            floor + 0.95,
            literal(track_row.name) + limits,
            transform=axes.get_yaxis_transform(),
            va="top",
            color=ink,
            size=_TEXT_POINTS,
        )


@dataclass(frozen=True)
class _RowPainter:
    """Each method draws one kind of content, and returns what to add to the track_row's name."""

    axes: Axes
    floor: float
    region: Region
    bp_per_pixel: int
    from_zero: bool

    def draw(self, content: Track | Annotation | Partition | Marks) -> str:
        if isinstance(content, Track):
            return self._signal(content)
        if isinstance(content, Annotation):
            return self._annotation(content)
        if isinstance(content, Marks):
            at, half = content.positions_bp, self.bp_per_pixel
            self._bars(at - half, at + half, 0, content.values, _POSITIVE)
            return "  [0 to 1]"
        starts, ends, labels = content.runs()
        edges = content.bins.edges
        self._bars(edges[starts], edges[ends], 0, 1, community_colors(labels))
        return ""

    def _signal(self, track: Track) -> str:
        span = track.bins.span(self.region.start, self.region.end)
        values, edges = track.values[span], track.bins.edges[span.start : span.stop + 1]
        known = np.isfinite(values)
        if not known.any():
            return ""
        # Bins narrower than half a pixel are averaged.
        firsts = np.arange(0, len(values), max(1, self.bp_per_pixel // 2 // track.bins.bin_size))
        counts = np.add.reduceat(known, firsts)
        means = np.add.reduceat(np.where(known, values, 0), firsts) / np.maximum(counts, 1)
        low, high = means[counts > 0].min(), means[counts > 0].max()
        if self.from_zero or low == high:
            low, high = min(low, 0), max(high, 0)
        limits = f"  [{low:.3g} to {high:.3g}]"
        if low > 0:
            low -= (high - low) / 10  # The lowest bin must not look like a gap.
        base = np.clip(0, low, high)
        levels = base, np.where(counts > 0, means, base)
        zero, heights = ((level - low) / (high - low or 1) for level in levels)
        x = np.repeat(np.append(edges[firsts], edges[-1]), 2)
        for clip, color in ((np.maximum, _POSITIVE), (np.minimum, _NEGATIVE)):
            y = np.concatenate(([zero], np.repeat(clip(heights, zero), 2), [zero]))
            self._polygons(np.column_stack((x, y))[None], color)
        return limits

    def _annotation(self, annotation: Annotation) -> str:
        region = self.region
        pixels = Bins(region.chrom, region.start, region.end, self.bp_per_pixel)
        if annotation.kind == "signal":
            return self._signal(
                annotation.to_track(replace(pixels, bin_size=-(-self.bp_per_pixel // 2)))
            )
        rows = annotation.within(region)
        is_genes = annotation.kind == "genes"
        if len(rows) > len(pixels) / (_PIXELS_PER_GENE if is_genes else 1):
            coarser = Bins(region.chrom, region.start, region.end, 3 * self.bp_per_pixel)
            return ", density" + self._signal(annotation.to_track(coarser))
        starts, ends = rows["start"].to_numpy(), rows["end"].to_numpy()
        ends = np.maximum(ends, starts + self.bp_per_pixel)
        if is_genes:
            self._bars(starts, ends, 0.68, 0.95, _POSITIVE)
            if "name" in rows:
                self._names(starts, ends, rows["name"].astype(str) + _strand_marks(rows))
            return ""
        heights, colors = np.ones(len(rows)), to_rgba_array(_POSITIVE)
        if annotation.kind == "peaks" and "value" in rows and (rows["value"] > 0).any():
            heights = np.clip(rows["value"].fillna(0).to_numpy() / rows["value"].max(), 0.1, 1)
        elif "color" in rows:
            colors = to_rgba_array(rows["color"].fillna(_POSITIVE).tolist())
        elif annotation.kind == "intervals" and "name" in rows:
            names = annotation.table["name"].astype(str).unique()
            order = np.searchsorted(np.sort(names), rows["name"].astype(str).to_numpy())
            colors = community_colors(order)
        self._bars(starts, ends, 0, heights, colors)
        return ""

    def _names(self, starts: IntArray, ends: IntArray, names: Sequence[str]) -> None:
        """As many as fit without touching."""
        letter_bp = 0.68 * _TEXT_POINTS * self.axes.figure.dpi / 72 * self.bp_per_pixel
        middles = (np.maximum(starts, self.region.start) + np.minimum(ends, self.region.end)) / 2
        left, right = self.axes.get_xlim()
        taken: list[tuple[float, float]] = []
        # What is in the middle of the view is what the user went to, so it is named first.
        center = (self.region.start + self.region.end) / 2
        for middle, name in sorted(
            zip(middles, names, strict=True), key=lambda g: abs(g[0] - center)
        ):
            half = letter_bp * len(name) / 2
            middle = min(max(middle, left + half), right - half)
            if all(abs(middle - other) > half + reach for other, reach in taken):
                taken.append((middle, half))
                self.axes.text(
                    middle,
                    self.floor + 0.05,
                    literal(name),
                    ha="center",
                    size=_TEXT_POINTS,
                    clip_on=True,
                )

    def _bars(
        self, starts: IntArray, ends: IntArray, low: ArrayLike, high: ArrayLike, colors: ArrayLike
    ) -> None:
        shown = np.stack(np.broadcast_arrays(starts, ends, low, high), axis=1).astype(float)
        self._polygons(shown[:, [[0, 2], [0, 3], [1, 3], [1, 2]]], colors)

    def _polygons(self, corners: FloatArray, colors: ArrayLike) -> None:
        """Heights run from 0 to 1."""
        placed = corners * (1, _ROW_FILL) + (0, self.floor)
        shapes = PolyCollection(list(placed), facecolors=colors, linewidths=0)
        self.axes.add_collection(shapes, autolim=False)


def _strand_marks(rows: "pd.DataFrame") -> object:
    return rows["strand"].map({"+": " ›", "-": " ‹"}).fillna("") if "strand" in rows else ""
