import numpy as np


def decaying_counts(size, *, depth=100, alpha=1.0, seed=0, empty=(), pattern=1.0):
    """Symmetric Poisson counts that fall with distance, with uneven coverage."""
    random = np.random.default_rng(seed)
    bins = np.arange(size)
    bias = random.uniform(0.7, 1.4, size)
    bias[list(empty)] = 0
    means = depth * np.maximum(np.abs(bins[:, None] - bins), 1.0) ** -alpha * np.outer(bias, bias)
    upper = np.triu(random.poisson(means * pattern)).astype(float)
    return upper + np.triu(upper, 1).T
