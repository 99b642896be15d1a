"""The kernels of iterated Louvain with gain-weighted moves.

The matrix ``A − γP`` is held as 32-bit fixed point. Sums are then exact: nothing drifts, equal
gains are equal, and every move raises a whole number, so a run must end.

A *table* has a row per community: the sum of its members' rows, so that column ``i`` says how
much node ``i`` likes each community. While most nodes still move, or where a whole table would
be too large, it covers one window of columns at a time. Otherwise it is kept, and a move updates
two of its rows. Neither choice changes a result.

The kernels share one file because Numba's cache misses edits to a callee in another.
"""

from typing import Any, NamedTuple

import numpy as np

from napari_hic.model.arrays import FloatArray, IntArray, kernel

_Whole = int | np.integer[Any]

MASKED = -1
ALONE = -2  # In the first pass, a node that needs no table row: its own row serves.

LARGEST_SUM = 2**31 - 2**24  # Leaves room for every cell's rounding.
_LOWEST, _HIGHEST = -(2**31), 2**31 - 1
_TOLERANCE = 16
_BLOCK = 128
_STEP = 64
_WINDOWS = 10
_WIDEST_WINDOW = 20 * _BLOCK
_KEPT_TABLE_CELLS = 2**26
_BUSY_SHARE = 0.7


class Gains(NamedTuple):
    """``A − γP`` with a zero diagonal. Where ``dense`` is empty, rows are computed on demand."""

    dense: IntArray
    starts: IntArray
    columns: IntArray
    contacts: FloatArray
    scale: float
    strength: FloatArray
    """Scaled so that a cell of γP is two of these times a ``decay``."""
    decay: FloatArray
    """By ``j − i``, from ``1 − n`` to ``n − 1``."""


@kernel
def compute_row(gains: Gains, node: int, low: int, out: IntArray) -> None:
    """Fill ``out`` with a node's gains from column ``low`` on."""
    own, strength = gains.strength[node], gains.strength[low:]
    decay = gains.decay[len(gains.strength) - 1 - node + low :]
    for j in range(len(out)):
        out[j] = -np.int32(own * strength[j] * decay[j] + 0.5)
    first, stop = gains.starts[node], gains.starts[node + 1]
    for at in range(first + np.searchsorted(gains.columns[first:stop], low), stop):
        column = gains.columns[at]
        if column >= low + len(out):
            break
        if column != node:
            out[column - low] += np.int32(gains.contacts[at] * gains.scale + 0.5)


@kernel
def table_cells(size: int) -> int:
    """The room that the tables of ``size`` nodes get."""
    return min(size * _stride(size), max(_KEPT_TABLE_CELLS, size * _stride(_window_width(size))))


@kernel
def sample_runs(
    gains: Gains,
    streams: IntArray,
    partitions: IntArray,
    totals: IntArray,
    most_communities: int,
    cancelled: IntArray,
) -> int:
    """Fill a partition and its summed gains per random stream. ``partitions`` marks the masked.

    Returns 0, or the number of communities of a run that had too many to merge.
    """
    cells = np.empty(table_cells(partitions.shape[1]), np.int32)
    tolerance = np.int64(_TOLERANCE)  # As a literal it would compile a second `_settle`.
    for run in range(len(streams)):
        labels, random = partitions[run], streams[run : run + 1]
        table: IntArray = cells[:0].reshape(0, 0)
        merged = False
        while True:
            table, moved = _settle(gains, labels, table, cells, tolerance, random, cancelled)
            if merged and not moved:
                break
            numbers = labels.copy()
            rows = number_by_position(numbers)
            if len(rows) > most_communities:
                return len(rows)
            between = _sum_between(gains, numbers, rows, table, cells, cancelled)
            groups, totals[run] = _merge(gains, between, random, cancelled)
            merged = _join(labels, numbers, rows, groups, table)
            if not merged:
                break
        number_by_position(labels)
    return 0


