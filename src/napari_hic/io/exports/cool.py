"""Writing maps as a cooler, in version 3 of its schema."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from napari_hic.io.exports.between_chromosomes import ContactsBetween, in_order_of
from napari_hic.io.exports.private_paths import public_steps
from napari_hic.io.hdf5_writing import Hdf5Writer, new_hdf5
from napari_hic.io.safe_writing import require_spare
from napari_hic.model.arrays import IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap, Mask
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.progress import report
from napari_hic.model.source import Pixels, Source
from napari_hic.model.version import __version__

_PIXELS_AT_ONCE = 2**19
_KEEPING_STEPS = ("read", "normalize", "apply_weights")
_BYTES_FOR_STREAMING = 300_000_000
# What cooler and cooltools leave out unless they are told otherwise.
_USUAL_IGNORED_DIAGONALS = 2


def keeps_contacts_between(maps: Sequence[ContactMap]) -> bool:
    """Whether a cooler of these maps can also hold the contacts between their chromosomes.

    It can for several chromosomes in bins of one size, as they were read or balanced. Smoothing
    and the like are defined only within a chromosome.
    """
    return (
        len({one.chrom for one in maps}) == len(maps) > 1
        and len({(one.kind, one.bins.bin_size) for one in maps}) == 1
        and all(
            one.reach is None
            and (
                one.weights is not None
                if one.kind == "balanced"
                else one.kind in ("counts", "stored")
            )
            and all(step.function in _KEEPING_STEPS for step in one.history.steps())
            for one in maps
        )
    )


def write_cool(
    maps: Sequence[ContactMap], path: Path, between: Source | None = None, cell: str | None = None
) -> None:
    """One chromosome per map, with its values as they are. The metadata say what they are."""
    if between is not None and keeps_contacts_between(maps):
        require_spare(_BYTES_FOR_STREAMING)
        maps = in_order_of(between, maps)
    else:
        between = None
    chroms, kind, size = [one.bins.chrom for one in maps], maps[0].kind, maps[0].bins.bin_size
    if len(set(chroms)) < len(maps):
        raise HicError("Two maps are of the same chromosome; export them to separate files.")
    if any((one.kind, one.bins.bin_size) != (kind, size) for one in maps):
        raise HicError("The maps of one cooler need the same bin size and the same kind of values.")
    if not all(chrom.isascii() for chrom in chroms):
        raise HicError("A cooler can hold only chromosome names in ASCII letters.")
    edges = [_edges_from_zero(one.bins) for one in maps]
    offsets = np.cumsum([0, *(len(own) - 1 for own in edges)])
    firsts = offsets[1:] - [len(one) for one in maps]
    mask = np.full(offsets[-1], Mask.MISSING, np.uint8)
    for contacts, first in zip(maps, firsts, strict=True):
        mask[first : first + len(contacts)] = contacts.mask
    whole = _whole_type(max(one.bins.end for one in maps))
    columns = {
        "chroms/name": np.array(chroms, "S"),
        "chroms/length": np.array([one.bins.end for one in maps], whole),
        "bins/chrom": np.repeat(np.arange(len(maps), dtype=np.int32), np.diff(offsets)),
        "bins/start": np.concatenate([own[:-1] for own in edges]).astype(whole),
        "bins/end": np.concatenate([own[1:] for own in edges]).astype(whole),
        "bins/mask": mask,
        "indexes/chrom_offset": offsets,
    }
    if kind not in ("counts", "stored"):
        # Other programs ask for balanced values, which these are without further weighting.
        columns["bins/weight"] = np.where(mask == 0, 1.0, np.nan)
    others = None if between is None else ContactsBetween(between, cell, maps, firsts)
    largest = max(contacts.upper.data.max(initial=0) for contacts in maps)
    count_type = _whole_type(largest) if kind == "counts" else np.float64
    with new_hdf5(path) as writer:
        per_row, total = _add_pixels(writer, _pixels(maps, firsts, others), len(mask), count_type)
        columns["indexes/bin1_offset"] = np.append(0, np.cumsum(per_row))
        for name, column in columns.items():
            writer.add(name, column)
        writer.file["bins/chrom"].attrs["enum_path"] = "/chroms/name"
        if "bins/weight" in columns:
            writer.file["bins/weight"].attrs.update(_weight_attributes(maps))
        sizes = {"nbins": len(mask), "nnz": per_row.sum(), "sum": total}
        writer.file.attrs.update(_attributes(maps, others is not None) | sizes)


def _edges_from_zero(bins: Bins) -> IntArray:
    """A cooler's bins start at 0, so a region gets empty ones in front."""
    before = np.arange(bins.start % bins.bin_size, bins.start, bins.bin_size)
    return np.unique(np.concatenate(([0], before, bins.edges)))


