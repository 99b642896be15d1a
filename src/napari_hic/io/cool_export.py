"""Writing maps as a cooler."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from napari_hic.model.arrays import IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap, Mask
from napari_hic.model.errors import HicError
from napari_hic.model.progress import check_cancelled
from napari_hic.model.tables import table
from napari_hic.model.version import __version__

_PIXELS_PER_CHUNK = 2_000_000


def write_cool(maps: Sequence[ContactMap], path: Path) -> None:
    """One chromosome per map, with its values as they are. The metadata say what they are."""
    import cooler
    import pandas as pd

    kinds = {contacts.kind for contacts in maps}
    if len({contacts.bins.chrom for contacts in maps}) < len(maps):
        raise HicError("Two maps are of the same chromosome; export them to separate files.")
    if len(kinds) > 1 or len({contacts.bins.bin_size for contacts in maps}) > 1:
        raise HicError("The maps of one cooler need the same bin size and the same kind of values.")
    if not all(contacts.bins.chrom.isascii() for contacts in maps):
        raise HicError("A cooler can hold only chromosome names in ASCII letters.")
    tables = [_bin_table(contacts) for contacts in maps]
    stops = np.cumsum([len(bins) for bins in tables])
    largest = max(contacts.upper.data.max(initial=0) for contacts in maps)
    whole = np.int32 if largest <= np.iinfo(np.int32).max else np.int64
    metadata = {
        "generated-by": f"napari-hic {__version__}",
        "values": maps[0].kind,
        "history": {contacts.bins.chrom: str(contacts.history) for contacts in maps},
        "diagonals": {contacts.bins.chrom: contacts.reach for contacts in maps if contacts.reach},
    }
    cooler.create_cooler(
        str(path),
        pd.concat(tables, ignore_index=True),
        (
            chunk
            for contacts, stop in zip(maps, stops, strict=True)
            for chunk in _pixels(contacts, stop - len(contacts))
        ),
        dtypes={"count": whole if kinds == {"counts"} else np.float64},
        metadata=metadata,
        ordered=True,
    )


def _bin_table(contacts: ContactMap) -> Any:
    edges = _edges_from_zero(contacts.bins)
    mask = np.full(len(edges) - 1, Mask.MISSING, np.uint8)
    mask[-len(contacts) :] = contacts.mask
    bins = table(chrom=contacts.bins.chrom, start=edges[:-1], end=edges[1:], mask=mask)
    if contacts.kind not in ("counts", "stored"):
        # Other programs ask for balanced values, which these are without further weighting.
        bins["weight"] = np.where(mask == 0, 1.0, np.nan)
    return bins


def _edges_from_zero(bins: Bins) -> IntArray:
    """A cooler's bins start at 0, so a region gets empty ones in front."""
    before = np.arange(bins.start % bins.bin_size, bins.start, bins.bin_size)
    return np.unique(np.concatenate(([0], before, bins.edges)))


def _pixels(contacts: ContactMap, first_bin: int) -> Iterator[dict[str, Any]]:
    upper = contacts.upper
    for start in range(0, max(upper.nnz, 1), _PIXELS_PER_CHUNK):
        check_cancelled()
        at = start + np.flatnonzero(upper.data[start : start + _PIXELS_PER_CHUNK])
        yield {
            "bin1_id": first_bin + np.searchsorted(upper.indptr, at, side="right") - 1,
            "bin2_id": first_bin + upper.indices[at].astype(np.int64),
            "count": upper.data[at],
        }
