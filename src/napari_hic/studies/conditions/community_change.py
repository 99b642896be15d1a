"""Where the communities of conditions differ more than those of replicates do."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from napari_hic.communities.louvain import louvain
from napari_hic.matrix.symmetric import scaled_by_distance, sums_by_distance, with_values
from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.citations import BLONDEL
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.runtime.parallel import derived_seed, random_stream
from napari_hic.model.runtime.parameters import Seed
from napari_hic.model.runtime.progress import muted, report
from napari_hic.model.track import Track
from napari_hic.studies.conditions.expected import distance_groups, shared_valid_bins
from napari_hic.studies.conditions.samples import Conditions, samples_of
from napari_hic.studies.conditions.summed_map import coarse_sum


@analysis(
    "Each sample was thinned to a common depth and decay and divided into communities {runs} "
    f"times ({BLONDEL}), and each bin's distance between conditions was divided by that between "
    "replicates",
    BLONDEL,
    findings=("overall_ratio",),
)
def community_change(
    conditions: Conditions, *, runs: Annotated[int, Ge(2), Le(10_000)] = 50, seed: Seed = 0
) -> Track:
    """Show where bins change community more between conditions than between replicates.

    This is a picture and no test: batches of the same cells can give high ratios too.
    `compare_conditions` tests the core communities.

    Parameters
    ----------
    conditions
        By condition, the raw counts of its replicates on one chromosome. At least one condition
        needs two.
    runs
        How many times each sample is divided into communities.
    seed
        The same seed gives the same track.

    Returns
    -------
    Track
        In bins of about 100 kb, the distance between conditions over that between replicates.
        Near 1, conditions differ no more than replicates. The history notes the overall ratio.

    Examples
    --------
    >>> from napari_hic.studies.conditions.community_change import community_change
    >>> def replicates(name):
    ...     paths = [hic.sample_path(f"conditions/{name}_rep{n}.cool") for n in (1, 2)]
    ...     return [hic.read(path, region="chrB") for path in paths]
    >>> community_change({name: replicates(name) for name in ("control", "knockout")}).name
    'community change'
    """
    samples = samples_of(conditions)
    pairs = list(combinations(range(len(samples)), 2))
    is_within = np.array([samples[a].condition == samples[b].condition for a, b in pairs], bool)
    if is_within.all() or not is_within.any():
        raise HicError("This needs two conditions, and replicates of at least one.")
    bins, valid = samples[0].contacts.bins, shared_valid_bins(samples)
    if not valid.any():
        raise HicError(f"No bins of {bins.chrom} have enough reads in every sample.")
    maps = _thinned_alike([coarse_sum([one.contacts.upper], bins, valid) for one in samples], seed)
    coarse = maps[0].bins
    require_memory((2 * len(maps) + 4) * len(coarse) ** 2, "Comparing communities", coarse)
    summed = replace(maps[0], upper=sum(one.upper for one in maps))
    gamma, ensembles = louvain(summed, runs=1, check=False).gamma, []
    for index, one in enumerate(maps):
        report("Finding each sample's communities", index, len(maps))
        with muted():
            own = derived_seed(seed, 1, index)
            ensembles.append(louvain(one, gamma=gamma, runs=runs, check=False, seed=own).partitions)
    known = np.all([partitions[0] >= 0 for partitions in ensembles], axis=0)
    together = [_times_together(partitions[:, known]) for partitions in ensembles]
    distances = np.array([_distances(together[a], together[b]) for a, b in pairs])
    means = np.array([distances[~is_within].mean(axis=0), distances[is_within].mean(axis=0)])
    # The runs cannot tell a distance below this from none.
    between, within = np.maximum(means, 1 / runs)
    record(gamma=gamma, overall_ratio=round(float(between.mean() / within.mean()), 2))
    ratios = np.full(len(coarse), np.nan)
    ratios[known] = between / within
    return Track(coarse, ratios, "community change")


def _thinned_alike(maps: Sequence[ContactMap], seed: int) -> list[ContactMap]:
    """Each map with the reads of the shallowest, in each group of distances."""
    groups = distance_groups(len(maps[0]))
    totals = np.array([np.bincount(groups, sums_by_distance(one.upper)) for one in maps])
    shares, thinned = totals.min(axis=0) / np.maximum(totals, 1), []
    for index, one in enumerate(maps):
        kept = scaled_by_distance(
            with_values(one.upper, np.ones(one.upper.nnz)), shares[index, groups]
        )
        counts = random_stream(seed, 0, index).binomial(one.upper.data.astype(np.int64), kept.data)
        thinned.append(replace(one, upper=with_values(one.upper, counts.astype(np.float64))))
    return thinned


def _times_together(partitions: IntArray) -> IntArray:
    """Bins × bins: the number of runs that put both in one community."""
    together = np.zeros((partitions.shape[1],) * 2, np.uint16)
    for labels in partitions:
        together += labels[:, None] == labels
    return together


def _distances(first: IntArray, second: IntArray) -> FloatArray:
    shared, either = np.minimum(first, second).sum(axis=1), np.maximum(first, second).sum(axis=1)
    return np.asarray(1 - shared / either)
