"""Lists of single contacts (4DN's, HiC-Pro's, Juicer's, single cells'), binned as they stream."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from napari_hic.io.files import require_room
from napari_hic.io.maps.bin_layout import Layout, whole_chromosomes
from napari_hic.io.maps.bin_tables import chromosome_sizes
from napari_hic.io.maps.cell_lists import CellColumn
from napari_hic.io.maps.hints import FileHints
from napari_hic.io.maps.row_source import GrowingArray, first_bins
from napari_hic.io.text.first_lines import sampled
from napari_hic.io.text.formats import TextFile
from napari_hic.io.text.numbers import names, numbers, positions, refuse
from napari_hic.model.arrays import BoolArray, FloatArray, IntArray
from napari_hic.model.errors import HicError, MissingArgumentError
from napari_hic.model.region import LONGEST_BP, ByChrom, match_chrom, natural_order
from napari_hic.model.source import Pixels, Source

_UNMAPPED = ["!", "*"]
_DUPLICATE = "DD"
_ROUND_BP = 1000
_BYTES_PER_CONTACT = 64
_OPEN_ENDED = ("", "pairs", "hicpro-pairs", "sci-hic", "juicer-long")


class _End(NamedTuple):
    """One end of a block of contacts: each one's place in ``chroms``, and its position from 0."""

    chroms: list[str]
    codes: IntArray
    positions: IntArray
    fields: pd.Series


class _Contacts(NamedTuple):
    ends: list[_End]
    counts: FloatArray
    lines: pd.DataFrame


def open_pairs(hints: FileHints, file: TextFile) -> Source:
    """Bin a list. Where one region is wanted, only its chromosome is kept in memory."""
    size = hints.stored_bin_size or hints.bin_size
    if size is None:
        raise MissingArgumentError(
            f"{hints.path.name} lists single contacts; give the bin_size to count them in.",
            ("bin_size",),
        )
    first = _first_position(file)
    blocks: Iterable[_Contacts] = _blocks(file, first)
    stated = chromosome_sizes(hints.bin_table) if hints.bin_table else _declared_sizes(file)
    lengths = stated
    if not stated:
        opening = list(islice(blocks, 2))
        lengths = _reach(chain(opening, blocks), size)
        blocks = opening if len(opening) < 2 else _blocks(file, first)
    if not lengths:
        raise HicError(f"{hints.path.name} holds no mapped contacts.")
    wanted = match_chrom(hints.region_chrom, lengths)
    kept = lengths if wanted is None else {wanted: lengths[wanted]}
    options = {"bin_table": str(hints.bin_table)} if hints.bin_table else {}
    layout = whole_chromosomes(kept, size, lengths_known=bool(stated), **options)
    cells, sizes = CellColumn(file), _Sizes(hints, lengths)
    binned = (_binned(block, sizes, layout, cells) for block in blocks)
    if not cells.columns:
        return layout.gathered_source(hints, layout.gather(binned), None)
    axes = [GrowingArray(kind) for kind in (np.int32, np.int32, np.float64)]
    for part in binned:
        require_room(_BYTES_PER_CONTACT * (len(axes[0]) + len(part.rows)), hints.path)
        for axis, values in zip(axes, part, strict=True):
            axis.add(values)
    pixels = Pixels(*(axis.whole() for axis in axes))
    if len(cells.numbers) < 2:
        return layout.gathered_source(hints, layout.gather([pixels]), None)
    return cells.source(hints, layout, pixels, lambda part: layout.gather([part]))


def _first_position(file: TextFile) -> int:
    """Reads count from 1. Intervals count from 0, and so do positions that are all bins' starts."""
    if "pos1" not in file.columns:
        return 0
    first_rows = (
        np.nan_to_num(sampled(file.table, file.columns[word])) for word in ("pos1", "pos2")
    )
    all_rows = (end.positions for block in _blocks(file, 0) for end in block.ends)
    are_round = (not (places % _ROUND_BP).any() for places in chain(first_rows, all_rows))
    return int(file.layout == "pairs" or not all(are_round))


