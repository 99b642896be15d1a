"""Measure how far the domain callers can be trusted, and print the rows of the manual's table.

Run ``python -m scripts.trust_domains``. It needs the real data that the tests use.
"""

import argparse
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import napari_hic as hic
from napari_hic.model.names import title_of
from napari_hic.tads.callers import CALLERS
from tests.communities.independent_reads import calibration_error
from tests.controls import KINDS, control
from tests.shared_data import SHARED

CHR20 = "data/gm12878/GM12878_replicate_chr20_25kb.cool"
CHR21 = "data/loops/GM12878_chr21_10kb.cool"
COARSE = "data/gm12878/GM12878_100kb_cis_5chroms.cool"
MAPS = {
    "chr20 at 25 kb": (CHR20, "chr20"),
    "chr21 at 10 kb": (CHR21, "chr21:14,000,000-48,129,895"),
    **{f"chr{n} at 100 kb": (COARSE, f"chr{n}") for n in (10, 3, 19, 21, 22)},
}
# The file, the chromosome and the bins that are drawn.
VIEWS = {
    "human": (CHR20, "chr20", 1880, 2080),
    "fly": ("data/formats/Li_et_al_2015.cool", "X", 600, 780),
    "worm": ("data/formats/N2-DpnII__10kb__chrX.matrix.gz", "chrX", 100, 700),
    "yeast": ("data/formats/yeast.10kb.cool", "chrIV", 0, 154),
}


class Accuracy(NamedTuple):
    precision: float
    recall: float
    ctcf: float


def real_map(name: str) -> hic.ContactMap:
    file, region = MAPS[name]
    return hic.read(SHARED / file, region=region)


@cache
def annotations() -> tuple[pd.DataFrame, hic.Annotation]:
    """GM12878's Arrowhead domains and CTCF peaks."""
    folder = SHARED / "data/gm12878"
    arrowhead = folder / "GSE63525_GM12878_primary+replicate_Arrowhead_domainlist.txt"
    peaks = hic.read_annotation(folder / "GSM733752_hg19_ctcf_GM12878.broadPeak.gz")
    return pd.read_csv(arrowhead, sep="\t", dtype={"chr1": str}), peaks


