"""Three pieces of real work, from start to finish."""

import subprocess
import sys

import numpy as np
import pandas as pd
from qtpy.QtGui import QCloseEvent
from qtpy.QtWidgets import QApplication

import napari_hic as hic
from napari_hic.cli.main import main
from napari_hic.gui.state.runs import Run
from napari_hic.model.region import format_length
from napari_hic.model.runtime.progress import Monitor
from napari_hic.studies.smoothing_check.smoothings import SMOOTHINGS


def save(user, answers, control, path, result=None):
    if result:
        user.choose(user.panel.save_tab.results, result)
    answers.paths.append(path)
    user.click(control)
    assert user.message == f"Saved {path.name}."
    return path


def bed_rows(path):
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    return [[int(row[1]), int(row[2])] for row in rows if row[0].startswith("chr")]


def intervals(result):
    return result.to_frame()[["start", "end"]].values.tolist()


def test_inspect_tads(user, coarse_path, answers, tmp_path):
    user.drop(coarse_path)
    panel, tab, deep = user.panel, user.panel.domains_tab, user.map_name
    user.click(tab.call_button)
    assert user.clicks <= 3
    user.drop_tracks()
    user.go("chrA:8M-12M")
    tab.confidence_form.set_values({"resamples": 20})
    user.slide(tab.slider, 12, 10)
    user.click(tab.confidence_button)
    every, confidence = user.result("TopDom"), user.result("TopDom confidence")
    user.slide(tab.threshold, tab.threshold.maximum() * 9 // 10)
    strong = user.result("TopDom")
    np.testing.assert_array_equal(strong.boundaries, confidence.edges[confidence.confidence >= 0.9])
    assert len(strong) < len(every)

    user.choose(tab.callers.chooser, "Insulation")
    user.click(tab.call_button)
    user.click(user.section("thin").button)
    user.click(tab.call_button)
    user.choose(panel.map_tab.second_map, deep)
    user.click(user.section("compare-domains").button)
    assert len(user.result("Comparison (10% of the reads)").names) == 3

    user.choose(panel.maps, deep)
    user.choose(tab.in_use, "TopDom")
    user.click(tab.editor.tools["Split"])
    middle = next((a + b) // 2 for a, b in intervals(strong) if a > 8e6 and b - a > 2e5)
    user.drag_on_map((middle, middle))
    edited = user.result("TopDom, edited")
    assert len(edited) == len(strong) + 1
    saving = panel.save_tab
    bed = save(user, answers, saving.export_button, tmp_path / "tads.bed", "TopDom, edited")
    assert bed_rows(bed) == intervals(edited)
    save(user, answers, saving.figure_button, tmp_path / "jag1.pdf")

    answers.choices.append(None)
    user.window.close()
    assert "not saved" in answers.questions.pop()
    assert user.window.isVisible()
    project = save(user, answers, saving.save_button, tmp_path / "work.hicproj")
    names, place = [layer.name for layer in user.viewer.layers], panel.navigator.locus.text()
    colors = {one.entry.name: one.color for one in user.workspace.shown.scene.outlined}
    user.start_afresh()
    user.drop(project)
    assert intervals(user.result("TopDom, edited")) == intervals(edited)
    assert sorted(layer.name for layer in user.viewer.layers) == sorted(names)
    assert user.panel.navigator.locus.text() == place
    assert {one.entry.name: one.color for one in user.workspace.shown.scene.outlined} == colors
    assert user.viewer.layers.selection.active.name == deep


def test_a_scale_is_listed_once_confirmed_while_the_others_wait(on_coarse, coarse):
    session, scales, growing = on_coarse.session, on_coarse.panel.communities_tab.scales, []
    with Monitor(on_partial=growing.append).watching():
        hic.find_robust_scales(coarse)
    midway = next(one for one in growing if any(scale.runs == 200 for scale in one.scales))
    run = Run("Searching", dict, (session.piece(),), session.workspace.project)
    session.runs.show_unfinished(run, "Robust scales", midway)
    on_coarse.wait()
    texts = [scales.list.item(row).text() for row in range(scales.list.count())]
    (confirmed,) = (scale.headline for scale in midway.scales if scale.runs == 200)
    texts.remove(confirmed)
    assert {text.split(": ")[1] for text in texts} == {"not yet confirmed"}
    assert scales.remark.text().startswith("Unfinished")


def test_find_robust_communities(on_coarse, answers, tmp_path):
    user, tab, saving = on_coarse, on_coarse.panel.communities_tab, on_coarse.panel.save_tab
    user.click(tab.scales.find_button)
    assert user.clicks <= 3
    assert user.result("Landscape").kind == "robust"
    scales, found = tab.scales.list, user.result("Robust scales").scales
    user.click(scales.viewport(), scales.visualItemRect(scales.item(len(found) - 1)).center())
    assert user.result("Landscape").ensemble.effective_size == found[-1].effective_size

    user.drop(hic.sample_path("simulated_compartments.bed"))
    user.click(user.section("compare-annotation").button)
    best = user.result("Comparison with simulated_compartments").matches[0].setting
    user.point_in_plot(lambda setting: setting is best)
    cores = user.result("Core communities")
    assert user.result("Landscape").ensemble.gamma == best.gamma
    user.choose(user.panel.plots.chooser, "Alluvial diagram, ")
    save(user, answers, user.panel.plots.save_button, tmp_path / "alluvial.pdf")
    bed = save(user, answers, saving.export_button, tmp_path / "cores.bed", "Core communities")
    assert bed_rows(bed) == intervals(cores)
    assert "Holmgren" in save(user, answers, saving.methods_button, tmp_path / "m.txt").read_text(
        "utf-8"
    )
    script = save(user, answers, saving.script_button, tmp_path / "again.py").read_text("utf-8")
    exec(script, replayed := {})
    np.testing.assert_array_equal(replayed["result"].labels, cores.labels)

    out, words = tmp_path / "all", ["-b", "200kb", "--runs", "20", "--figures", "none"]
    assert main(["scales", str(hic.sample_path()), "-o", str(out), *words]) == 0
    user.drop(next(out.glob("*.hicproj")))
    assert "“Core communities”" in answers.questions.pop()
    best = user.result("Robust scales").scales[0]
    size = format_length(best.effective_size).replace(" ", "")
    listed = pd.read_table(out / "Robust_scales.bed", header=None)
    wanted = intervals(hic.Partition(user.result("Robust scales").bins, best.core_labels))
    assert listed[listed[3].str.startswith(f"chrA_{size}_")][[1, 2]].values.tolist() == wanted
    for chrom in ("chrB", "chrA"):
        user.go(chrom)
        assert user.panel.plots.isVisible()
    user.click(scales.viewport(), scales.visualItemRect(scales.item(0)).center())
    assert user.viewer.layers["Core communities"].nshapes


def test_decide_on_smoothing(user, answers, tmp_path):
    tab, stack = user.panel.smoothing_tab, hic.open_cells(hic.sample_path("simulated_cells.scool"))
    for number, cell in zip((1, 2, 3, 10, 11), stack, strict=False):
        np.savetxt(tmp_path / f"cell{number}.txt", cell.to_dense()[:150, :150], "%d")
    answers.choices.append("Yes, stack them")
    answers.fields = {"chrom": "chr22", "bin_size": "50 kb", "start": "16,900,000"}
    user.drop(*sorted(tmp_path.glob("cell*")))
    assert list(user.workspace.map.cells) == [f"cell{n}" for n in (1, 2, 3, 10, 11)]
    user.click(tab.assess_button)
    assessment = user.result("Smoothing check")
    assert len(assessment.cells) == 5
    verdict = assessment.verdicts["topdom"]
    assert tab.advice["topdom"].text() == f"TopDom: {verdict.advice}"
    user.click(tab.apply_buttons["topdom"])
    for at, cell in ((0, "cell1"), (4, "cell11")):
        user.slide(user.panel.cells.slider, at)
        domains = user.result(
            name := f"TopDom on {SMOOTHINGS[verdict.smoothing].description} ({cell})"
        )
        counts = hic.read(tmp_path / f"{cell}.txt", **answers.fields)
        assert intervals(domains) == intervals(assessment.apply(counts, "topdom")[1])
    saving = user.panel.save_tab
    assert bed_rows(
        save(user, answers, saving.export_button, tmp_path / "cell.bed", name)
    ) == intervals(domains)
    user.click(user.panel.cells_tab.frequency.button)
    assert user.result("Boundary frequency").history.parameters["smoothing"] == verdict.smoothing
    path = save(
        user, answers, saving.export_button, tmp_path / "all.bedgraph", "Boundary frequency"
    )
    assert len(bed_rows(path)) > 100
    save(user, answers, saving.save_button, tmp_path / "cells.hicproj")
    user.drop(tmp_path / "cells.hicproj")
    assert user.result("Smoothing check").summary == assessment.summary


def test_naparis_save_menu_exports_the_values_behind_layers(on_coarse, tmp_path):
    user = on_coarse
    user.click(user.panel.domains_tab.call_button)
    user.viewer.layers["TopDom"].save(str(tmp_path / "tads.bed"), plugin="napari-hic")
    assert bed_rows(tmp_path / "tads.bed") == intervals(user.result("TopDom"))
    user.viewer.layers[0].save(str(tmp_path / "map.cool"), plugin="napari-hic")
    assert (hic.read(tmp_path / "map.cool").upper != user.session.piece().counts().upper).nnz == 0


def test_a_moved_source_is_asked_for_and_a_changed_one_noticed(user, answers, tmp_path):
    (first := tmp_path / "a.mcool").write_bytes(hic.sample_path().read_bytes())
    user.drop(first)
    project = save(user, answers, user.panel.save_tab.save_button, tmp_path / "p.hicproj")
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


def test_the_close_button_asks_once_about_unsaved_results(on_coarse, answers):
    user, closed = on_coarse, []
    user.click(user.panel.domains_tab.call_button)
    user.window.close = lambda: closed.append(True)
    for choice, expected in ((None, []), ("Discard", [True])):
        answers.choices.append(choice)
        QApplication.sendEvent(user.window, FromTheCloseButton())
        user.wait()
        assert "“TopDom”" in answers.questions.pop()
        assert closed == expected
    del user.window.close
    user.close()
