"""CaTCH's hierarchy of merged segments, from a sparse map.

A ratio is worked out again only when one of its two segments has changed, so most levels cost
one look at each join.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from napari_hic.model.arrays import FloatArray, IntArray, kernel
from napari_hic.model.contacts import ContactMap
from napari_hic.model.memory import require_memory
from napari_hic.model.progress import report

TOP_LEVEL = 1000
_LEVELS_PER_CHUNK = 25
_SHORTEST_ADJUSTED, _LONG_ENOUGH_TO_ADJUST = 8, 17
# Ratios of whole counts can be exactly equal, and must be so however the map is scaled.
_TIE = 1e-10
_LEFT, _RIGHT, _SETTLED = range(3)
_RATIO, _BOTH = range(2)


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """The bin edge ``edges[k]`` joins two segments from level ``firsts[k]`` to before ``stops[k]``.

    Levels count thousandths of reciprocal insulation.
    """

    edges: IntArray
    firsts: IntArray
    stops: IntArray

    def joins(self, level: int) -> IntArray:
        return np.sort(self.edges[(self.firsts <= level) & (level < self.stops)])

    def count(self, weights: FloatArray | None = None) -> FloatArray:
        """Per level, the number of joins, or the sum of their ``weights``."""
        born, gone = (np.bincount(at, weights, TOP_LEVEL + 2) for at in (self.firsts, self.stops))
        return np.asarray(np.cumsum(born - gone)[:-1], np.float64)


class _Rows(NamedTuple):
    """``sums[at]`` adds up a row's pixels as far as ``at``, without the diagonal."""

    starts: IntArray
    columns: IntArray
    sums: FloatArray
    kept: IntArray


def build_hierarchy(contacts: ContactMap) -> Hierarchy:
    """All the levels, on the map with its masked bins closed up."""
    upper, kept = contacts.upper, np.flatnonzero(contacts.valid)
    require_memory(8 * upper.nnz, "CaTCH on a map", contacts.bins, growth=1)
    rows, size = _Rows(upper.indptr, upper.indices, np.empty(upper.nnz), kept), len(kept)
    _accumulate(rows, upper.data)
    edges = np.append(np.arange(0, max(size - 1, 1), 2), size)
    count, known, values = len(edges), np.full((size + 1, 3), -1), np.zeros((size + 1, 2))
    # Per edge, the level since which it has been a join, and the last level at which it was one.
    lives = np.full((size + 1, 2), -2)
    lives[edges] = 0
    ended = []
    for first in range(1, TOP_LEVEL + 1, _LEVELS_PER_CHUNK):
        report("Merging domains", first - 1, TOP_LEVEL)
        log = np.empty((count * _LEVELS_PER_CHUNK, 3), np.int64)
        count, logged = _climb(rows, edges, count, first, known, values, lives, log)
        ended.append(log[:logged].copy())
    last = np.flatnonzero(lives[1:-1, 1] >= 0) + 1
    joins, firsts, lasts = np.vstack((*ended, np.column_stack((last, lives[last])))).T
    return Hierarchy(kept[joins], firsts.copy(), lasts + 1)


@kernel
def _accumulate(rows: _Rows, data: FloatArray) -> None:
    for row in rows.kept:
        first, stop = rows.starts[row], rows.starts[row + 1]
        if first < stop and rows.columns[first] == row:
            rows.sums[first] = 0.0
            first += 1
        values, sums, total = data[first:stop], rows.sums[first:stop], 0.0
        for at in range(len(values)):
            total += values[at]
            sums[at] = total


@kernel
def _triangle(rows: _Rows, a: int, b: int) -> float:
    """The sum above the diagonal of the segment from ``a`` to before ``b``."""
    starts, columns, sums, kept = rows
    last, total = kept[b - 1], 0.0
    for k in range(a, b - 1):
        row = kept[k]
        first = low = starts[row]
        high = min(starts[row + 1], first + last - row + 1)
        # In a row without holes that guess is right.
        if high > low and columns[high - 1] > last:
            while low < high:
                middle = (low + high) >> 1
                if columns[middle] > last:
                    high = middle
                else:
                    low = middle + 1
        if high > first:
            total += sums[high - 1]
    return total


@kernel
def _ratio(rows: _Rows, a: int, b: int, c: int, both: float) -> float:
    """ρ of the segments a to b and b to c, whose joint triangle sums to ``both``."""
    p, q = b - a, c - b
    inside = _triangle(rows, a, b) + _triangle(rows, b, c)
    return (max(both - inside, 0.0) / (p * q - 1)) / (2 * inside / (p * (p - 1) + q * (q - 1)))


@kernel
def _refresh(rows: _Rows, a: int, b: int, c: int, known: IntArray, values: FloatArray) -> None:
    values[b, _BOTH] = _triangle(rows, a, c)
    values[b, _RATIO] = _ratio(rows, a, b, c, values[b, _BOTH])
    known[b, _LEFT], known[b, _RIGHT], known[b, _SETTLED] = a, c, 0


@kernel
def _adjusted(rows: _Rows, a: int, b: int, c: int, ratio: float, both: float) -> int:
    for shift in (1, -1, 2, -2):
        shifted = _ratio(rows, a, b + shift, c, both)
        if shifted < ratio - _TIE:
            b, ratio = b + shift, shifted
    return b


@kernel
def _climb(
    rows: _Rows,
    edges: IntArray,
    count: int,
    first: int,
    known: IntArray,
    values: FloatArray,
    lives: IntArray,
    log: IntArray,
) -> tuple[int, int]:
    """Take the first ``count`` edges through a chunk of levels. Returns their count and the log's.

    An edge that becomes a join again has its earlier life put in the ``log``.
    """
    logged = 0
    for level in range(first, first + _LEVELS_PER_CHUNK):
        threshold, staying = (TOP_LEVEL - level) / TOP_LEVEL - _TIE, 1
        for k in range(1, count - 1):
            a, b, c = edges[staying - 1], edges[k], edges[k + 1]
            if known[b, _LEFT] != a or known[b, _RIGHT] != c:
                _refresh(rows, a, b, c, known, values)
            if not values[b, _RATIO] >= threshold:
                edges[staying] = b
                staying += 1
        edges[staying] = edges[count - 1]
        count = staying + 1
        for k in range(1, count - 1):
            a, b, c = edges[k - 1], edges[k], edges[k + 1]
            shorter, longer = min(b - a, c - b), max(b - a, c - b)
            if shorter >= _SHORTEST_ADJUSTED and longer >= _LONG_ENOUGH_TO_ADJUST:
                if known[b, _LEFT] != a or known[b, _RIGHT] != c:
                    _refresh(rows, a, b, c, known, values)
                if not known[b, _SETTLED]:
                    edges[k] = _adjusted(rows, a, b, c, values[b, _RATIO], values[b, _BOTH])
                    known[b, _SETTLED] = edges[k] == b
                    b = edges[k]
            if lives[b, 1] != level - 1:
                if lives[b, 1] >= 0:
                    log[logged, 0], log[logged, 1], log[logged, 2] = b, lives[b, 0], lives[b, 1]
                    logged += 1
                lives[b, 0] = level
            lives[b, 1] = level
    return count, logged
