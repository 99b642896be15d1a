"""Text with a line per pixel: triples of positions or bin numbers, CaTCH's and bedGraph2."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from napari_hic.io.files import reading, require_room
from napari_hic.io.maps.bin_layout import Layout, grid_size, layout_of_bins
from napari_hic.io.maps.bin_tables import find_bin_table, placed_by_table
from napari_hic.io.maps.cell_lists import CellColumn
from napari_hic.io.maps.hints import FileHints
from napari_hic.io.maps.pixel_lists import upper_of_pixels
from napari_hic.io.maps.row_source import GrowingArray
from napari_hic.io.projects.companion_files import norm_files
from napari_hic.io.text.formats import WAY_OUT, TextFile
from napari_hic.io.text.numbers import Notation, names, numbers, positions
from napari_hic.io.text.table import Table
from napari_hic.model.arrays import BoolArray, FloatArray, IntArray
from napari_hic.model.errors import HicError, MissingArgumentError, UnknownLayoutError
from napari_hic.model.region import LONGEST_BP, Region
from napari_hic.model.source import Pixels, Source

_BYTES_PER_LINE = 64
_FEWEST_TO_SEE_ORDER = 10
_KEYS_PER_CHROM = LONGEST_BP + 1
_GENOME_WIDE_NAME = re.compile(r"\.(matrix|coo)(\.|_|$)", re.IGNORECASE)
_BETWEEN_CHROMOSOMES = re.compile(r"chr(\d+|[XY])_(?!\1_)(\d+|[XY])_\d+[km]b\.RAWobserved")


class Places(NamedTuple):
    """Those of the rows first, as they appear. Without a column, ``codes`` or ``ends`` are 0."""

    chroms: list[str]
    codes: IntArray
    starts: IntArray
    ends: IntArray


class _Distinct(NamedTuple):
    keys: IntArray
    ends: IntArray


def read_pixels(file: TextFile, cells: CellColumn) -> tuple[Places, Pixels]:
    """The places, and the pixels with their rows and columns numbered by them."""
    table, count = file.table, file.columns.get("count")
    place = next(word for word in ("bin", "pos", "start") if f"{word}1" in file.columns)
    sides = [
        (file.side("chrom", n), file.columns[f"{place}{n}"], file.side("end", n)) for n in (1, 2)
    ]
    text = {*cells.columns, *(side[0] for side in sides if side[0] is not None)}
    chroms: dict[str, int] = {}
    axes, values = [GrowingArray(np.int32) for _ in sides], GrowingArray(np.float64)
    of_blocks: list[list[_Distinct]] = [[] for _ in sides]
    edges = [0]
    for block in table.blocks(text=text):
        require_room(_BYTES_PER_LINE * (len(values) + len(block)), table.path)
        for (chrom, start, end), axis, seen in zip(sides, axes, of_blocks, strict=True):
            keys = positions(block[start], table.path)
            if chrom is not None:
                named, codes = names(block[chrom], table.notation)
                firsts = [chroms.setdefault(name, len(chroms)) * _KEYS_PER_CHROM for name in named]
                keys = keys + np.array(firsts)[codes]
            ends = None if end is None else positions(block[end], table.path)
            in_block, distinct = _numbered(keys, ends, table)
            axis.add(in_block)
            seen.append(distinct)
        values.add(np.ones(len(block)) if count is None else numbers(block[count], table.notation))
        cells.add(block)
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


def renumber(pixels: Pixels, bins: IntArray) -> None:
    """Number the pixels by the bin of each place, in place."""
    narrow = bins.astype(pixels.rows.dtype)
    for axis in (pixels.rows, pixels.columns):
        axis[:] = narrow[axis]


def _numbered(keys: IntArray, ends: IntArray | None, table: Table) -> tuple[IntArray, _Distinct]:
    found, distinct = pd.factorize(keys)
    distinct_ends = np.zeros(len(distinct), np.int64)
    if ends is not None:
        distinct_ends[found] = ends
        if not np.array_equal(distinct_ends[found], ends):
            raise HicError(f"{table.path.name} mixes bins of several sizes.")
    return found, _Distinct(distinct, distinct_ends)


def open_triples(hints: FileHints, file: TextFile) -> Source:
    """Two coordinates and a value, with or without their chromosomes."""
    has_chroms = file.side("chrom", 1) is not None
    if not has_chroms and _BETWEEN_CHROMOSOMES.match(hints.path.name):
        raise HicError(
            f"{hints.path.name} holds contacts between two chromosomes; open the .hic file."
        )
    cells, bin_table = CellColumn(file), hints.bin_table
    if file.layout == "hicstuff":
        places, pixels, bin_count = _read_under_sizes(file, cells)
        beside = hints.path.with_name("fragments_list.txt")
        bin_table = bin_table or (beside if beside.is_file() and not hints.chrom else None)
        size = None
    else:
        places, pixels = read_pixels(file, cells)
        size, bin_count = grid_size(hints, places.starts), 0
    if not (has_chroms or size) and (bin_table := bin_table or find_bin_table(hints.path)):
        placed = placed_by_table(hints, bin_table, places.starts, pixels)
        return _source(hints, file, *placed, pixels, cells)
    options = {}
    if not has_chroms:
        options["chrom"] = _chrom_of(hints, size)
        places = places._replace(chroms=[options["chrom"]])
    layout, bins = _placed(hints, places, size, bin_count)
    layout = replace(layout, options={**options, **layout.options})
    weights = _norm_vectors(hints.path, layout) if len(places.chroms) == 1 else {}
    return _source(hints, file, layout, bins, pixels, cells, stored_weights=weights)


def _read_under_sizes(file: TextFile, cells: CellColumn) -> tuple[Places, Pixels, int]:
    """hicstuff's pixels, and the number of bins that its first line gives."""
    (_, sizes), *rows = file.table.rows.items()
    if not (rows and all(map(str.isdecimal, sizes[:3]))):
        raise UnknownLayoutError(f"{file.table.path.name} has no line of sizes; {WAY_OUT}.")
    places, pixels = read_pixels(replace(file, table=replace(file.table, rows=dict(rows))), cells)
    bin_count, _, listed = map(int, sizes[:3])
    if len(pixels.values) != listed or places.starts.max() >= bin_count:
        raise UnknownLayoutError(
            f"The first line of {file.table.path.name} promises {listed:,} pixels in {bin_count:,} "
            "bins, which the rest does not hold, so the file may be cut short. If that line is a "
            "pixel itself, give the format triples."
        )
    return places, pixels, bin_count


