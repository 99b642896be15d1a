import threading
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import napari_hic as hic
from tests.communities import on_demand, plain
from tests.shared_data import as_map


def blocks_map(size, seed, holes=()):
    rng = np.random.default_rng(seed)
    labels = np.sort(rng.integers(0, size // 8 + 1, size))
    apart = np.abs(np.subtract.outer(*[np.arange(size)] * 2)) + 1
    counts = np.triu(rng.poisson(40 / apart * (1 + 2 * (labels[:, None] == labels)))) + np.eye(size)
    counts[holes, :] = counts[:, holes] = 0
    return hic.normalize(as_map(counts), mad_max=0)


@given(st.integers(8, 300), st.integers(0, 99), st.floats(0, 1.5), st.floats(0.3, 2.5))
def test_runs_are_local_optima_with_the_quality_of_their_labels(size, seed, alpha, gamma):
    contacts = blocks_map(size, seed, holes=[2, 3])
    runs = hic.louvain(contacts, alpha=alpha, gamma=gamma, runs=3, seed=seed)
    b = plain.modularity_matrix(contacts, alpha, gamma)
    for labels, quality in zip(runs.partitions, runs.quality, strict=True):
        np.testing.assert_array_equal(labels >= 0, contacts.valid)
        assert quality == pytest.approx(plain.quality(b, labels), abs=1e-7)
        members = labels[:, None] == np.arange(labels.max() + 1)
        likes = b @ members
        assert (likes.max(axis=1) - (likes * members).sum(axis=1))[contacts.valid].max() < 1e-8
        assert np.triu(members.T @ likes, 1).max() < 1e-7


def test_workers_do_not_change_a_result_and_the_seed_does():
    contacts = blocks_map(200, 0)
    one, three, other = (
        hic.louvain(contacts, alpha=1, gamma=1, runs=30, workers=workers, seed=seed)
        for workers, seed in ((1, 0), (3, 0), (1, 1))
    )
    np.testing.assert_array_equal(one.partitions, three.partitions)
    np.testing.assert_array_equal(one.quality, three.quality)
    assert not np.array_equal(one.partitions, other.partitions)


@pytest.mark.parametrize(("alpha", "gamma"), [(0.75, 1.2), (1.08, 0.7), (1.08, 1), (0.75, 4)])
def test_rows_made_on_demand_give_the_same_runs(alpha, gamma):
    whole = blocks_map(1100, 1, holes=[0, 127, 128, 700])
    for contacts in (whole, hic.normalize(as_map(sparse.tril(whole.upper, 30)))):
        settings = {"alpha": alpha, "gamma": gamma, "runs": 3, "check": False}
        stored, computed = hic.louvain(contacts, **settings), on_demand.runs(contacts, **settings)
        np.testing.assert_array_equal(stored.partitions, computed.partitions)
        np.testing.assert_array_equal(stored.quality, computed.quality)


def test_a_run_that_ends_before_it_has_a_table_is_scored():
    contacts = on_demand.stars()
    runs = on_demand.runs(contacts, alpha=0, gamma=1, runs=2, check=False)
    assert (runs.partitions == np.arange(len(contacts)) // 5).all()
    b = plain.modularity_matrix(contacts, 0, 1)
    assert runs.quality[0] == pytest.approx(plain.quality(b, runs.partitions[0]), abs=1e-7)


def test_equal_gains_are_drawn_equally_often():
    """Bin 0 likes bins 1 and 2, which shun each other."""
    contacts = hic.normalize(as_map(np.array([[0, 1, 1], [1, 1, 0], [1, 0, 1.0]])), mad_max=0)
    labels = hic.louvain(contacts, alpha=0, gamma=0.8, runs=2000).partitions
    assert (labels[:, 1] != labels[:, 2]).all()
    assert (labels[:, 0] == labels[:, 1]).mean() == pytest.approx(0.5, abs=0.04)


def test_the_observed_null_model_is_the_mean_at_each_distance():
    contacts = blocks_map(60, 3)
    a = contacts.to_dense()
    k, apart = a.sum(axis=1), np.abs(np.subtract.outer(*[np.arange(60)] * 2))
    null = np.outer(k, k) * np.array([0] + [a.diagonal(d).mean() for d in range(1, 60)])[apart]
    b = (a - k.sum() * null / null.sum()) * (apart > 0) / k.sum()
    runs = hic.louvain(contacts, gamma=1, null_model="observed", runs=2)
    assert runs.quality[0] == pytest.approx(plain.quality(b, runs.partitions[0]), abs=1e-7)


@pytest.mark.parametrize("size", [1_000_000, 5_000_000])
def test_a_size_finds_its_gamma(chr10, size):
    runs = hic.louvain(chr10, size=size, runs=20, check=False)
    assert runs.effective_size == pytest.approx(size, rel=0.1)
    assert runs.history.parameters["gamma"] == runs.gamma
    assert [step.function for step in runs.history.steps()] == ["read", "normalize", "louvain"]


@pytest.mark.parametrize(("gamma", "reason"), [(0.01, "one community"), (1000, "alone")])
def test_extreme_gammas_read_as_trivial(gamma, reason):
    land = hic.landscape(hic.louvain(blocks_map(50, 0), gamma=gamma, runs=5))
    assert land.kind == "trivial"
    assert reason in land.summary
    assert hic.cores(land).fraction == 1


def test_disconnected_pieces_share_no_community():
    contacts = as_map(np.kron(np.eye(2), np.ones((6, 6))))
    assert hic.louvain(contacts, gamma=0.5, runs=5).partitions.tolist() == [[0] * 6 + [1] * 6] * 5


@pytest.mark.parametrize("matrix", [np.ones((1, 1)), np.zeros((5, 5)), np.eye(5)])
@pytest.mark.parametrize("analysis", [hic.louvain, hic.sweep, hic.find_robust_scales])
def test_maps_with_no_contacts_between_bins_are_refused(matrix, analysis):
    with pytest.raises(hic.HicError, match="no contacts"):
        analysis(as_map(matrix), runs=3)


@pytest.mark.parametrize("matrix", [np.ones((2, 2)), np.ones((5, 5)), np.full((40, 40), 2.0**31)])
def test_tiny_and_constant_maps_with_exact_ties_finish(matrix):
    contacts = as_map(matrix)
    runs = hic.louvain(contacts, alpha=0, gamma=0.4, runs=4)
    assert not runs.partitions.any()
    assert hic.embed(hic.landscape(hic.louvain(contacts, runs=4))).xy.shape == (4, 2)
    assert hic.find_robust_scales(contacts, alphas=[0], runs=4).summary.startswith("No robust")


def test_cores_of_a_region_keep_their_coordinates(five_chromosomes):
    part = hic.read(five_chromosomes, region="chr10:120M-140M")
    table = hic.cores(hic.landscape(hic.louvain(part, runs=20), d_max=1)).center.to_frame()
    assert table["start"].min() == 120_000_000
    assert 135_000_000 < table["end"].max() <= 135_534_747


def test_more_than_46340_bins_do_not_overflow():
    size = 46_400
    matrix = sparse.lil_array((size, size))
    matrix[-12:-6, -12:-6] = matrix[-6:, -6:] = 1
    runs = hic.louvain(as_map(matrix, 1000), gamma=0.5, runs=1)
    assert runs.partitions[0, -13:].tolist() == [-1] + [0] * 6 + [1] * 6


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"gamma": -1}, "gamma"),
        ({"gamma": 1, "size": 10**6}, "not both"),
        ({"size": 10}, "one bin"),
    ],
)
def test_wrong_settings_get_a_sentence(settings, words):
    with pytest.raises(hic.HicError, match=words):
        hic.louvain(blocks_map(30, 0), **settings)


def test_cancelling_stops_the_sampling():
    monitor, started = hic.Monitor(lambda *_: started.set()), threading.Event()
    canceller = threading.Thread(
        target=lambda: (started.wait(), time.sleep(0.05), monitor.cancel())
    )
    contacts = blocks_map(300, 0)
    canceller.start()
    with pytest.raises(hic.Cancelled), monitor.watching():
        hic.louvain(contacts, gamma=1, runs=200_000)
    canceller.join()
