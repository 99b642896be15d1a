import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from napari_hic import Bins, ContactMap, HicError, Region
from napari_hic.model import source
from napari_hic.model.region import (
    format_length,
    match_chrom,
    natural_order,
    parse_length,
    parse_region,
)

GENOME = {"chr10": Region("chr10", 0, 135_534_747), "HLA-A*01:01": Region("HLA-A*01:01", 0, 3503)}


@pytest.mark.parametrize(
    "text", ["2500000", "2,500,000", "2.5M", "2.5 mb", "2500 KB", "2.5e+06", "2_500_000 bp"]
)
def test_lengths_as_people_type_them(text):
    assert parse_length(text) == 2_500_000


@pytest.mark.parametrize("text", ["", "-5", "2,5 Mb", "kb", "1e999", "5 miles"])
def test_what_is_no_length(text):
    with pytest.raises(HicError, match="not a position or a length"):
        parse_length(text)


@given(st.integers(1, 10**10))
def test_formatted_lengths_read_back_to_three_digits(length):
    assert parse_length(format_length(length)) == pytest.approx(length, rel=0.005)


@pytest.mark.parametrize("spelling", ["1", "chr1", "Chr01", "mm10_chr1"])
def test_spellings_of_a_chromosome(spelling):
    assert match_chrom(spelling, ["chr10", "chr11", "chr1"]) == "chr1"
    assert match_chrom(spelling, ["chr10", "chr1_random"]) is None


def test_natural_order():
    assert natural_order(["MT", "Un", "X", "10", "2"]) == ["2", "10", "X", "MT", "Un"]


@pytest.mark.parametrize(
    ("text", "region"),
    [
        (" 10 ", GENOME["chr10"]),
        ("HLA-A*01:01", GENOME["HLA-A*01:01"]),
        ("10:89M–92M", Region("chr10", 89_000_000, 92_000_000)),
        ("chr10:130,000,000..200M", Region("chr10", 130_000_000, 135_534_747)),
    ],
)
def test_regions(text, region):
    assert parse_region(text, GENOME) == parse_region(str(region), GENOME) == region


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("chr11", "no chromosome 'chr11'"),
        ("chr10:5M", "a start and an end"),
        ("chr10:5M-5M", "must end after"),
        ("chr10:200M-300M", "outside the map"),
    ],
)
def test_bad_regions(text, message):
    with pytest.raises(HicError, match=message):
        parse_region(text, GENOME)


@given(st.integers(0, 2**33), st.integers(1, 300), st.integers(1, 50), st.data())
def test_bins_tile_their_region(start, length, size, data):
    bins = Bins("c", start, start + length, size)
    edges = [*range(start, start + length, size), start + length]
    assert bins.edges.tolist() == edges
    first = data.draw(st.integers(start, start + length - 1))
    stop = data.draw(st.integers(first + 1, start + length))
    overlapping = [i for i in range(len(bins)) if edges[i] < stop and edges[i + 1] > first]
    part = bins[bins.span(first, stop)]
    assert (part.start, part.end) == (edges[overlapping[0]], edges[overlapping[-1] + 1])
    assert bins.index(first) == overlapping[0]
    assert bins.nearest_edge(edges).tolist() == list(range(len(edges)))


@pytest.mark.parametrize("numbers", [(0, 0, 5), (-5, 5, 5), (0, 5, 0)])
def test_impossible_bins(numbers):
    with pytest.raises(HicError):
        Bins("c", *numbers)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (np.zeros((0, 0)), "no bins"),
        (np.ones((2, 3)), "square"),
        ([[1, 2], [3, 1]], "not symmetric"),
        ([[1, -2], [-2, 1]], "negative"),
        ([[np.inf, 1], [1, 1]], "infinite"),
        ([["a"]], "real numbers"),
    ],
)
def test_what_is_no_map(matrix, message):
    with pytest.raises(HicError, match=message):
        ContactMap.from_matrix(matrix, chrom="c", bin_size=10)


def test_pixels_add_up_across_merges(monkeypatch):
    monkeypatch.setattr(source, "_PIXELS_BEFORE_MERGING", 5)
    chunks = np.random.default_rng(0).integers(4, size=(30, 3, 10))
    expected = np.zeros((4, 4))
    for rows, columns, values in chunks:
        np.add.at(expected, (rows, columns), values)
    np.testing.assert_array_equal(source.sum_pixels(chunks, Bins("c", 0, 4, 1)).toarray(), expected)
