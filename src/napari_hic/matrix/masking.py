"""Finding the bins that have too few contacts to use."""

import numpy as np
from scipy import sparse

from napari_hic.matrix.symmetric import row_sums, times_vector
from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.contacts import Mask

# Where nearly all bins have the same coverage, the deviation is rounding or counting noise. With
# this floor, five deviations never reach a bin that has half the median coverage.
_LEAST_DEVIATION = np.log(2) / 5
# Whole counts can fall exactly on the cutoff, and must stay however the map is scaled.
_ROUNDING = 1e-9


def mask_poor_bins(
    upper: sparse.csr_array, mask: IntArray, mad_max: float
) -> tuple[IntArray, FloatArray]:
    """``mask`` with the empty and low-coverage bins added, and the row sums that remain."""
    mask = mask.copy()
    coverage = row_sums(upper)
    mask[(mask == Mask.VALID) & (coverage == 0)] = Mask.EMPTY
    valid = mask == Mask.VALID
    if mad_max == 0 or not valid.any():
        return mask, coverage
    logs = np.log(coverage[valid])
    median = np.median(logs)
    deviation = max(np.median(np.abs(logs - median)), _LEAST_DEVIATION)
    low = valid & (coverage < np.exp(median - mad_max * deviation - _ROUNDING))
    if low.any():
        kept = (valid & ~low).astype(np.float64)
        coverage = times_vector(upper, kept) * kept
        # This also takes the bins whose only contacts were with low ones.
        mask[valid & (coverage == 0)] = Mask.LOW_COVERAGE
    return mask, coverage
