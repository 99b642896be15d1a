"""Navigation, views, two maps, tracks and figures."""

import numpy as np
import pytest
from qtpy.QtCore import QEvent, QPoint, Qt

import napari_hic as hic
from napari_hic.gui.docks.tracks import track_rows_of
from napari_hic.gui.state.genome_overview import Genome


def shown(user, row_bp, column_bp):
    return float(user.hover_on_map(row_bp, column_bp).split("shown ")[1].split()[0])


def test_going_places(on_chr10, gm12878):
    user = on_chr10
    for text in ("chr10:89,000,000-92,000,000", "10:89M-92M"):
        user.go("chr3")
        user.go(text)
        assert user.panel.navigator.locus.text() == "chr10:89,000,000-92,000,000"
    user.click(user.panel.domains_tab.call_button)
    domains = user.result("TopDom")
    user.go("chr21")
    assert "TopDom" not in user.viewer.layers
    user.drop(gm12878 / "RefSeq_genes.hg19.bed.gz")
    user.go("pten")
    assert user.result("TopDom") is domains

    def center():
        return round(np.mean(user.session.viewport.span()), -2)

    assert center() == pytest.approx((89_623_194 + 89_731_687) / 2, abs=100)
    assert "PTEN ›" in [text.get_text() for text in user.panel.tracks.axes.texts]
    boundaries = domains.bins.position(domains.boundaries)
    following = np.searchsorted(boundaries, center())
    user.press(Qt.Key.Key_B)
    assert center() == boundaries[following]
    user.press(Qt.Key.Key_B, Qt.KeyboardModifier.ShiftModifier)
    assert center() == boundaries[following - 1]
    user.press(Qt.Key.Key_N)
    assert center() == boundaries[following - 1 : following + 1].mean()


def test_the_overview_leads_to_a_chromosome_or_a_pair(user, shared):
    user.drop(path := shared / "data/formats/dm6_v9.hic")
    genome = Genome.of(user.workspace.map.source)
    middles = (genome.starts[:-1] + genome.starts[1:]) / 2 * genome.bin_size
    for second, expected in ((1, ("chr2R", "")), (2, ("chr2R", "chr3L"))):
        user.choose(user.panel.navigator.chromosomes, "Genome")
        user.drag_on_map((middles[1], middles[second]), press=QEvent.Type.MouseButtonDblClick)
        assert (user.workspace.view.chrom, user.workspace.view.second_chrom) == expected
    source = hic.open_source(path)
    count = source.fetch(source.bins("chr2R"), source.bins("chr3L"))[100, 150]
    assert f"count {count:,.0f}" in user.hover_on_map(10_050_000, 15_050_000)


def test_each_view_shows_the_librarys_values(on_chr10, chr10):
    user, balanced = on_chr10, hic.normalize(chr10)
    user.go("chr10:90M-93M")
    user.click(user.panel.domains_tab.call_button)
    text = user.hover_on_map(91_650_000, 91_950_000)
    count = chr10.to_dense()[916, 919]
    for words in ("chr10:91,600,000 × chr10:91,900,000", "300 kb apart", f"{count:,.0f}", "domain"):
        assert words in text
    views = {
        "counts": chr10,
        "balanced": balanced,
        "observed/expected": hic.observed_over_expected(balanced),
        "Pearson correlation": hic.pearson_map(balanced),
    }
    for name, contacts in views.items():
        user.choose(user.panel.map_tab.values, name)
        expected = pytest.approx(contacts.to_dense()[916, 919], rel=0.01)
        assert shown(user, 91_650_000, 91_950_000) == expected
        assert name in user.session.map_layers.scale.label
    user.click(user.panel.map_tab.triangle)
    assert shown(user, 91_650_000, 91_950_000) == expected
    user.go("chr10:88M-90M")
    assert "masked" in user.hover_on_map(89_050_000, 89_350_000)


