from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import napari_hic as hic
from napari_hic.plots.averages import drawings_of, plot_average
from napari_hic.studies.averages.pileup import pileup
from napari_hic.studies.averages.saddle import saddle


def drawn(average):
    """As in the window's dock."""
    plot_average(average, figure := Figure((4, 2.8), 100, layout="constrained"))
    FigureCanvasAgg(figure).draw()
    return figure


@pytest.mark.parametrize("count", [1, 2, 4])
def test_each_panel_has_its_control_on_one_scale_under_titles_that_fit(counts, genes, count):
    maps = [hic.subsample(counts, fraction=0.5, seed=seed) for seed in range(count)]
    found = pileup(maps, genes, names=[rf"a long name $\of$ map {n}" for n in range(count)])
    figure = drawn(found)
    images = [image for axes in figure.axes for image in axes.images]
    wanted = [panel.values for panel in found.panels] + [panel.control for panel in found.panels]
    assert len({(image.norm.vmin, image.norm.vmax) for image in images}) == 1
    for image, values in zip(images, wanted, strict=True):
        np.testing.assert_array_equal(
            image.get_array().filled(np.nan), values.clip(image.norm.vmin)
        )
    assert f"{found.score:.2f}" in figure.axes[0].get_title()
    boxes = [text.get_window_extent() for text in (*figure.texts, *(a.title for a in figure.axes))]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)


def test_a_saddle_names_its_reads_and_has_b_at_the_top_left():
    counts = hic.read(hic.sample_path(), region="chrA", bin_size=250_000)
    genes = hic.read_annotation(hic.sample_path("simulated_genes.bed")).to_track(counts.bins)
    found = saddle(counts, orient_by=genes)
    assert list(drawings_of(found)) == ["Saddle plot", "Saddle plot on all reads"]
    figure = drawn(found)
    assert figure.get_suptitle().endswith("on held-out reads")
    assert "too strong" in drawn(found.on_same_reads).get_suptitle().replace("\n", " ")
    assert figure.axes[0].images[0].get_array().shape == (38, 38)
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == ["B", "A"]


def test_an_empty_result_says_why(balanced):
    figure = drawn(pileup(balanced, hic.Loops(np.array([], str), np.zeros((0, 4), int))))
    assert figure.texts[0].get_text().startswith("There are no loops")
