"""Sources over a matrix that is held in memory: a file that was read whole, or a computed map."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from dataclasses import dataclass, field, replace

from scipy import sparse

from napari_hic.io.maps.row_source import Rows, RowSource, within_reach
from napari_hic.model.arrays import BoolArray, FloatArray
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.history import History


@dataclass(eq=False, kw_only=True)
class MemorySource(RowSource):
    """A genome-wide upper triangle at one resolution, in any type of number.

    Attributes
    ----------
    missing_bins
        True for each bin that the file marks as not measured.
    reach
        Where the file holds only a band, the number of its diagonals.
    stored_weights
        By name, a function that gives a multiplying weight per bin.
    """

    upper: sparse.csr_array
    missing_bins: BoolArray
    reach: int | None = None
    stored_weights: Mapping[str, Callable[[], FloatArray]] = field(default_factory=dict)

    def rows(self, bin_size: int, cell: str | None) -> AbstractContextManager[Rows]:
        return nullcontext(Rows(self.upper.indptr, self.upper.indices, self.upper.data))

    def missing(self, bins: Bins) -> BoolArray:
        return self._all_flagged(self.missing_bins, bins)

    def weight_names(self, bin_size: int) -> tuple[str, ...]:
        return tuple(self.stored_weights) if bin_size in self.resolutions else ()

    def _weights(self, name: str, bins: Bins, cell: str | None) -> FloatArray:
        return self.stored_weights[name]()[self._span(bins)]

    def _upper(self, bins: Bins, cell: str | None) -> sparse.csr_array:
        whole = self.upper
        if bins.bin_size == self.resolutions[0] and len(bins) == whole.shape[0]:
            return copy(whole)  # It shares the arrays, which nothing edits.
        return super()._upper(bins, cell)

    def _read(self, bins: Bins, cell: str | None) -> ContactMap:
        return within_reach(super()._read(bins, cell), self.reach, self.resolutions[0])


class MapSource(MemorySource):
    """A `ContactMap` as a source. Coarser bins hold sums, and its masked bins count as missing."""

    def __init__(self, contacts: ContactMap) -> None:
        super().__init__(
            path="",
            chromosomes={contacts.bins.chrom: contacts.bins.region},
            resolutions=(contacts.bins.bin_size,),
            lengths_known=False,
            upper=contacts.upper,
            missing_bins=~contacts.valid,
            reach=contacts.reach,
        )
        self.contacts = contacts

    def read(self, bins: Bins, cell: str | None = None) -> ContactMap:
        if bins == self.contacts.bins:
            return self.contacts
        part = super().read(bins, cell)
        parameters = {"region": str(bins.region), "bin_size": bins.bin_size}
        history = History("MapSource.read", parameters, {"contacts": self.contacts.history})
        # Neither a part of a balanced map nor a sum of its pixels has equal row sums.
        kind = "stored" if self.contacts.kind == "balanced" else self.contacts.kind
        whole = self.contacts.unsmoothed
        unsmoothed = None if whole is None else MapSource(whole).read(bins)
        return replace(part, kind=kind, unsmoothed=unsmoothed, history=history)
