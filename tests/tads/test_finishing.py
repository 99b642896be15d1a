"""The step that tests and places every caller's boundaries."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats

import napari_hic as hic
from napari_hic.matrix.smoothing import SMOOTHERS
from napari_hic.model.runtime import analysis
from napari_hic.tads import finishing
from napari_hic.tads.boundary_evidence import EdgeScores, Evidence
from napari_hic.tads.callers import CALLERS
from napari_hic.tads.compare import adjusted_rand_index
from scripts import trust_domains as trust
from tests.controls import decay
from tests.every_result import assert_same, replayed
from tests.matrix.maps import decaying_counts
from tests.shared_data import as_map

TESTS = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def counts():
    return hic.subsample(hic.read(hic.sample_path(), region="chrA:0-8M", bin_size=50_000))


def two_domains():
    """They meet at the edge 40."""
    sides = np.arange(80) < 40
    return as_map(decaying_counts(80, depth=500, pattern=1 + 2 * np.equal.outer(sides, sides)))


def plain_scores(matrix, valid, window):
    size, pixels = len(matrix), []
    for d in range(1, 2 * window):
        rows = [i for i in range(size - d) if valid[i] and valid[i + d]]
        mean = np.mean([matrix[i, i + d] for i in rows])
        ratio = {i: matrix[i, i + d] / mean for i in rows}
        variance = np.mean([(ratio[i] - ratio[i + 1]) ** 2 for i in rows if i + 1 in ratio]) / 2
        pixels += [(i, i + d, ratio[i], 1 / variance) for i in rows]
    i, j, ratios, weights = np.transpose(pixels)
    for edge in range(1, size):
        inside, across = (i >= edge - window) & (j < edge + window), (i < edge) & (j >= edge)
        sides = inside & ~across, inside & across
        beside, crossing = (np.average(ratios[side], weights=weights[side]) for side in sides)
        error = np.sqrt(sum(1 / weights[side].sum() for side in sides))
        yield (beside - crossing) / error, np.log2(np.divide(*(ratios[s].mean() for s in sides)))


@pytest.mark.parametrize("window", [4, 9])
def test_the_scores_follow_their_formula(window):
    balanced = hic.normalize(as_map(decaying_counts(50, empty=[7, 20, 21])))
    z, strength = np.transpose(list(plain_scores(balanced.to_dense(), balanced.valid, window)))
    ours = Evidence.of(balanced, 9).scores(window)
    assert ours.z[1:-1] == pytest.approx(z, abs=1e-5)
    assert ours.strength[1:-1] == pytest.approx(strength, abs=1e-5)


@pytest.mark.parametrize(("share", "spread"), [(1, 1), (0.5, 2), (0.1, 4)])
def test_q_keeps_the_false_discovery_rate_whatever_share_of_the_edges_is_real(share, spread):
    random = np.random.default_rng(0)
    dips = random.normal(0, spread, 20_000) * (random.random(20_000) < share)
    z = dips + random.normal(size=len(dips))
    q, plain = EdgeScores(z, z).q_values(), stats.false_discovery_control(stats.norm.sf(z))
    assert np.mean(dips[q <= 0.05] <= 0) < 0.07
    assert (q <= plain * (1 + 1e-9)).all()
    assert (np.diff(q[np.argsort(-z)]) >= 0).all()
    if share == 1:
        assert np.sum(q <= 0.05) > 2 * np.sum(plain <= 0.05)


def test_noise_passes_no_more_often_than_by_benjamini_and_hochberg():
    for z in np.random.default_rng(0).normal(0, 1.1, (20, 300)):
        least = stats.false_discovery_control(stats.norm.sf(z)).min()
        assert EdgeScores(z, z).q_values().min() == pytest.approx(least)


@pytest.mark.parametrize("cuts", [[15, 40, 60], [41], [39, 41], [35, 40, 44]])
def test_cuts_in_noise_go_and_those_around_a_boundary_become_that_one(cuts, monkeypatch):
    monkeypatch.setattr(analysis, "DESCRIPTIONS", {})

    @finishing.caller("Domains were cut at fixed edges")
    def fixed_cuts(contacts: hic.ContactMap) -> hic.Domains:
        finish = finishing.Finish(contacts, bridge=None, refine=True, max_q=0.05)
        return finish.domains(np.array(cuts), contacts.valid)

    table = fixed_cuts(two_domains()).to_frame()
    assert (table["end"] // 40_000).tolist() == [40, 80]
    assert table["end_q"][0] == table["start_q"][1] < 1e-6
    assert table["end_strength"][0] == pytest.approx(np.log2(3), abs=0.3)
    assert np.isnan([table["start_q"][0], table["end_strength"][1]]).all()


@pytest.mark.parametrize("caller", [*CALLERS.values(), hic.catch_levels])
def test_max_q_limits_the_q_of_the_table_and_stands_in_the_methods(counts, caller):
    usual = caller(counts)
    limit = np.nanmedian(usual.scores["end_q"])
    strict = caller(counts, max_q=limit)
    assert 0 < len(strict.boundaries) < len(usual.boundaries)
    assert np.nanmax(strict.to_frame()[["start_q", "end_q"]]) <= limit
    assert np.nanmin(usual.to_frame()[["start_strength", "end_strength"]]) >= 0.2
    assert "q at most 0.05, log2 strength at least 0.2" in hic.methods_text(usual)
    assert "Benjamini" not in hic.methods_text(caller(counts, refine=False))


@pytest.mark.parametrize(
    ("name", "least"),
    [("chr20 at 25 kb", (0.88, 0.44, 2.2)), ("chr21 at 10 kb", (0.75, 0.62, 2.8))],
)
def test_topdom_finds_arrowheads_boundaries(shared, name, least):
    scores = trust.accuracy(hic.topdom(hic.normalize(trust.real_map(name))))
    assert np.greater_equal(scores, least).all(), scores


def test_topdom_widens_its_window_as_the_reads_get_fewer():
    chosen = [hic.topdom(decay(400, depth)).history.parameters for depth in (5000, 100, 20, 5)]
    deep, middling, sparse, sparsest = (one["window"] for one in chosen)
    assert 8 == deep < middling < 16 < sparse < sparsest == 32
    assert [one["test"] for one in chosen] == ["normal", "normal", "none", "none"]
    assert hic.topdom(decay(100, 5)).history.parameters["window"] == 16


def test_topdom_on_a_thin_chr20_agrees_with_the_deep_call(chr20):
    deep = hic.normalize(chr20)
    thin = (hic.subsample(chr20, fraction=depth / deep.reads_per_bin) for depth in (30, 60))
    calls = [hic.topdom(hic.normalize(one)) for one in thin]
    assert np.mean([adjusted_rand_index(call, hic.topdom(deep)) for call in calls]) >= 0.7
    strength = Evidence.of(deep, 16).scores(16).strength
    assert np.mean(np.concatenate([strength[call.boundaries] <= 0 for call in calls])) <= 0.05


@pytest.mark.parametrize("smoother", SMOOTHERS.values())
def test_smoothing_noise_makes_no_domains(smoother):
    smoothed = smoother(decay(300, 100, bias=0.3))
    assert len(hic.topdom(smoothed, refine=False)) > 5
    for contacts in (smoothed, hic.normalize(smoothed), hic.box_filter(smoothed)):
        assert [len(caller(contacts)) for caller in CALLERS.values()] == [0] * len(CALLERS)


def test_a_smoothed_map_is_tested_on_the_unsmoothed_one_after_loading_and_in_replays(
    counts, tmp_path
):
    hic.save(hic.random_walk(counts), tmp_path / "walk.hicproj")
    domains = hic.topdom(hic.load(tmp_path / "walk.hicproj"), window=5)
    assert_same(replayed(hic.replay_script(domains)), domains)
    best = Evidence.of(hic.normalize(counts), 5).scores(5).q_values()
    assert len(domains) > 3
    assert np.isin(domains.scores["end_q"][:-1], best).all()


def test_a_smoothed_map_without_its_original_cannot_be_tested(counts):
    alone = replace(hic.random_walk(counts), unsmoothed=None)
    for contacts in (alone, hic.normalize(alone), hic.box_filter(alone)):
        with pytest.raises(hic.HicError, match="turn refine off"):
            hic.topdom(contacts)
        assert len(hic.topdom(contacts, refine=False))


@pytest.mark.parametrize("file", ["io/saved/version_1.hicproj", "tads/calls_of_0.1.0.hicproj"])
def test_replays_of_the_first_releases_results_reproduce_them(file, monkeypatch, subtests):
    """Release 0.1.0 itself saved both files, from the example data."""
    values = {entry.name: entry.value for entry in hic.load(TESTS / file).entries}
    monkeypatch.chdir(hic.sample_path().parent)
    called = {*CALLERS, "catch_levels", "boundary_confidence", "confident_domains", "edit_domains"}
    names = [name for name, value in values.items() if value.history.function in called]
    assert len(names) >= 8
    for name in names:
        with subtests.test(name):
            again = replayed(hic.replay_script(values[name]))
            assert_frame_equal(again.to_frame(), values[name].to_frame())
