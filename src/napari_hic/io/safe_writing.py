"""Writing a file so that a crash or a full disk leaves the earlier one whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from napari_hic.model.errors import HicError
from napari_hic.model.runtime.progress import check_cancelled

COMPRESSION = {"compression": "gzip", "compression_opts": 1, "shuffle": True, "fletcher32": True}

# A compressed dataset has an index of about this size.
_LEAST_BYTES_TO_COMPRESS = 2500


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a scratch file to write, which takes the place of ``path`` if the block ends well."""
    # Resolved, so that a link keeps pointing at the file.
    target = Path(os.path.realpath(Path(path).expanduser()))
    scratch = target.parent / f".{target.name[:40]}.{os.urandom(6).hex()}.part"
    with writing(path):
        if target.exists() and not target.is_file():
            raise HicError(f"{path} is a folder or a device, not a file.")
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError
        scratch.touch(exist_ok=False)
        try:
            if target.exists():
                shutil.copymode(target, scratch)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(target)
        finally:
            with suppress(OSError):
                scratch.unlink()


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[None]:
    """Raise `HicError` for failures of the file system."""
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        raise HicError(f"There is no folder {Path(path).parent}.") from None
    except PermissionError:
        raise HicError(f"You do not have permission to write {path}.") from None
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else str(error)
        raise HicError(f"{Path(path).name} could not be written ({reason}).") from error


def write_text(text: str, path: str | os.PathLike[str]) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, "utf-8")


@contextmanager
def new_hdf5(path: Path) -> Iterator[h5py.File]:
    """The file is built in memory, because the library crashes the process on a full disk."""
    image = BytesIO()
    with h5py.File(image, "w") as file:
        yield file
    path.write_bytes(image.getbuffer())


def add_array(group: h5py.Group, name: str, array: np.ndarray[Any, Any]) -> None:
    check_cancelled()
    large = array.nbytes >= _LEAST_BYTES_TO_COMPRESS
    group.create_dataset(name, data=array, **(COMPRESSION if large else {}))
