"""CaTCH's hierarchy of merged segments, from a sparse map.

A sum or a ratio is worked out again only when its segments have changed, so most levels cost one
look at each join.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from napari_hic.model.arrays import FloatArray, IntArray, kernel, lean_subkernel
from napari_hic.model.contacts import ContactMap
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.runtime.progress import report

TOP_LEVEL = 1000
_LEVELS_PER_CHUNK = 25
_SHORTEST_ADJUSTED, _LONG_ENOUGH_TO_ADJUST = 8, 17
# Ratios of whole counts can be exactly equal, and must be so however the map is scaled.
_TIE = 1e-10
# A segment longer than both is a chromosome arm or the like, and its excess is not counted.
_LONGEST_DOMAIN_BP, _LONGEST_DOMAIN_BINS = 5_000_000, 300
# What is remembered at each edge: of the join there, and of the segment that starts there.
_LEFT, _RIGHT, _SETTLED, _END = range(4)
_RATIO, _BOTH, _OWN = range(3)


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """The bin edge ``edges[k]`` joins two segments from level ``firsts[k]`` to before ``stops[k]``.

    Levels count thousandths of reciprocal insulation. ``excess`` has, per level, the share of the
    contacts within its segments, less the share that distance and coverage would put there.
    """

    edges: IntArray
    firsts: IntArray
    stops: IntArray
    excess: FloatArray

    def joins(self, level: int) -> IntArray:
        return np.sort(self.edges[(self.firsts <= level) & (level < self.stops)])

    def highest_levels(self, size: int) -> IntArray:
        """For each of ``size + 1`` bin edges, the last level at which it is a join, or 0."""
        highest = np.zeros(size + 1, np.int64)
        np.maximum.at(highest, self.edges, self.stops - 1)
        return highest


class _Rows(NamedTuple):
    """``sums[at]`` adds up a row's pixels as far as ``at``, without the diagonal.

    By a segment's length, ``cells`` counts the known cells above its diagonal, and ``expected``
    adds up the means of their diagonals. ``coverage`` adds up the row sums, in units of their mean.
    """

    starts: IntArray
    columns: IntArray
    sums: FloatArray
    kept: IntArray
    cells: FloatArray
    expected: FloatArray
    coverage: FloatArray
    longest_domain: int


def build_hierarchy(contacts: ContactMap, kept: IntArray) -> Hierarchy:
    """All the levels, on the map closed up to its ``kept`` bins. The others must touch none."""
    rows, size = _rows_of(contacts, kept), len(kept)
    edges = np.append(np.arange(0, max(size - 1, 1), 2), size)
    count, known, values = len(edges), np.full((size + 1, 4), -1), np.zeros((size + 1, 3))
    # Per edge, the level since which it has been a join, and the last level at which it was one.
    lives = np.full((size + 1, 2), -2)
    lives[edges] = 0
    ended, excess = [], np.zeros(TOP_LEVEL + 1)
    for first in range(1, TOP_LEVEL + 1, _LEVELS_PER_CHUNK):
        report("Merging domains", first - 1, TOP_LEVEL)
        log = np.empty((count * _LEVELS_PER_CHUNK, 3), np.int64)
        count, logged = _climb(rows, edges, count, first, known, values, lives, log, excess)
        ended.append(log[:logged].copy())
    last = np.flatnonzero(lives[1:-1, 1] >= 0) + 1
    joins, firsts, lasts = np.vstack((*ended, np.column_stack((last, lives[last])))).T
    return Hierarchy(kept[joins], firsts.copy(), lasts + 1, excess / (rows.expected[-1] or 1))


def _rows_of(contacts: ContactMap, kept: IntArray) -> _Rows:
    upper, size = contacts.upper, len(kept)
    require_memory(8 * upper.nnz, "CaTCH on a map", contacts.bins, growth=1)
    sums, by_distance = np.empty(upper.nnz), np.zeros(size + 1)
    ranks = np.searchsorted(kept, np.arange(len(contacts))).astype(np.uint32)
    by_bin = np.zeros(size + 1)
    _accumulate(upper.indptr, upper.indices, upper.data, kept, ranks, sums, by_distance, by_bin)
    distances = np.arange(size)
    known = (distances > 0) & (distances < (contacts.reach or size))
    cells, expected = (
        np.append(0.0, np.cumsum(np.cumsum(per_cell)))
        for per_cell in (known, by_distance[:size] / (size - distances))
    )
    coverage = np.append(0.0, np.cumsum(by_bin[:size]))
    coverage *= size / (coverage[-1] or 1)
    longest = max(_LONGEST_DOMAIN_BP // contacts.bins.bin_size, _LONGEST_DOMAIN_BINS)
    return _Rows(upper.indptr, upper.indices, sums, kept, cells, expected, coverage, longest)


@kernel
def _accumulate(
    starts: IntArray,
    columns: IntArray,
    data: FloatArray,
    kept: IntArray,
    ranks: IntArray,
    sums: FloatArray,
    by_distance: FloatArray,
    by_bin: FloatArray,
) -> None:
    """Fill the last three in one pass, since reading the pixels is what takes the time."""
    for row in kept:
        first, stop = starts[row], starts[row + 1]
        if first < stop and columns[first] == row:
            sums[first] = 0.0
            first += 1
        values, row_columns, row_sums = data[first:stop], columns[first:stop], sums[first:stop]
        total, own = 0.0, ranks[row]
        for at in range(len(values)):
            total += values[at]
            row_sums[at] = total
            other = ranks[np.uint32(row_columns[at])]
            by_distance[np.uint32(other - own)] += values[at]
            by_bin[other] += values[at]
        by_bin[own] += total


@lean_subkernel
def _triangle(rows: _Rows, a: int, b: int) -> float:
    """The sum above the diagonal of the segment from ``a`` to before ``b``."""
    starts, columns, sums, kept = rows.starts, rows.columns, rows.sums, rows.kept
    total = 0.0
    for k in range(a, b - 1):
        row, last = kept[k], kept[b - 1]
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


@lean_subkernel
def _own_sum(rows: _Rows, a: int, b: int, known: IntArray, values: FloatArray) -> float:
    if known[a, _END] != b:
        known[a, _END], values[a, _OWN] = b, _triangle(rows, a, b)
    return float(values[a, _OWN])


@lean_subkernel
def _ratio(cells: FloatArray, p: int, q: int, inside: float, both: float) -> float:
    """ρ of segments of p and q bins. Their triangles sum to ``inside``, the joint one ``both``."""
    within = cells[p] + cells[q]
    return float(max(both - inside, 0.0) / (cells[p + q] - within - 1) / (inside / within))


@lean_subkernel
def _refresh(rows: _Rows, a: int, b: int, c: int, known: IntArray, values: FloatArray) -> None:
    inside = _own_sum(rows, a, b, known, values) + _own_sum(rows, b, c, known, values)
    values[b, _BOTH] = _triangle(rows, a, c)
    values[b, _RATIO] = _ratio(rows.cells, b - a, c - b, inside, values[b, _BOTH])
    known[b, _LEFT], known[b, _RIGHT], known[b, _SETTLED] = a, c, 0


@lean_subkernel
def _adjusted(rows: _Rows, a: int, b: int, c: int, ratio: float, both: float) -> int:
    for shift in (1, -1, 2, -2):
        to = b + shift
        inside = _triangle(rows, a, to) + _triangle(rows, to, c)
        shifted = _ratio(rows.cells, to - a, c - to, inside, both)
        if shifted < ratio - _TIE:
            b, ratio = to, shifted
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
    excess: FloatArray,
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
            if values[b, _RATIO] >= threshold:
                known[a, _END], values[a, _OWN] = c, values[b, _BOTH]
            else:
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
        excess[level] = _excess(rows, edges[:count], known, values)
    return count, logged


@lean_subkernel
def _excess(rows: _Rows, edges: IntArray, known: IntArray, values: FloatArray) -> float:
    total, expected, coverage = 0.0, rows.expected, rows.coverage
    for k in range(len(edges) - 1):
        a, b = edges[k], edges[k + 1]
        if 0 < b - a <= rows.longest_domain:
            if known[a, _END] != b:
                _own_sum(rows, a, b, known, values)
            total += values[a, _OWN] - expected[b - a] * (coverage[b] - coverage[a]) / (b - a)
    return total
