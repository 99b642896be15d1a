"""Giving the files of single cells one extent, though each ends at its own last contact."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from napari_hic.model.arrays import BoolArray
from napari_hic.model.bins import Bins
from napari_hic.model.region import Region, match_chrom
from napari_hic.model.source import Pixels, Source


@dataclass(eq=False, kw_only=True)
class _Padded(Source):
    inner: Source

    def stored_pixels(self, rows: Bins, columns: Bins, cell: str | None) -> Iterator[Pixels]:
        top, left = self._part(rows), self._part(columns)
        if top is None or left is None:
            return
        order = list(self.inner.chromosomes)
        is_swapped = order.index(top.chrom) > order.index(left.chrom)
        sides = (left, top) if is_swapped else (top, left)
        for i, j, values in self.inner.stored_pixels(*sides, cell):
            i, j = (j, i) if is_swapped else (i, j)
            yield Pixels(i + rows.index(top.start), j + columns.index(left.start), values)

    def missing(self, bins: Bins) -> BoolArray:
        flags = np.zeros(len(bins), bool)
        if (part := self._part(bins)) is not None:
            flags[bins.span(part.start, part.end)] = self.inner.missing(part)
        return flags

    def _part(self, bins: Bins) -> Bins | None:
        if (chrom := match_chrom(bins.chrom, self.inner.chromosomes)) is None:
            return None
        extent = self.inner.chromosomes[chrom]
        start, end = max(bins.start, extent.start), min(bins.end, extent.end)
        return Bins(chrom, start, end, bins.bin_size) if start < end else None


def common_extents(sources: Sequence[Source]) -> dict[str, Region]:
    """All that any of the sources covers."""
    extents: dict[str, Region] = {}
    for extent in dict.fromkeys(part for source in sources for part in source.chromosomes.values()):
        chrom = match_chrom(extent.chrom, extents) or extent.chrom
        known = extents.get(chrom, extent)
        start, end = min(known.start, extent.start), max(known.end, extent.end)
        extents[chrom] = replace(known, start=start, end=end)
    return extents


def padded(source: Source, extents: Mapping[str, Region]) -> Source:
    """A source that covers ``extents``, with no contacts where this one does not reach."""
    if source.chromosomes == extents:
        return source
    return _Padded(
        inner=source,
        path=source.path,
        chromosomes=extents,
        resolutions=source.resolutions,
        cells=source.cells,
        lengths_known=False,
        options=source.options,
    )
