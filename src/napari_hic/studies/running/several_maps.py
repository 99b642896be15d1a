"""Bringing the pieces of several maps onto the same bins, or saying which map does not fit."""

import math
from collections.abc import Sequence
from dataclasses import replace

from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.region import Region, format_length
from napari_hic.studies.running.piece import Piece


def on_same_bins(pieces: Sequence[Piece], bin_size: int | None = None) -> list[Piece]:
    """What all of them cover of the first one's region.

    Without a ``bin_size``, it is the first one's if that can be made from a size that all store.
    """
    first = pieces[0]
    for piece in pieces[1:]:
        _check_genome(piece, first)
    size = bin_size or _stored_by_all(pieces)
    for piece in pieces:
        if not piece.map.serves(size):
            raise HicError(
                f"“{piece.name}” has bins of {_sizes_of(piece)}, which do not add up to "
                f"{format_length(size)}. {_advice(pieces)}"
            )
    extents = [first.bins.region, *(piece.map.extent(first.bins.chrom) for piece in pieces)]
    start, end = max(one.start for one in extents if one), min(one.end for one in extents if one)
    if start >= end:
        raise HicError(f"The maps have no part of {first.bins.chrom} in common.")
    shared = Region(first.bins.chrom, start, end)
    return [replace(piece, bins=piece.map.bins(shared, size)) for piece in pieces]


def by_condition(pieces: Sequence[Piece]) -> dict[str, dict[str, ContactMap]]:
    """Their counts, as `compare_conditions` takes them."""
    found: dict[str, dict[str, ContactMap]] = {}
    for piece in pieces:
        found.setdefault(piece.condition or piece.name, {})[piece.name] = piece.counts()
    return found


def _check_genome(piece: Piece, first: Piece) -> None:
    own = piece.map.extent(first.bins.chrom)
    if own is None:
        raise HicError(f"“{piece.name}” has no chromosome {first.bins.chrom}.")
    ends = {piece.map.assembly.exact_end(own.chrom), first.map.assembly.exact_end(first.bins.chrom)}
    if len(ends - {None}) > 1 or not first.map.shares_genome(piece.map.assembly):
        raise HicError(
            f"“{piece.name}” is from another genome assembly than “{first.name}”: their "
            "chromosomes differ in length."
        )


def _stored_by_all(pieces: Sequence[Piece]) -> int:
    first = pieces[0]
    shared = set(first.map.source.resolutions)
    for piece in pieces[1:]:
        shared &= set(piece.map.source.resolutions)
        if not shared:
            raise HicError(
                f"“{piece.name}” has bins of {_sizes_of(piece)}, but “{first.name}” has bins of "
                f"{_sizes_of(first)}. {_advice(pieces)}"
            )
    size = first.bins.bin_size
    is_served = any(size % stored == 0 for stored in shared)
    return size if is_served else min(shared, key=lambda stored: abs(math.log(stored / size)))


def _sizes_of(piece: Piece) -> str:
    return ", ".join(map(format_length, piece.map.source.resolutions))


def _advice(pieces: Sequence[Piece]) -> str:
    least = math.lcm(*(piece.map.source.resolutions[0] for piece in pieces))
    return f"Choose a bin size that all maps can give, such as {format_length(least)}."
