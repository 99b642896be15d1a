import numpy as np
import pytest

import napari_hic as hic
from napari_hic.model.runtime.parallel import derived_seed
from napari_hic.tads.callers import CALLERS
from scripts import trust_domains as trust
from tests.controls import decay
from tests.every_result import assert_same, replayed
from tests.matrix.hard_maps import MAPS, mid_chromosome


@pytest.fixture(scope="module")
def counts():
    return hic.simulate_domains(bins=200, domains=10, depth=15).contacts


def near(edges, others):
    return np.abs(edges[:, None] - others).min(axis=1, initial=99) <= 1


@pytest.mark.parametrize("caller", CALLERS)
def test_confidence_is_how_often_other_reads_give_the_boundary(shared, caller):
    """So few boundaries and resamples measure the error roughly; the script does it in full."""
    counts = hic.read(shared / trust.CHR20, region="chr20:30M-63M")
    samples = trust.disjoint_samples(counts, 250, most=7)
    stated, found = trust.stated_and_found(samples, caller, resamples=25)
    assert stated.mean() == pytest.approx(found.mean(), abs=0.07)
    assert trust.calibration_error(stated, found) < 0.1
    assert np.corrcoef(stated, found)[0, 1] > 0.5


def test_confidence_in_a_sparse_map_with_large_bins_is_not_too_low(shared):
    samples = trust.disjoint_samples(trust.real_map("chr10 at 100 kb"), 60, most=5)
    stated, found = trust.stated_and_found(samples, "topdom", resamples=20)
    assert stated.mean() == pytest.approx(found.mean(), abs=0.07)


@pytest.mark.parametrize("caller", CALLERS)
def test_noise_has_no_boundary_to_be_confident_of(caller):
    result = hic.boundary_confidence(decay(200, 1000, bias=0.3), caller=caller, resamples=2)
    assert "than noise" in result.summary
    assert "than noise" in hic.confident_domains(result).summary


def test_what_the_caller_chose_is_chosen_again_also_in_a_replay(monkeypatch):
    counts, levels = hic.read(hic.sample_path(), region="chrA:0-6M", bin_size=50_000), []

    def spy(contacts, **settings):
        levels.append((domains := hic.catch(contacts, **settings)).history.parameters["level"])
        return domains

    monkeypatch.setitem(CALLERS, "catch", spy)
    result = hic.boundary_confidence(counts, caller="catch", resamples=3, level=None)
    assert len(set(levels)) > 1
    assert_same(replayed(hic.replay_script(result)), result)
    assert sorted(levels[4:]) == sorted(levels[:4])


def test_q_and_strength_reach_the_table_and_the_confident_domains(counts):
    result = hic.boundary_confidence(counts, resamples=10)
    called, table = hic.topdom(hic.normalize(counts)).to_frame(), result.to_frame()
    kept = hic.confident_domains(result, threshold=np.median(result.confidence)).to_frame()
    assert 1 < len(kept) < len(called)
    for name in ("q", "strength"):
        wanted = called.set_index("start")[f"start_{name}"]
        assert table[name].tolist() == wanted[table["position"]].tolist()
        np.testing.assert_array_equal(kept[f"start_{name}"], wanted[kept["start"]])
        np.testing.assert_array_equal(kept[f"end_{name}"][:-1], wanted[kept["end"][:-1]])
    assert "empirical Bayes, q at most 0.05" in hic.methods_text(result)


@pytest.mark.parametrize("caller", CALLERS)
def test_any_caller_gives_the_same_on_any_number_of_workers(counts, caller):
    result = hic.boundary_confidence(counts, caller=caller, resamples=10, workers=2)
    assert result.domains.ends.tolist() == CALLERS[caller](hic.normalize(counts)).ends.tolist()
    assert 0.3 < result.confidence.mean() < 1
    again = hic.boundary_confidence(counts, **{**result.history.parameters, "workers": 1})
    assert again.confidence.tolist() == result.confidence.tolist()
    assert result.to_frame()["position"].tolist() == counts.bins.position(result.edges).tolist()


