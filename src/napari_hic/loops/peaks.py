"""Finding the pixels that stand out most in their neighborhood, and summing what surrounds them.

The band is worked through in slabs of rows that fit the processor's cache, so it is never held
whole. In a slab, a step along a row moves the second bin, and the pixel below is one column to the
left. A margin of zeros or neighbors on every side spares the kernels all checks of bounds.
"""

from typing import NamedTuple

import numpy as np

from napari_hic.loops.expected import Expected
from napari_hic.loops.geometry import NEAREST_DIAGONAL, Geometry
from napari_hic.model.arrays import FloatArray, IntArray, kernel, lean_subkernel, vector_kernel
from napari_hic.model.contacts import ContactMap
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.runtime.progress import report

RING, CORNER, ROW_STRIP, COLUMN_STRIP, ROW_ARM, COLUMN_ARM = range(6)

_SLAB_ROWS_PER_MARGIN = 24
_BYTES_PER_SLAB_PIXEL = 24
_LEAST_READS, _LEAST_DEVIATIONS = 3.0, 1.5


class Peaks(NamedTuple):
    """A value per peak.

    Attributes
    ----------
    rows, distances
        Its first bin, and how many bins further its second one is.
    observed, expected, variance
        The weighted counts in its core, and their mean and variance if there is no loop.
    observed_around, expected_around
        Peaks × 6: the sums over `RING`, `CORNER`, `ROW_STRIP`, `COLUMN_STRIP`, `ROW_ARM` and
        `COLUMN_ARM`. An arm is the half of a strip that leads to the diagonal.
    """

    rows: IntArray
    distances: IntArray
    observed: FloatArray
    expected: FloatArray
    variance: FloatArray
    observed_around: FloatArray
    expected_around: FloatArray


def find_peaks(counts: ContactMap, model: Expected, shape: Geometry) -> Peaks:
    height, slabs = _SLAB_ROWS_PER_MARGIN * shape.outer, []
    pixels = (height + 2 * shape.outer) * (shape.width + 2 * shape.outer)
    require_memory(_BYTES_PER_SLAB_PIXEL * pixels, "The search for loops", counts.bins)
    for top in range(0, len(counts), height):
        report("Looking for loops", top, len(counts))
        if model.bias[top : top + height].any():
            slabs.append(_peaks_of_slab(counts, model, shape, top, min(height, len(counts) - top)))
    return Peaks(*map(np.concatenate, zip(*slabs, strict=True)))


