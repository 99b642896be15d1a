"""The default verdict, which rests on the contact that held-out reads have inside the domains."""

from itertools import product

import numpy as np
import pytest

import napari_hic as hic
from napari_hic.matrix.excess import DistanceBaseline
from napari_hic.model.runtime.parallel import derived_seed
from napari_hic.studies.smoothing_check.smoothings import make_kinds
from napari_hic.studies.smoothing_check.verdict import contenders, judge
from napari_hic.tads.callers import CALLERS
from napari_hic.tads.compare import adjusted_rand_index
from tests import controls
from tests.studies.smoothing_check.following import follow_verdicts

FEW = {"smoothings": ["KR", "RWS3", "RWR0.1"], "replicates": 6}


@pytest.fixture(scope="module")
def counts():
    return hic.read(hic.sample_path(), region="chrA:0-6M", bin_size=50_000)


@pytest.fixture(scope="module")
def stretch(shared):
    deep = shared / "data/gm12878/GM12878_replicate_chr20_25kb.cool"
    return hic.read(deep, region="chr20:35M-47.5M")


@pytest.mark.parametrize(
    ("excess", "noise", "invented", "advice", "words"),
    [
        ((0.03, 0.05), 0.001, 1, "smooth", "from 3.0% to 5.0%"),
        ((0.03, 0.05), 0.001, 20, "do not smooth", "20 boundaries on a control"),
        ((0.05, 0.053), 0.001, 0, "do not smooth", "clearly beats"),
        ((0.05, 0.03), 0.001, 0, "do not smooth", "No method beats"),
        ((0.05, 0.04), 0.04, 0, "cannot tell", "settles nothing"),
        ((0.0, 0.015), 0.001, 0, "cannot tell", "no domains that hold up"),
    ],
)
def test_each_rule_of_the_verdict(excess, noise, invented, advice, words):
    scores = {
        "excess": np.random.default_rng(0).normal(excess, noise, (10, 2)),
        "invented": np.tile([0.0, invented], (10, 1)),
        "domains": np.full((10, 2), 20.0),
    }
    verdict = judge("c", ["KR", "RWS3"], scores, usable=np.zeros(10, bool))
    assert (verdict.advice, verdict.smoothing) == (advice, "RWS3" if advice == "smooth" else "KR")
    assert words in verdict.reason


def test_the_score_is_the_held_out_excess_of_the_domains_that_users_get(counts):
    result = hic.assess_smoothing(counts, callers=["topdom"], smoothings=["RWS3"], replicates=1)
    scored, held_out = hic.split_reads(counts, seed=derived_seed(0, 0))
    called, at = hic.topdom(hic.random_walk(scored)), np.arange(len(counts))[:, None]
    inside = (called.starts <= at) & (at < called.ends)
    labels = np.where(inside.any(axis=1), inside.argmax(axis=1), -1)
    expected = DistanceBaseline.of(hic.normalize(held_out)).excess(labels)
    assert result.to_frame()["excess"][1] == pytest.approx(expected)
    assert expected > 0.02
    applied = result.apply(counts, "topdom", "RWS3")[1].to_frame()
    assert applied.equals(hic.topdom(hic.random_walk(counts)).to_frame())


def test_stopping_early_gives_the_same_scores_and_advice_on_any_number_of_workers(stretch):
    counts = hic.subsample(stretch, fraction=100 / stretch.reads_per_bin)
    settings = {"callers": ["hicseg", "catch"], "smoothings": ["KR", "RWS2", "RWS10"]}
    seen = []
    with hic.Monitor(lambda _, done, total: seen.append(done / total)).watching():
        early = hic.assess_smoothing(counts, **settings, workers=2)
    assert seen == sorted(seen)
    again = hic.assess_smoothing(counts, **early.history.parameters | {"workers": 1})
    assert again.to_frame().equals(early.to_frame())
    full = hic.assess_smoothing(counts, **settings, replicates=20, controls=1)
    rows, all_rows = (one.to_frame().drop(columns="invented") for one in (early, full))
    assert len(all_rows) == 20 * 6
    assert 6 * 6 < len(rows) < 16 * 6
    assert len(rows.merge(all_rows)) == len(rows)
    controlled = early.to_frame().dropna()["replicate"].unique()
    assert controlled.tolist() == [0, 6, 7]
    for caller, verdict in early.verdicts.items():
        assert verdict.advice == full.verdicts[caller].advice
        assert verdict.smoothing == full.verdicts[caller].smoothing


