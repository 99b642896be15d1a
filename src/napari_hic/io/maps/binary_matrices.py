"""Whole matrices in binary files: NumPy's, SciPy's, MATLAB's, HiCExplorer's and plain HDF5."""

from collections.abc import Collection, Mapping
from math import prod
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile

import h5py
import numpy as np
from scipy import sparse

from napari_hic.io.files import DAMAGE, plain_path, reading, require_room
from napari_hic.io.maps.bin_layout import Layout, layout_of_bins, single_chromosome
from napari_hic.io.maps.hints import FileHints
from napari_hic.io.maps.pixel_lists import upper_of_pixels
from napari_hic.model.arrays import BoolArray, FloatArray
from napari_hic.model.errors import HicError
from napari_hic.model.region import list_names
from napari_hic.model.source import Pixels, Source
from napari_hic.model.upper_triangle import upper_of

_BYTES_PER_DENSE_PIXEL = 32
_BYTES_PER_PIXEL = 40
_NUMPY_DAMAGE = (*DAMAGE, BadZipFile, SyntaxError, TokenError)


def open_npy(hints: FileHints) -> Source:
    with reading(hints.path, *_NUMPY_DAMAGE):
        values = np.load(hints.path, mmap_mode="r", allow_pickle=False)
    _choose(hints, {"": values.shape}, "")
    return array_source(hints, values)


def open_npz(hints: FileHints, name: str) -> Source:
    with reading(hints.path, *_NUMPY_DAMAGE), np.load(hints.path, allow_pickle=False) as file:
        if {"format", "shape", "data"} <= set(file.files):
            require_room(4 * sum(part.file_size for part in file.zip.infolist()), hints.path)
            values = sparse.load_npz(hints.path)
        else:
            values = file[_choose(hints, {key: _shape(file, key) for key in file.files}, name)]
        return array_source(hints, values)


def open_matlab(hints: FileHints, name: str) -> Source:
    from scipy.io import loadmat, whosmat
    from scipy.io.matlab import MatReadError

    with reading(hints.path, *DAMAGE, MatReadError):
        held = whosmat(hints.path)
        sparse_ones = {key for key, _, kind in held if kind == "sparse"}
        name = _choose(hints, {key: shape for key, shape, _ in held}, name, sparse_ones)
        return array_source(hints, loadmat(hints.path, variable_names=[name], spmatrix=False)[name])


def open_matrix_market(hints: FileHints) -> Source:
    from scipy.io import mminfo, mmread

    with reading(hints.path, *DAMAGE):
        require_room(_BYTES_PER_PIXEL * mminfo(path := plain_path(hints.path))[2], hints.path)
        return array_source(hints, mmread(path, spmatrix=False))


def open_hdf5_array(hints: FileHints, file: h5py.File, name: str) -> Source:
    """A square dataset, as MATLAB 7.3 and many scripts write."""
    datasets = {name: file[name]} if name else dict(file.items())
    shapes = {key: part.shape for key, part in datasets.items() if isinstance(part, h5py.Dataset)}
    return array_source(hints, file[_choose(hints, shapes, name)][:])


def open_hicexplorer(hints: FileHints, file: h5py.File) -> Source:
    """Its values are those after correction, so the correction factors are not offered."""
    import hdf5plugin  # noqa: F401 (importing it gives h5py the Blosc filter)

    bins, matrix = file["intervals"], file["matrix"]
    require_room(_BYTES_PER_PIXEL * (len(matrix["data"]) + len(bins["chr_list"])), hints.path)
    chroms = bins["chr_list"].asstr("utf-8")[:]
    layout = layout_of_bins(hints, chroms, bins["start_list"][:], bins["end_list"][:])
    parts = tuple(matrix[name][:] for name in ("data", "indices", "indptr"))
    stored = sparse.csr_array(parts, (len(chroms), len(chroms)))
    upper, missing = _upper_of_sparse(hints, stored)
    missing[np.asarray(file.get("nan_bins", ()), np.int64)] = True
    return layout.source(hints, upper, missing)


def bare_layout(hints: FileHints, size: int, chrom: str | None = None) -> Layout:
    """The bins of a matrix that has no coordinates."""
    if hints.bin_table:
        from napari_hic.io.maps.bin_tables import layout_for_rows

        return layout_for_rows(hints, hints.bin_table, size)
    bin_size = hints.own_bin_size()
    chrom, bin_size = hints.require(chrom or hints.any_chrom, bin_size)
    return single_chromosome(chrom, bin_size, hints.start or 0, size)


