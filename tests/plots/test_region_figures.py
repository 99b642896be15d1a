"""Figures of regions: what they show, and that they are fit to print."""

import re
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

import napari_hic as hic
from napari_hic.io.in_memory import MapSource
from napari_hic.plots.color_scale import MASKED_COLOR
from napari_hic.plots.region_figure import draw_view, labels_of
from napari_hic.plots.region_view import MapPanel, RegionView
from napari_hic.plots.zoomable_map import picture_of

LONG = "A $long$ name_that_someone_typed_without_a_single_space_in_it and then some more words"


def texts_of(figure):
    found = [*figure.texts, *(text for legend in figure.legends for text in legend.texts)]
    for axes in figure.axes:
        found += [*axes.texts, *axes.get_xticklabels(), *axes.get_yticklabels()]
    return [text for text in found if text.get_text()]


def words_of(figure):
    return [" ".join(text.get_text().split()) for text in texts_of(figure)]


def color_at(figure, x, y):
    (canvas := FigureCanvasAgg(figure)).draw()
    column, row = figure.axes[0].transData.transform((x, y))
    return np.asarray(canvas.buffer_rgba())[::-1][int(row), int(column), :3] / 255


def view_of(contacts, region, **more):
    picture = picture_of(contacts, MapSource(contacts))
    return RegionView([MapPanel(picture, ("map",))], region, region, 50_000, picture.scale, **more)


@pytest.mark.parametrize("width_mm", [60, 89, 250])
@pytest.mark.parametrize("shape", [{}, {"depth": "1M"}, {"rows": "chrA:5M-5.5M"}])
def test_text_is_legible_whole_and_apart(balanced, genes, width_mm, shape):
    domains = hic.topdom(balanced)
    unsure = replace(domains, scores={"confidence": np.full(len(domains), 0.5)})
    classes = hic.read_annotation(hic.sample_path("simulated_compartments.bed"))
    results = hic.Entry(LONG, unsure), hic.Entry("A and B " + LONG, classes), genes
    options = {"region": "chrA:1M-6M", "marked": "SIM20", "title": LONG, **shape}
    figure = hic.plot_region(balanced, *results, width_mm=width_mm, **options)
    assert figure.get_figwidth() * 25.4 == pytest.approx(width_mm)
    assert {"SIM20", "Confidence < 0.8"} <= set(words_of(figure))
    figure.draw_without_rendering()
    renderer, texts = FigureCanvasAgg(figure).get_renderer(), texts_of(figure)
    boxes = {text: text.get_window_extent(renderer).padded(-1) for text in texts}
    assert all(5 <= text.get_fontsize() <= 8 for text in texts)
    assert [t for t in texts if figure.bbox.count_contains(boxes[t].corners()) < 4] == []
    assert [(a, b) for a, b in combinations(texts, 2) if boxes[a].overlaps(boxes[b])] == []
    assert not figure.legends[0].get_window_extent(renderer).overlaps(figure.axes[0].bbox)


def test_off_the_diagonal_it_shows_the_rows_and_columns_asked_for(counts):
    place = {"region": "chrA:4M-6M", "rows": "chrA:1M-2M", "bin_size": "50kb"}
    axes = hic.plot_region(counts, log=False, limits=(0, 20), **place).axes[0]
    assert (axes.get_xlim(), axes.get_ylim()) == ((4e6, 6e6), (2e6, 1e6))
    assert axes.images[0].get_clim() == (0, 20)
    np.testing.assert_array_equal(axes.images[0].get_array(), counts.upper.toarray()[20:40, 80:120])


def test_colors_can_be_fitted_to_the_region(balanced):
    figures = (hic.plot_region(balanced, region="chrA:1M-2M", fit_colors=f) for f in (False, True))
    whole, fitted = (figure.axes[0].images[0] for figure in figures)
    lowest = np.percentile(fitted.get_array().compressed(), 2)
    assert whole.get_clim()[0] < fitted.get_clim()[0] == pytest.approx(lowest, abs=1e-4)