def test_rough_walks_keep_five_digits_and_give_the_same_domains(stretch):
    kinds = ["RWR0.05", "RWR0.5"]
    rough, exact = (dict(make_kinds(stretch, kinds, rough=rough)) for rough in (True, False))
    for name in kinds:
        assert 0 < np.abs(rough[name].upper.data / exact[name].upper.data - 1).max() < 1e-5
        for caller in CALLERS.values():
            assert caller(rough[name]).ends.tolist() == caller(exact[name]).ends.tolist()


def first(draws, scores):
    return {name: values[:draws] for name, values in scores.items()}, np.ones(draws, bool)


@pytest.mark.parametrize(
    ("gain", "invented", "controlled", "left"),
    [(0.02, 0, True, 0), (0.02, 0, False, 1), (0.02, 20, True, 1), (0.0052, 0, True, 1)],
)
def test_only_a_sure_and_controlled_gain_settles_early(gain, invented, controlled, left):
    excess = np.random.default_rng(0).normal((0.05, 0.05 + gain), 0.001, (8, 2))
    scores = {"excess": excess, "invented": 0 * excess + invented, "domains": 0 * excess + 20}
    kinds = contenders(["KR", "RWS2"], *first(8, scores), share_left=0.6, controlled=controlled)
    assert len(kinds) == left


def test_a_smoothing_that_all_draws_would_advise_is_hardly_ever_given_up():
    random, kinds, usable = np.random.default_rng(0), ["KR", "RWS2", "RWS10"], np.ones(20, bool)
    advised = missed = 0
    for _ in range(300):
        excess = random.normal((0.05, 0.0555, 0.04), 0.001, (20, 3))
        scores = {"excess": excess, "invented": 0 * excess, "domains": 0 * excess + 20}
        left = [
            contenders(kinds, *first(n, scores), share_left=1 - n / 20, controlled=False)
            for n in (6, 8, 12, 16)
        ]
        assert "RWS10" not in left[0]
        if judge("c", kinds, scores, usable).advice == "smooth":
            advised += 1
            missed += not all(left)
    assert advised > 250
    assert missed <= 0.02 * advised


@pytest.mark.parametrize("paper", ["design", "caller_settings"])
def test_the_papers_ways_leave_the_boundaries_as_the_callers_make_them(counts, paper):
    result = hic.assess_smoothing(counts, smoothings=["KR"], replicates=1, **{paper: "paper"})
    assert (result.procedure.refine, result.procedure.bridge) == (False, 0)
    assert ("excess" in result.scores) == (paper != "design")


@pytest.mark.parametrize("kind", controls.KINDS)
def test_maps_without_structure_are_never_advised_to_smooth(counts, kind):
    for depth in (100, 50_000):
        flat = controls.control(kind, counts, depth)
        verdicts = hic.assess_smoothing(flat, callers=list(CALLERS), **FEW).verdicts
        assert "smooth" not in {verdict.advice for verdict in verdicts.values()}


def test_a_walk_that_invents_as_many_domains_as_it_finds_is_not_advised(stretch):
    thin = hic.subsample(stretch, fraction=40 / stretch.reads_per_bin)
    untested = {"callers": ["topdom"], "refine": False, **FEW}
    blind, seeing = (hic.assess_smoothing(thin, **untested, controls=n) for n in (0, 2))
    assert blind.verdicts["topdom"].advice == "smooth"
    assert seeing.verdicts["topdom"].advice == "do not smooth"
    assert "on a control without domains" in seeing.verdicts["topdom"].reason


def test_following_the_verdict_on_a_thin_map_is_nearly_as_good_as_hindsight(stretch):
    for caller, _, followed, _, best in follow_verdicts(stretch, 60, callers=list(CALLERS), **FEW):
        assert followed >= max(best - 0.1, 0.65), caller


def test_a_new_depth_series_replays_with_todays_settings(counts):
    series = hic.assess_depths(counts, fractions=[0.5], smoothings=["KR"], replicates=1)
    script = hic.replay_script(series)
    assert "held_out=True" in script
    assert "refine=False" not in script


def test_topdom_needs_no_smoothing_to_meet_its_goal_on_thin_maps(shared):
    """The manual's hundred thinned maps. None of their verdicts, in the script, is "smooth"."""
    path = shared / "data/gm12878/GM12878_replicate_chr20_25kb.cool"
    deep = [hic.read(path, region=f"chr20:{at}M-{at + 12.5}M") for at in (0.5, 13, 35, 47.5)]
    scores = []
    for seed, (_, counts, depth) in enumerate(product(range(5), deep, (20, 30, 40, 50, 60))):
        balanced = hic.normalize(counts)
        thin = hic.subsample(counts, fraction=depth / balanced.reads_per_bin, seed=seed)
        scores.append(adjusted_rand_index(hic.topdom(hic.normalize(thin)), hic.topdom(balanced)))
    assert np.mean(scores) >= 0.7
