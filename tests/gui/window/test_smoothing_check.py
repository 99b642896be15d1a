"""The smoothing assessment, simulated maps and single cells."""

import numpy as np

import napari_hic as hic
from tests.every_result import assert_same


def test_a_simulation_is_assessed_and_a_violin_applied(user):
    tab = user.panel.smoothing_tab
    user.choose(user.section("simulate").form.chooser, "Domains")
    user.type(user.section("simulate").form.form.fields["bins"], 200)
    user.type(user.section("simulate").form.form.fields["domains"], 6)
    user.click(user.section("simulate").button)
    assert user.viewer.layers["Simulation"].nshapes == 6
    user.type(tab.form.fields["replicates"], 3)
    user.click(tab.assess_button)
    assessment = user.result("Smoothing check")
    assert "true" in assessment.comparison
    reason = assessment.verdicts["topdom"].sentence.split(": ", 1)[1]
    assert tab.verdicts["topdom"].text().lower() == reason.lower()
    user.point_in_plot(lambda value: value == ("RWS3", "hicseg"))
    assert user.workspace.map.computed.history.parameters["steps"] == 3
    assert user.viewer.layers["HiCseg on a walk of 3 steps"].nshapes == len(
        user.result("HiCseg on a walk of 3 steps")
    )
    user.choose(user.panel.plots.chooser, "Maps and domains")
    assert len(user.plot.figure.axes) >= 12
    user.type(tab.form.fields["replicates"], 1)
    user.click(tab.depths_button)
    assert "depth" in user.panel.plots.chooser.currentText()
    assert tab.by_depth.isVisible()
    assert "TopDom: cannot tell at 5% to 50% of the reads." in tab.by_depth.text()


def test_domains_follow_the_slider_through_the_cells(user, answers):
    answers.paths.append([path := hic.sample_path("simulated_cells.scool")])
    user.click(user.panel.cells_tab.open_button)
    user.choose(user.panel.bin_size, "50 kb")
    user.click(user.panel.domains_tab.call_button)
    cells, pictures, slider = hic.open_source(path).cells, set(), user.panel.cells.slider
    assert slider.maximum() + 1 == len(cells)
    for at in (0, 5, 11):
        user.slide(slider, at)
        expected = hic.topdom(hic.normalize(hic.read(path, cell=cells[at])))
        assert_same(user.result(f"TopDom ({cells[at]})"), expected, histories=False)
        assert user.panel.cells.label.text().endswith(cells[at])
        pictures.add(user.session.map_layers.layer._slice.image.raw.tobytes())
    assert len(pictures) == 3
    # The call that was asked for stays, and of those made in passing only the last.
    assert [entry.cell for entry in user.workspace.entries] == [cells[0], cells[11]]


def test_cells_are_filtered_added_up_and_their_boundaries_counted(user):
    user.viewer.open_sample("napari-hic", "cells")
    user.wait()
    tools, bins = user.panel.cells_tab, user.session.piece().bins
    cells = hic.open_cells(hic.sample_path("simulated_cells.scool"), region=bins.region)
    least = int(np.median(cells.depths))
    user.type(tools.filter.form.fields["min_contacts"], least)
    user.click(tools.filter.button)
    deep = cells.depths[cells.depths >= least]
    assert user.panel.cells.slider.maximum() + 1 == len(deep) < len(cells)
    user.click(tools.frequency.button)
    assert 0 < np.nanmax(user.result("Boundary frequency").values) <= 1
    user.click(tools.composite.button)
    assert user.workspace.map.computed.upper.sum() == deep.sum()
