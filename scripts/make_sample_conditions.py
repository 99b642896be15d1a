"""Write sample_data/conditions/: the sample genome in two conditions, with two planted changes."""

import cooler
import numpy as np
import pandas as pd
from make_sample import FOLDER, LENGTHS, SEEDS, pixel_table
from scipy import sparse

from napari_hic.studies.simulation.chromosome import simulate_chromosome

BIN_SIZE = 50_000
READS_PER_BIN = {
    "control_rep1": 1400,
    "control_rep2": 900,
    "knockout_rep1": 700,
    "knockout_rep2": 1200,
}
CHANGED_CHROM = "chrA"
# The boundary nearest to the first position is lost, and the domain at the second switches.
LOST_NEAR, SWITCHED_AT = 9_000_000, 28_000_000
FAR_BINS = 1_000_000 // BIN_SIZE
MERGING_BOOST = 1.7
SWITCHING_BOOST = 2.0
LEAST_FAR_SHARE = 0.5
# Between replicates, as standard deviations of natural logs.
COVERAGE_NOISE, DECAY_NOISE, DOMAIN_NOISE = 0.08, 0.02, 0.07


def main():
    folder = FOLDER / "conditions"
    folder.mkdir(exist_ok=True)
    # So many reads that the counts serve as the means.
    genome = {
        chrom: simulate_chromosome(
            length=length, bin_size=BIN_SIZE, contacts=10**10, chrom=chrom, seed=SEEDS[chrom]
        )
        for chrom, length in LENGTHS.items()
    }
    control = {chrom: truth.contacts.to_dense() for chrom, truth in genome.items()}
    merged, boundary = with_lost_boundary(control[CHANGED_CHROM], genome[CHANGED_CHROM])
    switched, compartment = with_switch(merged, genome[CHANGED_CHROM])
    means = {"control": control, "knockout": control | {CHANGED_CHROM: switched}}

    rng, sheet = np.random.default_rng(0), []
    for name, depth in READS_PER_BIN.items():
        condition = name.partition("_")[0]
        maps = [replicate(means[condition][chrom], genome[chrom], depth, rng) for chrom in genome]
        cooler.create_cooler(
            str(folder / f"{name}.cool"),
            cooler.binnify(LENGTHS, BIN_SIZE),
            pixel_table(sparse.block_diag(maps)),
            assembly="simulated",
            h5opts={"compression_opts": 9},
        )
        sheet.append({"sample": name, "condition": condition, "path": f"{name}.cool"})
    pd.DataFrame(sheet).to_csv(folder / "samples.csv", index=False)
    planted = [
        (CHANGED_CHROM, a * BIN_SIZE, b * BIN_SIZE, name) for a, b, name in (boundary, compartment)
    ]
    pd.DataFrame(planted).to_csv(
        folder / "planted_changes.bed", sep="\t", header=False, index=False
    )


def with_lost_boundary(means, truth):
    """Two domains merge. They gain the near contacts between them at the cost of their far ones."""
    domains = truth.domains
    right = np.abs(domains.starts - LOST_NEAR // BIN_SIZE).argmin()
    start, edge, end = domains.starts[right - 1], domains.starts[right], domains.ends[right]
    factors, near = np.ones(means.shape), distances(len(means)) < FAR_BINS
    factors[start:edge, edge:end] = MERGING_BOOST ** near[start:edge, edge:end]
    changed = means * factors * factors.T
    return with_coverage_of(means, changed, start, end), (edge, edge + 1, "lost_boundary")


def with_switch(means, truth):
    """One domain's far contacts go to the other compartment."""
    labels, domains = truth.compartments.labels, truth.domains
    at = np.searchsorted(domains.ends, SWITCHED_AT // BIN_SIZE, side="right")
    start, end = domains.starts[at], domains.ends[at]
    factors, far = np.ones(means.shape), distances(len(means))[start:end] >= FAR_BINS
    factors[start:end] = (
        np.where(labels == labels[start], 1 / SWITCHING_BOOST, SWITCHING_BOOST) ** far
    )
    factors[start:end, start:end] = 1
    name = "switch_" + ("A_to_B", "B_to_A")[labels[start]]
    return with_coverage_of(means, means * factors * factors.T, start, end), (start, end, name)


def with_coverage_of(means, changed, start, end):
    """``changed``, with the far contacts of a span scaled toward the coverage that its bins had."""
    far = distances(len(means))[start:end] >= FAR_BINS
    gained = (changed - means)[start:end].sum(axis=1, keepdims=True)
    factors = np.ones(means.shape)
    factors[start:end] -= far * gained / (changed[start:end] * far).sum(axis=1, keepdims=True)
    return changed * np.maximum(factors * factors.T, LEAST_FAR_SHARE)


def replicate(means, truth, reads_per_bin, rng):
    """A library with its own coverage, distance decay and strength of each domain."""
    coverage = rng.lognormal(0, COVERAGE_NOISE, len(means))
    decay = (distances(len(means)) + 1.0) ** rng.normal(0, DECAY_NOISE)
    own = np.triu(means * np.outer(coverage, coverage) * decay)
    for start, end in zip(truth.domains.starts, truth.domains.ends, strict=True):
        own[start:end, start:end] *= rng.lognormal(0, DOMAIN_NOISE)
    return sparse.coo_array(rng.poisson(own * reads_per_bin * len(own) / own.sum()))


def distances(size):
    return np.abs(np.subtract.outer(np.arange(size), np.arange(size)))


if __name__ == "__main__":
    main()
