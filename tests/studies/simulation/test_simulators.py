import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import napari_hic as hic
from napari_hic.studies.simulation import chromosome
from napari_hic.studies.simulation.chromosome import simulate_chromosome
from napari_hic.studies.simulation.simulators import SIMULATORS, simulate_blocks, simulate_domains
from tests.shared_data import study_matrix

SMALL = {"chromosome": {"length": 3_000_000}, "domains": {"bins": 60}, "blocks": {}}


def same_domain(simulation):
    truth = simulation.domains
    labels = np.searchsorted(truth.ends, np.arange(len(truth.bins)), side="right")
    return np.equal.outer(labels, labels)


@pytest.mark.parametrize("name", SIMULATORS)
def test_a_part_is_remade_from_its_history_and_another_seed_differs(name):
    simulation = SIMULATORS[name](seed=3, **SMALL[name])
    made, taken = simulation.contacts.history.steps()
    again = getattr(SIMULATORS[name](**made.parameters), taken.parameters["name"])
    np.testing.assert_array_equal(again.to_dense(), simulation.contacts.to_dense())
    assert simulation.domains.history.parameters == {"name": "domains"}
    other = SIMULATORS[name](seed=4, **SMALL[name])
    assert (other.contacts.to_dense() != again.to_dense()).any()


def test_ideal_blocks_follow_the_formula():
    simulation = simulate_blocks(background=0.0025, noise=0)
    matrix = simulation.contacts.to_dense()
    np.testing.assert_allclose(matrix.sum(axis=1), 1)
    np.testing.assert_allclose(matrix[~same_domain(simulation)], 0.0025)
    assert matrix.max() == pytest.approx(0.0525)
    assert simulation.domains.ends.tolist() == [50, 80, 100, 190, 200]


def test_block_noise_is_like_the_authors(shared):
    ideal = simulate_blocks(noise=0).contacts.to_dense()
    ours, theirs = simulate_blocks().contacts.to_dense() - ideal, study_matrix("sim1") - ideal
    assert ours.mean() == pytest.approx(theirs.mean(), rel=0.02)
    assert ours.std() == pytest.approx(theirs.std(), rel=0.02)
    assert np.diag(ours).std() == pytest.approx(np.diag(theirs).std(), rel=0.15)


def test_study_2_counts_have_the_stated_statistics():
    simulation = simulate_domains(weakest=0.8, strongest=0.8, dropout=0)
    matrix, inside = simulation.contacts.to_dense(), same_domain(simulation)
    distance = np.abs(np.subtract.outer(np.arange(1000), np.arange(1000)))
    means = 20 * np.maximum(distance, 1) ** -0.4
    assert (matrix / means)[~inside].mean() == pytest.approx(1, abs=0.01)
    assert ((matrix - means) ** 2 / means)[~inside].mean() == pytest.approx(1.2, abs=0.02)
    assert (matrix / means)[inside].mean() == pytest.approx(1.8, abs=0.02)
    assert (matrix[~inside] == 0).mean() == pytest.approx(0.159, abs=0.01)
    assert len(simulation.domains) == 20


def test_dropout_zeroes_a_share_of_the_low_cells():
    settings = {"bins": 100, "domains": 2, "depth": 1000}
    simulation = simulate_domains(**settings, background_dropout=0.4)
    matrix, truth = simulation.contacts.to_dense(), simulation.domains
    for start, end in zip(truth.starts, truth.ends, strict=True):
        cells = matrix[start:end, start:end][np.triu_indices(end - start)]
        assert (cells == 0).sum() == int(0.1 * len(cells))
    assert (matrix[~same_domain(simulation)] == 0).mean() == pytest.approx(0.4, abs=0.01)
    assert np.diag(matrix).all()


def test_skipping_empty_cells_draws_the_models_poisson_counts():
    bins, rng = hic.Bins("c", 0, 20_000_000, 50_000), np.random.default_rng(0)
    layout = chromosome._Layout.draw(bins.end, rng)
    model = layout.model(bins, np.ones(400, bool), 1.0, rng)
    layout.loops[:] = -(10**9)
    drawn = chromosome._draw_map(bins, model, layout, 20, rng).toarray()
    i, j = np.triu_indices(400)
    boost = model.boosts[i, (j[:, None] >= model.ends[i]).sum(axis=1)]
    means = 20 * model.decay[j - i] * model.coverage[i] * model.coverage[j] * boost
    means *= np.exp(0.5 * model.activity[i] * model.activity[j])
    for group in np.array_split(np.argsort(means), 4):
        counts, expected = drawn[i[group], j[group]], means[group]
        assert abs(counts.sum() - expected.sum()) < 4 * np.sqrt(expected.sum())
        assert ((counts - expected) ** 2).sum() / expected.sum() == pytest.approx(1, abs=0.15)


def test_a_long_sparse_chromosome_has_the_depth_asked_for_and_the_same_structure():
    fine, coarse = (
        simulate_chromosome(length=60_000_500, bin_size=size, contacts=700_000)
        for size in (1_000, 100_000)
    )
    assert fine.contacts.upper.sum() == pytest.approx(700_000, rel=0.01)
    np.testing.assert_allclose(fine.domains.sizes_bp, coarse.domains.sizes_bp, atol=101_000)
    coverage = coarse.contacts.to_dense().sum(axis=0)
    assert not coverage[~coarse.domains.valid].any()
    assert fine.domains.to_frame()["end"].max() == 60_000_500


@given(st.integers(1, 5_000_000), st.sampled_from([50_000, 10**6, 10**8]), st.integers(0, 99))
def test_any_small_chromosome_is_a_valid_map(length, bin_size, seed):
    simulation = simulate_chromosome(length=length, bin_size=bin_size, contacts=500, seed=seed)
    upper, truth = simulation.contacts.upper, simulation.domains
    assert not np.tril(upper.toarray(), -1).any()
    assert simulation.contacts.kind == "counts"
    assert (truth.ends - truth.starts).sum() == truth.valid.sum()


@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        ("domains", {"bins": 5, "domains": 6}, "cannot hold"),
        ("domains", {"weakest": 2}, "above strongest"),
        ("domains", {"bins": 10**6}, "GB of memory"),
        ("blocks", {"background": 0.1}, "at most 1/200"),
        ("blocks", {"sizes": []}, "sizes"),
        ("chromosome", {"length": 10**10, "bin_size": 1}, "GB of memory"),
        ("chromosome", {"length": 10**8, "bin_size": 1000, "contacts": 10**12}, "GB of memory"),
    ],
)
def test_impossible_settings_are_refused(name, settings, words):
    with pytest.raises(hic.HicError, match=words):
        SIMULATORS[name](**settings)
