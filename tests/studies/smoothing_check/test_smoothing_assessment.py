import numpy as np
import pandas as pd
import pytest

import napari_hic as hic
from napari_hic.io.open_cells import open_cells
from napari_hic.matrix.smoothing import SMOOTHERS
from napari_hic.studies.simulation.simulators import simulate_blocks, simulate_domains
from napari_hic.studies.single_cells.composites import composite
from napari_hic.studies.smoothing_check.depths import assess_depths
from napari_hic.studies.smoothing_check.scoring import distance_adjusted_rand_index, is_degenerate
from napari_hic.studies.smoothing_check.smoothings import (
    PAPER_KINDS,
    SMOOTHINGS,
    make_kind,
    make_kinds,
)
from napari_hic.studies.smoothing_check.trials import choose_plan, without_domains
from napari_hic.studies.smoothing_check.verdict import judge
from napari_hic.tads.compare import adjusted_rand_index
from tests.shared_data import STUDY_DATA, as_map, study_matrix

QUICK = {"callers": ["topdom"], "smoothings": ["KR", "RWS2"], "controls": 0}
AS_PUBLISHED = {"design": "paper", "caller_settings": "paper", "fraction": 1, "controls": 0}


@pytest.fixture(scope="module")
def counts():
    return simulate_domains(bins=120, domains=6).contacts


def scored(ari, distance_ari=None):
    placed = ari if distance_ari is None else distance_ari
    return {"ari": ari, "distance_ari": placed, "invented": ari * np.nan, "domains": 0 * ari + 20}


def plan_of(data, *, fair=True, fraction=None):
    return choose_plan(data, None, fair=fair, fraction=fraction, draws=None, max_bins=1000, seed=0)


def test_the_papers_scores_on_its_study_2_matrix(shared):
    contacts = as_map(study_matrix("sim2"))
    ends = pd.read_csv(STUDY_DATA / "sim2_truth.tsv", sep="\t").iloc[:, -1].to_numpy()
    ari = hic.assess_smoothing(
        contacts,
        reference=hic.Domains.between(contacts.bins, ends, contacts.valid),
        callers=["topdom", "hicseg"],
        smoothings=["count", "KR", "RWS2", "RWS3"],
        **AS_PUBLISHED,
    ).scores["ari"][0]
    assert ari[:, 0].round(2).tolist() == [0.68, 0.81, 0.87, 0.99]
    assert ari[1:, 1].round(2).tolist() == [0.58, 0.94, 0.56]


def test_the_papers_score_on_its_k562_subsample(shared):
    sample, bulk = as_map(study_matrix("k562_sub")), as_map(study_matrix("k562_bulk"))
    result = hic.assess_smoothing(
        sample, reference=bulk, callers=["topdom"], smoothings=["count"], **AS_PUBLISHED
    )
    assert result.to_frame()["ari"].round(2).tolist() == [0.54]


def test_a_deep_clean_simulation_needs_no_smoothing():
    deep = simulate_blocks(sizes=[20, 30, 15, 25, 30], background=0.003, noise=0.0005)
    result = hic.assess_smoothing(deep, replicates=5, controls=0)
    assert {verdict.advice for verdict in result.verdicts.values()} == {"do not smooth"}
    assert "Do not smooth" in result.summary


def test_untested_calls_on_a_shallow_map_gain_and_the_advice_can_be_applied():
    shallow = simulate_domains(bins=300, domains=8, depth=0.5, weakest=3, strongest=4, dropout=0)
    settings = {"callers": ["topdom"], "smoothings": ["count", "KR", "RWS3"], "replicates": 8}
    result = hic.assess_smoothing(shallow, **settings, refine=False, controls=0)
    verdict = result.verdicts["topdom"]
    assert verdict.advice == "smooth"
    assert 0 < verdict.interval[0] < verdict.gain < verdict.interval[1]
    assert verdict.reason.startswith("Using a walk of 3 steps raises ARI")
    assert verdict.sentence.startswith("Smooth: using a walk")
    smoothed, domains = result.apply(shallow.contacts, "topdom")
    by_hand = SMOOTHERS[verdict.smoother](shallow.contacts, **verdict.settings)
    np.testing.assert_allclose(smoothed.to_dense(), by_hand.to_dense())
    np.testing.assert_array_equal(domains.ends, hic.topdom(by_hand, refine=False).ends)


@pytest.mark.parametrize("replicates", [5, 40])
@pytest.mark.parametrize("shape", [(5, 5), (0.7, 2), (2, 0.7)], ids=["even", "low", "high"])
def test_without_a_true_gain_at_most_5_percent_of_seeds_claim_one(replicates, shape):
    """The worst case: nine smoothings and three callers, all exactly as good as no smoothing."""
    rng, usable = np.random.default_rng(0), np.ones(replicates, bool)
    claims = naive_claims = 0
    for _ in range(300):
        scores = rng.beta(*shape, (3, replicates, 10))
        verdicts = [judge("c", PAPER_KINDS[1:], scored(ari), usable, 3) for ari in scores]
        claims += any(verdict.advice == "smooth" for verdict in verdicts)
        naive_claims += any(verdict.gain > 0.02 for verdict in verdicts)
    assert claims <= 15
    assert naive_claims > 150


