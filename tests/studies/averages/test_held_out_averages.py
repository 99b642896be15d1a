"""Features that were called on a map are judged on reads that did not call them."""

from dataclasses import replace

import numpy as np
import pytest

import napari_hic as hic
from napari_hic.studies.averages.pileup import pileup
from napari_hic.studies.averages.saddle import saddle
from tests import controls


def sample(bin_size=50_000, region="chrA:0-20M", path=None, **options):
    return hic.read(path or hic.sample_path(), region=region, bin_size=bin_size, **options)


def test_a_map_without_compartments_has_a_strength_of_1(chr10):
    found = saddle(controls.fitted(chr10, 380))
    assert found.strength == pytest.approx(1, abs=0.06)
    assert found.on_same_reads.strength > 1.6
    assert found.summary.startswith(f"Strength {found.strength:.2f}")


def test_real_compartments_hold_on_held_out_reads(chr10):
    called = hic.compartments(chr10)
    own, given = saddle(chr10), saddle(hic.normalize(chr10, method="ice"), called)
    assert own.on_same_reads.strength == saddle(chr10, called, held_out=False).strength
    for found in (own, given):
        assert found.held_out is not None
        assert found.strength == pytest.approx(found.on_same_reads.strength, rel=0.02)
        assert found.strength > 3.5
    # Both halves' eigenvectors point the way that the given one does.
    for track in (called, replace(called, values=-called.values)):
        found = saddle(chr10, track)
        pictures = [np.log(one.panels[0].values).ravel() for one in (found, found.on_same_reads)]
        assert np.corrcoef(pictures)[0, 1] > 0.98


@pytest.mark.parametrize("kind", ["domains", "boundaries"])
def test_domains_that_noise_made_vanish_and_no_map_is_favored(kind):
    first, second = (hic.normalize(controls.decay(1500, 60, seed=seed)) for seed in (0, 1))
    called = hic.insulation(second, window=5, min_strength=0.1, refine=False)
    found = pileup([first, second], called, kind=kind, flank=5)
    assert [panel.score for panel in found.panels] == pytest.approx([1, 1], abs=0.05)
    assert found.on_same_reads.panels[1].score > 1.1
    assert pileup(first, called).held_out is None


def test_loops_that_noise_made_vanish():
    counts = controls.decay(2500, 300, bin_size=10_000)
    found = pileup(hic.normalize(counts), hic.call_loops(counts, max_q=1))
    assert found.sums.used > 50
    assert found.score == pytest.approx(1, abs=0.25)
    assert found.on_same_reads.score > 1.8


def test_each_way_of_calling_is_repeated():
    counts = sample()
    balanced = hic.normalize(counts)
    confidence = hic.boundary_confidence(counts, resamples=2)
    ensemble = hic.louvain(balanced, gamma=1, runs=6, check=False)
    for called in (
        hic.insulation(hic.random_walk(balanced, steps=2, reach=30)),
        hic.confident_domains(confidence, threshold=0.5),
        confidence.domains,
        hic.cores(hic.landscape(ensemble, d_max=1), p=0.5),
        ensemble.best,
    ):
        found = pileup(balanced, called)
        assert found.held_out.used == pytest.approx(found.all_reads.used, rel=0.5)
        assert found.score > 1.15


def test_the_same_reads_are_known_in_other_bins_and_after_saving(tmp_path):
    hic.save(hic.topdom(hic.normalize(sample(100_000, "chrA:2M-18M"))), tmp_path / "a.hicproj")
    called = hic.load(tmp_path / "a.hicproj")
    found = pileup(sample(None, path=f"{hic.sample_path()}::/resolutions/50000"), called)
    assert found.held_out.used == pytest.approx(found.all_reads.used, rel=0.3)
    assert found.score == pytest.approx(found.on_same_reads.score, rel=0.1)
    assert pileup(sample(), called, seed=1).score != found.score == pileup(sample(), called).score


def test_other_reads_need_no_split_and_no_caution():
    taken, rest = hic.split_reads(sample())
    known = hic.read_annotation(hic.sample_path("simulated_domains.bed"))
    for features in (known, hic.topdom(hic.normalize(taken))):
        found = pileup(rest, features)
        assert (found.held_out, found.caution) == (None, "")
        assert found.history.parameters["held_out"] is False


def test_where_reads_cannot_be_held_out_the_result_says_so():
    balanced = hic.normalize(sample())
    called = hic.topdom(balanced)
    edited = hic.edit_domains(called, starts=[5_000_000], ends=[6_000_000])
    smoothed = hic.box_filter(balanced)
    for found, words in (
        (pileup(balanced, edited), "Edits by hand"),
        (pileup(sample(100_000), called), "give the map of chrA:0-20,000,000 at 50 kb"),
        (pileup(smoothed, called), "too strong"),
        (pileup(balanced, called, held_out=False), "too strong"),
        (saddle(smoothed), "Only a map of read counts"),
    ):
        assert found.held_out is None
        assert words in found.summary


def test_a_history_from_a_file_runs_nothing_but_analyses(tmp_path):
    balanced, target = hic.normalize(sample()), tmp_path / "written.hicproj"
    history = hic.History("save", {"path": str(target)}, {"value": balanced.history})
    found = pileup(balanced, hic.topdom(balanced).with_history(history))
    assert "cannot be repeated" in found.summary
    assert not target.exists()


def test_features_of_a_conditions_sum_are_held_out_of_its_replicates():
    sheet = hic.sample_path("conditions/samples.csv")
    conditions = hic.read_conditions(sheet, region="chrA:0-20M")
    own, others = ([*maps.values()] for maps in conditions.values())
    paths = [one.history.parameters["path"] for one in own]
    summed = hic.normalize(hic.composite(hic.open_cells(paths, region="chrA:0-20M")))
    for average, called in ((pileup, hic.topdom(summed)), (saddle, hic.compartments(summed))):
        found = average([*others, *own], called)
        assert found.caution == ""
        assert found.held_out.used == pytest.approx(found.all_reads.used, rel=0.3)
        assert "too strong" in average(own[0], called).caution
        assert (average(others, called).held_out, average(others, called).caution) == (None, "")
    assert "too strong" in pileup(summed, hic.topdom(hic.normalize(own[0]))).caution


def test_the_same_file_is_known_by_another_path():
    called = hic.topdom(hic.normalize(sample()))
    roundabout = hic.sample_path().parent / "conditions" / ".." / hic.sample_path().name
    assert pileup(sample(path=roundabout), called).held_out is not None
