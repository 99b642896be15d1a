"""A scale must be stronger than distance alone, and says how it fares on redrawn reads."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import napari_hic as hic
from napari_hic.communities.redrawing import _Reads
from napari_hic.matrix.excess import DistanceBaseline
from tests import controls
from tests.communities.independent_reads import calibration_error, stated_and_found
from tests.every_result import assert_same
from tests.shared_data import as_map


@pytest.fixture(scope="module")
def counts():
    return hic.read(hic.sample_path(), region="chrA:0-12M", bin_size=100_000)


@pytest.fixture(scope="module")
def scales(counts):
    return hic.find_robust_scales(counts, runs=20)


@given(st.integers(0, 999), st.integers(3, 25))
def test_excess_contact_and_its_noise_follow_their_definitions(seed, size):
    random = np.random.default_rng(seed)
    contacts = as_map(np.triu(random.poisson(3, (size, size))) + 1 - np.tri(size, k=-1))
    contacts = contacts.masking(np.arange(size) == random.integers(2 * size))
    labels, dense = random.integers(-1, 3, size), contacts.to_dense()
    pairs = list(combinations(np.flatnonzero(contacts.valid), 2))
    alike = {j - i: [dense[a, b] for a, b in pairs if b - a == j - i] for i, j in pairs}
    within = [(i, j) for i, j in pairs if labels[i] == labels[j] >= 0]
    total, grouped = np.triu(dense, 1).sum(), max((contacts.valid & (labels >= 0)).sum(), 1)
    excess = sum(dense[i, j] - np.mean(alike[j - i]) for i, j in within) / total
    noise = np.sqrt(2 * sum(np.var(alike[j - i]) for i, j in within) / grouped) / total
    baseline = DistanceBaseline.of(contacts)
    found = baseline.excess(labels), baseline.noise(labels)
    assert found == pytest.approx((excess, noise), abs=1e-8)


@pytest.mark.parametrize("kind", controls.KINDS)
def test_maps_without_structure_have_no_robust_scale(counts, kind):
    for depth in (100, 2_000, 50_000):
        found = hic.find_robust_scales(controls.control(kind, counts, depth), runs=20)
        assert found.summary.startswith("No robust scale")
        assert not found.parts()


def test_smoothing_makes_no_scale_of_noise():
    for seed in range(3):
        smoothed = hic.box_filter(controls.decay(60, 100, seed=seed), radius=2)
        assert not hic.find_robust_scales(smoothed, runs=20).scales


def test_runs_that_agree_on_pure_decay_are_called_robust_nowhere():
    decay = controls.decay(60, 50_000)
    unchecked = hic.find_robust_scales(decay, runs=20, check=False).scales
    assert unchecked
    checked = hic.find_robust_scales(decay, runs=20)
    assert "no stronger than distance alone explains" in checked.summary
    for scale in unchecked:
        land = hic.landscape(hic.louvain(decay, **scale.louvain_settings))
        assert land.mean_distance == scale.mean_distance
        assert land.kind == checked.setting(scale.alpha, scale.gamma).kind == "distance alone"
        for text in (land.summary, hic.cores(land, cluster=land.largest_cluster).summary):
            assert "no stronger than distance alone explains" in text


def test_a_scale_says_first_how_it_fares_on_redrawn_reads_as_its_landscape_does(counts, scales):
    best = scales.scales[0]
    land = hic.landscape(hic.louvain(counts, **best.louvain_settings, workers=1))
    assert land.ensemble.check == best.check
    for text in (best.summary, best.headline, land.summary):
        assert text.index("on redrawn reads (") < text.index("of runs agree")
    assert scales.to_frame()["redrawn_overlap"].count() == len(scales.scales)


def test_checking_changes_none_of_the_papers_quantities(counts):
    checked, plain = (hic.louvain(counts, gamma=1.2, runs=20, check=on) for on in (True, False))
    assert_same(replace(checked, check=None, redrawn=None), plain, histories=False)
    first, second = (hic.cores(hic.landscape(runs, d_max=1)) for runs in (checked, plain))
    np.testing.assert_array_equal(first.labels, second.labels)
    np.testing.assert_array_equal(first.support.values, second.support.values)
    assert next(iter(first.parts_of(hic.Track).values())) is first.redrawn_support


def test_a_core_that_only_noise_joins_changes_on_redrawn_reads():
    runs = hic.louvain(controls.decay(8, 100), gamma=1, runs=10)
    center, split = [0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 0, 1, 1, 1, 2]
    runs = replace(runs, partitions=np.int32([center] * 10), redrawn=np.int32([center, split]))
    found = hic.cores(hic.landscape(replace(runs, check=None)))
    assert found.redrawn_support.values.tolist() == [1] * 7 + [0.5]
    assert found.to_frame()["on_redrawn_reads"].tolist() == ["holds", "changes"]
    assert found.summary.startswith("On redrawn reads 1 of 2 cores hold.")
    assert found.describe(1) == "changes on redrawn reads (together in 50% of them)"


@pytest.mark.parametrize(
    "derive",
    [hic.box_filter, lambda counts: as_map(hic.normalize(counts).to_dense() * 1e-3, 100_000)],
    ids=["smoothed", "stored"],
)
def test_a_map_without_counts_says_that_it_cannot_be_redrawn(counts, derive):
    found = hic.find_robust_scales(contacts := derive(counts), runs=10)
    land = hic.landscape(hic.louvain(contacts, **found.scales[0].louvain_settings))
    cores = hic.cores(land, cluster=land.largest_cluster)
    assert cores.redrawn_support is None
    for result in (found, land, cores):
        assert "does not hold read counts" in result.summary


@pytest.mark.parametrize("added", [0, 0.3])
def test_redrawn_reads_are_poisson_under_the_same_weights_and_mask(added):
    counts = np.triu(np.add.outer(np.arange(12), np.arange(12)) ** 2 // 3 + 1)
    counts[4], counts[:, 4] = 0, 0
    balanced = hic.normalize(as_map(counts), mad_max=0, add_to_diagonal=added)
    reads, random = _Reads.of(balanced), np.random.default_rng(0)
    np.testing.assert_array_equal(reads.counts.data, counts[counts > 0])
    weights = np.nan_to_num(np.outer(balanced.weights, balanced.weights), nan=1)
    drawn = np.array([reads.redrawn(random).upper.toarray() for _ in range(1000)])
    assert not drawn[:, 4].any()
    assert not drawn[:, :, 4].any()
    drawn = (drawn / weights)[:, counts > 0]
    expected = (counts + added * np.eye(12))[counts > 0]
    np.testing.assert_allclose(drawn.mean(axis=0), expected, rtol=0.1)
    assert np.median(drawn.var(axis=0) / counts[counts > 0]) == pytest.approx(1, abs=0.05)


def test_a_map_of_one_read_can_be_redrawn():
    assert hic.louvain(as_map(np.array([[0, 1], [1, 0]])), gamma=0.5, runs=2).check.overlap == 1


def test_support_on_redrawn_reads_is_what_independent_reads_show(five_chromosomes):
    maps = [hic.read(five_chromosomes, region=chrom) for chrom in ("chr19", "chr21", "chr22")]
    pooled = [stated_and_found(counts, 2_000, [(0.75, 1.4), (1.08, 0.65)]) for counts in maps]
    redrawn, between_runs, found = np.hstack(pooled)
    assert calibration_error(redrawn, found) <= 0.03
    assert calibration_error(between_runs, found) > 0.06
