"""Opening any contact file, whose format is told from its content."""

from collections.abc import Mapping, Sequence
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

from napari_hic.io.files import (
    BIGBED_SIGNATURES,
    BIGWIG_SIGNATURES,
    FileState,
    checked_path,
    first_bytes,
)
from napari_hic.io.maps import binary_matrices
from napari_hic.io.maps.cool import open_cooler, open_hdf5
from napari_hic.io.maps.hints import FileHints
from napari_hic.io.text.layouts import stated_layout
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError, UnknownLayoutError
from napari_hic.model.paths import split_path
from napari_hic.model.region import LONGEST_BP, Region, parse_length
from napari_hic.model.source import Source

_ANNOTATION = "a track or a list of features, not a contact map; open it with read_annotation"
_UNREAD_FORMATS = {
    BIGWIG_SIGNATURES + BIGBED_SIGNATURES: _ANNOTATION,
    (b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"): "compressed, but not by gzip; unpack it first",
    (b"\xd0\xcf\x11\xe0",): "an Excel workbook; save it as CSV",
}


def open_source(
    path: str | PathLike[str],
    *,
    chrom: str | None = None,
    bin_size: int | None = None,
    bin_table: str | PathLike[str] | None = None,
    stored_bin_size: int | None = None,
    start: int | None = None,
    format: str | None = None,
    columns: str | Sequence[str] | None = None,
) -> Source:
    """Open a contact file. The settings are those of `read`, for files that leave them out.

    Returns
    -------
    Source
        The opened file, which tells its chromosomes, bin sizes and cells.

    Examples
    --------
    >>> source = hic.open_source(hic.sample_path())
    >>> list(source.chromosomes), source.resolutions
    (['chrA', 'chrB'], (25000, 50000, 100000, 250000))
    """
    stated = stated_layout(format, columns)
    return _open(path, chrom, bin_size, bin_table, stored_bin_size, start, stated, None)


def read(
    path: str | PathLike[str],
    *,
    region: str | Region | None = None,
    bin_size: int | None = None,
    cell: str | None = None,
    weights: str | None = None,
    chrom: str | None = None,
    bin_table: str | PathLike[str] | None = None,
    stored_bin_size: int | None = None,
    start: int | None = None,
    format: str | None = None,
    columns: str | Sequence[str] | None = None,
) -> ContactMap:
    """Read one region of a contact file.

    Parameters
    ----------
    path
        The file. A cooler inside a file is named as in ``maps.mcool::/resolutions/10000``.
    region
        A chromosome or a part of one, such as chr10:89M-92M. Not needed if the file has only one.
    bin_size
        The bin size in base pairs: one that the file stores, or a multiple of it.
    cell
        Which cell to take from a file of single cells.
    weights
        A normalization stored with the map, such as KR, to apply. By default none is.
    chrom
        The chromosome of a file that does not name it. The region names it otherwise.
    bin_table
        The BED file of bins, or the chromosome sizes, for a file that numbers its bins.
    stored_bin_size
        The size of the file's own bins, if it does not say so and bin_size is to be larger.
    start
        The position of the first bin, for a bare matrix that starts mid-chromosome.
    format
        The layout of a text file, such as juicer-medium, if its content does not tell.
    columns
        What each column of a text file holds, such as chrom1,pos1,-,chrom2,pos2,count.

    Returns
    -------
    ContactMap
        The region's contacts. They are raw counts unless the file or ``weights`` says otherwise.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrA:5M-10M", bin_size=50_000)
    >>> counts.to_dense().shape
    (100, 100)
    """
    wanted = None if region is None else str(region)
    stated = stated_layout(format, columns)
    source = _open(path, chrom, bin_size, bin_table, stored_bin_size, start, stated, wanted)
    if wanted is None and chrom is not None:
        wanted = chrom
    bins = source.bins(wanted, _length("bin_size", bin_size))
    if weights is None:
        return source.read(bins, cell)
    from napari_hic.matrix.stored_weights import read_weighted  # It loads the kernels.

    return read_weighted(source, bins, cell, weights)


def _open(
    path: Any,
    chrom: str | None,
    bin_size: Any,
    bin_table: Any,
    stored_bin_size: Any,
    start: Any,
    stated: Mapping[str, str],
    region: str | None,
) -> Source:
    file, inner_path = split_path(checked_path(path))
    hints = FileHints(
        Path(file),
        None if chrom is None else str(chrom).strip() or None,
        _length("bin_size", bin_size),
        _length("stored_bin_size", stored_bin_size),
        checked_path(bin_table) if bin_table else None,
        _length("start", start, least=0),
        region,
    )
    state = FileState.of(hints.path)
    source = _open_by_content(hints, inner_path, stated)
    state.unchanged()  # Some files are read twice, and a program may still be writing this one.
    if hints.start and "start" not in source.options:
        raise HicError(f"{hints.path.name} has positions of its own, so it takes no start.")
    return source


def _length(name: str, value: Any, least: int = 1) -> int | None:
    if value is None:
        return None
    length = parse_length(value) if isinstance(value, str) else value
    if not isinstance(length, Real) or not least <= float(length) <= LONGEST_BP or length % 1:
        raise HicError(f"{name} must be a whole number of base pairs from {least} up, not {value}.")
    return int(float(length))


def _open_by_content(hints: FileHints, inner_path: str, stated: Mapping[str, str]) -> Source:
    """Each reader is imported when it is needed: pandas and hictkpy are slow to load."""
    signature = first_bytes(hints.path)
    for start, advice in _UNREAD_FORMATS.items():
        if signature.startswith(start):
            raise HicError(f"{hints.path.name} is {advice}.")
    if signature.startswith((b"\x89HDF", b"MATLAB 7.3")):
        source = _open_hdf5(hints, inner_path)
    elif signature.startswith(b"PK\x03\x04"):
        source = binary_matrices.open_npz(hints, inner_path)
    elif signature.startswith(b"MATLAB 5"):
        source = binary_matrices.open_matlab(hints, inner_path)
    elif signature.startswith(b"HIC\0"):
        from napari_hic.io.maps.juicer import open_juicer

        source = open_juicer(hints.path, inner_path)
    elif inner_path:
        raise HicError(f"{hints.path.name} holds one map, so its path takes no '::'.")
    elif signature.startswith(b"\x93NUMPY"):
        source = binary_matrices.open_npy(hints)
    else:
        source = _open_text(hints, stated)
    if not stated.items() <= source.options.items():
        raise HicError(f"{hints.path.name} is not text, so it takes no {' or '.join(stated)}.")
    source.described = source.described or "a matrix in a binary file"
    source.path = f"{hints.path}::{inner_path}" if inner_path else str(hints.path)
    return source


def _open_hdf5(hints: FileHints, inner_path: str) -> Source:
    with open_hdf5(hints.path) as file:
        if source := open_cooler(hints, file, inner_path):
            return source
        if "intervals" in file and "matrix" in file:
            source = binary_matrices.open_hicexplorer(hints, file)
            source.described = "a HiCExplorer matrix"
            return source
        if "edges" in file and "regions" in file:
            raise HicError(
                f"{hints.path.name} is a FAN-C file, which cannot be read; "
                "convert it with 'fanc to-cooler INPUT OUTPUT.mcool'."
            )
        return binary_matrices.open_hdf5_array(hints, file, inner_path)


def _open_text(hints: FileHints, stated: Mapping[str, str]) -> Source:
    from napari_hic.io.maps.text_maps import open_text_map
    from napari_hic.io.text.formats import WAY_OUT, identify

    file = identify(hints.path, stated, is_map=True)
    if not file.is_map:
        raise UnknownLayoutError(
            f"{hints.path.name} is {_ANNOTATION}. "
            f"If it is a map, and not {file.described}, {WAY_OUT}."
        )
    with file.borne_out():
        source = open_text_map(hints, file)
    source.described, source.options = file.described, {**source.options, **stated}
    return source
