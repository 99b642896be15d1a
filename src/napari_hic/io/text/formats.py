"""Telling from a table's first rows which format it is, and which column holds what.

The file's name decides only between formats whose rows can look the same.
"""

import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal

import numpy as np

from napari_hic.io.text.first_lines import (
    are_equal,
    holds_interval,
    holds_whole,
    is_chrom,
    is_value,
    mostly,
    sampled,
    sniff,
)
from napari_hic.io.text.numbers import is_number, rough_number
from napari_hic.io.text.table import WIDEST_LIST, Table
from napari_hic.model.errors import HicError
from napari_hic.model.region import LONGEST_BP, SMALLEST_BIN_BP

Shape = Literal["dense", "triples", "pixels", "pairs", "intervals", "anchors", "gtf"]
ANNOTATION_SHAPES = ("intervals", "anchors", "gtf")

_ANNOTATION_SUFFIXES = {
    "bed",
    "bedpe",
    "bedgraph",
    "bg",
    "bdg",
    "narrowpeak",
    "broadpeak",
    "domain",
}
_MOST_LABEL_COLUMNS = 4
_CHROM = ("chrom", "chr", "chromosome", "seqnames", "seqname", "chromosomename", "contig")
_START = (
    "start",
    "chromstart",
    "fromcoord",
    "txstart",
    "startbp",
    "startposition",
    "begin",
    "from",
)
_END = ("end", "chromend", "tocoord", "txend", "endbp", "endposition", "stop", "to")
_CHROM1, _CHROM2 = (
    (f"chrom{n}", f"chr{n}", f"chromosome{n}", f"seqnames{n}", f"bin{n}chr", f"bin{n}chromosome")
    for n in "12"
)
_COUNT = ("count", "counts", "contacts", "contactcount", "if", "value")
_NAMED_COLUMNS: dict[Shape, tuple[tuple[str, ...], ...]] = {
    "anchors": (
        *(_CHROM1, ("start1", "x1", "bin1start"), ("end1", "x2", "bin1end")),
        *(_CHROM2, ("start2", "y1", "bin2start"), ("end2", "y2", "bin2end")),
    ),
    "pairs": (_CHROM1, ("pos1", "position1", "coord1"), _CHROM2, ("pos2", "position2", "coord2")),
    "intervals": (_CHROM, _START, _END),
    "triples": (
        ("bin1id", "bin1", "binx", "i", "x", "row"),
        ("bin2id", "bin2", "biny", "j", "y", "col"),
        _COUNT,
    ),
}
# Chromosome and position of both ends in: a bare list, 4DN, HiC-Pro, and Juicer's short and medium.
_PAIR_COLUMNS = ((0, 1, 2, 3), (1, 2, 3, 4), (1, 2, 4, 5), (1, 2, 5, 6), (2, 3, 6, 7))


@dataclass(frozen=True)
class TextFile:
    """A table of a known shape.

    Attributes
    ----------
    columns
        Where the coordinates are, in the usual order of the shape, and then the count if it has
        one. Triples may have a column of chromosomes first.
    """

    table: Table
    shape: Shape
    columns: tuple[int, ...] = ()


def identify(path: Path, *, annotation: bool = False) -> TextFile:
    """The shape of a text file. ``annotation`` settles doubt in favor of one."""
    whole = sniff(path)
    table = whole.without_margins()
    annotation = annotation or is_named_as_annotation(path)
    if table.width in (2, 6) and not (annotation or table.is_complete):
        table = whole.without_margins(spare=1)  # The values of a masked first bin may be empty.
    if declared := _declared_pairs(whole):
        return declared
    if not annotation and _is_matrix(whole):
        return TextFile(whole, "dense")
    found = _by_header(table) or _by_rows(table, annotation)
    if found and found.shape == "anchors" and not annotation and _holds_pixels(found):
        count = table.named(*_COUNT)
        return TextFile(table, "pixels", (*found.columns, 6 if count is None else count))
    if found and found.shape == "pairs" and len(found.columns) > 4 and _are_binned(found):
        return TextFile(table, "pixels", found.columns)
    # Few lists of intervals are wider than BED12, without a header and all numbers.
    is_wide = whole.width > 12 and not whole.header and _ends_in_numbers(whole, _MOST_LABEL_COLUMNS)
    if found and (annotation or not is_wide or found.shape != "intervals"):
        return found
    if not annotation and whole.width > 2 and _ends_in_numbers(whole, min(whole.width - 2, 2)):
        return TextFile(whole, "dense")
    line, fields = next(iter(table.rows.items()))
    raise HicError(
        f"{path.name} is not a contact map, a track or a list of domains in a known format; "
        f"line {line:,} starts with '{' '.join(fields[:6])[:60]}'."
    )


