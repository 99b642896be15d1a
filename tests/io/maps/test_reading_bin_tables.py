"""Numbered bins, their tables, and coordinates that stay right."""

import numpy as np
import pytest

import napari_hic as hic
from napari_hic.io.maps.hints import FileHints
from tests.io.written import SIZE, TEXT_MAPS, cells, random_counts, write, write_hicexplorer

COUNTS = random_counts(0, 7)
COUNTS[:4, 4:] = COUNTS[4:, :4] = 1
BINS = [("chr2", i * SIZE, min((i + 1) * SIZE, 350_000)) for i in range(4)]
BINS += [("chrX", i * SIZE, min((i + 1) * SIZE, 201_000)) for i in range(3)]


def assert_two_chromosomes(source):
    two, x = source.bins("2"), source.bins("X")
    assert (two.end, x.end) == (350_000, 201_000)
    np.testing.assert_array_equal(source.read(x).to_dense(), COUNTS[4:, 4:])
    np.testing.assert_array_equal(source.fetch(x, two), COUNTS[4:, :4])
    assert hic.read(**source.read(two).history.parameters).bins == two


def numbered(first):
    return [(i + first, j + first, count) for i, j, count in cells(COUNTS)]


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize(
    "table",
    [BINS, [("chr2", 350_000), ("chrX", 201_000)], [("chrX", 201_000), ("chr2", 350_000)]],
    ids=["bins", "sizes", "sizes in another order"],
)
def test_tables_without_numbers(tmp_path, table, first):
    matrix, table = write(tmp_path / "a.txt", numbered(first)), write(tmp_path / "b.txt", table)
    assert_two_chromosomes(hic.open_source(matrix, bin_table=table, bin_size=SIZE))


def test_hic_pro_keeps_the_bins_of_iced_maps_with_the_raw_ones(tmp_path):
    for folder in ("raw", "iced"):
        (tmp_path / folder / "100000").mkdir(parents=True)
    write(tmp_path / "raw/100000/s_100000_abs.bed", [(*b, i + 1) for i, b in enumerate(BINS)])
    matrix = write(tmp_path / "iced/100000/s_100000_iced.matrix", numbered(1))
    assert_two_chromosomes(hic.open_source(matrix))


def test_a_whole_matrix_with_a_table(tmp_path):
    np.save(tmp_path / "a.npy", COUNTS)
    assert_two_chromosomes(
        hic.open_source(tmp_path / "a.npy", bin_table=write(tmp_path / "b", BINS))
    )
    with pytest.raises(hic.HicError, match="7 rows, but b 6 bins"):
        hic.open_source(tmp_path / "a.npy", bin_table=write(tmp_path / "b", BINS[:6]))


def test_a_table_that_is_too_short(tmp_path):
    matrix, table = write(tmp_path / "a.txt", numbered(0)), write(tmp_path / "b.bed", BINS[:5])
    with pytest.raises(hic.HicError, match=r"bin 5, which b\.bed does not"):
        hic.open_source(matrix, bin_table=table)


def test_domains_of_the_same_name_are_not_taken_for_bins(tmp_path):
    write(tmp_path / "a.bed", [("chr9", i * i * SIZE, (i + 1) ** 2 * SIZE) for i in range(8)])
    contacts = hic.read(write(tmp_path / "a.txt", numbered(0)), region="chr1", bin_size=SIZE)
    assert contacts.bins == hic.Bins("chr1", 0, 7 * SIZE, SIZE)


def test_norm_vectors_divide_and_mask(tmp_path):
    path = write(tmp_path / "chr1_100kb.RAWobserved", TEXT_MAPS["rao"](COUNTS))
    vector = write(tmp_path / "chr1_100kb.VCnorm", [[v] for v in (2, "NaN", 4, 1, 1, 1, 1, "NaN")])
    balanced = hic.read(path, weights="VC")
    assert (balanced.to_dense()[0, 2], balanced.valid.sum()) == (COUNTS[0, 2] / 8, 6)
    write(vector, [[1], [1]])
    with pytest.raises(hic.HicError, match="too few"):
        hic.read(path, weights="VC")


def test_a_bare_matrix_that_starts_mid_chromosome(tmp_path):
    path = write(tmp_path / "chr5_100kb.txt", COUNTS.tolist())
    contacts = hic.read(path, start="2 Mb", region="5:2.2M-3M")
    assert contacts.bins == hic.Bins("chr5", 2_200_000, 2_700_000, SIZE)
    np.testing.assert_array_equal(
        hic.read(**contacts.history.parameters).to_dense(), COUNTS[2:, 2:]
    )


def test_positions_say_the_bin_size_whatever_the_name_does(tmp_path):
    path = write(tmp_path / "chr1_50kb.txt", TEXT_MAPS["rao"](random_counts(0)))
    assert hic.read(path).bins.bin_size == SIZE
    with pytest.raises(hic.HicError, match="no multiple"):
        hic.read(path, bin_size=50_000)


def test_more_bins_than_32_bits_can_square(tmp_path):
    rows = [(0, 0, 1), (0, 1, 1), (60_000, 70_000, 2**31), (70_000, 70_000, 2**31)]
    contacts = hic.read(write(tmp_path / "chr1_1kb.txt", rows))
    assert (len(contacts), contacts.upper[60_000, 70_000]) == (70_001, 2**31)
    assert contacts.upper.sum() == 2**32 + 2


def test_variable_bins_and_missing_ones(tmp_path):
    edges = np.array([1000, 1300, 1900, 2300, 2900, 3500, 3600, 3900])
    write_hicexplorer(tmp_path / "a.h5", COUNTS, edges, nan_bins=[2, 3])
    contacts = hic.read(tmp_path / "a.h5", bin_size=1000)
    assert contacts.bins == hic.Bins("chr1", 1000, 3900, 1000)
    assert contacts.valid.tolist() == [True, False, True]
    assert contacts.upper[0, 0] == np.triu(COUNTS)[:2, :2].sum()


@pytest.mark.parametrize(
    ("name", "chrom", "size"),
    [
        ("chr10_100kb.RAWobserved", "chr10", 100_000),
        ("GM12878_10kb_Chr4_40Mb_42.5Mb.txt", "chr4", 10_000),
        ("HIC001.NONE.chrX.500000.txt", "chrX", 500_000),
        ("chr1_chr2_5kb_10kb.txt", None, None),
        ("chromatin_GSM1551550_2019.txt", None, None),
    ],
)
def test_what_names_say(tmp_path, name, chrom, size):
    request = FileHints(tmp_path / name)
    assert (request.stated_chrom, request.named_bin_size) == (chrom, size)
