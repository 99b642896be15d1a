"""Room for the map, rulers, places, track styles, the figure dialog and the words."""

import re
import shutil

import numpy as np
import pytest
from qtpy.QtCore import QPoint, Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QAbstractButton, QComboBox, QLabel

import napari_hic as hic
from napari_hic.gui.napari_internals import canvas_widget
from napari_hic.gui.widgets.figure_dialog import FigureDialog


@pytest.fixture
def with_tracks(on_coarse):
    on_coarse.drop_tracks()
    return on_coarse


def rows(user):
    return user.workspace.shown.scene.rows


def test_the_map_keeps_its_room_beside_three_tracks_and_a_plot(with_tracks):
    user, canvas = with_tracks, canvas_widget(with_tracks.viewer)
    user.click(user.section("compartments").button)
    user.click(user.section("decay").button)
    assert len(rows(user)) == 3
    assert user.panel.plots.isVisible()
    for size, least in (((1920, 1080), 750), ((1366, 768), 480)):
        user.window.resize(*size)
        user.wait(0.2)
        assert (user.window.width(), user.window.height()) == size
        assert min(canvas.width(), canvas.height()) >= least


def test_the_rulers_and_the_crosshair_follow_the_map(with_tracks):
    user, docks = with_tracks, with_tracks.panel.docks
    user.go("chrA:2M-6M x chrB:10M-14M")
    canvas = canvas_widget(user.viewer)
    point = canvas.mapToGlobal(user.pixel_of(4_000_000, 12_000_000))
    for ruler, chrom, text in (
        (docks.ruler, "chrA", "4 Mb"),
        (docks.tracks.ruler, "chrB", "12 Mb"),
    ):
        places = {text: middle for middle, text, _ in ruler.labels()}
        at = ruler.mapFromGlobal(point)
        assert chrom in places
        assert places[text] == pytest.approx(at.y() if chrom == "chrA" else at.x(), abs=1)
    user.go("chrB:10M-14M")
    user.hover_on_map(11_000_000, 13_000_000)
    below = docks.tracks.mapTo(user.window, QPoint(0, 5)).y()
    marks = [
        line.x() for line in docks.crosshair.lines if line.isVisible() and line.y() > below - 9
    ]
    wanted = [canvas.mapTo(user.window, user.pixel_of(at, at)).x() for at in (11e6, 13e6)]
    assert marks == pytest.approx(wanted, abs=1.5)


def test_a_gene_is_completed_and_marked_and_places_are_remembered(with_tracks, answers, tmp_path):
    user, navigator = with_tracks, with_tracks.panel.navigator
    places, start = navigator.places, navigator.locus.text()
    navigator.locus.setFocus()
    navigator.locus.clear()
    QTest.keyClicks(navigator.locus, "sim20")
    popup = navigator.completer.popup()
    second = popup.model().index(1, 0)
    assert second.data() == "SIM200"
    QTest.mouseClick(
        popup.viewport(), Qt.MouseButton.LeftButton, pos=popup.visualRect(second).center()
    )
    user.wait()
    assert (user.workspace.view.marked, user.workspace.view.chrom) == ("SIM200", "chrA")
    gene = navigator.locus.text()
    answers.choices.append(["my gene & more"])
    user.click(places.bookmarks)
    user.pick(places.menu, "Bookmark")
    for control, expected in ((places.back, start), (places.forward, gene), (places.back, start)):
        user.click(control)
        assert navigator.locus.text() == expected
    answers.paths.append(path := tmp_path / "marks.hicproj")
    user.click(user.panel.save_tab.save_button)
    user.start_afresh()
    user.drop(path)
    assert not places.back.isEnabled()
    user.click(places.bookmarks)
    user.pick(places.menu, "my gene && more")
    assert navigator.locus.text() == gene


