"""Against GenLouvain's ensembles and the authors' clustering of them."""

import numpy as np
import pytest

import napari_hic as hic
from tests.communities import plain

SETTINGS = [(0.75, 1.45), (0.75, 0.7), (1.08, 0.65), (1.08, 1.0)]


@pytest.fixture(scope="module")
def unmasked(chr10):
    return hic.normalize(chr10, mad_max=0)


@pytest.fixture(scope="module", params=SETTINGS, ids=str)
def reference(request, shared, unmasked):
    alpha, gamma = request.param
    stored = dict(np.load(shared / f"reference/landscape/chr10_alpha{alpha}_gamma{gamma}.npz"))
    runs = hic.Ensemble.from_partitions(unmasked, stored["partitions"], alpha=alpha, gamma=gamma)
    return stored, hic.landscape(runs)


def test_quality_distances_and_clusters_equal_the_stored_ones(reference):
    stored, land = reference
    np.testing.assert_allclose(land.ensemble.quality, stored["quality"], atol=1e-6)
    np.testing.assert_allclose(land.distances, stored["distances"], atol=1e-5)
    np.testing.assert_array_equal(land.clusters, stored["clusters"])


def test_cores_are_valid_and_as_large_as_the_optimum(reference):
    stored, land = reference
    cluster = int(stored["core_cluster"])
    if cluster < 0:
        assert land.cluster_sizes.max() < 15
        return
    found = hic.cores(land, cluster=cluster)
    runs = np.flatnonzero(land.clusters == cluster)
    others = land.ensemble.partitions[runs[runs != land.centers[cluster]]]
    for label in np.unique(found.labels[found.labels >= 0]):
        members = np.flatnonzero(found.labels == label)
        assert (found.center.labels[members] == label).all()
        assert plain.stays_together(members, others) >= 0.9
    assert (found.labels >= 0).sum() >= 0.995 * stored["core_sizes"].sum()


def test_our_sampling_agrees_within_sampling_error(reference, unmasked):
    _, theirs = reference
    setting = {"alpha": theirs.ensemble.alpha, "gamma": theirs.ensemble.gamma}
    ours = hic.landscape(hic.louvain(unmasked, **setting, runs=150, check=False))

    def per_run(land):
        # A mean over pairs varies twice as much as the mean of each run's distances would suggest.
        to_others = land.distances.sum(axis=1) / (len(land.distances) - 1)
        doubled = 2 * to_others - land.mean_distance
        return land.ensemble.quality, land.ensemble.effective_sizes, doubled

    for one, other in zip(per_run(ours), per_run(theirs), strict=True):
        error = np.sqrt(one.var() / len(one) + other.var() / len(other))
        assert abs(one.mean() - other.mean()) < 3.5 * error


@pytest.mark.parametrize(
    ("alpha", "gamma", "kind"),
    [
        (1.08, 0.65, "robust"),
        (1.08, 1.0, "degenerate"),
        (0.75, 0.7, "local maxima"),
        (0.75, 1.45, "robust"),
    ],
)
def test_the_papers_cases_read_as_described(chr10, alpha, gamma, kind):
    land = hic.landscape(hic.louvain(chr10, alpha=alpha, gamma=gamma, runs=100, check=False))
    assert land.kind == kind
    assert land.summary.lower().startswith(kind)
