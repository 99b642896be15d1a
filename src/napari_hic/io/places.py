"""Reading a line per cell into the few distinct places that the lines name, and numbered cells.

What a file's coordinates mean is then worked out on the places, which are far fewer than its lines.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from napari_hic.io.files import require_room
from napari_hic.io.growing import Growing
from napari_hic.io.numbers import LONGEST_BP, names, numbers, positions
from napari_hic.io.text import Table
from napari_hic.model.arrays import IntArray
from napari_hic.model.errors import HicError
from napari_hic.model.source import Pixels

_BYTES_PER_LINE = 64
_KEYS_PER_CHROM = LONGEST_BP + 1


class Side(NamedTuple):
    """The columns that say where a cell's row, or its column, is."""

    chrom: int | None
    start: int
    end: int | None = None


class Places(NamedTuple):
    """Those of the rows first, as they appear. Without a column, ``codes`` or ``ends`` are 0."""

    chroms: list[str]
    codes: IntArray
    starts: IntArray
    ends: IntArray


class _Distinct(NamedTuple):
    keys: IntArray
    ends: IntArray


def read_cells(table: Table, sides: Sequence[Side], value_column: int) -> tuple[Places, Pixels]:
    """The places, and the cells with their rows and columns numbered by them."""
    chroms: dict[str, int] = {}
    axes, values = [Growing(np.int32) for _ in sides], Growing(np.float64)
    of_blocks: list[list[_Distinct]] = [[] for _ in sides]
    edges = [0]
    for block in table.blocks(text={side.chrom for side in sides if side.chrom is not None}):
        require_room(_BYTES_PER_LINE * (len(values) + len(block)), table.path)
        for side, axis, seen in zip(sides, axes, of_blocks, strict=True):
            keys = positions(block[side.start], table.path)
            if side.chrom is not None:
                named, codes = names(block[side.chrom], table.path)
                firsts = [chroms.setdefault(name, len(chroms)) * _KEYS_PER_CHROM for name in named]
                keys = keys + np.array(firsts)[codes]
            ends = None if side.end is None else positions(block[side.end], table.path)
            in_block, distinct = _numbered(keys, ends, table)
            axis.add(in_block)
            seen.append(distinct)
        values.add(numbers(block[value_column], table.path))
        edges.append(len(values))

    parts = [distinct for seen in of_blocks for distinct in seen]
    keys, ends = (np.concatenate(column) for column in zip(*parts, strict=True))
    in_file, distinct = _numbered(keys, ends, table)
    renumberings = iter(np.split(in_file, np.cumsum([len(part.keys) for part in parts])))
    rows, columns = (axis.whole() for axis in axes)
    for whole in (rows, columns):
        for first, stop in pairwise(edges):
            whole[first:stop] = next(renumberings)[whole[first:stop]]
    places = Places(list(chroms), *np.divmod(distinct.keys, _KEYS_PER_CHROM), distinct.ends)
    return places, Pixels(rows, columns, values.whole())


def renumber(cells: Pixels, bins: IntArray) -> None:
    """Number the cells by the bin of each place, in place."""
    narrow = bins.astype(cells.rows.dtype)
    for axis in (cells.rows, cells.columns):
        axis[:] = narrow[axis]


def _numbered(keys: IntArray, ends: IntArray | None, table: Table) -> tuple[IntArray, _Distinct]:
    found, distinct = pd.factorize(keys)
    distinct_ends = np.zeros(len(distinct), np.int64)
    if ends is not None:
        distinct_ends[found] = ends
        if not np.array_equal(distinct_ends[found], ends):
            raise HicError(f"{table.path.name} mixes bins of several sizes.")
    return found, _Distinct(distinct, distinct_ends)
