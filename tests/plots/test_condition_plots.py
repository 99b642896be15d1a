"""The plots of a comparison explain themselves."""

import numpy as np
from matplotlib.figure import Figure

import napari_hic as hic
from napari_hic.plots.conditions.agreement import plot_agreement
from napari_hic.plots.conditions.changes import plot_amplitudes, plot_volcano


def without_structure():
    random, (i, j) = np.random.default_rng(0), np.indices((400, 400))

    def one():
        upper = np.triu(random.poisson(200 / (1 + abs(i - j))))
        return hic.ContactMap.from_matrix(upper + np.triu(upper, 1).T, chrom="c", bin_size=50_000)

    return {name: {f"{name}{k}": one() for k in (1, 2)} for name in ("wt", "ko")}


def test_what_cannot_be_measured_is_no_blank():
    found = hic.compare_conditions(without_structure(), kinds=["boundary"])
    notes = {plot_amplitudes: "too weak to measure", plot_volcano: "Nothing could be tested."}
    for plot, note in notes.items():
        plot(found, axes := Figure().subplots())
        assert [text.get_text() for text in axes.texts] == [note]


def test_the_depths_are_labeled_like_the_heat_map():
    figure = Figure(figsize=(7, 4))
    plot_agreement(hic.replicate_agreement(without_structure()), figure)
    depths = next(axes for axes in figure.axes if axes.get_title() == "Reads")
    assert [one.get_text() for one in depths.get_xticklabels()] == ["wt1", "wt2", "ko1", "ko2"]
