"""Files that leave something out, are damaged or are too large get one clear sentence."""

import gzip
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse

import napari_hic as hic
from napari_hic.model.errors import MissingArgumentError
from tests.io.fuzzing import fuzz
from tests.io.written import BINARY_MAPS, SIZE, TEXT_MAPS, as_text, random_counts, write

COUNTS = random_counts(0)
RAO = as_text(TEXT_MAPS["rao"](COUNTS))


def read(path):
    return hic.read(path, region="chr1", bin_size=SIZE)


@pytest.mark.parametrize(
    ("form", "name", "arguments"),
    [
        ("rao", "map.txt", ("chrom",)),
        ("bare", "map.txt", ("chrom", "bin_size")),
        ("bare", "chr1.txt", ("bin_size",)),
        ("bare", "map_100kb.txt", ("chrom",)),
        ("catch", "map.txt", ("bin_size",)),
        ("r-table", "map.txt", ("chrom",)),
        ("numbered-both", "map.txt", ("chrom", "bin_size", "bin_table")),
        ("4dn-pairs", "map_100kb.pairs", ("bin_size",)),
    ],
)
def test_what_a_file_leaves_out_is_asked_for(tmp_path, form, name, arguments):
    path = write(tmp_path / name, TEXT_MAPS[form](COUNTS))
    with pytest.raises(MissingArgumentError, match=arguments[0]) as question:
        hic.open_source(path)
    assert question.value.arguments == arguments
    typed = {"chrom": "chr1", "bin_size": "100 kb"}
    source = hic.open_source(path, **{key: typed[key] for key in arguments if key in typed})
    np.testing.assert_array_equal(source.read(source.bins()).to_dense(), COUNTS)


