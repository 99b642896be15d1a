"""What the writer packs by itself, HDF5 must unpack to the same."""

import h5py
import numpy as np
import pytest

import napari_hic as hic
from napari_hic.io.hdf5_writing import new_hdf5


@pytest.mark.parametrize("dtype", ["?", "u1", "<i2", ">i4", "f4", "f8", "S5"])
@pytest.mark.parametrize(
    "shape", [(0,), (2**15,), (70_001,), (301, 250), (3, 40_000), (90, 30, 30)]
)
def test_an_array_reads_back_the_same(tmp_path, dtype, shape):
    array = np.random.default_rng(0).integers(0, 200, shape[::-1]).astype(dtype).T
    with new_hdf5(tmp_path / "file.h5") as writer:
        writer.add("array", array)
    with h5py.File(tmp_path / "file.h5") as file:
        np.testing.assert_array_equal(file["array"][()], array, strict=True)


def test_a_column_can_grow_by_pieces_of_any_length(tmp_path):
    values = np.random.default_rng(0).integers(0, 10**6, 250_000)
    with new_hdf5(tmp_path / "file.h5") as writer:
        column = writer.add_column("column", np.int32)
        for piece in np.split(values, [0, 5, 5, 2**15, 2**16, 2**16 + 1, 200_000]):
            writer.extend(column, piece)
    with h5py.File(tmp_path / "file.h5") as file:
        np.testing.assert_array_equal(file["column"][()], values)


def test_a_changed_bit_in_any_chunk_of_saved_work_is_noticed(tmp_path):
    path = tmp_path / "map.hicproj"
    hic.save(hic.normalize(hic.read(hic.sample_path(), region="chrB", bin_size=25_000)), path)
    chunks = []
    with h5py.File(path) as file:
        max(file["arrays"].values(), key=lambda one: one.nbytes).id.chunk_iter(chunks.append)
    assert len(chunks) > 1
    whole = path.read_bytes()
    for chunk in chunks:
        damaged = bytearray(whole)
        damaged[chunk.byte_offset + chunk.size // 2] ^= 1
        path.write_bytes(damaged)
        with pytest.raises(hic.HicError, match="damaged"):
            hic.load(path)
