"""The tables that say where numbered bins are: a BED file of bins, or chromosome sizes."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from napari_hic.io.maps.bin_layout import Layout, layout_of_bins, whole_chromosomes
from napari_hic.io.maps.hints import FileHints
from napari_hic.io.text.first_lines import are_equal, holds_whole, sampled, sniff
from napari_hic.io.text.headers import named_columns
from napari_hic.io.text.table import Table
from napari_hic.io.text.typed_columns import read_columns
from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.errors import HicError
from napari_hic.model.region import natural_order
from napari_hic.model.source import Pixels

_MATRIX_ENDING = re.compile(
    r"([._](iced|matrix|sparse|coo|pixels|counts|txt|tsv|csv|gz))+$", re.IGNORECASE
)
_TABLE_ENDINGS = ("_abs.bed", "_ord.bed", "_regions.bed", "_bins.bed", ".bins.bed", ".bed")
_CLEARLY_MORE_CIS = 1.02
_CLEARLY_ONE_READING = 3
_CLEARLY_MISNUMBERED = 10
_MOST_PIXELS_COMPARED = 2_000_000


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
    return dict(rows.groupby("chrom", sort=False)["start"].max().to_dict())


def placed_by_table(
    hints: FileHints, path: Path, ids: IntArray, pixels: Pixels
) -> tuple[Layout, IntArray]:
    """The layout that a bin table gives, and its bin for each of a matrix's ``ids``.

    The rows and columns of ``pixels`` point into ``ids``.
    """
    table = sniff(path).without_margins()
    if _named_bins(table) or _is_bed(table):
        layout, bins = _placed_by_bins(hints, table, ids, pixels)
    else:
        layout, bins = _placed_by_sizes(hints, path, ids, pixels)
    return replace(layout, options={**layout.options, "bin_table": str(path)}), bins


def layout_for_rows(hints: FileHints, path: Path, size: int) -> Layout:
    """The layout of a whole matrix of ``size`` rows, which a table must fill exactly."""
    table = sniff(path).without_margins()
    if _is_bed(table):
        bins = read_columns(table, {"chrom": 0, "start": 1, "end": 2})
        layout = layout_of_bins(hints, bins["chrom"].to_numpy(), bins["start"], bins["end"])
    else:
        _, bin_size = hints.require("any", hints.own_bin_size())
        layout = whole_chromosomes(chromosome_sizes(path), bin_size, lengths_known=True)
    if layout.file_bins != size:
        raise HicError(
            f"{hints.path.name} has {size:,} rows, but {path.name} {layout.file_bins:,} bins."
        )
    return replace(layout, options={**layout.options, "bin_table": str(path)})


def _named_bins(table: Table) -> dict[str, int]:
    """The columns of a table whose bins do not come first, as in hicstuff's list of fragments."""
    columns = named_columns(table, "chrom", "start", "end")
    return columns if len(columns) == 3 and columns["chrom"] else {}


def _is_bed(table: Table) -> bool:
    if table.width < 2 or not holds_whole(table, 1):
        raise HicError(f"{table.path.name} holds neither bins nor chromosome sizes.")
    return holds_whole(table, 2) and bool(np.mean(sampled(table, 1) < sampled(table, 2)) > 0.5)


def _placed_by_bins(
    hints: FileHints, table: Table, ids: IntArray, pixels: Pixels
) -> tuple[Layout, IntArray]:
    columns = _named_bins(table) or {"chrom": 0, "start": 1, "end": 2}
    fourth = sampled(table, 3)
    if not columns["chrom"] and holds_whole(table, 3) and len(set(fourth)) == len(fourth):
        columns["id"] = 3
    bins = read_columns(table, columns)
    layout = layout_of_bins(hints, bins["chrom"].to_numpy(), bins["start"], bins["end"])
    stops = np.flatnonzero(np.diff(pd.factorize(bins["chrom"])[0], append=-1)) + 1
    first = 0 if "id" in bins else _first_number(hints, stops, ids, pixels)
    index = pd.Index(bins["id"]) if "id" in bins else pd.RangeIndex(first, first + len(bins))
    if not index.is_unique:
        raise HicError(f"{table.path.name} gives one number to several bins.")
    found = index.get_indexer(ids)
    is_from_one = "id" in bins and index.equals(pd.RangeIndex(1, len(bins) + 1))
    if is_from_one and _counts_from_zero(stops, ids, pixels):
        found = ids
    if (found < 0).any():
        raise _mismatch(hints, table.path, int(ids[found.argmin()]))
    return layout, found


