import tracemalloc

import cooler
import numpy as np
import pytest

import napari_hic as hic
from napari_hic.io.in_memory import MapSource
from napari_hic.io.open_cells import open_cells
from napari_hic.model.cell_stack import CellStack
from napari_hic.studies.simulation.simulators import simulate_domains
from napari_hic.studies.single_cells.boundary_frequency import boundary_frequency
from napari_hic.studies.single_cells.composites import composite, composites, filter_cells
from tests import controls


@pytest.fixture(scope="module")
def cells():
    return open_cells(hic.sample_path("simulated_cells.scool"), bin_size=100_000)


def source(path, matrix, chrom="chr1", start=0):
    opened = MapSource(hic.ContactMap.from_matrix(matrix, chrom=chrom, bin_size=10, start=start))
    opened.path = path
    return opened


def test_real_cells_equal_coolers(shared):
    path = shared / "data/formats/scool_test_file.scool"
    stack = open_cells(path, region="chr19")
    assert len(stack) == 5
    for index, name in enumerate(stack.names):
        stored = (
            cooler.Cooler(f"{path}::/cells/{name}").matrix(balance=False).fetch(stack.bins.chrom)
        )
        np.testing.assert_array_equal(stack[index].to_dense(), stored)
        assert stack.depths[index] == np.triu(stored).sum()


def test_composites_add_up_the_cells_of_each_group(cells):
    np.testing.assert_array_equal(composite(cells).to_dense(), sum(c.to_dense() for c in cells))
    groups = composites(cells)
    assert list(groups) == ["batch1_cell", "batch2_cell"]
    assert groups["batch2_cell"].upper.sum() == cells.depths[6:].sum()
    assert composites(cells, {cells.names[3]: "x"})["x"].upper.sum() == cells.depths[3]


def test_filtering_keeps_a_range_of_depths_and_the_history_names_file_and_cells(cells):
    kept = filter_cells(cells, min_contacts=5_000, max_contacts=20_000)
    assert kept.depths.tolist() == [depth for depth in cells.depths if 5_000 <= depth <= 20_000]
    opened, *_, added = composite(kept).history.steps()
    assert added.notes["cells"] == kept.names
    assert open_cells(**opened.parameters).names == cells.names
    with pytest.raises(hic.HicError, match="No cell is left"):
        filter_cells(cells, min_contacts=10**6)


def test_files_that_cover_different_parts_share_one_grid():
    sources = [
        source("a/one.txt.gz", np.eye(2)),
        source("a/two.txt", 2 * np.eye(3), chrom="1", start=10),
        source("a/three.txt", np.eye(9), chrom="chr2"),
    ]
    stack = CellStack.from_sources(sources, "chr1")
    assert stack.names == ("one", "two", "three")
    assert np.diag(composite(stack).to_dense()).tolist() == [1, 3, 2, 2]
    assert stack.depths.tolist() == [2, 6, 0]


def test_files_of_one_name_are_told_apart_and_bad_stacks_refused(cells):
    first, second = source("a/cell.txt", np.eye(2)), source("b/cell.txt", np.eye(3))
    assert len(set(CellStack.from_sources([first, second]).names)) == 2
    for sources, words in [
        ([], "at least one"),
        ([first, first], "twice"),
        ([first, source("c", np.eye(2), start=5)], "line up"),
    ]:
        with pytest.raises(hic.HicError, match=words):
            CellStack.from_sources(sources)
    first.lengths_known = second.lengths_known = True
    with pytest.raises(hic.HicError, match="different assemblies"):
        CellStack.from_sources([first, second])
    with pytest.raises(hic.HicError, match="no cell 'x'"):
        cells["x"]


def test_boundary_frequency_is_the_share_of_cells_with_that_boundary(cells):
    calls = [hic.topdom(hic.normalize(cell), window=4) for cell in cells]
    for tolerance in (0, 1):
        track = boundary_frequency(cells, window=4, tolerance=tolerance)
        for at in np.flatnonzero(np.isfinite(track.values)):
            near = [(abs(call.boundaries - at) <= tolerance).any() for call in calls]
            assert track.values[at] == np.mean(near)
    assert np.isnan(track.values[76])
    assert np.nanmax(track.values) > 0.5


@pytest.mark.parametrize("smoothing", ["KR", "RWS3"])
def test_cells_without_domains_have_no_boundaries_unless_they_go_untested(smoothing):
    flat = [controls.decay(150, 20, bias=0.3, seed=seed).upper for seed in range(8)]
    stack = CellStack.from_sources([source(f"cell{at}", one) for at, one in enumerate(flat)])
    tested = boundary_frequency(stack, smoothing=smoothing)
    assert np.nanmax(tested.values) == 0
    assert tested.summary.startswith("No cell has a boundary stronger than noise")
    untested = boundary_frequency(stack, smoothing=smoothing, refine=False)
    assert np.nanmax(untested.values) > 0
    assert "not tested" in untested.summary


def test_memory_does_not_grow_with_the_cells():
    matrix = simulate_domains(bins=150).contacts.upper

    def peak(count):
        sources = [source(f"cell{index}", matrix) for index in range(count)]
        for opened in sources:  # Reading a part makes a copy, as reading a file would.
            opened.chromosomes = {"chr1": hic.Region("chr1", 0, 1490)}
        tracemalloc.start()
        stack = CellStack.from_sources(sources)
        hic.assess_smoothing(stack, callers=["topdom"], smoothings=["KR"], controls=0, workers=1)
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    peak(2)
    assert peak(60) - peak(15) < 15 * matrix.data.nbytes
