"""Comparing conditions: on one chromosome, over a genome, and at other thresholds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le

from napari_hic.matrix.correlation import same_bins
from napari_hic.model.annotation import Annotation
from napari_hic.model.bins import Bins
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.region import match_chrom
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.parameters import Seed
from napari_hic.model.runtime.progress import report
from napari_hic.model.track import Track
from napari_hic.studies.conditions.comparison import DEFAULT_MIN_CHANGE, compare_scores
from napari_hic.studies.conditions.differences import Differences
from napari_hic.studies.conditions.loci import KINDS, Kind
from napari_hic.studies.conditions.samples import Conditions, samples_of
from napari_hic.studies.conditions.scoring import score_chromosome

MaxQ = Annotated[float, Gt(0), Le(1)]
MinChange = Annotated[float, Ge(0), Le(10)]


@analysis(
    "Each condition was compared with the first by moderated t-tests of observed over expected "
    "contacts, beyond the global change in strength, with Benjamini-Hochberg false discovery rates"
)
def compare_conditions(
    conditions: Conditions,
    domains: Domains | Annotation | None = None,
    orient_by: Track | Annotation | None = None,
    *,
    max_q: MaxQ = 0.05,
    min_change: MinChange = DEFAULT_MIN_CHANGE,
    kinds: Sequence[Kind] = KINDS,
    seed: Seed = 0,
) -> Differences:
    """Find what changed between conditions by more than their replicates differ.

    Parameters
    ----------
    conditions
        By condition, the raw counts of its replicates on one chromosome. Each condition is
        compared with the first. Depths may differ. With one sample each, the calls are candidates.
    domains
        The domains to test. By default, those between the boundaries of all samples together.
    orient_by
        Genes, or a track that is high in active chromatin. Without one, it is unknown which
        compartment is A.
    max_q
        The false discovery rate: the share of the called changes that may be false.
    min_change
        The change that a call must exceed, in log2: 0.1 is 7%, and 1 is twofold. Compartments
        must exceed twice this.
    kinds
        What to test: boundary, domain, compartment and core (core communities).
    seed
        The same seed gives the same core communities.

    Returns
    -------
    Differences
        The global changes, and a test of each boundary, domain, compartment bin and core.

    Examples
    --------
    >>> def replicates(name):
    ...     paths = [hic.sample_path(f"conditions/{name}_rep{n}.cool") for n in (1, 2)]
    ...     return [hic.read(path, region="chrA") for path in paths]
    >>> found = hic.compare_conditions({name: replicates(name) for name in ("control", "knockout")})
    >>> found.to_frame().query("called and kind == 'boundary'")[["start", "verdict"]].values
    array([[9250000, 'weaker']], dtype=object)
    """
    samples = samples_of(conditions)
    names, groups = tuple(s.name for s in samples), tuple(s.condition for s in samples)
    bins, asked = samples[0].contacts.bins, tuple(kind for kind in KINDS if kind in kinds)
    if len(set(groups)) < 2:
        raise HicError(f"A comparison needs two conditions, but there is only {groups[0]}.")
    if not asked:
        raise HicError(f"Choose at least one kind to test: {', '.join(KINDS)}.")
    if isinstance(orient_by, Track) and not same_bins(orient_by.bins, bins):
        raise HicError(f"The track is of {orient_by.bins}, but the maps are of {bins}.")
    scores, untested = score_chromosome(samples, asked, _on_bins(domains, bins), orient_by, seed)
    return _tested(
        Differences(names, groups, (bins,), asked, (*scores,), (*untested,), (), max_q, min_change)
    )


@analysis(
    "The chromosomes were pooled, so that the global changes, the noise between replicates and "
    "the false discovery rates are those of all of them"
)
def pool_differences(parts: Sequence[Differences]) -> Differences:
    """Test the comparisons of several chromosomes as one, with genome-wide false discovery rates.

    Parameters
    ----------
    parts
        Comparisons of the same samples on different chromosomes. The first gives the thresholds.

    Returns
    -------
    Differences
        Of all the chromosomes. The global changes and the noise are learned from them all.

    Examples
    --------
    >>> paths = {n: hic.sample_path(f"conditions/{n}_rep1.cool") for n in ("control", "knockout")}
    >>> def compare(chrom):
    ...     return hic.compare_conditions({n: [hic.read(paths[n], region=chrom)] for n in paths})
    >>> hic.pool_differences([compare("chrA"), compare("chrB")]).to_frame().chrom.unique().tolist()
    ['chrA', 'chrB']
    """
    if isinstance(parts, Differences) or not parts:
        raise HicError("Pooling needs a list of comparisons, one for each chromosome.")
    first = parts[0]
    if any((part.samples, part.conditions) != (first.samples, first.conditions) for part in parts):
        raise HicError("Only comparisons of the same samples and conditions can be pooled.")
    if any(part.bin_size != first.bin_size for part in parts):
        raise HicError("Only comparisons at the same bin size can be pooled.")
    chromosomes = tuple(bins for part in parts for bins in part.chromosomes)
    chrom, times = Counter(bins.chrom for bins in chromosomes).most_common(1)[0]
    if times > 1:
        raise HicError(f"{chrom} is in {times} of the comparisons; give each chromosome once.")
    record(max_q=first.max_q, min_change=first.min_change)
    pooled = replace(
        first,
        chromosomes=chromosomes,
        kinds=tuple(kind for kind in KINDS if any(kind in part.kinds for part in parts)),
        scores=tuple(one for part in parts for one in part.scores),
        untested=tuple(one for part in parts for one in part.untested),
    )
    return _tested(pooled)


@analysis("Changes beyond {min_change} in log2 were called at a false discovery rate of {max_q}")
def call_changes(
    differences: Differences, *, max_q: MaxQ = 0.05, min_change: MinChange = DEFAULT_MIN_CHANGE
) -> Differences:
    """Call a comparison's changes at other thresholds, without going back to the maps.

    Parameters
    ----------
    max_q
        The false discovery rate: the share of the called changes that may be false.
    min_change
        The change that a call must exceed, in log2: 0.1 is 7%, and 1 is twofold. Compartments
        must exceed twice this.

    Returns
    -------
    Differences
        The same loci in the same order, with new p-values, q-values and calls.

    Examples
    --------
    >>> paths = {n: hic.sample_path(f"conditions/{n}_rep1.cool") for n in ("control", "knockout")}
    >>> found = hic.compare_conditions({n: [hic.read(paths[n], region="chrB")] for n in paths})
    >>> int(hic.call_changes(found, min_change=3).to_frame().called.sum())
    0
    """
    return _called(replace(differences, max_q=max_q, min_change=min_change))


def _tested(scored: Differences) -> Differences:
    others = list(dict.fromkeys(scored.conditions))[1:]
    jobs = [(kind, condition) for condition in others for kind in scored.kinds]
    comparisons = []
    for done, job in enumerate(jobs):
        report("Testing changes", done, len(jobs))
        if comparison := compare_scores(scored.scores, scored.conditions, *job):
            comparisons.append(comparison)
    return _called(replace(scored, comparisons=tuple(comparisons)))


def _called(tested: Differences) -> Differences:
    called = (one.calling(tested.max_q, tested.min_change) for one in tested.comparisons)
    return replace(tested, comparisons=tuple(called))


def _on_bins(domains: Domains | Annotation | None, bins: Bins) -> Domains | None:
    """The user's domains on the maps' bins, which need not be those that they were called on."""
    if isinstance(domains, Annotation):
        return domains.to_domains(bins)
    if domains is None:
        return None
    if match_chrom(domains.chrom, [bins.chrom]) is None:
        raise HicError(f"The domains are of {domains.chrom}, but the maps are of {bins.chrom}.")
    spans = bins.nearest_edge(
        domains.bins.position(np.column_stack([domains.starts, domains.ends]))
    )
    starts, ends = np.unique(spans[spans[:, 0] < spans[:, 1]], axis=0).T
    return Domains(bins, starts, ends, np.ones(len(bins), bool))