@kernel
def number_by_position(labels: IntArray) -> IntArray:
    """Renumber labels below ``len(labels)`` in order of first node. Returns the old ones."""
    numbers, old, count = np.zeros(len(labels), np.int32), np.empty(len(labels), np.int32), 0
    for i in range(len(labels)):
        label = labels[i]
        if label >= 0:
            if numbers[label] == 0:
                old[count] = label
                count += 1
                numbers[label] = count
            labels[i] = numbers[label] - 1
    return old[:count]


@kernel
def _settle(
    gains: Gains,
    labels: IntArray,
    table: IntArray,
    cells: IntArray,
    tolerance: _Whole,
    random: IntArray,
    cancelled: IntArray,
) -> tuple[IntArray, bool]:
    """Pass over the nodes until none moves. A ``table`` that is not kept is empty."""
    size, moves, moved, first = len(labels), 0, False, False
    for label in labels:
        first |= label == ALONE
    while not cancelled[0]:
        width, view = size, table
        if not len(table):
            height = size if first else len(number_by_position(labels))
            if first or moves > _BUSY_SHARE * size or height * _stride(size) > len(cells):
                width = _window_width(size)
            view = cells[: height * _stride(width)].reshape(height, _stride(width))
        sizes, moves = _sizes(labels, len(view)), 0
        for low in range(0, size, width):
            high = min(low + width, size)
            if not len(table):
                _load(gains, labels, sizes, view, low, high, cancelled)
            moves += _visit(
                gains, labels, sizes, view, low, high, first, tolerance, random, cancelled
            )
        if first:
            for i in range(size):
                labels[i] = i if labels[i] == ALONE else labels[i]
        elif width >= size:
            table = view
        if moves == 0:
            break
        moved, first = True, False
    return table, moved


@kernel
def _visit(
    gains: Gains,
    labels: IntArray,
    sizes: IntArray,
    table: IntArray,
    low: int,
    high: int,
    first: bool,
    tolerance: _Whole,
    random: IntArray,
    cancelled: IntArray,
) -> int:
    """Offer the nodes ``low`` to ``high`` a move each, and count those that take it."""
    dense, moves = gains.dense, 0
    scratch, rivals = np.empty(len(labels), np.int32), np.empty(_BLOCK, np.int32)
    alive, better = np.empty(len(table) + 1, np.uint32), np.empty(len(table) + 1, np.uint32)
    left, right = (0, len(labels)) if first else (low, high)
    for start in range(low, high, _BLOCK):
        if cancelled[0]:
            break
        block, count = labels[start : min(start + _BLOCK, high)], _list_alive(sizes, alive)
        # Most nodes have no better community, which a bound on their best rival shows.
        rivals[:] = _HIGHEST if first else _LOWEST
        for at in range(0 if first else count):
            _raise_rivals(rivals, block, table[alive[at], start - low :], alive[at])
        for node in range(start, start + len(block)):
            old, column = labels[node], node - low
            own = table[old, column] if old >= 0 else 0
            floor = np.int32(own + tolerance)
            if rivals[node - start] <= floor or old == MASKED:
                continue
            found, grouped = _find_better(table, column, alive[:count], sizes, own, floor, better)
            if not len(dense) and (first or grouped):
                compute_row(gains, node, left, scratch[left:right])
            row = dense[node] if len(dense) else scratch
            total = grouped + (_gain_of_lone(row, labels, own, floor) if first else 0)
            if total == 0:
                continue
            draw = _draw(random, total)
            if draw < grouped:
                new = _pick(table, column, better[:found], own, draw)
            else:
                new = _pick_lone(row, labels, own, floor, draw - grouped)
                alive[count], labels[new], sizes[new] = new, new, 1
                count += 1
                _start_row(gains, new, low, table[new, : high - low])
            labels[node] = new
            sizes[new] += 1
            _add(table[new], row[low:high])
            if old >= 0:
                sizes[old] -= 1
                _subtract(table[old], row[low:high])
            if not first:
                _raise_rivals(rivals, block, table[old, start - low :], np.uint32(old))
                _raise_rivals(rivals, block, table[new, start - low :], np.uint32(new))
            moves += 1
    return moves