def test_a_smoothing_must_beat_both_unsmoothed_maps_by_enough():
    noise, usable = np.random.default_rng(0).normal(0, 0.001, (20, 3)), np.ones(20, bool)

    def verdict(*means):
        return judge("c", ["count", "KR", "RWS3"], scored(noise + means), usable)

    assert verdict(0.3, 0.5, 0.6).advice == "smooth"
    assert verdict(0.3, 0.5, 0.51).advice == "do not smooth"
    assert (verdict(0.7, 0.5, 0.6).advice, verdict(0.7, 0.5, 0.6).smoothing) == (
        "do not smooth",
        "count",
    )


def test_a_gain_from_domain_size_alone_or_in_noise_is_not_advised():
    noise, usable = np.random.default_rng(0).normal(0, 0.01, (6, 2)), np.ones(6, bool)
    gain = np.array([0, 0.3])
    sized = judge("c", ["KR", "RWS3"], scored(noise + gain, noise), usable)
    assert (sized.advice, sized.smoother) == ("do not smooth", None)
    assert "no more accurately" in sized.sentence
    assert judge("c", ["KR", "RWS3"], scored(50 * noise + gain), usable).advice == "cannot tell"


def test_the_distance_adjusted_index_follows_its_formula_and_is_0_by_chance():
    rng, bins = np.random.default_rng(0), hic.Bins("c", 0, 400, 1)
    a, *others = (
        hic.Domains.between(bins, rng.choice(400, 25), np.ones(400, bool)) for _ in range(40)
    )
    labels = (np.searchsorted(call.ends, np.arange(400), "right") for call in (a, others[0]))
    x, y = (np.triu(np.equal.outer(label, label), 1) for label in labels)
    chance = sum(np.trace(x, d) * np.trace(y, d) / (400 - d) for d in range(1, 400))
    expected = ((x & y).sum() - chance) / ((x.sum() + y.sum()) / 2 - chance)
    assert distance_adjusted_rand_index(a, others[0]) == pytest.approx(expected)
    assert distance_adjusted_rand_index(a, a) == pytest.approx(1)
    assert abs(np.mean([distance_adjusted_rand_index(a, b) for b in others])) < 0.05
    assert np.mean([adjusted_rand_index(a, b) for b in others]) > 0.4


def test_the_fair_reference_holds_none_of_the_scored_reads(counts):
    sample, reference, _ = plan_of(counts).trial(1)
    np.testing.assert_array_equal(sample.to_dense() + reference.to_dense(), counts.to_dense())
    sample, reference, _ = plan_of(counts, fair=False, fraction=0.1).trial(1)
    assert reference is counts
    assert sample.upper.sum() == np.ceil(0.1 * counts.upper.sum())


def test_the_fair_composite_leaves_the_scored_cell_out():
    cells = open_cells(hic.sample_path("simulated_cells.scool"), bin_size=200_000)
    whole = composite(cells).to_dense()
    sample, reference, name = plan_of(cells).trial(4)
    np.testing.assert_array_equal(reference.to_dense(), whole - cells[name].to_dense())
    np.testing.assert_array_equal(sample.to_dense(), cells[4].to_dense())
    np.testing.assert_array_equal(plan_of(cells, fair=False).trial(4)[1].to_dense(), whole)
    assert tuple(hic.assess_smoothing(cells, **QUICK).to_frame()["cell"].unique()) == cells.names


def test_two_collapsed_calls_do_not_agree_unless_the_papers_design_is_asked_for(counts):
    merged = {"callers": ["catch"], "smoothings": ["KR", "RWS3"], "level": 0.99, "replicates": 5}
    fair, paper = (hic.assess_smoothing(counts, **merged, design=d) for d in ("fair", "paper"))
    assert (paper.scores["ari"] == 1).all()
    assert (fair.scores["ari"] == 0).all()
    assert fair.to_frame()["degenerate_reference"].all()
    assert fair.verdicts["catch"].advice == paper.verdicts["catch"].advice == "cannot tell"


@pytest.mark.parametrize(
    ("cuts", "expected"),
    [([], True), (range(0, 100, 2), True), ([2], True), ([15, 30, 70, 85], False)],
)
def test_collapses_are_recognized_beside_a_gap(cuts, expected):
    valid = np.abs(np.arange(100) - 50) > 3
    call = hic.Domains.between(hic.Bins("c", 0, 100, 1), np.array(cuts, int), valid)
    assert is_degenerate(call) == expected


