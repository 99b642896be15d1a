import numpy as np
import pytest
from scipy import stats

from napari_hic.matrix import poisson
from napari_hic.matrix.poisson import heads_among, poisson_draws


@pytest.mark.parametrize("mean", [0.02, 0.9, 1, 2.5, 17, 63, 63.99, 64, 200.3, 4095.5, 4096, 1e9])
def test_draws_follow_the_poisson_distribution(mean):
    drawn = poisson_draws(np.full(200_000, float(mean)), np.random.default_rng(0))
    tops = np.unique(stats.poisson.ppf([0.001, *np.linspace(0.02, 0.98, 49), 0.999], mean))
    expected = np.diff([0, *stats.poisson.cdf(tops, mean), 1]) * len(drawn)
    seen = np.bincount(np.searchsorted(tops, drawn), minlength=len(expected))
    assert stats.chisquare(seen, expected).pvalue > 0.001
    assert abs(np.corrcoef(drawn[1:], drawn[:-1])[0, 1]) < 0.01


def test_the_tables_hold_the_exact_chances():
    least, cumulative, _ = poisson._tables()
    means = np.append(np.arange(64), 64 * np.arange(64))[:, None]
    outcomes = least[:, None] + np.arange(cumulative.shape[1])
    exact = stats.poisson.cdf(outcomes, means)
    np.testing.assert_allclose(cumulative / 2**53, exact, rtol=0, atol=1e-12)


def test_each_pixel_gets_its_own_mean_and_the_seed_decides(monkeypatch):
    monkeypatch.setattr(poisson, "_PIXELS_PER_CHUNK", 3000)
    means = np.tile([0, 3, 1e5, 0.5, 700], (3000, 1))
    drawn, same, other = (poisson_draws(means, np.random.default_rng(seed)) for seed in (1, 1, 2))
    assert drawn.mean(axis=0) == pytest.approx(means[0], rel=0.12)
    assert np.array_equal(drawn, same)
    assert not np.array_equal(drawn, other)
    assert not np.array_equal(drawn[:600, 1], drawn[600:1200, 1])


@pytest.mark.parametrize("tosses", [0, 1, 7, 53, 54, 500])
def test_tosses_follow_the_binomial_distribution(tosses):
    heads = heads_among(np.full(200_000, float(tosses)), np.random.default_rng(tosses))
    shares = np.bincount(heads.astype(int), minlength=tosses + 1).cumsum() / len(heads)
    expected = stats.binom.cdf(np.arange(tosses + 1), tosses, 0.5)
    np.testing.assert_allclose(shares, expected, atol=0.004)
