"""Juicer's .hic files, read piece by piece with hictkpy."""

import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from napari_hic.io.files import DAMAGE, FileState, plain_path, reading
from napari_hic.io.maps.hictk import hictkpy
from napari_hic.io.maps.row_source import bin_numbers
from napari_hic.model.arrays import FloatArray
from napari_hic.model.bins import Bins
from napari_hic.model.errors import HicError
from napari_hic.model.region import Region
from napari_hic.model.runtime.memory import available_bytes
from napari_hic.model.runtime.progress import report
from napari_hic.model.source import Pixels, Source

_LARGEST_AREA_AT_ONCE = 1 << 26
_MOST_PIXELS_PER_BYTE = 2
_BYTES_PER_PIXEL = 80


@dataclass(eq=False, kw_only=True)
class JuicerSource(Source):
    """Keeps a handle per thread: threads that share one get wrong values, with no error."""

    file: FileState
    _local: threading.local = field(default_factory=threading.local, repr=False)
    _names: dict[int, tuple[str, ...]] = field(default_factory=dict, repr=False)
    _factors: dict[tuple[str, int], FloatArray] = field(default_factory=dict, repr=False)

    def stored_pixels(self, rows: Bins, columns: Bins, cell: str | None) -> Iterator[Pixels]:
        height = -(-len(rows) // self._stripes(rows, columns))
        for top in range(0, len(rows), height):
            stripe, left = rows[top : top + height], 0
            if rows.chrom == columns.chrom:  # hictkpy refuses columns that start before the rows.
                left = max(int(columns.index(stripe.start)), 0)
            with reading(self.file.path, *DAMAGE):
                found = self._select(rows.bin_size, stripe, columns[left:]).to_coo()
            values = np.where(np.isnan(found.data), 0, found.data)
            yield Pixels(found.row + top, found.col + left, values)
            report("Reading", top + len(stripe), len(rows))

    def _stripes(self, rows: Bins, columns: Bins) -> int:
        """As few as memory allows, since hictkpy takes about as long for one as for the whole."""
        area = len(rows) * len(columns)
        if area <= _LARGEST_AREA_AT_ONCE:
            return 1
        with reading(self.file.path, *DAMAGE):
            most_pixels = min(area, _MOST_PIXELS_PER_BYTE * self.file.path.stat().st_size)
            if rows.bin_size < (coarsest := self.resolutions[-1]):
                contacts = np.nan_to_num(self._select(coarsest, rows, columns).sum())
                most_pixels = min(most_pixels, max(contacts, 1))
        return math.ceil(_BYTES_PER_PIXEL * most_pixels / available_bytes())

    def _select(self, bin_size: int, rows: Bins, columns: Bins) -> Any:
        ranges = (f"{side.chrom}\t{side.start}\t{side.end}" for side in (rows, columns))
        return self._handle(bin_size).fetch(*ranges, count_type="float64", query_type="BED")

    def weight_names(self, bin_size: int) -> tuple[str, ...]:
        if bin_size in self.resolutions and bin_size not in self._names:
            with reading(self.file.path, *DAMAGE):
                self._names[bin_size] = tuple(self._handle(bin_size).avail_normalizations())
        return self._names.get(bin_size, ())

    def _weights(self, name: str, bins: Bins, cell: str | None) -> FloatArray:
        key = name, bins.bin_size
        if key not in self._factors:
            with reading(self.file.path, *DAMAGE):
                divisors = self._handle(bins.bin_size).weights(name, divisive=True)
                self._factors[key] = 1 / np.where(divisors > 0, divisors, np.nan)
        numbers = bin_numbers(self.chromosomes, bins)
        return self._factors[key][numbers.start : numbers.stop]

    def _handle(self, bin_size: int) -> Any:
        """This thread's handle."""
        handles, path = vars(self._local), self.file.unchanged()
        if (key := str(bin_size)) not in handles:
            handles[key] = hictkpy.File(plain_path(path), bin_size)
        return handles[key]


def open_juicer(path: Path, inner_path: str) -> JuicerSource:
    state = FileState.of(path)
    with reading(path, *DAMAGE), hictkpy.MultiResFile(plain_path(path)) as file:
        resolutions = tuple(sorted(int(size) for size in file.resolutions()))
        lengths = file.chromosomes(include_ALL=False)
    if not (resolutions and lengths and resolutions[0] > 0):
        raise HicError(f"{path.name} holds no map with bins in base pairs.")
    if inner_path:
        resolutions = tuple(n for n in resolutions if inner_path.strip("/") == f"resolutions/{n}")
        if not resolutions:
            raise HicError(f"{path.name} has no {inner_path}; give bin_size instead.")
    chromosomes = {name: Region(name, 0, length) for name, length in lengths.items()}
    return JuicerSource(
        path=str(path),
        file=state,
        chromosomes=chromosomes,
        resolutions=resolutions,
        described="a Juicer .hic file",
    )