@kernel
def _list_alive(sizes: IntArray, alive: IntArray) -> int:
    count = 0
    for label in range(len(sizes)):
        alive[count] = label
        count += sizes[label] > 0
    return count


@kernel
def _raise_rivals(rivals: IntArray, labels: IntArray, row: IntArray, label: _Whole) -> None:
    for i in range(len(labels)):
        rivals[i] = max(rivals[i], np.int32(_LOWEST) if labels[i] == np.int32(label) else row[i])


@kernel
def _find_better(
    table: IntArray,
    column: int,
    alive: IntArray,
    sizes: IntArray,
    own: int,
    floor: _Whole,
    better: IntArray,
) -> tuple[int, int]:
    """List the communities that a node likes above ``floor``. Returns their count and gain."""
    at, found, total = np.uint64(column), np.uint64(0), 0
    for i in range(len(alive)):
        better[found] = alive[i]
        found += np.uint64(table[alive[i], at] > floor)
    kept = 0
    for i in range(found):
        if sizes[better[i]]:
            better[kept] = better[i]
            total += table[better[i], at] - own
            kept += 1
    return kept, total


@kernel
def _pick(table: IntArray, column: int, better: IntArray, own: int, draw: _Whole) -> _Whole:
    for i in range(len(better)):
        draw -= table[better[i], column] - own
        if draw < 0:
            break
    return np.int64(better[i])


@kernel
def _gain_of_lone(row: IntArray, labels: IntArray, own: int, floor: _Whole) -> int:
    total = 0
    for j in range(len(row)):
        total += (row[j] - own) * ((labels[j] == ALONE) & (row[j] > floor))
    return total


@kernel
def _pick_lone(row: IntArray, labels: IntArray, own: int, floor: _Whole, draw: _Whole) -> int:
    low = 0
    for step in (_STEP, 1):
        while True:
            gain = _gain_of_lone(row[low : low + step], labels[low:], own, floor)
            if draw < gain:
                break
            draw -= gain
            low += step
    return low


