"""Several chromosomes, maps and conditions, through the recipes."""

from functools import partial

import numpy as np
import pytest

import napari_hic as hic
from napari_hic.io.opening_maps import open_map
from napari_hic.studies.averages.average import pool_averages
from napari_hic.studies.averages.pileup import pileup
from napari_hic.studies.averages.saddle import saddle
from napari_hic.studies.recipes.averages import pile_up, saddle_plot
from napari_hic.studies.running.piece import Piece
from tests import controls
from tests.every_result import assert_same


@pytest.fixture(scope="module")
def loops():
    return hic.read_annotation(hic.sample_path("simulated_loops.bedpe"))


def sample(region, bin_size=25_000):
    return hic.read(hic.sample_path(), region=region, bin_size=bin_size)


def test_chromosomes_pool_by_their_pixels_and_an_empty_one_changes_nothing(loops, tmp_path):
    each = [pileup(sample(region), loops) for region in ("chrA:0-20M", "chrB", "chrA:0-600k")]
    whole = pool_averages(each)
    assert np.isnan(each[2].score)
    assert whole.sums.used == each[0].sums.used + each[1].sums.used
    pictures, weights = zip(
        *((o.panels[0].values, o.sums.pixels[0, 0]) for o in each[:2]), strict=True
    )
    np.testing.assert_allclose(whole.panels[0].values, np.average(pictures, 0, weights))
    assert (whole.chrom, whole.caution) == ("", "")
    hic.save(whole, tmp_path / "whole.hicproj")
    assert_same(hic.load(tmp_path / "whole.hicproj"), whole)
    with pytest.raises(hic.HicError, match="one kind, bin size"):
        pool_averages([each[0], pileup(sample("chrB"), loops, flank=5)])


def test_a_scaffold_without_a_saddle_leaves_the_genome_oriented_and_held_out():
    genes = hic.read_annotation(hic.sample_path("simulated_genes.bed"))
    maps = [sample(region, 250_000) for region in ("chrB:0-1M", "chrA")]
    each = [saddle(one, orient_by=genes.to_track(one.bins)) for one in maps]
    whole = pool_averages(each)
    assert whole.oriented
    assert whole.summary == each[1].summary


def test_replicates_pool_into_a_panel_and_keep_their_own_scores(loops):
    counts = sample("chrA:0-20M")
    first, second = hic.split_reads(counts)
    maps, names = [first, controls.fitted(counts), second], ["wt 1", "ko 1", "wt 2"]
    found = pileup(maps, loops, names=names, conditions=["wt", "ko", "wt"])
    (wild, knockout), alone = found.panels, [pileup(one, loops).score for one in maps]
    assert wild.replicates == (("wt 1", alone[0]), ("wt 2", alone[2]))
    assert min(alone[::2]) < wild.score < max(alone[::2])
    assert (knockout.name, knockout.score, knockout.replicates) == ("ko", alone[1], ())
    frame = found.to_frame()
    assert frame.panel.tolist() == ["wt", "wt", "wt", "ko"]
    assert frame["map"].tolist() == ["", "wt 1", "wt 2", "ko 1"]
    assert frame.score.tolist() == [wild.score, alone[0], alone[2], alone[1]]


def test_saddles_side_by_side_follow_compartments_not_depth_or_order(chr10):
    maps = [controls.fitted(chr10, 2000), hic.subsample(chr10, fraction=0.02), chr10]
    flat, shallow, deep = (panel.score for panel in saddle(maps).panels)
    assert flat == pytest.approx(1, abs=0.05)
    assert shallow == pytest.approx(deep, rel=0.05)
    assert saddle(maps[::-1]).strength == pytest.approx(deep, rel=0.02)


def test_the_recipes_read_the_bins_that_holding_out_needs():
    opened = open_map([str(hic.sample_path())])
    pieces = [Piece(opened, opened.bins("chrB", 250_000), name="wt 1", condition="wt")]
    fine = hic.normalize(sample("chrB", 100_000))
    piled = pile_up(pieces, hic.topdom(fine), partial(pileup))
    (ranked,) = saddle_plot(pieces, partial(saddle), hic.compartments(fine)).values()
    for found in (piled, ranked):
        assert (found.bin_size, found.names, found.conditions) == (100_000, ("wt 1",), ("wt",))
        assert found.to_frame().reads.tolist() == ["held out", "all"]
