import numpy as np
import pytest

import napari_hic as hic

SHEET = hic.sample_path("conditions/samples.csv")


def real(shared, *names):
    return {name: hic.read(shared / f"data/replicates/{name}_chr22_40kb.cool") for name in names}


def test_the_heat_map_is_hicrep_at_equal_depth():
    maps = hic.read_conditions(SHEET, region="chrB")
    first, second = maps["control"].values()
    found = hic.replicate_agreement(maps)
    assert found.samples == ("control_rep1", "control_rep2", "knockout_rep1", "knockout_rep2")
    assert found.reads[0] == first.upper.sum()
    np.testing.assert_array_equal(found.similarity, found.similarity.T)
    alone = hic.replicate_agreement({"control": [first, second]}).similarity[0, 1]
    assert alone == pytest.approx(hic.hicrep(first, second, match_depth=True).score, abs=0.01)


def test_a_swapped_sample_is_named(shared):
    gm = real(shared, "GM12878_HindIII_rep1", "GM12878_HindIII_rep2")
    imr = real(shared, "IMR90_HindIII_rep1", "IMR90_HindIII_rep2")
    assert hic.replicate_agreement({"GM": gm, "IMR": imr}).warnings == []
    stray = dict([imr.popitem()])
    found = hic.replicate_agreement({"GM": gm | stray, "IMR": imr})
    assert found.misplaced == {"IMR90_HindIII_rep2": "IMR"}
    assert "“IMR90_HindIII_rep2” is more like IMR" in found.summary
    assert found.to_frame()["sits_with"].tolist() == ["GM", "GM", "IMR", "IMR"]


@pytest.mark.parametrize("seed", range(3))
def test_no_sample_is_out_of_place_where_only_depth_differs(seed):
    rest, parts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000), []
    for at, share in enumerate((0.08, 0.3, 0.4, 0.9)):
        taken, rest = hic.split_reads(rest, fraction=share, seed=10 * seed + at)
        parts.append(taken)
    assert hic.replicate_agreement({"a": parts[:2], "b": parts[2:]}).misplaced == {}


def test_chromosomes_are_pooled():
    parts = [
        hic.replicate_agreement(hic.read_conditions(SHEET, region=c)) for c in ("chrB", "chrA")
    ]
    pooled = hic.pool_agreements(parts)
    np.testing.assert_array_equal(pooled.reads, parts[0].reads + parts[1].reads)
    low, high = np.sort([one.similarity[0, 2] for one in parts])
    assert low < pooled.similarity[0, 2] < high
    assert pooled.chrom == ""


def test_an_empty_sample_is_named():
    counts = hic.read(hic.sample_path(), region="chrB", bin_size=250_000)
    found = hic.replicate_agreement({"a": [counts], "b": [hic.subsample(counts, fraction=1e-9)]})
    assert found.summary == "“b 1” has too few reads on chrB to be compared."
