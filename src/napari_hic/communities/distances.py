"""Distances between partitions, from the Jaccard index of their best-matching communities."""

from functools import partial

import numpy as np

from napari_hic.model.arrays import FloatArray, IntArray, kernel
from napari_hic.model.errors import TooLargeError
from napari_hic.model.runtime.memory import available_bytes, shortage
from napari_hic.model.runtime.parallel import parallel_map

_BINS_PER_TASK = 10_000_000
_BYTES_PER_PAIR = 12


def check_pairs_fit(runs: int) -> None:
    """Refuse a number of runs whose distances would not fit in memory."""
    if (needed := _BYTES_PER_PAIR * runs**2) > (free := available_bytes()):
        raise TooLargeError(
            f"Comparing {runs:,} runs needs {shortage(needed)}; use at most "
            f"{int((0.8 * free / _BYTES_PER_PAIR) ** 0.5):,} runs."
        )


def partition_distances(partitions: IntArray, workers: int | None = None) -> FloatArray:
    """Runs × runs (float32), for partitions that are numbered from 0 and mask the same bins."""
    check_pairs_fit(len(partitions))
    seen: dict[bytes, int] = {}
    kinds = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in partitions])
    firsts = np.unique(kinds, return_index=True)[1]
    labels = np.ascontiguousarray(partitions[firsts][:, partitions[0] >= 0], np.int32)
    labels = labels.view(np.uint32)
    count = int(labels.max()) + 1
    sizes = np.array([np.bincount(row, minlength=count) for row in labels], np.float64)
    distances = np.zeros((len(labels), len(labels)), np.float32)

    tile = max(int((_BINS_PER_TASK / labels.shape[1]) ** 0.5), 1)
    tiles = [(i, j) for i in range(0, len(labels), tile) for j in range(0, i + 1, tile)]
    work = partial(_measure_tile, labels, sizes, distances, tile)
    for _ in parallel_map(work, tiles, stage="Comparing partitions", workers=workers):
        pass
    return distances if len(labels) == len(kinds) else distances[kinds][:, kinds]


def mean_of_pairs(distances: FloatArray) -> float:
    """The mean distance between two different runs."""
    return float(distances.sum(dtype=np.float64) / (len(distances) * (len(distances) - 1)))


def _measure_tile(
    labels: IntArray, sizes: FloatArray, distances: FloatArray, tile: int, corner: tuple[int, int]
) -> None:
    top, left = corner
    orders = np.argsort(labels[top : top + tile], axis=1, kind="stable").astype(np.uint32)
    _measure(labels, sizes, orders, top, left, left + tile, distances)


@kernel
def _measure(
    labels: IntArray,
    sizes: FloatArray,
    orders: IntArray,
    top: int,
    left: int,
    right: int,
    distances: FloatArray,
) -> None:
    """Compare partitions below the diagonal. ``orders`` sorts the bins of each by community.

    In that order the other partition's labels come in runs, and each run is counted at once.
    The loops have no branches, as the labels would defeat their prediction.
    """
    nodes, count, one = labels.shape[1], sizes.shape[1], np.uint64(1)
    ours, cuts = np.empty(nodes, np.uint32), np.empty(nodes + 1, np.uint32)
    overlaps, cells = np.zeros(nodes, np.uint32), np.empty(nodes, np.uint32)
    owners, slots = np.empty(count, np.int64), np.zeros(count, np.uint64)
    best_ours, best_theirs = np.empty(count), np.empty(count)
    for p in range(top, top + len(orders)):
        order = orders[p - top]
        for i in range(nodes):
            ours[i] = labels[p, order[i]]
        for q in range(left, min(right, p)):
            theirs, runs, previous = labels[q], np.uint64(0), np.int64(-1)
            for i in range(nodes):
                pair = np.int64(ours[i]) << 32 | np.int64(theirs[order[i]])
                cuts[runs] = i
                runs += np.uint64(pair != previous)
                previous = pair
            cuts[runs] = nodes
            owners[:], used = -1, np.uint64(0)
            for run in range(np.int64(runs)):
                at = cuts[run]
                a, b = ours[at], theirs[order[at]]
                new = np.uint64(owners[b] != a)
                slot = new * used + (one - new) * slots[b]
                owners[b], slots[b], cells[slot] = a, slot, at
                overlaps[slot] += cuts[run + 1] - at
                used += new
            best_ours[:], best_theirs[:] = 0.0, 0.0
            for cell in range(np.int64(used)):
                a, b = ours[cells[cell]], theirs[order[cells[cell]]]
                jaccard = overlaps[cell] / (sizes[p, a] + sizes[q, b] - overlaps[cell])
                best_ours[a] = max(best_ours[a], jaccard)
                best_theirs[b] = max(best_theirs[b], jaccard)
                overlaps[cell] = 0
            matched = 0.0
            for c in range(count):
                matched += sizes[p, c] * best_ours[c] + sizes[q, c] * best_theirs[c]
            distances[p, q] = distances[q, p] = 1 - matched / (2 * nodes)
