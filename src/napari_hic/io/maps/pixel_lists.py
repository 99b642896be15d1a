"""What all formats that list a matrix's pixels share: one triangle or both, and unmeasured bins."""

from pathlib import Path

import numpy as np
from scipy import sparse

from napari_hic.model.arrays import BoolArray, FloatArray, IntArray
from napari_hic.model.errors import HicError
from napari_hic.model.source import Pixels
from napari_hic.model.upper_triangle import one_triangle, triangles_of


def upper_of_pixels(pixels: Pixels, size: int, path: Path) -> tuple[sparse.csr_array, BoolArray]:
    """The upper triangle of pixels that are each listed once, and the bins marked as unmeasured."""
    rows, columns, values = pixels
    missing = np.zeros(size, bool)
    if not values.min(initial=0) >= 0:  # NaN fails this too.
        values, missing = _without_placeholders(rows, columns, values, size)
    if np.isinf(values).any():
        raise HicError(f"{path.name} holds infinite values.")
    if (rows <= columns).all():
        upper = sparse.csr_array((values, (rows, columns)), (size, size))
        _check_listed_once(upper.nnz, len(values), path)
        upper.eliminate_zeros()
        return upper, missing
    upper, mirrored = triangles_of(rows, columns, values, size)
    on_diagonal = int(np.count_nonzero(upper.diagonal()))
    _check_listed_once(upper.nnz + mirrored.nnz - on_diagonal, int(np.count_nonzero(values)), path)
    either = upper + sparse.triu(mirrored, 1, "csr")
    if either.nnz == upper.nnz + mirrored.nnz - on_diagonal:
        return either, missing  # No pixel is on both sides, so each pair is in an arbitrary order.
    return one_triangle(upper, mirrored), missing


def _check_listed_once(distinct: int, listed: int, path: Path) -> None:
    if distinct < listed:
        raise HicError(
            f"{path.name} lists {listed - distinct:,} of its pixels more than once, so it may hold "
            "several chromosomes or samples; give each its own file."
        )


def _without_placeholders(
    rows: IntArray, columns: IntArray, values: FloatArray, size: int
) -> tuple[FloatArray, BoolArray]:
    """NaN becomes 0, and so does -1 where it fills whole bins. Bins of only those are missing."""

    def bins_of(flags: BoolArray) -> BoolArray:
        found = np.zeros(size, bool)
        found[rows[flags]] = found[columns[flags]] = True
        return found

    unknown, negative = np.isnan(values), values < 0
    measured = bins_of(values > 0)
    in_empty_bin = ~(measured[rows[negative]] & measured[columns[negative]])
    if (values[negative] == -1).all() and in_empty_bin.all():
        unknown |= negative
    # An empty bin's row also crosses the unmeasured bins, so only zeros tell them apart.
    return np.where(unknown, 0, values), bins_of(unknown) & ~bins_of(~unknown)
