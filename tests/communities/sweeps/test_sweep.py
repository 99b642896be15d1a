import numpy as np
import pytest

import napari_hic as hic


@pytest.fixture(scope="module")
def sample():
    return hic.normalize(hic.read(hic.sample_path(), region="chrB", bin_size=100_000))


@pytest.fixture(scope="module")
def scales(chr10):
    return hic.find_robust_scales(chr10, runs=30)


def test_a_setting_equals_its_own_landscape_despite_the_quick_pass(sample):
    swept = hic.sweep(sample, alphas=[0.75, 1], gammas=[0.8, 1.2], runs=25, seed=3)
    assert len(swept.to_frame()) == 4
    for setting in swept.settings:
        land = hic.landscape(hic.louvain(sample, **setting.louvain_settings))
        assert (setting.runs, setting.mean_distance) == (25, land.mean_distance)
        np.testing.assert_array_equal(setting.labels, land.ensemble.best.labels)


def test_cancelling_keeps_the_settings_that_are_finished(sample):
    seen = []

    def on_partial(swept):
        seen.append(swept)
        if len(swept) == 3:
            monitor.cancel()

    monitor = hic.Monitor(on_partial=on_partial)
    with pytest.raises(hic.Cancelled), monitor.watching():
        hic.sweep(sample, gammas=[0.6, 0.8, 1, 1.2], runs=500)
    assert [len(swept) for swept in seen] == [1, 2, 3]
    assert seen[-1].history.notes == {"finished": False}


def test_chr10_is_robust_at_the_scales_of_tads_and_of_compartments(scales):
    found = sorted((scale.alpha, scale.effective_size / 1e6) for scale in scales.scales)
    assert [alpha for alpha, _ in found] == [0.75, 1.08]
    assert 0.7 < found[0][1] < 1.4
    assert 50 < found[1][1] < 75
    assert all(scale.runs == 30 for scale in scales.scales)
    assert all("holds on redrawn reads" in scale.headline for scale in scales.scales)
    sizes = scales.to_frame()["effective_size"]
    assert sizes.min() < 200_000
    assert sizes.max() > 100_000_000


def test_a_quick_search_finds_the_scales_of_a_thorough_one_with_fewer_runs(sample):
    quick, thorough = (
        hic.find_robust_scales(sample, runs=60, search=search) for search in ("quick", "thorough")
    )
    assert thorough.scales
    sizes = [sorted(one.effective_size for one in found.scales) for found in (quick, thorough)]
    np.testing.assert_allclose(*sizes, rtol=0.5)
    assert quick.to_frame()["runs"].sum() < 0.8 * thorough.to_frame()["runs"].sum()


def test_the_first_scale_is_published_before_the_second_is_confirmed(chr10):
    def on_partial(swept):
        if any(scale.check.overlap for scale in swept.scales):
            seen.extend(swept.scales)
            monitor.cancel()

    seen, monitor = [], hic.Monitor(on_partial=on_partial)
    with pytest.raises(hic.Cancelled), monitor.watching():
        hic.find_robust_scales(chr10, runs=51)
    assert [scale.runs == 51 for scale in seen[:2]] == [True, False]


def test_subcompartments_match_the_scales_that_the_paper_reports(shared, chr10):
    known = hic.read_annotation(shared / "data/gm12878/GSE63525_GM12878_subcompartments.bed")
    swept = hic.sweep(chr10, gammas=[0.65, 0.7, 1.1, 1.15, 1.2], runs=20, check=False)
    table = hic.compare_annotation(swept, known).to_frame().set_index("division")
    sizes = table["effective_size"][["Segments", "Subcompartments", "A/B"]] / 1e6
    assert [f"{size:#.3g}" for size in sizes] == ["1.10", "27.4", "66.4"]
    assert table["ami"]["Segments"] >= 0.70
    assert table["ami"]["A/B"] >= 0.45
