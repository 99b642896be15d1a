"""The map on the canvas: its bin size, colors, strips, dashes and place."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from qtpy.QtCore import QPointF

import napari_hic as hic
from napari_hic.gui.canvas import map_layers
from napari_hic.gui.canvas.hover import describe_point
from napari_hic.gui.canvas.markings import WEAK_LEGEND
from napari_hic.gui.napari_internals import plot_colors
from napari_hic.io.projects.store import save
from napari_hic.model.work.project import Entry
from napari_hic.plots.color_scale import MASKED_COLOR
from tests.gui.window.screens import MASKED_BP, are_alike, on_screen, open_maps, rgb, simulated

MB = 1_000_000


@pytest.fixture
def folder(tmp_path_factory):
    return simulated(tmp_path_factory.getbasetemp())


def domains_of(user, map_id, edges_mb, **scores):
    edges = np.multiply(edges_mb, 10).astype(int)
    domains = hic.Domains(
        user.workspace.piece().bins, edges[:-1], edges[1:], np.ones(300, bool), scores=scores
    )
    user.workspace.put(Entry(name := f"domains {len(edges)}", domains, maps=(map_id,)))
    user.wait()
    return name


def test_the_color_bar_is_true_for_the_bin_size_on_show(user, folder, monkeypatch):
    open_maps(user, folder, "wt")
    user.workspace.show(values="counts")
    colors, layers, cell = user.panel.colors, user.session.map_layers, (2.1 * MB, 4.1 * MB)
    user.go("chr1:2M-8M")
    assert colors.bin_size.currentText() == "100 kb, auto"
    user.choose(colors.bin_size, "200 kb")
    assert layers.scale.label == "counts per 200 kb pixel"
    count = hic.read(folder / "wt.cool", region="chr1").to_dense()[20:22, 40:42].sum()
    assert f"count {count:.0f}  ·  shown {count:.0f}" in user.hover_on_map(*cell)

    user.workspace.show(colormap="white to red")
    user.type(colors.high, count * 10)
    user.type(colors.low, count / 10)
    assert are_alike(on_screen(user, [cell]), (255, 128, 128))
    user.workspace.show(chrom="chr2")
    user.wait()
    assert layers.scale.at(200_000).limits == pytest.approx((count / 10, count * 10))
    user.go("chr1:2M-8M")
    for wrong, words in (("0", "above 0"), ("1e9", "below the upper"), ("much", "not a number")):
        user.type(colors.low, wrong)
        assert words in user.message
        assert float(colors.low.text()) == pytest.approx(count / 10, rel=0.01)

    user.click(colors.log)
    user.type(colors.high, count * 4)
    assert are_alike(on_screen(user, [cell]), (255, 191, 191))

    monkeypatch.setattr(map_layers, "_MOST_BINS_ACROSS", 200)
    user.choose(colors.bin_size, "100 kb")
    user.go("chr1")
    assert colors.bin_size.currentText() == "200 kb, not 100 kb"
    assert user.message == "Zoom in to see 100 kb bins; 200 kb is shown."


def test_masked_bins_are_gray_on_the_theme_and_the_genome_has_borders(user, folder):
    open_maps(user, folder, "wt")
    user.session.viewport.go_to(hic.Region("chr1", -2 * MB, 14 * MB))
    user.wait()
    masked, outside = on_screen(user, [(MASKED_BP + 50_000, MB), (-MB, MB)])
    assert are_alike(masked, rgb(MASKED_COLOR))
    assert outside.tolist() == rgb(plot_colors(user.viewer).paper)

    user.workspace.show(overview=True)
    user.wait()
    view = user.session.region_view()
    assert view.scale.label.startswith("balanced")
    assert view.borders == [hic.Region("chr1", 0, 30 * MB), hic.Region("chr2", 30 * MB, 38 * MB)]
    across = 30 * MB + np.arange(-1, 2) * user.session.viewport.bp_per_pixel
    assert on_screen(user, [(MB, at) for at in across]).max(axis=1).min() < 150


def test_strips_fill_the_canvas_and_each_has_its_own_results(user, folder, qtbot):
    ko, wt = open_maps(user, folder, "ko", "wt")
    upper, lower = domains_of(user, wt, [3, 4, 7]), domains_of(user, ko, [3, 4.5, 6, 11])
    user.go("chr1:2M-8M")
    user.workspace.show(compared_with=ko)
    user.wait()
    assert user.session.markings.captions == ["wt", "ko"]
    user.workspace.show(ratio=True)
    user.wait()
    assert user.session.map_layers.scale.label == "ratio: red is more in wt"

    user.workspace.show(compared_with="")
    controls = user.panel.map_tab.triangles
    controls.depth.setCurrentText("2 Mb")
    controls.stack.click()
    controls.menu.actions()[0].trigger()
    controls.menu.close()
    user.wait()
    view, viewport = user.session.region_view(), user.session.viewport
    assert [(*panel.names, *panel.outlines) for panel in view.panels] == [
        ("wt", upper),
        ("ko", lower),
    ]
    assert user.session.markings.captions == ["wt", "ko"]
    assert user.pixel_of(3 * MB, 5 * MB).y() < 4
    assert "domain 4,000,000-7,000,000" in describe_point(user.session, 5.5 * MB, 5.8 * MB, 0)
    told = describe_point(user.session, 5.5 * MB, 5.8 * MB, 1)
    assert told.startswith("ko  ·  chr1:5,500,000")
    assert "domain 4,500,000-6,000,000" in told
    # The lower strip's deep domain is cut off, and does not run on through the upper strip.
    color = rgb(view.panels[1].outlines[lower].color)
    assert are_alike(
        on_screen(user, [(6 * MB, 7.5 * MB), (6 * MB, 9 * MB)], 1), color
    ).tolist() == [1, 0]

    user.click(user.panel.domains_tab.editor.tools["Split"])
    down = QPointF(0, viewport.strips.pitch * 1000 / viewport.bp_per_pixel)
    in_upper = user.pixel_of
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(user, "pixel_of", lambda *point: in_upper(*point) + down)
        user.drag_on_map((3.4 * MB, 3.8 * MB))
    edited = user.workspace.shown.scene.domains
    assert edited.part.starts.tolist() == [30, 36, 45, 60]
    assert user.workspace.shown.strips_of(edited.entry) == [1]

    user.viewer.scene.camera.zoom *= 2
    user.wait()
    assert user.pixel_of(4 * MB, 6 * MB).y() == pytest.approx(2, abs=1)
    user.viewer.layers["ko"].contrast_limits = (-3, -1)
    assert list(user.viewer.layers["wt"].contrast_limits) == [-3, -1]


def test_weak_boundaries_are_dashed_and_can_still_be_edited(user, folder):
    (wt,) = open_maps(user, folder, "wt")
    name = domains_of(user, wt, [2, 4, 6, 8], confidence=np.array([1, 1, 0.2]))
    user.go("chr1:1M-9M")
    color, along = rgb(user.named(name).style["color"]), np.linspace(6.1 * MB, 7.9 * MB, 90)
    assert are_alike(on_screen(user, [(6 * MB, at) for at in along]), color).all()
    assert 0.3 < are_alike(on_screen(user, [(at, 8 * MB) for at in along]), color).mean() < 0.7
    assert user.session.markings.captions == [WEAK_LEGEND]
    layer = user.viewer.layers[name]
    layer.visible = False
    user.wait()
    assert user.session.markings.captions == []
    assert not are_alike(on_screen(user, [(6 * MB, at) for at in along]), color).any()
    layer.visible = True
    user.wait()
    layer.selected_data = {2}
    assert rgb(user.named(name).style["color"]) == color
    layer.remove_selected()
    user.wait()
    assert user.workspace.domains().ends.tolist() == [40, 60]


def test_maps_of_one_genome_share_the_place_and_others_keep_theirs(user, small_maps):
    mouse, ko, _ = open_maps(user, Path(small_maps["wt"][0]).parent, "mouse", "ko", "wt")
    session = user.session

    def place_on(map_id):
        user.workspace.show(map=map_id)
        user.wait()
        return session.place().regions

    human = hic.Region("chr2", MB, 2 * MB), hic.Region("chr1", 2 * MB, 3 * MB)
    session.go_to(*human)
    assert place_on(ko) == human
    assert place_on(mouse)[0].end > 2.5 * MB
    session.go_to(on_x := hic.Region("chrX", 0, MB))
    assert place_on(ko) == human
    assert place_on(mouse) == (on_x, on_x)
    with pytest.raises(hic.HicError, match="no chromosome chr2"):
        session.go_to(*human)


@pytest.mark.parametrize("is_triangle", [False, True])
def test_the_view_comes_back_with_a_project(user, folder, tmp_path, is_triangle):
    ko, _ = open_maps(user, folder, "ko", "wt")
    settings = {"depth": 3 * MB, "strips": (ko,), "log": False, "locked_bin_size": 200_000}
    user.workspace.show(triangle=is_triangle, **settings)
    user.go("chr1:2M-8M" if is_triangle else "chr1:2M-5M x chr2:4M-7M")
    user.type(user.panel.colors.high, 0.02)
    layer = user.session.map_layers.layer
    layer.colormap, layer.gamma = "turbo", 0.5

    def look():
        view = user.session.region_view()
        return replace(view, panels=[one.names for one in view.panels], rows=None, columns=None)

    before, project = (look(), user.session.place()), user.panel.projects.current()
    save(project, tmp_path / "new.hicproj")
    user.start_afresh()
    user.drop(tmp_path / "new.hicproj")
    assert (look(), user.session.place()) == before

    if is_triangle:
        first = {"map": "wt", "chrom": "chr2", "start": MB, "end": 3 * MB, "limits": [-3, -1]}
        save(replace(project, view=first), tmp_path / "old.hicproj")
        user.drop(tmp_path / "old.hicproj")
        assert user.session.visible_region() == hic.Region("chr2", MB, 3 * MB)
        assert look().scale.limits == pytest.approx((0.001, 0.1))
