"""Maps of counts without structure, on which an analysis must find nothing.

"Reads per bin" is the sum of the upper triangle, with the diagonal, over the unmasked bins.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

import napari_hic as hic

KINDS = ("decay", "biased decay", "fitted", "shuffled")


def decay(bins, reads_per_bin, *, bias=0.0, seed=0, bin_size=25_000):
    """Poisson counts that fall as 1 / distance. ``bias`` is the sd of each bin's log coverage."""
    random = np.random.default_rng(seed)
    coverage = random.lognormal(0, bias, bins)
    means = np.triu(np.outer(coverage, coverage) / np.maximum(_distances(bins), 0.5))
    counts = random.poisson(means * (reads_per_bin * bins / means.sum()))
    return hic.ContactMap.from_matrix(counts, chrom="chr1", bin_size=bin_size)


def fitted(counts, reads_per_bin=None, *, seed=0):
    """Poisson counts with a real map's mask, coverage and mean contact at each distance."""
    balanced = hic.normalize(counts)
    distances, pairs = _distances(len(counts)), np.outer(balanced.valid, balanced.valid)
    sums = np.bincount(distances.ravel(), balanced.to_dense().ravel())
    usual = sums / np.maximum(np.bincount(distances.ravel(), pairs.ravel()), 1)
    coverage = np.nan_to_num(1 / balanced.weights)
    means = np.triu(usual[distances] * np.outer(coverage, coverage))
    reads = counts.upper.sum() if reads_per_bin is None else reads_per_bin * balanced.valid.sum()
    return _like(counts, np.random.default_rng(seed).poisson(means * (reads / means.sum())))


def shuffled(counts, reads_per_bin=None, *, seed=0):
    """A real map with each diagonal permuted among its unmasked pixels, thinned if it is deeper."""
    random, valid = np.random.default_rng(seed), hic.normalize(counts).valid
    real, mixed = counts.to_dense(), np.zeros((len(counts),) * 2, np.int64)
    for distance in range(len(counts)):
        rows = np.flatnonzero(valid[: len(counts) - distance] & valid[distance:])
        mixed[rows, rows + distance] = random.permutation(real[rows, rows + distance])
    if reads_per_bin is not None:
        mixed = random.binomial(mixed, min(reads_per_bin * valid.sum() / mixed.sum(), 1))
    return _like(counts, mixed)


def control(kind, real, reads_per_bin, *, seed=0):
    """One of `KINDS`, with as many bins as the ``real`` counts, and of their size."""
    if kind in ("fitted", "shuffled"):
        return (fitted if kind == "fitted" else shuffled)(real, reads_per_bin, seed=seed)
    bias = {"decay": 0.0, "biased decay": 0.3}[kind]
    return decay(len(real), reads_per_bin, bias=bias, seed=seed, bin_size=real.bins.bin_size)


def _distances(bins):
    return np.abs(np.subtract.outer(np.arange(bins), np.arange(bins)))


def _like(counts, upper):
    return replace(counts, upper=sparse.csr_array(upper.astype(float)), history=hic.History())
