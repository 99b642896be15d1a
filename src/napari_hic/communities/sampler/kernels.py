"""The kernels of iterated Louvain with gain-weighted moves.

The matrix ``A − γP`` is held as 32-bit fixed point. Sums are then exact: nothing drifts, equal
gains are equal, and every move raises a whole number, so a run must end. A node *likes* a
community by the sum of its gains with the members. A pass over the nodes learns the likes from a
`Table`, or, while a large map has too many communities for one, from the node's contacts. Both
skip only what cannot change a move, so they make the same moves.

The gains come either as ``dense`` tiles, with ``gains`` None, or are computed from ``gains`` as
needed. Numba drops the branches for an argument that is None, so small maps never compile those.

The kernels share one file because Numba's cache misses edits to a callee in another. They index
with unsigned numbers in their inner loops, which spares the test for negative indices.
"""

from typing import Any, NamedTuple

import numpy as np

from napari_hic.communities.sampler.prefetch import prefetch
from napari_hic.model.arrays import FloatArray, IntArray, kernel, lean_subkernel, subkernel

_Whole = int | np.integer[Any]

MASKED = -1
ALONE = -2  # A node that has not yet joined or been joined. Only the first pass has these.

LARGEST_SUM = 2**31 - 2**24  # Leaves room for every cell's rounding.
BLOCK = 128
"""The columns in a tile of dense gains, and the likes that share a subtotal."""
PADDING = 16
"""Gives a table's rows an odd number of cache lines, so that a column spreads over the cache."""

_LOWEST = -(2**31)
# With `_LOWEST`, the compiler would skip members by a masked store, which is slow on AMD's cores.
_NO_RIVAL = _LOWEST + 1
_TOLERANCE = 16
_FOUNDER = -3  # In place of an old community: the node is the first in its new one's row.
_ROWS_AHEAD, _NODES_AHEAD = 6, 2  # How early their cells are fetched.
_BUSY_SHARE = 0.7
_STRANDS = 4
_TABLE_CELLS, _FEWEST_TABLE_ROWS = 2**26, 2576


class Gains(NamedTuple):
    """What makes a row of ``A − γP``, whose diagonal is zero."""

    starts: IntArray
    """Per tile and node, where its contacts with that tile are stored; last, where they all end."""
    columns: IntArray
    contacts: IntArray
    strength: FloatArray
    """Scaled so that a cell of γP is two of these times a ``decay``."""
    decay: FloatArray
    """By ``j − i``, from ``1 − n`` to ``n − 1``."""


class Table(NamedTuple):
    """The likes of every node for every community, in tiles of columns that fit the cache.

    A move is only noted in the log. A tile catches up with the log when a pass comes to it.
    """

    tiles: IntArray
    """Tiles × communities × (columns and `PADDING`)."""
    rivals: IntArray
    """Per node, an upper bound on its liking for any community but its own."""
    log: IntArray
    """A ring of moves: the node, its old community and its new one."""
    seen: IntArray
    """Per tile, how many moves it has caught up with. The last is the number of all moves."""


# Runs


@kernel
def sample_runs(
    gains: Gains | None,
    dense: IntArray,
    tiles: IntArray,
    streams: IntArray,
    partitions: IntArray,
    totals: IntArray,
    most_communities: int,
    cancelled: IntArray,
) -> int:
    """Fill a partition and its summed gains per random stream. ``partitions`` marks the masked.

    ``tiles`` is room for a table. Returns 0, or the number of communities of a run that had too
    many to merge.
    """
    tolerance = np.int64(_TOLERANCE)  # As a literal it would compile a second `_settle`.
    for run in range(len(streams)):
        labels, random = partitions[run], streams[run : run + 1]
        table = _empty_table(tiles, len(labels))
        order: IntArray = labels[:0]
        while True:
            order, moved = _settle(gains, dense, table, labels, order, tolerance, random, cancelled)
            if cancelled[0] or not moved:
                break
            numbers = labels.copy()
            rows = number_by_position(numbers)
            if len(rows) > most_communities:
                return len(rows)
            between = np.zeros((len(rows), len(rows)), np.int64)
            has_table = len(dense) > 0 or len(order) > 0
            if has_table:
                _sum_by_table(table, numbers, rows, between)
            elif gains is not None:
                _sum_by_contacts(gains, numbers, between, cancelled)
            groups, totals[run] = _merge(between, random, cancelled)
            if not _join(labels, numbers, rows, groups, tiles if has_table else tiles[:0]):
                break
        number_by_position(labels)
    return 0