def open_pixels(hints: FileHints, file: TextFile) -> Source | None:
    """Two bins and a value: bedGraph2, or the same with a position for each bin.

    None if those positions turn out not to lie on a grid.
    """
    cells = CellColumn(file)
    places, pixels = read_pixels(file, cells)
    starts, ends, options = places.starts, places.ends, {}
    if "end1" not in file.columns:
        if not (size := grid_size(replace(hints, stored_bin_size=None), starts)):
            return None
        size = options["stored_bin_size"] = grid_size(hints, starts) or size
        starts = starts // size * size  # Some programs give a bin's middle.
        ends = starts + size
    chroms = np.array(places.chroms, object)[places.codes]
    layout = layout_of_bins(hints, chroms, starts, ends, from_zero=True)
    layout = replace(layout, options={**layout.options, **options})
    bins = layout.targets
    if bins is not None and len(np.unique(bins)) == len(bins):
        layout = replace(layout, targets=None)  # No sums to make.
    else:
        bins = np.arange(len(starts))
    return _source(hints, file, layout, bins, pixels, cells, unlisted_are_missing=False)


def _chrom_of(hints: FileHints, size: int | None) -> str:
    """The chromosome of triples that have no bin table."""
    if size:
        return hints.require(hints.any_chrom, size)[0]
    # A region would pass off a whole genome's bins as those of its chromosome.
    is_genome_wide = _GENOME_WIDE_NAME.search(hints.path.name)
    chrom = hints.stated_chrom if is_genome_wide else hints.any_chrom
    try:
        return hints.require(chrom, hints.own_bin_size())[0]
    except MissingArgumentError as lack:
        raise MissingArgumentError(
            f"{hints.path.name} numbers its bins; give bin_table (the BED file of bins, or "
            f"chromosome sizes), or if it holds one chromosome, {' and '.join(lack.arguments)}.",
            (*lack.arguments, "bin_table"),
        ) from None


