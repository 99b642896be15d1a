"""Giving the Louvain kernels their memory, and spreading their runs over the workers."""

import math
from threading import local

import numpy as np

from napari_hic.communities.sampler.kernels import (
    BLOCK,
    PADDING,
    Gains,
    most_rows,
    sample_runs,
    store_rows,
)
from napari_hic.communities.sampler.layouts import in_whole_rows, mirror
from napari_hic.model.arrays import IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.errors import TooLargeError
from napari_hic.model.runtime.memory import available_bytes, require_memory
from napari_hic.model.runtime.parallel import parallel_map, workers_that_fit
from napari_hic.model.runtime.progress import check_cancelled, current_monitor

_ALWAYS_DENSE_BINS = 4096
# Rows that are computed as needed come in wide pieces, since each has its contacts to fetch.
_COMPUTED_TILE_WIDTH = 8 * BLOCK
_CELLS_PER_TASK = 50_000_000
_BYTES_PER_COMMUNITY_PAIR = 24
_CACHE_LINE = 64


def sample(
    upper: Gains,
    bins: Bins,
    streams: IntArray,
    partitions: IntArray,
    totals: IntArray,
    workers: int | None,
) -> None:
    """Fill a partition and its summed gains per random stream. ``partitions`` marks the masked."""
    size, runs = len(bins), len(streams)
    is_dense = _is_dense(size, len(upper.contacts))
    dense = _stored(upper, bins) if is_dense else np.empty((0, 0, 0), np.int32)
    shape = _table_shape(size, is_dense)
    table_bytes = 4 * math.prod(shape)
    require_memory(2 * table_bytes, "Louvain sampling", bins, growth=1 + is_dense)
    free = available_bytes()
    workers = min(workers_that_fit(workers, 4 * table_bytes), max(runs, 1))
    most = int((max(free / workers - table_bytes, table_bytes) / _BYTES_PER_COMMUNITY_PAIR) ** 0.5)
    computed, own = None if is_dense else in_whole_rows(upper, _COMPUTED_TILE_WIDTH), local()

    def work(batch: slice) -> None:
        if not hasattr(own, "tiles"):
            own.tiles = _aligned(shape)
        arrays = (dense, own.tiles, streams[batch], partitions[batch], totals[batch])
        too_many = sample_runs(computed, *arrays, most, current_monitor().flag)
        check_cancelled()
        if too_many:
            raise TooLargeError(
                f"This gamma gives {too_many:,} communities, and there is memory to merge "
                f"{most:,}; use a smaller gamma, larger bins or fewer workers."
            )

    step = max(min(_CELLS_PER_TASK // size**2, runs // (4 * workers)), 1)
    batches = [slice(start, start + step) for start in range(0, runs, step)]
    for _ in parallel_map(work, batches, stage="Sampling partitions", workers=workers):
        pass


def bytes_per_run(size: int, pixels: int) -> int:
    """The room for a run that has gains of its own: for them, its table and its merging."""
    return 20 * math.prod(_table_shape(size, _is_dense(size, pixels)))


def _is_dense(size: int, pixels: int) -> bool:
    """Beyond small maps, rows are stored only where a third of the cells have contacts."""
    return size <= _ALWAYS_DENSE_BINS or size**2 <= 6 * pixels


def _table_shape(size: int, is_dense: bool) -> tuple[int, int, int]:
    rows, width = (size, BLOCK) if is_dense else (most_rows(size), _COMPUTED_TILE_WIDTH)
    return math.ceil(size / width), rows, width + PADDING


def _stored(upper: Gains, bins: Bins) -> IntArray:
    size = len(bins)
    require_memory(4 * size**2, "A network", bins)
    dense = _aligned((math.ceil(size / BLOCK), size, BLOCK))
    row = np.zeros(len(dense) * BLOCK, np.int32)
    for index in range(len(dense)):
        check_cancelled()
        store_rows(upper, index, row, dense)
        mirror(dense, index)
    return dense


def _aligned(shape: tuple[int, int, int]) -> IntArray:
    """Empty cells that start a cache line, so that no vector of them straddles two."""
    cells = np.empty(math.prod(shape) + _CACHE_LINE // 4, np.int32)
    return cells[-cells.ctypes.data % _CACHE_LINE // 4 :][: math.prod(shape)].reshape(shape)
