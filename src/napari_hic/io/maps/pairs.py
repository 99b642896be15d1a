"""Lists of single contacts (4DN's, HiC-Pro's, Juicer's, single cells'), binned as they stream."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from napari_hic.io.maps.bin_layout import Layout, whole_chromosomes
from napari_hic.io.maps.bin_tables import chromosome_sizes
from napari_hic.io.maps.hints import FileHints
from napari_hic.io.text.formats import TextFile, declared_columns
from napari_hic.io.text.numbers import names, numbers, positions, refuse
from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.errors import HicError, MissingArgumentError
from napari_hic.model.region import LONGEST_BP, Chromosomes, match_chrom, natural_order
from napari_hic.model.source import Pixels, Source

_UNMAPPED = ["!", "*"]
_DUPLICATE = "DD"


class _End(NamedTuple):
    """One end of a block of contacts: each one's place in ``chroms``, and its position from 0."""

    chroms: list[str]
    codes: IntArray
    positions: IntArray
    fields: pd.Series


class _Contacts(NamedTuple):
    ends: list[_End]
    counts: FloatArray


def open_pairs(hints: FileHints, file: TextFile) -> Source:
    """Bin a list. Where one region is wanted, only its chromosome is kept in memory."""
    size = hints.stored_bin_size or hints.bin_size
    if size is None:
        raise MissingArgumentError(
            f"{hints.path.name} lists single contacts; give the bin_size to count them in.",
            ("bin_size",),
        )
    blocks: Iterable[_Contacts] = _blocks(file)
    stated = chromosome_sizes(hints.bin_table) if hints.bin_table else _declared_sizes(file)
    lengths = stated
    if not stated:
        opening = list(islice(blocks, 2))
        lengths = _reach(chain(opening, blocks), size)
        blocks = opening if len(opening) < 2 else _blocks(file)
    if not lengths:
        raise HicError(f"{hints.path.name} holds no mapped contacts.")
    wanted = match_chrom((hints.region or "").partition(":")[0], lengths)
    kept = lengths if wanted is None else {wanted: lengths[wanted]}
    options = {"bin_table": str(hints.bin_table)} if hints.bin_table else {}
    layout = whole_chromosomes(kept, size, lengths_known=bool(stated), **options)
    upper = layout.gather(_binned(hints, block, lengths, layout) for block in blocks)
    return layout.gathered_source(hints, upper, None)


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


def _blocks(file: TextFile) -> Iterator[_Contacts]:
    table, path = file.table, file.table.path
    chroms, places, count = file.columns[0:4:2], file.columns[1:4:2], file.columns[4:]
    kind = [at for at, name in enumerate(declared_columns(table)) if name == "pair_type"][:1]
    columns = sorted({*file.columns, *kind})
    for block in table.blocks(columns, text=[*chroms, *kind], least=max(file.columns) + 1):
        dropped = block[chroms[0]].isin(_UNMAPPED) | block[chroms[1]].isin(_UNMAPPED)
        dropped |= block[kind[0]] == _DUPLICATE if kind else False
        if dropped.all():
            continue
        block = block[~dropped] if dropped.any() else block
        ends = [
            _End(*names(block[c], path), np.maximum(positions(block[p], path) - 1, 0), block[p])
            for c, p in zip(chroms, places, strict=True)
        ]
        counts = numbers(block[count[0]], path) if count else np.ones(len(block))
        for at in count:
            refuse(~np.isfinite(counts) | (counts < 0), block[at], path, "a number of contacts")
        yield _Contacts(ends, counts)


def _reach(blocks: Iterable[_Contacts], size: int) -> dict[str, int]:
    """The end of each chromosome's last bin with a contact."""
    lengths: dict[str, int] = {}
    for end in (end for block in blocks for end in block.ends):
        lasts = np.zeros(len(end.chroms), np.int64)
        np.maximum.at(lasts, end.codes, end.positions)
        for chrom, last in zip(end.chroms, lasts.tolist(), strict=True):
            lengths[chrom] = max(lengths.get(chrom, 0), (last // size + 1) * size)
    return {chrom: lengths[chrom] for chrom in natural_order(lengths)}


def _binned(
    hints: FileHints, block: _Contacts, lengths: Mapping[str, int], layout: Layout
) -> Pixels:
    firsts = Chromosomes.of(layout.chromosomes).first_bins(layout.bin_size)
    bins, kept = [], np.ones(len(block.counts), bool)
    for end in block.ends:
        spelled = [name if name in lengths else match_chrom(name, lengths) for name in end.chroms]
        if None in spelled:
            raise HicError(
                f"{hints.path.name} has contacts on {end.chroms[spelled.index(None)]}, "
                "which is not among the chromosome sizes."
            )
        limits = np.array([lengths[str(name)] for name in spelled])[end.codes]
        wanted = "a position within the chromosome's stated size"
        refuse(end.positions >= limits, end.fields, hints.path, wanted)
        offsets = np.array([firsts.get(str(name), -1) for name in spelled])[end.codes]
        kept &= offsets >= 0
        bins.append(offsets + end.positions // layout.bin_size)
    return Pixels(bins[0][kept], bins[1][kept], block.counts[kept])
