"""The tables that say where numbered bins are: a BED file of bins, or chromosome sizes."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from napari_hic.io.columns import (
    are_equal,
    holds_whole,
    sampled,
)
from napari_hic.io.intervals import read_columns
from napari_hic.io.layout import Layout, layout_of_bins, whole_chromosomes
from napari_hic.io.request import Request
from napari_hic.io.sniffing import sniff
from napari_hic.io.text import Table
from napari_hic.model.arrays import IntArray
from napari_hic.model.errors import HicError
from napari_hic.model.region import natural_order
from napari_hic.model.source import Pixels

_MATRIX_ENDING = re.compile(
    r"([._](iced|matrix|sparse|coo|pixels|counts|txt|tsv|csv|gz))+$", re.IGNORECASE
)
_TABLE_ENDINGS = ("_abs.bed", "_ord.bed", "_regions.bed", "_bins.bed", ".bins.bed", ".bed")
_CLEARLY_MORE_CIS = 1.02
_MOST_CELLS_COMPARED = 200_000


def find_bin_table(matrix: Path) -> Path | None:
    """The bins that are named like a matrix: beside it, or in HiC-Pro's folder of raw maps."""
    stem, folder = _MATRIX_ENDING.sub("", matrix.name), matrix.parent
    folders = [folder]
    if folder.parent.name == "iced":
        folders.append(folder.parent.parent / "raw" / folder.name)
    for ending in _TABLE_ENDINGS:
        for path in (place / f"{stem}{ending}{gz}" for place in folders for gz in ("", ".gz")):
            if path.is_file() and (ending != ".bed" or _lists_equal_bins(path)):
                return path
    return None


def _lists_equal_bins(path: Path) -> bool:
    """A plain .bed file of the same name may as well hold domains."""
    try:
        table = sniff(path).without_margins()
    except HicError:
        return False
    starts, ends = sampled(table, 1), sampled(table, 2)
    return are_equal(ends - starts) and bool(np.mean(abs(starts[1:] - ends[:-1]) <= 1) > 0.5)


def chromosome_sizes(path: Path) -> dict[str, int]:
    """The lengths in a file of chromosome sizes, or those that a file of bins reaches."""
    table = sniff(path).without_margins()
    rows = read_columns(table, {"chrom": 0, "start": 2 if _is_bed(table) else 1})
    return {str(c): int(end) for c, end in rows.groupby("chrom", sort=False)["start"].max().items()}


def placed_by_table(
    request: Request, path: Path, ids: IntArray, cells: Pixels
) -> tuple[Layout, IntArray]:
    """The layout that a bin table gives, and its bin for each of a matrix's ``ids``.

    The rows and columns of ``cells`` point into ``ids``.
    """
    table = sniff(path).without_margins()
    if _is_bed(table):
        layout, bins = _placed_by_bins(request, table, ids, cells)
    else:
        layout, bins = _placed_by_sizes(request, path, ids, cells)
    return replace(layout, options={**layout.options, "bin_table": str(path)}), bins


def layout_for_rows(request: Request, path: Path, size: int) -> Layout:
    """The layout of a whole matrix of ``size`` rows, which a table must fill exactly."""
    table = sniff(path).without_margins()
    if _is_bed(table):
        bins = read_columns(table, {"chrom": 0, "start": 1, "end": 2})
        layout = layout_of_bins(request, bins["chrom"].to_numpy(), bins["start"], bins["end"])
    else:
        _, bin_size = request.require("any", request.stated_bin_size or request.bin_size)
        layout = whole_chromosomes(chromosome_sizes(path), bin_size, lengths_known=True)
    if layout.file_bins != size:
        raise HicError(
            f"{request.path.name} has {size:,} rows, but {path.name} {layout.file_bins:,} bins."
        )
    return replace(layout, options={**layout.options, "bin_table": str(path)})


def _is_bed(table: Table) -> bool:
    if table.width < 2 or not holds_whole(table, 1):
        raise HicError(f"{table.path.name} holds neither bins nor chromosome sizes.")
    return holds_whole(table, 2) and bool(np.mean(sampled(table, 1) < sampled(table, 2)) > 0.5)


def _placed_by_bins(
    request: Request, table: Table, ids: IntArray, cells: Pixels
) -> tuple[Layout, IntArray]:
    columns = {"chrom": 0, "start": 1, "end": 2}
    fourth = sampled(table, 3)
    if holds_whole(table, 3) and len(set(fourth)) == len(fourth):
        columns["id"] = 3
    bins = read_columns(table, columns)
    layout = layout_of_bins(request, bins["chrom"].to_numpy(), bins["start"], bins["end"])
    first = int(ids.min() > 0 and ids.max() <= len(bins))
    if first and ids.max() < len(bins):  # The numbers fit whether they count from 0 or from 1.
        chroms = pd.factorize(bins["chrom"])[0]
        first = int(_in_cis(chroms[ids - 1], cells) > _in_cis(chroms[ids], cells))
    index = pd.Index(bins["id"]) if "id" in bins else pd.RangeIndex(first, first + len(bins))
    if not index.is_unique:
        raise HicError(f"{table.path.name} gives one number to several bins.")
    found = index.get_indexer(ids)
    if (found < 0).any():
        raise _mismatch(request, table.path, int(ids[found.argmin()]))
    return layout, found


def _placed_by_sizes(
    request: Request, path: Path, ids: IntArray, cells: Pixels
) -> tuple[Layout, IntArray]:
    """Sizes do not say whether bins count from 0 or 1, nor that the map had the same order.

    Contacts are commonest within chromosomes, so the reading that puts most there is the right one.
    """
    _, bin_size = request.require("any", request.stated_bin_size or request.bin_size)
    listed = chromosome_sizes(path)
    natural = {chrom: listed[chrom] for chrom in natural_order(listed)}
    lowest, highest = int(ids.min()), int(ids.max())
    best: tuple[float, dict[str, int], int] | None = None
    for lengths in (listed, natural):
        stops: IntArray = np.cumsum([-(-length // bin_size) for length in lengths.values()])
        for first in range(min(lowest, 1) + 1):
            total = _in_cis(np.searchsorted(stops, ids - first, "right"), cells)
            margin = _CLEARLY_MORE_CIS if best and lengths is not best[1] else 1
            if highest - first < stops[-1] and (best is None or total > margin * best[0]):
                best = total, lengths, first
    if best is None:
        raise _mismatch(request, path, highest)
    _, lengths, first = best
    layout = whole_chromosomes(lengths, bin_size, lengths_known=True)
    return layout, ids - first


def _in_cis(chroms: IntArray, cells: Pixels) -> float:
    """The contacts within chromosomes. Those across a chromosome's end show a shift by one bin."""
    rows, columns, values = (axis[:: len(axis) // _MOST_CELLS_COMPARED + 1] for axis in cells)
    return float(values[(chroms[rows] == chroms[columns]) & (values > 0)].sum())


def _mismatch(request: Request, table: Path, number: int) -> HicError:
    return HicError(
        f"{request.path.name} has bin {number:,}, which {table.name} does not; "
        "give the bin_table that was made with the map, at the same bin size."
    )
