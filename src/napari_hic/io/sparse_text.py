"""Text with a line per cell: triples of positions or bin numbers, CaTCH's columns and bedGraph2."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from napari_hic.io.bin_tables import find_bin_table, placed_by_table
from napari_hic.io.cell_lists import upper_of_cells
from napari_hic.io.files import reading, require_room
from napari_hic.io.layout import Layout, grid_size, layout_of_bins
from napari_hic.io.numbers import names, numbers, positions
from napari_hic.io.request import Request
from napari_hic.io.text import Table
from napari_hic.io.text_formats import TextFile
from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.errors import HicError, MissingArgumentError
from napari_hic.model.region import Region
from napari_hic.model.source import Pixels, Source

_BYTES_PER_FIELD = 24
_NORM_SUFFIXES = {"KR": ".KRnorm", "VC": ".VCnorm", "VC_SQRT": ".SQRTVCnorm"}
_GENOME_WIDE_NAME = re.compile(r"\.(matrix|coo)(\.|_|$)", re.IGNORECASE)
_BETWEEN_CHROMOSOMES = re.compile(r"chr(\d+|[XY])_(?!\1_)(\d+|[XY])_\d+[km]b\.RAWobserved")


def open_triples(request: Request, file: TextFile) -> Source:
    """Two coordinates and a value, with or without a chromosome before them."""
    if _BETWEEN_CHROMOSOMES.match(request.path.name):
        raise HicError(
            f"{request.path.name} holds contacts between two chromosomes; open the .hic file."
        )
    chrom_columns, coordinates = file.columns[:-3], file.columns[-3:-1]
    chroms, arrays, values = _read(file.table, chrom_columns, coordinates, file.columns[-1])
    cells = Pixels(arrays[-2], arrays[-1], values)
    size = grid_size(request, cells.rows, cells.columns)
    if not (chroms or size) and (bin_table := request.bin_table or find_bin_table(request.path)):
        layout, cells = placed_by_table(request, bin_table, cells)
        return _source(request, layout, cells)
    options = {}
    if not chroms:
        chroms, arrays = [_chrom_of(request, size)], [np.zeros(len(values), np.int64)]
        options["chrom"] = chroms[0]
    layout, cells = _placed(request, chroms, arrays[0], cells, size)
    layout = replace(layout, options={**options, **layout.options})
    weights = _norm_vectors(request.path, layout) if len(chroms) == 1 else {}
    return _source(request, layout, cells, stored_weights=weights)


def open_pixels(request: Request, file: TextFile) -> Source:
    """Two bins and a value: bedGraph2, or the same with a position for each bin."""
    *places, value_column = file.columns
    half = len(places) // 2
    coordinates = places[1:half] + places[half + 1 :]
    chroms, arrays, values = _read(file.table, places[::half], coordinates, value_column)
    codes = np.concatenate(arrays[:2])
    starts = np.concatenate((arrays[2], arrays[half + 1]))
    keys = codes * (int(starts.max()) + 1) + starts
    numbers_of_bins, distinct = pd.factorize(keys)
    examples = np.empty(len(distinct), np.int64)
    examples[numbers_of_bins[::-1]] = np.arange(len(keys))[::-1]
    starts = starts[examples]
    if half == 3:
        every_end = np.concatenate((arrays[3], arrays[5]))
        ends = every_end[examples]
        if not np.array_equal(ends[numbers_of_bins], every_end):
            raise HicError(f"{request.path.name} mixes bins of several sizes.")
    else:
        size = grid_size(request, starts) or 1
        starts = starts // size * size  # Some programs give a bin's middle.
        ends = starts + size
    bin_chroms = np.array(chroms, object)[codes[examples]]
    layout = layout_of_bins(request, bin_chroms, starts, ends, from_zero=True)
    rows, columns = np.split(numbers_of_bins, 2)
    upper, missing = upper_of_cells(Pixels(rows, columns, values), len(distinct), request.path)
    return layout.source(request, upper, missing, unlisted_are_missing=False)


def _read(
    table: Table, chrom_columns: Sequence[int], coordinates: Sequence[int], value_column: int
) -> tuple[list[str], list[IntArray], FloatArray]:
    """The chromosomes, an array per column of chromosomes (as numbers) and coordinates, values."""
    found: dict[str, int] = {}
    parts, count = [], 0
    for block in table.blocks(text=chrom_columns):
        count += len(block)
        require_room(_BYTES_PER_FIELD * count * table.width, table.path)
        part: list[np.ndarray] = []
        for at in chrom_columns:
            chroms, codes = names(block[at], table.path)
            part.append(np.array([found.setdefault(name, len(found)) for name in chroms])[codes])
        part += [positions(block[at], table.path) for at in coordinates]
        parts.append([*part, numbers(block[value_column], table.path)])
    *arrays, values = (np.concatenate(pieces) for pieces in zip(*parts, strict=True))
    return list(found), arrays, values


def _chrom_of(request: Request, size: int | None) -> str:
    """The chromosome of triples that have no bin table."""
    if size:
        return request.require(request.any_chrom, size)[0]
    # A region would pass off a whole genome's bins as those of its chromosome.
    is_genome_wide = _GENOME_WIDE_NAME.search(request.path.name)
    chrom = request.stated_chrom if is_genome_wide else request.any_chrom
    try:
        return request.require(chrom, request.stated_bin_size or request.bin_size)[0]
    except MissingArgumentError as lack:
        raise MissingArgumentError(
            f"{request.path.name} numbers its bins; give bin_table (the BED file of bins, or "
            f"chromosome sizes), or if it holds one chromosome, {' and '.join(lack.arguments)}.",
            (*lack.arguments, "bin_table"),
        ) from None


def _placed(
    request: Request, chroms: list[str], codes: IntArray, cells: Pixels, grid: int | None
) -> tuple[Layout, Pixels]:
    """The layout of cells within chromosomes, given in base pairs on a ``grid`` or else in bins."""
    rows, columns, values = cells
    _, size = request.require("any", grid or request.stated_bin_size or request.bin_size)
    options, origin = {"stored_bin_size": size}, 0
    if grid:
        offset = int(rows[0]) % size
        origin = 0 if offset in (1, size // 2) else offset  # Bins counted from 1, or their middles.
        rows, columns = rows // size, columns // size
    elif request.start:
        origin = options["start"] = request.start
    firsts, lasts = np.full(len(chroms), rows.max()), np.zeros(len(chroms), np.int64)
    np.minimum.at(firsts, codes, np.minimum(rows, columns))
    np.maximum.at(lasts, codes, np.maximum(rows, columns))
    # Bin numbers that start further in than they reach are an excerpt of the chromosome.
    firsts[(2 * firsts <= lasts + 1) | bool(grid or origin) | (lasts < 10)] = 0
    extents = {
        chrom: Region(chrom, origin + first * size, origin + (last + 1) * size)
        for chrom, first, last in zip(chroms, firsts.tolist(), lasts.tolist(), strict=True)
    }
    counts = lasts + 1 - firsts
    shifts = (np.cumsum(counts) - counts - firsts)[codes]
    return Layout(extents, size, options=options), Pixels(rows + shifts, columns + shifts, values)


def _source(request: Request, layout: Layout, cells: Pixels, **more: Any) -> Source:
    upper, missing = upper_of_cells(cells, layout.file_bins, request.path)
    return layout.source(request, upper, missing, **more)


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
