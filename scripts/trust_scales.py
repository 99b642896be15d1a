"""Measure how far robust scales and the smoothing verdict can be trusted, as rows of a table.

Run ``python -m scripts.trust_scales``. It needs the real data that the tests use.
"""

import argparse
from itertools import product

import numpy as np
import pandas as pd

import napari_hic as hic
from napari_hic.model.names import title_of
from napari_hic.tads.callers import CALLERS
from tests import controls
from tests.communities.independent_reads import calibration_error, stated_and_found
from tests.shared_data import SHARED
from tests.studies.smoothing_check.following import follow_verdicts

FIVE = SHARED / "data/gm12878/GM12878_100kb_cis_5chroms.cool"
CHR20 = SHARED / "data/gm12878/GM12878_replicate_chr20_25kb.cool"
CONTROL_DEPTHS = (100, 500, 2_500, 10_000, 50_000)
# The alphas and gammas of the scales of TADs and of compartments.
SETTINGS = [(0.75, 1.45), (1.08, 0.65)]


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def control_maps(path, regions, repeats):
    reals = [hic.read(path, region=region) for region in regions]
    cases = product(controls.KINDS, reals, CONTROL_DEPTHS, range(repeats))
    for seed, (kind, real, depth, _) in enumerate(cases):
        yield controls.control(kind, real, depth, seed=seed)


def scales_on_controls():
    regions = ("chr3:110M-116M", "chr10:95M-110M", "chr3:120M-160M")  # 60, 150 and 400 bins.
    found = [
        [bool(hic.find_robust_scales(one, check=on, workers=1).scales) for on in (True, False)]
        for one in control_maps(FIVE, regions, repeats=2)
    ]
    checked, unchecked = np.sum(found, axis=0)
    row("Controls with a robust scale", f"{checked} of {len(found)} (unchecked: {unchecked})")


def scales_of_chr10():
    for scale in hic.find_robust_scales(hic.read(FIVE, region="chr10"), workers=1).scales:
        row("A scale of chr10", scale.headline, scale.check.explanation.partition(". ")[0])


def support():
    maps = [hic.read(FIVE, region=name) for name in ("chr10", "chr19", "chr21", "chr22")]
    for depth in (100, 250, 1_000, 5_000):
        redrawn, plain, found = np.hstack([stated_and_found(one, depth, SETTINGS) for one in maps])
        row(
            f"Calibration error of a bin's support, {depth:,} reads per bin",
            f"{calibration_error(redrawn, found):.3f}",
            f"between runs: {calibration_error(plain, found):.3f}",
        )


def smoothing_on_controls():
    regions = ("chr20:40M-42.5M", "chr20:44M-51.5M")  # 100 and 300 bins.
    advised = []
    for one in control_maps(CHR20, regions, repeats=1):
        verdicts = hic.assess_smoothing(one, callers=list(CALLERS), workers=1).verdicts
        advised.append(any(verdict.advice == "smooth" for verdict in verdicts.values()))
    row('Controls with "smooth" for any caller', f"{sum(advised)} of {len(advised)}")


def following_the_verdict():
    """The verdicts are slow, so only TopDom, which has a goal, gets several thinnings."""
    follow(["topdom"], thinnings=5)
    follow([caller for caller in CALLERS if caller != "topdom"], thinnings=1)


def follow(callers, thinnings):
    regions = [f"chr20:{start}M-{start + 12.5}M" for start in (0.5, 13, 35, 47.5)]  # 500 bins.
    stretches = [hic.read(CHR20, region=region) for region in regions]
    cases = product(range(thinnings), stretches, (20, 30, 40, 50, 60))
    rows = [
        (thinning, depth, *outcome)
        for seed, (thinning, deep, depth) in enumerate(cases)
        for outcome in follow_verdicts(deep, depth, seed=seed, callers=callers)
    ]
    columns = ["thinning", "depth", "caller", "advice", "followed", "KR", "best"]
    table = pd.DataFrame(rows, columns=columns)
    for caller, own in table.groupby("caller", sort=False):
        by_depth = own.groupby("depth")["followed"].mean()
        by_thinning = own.groupby("thinning")["followed"].mean()
        each = ", ".join(f"{ari:.3f}" for ari in by_thinning)
        spread = f" ± {by_thinning.sem():.3f} (standard error of {each})" if thinnings > 1 else ""
        row(
            f"{title_of(caller)}: ARI with the deep call, following the verdict",
            f"{own['followed'].mean():.3f}{spread}",
            ", ".join(f"{ari:.2f} at {depth}" for depth, ari in by_depth.items()),
            f"unsmoothed {own['KR'].mean():.2f}, best kind in hindsight {own['best'].mean():.2f}",
            ", ".join(f"{advice}: {n}" for advice, n in own["advice"].value_counts().items()),
        )


def main():
    parts = (
        scales_on_controls,
        scales_of_chr10,
        support,
        smoothing_on_controls,
        following_the_verdict,
    )
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=by_name, default=by_name)
    options = parser.parse_args()
    for name in options.only:
        by_name[name]()


if __name__ == "__main__":
    main()
