"""From dropping the replicates to looking at a change."""

import numpy as np
import pandas as pd
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest

import napari_hic as hic

FOLDER = hic.sample_path("conditions/samples.csv").parent
PLANTED = pd.read_csv(
    FOLDER / "planted_changes.bed", sep="\t", names=["chrom", "start", "end", "what"]
)


def listed(table):
    model = table.model()
    titles = [
        model.headerData(at, Qt.Orientation.Horizontal, 0) for at in range(model.columnCount())
    ]
    return [
        {title: model.index(row, at).data() for at, title in enumerate(titles)}
        for row in range(model.rowCount())
    ]


def click_cell(user, table, row, column=0):
    user.reveal(table)
    user.click(table.viewport(), table.visualRect(table.model().index(row, column)).center())


def set_condition(user, row, text):
    table = user.panel.conditions_tab.samples
    click_cell(user, table, row, 1)
    editor = table.indexWidget(table.model().index(row, 1))
    editor.selectAll()
    QTest.keyClick(editor, Qt.Key.Key_Delete)
    QTest.keyClicks(editor, text)
    QTest.keyClick(editor, Qt.Key.Key_Return)
    user.wait()


def test_the_planted_changes_are_found_and_shown(user, answers, tmp_path):
    tab = user.panel.conditions_tab
    user.drop(*sorted(FOLDER.glob("*.cool"), reverse=True))
    assert answers.questions == []
    assert tab.isVisible()
    assert [row["Condition"] for row in listed(tab.samples)] == ["control"] * 2 + ["knockout"] * 2
    user.click(tab.check.button)
    assert tab.agreement.text().startswith("No sample sits with the wrong condition.")
    assert user.panel.plots.chooser.currentText().startswith("Replicates")

    user.click(tab.compare.button)
    found = user.result("Changes (4 maps)")
    assert {bins.chrom for bins in found.chromosomes} == {"chrA", "chrB"}
    assert "times as strong" in tab.headline.text()
    calls = found.calls.sort_values("start")
    assert calls[["chrom", "kind"]].values.tolist() == [
        ["chrA", "boundary"],
        ["chrA", "compartment"],
    ]
    near = np.abs(calls[["start", "end"]].to_numpy() - PLANTED[["start", "end"]].to_numpy())
    assert near.max() <= 2 * found.bin_size
    assert len(listed(tab.table)) == 2
    user.choose(tab.listing, "boundaries")
    assert [row["what"] for row in listed(tab.table)] == ["weaker boundary"]
    assert len(user.viewer.layers["Changes (4 maps)"].data) == 1
    user.choose(tab.listing, "all that were tested")
    assert len(listed(tab.table)) == len(found.to_frame())
    user.choose(tab.listing, "all kinds")

    user.choose(user.panel.navigator.chromosomes, "chrB")
    click_cell(user, tab.table, [row["what"] for row in listed(tab.table)].index("weaker boundary"))
    shown, region = user.workspace.shown, user.session.visible_region()
    assert [user.workspace.name_of(one) for one in shown.strips] == ["control", "knockout"]
    assert region.chrom == "chrA"
    assert region.start < PLANTED.start[0] < region.end < region.start + 6e6
    replicates = [hic.read(path, region="chrA") for path in FOLDER.glob("knockout*.cool")]
    summed = user.workspace.piece(of=shown.strips[1])
    assert summed.counts().upper.sum() == sum(one.upper.sum() for one in replicates)
    assert [row.key[1] for row in shown.scene.rows] == ["Changes", "Boundary strength"]
    assert [len(panel.outlines) for panel in user.session.region_view().panels] == [1, 1]

    user.point_in_plot(lambda change: change.called and change.kind == "compartment")
    assert user.session.visible_region().start > PLANTED.start[0]
    assert user.workspace.shown.scene.rows[-1].key[1] == "Compartment score"
    assert len(listed(tab.samples)) == 4  # The sums are no samples.

    user.slide(tab.slider, 100, tab.slider.maximum())
    assert listed(tab.table) == []
    user.slide(tab.slider, 20)
    again = user.result("Changes (4 maps)")
    pd.testing.assert_frame_equal(again.to_frame(), found.to_frame())
    assert [step.function for step in again.history.steps()].count("call_changes") == 1

    answers.paths.append(path := tmp_path / "work.hicproj")
    user.click(user.panel.save_tab.save_button)
    user.start_afresh()
    user.drop(path)
    assert [user.workspace.name_of(one) for one in user.workspace.shown.strips] == [
        "control",
        "knockout",
    ]
    click_cell(user, tab.table, 0)
    assert len(user.workspace.files) == 6


def test_a_second_comparison_takes_the_place_of_the_first(user):
    tab = user.panel.conditions_tab
    user.viewer.open_sample("napari-hic", "conditions")
    user.wait()
    tab.compare.form.set_values({"kinds": ["boundary"]})
    user.click(tab.compare.button)
    set_condition(user, 1, "")
    set_condition(user, 3, "")
    user.choose(tab.reference, "knockout")
    user.click(tab.compare.button)
    (entry,) = user.workspace.here(hic.Differences)
    assert entry.value.samples == ("knockout_rep1", "control_rep1")
    assert "andidates" in tab.caveats.text()
    assert [row["what"] for row in listed(tab.table)] == ["stronger boundary"]
    set_condition(user, 2, "CONTROL")
    user.click(tab.compare.button)
    assert "at least two conditions" in user.message


def test_a_conditions_name_follows_its_maps_when_labels_are_corrected(user):
    tab, workspace = user.panel.conditions_tab, user.workspace
    user.drop(FOLDER / "samples.csv")
    maps = list(user.session.samples.conditions)
    tab.compare.form.set_values({"kinds": ["boundary"]})

    def compare_as(*labels):
        for one, label in zip(maps, labels, strict=True):
            user.session.samples.assign(one, label)
        assert tab.outdated.isVisibleTo(tab) == bool(user.named("Changes (4 maps)"))
        user.click(tab.compare.button)
        assert not tab.outdated.isVisible()
        user.choose(tab.listing, "all that were tested")
        click_cell(user, tab.table, 0)
        return {
            workspace.name_of(one): sorted(map(maps.index, one.files.replicates))
            for one in workspace.files.values()
            if one.files.replicates
        }

    assert compare_as("wt", "ko", "wt", "ko") == {"wt": [0, 2], "ko": [1, 3]}
    user.click(user.panel.domains_tab.call_button)
    aside = {"earlier wt": [0, 2]}
    assert compare_as("ko", "ko", "wt", "wt") == {"wt": [2, 3], "ko": [0, 1]} | aside
    assert compare_as("wt", "wt", "ko", "ko") == {"wt": [0, 1], "ko": [2, 3]} | aside

    workspace.close(workspace.files[maps[0]])
    click_cell(user, tab.table, 1)
    assert [workspace.name_of(one) for one in workspace.shown.strips] == ["wt", "ko"]
