"""Layers, tracks, the panel and the hover text follow the state, whatever the user does."""

from random import Random

import numpy as np
import pytest
from qtpy.QtCore import Qt

import napari_hic as hic
from napari_hic.cli.main import main
from napari_hic.gui.canvas.hover import describe_point
from tests.gui.state.small_maps import BIN, origin


def assert_follows(user):
    shown, panel, layers = user.workspace.shown, user.panel, user.viewer.layers
    names = [user.workspace.name_of(one) for one in shown.maps.values()]
    outlined = {one.entry.name: one for one in shown.scene.outlined}
    assert sorted(layer.name for layer in layers) == sorted([*names, *outlined])
    if shown.map is None:
        return
    assert [name for name in names if layers[name].visible] == [user.map_name]
    assert panel.maps.currentText() == user.map_name
    assert panel.cells.isVisible() == bool(shown.cell and shown.home.cells)
    for name, one in outlined.items():
        assert layers[name].visible == one.entry.is_visible
        if one.entry.is_visible:
            starts = one.part.bins.position(one.part.starts)
            assert user.boxes(name)[:, 0].tolist() == starts.tolist()
    texts = [text.get_text() for text in panel.tracks.axes.texts]
    assert all(any(text.startswith(row.name) for text in texts) for row in shown.scene.rows)
    assert panel.tracks.canvas.isVisible() == bool(shown.scene.rows)
    counts, text = user.workspace.piece().counts(), describe_point(user.session, 150_000, 350_000)
    assert text.startswith(f"{shown.view.chrom}:100,000")
    if counts.kind == "counts":
        assert f"count {counts.to_dense()[1, 3]:,.0f}" in text
    in_use = shown.scene.domains
    if in_use and "domain" in text and shown.map.id not in in_use.entry.maps:
        assert in_use.entry.name in text


def test_a_random_walk_over_the_controls(user, small_maps, answers, tmp_path):
    random, panel = Random(3), user.panel
    user.drop(*small_maps["wt"])
    user.drop(small_maps["human genes"])
    answers.choices.append("Yes, stack them")
    user.drop(*small_maps["cells"])

    def choose(chooser):
        labels = [chooser.itemText(at) for at in range(chooser.count())]
        user.choose(chooser, random.choice([label for label in labels if label != "Genome"]))

    def rename():
        random.choice(list(user.viewer.layers)).name = random.choice(["mine", "ko", "TopDom"])

    def save_and_reopen():
        answers.paths.append(tmp_path / "walk.hicproj")
        user.click(panel.save_tab.save_button)
        user.drop(tmp_path / "walk.hicproj")

    steps = [
        lambda: user.drop(*small_maps[random.choice(["ko", "mouse"])]),
        lambda: choose(panel.maps),
        lambda: choose(panel.maps),
        lambda: choose(panel.navigator.chromosomes),
        lambda: user.click(panel.domains_tab.call_button),
        lambda: user.click(panel.domains_tab.call_button),
        lambda: user.click(user.section("thin").button),
        lambda: panel.cells.slider.setValue(random.randrange(3)),
        lambda: user.viewer.layers.remove(random.choice(list(user.viewer.layers))),
        rename,
        save_and_reopen,
    ]
    for step in [step for _ in range(2) for step in random.sample(steps, len(steps))]:
        (step if user.workspace.map else steps[0])()
        user.wait()
        assert_follows(user)


