"""Running each analysis once on a small map, which leaves its kernels in Numba's cache.

The window runs this module as a process of its own.
"""

from napari_hic.communities.cores import cores
from napari_hic.communities.landscape import landscape
from napari_hic.communities.louvain import louvain
from napari_hic.matrix.normalize import normalize
from napari_hic.matrix.smoothing import SMOOTHERS
from napari_hic.model.contacts import ContactMap
from napari_hic.studies.confidence import boundary_confidence
from napari_hic.studies.simulations import simulate_domains
from napari_hic.tads.callers import CALLERS


def small_map() -> ContactMap:
    return simulate_domains(bins=120, domains=6).contacts


def warm_main_job(counts: ContactMap) -> None:
    balanced = normalize(counts)
    # The sampler is slowest to compile, so it goes first. These runs differ among themselves.
    cores(landscape(louvain(balanced, gamma=1.2, runs=40, workers=1), d_max=1), p=0.5)
    for caller in CALLERS.values():
        caller(balanced)


def warm_everything() -> None:
    counts = small_map()
    warm_main_job(counts)
    boundary_confidence(counts, resamples=2)
    for smoother in SMOOTHERS.values():
        smoother(counts)


if __name__ == "__main__":
    warm_everything()
