"""Saving any result or project as one HDF5 file. docs/saving.md describes the format."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from napari_hic.io.files import DAMAGE, first_bytes, reading, require_room
from napari_hic.io.hdf5_writing import new_hdf5
from napari_hic.io.projects.moved_files import moved_along, pure_path
from napari_hic.io.projects.records import NUMBER_KINDS, Packed, pack, unpack
from napari_hic.io.safe_writing import replacing
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.runtime.progress import check_cancelled
from napari_hic.model.version import __version__
from napari_hic.model.work.project import MapFiles, Project

SUFFIX = ".hicproj"
FORMAT = "napari-hic"
FORMAT_VERSION = 2


def save(result: Result, path: str | PathLike[str]) -> None:
    """Save a result or a project with its history. An earlier file stays until this one is whole.

    Parameters
    ----------
    result
        What any analysis returned, a map or a project.
    path
        The file, whose name by custom ends in .hicproj.

    Returns
    -------
    None
        It writes the file, which `load` opens.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> balanced = hic.normalize(counts)
    >>> hic.save(balanced, "balanced.hicproj")
    """
    if not isinstance(result, Result):
        raise HicError(f"save needs a result and then a path, not {type(result).__name__} data.")
    if not isinstance(path, str | PathLike):
        raise HicError(f"Give the path of a file, not {type(path).__name__} data.")
    with replacing(path) as scratch:
        packed = pack(result)
        records = json.dumps(packed.records, separators=(",", ":"), allow_nan=False).encode()
        about = {"format": FORMAT, "format_version": FORMAT_VERSION, "written_by": __version__}
        if isinstance(result, Project) and any(map(_is_absolute, result.maps)):
            about["folder"] = json.dumps(str(Path(path).expanduser().absolute().parent))
        with new_hdf5(scratch) as writer:
            writer.file.attrs.update(about)
            writer.file.create_group("arrays")
            writer.add("records", np.frombuffer(records, np.uint8))
            for index, array in enumerate(packed.arrays):
                writer.add(f"arrays/{index}", array)


def load(path: str | PathLike[str]) -> Any:
    """Load the result or the project that `save` wrote. Nothing in the file is run.

    Parameters
    ----------
    path
        The file.

    Returns
    -------
    Result
        What was saved, with its history. A file from the window gives a `Project`.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> hic.save(hic.normalize(counts), "balanced.hicproj")
    >>> hic.load("balanced.hicproj").history.function
    'normalize'
    """
    if not isinstance(path, str | PathLike):
        raise HicError(f"Give the path of a file, not {type(path).__name__} data.")
    path = Path(path).expanduser()
    if not is_saved_work(path):
        first_bytes(path)
        raise HicError(f"{path.name} is not a saved result or project; maps are opened with read.")
    with reading(path, *DAMAGE, AttributeError), h5py.File(path, "r") as file:
        if file.attrs["format_version"] > FORMAT_VERSION:
            raise HicError(
                f"{path.name} was saved by napari-hic {file.attrs['written_by']} in a newer format "
                f"than this version ({__version__}) can read; update napari-hic to open it."
            )
        group = _member(file, "arrays")
        datasets = [_member(file, "records"), *(_member(group, str(i)) for i in range(len(group)))]
        require_room(sum(dataset.nbytes for dataset in datasets), path)
        records, *arrays = map(_read, datasets)
        result = unpack(Packed(json.loads(records.tobytes()), arrays))
        if not isinstance(result, Result):
            raise ValueError("it holds no result")
        if isinstance(result, Project) and "folder" in file.attrs:
            folder = pure_path(json.loads(file.attrs["folder"]))
            return moved_along(result, folder, path.absolute().parent)
        return result


def is_saved_work(path: str | PathLike[str]) -> bool:
    """Whether a file is one that `save` wrote, or a damaged one with its suffix."""
    try:
        with h5py.File(path, "r") as file:
            return str(file.attrs.get("format")) == FORMAT
    except (OSError, *DAMAGE):
        return Path(path).suffix.lower() == SUFFIX


def _is_absolute(files: MapFiles) -> bool:
    return any(Path(path).is_absolute() for path in files.paths)


def _member(group: h5py.Group, name: str) -> Any:
    """HDF5 can point into other files, which a shared project must not make us read."""
    if not isinstance(group.get(name, getlink=True), h5py.HardLink):
        raise ValueError(f"it lacks the part {name}")
    return group[name]


def _read(dataset: h5py.Dataset) -> np.ndarray[Any, Any]:
    check_cancelled()
    if dataset.external or dataset.is_virtual or dataset.dtype.kind not in NUMBER_KINDS:
        raise ValueError(f"{dataset.name} is no plain array")
    return np.asarray(dataset[()])
