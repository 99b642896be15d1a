"""Louvain against igraph's Leiden on one core, and the rest of a landscape against its sampling."""

from functools import partial
from statistics import geometric_mean

import igraph
import numpy as np
from threadpoolctl import threadpool_limits

import napari_hic as hic
from benchmarks.support.harness import Row, best_time
from tests.communities.plain import modularity_matrix
from tests.shared_data import SHARED, as_map, study_matrix

SETTINGS = [(0.75, 1.45), (0.75, 0.7), (1.08, 0.65), (1.08, 1.0)]
# The peers only sample, so the checks on redrawn reads are left out of the comparison.
SAMPLE = partial(hic.louvain, check=False)
GM12878 = SHARED / "data/gm12878"
FIVE_CHROMOSOMES = GM12878 / "GM12878_100kb_cis_5chroms.cool"


def leiden_seconds(balanced, alpha, gamma):
    """The mean of three runs on the complete graph, whose building is not timed."""
    valid = balanced.valid
    gains = modularity_matrix(balanced, alpha, gamma)[np.ix_(valid, valid)]
    graph = igraph.Graph.Full(len(gains))
    weights = gains[np.triu_indices(len(gains), 1)].tolist()
    run = partial(graph.community_leiden, "CPM", weights=weights, resolution=0, n_iterations=2)
    return best_time(lambda: [run() for _ in range(3)], repeats=1) / 3


def against_leiden(name, balanced, runs):
    matrix = np.ones((len(balanced),) * 2, np.float32)
    one_pass = best_time(partial(np.dot, matrix.ravel(), matrix.ravel()), repeats=20)
    for alpha, gamma in SETTINGS:
        sample = partial(SAMPLE, balanced, alpha=alpha, gamma=gamma, runs=runs, workers=1)
        seconds = best_time(sample, repeats=2) / runs
        peer = leiden_seconds(balanced, alpha, gamma)
        job = f"One run, {name}, α {alpha}, γ {gamma}"
        yield Row(job, seconds, "igraph Leiden", peer, 40, f"{seconds / one_pass:.0f} passes")


def digest(runs):
    land = hic.landscape(runs)
    return hic.cores(land, cluster=land.cluster_sizes.argmax()), hic.embed(land)


def rows():
    chr10 = hic.normalize(hic.read(FIVE_CHROMOSOMES, region="chr10"), mad_max=0)
    others = {
        "chr3": hic.read(FIVE_CHROMOSOMES, region="chr3"),
        "chr20 at 25 kb": hic.read(GM12878 / "GM12878_replicate_chr20_25kb.cool"),
        "hESC": as_map(study_matrix("hesc")),
    }
    with threadpool_limits(1):
        reference = list(against_leiden("chr10", chr10, 300))
        yield from reference
        ours = geometric_mean(row.seconds for row in reference)
        peer = geometric_mean(row.peer_seconds for row in reference)
        yield Row("One run, chr10, geometric mean", ours, "igraph Leiden", peer, 65)
        for name, counts in others.items():
            yield from against_leiden(name, hic.normalize(counts), 200)

    for alpha, gamma in SETTINGS:
        sample = partial(SAMPLE, chr10, alpha=alpha, gamma=gamma, runs=1000)
        sampling, rest = best_time(sample, 2), best_time(partial(digest, sample()), 2)
        job = f"Distances, peaks, cores and MDS of 1,000 runs, α {alpha}, γ {gamma}"
        yield Row(job, rest, "their sampling", sampling, 1)
    one, two = (best_time(partial(sample, workers=workers), 3) for workers in (1, 2))
    yield Row("1,000 runs on two workers", two, "one worker", one, 1.8)
