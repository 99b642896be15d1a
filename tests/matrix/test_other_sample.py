import numpy as np
import pytest

import napari_hic as hic
from napari_hic.matrix.other_sample import OtherSamples, with_other_mask
from tests.controls import decay


def drawn_for(counts):
    return OtherSamples(counts, hic.normalize(counts).weights, None).draw(seed=1)


def test_a_sample_of_noise_is_as_noisy_as_a_real_one_and_keeps_little_of_its_luck():
    counts = decay(600, 300)
    drawn = drawn_for(counts)
    assert drawn.upper.sum() == pytest.approx(counts.upper.sum(), rel=0.02)
    real, other = (one.band(20)[:-20, 5:] for one in (counts, drawn))
    assert other.var(axis=0).sum() == pytest.approx(real.var(axis=0).sum(), rel=0.2)
    assert np.corrcoef(*((one - one.mean(axis=0)).ravel() for one in (real, other)))[0, 1] < 0.3


def test_a_sample_of_a_deep_map_differs_from_it_by_the_noise_of_both():
    means = np.triu(np.random.default_rng(0).uniform(2000, 9000, (50, 50)))
    counts = hic.ContactMap.from_matrix(np.rint(means), chrom="c", bin_size=1)
    real, other = (one.to_dense()[means > 0] for one in (counts, drawn_for(counts)))
    assert np.mean((other - real) ** 2 / real) == pytest.approx(2, rel=0.1)


def test_only_bins_near_the_cutoff_change_the_mask_of_another_sample():
    def masked_anew(coverage):
        counts = hic.ContactMap.from_matrix(np.diag(coverage), chrom="c", bin_size=1)
        weights = hic.normalize(counts).weights
        draws = np.array([with_other_mask(counts, weights, seed) for seed in range(100)])
        assert ((draws == weights) | np.isnan(draws)).all()
        return (np.isnan(draws) & ~np.isnan(weights)).mean(axis=0)

    coverage = np.full(30, 1000.0)
    assert not masked_anew(coverage).any()
    coverage[[5, 20]] = 502, 498  # The cutoff is half the median.
    shares = masked_anew(coverage)
    assert np.flatnonzero(shares).tolist() == [5, 21]
    assert shares[[5, 21]] == pytest.approx(0.5, abs=0.15)
