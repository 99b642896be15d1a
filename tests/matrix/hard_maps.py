"""Maps that break other tools."""

from functools import cache

import numpy as np
from scipy import linalg, sparse

import napari_hic as hic
from tests.matrix.maps import decaying_counts
from tests.shared_data import as_map


def with_nan_rows():
    counts = decaying_counts(40)
    counts[:3] = counts[:, :3] = counts[20] = counts[:, 20] = np.nan
    return counts


MAPS = {
    "one bin": np.array([[5.0]]),
    "two bins": np.array([[0, 3.0], [3, 0]]),
    "five bins": decaying_counts(5),
    "zero": np.zeros((20, 20)),
    "missing": np.full((20, 20), np.nan),
    "diagonal": np.diag(np.arange(1.0, 21)),
    "constant": np.full((9, 9), 7.0),
    "pieces": linalg.block_diag(decaying_counts(20), decaying_counts(15), 0, 4),
    "NaN rows": with_nan_rows(),
    "huge": decaying_counts(30) * 2.0**33,
    "tiny": decaying_counts(30) * 1e-12,
    "thin": decaying_counts(200, depth=0.15),
}


def mid_chromosome(matrix):
    """A map that starts at 5 Mb and has a short last bin."""
    end = 5_000_000 + 1000 * len(matrix) - 300
    return hic.ContactMap.from_matrix(matrix, chrom="X", bin_size=1000, start=5_000_000, end=end)


@cache
def long_sparse_map():
    """50,000 bins with six diagonals, and no contact across the edge 49,000."""
    size, random = 50_000, np.random.default_rng(0)
    diagonals = [random.poisson(20 / (1 + d), size - d) * 1.0 for d in range(6)]
    for distance, values in enumerate(diagonals):
        values[49_000 - distance : 49_000] = 0
    return as_map(sparse.diags_array(diagonals, offsets=range(6)), bin_size=1000)
