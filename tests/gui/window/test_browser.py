"""Navigation, views, two maps, tracks and figures."""

import re

import numpy as np
import pytest
from qtpy.QtCore import QEvent, QPoint, Qt

import napari_hic as hic
from napari_hic.plots.pictures.genome_overview import Genome


def shown(user, row_bp, column_bp):
    return float(user.hover_on_map(row_bp, column_bp).split("shown ")[1].split()[0])


def test_going_places(on_sample):
    user = on_sample
    for text in ("chrA:19,000,000-22,000,000", "a:19M-22M"):
        user.go("chrB")
        user.go(text)
        assert user.panel.navigator.locus.text() == "chrA:19,000,000-22,000,000"
    user.click(user.panel.domains_tab.call_button)
    domains = user.result("TopDom")
    user.go("chrB")
    assert "TopDom" not in user.viewer.layers
    user.go("sim50")
    assert user.result("TopDom") is domains

    def center():
        return round(np.mean(user.session.viewport.span()), -2)

    gene = user.result("simulated_genes").table.set_index("name").loc["SIM50"]
    assert center() == pytest.approx((gene.start + gene.end) / 2, abs=100)
    assert any(text.get_text() == "SIM50" for text in user.panel.tracks.axes.texts)
    boundaries = domains.bins.position(domains.boundaries)
    following = np.searchsorted(boundaries, center())
    user.press(Qt.Key.Key_B)
    assert center() == boundaries[following]
    user.press(Qt.Key.Key_B, Qt.KeyboardModifier.ShiftModifier)
    assert center() == boundaries[following - 1]
    user.press(Qt.Key.Key_N)
    assert center() == boundaries[following - 1 : following + 1].mean()


def test_the_overview_leads_to_a_chromosome_or_a_pair(user):
    user.drop(hic.sample_path())
    source = hic.open_source(hic.sample_path())
    genome = Genome.of(source)
    middles = (genome.starts[:-1] + genome.starts[1:]) / 2 * genome.bin_size
    for second, expected in ((0, ("chrA", "")), (1, ("chrA", "chrB"))):
        user.choose(user.panel.navigator.chromosomes, "Genome")
        user.drag_on_map((middles[0], middles[second]), press=QEvent.Type.MouseButtonDblClick)
        assert (user.workspace.view.chrom, user.workspace.view.second_chrom) == expected
    size = user.session.map_layers.picture.sizes[user.session.map_layers.layer.data_level]
    text = user.hover_on_map(10_000_000 + size / 2, 15_000_000 + size / 2)
    row, column = (int(side.split(":")[1].split()[0].replace(",", "")) for side in text.split("×"))
    counts = source.fetch(source.bins("chrA", size), source.bins("chrB", size))
    assert f"count {counts[row // size, column // size]:,.0f}" in text


def test_each_view_shows_the_librarys_values(on_coarse, coarse_path):
    user, counts = on_coarse, hic.read(coarse_path, region="chrA")
    balanced = hic.normalize(counts)
    user.go("chrA:0-3M")
    user.click(user.panel.domains_tab.call_button)
    text, count = user.hover_on_map(1_350_000, 1_650_000), counts.to_dense()[13, 16]
    for words in ("chrA:1,300,000 × chrA:1,600,000", "300 kb apart", f"count {count:,.0f}"):
        assert words in text
    assert re.search(r"domain [\d,-]+ \(.*\), its (start|end) has q \S+, strength \S+", text)
    views = {
        "counts": counts,
        "balanced": balanced,
        "observed/expected": hic.observed_over_expected(balanced),
        "Pearson correlation": hic.pearson_map(balanced),
    }
    for name, contacts in views.items():
        user.choose(user.panel.map_tab.values, name)
        expected = pytest.approx(contacts.to_dense()[13, 16], rel=0.01)
        assert shown(user, 1_350_000, 1_650_000) == expected
        assert name in user.session.map_layers.scale.label
    user.click(user.panel.map_tab.triangles.triangle)
    assert shown(user, 1_350_000, 1_650_000) == expected
    user.go("chrA:14M-17M")
    assert "masked" in user.hover_on_map(15_050_000, 15_350_000)


