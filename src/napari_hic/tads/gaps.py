"""Which bins a caller leaves out of its domains."""

import math
from typing import Annotated

import numpy as np
from annotated_types import Ge

from napari_hic.model.arrays import BoolArray, FloatArray, IntArray, kernel, true_runs
from napari_hic.model.contacts import ContactMap
from napari_hic.model.runtime.analysis import record

Bridge = Annotated[int, Ge(0)] | None

# Unmappable sequence interrupts a bulk map every hundred bins or so. More often than this, the
# cause is too few reads, and gaps would cut every domain to pieces.
_RIDDLED_HOLES_PER_BIN = 0.05
_RIDDLED_FEWEST_HOLES = 10


def outside_gaps(measured: BoolArray, bridge: int | None, least: int) -> BoolArray:
    """The ``measured`` bins, and the holes between them of up to ``bridge`` bins.

    Without a ``bridge`` it chooses one, of ``least`` bins or more, and records it.
    """
    starts, ends = true_runs(~measured)
    inner = (starts > 0) & (ends < len(measured))
    starts, ends = starts[inner], ends[inner]
    if bridge is None:
        bridge = max(_longest_hole_by_chance(ends - starts, int(measured.sum())), least)
        record(bridge=bridge)
    short = ends - starts <= bridge
    changes = np.zeros(len(measured), np.int64)
    changes[starts[short]], changes[ends[short]] = 1, -1
    return np.asarray(measured | (np.cumsum(changes) > 0))


def bins_with_contacts(contacts: ContactMap, *, diagonal: bool = True) -> BoolArray:
    """True for each bin whose row, with or without its ``diagonal`` cell, is not all zero."""
    found = np.zeros(len(contacts), bool)
    upper = contacts.upper
    _mark_touched(upper.indptr, upper.indices, upper.data, contacts.valid, diagonal, found)
    return found


def _longest_hole_by_chance(lengths: IntArray, measured: int) -> int:
    """0 unless the map is riddled with holes; then the longest of as many geometric draws."""
    if len(lengths) < max(_RIDDLED_FEWEST_HOLES, _RIDDLED_HOLES_PER_BIN * measured):
        return 0
    continuing = np.count_nonzero(lengths > 1) / (len(lengths) + 1)
    return 1 + math.ceil(math.log(len(lengths)) / -math.log(continuing)) if continuing else 1


@kernel
def _mark_touched(
    starts: IntArray,
    columns: IntArray,
    data: FloatArray,
    valid: BoolArray,
    diagonal: bool,
    found: BoolArray,
) -> None:
    # Nearly every bin is settled by the first pixel of its row, so columns are a second pass.
    last_unsettled = -1
    for i in range(len(found)):
        for at in range(starts[i], starts[i + 1] if valid[i] else 0):
            if data[at] != 0 and (diagonal or columns[at] != i):
                found[i] = True
                break
        if valid[i] and not found[i]:
            last_unsettled = i
    for i in range(last_unsettled - 1, -1, -1):
        while last_unsettled > i and (found[last_unsettled] or not valid[last_unsettled]):
            last_unsettled -= 1
        for at in range(starts[i], starts[i + 1]):
            if columns[at] > last_unsettled:
                break
            found[columns[at]] |= data[at] != 0 and columns[at] != i
