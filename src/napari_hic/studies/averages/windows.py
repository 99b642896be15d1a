"""Adding up observed over expected in windows of a sparse map, as they are or rescaled."""

import numpy as np

from napari_hic.model.arrays import FloatArray, IntArray, kernel
from napari_hic.model.contacts import ContactMap
from napari_hic.model.runtime.progress import report
from napari_hic.studies.averages.features import Windows

_PIXELS_BETWEEN_REPORTS = 20_000_000

Rows = tuple[IntArray, IntArray, FloatArray]
"""The row starts, columns and values of a sparse upper triangle."""


def window_sums(
    contacts: ContactMap, inverse: FloatArray, windows: Windows, size: int, *, rescale: bool
) -> FloatArray:
    """2 × size × size: the sums of the values, and the numbers (or areas) of present pixels.

    ``inverse`` is 1 over the expected value at each distance, or 0 where pixels count as missing.
    Only the map's upper triangle is read, so windows on the diagonal are still to be mirrored.
    """
    upper, add = contacts.upper, _add_rescaled if rescale else _add_plain
    rows = upper.indptr, upper.indices, upper.data
    windows = windows.where(np.argsort(windows.rows, kind="stable"))  # Neighbors share rows.
    valid, present = contacts.valid.astype(np.float64), np.sign(inverse)
    batches = np.cumsum(windows.widths**2) // _PIXELS_BETWEEN_REPORTS
    sums = np.zeros((2, 2, size, size))
    for batch in np.unique(batches):
        report("Piling up", int(batch), int(batches[-1]) + 1)
        for strand in (0, 1):
            own = windows.where((batches == batch) & (windows.reversed == strand))
            add(rows, valid, inverse, present, own.rows, own.columns, own.widths, sums[strand])
    # Reversing only the rows or the columns, or transposing, would not turn a site round.
    return np.asarray(sums[0] + sums[1, :, ::-1, ::-1])


@kernel
def _add_plain(
    rows: Rows,
    valid: FloatArray,
    inverse: FloatArray,
    present: FloatArray,
    tops: IntArray,
    lefts: IntArray,
    widths: IntArray,
    sums: FloatArray,
) -> None:
    """Cells below the diagonal are left out. It takes no slices, which cost more than a row."""
    starts, columns, values = rows
    for window in range(len(tops)):
        left, stop = lefts[window], lefts[window] + sums.shape[2]
        for down in range(widths[window]):
            i = tops[window] + down
            if not valid[i]:
                continue
            first, origin, corner = max(left, i), np.uint64(i), np.uint64(left)
            for j in range(np.uint64(first), np.uint64(max(first, stop))):
                sums[1, down, j - corner] += valid[j] * present[j - origin]
            # A row holds each column at most once, which bounds the search.
            at, end = np.int64(starts[i]), np.int64(starts[i + 1])
            span = min(first - i, end - at)
            while span > 0:
                half = (span + 1) // 2
                at += half * (columns[np.uint64(at + half - 1)] < first)
                span -= half
            while at < end and columns[np.uint64(at)] < stop:
                own = np.uint64(columns[np.uint64(at)])
                sums[0, down, own - corner] += values[np.uint64(at)] * inverse[own - origin]
                at += 1


@kernel
def _add_rescaled(
    rows: Rows,
    valid: FloatArray,
    inverse: FloatArray,
    present: FloatArray,
    tops: IntArray,
    lefts: IntArray,
    widths: IntArray,
    sums: FloatArray,
) -> None:
    size = sums.shape[1]
    shrunk = np.empty((2, size))
    for at in range(len(tops)):
        width = widths[at]
        bins, cells, shares = _overlaps(width, size)
        line, done = np.empty((2, 1, width)), -1
        top, left, height = np.zeros(1, np.int64), lefts[at : at + 1], np.ones(1, np.int64)
        for piece in range(len(bins)):
            i = tops[at] + bins[piece]
            if not valid[i]:
                continue
            if i != done:
                line[:], shrunk[:], top[0], done = 0, 0, i, i
                _add_plain(rows, valid, inverse, present, top, left, height, line)
                for other in range(piece, len(bins)):
                    shrunk[0, cells[other]] += shares[other] * line[0, 0, bins[other]]
                    shrunk[1, cells[other]] += shares[other] * line[1, 0, bins[other]]
            for layer in range(2):
                target, source, share = sums[layer, cells[piece]], shrunk[layer], shares[piece]
                for cell in range(size):
                    target[cell] += share * source[cell]


@kernel
def _overlaps(width: int, size: int) -> tuple[IntArray, IntArray, FloatArray]:
    """Where ``width`` bins overlap ``size`` cells: the bin, the cell, and the share of the cell."""
    most = width + size
    bins, cells, shares = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most)
    count = place = 0  # A bin is ``size`` places long, and a cell ``width``.
    while place < width * size:
        bins[count], cells[count] = place // size, place // width
        end = min((bins[count] + 1) * size, (cells[count] + 1) * width)
        shares[count], place, count = (end - place) / width, end, count + 1
    return bins[:count], cells[:count], shares[:count]
