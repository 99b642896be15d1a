"""Tuning, comparing and editing domains."""

import numpy as np
import pytest
from qtpy.QtCore import Qt

import napari_hic as hic
from napari_hic.matrix.smoothing import SMOOTHERS
from napari_hic.model.names import title_of
from napari_hic.tads.callers import CALLERS
from tests.every_result import assert_same


def intervals(domains):
    return domains.to_frame()[["start", "end"]].values.tolist()


def test_every_caller_follows_its_slider(on_coarse, coarse):
    user, tab = on_coarse, on_coarse.panel.domains_tab
    for name, caller in CALLERS.items():
        title = title_of(name)
        user.choose(tab.callers.chooser, title)
        user.click(tab.call_button)
        far = tab.slider.maximum() * 3 // 5
        user.slide(tab.slider, far // 2, far - 1, far)
        tuned = user.result(title)
        setting = next(iter(tuned.history.parameters))
        assert_same(
            tuned, caller(hic.normalize(coarse), **{setting: tab.slider.setting}), histories=False
        )
        assert user.viewer.layers[title].nshapes == len(tuned)
        assert tuned.signal is None or user.workspace.shown.scene.rows[0].content is tuned.signal
    user.click(user.section("compare-domains").button)
    assert user.result("Comparison").names == tuple(map(title_of, CALLERS))
    user.drop_tracks()
    user.click(user.section("enrichment").button)
    assert user.panel.plots.chooser.currentText() == "Enrichment"


def test_nested_levels_the_likelihood_curve_and_keeping_a_call(on_coarse, coarse):
    user, tab = on_coarse, on_coarse.panel.domains_tab
    user.choose(tab.callers.chooser, "CaTCH")
    user.click(tab.levels.button)
    assert intervals(user.result("CaTCH levels")) == intervals(
        hic.catch_levels(hic.normalize(coarse))
    )
    user.choose(tab.callers.chooser, "HiCseg")
    user.click(tab.call_button)
    user.click(tab.keep_button)
    user.click(tab.callers.form.fields["curve"].native)
    user.click(tab.call_button)
    assert sum(layer.name.startswith("HiCseg") for layer in user.viewer.layers) == 2
    assert user.panel.plots.chooser.currentText() == "Likelihood (HiCseg)"


def test_every_normalization_and_smoother_reaches_the_callers(on_coarse):
    user, tab = on_coarse, on_coarse.panel.map_tab
    user.choose(tab.normalization.fields["method"].native, "ICE")
    assert tab.masking.text().startswith("Normalized by ICE")
    user.panel.domains_tab.confidence_form.set_values({"resamples": 5})
    user.click(user.panel.domains_tab.confidence_button)
    steps = user.result("TopDom confidence").history.steps()
    assert [step.parameters["method"] for step in steps if step.function == "normalize"] == ["ice"]
    user.workspace.remove(*user.workspace.entries)
    for at, name in enumerate(SMOOTHERS):
        user.choose(
            user.panel.smoothing_tab.smoothing.form.chooser,
            user.panel.smoothing_tab.smoothing.form.chooser.itemText(at),
        )
        user.click(user.panel.smoothing_tab.smoothing.button)
        assert user.workspace.map.computed.history.function == name
        assert [layer.name for layer in user.viewer.layers if layer.visible] == [user.map_name]
    user.click(user.panel.domains_tab.call_button)
    steps = list(user.result("TopDom (Box filter)").history.steps())
    assert [step.function for step in steps] == ["read", "normalize", "box_filter", "topdom"]
    assert steps[1].parameters["method"] == "ice"


def test_the_table_sorts_and_goes_to_a_domain(on_coarse):
    user, table = on_coarse, on_coarse.panel.domains_tab.table
    user.click(user.panel.domains_tab.call_button)
    table.sortByColumn(2, Qt.SortOrder.DescendingOrder)
    user.click(table.viewport(), table.visualRect(table.model().index(0, 0)).center())
    domains = user.result("TopDom")
    largest = np.array(intervals(domains))[domains.sizes_bp == domains.sizes_bp.max()]
    assert np.abs(largest.mean(axis=1) - np.mean(user.session.viewport.span())).min() < 1000


@pytest.mark.parametrize("triangle", [False, True])
def test_domains_are_edited_by_mouse_with_undo(on_coarse, triangle):
    user, tab = on_coarse, on_coarse.panel.domains_tab
    if triangle:
        user.click(user.panel.map_tab.triangles.triangle)
    user.click(tab.call_button)
    called, size = intervals(user.result("TopDom")), user.result("TopDom").bins.bin_size
    at = next(
        i
        for i in range(2, len(called) - 1)
        if called[i][1] - called[i][0] > 8 * size and called[i][1] == called[i + 1][0]
    )
    (a, b), (_, c), chrom = called[at], called[at + 1], user.workspace.view.chrom
    user.go(f"{chrom}:{a - 9 * size}-{c + 9 * size}")
    place = user.session.viewport.span()

    def use(tool, *points):
        user.click(tab.editor.tools[tool])
        user.drag_on_map(*points)
        edited = intervals(user.result("TopDom, edited"))
        assert [pair for pair in edited if pair[1] <= a or pair[0] >= c] == called[:at] + called[
            at + 2 :
        ]
        return [pair for pair in edited if a <= pair[0] < c]

    near, moved, cut = a + 3.5 * size, b - 2 * size, a + 2 * size
    assert use("Move", (near, b), (near, b - size), (near, b - 2.2 * size)) == [
        [a, moved],
        [moved, c],
    ]
    assert use("Split", (cut - 9, cut + 9)) == [[a, cut], [cut, moved], [moved, c]]
    assert use("Merge", (near, moved)) == [[a, cut], [cut, c]]
    assert use("Delete", (near, near + size)) == [[a, cut]]
    assert use("Add", (moved, moved), (b, b), (c, c)) == [[a, cut], [moved, c]]
    assert user.session.viewport.span() == pytest.approx(place, abs=size)
    assert "edited" in tab.summary.text()

    edited = user.result("TopDom, edited")
    user.slide(tab.slider, 12)
    assert user.result("TopDom, edited") is edited
    user.press(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert len(user.result("TopDom, edited")) == len(edited) - 1
    for _ in range(4):
        user.click(tab.editor.undo_button)
    assert "TopDom, edited" not in user.viewer.layers
    assert user.viewer.layers["TopDom"].visible
    assert user.result("TopDom").history.parameters["window"] == 12


def test_shapes_changed_with_naparis_own_tools_snap_to_the_diagonal(on_coarse):
    user = on_coarse
    user.click(user.panel.domains_tab.call_button)
    called, layer = intervals(user.result("TopDom")), user.viewer.layers["TopDom"]
    shapes = layer.data
    shapes[-1][:, 1] = np.minimum(shapes[-1][:, 1], called[-1][1] / 1000 - 157)
    layer.data = shapes
    user.wait()
    size = user.result("TopDom").bins.bin_size
    end = round((called[-1][1] - 157_000) / size) * size
    assert intervals(user.result("TopDom, edited")) == [*called[:-1], [called[-1][0], end]]


def test_all_chromosomes_run_in_the_background(on_coarse):
    user = on_coarse
    user.choose(user.panel.scope, "all chromosomes")
    user.click(user.panel.domains_tab.call_button)
    user.choose(user.panel.navigator.chromosomes, "chrA")
    size = user.result("TopDom").bins.bin_size
    expected = hic.topdom(hic.normalize(hic.read(hic.sample_path(), region="chrA", bin_size=size)))
    assert intervals(user.result("TopDom")) == intervals(expected)


def test_calling_everywhere_again_drops_the_confidence_of_the_old_calls(on_coarse):
    user, tab = on_coarse, on_coarse.panel.domains_tab
    user.choose(user.panel.scope, "all chromosomes")
    tab.confidence_form.set_values({"resamples": 5})
    for control, expected in ((tab.confidence_button, 2), (tab.call_button, 0)):
        user.click(control)
        assert sum(e.name == "TopDom confidence" for e in user.workspace.entries) == expected
