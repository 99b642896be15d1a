import gc
import weakref
from dataclasses import replace
from itertools import product

import cooler
import numpy as np
import pytest
from scipy import stats

import napari_hic as hic
from napari_hic.matrix.symmetric import within_band
from napari_hic.tads import catch as catch_module
from napari_hic.tads import hicseg_segmentation
from napari_hic.tads.topdom_rank_test import rank_sum_p_values
from tests.matrix.maps import decaying_counts, write_cooler
from tests.shared_data import as_map
from tests.tads import plain_callers


def blocky(size, seed):
    labels = np.cumsum(np.random.default_rng(seed).random(size) < 0.1)
    return decaying_counts(size, depth=400, seed=seed, pattern=1 + np.equal.outer(labels, labels))


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("background", ["per-segment", "common"])
@pytest.mark.parametrize("distribution", ["poisson", "gaussian", "negative-binomial"])
def test_hicseg_follows_its_formula(distribution, background, diagonal):
    matrix = 7 * blocky(27, seed=1)
    model = {"distribution": distribution, "background": background, "diagonal": diagonal}
    plain = plain_callers.hicseg_curve(matrix, **model)
    model["refine"] = False
    ours = hic.hicseg(as_map(matrix), penalty=0, curve=True, max_segments=13, **model)
    assert ours.likelihood == pytest.approx([score for score, _ in plain.values()])
    assert tuple(ours.ends) == max(plain.values())[1]
    assert tuple(hic.hicseg(as_map(matrix), segments=3, **model).ends) == plain[3][1]


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("distribution", ["poisson", "gaussian"])
def test_hicseg_loses_nothing_by_skipping_long_segments(distribution, diagonal, monkeypatch):
    maps = [as_map(blocky(300, seed)) for seed in range(3)] + [as_map(np.ones((300, 300)))]
    settings = {"distribution": distribution, "diagonal": diagonal, "refine": False}
    cases = list(product(maps, (3, 8, 30), (0, 0.05, 1, 20)))

    def all_ends():
        calls = (hic.hicseg(one, reach=r, penalty=p, **settings) for one, r, p in cases)
        return [call.ends.tolist() for call in calls]

    skipping = all_ends()
    monkeypatch.setattr(hicseg_segmentation, "_FIRST_REACHES", 1000)
    assert skipping == all_ends()
    longest = (np.diff([0, *ends]).max() for ends in skipping)
    assert any(length > 3 * case[1] for length, case in zip(longest, cases, strict=True))


def test_hicsegs_penalty_keeps_noise_from_splitting_a_block():
    blocks = hic.simulate_blocks()
    assert hic.hicseg(blocks.contacts, refine=False).ends.tolist() == blocks.domains.ends.tolist()
    assert len(hic.hicseg(blocks.contacts, penalty=0, refine=False)) > 10


def test_hicseg_refuses_models_that_the_map_cannot_support():
    near = as_map(np.triu(np.tril(blocky(40, 0), 5)))
    for contacts, settings, words in [
        (near, {"background": "common"}, "holds no contacts"),
        (as_map(np.ones((40, 40))), {"distribution": "negative-binomial"}, "vary more"),
        (near, {"segments": 21}, "at most 20 segments"),
    ]:
        with pytest.raises(hic.HicError, match=words):
            hic.hicseg(contacts, **settings)


@pytest.mark.parametrize(("size", "reach"), [(90, None), (91, None), (120, 30)])
def test_catch_follows_its_formula_on_real_values(size, reach):
    matrix = np.triu(
        np.tril(hic.normalize(as_map(blocky(size, size))).to_dense(), (reach or size) - 1)
    )
    contacts = replace(as_map(matrix), reach=reach)
    plain = list(plain_callers.catch_levels(contacts.to_dense(), reach))
    for level in range(1, 1001, 9):
        assert (
            hic.catch(contacts, level=level / 1000, refine=False).ends.tolist() == plain[level - 1]
        )


def test_catch_builds_a_hierarchy_once_and_lets_the_map_go(monkeypatch):
    contacts = as_map(blocky(100, 0))
    chosen = hic.catch(contacts)
    monkeypatch.setattr(catch_module, "build_hierarchy", None)
    assert len(hic.catch(contacts, level=0.1)) > len(chosen) > len(hic.catch(contacts, level=1))
    alive = weakref.ref(contacts)
    del contacts
    gc.collect()
    assert alive() is None


def test_catch_does_not_take_the_arms_of_a_banded_walk_for_its_level(chr20):
    domains = hic.catch(hic.random_walk_with_restart(chr20, reach=500))
    assert len(domains.boundaries) > 30


def test_nested_levels_hold_each_domain_once():
    contacts = as_map(blocky(100, 0))
    expected = {}
    for level in (0.8, 0.6, 0.3):
        call = hic.catch(contacts, level=level)
        expected |= dict.fromkeys(zip(call.starts, call.ends, strict=True), level)
    nested = hic.catch_levels(contacts, levels=[0.6, 0.8, 0.3])
    rows = list(zip(nested.starts, nested.ends, nested.scores["level"], strict=True))
    assert rows == sorted((*interval, level) for interval, level in expected.items())
    levels = hic.catch_levels(contacts).history.parameters["levels"]
    assert levels[1] == hic.catch(contacts).history.parameters["level"]


@pytest.mark.parametrize("exact", [False, True])
def test_rank_tests_agree_with_scipy(exact):
    lower, other = np.random.default_rng(0).integers(0, 6, (2, 8, 6)).astype(float)
    method = stats.PermutationMethod(np.inf) if exact else "asymptotic"
    theirs = stats.mannwhitneyu(lower, other, alternative="less", axis=1, method=method).pvalue
    assert rank_sum_p_values(lower, other, exact=exact) == pytest.approx(theirs)


def test_insulation_agrees_with_cooltools(chr20, tmp_path):
    cooltools = pytest.importorskip("cooltools")
    chr20 = replace(chr20, upper=within_band(chr20.upper, 40))  # All that either of them reads.
    balanced = hic.normalize(chr20, method="ice", ignore_diagonals=2)
    file = cooler.Cooler(write_cooler(chr20, tmp_path / "chr20.cool", balanced.weights))
    theirs = cooltools.insulation(file, [250_000], ignore_diags=2)
    ours = hic.insulation(balanced, window=10, refine=False)
    score = theirs["log2_insulation_score_250000"].to_numpy()
    known = np.isfinite(score)
    assert ours.signal.values[known] == pytest.approx(score[known], abs=1e-6)
    strong = theirs[theirs["is_boundary_250000"]]
    strengths = np.append(ours.scores["start_strength"], ours.scores["end_strength"])
    found = [np.isclose(strengths, wanted).any() for wanted in strong["boundary_strength_250000"]]
    assert np.mean(found) > 0.95
    assert len(ours.boundaries) == pytest.approx(len(strong), rel=0.1)
