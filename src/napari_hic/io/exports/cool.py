"""Writing maps as a cooler, in version 3 of its schema."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from napari_hic.io.safe_writing import COMPRESSION, add_array, new_hdf5
from napari_hic.model.arrays import IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap, Mask
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.progress import check_cancelled
from napari_hic.model.version import __version__

_PIXELS_AT_ONCE = 2**21
_PIXELS_PER_CHUNK = 2**15


def write_cool(maps: Sequence[ContactMap], path: Path) -> None:
    """One chromosome per map, with its values as they are. The metadata say what they are."""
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
    with new_hdf5(path) as file:
        per_row = _add_pixels(file, maps, firsts, len(mask))
        columns["indexes/bin1_offset"] = np.append(0, np.cumsum(per_row))
        for name, column in columns.items():
            add_array(file, name, column)
        file["bins/chrom"].attrs["enum_path"] = "/chroms/name"
        file.attrs.update(_attributes(maps), nbins=len(mask), nnz=per_row.sum())


def _edges_from_zero(bins: Bins) -> IntArray:
    """A cooler's bins start at 0, so a region gets empty ones in front."""
    before = np.arange(bins.start % bins.bin_size, bins.start, bins.bin_size)
    return np.unique(np.concatenate(([0], before, bins.edges)))


def _whole_type(largest: float) -> type:
    return np.int32 if largest <= np.iinfo(np.int32).max else np.int64


def _add_pixels(
    file: h5py.File, maps: Sequence[ContactMap], firsts: IntArray, bins: int
) -> IntArray:
    """Write the cells that are not 0, and give their number in each row."""
    largest = max(contacts.upper.data.max(initial=0) for contacts in maps)
    count_type = _whole_type(largest) if maps[0].kind == "counts" else np.float64
    layout = {"maxshape": (None,), "chunks": (_PIXELS_PER_CHUNK,), **COMPRESSION}
    datasets = [
        file.create_dataset(f"pixels/{name}", (0,), dtype, **layout)
        for name, dtype in (("bin1_id", np.int64), ("bin2_id", np.int64), ("count", count_type))
    ]
    per_row = np.zeros(bins, np.int64)
    for contacts, first in zip(maps, firsts, strict=True):
        upper = contacts.upper
        for start in range(0, upper.nnz, _PIXELS_AT_ONCE):
            check_cancelled()
            at = start + np.flatnonzero(upper.data[start : start + _PIXELS_AT_ONCE])
            rows = first + np.searchsorted(upper.indptr, at, side="right") - 1
            per_row += np.bincount(rows, minlength=bins)
            columns = (rows, first + upper.indices[at], upper.data[at])
            for dataset, column in zip(datasets, columns, strict=True):
                dataset.resize((len(dataset) + len(at),))
                dataset[len(dataset) - len(at) :] = column
    return per_row


def _attributes(maps: Sequence[ContactMap]) -> dict[str, Any]:
    size = maps[0].bins.bin_size
    is_regular = not any(contacts.bins.start % size for contacts in maps)
    metadata = {
        "values": maps[0].kind,
        "history": {contacts.bins.chrom: str(contacts.history) for contacts in maps},
        "diagonals": {contacts.bins.chrom: contacts.reach for contacts in maps if contacts.reach},
    }
    return {
        "format": "HDF5::Cooler",
        "format-version": 3,
        "bin-type": "fixed" if is_regular else "variable",
        "bin-size": size if is_regular else "null",
        "storage-mode": "symmetric-upper",
        "nchroms": len(maps),
        "sum": sum(contacts.upper.data.sum() for contacts in maps),
        "genome-assembly": "unknown",
        "generated-by": f"napari-hic-{__version__}",
        "creation-date": datetime.now(UTC).isoformat(),
        "metadata": json.dumps(metadata),
    }
