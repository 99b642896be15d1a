"""How the support stated in one half of the reads compares with what the other half shows."""

import numpy as np

import napari_hic as hic


def stated_and_found(counts, reads_per_bin, settings, *, seed=0):
    """Per bin and setting: the support on redrawn reads, that between runs, and that observed.

    Each half has ``reads_per_bin``. A setting is an alpha and a gamma.
    """
    share = 2 * reads_per_bin * hic.normalize(counts).valid.sum() / counts.upper.sum()
    both = hic.subsample(counts, fraction=share, seed=seed)
    first, second = map(hic.normalize, hic.split_reads(both, seed=seed + 1))
    rows = []
    for alpha, gamma in settings:
        how = {"alpha": alpha, "gamma": gamma, "runs": 40, "seed": seed, "workers": 1}
        land = hic.landscape(hic.louvain(first, **how), workers=1)
        cores = hic.cores(land, cluster=land.largest_cluster)
        others = hic.louvain(second, **how, check=False).partitions
        labels = np.where(second.valid, cores.center.labels, -1)
        for label in np.unique(labels[labels >= 0]):
            bins = np.flatnonzero(labels == label)
            found = np.mean([run == np.bincount(run).argmax() for run in others[:, bins]], axis=0)
            rows.append([cores.redrawn_support.values[bins], cores.support.values[bins], found])
    return np.hstack(rows)


def calibration_error(stated, found):
    """The mean gap over five equal bands of the stated value, weighted by their members."""
    known = np.isfinite(stated)
    bands = np.minimum(5 * stated[known], 4).astype(int)
    return abs(np.bincount(bands, (stated - found)[known])).sum() / known.sum()
