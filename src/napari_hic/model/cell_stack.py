"""Single cells as one stack, each read only when it is needed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from napari_hic.model.arrays import BoolArray, FloatArray
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.history import BinnedResult, History
from napari_hic.model.names import file_title
from napari_hic.model.region import Chromosomes, Region, list_names, match_chrom
from napari_hic.model.runtime.parallel import parallel_map
from napari_hic.model.source import Pixels, Source
from napari_hic.model.tables import table

if TYPE_CHECKING:
    import pandas as pd


class CellLocation(NamedTuple):
    source: Source
    cell: str | None


@dataclass(frozen=True, eq=False)
class CellStack(BinnedResult):
    """One region of many cells. It holds no contacts, so its memory does not grow with them.

    Attributes
    ----------
    bins
        The chromosome, the region and the bin size.
    locations
        By the name of each cell, where its contacts are read from.
    """

    bins: Bins
    locations: Mapping[str, CellLocation]

    @classmethod
    def from_sources(
        cls,
        sources: Sequence[Source],
        region: str | Region | None = None,
        bin_size: int | None = None,
    ) -> "CellStack":
        """All cells of the sources. A source without cells is one cell, named after its file."""
        if not sources:
            raise HicError("A stack of cells needs at least one file.")
        # Only the region's chromosome is compared, since a genome may have thousands.
        text = str(region or "").strip()
        extents = common_extents(sources, like=(text, text.rpartition(":")[0]))
        extents = extents or common_extents(sources)
        bins = padded(sources[0], extents).bins(region, bin_size)
        _check_alike(sources, bins, extents)
        parameters = {
            "paths": [source.path for source in sources],
            **sources[0].options,
            "region": str(bins.region),
            "bin_size": bins.bin_size,
        }
        return cls(bins, locations_by_name(sources), history=History("open_cells", parameters))

    def __len__(self) -> int:
        return len(self.locations)

    def __repr__(self) -> str:
        return f"<{len(self)} cells of {self.bins}>"

    def __getitem__(self, index: int | str) -> ContactMap:
        return self.cell(index if isinstance(index, str) else self.names[index])

    def __iter__(self) -> Iterator[ContactMap]:
        return map(self.cell, self.names)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.locations)

    @cached_property
    def depths(self) -> FloatArray:
        """Each cell's number of contacts in the region. The first use reads every cell."""
        return np.fromiter(parallel_map(self._depth, self.names, stage="Counting contacts"), float)

    def to_frame(self) -> "pd.DataFrame":
        """cell and contacts: a row per cell."""
        return table(cell=self.names, contacts=self.depths)

    def cell(self, name: str) -> ContactMap:
        """Read one cell's map."""
        source, cell = self._location(name)
        own = source.chromosomes.get(self.bins.chrom)
        if own is None or own.start > self.bins.start or own.end < self.bins.end:
            source = padded(source, self._extents)
        history = History("CellStack.cell", {"name": name}, {"self": self.history})
        return source.read(self.bins, cell).with_history(history)

    def select(self, names: Sequence[str]) -> "CellStack":
        """A stack of these cells only."""
        if not len(names):
            raise HicError("Select at least one cell.")
        history = History("CellStack.select", {"names": list(names)}, {"self": self.history})
        return CellStack(self.bins, {name: self._location(name) for name in names}, history=history)

    @cached_property
    def _extents(self) -> Chromosomes:
        """The region, beside the chromosomes that must not be taken for its own."""
        sources = list(dict.fromkeys(source for source, _ in self.locations.values()))
        alike = common_extents(sources, like=[self.bins.chrom]) if len(sources) > 1 else {}
        others = alike if self.bins.chrom in alike else {}
        return Chromosomes({**others, self.bins.chrom: self.bins.region})

    def _location(self, name: str) -> CellLocation:
        if name not in self.locations:
            raise HicError(f"There is no cell '{name}'; the stack has {list_names(self.names)}.")
        return self.locations[name]

    def _depth(self, name: str) -> float:
        return float(self.cell(name).upper.data.sum())


def _check_alike(sources: Sequence[Source], bins: Bins, extents: Chromosomes) -> None:
    lengths = set()
    for source in sources:
        source.stored_resolution(bins.bin_size)
        if (chrom := match_chrom(bins.chrom, source.chromosomes, extents)) is None:
            continue
        extent = source.chromosomes[chrom]
        if (extent.start - bins.start) % bins.bin_size:
            raise HicError(f"The bins of {Path(source.path).name} do not line up with the others'.")
        lengths |= {extent.end} if source.lengths_known else set()
    if len(lengths) > 1:
        raise HicError(
            f"The files are from different assemblies: {bins.chrom} ends at {min(lengths):,} "
            f"in one and at {max(lengths):,} in another."
        )


def locations_by_name(sources: Sequence[Source]) -> dict[str, CellLocation]:
    """The sources' cells, under the shortest names that tell them apart."""
    locations = [
        CellLocation(source, cell) for source in sources for cell in source.cells or [None]
    ]
    paths = [Path(where.source.path) for where in locations]
    stems = [file_title(str(path)) for path in paths]
    cells = [where.cell for where in locations]
    for files in ([""] * len(paths), stems, [str(path) for path in paths]):
        names = [
            "/".join(filter(None, (file, cell))) or stem
            for file, cell, stem in zip(files, cells, stems, strict=True)
        ]
        if len(set(names)) == len(names):
            return dict(zip(names, locations, strict=True))
    raise HicError("The same file is in the stack twice.")


@dataclass(eq=False, kw_only=True)
class _Padded(Source):
    inner: Source

    def stored_pixels(self, rows: Bins, columns: Bins, cell: str | None) -> Iterator[Pixels]:
        top, left = self._part(rows), self._part(columns)
        if top is None or left is None:
            return
        is_swapped = self.inner.comes_before(left.chrom, top.chrom)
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
        if (chrom := match_chrom(bins.chrom, self.inner.chromosomes, self.chromosomes)) is None:
            return None
        extent = self.inner.chromosomes[chrom]
        start, end = max(bins.start, extent.start), min(bins.end, extent.end)
        return Bins(chrom, start, end, bins.bin_size) if start < end else None


def common_extents(sources: Sequence[Source], like: Sequence[str] | None = None) -> Chromosomes:
    """All that any of the sources covers, or only the chromosomes with names ``like`` these."""
    tables = [Chromosomes.of(source.chromosomes) for source in sources]
    if like is not None:
        tables = [
            Chromosomes({chrom: own[chrom] for name in like for chrom in own.like(name)})
            for own in tables
        ]
    extents: dict[str, Region] = {}
    earlier = Chromosomes()
    for own in tables:
        earlier = earlier if len(earlier) == len(extents) else Chromosomes(extents)
        for name, extent in own.items():
            chrom = match_chrom(name, earlier, own) or name
            known = extents.setdefault(chrom, extent)
            if extent.start < known.start or extent.end > known.end:
                start, end = min(known.start, extent.start), max(known.end, extent.end)
                extents[chrom] = Region(chrom, start, end)
    return Chromosomes(extents)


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
        described=source.described,
    )
