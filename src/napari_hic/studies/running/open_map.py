"""OpenMap: a file, a stack of cells, summed replicates or a computed map, in a front end."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

from napari_hic.model.annotation import Annotation
from napari_hic.model.bins import Bins, level_sizes
from napari_hic.model.cell_stack import CellLocation, common_extents, locations_by_name, padded
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.region import Region, match_chrom
from napari_hic.model.source import Source
from napari_hic.model.work.assembly import Assembly
from napari_hic.model.work.identity import root_of
from napari_hic.model.work.project import Entry, MapFiles
from napari_hic.studies.running.summed_source import SummedSource

# Up to here every analysis of a whole chromosome takes seconds.
_MOST_BINS_BY_DEFAULT = 3000


@dataclass(frozen=True, eq=False)
class OpenMap:
    """Either the opened ``files``, or the map of the ``entry`` that was computed."""

    id: str
    sources: tuple[Source, ...]
    files: MapFiles | None = None
    entry: Entry | None = None
    chosen_sizes: dict[Any, int] = field(default_factory=dict, init=False, repr=False)
    """The bin sizes that workflows chose for it, so that each chooses once for all chromosomes."""

    def __deepcopy__(self, memo: Any) -> "OpenMap":
        """napari copies a layer's metadata to duplicate or save it; open files cannot be copied."""
        return self

    def __getstate__(self) -> dict[str, Any]:
        """For another process, without what is cached."""
        return {one.name: getattr(self, one.name) for one in fields(self)}

    @property
    def root(self) -> str:
        return root_of(self.id)

    @property
    def replicates(self) -> tuple[str, ...]:
        """The ids of the maps that it is the sum of, if it is one."""
        return self.files.replicates if self.files else ()

    @property
    def computed(self) -> ContactMap | None:
        value = self.entry and self.entry.value
        return value if isinstance(value, ContactMap) else None

    @cached_property
    def cells(self) -> dict[str, CellLocation]:
        """By name, those that were not filtered out. A bulk map has none."""
        if self.replicates or (len(self.sources) == 1 and not self.sources[0].cells):
            return {}
        kept, every = set(self.files.cells if self.files else ()), locations_by_name(self.sources)
        return {name: where for name, where in every.items() if not kept or name in kept}

    @cached_property
    def source(self) -> Source:
        """The first file, made to cover all that any of them does."""
        if len(self.sources) == 1:
            return self.sources[0]
        if self.replicates:
            return SummedSource.of(self.sources)
        return padded(self.sources[0], common_extents(self.sources))

    def location(self, cell: str | None) -> CellLocation:
        """Where to fetch windows of a cell, or of a map that has none."""
        if cell not in self.cells:
            return CellLocation(self.source, None)
        source, inner = self.cells[cell]
        return CellLocation(padded(source, self.source.chromosomes), inner)

    def extent(self, chrom: str) -> Region | None:
        """What the map covers of a chromosome, under its own spelling."""
        if chrom not in (known := self._extents):
            own = match_chrom(chrom, self.source.chromosomes)
            known[chrom] = None if own is None else self.source.chromosomes[own]
        return known[chrom]

    def bins(self, region: str | Region | None, bin_size: int | None) -> Bins:
        """A computed map has only its own."""
        return self.source.bins(region, bin_size) if self.computed is None else self.computed.bins

    def serves(self, bin_size: int) -> bool:
        """Whether it can be analyzed at a bin size."""
        return self.source.serves(bin_size) if self.computed is None else bin_size in self.bin_sizes

    @cached_property
    def bin_sizes(self) -> tuple[int, ...]:
        """Those at which it can be analyzed."""
        if self.computed is not None:
            return (self.computed.bins.bin_size,)
        stored = self.source.resolutions
        return tuple(sorted({*stored, *level_sizes(stored, self._longest_bp)}))

    @property
    def default_bin_size(self) -> int:
        least = self._longest_bp / _MOST_BINS_BY_DEFAULT
        return next((size for size in self.bin_sizes if size >= least), self.bin_sizes[-1])

    @cached_property
    def assembly(self) -> Assembly:
        if self.entry is not None and self.entry.assembly is not None:
            return self.entry.assembly
        source = self.source
        return Assembly.of(source.chromosomes, source.resolutions[0], exact=source.lengths_known)

    def shows(self, entry: Entry, chrom: str, cell: str | None) -> bool:
        """Whether an entry belongs on a chromosome of this map, and on that cell of it."""
        if entry.chrom and self.extent(entry.chrom) != self.extent(chrom):
            return False
        if self.root in map(root_of, entry.maps):
            return entry.cell in ("", cell)
        # A file with a spike-in has two genomes, so the chromosome itself must agree as well.
        own = entry.assembly.exact_end(entry.chrom) if entry.assembly else None
        if own and self.assembly.exact_end(chrom) not in (None, own):
            return False
        matches = self._matches(entry.assembly)
        return not entry.cell and (self._has_room(entry.value) if matches is None else matches)

    def shares_genome(self, assembly: Assembly | None) -> bool:
        """As far as can be told."""
        return self._matches(assembly) is not False

    def check_fits(self, annotation: Annotation) -> None:
        """Raise `HicError`, with the reason, if the features cannot belong to this map."""
        annotation.check_fits(self.source.chromosomes, lengths_known=self.source.lengths_known)

    def _matches(self, assembly: Assembly | None) -> bool | None:
        if assembly not in (known := self._genomes):
            known[assembly] = None if assembly is None else self.assembly.matches(assembly)
        return known[assembly]

    def _has_room(self, value: object) -> bool:
        if not isinstance(value, Annotation):
            return True
        if value not in self._fitting:
            try:
                self.check_fits(value)
            except HicError:
                self._fitting[value] = False
        return self._fitting.setdefault(value, True)

    @cached_property
    def _longest_bp(self) -> int:
        return max(extent.end - extent.start for extent in self.source.chromosomes.values())

    @cached_property
    def _extents(self) -> dict[str, Region | None]:
        return dict(self.source.chromosomes)

    @cached_property
    def _genomes(self) -> dict[Assembly | None, bool | None]:
        return {}

    @cached_property
    def _fitting(self) -> WeakKeyDictionary[Annotation, bool]:
        return WeakKeyDictionary()


def strips_of(entry: Entry, strips: Sequence[OpenMap]) -> list[int]:
    """A result lies on the strips of its own maps or their sums, or else on the first."""
    own = [at for at, one in enumerate(strips) if _comes_from(entry, one)]
    return own or [0]


def _comes_from(entry: Entry, opened: OpenMap) -> bool:
    maps, replicates = set(entry.maps), set(opened.replicates)
    return opened.id in maps or (bool(replicates) and replicates <= maps)