def _placed(
    hints: FileHints, places: Places, grid: int | None, bin_count: int
) -> tuple[Layout, IntArray]:
    """The layout and each place's bin. Places are base pairs on a ``grid``, or bin numbers."""
    chroms, codes, bins, _ = places
    _, size = hints.require("any", grid or hints.own_bin_size())
    options, origin = {"stored_bin_size": size}, 0
    if grid:
        offset = int(bins[0]) % size
        origin = 0 if offset in (1, size // 2) else offset  # Bins counted from 1, or their middles.
        bins = bins // size
    elif hints.start:
        origin = options["start"] = hints.start
    firsts, lasts = np.full(len(chroms), bins.max()), np.full(len(chroms), max(bin_count - 1, 0))
    np.minimum.at(firsts, codes, bins)
    np.maximum.at(lasts, codes, bins)
    # Bin numbers that start further in than they reach are an excerpt of the chromosome.
    firsts[(2 * firsts <= lasts + 1) | bool(grid or origin or bin_count) | (lasts < 10)] = 0
    extents = {
        chrom: Region(chrom, origin + first * size, origin + (last + 1) * size)
        for chrom, first, last in zip(chroms, firsts.tolist(), lasts.tolist(), strict=True)
    }
    counts = lasts + 1 - firsts
    shifts = (np.cumsum(counts) - counts - firsts)[codes]
    return Layout(extents, size, options=options), bins + shifts


def _source(
    hints: FileHints,
    file: TextFile,
    layout: Layout,
    bins: IntArray,
    pixels: Pixels,
    cells: CellColumn,
    **more: Any,
) -> Source:
    def upper_of(part: Pixels) -> tuple[sparse.csr_array, BoolArray | None]:
        if "count" in file.columns:
            return upper_of_pixels(part, layout.file_bins, hints.path)
        return layout.gather([part]), None  # Each line is one contact.

    renumber(pixels, bins)
    if len(cells.numbers) > 1:
        return cells.source(hints, layout, pixels, lambda part: layout.moved(upper_of(part)[0]))
    if file.table.lacks_last_line_end() and _stops_early(pixels):
        raise file.table.cut_short("is not that of its last bin")
    return layout.source(hints, *upper_of(pixels), **more)


def _stops_early(pixels: Pixels) -> bool:
    """Whether a sorted list, whose rows have their diagonal pixel, ends on another."""
    rows, columns, _ = pixels
    if len(rows) < _FEWEST_TO_SEE_ORDER or rows[-1] == columns[-1] == max(
        rows.max(), columns.max()
    ):
        return False
    on_diagonal = np.count_nonzero(rows == columns)
    steps = (np.diff(axis) for axis in (rows, columns))
    return any((step >= 0).all() and on_diagonal >= 0.9 * np.count_nonzero(step) for step in steps)


def _norm_vectors(matrix: Path, layout: Layout) -> dict[str, Callable[[], FloatArray]]:
    """Rao's files of divisors beside a matrix. They are read only when they are asked for."""
    return {
        name: cache(partial(_factors, path, layout)) for name, path in norm_files(matrix).items()
    }


def _factors(path: Path, layout: Layout) -> FloatArray:
    with reading(path, ValueError):
        lines = pd.read_csv(path, header=None, usecols=[0], sep="\t", comment="#")[0]
    divisors = numbers(lines.set_axis(lines.index + 1), Notation(path))
    first = next(iter(layout.chromosomes.values())).start // layout.bin_size
    if len(divisors) < first + len(layout):
        raise HicError(
            f"{path.name} has {len(divisors):,} lines, too few for {first + len(layout):,} bins."
        )
    return (1 / np.where(divisors > 0, divisors, np.nan))[first : first + len(layout)]
