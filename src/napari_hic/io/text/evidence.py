"""What a table's first rows say for and against each layout."""

import re
from collections.abc import Mapping

import numpy as np

from napari_hic.io.text.first_lines import (
    are_equal,
    holds_interval,
    holds_whole,
    is_chrom,
    is_value,
    mostly,
    sampled,
)
from napari_hic.io.text.headers import named_columns
from napari_hic.io.text.layouts import ANCHORS, LAYOUTS
from napari_hic.io.text.numbers import is_number, rough_number
from napari_hic.io.text.table import WIDEST_LIST, Table
from napari_hic.model.region import LONGEST_BP, SMALLEST_BIN_BP

_MOST_LABEL_COLUMNS = 4
_SURELY_BP = 1000
_NEAR_BINS = 30
_MOST_BINS = 250_000
"""Of a human chromosome at 1 kb."""
_FEWEST_TO_JUDGE = 10
_SIGN = re.compile(r"[+.*-]{1,2}|[FR]")
_STRAND = re.compile(r"[+.-]|-?\d{1,4}(\.0+)?")


def lists_that_fit(table: Table) -> list[str]:
    """The layouts of contact lists that the rows bear out."""
    return [name for name, one in LAYOUTS.items() if one.shape == "pairs" and fits(table, name)]


def fits(table: Table, layout: str) -> bool:
    """Whether each column of a contact list holds what the layout says."""
    columns = LAYOUTS[layout].places(table.width)
    if not LAYOUTS[layout].takes(table.width) or table.is_dipc != (layout == "dip-c"):
        return False
    if not all(_holds(table, word.rstrip("12"), at) for word, at in columns.items()):
        return False
    chroms = columns["chrom1"], columns["chrom2"]
    if not _are_chromosomes_of_one_genome(table, *chroms):
        return False
    # Beside numbered chromosomes, only large values tell positions from a matrix's entries.
    large = [
        (sampled(table, chrom + 1) > _SURELY_BP).any() or not mostly(table, chrom, is_number)
        for chrom in chroms
    ]
    # A sorted list opens with low first positions, on one chromosome.
    is_sorted = large[1] and len({*table.column(chroms[0]), *table.column(chroms[1])}) == 1
    is_of_bins = "count" in columns and repeats_column(table, *chroms)
    return all(large) or is_sorted or (is_of_bins and numbers_bins(table, columns))


def _holds(table: Table, word: str, at: int) -> bool:
    fields = table.column(at)
    match word:
        case "chrom":
            return mostly(table, at, is_chrom) and not mostly(table, at, "+-.".count)
        case "pos" | "start" | "end":
            return holds_whole(table, at)
        case "count" | "number":
            return mostly(table, at, is_value)
        case "strand":
            return mostly(table, at, _STRAND.fullmatch)
        case "barcode":
            return mostly(table, at, re.compile("[ACGTN]+").fullmatch)
        case "cell":
            is_label = not (mostly(table, at, _SIGN.fullmatch) or (at and is_value(fields[0])))
            return is_label and 2 * len(set(fields)) <= len(fields)
    are_strands = {*fields, *table.column(at + 1)} <= {"0", "1", "-1", "16"}
    return are_strands or not mostly(table, at, is_number)


def _are_chromosomes_of_one_genome(table: Table, first: int, second: int) -> bool:
    """The columns share names, or have names of one style. A read's name or length has not."""
    ones, others = table.column(first), table.column(second)
    if {*ones} & {*others}:
        return True
    if is_number(others[0]):
        return is_number(ones[0]) and len(ones) < _FEWEST_TO_JUDGE
    return ones[0][:2] == others[0][:2] or max(len(ones[0]), len(others[0])) <= 3


def repeats_column(table: Table, first: int, second: int) -> bool:
    """Whether two columns agree in many rows, as the chromosomes of contacts and loops do."""
    return 3 * int(_agree(table, first, second).sum()) >= len(table.rows)


def _agree(table: Table, first: int, second: int) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
    return np.asarray(np.array(table.column(first)) == np.array(table.column(second)))


def numbers_bins(table: Table, columns: Mapping[str, int]) -> bool:
    """Whether a list's positions are bin numbers: its ends lie closer than reads can."""
    if "pos1" not in columns or ("count" not in columns and len(table.rows) < _FEWEST_TO_JUDGE):
        return False
    first, second = sampled(table, columns["pos1"]), sampled(table, columns["pos2"])
    places = np.append(first, second)
    if not abs(places).max() <= _MOST_BINS or not (places % SMALLEST_BIN_BP).any():
        return False
    distances = abs(first - second)[_agree(table, columns["chrom1"], columns["chrom2"])]
    are_near = 4 * np.count_nonzero(distances < _NEAR_BINS) >= max(len(distances), 1)
    return bool(are_near) and not grid_of(table, columns["pos1"], columns["pos2"])


def grid_of(table: Table, *columns: int) -> int:
    """The spacing of positions that are those of bins, or 0."""
    places = np.concatenate([sampled(table, at) for at in columns])
    step = int(np.gcd.reduce(np.diff(places[abs(places) <= LONGEST_BP].astype(np.int64))))
    return step if step >= SMALLEST_BIN_BP else 0


