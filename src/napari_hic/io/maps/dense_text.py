"""Text with a line per row of the matrix: bare, TopDom's, cworld's, HOMER's and R's."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from napari_hic.io.files import require_room
from napari_hic.io.maps.bin_layout import layout_of_bins
from napari_hic.io.maps.binary_matrices import array_source
from napari_hic.io.maps.dense_labels import are_labels, labeled_layout
from napari_hic.io.maps.hints import FileHints
from napari_hic.io.text.first_lines import are_equal, holds_interval, is_value, mostly, sampled
from napari_hic.io.text.numbers import is_number, names, numbers, positions, rough_number
from napari_hic.io.text.table import Table
from napari_hic.model.arrays import FloatArray
from napari_hic.model.errors import HicError, UnknownLayoutError
from napari_hic.model.region import SMALLEST_BIN_BP
from napari_hic.model.source import Source

_BYTES_PER_PIXEL = 40
_TOTALS = ("all", "total", "sum")


def open_dense(hints: FileHints, table: Table) -> Source:
    table, header = _split_header(table)
    require_room(_BYTES_PER_PIXEL * table.width**2, table.path)
    interval = _interval_column(table)
    lead = interval + 3 if interval is not None else _label_columns(table, header)
    if lead >= table.width:
        raise HicError(f"{table.path.name} holds labels but no matrix.")
    text = range(lead) if interval is None else range(interval + 1)
    values: FloatArray = np.empty((table.width + 1, table.width - lead))
    height = 0
    chroms, starts, ends, labels = [], [], [], []
    for block in table.blocks(text=text):
        if (height := height + len(block)) > len(values):
            raise UnknownLayoutError(
                f"{table.path.name} has more rows than columns, so it is not a matrix. If it lists "
                "a map's pixels, give its format, or name its columns, such as bin1,bin2,count."
            )
        values[height - len(block) : height] = numbers(block.iloc[:, lead:], table.notation)
        if interval is not None:
            found, codes = names(block[interval], table.notation)
            chroms += [found[code] for code in codes]
            starts += positions(block[interval + 1], table.path).tolist()
            ends += positions(block[interval + 2], table.path).tolist()
        elif lead:
            labels += [str(label).strip() for label in block[lead - 1]]
    values = values[:height]
    if header and header[-1].lower() in _TOTALS:
        values, header = values[:, :-1], header[:-1]
    if labels and labels[-1].lower() in _TOTALS:
        values, labels = values[:-1], labels[:-1]
    if not lead:
        values, labels = _peeled(values)
    values = _squared(values, table, restore_rows=not lead)
    if interval is not None:
        return array_source(hints, values, layout_of_bins(hints, chroms, starts, ends))
    header = [label for label in header if label][-len(values) :]
    return array_source(hints, values, labeled_layout(hints, labels, header, len(values)))


def _split_header(table: Table) -> tuple[Table, list[str]]:
    """The table from its first row of data on, and the labels of its columns, if it has any."""
    lines = table.above | table.rows
    first = min(table.rows)
    # Rows of empty fields after a label pass for titles, and labels that are numbers for data.
    while (before := max((n for n in lines if n < first), default=0)) and _is_empty_row(
        lines[before], table
    ):
        first = before
    fields = lines[first]
    is_short = len(fields) == table.width - 1 and len(lines) > 1
    is_word = not is_number(fields[0]) and not _shapes_match(fields[0], table.column(0)[-1])
    has_corner = is_word and table.width > 2 and (len(lines) > 4 or _increase(fields[1:]))
    has_corner &= all(map(is_number, table.column(0)[1:]))
    header = lines.get(before, []) if len(lines.get(before, [])) >= table.width - 4 else []
    if (is_short and _increase(fields)) or (has_corner and _increase(table.column(0)[1:])):
        header, first = fields, first + 1
    rows = {number: row for number, row in lines.items() if number >= first}
    if not rows:
        raise HicError(f"{table.path.name} holds labels but no matrix.")
    return replace(table, rows=rows, header=()), header


def _is_empty_row(fields: Sequence[str], table: Table) -> bool:
    is_labeled_alike = _shapes_match(fields[0], table.column(0)[-1])
    return len(fields) == table.width and not any(fields[2:]) and is_labeled_alike


def _shapes_match(one: str, other: str) -> bool:
    return re.sub(r"\d+", "0", one) == re.sub(r"\d+", "0", other)


def _increase(fields: Sequence[str]) -> bool:
    return bool((np.diff([rough_number(field) for field in fields if field]) > 0).all())


def _interval_column(table: Table) -> int | None:
    """Where TopDom's chromosome, start and end begin."""
    for at in (0, 1):
        if table.width > at + 3 and holds_interval(table, at, at + 1, at + 2):
            starts, ends = sampled(table, at + 1), sampled(table, at + 2)
            follow = np.count_nonzero(abs(starts[1:] - ends[:-1]) <= 1)
            are_bins = 2 * follow >= len(starts) - 1 or are_equal(ends - starts)
            # A label and two columns of counts can pass for an interval, but not for bins.
            if are_bins and np.median(ends - starts) >= SMALLEST_BIN_BP - 1:
                return at
    return None


def _label_columns(table: Table, header: Sequence[str]) -> int:
    """How many columns of labels there are. Numbers count only under a header that shows it."""
    texts = [at + 1 for at in range(min(4, table.width)) if not mostly(table, at, is_value)]
    if texts or not header or len(header) not in (table.width - 1, table.width):
        return max(texts, default=0)
    if not any(table.column(0)):  # Labels that were left out, unless the header names a bin there.
        return int(len(header) == table.width and not _shapes_match(*header[:2]))
    has_corner = len(header) < table.width or not header[0] or any(map(is_number, header[1:2]))
    return int(has_corner and _increase(table.column(0)))


def _peeled(values: FloatArray) -> tuple[FloatArray, list[str]]:
    """Take off a first row or column of numbers that are labels, and return those too."""
    height, width = values.shape
    if height == width + 1 and are_labels(values[0]):
        values, labels = values[1:], values[0]
    elif width == height + 1 and are_labels(values[:, 0]):
        values, labels = values[:, 1:], values[:, 0]
    elif (
        height == width > 3
        and are_labels(labels := values[0, 1:])
        and np.array_equal(labels, values[1:, 0])
        and (np.isnan(values[0, 0]) or np.gcd.reduce(labels.astype(np.int64)) >= SMALLEST_BIN_BP)
    ):
        values = values[1:, 1:]
    else:
        return values, []
    return values, [str(int(label)) for label in labels]


def _squared(values: FloatArray, table: Table, *, restore_rows: bool) -> FloatArray:
    """Drop the column of a trailing separator, and put back the rows that looked blank."""
    has_trailing = not any(table.column(table.width - 1)) and np.isnan(values[:, -1]).all()
    if values.shape[1] > len(values) and has_trailing and table.width > 1:
        # It may also be a masked last bin, if other masked bins have empty fields too.
        gaps = np.flatnonzero(np.isnan(values[:, :-1]).all(axis=0)) + table.width - values.shape[1]
        ends_in_gap = restore_rows and len(gaps) and not any(table.column(gaps[0]))
        values = values if ends_in_gap else values[:, :-1]
    height, width = values.shape
    filled = ~np.isnan(values).all(axis=0)
    if restore_rows and height < width and height == filled.sum():
        restored = np.full((width, width), np.nan)
        restored[filled] = values
        return restored
    if height != width:
        raise UnknownLayoutError(
            f"{table.path.name} has {height:,} rows and {width:,} columns of numbers, "
            "but a map must be square. If it is a list, give its format, or name its columns."
        )
    return values
