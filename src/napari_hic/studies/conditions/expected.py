"""The counts that each sample's coverage and distance decay alone would give.

Every matrix here is a product of a factor per bin and a factor per distance, so its sums come from
FFTs, and only the observed counts need a pass over the pixels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import fft, sparse

from napari_hic.matrix.decay import autocorrelation
from napari_hic.model.arrays import BoolArray, FloatArray, IntArray, ratio_or_zero, vector_kernel
from napari_hic.model.errors import HicError
from napari_hic.model.region import chrom_key, format_length
from napari_hic.model.runtime.parallel import parallel_map
from napari_hic.studies.conditions.samples import Sample

IGNORED_DIAGONALS = 2

_LEAST_SHARE_OF_MEDIAN = 0.25
_FEWEST_READS_PER_BIN = 20
_STRAY_READS_PER_BIN = 2
_DISTANCE_GROUP_RATIO = 1.05
_ROUNDS = 30


@dataclass(frozen=True)
class Product:
    """The matrix whose cell (i, j) is ``by_bin[i] * by_bin[j] * by_distance[|i - j|]``."""

    by_bin: FloatArray
    by_distance: FloatArray

    def __mul__(self, other: "Product") -> "Product":
        return Product(self.by_bin * other.by_bin, self.by_distance * other.by_distance)

    def __truediv__(self, other: "Product") -> "Product":
        """The ratio, and 0 where ``other`` is."""
        return Product(
            ratio_or_zero(self.by_bin, other.by_bin),
            ratio_or_zero(self.by_distance, other.by_distance),
        )

    def row_sums(self, columns: BoolArray) -> FloatArray:
        """Per row, the sum over the chosen columns."""
        size = len(self.by_bin)
        length = fft.next_fast_len(2 * size, real=True)
        # The real part mirrors the distances to both sides. Distance 0 is never used.
        spectrum = 2 * fft.rfft(self.by_distance, length).real
        reached = fft.irfft(spectrum * fft.rfft(self.by_bin * columns, length), length)[:size]
        return np.asarray(self.by_bin * reached)

    def sums_with(
        self, upper: sparse.csr_array, columns: BoolArray | bool = True
    ) -> tuple[FloatArray, FloatArray]:
        """This times a map, cell by cell: each row's sum over ``columns``, and each diagonal's."""
        rows, diagonals = np.zeros((2, len(self.by_bin)))
        indices = upper.indices.view(f"u{upper.indices.itemsize}")
        factors = self.by_bin * columns
        _add_sums(upper.indptr, indices, upper.data, factors, self.by_distance, rows, diagonals)
        return self.by_bin * rows, diagonals

    def band(self, width: int) -> FloatArray:
        """Like `ContactMap.band`."""
        padded = np.append(self.by_bin, np.zeros(width - 1))
        partners = np.lib.stride_tricks.sliding_window_view(padded, width)
        by_distance = np.append(self.by_distance, np.zeros(width))[:width]
        return np.asarray(self.by_bin[:, None] * partners * by_distance)


@dataclass(frozen=True)
class Expected:
    """What the samples of one chromosome are measured against.

    Attributes
    ----------
    valid
        The bins that have enough reads in every sample.
    weights
        W, the expected counts of all samples together. It weighs the cells alike in every sample.
    counts
        E, the expected counts of each sample.
    """

    valid: BoolArray
    weights: Product
    counts: tuple[Product, ...]


def distance_groups(size: int) -> IntArray:
    """Per distance in bins, its group. Each group reaches 5% farther than the last."""
    steps = np.log(np.arange(1, size)) / np.log(_DISTANCE_GROUP_RATIO)
    return np.append(0, 1 + steps.astype(np.int64))


def shared_valid_bins(samples: Sequence[Sample]) -> BoolArray:
    """The bins that are well covered in every sample. A sample with too few reads is refused."""
    bins = samples[0].contacts.bins
    every = _cells_among(np.ones(len(bins), bool))
    maps = [sample.contacts.upper for sample in samples]
    rows = np.array([row for row, _ in parallel_map(every.sums_with, maps, stage="Counting reads")])
    mapped = rows.any(axis=0)
    typical = np.median(rows[:, mapped], axis=1) if mapped.any() else np.zeros(len(rows))
    if typical.min() < _FEWEST_READS_PER_BIN:
        # No sample is at fault where all have only stray reads, nor for having no Y.
        if typical.max() <= _STRAY_READS_PER_BIN or chrom_key(bins.chrom) == "y":
            return np.zeros(len(bins), bool)
        raise HicError(
            f"“{samples[int(typical.argmin())].name}” has too few reads on {bins.chrom}: a typical "
            f"bin of {format_length(bins.bin_size)} has {typical.min():.0f}, and a comparison "
            f"needs {_FEWEST_READS_PER_BIN}. Use larger bins, or leave the sample out."
        )
    covered = [row >= _LEAST_SHARE_OF_MEDIAN * np.median(row[row > 0]) for row in rows]
    return np.asarray(np.all(covered, axis=0))


def expected_counts(maps: Sequence[sparse.csr_array], valid: BoolArray) -> Expected:
    """Fit coverage and decay to each map, among the ``valid`` bins."""
    cells = _cells_among(valid)
    sums = list(parallel_map(cells.sums_with, maps, stage="Measuring decay"))
    summed = _fit(cells, *np.sum(sums, axis=0))
    refit = partial(_fit_at_decay, cells, summed.by_distance)
    counts = parallel_map(refit, list(zip(maps, sums, strict=True)), stage="Fitting coverage")
    return Expected(valid, summed, tuple(counts))


def _cells_among(valid: BoolArray) -> Product:
    """1 in the cells that are used, and 0 in the others."""
    by_bin = valid.astype(np.float64)
    used = autocorrelation(by_bin) > 0.5
    used[:IGNORED_DIAGONALS] = False
    return Product(by_bin, used.astype(np.float64))


def _fit_at_decay(
    cells: Product,
    decay: FloatArray,
    sample: tuple[sparse.csr_array, tuple[FloatArray, FloatArray]],
) -> Product:
    """Coverage is fitted at the shared decay, or a sample's own decay would leak into it."""
    upper, sums = sample
    factor = Product(cells.by_bin, ratio_or_zero(decay, _fit(cells, *sums).by_distance))
    return _fit(cells, *factor.sums_with(upper)) / factor


