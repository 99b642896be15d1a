"""From a file to TADs and robust cores, by mouse."""

import threading

import numpy as np
import pytest

import napari_hic as hic
from napari_hic.gui.widgets.forms import Form
from napari_hic.matrix.smoothing import SMOOTHERS
from napari_hic.model.runtime.parameters import parameters_of
from napari_hic.tads.callers import CALLERS


def diagonal_boxes(table):
    return np.round(table[["start", "start", "end", "end"]].to_numpy(), -2)


def test_one_click_draws_tads_and_one_more_the_cores(on_coarse, coarse):
    user, balanced = on_coarse, hic.normalize(coarse)
    user.click(user.panel.domains_tab.call_button)
    np.testing.assert_array_equal(
        user.boxes("TopDom"), diagonal_boxes(hic.topdom(balanced).to_frame())
    )

    tab = user.panel.communities_tab
    user.click(tab.run_button)
    land = user.result("Landscape")
    assert len(land.ensemble) == 1000
    assert tab.verdict.text().startswith("Holds on redrawn reads")
    again = hic.louvain(balanced, gamma=land.ensemble.gamma, runs=20)
    np.testing.assert_array_equal(land.ensemble.partitions[:20], again.partitions)
    cores = hic.cores(land, cluster=land.cluster_sizes.argmax())
    is_core = user.viewer.layers["Core communities"].edge_color[:, 3] == 1
    np.testing.assert_array_equal(
        user.boxes("Core communities")[is_core], diagonal_boxes(cores.to_frame())
    )
    assert user.panel.plots.isVisible()
    assert "Q = " in user.point_in_plot(lambda peak: peak == 0, click=False)


def test_peaks_can_be_clicked_compared_and_regrouped_without_sampling(on_coarse, answers, tmp_path):
    user, tab = on_coarse, on_coarse.panel.communities_tab
    for name, text in {"alpha": 1.08, "gamma": 0.6, "runs": 100}.items():
        user.type(tab.form.fields[name], text)
    user.click(tab.run_button)
    runs = user.result("Landscape").ensemble
    largest, second = np.argsort(-user.result("Landscape").cluster_sizes, kind="stable")[:2]
    user.point_in_plot(lambda peak: peak == second)
    cores = user.result("Core communities")
    assert cores.cluster == second

    stretches = cores.to_frame()
    label = stretches["community"].mode()[0]
    at = int(stretches[stretches["community"] == label]["start"].iloc[0]) + 50_000
    user.drag_on_map((at, at))
    count, boxes = (stretches["community"] == label).sum(), user.boxes("Core communities")
    assert (boxes[:, 0] != boxes[:, 1]).sum() == count * (count - 1) // 2 > 0

    user.choose(tab.other_peak, f"{largest}: ")
    assert tab.other_peak.value == largest
    assert 0 < user.result("Bins that differ").share < 0.6
    assert "differently" in user.message
    user.type(tab.peak_form.fields["d_max"], 0.9)
    user.type(tab.core_form.fields["p"], 1)
    assert len(user.result("Landscape").centers) == 1
    assert user.result("Landscape").ensemble is runs
    assert user.result("Core communities").fraction < cores.fraction

    user.viewer.theme = "light"
    user.wait()
    assert min(user.plot.figure.get_facecolor()) > 0.8
    for name, signature in {"a.pdf": b"%PDF", "a.svg": b"<?xml", "a.png": b"\x89PNG"}.items():
        answers.paths.append(tmp_path / name)
        user.click(user.panel.plots.save_button)
        assert (tmp_path / name).read_bytes().startswith(signature)


def test_a_click_in_a_sweep_opens_its_landscape_and_cores(on_coarse):
    user, tab = on_coarse, on_coarse.panel.communities_tab
    for name, text in {"alphas": "0.75", "gammas": "0.8, 1.2, 1.6", "runs": 20}.items():
        user.type(tab.scales.sweep.form.fields[name], text)
    user.click(tab.scales.sweep.button)
    for title in ("Size curve", "Core plot", "Robustness map", "Alluvial", "Robustness curve"):
        user.choose(user.panel.plots.chooser, title)
        assert len(user.plot.hotspots.values)
    user.point_in_plot(lambda setting: setting.gamma == 0.8)
    assert user.result("Landscape").mean_distance == user.result("Sweep").settings[0].mean_distance
    assert user.panel.plots.chooser.currentText() == "Landscape"
    assert user.result("Core communities").history.inputs["land"].function == "landscape"

    user.drop_tracks()
    user.click(user.section("compartments").button)
    assert user.result("Compartments").oriented
    user.click(user.section("decay").button)
    assert user.panel.plots.chooser.currentText() == "Distance decay"
    user.click(tab.keep_button)
    assert "Core communities, γ 0.8" in user.viewer.layers


def start_long_run(user):
    tab = user.panel.communities_tab
    user.type(tab.form.fields["runs"], 20_000)
    user.click(tab.run_button, wait=False)
    (job,) = user.session.runner.running.values()
    return job


@pytest.mark.parametrize("how", ["cancel", "delete the layer", "close"])
def test_a_run_can_be_stopped(on_coarse, qtbot, how):
    user, job = on_coarse, start_long_run(on_coarse)
    qtbot.waitUntil(lambda: job.progress[0] == "Sampling partitions", timeout=120_000)
    if how == "cancel":
        user.click(user.panel.status.cancel_button)
        assert user.named("Landscape") is None
    elif how == "delete the layer":
        user.viewer.layers.clear()
        assert not user.workspace.shown.maps
    else:
        user.close()
    assert job.monitor.cancelled
    qtbot.waitUntil(
        lambda: not any("ThreadPool" in t.name for t in threading.enumerate()), timeout=30_000
    )


def test_mistakes_get_one_sentence(user, tmp_path):
    (broken := tmp_path / "<b>cut.cool").write_bytes(hic.sample_path().read_bytes()[:5000])
    user.drop(broken)
    assert user.message.startswith("<b>cut.cool cannot be read")
    user.click(user.panel.domains_tab.call_button)
    assert user.message.startswith("Open a Hi-C map first")
    user.drop(hic.sample_path())
    user.go("chr99")
    assert user.message.startswith("There is no chromosome 'chr99'")
    user.type(user.panel.communities_tab.form.fields["size"], "9 Gb")
    user.click(user.panel.communities_tab.run_button)
    assert user.message.startswith("The community size must lie between")


def test_a_file_that_does_not_say_where_it_is_gets_a_question(user, answers, tmp_path):
    np.savetxt(path := tmp_path / "bare.txt", np.ones((30, 30)) + np.eye(30))
    answers.fields = {"chrom": "chr7", "bin_size": "40 kb"}
    user.drop(path)
    assert user.session.piece().bins == hic.Bins("chr7", 0, 1_200_000, 40_000)


@pytest.mark.parametrize(
    "function",
    [*CALLERS.values(), *SMOOTHERS.values(), hic.normalize, hic.louvain, hic.assess_smoothing],
)
def test_defaults_survive_the_form(qtbot, function):
    qtbot.addWidget(form := Form(function))
    for name, value in form.values().items():
        parameter = parameters_of(function)[name]
        assert np.array_equal(value, parameter.default)
        assert form.fields[name].native.toolTip()
