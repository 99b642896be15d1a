"""Text with a line per cell: triples of positions or bin numbers, CaTCH's columns and bedGraph2."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from napari_hic.io.files import reading, require_room
from napari_hic.io.maps.bin_layout import Layout, grid_size, layout_of_bins
from napari_hic.io.maps.bin_tables import find_bin_table, placed_by_table
from napari_hic.io.maps.hints import FileHints
from napari_hic.io.maps.pixel_lists import upper_of_pixels
from napari_hic.io.maps.row_source import GrowingArray
from napari_hic.io.text.formats import TextFile
from napari_hic.io.text.numbers import names, numbers, positions
from napari_hic.io.text.table import Table
from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.errors import HicError, MissingArgumentError
from napari_hic.model.region import LONGEST_BP, Region
from napari_hic.model.source import Pixels, Source

_BYTES_PER_LINE = 64
_KEYS_PER_CHROM = LONGEST_BP + 1
_NORM_SUFFIXES = {"KR": ".KRnorm", "VC": ".VCnorm", "VC_SQRT": ".SQRTVCnorm"}
_GENOME_WIDE_NAME = re.compile(r"\.(matrix|coo)(\.|_|$)", re.IGNORECASE)
_BETWEEN_CHROMOSOMES = re.compile(r"chr(\d+|[XY])_(?!\1_)(\d+|[XY])_\d+[km]b\.RAWobserved")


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


def read_pixels(table: Table, sides: Sequence[Side], value_column: int) -> tuple[Places, Pixels]:
    """The places, and the cells with their rows and columns numbered by them."""
    chroms: dict[str, int] = {}
    axes, values = [GrowingArray(np.int32) for _ in sides], GrowingArray(np.float64)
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


def open_triples(hints: FileHints, file: TextFile) -> Source:
    """Two coordinates and a value, with or without a chromosome before them."""
    if _BETWEEN_CHROMOSOMES.match(hints.path.name):
        raise HicError(
            f"{hints.path.name} holds contacts between two chromosomes; open the .hic file."
        )
    *chrom, first, second, value = file.columns
    sides = [Side(chrom[0] if chrom else None, at) for at in (first, second)]
    places, cells = read_pixels(file.table, sides, value)
    size = grid_size(hints, places.starts)
    if not (chrom or size) and (bin_table := hints.bin_table or find_bin_table(hints.path)):
        return _source(hints, *placed_by_table(hints, bin_table, places.starts, cells), cells)
    options = {}
    if not chrom:
        options["chrom"] = _chrom_of(hints, size)
        places = places._replace(chroms=[options["chrom"]])
    layout, bins = _placed(hints, places, size)
    layout = replace(layout, options={**options, **layout.options})
    weights = _norm_vectors(hints.path, layout) if len(places.chroms) == 1 else {}
    return _source(hints, layout, bins, cells, stored_weights=weights)


def open_pixels(hints: FileHints, file: TextFile) -> Source:
    """Two bins and a value: bedGraph2, or the same with a position for each bin."""
    *where, value = file.columns
    half = len(where) // 2
    places, cells = read_pixels(file.table, [Side(*where[:half]), Side(*where[half:])], value)
    starts, ends = places.starts, places.ends
    if half == 2:
        size = grid_size(hints, starts) or 1
        starts = starts // size * size  # Some programs give a bin's middle.
        ends = starts + size
    chroms = np.array(places.chroms, object)[places.codes]
    layout = layout_of_bins(hints, chroms, starts, ends, from_zero=True)
    if (bins := layout.targets) is not None and len(np.unique(bins)) == len(bins):
        return _source(hints, replace(layout, targets=None), bins, cells)  # No sums to make.
    upper, missing = upper_of_pixels(cells, len(starts), hints.path)
    return layout.source(hints, upper, missing, unlisted_are_missing=False)


def _chrom_of(hints: FileHints, size: int | None) -> str:
    """The chromosome of triples that have no bin table."""
    if size:
        return hints.require(hints.any_chrom, size)[0]
    # A region would pass off a whole genome's bins as those of its chromosome.
    is_genome_wide = _GENOME_WIDE_NAME.search(hints.path.name)
    chrom = hints.stated_chrom if is_genome_wide else hints.any_chrom
    try:
        return hints.require(chrom, hints.stated_bin_size or hints.bin_size)[0]
    except MissingArgumentError as lack:
        raise MissingArgumentError(
            f"{hints.path.name} numbers its bins; give bin_table (the BED file of bins, or "
            f"chromosome sizes), or if it holds one chromosome, {' and '.join(lack.arguments)}.",
            (*lack.arguments, "bin_table"),
        ) from None


def _placed(hints: FileHints, places: Places, grid: int | None) -> tuple[Layout, IntArray]:
    """The layout and each place's bin. Places are base pairs on a ``grid``, or bin numbers."""
    chroms, codes, bins, _ = places
    _, size = hints.require("any", grid or hints.stated_bin_size or hints.bin_size)
    options, origin = {"stored_bin_size": size}, 0
    if grid:
        offset = int(bins[0]) % size
        origin = 0 if offset in (1, size // 2) else offset  # Bins counted from 1, or their middles.
        bins = bins // size
    elif hints.start:
        origin = options["start"] = hints.start
    firsts, lasts = np.full(len(chroms), bins.max()), np.zeros(len(chroms), np.int64)
    np.minimum.at(firsts, codes, bins)
    np.maximum.at(lasts, codes, bins)
    # Bin numbers that start further in than they reach are an excerpt of the chromosome.
    firsts[(2 * firsts <= lasts + 1) | bool(grid or origin) | (lasts < 10)] = 0
    extents = {
        chrom: Region(chrom, origin + first * size, origin + (last + 1) * size)
        for chrom, first, last in zip(chroms, firsts.tolist(), lasts.tolist(), strict=True)
    }
    counts = lasts + 1 - firsts
    shifts = (np.cumsum(counts) - counts - firsts)[codes]
    return Layout(extents, size, options=options), bins + shifts


def _source(hints: FileHints, layout: Layout, bins: IntArray, cells: Pixels, **more: Any) -> Source:
    renumber(cells, bins)
    upper, missing = upper_of_pixels(cells, layout.file_bins, hints.path)
    return layout.source(hints, upper, missing, **more)


def _norm_vectors(matrix: Path, layout: Layout) -> dict[str, Callable[[], FloatArray]]:
    """Rao's files of divisors beside a matrix. They are read only when they are asked for."""
    stem = re.sub(r"(\.(RAWobserved|txt|tsv|csv|gz))+$", "", matrix.name)
    return {
        name: cache(partial(_factors, path, layout))
        for name, suffix in _NORM_SUFFIXES.items()
        for gz in (".gz", "")
        if (path := matrix.parent / f"{stem}{suffix}{gz}").is_file()
    }


def _factors(path: Path, layout: Layout) -> FloatArray:
    with reading(path, ValueError):
        lines = pd.read_csv(path, header=None, usecols=[0], sep="\t", comment="#")[0]
    divisors = numbers(lines.set_axis(lines.index + 1), path)
    first = next(iter(layout.chromosomes.values())).start // layout.bin_size
    if len(divisors) < first + len(layout):
        raise HicError(
            f"{path.name} has {len(divisors):,} lines, too few for {first + len(layout):,} bins."
        )
    return (1 / np.where(divisors > 0, divisors, np.nan))[first : first + len(layout)]
