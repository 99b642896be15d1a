"""What is outlined on a map."""

from dataclasses import replace

import numpy as np
import pytest

import napari_hic as hic
from napari_hic.plots.scene import scene_of

BINS = hic.Bins("chr1", 0, 5000, 100)


def confidence(values):
    domains = hic.Domains.between(BINS, np.array([10, 20, 30, 40]), np.ones(50, bool))
    weaker = np.minimum([1, *values], [*values, 1])
    scored = replace(domains, scores={"confidence": weaker})
    return hic.Confidence(scored, np.array(values), history=hic.History("boundary_confidence"))


def test_only_weak_boundaries_are_dashed_even_beside_other_weak_ones():
    found = confidence([0.5, 0.8, 0.5, 1])
    kept = hic.confident_domains(found, threshold=0)
    entries = [hic.Entry("kept", kept, style={"color": "#aB1234"}), hic.Entry("found", found)]
    (outlines,) = scene_of(entries, triangle=True).outlines(BINS.region).values()
    assert outlines.color == "#aB1234"
    assert np.unique(outlines.boxes[:, :2][outlines.weak]).tolist() == [1000, 3000]
    lines, colors = outlines[1:2].pieces(200)
    dashes = [[[1000, at], [1000, at + 200]] for at in (1000, 1400, 1800)]
    assert [line.tolist() for line in lines] == [*dashes, [[1000, 2000], [2000, 2000]]]
    assert len(colors) == 4


@pytest.mark.parametrize("community", [None, 0])
def test_communities_are_hollow_and_have_a_strip(community):
    partition = hic.Partition(BINS, np.repeat([0, 1, 0, -1, 1], 10))
    scene = scene_of([hic.Entry("parts", partition, style={"community": community})])
    outlines = scene.outlines(BINS.region)["parts"]
    assert len(outlines) == 4 + (community is not None)
    assert not outlines.faces.any()
    assert [(row.kind, row.content) for row in scene.rows] == [("strip", partition)]
