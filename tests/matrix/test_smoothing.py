import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import napari_hic as hic
from napari_hic.matrix import banded_walks
from napari_hic.matrix.normalize import describe_balancing
from napari_hic.matrix.smoothing import SMOOTHERS, many_walks
from tests.matrix.maps import decaying_counts
from tests.shared_data import STUDY_NAMES, as_map, stored_answers, study_matrix

STEPS, RESTARTS = (2, 3, 4, 5, 10), (0.05, 0.1, 0.2, 0.5)


@pytest.mark.parametrize("name", STUDY_NAMES)
def test_walks_match_the_stored_answers(shared, name):
    stored = stored_answers(name)
    balanced = hic.normalize(as_map(study_matrix(name)), mad_max=0)
    kinds = [f"RWS{steps}" for steps in STEPS] + [f"RWR{restart}" for restart in RESTARTS]
    rows, columns = np.transpose(stored["sample_positions"])
    for kind, walk in zip(kinds, many_walks(balanced, steps=STEPS, restarts=RESTARTS), strict=True):
        matrix, answer = walk.to_dense() + np.diag(~walk.valid), stored["kinds"][kind]
        assert matrix[rows, columns] == pytest.approx(answer["sample_values"], abs=1e-5)
        assert np.trace(matrix) == pytest.approx(answer["trace"], rel=1e-5)
        assert np.linalg.norm(matrix) == pytest.approx(answer["frobenius"], rel=1e-5)


def test_walks_match_the_closed_forms_of_the_ideal_matrix():
    sizes, size, strength, restart = [50, 30, 20, 90, 10], 200, 0.5, 0.1
    labels = np.repeat(np.arange(5), sizes)
    uniform = np.full((size, size), 1 / size)
    blocks = np.equal.outer(labels, labels) / np.repeat(sizes, sizes)
    ideal = as_map((1 - strength) * uniform + strength * blocks)
    for steps in (1, 2, 3, 7, 10):
        expected = uniform + strength**steps * (blocks - uniform)
        assert np.abs(hic.random_walk(ideal, steps=steps).to_dense() - expected).max() < 1e-14
    contrast = restart * (1 - restart) * strength / (1 - (1 - restart) * strength)
    expected = restart * np.eye(size) + (1 - restart) * uniform + contrast * (blocks - uniform)
    assert np.abs(hic.random_walk_with_restart(ideal).to_dense() - expected).max() < 1e-14


def test_many_walks_are_the_single_calls():
    counts = as_map(decaying_counts(150))
    singles = [hic.random_walk(counts, steps=steps) for steps in (5, 1, 5, 2)]
    singles.append(hic.random_walk_with_restart(counts, restart=0.2))
    together = many_walks(counts, steps=(5, 1, 5, 2), restarts=[0.2])
    for one, other in zip(singles, together, strict=True):
        assert np.array_equal(one.to_dense(), other.to_dense())
        assert str(one.history) == str(other.history)
    assert "normalize(" in str(together[0].history)


@pytest.mark.parametrize("settings", [{"method": "vc"}, {"ignore_diagonals": 2}])
@pytest.mark.parametrize("walk", [hic.random_walk, hic.random_walk_with_restart])
def test_rows_sum_to_one_whatever_the_normalization(walk, settings):
    smoothed = walk(hic.normalize(as_map(decaying_counts(80)), **settings))
    assert smoothed.to_dense().sum(axis=1) == pytest.approx(smoothed.valid * 1.0, abs=1e-5)
    assert "for the walk" in describe_balancing(smoothed)


def plain_schicluster(counts, restart, sigma):
    off_diagonal = 1 - np.eye(len(counts))
    blur = ndimage.gaussian_filter(counts * off_diagonal, sigma, mode="mirror", truncate=1)
    blur *= off_diagonal
    blur += np.diag(blur.sum(axis=1) == 0)
    step = blur / blur.sum(axis=1, keepdims=True)
    walk = step
    for _ in range(200):
        walk = restart * step + (1 - restart) * walk @ step
    both = walk + walk.T
    return both / np.sqrt(np.outer(both.sum(axis=1), both.sum(axis=1)))


@pytest.mark.parametrize(("restart", "sigma"), [(0.5, 1), (0.2, 2), (0.5, 0)])
def test_schicluster_matches_a_plain_iteration(restart, sigma):
    counts = decaying_counts(90, depth=1, empty=range(40, 48))
    imputed = hic.schicluster(as_map(counts), restart=restart, sigma=sigma)
    assert imputed.valid[:40].mean() > 0.9
    assert not imputed.valid[42:46].any()
    expected = plain_schicluster(counts, restart, sigma) * np.outer(imputed.valid, imputed.valid)
    assert np.abs(imputed.to_dense() - expected).max() < 1e-10


@given(size=st.integers(1, 40), radius=st.integers(1, 6), chunk=st.sampled_from([1, 3000, 10**6]))
def test_box_filter_is_the_mean_of_the_valid_cells(size, radius, chunk):
    counts = decaying_counts(size, depth=3, seed=size)
    counts[3:5] = counts[:, 3:5] = np.nan
    expected = np.zeros_like(counts)
    for i, j in np.argwhere(np.isfinite(counts)):
        rows, columns = (slice(max(at - radius, 0), at + radius + 1) for at in (i, j))
        expected[i, j] = np.nanmean(counts[rows, columns])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("napari_hic.matrix.blur._PRODUCTS_PER_CHUNK", chunk)
        smoothed = hic.box_filter(as_map(counts), radius=radius)
    assert np.allclose(smoothed.to_dense(), expected, rtol=1e-12, atol=0)


@pytest.mark.parametrize("name", ["random_walk", "random_walk_with_restart", "schicluster"])
def test_a_band_is_close_to_the_exact_walk(name, monkeypatch):
    balanced = hic.normalize(as_map(decaying_counts(700, empty=range(300, 320))))
    exact = SMOOTHERS[name](balanced)
    assert exact.reach is None
    assert np.array_equal(SMOOTHERS[name](balanced, reach=50).band(50), exact.band(50))

    for constant, value in {"LEAST_WINDOW_ROWS": 100, "MARGIN_BINS": 20}.items():
        monkeypatch.setattr(banded_walks, f"_{constant}", value)
    monkeypatch.setattr(banded_walks, "_GROUPS_PER_SIDE", 40)
    band = SMOOTHERS[name](balanced, reach=50)
    assert band.reach == band.history.parameters["reach"] == 50
    assert not band.band(60)[:, 50:].any()
    assert not np.array_equal(band.band(50), exact.band(50))
    assert np.allclose(band.band(50), exact.band(50), rtol=0.02, atol=0)


def test_box_filter_narrows_a_band():
    counts = as_map(decaying_counts(60))
    narrowed = hic.box_filter(hic.random_walk(counts, reach=20), radius=2)
    whole = hic.box_filter(hic.random_walk(counts), radius=2)
    assert narrowed.reach == 16
    assert np.allclose(narrowed.band(30), whole.band(30) * (np.arange(30) < 16))


@pytest.mark.parametrize("name", SMOOTHERS)
def test_smoothers_can_be_cancelled_once_started(name):
    balanced = hic.normalize(as_map(decaying_counts(30)))
    monitor = hic.Monitor(on_progress=lambda *_: monitor.cancel())
    with monitor.watching(), pytest.raises(hic.Cancelled):
        SMOOTHERS[name](balanced)
