"""What a text file's first lines tell: its separator, its header and what its columns hold."""

import csv
import re
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from statistics import median_low

import numpy as np

from napari_hic.io.files import checked_path, reading
from napari_hic.io.text.numbers import (
    Notation,
    is_number,
    points_mark_thousands,
    rough_number,
    without_points,
)
from napari_hic.io.text.table import IS_REMARK, SEQUENCES, SPACES, Table, open_text, read_line
from napari_hic.model.arrays import FloatArray
from napari_hic.model.errors import HicError
from napari_hic.model.region import SMALLEST_BIN_BP

_SAMPLE_LINES = 100
_SAMPLE_LETTERS = 100_000
_FEWEST_SAMPLE_LINES = 8
_FIELDS_COMPARED = 12
_PREVIEW_LETTERS = 200
_COORDINATES = {"start", "start1", "chromstart", "x1", "pos1", "txstart", "bin1id"}
_TWO_NUMBERS = re.compile(r"(?:^|\s)[\d.]+\s+[\d.]+(?:\s|$)")
_DIPC_LINE = re.compile(r"[^\s,]+,\d+,[01.]\s+[^\s,]+,\d+,[01.]\s*")
_DOTTED_NAME = re.compile(r"[1-9]\d?\.\d{1,3}|NA")


def sniff(path: Path) -> Table:
    """Read the first lines of a text file, which may be gzipped."""
    remarks, lines, is_complete = _first_lines(path)
    # Dip-C sets the ends of a contact apart by a tab, and the fields of each by commas.
    is_dipc = 2 * sum(map(bool, map(_DIPC_LINE.fullmatch, lines.values()))) > len(lines)
    lines = (
        {number: line.replace(",", SPACES) for number, line in lines.items()} if is_dipc else lines
    )
    separator = SPACES if is_dipc else _separator(list(lines.values())[-20:])
    with reading(path, csv.Error):
        split = {number: _fields(line, separator) for number, line in lines.items()}
        split = {number: fields for number, fields in split.items() if any(fields)}
        first = _first_of_data(split)
        if first is None:
            raise HicError(f"{path.name} holds no rows of numbers.")
        above = {number: fields for number, fields in split.items() if number < first}
        rows = {number: fields for number, fields in split.items() if number >= first}
        width = median_low([len(fields) for fields in rows.values()][-20:])
        width = max(width, median_low(len(fields) for fields in rows.values()))
        comments = tuple(line for number, line in remarks.items() if number < first)
        marked = [_fields(line.lstrip("# "), separator) for line in comments[:3] + comments[-3:]]
    # Unlike a header line, a comment is taken for the header only if it names a known column.
    headers = [_names(fields, width) for fields in reversed(above.values())]
    headers += [names for fields in marked if _COORDINATES & set(names := _names(fields, width))]
    header = next(filter(None, headers), ())
    if grouped := points_mark_thousands(rows, path):
        rows = {number: list(map(without_points, fields)) for number, fields in rows.items()}
    numeric = [field for field in rows[first] if not np.isnan(rough_number(field))]
    all_floats = len(numeric) > 2 and all(re.search(r"[.,]\d", field) for field in numeric)
    notation = Notation(path, "," if grouped else None, all_floats)
    return Table(
        path,
        separator,
        comments,
        above,
        rows,
        header,
        is_complete,
        width,
        notation,
        grouped,
        is_dipc,
    )


