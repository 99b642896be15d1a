"""Where the labels of a matrix's rows and columns put its bins."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from napari_hic.io.maps.bin_layout import Layout, grid_size, layout_of_bins
from napari_hic.io.maps.binary_matrices import bare_layout
from napari_hic.io.maps.hints import FileHints
from napari_hic.io.text.numbers import rough_number
from napari_hic.model.arrays import FloatArray
from napari_hic.model.errors import HicError
from napari_hic.model.region import LONGEST_BP, SMALLEST_BIN_BP, parse_length

_POSITION = r"(\d{1,13}(?:\.\d+)?e\+\d\d|\d{1,3}(?:,\d{3}){1,3}|\d{1,13})"
_FEWEST_TO_SEE_SPACING = 8
_NUMBERED_LABEL = re.compile(r"(\D+)(\d{1,9})")
_RANGE_LABEL = re.compile(rf"{_POSITION}[_:-]{_POSITION}")
_LENGTH_LABEL = re.compile(r"\d{1,9}(?:\.\d+)? ?[km]b", re.IGNORECASE)
_INTERVAL_LABEL = re.compile(rf"(?:.*\|)?(.+?)[:_.-]{_POSITION}[_.:-]{_POSITION}")
_START_LABEL = re.compile(rf"(?:.*\|)?(?!(?i:bin|row|col))(.+)[:_.-]{_POSITION}")


def labeled_layout(hints: FileHints, rows: list[str], columns: list[str], size: int) -> Layout:
    """The bins that the rows' labels, or else the columns', describe."""
    found = [_bins_of(labels) for labels in (rows, columns) if len(labels) == size]
    described = [bins for bins in found if bins is not None]
    if not described:
        return bare_layout(hints, size)
    of_rows, of_columns = (
        [(chrom.lower(), start) for chrom, start, _ in described[at]] for at in (0, -1)
    )
    are_row_numbers = [start for _, start in of_rows] in ([*range(size)], [*range(1, size + 1)])
    if of_rows != of_columns and not are_row_numbers:
        raise HicError(
            f"The rows and columns of {hints.path.name} are different bins, so it is not the "
            "map of one region."
        )
    chroms, starts, ends = zip(*described[-1 if are_row_numbers else 0], strict=True)
    first = np.array(starts)
    step = grid_size(hints, first)
    if ends[0] is not None:
        return layout_of_bins(hints, chroms, starts, np.array(ends))
    is_in_order = len(set(chroms)) > 1 or (np.diff(first) > 0).all()
    if step is None and is_in_order and (chroms[0] or first[-1] - (first[0] == 1) == size - 1):
        return bare_layout(hints, size, chroms[0] if len(set(chroms)) == 1 else None)
    if step is None and size >= _FEWEST_TO_SEE_SPACING and np.gcd.reduce(first - first[0]) > 1:
        raise HicError(f"The labels of {hints.path.name} are neither base pairs nor bin numbers.")
    if step and first[0] % step == step // 2:  # Some programs give a bin's middle.
        first = first - step // 2
    bin_size = step or hints.own_bin_size()
    chrom, bin_size = hints.require(chroms[0] or hints.any_chrom, bin_size)
    # Labels that count from 1 are R's row numbers, less those of the bins that were removed.
    first = first if step else (first - (first.min() == 1)) * bin_size
    layout = layout_of_bins(hints, [name or chrom for name in chroms], first, first + bin_size)
    options = {"stored_bin_size": bin_size} | ({} if chroms[0] else {"chrom": chrom})
    return replace(layout, options=options)


def are_labels(values: FloatArray) -> bool:
    """Whether numbers can be those of bins, or their positions."""
    are_whole = (values >= 0) & (values <= LONGEST_BP) & (np.rint(values) == values)
    if not are_whole.all() or (np.diff(values) > 0).all():
        return bool(are_whole.all())
    # Out of order, only their even spacing tells labels from counts.
    steps = np.diff(np.sort(values))
    is_even = steps.min() > 0 and np.mean(steps == steps.min()) > 0.8
    return len(values) >= _FEWEST_TO_SEE_SPACING and bool(is_even)


def _bins_of(labels: Sequence[str]) -> list[tuple[str, int, int | None]] | None:
    """Chromosome, start and end, as far as the labels give them. None for mere names."""
    if all(matches := [_INTERVAL_LABEL.fullmatch(label) for label in labels]):
        bins = [(m[1], _position(m[2]), _position(m[3])) for m in matches if m]
        # In "chrUn_12_5000" the first number belongs to the name.
        if all(start < end for _, start, end in bins) and len({b[:2] for b in bins}) == len(bins):
            return list(bins)
    values = np.array([rough_number(label.removeprefix("X")) for label in labels])  # R adds the X.
    for numbered in (values, _unsorted_numbers(labels), _starts_of(labels)):
        if len(numbered) and are_labels(numbered):
            return [("", int(value), None) for value in numbered]
    if all(matches := [_START_LABEL.fullmatch(label) for label in labels]):
        return [(m[1], _position(m[2]), None) for m in matches if m]
    return None


def _unsorted_numbers(labels: Sequence[str]) -> FloatArray:
    """Those of names such as bin0, bin1, bin10, bin2, if they are out of order."""
    matches = [match for label in labels if (match := _NUMBERED_LABEL.fullmatch(label))]
    found = np.array([float(match[2]) for match in matches])
    are_alike = len(matches) == len(labels) and len({match[1] for match in matches}) == 1
    return found if are_alike and (np.diff(found) < 0).any() else found[:0]


def _starts_of(labels: Sequence[str]) -> FloatArray:
    """Of labels such as 2010kb or 2010000-2020000, which name no chromosome."""
    if all(map(_LENGTH_LABEL.fullmatch, labels)):
        return np.array([parse_length(label) for label in labels], float)
    ranges = [_RANGE_LABEL.fullmatch(label) for label in labels]
    starts = np.array([_position(match[1]) for match in ranges if match], float)
    # In 1:0, 2:0, 3:0 the first numbers are chromosomes.
    return starts if all(ranges) and starts.max() >= SMALLEST_BIN_BP else starts[:0]


def _position(text: str) -> int:
    return int(min(float(text.replace(",", "")), 2 * LONGEST_BP))
