"""Sources that keep the genome's upper triangle row by row, on disk or in memory."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy import sparse

from napari_hic.model.arrays import BoolArray, FloatArray, IntArray, kernel
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.region import Chromosomes, Region
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.runtime.progress import report
from napari_hic.model.source import Pixels, Source

_CHUNK_PIXELS = 1 << 17  # Few enough to stay in the processor's cache.
_BYTES_PER_PIXEL = 20
_HEADROOM = 1.1


class Block(NamedTuple):
    """Consecutive rows of a rectangle, and the share of the whole that is read with them."""

    first_row: int
    lengths: IntArray
    columns: IntArray
    values: FloatArray
    share_done: float

    @property
    def pixels(self) -> Pixels:
        rows = np.arange(self.first_row, self.first_row + len(self.lengths), dtype=np.int32)
        return Pixels(np.repeat(rows, self.lengths), self.columns, self.values)


class Rows(NamedTuple):
    """The three arrays of a CSR matrix, or HDF5 datasets that hold them."""

    offsets: Any
    columns: Any
    values: Any

    def blocks(self, rows: range, columns: range, *, upper_only: bool = True) -> Iterator[Block]:
        """The non-zero pixels of a rectangle, counted from its corner, without NaN."""
        offsets = np.asarray(self.offsets[rows.start : rows.stop + 1], np.int64)
        if len(offsets) != len(rows) + 1 or (np.diff(offsets, prepend=0) < 0).any():
            raise ValueError("its index of rows is broken")
        first = 0
        while first < len(rows):
            fitting = np.searchsorted(offsets, offsets[first] + _CHUNK_PIXELS, side="right")
            stop = max(int(fitting) - 1, first + 1)
            span = slice(offsets[first], offsets[stop])
            ids, values = self.columns[span], np.asarray(self.values[span], np.float64)
            if not len(ids) == len(values) == span.stop - span.start:
                raise ValueError("it holds fewer pixels than its index says")
            lengths, kept_ids, kept_values = _keep_columns(
                offsets[first : stop + 1] - offsets[first],
                ids if ids.dtype == np.int32 else np.asarray(ids, np.int64),
                values,
                rows.start + first if upper_only else -len(rows),
                columns.start,
                columns.stop,
            )
            share_done = (offsets[stop] - offsets[0] + 1) / (offsets[-1] - offsets[0] + 1)
            yield Block(first, lengths, kept_ids, kept_values, share_done)
            first = stop


def first_bins(chromosomes: Mapping[str, Region], bin_size: int) -> dict[str, int]:
    """The genome-wide number of each chromosome's first bin."""
    return Chromosomes.of(chromosomes).first_bins(bin_size)


def bin_numbers(chromosomes: Mapping[str, Region], bins: Bins) -> range:
    """The genome-wide numbers of ``bins``."""
    skipped = (bins.start - chromosomes[bins.chrom].start) // bins.bin_size
    first = first_bins(chromosomes, bins.bin_size)[bins.chrom] + skipped
    return range(first, first + len(bins))


def within_reach(contacts: ContactMap, reach: int | None, stored_size: int) -> ContactMap:
    """A map of which only ``reach`` diagonals of ``stored_size`` were measured."""
    bins = contacts.bins
    if reach is None or bins.end - bins.start <= reach * stored_size:
        return contacts
    # Coarser pixels at the band's edge are only partly measured.
    reach = max(reach * stored_size // bins.bin_size, 1)
    return replace(contacts, upper=sparse.tril(contacts.upper, reach - 1, "csr"), reach=reach)


@dataclass(eq=False, kw_only=True)
class RowSource(Source):
    """A source whose bins are numbered through the genome, with each row's pixels together."""

    @abstractmethod
    def rows(self, bin_size: int, cell: str | None) -> AbstractContextManager[Rows]:
        """The matrix at a stored resolution."""

    def stored_pixels(self, rows: Bins, columns: Bins, cell: str | None) -> Iterator[Pixels]:
        return (block.pixels for block in self._blocks(rows, columns, cell))

    def _span(self, bins: Bins) -> slice:
        """The genome-wide numbers of the finest bins in ``bins``."""
        numbers = bin_numbers(self.chromosomes, replace(bins, bin_size=self.resolutions[0]))
        return slice(numbers.start, numbers.stop)

    def _all_flagged(self, flags: BoolArray, bins: Bins) -> BoolArray:
        fine = flags[self._span(bins)]
        starts = np.arange(0, len(fine), bins.bin_size // self.resolutions[0])
        return np.logical_and.reduceat(fine, starts)

    def _blocks(self, rows: Bins, columns: Bins, cell: str | None) -> Iterator[Block]:
        numbers = (bin_numbers(self.chromosomes, bins) for bins in (rows, columns))
        with self.rows(rows.bin_size, cell) as matrix:
            for block in matrix.blocks(*numbers):
                yield block
                report("Reading", int(100 * block.share_done), 100)

    def _upper(self, bins: Bins, cell: str | None) -> sparse.csr_array:
        if bins.bin_size not in self.resolutions:
            return super()._upper(bins, cell)
        lengths: list[IntArray] = [np.zeros(1, np.int64)]
        columns, values = GrowingArray(np.int32), GrowingArray(np.float64)
        count = expected = 0
        for block in self._blocks(bins, bins, cell):
            count += len(block.values)
            if count > expected:
                expected = int(_HEADROOM * count / block.share_done)
                still_needed = _BYTES_PER_PIXEL * count / block.share_done - 12 * count
                require_memory(still_needed, "A map", bins, growth=1)
            lengths.append(block.lengths)
            columns.add(block.columns, expected)
            values.add(block.values, expected)
        index_type = sparse.get_index_dtype(maxval=count)
        offsets = np.cumsum(np.concatenate(lengths), dtype=index_type)
        return sparse.csr_array((values.whole(), columns.whole(), offsets), (len(bins), len(bins)))


@kernel
def _keep_columns(
    offsets: IntArray, ids: IntArray, values: FloatArray, first_row: int, first: int, stop: int
) -> tuple[IntArray, IntArray, FloatArray]:
    lengths = np.empty(len(offsets) - 1, np.int64)
    kept_ids, kept_values = np.empty(len(ids), np.int32), np.empty(len(ids))
    count = 0
    for row in range(len(lengths)):
        lowest, before = max(first, first_row + row), count
        row_ids = ids[offsets[row] : offsets[row + 1]]
        row_values = values[offsets[row] : offsets[row + 1]]
        for at in range(len(row_ids)):
            if lowest <= row_ids[at] < stop and abs(row_values[at]) > 0:
                kept_ids[count] = row_ids[at] - first
                kept_values[count] = row_values[at]
                count += 1
        lengths[row] = count - before
    return lengths, kept_ids[:count], kept_values[:count]


class GrowingArray:
    """It grows in place. Joining a list of blocks would need twice the memory."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._values, self._length = np.empty(0, dtype), 0

    def __len__(self) -> int:
        return self._length

    def add(self, block: ArrayLike, expected: int = 0) -> None:
        """``expected`` is how long it may get. Room that is taken at once is quicker to fill."""
        added = np.ravel(block)
        if (length := self._length + len(added)) > len(self._values):
            room = max(expected, int(_HEADROOM * length))
            if self._length:
                self._values.resize(room, refcheck=False)
            else:
                self._values = np.empty(room, self._values.dtype)
        self._values[self._length : length], self._length = added, length

    def whole(self) -> np.ndarray[Any, Any]:
        """All that was added, flat. Nothing can be added afterward."""
        self._values.resize(self._length, refcheck=False)
        return self._values
