"""HiCseg's dynamic programs, in memory that grows with the bins rather than with their square.

The starts of segments are visited from left to right. Per column, the sum of the rows already
passed is kept, which is all that the scores of the segments from the next start need.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from napari_hic.model.arrays import FloatArray, IntArray, kernel, lean_subkernel
from napari_hic.model.contacts import ContactMap
from napari_hic.model.runtime.progress import report

GAUSSIAN, POISSON, NEGATIVE_BINOMIAL = range(3)
_STEPS_PER_CHUNK = 3_000_000
_FIRST_REACHES, _LENGTHENING = 2, 4
_SUM_ABOVE, _CELLS_ABOVE, _SUM, _CELLS, _LAST_BUT_ONE = range(5)


class SegmentModel(NamedTuple):
    """``background`` is the common mean, or NaN where each segment has its own.

    The Gaussian scores values less their ``center``. That changes no optimum, but keeps the digits
    of a map that a long walk has made nearly flat.
    """

    distribution: int
    diagonal: bool
    background: float
    dispersion: float
    center: float


class UpperRows(NamedTuple):
    """A map's upper triangle, as seen through its ``kept`` bins.

    ``ranks`` counts the kept bins before each bin, and ``reach`` is the number of known diagonals.
    """

    starts: IntArray
    columns: IntArray
    data: FloatArray
    kept: IntArray
    ranks: IntArray
    reach: int

    @classmethod
    def of(cls, contacts: ContactMap, kept: IntArray) -> "UpperRows":
        upper, ranks = contacts.upper, np.searchsorted(kept, np.arange(len(contacts) + 1))
        return cls(
            upper.indptr, upper.indices, upper.data, kept, ranks, contacts.reach or len(ranks)
        )


def best_segmentation(
    pixels: UpperRows, model: SegmentModel, penalty: float, slack: float
) -> IntArray:
    """The edges, from 0, of the best segmentation with any number of segments.

    A later start of the last segment must be better by ``slack``, so rounding breaks no tie.

    Long segments are tried only where they could win. Past the reach, all of a column lies within
    the segment, so a cut there can only improve the fit. If the way to such a cut through this
    segment loses by more than the penalty, so does every longer segment from the same start
    (Killick et al. 2012, JASA 107:1590). A cut under a common background can worsen the fit.
    """
    size = len(pixels.kept)
    lengths = np.full(size, _FIRST_REACHES * pixels.reach if math.isnan(model.background) else size)
    while True:
        ends = np.minimum(np.arange(size) + lengths + 1, size)
        best, origins = _tables(size, 1)
        scores = _sweep(pixels, model, ends, best, origins, penalty, slack, step=0)
        could_win = (ends < size) & (best[:-1, 0] + scores > best[ends - 1, 0] - 2 * slack)
        if not could_win.any():
            return _edges(origins, 0, step=0)
        lengths[could_win] *= _LENGTHENING


def best_by_number(
    pixels: UpperRows, model: SegmentModel, most: int, slack: float
) -> tuple[FloatArray, Callable[[int], IntArray]]:
    """The best score with 1 to ``most`` segments (−inf if none), and the edges for a number."""
    size = len(pixels.kept)
    best, origins = _tables(size, most + 1)
    _sweep(pixels, model, np.full(size, size), best, origins, 0.0, slack, step=1)
    return best[-1, 1:].copy(), lambda number: _edges(origins, number, step=1)


def _tables(size: int, width: int) -> tuple[FloatArray, IntArray]:
    best = np.full((size + 1, width), -np.inf)
    best[0, 0] = 0
    return best, np.zeros((size + 1, width), np.int32)


def _sweep(
    pixels: UpperRows,
    model: SegmentModel,
    ends: IntArray,
    best: FloatArray,
    origins: IntArray,
    penalty: float,
    slack: float,
    *,
    step: int,
) -> FloatArray:
    """Each segment moves ``step`` columns along the tables: 1 counts the segments, 0 does not.

    ``ends`` has the last end to try for each start. Returns the scores for the ends before those.
    """
    size = len(pixels.kept)
    columns = np.zeros((5, size + 1))
    _add_rows(pixels, 0, size, model.diagonal, columns[_SUM], columns[_CELLS])
    longest = int((ends - np.arange(size)).max())
    chunk = max(_STEPS_PER_CHUNK // (longest * (1 + best.shape[1] // 16)), 1)
    for first in range(0, size, chunk):
        report("Segmenting", first, size)
        own = ends[first : first + chunk]
        _extend(pixels, model, first, own, columns, best, origins, penalty, slack, step)
    return columns[_LAST_BUT_ONE, :-1]


def _edges(origins: IntArray, number: int, *, step: int) -> IntArray:
    edges = [len(origins) - 1]
    while edges[-1] > 0:
        edges.append(int(origins[edges[-1], number]))
        number -= step
    return np.array(edges[::-1])


@kernel
def _add_rows(
    pixels: UpperRows, first: int, stop: int, diagonal: bool, sums: FloatArray, cells: FloatArray
) -> None:
    ranks = pixels.ranks
    for a in range(first, stop):
        row = pixels.kept[a]
        at, end = pixels.starts[row], pixels.starts[row + 1]
        if not diagonal and at < end and pixels.columns[at] == row:
            at += 1
        columns, values = pixels.columns[at:end], pixels.data[at:end]
        for k in range(len(values)):  # A bin that is not kept holds only zeros.
            sums[np.uint64(ranks[np.uint64(columns[k])])] += values[k]
        known = cells[a if diagonal else a + 1 : ranks[min(row + pixels.reach, len(ranks) - 1)]]
        for k in range(len(known)):
            known[k] += 1


@kernel
def _extend(
    pixels: UpperRows,
    model: SegmentModel,
    first: int,
    ends: IntArray,
    columns: FloatArray,
    best: FloatArray,
    origins: IntArray,
    penalty: float,
    slack: float,
    step: int,
) -> None:
    """Offer the tables the segments from each start, ``first`` onward, as far as its end."""
    scores = np.empty(len(pixels.kept))
    for a in range(first, first + len(ends)):
        end = ends[a - first]
        _score_segments(model, columns, a, scores[: end - a])
        columns[_LAST_BUT_ONE, a] = scores[max(end - a - 2, 0)]
        numbers = min(a // 2 + 2, best.shape[1] - step)
        for b in range(a + (1 if a == 0 and model.diagonal else 2), end + 1):
            gain = scores[b - a - 1] - penalty
            for k in range(np.uint64(0), np.uint64(numbers)):
                to = k + np.uint64(step)
                if best[a, k] + gain > best[b, to] + slack:
                    best[b, to], origins[b, to] = best[a, k] + gain, a
        _add_rows(pixels, a, a + 1, model.diagonal, columns[_SUM_ABOVE], columns[_CELLS_ABOVE])


@lean_subkernel
def _score_segments(model: SegmentModel, columns: FloatArray, a: int, scores: FloatArray) -> None:
    """``scores[k]`` becomes the score of the segment of k + 1 bins that starts at ``a``."""
    sum_above, cells_above = columns[_SUM_ABOVE, a:-1], columns[_CELLS_ABOVE, a:-1]
    sums, cells = columns[_SUM, a:-1], columns[_CELLS, a:-1]
    triangle = triangle_cells = column = column_cells = outside = 0.0
    for k in range(len(scores)):
        triangle += sums[k] - sum_above[k]
        triangle_cells += cells[k] - cells_above[k]
        if cells_above[k]:
            column += sum_above[k]
            column_cells += cells_above[k]
            outside = _fit(model, column, column_cells, model.background)
        scores[k] = _fit(model, triangle, triangle_cells, math.nan) + outside


@lean_subkernel
def _fit(model: SegmentModel, total: float, cells: float, mean: float) -> float:
    """The log-likelihood of a set of cells, but for a constant. A ``mean`` of NaN is their own."""
    if cells == 0:
        return 0.0
    if math.isnan(mean):
        mean = total / cells
    if model.distribution == GAUSSIAN:
        mean -= model.center
        return mean * (2 * (total - cells * model.center) - cells * mean)
    observed = total * math.log(mean) if mean > 0 else 0.0
    if model.distribution == POISSON:
        return observed - cells * mean
    return observed - (cells * model.dispersion + total) * math.log(model.dispersion + mean)
