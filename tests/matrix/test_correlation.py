import numpy as np
import pytest
from scipy import sparse

import napari_hic as hic
from napari_hic.matrix.correlation import pearson_map
from napari_hic.matrix.thinning import split_reads
from tests.matrix.maps import decaying_counts
from tests.shared_data import as_map


def test_pearson_map_correlates_the_valid_rows():
    counts = as_map(decaying_counts(150, empty=[4, 70]))
    pearson, ratios = pearson_map(counts), hic.observed_over_expected(counts)
    valid = np.ix_(ratios.valid, ratios.valid)
    assert np.allclose(pearson.to_dense()[valid], np.corrcoef(ratios.to_dense()[valid]))
    assert pearson.kind == "signed"
    assert not pearson_map(as_map(np.ones((20, 20)))).to_dense().any()


@pytest.mark.parametrize(("radius", "fraction"), [(0, 0.5), (3, 0.5), (1, 0.001), (20, 0.0001)])
def test_hicrep_agrees_with_the_package(five_chromosomes, radius, fraction):
    package = pytest.importorskip("hicrep.hicrep")
    parts = split_reads(hic.read(five_chromosomes, region="chr22"), fraction=fraction)
    # These are the steps of its hicrepSCC, whose own check of the files fails under pandas 3.
    bands = [package.trimDiags(sparse.coo_matrix(part.upper), 51, False) for part in parts]
    if radius:
        bands = [package.meanFilterSparse(band, radius) for band in bands]
    theirs = package.sccByDiag(*bands, 51)
    assert hic.hicrep(*parts, radius=radius).score == pytest.approx(theirs, abs=1e-9)


def test_hicrep_ignores_scale_and_bins_that_either_map_masks():
    counts = decaying_counts(200)
    holed = 0.01 * counts
    holed[50:60] = holed[:, 50:60] = np.nan
    same = hic.hicrep(as_map(counts), as_map(holed))
    assert same.score == pytest.approx(1)
    assert same.history.parameters["radius"] == 6


def test_hicrep_can_match_depths():
    deep = as_map(decaying_counts(200, depth=1000, seed=1))
    shallow, rest = split_reads(deep, fraction=0.01)
    assert hic.hicrep(shallow, rest, match_depth=True).score < hic.hicrep(shallow, rest).score


def test_hicrep_needs_the_same_bins():
    with pytest.raises(hic.HicError, match="same bins"):
        hic.hicrep(as_map(decaying_counts(20)), as_map(decaying_counts(20), bin_size=1000))