def test_levels_sharpen_with_steady_colors_and_analyses_follow_the_view(user, shared):
    user.drop(shared / "data/formats/hg38_chr21_22.mcool")
    layer, means = user.session.map_layers.layer, []
    for level in layer.data[:3]:
        size = level.bin_size
        block = level[
            20_000_000 // size : 24_000_000 // size, 26_000_000 // size : 30_000_000 // size
        ]
        means.append(np.nanmean(10.0**block))
    assert means == pytest.approx([means[0]] * 3, rel=0.05)
    user.go("chr21:20M-30M")
    assert layer.data_level == 0
    user.choose(user.panel.scope, "visible region")
    user.choose(user.panel.bin_size, "100 kb")
    user.click(user.panel.domains_tab.call_button)
    bins = user.result("TopDom").bins
    assert (bins.start, bins.end, bins.bin_size) == (20_000_000, 30_000_000, 100_000)
    user.choose(user.panel.map_tab.weights, "the file's weight")
    assert user.panel.map_tab.masking.text().startswith("Normalized by stored weights")


def test_two_maps_share_a_scale_and_keep_their_own_domains(on_chr10):
    user, tab = on_chr10, on_chr10.panel.map_tab
    deep = user.workspace.view.map
    user.click(user.panel.domains_tab.call_button)
    user.click(tab.thin_button)
    user.click(user.panel.domains_tab.call_button)
    user.choose(tab.values, "counts")
    user.choose(tab.second_map, deep)
    user.go("chr10:90M-93M")
    above, below = shown(user, 91_650_000, 91_750_000), shown(user, 91_750_000, 91_650_000)
    assert above == pytest.approx(below, rel=0.15)
    for name, side in (("TopDom (10% of the reads)", 1), ("TopDom", -1)):
        assert all((side * np.diff(shape) >= 0).all() for shape in user.viewer.layers[name].data)
    user.click(tab.ratio)
    assert shown(user, 91_650_000, 91_750_000) == pytest.approx(above / below, rel=0.02)
    user.click(tab.hicrep_button)
    assert user.result(f"HiCRep with {deep} (10% of the reads)").score > 0.95


def test_real_tracks_and_lists_load_and_go_into_a_figure(
    on_chr10, gm12878, shared, answers, tmp_path
):
    user, formats = on_chr10, shared / "data/formats"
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
    assert len(track_rows_of(user.workspace)) == 4
    arrowhead = next(layer for layer in user.viewer.layers if "Arrowhead" in layer.name)
    listed = user.result(arrowhead.name).within(hic.Region("chr10", 91_000_000, 92_000_000))
    assert set(listed["start"]) <= set(user.boxes(arrowhead.name)[:, 0])
    answers.paths.append(tmp_path / "figure.svg")
    user.click(user.panel.export_tab.figure_button)
    for words in ("RepliSeq", "91 Mb", "balanced contacts"):
        assert words in (tmp_path / "figure.svg").read_text("utf-8")
    user.go("chr22")
    assert next(layer for layer in user.viewer.layers if "HiCCUPS" in layer.name).nshapes == 59
    user.click(user.panel.map_tab.tracks.viewport(), QPoint(10, 8))
    assert len(track_rows_of(user.workspace)) == 3


def test_a_track_of_another_assembly_is_refused(user, shared):
    user.drop(shared / "data/formats/hg19_2500kb_v8.hic")
    user.drop(shared / "data/formats/ENCFF796WRU_CTCF_hg38.narrowPeak.gz")
    assert "another genome assembly" in user.message
    assert not user.workspace.entries


def test_files_dropped_on_the_panel_or_shared_with_naparis_readers_open(user, answers, tmp_path):
    paths = [tmp_path / f"chr{n}_10kb.npy" for n in (1, 2, 3, 4)]
    for path in paths:
        np.save(path, np.ones((20, 20)))
    answers.choices.append("No, open each")
    user.drop(*paths[:3], on=user.panel)
    user.drop(paths[3])
    assert sorted(user.workspace.files) == [path.stem for path in paths]
