"""Converting between a symmetric matrix and the sparse upper triangle that stores it."""

from typing import Any

import numpy as np
from scipy import sparse

from napari_hic.model.arrays import BoolArray, FloatArray, IntArray, kernel
from napari_hic.model.errors import HicError

# Text files and float32 arrays round the two triangles apart by about this much.
_SYMMETRY_TOLERANCE = 1e-5
_MIRROR_TILE = 32


def upper_of(matrix: Any) -> tuple[sparse.csr_array, BoolArray]:
    """A copy of a symmetric or triangular matrix's upper triangle, and which bins are all NaN."""
    values = _square(matrix)
    size = values.shape[0]
    if sparse.issparse(values):
        unknown = np.isnan(values.data)
        missing = np.bincount(values.row[unknown], minlength=size) == size
        values.data[unknown] = 0
        upper, mirrored = triangles_of(values.row, values.col, values.data, size)
    else:
        unknown = np.isnan(values)
        missing = unknown.all(axis=1)
        if unknown.any():
            missing &= unknown.all(axis=0)  # NaN may also fill the triangle that is not given.
            values = np.where(unknown, 0.0, values)
        values, every = np.ascontiguousarray(values), np.ones(size, bool)
        upper = upper_of_dense(values, every)
        mirrored = upper if _is_symmetric(values) else upper_of_dense(values.T, every)
    return one_triangle(upper, mirrored), missing


def triangles_of(
    rows: IntArray, columns: IntArray, values: FloatArray, size: int
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """A matrix's upper triangle and its mirrored lower one, each with the diagonal."""
    above, below = (rows <= columns) & (values != 0), (rows >= columns) & (values != 0)
    return (
        sparse.csr_array((values[above], (rows[above], columns[above])), (size, size)),
        sparse.csr_array((values[below], (columns[below], rows[below])), (size, size)),
    )


def one_triangle(upper: sparse.csr_array, mirrored: sparse.csr_array) -> sparse.csr_array:
    """The triangle that is filled. Where both are, they must agree."""
    if np.isinf(upper.data).any() or np.isinf(mirrored.data).any():
        raise HicError("The matrix holds infinite values.")
    on_diagonal = np.count_nonzero(upper.diagonal())
    if upper.nnz == on_diagonal:
        return mirrored
    are_both_filled = mirrored is not upper and mirrored.nnz > on_diagonal
    if are_both_filled and (difference := upper - mirrored).nnz:
        excess = (abs(difference) - _SYMMETRY_TOLERANCE * abs(upper)).tocoo()
        if excess.data.max(initial=0) > 0:
            i, j = (int(axis[excess.data.argmax()]) for axis in excess.coords)
            raise HicError(
                f"The matrix is not symmetric: cell ({i}, {j}) holds {upper[i, j]:g} "
                f"and cell ({j}, {i}) holds {mirrored[i, j]:g}."
            )
    return upper


def _square(matrix: Any) -> Any:
    """A float64 array, or a COO copy without repeated cells."""
    try:
        values = matrix if sparse.issparse(matrix) else np.asarray(matrix)
        if values.dtype.kind == "c":
            raise TypeError
        values = values.astype(np.float64, copy=sparse.issparse(values))
    except (TypeError, ValueError):
        raise HicError("The matrix must be a square table of real numbers.") from None
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        raise HicError(f"The matrix must be square, but its shape is {values.shape}.")
    if sparse.issparse(values):
        values = sparse.csr_array(values)
        values.sum_duplicates()
        return values.tocoo()
    return values


def upper_of_dense(symmetric: FloatArray, valid: BoolArray) -> sparse.csr_array:
    """The non-zero cells of an array's upper triangle, among the ``valid`` bins."""
    size = len(valid)
    most = size * (size + 1) // 2
    index_type = sparse.get_index_dtype(maxval=most)
    data, columns = np.empty(most + 1), np.empty(most + 1, index_type)
    starts = np.zeros(size + 1, index_type)
    _gather_upper(np.ascontiguousarray(symmetric), valid, starts, columns, data)
    return sparse.csr_array((data[: starts[-1]], columns[: starts[-1]], starts), (size, size))


def dense_of(upper: sparse.csr_array) -> FloatArray:
    dense: FloatArray = upper.toarray()
    _mirror(dense)
    return dense


def band_of(upper: sparse.csr_array, width: int) -> FloatArray:
    band = np.zeros((upper.shape[0], width))
    _fill_band(upper.indptr, upper.indices, upper.data, band)
    return band


@kernel
def _gather_upper(
    dense: FloatArray, valid: BoolArray, starts: IntArray, columns: IntArray, data: FloatArray
) -> None:
    stored = 0
    for i in range(len(valid)):
        if valid[i]:
            for j in range(i, len(valid)):
                data[stored] = dense[i, j]
                columns[stored] = j
                stored += valid[j] & (dense[i, j] != 0)
        starts[i + 1] = stored


@kernel
def _is_symmetric(dense: FloatArray) -> bool:
    size = len(dense)
    for tile in range(0, size, _MIRROR_TILE):
        for j in range(tile, size):
            for i in range(tile, min(tile + _MIRROR_TILE, j)):
                if dense[j, i] != dense[i, j]:
                    return False
    return True


@kernel
def _mirror(dense: FloatArray) -> None:
    size = len(dense)
    for tile in range(0, size, _MIRROR_TILE):  # A tile's rows stay in cache while they are read.
        for j in range(tile, size):
            for i in range(tile, min(tile + _MIRROR_TILE, j)):
                dense[j, i] = dense[i, j]


@kernel
def _fill_band(starts: IntArray, columns: IntArray, data: FloatArray, band: FloatArray) -> None:
    for i in range(len(band)):
        for at in range(starts[i], starts[i + 1]):
            if columns[at] - i >= band.shape[1]:
                break
            band[i, columns[at] - i] = data[at]
