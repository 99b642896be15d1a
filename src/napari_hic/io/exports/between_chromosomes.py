"""The contacts between the chromosomes of some maps, streamed from their source."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from napari_hic.io.maps.row_source import RowSource, bin_numbers
from napari_hic.io.projects.source_reference import SourceReference
from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.progress import check_cancelled, muted
from napari_hic.model.source import Pixels, Source

_PIXELS_AT_ONCE = 2**21


class ContactsBetween:
    """``maps`` are in the source's order, and ``firsts`` number their first bins in the output."""

    def __init__(
        self, source: Source, cell: str | None, maps: Sequence[ContactMap], firsts: IntArray
    ) -> None:
        self._source = source._opened if isinstance(source, SourceReference) else source
        self._cell, self._maps, self._firsts = source._checked(cell), maps, firsts
        self._factors = np.zeros(firsts[-1] + len(maps[-1]))
        for contacts, first in zip(maps, firsts, strict=True):
            self._factors[first : first + len(contacts)] = _factors(contacts)
            self._check_origin(contacts)
        self._stored_size = source.stored_resolution(maps[0].bins.bin_size)
        self._targets = self._output_bins()

    def stripes(self, index: int) -> Iterator[tuple[slice, sparse.csr_array]]:
        """In order, runs of one map's rows, and their weighted contacts with the later maps."""
        size = len(self._maps[index])
        top, height = 0, size
        while top < size:
            rows = slice(top, min(top + height, size))
            if (stripe := self._stripe(index, rows)) is None:
                height = (rows.stop - top) // 2
                continue
            yield rows, stripe
            top = rows.stop
            height *= 2 if stripe.nnz < _PIXELS_AT_ONCE // 4 else 1

    def _stripe(self, index: int, span: slice) -> sparse.csr_array | None:
        """None if these rows hold too much at once."""
        shape = span.stop - span.start, len(self._factors)
        top, count = self._firsts[index] + span.start, 0
        parts = [sparse.coo_array(shape)]
        with muted():
            for rows, columns, values in self._pixels(index, self._maps[index].bins[span]):
                check_cancelled()
                weighted = values * self._factors[top + rows] * self._factors[columns]
                parts.append(sparse.csr_array((weighted, (rows, columns)), shape).tocoo())
                if (count := count + parts[-1].nnz) > _PIXELS_AT_ONCE and shape[0] > 1:
                    return None
        rows, columns, values = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("row", "col", "data")
        )
        return sparse.csr_array((values, (rows, columns)), shape)

    def _pixels(self, index: int, rows: Bins) -> Iterator[Pixels]:
        """With the output's numbers for columns."""
        source, factor = self._source, rows.bin_size // self._stored_size
        if not isinstance(source, RowSource):
            for later, first in zip(
                self._maps[index + 1 :], self._firsts[index + 1 :], strict=True
            ):
                for i, j, values in source._pixels(rows, later.bins, self._cell):
                    yield Pixels(i, j + first, values)
            return
        # These rows hold all later chromosomes, so one pass serves however many there are.
        numbers = bin_numbers(source.chromosomes, replace(rows, bin_size=self._stored_size))
        after = self._firsts[index] + len(self._maps[index])
        with source.rows(self._stored_size, self._cell) as matrix:
            for block in matrix.blocks(numbers, range(len(self._targets))):
                i, j, values = block.pixels
                kept = (targets := self._targets[j]) >= after
                yield Pixels(i[kept] // factor, targets[kept], values[kept])

    def _output_bins(self) -> IntArray:
        """For each stored bin of the genome, its bin in the output, or -1."""
        extents, size = self._source.chromosomes, self._stored_size
        targets = np.full(sum(-((one.start - one.end) // size) for one in extents.values()), -1)
        for contacts, first in zip(self._maps, self._firsts, strict=True):
            stored = replace(contacts.bins, bin_size=size)
            numbers = bin_numbers(extents, stored)
            targets[numbers.start : numbers.stop] = first + contacts.bins.index(stored.edges[:-1])
        return targets

    def _check_origin(self, contacts: ContactMap) -> None:
        """Another sample's contacts, or those of a map before it was thinned, must not be mixed in.

        The fullest row stands for the map. Balancing may have added to its diagonal.
        """
        bins, factors = contacts.bins, _factors(contacts)
        extent = self._source.chromosomes[bins.chrom]
        whole = Bins(bins.chrom, extent.start, extent.end, bins.bin_size)
        if whole[whole.span(bins.start, bins.end)] == bins:
            row = int(np.argmax(np.diff(contacts.upper.indptr) * contacts.valid))
            with muted():
                stored = self._source.fetch(bins[row : row + 1], bins[row:], self._cell)[0]
            found = contacts.upper[row : row + 1].toarray()[0, row + 1 :]
            if np.allclose(found, stored[1:] * factors[row] * factors[row + 1 :], 1e-6, 0):
                return
        raise _not_from_source(bins.chrom)


def in_order_of(source: Source, maps: Sequence[ContactMap]) -> list[ContactMap]:
    order = {chrom: number for number, chrom in enumerate(source.chromosomes)}
    if unknown := [contacts.chrom for contacts in maps if contacts.chrom not in order]:
        raise _not_from_source(unknown[0])
    return sorted(maps, key=lambda contacts: order[contacts.chrom])


def _factors(contacts: ContactMap) -> FloatArray:
    return np.where(contacts.valid, 1.0 if contacts.weights is None else contacts.weights, 0.0)


def _not_from_source(chrom: str) -> HicError:
    return HicError(
        f"The map of {chrom} is not that of the source and cell given for the contacts between "
        "chromosomes; give those that it was read from, or leave out between."
    )
