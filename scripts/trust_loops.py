"""Measure how far called loops can be trusted, as rows of a table.

Run ``python -m scripts.trust_loops``. It needs the real data that the tests use.
"""

import numpy as np

import napari_hic as hic
from tests.loops import scoring
from tests.shared_data import SHARED

SEEDS = range(10)
PEERS = {"cooltools": "cooltools", "Mustache": "mustache", "Chromosight": "chromosight"}


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def against(calls, truth):
    return "{:.0f} / {:.0f}".format(*scoring.precision_and_recall(calls, truth))


def scores(loops, bins):
    """Every caller's anchors count as the bins of their midpoints."""
    calls = scoring.pixels(loops, bins)
    anchors = bins.position(np.repeat(calls, 2, axis=1) + np.array([0, 1, 0, 1]))
    binned = hic.Loops(np.full(len(calls), bins.chrom), anchors)
    motifs = hic.loop_convergence(binned, scoring.annotation(scoring.MOTIFS))
    return [
        len(calls),
        *(against(calls, truth) for truth in scoring.published(bins)),
        f"{100 * motifs.with_motifs / len(calls):.0f}",
        f"{100 * motifs.share:.0f} ({100 * motifs.chance:.0f})",
    ]


def redrawn(counts):
    """Means over the seeds, and for the nulls the most as well."""
    cells = [np.mean([scoring.halves(counts, seed) for seed in SEEDS])]
    cells += [
        np.mean([scoring.thinned_recall(counts, fraction, seed) for seed in SEEDS])
        for fraction in (1 / 4, 1 / 16)
    ]
    nulls = (
        [len(hic.call_loops(scoring.null(counts, seed, domains=domains))) for seed in SEEDS]
        for domains in (False, True)
    )
    return [*(f"{cell:.0f}" for cell in cells), *(f"{np.mean(n):.1f} ({max(n)})" for n in nulls)]


def main():
    row("Map", "Caller", "Loops", "Rao", "Other", "CTCF", "Convergent (chance)")
    for name in scoring.MAPS:
        counts = scoring.real_counts(name)
        row(name, "napari-hic", *scores(hic.call_loops(counts), counts.bins))
        for peer, stem in PEERS.items():
            listed = hic.read_annotation(SHARED / f"reference/loops/{stem}_{name}_all.bedpe")
            row(name, peer, *scores(scoring.loops_in(listed), counts.bins))
    row("Map", "Depth", "Halves", "1/4", "1/16", "Flat null (most)", "Domain null (most)")
    for name in scoring.MAPS:
        counts = scoring.real_counts(name)
        row(name, f"{hic.call_loops(counts).depth:.3g}", *redrawn(counts))
    row("Example data", "Loops", "True loops", "Precision / recall")
    for chrom in ("chrA", "chrB"):
        calls, truth = scoring.on_example_data(chrom)
        row(chrom, len(calls), len(truth), against(calls, truth))
    row("Simulations that set no constant", "Loops", "True loops", "Precision / recall")
    for bin_size in (5_000, 10_000, 25_000):
        calls, truth = scoring.on_simulation(bin_size, length=60_000_000)
        row(f"{bin_size // 1000} kb", len(calls), len(truth), against(calls, truth))


if __name__ == "__main__":
    main()
