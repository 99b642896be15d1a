"""Layout: where a file's own bins fall among equal bins along the chromosomes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from napari_hic.io.in_memory import MemorySource
from napari_hic.io.maps.hints import FileHints
from napari_hic.model.arrays import BoolArray, FloatArray, IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.errors import HicError, TooLargeError
from napari_hic.model.region import LONGEST_BP, SMALLEST_BIN_BP, Chromosomes, Region, round_up
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.source import BYTES_PER_BIN, Pixels, sum_pixels

_FEWEST_ON_GRID = 10
_MOST_BINS = 2**31 - 2


@dataclass(frozen=True, eq=False)
class Layout:
    """Equal bins over chromosomes, and the one that takes each of a file's bins.

    Attributes
    ----------
    targets
        Per bin of the file, its genome-wide number here. None where the numbers are the same.
    options
        What `open_source` needs to arrive at this layout again.
    """

    chromosomes: Mapping[str, Region]
    bin_size: int
    targets: IntArray | None = None
    lengths_known: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_memory(BYTES_PER_BIN * len(self), "A map", self.genome, growth=1)
        if len(self) > _MOST_BINS:
            raise TooLargeError(f"A map of {len(self):,} bins is too large; use larger bins.")
        if max(extent.end for extent in self.chromosomes.values()) > LONGEST_BP:
            raise HicError(f"With bins of {self.bin_size:,} bp, the map is longer than any genome.")

    def __len__(self) -> int:
        return self._count

    @cached_property
    def _count(self) -> int:
        return sum(
            -((part.start - part.end) // self.bin_size) for part in self.chromosomes.values()
        )

    @property
    def file_bins(self) -> int:
        """How many bins the file itself has."""
        return len(self) if self.targets is None else len(self.targets)

    @property
    def genome(self) -> Bins:
        """All bins, as if on one chromosome."""
        return Bins("the genome", 0, len(self) * self.bin_size, self.bin_size)

    def gather(self, chunks: Iterable[Pixels]) -> sparse.csr_array:
        """The upper triangle over these bins, from one triangle over the file's bins."""
        return sum_pixels(map(self._moved, chunks), self.genome)

    def gather_weights(self, weights: FloatArray) -> FloatArray:
        """Multiplying weights for these bins. The biases of bins that are gathered add up."""
        if self.targets is None:
            return weights
        usable = np.isfinite(weights) & (weights > 0)
        biases = np.bincount(self.targets[usable], 1 / weights[usable], len(self))
        return 1 / np.where(biases > 0, biases, np.nan)

    def source(
        self, hints: FileHints, upper: sparse.csr_array, missing: BoolArray | None, **more: Any
    ) -> MemorySource:
        """The source for an upper triangle over the file's bins.

        With ``missing``, a flag per bin of the file, bins that the file leaves out are missing too,
        unless ``unlisted_are_missing`` is False.
        """
        return self.gathered_source(hints, self.moved(upper), missing, **more)

    def moved(self, upper: sparse.csr_array) -> sparse.csr_array:
        """An upper triangle over the file's bins, as one over these."""
        if self.targets is None or np.array_equal(self.targets, np.arange(len(self))):
            return upper
        pixels = upper.tocoo()
        return self.gather([Pixels(pixels.row, pixels.col, pixels.data.astype(np.float64))])

    def gathered_source(
        self,
        hints: FileHints,
        upper: sparse.csr_array,
        missing: BoolArray | None,
        *,
        unlisted_are_missing: bool = True,
        **more: Any,
    ) -> MemorySource:
        """Like `source`, for a triangle that `gather` gave."""
        if missing is None:
            missing = np.zeros(len(self), bool)
        elif self.targets is not None:
            missing = np.bincount(self.targets[~missing], minlength=len(self)) == 0
            missing &= unlisted_are_missing | (np.bincount(self.targets, minlength=len(self)) > 0)
        return MemorySource(upper=upper, missing_bins=missing, **self.description(hints), **more)

    def description(self, hints: FileHints) -> dict[str, Any]:
        """The fields that every `Source` has."""
        return {
            "path": str(hints.path),
            "chromosomes": self.chromosomes,
            "resolutions": (self.bin_size,),
            "lengths_known": self.lengths_known,
            "options": self.options,
        }

    def _moved(self, pixels: Pixels) -> Pixels:
        rows, columns, values = pixels
        if self.targets is not None:
            rows, columns = self.targets[rows], self.targets[columns]
        return Pixels(np.minimum(rows, columns), np.maximum(rows, columns), values)


