"""The counts that a band would hold without loops: two bins' biases times a decay with distance."""

from typing import NamedTuple

import numpy as np

from napari_hic.loops.geometry import NEAREST_DIAGONAL
from napari_hic.model.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    kernel,
    ratio_or_zero,
    vector_kernel,
)
from napari_hic.model.contacts import ContactMap
from napari_hic.model.runtime.progress import report

_LEAST_COVERAGE = 0.25
_ROUNDS = 10


class Expected(NamedTuple):
    """Pixel (i, i + d) expects ``bias[i] * bias[i + d] * decay[d]``. A masked bin's bias is 0."""

    bias: FloatArray
    decay: FloatArray

    def diagonal(self, distance: int) -> FloatArray:
        return np.asarray(self.bias[:-distance] * self.bias[distance:] * self.decay[distance])


def fit_expected(counts: ContactMap, width: int) -> Expected | None:
    """Fitted to the first ``width`` diagonals. None if they hold no contacts."""
    upper = counts.upper
    band = upper.indptr, upper.indices, upper.data, NEAREST_DIAGONAL, width
    coverage, _ = _margins(*band, counts.valid)
    if not coverage.any():
        return None
    covered = coverage > _LEAST_COVERAGE * np.median(coverage[coverage > 0])
    coverage, totals = _margins(*band, covered)
    if not coverage.any():
        return None
    bias = (coverage > 0).astype(float)
    for done in range(_ROUNDS):
        report("Fitting the background", done, _ROUNDS)
        decay = ratio_or_zero(totals, _pair_sums(bias, width))
        bias = np.sqrt(ratio_or_zero(bias * coverage, _neighbor_sums(bias, decay)))
    return Expected(bias, ratio_or_zero(_pooled(totals), _pooled(_pair_sums(bias, width))))


def _pooled(by_distance: FloatArray) -> FloatArray:
    """Sums over a tenth of the distance to either side, since far diagonals hold few reads."""
    distances = np.arange(len(by_distance))
    half = np.minimum(distances // 10, distances[::-1])
    running = np.append(0, np.cumsum(by_distance))
    return np.asarray(running[distances + half + 1] - running[distances - half])


@kernel
def _margins(
    starts: IntArray, columns: IntArray, data: FloatArray, nearest: int, width: int, kept: BoolArray
) -> tuple[FloatArray, FloatArray]:
    """The band's sum for each bin and for each diagonal, among the ``kept`` bins."""
    coverage, totals = np.zeros(len(kept)), np.zeros(width)
    for i in np.flatnonzero(kept):
        in_row = 0.0
        for at in range(starts[i], starts[i + 1]):
            j = columns[at]
            if j - i >= width:
                break
            if j - i >= nearest and kept[j]:
                in_row += data[at]
                coverage[j] += data[at]
                totals[j - i] += data[at]
        coverage[i] += in_row
    return coverage, totals


@vector_kernel
def _pair_sums(bias: FloatArray, width: int) -> FloatArray:
    """Along each diagonal, the sum of the products of the two biases."""
    sums = np.zeros(width)
    for distance in range(min(width, len(bias))):
        later, total = bias[distance:], 0.0
        for i in range(len(later)):
            total += bias[i] * later[i]
        sums[distance] = total
    return sums


@vector_kernel
def _neighbor_sums(bias: FloatArray, decay: FloatArray) -> FloatArray:
    """For each bin, the sum over the others of their bias times the decay at their distance."""
    both_sides, padding = np.concatenate((decay[:0:-1], decay)), np.zeros(len(decay) - 1)
    padded, sums = np.concatenate((padding, bias, padding)), np.zeros(len(bias))
    for i in np.flatnonzero(bias):
        around, total = padded[i : i + len(both_sides)], 0.0
        for at in range(len(both_sides)):
            total += around[at] * both_sides[at]
        sums[i] = total
    return sums
