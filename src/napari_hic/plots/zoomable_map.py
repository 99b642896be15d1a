"""Pictures: maps as they are shown, at any zoom, fetched a window at a time.

Values are in the units of one reference bin size at every level, so colors stay steady.
`ColorScale.at` describes them for the level on show.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.bins import Bins, level_sizes
from napari_hic.model.contacts import ContactMap
from napari_hic.model.region import Region
from napari_hic.model.source import Source
from napari_hic.model.track import Track
from napari_hic.plots.color_scale import ColorScale, scale_of

_MORE_CONTACTS_FOR_A_RATIO = 10
_OVERVIEW_BINS = 800
# A level is deep enough if its pixels hold this many contacts on average, as far from the diagonal
# as this share of the view.
_LEAST_CONTACTS_PER_PIXEL, _SHARE_OF_VIEW = 1.0, 0.1
_MOST_BINS_PER_PIXEL = 1.25
# A view keeps the usual number of bins across while they fill at least the diagonal well.
_USUAL_BINS_ACROSS, _FEWEST_BINS_ACROSS, _LEAST_CONTACTS_ON_DIAGONAL = 100, 5, 10.0
_COARSER_FOR_SPARSE = 2  # Levels go on beyond the one that fits a whole chromosome on the screen.


@dataclass(frozen=True, eq=False, kw_only=True)
class Picture(ABC):
    """``rows`` against ``columns``, at each of the bin ``sizes`` (finest first)."""

    rows: Region
    columns: Region
    sizes: tuple[int, ...]
    unfitted_scale: ColorScale

    @abstractmethod
    def values(self, rows: Bins, columns: Bins) -> FloatArray:
        """A window of one level in real units, NaN where masked."""

    def count(self, row: Bins, column: Bins) -> float:
        """The number of contacts in one cell, or NaN if the picture does not know it."""
        return math.nan

    @cached_property
    def scale(self) -> ColorScale:
        """A sparse map is shown coarser than its overview, and must not be all white there."""
        size = self.size_for_view(self.longest_bp, _OVERVIEW_BINS)
        fine = self.unfitted_scale.fitted(self.values(*self.overview))
        if size <= self.overview[0].bin_size:
            return fine
        coarse = self.unfitted_scale.fitted(self.values(*self.level(size)))
        return (
            replace(coarse, high=max(coarse.high, fine.high))
            if fine.log and not fine.diverging
            else coarse
        )

    @property
    def longest_bp(self) -> int:
        return max(region.end - region.start for region in (self.rows, self.columns))

    @property
    def overview(self) -> tuple[Bins, Bins]:
        """The whole picture, at a level that is quick to fetch."""
        return self.level(self.size_for(self.longest_bp / _OVERVIEW_BINS))

    def size_for(self, least_bp: float) -> int:
        """The finest level whose bins are at least this wide, or else the coarsest."""
        return next((size for size in self.sizes if size >= least_bp), self.sizes[-1])

    def size_for_view(self, width_bp: float, pixels: float) -> int:
        """The level to show: no finer than the pixels, nor than the contacts can fill."""
        filled = math.sqrt(_LEAST_CONTACTS_PER_PIXEL / self.density(_SHARE_OF_VIEW * width_bp))
        on_diagonal = math.sqrt(_LEAST_CONTACTS_ON_DIAGONAL / self.density(0))
        coarsest = np.clip(
            on_diagonal, width_bp / _USUAL_BINS_ACROSS, width_bp / _FEWEST_BINS_ACROSS
        )
        sharpest = width_bp / pixels / _MOST_BINS_PER_PIXEL
        return self.size_for(max(sharpest, min(filled, coarsest)))

    def density(self, distance_bp: float) -> float:
        """Contacts per square bp at a distance; infinite if the values are not from counts."""
        return math.inf

    def level(self, size: int) -> tuple[Bins, Bins]:
        rows, columns = (Bins(r.chrom, r.start, r.end, size) for r in (self.rows, self.columns))
        return rows, columns

    def values_in(self, rows: Region, columns: Region, size: int, depth: int) -> FloatArray:
        """Those of a level in two regions, up to a triangle's ``depth`` unless that is 0."""
        if (window := self.window(rows, columns, size)) is None:
            return np.empty(0)
        values = self.values(*window)
        return values[np.abs(distances(*window)) <= depth] if depth else values

    def window(self, rows: Region, columns: Region, size: int) -> tuple[Bins, Bins] | None:
        """The bins of a level that overlap two regions, if any do."""
        whole = self.level(size)
        spans = whole[0].span(rows.start, rows.end), whole[1].span(columns.start, columns.end)
        if any(span.start == span.stop for span in spans):
            return None
        return whole[0][spans[0]], whole[1][spans[1]]

    def resampled(self, rows: Bins, columns: Bins) -> FloatArray:
        """The values at the centers of any bins, NaN outside the picture."""
        window = self.window(rows.region, columns.region, self.size_for(rows.bin_size))
        if window is None:
            return np.full((len(rows), len(columns)), np.nan)
        bordered = np.pad(self.values(*window), 1, constant_values=np.nan)
        i, j = (
            np.clip(own.index(_centers(wanted)), -1, len(own)) + 1
            for own, wanted in zip(window, (rows, columns), strict=True)
        )
        return np.asarray(bordered[np.ix_(i, j)])


