"""Pile-ups and saddles, by clicking."""

import pytest

import napari_hic as hic

SHEET = hic.sample_path("conditions/samples.csv")


def test_called_loops_are_piled_up_on_held_out_reads(on_sample, coarse_path):
    user, section = on_sample, on_sample.section("pileup")
    sample = user.map_name
    user.drop(coarse_path)
    user.choose(user.panel.maps, sample)
    user.choose(user.panel.scope, "all chromosomes")
    user.click(user.panel.loops_tab.call_button)
    assert section.choosers["features"].currentText().startswith("Loops")
    user.click(section.button)
    (entry,) = user.workspace.here(hic.Pileup)
    found = entry.value
    assert (found.chroms, len(found.panels), entry.chrom) == (("chrA", "chrB"), 1, "")
    assert found.held_out is not None
    assert found.score > 1.5
    assert found.control_score == pytest.approx(1, abs=0.1)
    assert user.plot.subject.value is found
    assert found.summary in user.message


def test_conditions_stand_side_by_side(user):
    user.drop(SHEET)
    user.click(user.panel.domains_tab.call_button)
    user.choose(user.panel.maps, "knockout_rep2")
    user.click(user.section("pileup").button)
    user.click(user.section("saddle").button)
    for kind in (hic.Pileup, hic.Saddle):
        (entry,) = user.workspace.here(kind)
        assert [panel.name for panel in entry.value.panels] == ["control", "knockout"]
        assert all(panel.score > 1.2 > panel.control_score for panel in entry.value.panels)
    assert user.plot.subject.value is entry.value
