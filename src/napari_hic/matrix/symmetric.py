"""Arithmetic on a symmetric matrix that is stored as its sparse upper triangle."""

import numpy as np
from scipy import sparse

from napari_hic.model.arrays import FloatArray, IntArray, kernel, vector_kernel
from napari_hic.model.runtime.progress import check_cancelled


def times_vector(upper: sparse.csr_array, vector: FloatArray) -> FloatArray:
    """The symmetric matrix times a vector, in one pass over the pixels."""
    check_cancelled()
    product = np.zeros(len(vector))
    _add_product(upper.indptr, _unsigned(upper.indices), upper.data, vector, product)
    return product


def row_sums(upper: sparse.csr_array) -> FloatArray:
    return times_vector(upper, np.ones(upper.shape[0]))


def scaled(upper: sparse.csr_array, factors: FloatArray) -> sparse.csr_array:
    """Cell (i, j) times ``factors[i] * factors[j]``."""
    values = np.empty(upper.nnz)
    _scale(upper.indptr, _unsigned(upper.indices), upper.data, factors, values)
    return with_values(upper, values)


def scaled_by_distance(upper: sparse.csr_array, factors: FloatArray) -> sparse.csr_array:
    """Cell (i, j) times ``factors[j - i]``."""
    values = np.empty(upper.nnz)
    _scale_by_distance(upper.indptr, upper.indices, upper.data, factors, values)
    return with_values(upper, values)


def sums_by_distance(upper: sparse.csr_array) -> FloatArray:
    """The sum of each diagonal, the main one first."""
    sums = np.zeros(upper.shape[0])
    _sum_by_distance(upper.indptr, upper.indices, upper.data, sums)
    return sums


def without_diagonals(upper: sparse.csr_array, count: int) -> sparse.csr_array:
    """The matrix with its first ``count`` diagonals set to 0."""
    if count == 0:
        return upper
    return scaled_by_distance(upper, (np.arange(upper.shape[0]) >= count).astype(np.float64))


def within_band(upper: sparse.csr_array, width: int) -> sparse.csr_array:
    """A copy of the first ``width`` diagonals, made without touching the other pixels."""
    return before_columns(upper, np.arange(upper.shape[0]) + min(width, upper.shape[0]))


def before_columns(upper: sparse.csr_array, stops: IntArray) -> sparse.csr_array:
    """A copy of each row's pixels that lie before its column in ``stops``."""
    starts = np.zeros_like(upper.indptr)
    _count_before(upper.indptr, upper.indices, stops, starts)
    places = np.repeat(upper.indptr[:-1] - starts[:-1], np.diff(starts)) + np.arange(starts[-1])
    return sparse.csr_array((upper.data[places], upper.indices[places], starts), upper.shape)


def from_band(band: FloatArray) -> sparse.csr_array:
    """The upper triangle whose cell (i, i + d) is ``band[i, d]``, which is 0 past the end."""
    rows, distances = np.nonzero(band)
    cells = tuple(index.astype(np.int32) for index in (rows, rows + distances))
    return sparse.csr_array((band[rows, distances], cells), (len(band), len(band)))


def main_diagonal(upper: sparse.csr_array) -> FloatArray:
    """Unlike SciPy's, this reads only the first pixel of each row."""
    rows = np.flatnonzero(np.diff(upper.indptr))
    first = upper.indptr[rows]
    diagonal = np.zeros(upper.shape[0])
    diagonal[rows] = upper.data[first] * (upper.indices[first] == rows)
    return diagonal


def with_values(upper: sparse.csr_array, values: FloatArray) -> sparse.csr_array:
    """The same pixels with other values. The index arrays are shared, so never edit them."""
    return sparse.csr_array((values, upper.indices, upper.indptr), upper.shape)


def _unsigned(indices: IntArray) -> IntArray:
    """Numba checks every signed index for wraparound."""
    return indices.view(f"u{indices.itemsize}")


@kernel
def _count_before(starts: IntArray, columns: IntArray, stops: IntArray, counts: IntArray) -> None:
    """``counts`` adds up, row by row, the pixels before ``stops``."""
    for i in range(len(stops)):
        # In a row without holes this guess is right.
        end = min(starts[i + 1], starts[i] + max(stops[i] - i, 0))
        while end > starts[i] and columns[end - 1] >= stops[i]:
            end -= 1
        counts[i + 1] = counts[i] + end - starts[i]


@vector_kernel
def _add_product(
    starts: IntArray, columns: IntArray, data: FloatArray, vector: FloatArray, product: FloatArray
) -> None:
    for i in range(len(vector)):
        first, stop, own, total = starts[i], starts[i + 1], vector[i], 0.0
        if first < stop and columns[first] == i:
            total = data[first] * own
            first += 1
        row_columns, row = columns[first:stop], data[first:stop]
        for at in range(len(row)):
            j, value = row_columns[at], row[at]
            total += value * vector[j]
            product[j] += value * own
        product[i] += total


@kernel
def _scale(
    starts: IntArray, columns: IntArray, data: FloatArray, factors: FloatArray, values: FloatArray
) -> None:
    for i in range(len(factors)):
        first, stop, own = starts[i], starts[i + 1], factors[i]
        row_columns, row, new_row = columns[first:stop], data[first:stop], values[first:stop]
        for at in range(len(row)):
            new_row[at] = row[at] * own * factors[row_columns[at]]


@kernel
def _scale_by_distance(
    starts: IntArray, columns: IntArray, data: FloatArray, factors: FloatArray, values: FloatArray
) -> None:
    for i in range(len(factors)):
        for at in range(starts[i], starts[i + 1]):
            values[at] = data[at] * factors[columns[at] - i]


@kernel
def _sum_by_distance(
    starts: IntArray, columns: IntArray, data: FloatArray, sums: FloatArray
) -> None:
    for i in range(len(sums)):
        for at in range(starts[i], starts[i + 1]):
            sums[columns[at] - i] += data[at]
