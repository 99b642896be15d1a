"""Real replicates of chr22, as nulls and with planted changes."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy import sparse

import napari_hic as hic
from napari_hic.studies.conditions.compare import compare_conditions, pool_differences
from napari_hic.studies.conditions.expected import expected_counts, shared_valid_bins
from napari_hic.studies.conditions.levels import inside_levels
from napari_hic.studies.conditions.loci import boundary_peaks, boundary_spacing, boundary_window
from napari_hic.studies.conditions.samples import samples_of
from tests.shared_data import SHARED

NULLS = ("HCT", "LCL", "Split", "Depth", "Decay", "Coverage", "Noise", "Batch")
PLANTED = ("boundary", "new boundary", "domain", "compartment", "known core", "core")
PEOPLE = ("GM19238", "GM19239", "GM19240", "HG00512")
SITES, CORE_SITES = 6, 3


@cache
def library(name, bin_size=None):
    region = "chr22:16,000,000-51,300,000" if "chr22" in name else None
    return hic.read(SHARED / f"data/replicates/{name}.cool", region=region, bin_size=bin_size)


def untreated(numbers=range(1, 8)):
    return [library(f"HCT116_untreated_HIC00{number}_chr22_100kb") for number in numbers]


def recovery_course():
    recovering = {
        f"{minutes} min": [library(f"HCT116_recovery_{minutes}min_chr22_50kb", 100_000)]
        for minutes in (20, 40, 60, 180)
    }
    return {"untreated": untreated(), **recovering}


def cell_types():
    return {
        name: [library(f"{name}_HindIII_rep{number}_chr22_40kb") for number in (1, 2)]
        for name in ("GM12878", "IMR90")
    }


def auxin():
    libraries = {"untreated": ("001", "002", "004"), "auxin": ("008", "009", "012")}
    return {
        name: [library(f"HCT116_{name}_HIC{number}_chr1_500kb") for number in numbers]
        for name, numbers in libraries.items()
    }


def with_counts(contacts, upper):
    return replace(contacts, upper=sparse.csr_array(upper.astype(float)), history=hic.History())


def thinned(contacts, kept, rng):
    """``kept`` is the share of the reads that stay, in all cells or in each."""
    cells = contacts.upper.tocoo()
    kept = np.broadcast_to(kept, cells.shape)[cells.coords]
    counts = rng.binomial(cells.data.astype(np.int64), kept)
    return with_counts(contacts, sparse.coo_array((counts, cells.coords), cells.shape))


def distances(size):
    return np.abs(np.subtract.outer(np.arange(size), np.arange(size)))


def null(name, rng, replicates=2):
    """Two conditions between which nothing should be called."""
    if name == "LCL":
        people = rng.permutation(PEOPLE)
        maps = [library(f"LCL_{person}_rep{rng.integers(1, 3)}_chr22_40kb") for person in people]
    elif name == "Split":
        deep = library("GM12878_primary_chr22_50kb")
        halves = hic.split_reads(deep, seed=int(rng.integers(2**31)))
        maps = [
            one for half in halves for one in hic.split_reads(half, seed=int(rng.integers(2**31)))
        ]
    elif name == "Batch":
        maps = untreated([*rng.permutation([1, 2, 3])[:2], *rng.permutation([4, 5, 6, 7])[:2]])
    else:
        maps = untreated(rng.permutation(7)[:4] + 1)
        maps[2:] = _altered(name, maps[2:], rng)
    return {"first": maps[:replicates], "second": maps[2 : 2 + replicates]}


def _altered(name, maps, rng):
    apart = distances(len(maps[0]))
    if name == "Noise":
        return [_with_ligation_noise(one, apart, rng) for one in maps]
    coverage = rng.uniform(0.5, 1, len(apart))
    kept = {"Depth": 0.1, "Decay": (apart + 1.0) ** -0.3, "Coverage": np.outer(coverage, coverage)}
    return [thinned(one, kept[name], rng) for one in maps] if name in kept else maps


def _with_ligation_noise(contacts, apart, rng):
    rows = (contacts.to_dense() * (apart >= 2)).sum(axis=1)
    added = rng.poisson(0.25 * np.triu(np.outer(rows, rows)) / rows.sum())
    return with_counts(contacts, contacts.upper.toarray() + added)


def calls_by_kind(found):
    return {one.kind: int(one.called.sum()) for one in found.comparisons}


def planted(what, conditions, rng, fold=2.0):
    """Thin the cells of some sites. Gives the sites, those found, the calls, and the false ones."""
    kind = what.split()[-1]
    before = compare_conditions(conditions, kinds=[kind])
    (scores,), size = before.scores, len(before.chromosomes[0])
    sites = _SITES[what](scores, conditions, rng)
    kept = {name: np.ones((size, size)) for name in conditions}
    for _, rows, columns in sites:
        cells = np.zeros((size, size), bool)
        cells[np.ix_(rows, columns)] = True
        kept[rng.choice(list(conditions))][cells | cells.T] /= fold
    changed = {name: [thinned(one, kept[name], rng) for one in conditions[name]] for name in kept}
    domains = hic.Domains(scores.bins, scores.starts, scores.ends, np.ones(size, bool))
    if what == "known core":
        found = _at_the_cores_of(before, changed)
    else:
        found = compare_conditions(changed, domains if kind == "domain" else None, kinds=[kind])
    (scores,), (tested,) = found.scores, found.comparisons
    calls = [_bins_of(scores, locus) for locus in tested.locus[tested.called]]
    matches = np.array(
        [[_is_hit(kind, call, truth) for truth, _, _ in sites] for call in calls], bool
    ).reshape(len(calls), len(sites))
    if kind == "compartment":  # Each bin is a change of its own.
        changes, hits = sum(len(truth) for truth, _, _ in sites), matches.sum()
    else:
        changes, hits = len(sites), matches.any(axis=0).sum()
    return np.array([changes, hits, len(calls), (~matches.any(axis=1)).sum()])


def _at_the_cores_of(before, conditions):
    """Test the cores from before the change, which the changed maps themselves may not give."""
    samples, (scores,) = samples_of(conditions), before.scores
    maps = [sample.contacts.upper for sample in samples]
    groups = [_bins_of(scores, locus) for locus in range(len(scores.starts))]
    levels = inside_levels(maps, expected_counts(maps, shared_valid_bins(samples)), groups, "")
    return pool_differences([replace(before, scores=(replace(scores, **levels._asdict()),))])


def power_and_fdr(outcomes):
    changes, hits, calls, false = np.sum(outcomes, axis=0)
    return hits / changes, false / max(calls, 1)


def _bins_of(scores, locus):
    if scores.members is not None:
        return np.flatnonzero(scores.members == locus)
    return np.arange(scores.starts[locus], scores.ends[locus])


def _is_hit(kind, call, truth):
    if kind == "boundary":
        return abs(call[0] - truth[0]) <= 2
    if kind == "domain":
        return np.array_equal(call, truth)
    # Cores that are found anew after the change need not be the very same.
    return np.isin(call, truth).mean() > 0.5


def _apart(candidates, gap, rng, count=SITES):
    chosen = []
    for one in rng.permutation(candidates):
        if len(chosen) < count and all(abs(one - other) > gap for other in chosen):
            chosen.append(one)
    return chosen


def _testable(scores):
    return np.flatnonzero(np.isfinite(scores.values).all(axis=0))


def _crossing(scores, edges, rng):
    window, bins = boundary_window(scores.bins.bin_size), np.arange(len(scores.bins))
    return [
        ([edge], bins[max(edge - 2 * window, 0) : edge], bins[edge : edge + 2 * window])
        for edge in _apart(edges, 3 * window, rng)
    ]


def _boundaries(scores, conditions, rng):
    return _crossing(scores, boundary_peaks(scores), rng)


def _new_boundaries(scores, conditions, rng):
    edges, peaks = _testable(scores), boundary_peaks(scores)
    to_peak = np.abs(np.subtract.outer(edges, peaks)).min(axis=1)
    return _crossing(scores, edges[to_peak >= boundary_spacing(scores.bins.bin_size)], rng)


def _domains(scores, conditions, rng):
    return [(_bins_of(scores, locus),) * 3 for locus in _apart(_testable(scores), 1, rng)]


def _cores(scores, conditions, rng):
    chosen = _apart(_testable(scores), 0, rng, CORE_SITES)
    return [(_bins_of(scores, locus),) * 3 for locus in chosen]


def _compartments(scores, conditions, rng):
    maps = [one for own in conditions.values() for one in own]
    summed = with_counts(maps[0], sum(one.upper for one in maps))
    labels, known = hic.compartments(summed).partition.labels, _testable(scores)
    starts = known[:-4][known[4:] - known[:-4] == 4]
    return [
        (run, run, np.flatnonzero(labels == rng.integers(2)))
        for run in (np.arange(start, start + 5) for start in _apart(starts, 15, rng))
    ]


_SITES = dict(
    zip(
        PLANTED,
        (_boundaries, _new_boundaries, _domains, _compartments, _cores, _cores),
        strict=True,
    )
)
