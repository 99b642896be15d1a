"""Text with a line per cell: triples of positions or bin numbers, CaTCH's columns and bedGraph2."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from napari_hic.io.bin_tables import find_bin_table, placed_by_table
from napari_hic.io.cell_lists import upper_of_cells
from napari_hic.io.files import reading
from napari_hic.io.layout import Layout, grid_size, layout_of_bins
from napari_hic.io.numbers import numbers
from napari_hic.io.places import Places, Side, read_cells, renumber
from napari_hic.io.request import Request
from napari_hic.io.text_formats import TextFile
from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.errors import HicError, MissingArgumentError
from napari_hic.model.region import Region
from napari_hic.model.source import Pixels, Source

_NORM_SUFFIXES = {"KR": ".KRnorm", "VC": ".VCnorm", "VC_SQRT": ".SQRTVCnorm"}
_GENOME_WIDE_NAME = re.compile(r"\.(matrix|coo)(\.|_|$)", re.IGNORECASE)
_BETWEEN_CHROMOSOMES = re.compile(r"chr(\d+|[XY])_(?!\1_)(\d+|[XY])_\d+[km]b\.RAWobserved")


def open_triples(request: Request, file: TextFile) -> Source:
    """Two coordinates and a value, with or without a chromosome before them."""
    if _BETWEEN_CHROMOSOMES.match(request.path.name):
        raise HicError(
            f"{request.path.name} holds contacts between two chromosomes; open the .hic file."
        )
    *chrom, first, second, value = file.columns
    sides = [Side(chrom[0] if chrom else None, at) for at in (first, second)]
    places, cells = read_cells(file.table, sides, value)
    size = grid_size(request, places.starts)
    if not (chrom or size) and (bin_table := request.bin_table or find_bin_table(request.path)):
        return _source(request, *placed_by_table(request, bin_table, places.starts, cells), cells)
    options = {}
    if not chrom:
        options["chrom"] = _chrom_of(request, size)
        places = places._replace(chroms=[options["chrom"]])
    layout, bins = _placed(request, places, size)
    layout = replace(layout, options={**options, **layout.options})
    weights = _norm_vectors(request.path, layout) if len(places.chroms) == 1 else {}
    return _source(request, layout, bins, cells, stored_weights=weights)


def open_pixels(request: Request, file: TextFile) -> Source:
    """Two bins and a value: bedGraph2, or the same with a position for each bin."""
    *where, value = file.columns
    half = len(where) // 2
    places, cells = read_cells(file.table, [Side(*where[:half]), Side(*where[half:])], value)
    starts, ends = places.starts, places.ends
    if half == 2:
        size = grid_size(request, starts) or 1
        starts = starts // size * size  # Some programs give a bin's middle.
        ends = starts + size
    chroms = np.array(places.chroms, object)[places.codes]
    layout = layout_of_bins(request, chroms, starts, ends, from_zero=True)
    if (bins := layout.targets) is not None and len(np.unique(bins)) == len(bins):
        return _source(request, replace(layout, targets=None), bins, cells)  # No sums to make.
    upper, missing = upper_of_cells(cells, len(starts), request.path)
    return layout.source(request, upper, missing, unlisted_are_missing=False)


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


def _placed(request: Request, places: Places, grid: int | None) -> tuple[Layout, IntArray]:
    """The layout and each place's bin. Places are base pairs on a ``grid``, or bin numbers."""
    chroms, codes, bins, _ = places
    _, size = request.require("any", grid or request.stated_bin_size or request.bin_size)
    options, origin = {"stored_bin_size": size}, 0
    if grid:
        offset = int(bins[0]) % size
        origin = 0 if offset in (1, size // 2) else offset  # Bins counted from 1, or their middles.
        bins = bins // size
    elif request.start:
        origin = options["start"] = request.start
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


def _source(request: Request, layout: Layout, bins: IntArray, cells: Pixels, **more: Any) -> Source:
    renumber(cells, bins)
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
