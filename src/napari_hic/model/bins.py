"""Bins: the only place where bins become base pairs."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from napari_hic.model.arrays import IntArray
from napari_hic.model.errors import HicError
from napari_hic.model.region import Region, format_length

_COARSEST_LEVEL_BINS = 256
_WIDEST_LEVEL_STEP = 2.5


@dataclass(frozen=True)
class Bins:
    """Equal bins over ``start`` to ``end`` (bp, zero-based, half-open). The last may be short.

    Attributes
    ----------
    chrom
        The chromosome's name.
    start, end
        Where the first bin starts and the last one ends, in base pairs.
    bin_size
        The length of a bin in base pairs.
    """

    chrom: str
    start: int
    end: int
    bin_size: int

    def __post_init__(self) -> None:
        if self.bin_size < 1:
            raise HicError(f"The bin size must be at least 1 bp, not {self.bin_size}.")
        if self.start < 0:
            raise HicError(f"A map cannot start at the negative position {self.start}.")
        if self.end <= self.start:
            raise HicError(f"The map of {self.chrom} has no bins.")

    def __len__(self) -> int:
        return -((self.start - self.end) // self.bin_size)

    def __str__(self) -> str:
        return f"{self.region} at {format_length(self.bin_size)}"

    @property
    def region(self) -> Region:
        """The `Region` that the bins cover."""
        return Region(self.chrom, self.start, self.end)

    @property
    def edges(self) -> IntArray:
        """The position in bp of all ``len(self) + 1`` bin edges."""
        return self.position(np.arange(len(self) + 1))

    def position(self, edges: ArrayLike) -> IntArray:
        """Base pairs of bin edges: edge ``i`` is the start of bin ``i``."""
        return np.minimum(self.start + np.asarray(edges, np.int64) * self.bin_size, self.end)

    def index(self, position_bp: ArrayLike) -> IntArray:
        """The bins that hold positions; below 0 or past the last bin for those outside."""
        return (np.asarray(position_bp, np.int64) - self.start) // self.bin_size

    def nearest_edge(self, position_bp: ArrayLike) -> IntArray:
        """The bin edges, 0 to ``len(self)``, nearest to positions."""
        position = np.asarray(position_bp, np.int64)
        edge = np.clip(self.index(position + self.bin_size // 2), 0, len(self))
        return np.where(position >= self.end, len(self), edge)

    def span(self, start_bp: int, end_bp: int) -> slice:
        """The bins that overlap an interval."""
        first = min(max(int(self.index(start_bp)), 0), len(self))
        return slice(first, max(min(int(self.index(end_bp - 1)) + 1, len(self)), first))

    def __getitem__(self, span: slice) -> "Bins":
        first, stop, _ = span.indices(len(self))
        return replace(self, start=int(self.position(first)), end=int(self.position(stop)))


def level_sizes(stored: tuple[int, ...], length_bp: int) -> tuple[int, ...]:
    """Bin sizes for zooming: the stored ones, with gaps filled and coarser ones added."""
    sizes = [stored[0]]
    while length_bp / sizes[-1] > _COARSEST_LEVEL_BINS:
        last = sizes[-1]
        rounded = [step * 10 ** int(math.log10(last)) for step in (2, 5, 10)]
        steps = [
            size
            for size in (*stored, *rounded)
            if last < size <= _WIDEST_LEVEL_STEP * last
            and any(size % finer == 0 for finer in stored)
            # Levels are padded to a common multiple, which must stay near the map's length.
            and math.lcm(*sizes, size) < length_bp / 8
        ]
        sizes.append(steps[0] if steps else 2 * last)
    return tuple(sizes)
