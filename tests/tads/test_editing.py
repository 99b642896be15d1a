import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import napari_hic as hic
from napari_hic.tads import editing

INTERVALS = np.array([[0, 4], [4, 9], [12, 20]])


def listed(intervals):
    return sorted(intervals.tolist())


def test_each_edit():
    assert listed(editing.move_boundary(INTERVALS, 4, 6)) == [[0, 6], [6, 9], [12, 20]]
    assert listed(editing.move_boundary(INTERVALS, 4, 15)) == [[0, 8], [8, 9], [12, 20]]
    assert listed(editing.move_boundary(INTERVALS, 9, 15)) == [[0, 4], [4, 12], [12, 20]]
    assert listed(editing.split_domain(INTERVALS, 15)) == [[0, 4], [4, 9], [12, 15], [15, 20]]
    assert listed(editing.merge_domains(INTERVALS, 9)) == [[0, 4], [4, 20]]
    assert listed(editing.delete_domain(INTERVALS, 5, 8)) == [[0, 4], [12, 20]]
    assert listed(editing.add_domain(INTERVALS, 2, 13)) == [[0, 2], [2, 13], [13, 20]]
    assert listed(editing.add_domain(INTERVALS, 14, 16))[2:] == [[12, 14], [14, 16], [16, 20]]


@pytest.mark.parametrize(
    ("edit", "edges"),
    [(editing.split_domain, [4]), (editing.merge_domains, [20]), (editing.delete_domain, [10, 10])],
)
def test_an_edit_that_misses_says_so(edit, edges):
    with pytest.raises(hic.HicError):
        edit(INTERVALS, *edges)


@given(st.sampled_from([0, 4, 9, 12, 20]), st.integers(0, 25), st.integers(1, 9))
def test_edits_never_make_domains_overlap(edge, to, length):
    moved = editing.move_boundary(INTERVALS, edge, to)
    for intervals in (moved, editing.add_domain(moved, to, to + length)):
        assert (np.diff(intervals) > 0).all()
        assert (np.diff(np.ravel(listed(intervals))) >= 0).all()


def test_edited_domains_snap_to_bins_and_are_marked():
    bins = hic.Bins("chr1", 1000, 3000, 100)
    called = hic.Domains(bins, *INTERVALS.T, np.ones(20, bool), {"score": np.array([1.0, 2, 3])})
    edited = hic.edit_domains(called, starts=[2200, 1010, 1400], ends=[9999, 1390, 1760])
    table = edited.to_frame()
    assert table[["start", "end"]].values.tolist() == [[1000, 1400], [1400, 1800], [2200, 3000]]
    assert table["edited"].tolist() == [False, True, False]
    np.testing.assert_array_equal(table["score"], [1, np.nan, 3])


def test_boundaries_that_stay_keep_their_q_and_strength():
    called = hic.topdom(hic.simulate_blocks(sizes=[20, 20, 20, 20]).contacts)
    assert called.boundaries.tolist() == [20, 40, 60]
    edges = called.bins.position(np.array([0, 20, 45, 60, 80])).tolist()
    edited = hic.edit_domains(called, starts=edges[:-1], ends=edges[1:])
    for name in ("q", "strength"):
        first, _, third, _ = called.scores[f"end_{name}"]
        np.testing.assert_equal(edited.scores[f"end_{name}"], [first, np.nan, third, np.nan])
        np.testing.assert_equal(edited.scores[f"start_{name}"], [np.nan, first, np.nan, third])