def _placed_by_sizes(
    hints: FileHints, path: Path, ids: IntArray, pixels: Pixels
) -> tuple[Layout, IntArray]:
    """Sizes do not say that the map had the same order.

    Contacts are commonest within chromosomes, so the order that puts most there is the right one.
    """
    _, bin_size = hints.require("any", hints.own_bin_size())
    listed = chromosome_sizes(path)
    orders = listed, {chrom: listed[chrom] for chrom in natural_order(listed)}
    stops = [np.cumsum([-(-length // bin_size) for length in one.values()]) for one in orders]
    as_listed, natural = (_in_cis(ends, ids, pixels).sum() for ends in stops)
    best = int(natural > _CLEARLY_MORE_CIS * as_listed)
    bins = ids - _first_number(hints, stops[best], ids, pixels)
    if bins.max() >= stops[best][-1]:
        raise _mismatch(hints, path, int(ids.max()))
    return whole_chromosomes(orders[best], bin_size, lengths_known=True), bins


def _first_number(hints: FileHints, stops: IntArray, ids: IntArray, pixels: Pixels) -> int:
    """Whether bins count from 0 or 1. The wrong one puts a bin on its neighbor's chromosome."""
    if ids.min() == 0 or ids.max() >= stops[-1]:
        return int(ids.min() > 0)
    for_one, for_zero = (gains.sum() for gains in _gains(stops, ids, pixels))
    if max(for_one, for_zero) < _CLEARLY_ONE_READING * min(for_one, for_zero):
        raise HicError(
            f"The bins of {hints.path.name} may count from 0 or from 1; give a bin_table that "
            "has each bin's number in a fourth column."
        )
    return int(for_one > for_zero)


def _counts_from_zero(stops: IntArray, ids: IntArray, pixels: Pixels) -> bool:
    """Some versions of iced number a matrix from 0, though HiC-Pro's table counts from 1."""
    if ids.min() == 0 or ids.max() >= stops[-1]:
        return bool(ids.max() < stops[-1])
    for_one, for_zero = _gains(stops, ids, pixels)
    return len(for_zero) > 2 and bool(for_zero.sum() > _CLEARLY_MISNUMBERED * for_one.sum())


def _gains(stops: IntArray, ids: IntArray, pixels: Pixels) -> tuple[FloatArray, FloatArray]:
    """The contacts that lie within a chromosome only if bins count from 1, and only if from 0."""
    from_one, from_zero = (np.searchsorted(stops, bins, "right") for bins in (ids - 1, ids))
    moves = from_one != from_zero
    at_edge = np.flatnonzero(moves[pixels.rows] | moves[pixels.columns])
    edge = Pixels(*(axis[at_edge] for axis in pixels))
    gains = _in_cis(stops, ids - 1, edge) - _in_cis(stops, ids, edge)
    return gains[gains > 0], -gains[gains < 0]


def _in_cis(stops: IntArray, bins: IntArray, pixels: Pixels) -> FloatArray:
    """The contacts of a sample of the pixels, or 0 where they are between chromosomes."""
    rows, columns, values = (axis[:: len(axis) // _MOST_PIXELS_COMPARED + 1] for axis in pixels)
    chroms = np.searchsorted(stops, bins, "right")
    return np.where((chroms[rows] == chroms[columns]) & (values > 0), values, 0)


def _mismatch(hints: FileHints, table: Path, number: int) -> HicError:
    return HicError(
        f"{hints.path.name} has bin {number:,}, which {table.name} does not; "
        "give the bin_table that was made with the map, at the same bin size."
    )
