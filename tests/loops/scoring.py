"""Scoring loops on three real maps against published lists, on fewer reads, and on nulls."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy import sparse

import napari_hic as hic
from tests.shared_data import SHARED

DATA = SHARED / "data/loops"
MAPS = {
    "chr20": (SHARED / "data/gm12878/GM12878_replicate_chr20_25kb.cool", "chr20"),
    "chr21": (DATA / "GM12878_chr21_10kb.cool", "chr21:14M-48,129,895"),
    "chr21deep": (DATA / "GM12878_chr21_30-35Mb_10kb_deep.cool", "chr21:30M-35M"),
}
RAO, MOTIFS = "GM12878_HiCCUPS_Rao2014.bedpe.gz", "GM12878_CTCF_bound_motifs.bed.gz"
ARROWHEAD = "../gm12878/GSE63525_GM12878_primary+replicate_Arrowhead_domainlist.txt"


@cache
def real_counts(name):
    path, region = MAPS[name]
    return hic.read(path, region=region)


@cache
def annotation(file):
    return hic.read_annotation(DATA / file)


def loops_in(listed):
    return next(iter(listed.parts().values()))


def pixels(loops, bins):
    """The distinct pairs of midpoint bins, 4 bins to 2 Mb apart."""
    anchors = loops.on(bins.chrom).anchors
    pairs = np.unique(bins.index((anchors[:, ::2] + anchors[:, 1::2]) // 2), axis=0)
    apart = pairs[:, 1] - pairs[:, 0]
    is_inside = (pairs[:, 0] >= 0) & (pairs[:, 1] < len(bins))
    return pairs[is_inside & (apart >= 4) & (apart * bins.bin_size <= 2_000_000)]


def published(bins):
    """Rao's loops, and those of three other kinds of experiment together."""
    pets = loops_in(annotation("GM12878_CTCF_ChIAPET_Tang2015.bedpe.gz"))
    others = [
        pets.where(pets.scores["value"] >= 10),
        loops_in(annotation("GM12878_RAD21_ChIAPET_Heidari2014.bedpe.gz")),
        loops_in(annotation("GM12878_SMC1_HiChIP_Mumbach2016.bedpe.gz")),
    ]
    other = np.unique(np.concatenate([pixels(one, bins) for one in others]), axis=0)
    return pixels(loops_in(annotation(RAO)), bins), other


def matched(these, those):
    """For each of these, whether one of those lies within 2 bins at both anchors."""
    return (np.abs(these[:, None] - those[None]).max(axis=2) <= 2).any(axis=1)


def precision_and_recall(calls, truth):
    """In percent."""
    pairs = (calls, truth), (truth, calls)
    return tuple(100 * matched(a, b).sum() / max(len(a), 1) for a, b in pairs)


def called(counts):
    return pixels(hic.call_loops(counts), counts.bins)


def halves(counts, seed):
    """The percentage of both halves' loops that the other half has."""
    first, second = map(called, hic.split_reads(counts, seed=seed))
    return 100 * np.append(matched(first, second), matched(second, first)).mean()


def thinned_recall(counts, fraction, seed):
    calls = called(hic.subsample(counts, fraction=fraction, seed=seed))
    return precision_and_recall(calls, published(counts.bins)[0])[1]


def null(counts, seed, *, domains=False):
    """Poisson counts with the map's coverage and decay, doubled inside published ``domains``."""
    size, random, diagonals = len(counts), np.random.default_rng(seed), []
    coverage, reach = counts.to_sparse().sum(axis=0), np.arange(size)
    if domains:
        known = annotation(ARROWHEAD).to_domains(counts.bins)
        np.maximum.at(reach, known.starts, known.ends - 1)
    inside = np.maximum.accumulate(reach) - np.arange(size)
    width = min(2_500_000 // counts.bins.bin_size, size)
    for d, total in enumerate(counts.band(width).sum(axis=0)):
        means = coverage[: size - d] * coverage[d:] * (1 + (inside[: size - d] >= d))
        diagonals.append(random.poisson(means * total / (means.sum() or 1)))
    upper = sparse.diags_array(diagonals, offsets=range(width), format="csr", dtype=float)
    return replace(counts, upper=upper.sorted_indices(), history=hic.History())


def on_example_data(chrom):
    """The calls and the true loops."""
    counts = hic.read(hic.sample_path(), region=chrom, bin_size=25_000)
    truth = loops_in(hic.read_annotation(hic.sample_path("simulated_loops.bedpe")))
    return called(counts), pixels(truth, counts.bins)


def on_simulation(bin_size, length):
    """The same, on a new map as deep as the example data."""
    made = hic.simulate_chromosome(
        length=length, bin_size=bin_size, contacts=length * 28 // 100, seed=19
    )
    truth = np.column_stack([made.loops.starts, made.loops.ends])
    return called(made.contacts), truth[truth[:, 1] - truth[:, 0] >= 4]
