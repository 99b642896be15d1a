"""Writing HDF5 files without letting the library meet a failure.

Once a write or an allocation has failed inside it, it crashes the process on closing the file.
"""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from io import FileIO
from itertools import pairwise
from os import SEEK_CUR
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from isal import isal_zlib

from napari_hic.io.safe_writing import SPARE_BYTES
from napari_hic.model.runtime.progress import check_cancelled

# Each compressed chunk ends in a checksum of its own, so damage shows without another.
_COMPRESSION = {"compression": "gzip", "compression_opts": 1, "shuffle": True}
# A compressed dataset has an index of about this size.
_LEAST_BYTES_TO_COMPRESS = 2500
_VALUES_PER_CHUNK = 2**15


class _ForgivingFile(FileIO):
    """It notes a failure for later, and from then on keeps in memory what it is given."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, "w+")
        self.failure: BaseException | None = None
        self._unwritten: list[tuple[int, bytes]] = []

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        while rest and not self.failure:
            rest = rest[self.attempt(super().write, rest) or 0 :]
        if rest:
            self._unwritten.append((self.tell(), bytes(rest)))
            self.seek(len(rest), SEEK_CUR)
        return len(data)

    def readinto(self, buffer: Any) -> int:
        start, view = self.tell(), memoryview(buffer)
        self.attempt(super().readinto, view)
        for at, data in self._unwritten:
            first, stop = max(at, start), min(at + len(data), start + len(view))
            if first < stop:
                view[first - start : stop - start] = data[first - at : stop - at]
        return len(view)

    def truncate(self, size: int | None = None) -> int:
        return self.attempt(super().truncate, size) or 0

    def attempt(self, action: Any, *arguments: Any) -> Any:
        try:
            return action(*arguments)
        except BaseException as error:
            self.failure = self.failure or error

    def check(self) -> None:
        if self.failure:
            raise self.failure


class Hdf5Writer:
    """Adds arrays in small steps, and between them stops if the next one might fail."""

    def __init__(self, file: h5py.File, disk: _ForgivingFile) -> None:
        self.file, self._disk = file, disk

    def add(self, name: str, array: np.ndarray[Any, Any]) -> None:
        self._check()
        if array.nbytes < _LEAST_BYTES_TO_COMPRESS:
            self.file.create_dataset(name, data=array)
            return
        rows = min(max(_VALUES_PER_CHUNK * len(array) // array.size, 1), len(array))
        chunk = (rows, *(min(side, _VALUES_PER_CHUNK) for side in array.shape[1:]))
        dataset = self.file.create_dataset(
            name, array.shape, array.dtype, chunks=chunk, **_COMPRESSION
        )
        self._fill(dataset, 0, array)

    def add_column(self, name: str, dtype: Any) -> h5py.Dataset:
        """An empty dataset to `extend`."""
        self._check()
        layout = {"maxshape": (None,), "chunks": (_VALUES_PER_CHUNK,), **_COMPRESSION}
        return self.file.create_dataset(name, (0,), dtype, **layout)

    def extend(self, dataset: h5py.Dataset, values: np.ndarray[Any, Any]) -> None:
        dataset.resize((len(dataset) + len(values),))
        self._fill(dataset, len(dataset) - len(values), values)

    def _fill(self, dataset: h5py.Dataset, first: int, array: np.ndarray[Any, Any]) -> None:
        chunk, dtype, end = dataset.chunks, dataset.dtype, first + len(array)
        cuts = range(first - first % chunk[0] + chunk[0], end, chunk[0])
        for start, stop in pairwise([first, *cuts, end]):
            part = np.ascontiguousarray(array[start - first : stop - first], dtype)
            packed = _packed(part) if part.shape == chunk else None
            self._check()
            if packed is None:
                dataset[start:stop] = part
            else:
                dataset.id.write_direct_chunk((start, *[0] * (part.ndim - 1)), packed)

    def _check(self) -> None:
        check_cancelled()
        self._disk.check()
        np.empty(SPARE_BYTES, np.uint8)  # Raises MemoryError here, where that is safe.


def _packed(chunk: np.ndarray[Any, Any]) -> bytes:
    """As `_COMPRESSION` says, but by ISA-L, which is several times as fast as HDF5's zlib."""
    shuffled = chunk.reshape(-1, 1).view(np.uint8).T
    return bytes(isal_zlib.compress(shuffled.tobytes(), level=1))


@contextmanager
def new_hdf5(path: Path) -> Iterator[Hdf5Writer]:
    with _ForgivingFile(path) as disk:
        with _signals_noted(disk), h5py.File(disk, "w", rdcc_nbytes=2**20) as file:
            yield Hdf5Writer(file, disk)
        disk.check()


@contextmanager
def _signals_noted(disk: _ForgivingFile) -> Iterator[None]:
    """Ctrl-C would otherwise raise inside the library's calls to the file."""
    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            handler = signal.getsignal(number)
            if callable(handler) and threading.current_thread() is threading.main_thread():
                signal.signal(number, partial(disk.attempt, handler))
                stack.callback(signal.signal, number, handler)
        yield
