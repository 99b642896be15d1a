"""Three pieces of real work, from start to finish."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from qtpy.QtGui import QCloseEvent
from qtpy.QtWidgets import QApplication

import napari_hic as hic
from napari_hic.cli.main import main
from napari_hic.model.region import format_length


def save(user, answers, control, path, result=None):
    if result:
        user.choose(user.panel.export_tab.results, result)
    answers.paths.append(path)
    user.click(control)
    assert user.message == f"Saved {path.name}."
    return path


def bed_rows(path):
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    return [[int(row[1]), int(row[2])] for row in rows if row[0].startswith("chr")]


def intervals(result):
    return result.to_frame()[["start", "end"]].values.tolist()


def test_inspect_tads(new_user, gm12878, answers, tmp_path):
    user = new_user()
    user.drop(gm12878 / "GM12878_replicate_chr20_25kb.cool")
    panel, tab, deep = user.panel, user.panel.domains_tab, user.workspace.view.map
    user.click(tab.call_button)
    assert user.clicks <= 3
    user.drop(
        gm12878 / "GSM733752_hg19_ctcf_GM12878.broadPeak.gz", gm12878 / "RefSeq_genes.hg19.bed.gz"
    )
    user.go("JAG1")
    user.slide(tab.slider, 12, 10)
    user.click(tab.confidence_button)
    every, confidence = user.result("TopDom"), user.result("TopDom confidence")
    assert len(np.unique(user.viewer.layers["TopDom"].edge_color, axis=0)) > 1
    user.slide(tab.threshold, tab.threshold.maximum() * 9 // 10)
    strong = user.result("TopDom")
    np.testing.assert_array_equal(strong.boundaries, confidence.edges[confidence.confidence >= 0.9])
    assert len(strong) < len(every)

    user.choose(tab.callers.chooser, "Insulation")
    user.click(tab.call_button)
    user.click(panel.map_tab.thin_button)
    user.click(tab.call_button)
    user.choose(panel.map_tab.second_map, deep)
    user.click(tab.comparisons.compare_button)
    assert len(user.result("Comparison (10% of the reads)").names) == 3

    user.choose(panel.maps, deep)
    user.choose(tab.in_use, "TopDom")
    user.click(tab.editor.tools["Split"])
    user.drag_on_map((10_600_000, 10_600_000))
    edited = user.result("TopDom, edited")
    assert len(edited) == len(strong) + 1
    saving = panel.export_tab
    bed = save(user, answers, saving.export_button, tmp_path / "tads.bed", "TopDom, edited")
    assert bed_rows(bed) == intervals(edited)
    save(user, answers, saving.figure_button, tmp_path / "jag1.pdf")

    answers.choices.append(None)
    user.window.close()
    assert "not saved" in answers.questions.pop()
    assert user.window.isVisible()
    project = save(user, answers, saving.save_button, tmp_path / "work.hicproj")
    names, place = [layer.name for layer in user.viewer.layers], panel.navigator.locus.text()
    colors = {
        name: drawn.color for name, drawn in user.session.result_layers.visible_outlines().items()
    }
    user.close()
    assert not answers.questions

    user = new_user()
    user.drop(project)
    assert intervals(user.result("TopDom, edited")) == intervals(edited)
    assert sorted(layer.name for layer in user.viewer.layers) == sorted(names)
    assert user.panel.navigator.locus.text() == place
    reopened = user.session.result_layers.visible_outlines()
    assert {name: drawn.color for name, drawn in reopened.items()} == colors
    assert user.viewer.layers.selection.active.name == deep


def test_find_robust_communities(on_chr10, gm12878, answers, tmp_path, five_chromosomes):
    user, tab, saving = on_chr10, on_chr10.panel.communities_tab, on_chr10.panel.export_tab
    user.click(tab.scales.find_button)
    assert user.clicks <= 3
    assert user.result("Landscape").kind == "robust"
    scales = tab.scales.list
    user.click(scales.viewport(), scales.visualItemRect(scales.item(1)).center())
    assert user.result("Landscape").ensemble.effective_size == pytest.approx(1e6, rel=0.3)

    user.drop(gm12878 / "GSE63525_GM12878_subcompartments.bed")
    user.click(tab.known.compare_button)
    user.point_in_plot(lambda setting: setting.alpha == 1.08)
    cores = user.result("Core communities")
    assert user.result("Landscape").ensemble.effective_size > 30e6
    user.choose(user.panel.plots.chooser, "Alluvial diagram, A/B")
    save(user, answers, user.panel.plots.save_button, tmp_path / "alluvial.pdf")
    bed = save(user, answers, saving.export_button, tmp_path / "cores.bed", "Core communities")
    assert bed_rows(bed) == intervals(cores)
    assert "Holmgren" in save(user, answers, saving.methods_button, tmp_path / "m.txt").read_text(
        "utf-8"
    )
    script = save(user, answers, saving.script_button, tmp_path / "again.py").read_text("utf-8")
    exec(script, replayed := {})
    np.testing.assert_array_equal(replayed["result"].labels, cores.labels)

    out = tmp_path / "all"
    assert (
        main(["scales", str(five_chromosomes), "-b", "500kb", "-o", str(out), "--figures", "none"])
        == 0
    )
    user.drop(next(out.glob("*.hicproj")))
    assert "“Core communities”" in answers.questions.pop()
    best = user.result("Robust scales").scales[0]
    size = format_length(best.effective_size).replace(" ", "")
    listed = pd.read_table(out / "Robust_scales.bed", header=None)
    wanted = intervals(hic.Partition(user.result("Robust scales").bins, best.core_labels))
    assert listed[listed[3].str.startswith(f"chr3_{size}_")][[1, 2]].values.tolist() == wanted
    for chrom in ("chr3", "chr19", "chr21", "chr22", "chr10"):
        user.go(chrom)
        assert user.panel.plots.isVisible()
    user.click(scales.viewport(), scales.visualItemRect(scales.item(0)).center())
    assert user.viewer.layers["Core communities"].nshapes


def test_the_window_and_the_command_give_the_same_results(on_sample, tmp_path):
    user, tab = on_sample, on_sample.panel.communities_tab
    user.go("chrB")
    user.choose(user.panel.bin_size, "100 kb")
    for control in (user.panel.domains_tab.call_button, tab.scales.find_button):
        user.click(control)
    user.type(tab.form.fields["size"], "2 Mb")
    user.type(tab.form.fields["alpha"], 0.75)
    user.click(tab.run_button)
    commands = {
        "TopDom": ["tads"],
        "Robust scales": ["scales"],
        "Core communities": ["landscape", "--size", "2Mb"],
    }
    for name, words in commands.items():
        where = ["-r", "chrB", "-b", "100kb", "-o", str(tmp_path / name), "--figures", "none"]
        assert main([*words, str(hic.sample_path()), *where]) == 0
        made = {e.name: e.value for e in hic.load(tmp_path / name / "project.hicproj").entries}
        pd.testing.assert_frame_equal(made[name].to_frame(), user.result(name).to_frame())


def test_decide_on_smoothing(user, shared, answers, tmp_path):
    tab = user.panel.smoothing_tab
    answers.choices.append("Yes, stack them")
    answers.fields = {"chrom": "chr22", "bin_size": "40 kb", "start": "16,920,000"}
    user.drop(*sorted((shared / "data/random-walk").glob("GM[0-9]*.tsv.gz")))
    assert [frame.name for frame in user.workspace.map.frames] == [f"GM{n}" for n in range(1, 15)]
    user.click(tab.assess_button)
    assessment = user.result("Smoothing check")
    assert len(assessment.cells) == 14
    verdict = assessment.verdicts["topdom"]
    assert tab.advice["topdom"].text() == "TopDom: smooth"
    assert tab.verdicts["topdom"].text().lower() == verdict.sentence.split(": ", 1)[1].lower()
    user.click(tab.apply_buttons["topdom"])
    name, firsts = f"TopDom on {verdict.smoothing}", []
    for cell in (0, 13):
        user.viewer.dims.set_current_step(0, cell)
        user.wait()
        firsts.append(intervals(user.result(name)))
    assert firsts[0] != firsts[1]
    assert firsts[1][0][0] >= 16_920_000
    saving = user.panel.export_tab
    assert (
        bed_rows(save(user, answers, saving.export_button, tmp_path / "cell.bed", name))
        == firsts[1]
    )
    user.click(tab.cells.frequency_button)
    assert user.result("Boundary frequency").history.parameters["smoothing"] == verdict.smoothing
    path = save(
        user, answers, saving.export_button, tmp_path / "all.bedgraph", "Boundary frequency"
    )
    assert len(bed_rows(path)) > 500
    save(user, answers, saving.save_button, tmp_path / "cells.hicproj")
    user.drop(tmp_path / "cells.hicproj")
    assert user.result("Smoothing check").summary == assessment.summary


def test_naparis_save_menu_exports_the_values_behind_layers(on_sample, tmp_path):
    user = on_sample
    user.click(user.panel.domains_tab.call_button)
    user.viewer.layers["TopDom"].save(str(tmp_path / "tads.bed"), plugin="napari-hic")
    assert bed_rows(tmp_path / "tads.bed") == intervals(user.result("TopDom"))
    user.viewer.layers[0].save(str(tmp_path / "map.cool"), plugin="napari-hic")
    assert (
        hic.read(tmp_path / "map.cool").upper != user.session.selection().counts().upper
    ).nnz == 0


def test_a_moved_source_is_asked_for_and_a_changed_one_noticed(user, answers, tmp_path):
    (first := tmp_path / "a.mcool").write_bytes(hic.sample_path().read_bytes())
    user.drop(first)
    project = save(user, answers, user.panel.export_tab.save_button, tmp_path / "p.hicproj")
    moved = first.rename(tmp_path / "b.mcool")
    with moved.open("ab") as file:
        file.write(b"\0")
    answers.choices.append("Find it…")
    answers.paths.append([moved])
    user.drop(project)
    assert "a.mcool" in answers.questions[0]
    assert user.message.startswith("b.mcool changed")
    assert user.workspace.map.source.path == str(moved)


def test_the_command_opens_the_viewer_on_a_file(tmp_path):
    script = f"""
import napari
from napari.settings import get_settings
from napari_hic.cli.main import main
from napari_hic.gui.panel import panel_of
from qtpy.QtWidgets import QApplication

def run():
    viewer = napari.current_viewer()
    while not viewer.layers or panel_of(viewer).session.runner.running:
        QApplication.processEvents()
    print(viewer.layers[0].name)
    viewer.close()

get_settings(path=None)
napari.run = run
main([{str(hic.sample_path())!r}])
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=120)
    assert printed.strip() == "simulated"


class FromTheCloseButton(QCloseEvent):
    def spontaneous(self):
        return True


def test_the_close_button_asks_once_about_unsaved_results(on_sample, answers):
    user, closed = on_sample, []
    user.click(user.panel.domains_tab.call_button)
    user.window.close = lambda: closed.append(True)
    for choice, expected in ((None, []), ("Discard", [True])):
        answers.choices.append(choice)
        QApplication.sendEvent(user.window, FromTheCloseButton())
        user.wait()
        assert "“TopDom”" in answers.questions.pop()
        assert closed == expected
    del user.window.close
