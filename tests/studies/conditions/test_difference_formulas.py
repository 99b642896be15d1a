"""The scores and tests on sparse maps are those of the plain formulas on dense ones."""

import numpy as np
import pytest
from scipy import stats

import napari_hic as hic
from napari_hic.matrix.normalize import normalize
from napari_hic.studies.conditions import moderated_test
from napari_hic.studies.conditions.compare import compare_conditions
from napari_hic.studies.conditions.summed_map import coarse_sum, labels_on, shared_compartments
from tests.studies.conditions import plain, trials


@pytest.fixture(scope="module")
def compared():
    """Unequal depths and decays, over a centromere, with a sample too shallow for some scores."""
    rng = np.random.default_rng(0)
    deep = hic.read(hic.sample_path(), region="chrB:3M-13M", bin_size=50_000)
    kept = [0.3, 0.1, 0.012, 0.3 * (trials.distances(len(deep)) + 1.0) ** -0.3]
    maps = [trials.thinned(deep, share, rng) for share in kept]
    found = compare_conditions({"first": maps[:2], "second": maps[2:]})
    return maps, {one.kind: one for one in found.scores}, plain.Samples(maps)


def assert_scores(scores, per_locus):
    values, variances = np.moveaxis(per_locus, 0, -1)
    assert np.isfinite(values).mean() > 0.5
    np.testing.assert_allclose(scores.values, values, atol=1e-7)
    np.testing.assert_allclose(scores.variances, variances, rtol=1e-6)


def test_boundary_scores(compared):
    _, scores, samples = compared
    assert not samples.valid.all()
    assert_scores(scores["boundary"], [samples.boundary(edge, 8) for edge in range(200)])


def test_domain_scores(compared):
    _, scores, samples = compared
    spans = zip(scores["domain"].starts, scores["domain"].ends, strict=True)
    assert_scores(scores["domain"], [samples.inside(np.arange(*span)) for span in spans])


def test_core_scores(compared):
    _, scores, samples = compared
    members = scores["core"].members
    groups = [np.flatnonzero(members == core) for core in range(members.max() + 1)]
    assert_scores(scores["core"], [samples.inside(group) for group in groups])


def test_compartment_scores(compared):
    maps, scores, samples = compared
    summed = coarse_sum([one.upper for one in maps], maps[0].bins, samples.valid)
    counts = np.triu(sum(samples.observed)) * np.outer(samples.valid, samples.valid)
    np.testing.assert_array_equal(
        summed.upper.toarray(), counts.reshape(100, 2, 100, 2).sum((1, 3))
    )
    labels = labels_on(maps[0].bins, samples.valid, shared_compartments(normalize(summed), None))
    assert_scores(scores["compartment"], [samples.compartment([i], labels, 20) for i in range(200)])
    assert np.isnan(scores["compartment"].values[2, samples.valid]).any()


def drawn_scores(amplitudes, noise, seed, loci=400):
    rng = np.random.default_rng(seed)
    variances = rng.uniform(0.02, 0.08, (len(amplitudes), loci)) ** 2
    pattern = np.outer(amplitudes, rng.normal(0.3, 0.5, loci))
    return pattern + rng.normal(0, np.sqrt(variances + noise**2)), variances


@pytest.mark.parametrize("second", [[0, 0, 1, 1], [0, 0, 0, 1], [0, 0, 0, 1, 1]])
def test_the_moderated_test(second):
    second = np.array(second, bool)
    values, variances = drawn_scores(np.where(second, 0.6, 1), 0.06, seed=len(second))
    values[second, :10] += 0.8
    values[:, 100:200] += np.random.default_rng(0).normal(0, 0.1, (len(second), 100))
    change, se, p, ratio, global_p = plain.moderated_test(values, variances, second, 0.1)
    found = moderated_test.estimate_changes(values, variances, second, 1)
    np.testing.assert_allclose(found.change, change, atol=1e-5)
    np.testing.assert_allclose(found.se, se, rtol=1e-3)
    own_p = moderated_test.p_beyond(0.1, found.change, found.se, found.degrees)
    np.testing.assert_allclose(own_p, p, rtol=5e-3)
    assert found.amplitudes[second].mean() == pytest.approx(ratio)
    assert ratio == pytest.approx(0.6, abs=0.05)
    assert moderated_test.global_p(found.amplitudes, second) == pytest.approx(global_p)


@pytest.mark.parametrize("second", [[False, True], [False, False, True, True]])
def test_the_noise_between_replicates_is_recovered_and_gives_honest_errors(second):
    values, variances = drawn_scores(np.ones(len(second)), 0.07, seed=0, loci=4000)
    found = moderated_test.estimate_changes(values, variances, np.array(second), 1)
    assert found.noise == pytest.approx(0.07, abs=0.005)
    assert stats.iqr(found.change / found.se, scale="normal") == pytest.approx(1, abs=0.07)


@pytest.mark.parametrize(("second", "floor"), [([0, 0, 1, 1], 0.02), ([0, 0, 0, 1], 0.03)])
def test_replicates_without_noise_still_give_an_error(second, floor):
    second = np.array(second, bool)
    values = np.tile(np.linspace(0, 1, 50), (4, 1))
    found = moderated_test.estimate_changes(values, np.full(values.shape, 1e-10), second, 1)
    assert found.noise == 0
    assert (found.se > 0.8 * floor * np.sqrt(1 / second.sum() + 1 / (~second).sum())).all()