def _whole_type(largest: float) -> type:
    return np.int32 if largest <= np.iinfo(np.int32).max else np.int64


def _pixels(
    maps: Sequence[ContactMap], firsts: IntArray, others: ContactsBetween | None
) -> Iterator[Pixels]:
    """The cells that are not 0, in order, and numbered through the genome."""
    for index, (contacts, first) in enumerate(zip(maps, firsts, strict=True)):
        report("Writing", index, len(maps))
        if others is None:
            yield from _cells(contacts.upper, first, first)
            continue
        for rows, stripe in others.stripes(index):
            starts = contacts.upper.indptr[rows.start : rows.stop + 1]
            cuts = np.searchsorted(starts, np.arange(starts[0], starts[-1], _PIXELS_AT_ONCE))
            for top, stop in pairwise(np.unique([0, *cuts, stripe.shape[0]])):
                own = contacts.upper[rows.start + top : rows.start + stop]
                shape = own.shape[0], stripe.shape[1]
                shifted = sparse.csr_array((own.data, first + own.indices, own.indptr), shape)
                yield from _cells(shifted + stripe[top:stop], first + rows.start + top, 0)


def _cells(matrix: sparse.csr_array, first_row: int, first_column: int) -> Iterator[Pixels]:
    for start in range(0, matrix.nnz, _PIXELS_AT_ONCE):
        at = start + np.flatnonzero(matrix.data[start : start + _PIXELS_AT_ONCE])
        rows = np.searchsorted(matrix.indptr, at, side="right") - 1
        yield Pixels(first_row + rows, first_column + matrix.indices[at], matrix.data[at])


def _add_pixels(
    writer: Hdf5Writer, chunks: Iterator[Pixels], bins: int, count_type: type
) -> tuple[IntArray, float]:
    """Gives the number of pixels in each row, and the sum of their values."""
    datasets = [
        writer.add_column(f"pixels/{name}", dtype)
        for name, dtype in (("bin1_id", np.int64), ("bin2_id", np.int64), ("count", count_type))
    ]
    per_row, total = np.zeros(bins, np.int64), 0.0
    for chunk in chunks:
        if (chunk.values.astype(count_type) != chunk.values).any():
            raise HicError("The contacts between chromosomes are not counts like those within.")
        np.add.at(per_row, chunk.rows, 1)
        total += chunk.values.sum()
        for dataset, column in zip(datasets, chunk, strict=True):
            writer.extend(dataset, column)
    return per_row, total


def _weight_attributes(maps: Sequence[ContactMap]) -> dict[str, Any]:
    """Those of ``cooler balance`` that cooltools reads. It analyzes without ``ignore_diags``."""
    steps = (step for one in maps for step in one.history.steps() if step.function == "normalize")
    ignored = [step.parameters.get("ignore_diagonals", 0) for step in steps]
    return {
        "ignore_diags": max([_USUAL_IGNORED_DIAGONALS, *ignored]),
        "cis_only": True,
        "divisive_weights": False,
        "scale": 1.0,
    }


def _history_text(contacts: ContactMap) -> str:
    return "\n".join(str(replace(step, inputs={})) for step in public_steps(contacts.history))


def _attributes(maps: Sequence[ContactMap], has_between: bool) -> dict[str, Any]:
    size = maps[0].bins.bin_size
    is_regular = not any(contacts.bins.start % size for contacts in maps)
    metadata = {
        "values": maps[0].kind,
        "between_chromosomes": "kept" if has_between else "left out",
        "history": {contacts.bins.chrom: _history_text(contacts) for contacts in maps},
        "diagonals": {contacts.bins.chrom: contacts.reach for contacts in maps if contacts.reach},
    }
    return {
        "format": "HDF5::Cooler",
        "format-version": 3,
        "bin-type": "fixed" if is_regular else "variable",
        "bin-size": size if is_regular else "null",
        "storage-mode": "symmetric-upper",
        "nchroms": len(maps),
        "genome-assembly": "unknown",
        "generated-by": f"napari-hic-{__version__}",
        "creation-date": datetime.now(UTC).isoformat(),
        "metadata": json.dumps(metadata),
    }
