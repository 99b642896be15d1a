"""Running the analyses once on a small map, which leaves their kernels in Numba's cache.

The window runs this module as a process of its own, and hears from it once landscapes are ready.
"""

import psutil

from napari_hic.communities.cores import cores
from napari_hic.communities.landscape import landscape
from napari_hic.communities.louvain import louvain
from napari_hic.loops.calling import call_loops
from napari_hic.matrix.thinning import split_reads
from napari_hic.studies.averages.pileup import pileup
from napari_hic.studies.averages.saddle import saddle
from napari_hic.studies.conditions.agreement import replicate_agreement
from napari_hic.studies.conditions.compare import compare_conditions
from napari_hic.studies.simulation.chromosome import simulate_chromosome
from napari_hic.studies.simulation.simulators import simulate_domains
from napari_hic.studies.smoothing_check.assessment import assess_smoothing
from napari_hic.tads.callers import CALLERS
from napari_hic.tads.confidence import boundary_confidence

_UNIX_LOWEST_PRIORITY = 19


def warm_up() -> None:
    counts = simulate_domains(bins=120, domains=6).contacts
    # The sampler takes by far the longest. At this gamma the runs differ, as cores' search needs.
    cores(landscape(louvain(counts, gamma=1.2, runs=40, workers=1), d_max=1), p=0.5)
    print("Landscapes are ready.", flush=True)
    # The rest is not waited for, so it gives way to the analysis that may now start.
    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", _UNIX_LOWEST_PRIORITY))
    for caller in CALLERS:
        boundary_confidence(counts, caller=caller, resamples=1, workers=1)
    simulated = simulate_chromosome(length=5_000_000, bin_size=25_000, contacts=200_000)
    pileup(simulated.contacts, call_loops(simulated.contacts))
    pileup(simulated.contacts, simulated.domains)
    saddle(simulated.contacts)
    first, second = split_reads(simulated.contacts)
    compare_conditions(halves := {"first": [first], "second": [second]})
    replicate_agreement(halves)
    assess_smoothing(counts, replicates=1, controls=1, workers=1)


if __name__ == "__main__":
    warm_up()
