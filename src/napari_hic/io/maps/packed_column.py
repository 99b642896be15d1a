"""Reading a cooler's compressed columns, which is where most analyses spend most of their time.

HDF5 unpacks with zlib, and h5py lets only one thread do so. Here it hands over the chunks as they
are stored, and zlib-ng unpacks them, three times as fast and beside other threads. ISA-L, which
unpacks our text files, is slow to start on pieces as small as these.
"""

from typing import Any

import h5py
import numpy as np
from zlib_ng import zlib_ng

from napari_hic.model.arrays import IntArray, kernel

_AS_COOLER_PACKS = [h5py.h5z.FILTER_SHUFFLE, h5py.h5z.FILTER_DEFLATE]


def quick_to_slice(column: h5py.Dataset) -> Any:
    """The column itself, unless it is packed in the usual way."""
    settings = column.id.get_create_plist()
    filters = [settings.get_filter(at)[0] for at in range(settings.get_nfilters())]
    # A checksum after these is not needed, since each packed chunk has one of its own.
    is_usual = filters in (_AS_COOLER_PACKS, [*_AS_COOLER_PACKS, h5py.h5z.FILTER_FLETCHER32])
    if not (is_usual and column.ndim == 1 and column.dtype.itemsize in (4, 8) and len(column)):
        return column
    # Where no chunk was ever written, h5py takes a chunk's size from memory that nothing has set.
    return _PackedColumn(column) if column.id.get_chunk_info_by_coord((0,)).size else column


class _PackedColumn:
    def __init__(self, column: h5py.Dataset) -> None:
        self._column, self._length = column, len(column)
        self._dtype, self._step = column.dtype, column.chunks[0]

    def __getitem__(self, span: slice) -> Any:
        (start, stop, _), step = span.indices(self._length), self._step
        firsts = range(start // step * step, stop, step)
        planes = self._unpacked(firsts)
        if planes is None:  # HDF5 knows what an absent or damaged chunk means.
            return self._column[span]
        values = np.empty(len(firsts) * step, self._dtype)
        _interleave(planes.reshape(len(firsts), self._dtype.itemsize, step), values.view("<u4"))
        return values[start - firsts.start : stop - firsts.start]

    def _unpacked(self, firsts: range) -> IntArray | None:
        read, size = self._column.id.read_direct_chunk, self._step * self._dtype.itemsize
        try:
            stored = [read((first,)) for first in firsts]
            chunks = [zlib_ng.decompress(packed, bufsize=size) for _, packed in stored]
        except (RuntimeError, OSError, zlib_ng.error):  # type: ignore[misc]  # Its stub is wrong.
            return None
        if any(skipped for skipped, _ in stored) or any(len(one) != size for one in chunks):
            return None
        return np.frombuffer(b"".join(chunks), np.uint8)


@kernel
def _interleave(chunks: IntArray, words: IntArray) -> None:
    """Undo the shuffle, which stores a chunk's first bytes, then its second bytes, and so on."""

    def word(planes: IntArray, plane: int, at: int) -> Any:
        low = np.uint32(planes[plane, at]) | np.uint32(planes[plane + 1, at]) << 8
        return low | np.uint32(planes[plane + 2, at]) << 16 | np.uint32(planes[plane + 3, at]) << 24

    count, size, step = chunks.shape
    for index in range(count):
        planes, own = chunks[index], words[index * step * size // 4 :]
        if size == 4:
            for at in range(step):
                own[at] = word(planes, 0, at)
        else:
            for at in range(step):
                own[2 * at], own[2 * at + 1] = word(planes, 0, at), word(planes, 4, at)
