"""Single cells as one stack, each read only when it is needed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from annotated_types import Ge
from scipy import sparse

from napari_hic.model.analysis import analysis, record
from napari_hic.model.arrays import FloatArray
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap, Mask
from napari_hic.model.errors import HicError
from napari_hic.model.history import History, Result
from napari_hic.model.parallel import parallel_map
from napari_hic.model.region import Region, list_names, match_chrom
from napari_hic.model.source import Source


class CellLocation(NamedTuple):
    """Where a cell is stored. ``bins`` is its file's part of the stack's, if it has one."""

    source: Source
    cell: str | None
    bins: Bins | None


@dataclass(frozen=True, eq=False)
class CellStack(Result):
    """One region of many cells. It holds no contacts, so its memory does not grow with them."""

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
        bins, parts = _common_bins(sources, region, bin_size)
        locations = [
            CellLocation(source, cell, part)
            for source, part in zip(sources, parts, strict=True)
            for cell in source.cells or (None,)
        ]
        parameters = {
            "paths": [source.path for source in sources],
            **sources[0].options,
            "region": str(bins.region),
            "bin_size": bins.bin_size,
        }
        return cls(bins, _by_name(locations), history=History("open_cells", parameters))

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

    def cell(self, name: str) -> ContactMap:
        """Read one cell's map."""
        source, cell, part = self._location(name)
        size = len(self.bins)
        if part is None:
            contacts = ContactMap.from_upper(self.bins, sparse.csr_array((size, size)))
        else:
            contacts = _padded(source.read(part, cell), self.bins)
        history = History("CellStack.cell", {"name": name}, {"self": self.history})
        return contacts.with_history(history)

    def select(self, names: Sequence[str]) -> "CellStack":
        """A stack of these cells only."""
        if not len(names):
            raise HicError("Select at least one cell.")
        history = History("CellStack.select", {"names": list(names)}, {"self": self.history})
        return CellStack(self.bins, {name: self._location(name) for name in names}, history=history)

    def _location(self, name: str) -> CellLocation:
        if name not in self.locations:
            raise HicError(f"There is no cell '{name}'; the stack has {list_names(self.names)}.")
        return self.locations[name]

    def _depth(self, name: str) -> float:
        return float(self.cell(name).upper.data.sum())


@analysis
def filter_cells(
    cells: CellStack,
    *,
    min_contacts: Annotated[int, Ge(0)] = 1,
    max_contacts: Annotated[int, Ge(0)] | None = None,
) -> CellStack:
    """Keep the cells with enough contacts in the region.

    Parameters
    ----------
    min_contacts
        Leave out cells with fewer contacts than this.
    max_contacts
        Leave out cells with more contacts than this, which may be two cells in one.
    """
    depths = cells.depths
    kept = (depths >= min_contacts) & (depths <= (np.inf if max_contacts is None else max_contacts))
    if not kept.any():
        raise HicError(
            f"No cell is left: they have {depths.min():,.0f} to {depths.max():,.0f} contacts "
            f"in {cells.bins.region}."
        )
    names = [cells.names[index] for index in np.flatnonzero(kept)]
    record(cells=names)
    return cells.select(names)


@analysis
def composite(cells: CellStack) -> ContactMap:
    """The sum of all cells of a stack."""
    missing = np.ones(len(cells.bins), bool)
    sums: list[sparse.csr_array] = []
    for contacts in parallel_map(cells.cell, cells.names, stage="Adding up cells"):
        contacts.check_analyzable()
        missing &= ~contacts.valid
        sums.append(contacts.upper)
        # Adding only sums of like size spares a pass over the whole composite for every cell.
        while len(sums) > 1 and 2 * sums[-1].nnz >= sums[-2].nnz:
            sums.append(sums.pop() + sums.pop())
    record(cells=cells.names)
    return ContactMap.from_upper(cells.bins, sum(sums[1:], sums[0].copy()), missing)


def composites(cells: CellStack, groups: Mapping[str, str] | None = None) -> dict[str, ContactMap]:
    """A composite per group. ``groups`` maps cells to groups; cells not in it are left out.

    By default, the groups are `groups_by_name`.
    """
    members: dict[str, list[str]] = {}
    for name, group in (groups_by_name(cells) if groups is None else groups).items():
        members.setdefault(group, []).append(name)
    return {group: composite(cells.select(names)) for group, names in members.items()}


def groups_by_name(cells: CellStack) -> dict[str, str]:
    """Each cell's name without its last number: GM1 and GM12 are in the group GM."""
    return {name: re.sub(r"[\W_]*\d+\D*$", "", name) or "cells" for name in cells.names}


def _common_bins(
    sources: Sequence[Source], region: str | Region | None, bin_size: int | None
) -> tuple[Bins, list[Bins | None]]:
    """Bins that cover the region in every source, and each source's part of them.

    A list of contacts ends at its last one, so a sparse cell may have only some of the region.
    """
    extents: dict[str, Region] = {}
    for source in sources:
        for own in source.chromosomes.values():
            chrom = match_chrom(own.chrom, extents) or own.chrom
            known = extents.get(chrom, own)
            extents[chrom] = Region(chrom, min(known.start, own.start), max(known.end, own.end))
    everything = copy(sources[0])
    everything.chromosomes = extents
    bins = everything.bins(region, bin_size)
    parts = [_part_of(source, bins) for source in sources]
    lengths = {
        source.chromosomes[part.chrom].end
        for source, part in zip(sources, parts, strict=True)
        if part is not None and source.lengths_known
    }
    if len(lengths) > 1:
        raise HicError(
            f"The files are from different assemblies: {bins.chrom} ends at {min(lengths):,} "
            f"in one and at {max(lengths):,} in another."
        )
    return bins, parts


def _part_of(source: Source, bins: Bins) -> Bins | None:
    chrom = match_chrom(bins.chrom, source.chromosomes)
    if chrom is None:
        return None
    extent = source.chromosomes[chrom]
    if extent.end <= bins.start or extent.start >= bins.end:
        return None
    part = source.bins(replace(bins.region, chrom=chrom), bins.bin_size)
    if (part.start - bins.start) % bins.bin_size:
        raise HicError(f"The bins of {Path(source.path).name} do not line up with the others'.")
    return part


def _padded(contacts: ContactMap, bins: Bins) -> ContactMap:
    if len(contacts) == len(bins):
        return replace(contacts, bins=bins)
    first, pixels = int(bins.index(contacts.bins.start)), contacts.upper.tocoo()
    where = (pixels.row + first, pixels.col + first)
    mask = np.full(len(bins), Mask.VALID, np.uint8)
    mask[first : first + len(contacts)] = contacts.mask
    upper = sparse.csr_array((pixels.data, where), (len(bins), len(bins)))
    return replace(contacts, bins=bins, upper=upper, mask=mask)


def _by_name(locations: Sequence[CellLocation]) -> dict[str, CellLocation]:
    """The cells under the shortest names that tell them apart."""
    paths = [Path(where.source.path) for where in locations]
    stems = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    cells = [where.cell for where in locations]
    for files in ([""] * len(paths), stems, [str(path) for path in paths]):
        names = [
            "/".join(filter(None, (file, cell))) or stem
            for file, cell, stem in zip(files, cells, stems, strict=True)
        ]
        if len(set(names)) == len(names):
            return dict(zip(names, locations, strict=True))
    raise HicError("The same file is in the stack twice.")
