"""Writing HDF5 safely."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from napari_hic.model.progress import check_cancelled

COMPRESSION = {"compression": "gzip", "compression_opts": 1, "shuffle": True, "fletcher32": True}

# A compressed dataset has an index of about this size.
_LEAST_BYTES_TO_COMPRESS = 2500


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
