"""However a cooler's column is stored, its slices are those that h5py gives."""

import zlib
from itertools import product

import cooler
import h5py
import numpy as np
import pytest

import napari_hic as hic
from napari_hic.io.maps.packed_column import quick_to_slice

CHUNK, LENGTH = 16, 75
EDGES = (0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 2 * CHUNK, 4 * CHUNK, LENGTH - 1, LENGTH, LENGTH + 9)
SPANS = [slice(None), *(slice(*ends) for ends in product(EDGES, repeat=2))]
USUAL = {"chunks": (CHUNK,), "compression": "gzip", "shuffle": True}
OTHER_STORAGES = {
    "contiguous": {},
    "uncompressed": {"chunks": (CHUNK,)},
    "only shuffled": {"chunks": (CHUNK,), "shuffle": True},
    "not shuffled": USUAL | {"shuffle": False},
    "lzf": USUAL | {"compression": "lzf"},
    "scale and offset": USUAL | {"scaleoffset": 0},
}


@pytest.fixture
def file(tmp_path):
    with h5py.File(tmp_path / "columns.h5", "w") as opened:
        yield opened


def numbers(dtype):
    """Every byte of them varies, so that two bytes that change places are noticed."""
    dtype = np.dtype(dtype)
    return np.frombuffer(np.random.default_rng(0).bytes(LENGTH * dtype.itemsize), dtype)


def assert_slices_like_h5py(column):
    quick = quick_to_slice(column)
    for span in SPANS:
        found, wanted = quick[span], column[span]
        assert (found.dtype, found.tobytes()) == (wanted.dtype, wanted.tobytes()), span


@pytest.mark.parametrize("checksum", [False, True])
@pytest.mark.parametrize("dtype", ["<i4", "<i8", "<u4", "<f4", "<f8", ">i4", ">i8", ">f4", ">f8"])
def test_the_usual_packing_is_undone_without_hdf5(file, monkeypatch, dtype, checksum):
    values = numbers(dtype)
    column = file.create_dataset("column", data=values, fletcher32=checksum, **USUAL)
    assert_slices_like_h5py(column)
    monkeypatch.delattr(h5py.Dataset, "__getitem__")
    assert quick_to_slice(column)[:].tobytes() == values.tobytes()


@pytest.mark.parametrize("storage", OTHER_STORAGES)
def test_other_storage_is_left_to_hdf5(file, storage):
    column = file.create_dataset("column", data=np.arange(LENGTH), **OTHER_STORAGES[storage])
    assert quick_to_slice(column) is column


@pytest.mark.parametrize("dtype", ["u1", "<i2", "<f2"])
def test_narrow_numbers_are_left_to_hdf5(file, dtype):
    column = file.create_dataset("column", data=numbers(dtype), **USUAL)
    assert quick_to_slice(column) is column


@pytest.mark.parametrize("length", [0, 1, CHUNK])
def test_a_column_of_one_chunk_or_none(file, length):
    values = numbers("<i8")[:length]
    assert_slices_like_h5py(file.create_dataset("column", data=values, maxshape=(None,), **USUAL))


@pytest.mark.parametrize("written", [slice(0), slice(CHUNK), slice(2 * CHUNK, LENGTH)])
def test_absent_chunks_hold_the_fill_value(file, written):
    column = file.create_dataset("column", (LENGTH,), "<i4", fillvalue=7, **USUAL)
    column[written] = numbers("<i4")[written]
    assert_slices_like_h5py(column)


@pytest.mark.parametrize(("skipped", "pack"), [(0b01, zlib.compress), (0b11, bytes)])
def test_a_chunk_that_skipped_a_filter(file, skipped, pack):
    values = numbers("<i4")
    column = file.create_dataset("column", data=values, **USUAL)
    column.id.write_direct_chunk((CHUNK,), pack(values[CHUNK : 2 * CHUNK].tobytes()), skipped)
    column.id.close()  # HDF5 learns of the skipped filters when it opens the column again.
    assert quick_to_slice(file["column"])[:].tobytes() == values.tobytes()


def flipped(packed):
    middle = len(packed) // 2
    return packed[:middle] + bytes([packed[middle] ^ 1]) + packed[middle + 1 :]


@pytest.mark.parametrize("damage", [flipped, lambda packed: packed[:-9], lambda _: bytes(30)])
def test_a_damaged_chunk_fails_as_in_hdf5_and_spoils_no_other(file, damage):
    values = numbers("<i8")
    column = file.create_dataset("column", data=values, **USUAL)
    column.id.write_direct_chunk((CHUNK,), damage(column.id.read_direct_chunk((CHUNK,))[1]))
    quick = quick_to_slice(column)
    for reader in (column, quick):
        with pytest.raises(OSError, match="filter returned failure"):
            reader[CHUNK - 1 : CHUNK + 1]
    for span in (slice(CHUNK), slice(2 * CHUNK, None)):
        assert np.array_equal(quick[span], values[span])


@pytest.fixture
def cool(tmp_path):
    path = tmp_path / "map.cool"
    hic.export(hic.read(hic.sample_path(), region="chrB", bin_size=500_000), path)
    return path


def store_again(path, name, dtype):
    with h5py.File(path, "r+") as opened:
        values = opened["pixels"].pop(name)[:]
        opened["pixels"].create_dataset(name, data=values.astype(dtype), **USUAL)


@pytest.mark.parametrize(("ids", "counts"), [("<i4", "<f4"), (">i4", ">f8"), (">i8", ">i4")])
def test_a_map_is_the_same_in_any_type(cool, ids, counts):
    wanted = cooler.Cooler(str(cool)).matrix(balance=False).fetch("chrB")
    store_again(cool, "bin2_id", ids)
    store_again(cool, "count", counts)
    assert np.array_equal(hic.read(cool, region="chrB").to_dense(), wanted)


def test_a_map_with_a_damaged_chunk_is_refused(cool):
    store_again(cool, "count", "<i4")
    with h5py.File(cool, "r+") as opened:
        column = opened["pixels/count"].id
        column.write_direct_chunk((CHUNK,), flipped(column.read_direct_chunk((CHUNK,))[1]))
    with pytest.raises(hic.HicError, match=r"map\.cool"):
        hic.read(cool, region="chrB")
