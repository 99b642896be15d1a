"""Piece: the one way to say "these bins of this map, or of this cell"."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from napari_hic.matrix.normalize import normalize
from napari_hic.matrix.stored_weights import read_weighted
from napari_hic.model.bins import Bins
from napari_hic.model.cell_stack import CellStack
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.map_cache import MapCache
from napari_hic.studies.running.open_map import OpenMap

AS_STORED: Mapping[str, Any] = {"counts": True}
"""The normalization that leaves the values as they are."""


@dataclass(frozen=True)
class Piece:
    """Its methods read, so they belong on a worker.

    Attributes
    ----------
    cell
        One of a stack's cells. Without one, a stack's cells go together.
    normalization
        The settings of `normalize`, or ``weights``: a name stored in the file, or `AS_STORED`.
    name, condition
        Where a workflow takes several maps, what the user calls this one, and its condition if
        the maps are sorted into conditions.
    """

    map: OpenMap
    bins: Bins
    cell: str | None = None
    normalization: Mapping[str, Any] = field(default_factory=dict, hash=False)
    cache: MapCache | None = field(default=None, compare=False)
    name: str = ""
    condition: str = ""

    def __repr__(self) -> str:
        return f"<Piece {self.bins}{f' of {self.cell}' if self.cell else ''}>"

    @property
    def is_stack(self) -> bool:
        return self.cell is None and bool(self.map.cells)

    @property
    def own_cell(self) -> str:
        """The cell that its results belong to: its own, or the one that its map was made from."""
        return self.cell or (self.map.entry.cell if self.map.entry else "")

    def counts(self) -> ContactMap:
        """The values as stored, or as computed. A stack's cells are added up."""
        if self.map.computed is not None:
            return self.map.computed
        return self._remembered("counts", self._read)

    def balanced(self) -> ContactMap:
        """The map under its normalization. One that was computed from a balanced map has had it."""
        computed = self.map.computed
        if self.normalization == AS_STORED or (computed and computed.kind not in _UNBALANCED):
            return self.counts()
        return self._remembered(frozenset(self.normalization.items()), self._balance)

    def cells(self) -> CellStack:
        """All cells of the map that were not filtered out."""
        if not self.map.cells:
            raise HicError("This needs a stack of single cells.")
        stack = CellStack.from_sources(self.map.sources, self.bins.region, self.bins.bin_size)
        return stack if len(stack) == len(self.map.cells) else stack.select(list(self.map.cells))

    def at(self, bin_size: int) -> "Piece":
        return replace(self, bins=self.map.bins(self.bins.region, bin_size))

    def _remembered(self, what: Any, compute: Callable[[], ContactMap]) -> ContactMap:
        key = self.map, self.bins, self.cell, what
        return compute() if self.cache is None else self.cache.get(key, compute)

    def _read(self) -> ContactMap:
        if self.is_stack:
            from napari_hic.studies.single_cells.composites import composite

            return composite(self.cells())
        if self.cell is not None and len(self.map.sources) > 1:
            return self.cells().cell(self.cell)
        return self.map.source.read(self.bins, self.cell)

    def _balance(self) -> ContactMap:
        if "weights" not in self.normalization:
            return normalize(self.counts(), **self.normalization)
        if self.is_stack:
            raise HicError("The sum of several cells has no stored weights.")
        source, cell = self.map.location(self.cell)
        return read_weighted(source, self.bins, cell, self.normalization["weights"])


_UNBALANCED = ("counts", "stored")


def pieces_of(
    opened: OpenMap, regions: Sequence[str], bin_size: int | None, *, together: bool = False
) -> Iterator[Piece]:
    """A piece for each region (or chromosome) of each cell, or of all cells ``together``."""
    places = regions or opened.source.chromosomes
    wanted = dict.fromkeys(opened.bins(region, bin_size) for region in places)
    for cell in [None] if together or not opened.cells else opened.cells:
        yield from (Piece(opened, bins, cell) for bins in wanted)