def test_another_normalization_gives_the_domains_and_the_weights(counts):
    balanced = hic.normalize(counts, method="sqrt-vc")
    result = hic.boundary_confidence(
        counts, balanced=balanced, caller="catch", resamples=1, calibrated=False
    )
    domains = hic.catch(balanced)
    assert result.edges.tolist() == domains.boundaries.tolist()
    drawn = hic.apply_weights(hic.resample(counts, seed=derived_seed(0, 0)), balanced.weights)
    again = hic.catch(drawn, **domains.history.parameters)
    assert result.confidence.tolist() == near(result.edges, again.boundaries).tolist()
    assert "Knight" not in hic.methods_text(result)
    others = (counts, hic.normalize(hic.resample(counts)))
    for wrong in (
        *({"balanced": other} for other in others),
        {"balanced": balanced, "balance": False},
    ):
        with pytest.raises(hic.HicError, match="balanced must be"):
            hic.boundary_confidence(counts, **wrong)


def test_a_map_that_needed_a_diagonal_to_balance_is_still_these_counts(counts):
    balanced = hic.normalize(counts, add_to_diagonal=3)
    result = hic.boundary_confidence(counts, balanced=balanced, resamples=1)
    assert result.edges.tolist() == hic.topdom(balanced).boundaries.tolist()


def test_confidence_is_the_share_of_resamples_with_a_boundary_within_a_bin(counts):
    settings = {"level": 0.4, "bridge": 0}
    result = hic.boundary_confidence(
        counts, caller="catch", resamples=7, balance=False, calibrated=False, seed=3, **settings
    )
    drawn = (hic.resample(counts, seed=derived_seed(3, number)) for number in range(7))
    hits = [near(result.edges, hic.catch(one, **settings).boundaries) for one in drawn]
    assert result.confidence == pytest.approx(np.mean(hits, axis=0))


def test_weak_boundaries_are_dropped_and_their_domains_merged():
    bins, valid = hic.Bins("c", 0, 50, 1), np.arange(50) != 40
    domains = hic.Domains.between(bins, np.array([10, 20, 30]), valid)
    confidence = hic.Confidence(domains, np.array([0.9, 0.2, 0.5]))
    kept = hic.confident_domains(confidence, threshold=0.5)
    assert (kept.starts.tolist(), kept.ends.tolist()) == ([0, 10, 30, 41], [10, 30, 40, 50])
    np.testing.assert_equal(kept.scores["confidence"], [0.9, 0.5, 0.5, np.nan])
    assert confidence.summary.startswith("1 of 3 boundaries")


def test_wrong_requests_get_a_sentence(counts):
    for data, settings, words in [
        (hic.normalize(counts), {}, "needs raw read counts"),
        (counts, {"caller": "other"}, "caller should be"),
        (counts, {"level": 0.5}, "level"),
    ]:
        with pytest.raises(hic.HicError, match=words):
            hic.boundary_confidence(data, **settings)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("caller", CALLERS)
@pytest.mark.parametrize("case", MAPS)
def test_hard_maps_give_shares_or_a_refusal(case, caller):
    contacts = mid_chromosome(MAPS[case])
    if case in ("zero", "missing", "tiny"):
        with pytest.raises(hic.HicError, match=r"no contacts|raw read counts"):
            hic.boundary_confidence(contacts, caller=caller, resamples=3)
        return
    result = hic.boundary_confidence(contacts, caller=caller, resamples=3)
    frame = result.to_frame()
    assert frame["confidence"].between(0, 1).all()
    assert frame["position"].between(contacts.bins.start, contacts.bins.end, "neither").all()
    assert hic.confident_domains(result, threshold=0).ends.tolist() == result.domains.ends.tolist()


@pytest.fixture(scope="module")
def deep_samples(shared):
    return [trust.disjoint_samples(trust.real_map(name), 1_000, most=9) for name in trust.MAPS]


# The other two callers take too long on all maps, and `scripts.trust_domains` measures them.
@pytest.mark.parametrize("caller", ["topdom", "insulation"])
def test_calibration_meets_its_goal_at_1000_reads_per_bin(deep_samples, caller):
    pairs = [trust.stated_and_found(own, caller) for own in deep_samples if len(own) > 1]
    assert trust.calibration_error(*np.hstack(pairs)) <= 0.03
