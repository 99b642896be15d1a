"""The default verdict, which rests on the contact that held-out reads have inside the domains."""

from itertools import product

import numpy as np
import pytest

import napari_hic as hic
from napari_hic.matrix.excess import DistanceBaseline
from napari_hic.model.runtime.parallel import derived_seed
from napari_hic.studies.smoothing_check.verdict import judge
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
