"""Dividing files into the chromosomes and cells that a job runs on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from napari_hic.io.projects.source_reference import SourceReference
from napari_hic.io.read import open_source, read_weighted
from napari_hic.model.bins import Bins
from napari_hic.model.cell_stack import CellStack
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.region import chrom_key, list_names
from napari_hic.model.runtime.batch import Outcome, Split, run_each
from napari_hic.model.source import Source
from napari_hic.studies.single_cells.composites import composite


@dataclass(frozen=True, eq=False)
class Piece:
    """A region of one map, of one ``cell``, or of all cells of a ``stack``. It is read late."""

    bins: Bins
    source: Source
    cell: str | None = None
    stack: CellStack | None = None

    def __repr__(self) -> str:
        return f"<Piece {self.bins}{f' of {self.cell}' if self.cell else ''}>"

    def read(self, weights: str | None = None) -> ContactMap:
        """The stored values, or those times the file's ``weights``. A stack's cells are summed."""
        if self.stack is not None:
            return composite(self.stack)
        if weights is None:
            return self.source.read(self.bins, self.cell)
        return read_weighted(self.source, self.bins, self.cell, weights)


def each_chromosome(
    job: Callable[[ContactMap], Any],
    path: str | PathLike[str],
    *,
    regions: Sequence[str] = (),
    bin_size: int | None = None,
    split: Split = "chromosome",
    workers: int | None = None,
    **options: Any,
) -> list[Outcome[Piece]]:
    """Run a job on every chromosome and cell of a file. The other settings are those of `read`.

    Each outcome has its ``piece`` (with ``bins`` and ``cell``), and a ``value`` or an ``error``.

    Parameters
    ----------
    job
        A function of the map as it is stored, such as ``hic.sweep``.
    path
        The file.
    regions
        The chromosomes or parts of them, if not all.
    bin_size
        The bin size in base pairs, if the file has several.
    split
        What the cores share out: each chromosome and cell, each run of `louvain`, or each setting
        of a sweep or replicate of an assessment. It never changes the result.
    workers
        How many chromosomes to work on at once. Unless it is set, one for each core.
    """
    source = open_source(path, bin_size=bin_size, **options)
    pieces = list(pieces_of(source, [regions] if isinstance(regions, str) else regions, bin_size))
    stage = "Chromosomes"
    return list(
        run_each(lambda p: job(p.read()), pieces, stage=stage, split=split, workers=workers)
    )


def pieces_of(
    source: Source, regions: Sequence[str], bin_size: int | None, cells: Sequence[str] = ()
) -> Iterator[Piece]:
    """A piece for each region and cell. Where none are named, all are meant."""
    _check_cells(cells, source.cells)
    wanted = dict.fromkeys(
        source.bins(region, bin_size) for region in regions or source.chromosomes
    )
    reference = SourceReference.to(source)
    for cell in dict.fromkeys(cells or source.cells or (None,)):
        yield from (Piece(bins, reference, cell) for bins in wanted)


def stacked_pieces(
    sources: Sequence[Source],
    regions: Sequence[str],
    bin_size: int | None,
    cells: Sequence[str] = (),
) -> Iterator[Piece]:
    """A piece for each region, with the cells of all sources."""
    references = [SourceReference.to(source) for source in sources]
    chroms = {chrom_key(chrom): chrom for source in sources for chrom in source.chromosomes}
    stacks = (CellStack.from_sources(references, r, bin_size) for r in regions or chroms.values())
    for bins, stack in {stack.bins: stack for stack in stacks}.items():
        yield Piece(bins, references[0], stack=stack.select(cells) if cells else stack)


def _check_cells(wanted: Sequence[str], held: Sequence[str]) -> None:
    if unknown := set(wanted).difference(held):
        names = list_names(held) or "no single cells"
        raise HicError(f"There is no cell '{min(unknown)}'; the file has {names}.")
