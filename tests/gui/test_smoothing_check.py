"""The smoothing assessment, simulated maps and single cells."""

import numpy as np

import napari_hic as hic


def test_a_simulation_is_assessed_and_a_violin_applied(user):
    tab = user.panel.smoothing_tab
    user.choose(tab.simulators.chooser, "Domains")
    user.type(tab.simulators.form.fields["bins"], 200)
    user.type(tab.simulators.form.fields["domains"], 6)
    user.click(tab.simulate_button)
    assert user.viewer.layers["True domains (Simulated domains)"].nshapes == 6
    user.type(tab.form.fields["replicates"], 6)
    user.click(tab.assess_button)
    assessment = user.result("Smoothing check")
    assert "true" in assessment.comparison
    reason = assessment.verdicts["topdom"].sentence.split(": ", 1)[1]
    assert tab.verdicts["topdom"].text().lower() == reason.lower()
    user.point_in_plot(lambda value: value == ("RWS3", "hicseg"))
    assert user.workspace.map.computed.history.parameters["steps"] == 3
    assert user.viewer.layers["HiCseg on RWS3"].nshapes == len(user.result("HiCseg on RWS3"))
    user.choose(user.panel.plots.chooser, "Maps and domains")
    assert len(user.plot.figure.axes) >= 12
    user.type(tab.form.fields["replicates"], 1)
    user.click(tab.depths_button)
    assert "depth" in user.panel.plots.chooser.currentText()


def test_domains_follow_the_slider_through_five_cells(user, shared, answers):
    answers.paths.append([path := shared / "data/formats/scool_test_file.scool"])
    user.click(user.panel.smoothing_tab.cells.open_button)
    user.go("chr19")
    user.click(user.panel.domains_tab.call_button)
    cells, pictures = hic.open_source(path).cells, set()
    slider = user.viewer.window._qt_viewer.dims.slider_widgets[0].slider
    assert slider.maximum() + 1 == len(cells) == 5
    for at, cell in enumerate(cells):
        slider.setValue(at)
        user.wait()
        expected = hic.topdom(hic.normalize(hic.read(path, region="chr19", cell=cell)))
        np.testing.assert_array_equal(user.result("TopDom").ends, expected.ends)
        assert user.panel.cell.text().endswith(cell)
        pictures.add(user.session.map_layers.layer._slice.image.raw.tobytes())
    assert len(pictures) == 5


def test_cells_are_filtered_added_up_and_their_boundaries_counted(user):
    user.viewer.open_sample("napari-hic", "cells")
    user.wait()
    tools, bins = user.panel.smoothing_tab.cells, user.session.selection().bins
    cells = hic.open_cells(hic.sample_path("simulated_cells.scool"), region=bins.region)
    least = int(np.median(cells.depths))
    user.type(tools.filter_form.fields["min_contacts"], least)
    user.click(tools.filter_button)
    deep = cells.depths[cells.depths >= least]
    assert user.viewer.dims.nsteps[0] == len(deep) < len(cells)
    user.click(tools.frequency_button)
    assert 0 < np.nanmax(user.result("Boundary frequency").values) <= 1
    user.click(tools.composite_button)
    assert user.workspace.map.computed.upper.sum() == deep.sum()
