"""Giving the files of single cells one extent, though each ends at its own last contact."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from napari_hic.model.bins import Bins
from napari_hic.model.region import Region, match_chrom
from napari_hic.model.source import Pixels, Source


@dataclass(eq=False, kw_only=True)
class _Padded(Source):
    """Empty wherever ``inner`` does not reach."""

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

    def _part(self, bins: Bins) -> Bins | None:
        if (chrom := match_chrom(bins.chrom, self.inner.chromosomes)) is None:
            return None
        extent = self.inner.chromosomes[chrom]
        start, end = max(bins.start, extent.start), min(bins.end, extent.end)
        return Bins(chrom, start, end, bins.bin_size) if start < end else None


def with_one_extent(sources: Sequence[Source]) -> list[Source]:
    """The sources, each covering all that any of them does."""
    extents: dict[str, Region] = {}
    for extent in (extent for source in sources for extent in source.chromosomes.values()):
        chrom = match_chrom(extent.chrom, extents) or extent.chrom
        known = extents.get(chrom, extent)
        start, end = min(known.start, extent.start), max(known.end, extent.end)
        extents[chrom] = replace(known, start=start, end=end)
    return [
        source
        if source.chromosomes == extents
        else _Padded(
            inner=source,
            path=source.path,
            chromosomes=extents,
            resolutions=source.resolutions,
            cells=source.cells,
            lengths_known=False,
            options=source.options,
        )
        for source in sources
    ]
