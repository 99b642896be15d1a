"""What a table's columns hold, judged by its first rows."""

from collections.abc import Callable

import numpy as np

from napari_hic.io.numbers import is_number, rough_number
from napari_hic.io.request import SMALLEST_BIN_BP
from napari_hic.io.text import Table
from napari_hic.model.arrays import FloatArray


def mostly(table: Table, at: int, test: Callable[[str], object]) -> bool:
    """One bad field must not change a file's format: the parser is to name its line."""
    fields = table.column(at)
    return 0 <= at < table.width and 3 * sum(map(bool, map(test, fields))) >= 2 * len(fields)


def sampled(table: Table, at: int) -> FloatArray:
    """The first rows' numbers in a column."""
    return np.array([rough_number(field) for field in table.column(at)])


def is_value(field: str) -> bool:
    return not field or is_number(field)


def holds_interval(table: Table, chrom: int, start: int, end: int) -> bool:
    if not (mostly(table, chrom, is_chrom) and holds_whole(table, start, end)):
        return False
    starts, ends = sampled(table, start), sampled(table, end)
    # A sorted list of a map's cells opens with many lines of its first bin.
    is_first_bin = (
        np.ptp(starts) == np.ptp(ends) == 0 and ends[0] >= SMALLEST_BIN_BP and not table.is_complete
    )
    if mostly(table, chrom, is_number) and not ((starts >= 1000).any() or is_first_bin):
        return False  # Small numbers after a number are bins or counts.
    return bool(np.mean(starts < ends) >= 2 / 3)


def _is_whole(field: str) -> bool:
    return rough_number(field).is_integer()


def is_chrom(field: str) -> bool:
    return (
        0 < rough_number(field) < 100 and _is_whole(field) if is_number(field) else len(field) > 0
    )


def holds_whole(table: Table, *columns: int) -> bool:
    return all(mostly(table, at, _is_whole) for at in columns)


def are_equal(lengths: np.ndarray[tuple[int, ...], np.dtype[np.number]]) -> bool:
    """Whether intervals are bins: of one length, but for the last of each chromosome."""
    return bool(np.mean(lengths == lengths.max()) >= 0.6)