def test_a_discarded_setting_or_edit_ends_with_its_project(on_coarse, answers, tmp_path):
    user, tab = on_coarse, on_coarse.panel.domains_tab
    user.click(tab.call_button)
    saved = user.result("TopDom").history.parameters["window"]
    answers.paths.append(path := tmp_path / "work.hicproj")
    user.click(user.panel.save_tab.save_button)
    user.slide(tab.slider, saved + 3)
    user.click(tab.editor.tools["Delete"])
    user.drag_on_map((5_050_000, 5_050_000))
    assert user.named("TopDom, edited")
    user.drop(path)
    assert "“TopDom, edited”" in answers.questions.pop()
    user.press(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert [e.value.history.parameters["window"] for e in user.workspace.here(hic.Domains)] == [
        saved
    ]


def test_two_samples_keep_their_results_and_their_exports_apart(
    user, small_maps, answers, tmp_path
):
    user.workspace.show(scope="all chromosomes")
    for name in ("wt", "ko"):
        user.drop(*small_maps[name])
        user.click(user.panel.domains_tab.call_button)
    user.viewer.layers.remove("wt")
    user.click(user.panel.domains_tab.call_button)
    assert [origin(user.result(f"TopDom ({name})"))[0] for name in ("wt", "ko")] == ["wt", "ko"]
    user.choose(user.panel.save_tab.results, "TopDom (ko)")
    user.click(user.panel.save_tab.everywhere)
    answers.paths.append(path := tmp_path / "ko.bed")
    user.click(user.panel.save_tab.export_button)
    calls = [e.value for e in user.workspace.entries if origin(e.value)[0] == "ko"]
    hic.export(calls, tmp_path / "wanted.bed")
    assert len(calls) == 2
    assert path.read_text() == (tmp_path / "wanted.bed").read_text()
    user.drop(*small_maps["mouse"])
    assert [layer.name for layer in user.viewer.layers] == ["ko", "mouse"]
    user.drop(*small_maps["wt"])
    assert user.workspace.titled("TopDom").value is user.result("TopDom (wt)")


def test_a_derived_map_and_a_comparison_come_back_with_their_chromosome(on_coarse):
    user = on_coarse
    user.click(user.section("thin").button)
    thinned = user.map_name
    user.choose(user.panel.maps, "simulated")
    user.choose(user.panel.map_tab.second_map, thinned)
    for chrom, other in (("chrA", "nothing"), ("chrB", thinned)):
        user.go(chrom)
        assert [layer.name for layer in user.viewer.layers if layer.visible] == ["simulated"]
        assert user.panel.map_tab.second_map.currentText() == other
    user.viewer.layers[thinned].visible = True
    user.viewer.layers[thinned].name = "shallow"
    user.wait()
    assert user.panel.maps.currentText() == "shallow"
    assert [layer.name for layer in user.viewer.layers if layer.visible] == ["shallow"]


def test_cancelling_costs_no_finished_result(on_coarse, qtbot):
    user, tab = on_coarse, on_coarse.panel.domains_tab
    user.choose(user.panel.scope, "all chromosomes")
    tab.confidence_form.set_values({"resamples": 2})
    user.click(tab.confidence_button)
    before = list(user.workspace.entries)
    tab.confidence_form.set_values({"resamples": 100_000})
    user.click(tab.confidence_button, wait=False)
    qtbot.waitUntil(user.panel.status.cancel_button.isVisible)
    user.click(user.panel.status.cancel_button)
    assert user.workspace.entries == before
    assert len(user.workspace.everywhere(user.named("TopDom confidence"))) == 2


def test_a_saved_result_shows_only_on_its_chromosome(on_coarse, coarse, tmp_path):
    user = on_coarse
    hic.save(hic.boundary_confidence(coarse, resamples=2), tmp_path / "sure.hicproj")
    user.go("chrA")
    user.drop(tmp_path / "sure.hicproj")
    for chrom, is_shown in (("chrB", True), ("chrA", False)):
        assert user.workspace.view.chrom == chrom
        assert ("sure" in user.viewer.layers) == is_shown
        assert any("sure" in row.name for row in user.workspace.shown.scene.rows) == is_shown
        user.go("chrA")


@pytest.mark.parametrize(
    ("command", "options"),
    [("tads", ["--confidence", "--resamples", "3"]), ("compartments", []), ("landscape", [])],
)
def test_the_commands_figure_shows_what_the_window_does(
    on_coarse, coarse_path, command, options, tmp_path, monkeypatch
):
    user, drawn = on_coarse, []

    def note(figure, view, **_):
        (panel,) = view.panels
        boxes = {
            name: (one.boxes.tolist(), one.weak is None or one.weak.tolist())
            for name, one in panel.outlines.items()
        }
        values = np.nan_to_num(panel.picture.values(*panel.picture.level(BIN))).round(9)
        drawn.append((boxes, [row.name for row in view.track_rows], values.tolist()))

    monkeypatch.setattr("napari_hic.cli.figures.draw_view", note)
    place = [str(coarse_path), "-r", "chrB", "-o", str(tmp_path / "out")]
    assert main([command, *place, *options, "--figures", "png"]) == 0
    user.panel.domains_tab.confidence_form.set_values({"resamples": 3})
    user.panel.domains_tab.threshold.setValue(160)
    buttons = {
        "tads": user.panel.domains_tab.confidence_button,
        "compartments": user.section("compartments").button,
        "landscape": user.panel.communities_tab.run_button,
    }
    user.click(buttons[command])
    note(None, user.session.region_view())
    by_command, by_window = drawn
    assert by_command == by_window
    assert by_window[1]