def test_a_triangle_puts_a_contact_midway_at_its_distance_and_is_white_outside():
    matrix = np.ones((40, 40))
    matrix[10, 20] = matrix[20, 10] = 1000
    matrix[30] = matrix[:, 30] = np.nan
    contacts = hic.ContactMap.from_matrix(matrix, chrom="chr1", bin_size=50_000)
    view = view_of(contacts, contacts.bins.region, depth=800_000, colormap="viridis")
    draw_view(figure := Figure(), replace(view, scale=replace(view.scale, low=0, high=3)))
    colors = view.scale.colormap("viridis")
    for place, expected in {
        (775_000, 500_000): colors(1.0),
        (975_000, 500_000): colors(0.0),
        (1_275_000, 500_000): MASKED_COLOR,
        (100_000, 700_000): "white",
    }.items():
        assert color_at(figure, *place) == pytest.approx(to_rgb(expected), abs=0.01)


def test_the_genome_names_its_chromosomes_and_takes_labels(counts):
    borders = [hic.Region("chr1", 0, 5_000_000), hic.Region("chrX", 5_000_000, 8_000_000)]
    view = view_of(counts, counts.bins.region, borders=borders)
    assert labels_of(view) == ["map", "counts per 50 kb pixel"]
    draw_view(figure := Figure(), view, labels={"map": "", "counts per 50 kb pixel": "Reads"})
    assert [text.get_text() for text in figure.axes[0].get_yticklabels()] == ["1", "X"]
    assert {"map", "Reads"} & set(words_of(figure)) == {"Reads"}


def test_each_strip_has_its_own_maps_domains(counts, balanced):
    other = hic.normalize(hic.subsample(counts, fraction=0.5))
    figure = hic.plot_region({"wt": balanced, "ko": other}, hic.topdom(other))
    assert [(len(a.images), len(a.collections)) for a in figure.axes[:2]] == [(1, 0), (1, 1)]
    assert {"wt", "ko", "TopDom (ko)"} <= set(words_of(figure))


def test_halves_are_named_and_a_ratio_says_which_is_red(balanced):
    halves = hic.plot_region({"wt": balanced}, versus=balanced)
    assert [text.get_text() for text in halves.axes[0].texts] == ["wt", "simulated"]
    ratio = hic.plot_region({"wt": balanced}, versus=balanced, ratio=True)
    assert any("red is more in wt" in text for text in words_of(ratio))
    assert np.abs(ratio.axes[0].images[0].get_array()).max() < 1e-6


def test_a_sparse_map_gets_larger_bins_even_once_balanced():
    fine = hic.read(hic.sample_path(), region="chrA:0-10M", bin_size=25_000)
    sparse = hic.normalize(hic.subsample(fine, fraction=0.005))
    widths = [hic.plot_region(one).axes[0].images[0].get_array().shape[1] for one in (fine, sparse)]
    assert widths[1] <= widths[0] / 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": {"Genes": "x"}}, "no label 'Genes'.*'simulated genes'"),
        ({"marked": "NOPE"}, "no gene called 'NOPE'"),
        ({"ratio": True}, "second map"),
        ({"depth": "1M", "rows": "chrA:0-1M"}, "no other rows"),
        ({"width_mm": 5}, "width must be"),
        ({"colormap": "jet"}, "no colormap"),
        ({"limits": (0, 1)}, "above 0"),
        ({"bin_size": 70_000}, "multiple of 50 kb"),
    ],
)
def test_refusals(balanced, genes, options, message):
    with pytest.raises(hic.HicError, match=message):
        hic.plot_region(balanced, genes, **options)


def test_the_example_in_the_docs_runs_and_keeps_text_as_text(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "figures.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names := {})
    assert b"/FontFile2" in Path("region.pdf").read_bytes()
    names["figure"].savefig("region.svg")
    assert ">SIM20</text>" in Path("region.svg").read_text("utf-8")


def test_no_narrow_peak_vanishes_at_a_low_resolution(balanced, annotation):
    places = range(1_050_000, 1_950_000, 61_000)
    peaks = annotation("".join(f"chrA {at} {at + 19} p 5\n" for at in places), kind="peaks")
    figure = hic.plot_region(balanced, peaks, region="chrA:1M-2M")
    figure.set_dpi(72)
    (canvas := FigureCanvasAgg(figure)).draw()
    axes, pixels = figure.axes[1], np.asarray(canvas.buffer_rgba())
    line = pixels[-int(axes.bbox.y0 + 0.3 * axes.bbox.height), :, 0]
    columns = [int(axes.transData.transform((at, 0))[0]) for at in places]
    assert [line[x - 1 : x + 2].min() < 240 for x in columns] == [True] * len(places)
    assert line[columns[0] + 8] == 255
