"""Virtual 4C against the rows of the dense map, and the ways to name a viewpoint."""

import numpy as np
import pytest

import napari_hic as hic
from tests import controls


@pytest.fixture(scope="module")
def balanced():
    return hic.normalize(hic.read(hic.sample_path(), region="chrA:1M-20M", bin_size=50_000))


@pytest.fixture(scope="module")
def genes():
    return hic.read_annotation(hic.sample_path("simulated_genes.bed"))


@pytest.mark.parametrize(
    ("viewpoint", "first", "stop"),
    [("chrA:5.02M", 80, 81), ("A:1,000,000", 0, 1), ("chrA:19.9M-20M", 378, 380)],
)
def test_it_is_the_viewpoints_rows_in_percent(balanced, viewpoint, first, stop):
    wanted = np.where(balanced.valid, balanced.to_dense()[first:stop].sum(axis=0), np.nan)
    wanted[max(first - 1, 0) : stop + 1] = np.nan
    track = hic.virtual_4c(balanced, viewpoint=viewpoint)
    assert isinstance(track, hic.Track)
    np.testing.assert_allclose(track.values, 100 * wanted / np.nansum(wanted))


@pytest.mark.parametrize("strand", "+-")
def test_a_gene_stands_for_its_promoter(balanced, genes, strand):
    inside = genes.within(hic.Region("chrA", 3_000_000, 12_000_000))
    gene = inside[(inside["strand"] == strand) & (inside["end"] - inside["start"] > 50_000)].iloc[0]
    track = hic.virtual_4c(balanced, genes, viewpoint=gene["name"].lower())
    promoter = gene["start"] if strand == "+" else gene["end"] - 1
    assert track.viewpoint.start <= promoter < track.viewpoint.end
    assert track.label == gene["name"]


def test_a_map_without_structure_gives_only_its_decay():
    track = hic.virtual_4c(controls.decay(400, 200_000, bias=0.3), viewpoint="chr1:5M")
    flattened = (track.values * abs(np.arange(400) - 200))[120:280]
    assert np.nanmax(flattened) < 1.3 * np.nanmedian(flattened)


def test_what_lies_beyond_a_band_is_unknown(balanced):
    track = hic.virtual_4c(hic.random_walk(balanced, reach=10), viewpoint="chrA:6M")
    assert np.flatnonzero(np.isfinite(track.values))[[0, -1]].tolist() == [91, 109]


@pytest.mark.parametrize(
    ("viewpoint", "words"),
    [
        (" ", "Give a viewpoint"),
        ("chrA:25M", "lies outside the map"),
        ("chrB:5M", "no chromosome 'chrB'"),
        ("chrA:there", "not a position"),
        ("chrA:15.5M", "masked"),
        ("chrA:1M-20M", "no contacts with the rest"),
        ("MYC", "no gene called 'MYC'"),
    ],
)
def test_a_bad_viewpoint_gets_a_sentence(balanced, genes, viewpoint, words):
    with pytest.raises(hic.HicError, match=words):
        hic.virtual_4c(balanced, genes, viewpoint=viewpoint)