def single_chromosome(chrom: str, bin_size: int, start: int, bin_count: int) -> Layout:
    """The layout of a file that leaves its chromosome and bin size to the caller."""
    options = {"chrom": chrom, "stored_bin_size": bin_size} | ({"start": start} if start else {})
    extent = Region(chrom, start, start + bin_count * bin_size)
    return Layout({chrom: extent}, bin_size, options=options)


def whole_chromosomes(
    lengths: Mapping[str, int], bin_size: int, *, lengths_known: bool, **options: Any
) -> Layout:
    extents = Chromosomes({chrom: Region(chrom, 0, size) for chrom, size in lengths.items()})
    return Layout(extents, bin_size, None, lengths_known, {"stored_bin_size": bin_size, **options})


def grid_size(hints: FileHints, positions: IntArray) -> int | None:
    """The bin size of positions in base pairs, or None if they are bin numbers."""
    step = int(np.gcd.reduce(positions - positions[0])) or int(positions[0])
    if step < SMALLEST_BIN_BP:
        return None
    distinct, stored = len(np.unique(positions)), hints.stored_bin_size
    if stored and step % stored and distinct > 1:
        raise HicError(
            f"The positions in {hints.path.name} are {step:,} bp apart, so its bins cannot be "
            f"{stored:,} bp; leave out stored_bin_size."
        )
    # A few positions may all skip bins; many do not.
    stated = (hints.bin_size, hints.named_bin_size) if distinct < _FEWEST_ON_GRID else ()
    return stored or next((size for size in stated if size and step % size == 0), step)


def layout_of_bins(
    hints: FileHints,
    chroms: Sequence[str] | np.ndarray[Any, Any],
    starts: ArrayLike,
    ends: ArrayLike,
    *,
    from_zero: bool = False,
) -> Layout:
    """The layout of a list of bins, which may be unsorted, have gaps or count from 1.

    Bins of varying width go, by their middles, into bins of the requested size, or else of a
    round size that few of them exceed. ``from_zero`` extends each chromosome back to its start.
    """
    starts, ends = np.asarray(starts, np.int64), np.asarray(ends, np.int64)
    if not 0 < len(chroms) == len(starts) == len(ends):
        raise HicError(f"{hints.path.name} has no usable list of bins.")
    if (wrong := (starts < 0) | (ends <= starts) | (ends > LONGEST_BP)).any():
        at = int(wrong.argmax())
        raise HicError(f"{hints.path.name} has the impossible bin {starts[at]} to {ends[at]}.")
    numbers: dict[str, int] = {}
    labels = np.asarray(chroms, object)
    runs = np.flatnonzero(np.append(True, labels[1:] != labels[:-1]))
    of_runs = [numbers.setdefault(str(chrom), len(numbers)) for chrom in labels[runs]]
    codes = np.repeat(of_runs, np.diff(runs, append=len(labels)))
    firsts, lasts = np.full(len(numbers), LONGEST_BP), np.zeros(len(numbers), np.int64)
    np.minimum.at(firsts, codes, starts)
    np.maximum.at(lasts, codes, starts)
    options = {}
    if size := _equal_size(starts - firsts[codes], ends - starts, starts == lasts[codes]):
        if size > 2 and (firsts % size == 1).all():
            starts, firsts = starts - 1, firsts - 1
        ends, middles = np.minimum(ends, starts + size), starts
    else:
        wide = float(np.percentile(ends - starts, 99))
        size = hints.stored_bin_size or hints.bin_size or round_up(wide)
        firsts, middles = firsts // size * size, (starts + ends - 1) // 2
        options["stored_bin_size"] = size
    firsts = firsts % size if from_zero else firsts
    np.maximum.at(lasts, codes, ends)
    extents = {name: Region(name, int(firsts[at]), int(lasts[at])) for name, at in numbers.items()}
    offsets = np.array(list(Chromosomes(extents).first_bins(size).values()))
    targets = offsets[codes] + (middles - firsts[codes]) // size
    # Only a chromosome's own end cuts a bin short.
    lengths_known = not options and bool(((lasts - firsts) % size > 0).all())
    return Layout(extents, size, targets, lengths_known, options)


def _equal_size(offsets: IntArray, widths: IntArray, is_last: BoolArray) -> int | None:
    """The size of bins that are equal but for each chromosome's last, or None."""
    inner = widths[~is_last]
    width = int(inner[0] if len(inner) else widths.max())
    if (inner != width).any():
        return None
    # Intervals that include their end are 1 bp shorter than their spacing.
    return next((size for size in (width, width + 1) if not (offsets % size).any()), None)
