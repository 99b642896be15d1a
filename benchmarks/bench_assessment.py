"""The smoothing assessment, against the published programs' time for one replicate of study 2."""

from functools import partial

import napari_hic as hic
from benchmarks.support.harness import Row, best_time
from napari_hic.studies.simulation.chromosome import simulate_chromosome
from napari_hic.studies.simulation.simulators import simulate_domains

PUBLISHED = "RW, TopDom, HiCseg and CaTCH in R (stated, one core)"
PUBLISHED_SECONDS = 22.5
REPLICATES = 20


def rows():
    study = partial(hic.assess_smoothing, simulate_domains(), replicates=REPLICATES, controls=0)
    as_published = partial(study, design="paper", caller_settings="paper")

    def per_replicate(job, workers):
        return best_time(partial(job, workers=workers), repeats=2) / REPLICATES

    one = per_replicate(as_published, 1)
    job = "Study 2 replicate (11 kinds, 3 callers, 1,000 bins)"
    yield Row(f"{job}, paper's settings", one, PUBLISHED, PUBLISHED_SECONDS, 25)
    yield Row(f"{job}, defaults", per_replicate(study, 1), PUBLISHED, PUBLISHED_SECONDS, 25)
    yield Row(f"{job}, two workers", per_replicate(as_published, 2), "one worker", one, 1.8)

    sample = hic.read(hic.sample_path(), region="chrA", bin_size=50_000)
    seconds = best_time(partial(hic.assess_smoothing, sample), repeats=1)
    yield Row("Default assessment of the sample's chrA at 50 kb", seconds)

    simulate_chromosome(length=1_000_000)
    for contacts in (2_000_000, 20_000_000):
        draw = partial(simulate_chromosome, length=250_000_000, bin_size=5_000, contacts=contacts)
        yield Row(f"Simulate 250 Mb at 5 kb, {contacts:,} contacts", best_time(draw, repeats=1))
