"""The cooler family: .cool, .mcool (old and new) and .scool.

These are read with h5py, through the index of rows: importing cooler and pandas takes longer
than reading a chromosome.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import h5py
import numpy as np
from scipy import sparse

from napari_hic.io.files import DAMAGE, FileState, reading, require_room
from napari_hic.io.maps.bin_layout import layout_of_bins
from napari_hic.io.maps.hints import FileHints
from napari_hic.io.maps.packed_column import quick_to_slice
from napari_hic.io.maps.row_source import Rows, RowSource, bin_numbers, within_reach
from napari_hic.model.arrays import BoolArray, FloatArray
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.region import Region, list_names
from napari_hic.model.runtime.progress import check_cancelled
from napari_hic.model.source import Source
from napari_hic.model.upper_triangle import one_triangle, triangles_of

_WEIGHT_NAME = re.compile(r"weight|bias|norm|balanc|correct|(?<![a-z])(kr|vc|ice|scale)", re.I)
_DIVISIVE_BY_CUSTOM = {"KR", "VC", "VC_SQRT", "SCALE"}
_CLEARLY_FLATTER = 0.8
_FEWEST_ROWS_TO_JUDGE = 200


@dataclass(eq=False, kw_only=True)
class CoolerSource(RowSource):
    """Opens its file for each request, so it holds no lock and shares no handle between threads.

    Attributes
    ----------
    groups
        The HDF5 group of each resolution, or for single cells the group that holds them.
    """

    file: FileState
    groups: Mapping[int, str]
    names_of_weights: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    _factors: dict[tuple[str, str], FloatArray] = field(default_factory=dict, repr=False)

    @contextmanager
    def rows(self, bin_size: int, cell: str | None) -> Iterator[Rows]:
        with open_hdf5(self.file.unchanged()) as file:
            yield _rows_of(file[self._group(bin_size, cell)])

    def weight_names(self, bin_size: int) -> tuple[str, ...]:
        return self.names_of_weights.get(bin_size, ())

    def _group(self, bin_size: int, cell: str | None) -> str:
        return self.groups[bin_size] + ("" if cell is None else f"/{cell}")

    def _possible_weights(self, bin_size: int, cell: str | None) -> tuple[str, ...]:
        if bin_size not in self.groups:
            return ()
        with open_hdf5(self.file.unchanged()) as file:
            return _float_columns(file[self._group(bin_size, cell)])

    def _weights(self, name: str, bins: Bins, cell: str | None) -> FloatArray:
        key = self._group(bins.bin_size, cell), name
        factors = self._factors.get(key)
        if factors is None:
            factors = _factors(self.file, *key)
        if cell is None:  # Those of thousands of cells would fill the memory.
            self._factors[key] = factors
        numbers = bin_numbers(self.chromosomes, bins)
        return factors[numbers.start : numbers.stop]


@dataclass(eq=False, kw_only=True)
class _OwnExport(CoolerSource):
    """A cooler that `export` wrote, which tells its masked bins, its band and what it holds."""

    masked: BoolArray
    reaches: Mapping[str, int]
    is_smoothed: bool

    @classmethod
    def of(cls, source: CoolerSource, cooler: h5py.Group) -> "_OwnExport":
        metadata = json.loads(cooler.attrs["metadata"])
        return cls(
            **vars(source),
            masked=cooler["bins/mask"][:] > 0,
            reaches={chrom: int(reach) for chrom, reach in dict(metadata["diagonals"]).items()},
            is_smoothed=metadata["values"] == "smoothed",
        )

    def missing(self, bins: Bins) -> BoolArray:
        return self._all_flagged(self.masked, bins)

    def _read(self, bins: Bins, cell: str | None) -> ContactMap:
        reach = self.reaches.get(bins.chrom)
        contacts = within_reach(super()._read(bins, cell), reach, self.resolutions[0])
        return replace(contacts, kind="smoothed") if self.is_smoothed else contacts


@contextmanager
def open_hdf5(path: Path) -> Iterator[h5py.File]:
    with reading(path, *DAMAGE), h5py.File(path, "r") as file:
        yield file


def open_cooler(hints: FileHints, file: h5py.File, inner_path: str) -> Source | None:
    """The coolers at or under ``inner_path``, or None if there are none."""
    if inner_path and inner_path not in file:
        held = list_names(
            f"/{top}/{name}" for top in ("resolutions", "cells") for name in file.get(top, ())
        )
        raise HicError(
            f"{hints.path.name} has no {inner_path}" + (f"; it has {held}." if held else ".")
        )
    root = file[inner_path or "/"]
    if not isinstance(root, h5py.Group):
        return None
    cells = tuple(root.get("cells", ()))
    if cells:
        coolers = [root["cells"][cells[0]]]
    else:
        candidates = [root] if _is_cooler(root) else root.get("resolutions", root).values()
        coolers = [group for group in candidates if _is_cooler(group)]
    if not coolers:
        return None
    regular = {size: group for group in coolers if (size := _regular_bin_size(group))}
    if len(coolers) > 1 and len(regular) not in (0, len(coolers)):
        raise HicError(
            f"{hints.path.name} holds several maps; add '::' and one of "
            f"{list_names(group.name for group in coolers)} to its path."
        )
    if not regular:
        if len(cells) > 1:
            raise HicError(f"The cells' bins vary in width; add '::/cells/{cells[0]}' to the path.")
        finest = max(coolers, key=lambda group: len(group["bins/start"]))
        return replace(_read_whole(hints, finest), described="a cooler")
    source = CoolerSource(
        path=str(hints.path),
        file=FileState.of(hints.path),
        chromosomes=_chromosomes(coolers[0]),
        resolutions=tuple(sorted(regular)),
        cells=cells,
        groups={size: (root["cells"] if cells else group).name for size, group in regular.items()},
        names_of_weights={size: _weight_names(regular[size]) for size in regular},
        described="a cooler" + (" of single cells" if cells else ""),
    )
    is_ours = coolers == [root] and str(root.attrs.get("generated-by")).startswith("napari-hic")
    return _OwnExport.of(source, root) if is_ours else source


def _is_cooler(group: object) -> bool:
    return isinstance(group, h5py.Group) and "pixels" in group and "bins" in group


def _rows_of(cooler: h5py.Group) -> Rows:
    columns = (quick_to_slice(cooler[f"pixels/{name}"]) for name in ("bin2_id", "count"))
    return Rows(cooler["indexes/bin1_offset"], *columns)


def _chromosomes(cooler: h5py.Group) -> dict[str, Region]:
    names, lengths = cooler["chroms/name"].asstr("utf-8")[:], cooler["chroms/length"][:].tolist()
    return {name: Region(name, 0, length) for name, length in zip(names, lengths, strict=True)}


def _regular_bin_size(cooler: h5py.Group) -> int | None:
    """The bin size, if equal bins cover whole chromosomes and only one triangle is stored."""
    size = cooler.attrs.get("bin-size")
    if (
        not isinstance(size, int | float | np.number)
        or cooler.attrs.get("storage-mode") == "square"
    ):
        return None
    counts = -(-cooler["chroms/length"][:].astype(np.int64) // max(int(size), 1))
    matches = np.array_equal(counts, np.diff(cooler["indexes/chrom_offset"][:]))
    return int(size) if matches and size > 0 else None


def _float_columns(cooler: h5py.Group) -> tuple[str, ...]:
    columns = cooler["bins"].items()
    return tuple(n for n, one in columns if one.dtype.kind == "f" and n not in ("start", "end"))


def _weight_names(cooler: h5py.Group) -> tuple[str, ...]:
    """Bins may also have GC content or coverage. Weights show by name, or by cooler's record."""
    return tuple(
        name
        for name in _float_columns(cooler)
        if _WEIGHT_NAME.search(name)
        or {"divisive_weights", "converged"} & set(cooler["bins"][name].attrs)
    )


