import numpy as np
import pandas as pd
import pytest

import napari_hic as hic
from napari_hic.studies.simulation.chromosome import simulate_chromosome
from napari_hic.tads.compare import boundary_agreement


def test_the_shipped_domains_are_those_of_the_shipped_map():
    counts = hic.read(hic.sample_path(), region="chrB", bin_size=25_000)
    truth = simulate_chromosome(length=20_000_000, bin_size=25_000, chrom="chrB", seed=2).domains
    listed = pd.read_csv(hic.sample_path("simulated_domains.bed"), sep="\t", header=None)
    np.testing.assert_array_equal(listed[listed[0] == "chrB"], truth.to_frame())
    assert boundary_agreement(hic.topdom(hic.normalize(counts)), truth).recall > 0.9


def test_an_unknown_sample_is_refused_with_the_known_ones():
    with pytest.raises(hic.HicError, match=r"simulated_cells\.scool"):
        hic.sample_path("../napari.yaml")
