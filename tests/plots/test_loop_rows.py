"""Arcs and virtual 4Cs under the map."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

import napari_hic as hic
from napari_hic.plots.tracks import TrackRow, draw_track_rows
from tests import controls


def drawn(rows, region):
    axes = Figure(figsize=(6, 2)).add_axes((0, 0, 1, 1), xlim=(region.start, region.end))
    draw_track_rows(axes, rows, region)
    return axes


def test_an_arc_stands_on_the_anchors_of_each_loop_in_view():
    starts = np.array([[1, 2], [3, 7], [12, 13], [4, 5]]) * 1_000_000
    loops = hic.Loops(np.array(["chr1"] * 3 + ["chr2"]), np.repeat(starts, 2, axis=1))
    axes = drawn([TrackRow("Loops", loops)], hic.Region("1", 0, 10_000_000))
    short, long = axes.collections[0].get_paths()[0].to_polygons()
    for arc, ends in ((short, starts[0]), (long, starts[1])):
        assert [arc[:, 0].min(), arc[:, 0].max()] == pytest.approx(ends, abs=20_000)
    assert np.ptp(long[:, 1]) > 1.5 * np.ptp(short[:, 1])


def test_virtual_4cs_share_one_scale_unless_the_user_sets_one():
    track = hic.virtual_4c(controls.decay(200, 5000), viewpoint="chr1:2M")
    rows = [TrackRow("a", track), TrackRow("b", replace(track, values=track.values * 10))]
    axes = drawn([*rows, replace(rows[0], limits=(0, 0.5))], track.bins.region)
    low, high, own = (text.get_text().partition("[")[2] for text in axes.texts)
    assert low == high != own == "0 to 0.5]"
