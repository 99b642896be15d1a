"""Single cells as one stack, each read only when it is needed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from annotated_types import Ge
from scipy import sparse

from napari_hic.model.analysis import analysis, record
from napari_hic.model.arrays import FloatArray
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.history import History, Result
from napari_hic.model.names import file_title
from napari_hic.model.padded import common_extents, padded
from napari_hic.model.parallel import parallel_map
from napari_hic.model.region import Region, list_names, match_chrom
from napari_hic.model.source import Source


class CellLocation(NamedTuple):
    source: Source
    cell: str | None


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
        bins = padded(sources[0], common_extents(sources)).bins(region, bin_size)
        _check_alike(sources, bins)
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

    def cell(self, name: str) -> ContactMap:
        """Read one cell's map."""
        source, cell = self._location(name)
        own = source.chromosomes.get(self.bins.chrom)
        if own is None or own.start > self.bins.start or own.end < self.bins.end:
            source = padded(source, {self.bins.chrom: self.bins.region})
        history = History("CellStack.cell", {"name": name}, {"self": self.history})
        return source.read(self.bins, cell).with_history(history)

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


def _check_alike(sources: Sequence[Source], bins: Bins) -> None:
    lengths = set()
    for source in sources:
        source.stored_resolution(bins.bin_size)
        if (chrom := match_chrom(bins.chrom, source.chromosomes)) is None:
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