def test_a_region_does_not_turn_a_genome_wide_matrix_into_one_chromosome(tmp_path):
    with pytest.raises(MissingArgumentError, match="bin_table"):
        read(write(tmp_path / "sample_100000.matrix", TEXT_MAPS["numbered-both"](COUNTS)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("# nothing\n\n", "no rows of numbers"),
        ("Dear colleague,\nhere it is.\n", "no rows of numbers"),
        ("0\t0\tmany\n" + RAO, "Line 1 .* 'many' where a number"),
        ("#DIV/0!\t0\t4\n" + RAO, "Line 1 .* '#DIV/0!'"),
        (RAO + "0\t100000", "fewer fields"),
        (RAO[: RAO.index("\n500000\t700000") - 1], "cut short"),
        ("chr1\t100.000\tchr1\t300.000\n" * 3, "point may mark decimals or thousands"),
        (RAO + "0\t100000\t3\t4\n", "more fields"),
        (RAO + "0\t100000\t3\t4\t5\t6\t7\n", f"Line {RAO.count(chr(10)) + 1} .* more fields"),
        (RAO + "-100000\t0\t3\n", "'-100000' where a position"),
        (RAO + "1100000\t1200000\tinf\n", "infinite"),
        (RAO + '0\t"100000\t3\n', "quotation mark"),
        (RAO + RAO, "more than once"),
        (RAO + "100000\t0\t999\n", "not symmetric"),
        (RAO + "0\t1200000\t1,234\n", "comma may mark decimals or thousands"),
        ("0\t1200000\t1.234\n" + RAO, "point may mark decimals or thousands"),
        (as_text(COUNTS[:-2].tolist()), "10 rows and 12 columns"),
        (as_text((COUNTS + np.tri(12, dtype=int) + 1).tolist()), "not symmetric"),
        ("chr1\t0\t5000\t1.5\nchr1\t5000\t10000\t2.5\n", "read_annotation"),
        ("#chromsize: chr1 50\n#columns: r chr1 pos1 chr2 pos2\nr chr1 5 chr1 51\n", "stated size"),
        ("\tchr2:0-500\tchr2:500-1000\nchr1:0-500\t1\t2\nchr1:500-1000\t2\t1\n", "different bins"),
        ("1 2 3\n4 5 6\n7 8 9\n", "not symmetric"),
        ("4 2 3 4\n2 5 6 7\n3 6 8 9\n", "3 rows and 4 columns"),
        (as_text(TEXT_MAPS["topdom3"](COUNTS)[:-2]), "10 rows and 12 columns"),
        ("nan\t\r\t\r", "no rows of numbers|not a contact map"),
        (RAO.encode("utf-16"), "UTF-8"),
        (gzip.compress(RAO.encode())[:-30], "cut short"),
        (gzip.compress(RAO.encode())[:10] + b"\xff" * 40, "damaged"),
        (gzip.compress(RAO.encode())[:-8] + bytes(8), "damaged"),
        (b"BZh91AY&SY", "unpack it"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_bad_text(tmp_path, content, message):
    path = tmp_path / "map.txt"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(hic.HicError, match=message):
        read(path)


@pytest.mark.parametrize("name", BINARY_MAPS)
@pytest.mark.parametrize("share", [0.02, 0.5])
def test_truncated_binary_files(tmp_path, name, share):
    path = tmp_path / name
    BINARY_MAPS[name](path, COUNTS)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(hic.HicError, match=name):
        read(path)


@pytest.mark.parametrize("name", ["map.cool", "map.hic"])
def test_a_read_only_file_opens_and_one_that_vanishes_is_named(tmp_path, name):
    path = tmp_path / name
    BINARY_MAPS[name](path, COUNTS)
    path.chmod(0o444)
    source = hic.open_source(path)
    assert source.fetch(source.bins(), source.bins()).sum() == COUNTS.sum()
    path.unlink()
    for attempt in (lambda: source.read(source.bins()), lambda: hic.read(path)):
        with pytest.raises(hic.HicError, match="There is no file"):
            attempt()


def test_a_locked_file(tmp_path):
    fcntl = pytest.importorskip("fcntl")
    BINARY_MAPS["map.cool"](path := tmp_path / "map.cool", COUNTS)
    with path.open("rb") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with pytest.raises(hic.HicError, match="locked"):
            hic.read(path)


@pytest.mark.parametrize(
    ("path", "message"),
    [(".", "folder"), (3, "path of a file"), ("~$lock.csv", "no file"), ("a\0b", "cannot be read")],
)
def test_what_is_not_a_file(path, message):
    for reader in (hic.read, hic.read_annotation):
        with pytest.raises(hic.HicError, match=message):
            reader(path)


def test_a_pickled_array_is_not_unpickled(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    pickled = np.full((2, 2), MakesFolder())
    np.save(tmp_path / "map.npy", pickled)
    np.savez(tmp_path / "map.npz", pickled)
    for name in ("map.npy", "map.npz"):
        with pytest.raises(hic.HicError):
            read(tmp_path / name)
    assert not (tmp_path / "ran").exists()


def test_a_sparse_matrix_with_indices_outside_it(tmp_path):
    parts = {"data": [1.0], "indices": [10**6], "indptr": [0, 1, 1], "shape": (2, 2)}
    np.savez(tmp_path / "map.npz", format="csr", **parts)
    with pytest.raises(hic.HicError, match="damaged"):
        read(tmp_path / "map.npz")


def test_one_of_several_arrays_must_be_named(tmp_path):
    np.savez(path := tmp_path / "maps.npz", raw=COUNTS, twice=2 * COUNTS)
    with pytest.raises(hic.HicError, match="raw, twice"):
        read(path)
    twice = read(f"{path}::twice")
    np.testing.assert_array_equal(hic.read(**twice.history.parameters).to_dense(), 2 * COUNTS)


def test_negative_values_can_be_viewed_but_not_analyzed(tmp_path):
    signed = read(write(tmp_path / "map.txt", TEXT_MAPS["rao"](COUNTS - 2)))
    np.testing.assert_array_equal(signed.to_dense(), COUNTS - 2)
    with pytest.raises(hic.HicError, match="viewed but not analyzed"):
        hic.normalize(signed)


UNDER_A_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9, 4 * 10**9))
import napari_hic as hic
from napari_hic.matrix.correlation import pearson_map
for job in (
    lambda: hic.read(sys.argv[1], chrom="chr1", bin_size=1000),
    lambda: hic.read(sys.argv[2], chrom="chr1"),
    lambda: hic.read(sys.argv[3], chrom="chr1", bin_size=1000).to_dense(),
    lambda: pearson_map(hic.read(sys.argv[3], chrom="chr1", bin_size=1000)),
):
    try:
        job()
    except hic.HicError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_what_cannot_fit_in_4_gb_is_refused_with_a_size_that_would(tmp_path):
    numbered = write(tmp_path / "bins.txt", [(0, 0, 5), (0, 1, 2), (1, 10**9, 1)])
    placed = write(tmp_path / "positions.txt", [(0, 0, 5), (0, 1000, 2), (1000, 10**12, 1)])
    band = sparse.diags_array([2.0, 1.0], offsets=[0, 1], shape=(250_000, 250_000), format="csr")
    sparse.save_npz(tmp_path / "band.npz", band, compressed=False)
    command = [sys.executable, "-c", UNDER_A_CAP, numbered, placed, tmp_path / "band.npz"]
    refusals = subprocess.check_output(command, text=True, timeout=120).splitlines()
    sizes = ["1,000,000,001 bins"] * 2 + ["250,000 bins"] * 2
    for refusal, size in zip(refusals, sizes, strict=True):
        assert size in refusal
        assert "GB of memory" in refusal
        assert "use a bin size of" in refusal


def test_mutated_files_give_results_or_refusals(tmp_path):
    results, refusals, crashes = fuzz(tmp_path, seed=0, count=250)
    assert crashes == []
    assert min(results, refusals) > 20


def test_a_cooler_is_read_without_the_libraries_of_other_formats():
    script = (
        "import sys, napari_hic as hic, napari_hic.io.annotations;"
        "hic.read(hic.sample_path(), region='chrA', bin_size=100_000);"
        "print(sorted({'pandas', 'hictkpy', 'cooler', 'pybigtools'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