def _fit(cells: Product, rows: FloatArray, diagonals: FloatArray) -> Product:
    groups, used = distance_groups(len(rows)), cells.by_distance
    observed = np.bincount(groups, diagonals) + 0.5
    coverage, valid = cells.by_bin, cells.by_bin > 0
    padding = fft.next_fast_len(len(rows), real=True) - len(rows)
    for _ in range(_ROUNDS):
        by_distance = autocorrelation(np.pad(coverage, (0, padding)))[: len(rows)]
        pairs = np.bincount(groups, by_distance * used).astype(np.float64)
        decay = ratio_or_zero(observed, pairs)[groups] * used
        coverage = coverage * np.sqrt(ratio_or_zero(rows, Product(coverage, decay).row_sums(valid)))
    return Product(coverage, decay)


@vector_kernel
def _add_sums(
    starts: IntArray,
    columns: IntArray,
    data: FloatArray,
    by_bin: FloatArray,
    by_distance: FloatArray,
    rows: FloatArray,
    diagonals: FloatArray,
) -> None:
    """The rows lack their own factor, so that a row that is no chosen column still has a sum."""
    for i in range(len(rows)):
        own, total, origin = by_bin[i], 0.0, np.uint64(i)
        row_columns, row = columns[starts[i] : starts[i + 1]], data[starts[i] : starts[i + 1]]
        for at in range(len(row)):
            j = row_columns[at]
            value = row[at] * by_distance[j - origin]
            rows[j] += value * own
            value *= by_bin[j]
            diagonals[j - origin] += value * own
            total += value
        rows[i] += total