def test_track_styles_are_set_by_mouse_and_last(with_tracks, answers, tmp_path):
    user = with_tracks
    user.click(user.panel.domains_tab.call_button)
    answers.choices += [["$ignal$"], ["-2", "1.5"], ["2", "1"]]
    user.style_track(rows(user)[0].name, "Rename")
    for steps in (["Color", "Red"], ["Height", "Tall"], ["Set the range"], ["Move down"]):
        user.style_track("$ignal$", *steps)
    user.style_track("$ignal$", "Set the range")
    assert "must be above its lowest" in user.message
    user.style_track(rows(user)[2].name, "Hide")
    answers.paths.append(path := tmp_path / "styles.hicproj")
    user.click(user.panel.save_tab.save_button)
    user.start_afresh()
    user.drop(path)
    user.go("chrA")
    user.click(user.panel.domains_tab.call_button)
    _, row = rows(user)
    assert (row.name, row.color, row.height, tuple(row.limits)) == (
        "$ignal$",
        "#d6453d",
        1.6,
        (-2, 1.5),
    )
    listed = user.panel.map_tab.tracks
    (hidden,) = [
        listed.item(at) for at in range(3) if listed.item(at).checkState() != Qt.CheckState.Checked
    ]
    user.click(listed.viewport(), listed.visualItemRect(hidden).topLeft() + QPoint(10, 8))
    assert len(rows(user)) == 3


def test_the_figure_dialog_previews_and_keeps_the_users_words(
    with_tracks, answers, tmp_path, monkeypatch, qtbot
):
    user, sizes = with_tracks, []

    def use(dialog):
        dialog.show()
        QTest.mouseClick(dialog.presets["One column"], Qt.MouseButton.LeftButton)
        for field, text in (
            (dialog.title, "My $title$"),
            ([*dialog.labels.values()][-1], "My label"),
        ):
            field.clear()
            QTest.keyClicks(field, text)
        qtbot.waitUntil(lambda: not dialog.runner.running, timeout=60_000)
        sizes.append(dialog.preview.pixmap().width())
        dialog.accept()
        return True

    monkeypatch.setattr(FigureDialog, "exec", use)
    answers.paths.append(path := tmp_path / "figure.svg")
    user.click(user.panel.save_tab.figure_button)
    text = path.read_text("utf-8")
    assert ">My $title$<" in text
    assert "My label" in text
    assert float(re.search(r'width="([\d.]+)pt"', text)[1]) == pytest.approx(
        89 / 25.4 * 72, abs=0.1
    )
    assert sizes[0] > 300


def test_a_file_of_an_unknown_layout_is_opened_as_the_user_says(user, answers, tmp_path):
    rng = np.random.default_rng(0)
    ends = np.sort(rng.integers(1, 2_000_000, (300, 2)))
    (path := tmp_path / "odd.txt").write_text(
        "".join(f"{a}\t{b}\tx\tchr1\tchr1\n" for a, b in ends)
    )
    answers.choices.append({"columns": "pos1,pos2,-,chrom1,chrom2"})
    answers.fields = {"bin_size": "100 kb"}
    user.drop(path)
    assert user.session.piece().counts().upper.sum() == 300
    assert user.message.startswith("Opened odd as a table of contacts")


def test_the_controls_speak_a_biologists_words(on_coarse):
    panel = on_coarse.panel
    texts = [one.text() for kind in (QLabel, QAbstractButton) for one in panel.findChildren(kind)]
    texts += [
        box.itemText(at) for box in panel.findChildren(QComboBox) for at in range(box.count())
    ]
    jargon = re.compile(r"^p$|_|Mad max|RW[SR]\d|^Tolerance|^Peak$|^Alpha|^Gamma")
    assert len(texts) > 200
    assert [text for text in texts if jargon.search(text)] == []


def test_the_window_says_what_communities_are_made_of(with_tracks):
    user, tab = with_tracks, with_tracks.panel.communities_tab
    tab.form.set_values({"alpha": 1.08, "gamma": 0.55, "runs": 20})
    user.click(tab.run_button)
    assert re.fullmatch(r"\d communities: .* Mb", tab.sizes.text())
    user.click(tab.compartments_button)
    assert set(re.findall(r"\d+% ([AB])", tab.make_up.text())) == {"A", "B"}
    assert user.panel.plots.chooser.currentText() == "What the communities are made of"
    user.drop(hic.sample_path("simulated_compartments.bed"))
    assert "simulated" in tab.make_up.text()


def test_a_long_file_name_does_not_widen_the_panel(user, coarse_path, tmp_path):
    width = user.panel.width()
    user.drop(shutil.copyfile(coarse_path, tmp_path / f"{'GSE63525GM12878' * 6}.cool"))
    user.click(user.panel.domains_tab.call_button)
    user.go("x" * 90)
    assert user.panel.width() == width
