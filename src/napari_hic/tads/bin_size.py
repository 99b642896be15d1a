"""Choosing the bin size at which to call a file's domains."""

from collections.abc import Sequence

import numpy as np

from napari_hic.model.bins import Bins
from napari_hic.model.source import Source

# The finest useful bins, by the length that the longest chromosome reaches. Length tells the
# organism even in a file of one chromosome: mammals, flies, worms, and then yeasts and bacteria.
_FINEST_BP = ((40_000_000, 25_000), (22_000_000, 5_000), (10_000_000, 10_000), (0, 2_000))
# Bins this many times as large are as long as the domains themselves, however many reads they have.
_MOST_COARSENING = 10
_READS_PER_BIN = 250
_STRIPS, _ROWS_PER_STRIP, _MOST_CHROMOSOMES = 8, 20, 25


def bin_size_for_domains(source: Source, sizes: Sequence[int], cell: str | None = None) -> int:
    """Of ``sizes``, the finest that suits the organism's domains and has about 250 reads per bin.

    It reads only a few short runs of rows. Values that are no counts get the finest that suits.
    """
    by_length = sorted(source.chromosomes.values(), key=lambda region: -region.end)
    finest = next(size for length, size in _FINEST_BP if by_length[0].end >= length)
    nearest = min(sorted(sizes, reverse=True), key=lambda size: abs(np.log(size / finest)))
    coarsest = max(_MOST_COARSENING * finest, nearest)
    fitting = sorted(size for size in sizes if nearest <= size <= coarsest)
    # A file may list chromosomes for which it holds no contacts.
    for region in by_length[:_MOST_CHROMOSOMES] if len(fitting) > 1 else ():
        if reads := _reads_per_bin(source, source.bins(region, nearest), cell):
            deep = (size for size in fitting if reads * size / nearest >= _READS_PER_BIN)
            return next(deep, fitting[-1])
    return nearest


def _reads_per_bin(source: Source, bins: Bins, cell: str | None) -> float:
    """The median over evenly spread strips of the upper triangle. Infinite but for counts."""
    depths = []
    for first in np.unique((np.arange(_STRIPS) + 0.5) * len(bins) // _STRIPS).astype(int).tolist():
        strip = np.triu(source.fetch(bins[first : first + _ROWS_PER_STRIP], bins[first:], cell))
        if (strip != np.rint(strip)).any():
            return np.inf
        if strip.any():
            depths.append(strip.sum() / len(strip))
    return float(np.median(depths)) if depths else 0.0
