"""Loops and virtual 4C, by mouse and keyboard."""

import numpy as np
import pytest
from qtpy.QtCore import Qt

import napari_hic as hic
from tests.every_result import assert_same

LOOPS, GENES = (hic.sample_path(f"simulated_{name}") for name in ("loops.bedpe", "genes.bed"))


def counts(chrom, bin_size=25_000):
    return hic.read(hic.sample_path(), region=chrom, bin_size=bin_size)


def row_names(user):
    return [row.name for row in user.workspace.shown.scene.rows]


def test_loops_are_called_tuned_visited_and_saved(user, answers, tmp_path):
    user.drop(hic.sample_path())
    tab = user.panel.loops_tab
    user.choose(user.panel.scope, "all chromosomes")
    user.click(tab.call_button)
    assert_same(user.result("Loops"), hic.call_loops(counts("chrA")))
    assert "deep enough for loops" in tab.summary.text()
    before = len(user.boxes("Loops"))
    user.slide(tab.slider, 3, 0)
    loops = user.result("Loops")
    assert_same(loops, hic.call_loops(counts("chrA"), max_q=0.001))
    assert before > len(user.boxes("Loops")) == len(loops) == tab.table.model().rowCount()
    assert [row.content for row in user.workspace.shown.scene.rows] == [loops]

    tab.table.sortByColumn(3, Qt.SortOrder.DescendingOrder)
    user.click(tab.table.viewport(), tab.table.visualRect(tab.table.model().index(0, 0)).center())
    strongest = loops.anchors[loops.scores["enrichment"].argmax()]
    assert np.mean(user.session.viewport.span()) == pytest.approx(strongest.mean(), abs=1000)
    assert "loop, q" in user.hover_on_map(*strongest.reshape(2, 2).mean(axis=1))

    user.go("chrB")
    assert_same(user.result("Loops"), hic.call_loops(counts("chrB"), max_q=0.001))
    answers.paths.append(tmp_path / "work.hicproj")
    user.panel.projects.save_as(wait=True)
    user.start_afresh()
    user.drop(tmp_path / "work.hicproj")
    assert tab.form.value("max_q") == 0.001
    user.slide(tab.slider, 6)
    assert_same(user.result("Loops"), hic.call_loops(counts("chrB")))


def test_loaded_loops_get_arcs_a_table_and_their_convergence(on_coarse, tmp_path):
    user, tab, listed = on_coarse, on_coarse.panel.loops_tab, hic.read_annotation(LOOPS)
    user.click(tab.call_button)
    assert "100 kb are too coarse" in user.message
    user.drop(LOOPS)
    here = listed.table[listed.table["chrom"] == "chrB"]
    assert (tab.table.model().rowCount(), len(row_names(user))) == (len(here), 1)
    assert tab.convergence.text().startswith("Open CTCF motifs")
    sites = [(at, "+") for at in here["start"]] + [(at, "-") for at in here["start2"]]
    lines = [f"chrB\t{at + 99}\t{at + 118}\tCTCF\t5\t{strand}\n" for at, strand in sites]
    (tmp_path / "ctcf.bed").write_text("".join(lines))
    user.drop(tmp_path / "ctcf.bed")
    assert tab.convergence.text().startswith("100% are convergent, where chance gives")
    user.go("chrA")
    assert tab.table.model().rowCount() == len(listed.table) - len(here)
    assert tab.convergence.text().startswith("None of")


def test_virtual_4c_gives_each_map_a_track_at_one_bin_size(user, coarse_path, tmp_path):
    (other := tmp_path / "coarse.cool").write_bytes(coarse_path.read_bytes())
    user.drop(other)
    user.drop(hic.sample_path())
    controls, genes = user.panel.loops_tab.viewpoint, hic.read_annotation(GENES)
    name, titles = genes.table["name"].iloc[-20], ["Virtual 4C (coarse)", "Virtual 4C (simulated)"]
    user.type(controls.field, name)
    assert "needs a file of genes" in user.message
    user.drop(GENES)
    user.click(controls.show_button)
    assert (user.workspace.view.chrom, row_names(user)[:2]) == ("chrB", titles)
    wanted = hic.virtual_4c(counts("chrB", 100_000), genes, viewpoint=name)
    for title in titles:
        assert_same(user.result(title), wanted, histories=False)

    user.go("chrB:0-6M")
    user.click(controls.pick_button)
    user.drag_on_map((1_000_000, 4_250_000))
    assert row_names(user)[:-1] == titles
    assert {user.result(title).viewpoint.start for title in titles} == {4_200_000}
    user.drag_on_map((1_000_000, 2_000_000), (1_000_000, 2_500_000), (1_000_000, 3_000_000))
    user.click(user.panel.tabs.buttons.button(0))
    user.drag_on_map((1_000_000, 2_000_000))
    assert {user.result(title).viewpoint.start for title in titles} == {4_200_000}
