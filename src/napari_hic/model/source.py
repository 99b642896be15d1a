"""Source: an opened file, from which any rectangle can be fetched."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from napari_hic.model.arrays import FloatArray, IntArray, kernel
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError, MissingArgumentError
from napari_hic.model.history import History
from napari_hic.model.memory import require_memory
from napari_hic.model.progress import check_cancelled
from napari_hic.model.region import Region, format_length, list_names, parse_region

_BYTES_PER_BIN = 100


class Pixels(NamedTuple):
    """Cells of a rectangle, counted from its corner."""

    rows: IntArray
    columns: IntArray
    values: np.ndarray[Any, Any]


@dataclass(eq=False, kw_only=True)
class Source(ABC):
    """An opened contact file. Its methods may be called from any thread.

    A reader supplies `stored_pixels`, and the weights if the format has them. Any multiple of a
    stored resolution is served by adding up finer bins.

    Attributes
    ----------
    chromosomes
        What the file covers of each chromosome, in its own order and spelling.
    resolutions
        The stored bin sizes, finest first.
    cells
        The names of the single cells, if the file holds several.
    lengths_known
        Whether the chromosomes end where the file says, rather than at their last contact.
    options
        What `open_source` needed beside ``path``, to open the file again.
    """

    path: str
    chromosomes: Mapping[str, Region]
    resolutions: tuple[int, ...]
    cells: tuple[str, ...] = ()
    lengths_known: bool = True
    options: Mapping[str, Any] = field(default_factory=dict)

    @abstractmethod
    def stored_pixels(self, rows: Bins, columns: Bins, cell: str | None) -> Iterator[Pixels]:
        """In chunks of bounded size, a rectangle's cells that lie in the genome's upper triangle.

        Both `Bins` are at one stored resolution. The rectangle may lie below the diagonal.
        """

    def weight_names(self, bin_size: int) -> tuple[str, ...]:
        """The normalizations that the file stores at this bin size."""
        return ()

    def weights(self, name: str, bins: Bins) -> FloatArray:
        """Stored weights as factors that multiply rows and columns; NaN masks a bin."""
        raise HicError(f"{self.path} stores no weights.")

    def bins(self, region: str | Region | None = None, bin_size: int | None = None) -> Bins:
        """The whole bins that cover a region. None is allowed where the file has one choice."""
        if region is None and len(self.chromosomes) > 1:
            names = list_names(self.chromosomes)
            raise MissingArgumentError(f"Give a region: the file has {names}.", ("region",))
        if bin_size is None and len(self.resolutions) > 1:
            raise MissingArgumentError(f"Give a bin_size: {self._stored_sizes()}.", ("bin_size",))
        text = next(iter(self.chromosomes)) if region is None else str(region)
        wanted = parse_region(text, self.chromosomes)
        extent = self.chromosomes[wanted.chrom]
        size = self.resolutions[0] if bin_size is None else bin_size
        whole = Bins(extent.chrom, extent.start, extent.end, size)
        self.stored_resolution(size)
        return whole[whole.span(wanted.start, wanted.end)]

    def stored_resolution(self, bin_size: int) -> int:
        """The coarsest stored resolution whose bins add up to ``bin_size``."""
        fitting = [size for size in self.resolutions if bin_size % size == 0]
        if not fitting:
            raise HicError(
                f"A bin size of {bin_size:,} bp is no multiple of a stored one: "
                f"{self._stored_sizes()}."
            )
        return fitting[-1]

    def read(self, bins: Bins, cell: str | None = None) -> ContactMap:
        """The stored values of a region, without weights."""
        require_memory(_BYTES_PER_BIN * len(bins), "A map", bins, growth=1)
        parameters = {"path": self.path, **self.options, "region": str(bins.region)}
        parameters |= {"bin_size": bins.bin_size} | ({} if cell is None else {"cell": cell})
        return self._read(bins, cell).with_history(History("read", parameters))

    def fetch(self, rows: Bins, columns: Bins, cell: str | None = None) -> FloatArray:
        """Any rectangle of the symmetric genome-wide map, as a dense array."""
        require_memory(8 * len(rows) * len(columns), "A view", rows)
        window = np.zeros((len(rows), len(columns)))
        shift = int(rows.index(columns.start))
        same_chromosome = rows.chrom == columns.chrom
        for pixels in self._pixels(rows, columns, cell):
            _add_pixels(window, *pixels)
        if rows == columns:
            return window + np.triu(window, 1).T
        for below in self._pixels(columns, rows, cell):
            values = below.values
            if same_chromosome:
                values = values * (below.columns != below.rows + shift)
            _add_pixels(window, below.columns, below.rows, values)
        return window

    def _read(self, bins: Bins, cell: str | None) -> ContactMap:
        """A reader overrides this where it marks missing bins or has a faster way."""
        shape = (len(bins), len(bins))
        chunks = [sparse.coo_array(shape)]
        for rows, columns, values in self._pixels(bins, bins, cell):
            # Converting adds up the pixels that share a coarser bin, so memory follows the result.
            chunks.append(sparse.csr_array((values, (rows, columns)), shape).tocoo())
        rows, columns, values = (
            np.concatenate([getattr(chunk, part) for chunk in chunks])
            for part in ("row", "col", "data")
        )
        return ContactMap.from_upper(bins, sparse.csr_array((values, (rows, columns)), shape))

    def _pixels(self, rows: Bins, columns: Bins, cell: str | None) -> Iterator[Pixels]:
        """`stored_pixels` at any bin size, as float64. A cell may come more than once."""
        stored = self.stored_resolution(rows.bin_size)
        factor = rows.bin_size // stored
        fine = replace(rows, bin_size=stored), replace(columns, bin_size=stored)
        for chunk in self.stored_pixels(*fine, cell):
            check_cancelled()
            i, j = (np.asarray(axis // factor, np.int32) for axis in (chunk.rows, chunk.columns))
            yield Pixels(i, j, np.asarray(chunk.values, np.float64))

    def _stored_sizes(self) -> str:
        return "the file has " + ", ".join(format_length(size) for size in self.resolutions)


@kernel
def _add_pixels(window: FloatArray, rows: IntArray, columns: IntArray, values: FloatArray) -> None:
    for at in range(len(values)):
        window[rows[at], columns[at]] += values[at]
