from itertools import permutations

import cooler
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import napari_hic as hic
from napari_hic.matrix.balancing import erased_share
from napari_hic.matrix.normalize import apply_weights, describe_balancing
from napari_hic.model.contacts import Mask
from tests.matrix.maps import decaying_counts, write_cooler
from tests.shared_data import STUDY_NAMES, as_map, manifest, stored_answers, study_matrix

PATH_OF_THREE = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0.0]])


def assert_balanced(contacts):
    assert np.abs(contacts.to_sparse().sum(axis=1) - contacts.valid).max() <= 1e-6


@pytest.mark.parametrize("name", STUDY_NAMES)
def test_kr_matches_the_stored_answers(shared, name):
    counts, stored = study_matrix(name), stored_answers(name)["kr"]
    balanced = hic.normalize(as_map(counts), mad_max=0)
    assert balanced.history.parameters["add_to_diagonal"] == stored["added_to_diagonal"]
    valid = balanced.valid
    assert np.array_equal(valid, counts.any(axis=1))
    scaling = np.where(valid, np.array(stored["scaling"], float), 0)
    expected = (counts + stored["added_to_diagonal"] * np.eye(len(counts))) * np.outer(
        scaling, scaling
    )
    assert np.abs(balanced.to_dense() - expected).max() < 1e-6
    if name != "k562_sub":  # Its weights have no limit.
        assert balanced.weights[valid] == pytest.approx(scaling[valid], rel=1e-5)


def test_every_single_cell_is_balanced_and_keeps_its_bins(shared):
    cells = manifest().filter(regex=r"^(GM|PBMC)\d+$", axis=0).index
    assert len(cells) == 32
    for name in cells:
        balanced = hic.normalize(as_map(study_matrix(name)))
        assert_balanced(balanced)
        assert np.mean(balanced.mask == Mask.LOW_COVERAGE) < 0.06


def test_the_mask_of_chr10(chr10):
    balanced = hic.normalize(chr10)
    assert describe_balancing(balanced) == (
        "Normalized by KR. Masked 90 of 1,356 bins: no contacts (35), low coverage (55)."
    )
    assert np.array_equal(np.isfinite(balanced.weights), balanced.valid)


def test_ice_agrees_with_cooler(five_chromosomes, tmp_path):
    counts = hic.read(five_chromosomes, region="chr21")
    ours = hic.normalize(counts, method="ice", ignore_diagonals=2)
    theirs, _ = cooler.balance_cooler(
        cooler.Cooler(write_cooler(counts, tmp_path / "chr21.cool")),
        ignore_diags=2,
        min_nnz=0,
        tol=100,  # The variance of row sums that are about 100,000.
    )
    both = ours.valid & np.isfinite(theirs)
    assert np.count_nonzero(ours.valid != np.isfinite(theirs)) <= 1
    assert np.corrcoef(ours.weights[both], theirs[both])[0, 1] > 0.9999
    assert ours.weights[both] == pytest.approx(theirs[both], rel=0.01)


@pytest.mark.parametrize(("method", "power"), [("vc", 1), ("sqrt-vc", 0.5)])
def test_coverage_methods_follow_their_formula(method, power):
    counts = decaying_counts(40)
    expected = counts / np.outer(counts.sum(axis=1), counts.sum(axis=1)) ** power
    expected *= len(counts) / expected.sum()
    assert np.allclose(hic.normalize(as_map(counts), method=method).to_dense(), expected)


@given(
    size=st.integers(1, 60),
    depth=st.sampled_from([0.2, 0.5, 2, 100]),
    method=st.sampled_from(["kr", "ice"]),
    factor=st.sampled_from([1e-9, 0.37, 1e12]),
)
def test_any_map_is_balanced_whatever_its_scale(size, depth, method, factor):
    counts = decaying_counts(size, depth=depth, seed=size)
    assume(counts.any())
    balanced, scaled = (hic.normalize(as_map(counts * f), method=method) for f in (1, factor))
    assert_balanced(balanced)
    assert np.array_equal(balanced.mask, scaled.mask)
    assert np.allclose(balanced.to_dense(), scaled.to_dense(), atol=1e-5)
    replayed = hic.normalize(as_map(counts), **balanced.history.parameters)
    assert np.allclose(balanced.to_dense(), replayed.to_dense(), atol=1e-5)


@given(seed=st.integers(0, 1000))
def test_erased_share_matches_a_search_of_all_permutations(seed):
    upper = np.triu(np.random.default_rng(seed).poisson(0.5, (6, 6)))
    counts = upper + np.triu(upper, 1).T
    assume(counts.any())
    survives = np.zeros((6, 6), bool)
    for order in permutations(range(6)):
        survives[range(6), order] |= counts[range(6), order].all()
    expected = counts[~survives].sum() / counts.sum()
    assert erased_share(as_map(counts).upper, np.ones(6, bool)) == pytest.approx(expected)


def test_a_map_without_support_gets_the_addition_and_says_so():
    balanced = hic.normalize(as_map(PATH_OF_THREE))
    assert_balanced(balanced)
    assert "0.01 was added to its diagonal" in describe_balancing(balanced)
    with pytest.raises(hic.HicError, match="too sparse to balance"):
        hic.normalize(as_map(PATH_OF_THREE), add_to_diagonal=0)


def test_equal_coverage_masks_nothing_and_balancing_twice_changes_nothing():
    assert hic.normalize(as_map(np.full((50, 50), 0.1))).valid.all()
    once = hic.normalize(as_map(decaying_counts(100, empty=[7])))
    twice = hic.normalize(once)
    assert np.array_equal(once.mask, twice.mask)
    assert np.allclose(once.to_dense(), twice.to_dense(), atol=1e-7)
    assert np.allclose(once.weights, twice.weights, equal_nan=True)


def test_each_masked_bin_has_its_reason():
    counts = decaying_counts(60, empty=[5, 9])
    counts[9, 20] = counts[20, 9] = 1
    counts[2] = counts[:, 2] = np.nan
    mask = hic.normalize(as_map(counts)).mask
    assert {at: mask[at] for at in np.flatnonzero(mask)} == {
        2: Mask.MISSING,
        5: Mask.EMPTY,
        9: Mask.LOW_COVERAGE,
    }


def test_weights_multiply_and_nan_masks():
    weighted = apply_weights(as_map(np.ones((3, 3))), np.array([2, np.nan, 3]))
    assert weighted.to_dense().tolist() == [[4, 0, 6], [0, 0, 0], [6, 0, 9]]
    assert (weighted.kind, weighted.mask[1]) == ("balanced", Mask.MISSING)
    with pytest.raises(hic.HicError, match="missing for all"):
        apply_weights(weighted, np.full(3, np.nan))


def test_reads_per_bin_are_known_after_balancing_and_smoothing():
    matrix = decaying_counts(40, empty=[3])
    balanced = hic.normalize(as_map(matrix), mad_max=0)
    for contacts in (balanced, hic.normalize(balanced, method="vc"), hic.random_walk(balanced)):
        assert contacts.reads_per_bin == pytest.approx(np.triu(matrix).sum() / 39)
    for unknown in (as_map(matrix / 3), hic.observed_over_expected(balanced)):
        assert unknown.reads_per_bin is hic.normalize(unknown).reads_per_bin is None