def test_levels_sharpen_with_steady_colors_and_analyses_follow_the_view(user):
    user.drop(hic.sample_path())
    layer, means = user.session.map_layers.layer, []
    for level in layer.data[:3]:
        size = level.bin_size
        block = level[
            20_000_000 // size : 22_000_000 // size, 22_500_000 // size : 24_000_000 // size
        ]
        means.append(np.nanmean(10.0**block))
    assert means == pytest.approx([means[0]] * 3, rel=0.05)
    user.go("chrA:20M-30M")
    assert layer.data_level == 0
    user.choose(user.panel.scope, "visible region")
    user.choose(user.panel.bin_size, "100 kb")
    user.click(user.panel.domains_tab.call_button)
    bins = user.result("TopDom").bins
    assert (bins.start, bins.end, bins.bin_size) == (20_000_000, 30_000_000, 100_000)
    user.choose(user.panel.map_tab.weights, "the file's weight")
    assert user.panel.map_tab.masking.text().startswith("Normalized by stored weights")


def test_two_maps_share_a_scale_and_keep_their_own_domains(on_coarse):
    user, tab = on_coarse, on_coarse.panel.map_tab
    deep = user.map_name
    user.click(user.panel.domains_tab.call_button)
    user.click(user.section("thin").button)
    user.click(user.panel.domains_tab.call_button)
    user.choose(tab.values, "counts")
    user.choose(tab.second_map, deep)
    user.go("chrB:0-6M")
    above, below = shown(user, 1_650_000, 1_750_000), shown(user, 1_750_000, 1_650_000)
    assert above == pytest.approx(below, rel=0.5)
    for name, side in (("TopDom (10% of the reads)", 1), ("TopDom", -1)):
        assert all((side * np.diff(shape) >= 0).all() for shape in user.viewer.layers[name].data)
    user.click(tab.ratio)
    assert shown(user, 1_650_000, 1_750_000) == pytest.approx(above / below, rel=0.02)
    user.click(tab.hicrep.button)
    assert user.result(f"HiCRep (10% of the reads, {deep}, {deep})").score > 0.8


@pytest.mark.pybigtools
def test_real_tracks_and_lists_load_and_go_into_a_figure(
    user, five_chromosomes, shared, answers, tmp_path
):
    gm12878, formats = shared / "data/gm12878", shared / "data/formats"
    user.drop(five_chromosomes)
    user.go("chr10")
    user.drop(
        gm12878 / "GSM733752_hg19_ctcf_GM12878.broadPeak.gz",
        gm12878 / "RepliSeq_WaveSignal.chr10.bedGraph.gz",
        gm12878 / "GSE63525_GM12878_subcompartments.bed",
        gm12878 / "GSE63525_GM12878_primary+replicate_Arrowhead_domainlist.txt",
        gm12878 / "chr10_100kb.TopDom.domain",
        formats / "GM12878_Stat1.chr22_1-18000000.bigWig",
        formats / "GM12878_HiCCUPS.chr22_1-30000000.loop.txt",
    )
    user.go("chr10:90M-93M")
    assert len(user.workspace.shown.scene.rows) == 5
    arrowhead = next(layer for layer in user.viewer.layers if "Arrowhead" in layer.name)
    listed = user.result(arrowhead.name).within(hic.Region("chr10", 91_000_000, 92_000_000))
    assert set(listed["start"]) <= set(user.boxes(arrowhead.name)[:, 0])
    answers.paths.append(tmp_path / "figure.svg")
    user.click(user.panel.save_tab.figure_button)
    for words in ("RepliSeq", "91", "balanced contacts"):
        assert words in (tmp_path / "figure.svg").read_text("utf-8")
    user.go("chr22")
    assert next(layer for layer in user.viewer.layers if "HiCCUPS" in layer.name).nshapes == 59
    user.click(user.panel.map_tab.tracks.viewport(), QPoint(10, 8))
    assert len(user.workspace.shown.scene.rows) == 4


def test_a_track_of_another_assembly_is_refused(user, tmp_path):
    (tmp_path / "long.bed").write_text("chrB\t100\t200\nchrB\t25000100\t25000200\n")
    user.drop(hic.sample_path())
    user.drop(tmp_path / "long.bed")
    assert "another genome assembly" in user.message
    assert not user.workspace.entries
