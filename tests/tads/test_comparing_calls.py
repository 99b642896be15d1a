import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import napari_hic as hic
from napari_hic.tads.compare import adjusted_rand_index, boundary_agreement, measure_of_concordance
from tests.tads.stored_kinds import from_ends

BINS = hic.Bins("chr1", 1000, 7000, 100)
CUTS = st.lists(st.integers(1, 59), min_size=1, max_size=20)


def peaks_at(positions, chrom="1", **columns):
    rows = {"chrom": chrom, "start": np.array(positions), "end": np.array(positions) + 2}
    return hic.Annotation("peaks", "peaks", pd.DataFrame(rows | columns))


@given(CUTS, CUTS)
def test_ari_and_concordance_follow_their_formulas(first, second):
    a, b = from_ends(first, BINS), from_ends(second, BINS)
    x, y = (np.searchsorted(call.ends, np.arange(60), "right") for call in (a, b))
    assert adjusted_rand_index(a, b) == pytest.approx(adjusted_rand_score(x, y))
    shared = pd.crosstab(x, y).to_numpy()
    total = (shared**2 / np.outer(shared.sum(axis=1), shared.sum(axis=0))).sum()
    assert measure_of_concordance(a, b) == pytest.approx((total - 1) / (shared.size**0.5 - 1))


def test_boundaries_match_one_to_one_within_the_tolerance():
    call, reference = from_ends([9, 11, 30, 42], BINS), from_ends([10, 40], BINS)
    assert boundary_agreement(call, reference, 1)[:2] == (1 / 4, 1 / 2)
    assert boundary_agreement(call, reference, 2)[:2] == (2 / 4, 1)


def test_calls_on_other_bins_are_compared_where_they_overlap():
    coarse = from_ends([10, 20], hic.Bins("1", 0, 9000, 200))
    comparison = hic.compare_domains([from_ends([10, 30], BINS), coarse], names=["fine", "coarse"])
    assert (comparison.to_frame()[["ari", "concordance", "f1"]] == 1).all(axis=None)
    with pytest.raises(hic.HicError, match="share no region"):
        hic.compare_domains([coarse, from_ends([5], hic.Bins("2", 0, 9000, 200))])


def test_calls_without_domains_or_boundaries_can_be_compared():
    empty = hic.Domains.between(BINS, np.array([], int), np.zeros(60, bool))
    measures = hic.compare_domains([empty, from_ends([], BINS), from_ends([7], BINS)]).measures
    assert np.isfinite(list(measures.values())).all()
    assert measures["f1"][:2].sum() == 0


def test_enrichment_is_the_density_around_boundaries_over_the_mean():
    domains = from_ends([10, 23, 47], BINS)
    peaks = peaks_at([1950, 3250, 5650, 5950, 6500, 6600])
    result = hic.boundary_enrichment(domains, peaks, flank=3)
    assert result.offsets.tolist() == [-250, -150, -50, 50, 150, 250]
    assert result.profile == pytest.approx([0, 0, 10, 0, 0, 10 / 3])
    assert result.fold == pytest.approx(5)
    counts = peaks.to_track(BINS).values
    beside = [np.roll(counts, shift)[[9, 10, 22, 23, 46, 47]].sum() for shift in range(60)]
    assert result.p_value == pytest.approx(np.mean(beside >= beside[0]))
    moved = peaks_at([1000, 1001], summit=[2050, 2060])
    assert hic.boundary_enrichment(domains, moved, flank=1).profile == pytest.approx([0, 20])


def test_enrichment_needs_boundaries_and_peaks():
    with pytest.raises(hic.HicError, match="no boundaries"):
        hic.boundary_enrichment(from_ends([], BINS), peaks_at([2000]))
    with pytest.raises(hic.HicError, match="has nothing in"):
        hic.boundary_enrichment(from_ends([9], BINS), peaks_at([2000], chrom="2"))