def is_named_as_annotation(path: str | PathLike[str]) -> bool:
    return suffix_of(Path(path)) in _ANNOTATION_SUFFIXES


def suffix_of(path: Path) -> str:
    """In lower case, without the dot, and without .gz or .txt after it."""
    return re.sub(r"(\.(txt|tsv|csv))?(\.gz)?$", "", path.name.lower()).rpartition(".")[2]


def _ends_in_numbers(table: Table, first: int) -> bool:
    return all(mostly(table, at, is_value) for at in range(first, min(table.width, WIDEST_LIST)))


def _declared_pairs(table: Table) -> TextFile | None:
    if not any(line.lower().startswith(("## pairs", "#columns:")) for line in table.comments):
        return None
    if table.width < 4:
        raise HicError(f"{table.path.name} has too few columns for a list of pairs.")
    declared = declared_columns(table)
    wanted = _NAMED_COLUMNS["pairs"]
    found = [at for names in wanted for at, name in enumerate(declared) if name in names]
    usual = _PAIR_COLUMNS[table.width > 4]
    return TextFile(table, "pairs", tuple(found) if len(found) == len(wanted) else usual)


def declared_columns(table: Table) -> list[str]:
    """The names in the ``#columns:`` line of a .pairs file."""
    lines = (line.lower() for line in table.comments if line.lower().startswith("#columns:"))
    return re.findall(r"\w+", next(lines, ""))[1 : table.width + 1]


def _is_matrix(table: Table) -> bool:
    """Too wide for a list, or labeled alike on both axes, or ending in a map's square."""
    if table.width > WIDEST_LIST:
        return _ends_in_numbers(table, _MOST_LABEL_COLUMNS)
    labels = set(table.column(0))
    if len(labels) == len(table.rows) > 2 and any(labels <= set(f) for f in table.above.values()):
        return True
    if not table.is_complete or (table.width == 3 and _by_header(table)):
        return False
    rows = list(table.rows.values())
    has_trailing_separator = not any(table.column(table.width - 1))
    return any(
        _ends_in_square(body, least_size)
        for cut in ([rows, [row[:-1] for row in rows]] if has_trailing_separator else [rows])
        # A header of numbers passes for the first row.
        for body, least_size in ((cut, 1), (cut[1:], 4 if len(cut[-1]) != len(cut) else 2))
    )


def _ends_in_square(rows: list[list[str]], least_size: int) -> bool:
    """Whether the last columns make a square that is symmetric or a triangle."""
    size = len(rows)
    if size < least_size or len(set(map(len, rows))) > 1:
        return False
    lead = len(rows[0]) - size
    if not 0 <= lead <= (_MOST_LABEL_COLUMNS if size > 1 else 0):
        return False
    if not all(is_value(field) for row in rows for field in row[lead:]):
        return False
    cells = np.nan_to_num([[rough_number(field) for field in row[lead:]] for row in rows]) / 2
    is_triangle = not (np.tril(cells, -1).any() and np.triu(cells, 1).any())
    return np.allclose(cells, cells.T) or (is_triangle and (size > 3 or not lead))


def _by_header(table: Table) -> TextFile | None:
    for shape, wanted in _NAMED_COLUMNS.items():
        columns = tuple(at for names in wanted if (at := table.named(*names)) is not None)
        if len(columns) == len(wanted):
            extra = table.named(*(_CHROM if shape == "triples" else _COUNT))
            if extra is not None and shape in ("pairs", "triples"):
                columns = (*columns, extra) if shape == "pairs" else (extra, *columns)
            return TextFile(table, shape, columns)
    return None


