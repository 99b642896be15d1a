"""Which files are ours. Those of napari and of other plugins must open as they do without us."""

from os import PathLike
from pathlib import Path
from typing import Any

from napari_hic.io.annotations.read import is_annotation
from napari_hic.io.projects.store import is_saved_work
from napari_hic.io.read import open_source
from napari_hic.io.sample_sheet import is_sample_sheet
from napari_hic.model.errors import HicError, MissingArgumentError

_ANYONES_SUFFIXES = (
    ".txt",
    ".tsv",
    ".csv",
    ".dat",
    ".gz",
    ".mat",
    ".npy",
    ".npz",
    ".h5",
    ".hdf5",
    ".bw",
)
_MOST_BYTES_TRIED = 50_000_000
_NAPARIS_TABLE = b"index,"
# With these, a bare matrix is read, and so found to be symmetric or not.
_STAND_INS: dict[str, Any] = {"chrom": "chr", "bin_size": 1000}


def has_anyones_suffix(path: str | PathLike[str]) -> bool:
    return Path(path).suffix.lower() in _ANYONES_SUFFIXES


def holds_our_data(path: str) -> bool:
    """Whether a file is a map, a track or saved work. One too large to try is taken for a map."""
    try:
        with Path(path).open("rb") as file:
            first_line = file.readline(200)
        if first_line.startswith(_NAPARIS_TABLE) and b"axis-0" in first_line:
            return False
        if is_saved_work(path) or is_sample_sheet(path) or is_annotation(path):
            return True
        if Path(path).stat().st_size <= _MOST_BYTES_TRIED:
            _try_as_map(path)
    except MissingArgumentError:
        return True
    except (HicError, OSError):
        return False
    return True


def _try_as_map(path: str) -> None:
    try:
        open_source(path)
    except MissingArgumentError as lack:
        open_source(path, **{name: _STAND_INS[name] for name in _STAND_INS.keys() & lack.arguments})
