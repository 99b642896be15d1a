import cooler
import numpy as np
import pytest
from matplotlib.figure import Figure

import napari_hic as hic
from napari_hic.matrix.decay import mean_by_distance
from napari_hic.matrix.normalize import apply_weights
from napari_hic.plots.decay import plot_decay
from tests.matrix.maps import decaying_counts, write_cooler
from tests.shared_data import as_map


def power_law(near_alpha, far_alpha):
    """Taken as balanced, with a bend at 2 Mb."""
    ratios = np.maximum(np.abs(np.subtract.outer(range(300), range(300))), 1) / 50
    matrix = ratios ** -np.where(ratios < 1, near_alpha, far_alpha)
    return apply_weights(as_map(matrix), np.ones(300))


def test_means_are_over_the_valid_pairs():
    balanced = hic.normalize(as_map(decaying_counts(50, empty=[3, 20, 21])))
    matrix = np.where(np.outer(balanced.valid, balanced.valid), balanced.to_dense(), np.nan)
    expected = [np.nanmean(np.diagonal(matrix, distance)) for distance in range(50)]
    assert mean_by_distance(balanced) == pytest.approx(expected)


def test_alpha_is_fitted_to_the_chosen_range():
    bent = power_law(0.75, 1.5)
    near = hic.distance_decay(bent, fit_from=40_000, fit_to=2_000_000)
    assert near.alpha == pytest.approx(0.75, abs=0.005)
    assert near.fitted(near.distances_bp[:5]) == pytest.approx(near.probabilities[:5], rel=0.01)
    assert hic.distance_decay(bent, fit_from=2_000_000).alpha == pytest.approx(1.5, abs=0.005)
    usual = hic.distance_decay(bent).history.parameters
    assert usual == {"fit_from": 500_000, "fit_to": 7_000_000}


@pytest.mark.parametrize("limits", [(5_000_000, 1_000_000), (10**9, 10**10), (1, 2)])
def test_a_range_without_distances_is_refused(limits):
    with pytest.raises(hic.HicError, match="wider range"):
        hic.distance_decay(power_law(1, 1), fit_from=limits[0], fit_to=limits[1])


def test_observed_over_expected_agrees_with_cooltools(five_chromosomes, tmp_path):
    cooltools = pytest.importorskip("cooltools")
    counts = hic.read(five_chromosomes, region="chr21")
    balanced = hic.normalize(counts)
    file = cooler.Cooler(write_cooler(counts, tmp_path / "chr21.cool", balanced.weights))
    table = cooltools.expected_cis(file, ignore_diags=0, smooth=False, aggregate_smoothed=False)
    index = np.arange(len(balanced))
    expected = table["balanced.avg"].to_numpy()[np.abs(index[:, None] - index)]
    theirs = np.nan_to_num(balanced.to_dense() / np.where(expected > 0, expected, np.nan))
    assert np.allclose(hic.observed_over_expected(balanced).to_dense(), theirs, rtol=1e-9)


def test_the_plot_shows_the_curve_and_the_fit():
    axes = Figure().subplots()
    plot_decay(axes, hic.distance_decay(power_law(1, 1)))
    assert axes.lines[1].get_xdata().tolist() == [500_000, 7_000_000]
    assert axes.get_legend().get_texts()[1].get_text() == "Power law, α = 1.00"
