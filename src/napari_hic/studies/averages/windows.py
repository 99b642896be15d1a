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
    for at in range(len(tops)):
        for down in range(widths[at]):
            i = tops[at] + down
            if valid[i]:
                _add_row(rows, valid, inverse, present, i, lefts[at], sums[0, down], sums[1, down])


@kernel
def _add_row(
    rows: Rows,
    valid: FloatArray,
    inverse: FloatArray,
    present: FloatArray,
    i: int,
    left: int,
    totals: FloatArray,
    pixels: FloatArray,
) -> None:
    """Add the cells of row ``i`` from the column ``left`` on, but none below the diagonal."""
    starts, columns, values = rows
    first, stop = max(left, i), left + len(totals)
    counted, partners, distances = pixels[first - left :], valid[first:], present[first - i :]
    for step in range(stop - first):
        counted[step] += partners[step] * distances[step]
    # A row holds each column at most once, which bounds the search.
    at, end = starts[i], starts[i + 1]
    at += np.searchsorted(columns[at : min(at + first - i, end)], first)
    while at < end and columns[at] < stop:
        totals[columns[at] - left] += values[at] * inverse[columns[at] - i]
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
        line, done = np.empty((2, width)), -1
        for piece in range(len(bins)):
            i = tops[at] + bins[piece]
            if not valid[i]:
                continue
            if i != done:
                line[:], shrunk[:], done = 0, 0, i
                _add_row(rows, valid, inverse, present, i, lefts[at], line[0], line[1])
                for other in range(piece, len(bins)):
                    shrunk[0, cells[other]] += shares[other] * line[0, bins[other]]
                    shrunk[1, cells[other]] += shares[other] * line[1, bins[other]]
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
