import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_mutual_info_score

import napari_hic as hic
from napari_hic.communities.divisions import divisions
from napari_hic.communities.mutual_information import adjusted_mutual_information

BINS = hic.Bins("chr1", 0, 1000, 100)


def annotation(rows, kind="intervals", chrom="1"):
    frame = pd.DataFrame(rows, columns=["start", "end", "name"][: len(rows[0])])
    return hic.Annotation("known", kind, frame.assign(chrom=chrom))


def by_name(known, bins=BINS):
    return {division.name: division for division in divisions(known, bins)}


@given(st.integers(0, 10**6), st.integers(5, 300), st.integers(1, 60), st.floats(0, 1))
def test_ami_matches_scikit_learn(seed, bins, parts, noise):
    random = np.random.default_rng(seed)
    first = np.minimum(random.geometric(1 / parts, bins), bins // 2)
    second = np.where(random.random(bins) < noise, random.integers(0, 4, bins), first // 2)
    expected = adjusted_mutual_info_score(first, second)
    assert adjusted_mutual_information(first, second) == pytest.approx(expected, abs=1e-9)


def test_ami_leaves_out_unlabeled_bins():
    first, second = np.array([0, 0, 1, 1, -1, 0]), np.array([5, 5, 2, 2, 5, -1])
    assert adjusted_mutual_information(first, second) == 1
    assert np.isnan(adjusted_mutual_information(np.array([0, -1]), np.array([-1, 0])))


def test_ami_of_more_bins_than_32_bit_products_allow():
    alone = np.arange(100_000, dtype=np.int32)
    assert adjusted_mutual_information(alone, alone[::-1]) == 1
    assert adjusted_mutual_information(alone, alone // 2) == pytest.approx(0, abs=1e-4)


def test_subcompartments_give_segments_classes_and_a_b():
    rows = [(0, 200, "A1"), (200, 300, "NA"), (300, 500, "B1"), (500, 600, "A2"), (600, 900, "A1")]
    found = by_name(annotation(rows))
    assert list(found) == ["Segments", "Subcompartments", "A/B"]
    assert found["Segments"].labels.tolist() == [0, 0, -1, 1, 1, 2, 3, 3, 3, -1]
    assert found["Subcompartments"].labels.tolist() == [0, 0, -1, 2, 2, 1, 0, 0, 0, -1]
    assert found["Subcompartments"].classes == ("A1", "A2", "B1")
    assert found["A/B"].labels.tolist() == [0, 0, -1, 1, 1, 0, 0, 0, 0, -1]
    assert found["Segments"].median_size == 200
    assert found["A/B"].effective_size == pytest.approx(600**0.75 * 200**0.25)


def test_other_classes_are_not_merged_by_their_first_letter():
    names = ["Active", "Bivalent"] * 2
    rows = [(200 * i, 200 * i + 200, name) for i, name in enumerate(names)]
    assert list(by_name(annotation(rows))) == ["Segments", "Classes"]


@pytest.mark.parametrize("names", [[".", "."], ["tad_1", "tad_2"], ["domain", "domain"]])
def test_intervals_without_classes_are_domains(names):
    assert list(by_name(annotation([(0, 300, names[0]), (300, 600, names[1])]))) == ["TADs"]


def test_a_bin_goes_to_the_smallest_domain_around_its_middle():
    found = by_name(annotation([(0, 700), (160, 420), (800, 1000)], "domains"))
    assert found["TADs"].labels.tolist() == [0, 0, 1, 1, 0, 0, 0, -1, 2, 2]
    assert found["TADs of 5+ bins"].labels.tolist() == [0] * 7 + [-1] * 3
    assert found["TADs of 5+ bins"].effective_size == pytest.approx(700)


def test_results_on_other_bins_are_moved_to_these():
    fine, region = hic.Bins("1", 0, 1000, 50), hic.Bins("chr1", 300, 720, 100)
    called = hic.Domains.between(fine, np.array([8, 12]), np.ones(20, bool))
    tads = by_name(called, region)["TADs"]
    assert tads.labels.tolist() == [0, 1, 1, 2, 2]
    assert tads.median_size == 120


def test_a_track_is_divided_by_its_sign():
    track = hic.Track(BINS, np.array([1, 2, np.nan, -1, -1, 3, 3, -2, -2, -2]))
    found = by_name(track)
    assert list(found) == ["Segments", "A/B"]
    assert found["A/B"].labels.tolist() == [0, 0, -1, 1, 1, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("known", "reason"),
    [
        (annotation([(0, 500)], chrom="chr2"), "nothing labeled"),
        (annotation([(0, 500)], "peaks"), "holds peaks"),
        (hic.Track(BINS, np.ones(10)), "never changes sign"),
        (hic.Partition(hic.Bins("chr2", 0, 1000, 100), np.zeros(10, int)), "chr2"),
    ],
)
def test_refusals(known, reason):
    with pytest.raises(hic.HicError, match=reason):
        divisions(known, BINS)


def test_sizes_of_the_paper(shared, chr10):
    folder = shared / "data/gm12878"
    files = ["subcompartments.bed", "primary+replicate_Arrowhead_domainlist.txt"]
    sizes = {
        name: division.effective_size / 1e6
        for file in files
        for name, division in by_name(
            hic.read_annotation(folder / f"GSE63525_GM12878_{file}"), chr10.bins
        ).items()
    }
    paper = {"Segments": 1.10, "Subcompartments": 27.4, "A/B": 66.4}
    assert sizes == pytest.approx(paper | {"TADs": 0.327, "TADs of 5+ bins": 0.83}, rel=0.004)
