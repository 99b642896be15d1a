import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import napari_hic as hic
from napari_hic.plots.domains import plot_comparison, plot_enrichment, plot_likelihood

FORMULA = r"$\nonsense$"


@pytest.fixture(scope="module")
def simulation():
    return hic.simulate_domains(bins=150, domains=6)


@pytest.fixture
def axes():
    axes = Figure(layout="constrained").subplots()
    yield axes
    axes.figure.draw_without_rendering()


def test_the_heat_map_has_calls_in_rows_and_references_in_columns(simulation, axes):
    calls = [simulation.domains, hic.catch(simulation.contacts, level=0.3)]
    comparison = hic.compare_domains(calls, names=["truth", FORMULA])
    hotspots = plot_comparison(comparison, axes, "precision")
    np.testing.assert_array_equal(axes.images[0].get_array(), comparison.measures["precision"])
    assert (hotspots.values[1], hotspots.xy[1].tolist()) == ((0, 1), [1, 0])


def test_the_enrichment_profile_is_drawn_against_distance(simulation, axes):
    bins = simulation.domains.bins
    starts = bins.position(simulation.domains.boundaries)
    rows = pd.DataFrame({"chrom": bins.chrom, "start": starts, "end": starts + 10})
    enrichment = hic.boundary_enrichment(simulation.domains, hic.Annotation(FORMULA, "peaks", rows))
    plot_enrichment(enrichment, axes)
    x, y = axes.lines[0].get_data()
    assert x[y.argmax()] == bins.bin_size // 2


def test_the_likelihood_curve_marks_the_chosen_number(simulation, axes):
    domains = hic.hicseg(simulation.contacts, curve=True)
    assert plot_likelihood(domains, axes).values[0] == 1
    assert axes.lines[1].get_xdata().tolist() == [domains.segments]
    assert f"leave {len(domains)} domains" in axes.lines[1].get_label()
    with pytest.raises(hic.HicError, match="curve=True"):
        plot_likelihood(hic.hicseg(simulation.contacts), axes)
