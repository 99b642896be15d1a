"""Testing peaks against their surroundings, and their false discovery rates."""

from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, xlogy

from napari_hic.loops.expected import Expected
from napari_hic.loops.geometry import Geometry
from napari_hic.loops.peaks import COLUMN_ARM, COLUMN_STRIP, CORNER, RING, ROW_ARM, ROW_STRIP, Peaks
from napari_hic.model.arrays import BoolArray, FloatArray, IntArray, kernel

_LEAST_FOLDS = {CORNER: 1.3, ROW_STRIP: 1.1, COLUMN_STRIP: 1.1}
_LEAST_FOLD_OVER_ARMS = 1.3
_LEAST_Z = 2
_MARGIN, _MARGIN_AT_BP = 0.2, 250_000


class Candidates(NamedTuple):
    """Possible loops, in their order along the chromosome. ``rows`` and ``columns`` are bins."""

    rows: IntArray
    columns: IntArray
    q: FloatArray
    enrichment: FloatArray


def tested_peaks(peaks: Peaks, model: Expected, shape: Geometry, bin_size: int) -> Candidates:
    peaks = _chosen(peaks, _are_dots(peaks))
    z = _z_against_ring(peaks, bin_size)
    peaks, z = _chosen(peaks, z >= _LEAST_Z), z[z >= _LEAST_Z]
    # Loops grow rarer with distance, so a far pixel gets less of the allowance for errors.
    log_p = log_ndtr(-z) + np.log(peaks.distances * _weight_of_all_tests(model, shape))
    columns, by_strength = peaks.rows + peaks.distances, np.argsort(log_p, kind="stable")
    is_kept = _strongest_of_neighbors(peaks.rows, columns, by_strength, max(2, shape.inner))
    ranked, q = by_strength[is_kept[by_strength]], np.ones(len(z))
    rates = np.exp(log_p[ranked]) / np.arange(1, len(ranked) + 1)
    q[ranked] = np.minimum(np.minimum.accumulate(rates[::-1])[::-1], 1)
    ring = np.maximum(peaks.observed_around[:, RING], 1) / peaks.expected_around[:, RING]
    enrichment = peaks.observed / peaks.expected / ring
    return Candidates._make(values[is_kept] for values in (peaks.rows, columns, q, enrichment))


def _chosen(peaks: Peaks, which: BoolArray) -> Peaks:
    return Peaks._make(values[which] for values in peaks)


def _are_dots(peaks: Peaks) -> BoolArray:
    """False for stripes and for the corners of domains, which go on in some direction."""
    observed, expected = peaks.observed_around.T, peaks.expected_around.T
    fold, are_dots = peaks.observed / peaks.expected, expected[RING] > 0
    for part, least in _LEAST_FOLDS.items():
        are_dots &= (expected[part] > 0) & (fold * expected[part] >= least * observed[part])
    # A bin at a sharp boundary has few contacts and so gets a low bias, which raises the domain's
    # whole edge above its inside. Only the arms share that error. An empty arm objects to nothing.
    arms = [ROW_ARM, COLUMN_ARM]
    inverse = np.full_like(observed[arms], np.inf)
    np.divide(expected[arms], observed[arms], out=inverse, where=observed[arms] > 0)
    return np.asarray(are_dots & (fold * inverse.mean(axis=0) >= _LEAST_FOLD_OVER_ARMS))


def _z_against_ring(peaks: Peaks, bin_size: int) -> FloatArray:
    """The signed root of the binomial deviance of the reads' split between core and ring."""
    # Scaled so, a weighted sum has the variance of a plain count.
    scale = peaks.expected / peaks.variance
    core, ring = peaks.observed * scale, peaks.observed_around[:, RING]
    # Real maps are uneven beyond counting noise, and more so far from the diagonal.
    margin = 1 + _MARGIN * np.sqrt(peaks.distances * bin_size / _MARGIN_AT_BP)
    odds = margin * peaks.expected * scale / peaks.expected_around[:, RING]
    due_to_ring = (core + ring) / (1 + odds)
    due_to_core = odds * due_to_ring
    deviance = 2 * (xlogy(core, core / due_to_core) + xlogy(ring, ring / due_to_ring))
    return np.asarray(np.sign(core - due_to_core) * np.sqrt(np.maximum(deviance, 0)))


def _weight_of_all_tests(model: Expected, shape: Geometry) -> float:
    """The sum of 1 / distance over the tested pixels."""
    valid = model.bias > 0
    distances = [d for d in range(shape.first, shape.last + 1) if model.decay[d] > 0]
    return float(sum(np.count_nonzero(valid[:-d] & valid[d:]) / d for d in distances))


@kernel
def _strongest_of_neighbors(
    rows: IntArray, columns: IntArray, by_strength: IntArray, radius: int
) -> BoolArray:
    """True unless a stronger one that is kept lies within ``radius``. ``rows`` are sorted."""
    is_kept = np.zeros(len(rows), np.bool_)
    for peak in by_strength:
        other, is_alone = peak, True
        while other > 0 and rows[other - 1] >= rows[peak] - radius:
            other -= 1
        while other < len(rows) and rows[other] <= rows[peak] + radius:
            if is_kept[other] and abs(columns[other] - columns[peak]) <= radius:
                is_alone = False
            other += 1
        is_kept[peak] = is_alone
    return is_kept
