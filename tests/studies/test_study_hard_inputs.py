"""The analyses of cells, depths and nested domains, on maps that break other tools."""

import numpy as np
import pytest

import napari_hic as hic
from napari_hic.io.in_memory import MapSource
from napari_hic.tads.callers import CALLERS
from tests.matrix.hard_maps import MAPS, mid_chromosome

pytestmark = [
    pytest.mark.filterwarnings("error::RuntimeWarning"),
    pytest.mark.parametrize("case", MAPS),
]
EMPTY = ("zero", "missing")


def two_cells(contacts):
    sources = [MapSource(contacts), MapSource(contacts)]
    sources[0].path, sources[1].path = "first", "second"
    return hic.CellStack.from_sources(sources)


def test_a_stack_adds_up_and_has_boundary_shares(case):
    contacts = mid_chromosome(MAPS[case])
    cells = two_cells(contacts)
    assert hic.composite(cells).bins == contacts.bins
    np.testing.assert_allclose(hic.composite(cells).to_dense(), 2 * contacts.to_dense())
    for caller in CALLERS:
        if case in EMPTY:
            with pytest.raises(hic.HicError, match="contacts"):
                hic.boundary_frequency(cells, caller=caller)
        else:
            shares = hic.boundary_frequency(cells, caller=caller).values
            assert set(shares[np.isfinite(shares)]) <= {0, 1}


def test_a_depth_series_has_finite_scores_or_is_refused(case):
    contacts = mid_chromosome(MAPS[case])
    settings = {"fractions": [0.3, 0.5], "replicates": 3, "controls": 1, "callers": list(CALLERS)}
    settings["smoothings"] = ["count", "RWS3", "RWR0.1", "scHiCluster", "box"]
    if case in (*EMPTY, "tiny", "one bin", "diagonal"):
        with pytest.raises(hic.HicError, match=r"no contacts|raw read counts"):
            hic.assess_depths(contacts, **settings)
    else:
        assert hic.assess_depths(contacts, **settings).to_frame()["ari"].between(-1, 1).all()


def test_nested_domains_lie_within_the_map(case):
    contacts = mid_chromosome(MAPS[case])
    frame = hic.catch_levels(contacts, refine=False).to_frame()
    assert frame["start"].between(contacts.bins.start, frame["end"] - 1).all()
    assert frame["end"].le(contacts.bins.end).all()
    assert frame.empty == (case in (*EMPTY, "one bin", "diagonal"))
