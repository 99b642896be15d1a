"""The sizes and the make-up of communities."""

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import napari_hic as hic
from napari_hic.communities.make_up import make_up, sizes_text
from napari_hic.plots.by_result import figures_of
from napari_hic.plots.make_up import plot_make_up


def partition(*sizes, bin_size=100_000):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return hic.Partition(hic.Bins("chrA", 0, len(labels) * bin_size, bin_size), labels)


@pytest.fixture
def known(annotation):
    stretches = [(0, 1, "A1", "0,128,0"), (1, 3, "B1", "200,0,0"), (3, 4, "B2", "255,255,0")]
    stretches += [(4, 5, "NA", "255,255,255"), (5, 6, "A1", "0,128,0")]
    line = "chrA {0}000000 {1}000000 {2} 0 . {0}000000 {1}000000 {3}\n".format
    return annotation("".join(line(*one) for one in stretches), kind="intervals")


@pytest.mark.parametrize(
    ("sizes", "text"),
    [
        ((300, 872, 10), "3 communities: 87, 30 and 1 Mb"),
        ((1355,), "1 community: 136 Mb"),
        ((20, 3), "2 communities: 2 Mb and 300 kb"),
        ((90, 80, 70, 5, 5, 5, 5), "7 communities: the largest 9, 8 and 7 Mb, the median 500 kb"),
    ],
)
def test_sizes(sizes, text):
    assert sizes_text(partition(*sizes)) == text


def test_shares_leave_out_what_has_no_class(known):
    found = make_up(partition(40, 20), known)
    assert found.classes == ("A1", "B1", "B2")
    np.testing.assert_allclose(found.shares, [[0.25, 0.5, 0.25], [1, 0, 0]])
    assert found.summary == "Community 0 is 75% B; community 1 is 100% A."
    with pytest.raises(hic.HicError, match="no classes"):
        make_up(partition(40, 20), hic.read_annotation(hic.sample_path("simulated_domains.bed")))


def test_compartments_that_are_not_oriented_are_not_called_a_and_b(balanced):
    compartments = hic.compartments(balanced)
    for known in (compartments, compartments.partition):
        summary = make_up(compartments.partition, known).summary
        assert "0 is 100% positive" in summary
        assert "1 is 100% negative" in summary


def test_plots_have_the_annotations_own_colors(known, balanced):
    plot_make_up(axes := Figure().subplots(), partition(40, 20), known)
    own = ["#008000", "#c80000", "#ffff00"]
    assert [to_hex(bars[0].get_facecolor()) for bars in axes.containers] == own
    swept = hic.sweep(balanced, alphas=[0.75], gammas=[0.8], runs=4, workers=1)
    drawings = figures_of(hic.compare_annotation(swept, known), [swept, known])
    drawings["Alluvial diagram, Subcompartments"](figure := Figure())
    assert set(own) <= set(map(to_hex, figure.axes[0].collections[-1].get_facecolor()))
