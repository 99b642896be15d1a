import numpy as np
import pytest
from matplotlib.figure import Figure

import napari_hic as hic
from napari_hic.plots.assessment import (
    plot_boundary_frequency,
    plot_depths,
    plot_map_grid,
    plot_violins,
)
from napari_hic.studies.simulation.simulators import simulate_domains
from napari_hic.studies.smoothing_check.depths import assess_depths


@pytest.fixture(scope="module")
def series():
    return assess_depths(
        simulate_domains(bins=80, domains=5),
        fractions=[0.2, 0.5],
        replicates=5,
        controls=1,
        callers=["topdom", "hicseg"],
        smoothings=["KR", "RWS2", "box"],
    )


@pytest.mark.parametrize("score", ["ari", "f1", "invented"])
def test_a_click_on_a_violin_names_its_smoothing_and_caller(series, score):
    result, axes = series.assessments[0], Figure().subplots()
    spots = plot_violins(result, axes, score)
    rows = result.to_frame().query("smoothing == 'RWS2' and caller == 'hicseg'")
    clicked = spots.nearest(*axes.transData.transform((1.2, rows[score].median())))
    assert spots.values[clicked] == ("RWS2", "hicseg")


def test_scores_are_marked_in_their_own_units():
    counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    result = hic.assess_smoothing(counts, callers=["topdom"], smoothings=["RWS2"], replicates=3)
    excess, invented = Figure().subplots(2)
    assert plot_violins(result, excess).texts[0].endswith("%")
    assert excess.yaxis.get_major_formatter()(0.045) == "4.5%"
    plot_violins(result, invented, "invented")
    low, high = invented.get_ylim()
    assert [tick for tick in invented.get_yticks() if low <= tick <= high] == [0, 1]


@pytest.mark.parametrize("score", ["ari", "invented"])
def test_depth_lines_are_the_medians_of_the_draws_that_were_scored(series, score):
    figure = Figure()
    plot_depths(series, figure, score)
    rows = series.to_frame().query("smoothing == 'box' and caller == 'hicseg'")
    medians = rows.groupby("fraction")[score].median()
    np.testing.assert_allclose(figure.axes[1].lines[2].get_xydata(), medians.reset_index())


def test_the_grid_draws_each_callers_domains_above_the_diagonal(series):
    result, figure = series.assessments[0], Figure()
    plot_map_grid(result, figure)
    assert len(figure.axes) == 6
    corners = [line[1].tolist() for line in figure.axes[4].collections[1].get_segments()]
    called = result.example.calls["RWS2"]["hicseg"].to_frame()
    assert corners == called[["end", "start"]].to_numpy().tolist()
    with pytest.raises(hic.HicError, match="not assessed"):
        plot_map_grid(result, Figure(), ["RWS10"])


def test_boundary_frequency_is_drawn_at_genomic_positions_with_literal_names():
    track = hic.Track(hic.Bins("$x^$", 1000, 1040, 10), np.array([0, 0.5, np.nan, 1]))
    figure = Figure()
    assert plot_boundary_frequency(track, figure.subplots()).values == [1010, 1030]
    figure.draw_without_rendering()