def is_bed(table: Table, *, is_expected: bool) -> bool:
    if is_expected and holds_whole(table, 1, 2):
        starts, ends = sampled(table, 1), sampled(table, 2)
        is_catch = table.width == 4 and (starts == ends).any() and _repeats_starts(table)
        return bool(np.mean(starts <= ends) >= 2 / 3) and not is_catch
    # A read's name, a numbered chromosome and a position also look like an interval.
    are_reads = table.width > 4 and len(set(table.column(0))) == len(table.rows) > 2
    are_reads = are_reads and mostly(table, 1, is_chrom) and len(set(table.column(1))) > 1
    return holds_interval(table, 0, 1, 2) and not are_reads


def holds_second_anchor(table: Table) -> bool:
    return holds_interval(table, 3, 4, 5) and _are_chromosomes_of_one_genome(table, 0, 3)


def holds_points(table: Table, *, is_expected: bool) -> bool:
    """Chromosome, position and value. Numbered chromosomes can pass for the first bins of a map."""
    if not (mostly(table, 0, is_chrom) and holds_whole(table, 1) and mostly(table, 2, is_value)):
        return False
    places = sampled(table, 1)
    are_far = ((places >= _SURELY_BP) | (places == 0)).all() and np.median(places) > 100_000
    is_on_grid = len(places) > 2 and grid_of(table, 1) > 0 and all(map(is_chrom, table.column(0)))
    return bool(is_expected or not mostly(table, 0, is_number) or are_far or is_on_grid)


def starts_with_sizes(table: Table) -> bool:
    """hicstuff's first line has the numbers of rows, columns and pixels; sorted pixels follow."""
    if table.width != 3 or len(table.rows) < 2 or not holds_whole(table, 0, 1):
        return False
    rows, columns, counts = (sampled(table, at) for at in range(3))
    is_sorted = (np.diff(rows[1:]) >= 0).all() or (np.diff(columns[1:]) >= 0).all()
    is_square = rows[0] == columns[0] > max(rows[1:].max(), columns[1:].max())
    is_counted = counts[0] == len(rows) - 1 or (is_sorted and counts[0] > len(rows) - 1 > 2)
    return bool(is_square and is_counted and not grid_of(table, 0, 1))


def is_triples(table: Table, is_bed: bool) -> bool:
    first = table.width - 3
    if first not in (0, 1) or not holds_whole(table, first, first + 1):
        return False
    if not mostly(table, first + 2, is_value):
        return False
    if not first:
        rows, columns = sampled(table, 0), sampled(table, 1)
        is_small_square = len(rows) == 3 and (rows != columns).all() and (columns < 1000).all()
        return not (is_bed or is_small_square)
    if mostly(table, 0, is_number) and 2 * len(set(table.column(0))) > max(len(table.rows), 2):
        return False  # A chromosome has many lines.
    # A bedGraph has one line per start, and none that ends where it starts.
    starts, ends = sampled(table, 1), sampled(table, 2)
    return mostly(table, 0, is_chrom) and (
        not is_bed or _repeats_starts(table) or bool(np.mean(starts >= ends) > 0.1)
    )


def _repeats_starts(table: Table) -> bool:
    return 2 * len(set(zip(table.column(0), table.column(1), strict=True))) <= len(table.rows)


def holds_pixels(table: Table, columns: Mapping[str, int]) -> bool | None:
    """Whether pairs of intervals are a map's pixels, which reach its diagonal or lie side by side.

    None if they are all on the diagonal, and equal.
    """
    chrom1, start1, end1, chrom2, start2, end2 = (columns[word] for word in ANCHORS)
    in_cis = _agree(table, chrom1, chrom2)
    on_diagonal = in_cis & _agree(table, start1, start2) & _agree(table, end1, end2)
    first, second = sampled(table, start1), sampled(table, start2)
    widths = sampled(table, end1) - first
    if on_diagonal.any():
        return (None if are_equal(widths) else False) if on_diagonal.all() else True
    is_near = (in_cis & (abs(second - first) / 2 <= widths)).any()
    are_neighbors = 2 * np.sum(np.diff(second) == widths[1:]) > max(len(first), _FEWEST_TO_JUDGE)
    repeats = 2 * len(set(first)) <= len(first)
    return bool(repeats and are_equal(widths) and (is_near or are_neighbors))


def ends_in_numbers(table: Table, first: int) -> bool:
    """Whether there are numbers from this column on, or in the last two."""
    columns = range(min(first, table.width - 2), min(table.width, WIDEST_LIST))
    return table.width > 2 and all(mostly(table, at, is_value) for at in columns)


def is_too_wide_for_bed(table: Table) -> bool:
    """Few lists of intervals are wider than BED12, without a header and all numbers."""
    return table.width > 12 and not table.header and ends_in_numbers(table, _MOST_LABEL_COLUMNS)


def is_matrix(table: Table) -> bool:
    """Too wide for a list, or labeled alike on both axes, or ending in a map's square."""
    if table.width > WIDEST_LIST:
        return ends_in_numbers(table, _MOST_LABEL_COLUMNS)
    labels = set(table.column(0))
    if len(labels) == len(table.rows) > 2 and any(labels <= set(f) for f in table.above.values()):
        return True
    is_list = table.width == 3 and len(named_columns(table)) >= 3
    if not table.is_complete or is_list:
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
    square = np.nan_to_num([[rough_number(field) for field in row[lead:]] for row in rows]) / 2
    is_triangle = not (np.tril(square, -1).any() and np.triu(square, 1).any())
    return np.allclose(square, square.T) or (is_triangle and (size > 3 or not lead))
