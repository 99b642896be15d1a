"""Functions of a sparse symmetric matrix, such as its powers, within a band of diagonals.

The rows are taken a window at a time. The bins in and near the window are kept as they are, and
the rest of the chromosome is merged into a few hundred groups, so a walker can still leave and come
back. A window that holds every bin has no groups, and gives the exact answer.
"""

from collections.abc import Callable, Iterable

import numpy as np
from scipy import sparse

from napari_hic.model.arrays import FloatArray, IntArray, kernel
from napari_hic.model.contacts import ContactMap
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.runtime.parallel import available_cores, parallel_map
from napari_hic.model.runtime.progress import check_cancelled, report

_STAGE = "Smoothing"
_LEAST_WINDOW_ROWS = 1000
_MARGIN_BINS = 200
_GROUPS_PER_SIDE = 150
_DENSE_COPIES = 4
_MOST_WORKERS = 4
_PIXELS_PER_CHUNK = 20_000_000


def evaluate_in_band(
    contacts: ContactMap,
    functions: Callable[[FloatArray], Iterable[FloatArray]],
    count: int,
    reach: int,
    mass: FloatArray | None = None,
) -> list[sparse.csr_array]:
    """The first ``reach`` diagonals of the ``count`` matrices that ``functions`` makes of a map.

    ``mass`` is the share of its time that a walker spends in each bin, if not the same in all.
    """
    bins = np.flatnonzero(contacts.valid)
    size = len(bins)
    widths = np.searchsorted(bins, bins + reach) - np.arange(size)
    height = max(_LEAST_WINDOW_ROWS, reach)
    most_states = height + reach + 2 * (_MARGIN_BINS + _GROUPS_PER_SIDE)
    if size <= most_states:
        height = most_states = size
    tops = range(0, size, height)
    workers = min(available_cores(), len(tops), _MOST_WORKERS)
    pixels = int(widths.sum())
    needed = (4 + 8 * count) * pixels + workers * _DENSE_COPIES * 8 * most_states**2
    require_memory(needed, "Smoothing a map", contacts.bins, growth=1 if len(tops) > 1 else 2)

    starts: IntArray = np.zeros(len(contacts) + 1, sparse.get_index_dtype(maxval=pixels))
    starts[bins + 1] = widths
    np.cumsum(starts, out=starts)
    columns: IntArray = np.empty_like(starts, shape=pixels)
    values = [np.empty(pixels) for _ in range(count)]
    masses = np.ones(size) if mass is None else mass[bins]

    def evaluate(top: int) -> None:
        first = max(top - _MARGIN_BINS, 0)
        stop = min(top + height + reach + _MARGIN_BINS, size)
        states = _states(size, first, stop)
        shares = np.sqrt(masses / np.bincount(states, masses)[states])
        matrix = _merged(contacts.upper, bins, states, shares)
        near, rows = bins[top:stop], min(height, size - top)
        for done, result in enumerate(functions(matrix)):
            _gather(result, states[top], near, rows, starts, columns, values[done])
            report(_STAGE, done + 1, count)

    if len(tops) == 1:
        report(_STAGE, 0, count)
        evaluate(0)  # Outside a pool, BLAS may use every core.
    else:
        list(parallel_map(evaluate, tops, stage=_STAGE, workers=workers))
    return [sparse.csr_array((data, columns, starts), contacts.upper.shape) for data in values]


def _states(size: int, first: int, stop: int) -> IntArray:
    """Per bin, its row of the window's matrix. Groups widen away from ``first`` to ``stop``."""
    offsets = np.rint(size * np.linspace(0, 1, _GROUPS_PER_SIDE) ** 2).astype(np.int64)
    edges = np.concatenate((first - offsets, np.arange(first, stop), stop + offsets))
    return np.searchsorted(np.unique(edges[edges > 0]), np.arange(size), side="right")


def _merged(
    upper: sparse.csr_array, bins: IntArray, states: IntArray, shares: FloatArray
) -> FloatArray:
    """Gᵀ A G, where G has each bin's share in its state's column: symmetric, like A."""
    state_of, share_of = np.zeros(upper.shape[0], np.uint32), np.zeros(upper.shape[0])
    state_of[bins], share_of[bins] = states, shares
    matrix = np.zeros((states[-1] + 1,) * 2)
    for rows in np.array_split(bins, 1 + upper.nnz // _PIXELS_PER_CHUNK):
        check_cancelled()
        _add_rows(upper.indptr, upper.indices, upper.data, rows, state_of, share_of, matrix)
    for top in range(0, len(matrix), 128):  # A strip stays in cache while it is mirrored.
        strip = slice(top, top + 128)
        matrix[strip, strip] += matrix[strip, strip].T.copy()
        matrix[strip.stop :, strip] = matrix[strip, strip.stop :].T
    return matrix


@kernel
def _add_rows(
    starts: IntArray,
    columns: IntArray,
    data: FloatArray,
    rows: IntArray,
    state_of: IntArray,
    share_of: FloatArray,
    matrix: FloatArray,
) -> None:
    """Diagonal pixels count half, because the transpose is added afterward."""
    for i in rows:
        target, own = matrix[state_of[i]], share_of[i]
        row_columns, row = columns[starts[i] : starts[i + 1]], data[starts[i] : starts[i + 1]]
        for at in range(len(row)):
            j = np.uint32(row_columns[at])
            target[state_of[j]] += row[at] * share_of[j] * (0.5 * own if j == i else own)


@kernel
def _gather(
    matrix: FloatArray,
    corner: int,
    bins: IntArray,
    rows: int,
    starts: IntArray,
    columns: IntArray,
    values: FloatArray,
) -> None:
    """Copy the band of ``rows`` rows. ``corner`` is the state of ``bins[0]``."""
    for row in range(rows):
        first, stop = starts[bins[row]], starts[bins[row] + 1]
        source, source_bins = matrix[corner + row, corner + row :], bins[row:]
        row_columns, row_values = columns[first:stop], values[first:stop]
        for at in range(len(row_values)):
            row_columns[at] = source_bins[at]
            row_values[at] = max(source[at], 0.0)  # Rounding can take a 0 below 0.