@subkernel
def _settle(
    gains: Gains | None,
    dense: IntArray,
    table: Table,
    labels: IntArray,
    order: IntArray,
    tolerance: _Whole,
    random: IntArray,
    cancelled: IntArray,
) -> tuple[IntArray, bool]:
    """Pass over the nodes until none moves. Returns the fixed order, and whether any moved.

    A draw runs through the communities in an order, so what a seed gives depends on it. In the
    first pass it is that of their founders. It is then that of their first nodes, renewed for each
    pass until the run is calm, and fixed from there on. An ``order`` that is not fixed is empty.
    """
    size, moves, moved, fixed = len(labels), 0, False, len(order) > 0
    first = bounded = bool(0)  # A literal False would compile each pass a second time.
    for label in labels:
        first |= label == ALONE
    if first:
        order = _count_up(size)
    while not cancelled[0]:
        if not fixed and not first:
            if gains is not None:
                number_by_position(labels)
            order = number_by_position(labels.copy())
            fixed = size <= BLOCK or (moves <= _BUSY_SHARE * size and len(order) <= most_rows(size))
            if gains is not None and fixed:
                _start_table(table, labels)
        if len(dense) or fixed:
            moves = _pass_by_table(
                gains, dense, table, labels, order, first, bounded, tolerance, random, cancelled
            )
            bounded = not first
        elif gains is not None:
            moves = _pass_by_contacts(gains, labels, first, tolerance, random, cancelled)
        if moves == 0:
            break
        moved, first = True, False
    return order[: len(order) * fixed], moved