def array_source(hints: FileHints, values: Any, layout: Layout | None = None) -> Source:
    """The source for a square array or sparse matrix."""
    if values.ndim != 2 or values.shape[0] != values.shape[1] or values.dtype.kind not in "fiub":
        raise HicError(f"{hints.path.name} does not hold a square matrix of real numbers.")
    if layout is None:
        layout = bare_layout(hints, values.shape[0])
    if sparse.issparse(values):
        return layout.source(hints, *_upper_of_sparse(hints, values))
    values = _with_nan_for_placeholders(np.asarray(values, np.float64))
    upper, missing = upper_of(values)
    is_plain = layout.targets is None or np.array_equal(layout.targets, np.arange(len(layout)))
    reach = _reach(values, missing) if is_plain and len(layout.chromosomes) == 1 else None
    return layout.source(hints, upper, missing, reach=reach)


def _upper_of_sparse(hints: FileHints, matrix: Any) -> tuple[sparse.csr_array, BoolArray]:
    if hasattr(matrix, "check_format"):  # SciPy trusts indices, and a damaged one would crash it.
        matrix.check_format()
    if matrix.format == "csr" and _is_plain_upper(matrix):
        upper = matrix if isinstance(matrix, sparse.csr_array) else sparse.csr_array(matrix)
        return upper, np.zeros(matrix.shape[0], bool)
    listed = matrix.astype(np.float64).tocsr().tocoo() if matrix.format == "coo" else matrix.tocoo()
    pixels = Pixels(listed.row, listed.col, listed.data.astype(np.float64, copy=False))
    return upper_of_pixels(pixels, matrix.shape[0], hints.path)


def _is_plain_upper(matrix: Any) -> bool:
    """Whether a CSR matrix is an upper triangle of positive numbers, and so needs no work."""
    rows = np.flatnonzero(np.diff(matrix.indptr))
    return bool(
        matrix.dtype.kind in "fiu"
        and matrix.has_canonical_format
        and (matrix.indices[matrix.indptr[rows]] >= rows).all()
        and matrix.data.min(initial=1) > 0
        and np.isfinite(matrix.data.max(initial=1))
    )


def _with_nan_for_placeholders(values: FloatArray) -> FloatArray:
    """Some programs fill the rows and columns of unmeasured bins with -1."""
    if not (values.diagonal() == -1).any():
        return values
    filled = (values == -1).all(axis=1)
    return np.where(filled[:, None] | filled, np.nan, values)


def _reach(values: FloatArray, missing: BoolArray) -> int | None:
    """The number of diagonals of a band, if every pixel beyond it is NaN."""
    present = np.flatnonzero(~missing)
    if len(present) < 2:
        return None
    for distance in range(widest := int(present[-1] - present[0]), -1, -1):
        if not (np.isnan(values.diagonal(distance)) & np.isnan(values.diagonal(-distance))).all():
            return None if distance == widest else distance + 1
    return None


def _shape(file: Any, name: str) -> tuple[int, ...]:
    """From an array's header, without reading it."""
    with file.zip.open(f"{name}.npy") as member:
        is_first_version = np.lib.format.read_magic(member) == (1, 0)
        formats = np.lib.format
        read = formats.read_array_header_1_0 if is_first_version else formats.read_array_header_2_0
        return read(member)[0]


def _choose(
    hints: FileHints,
    shapes: Mapping[str, tuple[int, ...]],
    name: str,
    sparse_ones: Collection[str] = (),
) -> str:
    """The name of the array that is the map, once it is known to fit in memory."""
    file = hints.path.name
    if name and name not in shapes:
        raise HicError(f"{file} has no array '{name}'; it has {list_names(shapes)}.")
    shapes = {name: shapes[name]} if name else {key: size or () for key, size in shapes.items()}
    squares = [key for key, shape in shapes.items() if len(shape) == 2 and shape[0] == shape[1] > 0]
    squares = [key for key in squares if shapes[key][0] > 1] or squares  # MATLAB's scalars are 1×1.
    if not squares:
        held = list_names(" × ".join(map(str, shape)) or "one value" for shape in shapes.values())
        raise HicError(
            f"{file} is not a contact map: it holds no square matrix"
            + (f", only {held}." if held else ".")
        )
    if len(squares) > 1:
        raise HicError(
            f"{file} holds several matrices; add '::' and one of {list_names(squares)} to its path."
        )
    if squares[0] not in sparse_ones:
        require_room(_BYTES_PER_DENSE_PIXEL * prod(shapes[squares[0]]), hints.path)
    return squares[0]
