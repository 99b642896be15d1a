import sys
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist

import napari_hic as hic
from napari_hic.plots.landscape import plot_landscape
from tests.communities import plain
from tests.shared_data import as_map


def ensemble_of(partitions):
    size = len(partitions[0])
    contacts = hic.normalize(as_map(np.ones((size, size))))
    return hic.Ensemble.from_partitions(contacts, partitions, alpha=0.5, gamma=1)


def noisy_partitions(seed, runs, size, noise):
    rng = np.random.default_rng(seed)
    base = rng.integers(0, 2, size)
    return np.where(rng.random((runs, size)) < noise, rng.integers(0, 4, (runs, size)), base)


@given(st.integers(0, 999), st.integers(2, 40), st.floats(0, 1), st.floats(0.05, 0.6))
def test_distances_and_clusters_follow_their_definitions(seed, size, noise, d_max):
    land = hic.landscape(ensemble_of(noisy_partitions(seed, 8, size, noise)), d_max=d_max)
    runs, quality = land.ensemble.partitions, land.ensemble.quality
    expected = np.array([[plain.distance(one, other) for other in runs] for one in runs])
    np.testing.assert_allclose(land.distances, expected, atol=1e-6)
    assert land.mean_distance == pytest.approx(expected.sum() / (8 * 7), abs=1e-6)
    assert quality[land.centers[0]] == quality.max()
    assert all(expected[a, b] > d_max - 1e-6 for a, b in combinations(land.centers, 2))
    to_centers = expected[:, land.centers]
    np.testing.assert_allclose(to_centers[range(8), land.clusters], to_centers.min(1), atol=1e-6)
    assert to_centers.min(axis=1).max() < d_max + 1e-6


@given(st.integers(0, 999), st.sampled_from([0.7, 0.9, 1.0]))
def test_cores_are_the_largest_sets_that_stay_together(seed, p):
    land = hic.landscape(ensemble_of(noisy_partitions(seed, 21, 12, 0.1)), d_max=1)
    found = hic.cores(land, p=p)
    others = np.delete(land.ensemble.partitions, land.centers[0], axis=0)
    for label in range(found.center.labels.max() + 1):
        members = np.flatnonzero(found.center.labels == label)
        largest = max(
            size
            for size in range(1, len(members) + 1)
            for subset in combinations(members, size)
            if plain.stays_together(list(subset), others) >= p
        )
        core = np.flatnonzero(found.labels == label)
        assert len(core) == largest
        assert plain.stays_together(core, others) >= p


def test_support_is_the_share_of_runs_that_keep_a_bin():
    best, astray = [0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, 1]
    land = hic.landscape(ensemble_of([best] * 4 + [astray]), d_max=1)
    center_is_best = land.center(0).labels.tolist() == best
    support = hic.cores(land).support.values
    assert support.tolist() == [1, 1, 0.75 if center_is_best else 0, 1, 1, 1]


def test_two_peaks_differ_in_the_bins_that_moved():
    land = hic.landscape(ensemble_of([[0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 1, 1, 1, 1, 2]]))
    difference = hic.compare_peaks(land)
    assert np.flatnonzero(difference.labels == 0).tolist() == [3, 7]
    assert "25.0%" in difference.summary
    with pytest.raises(hic.HicError, match="no cluster 2"):
        hic.compare_peaks(land, second=2)


def test_three_distinct_partitions_are_laid_out_exactly():
    land = hic.landscape(ensemble_of(noisy_partitions(0, 3, 30, 0.5)[[0, 1, 2, 0]]))
    squared = pdist(hic.embed(land).xy, "sqeuclidean")
    np.testing.assert_allclose(squared, land.distances[np.triu_indices(4, 1)], atol=1e-5)


def test_densmap_names_its_extra_where_it_is_not_installed(monkeypatch):
    monkeypatch.setitem(sys.modules, "umap", None)
    with pytest.raises(hic.HicError, match=r"\[densmap\]"):
        hic.embed(hic.landscape(ensemble_of(noisy_partitions(0, 20, 30, 0.5))), method="densmap")


@pytest.mark.parametrize("inches", [(7, 2), (4, 4)])
@pytest.mark.parametrize("noise", [0, 0.02, 0.9])
def test_the_landscape_is_drawn_to_scale(inches, noise):
    land = hic.landscape(ensemble_of(noisy_partitions(0, 30, 100, noise)), d_max=1e-6)
    figure = Figure(inches, layout="constrained")
    spots = plot_landscape(axes := figure.subplots(), land)
    figure.draw_without_rendering()
    assert pdist(spots.xy[land.clusters]).mean() == pytest.approx(land.mean_distance, abs=1e-5)
    across, up = np.diff(axes.transData.transform([(0, 0), (1, 1)]), axis=0)[0]
    assert across == pytest.approx(up, rel=0.01)
    reach = np.array([axes.get_xlim()[1], axes.get_ylim()[1]])
    assert (reach >= np.maximum(abs(spots.xy).max(axis=0), 0.499)).all()
