"""Comparing the example's conditions, and what the result gives."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import napari_hic as hic
from napari_hic.model.runtime.progress import Monitor
from napari_hic.studies.conditions.compare import call_changes, compare_conditions, pool_differences
from tests import controls

KINDS = ["boundary", "domain", "compartment", "core"]


@cache
def example(region="chrA", bin_size=None):
    sheet, conditions = hic.sample_path("conditions/samples.csv"), {}
    for name, condition, path in pd.read_csv(sheet).itertuples(index=False):
        counts = hic.read(sheet.parent / path, region=region, bin_size=bin_size)
        conditions.setdefault(condition, {})[name] = counts
    return conditions


def example_maps(region="chrA"):
    return [one for maps in example(region).values() for one in maps.values()]


@cache
def compared(chrom):
    genes = hic.read_annotation(hic.sample_path("simulated_genes.bed"))
    return compare_conditions(example(chrom), orient_by=genes)


def structureless(depths, bins=300, seed=0, **settings):
    maps = [
        controls.decay(bins, depth, bias=0.3, seed=seed + number, **settings)
        for number, depth in enumerate(depths)
    ]
    return {"first": maps[: len(maps) // 2], "second": maps[len(maps) // 2 :]}


def like_the_example(chrom, matrices):
    maps = (hic.ContactMap.from_matrix(one, chrom=chrom, bin_size=50_000) for one in matrices)
    return {condition: {name: next(maps) for name in own} for condition, own in example().items()}


def assert_only_the_planted_changes(found):
    planted = hic.read_annotation(hic.sample_path("conditions/planted_changes.bed")).table
    lost, switch = planted.itertuples()
    called = found.to_frame().query("called")
    assert called[["kind", "chrom", "start", "verdict"]].values.tolist() == [
        ["boundary", lost.chrom, lost.start, "weaker"],
        *(["compartment", "chrA", at, "B to A"] for at in range(switch.start, switch.end, 50_000)),
    ]


def test_the_example_gives_its_planted_changes_and_no_others():
    found = compared("chrA")
    assert_only_the_planted_changes(found)
    assert not compared("chrB").to_frame().called.any()
    assert (found.reference, found.chrom, found.bin_size) == ("control", "chrA", 50_000)
    assert list(found.to_frame().kind.unique()) == list(found.amplitudes) == KINDS
    assert [row.kind for row in found.global_changes if abs(row.ratio - 1) < 0.1] == KINDS
    assert "unchanged" not in found.summary
    assert found.parts()["Changes"].table.name.tolist() == ["weaker boundary", "B to A"]


def test_tracks_and_members_give_the_scores_of_the_table():
    found = compared("chrA")
    for kind, rows in found.to_frame().groupby("kind"):
        for name, track in found.tracks(kind, "A").items():
            values = track.values[track.bins.index(rows.start)]
            np.testing.assert_array_equal(values, rows[f"score_{name}"])
    cores, track = found.to_frame().query("kind == 'core'"), found.tracks("core")["control_rep1"]
    for core in cores.itertuples():
        spans = [track.bins.span(*map(int, one.split("-"))) for one in core.members.split(",")]
        members = np.r_[tuple(spans)]
        np.testing.assert_array_equal(
            members, np.flatnonzero(track.values == core.score_control_rep1)
        )


def test_a_track_says_which_compartment_is_a():
    control = example()["control"]["control_rep1"]
    density = hic.read_annotation(hic.sample_path("simulated_genes.bed")).to_track(control.bins)

    def verdicts(track):
        found = compare_conditions(example(), None, track, kinds=["compartment"])
        return set(found.to_frame().query("called").verdict), " ".join(found.caveats)

    assert verdicts(density)[0] == {"B to A"}
    assert verdicts(replace(density, values=-density.values))[0] == {"A to B"}
    unoriented, caveats = verdicts(None)
    assert unoriented in ({"positive to negative"}, {"negative to positive"})
    assert "unknown which compartment is A" in caveats


def test_swapping_the_conditions_turns_the_changes_around():
    turned = compare_conditions(dict(reversed(example().items())), kinds=["boundary"]).to_frame()
    boundaries = compared("chrA").to_frame().query("kind == 'boundary'")
    np.testing.assert_allclose(turned.change, -boundaries.change, atol=1e-6)
    np.testing.assert_allclose(turned.q, boundaries.q, rtol=1e-3)


def test_chromosomes_are_pooled_and_tiny_or_empty_ones_spoil_nothing():
    tiny = compare_conditions(like_the_example("chrM", [[[900 + n]] for n in range(4)]))
    empty = compare_conditions(like_the_example("chrY", np.zeros((4, 200, 200))))
    assert (len(empty.to_frame()), len(empty.calls), empty.tracks("domain")) == (0, 0, {})
    assert "were not tested: fewer than 20 bins have enough reads" in tiny.headline

    two = pool_differences([compared("chrA"), compared("chrB")])
    genome = pool_differences([tiny, compared("chrA"), empty, compared("chrB")])
    frame = genome.to_frame()
    pd.testing.assert_frame_equal(frame, two.to_frame())
    assert_only_the_planted_changes(genome)
    assert genome.chrom == ""
    assert "cores were not tested on chrM, chrY: fewer than 20 bins" in genome.summary
    for _, rows in frame.groupby("kind"):
        assert set(rows.chrom) == {"chrA", "chrB"}
        weights = np.ones(len(rows))
        for one, other in pairwise(rows.reset_index().query("kind == 'compartment'").itertuples()):
            if (one.chrom, one.end) == (other.chrom, other.start) and one.change * other.change > 0:
                weights[[one.Index, other.Index]] += other.p < 0.01, one.p < 0.01
        weighted = np.minimum(rows.p * weights.mean() / weights, 1)
        np.testing.assert_allclose(rows.q, stats.false_discovery_control(weighted))
    with pytest.raises(hic.HicError, match="chrA is in 2 of the comparisons"):
        pool_differences([two, compared("chrA")])


def test_calling_again_is_like_comparing_at_those_thresholds():
    settings = {"max_q": 0.5, "min_change": 0}
    again = call_changes(compare_conditions(example(), kinds=KINDS[:3]), **settings).to_frame()
    anew = compare_conditions(example(), kinds=KINDS[:3], **settings).to_frame()
    pd.testing.assert_frame_equal(again, anew)
    assert again.called.sum() > compared("chrA").to_frame().called.sum()
    assert call_changes(compared("chrA"), min_change=1.5).calls.empty


def test_differences_are_saved(tmp_path):
    pooled = call_changes(pool_differences([compared("chrA"), compared("chrB")]), min_change=0.2)
    hic.save(pooled, tmp_path / "found.hicproj")
    loaded = hic.load(tmp_path / "found.hicproj")
    assert loaded.summary == pooled.summary
    pd.testing.assert_frame_equal(call_changes(loaded).to_frame(), call_changes(pooled).to_frame())


def test_the_history_replays():
    parts = [compare_conditions(example(chrom), kinds=["boundary"]) for chrom in ("chrA", "chrB")]
    found = call_changes(pool_differences(parts), min_change=0.3)
    exec(hic.replay_script(found), names := {})
    *_, again = (one for one in names.values() if isinstance(one, type(found)))
    pd.testing.assert_frame_equal(again.to_frame(), found.to_frame())
    assert "Changes beyond 0.3 in log2" in hic.methods_text(found)


def test_each_further_condition_is_compared_with_the_first():
    first, second, third, fourth = example_maps()
    found = compare_conditions(
        {"wt": [first, second], "a": [third], "b": [fourth]}, kinds=["boundary"]
    )
    called = found.to_frame().query("called")
    assert called[["condition", "start"]].values.tolist() == [["a", 9_250_000], ["b", 9_250_000]]
    np.testing.assert_allclose(found.amplitudes["boundary"], 1, atol=0.1)
    assert "borrowed from wt" in found.summary


def test_one_against_one_gives_candidates():
    first, _, _, fourth = example_maps()
    found = compare_conditions({"wt": [first], "ko": [fourth]}, kinds=["boundary"])
    assert found.to_frame().query("called").start.tolist() == [9_250_000]
    assert "candidates: no replicates, typical replicate noise assumed" in found.summary
    assert np.isnan(found.global_changes[0].p)
    assert "p =" not in found.headline


def test_the_users_domains_are_tested_however_few_and_on_whatever_bins():
    listed = hic.read_annotation(hic.sample_path("simulated_domains.bed"))
    frame = compare_conditions(example(), listed, kinds=["domain"]).to_frame()
    np.testing.assert_allclose(
        frame.start, listed.table.query("chrom == 'chrA'").start, atol=25_000
    )
    fine = hic.Bins("chrA", 0, 40_000_000, 25_000)
    nested = hic.Domains(fine, np.array([40, 40]), np.array([60, 100]), np.ones(len(fine), bool))
    frame = compare_conditions(example(), nested, kinds=["domain"]).to_frame()
    assert frame[["start", "end"]].values.tolist() == [[1e6, 1.5e6], [1e6, 2.5e6]]
    with pytest.raises(hic.HicError, match="domains are of chrA, but the maps are of chrB"):
        compare_conditions(example("chrB"), nested)


def test_large_bins_leave_only_compartments():
    found = compare_conditions(example("chrA", 1_000_000))
    assert set(found.to_frame().kind) == {"compartment"}
    assert (
        "Boundaries, domains and cores were not tested: they need bins of 500 kb" in found.headline
    )


@pytest.mark.parametrize("depths", [(100, 300, 3000, 1000), (20_000,) * 4, (500, 5000)])
def test_maps_without_structure_have_no_changes(depths):
    found = compare_conditions(structureless(depths, bin_size=50_000))
    assert "core" in found.amplitudes
    assert not found.to_frame().called.any()
    assert "times as strong" not in found.headline


def test_replicates_that_differ_by_counting_noise_alone_are_pointed_out():
    deep = hic.read(hic.sample_path(), region="chrB", bin_size=50_000)
    first, second = (hic.split_reads(half, seed=1) for half in hic.split_reads(deep))
    found = compare_conditions({"a": first, "b": second}, kinds=["boundary"])
    assert found.caveats[0].startswith("The replicates of a and b differ by counting noise alone.")
    assert "counting noise" not in compared("chrA").summary


def test_a_sample_with_too_few_reads_is_named():
    with pytest.raises(hic.HicError, match="“second 1” has too few reads on chr1"):
        compare_conditions(structureless((500, 500, 5, 500)))


@pytest.mark.parametrize(
    ("chrom", "reads"), [("chrY", [5, 5, 0.002, 0.002]), ("chrUn", [0.002] * 4)]
)
def test_a_chromosome_that_samples_lack_is_untested_and_not_refused(chrom, reads):
    rng = np.random.default_rng(0)
    matrices = [np.triu(rng.poisson(mean, (200, 200))) for mean in reads]
    assert "were not tested" in compare_conditions(like_the_example(chrom, matrices)).headline


def test_one_condition_is_refused():
    with pytest.raises(hic.HicError, match="two conditions"):
        compare_conditions({"control": example()["control"]})


def test_comparing_can_be_cancelled():
    monitor = Monitor(on_progress=lambda stage, *_: stage == "Scoring domains" and monitor.cancel())
    with monitor.watching(), pytest.raises(hic.Cancelled):
        compare_conditions(example())
