"""HiCseg's dynamic programs, in memory that grows with the bins rather than with their square.

The starts of segments are visited from left to right. Per column, the sum of the rows already
passed is kept, which is all that the scores of the segments from the next start need.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from napari_hic.model.arrays import FloatArray, IntArray, kernel
from napari_hic.model.contacts import ContactMap
from napari_hic.model.runtime.progress import report

GAUSSIAN, POISSON, NEGATIVE_BINOMIAL = range(3)
_STEPS_PER_CHUNK = 3_000_000
_SUM_ABOVE, _CELLS_ABOVE, _SUM, _CELLS = range(4)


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
    """
    best, origins = _tables(len(pixels.kept), 1)
    _sweep(pixels, model, best, origins, penalty, slack, step=0)
    return _edges(origins, 0, step=0)


def best_by_number(
    pixels: UpperRows, model: SegmentModel, most: int, slack: float
) -> tuple[FloatArray, Callable[[int], IntArray]]:
    """The best score with 1 to ``most`` segments (−inf if none), and the edges for a number."""
    best, origins = _tables(len(pixels.kept), most + 1)
    _sweep(pixels, model, best, origins, 0.0, slack, step=1)
    return best[-1, 1:].copy(), lambda number: _edges(origins, number, step=1)


def _tables(size: int, width: int) -> tuple[FloatArray, IntArray]:
    best = np.full((size + 1, width), -np.inf)
    best[0, 0] = 0
    return best, np.zeros((size + 1, width), np.int32)


def _sweep(
    pixels: UpperRows,
    model: SegmentModel,
    best: FloatArray,
    origins: IntArray,
    penalty: float,
    slack: float,
    *,
    step: int,
) -> None:
    """Each segment moves ``step`` columns along the tables: 1 counts the segments, 0 does not."""
    size = len(pixels.kept)
    columns = np.zeros((4, size + 1))
    _add_rows(pixels, 0, size, model.diagonal, columns[_SUM], columns[_CELLS])
    chunk = max(_STEPS_PER_CHUNK // (size * (1 + best.shape[1] // 16)), 1)
    for first in range(0, size, chunk):
        report("Segmenting", first, size)
        stop = min(first + chunk, size)
        _extend(pixels, model, first, stop, columns, best, origins, penalty, slack, step)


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
    stop: int,
    columns: FloatArray,
    best: FloatArray,
    origins: IntArray,
    penalty: float,
    slack: float,
    step: int,
) -> None:
    """Offer every segment that starts from ``first`` to before ``stop`` to the tables."""
    size = len(pixels.kept)
    scores = np.empty(size)
    for a in range(first, stop):
        _score_segments(model, columns, a, scores)
        numbers = min(a // 2 + 2, best.shape[1] - step)
        for b in range(a + (1 if a == 0 and model.diagonal else 2), size + 1):
            gain = scores[b - a - 1] - penalty
            for k in range(np.uint64(0), np.uint64(numbers)):
                to = k + np.uint64(step)
                if best[a, k] + gain > best[b, to] + slack:
                    best[b, to], origins[b, to] = best[a, k] + gain, a
        _add_rows(pixels, a, a + 1, model.diagonal, columns[_SUM_ABOVE], columns[_CELLS_ABOVE])


@kernel
def _score_segments(model: SegmentModel, columns: FloatArray, a: int, scores: FloatArray) -> None:
    """``scores[k]`` becomes the score of the segment of k + 1 bins that starts at ``a``."""
    sum_above, cells_above = columns[_SUM_ABOVE, a:-1], columns[_CELLS_ABOVE, a:-1]
    sums, cells = columns[_SUM, a:-1], columns[_CELLS, a:-1]
    triangle = triangle_cells = column = column_cells = 0.0
    for k in range(len(sums)):
        triangle += sums[k] - sum_above[k]
        triangle_cells += cells[k] - cells_above[k]
        column += sum_above[k]
        column_cells += cells_above[k]
        inside = _fit(model, triangle, triangle_cells, math.nan)
        scores[k] = inside + _fit(model, column, column_cells, model.background)


@kernel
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