def _peaks_of_slab(
    counts: ContactMap, model: Expected, shape: Geometry, top: int, height: int
) -> Peaks:
    upper, weights, above, left = counts.upper, shape.weights, shape.outer, 2 * shape.outer
    observed, expected = np.zeros((2, height + 2 * above, left + shape.width), np.float32)
    stored = upper.indptr, upper.indices, upper.data
    _fill(observed, expected, *stored, model.bias, model.decay, top - above, left, NEAREST_DIAGONAL)
    core, usual = _blurred(observed, weights), _blurred(expected, weights)
    tested = above, above + height, left + shape.first, left + shape.last + 1
    rows, columns = _local_peaks(core, usual, expected, *tested, len(weights) // 2)
    around = rows, columns, weights, shape.inner, shape.outer
    return Peaks(
        rows - above + top,
        columns - left,
        core[rows, columns].astype(float),
        usual[rows, columns].astype(float),
        _core_sums(expected, rows, columns, weights**2),
        _background_sums(observed, *around),
        _background_sums(expected, *around),
    )


@kernel
def _fill(
    observed: FloatArray,
    expected: FloatArray,
    starts: IntArray,
    columns: IntArray,
    data: FloatArray,
    bias: FloatArray,
    decay: FloatArray,
    top: int,
    left: int,
    nearest: int,
) -> None:
    """The slab whose first row is bin ``top``, with the main diagonal in column ``left``."""
    for i in range(max(top, 0), min(top + len(observed), len(bias))):
        if bias[i] == 0:
            continue
        counted, modeled = observed[i - top, left:], expected[i - top, left:]
        own, partners = bias[i], bias[i : i + len(decay)]
        for distance in range(len(partners)):
            modeled[distance] = own * partners[distance] * decay[distance]
        for at in range(starts[i], starts[i + 1]):
            distance = columns[at] - i
            if distance >= len(decay):
                break
            if distance >= nearest and partners[distance] > 0:
                counted[distance] = data[at]


@vector_kernel
def _blurred(slab: FloatArray, weights: FloatArray) -> FloatArray:
    """The weighted sum around each pixel, in a pass along each axis. The rim is not valid."""
    radius, (height, width) = len(weights) // 2, slab.shape
    blurred, down = np.zeros_like(slab), np.empty(width - 2 * radius, slab.dtype)
    for row in range(radius, height - radius):
        down[:] = 0
        for tap in range(len(weights)):
            weight, line = weights[tap], slab[row + tap - radius, 2 * radius - tap :]
            for at in range(len(down)):
                down[at] += weight * line[at]
        along = blurred[row, 2 * radius : width - 2 * radius]
        for tap in range(len(weights)):
            weight, line = weights[tap], down[tap:]
            for at in range(len(along)):
                along[at] += weight * line[at]
    return blurred


@kernel
def _local_peaks(
    core: FloatArray,
    usual: FloatArray,
    expected: FloatArray,
    top: int,
    bottom: int,
    left: int,
    right: int,
    radius: int,
) -> tuple[IntArray, IntArray]:
    """The rows and columns of the raised pixels that no neighbor exceeds in enrichment."""
    rows, columns = np.empty((2, (bottom - top) * max(right - left, 0)), np.int32)
    found = 0
    for row in range(top, bottom):
        for column in range(left, right):
            reads, mean = core[row, column], usual[row, column]
            is_raised = (reads >= _LEAST_READS) & (reads > mean) & (expected[row, column] > 0)
            if (
                is_raised & ((reads - mean) ** 2 >= _LEAST_DEVIATIONS**2 * mean)
            ) and not _is_exceeded(core, usual, expected, row, column, radius):
                rows[found], columns[found] = row, column
                found += 1
    return rows[:found].astype(np.int64), columns[:found].astype(np.int64)


@lean_subkernel
def _is_exceeded(
    core: FloatArray, usual: FloatArray, expected: FloatArray, row: int, column: int, radius: int
) -> bool:
    own = core[row, column] / usual[row, column]
    # The nearest neighbors settle most pixels, so they go first.
    for reach in (1, radius):
        for down in range(-reach, reach + 1):
            for at in range(column - down - reach, column - down + reach + 1):
                i = row + down
                if expected[i, at] > 0 and core[i, at] / usual[i, at] > own:
                    return True
    return False


@kernel
def _core_sums(
    slab: FloatArray, rows: IntArray, columns: IntArray, weights: FloatArray
) -> FloatArray:
    radius, sums = len(weights) // 2, np.zeros(len(rows))
    for peak in range(len(rows)):
        for down in range(-radius, radius + 1):
            line = slab[rows[peak] + down, columns[peak] - down - radius :]
            for tap in range(len(weights)):
                sums[peak] += weights[down + radius] * weights[tap] * line[tap]
    return sums


@vector_kernel
def _background_sums(
    slab: FloatArray, rows: IntArray, columns: IntArray, weights: FloatArray, inner: int, outer: int
) -> FloatArray:
    radius, sums = len(weights) // 2, np.zeros((len(rows), 6))
    for peak in range(len(rows)):
        ring = corner = row_strip = column_strip = row_arm = column_arm = 0.0
        for down in range(-outer, outer + 1):
            line = slab[rows[peak] + down, columns[peak] - down - outer :]
            is_beside_core = abs(down) <= inner
            length = outer - inner if is_beside_core else outer
            farther, before, after = line[2 * outer + 1 - length :], 0.0, 0.0
            for at in range(length):
                before += line[at]
                after += farther[at]
            if down != 0:
                ring += before + after
            if down >= 0:
                corner += before if is_beside_core else before + line[outer]
            if abs(down) <= radius:
                row_strip += weights[down + radius] * (before + after)
                row_arm += weights[down + radius] * before
            if not is_beside_core:
                across = 0.0
                for tap in range(len(weights)):
                    across += weights[tap] * line[outer - radius + tap]
                column_strip += across
                column_arm += across if down > 0 else 0.0
        sums[peak, RING], sums[peak, CORNER] = ring, corner
        sums[peak, ROW_STRIP], sums[peak, COLUMN_STRIP] = row_strip, column_strip
        sums[peak, ROW_ARM], sums[peak, COLUMN_ARM] = row_arm, column_arm
    return sums