def _declared_sizes(file: TextFile) -> dict[str, int]:
    sizes = {}
    for line in file.table.comments:
        if line.lower().startswith("#chromsize:"):
            fields = line.partition(":")[2].strip(",;").split()
            if len(fields) != 2 or not (
                fields[1].isdecimal() and 0 < float(fields[1]) < LONGEST_BP
            ):
                raise HicError(f"{file.table.path.name} has the unusable line '{line[:60]}'.")
            sizes[fields[0]] = int(fields[1])
    return sizes


def _blocks(file: TextFile, first: int) -> Iterator[_Contacts]:
    table, path, at = file.table, file.table.path, file.columns
    chroms = [column for n in (1, 2) if (column := file.side("chrom", n)) is not None]
    places = [at[f"pos{n}" if "pos1" in at else f"start{n}"] for n in (1, 2)]
    count = [at["count"]] if "count" in at else []
    kind = [column for column, name in enumerate(table.header) if name == "pairtype"][:1]
    text = [*chroms, *CellColumn(file).columns]
    least = max(*text, *places, *count) + 1
    columns = sorted({*text, *places, *count, *kind})
    wanted = None if len(columns) == table.width and file.layout else columns
    is_even = file.layout not in _OPEN_ENDED
    for block in table.blocks(wanted, text=[*text, *kind], least=least, is_even=is_even):
        dropped = block[chroms[0]].isin(_UNMAPPED) | block[chroms[1]].isin(_UNMAPPED)
        dropped |= block[kind[0]] == _DUPLICATE if kind else False
        if dropped.all():
            continue
        block = block[~dropped] if dropped.any() else block
        ends = [
            _End(
                *names(block[c], table.notation),
                np.maximum(positions(block[p], path) - first, 0),
                block[p],
            )
            for c, p in zip(chroms, places, strict=True)
        ]
        counts = numbers(block[count[0]], table.notation) if count else np.ones(len(block))
        for column in count:
            refuse(~np.isfinite(counts) | (counts < 0), block[column], path, "a number of contacts")
        yield _Contacts(ends, counts, block)


def _reach(blocks: Iterable[_Contacts], size: int) -> dict[str, int]:
    """The end of each chromosome's last bin with a contact."""
    lengths: dict[str, int] = {}
    for end in (end for block in blocks for end in block.ends):
        lasts = np.zeros(len(end.chroms), np.int64)
        np.maximum.at(lasts, end.codes, end.positions)
        for chrom, last in zip(end.chroms, lasts.tolist(), strict=True):
            lengths[chrom] = max(lengths.get(chrom, 0), (last // size + 1) * size)
    return {chrom: lengths[chrom] for chrom in natural_order(lengths)}


class _Sizes:
    """The chromosomes' lengths, which may spell their names otherwise than the list does."""

    def __init__(self, hints: FileHints, lengths: dict[str, int]) -> None:
        self.path, self.lengths = hints.path, ByChrom(lengths)
        self._in_list: dict[str, str] = {}

    def spelled(self, name: str) -> str:
        chrom = match_chrom(name, self.lengths)
        if chrom is None or self._in_list.setdefault(chrom, name) != name:
            beside = f" beside {self._in_list[chrom]}" if chrom else ""
            raise HicError(
                f"{self.path.name} has contacts on {name}{beside}, "
                "which is not among the chromosome sizes."
            )
        return chrom


def _binned(block: _Contacts, sizes: _Sizes, layout: Layout, cells: CellColumn) -> Pixels:
    firsts = first_bins(layout.chromosomes, layout.bin_size)
    bins = []
    kept: BoolArray = np.ones(len(block.counts), bool)
    for end in block.ends:
        spelled = [sizes.spelled(name) for name in end.chroms]
        limits = np.array([sizes.lengths[name] for name in spelled])[end.codes]
        wanted = "a position within the chromosome's stated size"
        refuse(end.positions >= limits, end.fields, sizes.path, wanted)
        offsets = np.array([firsts.get(name, -1) for name in spelled])[end.codes]
        kept &= offsets >= 0
        bins.append(offsets + end.positions // layout.bin_size)
    cells.add(block.lines, kept)
    return Pixels(bins[0][kept], bins[1][kept], block.counts[kept])
