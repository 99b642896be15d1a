"""Powers and inverses of dense symmetric matrices, in pieces short enough to cancel.

Everything rests on NumPy's matrix product, which releases the GIL. One LAPACK call could not be
cancelled, and SciPy's wrappers for the Cholesky inverse would freeze the window meanwhile.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from napari_hic.model.arrays import FloatArray
from napari_hic.model.runtime.progress import check_cancelled

_TILE_ROWS, _TILE_COLUMNS = 512, 4096
# Thin, because half of each tile on the diagonal is computed twice.
_SYMMETRIC_TILE_ROWS = 128
_SMALLEST_SPLIT = 64
# In a narrow band, walks fade to the least numbers of single precision, on which processors crawl.
_LEAST_FILL = 0.1


def powers(matrix: FloatArray, exponents: Iterable[int]) -> Iterator[FloatArray]:
    """The powers in rising order, each built on those before it."""
    wanted = set(exponents)
    factors: dict[int, tuple[int, int]] = {}
    for exponent in wanted:
        while exponent > 1:
            larger = exponent - 1 if exponent % 2 else exponent // 2
            factors[exponent] = larger, exponent - larger
            exponent = larger
    known = {1: matrix}
    for exponent in sorted({1, *factors}):
        if exponent > 1:
            first, second = factors.pop(exponent)
            known[exponent] = product(known[first], known[second], symmetric=True)
        if exponent in wanted:
            yield known[exponent]
        needed = {factor for pair in factors.values() for factor in pair}
        known = {power: values for power, values in known.items() if power in needed}


def restart_limit(matrix: FloatArray, restart: float, *, rough: bool = False) -> FloatArray:
    """``restart * (I − (1 − restart) * matrix)⁻¹``, for eigenvalues of at most 1.

    A ``rough`` one may be in single precision, which halves the work and keeps five digits of each
    cell. Powers have no such option, since a long walk leaves its domains in the last digits.
    """
    single = rough and np.count_nonzero(matrix[::10]) >= _LEAST_FILL * matrix[::10].size
    system: FloatArray = np.empty(matrix.shape, np.float32 if single else np.float64)
    np.multiply(matrix, 1 - 1 / restart, out=system)
    system[np.diag_indices_from(system)] += 1 / restart
    _invert(system)
    return system


def product(left: FloatArray, right: FloatArray, *, symmetric: bool = False) -> FloatArray:
    """``left @ right``; at half the cost where it is known to be ``symmetric``."""
    result = np.empty((left.shape[0], right.shape[1]), left.dtype)
    height = _SYMMETRIC_TILE_ROWS if symmetric else _TILE_ROWS
    for top in range(0, len(result), height):
        rows = slice(top, top + height)
        for start in range(top if symmetric else 0, result.shape[1], _TILE_COLUMNS):
            check_cancelled()
            columns = slice(start, start + _TILE_COLUMNS)
            np.matmul(left[rows], right[:, columns], out=result[rows, columns])
        if symmetric:
            result[rows.stop :, rows] = result[rows, rows.stop :].T
    return result


def _invert(matrix: FloatArray) -> None:
    """Invert a positive definite matrix in place, by halves: n³ operations, as by Cholesky."""
    if len(matrix) <= _SMALLEST_SPLIT:
        matrix[:] = np.linalg.inv(matrix)
        return
    half = len(matrix) // 2
    first, across, second = matrix[:half, :half], matrix[:half, half:], matrix[half:, half:]
    _invert(first)
    solved = product(first, across)
    second -= product(across.T, solved, symmetric=True)
    _invert(second)
    np.negative(product(solved, second), out=across)
    first -= product(across, solved.T, symmetric=True)
    matrix[half:, :half] = across.T
