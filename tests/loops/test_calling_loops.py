"""The loop caller: its formulas, real maps, controls, refusals, and reading only a band."""

from dataclasses import replace

import numpy as np
import pytest

import napari_hic as hic
from napari_hic.io.in_memory import MapSource
from napari_hic.loops.calling import bin_size_for_loops
from napari_hic.model import source as source_module
from tests import controls
from tests.every_result import assert_same, replayed
from tests.loops import plain, scoring

# Precision and recall against Rao's loops, and against those of other experiments.
GOALS = {"chr20": (67, 68, 79, 51), "chr21": (78, 52, 94, 39), "chr21deep": (69, 90, 65, 49)}


@pytest.fixture(scope="module")
def counts():
    return hic.read(hic.sample_path(), region="chrB", bin_size=25_000)


def dotted(size, bin_size, depth):
    """With biases, a domain, a gap, a weak bin, and dots of all strengths up to the map's edges."""
    random = np.random.default_rng(size)
    bias, place = random.lognormal(0, 0.2, size), np.arange(size)
    bias[[20, 21, 50]] = 0, 0, 0.05
    means = depth * np.outer(bias, bias) / (1 + abs(place - place[:, None]))
    means[60:75, 60:75] *= 2.5
    firsts = [0, size - 12, *random.integers(0, size - 30, 25)]
    for first, apart in zip(firsts, [9, 11, *random.integers(4, 30, 25)], strict=True):
        away = np.add.outer((place - first) ** 2, (place - first - apart) ** 2) * bin_size**2
        means *= 1 + random.uniform(1, 6) * np.exp(-away / 2 / 15_000**2)
    return np.triu(random.poisson(means)).astype(float)


@pytest.mark.parametrize(
    ("size", "bin_size", "reach", "depth"),
    [(150, 25_000, 600_000, 100), (230, 10_000, 300_000, 30), (80, 5_000, 2_000_000, 60)],
)
def test_it_follows_the_formulas(size, bin_size, reach, depth):
    matrix = dotted(size, bin_size, depth)
    wanted, wanted_depth = plain.candidates(matrix, bin_size, reach)
    given = hic.ContactMap.from_matrix(matrix, chrom="c", bin_size=bin_size, start=1_000_000)
    loops = hic.call_loops(given, reach=reach, max_q=1)
    pixels = list(map(tuple, given.bins.index(loops.anchors[:, ::2]).tolist()))
    assert pixels == sorted(wanted)
    assert len(pixels) >= 3
    q, enrichment = np.transpose([wanted[pixel] for pixel in pixels])
    np.testing.assert_allclose(loops.scores["q"], q, rtol=2e-3)
    np.testing.assert_allclose(loops.scores["enrichment"], enrichment, rtol=1e-5)
    assert loops.depth == pytest.approx(wanted_depth)


@pytest.mark.parametrize("name", GOALS)
def test_real_maps_give_published_loops(shared, name):
    real = scoring.real_counts(name)
    calls, lists = scoring.called(real), scoring.published(real.bins)
    found = [score for truth in lists for score in scoring.precision_and_recall(calls, truth)]
    assert (np.subtract(found, GOALS[name]) > -3).all()


def test_loops_outlast_fewer_reads(shared):
    real = scoring.real_counts("chr20")
    assert scoring.halves(real, seed=0) > 75
    assert scoring.thinned_recall(real, 1 / 4, seed=0) > 52
    assert scoring.thinned_recall(real, 1 / 16, seed=0) > 30


@pytest.mark.parametrize("name", GOALS)
def test_nulls_of_real_maps_give_none(shared, name):
    real = scoring.real_counts(name)
    assert len(hic.call_loops(scoring.null(real, 0))) == 0
    assert len(hic.call_loops(scoring.null(real, 0, domains=True))) <= 1


@pytest.mark.parametrize("reads_per_bin", [30, 1000, 100_000])
@pytest.mark.parametrize("bin_size", [5_000, 25_000])
def test_a_map_without_loops_gives_none(reads_per_bin, bin_size):
    loops = hic.call_loops(controls.decay(600, reads_per_bin, bias=0.3, bin_size=bin_size))
    assert loops.summary.startswith("No loops with q up to 0.1")
    assert (len(loops.to_frame()), loops.chrom) == (0, "chr1")


@pytest.mark.parametrize("chrom", ["chrA", "chrB"])
def test_the_example_data_give_their_true_loops(chrom):
    precision, recall = scoring.precision_and_recall(*scoring.on_example_data(chrom))
    assert precision > 80
    assert recall == 100


def test_another_rate_needs_no_new_pass(counts):
    loops = hic.call_loops(counts)
    for max_q in (1e-30, 0.9):
        assert_same(loops.with_max_q(1e-9).with_max_q(max_q), hic.call_loops(counts, max_q=max_q))
    assert len(loops.with_max_q(1e-30)) < len(loops) < len(loops.with_max_q(0.9))
    with pytest.raises(hic.HicError, match="max_q should be greater than 0"):
        loops.with_max_q(0)


@pytest.mark.parametrize(
    ("fraction", "words"),
    [(1, "enough for loops"), (0.2, "strongest loops only"), (0.02, "too shallow")],
)
def test_the_summary_judges_the_depth(counts, fraction, words):
    assert words in hic.call_loops(hic.subsample(counts, fraction=fraction)).summary


def test_a_map_that_is_too_short_says_so():
    mitochondrion = hic.ContactMap.from_matrix([[9, 4], [4, 7]], chrom="chrM", bin_size=10_000)
    assert "too short" in hic.call_loops(mitochondrion).summary


def test_unfit_maps_are_refused(counts):
    for unfit, words in [
        (hic.read(hic.sample_path(), region="chrB", bin_size=50_000), "50 kb are too coarse"),
        (controls.decay(50, 100, bin_size=500), "too fine"),
        (hic.normalize(counts), "needs raw read counts"),
        (hic.box_filter(counts), "needs raw read counts"),
        (replace(counts, reach=40), "only up to 1 Mb"),
        (hic.ContactMap.from_matrix(np.eye(40), chrom="c", bin_size=10_000), "no contacts"),
    ]:
        with pytest.raises(hic.HicError, match=words):
            hic.call_loops(unfit)


@pytest.mark.parametrize(
    ("sizes_kb", "chosen_kb"),
    [((1, 5, 10, 25), 10), ((5, 25, 100), 5), ((2, 30), 2), ((40, 100), 40)],
)
def test_the_bin_size_is_the_nearest_to_10_kb_that_shows_loops(sizes_kb, chosen_kb):
    assert bin_size_for_loops(None, [1000 * size for size in sizes_kb]) == 1000 * chosen_kb


def test_a_band_is_read_in_stripes_and_gives_the_same_loops(monkeypatch, counts):
    monkeypatch.setattr(source_module, "_LEAST_STRIPE_ROWS", 1)
    band = hic.open_source(hic.sample_path()).read_band(counts.bins, 91)
    assert (band.kind, band.reach) == ("counts", 91)
    np.testing.assert_array_equal(band.to_dense(), np.triu(np.tril(counts.to_dense(), 90), -90))
    loops = hic.call_loops(band)
    assert_same(loops, hic.call_loops(counts))
    assert_same(loops, replayed(hic.replay_script(loops)))
    balanced = hic.normalize(counts)
    part = MapSource(balanced).read_band(counts.bins, 20)
    assert part.kind == "stored"
    np.testing.assert_array_equal(part.valid, balanced.valid)
