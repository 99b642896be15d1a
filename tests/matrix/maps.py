import cooler
import numpy as np
import pandas as pd


def decaying_counts(size, *, depth=100, alpha=1.0, seed=0, empty=(), pattern=1.0):
    """Symmetric Poisson counts that fall with distance, with uneven coverage."""
    random = np.random.default_rng(seed)
    bins = np.arange(size)
    bias = random.uniform(0.7, 1.4, size)
    bias[list(empty)] = 0
    means = depth * np.maximum(np.abs(bins[:, None] - bins), 1.0) ** -alpha * np.outer(bias, bias)
    upper = np.triu(random.poisson(means * pattern)).astype(float)
    return upper + np.triu(upper, 1).T


def write_cooler(counts, path, weights=None):
    """A file of one map of counts, for the tools that ours are compared with."""
    edges, cells = counts.bins.edges, counts.upper.tocoo()
    bins = pd.DataFrame({"chrom": counts.bins.chrom, "start": edges[:-1], "end": edges[1:]})
    pixels = {"bin1_id": cells.row, "bin2_id": cells.col, "count": cells.data.astype(np.int32)}
    cooler.create_cooler(
        str(path), bins if weights is None else bins.assign(weight=weights), pixels
    )
    return str(path)