def test_the_control_keeps_depth_and_decay_and_loses_the_domains():
    strong = simulate_domains(bins=120, domains=3, weakest=5, strongest=5, dropout=0).contacts
    before, after = strong.to_dense(), without_domains(strong, np.random.default_rng(0)).to_dense()
    assert [np.trace(after, d) for d in range(120)] == [np.trace(before, d) for d in range(120)]
    assert np.diag(after, 20).var() < 1.5 * np.diag(after, 20).mean() < np.diag(before, 20).var()


def test_kinds_made_together_equal_those_made_alone(counts):
    together = dict(make_kinds(counts, list(SMOOTHINGS)))
    assert together.keys() == SMOOTHINGS.keys()
    for name, contacts in together.items():
        np.testing.assert_allclose(contacts.to_dense(), make_kind(counts, name).to_dense())
    expected = hic.random_walk_with_restart(counts, restart=0.2).to_dense()
    np.testing.assert_allclose(together["RWR0.2"].to_dense(), expected)


def test_the_table_is_tidy_and_replays_on_any_number_of_workers(counts):
    partials = []
    with hic.Monitor(on_partial=partials.append).watching():
        result = hic.assess_smoothing(counts, replicates=3, controls=1, seed=5, workers=2)
    frame = result.to_frame()
    assert len(frame.groupby(["replicate", "smoothing", "caller"])) == len(frame) == 3 * 11 * 3
    assert frame["invented"].notna().tolist() == (frame["replicate"] == 0).tolist()
    assert [len(partial.replicates) for partial in partials] == [1, 2, 3]
    again = hic.assess_smoothing(counts, **{**result.history.parameters, "workers": 1})
    pd.testing.assert_frame_equal(again.to_frame(), frame)
    row = frame.query("replicate == 0 and smoothing == 'RWS3' and caller == 'hicseg'")
    assert row["domains"].item() == len(hic.hicseg(hic.random_walk(result.example.sample)))


def test_a_long_map_is_assessed_in_windows_that_keep_their_positions():
    long = hic.read(hic.sample_path(), region="chrA:5M-35M", bin_size=100_000)
    result = hic.assess_smoothing(long, **QUICK, max_bins=100, replicates=3)
    window = result.example.sample.bins
    assert "in windows of 10 Mb" in result.summary
    assert (len(window), window.start % 10_000_000) == (100, 5_000_000)


def test_agreement_rises_with_depth_and_progress_spans_the_series():
    simulation, seen = simulate_domains(bins=150, domains=8, weakest=2, strongest=3), []
    with hic.Monitor(lambda _, done, total: seen.append(done / total)).watching():
        series = assess_depths(simulation, fractions=[0.9, 0.01], replicates=5, **QUICK)
    ari = series.to_frame().groupby("fraction")["ari"].mean()
    assert ari[0.01] < ari[0.9]
    assert seen == sorted(seen)
    assert "90%" in series.summary


def test_cancel_stops_a_series(counts):
    monitor = hic.Monitor(lambda *_: monitor.cancel())
    with monitor.watching(), pytest.raises(hic.Cancelled):
        assess_depths(counts)


@pytest.mark.parametrize(
    "matrix",
    [
        *(np.full((size, size), 9) for size in (1, 2, 5, 30)),
        np.zeros((30, 30)),
        9 * np.eye(30),
        np.diag(np.arange(30) == 3),
        np.kron(np.eye(3), np.full((10, 10), 2**33)),
        np.where(np.arange(30) == 4, np.nan, 9) * np.where(np.arange(30) == 4, np.nan, 1)[:, None],
    ],
    ids=["1", "2", "5", "constant", "zero", "diagonal", "one read", "huge pieces", "NaN row"],
)
def test_hard_maps_are_refused_or_never_advised_to_smooth(matrix):
    try:
        result = hic.assess_smoothing(as_map(matrix), replicates=5, controls=1)
    except hic.HicError:
        assert matrix.sum() <= 1 or len(matrix) <= 5
    else:
        assert np.isfinite(result.scores["ari"]).all()
        assert "smooth" not in {verdict.advice for verdict in result.verdicts.values()}


def test_wrong_requests_get_a_sentence(counts):
    for data, settings, words in [
        (hic.normalize(counts), {}, "needs raw read counts"),
        (hic.random_walk(counts), {}, "is smoothed"),
        (counts, {"fraction": 1}, "below 1"),
        (counts, {"smoothings": ["RWS7"]}, "smoothings should be"),
        (counts, {"reference": as_map(np.eye(3))}, "The reference covers"),
        (simulate_blocks(), {"reference": counts}, "its own reference"),
    ]:
        with pytest.raises(hic.HicError, match=words):
            hic.assess_smoothing(data, **settings)
