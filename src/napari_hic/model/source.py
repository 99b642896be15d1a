"""Source: an opened file, from which any rectangle can be fetched."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from napari_hic.model.arrays import BoolArray, FloatArray, IntArray, kernel
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap, Kind
from napari_hic.model.errors import HicError, MissingArgumentError
from napari_hic.model.history import History
from napari_hic.model.region import Chromosomes, Region, format_length, list_names, parse_region
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.runtime.progress import check_cancelled, muted, report

BYTES_PER_BIN = 100
_BYTES_PER_SUMMED_PIXEL = 20
_PIXELS_BEFORE_MERGING = 1 << 24
_LEAST_STRIPE_ROWS, _STRIPE_ROWS_PER_DIAGONAL = 5000, 4
# A map is of the first of these kinds that any part of it is.
_KINDS_BY_PRECEDENCE: tuple[Kind, ...] = ("smoothed", "signed", "stored", "counts")


class Pixels(NamedTuple):
    """Entries of a rectangle, counted from its corner."""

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
    path
        The file.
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
    described
        What the file was taken for, such as "Juicer's medium list of read pairs".
    """

    path: str
    chromosomes: Mapping[str, Region]
    resolutions: tuple[int, ...]
    cells: tuple[str, ...] = ()
    lengths_known: bool = True
    options: Mapping[str, Any] = field(default_factory=dict)
    described: str = ""

    def __post_init__(self) -> None:
        self.chromosomes = Chromosomes.of(self.chromosomes)

    @abstractmethod
    def stored_pixels(self, rows: Bins, columns: Bins, cell: str | None) -> Iterator[Pixels]:
        """In chunks of bounded size, a rectangle's pixels that lie in the genome's upper triangle.

        Both `Bins` are at one stored resolution, and ``rows`` start no later in the file's order.
        """

    def weight_names(self, bin_size: int) -> tuple[str, ...]:
        """The normalizations that the file stores at this bin size."""
        return ()

    def weights(self, name: str, bins: Bins, cell: str | None = None) -> FloatArray:
        """Stored weights as factors that multiply rows and columns; NaN masks a bin."""
        cell = self._checked(cell)
        names = self._possible_weights(bins.bin_size, cell)
        spelled = {stored.lower(): stored for stored in names}.get(name.lower())
        if spelled is None:
            raise HicError(
                f"The file has no weights named '{name}' at {format_length(bins.bin_size)}; "
                + (f"it has {list_names(names)}." if names else "use normalize instead.")
            )
        weights = self._weights(name if name in names else spelled, bins, cell)
        return np.where(np.isfinite(weights) & (weights > 0), weights, np.nan)

    def missing(self, bins: Bins) -> BoolArray:
        """True for the bins that the file marks as not measured."""
        return np.zeros(len(bins), bool)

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

    def serves(self, bin_size: int) -> bool:
        """Whether stored bins add up to this size."""
        return any(bin_size % size == 0 for size in self.resolutions)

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
        require_memory(BYTES_PER_BIN * len(bins), "A map", bins, growth=1)
        return self._read(bins, self._checked(cell)).with_history(self._history(bins, cell))

    def read_band(self, bins: Bins, width: int, cell: str | None = None) -> ContactMap:
        """Like `read`, but of a large map only the first ``width`` diagonals are kept.

        It reads overlapping squares along the diagonal, so memory follows the band, not the map.
        """
        height = max(_LEAST_STRIPE_ROWS, _STRIPE_ROWS_PER_DIAGONAL * width)
        if len(bins) <= height + width:
            return self.read(bins, cell)
        require_memory(BYTES_PER_BIN * len(bins), "A map", bins, growth=1)
        stripes, masks, kinds, reach = [], [], set(), width
        for top in range(0, len(bins), height):
            report("Reading", top, len(bins))
            with muted():
                square = self._read(bins[top : top + height + width], self._checked(cell))
            band = sparse.tril(square.upper, width - 1, "csr")[:height]
            shape = band.shape[0], len(bins)
            stripes.append(sparse.csr_array((band.data, band.indices + top, band.indptr), shape))
            require_memory(sum(12 * one.nnz for one in stripes), "A band", bins, growth=1)
            masks.append(square.mask[:height])
            kinds.add(square.kind)
            reach = min(reach, square.reach or width)
        kind = next(kind for kind in _KINDS_BY_PRECEDENCE if kind in kinds)
        upper, history = sparse.vstack(stripes, "csr"), self._history(bins, cell)
        return ContactMap(bins, upper, np.concatenate(masks), kind, reach=reach, history=history)

    def fetch(self, rows: Bins, columns: Bins, cell: str | None = None) -> FloatArray:
        """Any rectangle of the symmetric genome-wide map, as a dense array."""
        require_memory(8 * len(rows) * len(columns), "A view", rows)
        window = np.zeros((len(rows), len(columns)))
        cell = self._checked(cell)
        if rows.chrom != columns.chrom:
            if self.comes_before(rows.chrom, columns.chrom):
                for i, j, values in self._pixels(rows, columns, cell):
                    _add_pixels(window, i, j, values)
            else:
                for j, i, values in self._pixels(columns, rows, cell):
                    _add_pixels(window, i, j, values)
            return window
        # One rectangle of the upper triangle holds the pixels on both sides of the diagonal.
        top = replace(rows, start=min(rows.start, columns.start), end=min(rows.end, columns.end))
        right = replace(rows, start=max(rows.start, columns.start), end=max(rows.end, columns.end))
        first_row, first_column = int(top.index(rows.start)), int(top.index(columns.start))
        shift = np.int32(top.index(right.start))
        for i, j, values in self._pixels(top, right, cell):
            _add_mirrored(window, first_row, first_column, i, j + shift, values)
        return window

    def comes_before(self, chrom: str, other: str) -> bool:
        order = Chromosomes.of(self.chromosomes).order
        return order[chrom] < order[other]

    def _history(self, bins: Bins, cell: str | None) -> History:
        parameters = {"path": self.path, **self.options, "region": str(bins.region)}
        parameters |= {"bin_size": bins.bin_size} | ({} if cell is None else {"cell": cell})
        return History("read", parameters)

    def _read(self, bins: Bins, cell: str | None) -> ContactMap:
        upper = self._upper(bins, cell)
        return ContactMap.from_upper(bins, upper, self.missing(bins))

    def _upper(self, bins: Bins, cell: str | None) -> sparse.csr_array:
        """A reader overrides this where it has a faster way."""
        return sum_pixels(self._pixels(bins, bins, cell), bins)

    def _possible_weights(self, bin_size: int, cell: str | None) -> tuple[str, ...]:
        """What may be asked for by name, which can be more than `weight_names` offers."""
        return self.weight_names(bin_size)

    def _weights(self, name: str, bins: Bins, cell: str | None) -> FloatArray:
        """A reader that lists `weight_names` supplies this."""
        raise NotImplementedError

    def _checked(self, cell: str | None) -> str | None:
        if cell is None and len(self.cells) > 1:
            names = list_names(self.cells)
            raise MissingArgumentError(f"Give a cell: the file has {names}.", ("cell",))
        if cell is not None and cell not in self.cells:
            names = list_names(self.cells) or "no single cells"
            raise HicError(f"There is no cell '{cell}'; the file has {names}.")
        return next(iter(self.cells), None) if cell is None else cell

    def _pixels(self, rows: Bins, columns: Bins, cell: str | None) -> Iterator[Pixels]:
        """`stored_pixels` at any bin size, as float64. A pixel may come more than once."""
        stored = self.stored_resolution(rows.bin_size)
        factor = min(rows.bin_size // stored, np.iinfo(np.int32).max)
        fine = replace(rows, bin_size=stored), replace(columns, bin_size=stored)
        for chunk in self.stored_pixels(*fine, cell):
            check_cancelled()
            i, j = (np.asarray(axis, np.int32) for axis in (chunk.rows, chunk.columns))
            if factor > 1:
                i, j = i // factor, j // factor
            yield Pixels(i, j, np.asarray(chunk.values, np.float64))

    def _stored_sizes(self) -> str:
        return "the file has " + ", ".join(format_length(size) for size in self.resolutions)


def sum_pixels(chunks: Iterable[Pixels], bins: Bins) -> sparse.csr_array:
    """The square matrix over ``bins`` in which pixels in one place are added up."""
    shape = (len(bins), len(bins))
    parts, count, merged = [sparse.coo_array(shape)], 0, 0
    for rows, columns, values in chunks:
        # Converting adds up each chunk's pixels, so memory follows the result, not the file.
        parts.append(sparse.csr_array((values, (rows, columns)), shape).tocoo())
        count += parts[-1].nnz
        require_memory(_BYTES_PER_SUMMED_PIXEL * count, "A map", bins, growth=1)
        # Unsorted chunks repeat each other's pixels.
        if count > 4 * merged + _PIXELS_BEFORE_MERGING:
            parts.append(_merged(parts, shape).tocoo())
            count = merged = parts[0].nnz
    return _merged(parts, shape)


def _merged(parts: list[sparse.coo_array], shape: tuple[int, int]) -> sparse.csr_array:
    """The sum of ``parts``, which it empties to free their memory."""
    rows, columns, values = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("row", "col", "data")
    )
    parts.clear()
    return sparse.csr_array((values, (rows, columns)), shape)


@kernel
def _add_pixels(window: FloatArray, rows: IntArray, columns: IntArray, values: FloatArray) -> None:
    for at in range(len(values)):
        window[rows[at], columns[at]] += values[at]


@kernel
def _add_mirrored(
    window: FloatArray, top: int, left: int, rows: IntArray, columns: IntArray, values: FloatArray
) -> None:
    """Add pixels and their mirror images to the window whose corner is at (top, left)."""
    height, width = window.shape
    for at in range(len(values)):
        i, j = rows[at], columns[at]
        if 0 <= i - top < height and 0 <= j - left < width:
            window[i - top, j - left] += values[at]
        if i != j and 0 <= j - top < height and 0 <= i - left < width:
            window[j - top, i - left] += values[at]