def _by_rows(table: Table, annotation: bool) -> TextFile | None:
    is_stranded = mostly(table, 6, "+-.?".count) and not mostly(table, 2, is_number)
    if table.width >= 9 and is_stranded and holds_whole(table, 3, 4):
        return TextFile(table, "gtf", (0, 3, 4))
    if mostly(table, 5, ("domain", "gap", "boundary").count) and holds_whole(table, 1, 2, 3, 4):
        return TextFile(table, "intervals", (0, 2, 4))  # TopDom's table without its header.
    is_bed = holds_interval(table, 0, 1, 2) or (annotation and holds_whole(table, 1, 2))
    is_bedpe = suffix_of(table.path) == "bedpe" and table.width > 5
    if is_bed and (is_bedpe or holds_interval(table, 3, 4, 5)):
        return TextFile(table, "anchors", tuple(range(6)))
    if not annotation and (columns := _pair_columns(table)):
        return TextFile(table, "pairs", columns)
    if table.width in (3, 4) and not annotation and _is_triples(table, is_bed):
        return TextFile(table, "triples", tuple(range(table.width)))
    return TextFile(table, "intervals", (0, 1, 2)) if is_bed else None


def _pair_columns(table: Table) -> tuple[int, ...]:
    for columns in _PAIR_COLUMNS:
        chroms, places = columns[::2], columns[1::2]
        if (
            all(mostly(table, at, is_chrom) and not mostly(table, at, "+-.".count) for at in chroms)
            and holds_whole(table, *places)
            and _has_positions(table, chroms, places)
        ):
            has_count = table.width == 5 and columns[0] == 0 and not table.header
            return (*columns, 4) if has_count and mostly(table, 4, is_number) else columns
    return ()


def _has_positions(table: Table, chroms: tuple[int, ...], places: tuple[int, ...]) -> bool:
    """Beside numbered chromosomes, only large values tell positions from a matrix's cells."""
    large = [
        (sampled(table, place) > 1000).any() or not mostly(table, chrom, is_number)
        for chrom, place in zip(chroms, places, strict=True)
    ]
    # A sorted list opens with low first positions, on one chromosome.
    return all(large) or (
        large[1] and len({*table.column(chroms[0]), *table.column(chroms[1])}) == 1
    )


def _are_binned(pairs: TextFile) -> bool:
    places = np.concatenate([sampled(pairs.table, at) for at in pairs.columns[1:4:2]])
    places = places[abs(places) <= LONGEST_BP].astype(np.int64)
    return bool(np.gcd.reduce(np.diff(places)) >= SMALLEST_BIN_BP)


def _is_triples(table: Table, is_bed: bool) -> bool:
    first = table.width - 3
    if not (holds_whole(table, first, first + 1) and mostly(table, first + 2, is_value)):
        return False
    if not first:
        rows, columns = sampled(table, 0), sampled(table, 1)
        is_small_square = len(rows) == 3 and (rows != columns).all() and (columns < 1000).all()
        return not (is_bed or is_small_square)
    if mostly(table, 0, is_number) and 2 * len(set(table.column(0))) > max(len(table.rows), 2):
        return False  # A chromosome has many lines.
    # A bedGraph has one line per start, and none that ends where it starts.
    starts, ends = sampled(table, 1), sampled(table, 2)
    repeats = 2 * len(set(zip(table.column(0), table.column(1), strict=True))) <= len(starts)
    return mostly(table, 0, is_chrom) and (
        not is_bed or repeats or bool(np.mean(starts >= ends) > 0.1)
    )


def _holds_pixels(found: TextFile) -> bool:
    """Whether pairs of intervals are a map's cells (bedGraph2), and not loops or domains."""
    table = found.table
    if "bg2" in table.path.name.lower().split("."):
        return table.width > 6
    has_values = mostly(table, 6, is_value) or table.named(*_COUNT) is not None
    if table.width not in (7, 8) or not has_values:
        return False
    if re.search("loop|domain|tad", table.path.name.lower()):
        return False
    first, second = (
        list(zip(*map(table.column, columns), strict=True))
        for columns in (found.columns[:3], found.columns[3:])
    )
    on_diagonal = sum(one == other for one, other in zip(first, second, strict=True))
    if on_diagonal == len(first):
        return are_equal(sampled(table, found.columns[2]) - sampled(table, found.columns[1]))
    return on_diagonal > 0 or 2 * len(set(first)) <= len(first) or "count" in table.header