def preview(path: str | PathLike[str], lines: int = 8) -> str:
    """The first lines of a text file, cut short where they are long or mostly comments."""
    file = checked_path(path)
    remarks, others, _ = _first_lines(file)
    shown = dict(list(remarks.items())[: max(lines - len(others), lines // 3)]) | others
    texts = [shown[number] for number in sorted(shown)[:lines]]
    return "\n".join(t[:_PREVIEW_LETTERS] + "…" * (len(t) > _PREVIEW_LETTERS) for t in texts)


def _first_lines(path: Path) -> tuple[dict[int, str], dict[int, str], bool]:
    """Comments and other lines by number, and whether they are the whole file."""
    remarks: dict[int, str] = {}
    lines: dict[int, str] = {}
    letters = 0
    with open_text(path) as (file, _):
        for number, line in enumerate(iter(lambda: read_line(file, path), ""), 1):
            if "\0" in line:
                raise HicError(f"{path.name} is neither a known binary format nor UTF-8 text.")
            if line.startswith(SEQUENCES):
                break
            if len(lines) >= (_SAMPLE_LINES if letters < _SAMPLE_LETTERS else _FEWEST_SAMPLE_LINES):
                return remarks, lines, False
            if IS_REMARK.match(line):
                remarks[number] = line.strip()
            elif line.strip():
                lines[number] = line.rstrip("\n")
                letters += len(line)
    return remarks, lines, True


def _fields(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        line = line.replace("\t", SPACES).strip()
    fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [field.strip() for field in fields]


def _separator(lines: Sequence[str]) -> str:
    """The first that sets numbers apart in most lines. Names and colors may hold the others."""

    def splits(line: str, separator: str) -> bool:
        fields = [field.strip(' "') for field in line.split(separator, 4 * _FIELDS_COMPARED)]
        if len(fields) < 2 or any(_TWO_NUMBERS.search(f) and not is_number(f) for f in fields[:3]):
            return False
        return any(map(is_number, fields)) or (not any(fields[1:-1]) and len(fields) > 3)

    counts = {mark: sum(splits(line, mark) for line in lines) for mark in "\t;,|"}
    return next((mark for mark, count in counts.items() if 2 * count >= len(lines)), SPACES)


def _first_of_data(lines: dict[int, list[str]]) -> int | None:
    """The first line with numbers where the later lines have them."""
    numeric = {
        number: {at for at, field in enumerate(fields[:_FIELDS_COMPARED]) if is_number(field)}
        for number, fields in lines.items()
    }
    later = sorted(
        [number for number in lines if numeric[number]][-20:], key=lambda n: len(numeric[n])
    )
    if not later:  # A matrix may leave its first columns empty.
        return next((n for n, fields in lines.items() if any(map(is_number, fields))), None)
    usual = later[len(later) // 2]
    for number, found in numeric.items():
        shared = len(found & numeric[usual])
        # A damaged first row must reach the parser, which names it, and not pass for a title.
        is_alike = len(lines[number]) == len(lines[usual]) or len(found) == len(lines[number])
        is_shifted = len(found) >= len(numeric[usual]) > 3
        if 2 * shared > len(numeric[usual]) or shared > 1 or (shared and is_alike) or is_shifted:
            return number
    return None


def _names(fields: Sequence[str], width: int) -> tuple[str, ...]:
    """A line as the names of ``width`` columns, or nothing if it is a title."""
    names = [re.sub(r"[\W_]", "", field.lower()) for field in fields]
    if sum(map(bool, names)) < 2 or len(names) < width - 1 or any(names[width + 1 :]):
        return ()
    # R leaves out the name of its column of row names.
    return tuple([""] * (width - len(names)) + names[:width])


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
    # A sorted list of a map's pixels opens with many lines of its first bin.
    is_first_bin = (
        np.ptp(starts) == np.ptp(ends) == 0 and ends[0] >= SMALLEST_BIN_BP and not table.is_complete
    )
    if mostly(table, chrom, is_number) and not ((starts >= 1000).any() or is_first_bin):
        return False  # Small numbers after a number are bins or counts.
    return bool(np.mean(starts < ends) >= 2 / 3)


def _is_whole(field: str) -> bool:
    return rough_number(field).is_integer()


def is_chrom(field: str) -> bool:
    if not is_number(field):
        return len(field) > 0
    return bool(_DOTTED_NAME.fullmatch(field)) or (
        0 < rough_number(field) < 100 and _is_whole(field)
    )


def holds_whole(table: Table, *columns: int) -> bool:
    return all(mostly(table, at, _is_whole) for at in columns)


def are_equal(lengths: np.ndarray[tuple[int, ...], np.dtype[np.number]]) -> bool:
    """Whether intervals are bins: of one length, but for the last of each chromosome."""
    return bool(np.mean(lengths == lengths.max()) >= 0.6)
