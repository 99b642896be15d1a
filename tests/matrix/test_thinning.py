import numpy as np
import pytest

import napari_hic as hic
from napari_hic.matrix import thinning
from napari_hic.matrix.thinning import resample, split_reads
from tests.matrix.maps import decaying_counts
from tests.shared_data import as_map


@pytest.fixture
def counts(monkeypatch):
    monkeypatch.setattr(thinning, "_PIXELS_PER_CHUNK", 1000)
    return as_map(decaying_counts(200, depth=300))


@pytest.mark.parametrize(
    ("draw", "mean", "variance"),
    [
        (lambda counts: hic.subsample(counts, fraction=0.3), 0.3, 0.21),
        (lambda counts: hic.subsample(counts, fraction=0.3, method="multinomial"), 0.3, 0.3),
        (resample, 1, 1),
    ],
)
def test_draws_have_the_right_mean_and_variance(counts, draw, mean, variance):
    before = np.triu(counts.to_dense())
    drawn, cells = draw(counts), before > 0
    scores = (drawn.to_dense()[cells] - mean * before[cells]) / np.sqrt(variance * before[cells])
    assert scores.mean() == pytest.approx(0, abs=0.03)
    assert scores.var() == pytest.approx(1, abs=0.05)
    assert drawn.kind == "counts"
    assert np.array_equal(np.triu(counts.to_dense()), before)


def test_the_multinomial_draws_a_fixed_number(counts):
    drawn = hic.subsample(counts, fraction=0.123, method="multinomial")
    assert drawn.upper.sum() == np.ceil(0.123 * counts.upper.sum())


def test_split_reads_add_up_and_follow_the_seed(counts):
    first, second = split_reads(counts, fraction=0.25, seed=3)
    assert np.array_equal(first.to_dense() + second.to_dense(), counts.to_dense())
    assert second.upper.data.min() > 0
    for seed, same in ((3, True), (4, False)):
        again = hic.subsample(counts, fraction=0.25, seed=seed)
        assert np.array_equal(again.to_dense(), first.to_dense()) == same


@pytest.mark.parametrize("draw", [hic.subsample, split_reads, resample])
def test_only_counts_can_be_drawn_from(counts, draw):
    for other in (hic.normalize(counts), as_map(np.full((3, 3), 0.5)), as_map(np.eye(2) * 1e30)):
        with pytest.raises(hic.HicError, match="needs raw read counts"):
            draw(other)
