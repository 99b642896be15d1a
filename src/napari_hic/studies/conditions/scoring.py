"""From the samples' maps of one chromosome to their scores of every kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from napari_hic.matrix.normalize import normalize
from napari_hic.matrix.symmetric import row_sums
from napari_hic.model.annotation import Annotation
from napari_hic.model.arrays import BoolArray, IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError, TooLargeError
from napari_hic.model.region import format_length
from napari_hic.model.track import Track
from napari_hic.studies.conditions.expected import Expected, expected_counts, shared_valid_bins
from napari_hic.studies.conditions.levels import boundary_levels, compartment_levels, inside_levels
from napari_hic.studies.conditions.loci import (
    Kind,
    LocusScores,
    Untested,
    boundary_peaks,
    boundary_window,
)
from napari_hic.studies.conditions.samples import Sample
from napari_hic.studies.conditions.summed_map import (
    coarse_sum,
    labels_on,
    shared_compartments,
    shared_cores,
)

_FEWEST_BINS = 20
_LARGEST_BIN_FOR_DOMAINS_BP = 500_000
_LEAST_UNMASKED_SHARE = 0.7
_FEWEST_DOMAIN_BINS = 4
_FEWEST_DOMAINS_TO_LEARN_FROM = 20
_NEAREST_COMPARTMENT_CONTACT_BP = 1_000_000
_FINEST_COMPARTMENT_BP = 25_000


class _CannotScore(Exception):
    """Its text is the reason of an `Untested`."""


def score_chromosome(
    samples: Sequence[Sample],
    kinds: Sequence[Kind],
    domains: Domains | None,
    orient_by: Track | Annotation | None,
    seed: int,
) -> tuple[list[LocusScores], list[Untested]]:
    """The scores of the ``kinds`` that can be scored, and the reasons for the others."""
    bins = samples[0].contacts.bins
    if len(bins) < _FEWEST_BINS or (valid := shared_valid_bins(samples)).sum() < _FEWEST_BINS:
        reason = f"fewer than {_FEWEST_BINS} bins have enough reads in every sample"
        return [], [Untested(kind, bins.chrom, reason) for kind in kinds]
    maps = [sample.contacts.upper for sample in samples]
    chromosome = _Chromosome(bins, maps, expected_counts(maps, valid))
    scorers = {
        "boundary": lambda: chromosome.boundaries,
        "domain": lambda: chromosome.domains(domains),
        "compartment": lambda: chromosome.compartments(orient_by),
        "core": lambda: chromosome.cores(seed),
    }
    scores, untested = [], []
    for kind in kinds:
        try:
            scores.append(scorers[kind]())
        except _CannotScore as reason:
            untested.append(Untested(kind, bins.chrom, str(reason)))
    return scores, untested


@dataclass(frozen=True)
class _Chromosome:
    bins: Bins
    maps: Sequence[sparse.csr_array]
    expected: Expected

    @cached_property
    def boundaries(self) -> LocusScores:
        self._require_fine_bins()
        window, edges = boundary_window(self.bins.bin_size), np.arange(len(self.bins))
        usable = self._is_unmasked(edges - window, edges) & self._is_unmasked(edges, edges + window)
        levels = boundary_levels(self.maps, self.expected, window)
        values, variances = np.where(usable, levels, np.nan)
        return LocusScores("boundary", self.bins, edges, edges + 1, values, variances, usable)

    def domains(self, given: Domains | None) -> LocusScores:
        if given is None:
            starts, ends = self._spans_between_peaks()
            wanted = np.ones(len(starts), bool)
        else:
            if not len(given):
                raise _CannotScore("none of the given domains lies there")
            starts, ends = given.starts, given.ends
            if len(given) < _FEWEST_DOMAINS_TO_LEARN_FROM and self._has_fine_bins:
                starts, ends = np.hstack([(starts, ends), self._spans_between_peaks()])
            wanted = np.arange(len(starts)) < len(given)
        groups = [np.arange(start, end) for start, end in zip(starts, ends, strict=True)]
        levels = inside_levels(self.maps, self.expected, groups, "Scoring domains")
        return LocusScores("domain", self.bins, starts, ends, *levels, wanted)

    def compartments(self, orient_by: Track | Annotation | None) -> LocusScores:
        try:
            coarse = shared_compartments(self._summed, orient_by)
        except TooLargeError:
            raise
        except HicError:
            raise _CannotScore("no compartments stand out from the noise") from None
        size, bin_size = len(self.bins), self.bins.bin_size
        labels = labels_on(self.bins, self.expected.valid, coarse)
        starts = np.arange(0, size, max(_FINEST_COMPARTMENT_BP // bin_size, 1))
        nearest = -(-_NEAREST_COMPARTMENT_CONTACT_BP // bin_size)
        sides = labels == 0, labels == 1
        levels = compartment_levels(self.maps, self.expected, sides, nearest, starts)
        wanted, ends = (
            np.logical_or.reduceat(self.expected.valid, starts),
            np.append(starts[1:], size),
        )
        return LocusScores(
            "compartment", self.bins, starts, ends, *levels, wanted, sides=coarse.classes
        )

    def cores(self, seed: int) -> LocusScores:
        self._require_fine_bins()
        labels = labels_on(self.bins, self.expected.valid, shared_cores(self._summed, seed))
        groups = [np.flatnonzero(labels == label) for label in np.unique(labels[labels >= 0])]
        groups.sort(key=lambda group: group[0])
        members = np.full(len(labels), -1)
        for locus, group in enumerate(groups):
            members[group] = locus
        starts, lasts = (np.array([group[at] for group in groups], np.int64) for at in (0, -1))
        levels = inside_levels(self.maps, self.expected, groups, "Scoring cores")
        wanted = np.ones(len(groups), bool)
        return LocusScores("core", self.bins, starts, lasts + 1, *levels, wanted, members)

    @cached_property
    def _summed(self) -> ContactMap:
        summed = coarse_sum(self.maps, self.bins, self.expected.valid)
        if np.count_nonzero(row_sums(summed.upper)) < _FEWEST_BINS:
            raise _CannotScore("the region is too short")
        return normalize(summed)

    @property
    def _has_fine_bins(self) -> bool:
        return self.bins.bin_size <= _LARGEST_BIN_FOR_DOMAINS_BP

    def _require_fine_bins(self) -> None:
        if not self._has_fine_bins:
            raise _CannotScore(
                f"they need bins of {format_length(_LARGEST_BIN_FOR_DOMAINS_BP)} or less"
            )

    def _spans_between_peaks(self) -> tuple[IntArray, IntArray]:
        peaks = boundary_peaks(self.boundaries)
        starts, ends = peaks[:-1], peaks[1:]
        kept = (ends - starts >= _FEWEST_DOMAIN_BINS) & self._is_unmasked(starts, ends)
        return starts[kept], ends[kept]

    def _is_unmasked(self, starts: IntArray, ends: IntArray) -> BoolArray:
        """Whether enough of each span is. Bins beyond the map count as masked."""
        before = np.append(0, np.cumsum(self.expected.valid))
        unmasked = before.take(ends, mode="clip") - before.take(starts, mode="clip")
        return np.asarray(unmasked / (ends - starts) >= _LEAST_UNMASKED_SHARE)