def _read_whole(hints: FileHints, cooler: h5py.Group) -> Source:
    """A cooler whose bins vary or start mid-chromosome, or that stores both triangles."""
    chromosomes = _chromosomes(cooler)
    chroms = np.repeat(list(chromosomes), np.diff(cooler["indexes/chrom_offset"][:]))
    layout = layout_of_bins(hints, chroms, cooler["bins/start"][:], cooler["bins/end"][:])
    every, none_missing = range(len(chroms)), np.zeros(len(chroms), bool)
    state = FileState.of(hints.path)
    weights = {
        name: partial(
            lambda group, name: layout.gather_weights(_factors(state, group, name)),
            cooler.name,
            name,
        )
        for name in _weight_names(cooler)
    }
    if cooler.attrs.get("storage-mode") == "square":
        pixels = cooler["pixels"]
        require_room(64 * len(pixels["count"]), hints.path)
        values = np.nan_to_num(pixels["count"][:].astype(float), posinf=np.inf, neginf=-np.inf)
        both = triangles_of(pixels["bin1_id"][:], pixels["bin2_id"][:], values, len(every))
        return layout.source(hints, one_triangle(*both), none_missing, stored_weights=weights)
    upper = layout.gather(block.pixels for block in _rows_of(cooler).blocks(every, every))
    return layout.gathered_source(hints, upper, none_missing, stored_weights=weights)


def _factors(state: FileState, group: str, name: str) -> FloatArray:
    """A column of weights as multiplying factors, whichever way the file means it."""
    with open_hdf5(state.unchanged()) as file:
        column = file[group]["bins"][name]
        stored = column[:].astype(np.float64)
        stored[~(np.isfinite(stored) & (stored > 0))] = np.nan
        divides = column.attrs.get("divisive_weights", name in _DIVISIVE_BY_CUSTOM)
        usual, other = (1 / stored, stored) if divides else (stored, 1 / stored)
        if not divides and name == "weight" and "converged" in column.attrs:
            return np.asarray(usual)  # cooler balanced the map itself.
        usual_spread, other_spread = _row_sum_spreads(_rows_of(file[group]), (usual, other))
    return np.asarray(other if other_spread < _CLEARLY_FLATTER * usual_spread else usual)


def _row_sum_spreads(matrix: Rows, choices: tuple[FloatArray, FloatArray]) -> list[float]:
    """Standard deviation over mean of the weighted row sums, for each choice of weights.

    The first rows of an upper triangle hold all of their bins' contacts, so a few blocks suffice.
    """
    every = range(len(choices[0]))
    sums, complete = np.zeros((2, len(every))), 0
    known = np.nan_to_num(np.transpose(choices))
    for block in matrix.blocks(every, every):
        check_cancelled()
        rows = slice(block.first_row, block.first_row + len(block.lengths))
        stored = block.values, block.columns, np.append(0, np.cumsum(block.lengths))
        part = sparse.csr_array(stored, (len(block.lengths), len(every)))
        sums[:, rows] += (part @ known - part.diagonal(rows.start)[:, None] * known[rows]).T
        sums += (part.T @ known[rows]).T
        complete = rows.stop
        if np.count_nonzero(sums[0, :complete] * known[:complete, 0]) >= _FEWEST_ROWS_TO_JUDGE:
            break
    sums *= known.T
    filled = sums[:, :complete][:, sums[0, :complete] > 0]
    return [float(total.std() / total.mean()) if total.size else 0.0 for total in filled]