def accuracy(domains: hic.Domains) -> Accuracy:
    """Against the ends of Arrowhead's domains, within 25 kb (50 kb for bins of 100 kb)."""
    (arrowhead, peaks), bins = annotations(), domains.bins
    ends = np.unique(arrowhead.loc["chr" + arrowhead["chr1"] == bins.chrom, ["x1", "x2"]])
    apart = np.abs(bins.position(domains.boundaries)[:, None] - ends[ends >= bins.start])
    near = apart <= max(25_000, bins.bin_size // 2)
    fold = hic.boundary_enrichment(domains, peaks).fold
    return Accuracy(near.any(axis=1).mean(), near.any(axis=0).mean(), fold)


def disjoint_samples(counts: hic.ContactMap, reads_per_bin: int, most: int) -> list[hic.ContactMap]:
    """Up to ``most`` maps of this depth that share no read."""
    share = reads_per_bin / hic.normalize(counts).reads_per_bin
    number, samples = min(most, int(1 / share)), []
    rest = hic.subsample(counts, fraction=min(share * max(number, 1), 1))
    for left in range(number, 0, -1):
        samples.append(hic.subsample(rest, fraction=1 / left, seed=left))
        rest = hic.remaining_reads(rest, samples[-1])
    return samples


def stated_and_found(
    samples: list[hic.ContactMap], caller: str, resamples: int = 100
) -> tuple[np.ndarray, np.ndarray]:
    """Per boundary of the first sample, its confidence and the share of the others that have it."""
    result = hic.boundary_confidence(samples[0], caller=caller, resamples=resamples, workers=1)
    others = (CALLERS[caller](hic.normalize(sample)).boundaries for sample in samples[1:])
    hits = [(np.abs(result.edges[:, None] - other) <= 1).any(axis=1) for other in others]
    return result.confidence, np.mean(hits, axis=0)


def error_by_chance(stated: np.ndarray, others: np.ndarray) -> float:
    """The mean error of exactly right confidences, each checked in so many ``others`` samples.

    Real boundaries come and go together, so chance gives them somewhat more than this.
    """
    random, others = np.random.default_rng(0), others.astype(int)
    draws = random.binomial(others, stated, (200, len(stated))) / others
    return np.mean([calibration_error(stated, found) for found in draws])


def print_row(title: str, cells: list[str]) -> None:
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def print_controls() -> None:
    """Three draws at each of three sizes and four depths."""
    regions = ("chr20:40M-45M", "chr20:20M-40M")
    reals = [hic.read(SHARED / CHR20, region=r) for r in regions] + [real_map("chr10 at 100 kb")]
    for kind in KINDS:
        found = []
        cases = product(reals, (100, 500, 5_000, 50_000), range(3))
        for seed, (real, depth, _) in enumerate(cases):
            balanced = hic.normalize(control(kind, real, depth, seed=seed))
            found.append([len(caller(balanced).boundaries) for caller in CALLERS.values()])
        cells = [f"{np.mean(own):.2f} ({max(own)})" for own in zip(*found, strict=True)]
        print_row(f"Boundaries on {len(found)} {kind} controls: mean (most)", cells)


def print_accuracy() -> None:
    maps = {name: real_map(name) for name in list(MAPS)[:3]}
    for share in (0.05, 0.005):
        maps[f"{share:.1%} of chr20's reads"] = hic.subsample(
            maps["chr20 at 25 kb"], fraction=share
        )
    for name, counts in maps.items():
        scores = [accuracy(caller(hic.normalize(counts))) for caller in CALLERS.values()]
        cells = ["{:.3f}, {:.3f}, {:.2f}".format(*own) for own in scores]
        print_row(f"Precision, recall and CTCF enrichment on {name}", cells)


def print_calibration() -> None:
    """Each map's confidence against up to eight other samples of its reads."""
    deep = {caller: [] for caller in CALLERS}
    for depth in (60, 250, 1_000, 4_000):
        by_map = [disjoint_samples(real_map(name), depth, most=9) for name in MAPS]
        cells = []
        for caller in CALLERS:
            pairs = [
                np.broadcast_arrays(*stated_and_found(samples, caller), len(samples) - 1)
                for samples in by_map
                if len(samples) > 1
            ]
            cells.append(calibration_cell(pairs))
            deep[caller] += pairs if depth >= 250 else []
        print_row(f"Calibration error of confidence at {depth:,} reads per bin", cells)
    print_row("The same, from 250 reads per bin up", list(map(calibration_cell, deep.values())))


def calibration_cell(pairs: list[tuple[np.ndarray, ...]]) -> str:
    stated, found, others = np.hstack(pairs)
    means = f"{stated.mean():.2f} stated, {found.mean():.2f} found, n = {len(stated):,}"
    chance = f"by chance {error_by_chance(stated, others):.3f}"
    return f"{calibration_error(stated, found):.3f} ({means}; {chance})"


def draw_calls(path: Path) -> None:
    figure = Figure((5 * len(CALLERS), 5 * len(VIEWS)), layout="constrained")
    rows = figure.subplots(len(VIEWS), len(CALLERS))
    for row, (organism, (file, chrom, first, stop)) in zip(rows, VIEWS.items(), strict=True):
        balanced = hic.normalize(hic.read(SHARED / file, region=chrom))
        shown = balanced.upper[first:stop, first:stop].toarray()
        usual = np.median(np.diagonal(shown, 2))
        for axes, (name, caller) in zip(row, CALLERS.items(), strict=True):
            domains, limits = caller(balanced), (first, stop, stop, first)
            colors = {"cmap": "YlOrRd", "norm": "log", "vmin": usual / 30, "vmax": 1.5 * usual}
            axes.imshow(np.maximum(shown, shown.T), extent=limits, **colors)
            for start, end in zip(domains.starts, domains.ends, strict=True):
                axes.plot([start, end, end], [start, start, end], color="blue", linewidth=1)
            axes.set(xlim=limits[:2], ylim=limits[2:], title=f"{title_of(name)}, {organism}")
    figure.savefig(path, dpi=90)


def main() -> None:
    parts = {
        "controls": print_controls,
        "accuracy": print_accuracy,
        "confidence": print_calibration,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="*", choices=parts, default=list(parts))
    parser.add_argument("--picture", type=Path, help="Also draw the calls on four organisms here.")
    arguments = parser.parse_args()
    print_row("", [title_of(name) for name in CALLERS])
    for name in arguments.parts:
        parts[name]()
    if arguments.picture:
        draw_calls(arguments.picture)


if __name__ == "__main__":
    main()