@kernel
def most_rows(size: int) -> int:
    """How many communities a table of ``size`` nodes may have, if its gains are not stored."""
    row_cells = ((size + PADDING - 1) // PADDING | 1) * PADDING
    return min(size, max(_TABLE_CELLS, size * _FEWEST_TABLE_ROWS) // row_cells)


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


@subkernel
def _count_up(size: int) -> IntArray:
    """Like ``np.arange``, which is slower to compile."""
    numbers = np.empty(size, np.int32)
    for i in range(size):
        numbers[i] = i
    return numbers


# Drawing a move


@lean_subkernel
def _set_subtotals(
    likes: IntArray, start: _Whole, stop: int, own: _Whole, floor: _Whole, subtotals: IntArray
) -> None:
    """Per `BLOCK` of likes, what those above ``floor`` gain over ``own``. Pads the last block."""
    for j in range(np.uint64(stop), np.uint64(stop + -stop % BLOCK)):
        likes[j] = _LOWEST
    for low in range(start, stop, BLOCK):
        total, count = np.int32(0), np.int32(0)  # Any of a node's likes add up within 32 bits.
        for j in range(BLOCK):
            like = likes[np.uint64(low + j)]
            total = np.int32(total + (like if like > floor else 0))
            count = np.int32(count + (like > floor))
        subtotals[low // BLOCK] = total - count * own


@lean_subkernel
def _choose(
    likes: IntArray, subtotals: IntArray, blocks: int, own: _Whole, floor: _Whole, random: IntArray
) -> int:
    """The place of a like above ``floor``, drawn in proportion to its gain; −1 if there is none.

    The likes in that place's block are replaced by their gains.
    """
    total, block = 0, 0
    for at in range(blocks):
        total += subtotals[at]
    if total == 0:
        return -1
    random[0] += np.uint64(0x9E3779B97F4A7C15)  # The SplitMix64 generator.
    bits = (random[0] ^ (random[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    draw = np.int64((bits ^ (bits >> np.uint64(31))) % np.uint64(total))
    while draw >= subtotals[np.uint32(block)]:
        draw -= subtotals[np.uint32(block)]
        block += 1
    for j in range(BLOCK):
        like = likes[np.uint64(block * BLOCK + j)]
        likes[np.uint64(block * BLOCK + j)] = np.int32(like - own) if like > floor else np.int32(0)
    for place in range(block * BLOCK, (block + 1) * BLOCK):
        draw -= np.uint32(likes[np.uint64(place)])  # A gain can need all 32 bits.
        if draw < 0:
            break
    return place


# A pass by the table


@subkernel
def _pass_by_table(
    gains: Gains | None,
    dense: IntArray,
    table: Table,
    labels: IntArray,
    order: IntArray,
    first: bool,
    bounded: bool,
    tolerance: _Whole,
    random: IntArray,
    cancelled: IntArray,
) -> int:
    """Offer each node a move, and count those that take it. If ``bounded``, the rivals hold.

    Only a community that some node of the tile likes above 0 can pass a floor of 0 or more, so
    those are listed as ``liked`` whenever the rivals are renewed.
    """
    size, width, moves = len(labels), table.tiles.shape[2] - PADDING, 0
    sizes, lone = _head_counts(labels)
    alive, liked = np.empty(size + 1, np.int32), np.empty(size + 1, np.int32)
    is_liked, likes = np.empty(size, np.int32), np.empty(2 * (size + BLOCK), np.int32)
    subtotals = np.empty(len(likes) // BLOCK + 1, np.int64)
    for index in range(len(table.tiles)):
        if cancelled[0]:
            break
        tile, low = table.tiles[index], index * width
        block, rivals = labels[low : low + width], table.rivals[low : low + width]
        count = liked_count = _select(order, len(order), sizes, alive)
        rows = dense[index] if len(dense) else np.empty((1, len(block)), np.int32)
        since = table.seen[index]
        _catch_up(gains, rows, table, index)
        # After few moves, it is quicker to raise the rivals by the rows that they changed.
        renew = not bounded or 3 * (table.seen[-1] - since) > count
        if renew:
            _renew_rivals(rivals, block, tile, alive[:count], is_liked)
            liked_count = _select(alive, count, is_liked, liked)
        else:
            _raise_by_moves(rivals, block, tile, table, since)

        for column in range(len(block)):
            node, old = low + column, np.int64(block[column])
            own = np.int64(tile[np.uint32(old), column] if old >= 0 else 0)
            floor = np.int32(own + tolerance)
            if old == MASKED or (rivals[column] <= floor and not first):
                continue
            prefetch(rows, node * BLOCK, BLOCK)
            if floor < 0:  # An emptied community, whose likes are 0, would seem better.
                count = _select(alive, count, sizes, alive)
            offered, offers = (liked, liked_count) if renew and floor >= 0 else (alive, count)
            for at in range(offers):
                likes[at] = tile[np.uint32(offered[at]), column]
            _set_subtotals(likes, np.int64(0), offers, own, floor, subtotals)
            blocks = (offers + BLOCK - 1) // BLOCK
            if first:
                _offer_lone(dense, node, labels, lone, likes, blocks, own, floor, subtotals)
            place = _choose(likes, subtotals, blocks + first * len(lone), own, floor, random)
            if place < 0:
                best = _best_rival(likes, offered, offers, old)
                rivals[column] = best if offers == count else max(best, 0)
                continue

            new = np.int64(offered[place]) if place < offers else place - blocks * BLOCK
            if place >= offers:
                _move(table, labels, sizes, lone, new, new)
                alive[count], liked[liked_count], is_liked[new] = new, new, 1
                count, liked_count = count + 1, liked_count + 1
            _move(table, labels, sizes, lone, node, new)
            _catch_up(gains, rows, table, index)
            left = old if old >= 0 else new
            if not first:
                _raise_rivals(rivals, block, tile, np.uint32(left))
                _raise_rivals(rivals, block, tile, np.uint32(new))
            if renew and not (is_liked[new] and is_liked[left]):
                is_liked[new] = is_liked[left] = 1
                liked_count = _select(alive, count, is_liked, liked)
            moves += 1
    _found_the_rest(table, labels, sizes, lone)
    return moves


@lean_subkernel
def _found_the_rest(table: Table, labels: IntArray, sizes: IntArray, lone: IntArray) -> None:
    """Give each node that is still alone a community of its own."""
    for index in range(len(lone)):
        node = index * BLOCK
        while lone[index]:
            if labels[node] == ALONE:
                _move(table, labels, sizes, lone, node, node)
            node += 1


@subkernel
def _head_counts(labels: IntArray) -> tuple[IntArray, IntArray]:
    """The members of each community, and the nodes of each `BLOCK` that are alone."""
    sizes = np.zeros(len(labels), np.int32)
    lone = np.zeros((len(labels) + BLOCK - 1) // BLOCK, np.int32)
    for node in range(len(labels)):
        if labels[node] >= 0:
            sizes[np.uint32(labels[node])] += 1
        elif labels[node] == ALONE:
            lone[node // BLOCK] += 1
    return sizes, lone


@lean_subkernel
def _move(
    table: Table, labels: IntArray, sizes: IntArray, lone: IntArray, node: _Whole, new: _Whole
) -> None:
    """Put a node in a community, and log it."""
    old, at = labels[node], table.seen[-1] % len(table.log)
    table.log[at, 0], table.log[at, 1], table.log[at, 2] = (
        node,
        old if sizes[new] else _FOUNDER,
        new,
    )
    table.seen[-1] += 1
    labels[node] = new
    sizes[new] += 1
    if old >= 0:
        sizes[old] -= 1
    else:
        lone[node // BLOCK] -= 1


@lean_subkernel
def _offer_lone(
    dense: IntArray,
    node: int,
    labels: IntArray,
    lone: IntArray,
    likes: IntArray,
    blocks: int,
    own: _Whole,
    floor: _Whole,
    subtotals: IntArray,
) -> None:
    """Put the likes for the nodes that are alone after the first ``blocks``."""
    for index in range(len(lone)):
        subtotals[blocks + index] = 0
        if lone[index]:
            low, start = index * BLOCK, (blocks + index) * BLOCK
            width = min(BLOCK, len(labels) - low)
            prefetch(dense, (index * len(labels) + node + _NODES_AHEAD) * BLOCK, BLOCK)
            for j in range(np.uint64(width)):
                like, label = dense[index, np.uint32(node), j], labels[np.uint64(low) + j]
                likes[np.uint64(start) + j] = like if label == ALONE else _LOWEST
            _set_subtotals(likes, start, start + width, own, floor, subtotals)


@lean_subkernel
def _select(labels: IntArray, count: int, wanted: IntArray, out: IntArray) -> int:
    """List those of the first ``count`` labels whose ``wanted`` is not 0, and count them."""
    found = 0
    for at in range(count):
        label = np.uint32(labels[at])
        out[np.uint32(found)] = label
        found += wanted[label] != 0
    return found


@lean_subkernel
def _renew_rivals(
    rivals: IntArray, labels: IntArray, tile: IntArray, alive: IntArray, is_liked: IntArray
) -> None:
    for j in range(len(rivals)):
        rivals[j] = _LOWEST
    for at in range(len(alive)):
        prefetch(tile, alive[min(at + _ROWS_AHEAD, len(alive) - 1)] * tile.shape[1], BLOCK)
        label = np.uint32(alive[at])
        is_liked[label] = _raise_rivals(rivals, labels, tile, label) > 0


@lean_subkernel
def _raise_by_moves(
    rivals: IntArray, labels: IntArray, tile: IntArray, table: Table, since: int
) -> None:
    for move in range(since, table.seen[-1]):
        for side in range(1, 3):
            _raise_rivals(rivals, labels, tile, np.uint32(table.log[move % len(table.log), side]))


@lean_subkernel
def _raise_rivals(rivals: IntArray, labels: IntArray, tile: IntArray, label: _Whole) -> _Whole:
    """Make a community a rival for all but its members. Returns the most that any node likes it."""
    most = np.int32(_LOWEST)
    for j in range(len(labels)):
        like = tile[label, j]
        rivals[j] = max(rivals[j], np.int32(_NO_RIVAL) if labels[j] == np.int32(label) else like)
        most = max(most, like)
    return most


@lean_subkernel
def _best_rival(likes: IntArray, labels: IntArray, count: int, own_label: _Whole) -> _Whole:
    best = np.int32(_LOWEST)
    for at in range(count):
        best = max(best, np.int32(_LOWEST) if labels[at] == own_label else likes[at])
    return best


@subkernel
def _empty_table(tiles: IntArray, size: int) -> Table:
    # A tile is behind by at most a pass, in which each node can found a community and move.
    log = np.empty((4 * size, 3), np.int32)
    return Table(tiles, np.empty(size, np.int32), log, np.zeros(len(tiles) + 1, np.int64))


@subkernel
def _start_table(table: Table, labels: IntArray) -> None:
    """Log every node's move into its community."""
    joined = np.full(len(labels), ALONE, np.int32)
    sizes, lone = _head_counts(joined)
    for node in range(len(labels)):
        if labels[node] >= 0:
            _move(table, joined, sizes, lone, node, np.int64(labels[node]))


@lean_subkernel
def _catch_up(gains: Gains | None, rows: IntArray, table: Table, index: int) -> None:
    """Make the logged moves in a tile. ``rows`` has its gains, or room to compute one node's.

    For stored gains this calls no other kernel, so Numba need not count references at each move.
    """
    tile, log, width = table.tiles[index], table.log, BLOCK
    if gains is not None:
        width = rows.shape[1]
    at = table.seen[index] % len(log)
    for left in range(table.seen[-1] - table.seen[index], 0, -1):
        if gains is None and left > _ROWS_AHEAD:
            later = at + _ROWS_AHEAD - len(log) * (at + _ROWS_AHEAD >= len(log))
            prefetch(rows, log[later, 0] * BLOCK, BLOCK)
            prefetch(tile, max(log[later, 1], 0) * (BLOCK + PADDING), BLOCK)
            prefetch(tile, log[later, 2] * (BLOCK + PADDING), BLOCK)
        row, old, new = np.uint32(log[at, 0]), log[at, 1], np.uint32(log[at, 2])
        at = at + 1 if at + 1 < len(log) else 0
        if gains is not None:
            if left > _ROWS_AHEAD:
                ahead = gains.starts[index, log[(at + _ROWS_AHEAD - 1) % len(log), 0]]
                prefetch(gains.columns, ahead, 1)
                prefetch(gains.contacts, ahead, 1)
            first, stop = gains.starts[index, row], gains.starts[index + 1, row]
            low = index * (tile.shape[1] - PADDING)
            _compute_gains(gains, np.int64(row), low, first, stop, rows[0])
            row = np.uint32(0)
        if old == _FOUNDER:
            for j in range(width):
                tile[new, j] = rows[row, j]
            continue
        for j in range(width):
            tile[new, j] += rows[row, j]
        if old >= 0:
            for j in range(width):
                tile[np.uint32(old), j] -= rows[row, j]
    table.seen[index] = table.seen[-1]


# A pass by the contacts


@subkernel
def _pass_by_contacts(
    gains: Gains,
    labels: IntArray,
    first: bool,
    tolerance: _Whole,
    random: IntArray,
    cancelled: IntArray,
) -> int:
    """Like `_pass_by_table`, for communities that are numbered by position, or all alone.

    Here a community is named by its place in the order of the draw. In the first pass, the places
    of the founders are followed by those of communities founded in this block, and then by those
    of the nodes that are alone. A community's members are linked from ``heads`` by ``links``.
    """
    size, moves, fresh = len(labels), 0, 0
    lone_start = size + BLOCK
    count = lone_start + size if first else labels.max() + 1
    places, links = np.full(size, count, np.uint32), np.empty(size, np.int32)
    subtotals, founders = np.zeros(count // BLOCK + 1, np.int64), np.empty(BLOCK, np.int64)
    likes = np.zeros(len(subtotals) * BLOCK, np.int32)
    heads = np.full(len(likes), -1, np.int32)
    touched, queue = np.empty(size + 1, np.uint32), np.empty(2 * size + 1, np.int32)
    for node in range(size):
        if labels[node] != MASKED:
            _enter(places, heads, links, node, lone_start + node if first else labels[node])
    for node in range(size):
        if labels[node] != MASKED and not cancelled[0]:
            old, touches = np.int64(places[node]), _touch(gains, node, places, likes, touched)
            member = heads[old]
            while member >= 0:
                likes[old] -= _expected(gains, node, np.uint32(member))
                member = links[member]
            own = np.int64(likes[old])
            floor = np.int32(own + tolerance)
            if floor >= 0:
                _weigh_touched(
                    gains, node, places, heads, links, touched[:touches], queue, likes, own, floor,
                    subtotals,
                )  # fmt: skip
            else:
                _weigh_all(gains, node, places, heads, queue[:size], likes)
                _set_subtotals(likes, np.int64(0), count, own, floor, subtotals)
            new = _choose(likes, subtotals, len(subtotals), own, floor, random)
            subtotals[:], likes[old] = 0, 0
            _clear(likes, touched[:touches], floor)
            if new >= lone_start:
                founders[fresh] = new - lone_start
                _rename(places, heads, links, new, size + fresh)
                new, fresh = size + fresh, fresh + 1
            if new >= 0:
                _leave(heads, links, node, old)
                _enter(places, heads, links, node, new)
                moves += 1
        if (node + 1) % BLOCK == 0 or node + 1 == size:
            for at in range(fresh):
                _rename(places, heads, links, size + at, founders[at])
            fresh = 0
    for node in range(size):
        if labels[node] != MASKED:
            labels[node] = places[node] if places[node] < lone_start else node
    return moves


@lean_subkernel
def _touch(gains: Gains, node: int, places: IntArray, likes: IntArray, touched: IntArray) -> int:
    """Add a node's contacts to its likes. Lists and counts the communities that it touches."""
    count = np.uint64(0)
    for at in range(np.uint64(gains.starts[0, node]), np.uint64(gains.starts[-1, node])):
        place, contact = places[np.uint32(gains.columns[at])], gains.contacts[at]
        touched[count] = place
        count += np.uint64((likes[place] == 0) & (contact > 0))
        likes[place] += contact
    return np.int64(count)  # type: ignore[return-value]


@lean_subkernel
def _weigh_touched(
    gains: Gains,
    node: int,
    places: IntArray,
    heads: IntArray,
    links: IntArray,
    touched: IntArray,
    queue: IntArray,
    likes: IntArray,
    own: _Whole,
    floor: _Whole,
    subtotals: IntArray,
) -> None:
    """Take the null model from the likes for as long as they stay above ``floor``, and total them.

    The null model only lowers a like, so no untouched community can pass a floor of 0 or more. The
    communities take turns in a queue of members, which leaves no branch to mispredict.
    """
    end, one = np.uint64(0), np.uint64(1)
    for place in touched:
        queue[end] = heads[place]
        end += np.uint64((likes[place] > floor) & (heads[place] >= 0))
    at, candidates = np.uint64(0), end
    while at < end:
        member = np.uint32(queue[at])
        place, following = places[member], links[member]
        like = np.int32(likes[place] - _expected(gains, node, member))
        likes[place], queue[end] = like, following
        end += np.uint64((like > floor) & (following >= 0))
        at += one
    for at in range(candidates):  # type: ignore[assignment]
        place = places[np.uint32(queue[at])]
        subtotals[place // np.uint32(BLOCK)] += (likes[place] - own) * (likes[place] > floor)


@lean_subkernel
def _weigh_all(
    gains: Gains, node: int, places: IntArray, heads: IntArray, row: IntArray, likes: IntArray
) -> None:
    """Set the likes for all communities."""
    for place in range(len(likes)):
        likes[place] = _LOWEST if heads[place] < 0 else 0
    _compute_row(gains, node, row)
    # Neighbors share communities, so taken in order each sum would wait for the one before.
    part = np.uint64(len(row) // _STRANDS)
    for j in range(part):
        for strand in range(np.uint64(_STRANDS)):
            likes[places[strand * part + j]] += row[strand * part + j]
    for j in range(part * np.uint64(_STRANDS), np.uint64(len(row))):
        likes[places[j]] += row[j]


@lean_subkernel
def _clear(likes: IntArray, touched: IntArray, floor: _Whole) -> None:
    """Zero the likes again. Only a floor below 0 has set more than the touched ones."""
    for place in range(len(likes) if floor < 0 else 0):
        likes[place] = 0
    for place in touched:
        likes[place] = 0


@lean_subkernel
def _enter(places: IntArray, heads: IntArray, links: IntArray, node: int, place: _Whole) -> None:
    places[node], links[node], heads[place] = place, heads[place], node


@lean_subkernel
def _leave(heads: IntArray, links: IntArray, node: int, place: _Whole) -> None:
    if heads[place] == node:
        heads[place] = links[node]
        return
    member = heads[place]
    while links[member] != node:
        member = links[member]
    links[member] = links[node]


@lean_subkernel
def _rename(places: IntArray, heads: IntArray, links: IntArray, old: _Whole, new: _Whole) -> None:
    member = heads[new] = heads[old]
    heads[old] = -1
    while member >= 0:
        places[member], member = new, links[member]


# The gains


@kernel
def store_rows(upper: Gains, index: int, row: IntArray, dense: IntArray) -> None:
    """Fill the rows of a tile's nodes above the diagonal. ``dense`` is tiles × nodes × `BLOCK`.

    ``row`` is room for a row, and 0 beyond the last node.
    """
    size, low = len(upper.strength), index * BLOCK
    for node in range(low, min(low + BLOCK, size)):
        first, stop = upper.starts[0, node], upper.starts[1, node]
        _compute_gains(upper, node, low, first, stop, row[low:size])
        _store_row(row[low:], node, dense[index:])


@lean_subkernel
def _store_row(row: IntArray, node: int, dense: IntArray) -> None:
    for index in range(len(dense)):
        for j in range(np.uint64(dense.shape[2])):
            dense[index, node, j] = row[np.uint64(index * BLOCK) + j]


@lean_subkernel
def _compute_row(gains: Gains, node: int, row: IntArray) -> None:
    _compute_gains(gains, node, np.int64(0), gains.starts[0, node], gains.starts[-1, node], row)


@lean_subkernel
def _compute_gains(
    gains: Gains, node: _Whole, low: _Whole, first: int, stop: int, out: IntArray
) -> None:
    """A node's gains from column ``low`` on, whose contacts are stored from ``first``."""
    for j in range(np.uint64(len(out))):
        out[j] = -_expected(gains, node, np.uint64(low) + j)
    for at in range(np.uint64(first), np.uint64(stop)):
        out[np.uint32(gains.columns[at] - low)] += gains.contacts[at]


@lean_subkernel
def _expected(gains: Gains, node: _Whole, other: _Whole) -> _Whole:
    decay = gains.decay[np.uint64(len(gains.strength) - 1 - node) + other]
    return np.int32(gains.strength[np.uint32(node)] * gains.strength[other] * decay + 0.5)


# Merging communities


@lean_subkernel
def _sum_by_table(table: Table, numbers: IntArray, rows: IntArray, between: IntArray) -> None:
    """Sum the gains within and between communities, as a lower triangle."""
    width = table.tiles.shape[2] - PADDING
    for node in range(len(numbers)):
        index, column, number = np.uint32(node // width), np.uint32(node % width), numbers[node]
        for other in range(number + 1):
            between[np.uint32(number), other] += table.tiles[index, np.uint32(rows[other]), column]


@subkernel
def _sum_by_contacts(
    gains: Gains, numbers: IntArray, between: IntArray, cancelled: IntArray
) -> None:
    """Like `_sum_by_table`."""
    row = np.empty(len(numbers), np.int32)
    for node in range(len(numbers)):
        if numbers[node] >= 0 and not cancelled[0]:
            _compute_row(gains, node, row)
            for j in range(len(row)):
                if 0 <= numbers[j] <= numbers[node]:
                    between[numbers[node], numbers[j]] += row[j]


@subkernel
def _merge(between: IntArray, random: IntArray, cancelled: IntArray) -> tuple[IntArray, int]:
    """Move whole communities, level by level. Returns the group of each, and the summed gains."""
    groups = _count_up(len(between))
    while not cancelled[0]:
        size, dense, labels = len(between), _narrow(between), np.empty(len(between), np.int32)
        labels[:] = ALONE
        table = _empty_table(np.empty((len(dense), size, BLOCK + PADDING), np.int32), size)
        # Narrowing errs by under 1 a cell, so a gain above `size` is a true one.
        tolerance = _TOLERANCE + size
        if not _settle(None, dense, table, labels, labels[:0], tolerance, random, cancelled)[1]:
            break
        between = _coarsen(between, labels, len(number_by_position(labels)))
        for i in range(len(groups)):
            groups[i] = labels[groups[i]]
    total = 0
    for i in range(len(between)):
        total += between[i, i]
    return groups, total


@subkernel
def _coarsen(between: IntArray, labels: IntArray, count: int) -> IntArray:
    """The lower triangle of the sums between groups. Its diagonal counts each pair twice."""
    coarser = np.zeros((count, count), np.int64)
    for i in range(len(labels)):
        ours = np.uint32(labels[i])
        for j in range(i):
            theirs = np.uint32(labels[j])
            coarser[max(ours, theirs), min(ours, theirs)] += between[i, j]
    for label in range(count):
        coarser[label, label] *= 2
    for i in range(len(labels)):
        coarser[labels[i], labels[i]] += between[i, i]
    return coarser


@subkernel
def _narrow(between: IntArray) -> IntArray:
    """Dense gains from a lower triangle, halved until every row's sums fit 32 bits."""
    size, shift = len(between), 0
    sums, count = np.zeros(size, np.int64), (size + BLOCK - 1) // BLOCK
    for i in range(size):
        total = 0
        for j in range(i):
            total += abs(between[i, j])
            sums[j] += abs(between[i, j])
        sums[i] = total
    for row_sum in sums:
        while row_sum >> shift > LARGEST_SUM:
            shift += 1
    dense, row = np.empty((count, size, BLOCK), np.int32), np.zeros(count * BLOCK, np.int32)
    for i in range(size):
        for j in range(i):
            row[j] = between[i, j] >> shift
        row[i] = 0
        for below in range(np.uint64(i + 1), np.uint64(size)):
            row[below] = between[below, i] >> shift
        _store_row(row, i, dense)
    return dense


@subkernel
def _join(
    labels: IntArray, numbers: IntArray, rows: IntArray, groups: IntArray, tiles: IntArray
) -> bool:
    """Merge each group's communities and their table rows. Returns whether any merged."""
    targets, count = np.empty(len(rows), np.int32), 0
    for number in range(len(rows)):
        if groups[number] == count:
            targets[count] = rows[number]
            count += 1
            continue
        target, row = np.uint32(targets[groups[number]]), np.uint32(rows[number])
        for index in range(len(tiles)):
            for j in range(tiles.shape[2]):
                tiles[index, target, j] += tiles[index, row, j]
    for i in range(len(labels)):
        if labels[i] >= 0:
            labels[i] = targets[groups[numbers[i]]]
    return count < len(rows)