@kernel
def _draw(random: IntArray, total: int) -> _Whole:
    """A whole number below ``total``, by the SplitMix64 generator."""
    random[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (random[0] ^ (random[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) % np.uint64(total))


@kernel
def _load(
    gains: Gains,
    labels: IntArray,
    sizes: IntArray,
    table: IntArray,
    low: int,
    high: int,
    cancelled: IntArray,
) -> None:
    """Make ``table`` hold the columns ``low`` to ``high``."""
    dense, scratch = gains.dense, np.empty(high - low, np.int32)
    for label in range(len(sizes)):
        if sizes[label]:
            table[label] = 0
    for node in range(len(labels)):
        if labels[node] < 0 or cancelled[0]:
            continue
        if len(dense):
            _add(table[labels[node]], dense[node, low:high])
        else:
            compute_row(gains, node, low, scratch)
            _add(table[labels[node]], scratch)


@kernel
def _start_row(gains: Gains, node: int, low: int, out: IntArray) -> None:
    if len(gains.dense):
        out[:] = 0
        _add(out, gains.dense[node, low : low + len(out)])
    else:
        compute_row(gains, node, low, out)


@kernel
def _sum_between(
    gains: Gains,
    numbers: IntArray,
    rows: IntArray,
    table: IntArray,
    cells: IntArray,
    cancelled: IntArray,
) -> IntArray:
    """The summed gains within and between communities, as a lower triangle."""
    size, count = len(numbers), len(rows)
    between, width, view = np.zeros((count, count), np.int64), size, table
    if not len(table):
        width, rows = _window_width(size), np.arange(count).astype(np.int32)
        view = cells[: count * _stride(width)].reshape(count, _stride(width))
    for low in range(0, size, width):
        high = min(low + width, size)
        if not len(table):
            _load(gains, numbers, _sizes(numbers, count), view, low, high, cancelled)
        for column in range(high - low):
            number = numbers[low + column]
            for other in range(0 if cancelled[0] else number + 1):
                between[np.uint32(number), other] += view[np.uint32(rows[other]), column]
    return between


@kernel
def _merge(
    gains: Gains, between: IntArray, random: IntArray, cancelled: IntArray
) -> tuple[IntArray, int]:
    """Move whole communities, level by level. Returns the group of each, and the summed gains."""
    groups = np.arange(len(between)).astype(np.int32)
    cells = np.empty(table_cells(len(between)), np.int32)
    while not cancelled[0]:
        size = len(between)
        labels, level = np.full(size, ALONE, np.int32), Gains(_narrow(between), *gains[1:])
        # Narrowing errs by under 1 a cell, so a gain above `size` is a true one.
        no_table = cells[:0].reshape(0, 0)
        if not _settle(level, labels, no_table, cells, _TOLERANCE + size, random, cancelled)[1]:
            break
        count = len(number_by_position(labels))
        coarser = np.zeros((count, count), np.int64)
        for i in range(size):
            for j in range(i + 1):
                a, b = max(labels[i], labels[j]), min(labels[i], labels[j])
                coarser[a, b] += between[i, j] * (2 if a == b and i != j else 1)
        between = coarser
        for i in range(len(groups)):
            groups[i] = labels[groups[i]]
    total = 0
    for i in range(len(between)):
        total += between[i, i]
    return groups, total


@kernel
def _narrow(between: IntArray) -> IntArray:
    """The symmetric matrix without its diagonal, halved until every row's sums fit 32 bits."""
    size, shift = len(between), 0
    sums, dense = np.zeros(size, np.int64), np.zeros((size, size), np.int32)
    for i in range(size):
        total = 0
        for j in range(i):
            total += abs(between[i, j])
            sums[j] += abs(between[i, j])
        sums[i] = total
    for row_sum in sums:
        while row_sum >> shift > LARGEST_SUM:
            shift += 1
    for i in range(size):
        for j in range(i):
            dense[i, j] = dense[j, i] = between[i, j] >> shift
    return dense


@kernel
def _join(
    labels: IntArray, numbers: IntArray, rows: IntArray, groups: IntArray, table: IntArray
) -> bool:
    """Merge each group's communities and their table rows. Returns whether any merged."""
    targets, count = np.empty(len(rows), np.int32), 0
    for number in range(len(rows)):
        if groups[number] == count:
            targets[count] = rows[number]
            count += 1
        elif len(table):
            _add(table[targets[groups[number]]], table[rows[number]])
    for i in range(len(labels)):
        if labels[i] >= 0:
            labels[i] = targets[groups[numbers[i]]]
    return count < len(rows)


@kernel
def _sizes(labels: IntArray, count: int) -> IntArray:
    sizes = np.zeros(count, np.int32)
    for label in labels:
        if label >= 0:
            sizes[label] += 1
    return sizes


@kernel
def _add(out: IntArray, row: IntArray) -> None:
    for j in range(len(row)):
        out[j] += row[j]


@kernel
def _subtract(out: IntArray, row: IntArray) -> None:
    for j in range(len(row)):
        out[j] -= row[j]


@kernel
def _window_width(size: int) -> int:
    return min(max(size // (_WINDOWS * _BLOCK), 1) * _BLOCK, _WIDEST_WINDOW, size)


@kernel
def _stride(width: int) -> int:
    """An odd number of cache lines, so that a column does not crowd into a few cache sets."""
    return ((width + 15) // 16 | 1) * 16