class BlankPicture(Picture):
    """Holds the place of a map that is still being read, or that lacks the chromosome."""

    def values(self, rows: Bins, columns: Bins) -> FloatArray:
        return np.full((len(rows), len(columns)), np.nan)


@dataclass(frozen=True, eq=False, kw_only=True)
class MapPicture(Picture):
    """One map, each cell divided by the bias of its row and of its column.

    Attributes
    ----------
    reference
        The bin size whose units the values have.
    in_memory
        The same values at the reference size, which serve the coarser levels faster.
    biases
        By chromosome, a divisor per reference bin, NaN where masked. Without one it is 1.
    fine_biases
        By chromosome and bin size, a file's own divisors for levels finer than the reference.
    reach_bp
        The distance beyond which nothing was measured.
    counts
        The picture of the counts that these values were made from.
    """

    source: Source
    reference: int
    cell: str | None = None
    in_memory: Source | None = None
    biases: Mapping[str, Track] = field(default_factory=dict)
    fine_biases: Mapping[tuple[str, int], Track] = field(default_factory=dict)
    reach_bp: int | None = None
    counts: "MapPicture | None" = None

    @classmethod
    def of(
        cls, source: Source, rows: Bins, columns: Bins, scale: ColorScale, cell: str | None = None
    ) -> "MapPicture":
        """A source's values as they are, in the units of these bins."""
        longest = max(side.end - side.start for side in (rows, columns))
        return cls(
            rows=rows.region,
            columns=columns.region,
            sizes=level_sizes(source.resolutions, _COARSER_FOR_SPARSE * longest),
            unfitted_scale=scale,
            source=source,
            cell=cell,
            reference=rows.bin_size,
        )

    def values(self, rows: Bins, columns: Bins) -> FloatArray:
        window = self._fetch(rows, columns)
        window /= self._bias(rows)[:, None]
        window /= self._bias(columns)
        if rows.chrom != columns.chrom:
            return window
        if (merged := rows.bin_size / self.reference) > 1:
            # A coarse cell on the diagonal sums a triangle of reference cells, not a square.
            i = np.arange(len(rows))
            j = columns.index(rows.edges[:-1])
            inside = (j >= 0) & (j < len(columns))
            window[i[inside], j[inside]] *= 2 * merged / (merged + 1)
        if self.reach_bp is not None:
            window[np.abs(distances(rows, columns)) >= self.reach_bp] = np.nan
        return window

    def count(self, row: Bins, column: Bins) -> float:
        return math.nan if self.counts is None else float(self.counts._fetch(row, column)[0, 0])

    def density(self, distance_bp: float) -> float:
        if self.counts is None:
            return math.inf
        sums, areas = self.counts._by_distance
        last = min(int(distance_bp // self.counts.overview[0].bin_size), len(sums) - 1)
        near = slice((last + 1) // 2, last + 1)
        return (
            float(np.maximum(sums[near].sum(), 1) / areas[near].sum())
            if areas[near].any()
            else math.inf
        )

    @cached_property
    def _by_distance(self) -> tuple[FloatArray, FloatArray]:
        """The contacts and the area of each diagonal. Between chromosomes, those of the whole."""
        rows, columns = self.overview
        counts, size = np.nan_to_num(self._fetch(rows, columns)), rows.bin_size
        # Gaps in the assembly, and what a capture left out, say nothing about the depth.
        areas = np.outer(counts.any(axis=1), counts.any(axis=0)) * float(size) ** 2
        steps = (np.abs(distances(rows, columns)) // size * (rows.chrom == columns.chrom)).ravel()
        return np.bincount(steps, counts.ravel()).astype(float), np.bincount(
            steps, areas.ravel()
        ).astype(float)

    def _fetch(self, rows: Bins, columns: Bins) -> FloatArray:
        if self.in_memory is not None and rows.bin_size % self.reference == 0:
            return self.in_memory.fetch(rows, columns)
        return self.source.fetch(rows, columns, self.cell)

    def _bias(self, bins: Bins) -> FloatArray:
        """The reference bins' biases, added up over each of ``bins``."""
        bias = self.fine_biases.get((bins.chrom, bins.bin_size), self.biases.get(bins.chrom))
        if bias is None:
            return np.asarray(np.diff(bins.edges) / self.reference)

        def summed(per_bin: FloatArray) -> FloatArray:
            running = np.interp(bins.edges, bias.bins.edges, np.append(0, per_bin.cumsum()))
            return np.asarray(np.diff(running))

        known = np.isfinite(bias.values)
        mostly_known = summed(known.astype(float)) > 0.3 * summed(np.ones(len(known)))
        return np.where(mostly_known, summed(np.where(known, bias.values, 0)), np.nan)


@dataclass(frozen=True, eq=False, kw_only=True)
class MatchedPicture(Picture):
    """``own`` at the levels and the depth of ``model``, so that one scale suits both."""

    own: Picture
    model: Picture

    @classmethod
    def of(cls, own: Picture, model: Picture) -> "MatchedPicture":
        return cls(
            rows=model.rows,
            columns=model.columns,
            sizes=model.sizes,
            unfitted_scale=model.unfitted_scale,
            own=own,
            model=model,
        )

    def values(self, rows: Bins, columns: Bins) -> FloatArray:
        return self.own.resampled(rows, columns) * self._depth_ratio

    def count(self, row: Bins, column: Bins) -> float:
        window = self.own.window(row.region, column.region, self.own.size_for(row.bin_size))
        return math.nan if window is None else self.own.count(*window)

    def density(self, distance_bp: float) -> float:
        return self.own.density(distance_bp)

    @cached_property
    def _depth_ratio(self) -> float:
        """Off the diagonal, where a restart walk or unligated reads would swamp the sums."""
        if self.model.unfitted_scale.diverging:
            return 1.0
        model, own = self.model.values(*self.overview), self.own.resampled(*self.overview)
        both = np.isfinite(model) & np.isfinite(own) & (distances(*self.overview) != 0)
        return float(model[both].sum() / own[both].sum()) if own[both].any() else 1.0


@dataclass(frozen=True, eq=False, kw_only=True)
class PairPicture(Picture):
    """Two maps at one depth: ``upper`` above the diagonal and ``lower`` below, or their ratio."""

    upper: Picture
    lower: MatchedPicture
    ratio: bool

    @classmethod
    def of(cls, upper: Picture, lower: Picture, *, ratio: bool) -> "PairPicture":
        scale, sizes = upper.unfitted_scale, upper.sizes
        if ratio:
            scale = ColorScale("ratio of the two maps, at equal depth", diverging=True)
            sizes = tuple(size for size in sizes if size >= upper.size_for(lower.sizes[0]))
        return cls(
            rows=upper.rows,
            columns=upper.columns,
            sizes=sizes,
            unfitted_scale=scale,
            upper=upper,
            lower=MatchedPicture.of(lower, upper),
            ratio=ratio,
        )

    def values(self, rows: Bins, columns: Bins) -> FloatArray:
        upper, lower = self.upper.values(rows, columns), self.lower.values(rows, columns)
        if self.ratio:
            # Leaving out the cells that one map has empty would favor the shallower map.
            with np.errstate(divide="ignore", invalid="ignore"):
                return np.asarray(upper / lower)
        return np.where(distances(rows, columns) >= 0, upper, lower)

    def count(self, row: Bins, column: Bins) -> float:
        shown = self.upper if column.start >= row.start else self.lower
        return math.nan if self.ratio else shown.count(row, column)

    def density(self, distance_bp: float) -> float:
        least = min(self.upper.density(distance_bp), self.lower.density(distance_bp))
        return least / _MORE_CONTACTS_FOR_A_RATIO if self.ratio else least


def picture_of(contacts: ContactMap, source: Source) -> MapPicture:
    """A map that is in memory. ``source`` serves it at coarser bin sizes."""
    bins, reach = contacts.bins, contacts.reach
    plain = MapPicture.of(source, bins, bins, scale_of(contacts))
    return replace(
        plain,
        counts=plain if contacts.kind == "counts" else None,
        biases={bins.chrom: Track(bins, np.where(contacts.valid, 1.0, np.nan))},
        reach_bp=None if reach is None else reach * bins.bin_size,
    )


def distances(rows: Bins, columns: Bins) -> IntArray:
    """Rows × columns: how far above the diagonal each cell lies, in bp."""
    return np.asarray(columns.edges[:-1] - rows.edges[:-1, None])


def blank(region: Region, columns: Region | None = None) -> BlankPicture:
    columns = columns or region
    size = max(region.end - region.start, columns.end - columns.start) // 64 + 1
    scale = ColorScale("")
    return BlankPicture(rows=region, columns=columns, sizes=(size,), unfitted_scale=scale)


def _centers(bins: Bins) -> FloatArray:
    return np.asarray((bins.edges[:-1] + bins.edges[1:]) // 2)
